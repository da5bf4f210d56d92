"""Ask this Paddle which operators a place has."""

import os
from functools import cache
from typing import Any

import numpy as np
from paddle.base import core

from optest.grouping import grouped
from optest.inventory import (
    Inventory,
    Operator,
    Platform,
    counted_under,
    folded_name,
    group_of,
    is_gradient,
)
from optest.runtime import c_ops, symbolic
from optest.runtime.capabilities import COMMIT, VERSION
from optest.runtime.decomposition import has_forward_rule
from optest.runtime.definitions import is_custom, legacy_names
from optest.runtime.functions import tensor_functions
from optest.runtime.kernels import (
    dtypes_by_kernel,
    dtypes_on,
    has_double_gradient,
    kernel_name,
    onednn_dtypes,
    registered_name,
)
from optest.runtime.places import place_name


def describe_build(place: str) -> dict[str, Any]:
    """What a results file says about the Paddle that it was made with."""
    place = place_name(place)
    return {
        "paddle": VERSION,
        "paddle_commit": COMMIT,
        "cpu": this_platform().cpu,
        "numpy": np.__version__,
        "place": place,
        "inventory": (here := inventory(place)),
        "functions": tensor_functions(),
        "cpu_only": () if place == "cpu" else _dense_beyond(inventory("cpu"), here),
    }


@cache
def this_platform() -> Platform:
    return Platform(VERSION, cpu_abilities())


def cpu_abilities() -> tuple[str, ...]:
    """What oneDNN can use of this processor. Paddle's own answers ignore oneDNN's limit."""
    limit = (os.getenv("ONEDNN_MAX_CPU_ISA") or os.getenv("DNNL_MAX_CPU_ISA", "")).upper()
    # Paddle's questions about int8 and bfloat16 are those about AVX2 and AVX-512.
    avx2 = core.supports_int8() and limit not in ("SSE41", "AVX")
    avx512 = avx2 and core.supports_bfloat16() and not limit.startswith("AVX2")
    return ("avx2", "avx512", "bfloat16") if avx512 else ("avx2",) if avx2 else ()


@cache
def read_the_tables() -> None:
    """Of kernels and functions. They are read once, when they are first needed."""
    dtypes_by_kernel("cpu")
    c_ops.prototype("fc")  # only PIR has it, so both headers are read


def inventory(place: str) -> Inventory:
    dtypes = dtypes_by_kernel(place)
    forward = {name for name in dtypes if not is_gradient(name)}
    families = grouped(sorted(forward), lambda name: folded_name(name, forward))
    legacy = grouped(sorted(legacy_names()), lambda op: folded_name(registered_name(op), forward))
    built_in = {
        name: _operator(name, kernels, legacy.get(name, []), dtypes)
        for name, kernels in families.items()
    }
    return built_in | {name: _custom(name) for name in sorted(filter(is_custom, legacy_names()))}


def _dense_beyond(larger: Inventory, smaller: Inventory) -> tuple[str, ...]:
    known = counted_under(smaller)
    return tuple(name for name, op in larger.items() if op.group == "dense" and name not in known)


def _custom(name: str) -> Operator:
    return Operator(
        dtypes=(),
        group="custom",
        legacy=(name,),
        gradient="kernel" if core.has_non_empty_grad_op_maker(name) else "",
        double_gradient=has_double_gradient(name),
    )


def _operator(
    name: str, kernels: list[str], legacy: list[str], dtypes: dict[str, set[str]]
) -> Operator:
    gradients = {f"{name}_grad", *(registered_name(f"{op_type}_grad") for op_type in legacy)}
    gradient_dtypes = {dtype for each in gradients for dtype in dtypes.get(each, ())}
    is_lacking = any(dtypes_on("cpu", each) for each in gradients)  # if this place has none
    is_composed = not is_lacking and any(map(core.has_non_empty_grad_op_maker, legacy))
    function = kernel_name(name) if name in legacy else name
    twin = c_ops.prototype(f"{function}_")
    return Operator(
        dtypes=tuple(sorted({dtype for kernel in kernels for dtype in dtypes[kernel]})),
        group=group_of(name),
        legacy=tuple(legacy),
        twins=tuple(kernel for kernel in kernels if kernel != name),
        gradient="kernel" if gradient_dtypes else "composed" if is_composed else "",
        gradient_dtypes=tuple(sorted(gradient_dtypes)),
        double_gradient=f"{name}_double_grad" in dtypes,
        decomposition=has_forward_rule(function),
        symbolic_rule=any(map(symbolic.has_rule, (name, function))),
        onednn=any(map(onednn_dtypes, kernels)),
        in_place=twin.name if twin and twin.is_defined(pir=False) else "",
    )
