# If the weight is frozen, the backward pass raises an internal error.
# nce, grad check, eager path, float32, cpu: raised SystemError: (Fatal) Operator nce_grad raises an
# std::out_of_range exception. The exception content is :map::at. Input, Weight, CustomDistProbs and
# CustomDistAliasProbs are frozen.
# It fails with Paddle 3.3.1 (7688495538), NumPy 2.4.6, Python 3.11.7 and optest 0.3.0.
# Test: cases/losses/test_many_classes.py::TestNceWithOwnNoise::test[witness-nce-needs-weight-gradient]

import numpy as np
import paddle

input = paddle.to_tensor(np.array([[-1.0], [2.0], [-4.0]], "float32"))
label = paddle.to_tensor(np.array([[0], [3], [1]]))
weight = paddle.to_tensor(np.array([[3.0], [-0.5], [5.0], [-1.5]], "float32"))
bias = paddle.to_tensor(np.array([[7.0], [-2.5], [6.0], [-3.5]], "float32"), stop_gradient=False)
custom_dist_probs = paddle.to_tensor(np.array([0.5, 0.25, 0.125, 0.125], "float32"))
custom_dist_alias = paddle.to_tensor(np.array([-1, -1, 0, 0], "int32"))
custom_dist_alias_probs = paddle.to_tensor(np.array([1.0, 1.0, 0.5, 0.5], "float32"))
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
cost.backward(paddle.to_tensor(np.array([[1.0], [3.0], [-2.0]], "float32")))
print(bias.grad)
