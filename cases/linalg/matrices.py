"""Matrices that are well conditioned on every seed, and what their factors must satisfy."""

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


def assert_like(outputs, placeholders):
    """The shapes and dtypes, which are unique even where the values are not."""
    for name, right in placeholders.items():
        got = outputs[name]
        assert got.shape == right.shape, f"{name}: shape is {got.shape}, expected {right.shape}"
        assert got.dtype == right.dtype, f"{name}: dtype is {got.dtype}, expected {right.dtype}"
