"""`takes`, `refuses` and the other things that a sweep can say."""

import unittest

import numpy as np
import paddle
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from optest import Axis, Input, Sample
from optest.errors import CaseError
from optest.spec.patterns import Misfit, bind, parse, render
from tests.support.harness import FOUR_PATHS, PADDLE_3, normal, output_of, run, with_gradient_of
from tests.support.sweeps import failing, items, sweep

DOUBLE = {"dtypes": ["float64"]}
GATHER = {
    "op_type": "gather",
    "takes": {"X": "*before:axis n *after", "Index": Input("k", below="n")},
    "samples": [{"X": (4, 5), "Index": (6,), "axis": 1}],
    "reference": np.take,
}


def ran(cls, item):
    case, result = cls(f"test[{item}]"), unittest.TestResult()
    case.run(result)
    assert not result.errors, result.errors[0][1]
    return case


def inputs_of(cls, item):
    return cls.specification().inputs_of(cls._expansion.to("standard")[item])


def statuses(cls, item, check):
    records = ran(cls, item)._running.records
    return {r.path: r.status for r in records if (r.check, r.variant) == (check, "")}


@pytest.mark.parametrize(
    ("patterns", "shapes", "known", "sizes"),
    [
        (["*b m k", "k n"], [(2, 3, 4), (4, 5)], {}, {"b": (2,), "m": 3, "k": 4, "n": 5}),
        (["*a:axis n *b"], [(2, 3, 4)], {"axis": -2}, {"a": (2,), "axis": 1, "n": 3, "b": (4,)}),
        (["g*c", "c"], [(6,), (2,)], {}, {"g": 3, "c": 2}),
        (["~s", "~s"], [(3, 1), (2, 1, 4)], {}, {"s": (2, 3, 4)}),
        (["prod(s)", "*s"], [(6,), (2, 3)], {}, {"s": (2, 3)}),
        (["*a:d *b", "d"], [(2, 3, 4), (2,)], {}, {"a": (2, 3), "b": (4,), "d": 2}),
    ],
)
def test_sizes_are_read_from_shapes(patterns, shapes, known, sizes):
    assert bind(list(zip(map(parse, patterns), shapes, strict=True)), known) == sizes


@given(st.lists(st.integers(0, 9), max_size=3), st.integers(0, 9), st.integers(1, 9))
def test_shapes_give_back_the_sizes_that_they_were_made_from(batch, m, k):
    sizes, patterns = {"b": tuple(batch), "m": m, "k": k}, [parse("*b 2*m+1 k"), parse("k*3")]
    assert bind([(each, render(each, sizes)) for each in patterns], {}) == sizes


@pytest.mark.parametrize(
    ("takes", "said"),
    [
        ({"x": "n n"}, "does not fit `takes`: n cannot be 3"),
        ({"x": "n"}, "another number of axes"),
        ({"x": "*a *b"}, "do not tell what a and b are"),
        ({"x": "n 2**"}, "no size or group"),
        ({"xx": "n m"}, "Did you mean 'x'"),
        ({"x": Input("n m", below="k")}, "no size and no attribute"),
        ({"x": Input("n m", dtype="flaot32")}, "Did you mean 'float32'"),
        ({"x": (2, 3)}, "must be a shape pattern"),
        ({"x": "n m", "kk": range(3)}, "takes has 'kk', and the reference has not"),
        ({"x": "n m", "m": lambda nn: [nn]}, "needs 'nn'"),
    ],
)
def test_mistake_in_takes_is_named(takes, said):
    with pytest.raises(CaseError, match=said):
        sweep(python_api=paddle.tanh, reference=np.tanh, samples=[{"x": (2, 3)}], takes=takes)


def test_axis_before_the_first_does_not_fit_its_pattern():
    with pytest.raises(Misfit):
        bind([(parse("*before:axis n *after"), ())], {"axis": -1})


def test_sizes_of_one_name_change_together_even_if_others_are_equal():
    takes = {"X": "m k", "Y": "k n", "n": range(1, 9)}
    samples = [{"X": (3, 3), "Y": (3, 3)}]
    made = items(sweep(op_type="matmul_v2", reference=np.matmul, samples=samples, takes=takes))
    assert made >= {"0-size-0x3-3x3", "0-size-3x0-0x3", "size-1-3x3-3x1"}
    assert not made & {"0-size-3x3-3x0", "0-D", "broadcast"}


def test_index_is_valid_and_reaches_the_last_element():
    cls = sweep(**GATHER | DOUBLE)
    index = inputs_of(cls, "4x5-6-axis=1")["Index"]
    assert (index.dtype, index.max(), index.min() >= 0) == (np.int64, 4, True)
    assert not inputs_of(cls, "size-1-4x1-6-axis=1")["Index"].any()
    assert statuses(cls, "4x5-6-axis=1", "output")["eager"] == "passed"


def test_distinct_index_has_no_edge_where_it_has_no_room():
    takes = GATHER["takes"] | {"Index": Input("k", below="n", distinct=True)}
    cls = sweep(**GATHER | {"takes": takes, "samples": [{"X": (4, 5), "Index": (5,), "axis": 1}]})
    assert sorted(inputs_of(cls, "4x5-5-axis=1")["Index"]) == [0, 1, 2, 3, 4]
    assert "size-1-4x1-5-axis=1" not in items(cls)


def test_attribute_follows_the_size_that_bounds_it():
    def reference(x, k):
        return np.sort(x)[..., ::-1][..., :k]

    takes = {"x": "m n", "k": lambda n: range(1, n + 1)}
    samples = [{"x": (2, 5), "k": 3}]
    made = items(sweep(python_api=print, reference=reference, samples=samples, takes=takes))
    assert "size-1-2x1-k=1" in made and "0-size-2x0-k=3" not in made


def test_axis_with_an_unusual_name():
    samples = [{"x": (2, 3), "along": 1}]
    arguments = {"python_api": print, "reference": lambda x, along: x.sum(along)}
    assert "negative-axes-2x3-along=-1" not in items(sweep(samples=samples, **arguments))
    cls = sweep(samples=samples, takes={"along": Axis()}, **arguments)
    assert "negative-axes-2x3-along=-1" in items(cls)


def test_fault_without_an_optional_input_is_found():
    def function(x, scale=None, bias=None):
        return x * (2 if scale is None else scale) + (0 if bias is None else bias)

    def reference(x, scale, bias):
        return x * (1 if scale is None else scale) + (0 if bias is None else bias)

    takes = {"x": "n", "scale": Input("n", optional=True), "bias": Input("n", optional=True)}
    samples = [{"x": (3,), "scale": (3,), "bias": (3,)}]
    first_order = {"switches": {"check_grad2": False}, **DOUBLE}  # Paddle 2 raises in the second
    cls = sweep(
        python_api=function, reference=reference, samples=samples, takes=takes, **first_order
    )
    assert failing(cls) == {"without-scale", "without-scale-bias"}


@pytest.mark.parametrize(("lengths", "status"), [([2, 3], "passed"), ([3, 2], "failed")])
def test_lod_goes_in_and_comes_out(lengths, status):
    def reference(x):
        rows, (own,) = x
        return np.concatenate([special.softmax(p) for p in np.split(rows, own[:1])]), [lengths]

    cls = sweep(
        op_type="sequence_softmax", reference=reference, samples=[{"X": ((5, 1), [[2, 3]])}]
    )
    assert statuses(cls, "5x1-lod=2,3", "output")["legacy"] == status


def test_output_with_a_dtype_of_its_own():
    arguments = {"python_api": lambda x: x.astype("float32"), "reference": np.copy, "edges": False}
    arguments |= {"samples": [{"x": (3,)}], "no_gradient": ["x"]}
    assert failing(sweep(**arguments)) == {"3"}
    assert not failing(sweep(returns={"Out": np.float32}, **arguments))


def test_attribute_takes_the_dtype_of_the_item():
    def reference(shape, dtype):
        return np.ones(shape, dtype)

    cls = sweep(
        python_api=paddle.ones,
        reference=reference,
        samples=[{"shape": [2]}],
        takes={"dtype": np.dtype},
        dtypes=["float64", "int32"],
    )
    assert {r.dtype for r in ran(cls, "int32")._running.records} == {"int32"} and not failing(cls)


@pytest.mark.parametrize(("sign", "status"), [(-1, "passed"), (1, "failed")])
def test_output_that_is_written_to_an_input(sign, status):
    cls = sweep(
        op_type="sgd",
        reference=lambda param, rate, grad: {"ParamOut": param + sign * rate * grad},
        samples=[Sample({"Param": (3,), "LearningRate": (1,), "Grad": (3,)}, name="step")],
        updates_inputs={"ParamOut": "Param"},
        no_gradient=["ParamOut"],
    )
    assert {statuses(cls, "step", "output")[path] for path in ("legacy", "eager")} == {status}


def test_own_judge_and_own_gradient_have_teeth():
    def with_(function):
        return sweep(
            python_api=function,
            reference=np.sin,
            samples=[{"x": (3,)}],
            judge_outputs=lambda outputs, expected, x: np.allclose(outputs[0], expected["Out"]),
            reference_gradient=lambda cotangents, outputs, x: {"x": cotangents[0] * np.cos(x)},
        )

    def both(function):
        return [statuses(with_(function), "3", check)["eager"] for check in ("output", "grad")]

    assert both(paddle.sin) == ["passed", "passed"]
    assert both(lambda x: paddle.sin(x) + 1) == ["failed", "passed"]
    assert both(with_gradient_of(paddle.tanh, paddle.sin)) == ["passed", "failed"]


def picky(error):
    def function(x):
        if x.shape[0] > 2 and error:
            raise error
        return x * 2

    return function


@pytest.mark.parametrize(
    ("function", "status"),
    [
        (picky(ValueError("too long")), "passed"),
        (picky(None), "failed"),
        (picky(MemoryError()), "failed"),
        (picky(NameError("misspelt")), "failed"),
        (lambda x: 1 / 0, "off"),
    ],
)
def test_only_a_clean_error_of_a_working_operator_is_a_refusal(function, status):
    cls = sweep(
        python_api=function,
        reference=lambda x: 2 * x,
        samples=[{"x": (2,)}],
        refuses=[{"x": (3,)}],
    )
    assert {statuses(cls, "refused-3", "refusal")[path] for path in ("pir", "eager")} == {status}


def test_result_that_cannot_be_read_is_no_refusal():
    def function(x):
        result = x * 2
        if paddle.in_dynamic_mode() and x.shape == [3]:
            result.get_tensor()._set_dims([-3])
        return result

    valid = {"reference": lambda x: 2 * x, "samples": [{"x": (2,)}]}
    cls = sweep(python_api=function, refuses=[{"x": (3,)}], **valid)
    assert statuses(cls, "refused-3", "refusal")["eager"] == "failed"


def test_input_that_cannot_be_made_shows_no_refusal():
    refuses = [Sample({"X": ((4, 6), [[1, 1]])}, name="wrong-lod")]
    cls = sweep(op_type="tanh", reference=np.tanh, samples=[{"X": (2,)}], refuses=refuses)
    assert {statuses(cls, "refused-wrong-lod", "refusal")[p] for p in FOUR_PATHS} == {"unchecked"}


@pytest.mark.parametrize(
    ("columns", "match", "outcome"),
    [(4, "", "passed"), (4, "dimension", "passed"), (4, "^no such", "failed"), (3, "", "failed")],
)
def test_check_refusal(columns, match, outcome):
    inputs = {"X": [normal(2, 3), normal(2, columns)]}
    found = run(lambda case: case.check_refusal(match), op_type="concat", inputs=inputs)
    assert (found.outcome, found.paths(outcome)) == (outcome, FOUR_PATHS), found.message


@pytest.mark.skipif(not PADDLE_3, reason="the message does not depend on the wheel")
def test_sparse_input_gets_a_message():
    sparse = paddle.to_tensor(np.eye(2)).to_sparse_coo(2)
    for x in (sparse, [sparse]):
        found = output_of(op_type="relu", inputs={"X": x}, outputs={"Out": np.eye(2)})
        assert "is a sparse tensor" in found.message
    with pytest.raises(CaseError, match="X is a sparse tensor"):
        sweep(op_type="relu", reference=np.abs, samples=[{"X": sparse}])


def test_shape_with_an_extra_axis_hides_no_values():
    found = output_of(python_api=paddle.tanh, inputs={"x": np.ones(1)}, outputs={"Out": 2.0})
    assert [each.kind for each in found.select()["eager"].problems] == ["shape", "values"]
