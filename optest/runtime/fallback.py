"""Paddle runs a kernel on the CPU if a device lacks it, and says nothing. That is never a pass."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from paddle.base import framework

from optest.case import Case
from optest.dtypes import DType, is_inexact
from optest.errors import NotSupported
from optest.runtime.exclusions import why_excluded
from optest.runtime.kernels import dtypes_on, registered_name
from optest.runtime.state import using_flags
from optest.runtime.tensors import read_dtype

# These only move data and attributes about. If one is itself under test, its kernel was asked for.
_PLUMBING = {"assign", "data", "full", "full_int_array", "shape", "shape64", "share_data"}
_REFUSAL = re.compile(r"kernel with key \(.*?, (?P<dtype>\w+)\) of kernel `(?P<kernel>\w+)`")


@contextmanager
def eager_on_device(place: str) -> Iterator[None]:
    """The dynamic graph can be told not to fall back. The registry then confirms its refusal."""
    try:
        with using_flags({} if place == "cpu" else {"FLAGS_enable_api_kernel_fallback": False}):
            yield
    except (RuntimeError, OSError) as error:
        if place != "cpu" and (refusal := _REFUSAL.search(str(error))):
            _require_kernel(refusal["kernel"], [refusal["dtype"]], place, legacy=False)
        raise


def may_fall_back_unseen(case: Case, is_legacy: bool) -> str:
    """That flag binds neither a legacy eager function nor XPU. There, each kernel must be known."""
    if case.place == "cpu" or not (is_legacy or case.place.startswith("xpu:")):
        return ""
    kernels = [case.op_type, *[f"{case.op_type}_grad"] * bool(case.backward)]
    if case.op_type and all(dtypes_on(case.place, registered_name(each)) for each in kernels):
        return ""
    return "Paddle may run a part of this eager call on the CPU, and would not say so"


def require_on_device(program: Any, place: str) -> None:
    """The static graphs cannot, so each operator of the program is looked up."""
    is_legacy = isinstance(program, framework.Program)
    for op in [] if place == "cpu" else program.global_block().ops:
        name, dtypes = _legacy_op(op) if is_legacy else _pir_op(op)
        if name and (registered_name(name) if is_legacy else name) not in _PLUMBING:
            deciding = list(filter(is_inexact, dtypes)) or dtypes
            _require_kernel(name, [dtype.name for dtype in deciding], place, legacy=is_legacy)


def _require_kernel(name: str, dtypes: list[str], place: str, *, legacy: bool) -> None:
    kernel = registered_name(name) if legacy else name
    on_cpu, here = dtypes_on("cpu", kernel), dtypes_on(place, kernel)
    if on_cpu and (here.isdisjoint(dtypes) if dtypes else not here):
        lack = f"{kernel} has no {f'{dtypes[0]} ' if here else ''}kernel on {place}"
        raise NotSupported(f"{lack}{why_excluded(kernel)}, so the CPU would run it")


def _legacy_op(op: Any) -> tuple[str, list[DType]]:
    names = [*op.input_arg_names, *op.output_arg_names]
    return op.type, _dtypes(op.block.var(name) for name in names if op.block.has_var(name))


def _pir_op(op: Any) -> tuple[str, list[DType]]:
    dialect, _, name = op.name().partition(".")
    # Operands that `full` makes are attributes, whose dtype picks no kernel.
    operands = (each for each in op.operands_source() if each.initialized())
    data = [each for each in operands if "pd_op.full" not in each.get_defining_op().name()]
    tensors = (v for v in [*data, *op.results()] if v.initialized() and v.is_dense_tensor_type())
    return (name.removesuffix("_") if dialect == "pd_op" else ""), _dtypes(tensors)


def _dtypes(tensors: Iterable[Any]) -> list[DType]:
    return [dtype for each in tensors if (dtype := read_dtype(each.dtype)) is not None]
