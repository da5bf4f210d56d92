"""The module that a test gets from `import op_test`."""

import os
import sys
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

from optest import compat
from optest.compat import helpers
from optest.compat.missing import StandIn
from optest.compat.source import unbound_names
from optest.defects import Lists, read_lists
from optest.errors import BadFile
from optest.settings import Settings

_NAMES = ["OpTest", *helpers.__all__]


@cache
def op_test_module() -> ModuleType:
    """It is not `optest.compat` itself, where a mistaken import should stay an error."""
    module = ModuleType("op_test", compat.__doc__)
    vars(module).update({name: getattr(compat, name) for name in _NAMES})
    vars(module)["__getattr__"] = _other_name
    return module


def replace_op_test(
    name: str,
    lists: str | os.PathLike[str] | None = None,
    *,
    place: str | None = None,
    seed: int = 0,
    strict: bool = False,
) -> None:
    """For unittest: an `op_test.py` that calls this with its `__name__` becomes optest's.

    The other arguments mean what the `--optest-*` options of the same names mean.
    """
    if lists is not None and not Path(lists).is_dir():
        raise BadFile(f"lists: {lists} is not a folder")
    read = Lists() if lists is None else read_lists(Path(lists))
    settings = Settings(
        read,
        place=place or "cpu",
        place_is_given=bool(place),
        seed=seed,
        strict=strict,
        compat=True,
    )
    compat.OpTest._settings_without_pytest = settings
    sys.modules[name] = op_test_module()


def _other_name(name: str) -> Any:
    if name == "__all__":  # `import *` must also bring whatever the file expects of it
        return sorted({*_NAMES, *unbound_names(sys._getframe(1))})
    if name.startswith("__"):
        raise AttributeError(f"module 'op_test' has no attribute {name!r}")
    return StandIn(name)
