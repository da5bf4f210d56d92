"""A few tests for each less used elementwise function, where a sweep would cost too much."""

import numpy as np

EXTREMES = [np.nan, -np.inf, -800, -50, -1, 0, 1, 50, 800, np.inf]


class Curve:
    """Mix into an `OpTest` that has a `reference`. `span` is where the function is of interest."""

    span = (-4, 4)
    extremes = EXTREMES
    attrs = {}
    names = ("X", "Out")

    def compare(self, x, *, gradient=True):
        with np.errstate(all="ignore"):
            out = type(self).reference(x.astype(np.result_type(x, np.float64)), **self.attrs)
            self.inputs, self.outputs = {self.names[0]: x}, {self.names[1]: out.astype(x.dtype)}
        self.check_output(equal_nan=True)
        if gradient:
            self.check_grad([self.names[0]], self.names[1])

    def draw(self):
        """Evenly over the span, so that every piece of the function is met on every seed."""
        steps = self.rng.permutation(120) + self.rng.uniform(0.1, 0.9, 120)
        return np.interp(steps, (0, 120), self.span).reshape(10, 12)

    def test_float64(self):
        self.compare(self.draw())

    def test_float32(self):
        self.compare(self.draw().astype(np.float32))

    def test_extremes(self):
        self.compare(np.array(self.extremes, np.float64), gradient=False)


class ComplexCurve(Curve):
    def test_complex128(self):
        """In all four quadrants, and clear of the cuts and poles on the axes."""
        real, imag = self.rng.uniform(0.2, 2, (2, 4, 6))
        self.compare((real + 1j * imag) * 1j ** np.arange(4)[:, None])
