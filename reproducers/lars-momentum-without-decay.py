# With a weight decay of 0 it makes a plain momentum step. The documented local rate has no such
# exception.
# lars_momentum, output check, eager path, float64, cpu: wrong Param0 and Velocity0.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/optimizers/test_sgd.py::TestLarsMomentum::test[witness-lars-momentum-without-decay]

import numpy as np
import paddle

param0 = paddle.to_tensor(np.array([1.0]))
grad0 = paddle.to_tensor(np.array([2.0]))
learning_rate0 = paddle.to_tensor(np.array([0.125]))
velocity0 = paddle.to_tensor(np.array([4.0]))
results = {
    "ParamOut": [paddle.base.framework._create_tensor()],
    "VelocityOut": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("lars_momentum", {
    "Param": [param0], "Grad": [grad0], "LearningRate": [learning_rate0],
    "Velocity": [velocity0],
}, results, {"mu": 0.75, "lars_coeff": 0.5, "lars_weight_decay": [0.0], "epsilon": 0.125})
results = paddle.utils.flatten(list(results.values()))
param0_new, velocity0_new = results[0], results[1]
expected = np.array([-2.05882])
np.testing.assert_allclose(param0_new.numpy(), expected, rtol=9.8e-06, atol=0)
expected = np.array([3.05882])
np.testing.assert_allclose(velocity0_new.numpy(), expected, rtol=9.8e-06, atol=0)
