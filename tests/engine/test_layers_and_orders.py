"""Layers, PyLayers, and the second and third order of composed functions, with planted faults."""

from dataclasses import replace

import numpy as np
import paddle
import pytest

from optest.case import Value
from optest.engine.paths import path_names
from optest.settings import Settings
from tests.support.harness import (
    PADDLE_3,
    constant,
    grad_of,
    normal,
    output_of,
    tanh_case,
    with_gradient_of,
    wrap,
)

X, W = normal(4, 5), normal(5, seed=1)
EAGER_AND_PIR = Settings(paths=("eager", "pir"))
WITH_JIT = Settings(paths=("eager", "pir", "jit"))
HIGHER_PATHS = ("pir", "eager") if PADDLE_3 else ("eager",)
PLAIN = dict.fromkeys(["check_sot", "check_each_input", "check_views", "check_inplace_pass"], False)


def statuses(ran, check=None, paths=("eager", "pir", "jit")):
    return [ran.select(check)[path].status for path in paths]


class Scaler(paddle.nn.Layer):
    def __init__(self, size, fault=False):
        super().__init__()
        self.inner = paddle.nn.Layer()
        self.inner.weight = self.create_parameter([size])
        self.register_buffer("offset", paddle.to_tensor(np.full(size, 2.0)))
        self.fault = fault

    def forward(self, x, power=1):
        weight = self.inner.weight
        weight = (weight + constant(weight)) / 2 if self.fault else weight
        return (x * weight + self.offset) * (power if self.training else -power)


def scaler(out=X * W + 2, weight=W, **attrs):
    inputs = {"x": X, "inner.weight": weight}
    attrs = {"size": 5, **attrs}
    return {"python_api": Scaler, "inputs": inputs, "attrs": attrs, "outputs": {"Out": out}}


@pytest.mark.parametrize(("fault", "status"), [(False, "passed"), (True, "failed")])
def test_gradient_of_a_parameter_on_every_path(fault, status):
    ran = grad_of(Settings(paths=("eager", "pir")), PLAIN, **scaler(fault=fault))
    assert statuses(ran, paths=("eager", "pir")) == [status] * 2
    assert {p.tensor for each in ran.records for p in each.problems} == (
        {"gradient of inner.weight"} if fault else set()
    )
    ran = grad_of(Settings(paths=("eager", "jit")), PLAIN, **scaler(fault=fault))
    assert ran.select()["jit"].status == status


class Frozen(Scaler):
    def __init__(self, size):
        super().__init__(size)
        self.inner.weight.stop_gradient = True


def test_a_parameter_that_the_layer_has_frozen_gets_no_gradient():
    ran = grad_of(EAGER_AND_PIR, PLAIN, **scaler() | {"python_api": Frozen})
    assert statuses(ran, paths=("eager", "pir")) == ["failed"] * 2
    assert {p.tensor for each in ran.records for p in each.problems} == {"gradient of inner.weight"}


class WithATuple(Scaler):
    def __init__(self, size):
        super().__init__(size)
        self.weights = (self.inner.weight,)

    def forward(self, x):
        return x * self.weights[0] + self.offset


def test_a_parameter_is_replaced_in_a_tuple_too():
    ran = output_of(EAGER_AND_PIR, **scaler() | {"python_api": WithATuple})
    assert ran.paths("passed") == ("pir", "eager")


def test_a_layer_that_is_made_already_is_a_mistake():
    ran = output_of(EAGER_AND_PIR, **scaler() | {"python_api": Scaler(5), "attrs": {}})
    assert "Name its class" in ran.message


def test_attributes_reach_the_constructor_the_mode_and_forward():
    case = scaler(-3 * (X * W + 2), power=3, training=False)
    assert output_of(EAGER_AND_PIR, **case).paths("passed") == ("pir", "eager")


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"inputs": {"x": X, "inner.wieght": W}}, "has the parameter 'inner.weight'"),
        ({"attrs": {"size": 5, "fualt": True}}, "unexpected keyword argument 'fualt'"),
        ({"inputs": {"x": X, "inner.weight": W, "a": W, "b": W}}, "and buffers: offset, inner."),
        ({"attrs": {"size": 4}}, "makes inner.weight with the shape [4], and not [5]"),
    ],
)
def test_a_case_that_does_not_fit_its_layer_does_not_pass(change, said):
    ran = output_of(EAGER_AND_PIR, **scaler() | change)
    assert ran.outcome != "passed"
    assert said in ran.message


class Tanh(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, x):
        context.save_for_backward(x)
        return paddle.tanh(x)

    @staticmethod
    def backward(context, cotangent):
        (x,) = context.saved_tensor()
        y = paddle.tanh(x)
        return cotangent * (1 - y * y)


class WrongTanh(paddle.autograd.PyLayer):
    @staticmethod
    def forward(context, x):
        return paddle.tanh(x)

    @staticmethod
    def backward(context, cotangent):
        return cotangent * 2


def calls_a_pylayer(x):
    return Tanh.apply(x)


def tanh_by(function):
    return {"python_api": function, "inputs": {"x": X}, "outputs": {"Out": np.tanh(X)}}


@pytest.mark.parametrize(
    ("function", "status"),
    [(Tanh.apply, "passed"), (calls_a_pylayer, "passed"), (WrongTanh.apply, "failed")],
)
def test_a_pylayer_reaches_jit(function, status):
    ran = grad_of(WITH_JIT, PLAIN, **tanh_by(function))
    assert statuses(ran) == [status, "unsupported", status]
    assert "apply" not in vars(paddle.autograd.PyLayer)


def test_the_class_of_a_pylayer_is_a_mistake():
    assert "Write Tanh.apply" in output_of(EAGER_AND_PIR, **tanh_by(Tanh)).message


def test_a_wrong_gradient_is_not_said_to_have_no_second_order():
    ran = grad_of(EAGER_AND_PIR, PLAIN, **tanh_by(WrongTanh.apply))
    assert ran.select("grad2")["eager"].reason == "no gradient was verified"


def test_a_path_that_is_asked_for_runs_without_pir():
    def status(path, **switches):
        settings = Settings(paths=tuple(path_names()[-3:]))
        case = tanh_case(normal(4, 5, dtype=np.float32)) | {"python_api": paddle.tanh}
        return output_of(settings, {"check_pir": False, **switches}, **case).select()[path].status

    assert [status("jit"), status("predictor")] == ["off", "off"]
    assert status("jit", check_jit=True) != "off"
    assert status("predictor", check_predictor=True) == "passed"
    assert status("onednn") == ("off" if PADDLE_3 else "passed")  # Paddle 2 saves no PIR
    assert status("onednn", check_onednn=True) == "passed"


def cube_with_order(wrong):
    """x ** 3, with a derivative of that order which is twice too large at the case's own input."""

    def function(x):
        step = x * (1 / constant(x)) - 1  # it is zero, and so are its derivatives below that order
        return x * x * x + (step * step if wrong == 2 else step * step * step) * bool(wrong)

    return {"python_api": function, "inputs": {"x": X}, "outputs": {"Out": X**3}}


@pytest.mark.parametrize(
    ("wrong", "wanted"),
    [(0, ["passed", "passed"]), (2, ["failed", "unsupported"]), (3, ["passed", "failed"])],
)
def test_a_fault_of_one_order_fails_that_order(wrong, wanted):
    ran = grad_of(Settings(paths=("eager",)), {"check_grad3": True}, **cube_with_order(wrong))
    found = [ran.select(check)["eager"].status for check in ("grad", "grad2", "grad3")]
    assert found == ["passed", *wanted], ran.message


@pytest.mark.skipif(not PADDLE_3, reason="PIR of Paddle 2 has no third order")
def test_a_wrong_third_order_fails_on_pir(monkeypatch):
    def backward(real, case):
        result = real(case)
        if not (case.first_order and case.first_order.inner):
            return result
        doubled = {name: Value(2 * each.array) for name, each in result.gradients.items()}
        return replace(result, gradients=doubled)

    wrap(monkeypatch, "pir", "backward", backward)
    ran = grad_of(EAGER_AND_PIR, {"check_grad3": True}, **tanh_case())
    assert (ran.paths("passed", "grad3"), ran.paths("failed", "grad3")) == (("eager",), ("pir",))


@pytest.mark.skipif(not PADDLE_3, reason="it meets backward-from-dependent-tensors")
def test_third_order_of_an_operator_runs_only_on_request():
    assert not grad_of(EAGER_AND_PIR, **tanh_case()).select("grad3")
    ran = grad_of(EAGER_AND_PIR, {"check_grad3": True}, **tanh_case())
    assert ran.paths("passed", "grad3") == HIGHER_PATHS


def test_an_operator_without_a_second_order_is_named():
    function = with_gradient_of(lambda x: paddle.cumsum(x, 1), lambda x: paddle.cumsum(x, 1))
    ran = grad_of(EAGER_AND_PIR, python_api=function, inputs={"x": X}, outputs={"y": X.cumsum(1)})
    for record in map(ran.select("grad2").get, HIGHER_PATHS):
        assert (record.status, record.reason.split()[0]) == ("unsupported", "cumsum_grad")


def test_an_input_that_the_function_does_not_use_has_a_second_order_of_zero():
    case = {"inputs": {"x": X, "w": W}, "outputs": {"Out": np.tanh(X)}}
    ran = grad_of(EAGER_AND_PIR, python_api=lambda x, w: paddle.tanh(x), **case)
    assert ran.paths("passed", "grad2") == HIGHER_PATHS
