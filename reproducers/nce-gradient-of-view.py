# With inputs that are not contiguous, the backward pass kills the process.
# nce, grad check, eager path, float32, cpu: the process dies or hangs. The tensors are not
# contiguous.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_many_classes.py::TestNceWithOwnNoise::test[witness-nce-needs-weight-gradient]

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
input = view(np.array([[-1.0], [2.0], [-4.0]], "float32"), stop_gradient=False)
label = view(np.array([[0], [3], [1]]))
weight = view(np.array([[3.0], [-0.5], [5.0], [-1.5]], "float32"), stop_gradient=False)
bias = view(np.array([[7.0], [-2.5], [6.0], [-3.5]], "float32"), stop_gradient=False)
custom_dist_probs = view(np.array([0.5, 0.25, 0.125, 0.125], "float32"), stop_gradient=False)
custom_dist_alias = view(np.array([-1, -1, 0, 0], "int32"))
custom_dist_alias_probs = view(np.array([1.0, 1.0, 0.5, 0.5], "float32"), stop_gradient=False)
results = {
    "Cost": [paddle.base.framework._create_tensor()],
    "SampleLogits": [paddle.base.framework._create_tensor()],
    "SampleLabels": [paddle.base.framework._create_tensor()],
}
paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("nce", {
    "Input": [input], "Label": [label], "Weight": [weight], "Bias": [bias],
    "CustomDistProbs": [custom_dist_probs], "CustomDistAlias": [custom_dist_alias],
    "CustomDistAliasProbs": [custom_dist_alias_probs],
}, results, {
    "num_total_classes": 4, "sampler": 2, "custom_neg_classes": [2, 0],
    "num_neg_samples": 2,
})
results = paddle.utils.flatten(list(results.values()))
cost = results[0]
cost.backward(view(np.array([[1.0], [3.0], [-2.0]], "float32")))
print(input.grad, weight.grad, bias.grad)
