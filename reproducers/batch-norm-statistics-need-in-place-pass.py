# Without the in-place pass, the running statistics are read from uninitialised memory.
# batch_norm, inplace check, pir path, float64, cpu: wrong gradient of X and gradient of Scale,
# against the run with the pass off. The in-place pass is on. It shows only in some runs, so a run
# that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestBatchNorm::test[witness-no-double-gradient-in-inference]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB
from paddle.autograd import ir_backward
from paddle.base.data_feeder import convert_dtype

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [1, 1, 1], "float64")
        mean = paddle.static.data("Mean", [1], "float64")
        variance = paddle.static.data("Variance", [1], "float64")
        scale = paddle.static.data("Scale", [1], "float64")
        bias = paddle.static.data("Bias", [1], "float64")
        x.stop_gradient = False
        mean.stop_gradient = False
        variance.stop_gradient = False
        scale.stop_gradient = False
        bias.stop_gradient = False
        x_leaf, x = x, paddle.assign(x)
        mean_leaf, mean = mean, paddle.assign(mean)
        variance_leaf, variance = variance, paddle.assign(variance)
        scale_leaf, scale = scale, paddle.assign(scale)
        bias_leaf, bias = bias, paddle.assign(bias)
        y = paddle.utils.flatten(paddle._C_ops.batch_norm(x, mean, variance, scale, bias, True, 0.75, 0.0009765625, "NCHW", False, False))[0]
        y_cotangent = paddle.static.data("Y.cotangent", y.shape, y.dtype)
        gradients = ir_backward.grad([y], [x_leaf, scale_leaf, bias_leaf], [y_cotangent], allow_unused=True)
        fetch = {
            "gradient of X": gradients[0], "gradient of Scale": gradients[1],
            "gradient of Bias": gradients[2],
        }
        fetch = {name: each for name, each in fetch.items() if each is not None}
    paddle.set_flags({"FLAGS_pir_apply_inplace_pass": True})
    feed = {
        "X": np.array([[[1.0]]]), "Mean": np.array([2.0]), "Variance": np.array([0.9]),
        "Scale": np.array([1.5]), "Bias": np.array([2.5]),
        "Y.cotangent": np.array([[[1.0]]]).astype(convert_dtype(y_cotangent.dtype)),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()

def for_comparison():
    paddle.enable_static()
    with paddle.pir_utils.IrGuard():
        with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
            x = paddle.static.data("X", [1, 1, 1], "float64")
            mean = paddle.static.data("Mean", [1], "float64")
            variance = paddle.static.data("Variance", [1], "float64")
            scale = paddle.static.data("Scale", [1], "float64")
            bias = paddle.static.data("Bias", [1], "float64")
            x.stop_gradient = False
            mean.stop_gradient = False
            variance.stop_gradient = False
            scale.stop_gradient = False
            bias.stop_gradient = False
            y = paddle.utils.flatten(paddle._C_ops.batch_norm(x, mean, variance, scale, bias, True, 0.75, 0.0009765625, "NCHW", False, False))[0]
            y_cotangent = paddle.static.data("Y.cotangent", y.shape, y.dtype)
            gradients = ir_backward.grad([y], [x, scale, bias], [y_cotangent], allow_unused=True)
            fetch = {
                "gradient of X": gradients[0], "gradient of Scale": gradients[1],
                "gradient of Bias": gradients[2],
            }
            fetch = {name: each for name, each in fetch.items() if each is not None}
        paddle.set_flags({"FLAGS_pir_apply_inplace_pass": False})
        feed = {
            "X": np.array([[[1.0]]]), "Mean": np.array([2.0]), "Variance": np.array([0.9]),
            "Scale": np.array([1.5]), "Bias": np.array([2.5]),
            "Y.cotangent": np.array([[[1.0]]]).astype(convert_dtype(y_cotangent.dtype)),
        }
        executor = paddle.static.Executor(paddle.CPUPlace())
        results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
    paddle.disable_static()
    return {
        "gradient of X": np.array(results.get("gradient of X", np.zeros([1, 1, 1], "float64"))),
        "gradient of Scale": np.array(results.get("gradient of Scale", np.zeros([1], "float64"))),
        "gradient of Bias": np.array(results.get("gradient of Bias", np.zeros([1], "float64"))),
    }

other = for_comparison()  # the run with the pass off
expected = other["gradient of X"]
np.testing.assert_allclose(np.array(results.get("gradient of X", np.zeros([1, 1, 1], "float64"))), expected, rtol=0, atol=0)
expected = other["gradient of Scale"]
np.testing.assert_allclose(np.array(results.get("gradient of Scale", np.zeros([1], "float64"))), expected, rtol=0, atol=0)
