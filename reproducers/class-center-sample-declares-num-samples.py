# It declares num_samples classes, and returns more if more occur in the labels.
# class_center_sample, meta check, pir path, int64, cpu: SampledLocalClassCenter: declared shape
# [4], but it returns [7].
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/random/test_discrete.py::TestClassCenterSample::test_more_occur_than_are_asked_for

import numpy as np
import paddle

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        label = paddle.static.data("Label", [9], "int64")
        sampled_local_class_center = paddle.utils.flatten(paddle.nn.functional.class_center_sample(label, 20, 4))[1]
        fetch = {"SampledLocalClassCenter": sampled_local_class_center}
    feed = {"Label": np.array([11, 5, 1, 3, 12, 2, 5, 19, 1])}
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = list(fetch["SampledLocalClassCenter"].shape), list(np.array(results["SampledLocalClassCenter"]).shape)
assert len(got) == len(expected) and all(a in (-1, b) for a, b in zip(got, expected)), f"got {got}, expected {expected}"
