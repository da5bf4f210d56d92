"""From a case's legacy names to a call of a modern function, and from its result back."""

from functools import lru_cache
from typing import Any

from optest.case import Case, as_list
from optest.runtime import c_ops
from optest.runtime.binding.c_ops_entry import bind_entry, bind_legacy_entry
from optest.runtime.binding.call import Call, Tensors
from optest.runtime.binding.python_api import bind_api
from optest.runtime.definitions import definition
from optest.runtime.kernels import paddle_version
from optest.runtime.tensors import is_absent, is_tensor
from optest.versions import is_in_range


@lru_cache(maxsize=4)
def bind(case: Case, *, pir: bool) -> Call | str:
    """The call for the `pir` or the `eager` path, or why this Paddle has none."""
    if case.api is not None:
        return bind_api(case, case.api)
    call = bind_entry(case, pir=pir)
    has_legacy_entry = definition(case.op_type) and c_ops.legacy_entry(case.op_type)
    if pir or isinstance(call, Call) or not has_legacy_entry:
        return call
    has_lod = any(value.lod for value in case.inputs.values.values())
    if has_lod and is_in_range(
        paddle_version(), "<3"
    ):  # its backward would read a LoD that is gone
        return "the dynamic graph of Paddle 2 does not carry LoD"
    return bind_legacy_entry(case)


def missing_function(case: Case, *, pir: bool) -> str:
    call = bind(case, pir=pir)
    return call if isinstance(call, str) else ""


def is_in_place(case: Case, *, pir: bool) -> bool:
    call = bind(case, pir=pir)
    return isinstance(call, Call) and call.in_place


def call_function(case: Case, tensors: Tensors, *, pir: bool) -> dict[str, Any]:
    """Make the call. Returns those of the stated outputs that the function hands back."""
    call = bind(case, pir=pir)
    assert isinstance(call, Call), call
    result = call.run(tensors)
    results = list(result) if isinstance(result, list | tuple) else [result]
    if call.returns and _fills_one_slot(case, call, results):
        results = [results]
    outputs: dict[str, Any] = {}
    for slot, returned in zip(call.returns, results, strict=False):
        if slot not in case.outputs.members:
            continue
        names = case.outputs.names_in(slot)
        members = [returned] if is_tensor(returned) else as_list(returned)
        if members and len(members) != len(names):
            raise ValueError(f"{slot}: {len(members)} tensors came back, expected {len(names)}")
        for name, member in zip(names, members, strict=False):
            if member is not None and not is_tensor(member):
                raise TypeError(f"{name}: a {type(member).__name__} came back, not a tensor")
            if name not in case.unchecked and not is_absent(member):
                outputs[name] = member
    return outputs


def _fills_one_slot(case: Case, call: Call, results: list[Any]) -> bool:
    """Whether a flat list is one variadic output, as from `split`, and not one tensor a slot."""
    is_variadic = isinstance(case.outputs.members.get(call.returns[0]), tuple)
    return is_variadic and len(call.returns) == 1 and all(map(is_tensor, results))
