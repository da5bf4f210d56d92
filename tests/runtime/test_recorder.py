"""The recorder of the dynamic graph: what it sees, and that it changes nothing."""

import enum
import pickle

import numpy as np
import paddle
import pytest
from paddle.base import core, framework
from paddle.nn import functional as F

from optest import Call, Registry
from optest.runtime import recorder
from optest.runtime.launches import Launches
from optest.runtime.recorder import Recorder

RNG = np.random.default_rng(0)


def tensor(*shape, trained=True):
    return paddle.to_tensor(RNG.uniform(1, 2, shape).astype("float32"), stop_gradient=not trained)


@pytest.fixture(scope="module")
def entered():
    seen = []
    with Recorder(seen.append) as recording:
        yield recording, seen


@pytest.fixture
def seen(entered):
    entered[0].start_afresh()
    entered[1].clear()
    return entered[1]


def operators(seen):
    return [each for each in seen if not each.is_composed]


def written(x, key, value):
    x = x * 1
    x[key] = value
    return x


@pytest.mark.parametrize(
    "source",
    [
        *("x + y", "y - x", "x - 2", "2 - x", "x * 3", "x / 4", "4 / x", "x ** 2", "2 ** x"),
        *(
            "x // 0.7",
            "x % y",
            "x > 1.5",
            "-x",
            "x @ w",
            "i * 0.5",
            "i / 2",
            "x * y.astype('float64')",
        ),
        *("x[1]", "x[::-1, 1:]", "x[..., None]", "x[:, i]", "x[y > 1.5]", "i[1:]", "x[i[0]]"),
        *("written(x, 0, 7)", "written(x, i, y[:2] * 2)", "x.clone()", "F.linear(x, w, w[0])"),
        *("paddle.matmul(x, y, transpose_y=True)", "x.sum(1)", "x.argmax()", "F.gelu(x, True)"),
        *("(x * 1).add_(y)", "paddle._legacy_C_ops.elementwise_sub(x, y, 'axis', -1)"),
        "paddle.nn.initializer.Constant(0.25)(y) or y",
    ],
)
def test_the_last_call_stands_for_the_expression(seen, source):
    names = {"x": tensor(3, 4), "y": tensor(3, 4, trained=False), "w": tensor(4, 2)}
    result = eval(source, globals() | names | {"i": paddle.to_tensor([2, 0])}).numpy()
    last = operators(seen)[-1]
    expected = next(iter(Registry().match(Call(last.op, last.arguments)).outputs.values()))
    np.testing.assert_allclose(result, expected, rtol=1e-5)


def test_inputs_are_frozen_as_the_caller_has_them(seen):
    x, y = tensor(2), tensor(2, trained=False)
    x * y, y * x
    with paddle.no_grad():
        x * y
    assert [sorted(each.frozen) for each in seen] == [["y"], ["x"], ["x", "y"]]


def test_a_step_of_an_optimizer_is_copied_before_it_writes(seen):
    weight = paddle.create_parameter([3], "float32")
    before = weight.numpy()
    weight.sum().backward()
    paddle.optimizer.SGD(0.5, [weight]).step()
    (step,) = (each for each in seen if each.op == "sgd")
    assert step.in_place and step.where.startswith(f"{__file__}:")
    np.testing.assert_array_equal(step.arguments["param"], before)


def test_a_composed_function_and_its_twin_are_handed_on_beside_their_operators(seen):
    x = tensor(2, 3, trained=False)
    x.index_fill(paddle.to_tensor([0]), 0, 1.0).index_fill_(paddle.to_tensor([0]), 0, 2.0)
    assert [each.in_place for each in seen if each.op == "paddle.index_fill"] == [False, True]
    assert "index_put" in {each.op for each in operators(seen)}


def test_repeats_and_changing_numbers_are_mostly_only_counted(seen, entered):
    x = tensor(2)
    for _ in range(100):
        x + x
    assert (len(seen), entered[0].repeats[seen[0].key]) == (4, 96)
    seen.clear()
    for step in range(100):
        x * step
    assert len([each for each in seen if each.arguments]) == recorder.MAX_NUMBERS
    assert "differ only in their numbers" in seen[-1].unreadable


def test_the_callers_own_classes_are_not_handed_on(seen):
    axis = enum.IntEnum("Local", {"ROWS": 1}).ROWS
    F.normalize(tensor(2, 3), axis=axis), paddle.randn([2])
    assert pickle.loads(pickle.dumps(seen))[0].arguments["x"].shape == (2, 3)


def test_what_cannot_be_read_is_said_and_left_to_paddle(seen):
    with pytest.raises((TypeError, ValueError)):
        paddle._C_ops.scale(tensor(2), object(), 0.0, True)
    tracer = framework._dygraph_tracer()
    tracer._amp_level, tracer._amp_dtype = core.AmpLevel.O1, "float16"  # as on a device
    try:
        tensor(2) + 1
    finally:
        tracer._amp_level, tracer._amp_dtype = core.AmpLevel.O0, "float32"
    assert "cannot be read" in seen[0].unreadable and "auto_cast" in seen[1].unreadable


def test_paddle_is_put_back():
    before = paddle._C_ops.add, paddle.Tensor.__add__, F.normalize, core.eager.run_backward
    with Recorder(print):
        inside = paddle._C_ops.add, paddle.Tensor.__add__, F.normalize, core.eager.run_backward
    assert before == (
        paddle._C_ops.add,
        paddle.Tensor.__add__,
        F.normalize,
        core.eager.run_backward,
    )
    assert before[-1] is not inside[-1]


def test_a_kernel_and_its_gradient_count_as_seen_only_after_a_mark():
    x, launches = tensor(2), Launches()
    mark = launches.mark()
    y = paddle.tanh(x)
    mark.end()
    paddle.sin(y).backward()
    found = launches.take(goes_on=False)
    assert {name for name, is_seen in found if is_seen} == {"tanh", "tanh_grad"}
    assert {"sin", "sin_grad"} <= {name for name, is_seen in found if not is_seen}
