"""Operator by check by path by dtype, against the registry of the Paddle that ran."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property

from optest.engine.checks import CHECKS, check_names
from optest.engine.paths import PATHS, in_table_order, translating_paths
from optest.grouping import grouped
from optest.inventory import Operator, counted_under
from optest.records import WORST_FIRST, Record, Status, in_dtype_order
from optest.results.defects import GRADES, grade_of
from optest.results.gaps import WHY_NO_CASE
from optest.results.results import Results
from optest.results.rules import INEXACT
from optest.results.text import first_line

NEVER_TESTED = "never tested"
NEVER_MATCHED = "never matched"
_FUSES = re.compile(r"fuse|detect|(depthwise_conv|fc)_(onednn|mkldnn)")
STATES = (*WORST_FIRST, NEVER_TESTED)
CPU_ONLY = "only on the CPU"
PIR_STAGES = ("listed", "ready to promote", "failing", "untested")
NOT_COMPARED = ("unchecked", "off", "unsupported")
_LACKS = {  # by the field of an `Operator`
    "legacy": "it has no legacy definition",
    "gradient": "it has no gradient",
    "double_gradient": "it has no double gradient",
    "decomposition": "it has no decomposition rule",
    "onednn": "it has no oneDNN kernel",
    "in_place": "it has no in-place twin",
}

Column = tuple[str, str]  # a check and a path


@dataclass
class Cell:
    counts: Counter[Status] = field(default_factory=Counter)
    first: dict[str, Record] = field(default_factory=dict)  # of each status
    grades: set[tuple[bool, int]] = field(default_factory=set)  # see `grade`
    # Of what was not compared: each status, variant and reason, once.
    notes: dict[tuple[str, str, str], None] = field(default_factory=dict)

    @property
    def grade(self) -> str:
        """The worst. A variant that was not compared speaks only if nothing else does."""
        return GRADES[min(self.grades)[1]]

    def add(self, record: Record) -> None:
        self.counts[status := record.status] += 1
        self.first.setdefault(status, record)
        grade = grade_of(record)
        self.grades.add((bool(record.variant) and status in NOT_COMPARED, GRADES.index(grade)))
        if status in NOT_COMPARED:
            self.notes[grade, record.variant, first_line(record.reason)] = None


@dataclass
class Row:
    name: str
    operator: Operator | None  # None if the registry has none of that name
    cells: dict[Column, dict[str, Cell]] = field(default_factory=dict)  # and then by dtype
    other_group: str = ""  # why it has no operator
    works_unlisted: bool = False  # `translated` worked where it did not gate

    @property
    def group(self) -> str:
        return self.operator.group if self.operator else self.other_group

    @property
    def is_differentiable(self) -> bool:
        return bool(self.operator and self.operator.gradient) or self.has_passed("grad")

    def counts(self, columns: Iterable[Column]) -> Counter[Status]:
        total: Counter[Status] = Counter()
        for column in columns:
            for cell in self.cells.get(column, {}).values():
                total.update(cell.counts)
        return total

    def has_passed(self, check: str) -> bool:
        return self.counts(column for column in self.cells if column[0] == check)["passed"] > 0

    @property
    def compared_dtypes(self) -> set[str]:
        """A known failure has been compared too."""
        cells = (each for column, each in self.cells.items() if column[0] == "output")
        pairs = (pair for by_dtype in cells for pair in by_dtype.items())
        return {dtype for dtype, cell in pairs if cell.counts["passed"] or cell.counts["known"]}

    def state(self, *columns: Column) -> str:
        untried = NEVER_TESTED if NEVER_TESTED in map(self.untried, columns) else "unsupported"
        return worst(self.counts(columns)) or untried

    def by_dtype(self, column: Column) -> Iterator[tuple[str, str, Cell]]:
        """Dtype, state and cell, for those that ran and those that the kernel registers."""
        cells = self.cells.get(column, {})
        dtypes = {*cells, *self.registered_dtypes(column[0])}
        for dtype in in_dtype_order(dtypes):
            cell = cells.get(dtype) or Cell()
            yield dtype, worst(cell.counts) or self.untried(column), cell

    @property
    def pir_stage(self) -> str:
        counts = self.counts(each for each in self.cells if each[1] in translating_paths())
        works = counts["passed"] or counts["unchecked"]
        if counts["failed"] or counts["crashed"] or (counts["known"] and not works):
            return "failing"
        return "untested" if not works else "ready to promote" if self.works_unlisted else "listed"

    def registered_dtypes(self, check: str) -> set[str]:
        if self.operator is None:
            return set()
        if check in ("grad", "grad2"):
            return INEXACT.intersection(self.operator.gradient_dtypes or self.operator.dtypes)
        return set(self.operator.dtypes)

    def untried(self, column: Column) -> str:
        """The state where no check was made. The registry may say that none could be."""
        return "unsupported" if self._lack(column) else NEVER_TESTED

    def why_untried(self, column: Column) -> str:
        without_a_case = WHY_NO_CASE.get(self.name, "no case of this run is about the operator")
        return self._lack(column) or (
            "no test of this run does that" if self.cells else without_a_case
        )

    def _lack(self, column: Column) -> str:
        if self.other_group == CPU_ONLY:
            return "only the CPU has a kernel"
        lacking = (trait for trait in _needed_for(column) if self.operator and not self._has(trait))
        return next(map(_LACKS.__getitem__, sorted(lacking)), "")

    def _has(self, trait: str) -> bool:
        return (
            self.is_differentiable if trait == "gradient" else bool(getattr(self.operator, trait))
        )


@cache
def _needed_for(column: Column) -> set[str]:
    """The fields of an `Operator` that must be set, for the column to have anything to check."""
    paths = [path for path in PATHS if path.name == column[1]]
    checks = [c for c in CHECKS if c.name == column[0] and any(c.needs in p.offers for p in paths)]
    return {
        trait
        for check, path in zip(checks, paths, strict=False)  # the first entry speaks for the check
        for trait in (check.applies_if, path.needs.get("any", ""), path.needs.get(check.needs, ""))
    } - {""}


def worst(counts: Counter[Status]) -> str:
    return next((status for status in WORST_FIRST if counts[status]), "")


class Coverage:
    def __init__(self, results: Results, only_selected: bool = False) -> None:
        """With `only_selected`, an operator that no test of the run is about is left out."""
        self.results, self.only_selected = results, only_selected
        self._names, self._place = counted_under(results.inventory), results.run.place
        rows = {name: Row(name, operator) for name, operator in results.inventory.items()}
        rows |= {name: Row(name, None, other_group=CPU_ONLY) for name in results.run.cpu_only}
        for record in results.records:
            if (name := self.row_name(record)) not in rows:
                rows[name] = Row(name, None, other_group=_why_uncounted(record, results))
            _add(rows[name], record)
        # Of the kernels that are set apart, only those with a case get a row.
        always = () if only_selected else ("dense", CPU_ONLY)
        self.rows = [row for _, row in sorted(rows.items()) if row.cells or row.group in always]
        self.counted = [row for row in self.rows if row.group == "dense"]

    def row_name(self, record: Record) -> str:
        name = self._names.get(record.kernel) or record.kernel or record.op
        # The test may have named a place of its own.
        return name if record.place == self._place else f"{name} on {record.place}"

    @cached_property
    def columns(self) -> list[Column]:
        """Those that the two tables give for the usual paths, and any other that has a record."""
        found = {(check.name, p.name) for check in CHECKS for p in check.paths() if p.by_default}
        found |= {column for row in self.rows for column in row.cells}
        paths = in_table_order(sorted(path for _, path in found))
        checks = dict.fromkeys([*check_names(), *sorted(check for check, _ in found)])
        return [(check, path) for check in checks for path in paths if (check, path) in found]

    def covered(self, check: str) -> set[str]:
        """Only a comparison that came out right counts."""
        return {row.name for row in self.counted if row.has_passed(check)}

    @cached_property
    def totals(self) -> dict[str, tuple[int, int]]:
        """How many operators are covered, and how many could be."""
        differentiable = sum(row.is_differentiable for row in self.counted)
        return {
            "forward": (len(self.covered("output")), len(self.counted)),
            "backward": (len(self.covered("grad")), differentiable),
        }

    @cached_property
    def states(self) -> dict[Column, Counter[str]]:
        """Each operator counts once in a column, under its worst result there."""
        return {
            column: Counter(row.state(column) for row in self.counted) for column in self.columns
        }

    @cached_property
    def pir_progress(self) -> dict[str, int]:
        """Of the operators that have a legacy definition to translate."""
        legacy = (row for row in self.counted if row.operator and row.operator.legacy)
        stages = Counter(row.pir_stage for row in legacy)
        return {stage: stages[stage] for stage in PIR_STAGES}

    @cached_property
    def set_apart(self) -> dict[str, int]:
        groups = Counter[str](each.group for each in self.results.inventory.values())
        groups.update(row.group for row in self.rows if row.operator is None)
        return {group: count for group, count in sorted(groups.items()) if group != "dense"}

    @property
    def without_a_case(self) -> list[str]:
        """Those that could have one."""
        return [row.name for row in self.counted if not row.cells and row.name not in WHY_NO_CASE]

    @cached_property
    def cannot_have_a_case(self) -> dict[str, list[str]]:
        """By reason. They count towards the total all the same."""
        names = (row.name for row in self.counted if not row.cells and row.name in WHY_NO_CASE)
        return grouped(names, lambda name: WHY_NO_CASE[name])

    @cached_property
    def dtype_pairs(self) -> tuple[int, int]:
        """Of the operators that have a case: the registered dtypes that were compared, and all."""
        rows = [(row, row.operator.dtypes) for row in self.counted if row.cells and row.operator]
        compared = sum(len(row.compared_dtypes.intersection(dtypes)) for row, dtypes in rows)
        return compared, sum(len(dtypes) for _, dtypes in rows)

    @cached_property
    def functions(self) -> dict[str, dict[str, bool]]:
        """Whether each public function is covered. One that calls one operator is, if that is."""
        passed = {row.name for row in self.rows if row.has_passed("output")}
        names, found = self._names, self.results.run.functions
        return {
            "composed": {name: f"api.{name}" in passed for name in found if not found[name]},
            "direct": {
                name: not passed.isdisjoint([f"api.{name}", names.get(operator, operator)])
                for name, operator in found.items()
                if operator
            },
        }

    @cached_property
    def fusion_passes(self) -> dict[str, str]:
        """Each one's worst result where it has matched. The predictor's other passes only tidy."""
        names = (name for shard in self.results.shards for name in shard.run.passes)
        counts = {name: Counter[Status]() for name in names if _FUSES.search(name)}
        for record in self.results.records:
            for name in counts.keys() & record.passes:
                counts[name][record.status] += 1
        return {name: worst(each) or NEVER_MATCHED for name, each in counts.items()}

    def headlines(self) -> list[str]:
        what = "selected operators" if self.only_selected else "operators"
        lines = [
            f"{label.capitalize()}: {done} of {total} {what} ({done / max(total, 1):.0%})"
            for label, (done, total) in self.totals.items()
        ]
        lines.append("PIR: " + ", ".join(f"{n} {stage}" for stage, n in self.pir_progress.items()))
        compared, registered = self.dtype_pairs
        lines.append(f"Dtypes: {compared:,} of the {registered:,} that their kernels register")
        if self.only_selected:
            return [*lines, self.results.selection]
        if self.results.run.functions:
            counts = (f"{sum(f.values())} of {len(f)} {kind}" for kind, f in self.functions.items())
            lines.append(f"Public functions: {', '.join(counts)}")
        if states := list(self.fusion_passes.values()):
            matched = len(states) - states.count(NEVER_MATCHED)
            lines.append(f"Fusion passes: {matched} of {len(states)} have matched")
        explained = sum(map(len, self.cannot_have_a_case.values()))
        lines.append(f"No case: {len(self.without_a_case)}, and {explained} that cannot have one")
        if self.set_apart:
            groups = ", ".join(f"{count} {group}" for group, count in self.set_apart.items())
            lines.append(f"Not counted: {groups}")
        return lines


def _why_uncounted(record: Record, results: Results) -> str:
    if record.place != results.run.place:
        return "on another place"
    return "not in the registry" if record.kernel else "Python API"


def _add(row: Row, record: Record) -> None:
    column = record.check, record.path
    cells = row.cells.get(column) or row.cells.setdefault(column, defaultdict(Cell))
    cells[record.dtype].add(record)
    if not record.gating and not record.finding and record.path in translating_paths():
        row.works_unlisted |= record.status in ("passed", "unchecked")
