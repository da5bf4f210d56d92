"""From a case's legacy names to a call of a modern function, and from its result back."""

from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from typing import Any

import paddle
from paddle.autograd import ir_backward

from optest.case import Api, Case, FirstOrder, as_list
from optest.errors import BadResult, NotSupported
from optest.runtime import autograd, c_ops, capabilities, memo
from optest.runtime.binding.api_call import api_call, api_twin
from optest.runtime.binding.call import BoundCall, OutArgument, Tensors, takes_out
from optest.runtime.binding.layer_call import is_layer, layer_call, require_the_right_form
from optest.runtime.binding.operator_call import custom_call, legacy_call, modern_call
from optest.runtime.binding.public_call import public_call
from optest.runtime.definitions import definition, updated_inputs
from optest.runtime.kernels import kernel_name
from optest.runtime.tensors import is_absent, is_tensor


@memo.once_per(memo.call)
def bind(case: Case, *, pir: bool) -> BoundCall | str:
    """The call for a PIR program or for the dynamic graph, or why this Paddle has none."""
    if case.first_order is not None:
        if pir and case.is_composed and not capabilities.COMPOSED_ORDERS_IN_PIR:
            return "PIR of Paddle 2 differentiates a gradient only if it is one operator"
        call = bind(case.operator_alone, pir=pir)
        is_legacy = isinstance(call, BoundCall) and call.is_legacy
        return "a legacy eager function records no second order" if is_legacy else call
    if case.is_public or case.into_out:
        return _bind_with_out(case)
    if (known := definition(case.op_type)) and known.is_custom:
        if pir and not capabilities.CUSTOM_OPERATORS_IN_PIR:
            return "PIR of Paddle 2 has no custom operators"
        if case.in_place:
            return f"{case.op_type} has no in-place twin"
        if custom := custom_call(case, known, pir=pir):
            return custom
    if case.api and is_layer(case.api.function) and not case.tensor_attr:
        return f"{case.name} has no in-place twin" if case.in_place else layer_call(case, case.api)
    if case.api is not None and not case.tensor_attr:
        require_the_right_form(case.api, pir=pir)
        if api := api_twin(case.api) if case.in_place else case.api:
            call = api_call(case, api)
            is_dynamic_only = pir and call.in_place
            return "an in-place function is for the dynamic graph" if is_dynamic_only else call
        if not case.op_type:
            return f"{case.name} has no in-place twin"
    return _bind_operator(case, pir=pir)


def _bind_with_out(case: Case) -> BoundCall | str:
    plain = replace(case, is_public=False, into_out=False)
    call = public_call(plain) if case.is_public else bind(plain, pir=False)
    if not isinstance(call, BoundCall) or call.in_place or not takes_out(call.function):
        return f"{case.name} has no function that takes `out`"
    return call.with_argument("out", OutArgument()) if case.into_out else call


def _bind_operator(case: Case, *, pir: bool) -> BoundCall | str:
    call, known = modern_call(case, pir=pir), definition(case.op_type)
    if pir or isinstance(call, BoundCall) or case.in_place or case.tensor_attr:
        return call
    if known is None or not c_ops.has_legacy_function(case.op_type):
        return call
    if any(value.lod for value in case.inputs.values.values()) and not capabilities.LOD_IN_EAGER:
        return "the dynamic graph of Paddle 2 does not carry LoD"  # which its backward would read
    taken = c_ops.legacy_inputs().get(case.op_type)
    if lacking := [slot for slot in case.inputs.members if taken and slot not in taken]:
        return f"the legacy eager function of {case.op_type} has no argument for {lacking[0]!r}"
    return legacy_call(case, known)


def has_in_place_twin(op_type: str, api: Api | None) -> bool:
    entry = c_ops.prototype(kernel_name(op_type)) if op_type else None
    return bool(
        (api and api_twin(api)) or (entry and not entry.in_place and c_ops.in_place_twin(entry))
    )


def missing_function(case: Case, *, pir: bool) -> str:
    call = bind(case, pir=pir)
    return call if isinstance(call, str) else ""


def call_of(case: Case, *, pir: bool) -> BoundCall:
    call = bind(case, pir=pir)
    assert isinstance(call, BoundCall), call
    return call


def call_function(
    case: Case, tensors: Tensors, *, pir: bool, through: Callable[[Any], Any] | None = None
) -> dict[str, Any]:
    """Returns those of the stated outputs that the function hands back. `through` wraps it."""
    if case.first_order is not None:
        return _call_gradient(case, case.first_order, tensors, pir=pir)
    call = call_of(case, pir=pir)
    function = call.maker.make(case, tensors) if call.maker else call.function
    call = replace(call, function=through(function) if through else function)
    with autograd.without_pylayers(function) if pir and not through else nullcontext():
        result = call.make(case, tensors)
    returned = _by_slot(case, call, result) if result is not None else _updated(case, tensors)
    if call.in_place:  # PIR hands back True for an optional input that it has written to
        returned |= {s: v for s, v in _updated(case, tensors).items() if returned.get(s) is True}
    unstated = returned.keys() - case.outputs.members.keys() - case.outputs.values.keys()
    if not (pir and case.op_type):  # PIR has a value even for an output that is never computed
        results = (s for s in sorted(unstated) if _is_a_result(case, s, returned[s]))
        case.require_a_reason_for(each.partition(".")[0] for each in results)  # by slot
    outputs: dict[str, Any] = {}
    for slot, content in returned.items():
        if slot in unstated:
            continue
        names = case.outputs.resolve(slot, "python_out_sig")
        members = [content] if is_tensor(content) else as_list(content)
        if members and len(members) != len(names):
            raise BadResult(f"{slot}: {len(members)} tensors came back, expected {len(names)}")
        for name, member in zip(names, members, strict=False):
            if member is not None and not is_tensor(member):
                raise BadResult(f"{name}: a {type(member).__name__} came back, not a tensor")
            if name not in case.unchecked and not is_absent(member):
                outputs[name] = member
    return outputs


def _call_gradient(case: Case, first: FirstOrder, tensors: Tensors, *, pir: bool) -> dict[str, Any]:
    inputs = [tensors[name] for name in first.wrt.values()]
    for name in case.inputs.inexact:
        # All of them, since PIR on Paddle 2 crashes on a gradient operator with an unused result.
        if pir or name in first.wrt.values():
            tensors[name].stop_gradient = False
    outputs = call_function(case.operator_alone, tensors, pir=pir)
    targets = [outputs[name] for name in first.cotangents.values()]
    seeds = [tensors[name] for name in first.cotangents]
    grad = partial(ir_backward.grad if pir else paddle.grad, create_graph=True)
    if case.is_composed:
        nodes = [] if pir else autograd.nodes_behind(targets)
        autograd.require_gradients_of(nodes, case.place)
        gradients = _composed_gradients(grad, targets, inputs, seeds, nodes)
    else:
        gradients = grad(targets, inputs, seeds)
    if pir:
        autograd.require_gradients_in_pir(case.place)
    return dict(zip(first.wrt, gradients, strict=True))


def _composed_gradients(
    grad: Callable[..., Any],
    targets: list[Any],
    inputs: list[Any],
    seeds: list[Any],
    nodes: list[str],
) -> list[Any]:
    """Of several operators. That of an input which they do not use is zero."""
    used = [at for at, each in enumerate(targets) if not each.stop_gradient]
    found = [None] * len(inputs)
    if used:
        targets, seeds = ([each[at] for at in used] for each in (targets, seeds))
        found = grad(targets, inputs, seeds, allow_unused=True)
    if any("PyLayer" in each for each in nodes):
        recorded = autograd.nodes_behind(each for each in found if each is not None)
        if all("Accumulation" in each for each in recorded):  # as where it calls NumPy
            raise NotSupported("the backward pass of its PyLayer records no graph")
    return [x * 0 if each is None else each for x, each in zip(inputs, found, strict=True)]


def _by_slot(case: Case, call: BoundCall, result: Any) -> dict[str, Any]:
    results = list(result) if isinstance(result, list | tuple) else [result]
    if call.returns and _fills_one_slot(case, call, results):
        results = [results]
    public = [slot for slot in call.returns if slot not in call.intermediate]
    slots = public if len(public) == len(results) else list(call.returns)
    slots += (f"Out{at}" for at in range(len(slots), len(results)))
    return dict(zip(slots, results, strict=False))


def _is_a_result(case: Case, slot: str, content: Any) -> bool:
    """Whether the function has computed it for its caller. An empty tensor stands for none."""
    known = definition(case.op_type)
    if known and slot in known.outputs and known.outputs[slot].scratch:
        return False
    members = [content] if is_tensor(content) else as_list(content)
    return any(is_tensor(e) and not is_absent(e) and 0 not in e.shape for e in members)


def _updated(case: Case, tensors: Tensors) -> dict[str, Any]:
    """A function that returns nothing, as an optimiser step may, has written to its inputs."""
    return {
        output: [tensors[name] for name in case.inputs.names_in(slot)]
        for slot, output in updated_inputs(case.op_type).items()
        if slot in case.inputs.members
    }


def _fills_one_slot(case: Case, call: BoundCall, results: list[Any]) -> bool:
    """Whether a flat list is one variadic output, as from `split`, and not one tensor a slot."""
    is_variadic = isinstance(case.outputs.members.get(call.returns[0]), tuple)
    return is_variadic and len(call.returns) == 1 and all(map(is_tensor, results))
