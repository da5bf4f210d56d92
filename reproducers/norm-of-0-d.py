# Along an axis of a tensor without axes, it reads a size from beyond the list of sizes. The result
# is then 0, or the process dies.
# api.norm, output check, eager path, float64, cpu: the process dies or hangs. It shows only in some
# runs, so a run that passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_norms.py::TestNormApi::test[witness-norm-refuses-axis-of-0-d]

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
paddle.seed(2152598355)
x = paddle.to_tensor(np.array(0.2777895569063656))
out = paddle.utils.flatten(paddle.linalg.norm(x=x, p=3, axis=-1, keepdim=True))[0]
print(out.numpy())
sys.exit(80)
