# For a matrix that is not finite, LAPACK reports an illegal value and ends the process, with the
# status 0 of a success.
# lstsq, output check, eager path, float32, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_solvers.py::TestLstsq::test[witness-lapack-ends-process-on-nan]

import faulthandler
import numpy as np
import subprocess
import sys

if sys.argv[1:] != ["child"]:  # Paddle ends the process with status 0, so another one watches
    status = subprocess.run([sys.executable, __file__, "child"]).returncode
    sys.exit(0 if status == 80 else 1)

import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
paddle.seed(2762388773)
x = paddle.to_tensor(np.array([[[-np.inf]]], "float32"))
y = paddle.to_tensor(np.array([[[-1.0]]], "float32"))
results = paddle.utils.flatten(paddle._C_ops.lstsq(x, y, 0.0009765625, "gelsd"))
solution, rank, singular_values = results[0], results[2], results[3]
print(solution.numpy(), rank.numpy(), singular_values.numpy())
sys.exit(80)
