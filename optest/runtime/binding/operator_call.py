"""Call the function that Paddle itself has for an operator."""

import inspect
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from paddle.base import core

from optest.case import Case
from optest.errors import CaseError
from optest.names import snake_case
from optest.runtime import c_ops, capabilities
from optest.runtime.binding.call import (
    AsTensor,
    BoundCall,
    InputArgument,
    given_arguments,
    signature_of,
)
from optest.runtime.c_ops import REQUIRED, Parameter, Prototype
from optest.runtime.custom import returned_names
from optest.runtime.definitions import (
    Definition,
    Signature,
    definition,
    kernel_signature,
    legacy_attrs,
    updated_inputs,
)
from optest.runtime.kernels import kernel_name
from optest.runtime.places import to_place
from optest.runtime.state import tracer
from optest.runtime.tensors import empty_eager, read_dtype


def modern_call(case: Case, *, pir: bool) -> BoundCall | str:
    """The call of the `_C_ops` entry, or why there is none."""
    case = _without_reduce_all(case)
    signature = kernel_signature(case)
    entry = prototype_for(case, signature)
    known = definition(case.op_type)
    if entry is None or not entry.is_defined(pir=pir) or (known and not signature):
        return f"{case.op_type} has {c_ops.missing_function(kernel_name(case.op_type), pir=pir)}"
    if case.in_place:
        twin = c_ops.in_place_twin(entry)
        if twin is None or not twin.is_defined(pir=pir):
            return f"{entry.name} has no in-place twin"
        entry = twin
    entry = entry.for_pir() if pir else entry
    given = given_arguments(case)
    if (name := case.tensor_attr) and not signature:
        given[name] = AsTensor.for_the_variant(case, given[name])
    if known and signature:
        given = given_arguments(replace(case, attrs={**known.defaults, **legacy_attrs(case)}))
        modern = modern_names(case, signature, entry)
        for name in signature.inputs + signature.attrs:
            if name not in modern and _is_set(case, name, known.defaults):
                return f"paddle._C_ops.{entry.name} has no argument for {name!r}"
        if name := case.tensor_attr:
            given[name] = AsTensor.for_the_variant(case, given[name])
        # The function may take more than the kernel does.
        unlisted = {name: given[name] for name in known.attrs & given.keys() - modern.keys()}
        inputs = case.inputs.members.keys() - modern.keys()
        unlisted |= {snake_case(slot): given[slot] for slot in inputs}
        given = unlisted | {modern[name]: given[name] for name in modern if name in given}
    arguments = [_argument(case, parameter, given) for parameter in entry.parameters]
    for parameter, argument in zip(entry.parameters, arguments, strict=True):
        if argument is REQUIRED:
            return f"no legacy argument stands for {parameter.name!r} of _C_ops.{entry.name}"
    returns = signature.outputs if signature else list(case.outputs.members)
    intermediate = (
        [name for name, slot in known.outputs.items() if slot.intermediate] if known else []
    )
    arguments = for_public_signature(entry, arguments)
    return BoundCall(entry.function, arguments, returns, {}, entry.in_place, intermediate)


@dataclass(frozen=True)
class Correspondence:
    """How the arguments of a modern function stand for those of a case."""

    parameters: Mapping[str, Parameter]  # by modern name. Empty for a Python function
    own: Mapping[str, str]  # the case's names, by modern name
    defaults: Mapping[str, Any]  # what a case gets that leaves it out, by modern name

    def value_of(self, modern: str, given: Mapping[str, Any]) -> Any:
        default = self.parameters[modern].default if self.parameters else self.defaults.get(modern)
        if (value := given.get(modern, default)) is REQUIRED:
            raise CaseError(f"the call has no {modern!r}")
        return value

    def is_default(self, modern: str, value: Any) -> bool:
        if value is None or (isinstance(value, str) and value in ("undefined", "AnyLayout")):
            return True
        default = self.defaults.get(modern)
        if default is None or (self.parameters and self.parameters[modern].is_input):
            return False
        if isinstance(value, np.dtype):
            return str(value) == str(read_dtype(default))
        if "U" in (np.asarray(value).dtype.kind, np.asarray(default).dtype.kind):
            return str(value) == str(default)
        # Paddle stores most numbers as float32.
        ours, theirs = (np.ravel(each).astype(np.complex64) for each in (value, default))
        return np.array_equal(ours, theirs) and (np.ndim(value) == 0) == (np.ndim(default) == 0)


def correspondence(case: Case) -> Correspondence | None:
    """None if the operator has no modern function."""
    if not case.op_type:
        return _of_a_function(case)
    signature, known = kernel_signature(case), definition(case.op_type)
    if (entry := prototype_for(case, signature)) is None or (known and not signature):
        return None
    parameters = {each.name: each for each in entry.for_pir().parameters}
    parameters.pop("output", None)  # `assign_value_` only overwrites it
    defaults = {name: p.default for name, p in parameters.items() if p.default is not REQUIRED}
    if not (known and signature):
        return Correspondence(parameters, {}, defaults)
    own = {snake_case(slot): slot for slot in known.inputs if snake_case(slot) in parameters}
    own |= {new: old for old, new in modern_names(case, signature, entry).items()}
    for name in parameters:
        if (default := known.defaults.get(own.get(name, name))) is not None:
            defaults[name] = default.value() if isinstance(default, core.Scalar) else default
    return Correspondence(parameters, own, defaults)


def _of_a_function(case: Case) -> Correspondence:
    """A case may spell a parameter as a slot, and may state what the caller leaves out."""
    parameters = signature_of(case.api.function).parameters if case.api else {}
    slots = (slot for slot in case.inputs.members if slot not in parameters)
    own = {snake_case(slot): slot for slot in slots if snake_case(slot) in parameters}
    plain = (each for each in parameters.values() if isinstance(each.default, int | float | str))
    return Correspondence({}, own, {each.name: each.default for each in plain})


def for_public_signature(entry: Prototype, arguments: list[Any]) -> list[Any]:
    """In a public function, `axis=None` says "all axes"."""
    named = dict(zip((each.name for each in entry.parameters), arguments, strict=True))
    flags = named.keys() & {"flatten", "reduce_all"}
    if not flags or not capabilities.is_public_function(entry.name):
        return arguments
    if named.pop(flags.pop()):
        named["axis"] = None
    return list(named.values())


def prototype_for(case: Case, signature: Signature | None) -> Prototype | None:
    kernel = kernel_name(case.op_type)
    splits_evenly = kernel == "split" and signature is not None and "num" in signature.attrs
    return c_ops.prototype("split_with_num" if splits_evenly else kernel)


def _without_reduce_all(case: Case) -> Case:
    """The modern reductions say `reduce_all` with an empty list of axes."""
    known = definition(case.op_type)
    if not (known and case.attrs.get("reduce_all") and "dim" in known.attrs):
        return case
    return replace(case, attrs={**case.attrs, "reduce_all": False, "dim": []})


def _is_set(case: Case, name: str, defaults: Mapping[str, Any]) -> bool:
    value = case.attrs.get(name)
    return name in case.inputs.members or (
        value is not None and not np.array_equal(value, defaults.get(name))  # type: ignore[arg-type]
    )


def modern_names(case: Case, signature: Signature, entry: Prototype) -> dict[str, str]:
    """Modern names by legacy name: equal names first, then the rest in order, kind to kind."""
    known = definition(case.op_type)
    assert known is not None
    free = list(entry.parameters)
    modern: dict[str, str] = {}

    def fits(name: str, parameter: Parameter) -> bool:
        if name in signature.inputs or parameter.is_input:
            return parameter.is_input and name in known.inputs
        if name in known.inputs:
            return parameter.may_be_tensor
        if name in known.dtype_attrs:
            return parameter.kind == "dtype"
        return parameter.kind in _kinds_for(case.attrs.get(name, known.defaults.get(name)))

    for same_name in (True, False):
        for name in signature.inputs + signature.attrs:
            if same_name:
                is_input = name in signature.inputs  # dropout has an input and an attribute "seed"
                candidates = [
                    each
                    for each in free
                    if each.name == snake_case(name) and (each.is_input or not is_input)
                ]
            else:
                candidates = [each for each in free if fits(name, each)]
            if candidates and name not in modern:
                modern[name] = candidates[0].name
                free.remove(candidates[0])
    return modern


def _kinds_for(value: Any) -> tuple[str, ...]:
    if isinstance(value, bool | np.bool_):
        return ("bool", "scalar")
    if isinstance(value, str):
        return ("text", "scalar")
    if isinstance(value, list | tuple | np.ndarray):
        return ("list", "integers")
    return ("number", "scalar", "list", "integers")


def _argument(case: Case, parameter: Parameter, given: Mapping[str, Any]) -> Any:
    value = given.get(parameter.name, parameter.default)
    if isinstance(value, InputArgument):
        return replace(value, as_list=value.as_list or parameter.kind == "tensors")
    if value is REQUIRED or isinstance(value, AsTensor):
        return value
    if parameter.kind == "place":
        return to_place(case.place)
    if parameter.kind == "dtype":
        return None if value is None else read_dtype(value)
    if isinstance(value, core.Scalar):
        return value.value()
    if parameter.kind == "scalar" and isinstance(value, str):  # as the tolerances of `isclose` are
        return float(value)
    if parameter.kind == "bool":
        return bool(value)
    return value.tolist() if isinstance(value, np.ndarray | np.generic) else value


def legacy_call(case: Case, known: Definition) -> BoundCall:
    """Eager only: an operator with no modern function still has one under its own names."""
    counts = dict.fromkeys(known.needed_outputs, 1)
    counts |= {slot: len(case.outputs.names_in(slot)) for slot in case.outputs.members}
    returned = c_ops.legacy_returns().get(case.op_type)
    counts = {slot: count for slot, count in counts.items() if slot in (returned or counts)}
    inputs = {slot: InputArgument(slot, as_list=True) for slot in case.inputs.members}
    arguments = [case.op_type, counts, legacy_attrs(case)]
    return BoundCall(_trace_legacy, arguments, list(counts), inputs, is_legacy=True)


def _trace_legacy(
    op_type: str, counts: Mapping[str, int], attrs: Mapping[str, Any], /, **inputs: Any
) -> list[Any]:
    outputs = {slot: [empty_eager() for _ in range(count)] for slot, count in counts.items()}
    tracer().eager_legacy_trace_op(op_type, inputs, outputs, dict(attrs))
    return list(outputs.values())


def custom_call(case: Case, known: Definition, *, pir: bool) -> BoundCall | None:
    """A custom C++ operator has no kernel signature: its definition gives the order.

    None if `python_api` is a function of the author's, and not the one that Paddle generates.
    """
    names = [*known.inputs, *known.attr_order]
    arguments = list(map(given_arguments(case).get, names))
    if case.api is None:  # the bare function returns one flat list
        pairs = updated_inputs(case.op_type).items()
        # For an optional input that is left out, only the dynamic graph returns a stand-in.
        absent = {output for slot, output in pairs if pir and slot not in case.inputs.members}
        slots = (slot for slot in known.outputs if slot not in absent)
        returns = [name for slot in slots for name in returned_names(case, slot)]
        return BoundCall(capabilities.run_custom_op, [case.op_type, *arguments], returns)
    if list(inspect.signature(case.api.function).parameters) != [name.lower() for name in names]:
        return None
    return BoundCall(case.api.function, arguments, case.api.returns or list(known.outputs))
