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
    """The gradient of the sum of a real function of a real array, from its values alone."""

    def total(moved):
        return function(paddle.to_tensor(moved)).numpy().sum()

    moves = step * np.eye(array.size).reshape(array.size, *array.shape)
    slopes = [(total(array + move) - total(array - move)) / (2 * step) for move in moves]
    return np.reshape(slopes, array.shape).round(5)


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
