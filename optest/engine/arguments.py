"""From what a test sets and passes to the engine's plain data. Mistakes become `CaseError`."""

import inspect
import math
import pkgutil
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any

import numpy as np

from optest.case import AbsentFunction, Api, Case, Slots, Values, as_list, parse_slots
from optest.dtypes import Array, is_inexact
from optest.errors import CaseError, hint
from optest.runtime.definitions import definition
from optest.runtime.places import place_name


class NamedArrays(list[Array]):
    """What a checker is given: the outputs in order, each of which is also found by name."""

    def __init__(self, values: Values, order: Iterable[str]) -> None:
        self._names = [name for name in order if name in values]
        super().__init__(values[name].array for name in self._names)

    def __contains__(self, name: object) -> bool:
        return name in self._names

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, str) and key not in self._names:
            raise LookupError(f"this path returns no {key!r}. {hint(key, self._names)}")
        return super().__getitem__(self._names.index(key) if isinstance(key, str) else key)


def read_case(test: object, place: object, seed: int) -> Case:
    op_type, attrs = getattr(test, "op_type", None) or "", getattr(test, "attrs", None) or {}
    api = read_api(test)
    if not isinstance(op_type, str):
        raise CaseError(f"op_type must be an operator's name, not {type(op_type).__name__}")
    if not op_type and api is None:
        raise CaseError("the case sets neither op_type nor python_api")
    if not isinstance(attrs, Mapping):
        raise CaseError(f"attrs must be a dict, not {type(attrs).__name__}")
    if not hasattr(test, "outputs"):
        raise CaseError("there is nothing to compare: the case does not set self.outputs")
    inputs = parse_slots(getattr(test, "inputs", None) or {}, "inputs")
    outputs = parse_slots(test.outputs, "outputs")
    return Case(op_type, inputs, outputs, dict(attrs), api, place=place_name(place), seed=seed)


def leave_unchecked(case: Case, no_check_set: Any) -> Case:
    """An output that the operator has may be named even if the case does not state it."""
    known = definition(case.op_type)
    unstated = (known.outputs.keys() if known else set()) - case.outputs.members.keys()
    names = [name for name in as_list(no_check_set) if name not in unstated]
    return replace(case, unchecked=frozenset(case.outputs.resolve(names, "no_check_set")))


def accounting_for_every_output(case: Case, reasons: Any, no_check_set: Any = None) -> Case:
    """From here on, an output that the case does not state needs one of these reasons."""
    if not isinstance(reasons, Mapping) or not all(
        isinstance(each, str) and each.strip() for each in reasons.values()
    ):
        raise CaseError("not_compared must be a dict that gives a reason for each output")
    reasons = dict.fromkeys(as_list(no_check_set), "it is in no_check_set") | dict(reasons)
    stated = {*case.outputs.members, *case.outputs.values}
    case = replace(case, not_compared={n: why for n, why in reasons.items() if n not in stated})
    if stated and (known := definition(case.op_type)):
        always = (n for n, slot in known.outputs.items() if not (slot.optional or slot.scratch))
        case.require_a_reason_for(name for name in always if name not in stated)
    return case


def differentiable(slots: Slots, names: Any, argument: str) -> list[str]:
    tensors = slots.resolve(names, argument)
    if not tensors:
        raise CaseError(f"there is nothing to compare: {argument} is empty")
    for name in tensors:
        if not is_inexact(dtype := slots.values[name].array.dtype):
            advice = hint(name, slots.inexact)
            raise CaseError(
                f"{argument}: {name!r} is {dtype.name}, which has no gradient. {advice}"
            )
    return tensors


def frozen_inputs(case: Case, no_grad_set: Any, wrt: Iterable[str]) -> list[str]:
    frozen = case.inputs.resolve(no_grad_set, "no_grad_set")
    if both := sorted(set(frozen) & set(wrt)):
        raise CaseError(f"{both[0]!r} is in both inputs_to_check and no_grad_set")
    return frozen


def stated_gradients(case: Case, given: Any) -> Any:
    if not callable(given):
        return given
    return lambda cotangents, outputs: given(
        NamedArrays(cotangents, cotangents), NamedArrays(outputs, case.outputs.values)
    )


def by_name(checker: Callable[[Any], object], case: Case) -> Callable[[Values], object]:
    return lambda values: checker(NamedArrays(values, case.outputs.values))


def tolerance(value: Any, argument: str, below: float = math.inf) -> float | None:
    """A tolerance so large that nothing could fail is refused."""
    if value is None:
        return None
    if not isinstance(value, Real) or not 0 <= float(value) < below:
        raise CaseError(f"{argument} must be a number from 0 to below {below:g}, not {value!r}")
    return float(value)


def pattern(text: Any, argument: str) -> str:
    try:
        return str(re.compile(text).pattern)
    except (re.error, TypeError) as error:
        raise CaseError(f"{argument} must be a regular expression: {error}") from None


def placeholder_outputs(test: object) -> dict[str, Any]:
    """For a call that should return nothing. A legacy program must still have an output."""
    known = definition(getattr(test, "op_type", ""))
    inputs = parse_slots(getattr(test, "inputs", None) or {}, "inputs").values.values()
    dtype = next((each.array.dtype for each in inputs), np.dtype("float32"))
    return {next(iter(known.outputs)) if known else "Out": np.zeros((), dtype)}


def plain_function(test: object, attribute: str) -> Callable[..., Any] | None:
    """`python_api = paddle.tanh` in a class body is no method, though Python binds it as one."""
    function: Callable[..., Any] | None = getattr(test, attribute, None)
    if function is not None and not callable(function):
        raise CaseError(f"{attribute} must be a function, not {type(function).__name__}")
    if inspect.ismethod(function) and function.__self__ is test:
        code = getattr(function.__func__, "__code__", None)
        if (
            code is None
            or code.co_varnames[:1] != ("self",)
            or function.__module__.startswith("paddle.")
        ):
            return function.__func__
    return function


def read_api(test: object) -> Api | None:
    path, returns = getattr(test, "python_api", None), getattr(test, "python_out_sig", None)
    function = _function_at(path) if isinstance(path, str) else plain_function(test, "python_api")
    return function and Api(function, tuple(as_list(returns)) if returns else None)


def _function_at(path: str) -> Callable[..., Any]:
    try:
        function: Callable[..., Any] = pkgutil.resolve_name(path)
    except (AttributeError, ImportError, ValueError):
        return AbsentFunction(path)
    if not callable(function):
        raise CaseError(f"python_api must name a function, and {path} is none")
    return function
