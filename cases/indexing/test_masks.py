"""masked_select, masked_fill and masked_scatter."""

import numpy as np

from optest import Input, OpSweep, Sample

MASK = Input("~shape", dtype="bool")


def mask(*shape):
    """Two elements in five, in no regular rows or columns."""
    return np.arange(np.prod(shape)).reshape(shape) ** 2 % 5 == 1


class TestMaskedSelect(OpSweep):
    op_type = "masked_select"
    takes = {"X": "~shape", "Mask": MASK}
    samples = [
        {"X": (10, 12), "Mask": mask(10, 12)},
        {"X": (3, 5), "Mask": mask(5)},
        {"X": (3, 1), "Mask": mask(3, 4)},
        Sample({"X": (2, 3), "Mask": np.zeros((2, 3), bool)}, name="nothing-is-selected"),
    ]

    def reference(x, mask):
        x, mask = np.broadcast_arrays(x, mask)
        return x[mask]


class TestMaskedFill(OpSweep):
    op_type = "masked_fill"
    takes = {"x": "~shape", "mask": MASK}
    samples = [
        Sample({"x": (10, 12), "mask": mask(10, 12), "value": ()}, name="same-shape"),
        Sample({"x": (3, 5), "mask": mask(5), "value": (1,)}, name="mask-broadcasts"),
        Sample({"x": (3, 1), "mask": mask(3, 4), "value": ()}, name="input-broadcasts"),
        Sample({"x": (3, 4), "mask": mask(3, 4), "value": (3, 4)}, name="a-value-for-each-element"),
    ]

    def reference(x, mask, value):
        if value.ndim > max(x.ndim, mask.ndim):
            raise NotImplementedError("it is not said whether the value adds axes")
        return np.where(mask, value, x)


class TestMaskedScatter(OpSweep):
    python_api = "paddle.masked_scatter"
    takes = {"x": "*shape", "mask": Input("*shape", dtype="bool"), "value": "prod(shape)"}
    samples = [
        {"x": (10, 12), "mask": mask(10, 12), "value": (120,)},
        {"x": (3, 4), "mask": mask(3, 4), "value": (2, 4)},
        {"x": (3, 5), "mask": mask(5), "value": (6,)},
    ]
    refuses = [Sample({"x": (3, 5), "mask": mask(5), "value": (5,)}, name="one-value-too-few")]

    def reference(x, mask, value):
        x, mask = map(np.array, np.broadcast_arrays(x, mask))
        x[mask] = value.ravel()[: mask.sum()]
        return x
