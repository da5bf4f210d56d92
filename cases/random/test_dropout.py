import ml_dtypes
import numpy as np
import paddle

from cases.random.laws import Sampler, assert_counts
from optest import OpTest


class TestDropoutUpscaleInTrain(OpTest):
    op_type = "dropout"
    mode = "upscale_in_train"

    def scale(self, p, training):
        return 1 / (1 - p) if training else 1

    def drop(self, p, dtype=np.float64, **attrs):
        self.x = self.rng.uniform(1, 2, (40, 50)).astype(dtype)
        self.inputs = {"X": self.x}
        self.attrs = {"dropout_prob": p, "dropout_implementation": self.mode, **attrs}

    def keeps(self, kept):
        self.outputs = {"Out": self.x * kept, "Mask": np.full(self.x.shape, kept, np.uint8)}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_p_0_keeps_everything(self):
        self.drop(0.0)
        self.keeps(True)

    def test_p_1_keeps_nothing(self):
        self.drop(1.0)
        self.keeps(False)

    def test_float16(self):
        self.drop(0.0, np.float16)
        self.keeps(True)

    def test_bfloat16(self):
        self.drop(0.0, ml_dtypes.bfloat16)
        self.keeps(True)

    def test_inference(self):
        self.drop(0.25, is_test=True)
        self.outputs = {"Out": self.x * self.scale(0.25, training=False)}
        self.check_output()

    def test_training(self):
        self.drop(0.25, fix_seed=True, seed=7)
        self.outputs = {"Out": self.x, "Mask": np.ones(self.x.shape, np.uint8)}

        def keeps_three_quarters(outputs):
            kept = outputs["Out"] != 0
            expected = self.x * kept * self.scale(0.25, training=True)
            np.testing.assert_allclose(outputs["Out"], expected, rtol=1e-7)
            assert_counts(kept.sum(), kept.size, 0.75)
            if "Mask" in outputs:  # Paddle 3's function does not return it
                np.testing.assert_array_equal(outputs["Mask"], kept)

        def through_the_same_mask(cotangents, outputs):
            return cotangents["Out"] * outputs["Out"] / self.x

        self.check_output_customized(keeps_three_quarters)
        self.check_grad(["X"], "Out", user_defined_grads=through_the_same_mask)


class TestDropoutDowngradeInInfer(TestDropoutUpscaleInTrain):
    mode = "downgrade_in_infer"

    def scale(self, p, training):
        return 1 if training else 1 - p


class TestDropoutAlongAxes(Sampler, OpTest):
    """The function is composed in Python where one draw decides for a whole slice."""

    python_api = paddle.nn.functional.dropout

    def arrange(self, dtype):
        self.inputs = {"x": self.rng.uniform(1, 2, (40, 3, 50)).astype(dtype)}
        self.attrs = {"p": 0.75, "axis": [0, 2]}
        self.expect((40, 3, 50), dtype)

    def judge(self, sample):
        kept = sample[:, :1] != 0
        np.testing.assert_allclose(sample, self.inputs["x"] * kept * 4)
        assert_counts(kept.sum(), kept.size, 0.25)

    def test_gradient(self):
        self.arrange(np.float64)
        self.check_grad(["x"], "Out")
