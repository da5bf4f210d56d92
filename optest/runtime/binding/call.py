"""A call as data. It is worked out once for a case, and made with each path's own tensors."""

import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import paddle

from optest.case import Case
from optest.runtime.custom import overwritten_inputs
from optest.runtime.definitions import definition
from optest.runtime.tensors import (
    api_dtype,
    attribute_tensor,
    is_paddle_dtype,
    legacy_dtype,
    read_dtype,
)

Tensors = Mapping[str, Any]  # eager tensors or PIR values, by the case's names
OUT = "given_out"


@dataclass(frozen=True)
class BoundCall:
    """An argument is a plain value, a NumPy dtype, an object of a class below, or a list."""

    function: Callable[..., Any]
    arguments: Sequence[Any]
    returns: Sequence[str]  # output slots, in the order of the result
    keywords: Mapping[str, Any] = field(default_factory=dict)
    in_place: bool = False
    intermediate: Collection[str] = ()  # the slots among `returns` that may be left out
    is_legacy: bool = False
    maker: "BoundCall | None" = None  # `function` is a class, and this makes the layer to call

    def with_argument(self, name: str, value: Any) -> "BoundCall":
        bound = signature_of(self.function).bind(*self.arguments, **self.keywords)
        if name in bound.arguments and name not in self.keywords:  # it was given by position
            bound.arguments[name] = value
            return replace(self, arguments=bound.args, keywords=bound.kwargs)
        return replace(self, keywords={**self.keywords, name: value})

    def make(self, case: Case, tensors: Tensors) -> Any:
        return self.function(
            *(_filled_in(each, case, tensors) for each in self.arguments),
            **{name: _filled_in(each, case, tensors) for name, each in self.keywords.items()},
        )


@dataclass(frozen=True)
class InputArgument:
    """An argument that is filled in with a slot's tensors when the call is made."""

    slot: str
    as_list: bool


@dataclass(frozen=True)
class AsTensor:
    """An attribute that is passed as a tensor."""

    value: Any

    @classmethod
    def for_the_variant(cls, case: Case, value: Any) -> "AsTensor | list[AsTensor]":
        return list(map(cls, value)) if case.as_a_list else cls(value)


class OutArgument:
    """The tensor that is to receive the result. It is called `OUT` among the others."""


def _filled_in(argument: Any, case: Case, tensors: Tensors) -> Any:
    if isinstance(argument, OutArgument):
        return tensors[OUT]
    if isinstance(argument, InputArgument):
        members = [_operand(case, tensors, name) for name in case.inputs.names_in(argument.slot)]
        return members if argument.as_list else members[0]
    if isinstance(argument, np.dtype):
        in_tree_eager = case.api and case.api.in_tree and paddle.in_dynamic_mode()
        return legacy_dtype(argument) if in_tree_eager else api_dtype(argument)
    if isinstance(argument, AsTensor):
        return attribute_tensor(argument.value, case.place)
    if isinstance(argument, dict):
        return {name: _filled_in(item, case, tensors) for name, item in argument.items()}
    if isinstance(argument, list):
        return [_filled_in(item, case, tensors) for item in argument]
    return argument


def _operand(case: Case, tensors: Tensors, name: str) -> Any:
    """A gradient belongs to the value before the call, and Paddle refuses to write to a leaf."""
    tensor = tensors[name]
    is_copied = name in overwritten_inputs(case) and not tensor.stop_gradient
    return paddle.assign(tensor) if is_copied else tensor


def given_arguments(case: Case) -> dict[str, Any]:
    """The case's inputs and attributes by name, with dtype attributes as NumPy's dtypes."""
    known = definition(case.op_type)
    given: dict[str, Any] = {
        slot: InputArgument(slot, as_list=not isinstance(members, str))
        for slot, members in case.inputs.members.items()
    }
    for name, value in case.attrs.items():
        if value is not None:
            is_dtype = is_paddle_dtype(value)
            is_dtype |= known is not None and name in known.dtype_attrs
            given[name] = read_dtype(value) if is_dtype else value
    return given


def signature_of(function: Any) -> inspect.Signature:
    """A function written in C++, such as `PyLayer.apply`, may not say what it takes."""
    if inspect.isbuiltin(function) and not getattr(function, "__text_signature__", None):
        return inspect.signature(lambda *arguments, **keywords: None)
    return inspect.signature(function)


def takes_out(function: Any) -> bool:
    return inspect.isroutine(function) and "out" in signature_of(function).parameters
