"""A concrete call, as `_C_ops` or PIR makes it, and whether a specification accepts it."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from optest.dtypes import Array, DType, is_inexact
from optest.errors import CaseError, hint
from optest.records import DOUBLE, DTYPES
from optest.runtime import recorded
from optest.runtime.binding.operator_call import Correspondence, correspondence
from optest.runtime.kernels import registered_dtypes
from optest.runtime.tensors import read_dtype
from optest.spec.layout import Layout
from optest.spec.patterns import Misfit
from optest.spec.placeholders import with_drawn_values
from optest.spec.samples import Sample, attrs_of, dtypes_in, is_tensor, shape_of, show, tensors_of
from optest.spec.specification import BrokenReference, Specification
from optest.spec.specified_call import SpecifiedCall
from optest.spec.traits import why_not_defined, why_not_valid

CHANNELS_LAST = ("NLC", "NWC", "NHWC", "NDHWC")
HALVES = ("float16", "bfloat16")
ONE_NUMBER = {"": (), "1": (1,)}  # the shapes of these patterns


class NotAccepted(Exception):
    """No specification can say what the call should return. The message says why."""


@dataclass(frozen=True)
class Call:
    """An operator by its modern name, with its arguments by theirs. Tensors are NumPy arrays."""

    op: str
    arguments: Mapping[str, Any]
    frozen: Collection[str] = ()  # the inputs whose gradient is not wanted
    seed: int | None = None  # with one, only the arrays' shapes count, and valid values are drawn

    def __post_init__(self) -> None:
        for name in sorted({*self.frozen} - self.arguments.keys()):
            raise ValueError(f"frozen has {name!r}. {hint(name, self.arguments)}")

    @classmethod
    def of_c_ops(cls, name: str, /, *arguments: Any, **keywords: Any) -> "Call":
        """The call `paddle._C_ops.NAME(*arguments, **keywords)`, with copies of its tensors."""
        return cls(*recorded.eager_call(name, arguments, keywords))

    @classmethod
    def of_pir(cls, operation: Any, array_of: Callable[[Any], Array]) -> "Call":
        """An operator of a PIR program. `array_of` gives the contents of each of its operands."""
        return cls(*recorded.pir_call(operation, array_of))


Adapt = Callable[[SpecifiedCall], SpecifiedCall]


def accept(
    spec: Specification, call: Call, adapt: Adapt | None = None, answered: bool = True
) -> SpecifiedCall:
    """The call in the specification's own terms. Raises `NotAccepted`.

    `adapt` may put another call in its place, such as a smaller one, before the reference runs.
    If it need not be `answered`, the reference does not run.
    """
    refusals = []
    for names in _correspondences(spec):
        try:
            specified = _specified(spec, _in_its_names(spec, call, names), call, names)
            if not answered:
                _require_the_asked_dtype(specified, call, names, {specified.dtype})
                return specified
            specified = _answered(adapt(specified) if adapt else specified)
            results = {each.array.dtype for each in specified.case.outputs.values.values()}
            _require_the_asked_dtype(specified, call, names, results)
            return specified
        except BrokenReference:
            raise
        except (NotAccepted, CaseError) as refusal:
            refusals.append(str(refusal))
    raise NotAccepted(next(iter(refusals), "its samples are no calls of a modern function"))


@cache
def _correspondences(spec: Specification) -> list[Correspondence]:
    """A legacy operator's arguments stand for other modern ones in different calls."""
    found = []
    for sample in spec.samples:
        item = spec.item("sample", sample)
        call = SpecifiedCall(
            spec, spec.inputs_of(item), spec.rules.attrs(sample, item.dtype), item.dtype
        )
        names = correspondence(replace(call, since=sample.since).case_stating())
        if names and names not in found:
            found.append(names)
    return found


@cache
def _stated_by(spec: Specification) -> set[str]:
    named = {name for sample in spec.samples for name in sample.arguments}
    return named | {*spec.rules.takes.values, *spec.rules.takes.dtypes}


def _in_its_names(spec: Specification, call: Call, names: Correspondence) -> dict[str, Any]:
    """What is left at its default is left out, unless the specification always states it."""
    stated = _stated_by(spec)
    for modern in sorted(call.arguments.keys() - names.parameters.keys()):
        if names.parameters:
            raise NotAccepted(f"{call.op} has no argument {modern!r}")
    arguments, asked = {}, None
    for modern in names.parameters or {**call.arguments, **names.defaults}:
        value, own = names.value_of(modern, call.arguments), names.own.get(modern, modern)
        is_always_stated = all(each.arguments.get(own) is not None for each in spec.samples)
        is_always_stated |= own in spec.rules.takes.dtypes and isinstance(value, np.dtype)
        if names.is_default(modern, value) and not (is_always_stated and value is not None):
            continue
        if own not in stated and isinstance(value, np.dtype):
            asked = value  # `_require_the_asked_dtype` looks at it
            continue
        if own not in stated and isinstance(value, np.ndarray) and not value.size:
            continue  # PIR has an empty tensor for a state that is yet to be made
        if own not in stated:
            raise NotAccepted(f"no sample sets {own!r}, and the call does")
        arguments[own] = _as_the_samples_have_it(spec, own, value)
    inputs = spec.rules.takes.inputs
    if asked and inputs and all(each.shape in ONE_NUMBER for each in inputs.values()):
        arguments |= {name: arguments[name].astype(asked) for name in inputs}  # as for `arange`
    if arguments.get("dim") == [] and "reduce_all" in stated:  # the legacy word for all axes
        arguments = {n: each for n, each in arguments.items() if n != "dim"} | {"reduce_all": True}
    return arguments


def _as_the_samples_have_it(spec: Specification, name: str, value: Any) -> Any:
    """A number may come as a tensor, one axis as a list of one, and a dtype as an object."""
    seen = [s.arguments[name] for s in spec.samples if s.arguments.get(name) is not None]
    is_an_input = any(map(is_tensor, seen)) or name in spec.rules.takes.inputs
    if is_an_input and not spec.op_type and not is_tensor(value):  # it would take another route
        if all(map(is_tensor, seen)):
            raise NotAccepted(f"every sample has a tensor for {name!r}, and the call has not")
    elif is_an_input:
        value = value if is_tensor(value) else np.asarray(value)
        pattern = getattr(spec.rules.takes.inputs.get(name), "shape", "any")
        is_one_number = pattern in ONE_NUMBER and shape_of(value) in ONE_NUMBER.values()
        is_new = is_one_number and shape_of(value) not in map(shape_of, seen)
        return value.reshape(ONE_NUMBER[pattern]) if is_new else value
    value = recorded.as_plain(value)
    if isinstance(value, np.dtype) and any(isinstance(each, str) for each in seen):
        return value.name
    if isinstance(value, float) and seen and all(isinstance(each, str) for each in seen):
        return repr(value)  # as the tolerances of `isclose` are
    if not spec.op_type and name not in spec.rules.takes.axes_among({name: value}):
        return value  # a Python function gets what its caller gave
    is_list, are_lists = isinstance(value, list), {isinstance(each, list) for each in seen}
    if are_lists == {True} and not is_list:
        return [value]
    value = value[0] if are_lists == {False} and is_list and len(value) == 1 else value
    is_a_count = seen and all(type(each) is int for each in seen)  # PIR has floats for these
    return int(value) if is_a_count and isinstance(value, float) and value.is_integer() else value


def _specified(
    spec: Specification, arguments: Mapping[str, Any], call: Call, names: Correspondence
) -> SpecifiedCall:
    sample = Sample({**dict.fromkeys(_inputs_in_order(spec, arguments)), **arguments})
    dtype = _dtype_of(spec, sample)
    sample = sample if call.seed is None else with_drawn_values(spec, sample, dtype, call.seed)
    inputs = {name: sample.arguments[name] for name in _inputs_in_order(spec, arguments)}
    attrs = {name: each for name, each in arguments.items() if name not in inputs}
    attrs = dict.fromkeys(spec.rules.takes.dtypes, dtype) | _implied(spec, attrs) | attrs
    if spec.op_type and is_inexact(dtype) and dtype.name not in DOUBLE:
        attrs = {name: in_float32(each) for name, each in attrs.items()}
    for why in (
        *_unknown_choices(spec, attrs),
        *_mixed_dtypes(spec, sample),
        *_misfits(spec, sample),
    ):
        raise NotAccepted(why)
    if why := why_not_defined(spec, inputs, attrs, dtype):
        raise NotAccepted(f"its result is not defined: {why}")
    frozen = {names.own.get(name, name) for name in call.frozen}
    return SpecifiedCall(spec, inputs, attrs, dtype, spec.frozen_with(attrs), frozen=frozen)


def _answered(specified: SpecifiedCall) -> SpecifiedCall:
    _ = specified.case  # the reference may yet refuse it
    if not is_inexact(specified.dtype) and specified.divides_by_zero:
        raise NotAccepted("it divides an integer by zero")
    return specified


def in_float32(value: Any) -> Any:
    """As the kernel has it. Adam's 1 - 0.999 then differs in the fifth digit."""
    if isinstance(value, list):
        return list(map(in_float32, value))
    fits = isinstance(value, float) and abs(value) <= np.finfo(np.float32).max
    return float(np.float32(value)) if fits else value


def _implied(spec: Specification, attrs: Mapping[str, Any]) -> dict[str, Any]:
    """The attributes that every sample sets, and that follow from the others."""
    takes = spec.rules.takes
    always = (n for n in takes.values if all(n in each.arguments for each in spec.samples))
    values = {n: takes.values_of(n, attrs) for n in always if callable(takes.values[n])}
    return {name: each[0] for name, each in values.items() if each and len(each) == 1}


def _require_the_asked_dtype(
    specified: SpecifiedCall, call: Call, names: Correspondence, results: set[DType]
) -> None:
    """A dtype that no sample sets changes nothing if the data and a result have it anyway."""
    for modern, value in call.arguments.items():
        own = names.own.get(modern, modern)
        is_unknown = isinstance(value, np.dtype) and own not in _stated_by(specified.spec)
        is_idle = is_unknown and value == specified.dtype and value in results
        if is_unknown and not is_idle and not names.is_default(modern, value):
            raise NotAccepted(f"no sample sets {own!r}, and the call does")


def _inputs_in_order(spec: Specification, arguments: Mapping[str, Any]) -> list[str]:
    """The reference takes them by position, as a sample with the same inputs has them."""
    given = {name for name, value in arguments.items() if is_tensor(value)}
    optional = {name for name, each in spec.rules.takes.inputs.items() if each.optional}
    for sample in spec.samples:
        order = list(spec.rules.inputs_among(sample))
        needed = {slot.name for slot in tensors_of(sample)} - optional
        if needed <= given <= {*order}:
            return order
    raise NotAccepted(f"no sample has just the inputs {', '.join(sorted(given)) or 'none'}")


def _dtype_of(spec: Specification, sample: Sample) -> DType:
    """That of the attribute which follows an item's dtype, or else of the first such input."""
    tensors, declared = tensors_of(sample), spec.rules.takes.dtypes
    drawn = {slot.name for each in spec.samples for slot in spec.rules.data_slots(each)}
    fixed = (pair for each in spec.samples for pair in tensors_of(each).items())
    drawn |= {slot.name for slot, each in fixed if getattr(each, "dtype", None) == np.float64}
    dtypes = [np.dtype(sample.arguments[name]) for name in declared if name in sample.arguments]
    dtypes += (each.dtype for slot, each in tensors.items() if slot.name in drawn)
    dtype: DType = next(iter(dtypes), spec.main_dtype)
    taken = {*spec.dtypes, *(each.dtype for each in spec.samples)}
    if spec.op_type and "float32" in taken:  # another build may have a kernel for these
        taken |= {*HALVES} - registered_dtypes(spec.op_type)
    if dtype.name not in taken:
        raise NotAccepted(f"it does not take {dtype.name}")
    named = (np.dtype(name) for name in dtypes_in(sample).values() if name in DTYPES)
    return dtype if is_inexact(dtype) else next(filter(is_inexact, named), dtype)


def _mixed_dtypes(spec: Specification, sample: Sample) -> Iterator[str]:
    """The inputs that a sweep draws have one dtype, so it does not say how two are promoted."""

    def dtypes_of(each: Sample) -> set[str]:
        tensors = (tensor for slot, tensor in tensors_of(each).items() if slot.name in drawn)
        return {tensor.dtype.name for tensor in tensors if isinstance(tensor, np.ndarray)}

    drawn = {slot.name for slot in spec.rules.data_slots(spec.first)}
    stated = {name for each in spec.samples for name in dtypes_of(each)} - {"float64"}
    if len(mixed := dtypes_of(sample)) > 1 and not stated:
        yield f"no sample mixes dtypes, and the call has {', '.join(sorted(mixed))}"


def _unknown_choices(spec: Specification, attrs: Mapping[str, Any]) -> Iterator[str]:
    """A reference could take a word, a flag or a dtype that it does not know for another one."""
    takes = spec.rules.takes
    for name in attrs.keys() - {*takes.dtypes, *takes.numbers}:
        value, known = attrs[name], [s.arguments[name] for s in spec.samples if name in s.arguments]
        is_word = isinstance(value, str) and value.replace("_", "").isalnum()  # not an equation
        if is_word or isinstance(value, bool | np.dtype) or value == []:
            known += takes.values_of(name, {}) or ()
            if isinstance(value, np.dtype):
                known = list(map(read_dtype, filter(None, known)))
            if show(value) not in map(show, known):
                yield f"it does not take {name}={show(value)}"


def _misfits(spec: Specification, sample: Sample) -> Iterator[str]:
    # The patterns have the channels first. They say nothing if a sample has another form.
    has_channels_last = any(each in CHANNELS_LAST for each in map(show, attrs_of(sample).values()))
    if spec.rules.takes.inputs and len(spec.layouts) == len(spec.samples) and not has_channels_last:
        try:
            layout = Layout.of(sample, spec.rules.takes)
        except Misfit as why:
            yield f"the shapes do not fit `takes`: {why}"
            return
        # Other declared sizes say only what is worth a try. With another rank, the meaning changes.
        for name in {term.length for term in layout.terms} - {"", *attrs_of(sample)}:
            allowed = spec.rules.takes.values_of(name, layout.known())
            if allowed is not None and layout.sizes[name] not in allowed:
                yield f"the shapes do not fit `takes`: {name} cannot be {layout.sizes[name]}"
    if outside := why_not_valid(spec, sample):
        yield outside
