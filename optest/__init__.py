"""A pytest harness for PaddlePaddle operators. These two classes are the whole Python API."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from optest.op_test import OpTest
    from optest.sweep import OpSweep

__version__ = "0.1.0"
__all__ = ["OpSweep", "OpTest"]


def __getattr__(name: str) -> object:
    # Lazy, because the plugin loads in every pytest run and must not bring Paddle with it.
    if name not in __all__:
        raise AttributeError(f"module 'optest' has no attribute {name!r}")
    from optest.op_test import OpTest
    from optest.sweep import OpSweep

    return OpTest if name == "OpTest" else OpSweep
