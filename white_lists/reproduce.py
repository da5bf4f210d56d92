"""What the `repro` lines of known_failures.toml have at hand: Paddle, NumPy, and no optest."""

from contextlib import nullcontext

import numpy as np
import paddle
from paddle.autograd import ir_backward
from paddle.base import core


def _build(function, arrays):
    inputs = [paddle.static.data(f"x{i}", a.shape, a.dtype.name) for i, a in enumerate(arrays)]
    for value, array in zip(inputs, arrays, strict=True):
        value.stop_gradient = array.dtype.kind not in "fc"
    return function(*inputs)


def declared(function, *arrays):
    """The PIR value that the function returns."""
    paddle.enable_static()
    paddle.pir_utils.IrGuard().__enter__()  # never left, since the value lives in its program
    return _build(function, arrays)


def eager(function, *arrays):
    return function(*map(paddle.to_tensor, arrays)).numpy()


def dtypes(function, *arrays):
    """The dtype that PIR declares, and the one that eager mode returns."""
    returned = eager(function, *arrays)
    return declared(function, *arrays).dtype.name.lower(), returned.dtype.name


def shapes(function, *arrays):
    """The shape that PIR declares, and the one that eager mode returns."""
    returned = eager(function, *arrays)
    return declared(function, *arrays).shape, returned.shape


def common_shape(function, *input_shapes):
    """The shape that eager mode returns for inputs of these shapes, with -1 where it varies."""
    returned = [eager(function, np.ones(shape, "float32")).shape for shape in input_shapes]
    return [sizes[0] if len(set(sizes)) == 1 else -1 for sizes in zip(*returned, strict=True)]


def agree(got, right, atol=0):
    """Whether they have one shape, and the same values to the precision of `got`."""
    got, right = np.asarray(got), np.asarray(right)
    return got.shape == right.shape and not differing(got, right, atol).any()


def differing(got, right, atol=0):
    if got.dtype.kind not in "fc":
        return got != right
    rtol = max(1e-9, 4 * np.finfo(got.dtype).eps)
    return ~np.isclose(got, right, rtol=rtol, atol=atol, equal_nan=True)


def controlled(function, formula, argument, *, control):
    """What Paddle and a formula give for `argument`. For `control` they must give the same."""
    got, right = function(argument), formula(argument)
    pair = function(control), formula(control)
    assert agree(*pair), f"the formula fails its control: {pair}"
    return got, right


def run_pir(function, *arrays, decompose=False):
    paddle.enable_static()
    with (
        paddle.pir_utils.IrGuard(),
        paddle.static.program_guard(program := paddle.static.Program()),
    ):
        out = _build(function, arrays)
        if decompose:
            core._set_prim_forward_enabled(True)
            (out,) = paddle.decomposition.decompose(program, [out])
        feed = {f"x{i}": array for i, array in enumerate(arrays)}
        (result,) = paddle.static.Executor().run(program, feed, [out])
    paddle.disable_static()
    return result


def run_legacy(op, inputs, attrs, output="Out", *, also=(), wrt=None, translate=False):
    """An output of a legacy operator, or the gradient of its sum. `also` are other outputs."""
    paddle.enable_static()
    with getattr(paddle.pir_utils, "OldIrGuard", nullcontext)():
        block = paddle.static.Program().global_block()
        slots = {
            name: block.create_var(name=name, shape=array.shape, dtype=array.dtype)
            for name, array in inputs.items()
        }
        dtype = next(iter(inputs.values())).dtype if inputs else "float32"
        outputs = {name: block.create_var(name=name, dtype=dtype) for name in (output, *also)}
        block.append_op(type=op, inputs=slots, outputs=outputs, attrs=attrs)
        fetch = paddle.static.gradients(outputs[output], slots[wrt]) if wrt else [outputs[output]]
        paddle.set_flags({"FLAGS_enable_pir_in_executor": translate})
        (result,) = paddle.static.Executor().run(block.program, inputs, fetch)
    paddle.disable_static()
    return result


def differences(function, array, step=1e-6):
    """The gradient of the real part of the sum of a function, from its values alone."""

    def total(moved):
        return np.asarray(function(paddle.to_tensor(moved))).sum().real

    def slopes(direction):
        moves = direction * step * np.eye(array.size).reshape(array.size, *array.shape)
        return np.array([total(array + move) - total(array - move) for move in moves]) / (2 * step)

    gradient = slopes(1) + 1j * slopes(1j) if array.dtype.kind == "c" else slopes(1)
    return gradient.reshape(array.shape).round(5)


def pir_gradient(function, array):
    return run_pir(lambda x: ir_backward.grad(function(x), x)[0], array)


def eager_gradient(function, array, cotangent=None):
    x = paddle.to_tensor(array, stop_gradient=False)
    return paddle.grad(function(x), x, cotangent)[0].numpy()


def decomposed_gradient(function, array):
    getattr(core, "_clear_prim_vjp_skip_default_ops", int)()
    core._set_prim_backward_enabled(True)
    gradient = pir_gradient(function, array)
    core._set_prim_backward_enabled(False)
    return gradient


def second_order(function, array, step=1e-6):
    """For one complex element: Paddle's double gradient, and differences of its gradient."""
    x, weight = paddle.to_tensor(array, stop_gradient=False), np.full_like(array, 1 + 2j)
    out = function(x)
    cotangent = paddle.to_tensor(weight if out.is_complex() else weight.real)
    (first,) = paddle.grad(out, x, cotangent, create_graph=True)
    (second,) = paddle.grad(first, x, paddle.to_tensor(weight), allow_unused=True)

    def slope(move):
        up, down = (eager_gradient(function, array + each, cotangent) for each in (move, -move))
        return (weight.conj() * (up - down)).real / (2 * step)

    got = np.zeros_like(array) if second is None else second.numpy()
    return got.round(5), (slope(step) + 1j * slope(1j * step)).round(5)
