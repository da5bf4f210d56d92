# The ids of the sampled nodes are declared int32, though they have the dtype of the graph.
# graph_khop_sampler, meta check, pir path, int64, cpu: Sample_Index: declared int32, but it returns
# int64.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_neighbors.py::TestKhopSampler::test[witness-khop-sampler-keeps-first-node-count]

import numpy as np
import paddle

paddle.enable_static()
with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
    row = paddle.static.data("Row", [12], "int64")
    col_ptr = paddle.static.data("Col_Ptr", [7], "int64")
    x = paddle.static.data("X", [1], "int64")
    eids = paddle.static.data("Eids", [12], "int64")
    sample_index = paddle.utils.flatten(paddle._C_ops.graph_khop_sampler(row, col_ptr, x, eids, [2], True))[2]
    fetch = {"Sample_Index": sample_index}
feed = {
    "Row": np.array([3, 1, 5, 4, 0, 2, 4, 1, 5, 0, 2, 3]),
    "Col_Ptr": np.array([0, 4, 6, 7, 7, 10, 12]), "X": np.array([0]),
    "Eids": np.array([111, 110, 109, 108, 107, 106, 105, 104, 103, 102, 101, 100]),
}
executor = paddle.static.Executor(paddle.CPUPlace())
results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
got, expected = paddle.base.data_feeder.convert_dtype(fetch["Sample_Index"].dtype), np.array(results["Sample_Index"]).dtype.name
assert got == expected, f"got {got}, expected {expected}"
