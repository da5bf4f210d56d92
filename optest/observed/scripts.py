"""The script of a finding. It has made-up values, unless the user lets it have the real ones."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import ROUND_DOWN, Context
from pathlib import Path

import numpy as np

from optest.defects import Lists
from optest.dtypes import is_inexact
from optest.engine.sandboxed import can_use_a_sandbox
from optest.errors import CaseError
from optest.generate import witness
from optest.records import Record, file_of
from optest.repro.rerun import Written, keep, script_paths
from optest.repro.sweeps import script_of, smallest
from optest.results.results import Shard
from optest.settings import Settings
from optest.spec.registry import Entry, Registry
from optest.spec.samples import Sample, tensors_of, with_tensors
from optest.spec.specification import Item
from optest.spec.specified_call import SpecifiedCall
from optest.suite import shipped_root
from optest.summaries import TensorSummary, summary_in

NEEDS_VALUES = "made-up values do not show it. --with-values lets the script have yours"
MAX_SIZES = 8  # a list of so many integers is taken for sizes or axes, and not for data


def witness_of(call: SpecifiedCall) -> str:
    """The call with shapes in the place of the user's data, after the file of its sweep."""
    spec, sample = call.spec, call.sample
    indices = spec.rules.takes.indices
    shapes = {
        slot: array.shape
        for slot, array in tensors_of(sample).items()
        if is_inexact(array.dtype)
        or slot.name in indices
        or array.ndim > (array.dtype != call.dtype)  # a list in the call's own dtype is its data
        or array.size > MAX_SIZES
    }
    sample = with_tensors(sample, shapes)
    # The data follow the item's dtype, as in a sample. An index has its own.
    own = {s: d for s, d in sample._dtypes.items() if d != call.dtype or s.name in indices}
    sample = replace(sample, _dtypes=own, no_gradient=call.no_gradient)
    with suppress(ValueError):  # an argument is no data
        text = witness.written(spec, spec.item("witness", sample, "", dtype=call.dtype))
        return f"{spec.id.rpartition('::')[0]}::{text}"
    return ""


def write_scripts(
    records: Sequence[Record], shard: Shard, lists: Lists, folder: Path, names: Mapping[Record, str]
) -> Iterator[Written]:
    """For `optest repro`. It needs only the results, and neither the model nor the script."""
    run, witnesses = shard.run, {each.test: each.witness for each in shard.tests}
    settings = Settings(lists, "all", run.paths, run.place, seed=run.seed)
    files = (Path(file_of(each)) for each in sorted({*witnesses.values()}))
    own = (each for each in files if each.is_file() and not (shipped_root() / each).is_file())
    registry = Registry(*own)
    for record, path in zip(records, script_paths(records, folder, names), strict=True):
        yield write_script(registry, settings, record, witnesses.get(record.test, ""), path)


def write_script(
    registry: Registry,
    settings: Settings,
    record: Record,
    text: str,
    path: Path,
    values: Sample | None = None,
) -> Written:
    """Shrink the call that `text` is the witness of, and write a script that shows the failure."""
    if not can_use_a_sandbox(settings):
        return Written(record, None, "the device does not survive the forks that shrink a call")
    if not (entry := _entry_of(registry, record, text)):
        return Written(record, None, "the results do not say how to make its call again")
    try:
        item = witness.read(entry.spec, text.partition("::")[2])
    except ValueError as why:
        return Written(record, None, str(why))
    item = replace(item, edge="sample", frozen=_frozen_slots(record))
    tries = [item, _with_values_like(item, record)]
    tries += [replace(item, sample=replace(values, _is_prepared=True))] if values else []
    for each in tries:
        with suppress(CaseError):
            if found := smallest(entry, each, record, settings):
                draft, trouble = script_of(entry, *found, settings)
                return (
                    keep(draft, trouble, record, path) if draft else Written(record, None, trouble)
                )
    return Written(record, None, "it did not fail again" if values else NEEDS_VALUES)


def _entry_of(registry: Registry, record: Record, text: str) -> Entry | None:
    entries = registry.entries(record.op) if text else []
    return next((each for each in entries if text.startswith(f"{each.spec.id}(")), None)


def _tensors_in(record: Record) -> dict[str, list[TensorSummary]]:
    inputs = summary_in(record.call).inputs if record.call else {}
    return {slot: each if isinstance(each, list) else [each] for slot, each in inputs.items()}


def _frozen_slots(record: Record) -> tuple[str, ...]:
    frozen = summary_in(record.call).frozen if record.call else []
    return tuple(s for s, its in _tensors_in(record).items() if any(t.name in frozen for t in its))


def _with_values_like(item: Item, record: Record) -> Item:
    """Values of about the same range and with the same special ones, as the record has them."""
    rng, summaries, arrays = np.random.default_rng(0), _tensors_in(record), {}
    for slot, shape in tensors_of(item.sample).items():
        members = summaries.get(slot.name, [])[slot.member or 0 :]
        if isinstance(shape, tuple) and members:
            like = members[0]
            low, high = _roughly(like.min or 0), _roughly(like.max or 0)
            shares = rng.random(shape)
            array = np.array(low * shares + high * (1 - shares))
            special = np.array([*map(float, like.holds), low, high])[: array.size]
            array.flat[: special.size] = special
            array.flat[array.size - like.ties :] = array.flat[:1]
            arrays[slot] = array.astype(like.dtype)
    return replace(item, sample=replace(with_tensors(item.sample, arrays), _is_prepared=True))


def _roughly(bound: float) -> float:
    """A bound is one of the user's values. It is cut towards zero, so that an index stays valid."""
    return float(Context(prec=2, rounding=ROUND_DOWN).create_decimal(str(bound)))
