# It counts the windows as if the bottom and right paddings were the top and left ones, and so
# refuses what unfold returns for the same arguments.
# fold, output check, eager path, float64, cpu: raised ValueError: (InvalidArgument) Given input
# output_size (5, 4), kernel_sizes (3, 2), strides (1, 1), dilations ...
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_patches.py::TestFold::test[witness-fold-uneven-padding]

import numpy as np
import paddle

x = paddle.to_tensor(np.resize(np.array([1.0, 2.0, 4.0, 3.0, 0.5, 5.0, 1.5, 7.0, 2.5, 6.0, 3.5, 8.0, 4.5]), [1, 6, 24]))
print(paddle.nn.functional.fold(x, [5, 4], [3, 2], strides=[1, 1], paddings=[1, 0, 2, 1], dilations=[1, 1]))
