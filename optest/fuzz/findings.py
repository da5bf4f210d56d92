"""A finding: a shrunk input that fails, as a sample for its case and as a script."""

import hashlib
import math
import pickle
import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from optest.dtypes import Array, as_double, is_inexact
from optest.fuzz.candidates import Candidate
from optest.fuzz.knowledge import Known
from optest.fuzz.running import CandidateRunner, Task
from optest.records import Record
from optest.repro.trial import Draft, best_of
from optest.results.text import first_line, printable
from optest.script import listed, number, quoted
from optest.spec.registry import Entry
from optest.spec.samples import Sample, drawn_shapes, shape_of, tensors_of, with_tensors
from optest.spec.traits import Traits


@dataclass(frozen=True)
class Finding:
    location: str  # of the case, as pytest takes it
    records: Sequence[Record]  # of one check, on each path that fails
    sample: str  # Python, to paste among the case's samples
    elements: int
    seed: int  # of the round
    traits: Traits
    known: Known  # by which its repeats are told
    script: Draft | None
    trouble: str  # why the script does not show it

    @classmethod
    def of(
        cls,
        target: Entry,
        runner: CandidateRunner,
        task: Task,
        records: Sequence[Record],
        traits: Traits,
        any_values: bool,
        seed: int,
    ) -> "Finding":
        sample = describe(target, task.candidate, with_values=not any_values)
        shapes = map(shape_of, tensors_of(task.candidate.item.sample).values())
        known = Known.of_finding(target, records, traits)
        script = _script(runner, task, max(records, key=lambda each: each.path == "eager"))
        elements = sum(map(math.prod, shapes))
        return cls(target.spec.id, records, sample, elements, seed, traits, known, *script)

    @property
    def headline(self) -> str:
        first, paths = self.records[0], ", ".join(each.path for each in self.records)
        check = first.check + first.variant_suffix
        return f"{first.op}: {check} on {paths}: {first_line(first.reason)}"

    @property
    def file_name(self) -> str:
        first = self.records[0]
        stem = re.sub(r"\W+", "_", f"{first.op[:40]}_{first.check}", flags=re.ASCII)
        return f"{stem}-{hashlib.sha256(f'{first.test}{self.sample}'.encode()).hexdigest()[:6]}.py"

    def write(self, folder: Path, notes: Sequence[str]) -> Path:
        """The notes join the comment at the script's top. With no script, they stand alone."""
        script = self.script or Draft(f"#\n#\n# {printable(self.headline)}\n\n", {}, (), False)
        header, _, code = script.text.partition("\n\n")
        comments = [f"# {printable(' '.join(each.split()))}" for each in notes]
        text = "\n".join([header, "#", *comments, "", code])
        replace(script, text=text).write(path := folder / self.file_name)
        return path


def describe(target: Entry, candidate: Candidate, with_values: bool = False) -> str:
    """The candidate as it is written among `samples`."""
    item, spec = candidate.item, target.spec
    sample, rules = item.sample, spec.rules
    if callable(rules.prepare):  # it is called on a sample's arrays too
        spec = replace(spec, rules=replace(rules, prepare={}))
    arrays = tensors_of(Sample(spec.inputs_of(item)))
    fixed = [slot for slot in drawn_shapes(sample) if with_values or slot in sample._dtypes]
    sample = with_tensors(sample, {s: arrays[s] for s in fixed if arrays[s].size})
    pairs = (f"{quoted(name)}: {_source(each)}" for name, each in sample.arguments.items())
    arguments, options = f"{{{', '.join(pairs)}}}", []
    if item.dtype != spec.main_dtype:
        options.append(f"dtype={quoted(item.dtype.name)}")
    data = dict.fromkeys(slot.name for slot in rules.data_slots(item.sample))
    if frozen := data if item.aim == "output" and with_values else sample.no_gradient:
        options.append(f"no_gradient={listed(map(quoted, frozen))}")
    if sample.since:
        options.append(f"since={quoted(sample.since)}")
    return f"Sample({', '.join([arguments, *options])})" if options else arguments


def _source(value: Any) -> str:
    if isinstance(value, np.ndarray):
        return _array(value)
    if isinstance(value, list):
        return listed(map(_source, value))
    if isinstance(value, tuple):
        return f"({', '.join(map(_source, value))}{',' * (len(value) == 1)})"
    if isinstance(value, float | complex | np.number):
        return number(value)
    if isinstance(value, str | np.dtype):
        return quoted(value) if isinstance(value, str) else f"np.{value!r}"
    return str(getattr(value, "__name__", repr(value)))


def _array(array: Array) -> str:
    """A real one is written as float64, which takes the sample's dtype."""
    is_real = is_inexact(array.dtype) and array.dtype.kind != "c"
    members = array if array.dtype in (np.float16, np.float32) or not is_real else as_double(array)

    def nested(part: Any) -> str:
        return listed(map(nested, part)) if np.ndim(part) else number(part[()])

    dtype = "" if is_real else f", {quoted(array.dtype.name)}"
    return f"np.array({nested(members)}{dtype})"


def _script(runner: CandidateRunner, task: Task, record: Record) -> tuple[Draft | None, str]:
    with tempfile.TemporaryDirectory(prefix="optest-") as folder:
        file = Path(folder, "drafts")
        runner.verdict(replace(task, wanted=(file, record)))
        found = pickle.loads(file.read_bytes()) if file.exists() else "it did not fail again"
    return (None, found) if isinstance(found, str) else best_of(found, varies=False)
