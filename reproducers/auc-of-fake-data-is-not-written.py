# For a batch that ins_tag_weight marks as fake, it returns before it has written the area. The
# result is uninitialised memory.
# auc, output check, eager path, float32, cpu: wrong AUC. It shows only in some runs, so a run that
# passes proves nothing.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_metrics.py::TestAucOfAllBatches::test[witness-auc-of-fake-data-is-not-written]

import numpy as np
import paddle

# New memory is filled with NaN, so that a value which Paddle never wrote shows. It needs glibc.
__import__("ctypes").CDLL(None).mallopt(-6, 256)  # M_PERTURB

predict = paddle.to_tensor(np.array([[0.5]], "float32"))
label = paddle.to_tensor(np.array([[1]]))
stat_pos = paddle.to_tensor(np.array([[2, 2]]))
stat_neg = paddle.to_tensor(np.array([[8, 4]]))
ins_tag_weight = paddle.to_tensor(np.array([[0.0]], "float32"))
auc = paddle.utils.flatten(paddle._C_ops.auc(predict, label, stat_pos, stat_neg, ins_tag_weight, "ROC", 1, 0))[0]
expected = np.array(0.583333)
np.testing.assert_allclose(auc.numpy(), expected, rtol=9.7e-06, atol=0)
