# For an empty input, the legacy gradient lacks an axis.
# eigh, grad check, legacy path, float64, cpu: gradient of X: shape is [0], expected [0, 0].
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_eigenvalues.py::TestEigh::test[witness-eigh-gradient-of-empty-matrix]

import contextlib
import numpy as np
import paddle

paddle.enable_static()
with getattr(paddle.pir_utils, "OldIrGuard", contextlib.nullcontext)():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [0, 0], "float64")
        x.stop_gradient = False
        block = program.global_block()
        eigenvalues = block.create_var(name="Eigenvalues", dtype="float64")
        eigenvectors = block.create_var(name="Eigenvectors", dtype="float64")
        block.append_op(
            type="eigh", inputs={"X": [x]},
            outputs={"Eigenvalues": [eigenvalues], "Eigenvectors": [eigenvectors]},
            attrs={"UPLO": "L"},
        )
        eigenvalues_cotangent = paddle.static.data("Eigenvalues.cotangent", eigenvalues.shape, eigenvalues.dtype)
        eigenvectors_cotangent = paddle.static.data("Eigenvectors.cotangent", eigenvectors.shape, eigenvectors.dtype)
        gradients = paddle.static.gradients([eigenvalues, eigenvectors], [x], [eigenvalues_cotangent, eigenvectors_cotangent]) or [None]
        fetch = {
            "Eigenvalues": eigenvalues, "Eigenvectors": eigenvectors,
            "gradient of X": gradients[0],
        }
    paddle.set_flags({"FLAGS_enable_pir_in_executor": False})
    feed = {
        "X": np.zeros([0, 0], "float64"), "Eigenvalues.cotangent": np.zeros([0], "float64"),
        "Eigenvectors.cotangent": np.zeros([0, 0], "float64"),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = np.array(results["gradient of X"]).shape, (0, 0)
assert got == expected, f"got {got}, expected {expected}"
