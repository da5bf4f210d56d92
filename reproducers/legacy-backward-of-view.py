# Through the legacy eager entry, the backward pass goes beyond the memory of an input that is a
# view with an offset or gaps.
# nearest_interp, grad check, eager path, float64, cpu: the process dies or hangs. The tensors are
# not contiguous.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/vision/test_interpolation.py::TestFirstNearest::test[witness-legacy-backward-of-view-3]

import faulthandler
import numpy as np
import paddle

def view(array, stop_gradient=True):
    """A tensor of these values that is not contiguous."""
    padded = paddle.to_tensor(np.stack([np.full_like(array.T, 77), array.T], axis=-1))
    odd = paddle._C_ops.slice(padded, [array.ndim], [1], [2], [1], [array.ndim])
    tensor = paddle._C_ops.transpose(odd, list(reversed(range(array.ndim))))
    tensor.stop_gradient = stop_gradient
    return tensor

paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later(120, exit=True)  # so that a hang ends too
x = view(np.array([[[[1.0, 2.0]]]]), stop_gradient=False)
results = {"Out": [paddle.base.framework._create_tensor()]}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("nearest_interp", {"X": [x]}, results, {"interp_method": "nearest", "out_h": 9, "out_w": 3, "align_corners": True})
results = paddle.utils.flatten(list(results.values()))
out = results[0]
out.backward(view(np.resize(np.array([1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0]), [1, 1, 9, 3])))
print(x.grad)
