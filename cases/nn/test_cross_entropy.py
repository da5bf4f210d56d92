import numpy as np
from scipy.special import log_softmax

from optest import OpTest


class TestSoftmaxWithCrossEntropy(OpTest):
    op_type = "softmax_with_cross_entropy"

    def check(self, label, weights, **attrs):
        logits = self.rng.normal(size=weights.shape)
        logs = log_softmax(logits, axis=1)
        self.inputs = {"Logits": logits, "Label": label}
        self.attrs = attrs
        self.outputs = {"Softmax": np.exp(logs), "Loss": -(weights * logs).sum(1, keepdims=True)}
        self.check_output()
        self.check_grad(["Logits"], "Loss")

    def test_class_numbers_with_one_ignored(self):
        label = np.arange(12).reshape(12, 1) % 10
        self.check(label, (label == np.arange(10)) & (label != 4), ignore_index=4)

    def test_soft_labels(self):
        label = self.rng.dirichlet(np.ones(10), size=12)
        self.check(label, label, soft_label=True)
