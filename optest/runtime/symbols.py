"""Ask Paddle's library about a PIR operator's class. Python's own queries need a built operator."""

import ctypes
from functools import cache

from paddle.base import libpaddle


def pir_op_has(name: str, method: str) -> bool:
    """`method` is a mangled C++ name, as in `9VerifySigEv`."""
    words = "".join(word.capitalize() for word in name.split("_"))
    cls = f"{words}{'_' * name.endswith('_')}Op"
    return hasattr(_library(), f"_ZN6paddle7dialect{len(cls)}{cls}{method}")


@cache
def _library() -> ctypes.CDLL:
    return ctypes.CDLL(libpaddle.__file__)
