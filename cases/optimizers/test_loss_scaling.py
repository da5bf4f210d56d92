"""The two operators that keep mixed-precision gradients in range."""

import numpy as np

from optest import OpTest


class OnGradients(OpTest):
    def setUp(self):
        self.gradients = [self.rng.normal(size=shape) for shape in [(5, 7), (3,)]]


class TestCheckFiniteAndUnscale(OnGradients):
    op_type = "check_finite_and_unscale"

    def unscale(self, dtype=np.float64):
        gradients = [each.astype(dtype) for each in self.gradients]
        self.inputs = {"X": gradients, "Scale": np.array([48], dtype)}
        self.outputs = {"Out": [x / 48 for x in gradients], "FoundInfinite": np.array([False])}

    def finds(self, value, tensor):
        """The gradients are then of no use, and their values are left open."""
        self.gradients[tensor].flat[-1] = value
        self.unscale()
        self.check_output_customized(lambda outputs: outputs["FoundInfinite"].tolist() == [True])

    def test_finite(self):
        self.unscale()
        self.check_output()

    def test_float32(self):
        self.unscale(np.float32)
        self.check_output()

    def test_nan_in_the_first(self):
        self.finds(np.nan, tensor=0)

    def test_infinity_in_the_last(self):
        self.finds(-np.inf, tensor=-1)


class TestUpdateLossScaling(OnGradients):
    op_type = "update_loss_scaling"

    def update(self, before, after, overflowed, dtype=np.float64, **attrs):
        """A state is the scale, and the numbers of good and of bad steps in a row."""

        def state(scale, good, bad):
            return np.array([scale], dtype), np.array([good], np.int32), np.array([bad], np.int32)

        names = ("PrevLossScaling", "InGoodSteps", "InBadSteps")
        gradients = [(f"X{i}", each.astype(dtype)) for i, each in enumerate(self.gradients)]
        self.inputs = {"X": gradients, "FoundInfinite": np.array([overflowed])}
        self.inputs |= zip(names, state(*before), strict=True)
        self.attrs = {"incr_every_n_steps": 5, "incr_ratio": 4.0, **attrs}
        self.attrs |= {"decr_every_n_nan_or_inf": 3, "decr_ratio": 0.5}
        scale, good, bad = ([pair] for pair in zip(names, state(*after), strict=True))
        self.outputs = {
            "Out": [(name, np.zeros_like(x) if overflowed else x) for name, x in gradients],
            "LossScaling": scale,
            "OutGoodSteps": good,
            "OutBadSteps": bad,
        }
        self.check_output()

    def test_good_step_is_counted(self):
        self.update((64, 0, 2), (64, 1, 0), overflowed=False)

    def test_scale_grows(self):
        self.update((64, 4, 0), (256, 0, 0), overflowed=False)

    def test_scale_stays_finite(self):
        self.update((2.0**127, 4, 0), (2.0**127, 0, 0), overflowed=False, dtype=np.float32)

    def test_bad_step_is_counted(self):
        self.update((64, 3, 0), (64, 0, 1), overflowed=True)

    def test_scale_shrinks(self):
        self.update((64, 0, 2), (32, 0, 0), overflowed=True)

    def test_stopped(self):
        self.update((64, 0, 2), (64, 0, 2), overflowed=True, stop_update=True)
