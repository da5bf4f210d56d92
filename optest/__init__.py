"""A pytest harness for PaddlePaddle operators. These names are the whole Python API."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from optest.sparse import coo, csr, selected_rows
    from optest.spec.calls import Call, NotAccepted
    from optest.spec.declarations import Axis, Input
    from optest.spec.registry import Registry
    from optest.spec.samples import Sample
    from optest.testing.op_sweep import OpSweep
    from optest.testing.op_test import OpTest

__version__ = "0.3.0"
__all__ = ["Axis", "Call", "Input", "NotAccepted", "OpSweep", "OpTest", "Registry", "Sample"]
__all__ += ["coo", "csr", "selected_rows"]

_HOMES = ["sparse", "testing.op_test", "testing.op_sweep", "spec.declarations", "spec.samples"]
_HOMES += ["spec.calls", "spec.registry"]


def __getattr__(name: str) -> object:
    # Lazy, because the plugin loads in every pytest run and must not bring Paddle with it.
    for home in _HOMES if name in __all__ else ():
        if found := getattr(import_module(f"{__name__}.{home}"), name, None):
            return found
    raise AttributeError(f"module 'optest' has no attribute {name!r}")
