"""dropout, and the functions that drop whole slices or keep the variance."""

import ml_dtypes
import numpy as np

from optest import OpSweep, OpTest, Sample

from .laws import Sampler, assert_counts

MODES = ["downgrade_in_infer", "upscale_in_train"]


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

    def test_float32(self):
        self.drop(0.0, np.float32)
        self.keeps(True)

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


def kept_share(dropout_prob=0.5, is_test=False, dropout_implementation="downgrade_in_infer", **_):
    """What a kept element is multiplied by."""
    if dropout_implementation == "upscale_in_train":
        return 1 if is_test or dropout_prob == 1 else 1 / (1 - dropout_prob)
    return 1 - dropout_prob if is_test else 1


class TestDropoutInInference(OpSweep):
    op_type = "dropout"
    takes = {"X": "*shape", "dropout_implementation": MODES}
    plain = {"X": (10, 12), "dropout_prob": 0.25, "is_test": True}
    samples = [plain, {**plain, "dropout_implementation": MODES[1], "fix_seed": True, "seed": 7}]
    not_compared = {"Mask": "nothing is dropped"}

    def reference(x, **attrs):
        if not attrs.get("is_test"):
            raise NotImplementedError("what is dropped is random")
        return x * kept_share(**attrs)


class TestDropoutInTraining(OpSweep):
    op_type = "dropout"
    takes = {"X": "*shape", "dropout_implementation": MODES}
    plain = {"X": (20, 30), "dropout_prob": 0.25, "dropout_implementation": MODES[1]}
    samples = [
        Sample(plain, "upscaled"),
        Sample({"X": (20, 30), "dropout_prob": 0.25, "fix_seed": True, "seed": 7}, "own-seed"),
        Sample({**plain, "Seed": np.int32([7])}, "seed-in-a-tensor"),
    ]
    edges = False

    def reference(x, seed_tensor=None, **attrs):
        return x * kept_share(**attrs), np.ones(x.shape, np.uint8)

    def judge_outputs(outputs, expected, x, seed_tensor=None, dropout_prob=0.5, **_):
        out, if_kept = outputs["Out"].astype(float), expected["Out"].astype(float)
        limits, kept = ml_dtypes.finfo(outputs["Out"].dtype), out != 0
        shows = np.isfinite(if_kept) & (abs(if_kept) > float(limits.tiny))  # whether it was dropped
        rtol = max(4 * float(limits.eps), 1e-6 / max(1 - dropout_prob, 1e-6))  # p is a float32
        np.testing.assert_allclose(out[shows & kept], if_kept[shows & kept], rtol)
        assert not kept[x == 0].any(), "a zero has become another number"
        assert_counts(kept[shows].sum(), shows.sum(), 1 - dropout_prob)
        if "Mask" in outputs:  # Paddle 3's function does not return it
            np.testing.assert_array_equal(outputs["Mask"][shows], kept[shows])


class TestDropout1dMasks(OpSweep):
    python_api = "paddle.nn.functional.dropout1d"
    samples = [{"input": (8, 12, 3), "p": 0.5}]
    edges = False

    def reference(input, p=0.5, training=True):
        return input / (1 - p) if training and p < 1 else input

    def judge_outputs(outputs, expected, input, p=0.5, training=True):
        out, if_kept = outputs["Out"], expected["Out"]
        out, if_kept = (a.astype(float).reshape(-1, *input.shape[-2:]) for a in (out, if_kept))
        limits, p = ml_dtypes.finfo(input.dtype), p * training
        shows = (np.isfinite(if_kept) & (abs(if_kept) > float(limits.tiny))).any(2)
        kept = (out != 0).any(2)
        rtol = max(4 * float(limits.eps), 1e-6 / max(1 - p, 1e-6))
        np.testing.assert_allclose(out[kept], if_kept[kept], rtol, float(limits.tiny))
        assert_counts(kept[shows].sum(), shows.sum(), 1 - p)
        if len(out) > 1:  # each sample has its own mask, so all of them seldom agree on a channel
            agree = (kept == kept[0]).all(0)[shows.all(0)]
            assert_counts(agree.sum(), agree.size, p ** len(out) + (1 - p) ** len(out))


class Drops(Sampler):
    """One draw decides for each slice along the axes in `shared`."""

    input, settings = "x", {}

    def kept(self, x):
        return x * 4

    def dropped(self):
        return 0

    def arrange(self, dtype, **attrs):
        self.x = self.rng.uniform(1, 2, self.shape).astype(dtype)
        self.inputs = {self.input: self.x}
        self.attrs = {"p": 0.75, **self.settings, **attrs}
        self.expect(self.shape, dtype)

    def judge(self, sample):
        kept = (~np.isclose(sample, self.dropped())).any(self.shared, keepdims=True)
        expected = np.where(kept, self.kept(self.x), self.dropped())
        np.testing.assert_allclose(sample, expected, rtol=1e-6)
        assert_counts(kept.sum(), kept.size, 0.25)

    def is_times(self, factor, **attrs):
        self.arrange(np.float64, **attrs)
        self.outputs = {"Out": factor * self.x}
        self.check_output()

    def test_gradient(self):
        self.arrange(np.float64)
        self.check_grad([self.input], "Out")

    def test_inference(self):
        self.is_times(1, training=False)

    def test_p_0_keeps_everything(self):
        self.is_times(1, p=0.0)

    def test_p_1_keeps_nothing(self):
        self.is_times(0, p=1.0)


class TestDropoutAlongAxes(Drops, OpTest):
    python_api = "paddle.nn.functional.dropout"
    shape, shared, settings = (40, 3, 50), (1,), {"axis": [0, 2]}

    def test_downscaled_in_inference(self):
        self.is_times(0.25, training=False, mode="downscale_in_infer")

    def test_along_one_axis(self):
        self.shape, self.shared, self.settings = (2, 2000), (0,), {"axis": 1}
        self.test_float64()


class TestDropoutInPlace(OpSweep):
    python_api = "paddle.nn.functional.dropout"
    samples = [Sample({"x": (20, 30), "p": 0.25, "inplace": True}, "a-quarter", since="3.2")]
    updates_inputs = {"Out": "x"}
    no_gradient, dtypes, edges = ["x"], ["float64"], False

    def reference(x, p, inplace):
        return x / (1 - p)

    def judge_outputs(outputs, expected, x, p, inplace):
        kept = outputs[0] != 0
        np.testing.assert_allclose(outputs[0], x / (1 - p) * kept, rtol=1e-7)
        assert_counts(kept.sum(), kept.size, 1 - p)


class TestDropout1d(Drops, OpTest):
    python_api = "paddle.nn.functional.dropout1d"
    input, shape, shared = "input", (20, 30, 3), (2,)

    def test_each_sample_of_a_batch_has_its_own_mask(self):
        self.shape = (600, 1, 3)
        self.test_float64()

    def test_without_a_batch(self):
        self.shape, self.shared = (600, 3), (1,)
        self.test_float64()


class TestDropout2d(Drops, OpTest):
    python_api = "paddle.nn.functional.dropout2d"
    shape, shared = (20, 30, 2, 3), (2, 3)

    def test_channels_last(self):
        self.shape, self.shared, self.settings = (20, 2, 3, 30), (1, 2), {"data_format": "NHWC"}
        self.test_float64()


class TestDropout3d(Drops, OpTest):
    python_api = "paddle.nn.functional.dropout3d"
    shape, shared = (20, 30, 2, 2, 2), (2, 3, 4)

    def test_channels_last(self):
        self.shape, self.shared = (20, 2, 2, 2, 30), (1, 2, 3)
        self.settings = {"data_format": "NDHWC"}
        self.test_float64()


class TestAlphaDropout(Drops, OpTest):
    """A dropped unit takes the lowest value of SELU. Then mean 0 and variance 1 are restored."""

    python_api = "paddle.nn.functional.alpha_dropout"
    shape, shared = (40, 50), ()
    lowest = -1.7580993408473766

    def kept(self, x):
        mean = 0.75 * self.lowest
        return (x - mean) / np.sqrt(0.25 + 0.75 * self.lowest**2 - mean**2)

    def dropped(self):
        return self.kept(self.lowest)

    def is_same_draw(self, one, other):
        return np.allclose(one, other, rtol=1e-6)  # the paths round the constants differently


class TestFeatureAlphaDropout(TestAlphaDropout):
    python_api = "paddle.nn.functional.feature_alpha_dropout"
    shape, shared = (20, 30, 2, 3), (2, 3)
