# To divide the lowest int32 or int64 by -1, or to take its remainder, ends the process with SIGFPE.
# elementwise_mod, output check, eager path, int32, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/binary/test_whole_quotients.py::TestRemainder::test[witness-lowest-integer-by-minus-one-crashes]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array([-2147483648], "int32"))
y = paddle.to_tensor(np.array([-1], "int32"))
print(paddle.remainder(x, y))
