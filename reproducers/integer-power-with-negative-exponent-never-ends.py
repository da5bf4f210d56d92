# For an integer tensor and a negative exponent, the kernel's loop never ends.
# pow, output check, eager path, int64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_exponentials.py::TestPow::test[witness-integer-power-with-negative-exponent-never-ends]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array([1]))
print(paddle.pow(x, -1.0))
