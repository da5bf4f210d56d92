# A fractional divisor is cast to the integer 0, and the division ends the process.
# div_scale, output check, eager path, uint8, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/unary/test_scale_and_clip.py::TestDivScale::test[witness-fraction-becomes-integer-zero]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array(1, "uint8"))
print(paddle._C_ops.div_scale(x, -0.375))
