"""Kernels that a device registers, and that Paddle runs on the CPU all the same."""

import os
from collections import defaultdict
from functools import cache

from paddle.base import core

from optest.runtime.tensors import read_dtype

CUSTOM_LIST, XPU_LIST = "CUSTOM_DEVICE_BLACK_LIST", "XPU_BLACK_LIST"
_BUILT_IN = ("cpu", "onednn", "gpu", "xpu")


def really_on(kind: str, kernel: str, dtypes: set[str]) -> set[str]:
    """Those of a kernel's registered dtypes that run on that kind of place."""
    if kind == "xpu":
        return set() if kernel in _named_by(XPU_LIST) else dtypes & _xpu_list()[kernel]
    return set() if kind not in _BUILT_IN and kernel in _named_by(CUSTOM_LIST) else dtypes


def why_excluded(kernel: str) -> str:
    names = (name for name in (CUSTOM_LIST, XPU_LIST) if kernel in _named_by(name))
    return "".join(f" ({name} names it)" for name in names)


@cache
def _named_by(variable: str) -> set[str]:
    """Paddle reads it once, too."""
    names = filter(None, os.environ.get(variable, "").split(","))
    return {each for name in names for each in _names_of(name)}


@cache
def _xpu_list() -> dict[str, set[str]]:
    """Paddle's list of the operators and dtypes that this generation of XPU supports."""
    supported: dict[str, set[str]] = defaultdict(set)
    listed = core.get_xpu_device_op_list(core.get_xpu_device_version(0))
    for operator, dtypes in listed.items():
        for name in _names_of(operator):
            supported[name].update(each.name for each in map(read_dtype, dtypes) if each)
    return supported


def _names_of(operator: str) -> set[str]:
    """The lists mostly have legacy names, and the registry has modern ones."""
    kernel = core._get_phi_kernel_name(operator)
    return {operator, kernel, kernel.removesuffix("_with_xshape"), f"{kernel}_raw"}
