"""The unusual ways in which a sparse input can be stored."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np

from optest.errors import CaseError
from optest.sparse import Storage
from optest.spec.samples import (
    Sample,
    drawn_shapes,
    formats_of,
    label,
    storages_of,
    with_storages,
)
from optest.spec.specification import Item, Refused, Specification

# By name: the inputs that change, and how.
CHANGES: dict[str, tuple[slice, dict[str, Any]]] = {
    "nothing": (slice(None), {"stored": "nothing"}),
    "empty-rows": (slice(None), {"stored": "empty-rows"}),
    "unsorted": (slice(1), {"order": "unsorted"}),
    "repeated": (slice(1), {"order": "repeated"}),
    "other-pattern": (slice(1, None), {"stored": "others"}),
    "dense-axis": (slice(None), {"dense_axes": 1}),
    "empty-batch": (slice(None), {"stored": "empty-batch"}),
    "int32-indices": (slice(None), {"index_dtype": "int32"}),
    "all": (slice(None), {"stored": "all"}),
    "few": (slice(None), {"stored": "few"}),
    "nothing-in-others": (slice(1, None), {"stored": "nothing"}),
    "others-unsorted": (slice(1, None), {"order": "unsorted"}),
}
USUAL = list(CHANGES)[:7]


def usual_storages(spec: Specification) -> Iterator[Item]:
    """Each format has its own kernel."""
    return _items(spec, _first_of_each_format(spec), USUAL)


def every_storage(spec: Specification) -> Iterator[Item]:
    yield from _items(spec, spec.samples, CHANGES)
    for sample, dtype in product(_first_of_each_format(spec)[1:], map(np.dtype, spec.dtypes)):
        if dtype != spec.main_dtype:
            yield spec.item("sparse", sample, f"{dtype.name}-{label(sample)}", dtype=dtype)


def changed(spec: Specification, sample: Sample, name: str) -> Sample | None:
    """None if that is no change, or gives no valid call."""
    (inputs, change), shapes = CHANGES[name], drawn_shapes(sample)
    storages = [(slot, each) for slot, each in storages_of(sample).items() if slot in shapes]
    try:
        new = {slot: replace(each, **change) for slot, each in storages[inputs]}
        ranks = [len(each.sparse_shape(shapes[slot])) for slot, each in new.items()]
    except (CaseError, ValueError):  # the format has no such tensor
        return None
    if repr(new) == repr(dict(storages[inputs])) or (name == "empty-batch" and min(ranks) < 3):
        return None
    sample = with_storages(sample, new)
    return None if isinstance(spec.results_of(sample), Refused) else sample


def plainer(sample: Sample) -> Iterator[Sample]:
    """For shrinking: the sample, with one thing about its storage as it usually is."""
    storages, usual = storages_of(sample), Storage("coo", "some")
    for name in ("order", "index_dtype", "dense_axes", "stored") if storages else ():
        change = {name: getattr(usual, name)}
        yield with_storages(sample, {s: replace(each, **change) for s, each in storages.items()})


def _first_of_each_format(spec: Specification) -> list[Sample]:
    first: dict[tuple[str, ...], Sample] = {}
    for sample in filter(storages_of, spec.samples):
        first.setdefault(tuple(formats_of(sample)), sample)
    return list(first.values())


def _items(spec: Specification, samples: Iterable[Sample], names: Iterable[str]) -> Iterator[Item]:
    for sample, name in product(filter(storages_of, samples), names):
        if varied := changed(spec, sample, name):
            yield spec.item("sparse", varied, f"{name}-{label(sample)}")
