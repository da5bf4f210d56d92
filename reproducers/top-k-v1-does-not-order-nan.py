# A NaN is not taken for the largest element, as top_k_v2 and Paddle 3 take it.
# top_k, output check, eager path, float64, cpu: the checker raised AssertionError: the values
# differ assert False + where False = are_equal(array([[-0.3, nan],\n [ ...
# It fails with Paddle 2.6.2 (8ce0de584c), NumPy 1.26.4, Python 3.11.7 and optest 0.3.0.
# Test: cases/search/test_sorting.py::TestTopKV1::test[witness-top-k-v1-does-not-order-nan]

import numpy as np
import paddle

x = paddle.to_tensor(np.array([[-0.3, np.nan], [2.0, -1.0]]))
results = {
    "Out": [paddle.base.framework._create_tensor()],
    "Indices": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("top_k", {"X": [x]}, results, {"k": 2})
results = paddle.utils.flatten(list(results.values()))
out, indices = results[0], results[1]
rejected = {
    "Out": np.array([[-0.3, np.nan], [2.0, -1.0]]), "Indices": np.array([[0, 1], [0, 1]]),
}
got, expected = {"Out": out.numpy(), "Indices": indices.numpy()}, 'others, since the checker raised AssertionError: the values differ assert False + where False = are_equal(array([[-0.3, nan],\\n [ 2. , -1. ]]), array([[ nan, -0.3],\\n [ 2. , -1. ]])) + where array([[-0.3, nan],\\n [ 2. , -1. ]]) = <built-in function asarray>(array([[-0.3, nan],\\n [ 2. , -1. ]])) + and array([[ nan, -0.3],\\n [ 2. , -1. ]]) = <built-in function asarray>(array([[ nan, -0.3],\\n [ 2. , -1. ]])) (test_sorting.py:50)'
assert not all(np.array_equal(got[n], rejected[n], equal_nan=True) for n in got), f"got {got}, expected {expected}"
