"""check_finite_and_unscale and update_loss_scaling, which keep gradients in range."""

import numpy as np

from optest import OpSweep, Sample

from .steps import SHAPE, variants


class TestCheckFiniteAndUnscale(OpSweep):
    """If a gradient is not finite, all are of no use, and their values are left open."""

    op_type = "check_finite_and_unscale"
    takes = {"X": "*shape"}
    samples = variants(
        {"X": [SHAPE, SHAPE], "Scale": np.array([48.0])},
        shapes_differ={"X": [SHAPE, (3,)]},
        nan_in_the_first={"X": [np.array([[1, 2], [3, np.nan]]), (3,)]},
        infinity_in_the_last={"X": [SHAPE, np.array([1, 2, -np.inf])]},
    )
    no_gradient = ["Out"]
    undefined = {"twice": "it overwrites its inputs"}

    def reference(gradients, scale):
        found = not all(np.isfinite(x).all() for x in gradients)
        return [x / scale.item() for x in gradients], np.array([found])

    def judge_outputs(outputs, expected, gradients, scale):
        np.testing.assert_array_equal(
            outputs["FoundInfinite"], expected["FoundInfinite"], strict=True
        )
        for at, x in enumerate([] if expected["FoundInfinite"] else expected["Out"]):
            info, got = np.finfo(x.dtype), outputs[f"Out{at}"]
            assert (got.shape, got.dtype) == (x.shape, x.dtype), f"got {got.dtype} {got.shape}"
            np.testing.assert_allclose(got, x, rtol=4 * info.eps, atol=info.tiny)


def state(scale, good, bad, overflowed):
    """`good` and `bad` count such steps in a row."""
    return {
        "FoundInfinite": np.array([overflowed]),
        "PrevLossScaling": np.array([float(scale)]),
        "InGoodSteps": np.int32([good]),
        "InBadSteps": np.int32([bad]),
    }


class TestUpdateLossScaling(OpSweep):
    op_type = "update_loss_scaling"
    takes = {
        "X": "*shape",
        "incr_every_n_steps": range(1, 9),
        "decr_every_n_nan_or_inf": range(1, 9),
    }
    first = {"X": [SHAPE, SHAPE], **state(64, 3, 0, True), "incr_every_n_steps": 5}
    first |= {"incr_ratio": 4.0, "decr_every_n_nan_or_inf": 3, "decr_ratio": 0.5}
    samples = [
        *variants(
            first,
            good_step_is_counted={"X": [SHAPE, (3,)], **state(64, 0, 2, False)},
            scale_grows=state(64, 4, 0, False),
            scale_shrinks={"X": [SHAPE, (3,)], **state(64, 0, 2, True)},
            stopped={**state(64, 0, 2, True), "stop_update": True},
        ),
        Sample(first | state(2**127, 4, 0, False), name="scale-stays-finite", dtype="float32"),
    ]
    updates_inputs = {"Out": "X", "LossScaling": "PrevLossScaling"}
    updates_inputs |= {"OutGoodSteps": "InGoodSteps", "OutBadSteps": "InBadSteps"}
    no_gradient = tuple(updates_inputs)

    def reference(
        gradients,
        overflowed,
        scale,
        good,
        bad,
        incr_every_n_steps,
        incr_ratio,
        decr_every_n_nan_or_inf,
        decr_ratio,
        stop_update=False,
    ):
        if min(incr_every_n_steps, decr_every_n_nan_or_inf) < 1:
            raise NotImplementedError("it is not said what a period of no steps does")
        gradients = [np.zeros_like(x) if overflowed else x for x in gradients]
        if stop_update:
            return gradients, scale, good, bad
        good, bad = (0 * good, bad + 1) if overflowed else (good + 1, 0 * bad)
        if bad == decr_every_n_nan_or_inf:
            scale, bad = np.maximum(scale * decr_ratio, 1), 0 * bad
        if good == incr_every_n_steps:
            fits = scale * incr_ratio <= np.finfo(np.float32).max  # only that sample comes near
            scale, good = scale * incr_ratio if fits else scale, 0 * good
        return gradients, scale, good, bad


class TestUpdateLossScalingStoppedByATensor(TestUpdateLossScaling):
    first = TestUpdateLossScaling.first | state(64, 0, 2, True)
    samples = [Sample(first | {"StopUpdate": np.array([True])}, "stopped")]
    dtypes, edges = ["float64"], False

    def reference(*inputs, **attrs):
        return TestUpdateLossScaling.reference(*inputs[:-1], **attrs, stop_update=inputs[-1].item())
