# The default sample_size of -1 is documented to return all neighbours. The kernel takes it for a
# length, and raises an internal error or aborts.
# weighted_sample_neighbors, output check, eager path, int64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/graph/test_neighbors.py::TestWeightedSampleNeighbors::test[witness-sample-all-neighbors]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
row = paddle.to_tensor(np.array([1, 2, 4, 3, 5, 1, 2, 4, 3, 5, 1, 2]))
colptr = paddle.to_tensor(np.array([4, 3, 5]))
edge_weight = paddle.to_tensor(np.array([1e-20, 1.0, 2.0, 3.0, 1.0, 1.0, 1.0, 0.5, 1e-20, 4.0, 2.0, 1.0], "float32"))
input_nodes = paddle.to_tensor(np.array([1]))
eids = paddle.to_tensor(np.array([5, 1, 2, 4, 3, 5, 1, 2, 4, 3, 5, 1]))
print(paddle.geometric.weighted_sample_neighbors(row, colptr, edge_weight, input_nodes, eids=eids, return_eids=True))
