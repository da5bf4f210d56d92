# Viewing a tensor as a wider dtype ends the process with a floating-point exception.
# view_dtype, output check, eager path, float64, cpu: the process dies or hangs.
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/shape/test_views.py::TestViewDtype::test[witness-view-as-wider-dtype]

import faulthandler
import numpy as np
import paddle

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
input = paddle.to_tensor(np.array([1.0, 2.0]))
print(paddle._C_ops.view_dtype(input, paddle.complex128))
