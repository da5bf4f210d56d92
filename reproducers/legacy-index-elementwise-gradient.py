# With several indices, the legacy gradient operator demands that they have the dtype of x.
# index_elementwise_get, grad check, legacy path, float64, cpu: raised ValueError: (InvalidArgument)
# The DataType of index_elementwise_get_grad Op's duplicable or different slot ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/indexing/test_index_elementwise.py::TestIndexElementwiseGet::test[witness-legacy-index-elementwise-gradient]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [3, 4], "float64")
        index0 = paddle.static.data("index0", [3], "int64")
        index1 = paddle.static.data("index1", [3], "int64")
        x.stop_gradient = False
        block = program.global_block()
        out = block.create_var(name="Out", dtype="float64")
        block.append_op(
            type="index_elementwise_get", inputs={"x": [x], "index": [index0, index1]},
            outputs={"Out": [out]},
            attrs={
                "input_dims": [3, 5, 6], "input_strides": [0, 6, 1], "index_dims": [4, -1, 3, 1, 1],
                "index_stride": [240], "slice_offset": 0,
            },
        )
        out_cotangent = paddle.static.data("Out.cotangent", out.shape, out.dtype)
        gradients = paddle.static.gradients([out], [x], [out_cotangent]) or [None]
        fetch = {"Out": out, "gradient of x": gradients[0]}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "x": np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0]).reshape([3, 4]),
        "index0": np.array([2, 0, 1]), "index1": np.array([1, 3, 0]),
        "Out.cotangent": np.resize(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0]), [3, 5, 6]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Out"]), np.array(results.get("gradient of x", np.zeros([3, 4], "float64"))))
