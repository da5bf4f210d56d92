"""For operators that are checked on a few chosen inputs, without a sweep."""

from functools import partial

import numpy as np

from cases.slopes import gradients_of
from optest import OpTest


class Examples(OpTest):
    """Give an operator and a `reference`, as for `OpSweep`, and call `check` from each test."""

    output_names = ("Out",)
    no_gradient = ()
    stated_gradients = None

    def check(self, dtype=np.float64, **arguments):
        """A tuple is the shape of a tensor to draw, an array is fixed, the rest are attributes."""

        def rounded(array, to=dtype):
            return array.astype(to) if array.dtype.kind == "f" else array

        def differentiable(tensors):
            floating = [name for name, array in tensors.items() if array.dtype.kind == "f"]
            return [name for name in floating if name not in self.no_gradient]

        self.inputs, self.attrs = {}, {}
        for name, value in arguments.items():
            if isinstance(value, tuple):
                self.inputs[name] = rounded(self.rng.normal(size=value))
            elif isinstance(value, np.ndarray):
                self.inputs[name] = rounded(value)
            else:
                self.attrs[name] = value
        widened = [rounded(array, np.float64) for array in self.inputs.values()]
        result = type(self).reference(*widened, **self.attrs)
        results = result if isinstance(result, tuple) else (result,)
        self.outputs = dict(zip(self.output_names, map(rounded, results), strict=True))
        self.check_output(equal_nan=True)
        if (wrt := differentiable(self.inputs)) and (outputs := differentiable(self.outputs)):
            self.check_grad(wrt, outputs, user_defined_grads=self.stated_gradients)


class SinglePrecisionExamples(Examples):
    """One input and one output, and a kernel whose own differences are only as good as float32."""

    def stated_gradients(self, cotangents, outputs):
        reference = partial(type(self).reference, **self.attrs)
        return gradients_of(reference, list(self.inputs.values()))(cotangents, outputs)
