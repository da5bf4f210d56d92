"""Each further check catches its planted fault, and passes the sound twin."""

import weakref
from dataclasses import replace

import numpy as np
import paddle
import pytest
from scipy.special import expit, softmax

from optest.case import Value
from optest.defects import Lists
from optest.defects.waivers import Waiver
from optest.engine import arguments
from optest.engine.paths.runner import Overwrite
from optest.engine.tolerance import GradientScales, largest
from optest.runtime import decomposition, programs
from optest.runtime.state import preserved
from optest.settings import Settings
from tests.support.harness import (
    FOUR_PATHS,
    PADDLE_3,
    grad_of,
    normal,
    output_of,
    runner_of,
    tanh_case,
    wrap,
)

X, Y = normal(4, 6), normal(4, 6, seed=1)
SOFTMAX = {"op_type": "softmax", "inputs": {"X": X}, "outputs": {"Out": softmax(X, -1)}}
PRODUCT = {"op_type": "elementwise_mul", "inputs": {"X": X, "Y": Y}, "outputs": {"Out": X * Y}}
WITH_LOD = {"X": Value(X[:, :1].copy(), ((2, 2),))}
TILE = {
    "op_type": "tile",
    "inputs": {"X": X},
    "attrs": {"repeat_times": [2, 3]},
    "outputs": {"Out": np.tile(X, [2, 3])},
}
SPLIT = {
    "op_type": "split",
    "inputs": {"X": X},
    "attrs": {"sections": [2, 4], "axis": 1},
    "outputs": {"Out": np.split(X, [2], 1)},
}


def status(ran, check, variant, path):
    return ran.select(check, variant)[path].status


def failures(ran):
    return {(r.check, r.variant, r.path) for r in ran.records if r.status == "failed"}


def spoil(monkeypatch, path, when):
    """The real path runs. Where `when(case, backward)` holds, its result is 1% too large."""

    def scaled(values):
        return {name: Value(value.array * 1.01, value.lod) for name, value in values.items()}

    def run(real, case):
        result = real(case)
        spoilt = replace(result, outputs=scaled(result.outputs), gradients=scaled(result.gradients))
        return spoilt if when(case, case.backward) else result

    wrap(monkeypatch, path, "forward", run)
    wrap(monkeypatch, path, "backward", run)


FAULTS = [
    (output_of, SOFTMAX, ("output", "", "prim"), lambda c, b: True),
    (grad_of, tanh_case(), ("grad", "", "prim"), lambda c, b: True),
    (grad_of, SOFTMAX, ("grad", "decomposed forward", "prim"), lambda c, b: c.forward_rule),
    (output_of, PRODUCT, ("inplace", "", "eager"), lambda c, b: c.in_place and not c.views),
    (output_of, PRODUCT, ("inplace", "on a view", "eager"), lambda c, b: c.read_through),
    (grad_of, tanh_case(), ("inplace", "gradient", "eager"), lambda c, b: c.in_place),
    (output_of, PRODUCT, ("inplace", "in-place pass", "pir"), lambda c, b: c.reuse_buffers),
    (output_of, PRODUCT, ("meta", "unknown sizes", "pir"), lambda c, b: c.declared_shapes),
    (grad_of, PRODUCT, ("grad", "only X", "legacy"), lambda c, b: b and b.differentiable == ["X"]),
    (
        grad_of,
        SPLIT,
        ("grad", "without Out0", "pir"),
        lambda c, b: b and "Out0" not in b.cotangents,
    ),
    (grad_of, tanh_case(), ("grad2", "", "legacy"), lambda c, b: b and c.first_order),
    (grad_of, tanh_case(), ("grad2", "", "pir"), lambda c, b: b and c.first_order),
    (grad_of, tanh_case(), ("grad2", "", "eager"), lambda c, b: b and c.first_order),
    *(
        (
            output_of,
            SPLIT,
            ("output", "axis as a tensor", path),
            lambda c, b: c.tensor_attr == "axis",
        )
        for path in ("legacy", "pir", "eager")
    ),
    *(
        (
            output_of,
            TILE,
            ("output", "repeat_times as a list of tensors", path),
            lambda c, b: c.as_a_list,
        )
        for path in ("legacy", "pir", "eager")
    ),
]


@pytest.mark.parametrize(
    ("check", "case", "where", "when"), FAULTS, ids=[" ".join(f[2]) for f in FAULTS]
)
def test_fault_is_caught_by_that_check_alone(monkeypatch, check, case, where, when):
    sound = check(**case)
    assert (sound.outcome, status(sound, *where)) == ("passed", "passed"), sound.message
    spoil(monkeypatch, where[2], when)
    assert failures(check(**case)) == {where}


def test_forward_that_is_wrong_only_when_a_gradient_is_wanted():
    def tanh(x):
        return paddle.tanh(x) + (0.0 if x.stop_gradient else 1e-3)

    assert output_of(python_api=tanh, **tanh_case()).outcome == "passed"
    ran = grad_of(python_api=tanh, **tanh_case())
    assert ran.paths("failed") == ("pir", "eager")
    assert "(against the run that wants no gradient)" in ran.message


@pytest.mark.parametrize("path", FOUR_PATHS)
def test_backward_that_writes_to_an_input(monkeypatch, path):
    def backward(real, case):
        result = real(case)
        return replace(result, inputs={"X": Value(2 * result.inputs["X"].array)})

    wrap(monkeypatch, path, "backward", backward)
    ran = grad_of(**tanh_case())
    assert (ran.paths("failed"), "changed its input X" in ran.message) == ((path,), True)


def test_function_that_hands_out_its_own_buffer():
    buffer = paddle.zeros([4, 5], "float64")

    def tanh(x):
        return paddle.assign(paddle.tanh(x), buffer)

    ran = output_of(python_api=tanh, arguments={"check_pir": False}, **tanh_case())
    assert failures(ran) == {("output", "after a second call", "eager")}


BROADCAST = PRODUCT | {"inputs": {"X": X[0], "Y": Y[:, :1]}, "outputs": {"Out": X[0] * Y[:, :1]}}
TRACE = {"op_type": "trace", "inputs": {"Input": X}, "outputs": {"Out": np.trace(X)}}


@pytest.mark.parametrize(
    ("case", "wanted"),
    [(PRODUCT, "passed"), (BROADCAST, "unsupported"), (TRACE, "unsupported")],
    ids=["in place", "no room", "no twin"],
)
def test_in_place_pass_passes_only_if_it_changed_the_program(case, wanted):
    assert output_of(**case).paths(wanted, "inplace", "in-place pass")[-2:] == ("translated", "pir")


def test_refusal_of_unknown_sizes_is_recorded_apart_and_is_no_pass():
    def needs_its_width(x):
        assert x.shape[1] > 0, "the width is unknown"
        return paddle.tanh(x)

    ran = output_of(python_api=needs_its_width, **tanh_case())
    refusal = ran.select("meta", "unknown sizes")["pir"]
    assert (ran.outcome, refusal.status) == ("passed", "unchecked")
    assert "the width is unknown" in refusal.reason
    assert status(ran, "meta", "unknown batch size", "pir") == "passed"


def test_legacy_dtype_that_optest_has_set_is_not_compared():
    case = arguments.read_case(type("Test", (), SOFTMAX), "cpu", 0)
    lying = replace(case, outputs=case.outputs.with_values({"Out": Value(X.astype(np.float32))}))
    with preserved():
        assert runner_of("legacy").forward(lying).declared["Out"] == ([4, 6], np.float64)
        lying = replace(lying, op_type="sequence_softmax", inputs=case.inputs.with_values(WITH_LOD))
        assert runner_of("legacy").forward(lying).declared["Out"][1] is None


def test_function_that_ignores_strides():
    def tanh(x):
        strided = paddle.in_dynamic_mode() and not x.is_contiguous()
        return paddle.tanh(x.T.reshape(x.shape) if strided else x)

    assert status(output_of(**tanh_case()), "output", "views", "eager") == "passed"
    assert failures(output_of(python_api=tanh, **tanh_case())) == {("output", "views", "eager")}


def test_backward_that_ignores_the_cotangents_strides(monkeypatch):
    assert status(grad_of(**tanh_case()), "grad", "views", "eager") == "passed"

    def backward(targets, seeds, real=paddle.autograd.backward):
        real(targets, [each if each.is_contiguous() else each.flip(0) for each in seeds])

    monkeypatch.setattr(paddle.autograd, "backward", backward)
    assert failures(grad_of(**tanh_case())) == {("grad", "views", "eager")}


def test_twin_that_works_on_a_copy(monkeypatch):
    monkeypatch.setattr(paddle, "tanh_", lambda x: paddle.tanh(x))
    ran = output_of(python_api=paddle.tanh, **tanh_case())
    assert failures(ran) == {("inplace", "", "eager"), ("inplace", "on a view", "eager")}
    assert "does not share the storage of X" in ran.message
    assert "inplace_version of X was not raised" in ran.message


def test_twin_shares_storage_and_raises_the_version(monkeypatch):
    seen = []

    def forward(real, case):
        seen.append((result := real(case)).overwritten)
        return result

    wrap(monkeypatch, "eager", "forward", forward)
    output_of(**PRODUCT)
    assert {"X": Overwrite(True, True), "Y": Overwrite(False, False)} in seen


@pytest.mark.parametrize("method", [lambda y: y.fill_(1), lambda y: y.zero_()])
def test_nothing_flows_back_through_an_overwritten_tensor(method):
    def overwrite(x):
        return method(2 * x)

    expected = method(paddle.to_tensor(X)).numpy()
    case = {"python_api": overwrite, "inputs": {"x": X}, "outputs": {"out": expected}}
    ran = grad_of(arguments={"check_pir": False}, **case)
    assert (ran.outcome, ran.select()["eager"].reason) == (
        "passed",
        "gradient of x is zero everywhere",
    )


def test_operator_that_decomposition_leaves_in_place_is_no_pass(monkeypatch):
    monkeypatch.setattr(decomposition.decomposition, "decompose", lambda program, values: values)
    record = output_of(**SOFTMAX).select()["prim"]
    assert record.status == "unsupported"
    assert record.reason == "decomposition left pd_op.softmax in the program"


def declare(monkeypatch, shape, dtype):
    def declared(graph):
        return {name: (shape, np.dtype(dtype)) for name in graph.outputs}

    monkeypatch.setattr(programs.Graph, "declared", declared)


@pytest.mark.parametrize(
    ("shape", "dtype", "wanted"),
    [
        ([4, 5], "float64", "passed"),
        ([-1, 5], "float64", "passed"),
        ([-1, -1], "float64", "unchecked"),
        ([5, 4], "float64", "failed"),
        ([-1], "float64", "failed"),
        ([4, 5], "float32", "failed"),
    ],
)
def test_declarations(monkeypatch, shape, dtype, wanted):
    declare(monkeypatch, shape, dtype)
    assert output_of(**tanh_case()).paths(wanted, "meta") == ("legacy", "pir")


@pytest.mark.parametrize(("dtype", "wanted"), [("float64", "off"), ("float32", "failed")])
def test_waiver_covers_the_declared_shape_only(monkeypatch, dtype, wanted):
    declare(monkeypatch, [1], dtype)
    lists = Lists(waivers=[Waiver(op="tanh", rule="declared_shape", reason="planted")])
    assert output_of(Settings(lists), **tanh_case()).paths(wanted, "meta") == ("legacy", "pir")


def test_a_check_can_be_turned_off(monkeypatch):
    declare(monkeypatch, [1], "float64")
    ran = output_of(arguments={"check_meta": False}, **tanh_case())
    assert (ran.outcome, status(ran, "meta", "check_meta", "legacy")) == ("passed", "off")


def api_case(function, x, out):
    return {"python_api": function, "inputs": {"x": np.array(x)}, "outputs": {"out": np.array(out)}}


def operator_case(op_type, x, y, out):
    return {"op_type": op_type, "inputs": {"X": x, "Y": y}, "outputs": {"Out": out}}


INFINITIES = [-np.inf, np.inf]
UNIQUE = {"op_type": "unique", "attrs": {"is_sorted": True, "dtype": np.int64}}
UNIQUE |= {"inputs": {"X": np.array([5, 2, 5])}, "outputs": {"Out": np.array([2, 5])}}
UNIQUE["not_compared"] = dict.fromkeys(["Index", "Indices", "Counts"], "they are not asked for")
INDEX_FILL = api_case(paddle.index_fill, np.zeros((2, 3)), [[1.0, 0, 0], [1, 0, 0]])
INDEX_FILL["inputs"]["index"], INDEX_FILL["attrs"] = np.array([0]), {"axis": 1, "value": 1.0}
SOLVE = operator_case("triangular_solve", *(np.array([[each]]) for each in (4.0, 2.0, 0.5)))
EMPTY = operator_case("matmul_v2", np.ones((2, 3)), np.ones((3, 0)), np.ones((2, 0)))


def with_cotangent(value):
    return lambda **case: grad_of(
        arguments={"user_defined_grad_outputs": [np.array(value)]}, **case
    )


@pytest.mark.parametrize(
    ("applies", "check", "case", "where", "right"),
    [
        (
            PADDLE_3,
            with_cotangent(7.0),
            api_case(lambda x: x[1], [4.0, 5, 6], 5.0),
            ("grad", "", "prim"),
            "expected 7.0",
        ),
        (True, with_cotangent([[3.0]]), SOLVE, ("grad", "only X", "eager"), "expected -0.375"),
        (
            True,
            with_cotangent(1.0),
            api_case(paddle.prod, [2.0, 0, 3], 0.0),
            ("grad", "", "eager"),
            "got nan, expected 6.0",
        ),
        (True, output_of, UNIQUE, ("meta", "", "pir"), "declared float32, but it returns int64"),
        (
            True,
            output_of,
            api_case(lambda x: paddle.logaddexp(x, x), INFINITIES, INFINITIES),
            ("output", "", "eager"),
            "got nan, expected -inf",
        ),
        (PADDLE_3, grad_of, EMPTY, ("grad", "only X", "eager"), "raised"),
        (not PADDLE_3, output_of, INDEX_FILL, ("inplace", "", "eager"), "got 1.0, expected 0.0"),
    ],
    ids=["getitem", "triangular_solve", "prod", "unique", "logaddexp", "matmul", "index_fill_"],
)
def test_real_defect_is_caught_with_the_right_value(applies, check, case, where, right):
    if not applies:
        pytest.skip("this Paddle does not have the defect")
    record = check(**case).select(*where[:2])[where[2]]
    assert record.status == "failed"
    assert right in record.reason


def test_a_variant_does_not_fail_because_every_plain_gradient_does(monkeypatch):
    def only_decomposed(real, case):
        assert case.forward_rule, "planted"
        return real(case)

    for path in (*FOUR_PATHS, "prim"):
        wrap(monkeypatch, path, "backward", only_decomposed)
    x = normal(4, 5)
    softmax = np.exp(x) / np.exp(x).sum(-1, keepdims=True)
    ran = grad_of(op_type="softmax", inputs={"X": x}, outputs={"Out": softmax})
    assert ran.paths("failed") == FOUR_PATHS
    assert ran.select("grad", "decomposed forward")["prim"].status == "unchecked"


def saturated(op_type, low, high):
    x = np.random.default_rng(0).uniform(low, high, (10, 12)).astype("float32")
    function = {"sigmoid": expit, "tanh": np.tanh, "elu": np.expm1}[op_type]
    out = function(x.astype("float64")).astype("float32")
    return grad_of(
        Settings(paths=("eager",)), op_type=op_type, inputs={"X": x}, outputs={"Out": out}
    )


SATURATED = [
    ("sigmoid", 8, 12, "passed"),
    ("sigmoid", 12, 16, "passed"),
    ("tanh", 6, 8, "passed"),
    ("sigmoid", 16, 20, "unchecked"),
    ("elu", -20, -15, "unchecked"),
]


@pytest.mark.parametrize(("op_type", "low", "high", "status"), SATURATED)
def test_a_right_second_order_does_not_fail_where_it_is_saturated(op_type, low, high, status):
    ran = saturated(op_type, low, high)
    assert (ran.outcome, ran.select("grad2")["eager"].status) == ("passed", status), ran.message


@pytest.mark.parametrize("factor", [0, -1, 2])
@pytest.mark.parametrize(("op_type", "low", "high", "status"), SATURATED)
def test_a_wrong_second_order_does_not_pass_there(op_type, low, high, status, factor, monkeypatch):
    def backward(real, case):
        result = real(case)
        gradient = result.gradients["X"].array
        if not case.first_order or gradient.dtype != np.float32:
            return result
        return replace(result, gradients={**result.gradients, "X": Value(gradient * factor)})

    wrap(monkeypatch, "eager", "backward", backward)
    found = saturated(op_type, low, high).select("grad2")["eager"].status
    assert found in ({"failed"} if status == "passed" else {"failed", "unchecked"})


@pytest.mark.parametrize(("dtype", "low"), [("float16", 3), ("bfloat16", 2)])
def test_the_second_order_of_a_half_precision_sigmoid_is_within_its_floor(dtype, low):
    """The CPU has no such kernel. This one works in float32, from the rounded output."""
    x = np.linspace(low, low + 6, 500)
    y, rounded = expit(x), expit(x).astype(dtype).astype("float64")
    right, got = (1.5 * each * (1 - each) * (1 - 2 * each) for each in (y, rounded))
    floor = GradientScales(np.dtype(dtype), 0.75, 1.0, order=2).saturation(largest(right), 0.14)
    assert largest(got - right) < floor < largest(right) / 4


EAGER = Settings(paths=("eager",))


def only_for(x, function):
    def picky(given):
        if not np.array_equal(given.numpy(), x):
            raise ValueError("other values")
        return function(given)

    return picky


def test_a_second_call_that_refuses_other_values_shows_nothing():
    ran = output_of(EAGER, python_api=only_for(X, paddle.tanh), **tanh_case(X))
    record = ran.select("output", "after a second call")["eager"]
    assert (record.status, record.reason) == ("unchecked", "it raises ValueError on other values")


def test_a_function_that_cannot_be_called_while_its_result_lives_fails():
    results = []

    def tanh(x):
        if any(each() is not None for each in results):
            raise RuntimeError("busy")
        results.append(weakref.ref(out := paddle.tanh(x), results.remove))
        return out

    ran = output_of(EAGER, python_api=tanh, **tanh_case(X))
    assert failures(ran) == {("output", "after a second call", "eager")}


@pytest.mark.parametrize("check", ["output", "grad"])
def test_a_small_wrong_element_does_not_pass_because_moved_inputs_are_refused(check):
    x = np.array([1, 2, 3, 4, 1e-4], "float32")
    error = np.array([0, 0, 0, 0, 3.6e-5 if check == "output" else 2e-4], "float32")

    def status(function):
        case = {"python_api": function, "inputs": {"x": x}}
        if check == "output":
            return output_of(EAGER, outputs={"Out": x * x + error}, **case).select()["eager"].status
        stated = {"user_defined_grads": [2 * x + error], "user_defined_grad_outputs": [x * 0 + 1]}
        return grad_of(EAGER, stated, outputs={"Out": x * x}, **case).select()["eager"].status

    assert (status(paddle.square), status(only_for(x, paddle.square))) == ("failed", "unchecked")


def tanh_into(write):
    def tanh(x, out=None):
        return paddle.tanh(x) if out is None else write(paddle.tanh(x), out)

    return tanh


@pytest.mark.parametrize(
    ("write", "wrong"),
    [
        (paddle.assign, set()),
        (lambda result, out: result, {("output", "into out", "eager")}),
        (lambda result, out: out.add_(result), {("output", "into out", "eager")}),
    ],
    ids=["right", "ignores it", "adds to it"],
)
def test_the_argument_out_must_get_the_result(write, wrong):
    ran = output_of(EAGER, python_api=tanh_into(write), **tanh_case(X))
    assert failures(ran) == wrong
    assert ran.select("output", "into out")["eager"].status == ("failed" if wrong else "passed")
