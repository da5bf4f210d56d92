"""Specifications: which calls an operator accepts, and what their right results are."""
