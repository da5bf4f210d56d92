# With strides that leave gaps, a legacy program returns stray values for the later elements. Eager
# does not.
# set, output check, legacy path, float64, cpu: wrong out. It shows only in some runs, so a run that
# passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_views.py::TestSet::test[witness-legacy-set-with-gaps]

import contextlib
import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

paddle.seed(3666187758)
paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("x", [1], "float64")
        source = paddle.static.data("source", [4, 5], "float64")
        block = program.global_block()
        out = block.create_var(name="out", dtype="float64")
        block.append_op(
            type="set", inputs={"x": [x], "source": [source]}, outputs={"out": [out]},
            attrs={"dims": [2, 3], "stride": [1, 5], "offset": 0},
        )
        fetch = {"out": out}
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "x": np.array([1.0]),
        "source": np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [4, 5]),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
paddle.disable_static()
expected = np.array([[1.0, 5.0, 3.5], [2.0, 1.5, 8.0]])
np.testing.assert_allclose(np.array(results["out"]), expected, rtol=1.1e-07, atol=2e-07)
