import numpy as np
import paddle

from cases.nn.examples import Examples, SinglePrecisionExamples
from cases.nn.windows import either_layout, reduce_spans


@either_layout
def across_channels(x, n, k, alpha, beta):
    spans = [(channel - n // 2, channel + n // 2 + 1) for channel in range(x.shape[1])]
    squares = np.moveaxis(reduce_spans(np.sum, np.moveaxis(x**2, 1, -1), [spans]), -1, 1)
    return x / (k + alpha * squares) ** beta


class TestLrn(SinglePrecisionExamples):
    op_type = "lrn"  # its only kernel is float32
    reference = across_channels

    def test_channels_first(self):
        self.check(
            np.float32, X=(2, 6, 3, 3), n=5, k=2.0, alpha=0.25, beta=0.75, data_format="NCHW"
        )

    def test_channels_last(self):
        self.check(np.float32, X=(2, 3, 3, 6), n=3, k=1.0, alpha=0.5, beta=0.5, data_format="NHWC")


class TestLocalResponseNorm(SinglePrecisionExamples):
    python_api = paddle.nn.functional.local_response_norm

    def reference(x, size, **attrs):
        return across_channels(x, n=size, **attrs)

    def test_three_channels(self):
        self.check(np.float32, x=(2, 6, 3, 3), size=3, k=2.0, alpha=0.25, beta=0.75)

    def test_each_channel_alone_channels_last(self):
        self.check(np.float32, x=(4, 5, 6), size=1, k=1.0, alpha=0.5, beta=0.5, data_format="NLC")


class TestSpectralNorm(Examples):
    op_type = "spectral_norm"
    no_gradient = ["U", "V"]

    def reference(weight, u, v, dim, power_iters):
        matrix = np.moveaxis(weight, dim, 0).reshape(len(u), len(v))
        for _ in range(power_iters):
            v = matrix.T @ u / np.linalg.norm(matrix.T @ u)
            u = matrix @ v / np.linalg.norm(matrix @ v)
        return weight / (u @ matrix @ v)

    def positive(self, **shapes):
        """The largest singular value of a positive matrix stands well clear of the next."""
        return {name: self.rng.uniform(0.5, 2, shape) for name, shape in shapes.items()}

    def test_given_vectors(self):
        self.check(**self.positive(Weight=(10, 12), U=10, V=12), dim=0, power_iters=0)

    def test_converged(self):
        self.check(**self.positive(Weight=(4, 5, 6), U=5, V=24), dim=1, power_iters=20)

    def test_one_iteration(self):
        # Training holds the estimated vectors constant, which differences cannot do.
        self.no_gradient = ["Weight", "U", "V"]
        self.check(Weight=(4, 5, 6), U=(4,), V=(30,), dim=0, power_iters=1)
