import numpy as np
from scipy.special import softmax

from cases.nn.examples import Examples


class TestFusedSoftmaxMask(Examples):
    op_type = "fused_softmax_mask"
    no_gradient = ["Mask"]

    def reference(x, mask):
        return softmax(x + mask, axis=-1)

    def test_one_mask_for_all_heads(self):
        self.check(X=(2, 2, 4, 32), Mask=(2, 1, 4, 32))

    def test_causal_mask_in_float32(self):
        self.check(np.float32, X=(1, 2, 8, 32), Mask=np.triu(np.full((1, 1, 8, 32), -1e4), 1))
