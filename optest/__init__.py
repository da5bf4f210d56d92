"""A pytest harness for PaddlePaddle operators. These classes are the whole Python API."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from optest.op_test import OpTest
    from optest.sweep import Axis, Input, OpSweep, Sample

__version__ = "0.3.0"
__all__ = ["Axis", "Input", "OpSweep", "OpTest", "Sample"]


def __getattr__(name: str) -> object:
    # Lazy, because the plugin loads in every pytest run and must not bring Paddle with it.
    if name not in __all__:
        raise AttributeError(f"module 'optest' has no attribute {name!r}")
    from optest import sweep

    return getattr(sweep, name)
