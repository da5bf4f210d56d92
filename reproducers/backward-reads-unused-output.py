# If only some of the results are used, the backward pass kills the process. The low-rank functions
# use only Q of their QR factorisations.
# api.svd_lowrank, grad check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/linalg/test_svd.py::TestSvdLowrank::test[witness-backward-reads-unused-output-2]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = paddle.to_tensor(np.array([[0.44721359549995804], [0.8944271909999157]]), stop_gradient=False)
s = paddle.utils.flatten(paddle.linalg.svd_lowrank(x=x, q=1))[1]
s.backward(paddle.to_tensor(np.array([1.0])))
print(x.grad)
