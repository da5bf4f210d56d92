# An empty input crashes the process with an integer division by zero.
# fusion_seqpool_concat, output check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/sequence/test_sequences.py::TestFusionSeqpoolConcat::test[witness-division-by-empty-size]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x0 = paddle.to_tensor(np.zeros([10, 0], "float64"))
x0.get_tensor().set_recursive_sequence_lengths([[4, 1, 2, 3]])
print(paddle._C_ops.fusion_seqpool_concat([x0], "SUM", 1))
