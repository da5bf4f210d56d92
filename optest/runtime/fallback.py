"""Notice when a kernel that a device lacks is run on the CPU. Paddle says nothing of it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from paddle.base import framework

from optest.case import Case
from optest.dtypes import is_inexact
from optest.errors import NotSupported
from optest.runtime.definitions import is_custom
from optest.runtime.exclusions import why_excluded
from optest.runtime.kernels import dtypes_on, registered_name
from optest.runtime.native_output import STANDARD_OUTPUT, reading
from optest.runtime.state import using_flags
from optest.runtime.tensors import read_dtype

# These only move data and attributes about. If one is itself under test, its kernel was asked for.
_PLUMBING = {"assign", "data", "full", "full_int_array", "shape", "shape64", "share_data"}
_TRANSFERS = ("feed", "fetch", "memcpy", "shadow_feed")
_LOWERED = re.compile(r'kernel_key:<backend:(\w+)\|[^>]*dtype:([^>]+)>,kernel_name:"(\w+)"')
_REFUSAL = re.compile(r"kernel with key \(.*?, (?P<dtype>\w+)\) of kernel `(?P<kernel>\w+)`")


@contextmanager
def eager_on_device(place: str) -> Iterator[None]:
    """The dynamic graph can be told not to fall back. The registry then confirms its refusal."""
    try:
        with using_flags({} if place == "cpu" else {"FLAGS_enable_api_kernel_fallback": False}):
            yield
    except (RuntimeError, OSError) as error:
        if place != "cpu" and (refusal := _REFUSAL.search(str(error))):
            kernel, dtype = refusal.group("kernel", "dtype")
            if _is_only_on_the_cpu(kernel, dtype, place):
                raise _on_the_cpu(kernel, dtype, place) from None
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
    """The static graphs cannot, so each operator of a legacy program is looked up."""
    is_looked_up = place != "cpu" and isinstance(program, framework.Program)
    for op in (op for block in program.blocks for op in block.ops) if is_looked_up else ():
        kernel = registered_name(op.type)
        if kernel in _PLUMBING or is_custom(op.type.removesuffix("_grad").removesuffix("_grad")):
            continue
        # Which tensor picks the kernel is written in C++, so each that may must have one.
        dtypes = _deciding_dtypes(op) or {"such"}  # with no tensor to go by, none is safe
        for dtype in sorted(dtypes & dtypes_on("cpu", kernel) or dtypes):
            if dtype not in dtypes_on(place, kernel):
                raise _on_the_cpu(kernel, dtype, place)


@contextmanager
def lowering_to_device(place: str, is_pir: bool) -> Iterator[None]:
    """Around the making of an executor. PIR then prints the kernel that it picks for each operator.

    That covers nested blocks, and needs no table of names: `det` runs the kernel `determinant`.
    """
    if place == "cpu" or not is_pir:
        yield
        return
    printed: list[str] = []
    with reading(STANDARD_OUTPUT, printed.append), using_flags({"FLAGS_print_ir": True}):
        yield
    if not (lowered := printed[0].partition("IR after lowering")[2]):
        raise NotSupported("Paddle does not tell where it runs this program")
    for backend, dtype, kernel in _LOWERED.findall(lowered):
        is_here = dtype in dtypes_on(place, kernel)
        if backend in ("CPU", "ONEDNN"):
            # Arithmetic on shapes stays on the CPU, even if the device could do it.
            falls_back = not (is_here and dtype.startswith("int"))
        else:  # a black list takes effect only when the kernel runs
            falls_back = _is_only_on_the_cpu(kernel, dtype, place)
        if falls_back and kernel not in _PLUMBING and not kernel.startswith(_TRANSFERS):
            raise _on_the_cpu(kernel, dtype, place)


def _is_only_on_the_cpu(kernel: str, dtype: str, place: str) -> bool:
    on_cpu, here = dtypes_on("cpu", kernel), dtypes_on(place, kernel)
    return bool(on_cpu) and dtype not in here


def _on_the_cpu(kernel: str, dtype: str, place: str) -> NotSupported:
    if dtype in (here := dtypes_on(place, kernel)):
        return NotSupported(f"Paddle runs {kernel} on the CPU here, though {place} has a kernel")
    lack = f"{kernel} has no {f'{dtype} ' if here else ''}kernel on {place}"
    return NotSupported(f"{lack}{why_excluded(kernel)}, so the CPU would run it")


def _deciding_dtypes(op: Any) -> set[str]:
    """Those of the inputs that carry data, or of the outputs if an attribute may set them."""
    inputs, outputs = (
        [
            dtype
            for name in names
            if op.block.has_var(name)
            if (dtype := read_dtype(op.block.var(name).dtype)) is not None
        ]
        for names in (op.input_arg_names, op.output_arg_names)
    )
    dtypes = inputs + outputs if op.has_attr("dtype") or not inputs else inputs
    return {each.name for each in list(filter(is_inexact, dtypes)) or dtypes}
