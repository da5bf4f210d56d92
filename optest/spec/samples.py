"""A sample: an operator's arguments, with shapes in the place of the tensors that are drawn."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from optest.records import DTYPES
from optest.sparse import Storage
from optest.spec.patterns import Shape


class Slot(NamedTuple):
    """One tensor among the arguments."""

    name: str
    member: int | None = None  # its place in a variadic input

    def __str__(self) -> str:
        return self.name if self.member is None else f"{self.name}{self.member}"


def is_shape(argument: object) -> bool:
    return isinstance(argument, tuple) and all(type(size) is int for size in argument)


def has_lod(argument: object) -> bool:
    """Whether it is a pair of a tensor and the lengths of its sequences."""
    return (
        isinstance(argument, tuple)
        and len(argument) == 2
        and (is_shape(argument[0]) or isinstance(argument[0], np.ndarray))
        and isinstance(argument[1], list)
        and all(isinstance(level, list) for level in argument[1])
    )


def storage_of(argument: object) -> Storage | None:
    """If it is a sparse tensor, which is a pair of a dense one and this."""
    is_two = isinstance(argument, tuple) and len(argument) == 2
    return second if is_two and isinstance(second := argument[1], Storage) else None  # type: ignore[index]


def is_pair(argument: object) -> bool:
    return has_lod(argument) or bool(storage_of(argument))


def is_tensor(argument: object) -> bool:
    """A shape or an array, with or without its LoD or storage, or a list of those."""
    if isinstance(argument, list):
        return bool(argument) and all(map(_is_one_tensor, argument))
    return _is_one_tensor(argument)


def _is_one_tensor(argument: object) -> bool:
    if isinstance(argument, tuple):
        return is_shape(argument) or is_pair(argument)
    return isinstance(argument, np.ndarray)


def shape_of(tensor: Any) -> Shape:
    shape: Shape = getattr(tensor, "shape", tensor)
    return shape


@dataclass(frozen=True)
class Sample:
    """A sample that needs more than its arguments. See docs/cases.md."""

    arguments: Mapping[str, Any]
    name: str = ""  # for its id, in the place of the arguments
    dtype: str = ""
    no_gradient: Collection[str] = ()
    since: str = ""

    # What follows is not part of the public surface.

    _dtypes: Mapping[Slot, Any] = field(default_factory=dict)  # of arrays that became shapes
    _is_prepared: bool = False  # a function `prepare` has made its arrays, and is not called again


def attrs_of(sample: Sample) -> dict[str, Any]:
    return {name: value for name, value in sample.arguments.items() if not is_tensor(value)}


def dtypes_in(sample: Sample) -> dict[str, str]:
    """The attributes that name a dtype. Each is made for the dtype of its sample."""
    attrs = attrs_of(sample)
    return {n: show(each) for n, each in attrs.items() if "dtype" in n or show(each) in DTYPES}


def tensors_of(sample: Sample) -> dict[Slot, Any]:
    """Each is a shape or an array, without its LoD or storage."""
    return {slot: each[0] if is_pair(each) else each for slot, each in _members(sample)}


def drawn_shapes(sample: Sample) -> dict[Slot, Shape]:
    return {slot: each for slot, each in tensors_of(sample).items() if is_shape(each)}


def slots_with_lod(sample: Sample) -> list[Slot]:
    return [slot for slot, each in _members(sample) if has_lod(each)]


def storages_of(sample: Sample) -> dict[Slot, Storage]:
    return {slot: storage for slot, each in _members(sample) if (storage := storage_of(each))}


def formats_of(sample: Sample) -> list[str]:
    return [getattr(storage_of(each), "format", "dense") for _, each in _members(sample)]


def with_storages(sample: Sample, storages: Mapping[Slot, Storage]) -> Sample:
    tensors = tensors_of(sample)
    return with_tensors(sample, {slot: (tensors[slot], each) for slot, each in storages.items()})


def with_arguments(sample: Sample, changes: Mapping[str, Any]) -> Sample:
    return replace(sample, arguments={**sample.arguments, **changes}, name="")


def with_tensors(sample: Sample, tensors: Mapping[Slot, Any]) -> Sample:
    """Each keeps its LoD or storage. An array that becomes a shape keeps its dtype."""
    arguments, dtypes, before = dict(sample.arguments), dict(sample._dtypes), dict(_members(sample))
    for slot, tensor in tensors.items():
        old, *kept = before[slot] if is_pair(before[slot]) else [before[slot]]
        if isinstance(old, np.ndarray) and old.dtype != np.float64:
            dtypes[slot] = old.dtype
        new = (tensor, *kept) if kept and not is_pair(tensor) else tensor
        if slot.member is None:
            arguments[slot.name] = new
        else:
            members = enumerate(arguments[slot.name])
            arguments[slot.name] = [new if at == slot.member else each for at, each in members]
    return replace(sample, arguments=arguments, name="", _dtypes=dtypes)


def label(sample: Sample) -> str:
    named = sample.arguments.items()
    words = (show(each) if is_tensor(each) else f"{name}={show(each)}" for name, each in named)
    return sample.name or "-".join(words)


def show(value: Any) -> str:
    if isinstance(value, list):
        return ",".join(map(show, value)) or "none"
    if has_lod(value):
        return f"{show(value[0])}-lod={show(value[1])}"
    if storage := storage_of(value):
        words = (
            each if isinstance(each, str) else f"{n}={each}"
            for n, each in options_of(value).items()
        )
        return "-".join([storage.format, show(value[0]), *words])
    if is_tensor(value):
        return "x".join(map(str, shape_of(value))) or "scalar"
    return value.__name__ if isinstance(value, FunctionType) else str(value)  # with no address


def options_of(sparse: tuple[Any, Storage]) -> dict[str, Any]:
    """The keywords of the call of `coo` or the like that makes it."""
    data, storage = sparse
    usual = Storage(storage.format, "some" if isinstance(data, tuple) else "")
    return {n: each for n, each in vars(storage).items() if str(each) != str(getattr(usual, n))}


def _members(sample: Sample) -> Iterator[tuple[Slot, Any]]:
    for name, value in sample.arguments.items():
        if _is_one_tensor(value):
            yield Slot(name), value
        elif is_tensor(value):
            yield from ((Slot(name, at), each) for at, each in enumerate(value))
