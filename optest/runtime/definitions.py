"""Legacy operator definitions, and the kernel signatures that order their arguments."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from paddle.base import core, framework

from optest.case import Case, Slots, Value
from optest.names import loose
from optest.runtime import c_ops, memo
from optest.runtime.state import eager_mode, tracer
from optest.runtime.tensors import legacy_dtype, read_dtype, to_eager

_FRAMEWORK_ATTRS = [
    "op_role",
    "op_role_var",
    "op_namescope",
    "op_callstack",
    "op_device",
    "with_quant_attr",
]


@dataclass(frozen=True)
class SlotDefinition:
    variadic: bool
    optional: bool
    scratch: bool  # for the operator's own use; its kernel may need it even if it is optional
    intermediate: bool  # kept for the backward pass


@dataclass(frozen=True)
class Definition:
    inputs: Mapping[str, SlotDefinition]
    outputs: Mapping[str, SlotDefinition]
    attrs: frozenset[str]  # the operator's own
    accepted_attrs: frozenset[str]  # with the framework's and the back ends' (`use_cudnn`)
    dtype_attrs: frozenset[str]  # integers that stand for a dtype
    defaults: Mapping[str, Any]
    attr_order: tuple[str, ...]  # the operator's own
    is_custom: bool
    spellings: Mapping[str, str]  # a custom operator's slot `X` may be `X@VECTOR` to Paddle

    @property
    def needed_outputs(self) -> list[str]:
        return [name for name, slot in self.outputs.items() if slot.scratch or not slot.optional]


@dataclass(frozen=True)
class Signature:
    """Legacy names, in the order of the kernel's arguments. An attribute may name an input."""

    inputs: list[str]
    attrs: list[str]
    outputs: list[str]


def legacy_names() -> list[str]:
    return list(_protos())


@cache
def _definition(op_type: str) -> Definition:
    proto = _protos()[op_type]
    inputs, outputs = (
        {
            _plain(slot.name): SlotDefinition(
                slot.duplicable, slot.dispensable, slot.extra, slot.intermediate
            )
            for slot in slots
        }
        for slots in (proto.inputs, proto.outputs)
    )
    extras = core.get_op_extra_attrs(op_type)
    integers = [attr.name for attr in proto.attrs if attr.type == core.AttrType.INT]
    return Definition(
        inputs,
        outputs,
        attrs=frozenset(attr.name for attr in proto.attrs if not attr.extra),
        accepted_attrs=frozenset(attr.name for attr in proto.attrs) | frozenset(extras),
        dtype_attrs=frozenset(name for name in integers if name.endswith("dtype")),
        defaults={**extras, **core.get_op_attrs_default_value(op_type.encode())},
        attr_order=tuple(a.name for a in proto.attrs if a.name not in _FRAMEWORK_ATTRS),
        is_custom=is_custom(op_type),
        spellings={_plain(slot.name): slot.name for slot in (*proto.inputs, *proto.outputs)},
    )


def _plain(slot: str) -> str:
    return slot.replace("@VECTOR", "").replace("@OPTIONAL", "")


def definition(op_type: str) -> Definition | None:
    return _definition(op_type) if op_type in _protos() else None


def is_custom(op_type: str) -> bool:
    return op_type in _protos() and _says_it_is_custom(op_type)


@cache
def _says_it_is_custom(op_type: str) -> bool:
    return "Custom Operator" in _protos()[op_type].comment


@cache
def updated_inputs(op_type: str) -> dict[str, str]:
    """The inputs that have a twin among the outputs, as `Mean` has `MeanOut`, with that twin.

    A custom operator states its pairs with `SetInplaceMap`, so its names do not count.
    """
    known = definition(op_type)
    if known is None:
        return {}
    if known.is_custom:
        pairs = core.eager._get_custom_operator_inplace_map(op_type).items()
        return {list(known.inputs)[old]: list(known.outputs)[new] for new, old in pairs}
    outputs = {loose(name): name for name in known.outputs}
    return {
        slot: outputs[twin]
        for slot in known.inputs
        for twin in (loose(f"{slot}out"), f"out{slot}".lower())
        if twin in outputs
    }


def legacy_attrs(case: Case) -> dict[str, Any]:
    """The attributes as a legacy operator takes them: no None, and dtypes as numbers."""
    attrs = {name: value for name, value in case.attrs.items() if value is not None}
    for name in _definition(case.op_type).dtype_attrs & attrs.keys():
        if (dtype := read_dtype(attrs[name])) is not None:
            attrs[name] = int(legacy_dtype(dtype))
    return attrs


@memo.once_per(memo.call)
def kernel_signature(case: Case) -> Signature | None:
    """It depends on which inputs are present, and on the attributes' values."""
    if definition(case.op_type) is None or is_custom(case.op_type):
        return None
    if c_ops.is_sparse(case.op_type):  # its legacy names are the modern ones
        known = _definition(case.op_type)
        return Signature(list(known.inputs), list(known.attr_order), list(known.outputs))
    attrs = framework.canonicalize_attrs(legacy_attrs(case), _protos()[case.op_type])
    attrs = {name: attrs[name] for name in attrs.keys() & _definition(case.op_type).accepted_attrs}
    try:
        names = tracer()._get_kernel_signature(
            case.op_type, _stand_ins(case.inputs), _stand_ins(case.outputs), attrs
        )
    except (RuntimeError, ValueError):  # this query's ways of saying that the operator has none
        return None
    return Signature(*names) if any(names) else None


def _protos() -> Mapping[str, Any]:
    return framework.OpProtoHolder.instance().op_proto_map  # type: ignore[no-any-return]


def _stand_ins(slots: Slots) -> dict[str, list[Any]]:
    return {slot: [_stand_in()] * len(slots.names_in(slot)) for slot in slots.members}


@cache
def _stand_in() -> Any:
    with eager_mode("cpu"):
        return to_eager(Value(np.zeros(1, np.float32)), "cpu")
