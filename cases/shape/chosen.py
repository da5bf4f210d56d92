"""For operators that move data, whose values matter less than a few well chosen shapes."""

import numpy as np

from optest import OpTest

# One kernel template serves every dtype, so a sweep tries one of each kind and width.
FEW_DTYPES = ["float64", "float32", "int64", "complex64"]


class ChosenInputs(OpTest):
    """`reference` gets the inputs in order and the attributes by name, as in a sweep."""

    output = "Out"

    def normal(self, *shape):
        return self.rng.normal(size=shape)

    def check(self, inputs, **attrs):
        copies = [list(each) if isinstance(each, list) else each.copy() for each in inputs.values()]
        self.inputs, self.attrs = inputs, attrs
        self.outputs = {self.output: type(self).reference(*copies, **attrs)}
        self.check_output()
        if (wrt := _floating(inputs)) and _floating(self.outputs):
            self.check_grad(wrt, self.output)


def _floating(slots):
    firsts = {name: each[0] if isinstance(each, list) else each for name, each in slots.items()}
    return [name for name, first in firsts.items() if np.asarray(first).dtype.kind in "fc"]
