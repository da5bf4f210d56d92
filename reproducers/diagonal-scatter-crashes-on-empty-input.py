# It crashes if there are several batch axes and one of them is empty.
# api.diagonal_scatter, output check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_diagonals.py::TestDiagonalScatter::test[witness-diagonal-scatter-crashes-on-empty-input]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.zeros([1, 1, 0, 1], "float64"))
y = paddle.to_tensor(np.zeros([0, 1, 0], "float64"))
print(paddle.diagonal_scatter(x=x, y=y, offset=1))
