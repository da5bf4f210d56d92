# Labels that are all empty, in a tensor without columns, raise an obscure error. The loss is that
# of the blanks.
# warprnnt, output check, eager path, float64, cpu: raised RuntimeError: (PreconditionNotMet)
# warp-rnnt [version 1] Error in get_workspace_size: invalid value [Hint: ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_alignment_losses.py::TestWarpRnnt::test[witness-warprnnt-labels-without-columns]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[[[-1.2066790114063801, -2.645674967065692]]]]))
label = paddle.to_tensor(np.zeros([1, 0], "int32"))
input_lengths = paddle.to_tensor(np.array([1], "int32"))
label_lengths = paddle.to_tensor(np.array([0], "int32"))
print(paddle._C_ops.warprnnt(input, label, input_lengths, label_lengths, 0, 0.0))
