"""A pytest harness for PaddlePaddle operators. `OpTest` is the whole Python API."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from optest.op_test import OpTest

__all__ = ["OpTest"]


def __getattr__(name: str) -> object:
    # Lazy, because the plugin loads in every pytest run and must not bring NumPy with it.
    if name == "OpTest":
        from optest.op_test import OpTest

        return OpTest
    raise AttributeError(f"module 'optest' has no attribute {name!r}")
