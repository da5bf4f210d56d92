# The sum over the last axis of a batch of CSR matrices goes beyond its memory.
# sparse_sum, output check, eager path, float64, cpu: the process dies or hangs. It shows only in
# some runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sparse/test_layers.py::TestSparseSum::test[witness-csr-sum-of-batches]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.sparse.sparse_csr_tensor(np.array([0, 3, 4, 6, 0, 3, 5, 6]), np.array([1, 2, 3, 3, 1, 3, 0, 3, 4, 0, 1, 0]), np.array([
    -1.6191731004499341, 0.09114024640001764, 0.05563661358911409, -0.4310584337586622,
    0.14055589274998406, 0.6155139861842887, -0.05448183728675939, 0.4809098350018439,
    -0.040359465193082325, 0.20686696260209406, 1.5841545690431906, 1.5081897655753536,
]), [2, 3, 5])
print(paddle.sparse.sum(x, axis=[-1], keepdim=True))
