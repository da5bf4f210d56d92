"""Values for a call that has come with placeholders. Its specification knows which are valid."""

from contextlib import suppress

import numpy as np

from optest.dtypes import DType
from optest.errors import CaseError
from optest.spec.drawing import CannotDraw
from optest.spec.patterns import Misfit
from optest.spec.reference import REFUSALS
from optest.spec.samples import Sample, drawn_shapes, tensors_of, with_tensors
from optest.spec.specification import Specification


def with_drawn_values(spec: Specification, call: Sample, dtype: DType, seed: int) -> Sample:
    """A tensor keeps its placeholder if the sweep never draws it, or cannot in this shape."""
    drawn = {slot.name for each in spec.samples for slot in drawn_shapes(each)}
    drawn |= spec.rules.takes.indices
    own = {slot: array for slot, array in tensors_of(call).items() if slot.name in drawn}
    shapes = with_tensors(call, {slot: array.shape for slot, array in own.items()})
    with suppress(CannotDraw, CaseError, Misfit, *REFUSALS):
        new = tensors_of(Sample(spec.rules.draw(shapes, np.random.default_rng(seed), dtype)))
        arrays = {s: new[s].astype(a.dtype) for s, a in own.items() if new[s].shape == a.shape}
        return Sample(with_tensors(call, arrays).arguments)
    return call
