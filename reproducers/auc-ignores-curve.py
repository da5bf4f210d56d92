# With curve='PR', it still gives the area under the ROC curve.
# auc, output check, eager path, float32, cpu: wrong AUC.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_metrics.py::TestAucOfAllBatches::test[witness-auc-ignores-curve]

import numpy as np
import paddle

predict = paddle.to_tensor(np.array([[0.5]], "float32"))
label = paddle.to_tensor(np.array([[1]]))
stat_pos = paddle.to_tensor(np.array([[2, 5]]))
stat_neg = paddle.to_tensor(np.array([[7, 3]]))
auc = paddle.utils.flatten(paddle._C_ops.auc(predict, label, stat_pos, stat_neg, None, "PR", 1, 0))[0]
expected = np.array(0.708333)
np.testing.assert_allclose(auc.numpy(), expected, rtol=9.7e-06, atol=0)
