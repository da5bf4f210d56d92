"""Norms and distances, and scaling by them."""

import numpy as np
import paddle

from cases.linalg.matrices import normal
from optest import OpSweep, OpTest


def norm(x, p=2, axis=None, keepdims=False):
    sizes = np.abs(x)
    if p == 0:
        return np.sum(sizes != 0, axis, dtype=sizes.dtype, keepdims=keepdims)
    if np.isinf(p):
        return (np.max if p > 0 else np.min)(sizes, axis, keepdims=keepdims)
    return np.sum(sizes**p, axis, keepdims=keepdims) ** (1 / p)


class TestPNorm(OpSweep):
    op_type = "p_norm"
    samples = [
        {"X": (10, 12), "axis": 1},
        {"X": (3, 4, 5), "axis": -2, "porder": 1.0, "keepdim": True},
        {"X": (3, 4), "porder": 2.5, "asvector": True},
        *({"X": (30, 4), "porder": p} for p in (0.0, 0.5, -1.0, np.inf, -np.inf)),
    ]

    def reference(x, porder=2.0, axis=-1, keepdim=False, asvector=False):
        return norm(x, porder, None if asvector else axis, keepdim)


class TestFrobeniusNorm(OpSweep):
    op_type = "frobenius_norm"
    samples = [
        {"X": (4, 6, 6), "dim": [1, 2]},
        {"X": (2, 3, 4), "dim": [0, -1], "keep_dim": True},
        {"X": (3, 4), "dim": [0, 1], "reduce_all": True},
    ]

    def reference(x, dim, keep_dim=False, reduce_all=False):
        return norm(x, 2, None if reduce_all else tuple(dim), keep_dim).astype(x.dtype)


class TestSquaredL2Norm(OpSweep):
    op_type = "squared_l2_norm"
    samples = [{"X": (11, 11)}]

    def reference(x):
        return np.sum(x**2).reshape(1)


class TestDist(OpSweep):
    op_type = "dist"
    samples = [
        {"X": (11, 11), "Y": (11, 11)},
        *({"X": (2, 1, 4), "Y": (3, 1), "p": p} for p in (0.0, 1.0, 2.5, np.inf, -np.inf)),
    ]

    def reference(x, y, p=2.0):
        return norm(x - y, p)


class TestNormalize(OpSweep):
    python_api = paddle.nn.functional.normalize
    samples = [{"x": (11, 11)}, {"x": (3, 4, 5), "p": 1.0, "axis": -1, "epsilon": 4.0}]

    def reference(x, p=2.0, axis=1, epsilon=1e-12):
        return x / np.maximum(norm(x, p, axis, keepdims=True), epsilon)


class TestCosineSimilarity(OpTest):
    python_api = paddle.nn.functional.cosine_similarity

    def check(self, x, y, axis):
        self.inputs, self.attrs = {"x1": x, "x2": y}, {"axis": axis}
        x, y = np.broadcast_arrays(x, y)
        lengths = np.maximum(norm(x, 2, axis) * norm(y, 2, axis), 1e-8)
        self.outputs = {"Out": (x * y).sum(axis) / lengths}
        self.check_output()

    def test_broadcast_across_the_axis(self):
        self.check(normal(self.rng, (4, 5, 6)), normal(self.rng, (5, 1)), axis=-2)
        self.check_grad(["x1", "x2"], "Out")

    def test_broadcast_along_the_axis(self):
        self.check(normal(self.rng, (3, 4)), normal(self.rng, (3, 1)), axis=1)

    def test_zero_vector(self):
        self.check(np.float32([[0, 0], [3, 4]]), np.float32([[1, 2], [2, 1]]), axis=1)


class TestCdist(OpTest):
    python_api = paddle.cdist

    def check(self, x, y, p):
        self.inputs, self.attrs = {"x": x, "y": y}, {"p": p}
        self.outputs = {"Out": norm(x[..., None, :] - y[..., None, :, :], p, axis=-1)}
        self.check_output()
        self.check_grad(["x", "y"], "Out")

    def test_enough_points_to_use_a_product(self):
        self.check(normal(self.rng, (26, 4)), normal(self.rng, (3, 4)), p=2.0)

    def test_broadcast_batches(self):
        self.check(normal(self.rng, (2, 3, 4)), normal(self.rng, (1, 5, 4)), p=1.5)

    def test_largest_difference(self):
        self.check(normal(self.rng, (20, 4)), normal(self.rng, (15, 4)), p=np.inf)


class TestNorm(OpTest):
    op_type = "norm"

    def check(self, x, axis, epsilon):
        length = np.sqrt(np.sum(x**2, axis, keepdims=True) + epsilon)
        self.inputs, self.attrs = {"X": x}, {"axis": axis, "epsilon": epsilon}
        self.outputs = {"Out": x / length, "Norm": length}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_middle_axis(self):
        self.check(normal(self.rng, (4, 5, 6)), axis=1, epsilon=2.0**-40)

    def test_large_epsilon(self):
        self.check(normal(self.rng, (3, 4)), axis=-1, epsilon=0.25)


class TestL1Norm(OpTest):
    op_type = "l1_norm"

    def test_matrix(self):
        x = normal(self.rng, (10, 12), "float32")
        self.inputs, self.outputs = {"X": x}, {"Out": norm(x, 1).astype("float32")}
        self.check_output()
        self.check_grad(["X"], "Out", user_defined_grads=lambda c, _: [c["Out"] * np.sign(x)])


class TestRenorm(OpTest):
    op_type = "renorm"

    def check(self, p, axis, dtype="float64"):
        """Two slices are shorter than the limit, and two are longer."""
        slices = normal(self.rng, (4, 5, 6))
        slices /= norm(slices, p, (1, 2), keepdims=True)
        lengths = np.reshape([0.5, 3, 1.5, 8], (4, 1, 1))
        x, out = (np.moveaxis(slices * each, 0, axis) for each in (lengths, lengths.clip(max=2)))
        self.inputs, self.outputs = {"X": x.astype(dtype)}, {"Out": out.astype(dtype)}
        self.attrs = {"p": p, "axis": axis, "max_norm": 2.0}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_euclidean(self):
        self.check(p=2.0, axis=1)

    def test_sum_of_sizes_in_float32(self):
        self.check(p=1.0, axis=2, dtype="float32")

    def test_negative_axis(self):
        self.check(p=2.0, axis=-1)


class TestClipByNorm(OpTest):
    op_type = "clip_by_norm"

    def check(self, x, out):
        self.inputs, self.attrs, self.outputs = {"X": x}, {"max_norm": 2.0}, {"Out": out}
        self.check_output()

    def test_longer_than_the_limit(self):
        x = normal(self.rng, (10, 12), "float32")
        self.check(x, 2 * x / np.linalg.norm(x))

    def test_shorter_than_the_limit(self):
        x = np.float32([0.5, -1, 0])
        self.check(x, x)

    def test_zeros(self):
        self.check(np.zeros(3, "float32"), np.zeros(3, "float32"))
