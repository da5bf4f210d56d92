"""Sparse tensors: each planted fault is found, by the check or the edge that is meant for it."""

from dataclasses import replace

import numpy as np
import paddle
import pytest
from paddle.base import core
from scipy import sparse

from optest import coo, csr, selected_rows
from optest.case import parse_value
from optest.defects.conditions import holds
from optest.engine.checks.requests import GradientRequest, OutputRequest
from optest.engine.plan import Plan
from optest.engine.run import run_checks
from optest.errors import CaseError
from optest.fuzz.search import Round
from optest.generate.witness import read, with_values, written
from optest.repro.drafts import drafts
from optest.repro.own_code import OwnCode
from optest.repro.trial import try_draft
from optest.runtime import sparse_parts
from optest.runtime.tensors import from_eager, stored_arrays, to_eager
from optest.settings import Settings
from optest.sparse import SparseArray
from optest.spec.registry import Entry
from tests.repro.test_sources import case_of
from tests.support import harness
from tests.support.harness import FOUR_PATHS, PADDLE_3, grad_of, output_of, plant_in_gradient
from tests.support.sweeps import failing, items, sweep
from tests.test_docs import examples_of

X = np.array([[0, 1.5, 0], [0, 0, 0], [-2, 0, 0.5]])
EAGER = Settings(paths=("eager",))


def sine(make=coo, **changes):
    inputs, outputs = {"x": make(X)}, {"out": make(np.sin(X), stored=X != 0)}
    return {"op_type": "sparse_sin", "inputs": inputs, "outputs": outputs} | changes


def raw(form, *arrays, shape=(3, 3)):
    """A tensor whose parts nothing has checked."""
    make = getattr(core.eager, f"sparse_{form}_tensor")
    return make(*(paddle.to_tensor(np.array(each)) for each in arrays), list(shape), True)


def problems_of(result, expected):
    ran = output_of(EAGER, python_api=lambda x: result, inputs={"x": X}, outputs={"out": expected})
    return [(each.kind, each.detail) for each in ran.select()["eager"].problems]


@pytest.mark.parametrize("stored", ["some", "few", "all", "empty-rows"])
def test_stored_form_is_that_of_scipy(stored):
    values = np.arange(1.0, 25).reshape(4, 6)
    array = values * csr((4, 6), stored=stored)[1].pattern((4, 6))
    value, theirs = parse_value(csr(array), "x"), sparse.csr_array(array)
    for mine, wanted in zip(
        stored_arrays(value), (theirs.indptr, theirs.indices, theirs.data), strict=True
    ):
        np.testing.assert_array_equal(mine, wanted)
    indices, data = stored_arrays(parse_value(coo(array, order="repeated"), "x"))
    assert len(data) > theirs.nnz
    np.testing.assert_array_equal(sparse.coo_array((data, indices), (4, 6)).toarray(), array)


@pytest.mark.parametrize(
    "tensor",
    [
        coo(X, order="unsorted"),
        coo(X, dense_axes=1),
        csr(np.stack([X, 0 * X, X.T])),
        selected_rows(X, order="repeated"),
    ],
)
def test_tensor_comes_back_from_paddle_as_it_went_in(tensor):
    value = parse_value(tensor, "x")
    back = from_eager(to_eager(value, "cpu"))
    np.testing.assert_array_equal(back.array, tensor[0])
    assert (back.format, back.sparsity.places) == (value.format, value.sparsity.places)


def test_each_path_that_can_carry_a_format_runs_its_kernel():
    rows = {"op_type": "square", "inputs": {"X": selected_rows(X)}}
    for case, kernel, paths in [
        (sine(), "sin_coo", FOUR_PATHS if PADDLE_3 else ("legacy", "eager")),
        (sine(csr), "sin_csr", ("eager",)),
        (rows | {"outputs": {"Out": selected_rows(X**2)}}, "square_sr", ("legacy", "eager")),
    ]:
        ran = output_of(**case)
        assert {each.kernel for each in ran.records} == {kernel}
        assert set(paths) <= set(ran.paths("passed")), ran.message
    assert output_of(**sine(csr)).paths("unsupported") == FOUR_PATHS[:3]


def test_format_without_a_kernel_is_unsupported():
    ran = output_of(op_type="sparse_matmul", inputs={"x": coo(X), "y": X}, outputs={"out": X @ X})
    assert ran.paths("unsupported") == FOUR_PATHS
    assert ran.select()["eager"].reason == "matmul_coo_dense has no kernel on cpu"


@pytest.mark.parametrize(
    ("parts", "said"),
    [
        (("coo", [[0, 3], [1, 0]], [1.0, 2.0]), "an index is outside the shape"),
        (("coo", [[0, -1], [1, 0]], [1.0, 2.0]), "an index is outside the shape"),
        (("coo", [[0, 2], [1, 0]], [1.0, 2.0, 3.0]), "values has the shape (3,), not [2]"),
        (("csr", [0, 1, 2], [1, 0], [1.0, 2.0]), "crows has a wrong length"),
        (("csr", [0, 2, 1, 2], [1, 0], [1.0, 2.0]), "crows does not rise from zero"),
        (("csr", [1, 1, 1, 3], [1, 0], [1.0, 2.0]), "crows does not rise from zero"),
        (("csr", [0, 1, 1, 1], [1, 0], [1.0, 2.0]), "crows does not count the cols"),
        (("csr", [0, 1, 1, 3], [1, 2, 0], [1.5, 0.5, -2]), "the cols of a row are not sorted"),
        (
            ("csr", [0.0, 1, 1, 3], [1, 0, 2], [1.5, -2, 0.5]),
            "crows and cols differ in their dtype",
        ),
        (("coo", np.uint8([[0, 2, 2], [1, 0, 2]]), [1.5, -2, 0.5]), "the indices are uint8"),
    ],
)
def test_invalid_structure_fails(parts, said):
    ((_, detail),) = problems_of(raw(*parts), coo(X))
    assert said in detail


@pytest.mark.skipif(not PADDLE_3, reason="Paddle 2 does not tell")
def test_false_mark_of_being_coalesced_fails(monkeypatch):
    monkeypatch.setattr(core.eager.Tensor, "is_coalesced", lambda _: True)
    with pytest.raises(ValueError, match="marked as coalesced"):
        sparse_parts.parts(raw("coo", [[2, 0], [0, 1]], [1.0, 2.0]))
    sparse_parts.parts(raw("coo", [[0, 2], [1, 0]], [1.0, 2.0]))


def test_format_pattern_and_order_are_compared_as_far_as_they_are_promised():
    more = raw("coo", [[2, 2, 1, 0], [2, 0, 1, 1]], [0.5, -2, 0, 1.5])
    unsorted = raw("coo", [[2, 2, 0], [2, 0, 1]], [0.5, -2, 1.5])
    assert problems_of(more, coo(X)) == problems_of(unsorted, coo(X, stored=X != 0)) == []
    assert problems_of(more, csr(X)) == [("format", "format is coo, expected csr")]
    assert problems_of(more, X) == [("format", "format is coo, expected dense")]
    assert problems_of(more, coo(X, stored=X != 0))[0][1].startswith("it stores 1 elements")
    assert "not sorted" in problems_of(unsorted, coo(X, order="sorted"))[0][1]
    assert problems_of(more, coo(X + (X == 0)))[0][0] == "values"


def test_a_pattern_says_that_no_col_repeats_and_which_axes_are_dense():
    twice = raw("csr", [0, 2, 2, 4], [1, 1, 0, 2], [1, 0.5, -2, 0.5])
    assert "they repeat" in problems_of(twice, csr(X, stored=X != 0))[0][1]
    rows = np.broadcast_to(X.any(1, keepdims=True), X.shape)
    by_element = raw("coo", np.argwhere(rows).T.copy(), X[rows])
    assert problems_of(by_element, coo(X, stored=rows)) == []
    found = problems_of(by_element, coo(X, stored=rows, dense_axes=1))
    assert found == [("pattern", "2 of its axes have indices, and not 1")]


def test_a_check_that_is_asked_for_says_that_it_takes_no_sparse_tensor():
    assert not grad_of(EAGER, **sine()).select("grad3")
    ran = grad_of(EAGER, {"check_grad3": True}, **sine())
    assert [r.status for r in ran.records if r.check == "grad3" and r.path == "eager"] == [
        "unsupported"
    ]


@pytest.mark.parametrize("make", [coo, csr])
def test_gradient_is_judged_at_the_stored_elements_alone(make, monkeypatch):
    assert grad_of(EAGER, **sine(make)).paths("passed") == ("eager",)
    plant_in_gradient(monkeypatch, lambda gradient, _: gradient + (X == 0), ["eager"])
    assert grad_of(EAGER, **sine(make)).paths("passed") == ("eager",)
    plant_in_gradient(monkeypatch, lambda gradient, _: gradient + 0.01 * (X == 0.5), ["eager"])
    assert "1 of 9 elements differ; worst at [2, 2]" in grad_of(EAGER, **sine(make)).message


def test_gradient_is_unchecked_where_an_index_repeats():
    ran = grad_of(EAGER, **sine(inputs={"x": coo(X, order="repeated")}))
    assert ran.paths("unchecked") == ("eager",)


@pytest.mark.parametrize("options", [{}, {"stored": "all"}, {"stored": "all", "order": "repeated"}])
@pytest.mark.parametrize("dtype", ["float32", "complex128"])
def test_negative_zero_is_no_change_of_an_input(options, dtype):
    x = coo(-X.astype(dtype), **options)
    ran = output_of(EAGER, python_api=lambda x: x, inputs={"x": x}, outputs={"out": x})
    can_be_read = PADDLE_3 or dtype == "float32"
    assert ran.outcome == ("passed" if can_be_read else "skipped"), ran.message


def test_change_of_a_sparse_input_is_found():
    def doubling(x):
        x.values().scale_(2.0)
        return x

    ran = output_of(EAGER, python_api=doubling, inputs={"x": coo(X)}, outputs={"out": coo(2 * X)})
    assert [each.kind for each in ran.select()["eager"].problems] == ["mutated input"]


@pytest.mark.parametrize(
    ("case", "said"),
    [
        (sine(op_type="sin", inputs={"X": coo(X)}, outputs={"Out": X}), "sin takes no COO"),
        (sine(inputs={"x": X}, outputs={"out": X}), "needs a tensor from optest.coo"),
        (sine(inputs={"x": csr(X[0])}), "no such csr tensor has the shape [3]"),
        (sine(inputs={"x": coo((3, 3))}), "Only a sweep draws one from a shape"),
    ],
)
def test_mistake_in_a_case_is_named(case, said):
    assert said in output_of(**case).message


def test_mistake_in_a_storage_is_named():
    for make, said in [
        (lambda: coo(X, order="unsroted"), "Did you mean 'unsorted'"),
        (lambda: coo(X, dense_axis=1), "Did you mean 'dense_axes'"),
        (lambda: csr(sparse.csr_array(X)), "takes a dense array or a shape"),
        (lambda: csr(X, order="repeated"), "are sorted"),
        (lambda: coo((3, 3), stored=X != 0), "a mask needs an array"),
        (lambda: summing(samples=[{"x": coo(X, stored=X != 0), "y": X}]), "fits only one shape"),
    ]:
        with pytest.raises(CaseError, match=said):
            make()


def test_only_an_input_knows_its_pattern():
    x = SparseArray.of(*coo(X))
    with pytest.raises(AttributeError, match="only the input itself"):
        np.sin(x).like(x)


def summing(is_wrong=lambda x, y: False, **more):
    """A sweep whose function is wrong only for some ways to store its operands."""

    def total(x, y):
        x, y = map(from_eager, (x, y))
        return paddle.to_tensor(x.array + y.array + is_wrong(x, y))

    return sweep(
        **{"samples": [{"x": coo((2, 3, 4)), "y": coo((2, 3, 4))}]} | more,
        python_api=total,
        reference=lambda x, y: x + y,
        takes={"x": "*shape", "y": "*shape"},
        no_gradient=["x", "y"],
        dtypes=["float64"],
        switches={"check_pir": False},
    )


FAULTS = {
    "sparse-unsorted": lambda x, y: x.sparsity.places != sorted(x.sparsity.places),
    "sparse-repeated": lambda x, y: x.repeats,
    "sparse-other-pattern": lambda x, y: {*x.sparsity.places} != {*y.sparsity.places},
    "sparse-dense-axis": lambda x, y: x.stored.ndim > 1,
    "sparse-empty-batch": lambda x, y: x.stored.size and not x.array[0].any(),
    "sparse-empty-rows": lambda x, y: x.stored.size and not x.array[:, 0].any(),
    "zeros": lambda x, y: 0 in x.stored,
}
if PADDLE_3:
    FAULTS["sparse-nothing"] = lambda x, y: x.array.size and not x.stored.size


@pytest.mark.parametrize("edge", FAULTS)
def test_only_its_own_edge_finds_a_fault(edge):
    found = (each for each in failing(summing(FAULTS[edge])) if not each.startswith("rank-"))
    assert [each.startswith(edge) for each in found] == [True]


def test_edges_can_wait_for_the_full_depth():
    waiting = summing(edges="full")
    assert items(waiting) == {"coo-2x3x4-coo-2x3x4"}
    waiting._add_tests("full")
    assert items(summing()) < items(waiting)


def test_fuzzer_finds_a_pair_of_storages_and_its_witness_has_both():
    cls = summing(lambda x, y: x.repeats and x.sparsity.indices.dtype == np.int32)
    spec = replace(cls.specification(), id="tests/planted.py::Case")
    rounds = (Round(Entry(spec, harness, cls), EAGER, (), seed) for seed in range(30))
    finding = next(filter(None, (each.run(lambda _: False).finding for each in rounds)))
    assert "order='repeated', index_dtype='int32')" in finding.witness


def test_witness_of_a_sparse_call_reads_back():
    spec = summing().specification()
    item = read(spec, "Case(x=coo((3, 4), stored='few', order='unsorted'), y=coo((3, 4)))")
    for each in item, with_values(spec, item):
        before, after = (
            parse_value(spec.inputs_of(one)["x"], "x")
            for one in (each, read(spec, written(spec, each)))
        )
        assert before.sparsity.places == after.sparsity.places != sorted(after.sparsity.places)
        np.testing.assert_array_equal(before.array, after.array)


def test_conditions_read_the_storage_and_the_stored_values():
    inputs = {"x": coo(X, order="unsorted"), "y": coo(X, stored="all")}
    (record, *_) = output_of(
        EAGER, python_api=lambda x, y: x, inputs=inputs, outputs={"out": coo(X)}
    ).records
    true = ["x.storage == 'coo'", "x.nnz == 3", "inputs.unsorted", "x.empty_row", "0 in y"]
    false = ["x.pattern == y.pattern", "y.unsorted", "inputs.repeats", "y.empty_row", "0 in x"]
    assert [each for each in true + false if holds(each, record)] == true


def outcomes_of_the_scripts(case, request, paths):
    """By path, whether the exact script fails in its comparison."""
    failures, found = [], {}
    run_checks(case, Plan(settings=Settings(paths=paths), request=request, observe=failures.append))
    for failure in (each for each in failures if each.problems):
        exact = drafts(failure, OwnCode(harness, "", "", None), 0, ())[-1]
        trial = try_draft(exact)
        found[failure.record.path] = "fails" if trial.shows(exact) else trial.error or "passes"
    return found


@pytest.mark.parametrize(
    ("op_type", "make", "wrong"),
    [
        ("sparse_square", coo, coo(X)),
        ("sparse_square", coo, coo(X**2, stored="all")),
        ("sparse_square", csr, csr(X)),
        ("square", selected_rows, selected_rows(X)),
    ],
)
def test_script_shows_the_failure_on_each_path(op_type, make, wrong):
    x, out = ("X", "Out") if op_type == "square" else ("x", "out")
    case = case_of(op_type, {x: make(X)}, {out: wrong})
    found = outcomes_of_the_scripts(case, OutputRequest(), ("legacy", "pir", "eager"))
    assert set(found.values()) == {"fails"}
    assert len(found) == {coo: 2 + PADDLE_3, csr: 1, selected_rows: 2}[make]


@pytest.mark.parametrize("make", [coo, csr])
def test_script_of_a_gradient_passes_once_the_kernel_is_right(make, monkeypatch):
    """The fault is planted in the runner, which the script does not have."""
    plant_in_gradient(monkeypatch, lambda gradient, _: 2 * gradient, ["eager"])
    case = case_of("sparse_square", {"x": make(X)}, {"out": make(X**2)})
    request = GradientRequest(["x"], ["out"])
    assert outcomes_of_the_scripts(case, request, ("eager",)) == {"eager": "passes"}


def test_example_of_the_manual(project):
    project.write("test_mine.py", examples_of("sparse.md")[0])
    project.pytest("test_mine.py::TestSparseTanh::test[csr-2x3x5]").assert_outcomes(passed=1)
