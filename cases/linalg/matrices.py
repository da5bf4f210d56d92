"""Matrices that are well conditioned on every seed, what their factors must satisfy, and norms."""

import numpy as np


def adjoint(x):
    return x.conj().swapaxes(-1, -2)


def identity_like(x):
    return np.eye(x.shape[-2], x.shape[-1])


def dominant(x):
    """With a heavy diagonal, so that both of its triangles are well conditioned too."""
    return x / 4 + 3 * identity_like(x)


def invertible(x):
    """Its heavy elements are off the diagonal, so elimination has to exchange rows."""
    return np.roll(dominant(x), 1, axis=-2)


def normal(rng, shape, dtype="float64"):
    real, imaginary = rng.normal(size=(2, *shape))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def with_singular_values(rng, shape, values, dtype="float64"):
    u, _, vh = np.linalg.svd(normal(rng, shape, dtype), full_matrices=False)
    return (u * values @ vh).astype(dtype)


def hermitian(rng, shape, eigenvalues, dtype="float64"):
    q, _ = np.linalg.qr(normal(rng, shape, dtype))
    x = q * eigenvalues @ adjoint(q)
    return ((x + adjoint(x)) / 2).astype(dtype)


def assert_close(got, right):
    """To a share of the largest element, since a product of factors rounds at that scale."""
    share = 1e-5 if np.finfo(got.dtype).bits == 32 else 1e-10
    assert got.shape == right.shape, f"shape is {got.shape}, expected {right.shape}"
    np.testing.assert_allclose(got, right, rtol=0, atol=share * np.abs(right).max(initial=0))


def assert_orthonormal_columns(q):
    gram = adjoint(q) @ q
    assert_close(gram, np.broadcast_to(identity_like(gram), gram.shape))


def finite(x):
    """LAPACK may never return from a NaN or an infinity. See `NOT_FINITE`."""
    return np.where(np.isfinite(x), x, 0)


def spread(x):
    """The same singular vectors, with the singular values ..., 3, 2, 1."""
    if x.ndim < 2:  # a sample that is to be refused
        return x
    u, s, vh = np.linalg.svd(finite(x), full_matrices=False)
    return u * np.arange(s.shape[-1], 0, -1) @ vh


def with_eigenvalues(x, eigenvalues):
    """A Hermitian matrix, whose eigenvectors come from `x`."""
    q = np.linalg.qr(finite(x) + identity_like(x))[0]
    x = q * eigenvalues @ adjoint(q)
    return (x + adjoint(x)) / 2


def transposed(x, wanted=True):
    return x.swapaxes(-1, -2) if wanted and x.ndim > 1 else x


def require(condition, why):
    if not condition:
        raise ValueError(why)


def require_square(x):
    require(x.ndim > 1 and x.shape[-1] == x.shape[-2], "it takes square matrices")


def norm(x, p=2, axis=None, keepdims=False):
    """Of vectors, which may span several axes."""
    sizes, axis = np.abs(x), tuple(axis) if isinstance(axis, list) else axis
    if p == 0:
        return np.sum(sizes != 0, axis, dtype=sizes.dtype, keepdims=keepdims)
    if np.isinf(p):
        return (np.max if p > 0 else np.min)(sizes, axis, keepdims=keepdims)
    return np.sum(sizes**p, axis, keepdims=keepdims) ** (1 / p)


def fixed():
    """The generator for a sample that is an array."""
    return np.random.default_rng(0)


FLAG = [False, True]
ORDERS = [0.0, 0.5, 1.0, 2.0, 2.5, -1.0, np.inf, -np.inf]
REAL_AND_COMPLEX = ["float32", "float64", "complex64", "complex128"]
# For `undefined`.
ELIMINATION = {"inf": "what elimination makes of an infinity depends on its order"}
NOT_FINITE = dict.fromkeys(["nan", "inf"], "LAPACK factorises only finite matrices")
