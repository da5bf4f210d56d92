"""What the cases of all optimiser steps share."""

from types import SimpleNamespace

import numpy as np

RATE = 0.125
BETA1, BETA2, EPSILON = 0.875, 0.96875, 2**-6  # an epsilon large enough to show where it is added


def average(old, new, decay):
    return decay * old + (1 - decay) * new


def written_to(output, inputs):
    """A step updates its inputs, so `ParamOut` goes under the name `Param`."""
    name = output.removesuffix("Out").removesuffix("_out")
    return name if name in inputs else output


class Step:
    """Mixed into an `OpTest`. `rule(inputs, **attrs)` gives the outputs by name, in float64."""

    dtype = np.float64
    in_place = True
    names = ("Param", "Grad", "LearningRate")
    signed = ()  # accumulators of either sign
    positive = ()
    settings = {}  # the attributes, unless a test sets others

    def other_inputs(self, shape):
        """Those that are drawn in another way or not at all, such as the powers of the betas."""
        return {}

    def draw(self, shape=(5, 7)):
        param, grad, rate = self.names
        return {
            **{name: self.rng.normal(size=shape) for name in (param, grad, *self.signed)},
            **{name: self.rng.uniform(0.5, 2, shape) for name in self.positive},
            rate: np.array([RATE]),
            **self.other_inputs(shape),
        }

    def step(self, inputs=None, dtype=None, **attrs):
        dtype = dtype or self.dtype
        self.inputs = {name: np.asarray(x, dtype) for name, x in (inputs or self.draw()).items()}
        self.attrs = self.settings | attrs
        exact = SimpleNamespace(**{name: x.astype(float) for name, x in self.inputs.items()})
        outputs = self.rule(exact, **self.attrs)
        targets = self.inputs if self.in_place else ()
        self.outputs = {
            slot: [(written_to(slot, targets), np.asarray(x, dtype))] for slot, x in outputs.items()
        }
        self.check_output(equal_nan=True)

    def test_step(self):
        self.step()

    def test_zero_dimensions(self):
        self.step(self.draw(()))

    def test_nan_gradient(self):
        inputs = self.draw()
        inputs[self.names[1]][2, 3] = np.nan
        self.step(inputs)


class StepInBothPrecisions(Step):
    def test_float32(self):
        self.step(dtype=np.float32)


class Merged:
    """Mixed into an `OpTest`: one operator makes the steps of several parameters."""

    shapes = ((5, 7), (3,), (2, 3, 4))

    def steps(self, single, attrs_of_each, dtype=np.float64):
        """`single` is the `Step` for one parameter. Each parameter has its own learning rate."""
        single.rng = self.rng
        inputs = [
            single.draw(shape) | {"LearningRate": np.array([RATE * count])}
            for count, shape in enumerate(self.shapes, start=1)
        ]
        outputs = [
            single.rule(SimpleNamespace(**each), **attrs)
            for each, attrs in zip(inputs, attrs_of_each, strict=True)
        ]

        def listed(slot, group):
            name = written_to(slot, inputs[0])
            return [(f"{name}.{i}", each[slot].astype(dtype)) for i, each in enumerate(group)]

        self.inputs = {slot: listed(slot, inputs) for slot in inputs[0]}
        self.outputs = {slot: listed(slot, outputs) for slot in outputs[0]}
        self.check_output()
