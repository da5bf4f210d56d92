"""Verify a gradient by finite differences. Plain NumPy: it sees only a function on arrays."""
