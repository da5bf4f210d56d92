"""Guess how an operator's public function would be called. Only a run can confirm the guess."""

import inspect
from dataclasses import replace
from operator import attrgetter
from typing import Any

import paddle

from optest.case import Case
from optest.runtime.binding.call import BoundCall, InputArgument
from optest.runtime.binding.operator_call import modern_call, prototype_for
from optest.runtime.c_ops import is_sparse
from optest.runtime.definitions import kernel_signature
from optest.runtime.kernels import kernel_name

_MODULES: tuple[str, ...] = ("nn.functional", "linalg", "fft", "signal", "geometric", "vision.ops")
_MODULES += ("sparse", "sparse.nn.functional")
PUBLIC_MODULES = {f"paddle.{name}": attrgetter(name)(paddle) for name in _MODULES} | {
    "paddle": paddle
}
# A kernel's name for a parameter, and the names that public functions give it.
_SYNONYMS = {
    "input": ("x",),
    "x": ("input",),
    "filter": ("weight",),
    "scale": ("weight",),
    "strides": ("stride",),
    "paddings": ("padding",),
    "dilations": ("dilation",),
    "axes": ("axis",),
    "dims": ("axis",),
    "dim": ("axis",),
    "axis": ("dim", "axes"),
    "keep_dim": ("keepdim",),
    "epsilon": ("eps",),
    "data_layout": ("data_format",),
    "out_dtype": ("dtype",),
    "groups": ("num_groups",),
    "porder": ("p",),
    "sections": ("num_or_sections",),
    "num": ("num_or_sections",),
}


def public_call(case: Case) -> BoundCall | None:
    function = _public_function(case)
    # An entry of `_C_ops` that has become public takes fewer arguments than its header says.
    entry, call = prototype_for(case, kernel_signature(case)), modern_call(case, pir=False)
    if function is None or entry is None or isinstance(call, str):
        return None
    if case.attrs.get("decrease_axis"):  # `paddle.slice` keeps the axis, and so has another shape
        return None
    if function is call.function or len(call.arguments) != len(entry.parameters):
        return replace(call, function=function)
    given = dict(zip((each.name for each in entry.parameters), call.arguments, strict=True))
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # it is written in C++
        return replace(call, function=function)
    keywords = _by_name(_with_public_forms(case, given), parameters)
    arguments = []
    for name, parameter in parameters.items():
        if parameter.default is parameter.empty and parameter.kind < parameter.VAR_POSITIONAL:
            if name not in keywords:
                return None
            arguments.append(keywords.pop(name))
        elif name in keywords and repr(keywords[name]) == repr(parameter.default):
            del keywords[name]
    return replace(call, function=function, arguments=arguments, keywords=keywords)


def _public_function(case: Case) -> Any:
    suffix = "_" * case.in_place
    homes = [each for name, each in PUBLIC_MODULES.items() if "sparse" not in name]
    homes += [paddle.Tensor] * case.in_place
    kernel = kernel_name(case.op_type)
    if is_sparse(kernel):
        homes = [paddle.sparse, paddle.sparse.nn.functional]
        kernel = kernel.removeprefix("sparse_")
    stems = kernel, case.op_type, kernel.removeprefix("elementwise_").removeprefix("graph_")
    names = (f"{name}{suffix}" for name in stems)
    found = (getattr(home, name, None) for name in names for home in homes)
    return next((each for each in found if inspect.isroutine(each)), None)


def _with_public_forms(case: Case, given: dict[str, Any]) -> dict[str, Any]:
    given = {name: value for name, value in given.items() if value is not None}
    if given.get("padding_algorithm") in ("SAME", "VALID"):
        given["paddings"] = given["padding_algorithm"]
    if isinstance(axis := given.get("begin_norm_axis"), int):
        first = next(iter(case.inputs.values.values()))
        given["normalized_shape"] = list(first.array.shape[axis:])
    return {name: value for name, value in given.items() if value != "undefined"}


def _by_name(given: dict[str, Any], parameters: Any) -> dict[str, Any]:
    """Match arguments to parameters. An input that fits no name takes the next required one."""
    keywords = {name: given.pop(name) for name in list(given) if name in parameters}
    for name, value in given.items():
        required = (n for n, each in parameters.items() if each.default is each.empty)
        names = [*_SYNONYMS.get(name, ()), *(required if isinstance(value, InputArgument) else ())]
        if free := next((n for n in names if n in parameters and n not in keywords), None):
            keywords[free] = value
    return keywords
