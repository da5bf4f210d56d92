"""fused_softmax_mask and self_dp_attention."""

import numpy as np

from optest import OpSweep, Sample

from .processor import needs_avx512


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True, initial=-np.inf))
    return powers / powers.sum(-1, keepdims=True)


class TestFusedSoftmaxMask(OpSweep):
    op_type = "fused_softmax_mask"
    takes = {"X": "n heads queries keys", "Mask": "n 1 queries keys"}
    causal = {"X": (1, 2, 8, 32), "Mask": np.triu(np.full((1, 1, 8, 32), -1e4), 1)}
    samples = [
        {"X": (2, 2, 4, 32), "Mask": (2, 1, 4, 32)},
        Sample(causal, name="causal", dtype="float32"),
    ]
    no_gradient = ["Mask"]

    def reference(x, mask):
        return softmax(x + mask)


@needs_avx512
class TestSelfDpAttention(OpSweep):
    op_type = "self_dp_attention"
    takes = {"X": "n steps 3 head_number width", "head_number": range(1, 5), "alpha": [0.25, 1.0]}
    samples = [
        {"X": (2, 5, 3, 2, 4), "head_number": 2, "alpha": 0.5},
        {"X": (1, 18, 3, 1, 17), "head_number": 1, "alpha": 0.25},
    ]
    no_gradient = ["X"]

    def reference(x, head_number, alpha):
        if head_number != x.shape[3]:
            raise ValueError("the input has another number of heads")
        query, key, value = x.transpose(2, 0, 3, 1, 4)
        return (softmax(alpha * query @ key.swapaxes(2, 3)) @ value).swapaxes(1, 2)
