"""A finding: a shrunk input that fails, as a sample for its case and as a script."""

import hashlib
import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from optest.defects.known import Rule
from optest.fuzz.running import Task
from optest.generate.witness import as_a_sample, written
from optest.records import Record
from optest.repro.sweeps import script_of
from optest.repro.trial import Draft
from optest.results.text import first_line, printable
from optest.spec.drawing import ordinary
from optest.spec.registry import Entry
from optest.spec.samples import shape_of, tensors_of


@dataclass(frozen=True)
class Finding:
    location: str  # of the case, as pytest takes it. A program has none, and no sample
    records: Sequence[Record]  # of one check, on each path that fails
    sample: str  # Python, to paste among the case's samples
    elements: int
    seed: int  # of the round
    rule: Rule  # by which its repeats are told
    witness: str  # for a list
    script: Draft | None
    trouble: str  # why the script does not show it
    guilty_pass: str = ""
    calls: str = ""  # the pattern of a program

    @classmethod
    def of(
        cls,
        target: Entry,
        task: Task,
        records: Sequence[Record],
        rule: Rule,
        any_values: bool,
        seed: int,
    ) -> "Finding":
        item = task.candidate.item
        sample = as_a_sample(target.spec, item, has_values=not any_values)
        shapes = map(shape_of, tensors_of(item.sample).values())
        record = max(records, key=lambda each: each.path == "eager")
        settings = replace(task.settings, seed=task.candidate.seed)
        script = script_of(target, item, record, settings)
        try:
            witness = written(target.spec, replace(item, fill=ordinary) if any_values else item)
        except ValueError as why:  # the finding must not be lost over it
            witness = f"none, since {why}"
        elements = sum(map(math.prod, shapes))
        return cls(target.spec.id, records, sample, elements, seed, rule, witness, *script)

    @property
    def headline(self) -> str:
        first, paths = self.records[0], ", ".join(each.path for each in self.records)
        check = first.check + first.variant_suffix
        return f"{first.op}: {check} on {paths}: {first_line(first.reason)}"

    @property
    def trigger(self) -> str:
        """Empty if its symptom alone tells the repeats of a single call."""
        return self.rule.when or self.calls

    @property
    def file_name(self) -> str:
        first = self.records[0]
        stem = re.sub(r"\W+", "_", f"{first.op[:40]}_{first.check}", flags=re.ASCII)
        call = f"{first.test}{self.sample or self.witness}"
        return f"{stem}-{hashlib.sha256(call.encode()).hexdigest()[:6]}.py"

    def write(self, folder: Path, notes: Sequence[str]) -> Path:
        """The notes join the comment at the script's top. With no script, they stand alone."""
        script = self.script or Draft(f"#\n#\n# {printable(self.headline)}\n\n", {}, ())
        header, _, code = script.text.partition("\n\n")
        comments = [f"# {printable(' '.join(each.split()))}" for each in notes]
        text = "\n".join([header, "#", *comments, "", code])
        replace(script, text=text).write(path := folder / self.file_name)
        return path
