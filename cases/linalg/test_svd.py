"""svd, svdvals, svd_lowrank and pca_lowrank. Vectors are not unique, so properties judge them."""

import numpy as np

from optest import Input, OpSweep, Sample

from . import matrices
from .matrices import FLAG, NOT_FINITE, adjoint, assert_close, spread

REPEATED = matrices.with_singular_values(matrices.fixed(), (4, 4), [2, 2, 1, 0])


def assert_decomposition(u, s, vh, values, x):
    count = s.shape[-1]
    assert_close(s, values)
    matrices.assert_orthonormal_columns(u)
    matrices.assert_orthonormal_columns(adjoint(vh))
    assert_close(u[..., :count] * s[..., None, :] @ vh[..., :count, :], x)


class TestSvd(OpSweep):
    op_type = "svd"
    takes = {"X": "*batch m n", "full_matrices": FLAG}
    samples = [
        # Complex vectors have free phases, and the last columns of a full U are free too.
        Sample({"X": (2, 4, 3)}, no_gradient=["U", "VH"]),
        Sample({"X": (5, 3), "full_matrices": True}, no_gradient=["U", "VH"]),
        Sample({"X": (3, 9, 4)}, dtype="float64"),
        Sample({"X": (3, 5)}, dtype="float64"),
        Sample({"X": REPEATED}, "repeated-and-zero-values", "float32", no_gradient=["X"]),
    ]
    refuses = [{"X": (4,)}]
    prepare = {"X": spread}
    undefined = NOT_FINITE

    def reference(x, full_matrices=False):
        return tuple(np.linalg.svd(x, full_matrices))

    def judge_outputs(outputs, expected, x, **_):
        assert_decomposition(outputs["U"], outputs["S"], outputs["VH"], expected["S"], x)


class TestSvdvals(OpSweep):
    op_type = "svdvals"
    takes = {"x": "*batch m n"}
    samples = [{"x": (3, 9, 4)}, {"x": (3, 5)}]
    prepare = {"x": spread}
    undefined = NOT_FINITE

    def reference(x):
        return np.linalg.svd(x, compute_uv=False)


def leading(x, q):
    matrices.require(q <= min(x.shape[-2:]), "there are not so many singular values")
    u, s, vh = np.linalg.svd(x, full_matrices=False)
    return u[..., :q], s[..., :q], adjoint(vh)[..., :q]


def of_rank(x, q):
    u, s, v = leading(spread(x), q)
    return u * s[..., None, :] @ adjoint(v)


def centred(x, center=True):
    return x - x.sum(-2, keepdims=True) / x.shape[-2] if center else x


class LowRank(OpSweep):
    """The methods are random, but exact for a matrix of rank `q`."""

    output_names = ["U", "S", "V"]
    no_gradient = ["U", "V"]  # their signs are random
    undefined = NOT_FINITE

    def judge(outputs, expected, x):
        assert_decomposition(outputs["U"], outputs["S"], adjoint(outputs["V"]), expected["S"], x)

    def slope(cotangents, x, q):
        u, _, v = leading(x, q)
        return u * cotangents["S"][..., None, :] @ adjoint(v)


class TestSvdLowrank(LowRank):
    python_api = "paddle.linalg.svd_lowrank"
    takes = {"x": "*batch m n", "M": Input("*batch m n", optional=True), "niter": range(1, 4)}
    takes |= {"q": lambda m, n: range(1, min(m, n, 3) + 1)}
    samples = [
        {"x": (2, 10, 5), "M": (2, 10, 5), "q": 2},
        {"x": (3, 5), "M": None, "q": 3, "niter": 1},
        {"x": (5, 3), "M": None, "q": 3},
    ]
    refuses = [{"x": (3, 5), "M": None, "q": 4}]

    def prepare(inputs, q, **_):
        x = of_rank(inputs["x"], min(q, *inputs["x"].shape[-2:]))
        if inputs["M"] is None:
            return {"x": x}
        mean = np.clip(inputs["M"], -3, 3)  # a larger one would round the low rank of x away
        return {"x": x + mean, "M": mean}

    def reference(x, mean, q, niter=2):
        if q == 0:
            raise NotImplementedError("it is not said what the factors of rank 0 are")
        if mean is not None and mean.shape != x.shape:
            raise NotImplementedError("the difference then has no low rank")
        return leading(matrices.finite(x if mean is None else x - mean), q)

    def judge_outputs(outputs, expected, x, mean, **_):
        LowRank.judge(outputs, expected, x if mean is None else x - mean)

    def reference_gradient(cotangents, outputs, x, mean, q, **_):
        slope = LowRank.slope(cotangents, x if mean is None else x - mean, q)
        return {"x": slope, "M": -slope}


class TestPcaLowrank(LowRank):
    python_api = "paddle.linalg.pca_lowrank"
    takes = {"x": "*batch m n", "center": FLAG, "niter": range(1, 4)}
    takes |= {"q": lambda m, n: range(1, min(m - 1, n, 3) + 1)}
    samples = [{"x": (2, 10, 5), "q": 2}, {"x": (4, 5), "q": 3, "center": False, "niter": 1}]
    refuses = [{"x": (3, 5), "q": 4}]

    def prepare(inputs, q, center=True, **_):
        x = matrices.finite(inputs["x"])
        return {"x": of_rank(centred(x, center), min(q, *x.shape[-2:])) + center * x[..., :1, :]}

    def reference(x, q, center=True, niter=2):
        if q == 0:
            raise NotImplementedError("it is not said what the factors of rank 0 are")
        return leading(centred(x, center), q)

    def judge_outputs(outputs, expected, x, center=True, **_):
        LowRank.judge(outputs, expected, centred(x, center))

    def reference_gradient(cotangents, outputs, x, q, center=True, **_):
        return {"x": LowRank.slope(cotangents, centred(x, center), q)}
