# Every hop is taken to start from as many nodes as were given. Further nodes get no neighbours.
# With fewer, as when a node is given twice, the kernel corrupts the heap.
# graph_khop_sampler, output check, eager path, int64, cpu: the checker raised AssertionError: 4 has
# 0 neighbours assert 0 == np.int32(3) + where 0 = len([]) ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_neighbors.py::TestKhopSampler::test[witness-khop-sampler-keeps-first-node-count]

import numpy as np
import paddle

row = paddle.to_tensor(np.array([3, 1, 5, 4, 0, 2, 4, 1, 5, 0, 2, 3]))
col_ptr = paddle.to_tensor(np.array([0, 4, 6, 7, 7, 10, 12]))
x = paddle.to_tensor(np.array([0]))
eids = paddle.to_tensor(np.array([111, 110, 109, 108, 107, 106, 105, 104, 103, 102, 101, 100]))
results = paddle.utils.flatten(paddle._C_ops.graph_khop_sampler(row, col_ptr, x, eids, [4, 4], True))
out_src, out_dst, sample_index, reindex_x, out_eids = results[0], results[1], results[2], results[3], results[4]
rejected = {
    "Out_Src": np.array([[2], [1], [4], [3], [0], [5]]),
    "Out_Dst": np.array([[0], [0], [0], [0], [1], [1]]),
    "Sample_Index": np.array([0, 1, 3, 4, 5, 2]), "Reindex_X": np.array([0]),
    "Out_Eids": np.array([111, 110, 109, 108, 107, 106]),
}
got, expected = {
    "Out_Src": out_src.numpy(), "Out_Dst": out_dst.numpy(),
    "Sample_Index": sample_index.numpy(), "Reindex_X": reindex_x.numpy(),
    "Out_Eids": out_eids.numpy(),
}, "others, since the checker raised AssertionError: 4 has 0 neighbours assert 0 == np.int32(3) + where 0 = len([]) (test_neighbors.py:156)"
assert not all(np.array_equal(got[n], rejected[n], equal_nan=True) for n in got), f"got {got}, expected {expected}"
