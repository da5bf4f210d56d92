# Without save_intermediate_out, the gradient of y in x + relu(y) is 0, for operands of any shape.
# fused_elemwise_add_activation, grad check, legacy path, float64, cpu: wrong gradient of Y.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_fused_arithmetic.py::TestFusedAddActivation::test[witness-fused-activation-gradient-of-0-d]

import contextlib
import numpy as np
import paddle

y_values = np.array(0.25)
out_grad = np.array(1.0)
paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [], "float64")
        y = paddle.static.data("Y", [], "float64")
        x.stop_gradient = False
        y.stop_gradient = False
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        intermediate_out_unstated0 = block.create_var(name="IntermediateOut.unstated0")
        block.append_op(
            type="fused_elemwise_add_activation", inputs={"X": [x], "Y": [y]},
            outputs={"Out": [out], "IntermediateOut": [intermediate_out_unstated0]},
            attrs={"functor_list": ["elementwise_add", "relu"], "save_intermediate_out": False},
        )
        out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
        gradients = paddle.static.gradients([out], [x, y], [out_cotangent]) or [None]
        fetch = {"Out": out, "gradient of X": gradients[0], "gradient of Y": gradients[1]}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {"X": np.array(0.5), "Y": y_values, "Out.cotangent": out_grad}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def forward(y_values):
    x = paddle.to_tensor(np.array(0.5))
    y = paddle.to_tensor(y_values)
    results = {
        "Out": [paddle.base.framework._create_tensor()],
        "IntermediateOut": [paddle.base.framework._create_tensor()],
    }
    paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("fused_elemwise_add_activation", {"X": [x], "Y": [y]}, results, {"functor_list": ["elementwise_add", "relu"], "save_intermediate_out": False})
    results = paddle.utils.flatten(list(results.values()))
    out = results[0]
    return out.numpy()

steps = [1e-06 * np.eye(1, 1, i).reshape([]) for i in [0]]  # central differences
expected = [np.vdot(out_grad, forward(y_values + h) - forward(y_values - h)) / 2e-06 for h in steps]
np.testing.assert_allclose(np.array(results["gradient of Y"]).ravel()[[0]], expected, rtol=0, atol=0.001)
