"""For operators that are checked on a few chosen inputs, without a sweep."""

import numpy as np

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

    def stated_gradients(self, cotangents, _):
        (x,), step = self.inputs.values(), 1e-20
        moves = (
            1j * step * np.eye(x.size).reshape(x.size, *x.shape)
        )  # a complex step cancels nothing
        slopes = [type(self).reference(x + move, **self.attrs).imag / step for move in moves]
        return [np.tensordot(slopes, cotangents[0], cotangents[0].ndim).reshape(x.shape)]
