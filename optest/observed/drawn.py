"""Values for a call that has come with placeholders. Its specification knows which are valid."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from optest.errors import CaseError
from optest.spec.drawing import CannotDraw
from optest.spec.patterns import Misfit
from optest.spec.reference import REFUSALS
from optest.spec.samples import Sample, drawn_shapes, tensors_of, with_tensors
from optest.spec.specified_call import SpecifiedCall


def with_drawn_values(call: SpecifiedCall, rng: np.random.Generator) -> SpecifiedCall:
    """A tensor keeps its placeholder if the sweep never draws it, or cannot in this shape."""
    spec, sample = call.spec, Sample({**call.inputs, **call.attrs})
    drawn = {slot.name for each in spec.samples for slot in drawn_shapes(each)}
    own = {
        s: a for s, a in tensors_of(sample).items() if s.name in drawn | spec.rules.takes.indices
    }
    shapes = with_tensors(sample, {slot: array.shape for slot, array in own.items()})
    with suppress(CannotDraw, CaseError, Misfit, *REFUSALS):
        new = tensors_of(Sample(spec.rules.draw(shapes, rng, call.dtype)))
        arrays = {s: new[s].astype(a.dtype) for s, a in own.items() if new[s].shape == a.shape}
        return replace(call, inputs=with_tensors(Sample(call.inputs), arrays).arguments)
    return call
