# In PIR, the list of dtypes that reindex_graph accepts is empty.
# graph_reindex, output check, pir path, int64, cpu: raised ValueError: (InvalidArgument) Check data
# type error for op: reindex_graph, input: x, x.dtype is int64, and ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_neighbors.py::TestReindexGraph::test[witness-pir-reindex-accepts-no-dtype]

import numpy as np
import paddle

paddle.enable_static()
with paddle.pir_utils.IrGuard():
    with paddle.static.program_guard(program := paddle.static.Program(), paddle.static.Program()):
        x = paddle.static.data("X", [2], "int64")
        neighbors = paddle.static.data("Neighbors", [1], "int64")
        count = paddle.static.data("Count", [2], "int32")
        reindex_src = paddle.utils.flatten(paddle._C_ops.reindex_graph(x, neighbors, count, None, None))[0]
        fetch = {"Reindex_Src": reindex_src}
    feed = {
        "X": np.array([4, 1]), "Neighbors": np.array([1]), "Count": np.array([1, 0], "int32"),
    }
    executor = paddle.static.Executor(paddle.CPUPlace())
    results = dict(zip(fetch, executor.run(program, feed, [*fetch.values()], return_numpy=False)))
print(np.array(results["Reindex_Src"]))
