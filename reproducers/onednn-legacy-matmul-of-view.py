# Through the legacy eager entry with use_mkldnn, a view is read as if it were contiguous.
# matmul, output check, eager path, float32, cpu: wrong Out. The tensors are not contiguous.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/fusion/test_onednn_by_attribute.py::TestScaledMatmul::test[witness-onednn-legacy-matmul-of-view]

import numpy as np
import paddle

def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor

x = view(np.array([1.0, 2.0, 4.0, 3.0, 0.0, 5.0, 2.0, 7.0], "float32").reshape([2, 2, 2]))
y = view(np.array([2.0, 6.0, 4.0, 8.0, 4.0, 1.0, 2.0, 4.0], "float32").reshape([2, 2, 2]))
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("matmul", {"X": [x], "Y": [y]}, results, {"alpha": 0.5, "use_mkldnn": True})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
expected = np.array([5.0, 11.0, 10.0, 24.0, 5.0, 10.0, 11.0, 15.0], "float32").reshape([2, 2, 2])
np.testing.assert_allclose(out.numpy(), expected, rtol=1.5e-05, atol=7.9e-05)
