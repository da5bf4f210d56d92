# With x frozen, as in a network's first layer, the backward pass raises an internal error.
# instance_norm, grad check, eager path, float32, cpu: raised ValueError: (InvalidArgument) The
# X@GRAD in InstanceNormGradInferMeta can't be nullptr. [Hint: Expected ... X is frozen.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/nn/test_normalisation.py::TestInstanceNorm::test[witness-instance-norm-refuses-frozen-input]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[[1.0]]], "float32"))
scale = paddle.to_tensor(np.array([2.0], "float32"), stop_gradient=False)
y = paddle.utils.flatten(paddle.nn.functional.instance_norm(x, weight=scale, eps=0.0009765625))[0]
y.backward(paddle.to_tensor(np.array([[[1.0]]], "float32")))
print(scale.grad)
