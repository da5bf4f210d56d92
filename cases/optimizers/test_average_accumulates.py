"""average_accumulates, which sums a parameter over a window of steps."""

import numpy as np

from optest import OpSweep, Sample

from .steps import SHAPE, alike, variants

SUMS = ["sum_1", "sum_2", "sum_3"]
COUNTS = ["num_accumulates", "old_num_accumulates", "num_updates"]
SPILL = 16384  # so many steps go into the first sum, which keeps its rounding errors small


def counts(*values):
    return {f"in_{name}": np.int64([value]) for name, value in zip(COUNTS, values, strict=True)}


class TestAverageAccumulates(OpSweep):
    """The first two sums hold the open window, and the third holds the last full one."""

    op_type = "average_accumulates"
    takes = alike("param", *(f"in_{name}" for name in SUMS))
    first = dict.fromkeys(takes, SHAPE) | counts(3, 6, 19)
    first |= {"average_window": 0.5, "min_average_window": 4, "max_average_window": 12}
    samples = variants(
        first,
        window_is_its_share_of_the_steps=counts(9, 6, 19),
        window_is_at_its_maximum=counts(11, 6, 99),
        window_is_below_its_minimum=counts(2, 0, 2),
        first_sum_spills=counts(3, 6, SPILL - 1),
        narrower_limits=counts(4, 6, 99) | {"min_average_window": 2, "max_average_window": 5},
    )
    refuses = [Sample(first | {"min_average_window": 13}, name="minimum-above-maximum")]
    updates_inputs = {f"out_{name}": f"in_{name}" for name in SUMS + COUNTS}
    no_gradient = tuple(updates_inputs)

    def reference(
        param,
        recent,
        earlier,
        full,
        count,
        full_count,
        steps,
        average_window,
        min_average_window,
        max_average_window,
    ):
        recent, count, steps, zeros = recent + param, count + 1, steps + 1, np.zeros_like(param)
        if steps % SPILL == 0:
            recent, earlier = zeros, earlier + recent
        if count >= np.clip(
            np.floor(steps * average_window), min_average_window, max_average_window
        ):
            return zeros, zeros, recent + earlier, 0 * count, count, steps
        return recent, earlier, full, count, full_count, steps
