"""The kernel registry: what this Paddle can run, where, and in which dtypes."""

import re
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cache
from itertools import dropwhile, product
from typing import Any

import numpy as np
from paddle.base import core

from optest.case import Case, function_name
from optest.dtypes import DType, is_inexact
from optest.inventory import group_of
from optest.records import DOUBLE, DTYPES, place_kind
from optest.runtime import c_ops, memo
from optest.runtime.definitions import definition, is_custom, legacy_attrs, legacy_names
from optest.runtime.exclusions import really_on, why_excluded
from optest.runtime.tensors import read_dtype

_MODERN_KEY = re.compile(r"\((?P<place>\w+), (?P<layout>.+), (?P<dtype>\w+)\)")
_LEGACY_KEY = re.compile(
    r"\{data_type\[(?:::.*::)?(?P<dtype>.+?)\]; data_layout\[(?P<layout>.+?)\]; "
    r"place\[Place\((?P<place>\w*).*"
)
_CPP_DTYPES = {
    "float": "float32",
    "double": "float64",
    "int": "int32",
    "complex<float>": "complex64",
    "complex<double>": "complex128",
}
_ONEDNN_ATTRS = ("use_mkldnn", "use_onednn")
_ALWAYS_ON_ONEDNN = ("quantize", "dequantize", "requantize")  # they need no such attribute

Kernels = dict[str, set[str]]  # dtype names by kind of place


@cache
def kernel_name(op_type: str) -> str:
    """The modern name: `fill` for `fill_any`. An operator that has none keeps its own."""
    name = core._get_phi_kernel_name(op_type)
    return op_type if name == "deprecated" else str(name).removesuffix("_with_xshape")


def registered_name(op_type: str) -> str:
    """The name in the registry. A few kernels, such as `determinant`, kept their legacy one."""
    name = kernel_name(op_type)
    return op_type if name not in _modern_registry() and op_type in _modern_registry() else name


def operator_of(case: Case) -> str:
    """The name under which the case's kernel is found."""
    if not case.formats:
        return case.op_type
    return for_formats(case.op_type, [each.format for each in case.inputs.values.values()])


def for_formats(op_type: str, formats: Sequence[str]) -> str:
    """An operator has a kernel for each format, such as `sin_coo` for `sparse_sin`."""
    given, stem = list(dropwhile("dense".__eq__, formats)), kernel_name(op_type)
    if c_ops.is_sparse(op_type):
        stem = op_type.removeprefix("sparse_")
        if stem.startswith("to_"):
            return f"{formats[0]}_to_{stem.rpartition('_')[2]}"
        names = ["_".join([stem, *given[:count]]) for count in (2, 1)]
    elif given and op_type and group_of(stem) == "dense":
        param = "dense" if formats[0] == "dense" else "sparse"
        names = [f"{stem}_sr", f"{stem}_{param}_param_sparse_grad", f"sparse_weight_{stem}"]
    else:
        return op_type
    return next((name for name in names if name in _modern_registry()), names[0])


@cache
def _sparse_kernels_of(op_type: str) -> set[str]:
    pairs = product(("dense", "coo", "csr"), repeat=2)
    return {for_formats(op_type, each) for each in pairs}.intersection(_modern_registry())


def operator_names(op_type: object, api: Any = None) -> set[str]:
    """Every name by which `--optest-op` finds a case. `api` is a function, or its dotted name."""
    names = (
        {api.rpartition(".")[2] if isinstance(api, str) else function_name(api)} if api else set()
    )
    if op_type and isinstance(op_type, str):
        names |= {op_type, registered_name(op_type), *modern_names_of(op_type)}
        names |= _sparse_kernels_of(op_type)
    return names


def modern_names_of(op_type: str) -> set[str]:
    """The functions of `_C_ops` that a legacy operator stands for."""
    return {kernel_name(op_type), *["split_with_num"] * (op_type == "split")}


def spellings_of(names: Collection[str]) -> set[str]:
    """With the legacy names of these operators, by which a case may name them."""
    stems = (name.removesuffix("_sr") for name in names)  # some have no legacy operator
    ops = [*legacy_names(), *(each for each in stems if each in _modern_registry())]
    return {*names, *(op for op in ops if not operator_names(op).isdisjoint(names))}


def kernel_names() -> list[str]:
    return list(_modern_registry())


@memo.once_per(memo.call)
def principal_dtype(case: Case) -> DType:
    """The dtype that picks the kernel: that of the first input that carries data."""
    known = definition(case.op_type)
    slots = list(case.inputs.members)
    if known is not None:
        slots = [name for name, slot in known.inputs.items() if name in slots and not slot.optional]
    if known and not slots and "dtype" in known.dtype_attrs:
        asked = read_dtype(legacy_attrs(case).get("dtype", known.defaults.get("dtype", -1)))
        if asked is not None:
            return asked
    carriers = case.inputs.only(slots).values or case.outputs.values
    dtypes = [value.array.dtype for value in carriers.values()]
    registered = registered_dtypes(operator_of(case))
    if len(registered) == 1 and registered <= set(DTYPES) and not any(map(is_inexact, dtypes)):
        return np.dtype(min(registered))  # one kernel serves, as for the int64 of `edit_distance`
    if not registered or any("float" in name or "complex" in name for name in registered):
        dtypes.sort(key=lambda dtype: not is_inexact(dtype))  # indices and masks come last
    if "bool" in registered and next(iter(carriers)) in ("X", "x") and not is_inexact(dtypes[0]):
        return dtypes[0]  # the data, even if it is bool and an index follows
    return min(dtypes, key=lambda dtype: dtype.kind == "b")


@memo.once_per(lambda case: (memo.call(case), case.backward is None, case.unchecked))
def missing_kernel(case: Case, *, eager: bool) -> str:
    """Why this Paddle cannot run the case on its place, or "" if it can."""
    backward = case.backward is not None
    if not case.op_type:
        # A Python API: there is no one kernel to ask about.
        return _missing_for_sparse(case, eager) if case.formats else ""
    if is_custom(case.op_type):  # one function serves every place and dtype, or raises
        has_gradient = core.has_non_empty_grad_op_maker(case.op_type)
        return f"{case.op_type} has no gradient" if backward and not has_gradient else ""
    missing = _missing_dtype(case, operator_of(case), eager)
    if case.formats:
        return missing or _missing_for_sparse(case, eager)
    if missing or not backward:
        return missing
    if case.first_order is not None:
        triple, double = (f"{kernel_name(case.op_type)}_{n}_grad" for n in ("triple", "double"))
        is_triple = case.first_order.inner and _kernels(triple)  # or it is composed, or lacking
        return _missing_dtype(case, triple if is_triple else double, eager)
    gradient = f"{case.op_type}_grad"
    if _kernels(gradient):  # that of a real FFT goes by the cotangent's dtype
        is_complex = principal_dtype(case).kind == "c"
        outputs = (case.outputs.values[name].array.dtype for name in case.checked_outputs)
        twins = {
            each.name for each in outputs if is_inexact(each) and is_complex != (each.kind == "c")
        }
        return _missing_dtype(case, gradient, eager, twins)
    if definition(case.op_type) and not core.has_non_empty_grad_op_maker(case.op_type):
        return f"{case.op_type} has no gradient"
    return ""  # its gradient is made of other operators


def _missing_for_sparse(case: Case, eager: bool) -> str:
    """The kernels that make and read a sparse tensor lack some dtypes. Then its gradient's."""
    inputs, outputs = case.inputs.values.values(), case.outputs.values.values()
    helpers = [(f"values_{each.format}", each) for each in (*inputs, *outputs)]
    if not eager:
        helpers += (("sparse_coo_tensor", each) for each in inputs if each.format == "coo")
        helpers += (("indices_coo", each) for each in outputs if each.format == "coo")
    for kernel, value in (each for each in helpers if _kernels(each[0])):
        if (dtype := value.array.dtype.name) not in dtypes_on(case.place, kernel):
            return f"it takes {kernel} to make or read the tensors, and that has no {dtype} kernel"
    gradient = f"{operator_of(case)}_grad"
    is_composed = c_ops.is_sparse(case.op_type) and not _kernels(gradient.replace("csr", "coo"))
    is_needed = case.backward and case.op_type and not is_composed
    return _missing_dtype(case, gradient, eager) if is_needed else ""


def asks_for_onednn(case: Case) -> bool:
    return case.op_type in _ALWAYS_ON_ONEDNN or any(case.attrs.get(name) for name in _ONEDNN_ATTRS)


def missing_onednn_kernel(case: Case) -> str:
    """Why oneDNN would have nothing to run, as far as can be told without a predictor, or ""."""
    dtype = principal_dtype(case).name
    if not case.op_type:
        return "oneDNN has no float64" if dtype in DOUBLE else ""
    of_fluid = _kernels(case.op_type).get("onednn", set())
    dtypes = onednn_dtypes(registered_name(case.op_type)) or of_fluid
    return "" if dtype in dtypes else f"{kernel_name(case.op_type)} has no {dtype} oneDNN kernel"


def onednn_dtypes(kernel: str) -> set[str]:
    """Some, such as `sum`, are registered under their twin's name."""
    kernels = (_all_kernels().get(name, {}) for name in (kernel, f"{kernel}_raw"))
    return set().union(*(each.get("onednn", ()) for each in kernels))


@cache
def registered_dtypes(op_type: str) -> frozenset[str]:
    """On any place."""
    kernels = {} if is_custom(op_type) else _kernels(op_type)
    return frozenset().union(*(kernels[kind] for kind in kernels if kind != "onednn"))


def has_double_gradient(op_type: str) -> bool:
    if is_custom(op_type):
        return f"{op_type}_grad_grad" in core.get_all_op_names()
    return bool(op_type and _kernels(f"{kernel_name(op_type)}_double_grad"))


def dtypes_on(place: str, kernel: str, *, views: bool = False) -> set[str]:
    return _on(place, kernel, _all_kernels().get(kernel, {}), views)


def dtypes_by_kernel(place: str) -> dict[str, set[str]]:
    dtypes = {name: dtypes_on(place, name, views=True) for name in _all_kernels()}
    return {name: each for name, each in dtypes.items() if each}


def _on(place: str, name: str, kernels: Kernels, views: bool) -> set[str]:
    """Paddle has some kernels, such as `reshape`, that serve every custom device."""
    kind = place_kind(place).lower()
    kinds = [kind] if kind in ("cpu", "gpu", "xpu") else [kind, "custom"]
    kinds += [f"{each} view" for each in kinds if views]
    return really_on(kind, name, set().union(*(kernels.get(each, ()) for each in kinds)))


def _missing_dtype(case: Case, op_type: str, eager: bool, also: Collection[str] = ()) -> str:
    name, kernels = kernel_name(op_type), _kernels(op_type)
    dtypes = _on(case.place, name, kernels, views=eager)  # only the dynamic graph has views
    if case.place == "cpu" and asks_for_onednn(case):
        dtypes |= kernels.get("onednn", set())
    dtype = principal_dtype(case).name
    if not dtypes.isdisjoint({dtype, *also}):
        return ""
    which = f"{dtype} " if dtypes else ""
    return f"{name} has no {which}kernel on {case.place}{why_excluded(name)}"


@cache
def _all_kernels() -> dict[str, Kernels]:
    """By registered name. Paddle 2 keeps some in its legacy registry alone."""
    built_in = (op_type for op_type in legacy_names() if not is_custom(op_type))
    legacy = (name for op_type in built_in for name in (op_type, f"{op_type}_grad"))
    kernels = {registered_name(name): _kernels(name) for name in legacy}
    return kernels | {name: _parse(_MODERN_KEY, keys) for name, keys in _modern_registry().items()}


@cache
def _kernels(op_type: str) -> Kernels:
    modern = _parse(_MODERN_KEY, _modern_registry().get(kernel_name(op_type), []))
    return modern or _parse(_LEGACY_KEY, _legacy_registry().get(op_type, []))


def _parse(pattern: re.Pattern[str], keys: list[str]) -> Kernels:
    kernels: Kernels = defaultdict(set)
    for match in filter(None, map(pattern.fullmatch, keys)):
        place = "onednn" if match["layout"] in ("ONEDNN", "MKLDNN") else match["place"].lower()
        place = {"gpudnn": "gpu", "kps": "xpu"}.get(place, place)
        place += " view" if match["layout"] == "STRIDED" else ""
        kernels[place].add(_CPP_DTYPES.get(match["dtype"], match["dtype"].removesuffix("_t")))
    return dict(kernels)


@cache
def _modern_registry() -> Any:
    return core._get_registered_phi_kernels()


@cache
def _legacy_registry() -> Any:
    return core._get_all_register_op_kernels()
