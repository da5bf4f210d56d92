"""Coverage: operator by check by path by dtype, against the registry of the Paddle that ran."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

from optest.engine.checks import CHECKS, check_names
from optest.engine.paths import PATHS, in_table_order, translating_paths
from optest.grouping import grouped
from optest.inventory import Operator, counted_under
from optest.records import WORST_FIRST, Record, Status
from optest.results.arguments import Argument, arguments_among
from optest.results.gaps import WHY_NO_CASE
from optest.results.results import Results
from optest.results.rules import INEXACT

NEVER_TESTED = "never tested"
NEVER_MATCHED = "never matched"
_FUSES = re.compile(r"fuse|detect|(depthwise_conv|fc)_(onednn|mkldnn)")
STATES = (*WORST_FIRST, NEVER_TESTED)
CPU_ONLY = "only on the CPU"
PIR_STAGES = ("listed", "ready to promote", "failing", "untested")
_LACKS = {  # by the field of an `Operator`
    "legacy": "it has no legacy definition",
    "gradient": "it has no gradient",
    "double_gradient": "it has no double gradient",
    "decomposition": "it has no decomposition rule",
    "symbolic_rule": "it has no symbolic shape rule",
    "onednn": "it has no oneDNN kernel",
    "in_place": "it has no in-place twin",
}

Column = tuple[str, str]  # a check and a path


@dataclass
class Row:
    """An operator, and the checks that were made of it."""

    name: str
    operator: Operator | None  # None if the registry has none of that name
    group: str  # the operator's, or why there is no operator
    records: Sequence[Record]

    @cached_property
    def by_column(self) -> dict[Column, list[Record]]:
        return grouped(self.records, lambda record: (record.check, record.path))

    @cached_property
    def passed_checks(self) -> set[str]:
        return {record.check for record in self.records if record.status == "passed"}

    @property
    def is_differentiable(self) -> bool:
        return bool(self.operator and self.operator.gradient) or "grad" in self.passed_checks

    def output_dtypes(self, *statuses: Status) -> set[str]:
        return {r.dtype for r in self.records if r.check == "output" and r.status in statuses}

    @property
    def compared_dtypes(self) -> set[str]:
        return self.output_dtypes("passed", "known")

    def state(self, *columns: Column) -> str:
        untried = NEVER_TESTED if NEVER_TESTED in map(self.untried, columns) else "unsupported"
        return worst(r for each in columns for r in self.by_column.get(each, ())) or untried

    def cells(self, column: Column) -> dict[str, list[Record]]:
        """The column's records by dtype."""
        return grouped(self.by_column.get(column, ()), lambda record: record.dtype)

    @property
    def pir_stage(self) -> str:
        paths = translating_paths()
        translated = [record for record in self.records if record.path in paths]
        working = [record for record in translated if record.status in ("passed", "unchecked")]
        if any(r.is_failure or (r.status == "known" and not working) for r in translated):
            return "failing"
        if not working:
            return "untested"
        return "listed" if all(r.gating or r.finding for r in working) else "ready to promote"

    def registered_dtypes(self, check: str) -> set[str]:
        if self.operator is None:
            return set()
        if check in ("grad", "grad2", "grad3"):
            return INEXACT.intersection(self.operator.gradient_dtypes or self.operator.dtypes)
        return set(self.operator.dtypes)

    def untried(self, column: Column) -> str:
        """The state where no check was made. The registry may say that none could be."""
        return "unsupported" if self._lack(column) else NEVER_TESTED

    def why_untried(self, column: Column) -> str:
        if lack := self._lack(column):
            return lack
        if self.records:
            return "no test of this run does that"
        return WHY_NO_CASE.get(self.name, "no case of this run is about the operator")

    def _lack(self, column: Column) -> str:
        """What the operator lacks that a check of the column would need."""
        if self.group == CPU_ONLY:
            return "only the CPU has a kernel"
        for trait in _needed_for(column) if self.operator else ():
            has = self.is_differentiable if trait == "gradient" else getattr(self.operator, trait)
            if not has and has is not None:
                return _LACKS[trait]
        return ""


@cache
def _needed_for(column: Column) -> list[str]:
    """The fields of an `Operator` that must be set, for the column to have anything to check."""
    for check, path in product(CHECKS, PATHS):  # a check's first entry speaks for it
        if (check.name, path.name) == column and check.needs in path.offers:
            traits = check.applies_if, path.needs.get("any"), path.needs.get(check.needs)
            return sorted(filter(None, traits))
    return []


def worst(records: Iterable[Record]) -> str:
    """The worst status among the records. Empty if there is none."""
    return min({record.status for record in records}, key=WORST_FIRST.index, default="")


class Coverage:
    """A row for each operator, and their totals."""

    def __init__(self, results: Results, only_selected: bool = False) -> None:
        # With `only_selected`, an operator that no test of the run is about is left out.
        self.results, self.only_selected = results, only_selected
        self._names, self._place = counted_under(results.inventory), results.run.place
        by_row = grouped(results.records, self.row_name)
        groups = {name: _why_uncounted(records[0], results) for name, records in by_row.items()}
        groups |= {name: operator.group for name, operator in results.inventory.items()}
        groups |= dict.fromkeys(results.run.cpu_only, CPU_ONLY)
        # Of the kernels that are set apart, only those with a case get a row.
        always = () if only_selected else ("dense", CPU_ONLY)
        self.rows = [
            Row(name, results.inventory.get(name), group, by_row.get(name, ()))
            for name, group in sorted(groups.items())
            if name in by_row or group in always
        ]
        self.counted = [row for row in self.rows if row.group == "dense"]

    def row_name(self, record: Record) -> str:
        name = self._names.get(record.kernel) or record.kernel or record.op
        # The test may have named a place of its own.
        return name if record.place == self._place else f"{name} on {record.place}"

    @cached_property
    def columns(self) -> list[Column]:
        """The checks and paths to show: the usual ones, and any other that has a record."""
        usual = (check for check in CHECKS if check.by_default)
        found = {(check.name, p.name) for check in usual for p in check.paths() if p.by_default}
        found |= {column for row in self.rows for column in row.by_column}
        paths = in_table_order(sorted(path for _, path in found))
        checks = dict.fromkeys([*check_names(), *sorted(check for check, _ in found)])
        return [(check, path) for check in checks for path in paths if (check, path) in found]

    def covered(self, check: str) -> set[str]:
        """The operators on which the check has passed."""
        return {row.name for row in self.counted if check in row.passed_checks}

    @cached_property
    def totals(self) -> dict[str, tuple[int, int]]:
        """How many operators are covered, and how many could be."""
        differentiable = sum(row.is_differentiable for row in self.counted)
        return {
            "forward": (len(self.covered("output")), len(self.counted)),
            "backward": (len(self.covered("grad")), differentiable),
        }

    @cached_property
    def sparse_totals(self) -> dict[str, tuple[int, int]]:
        """The same for the sparse kernels. Only those with a gradient kernel count backward."""
        passed = {row.name: row.passed_checks for row in self.rows}
        kernels = {
            name: each
            for name, each in self.results.inventory.items()
            if each.group == "sparse" and (name in passed or not self.only_selected)
        }
        backward = [name for name, each in kernels.items() if each.gradient == "kernel"]
        return {
            "forward": (sum("output" in passed.get(n, ()) for n in kernels), len(kernels)),
            "backward": (sum("grad" in passed.get(n, ()) for n in backward), len(backward)),
        }

    @cached_property
    def states(self) -> dict[Column, Counter[str]]:
        """The number of operators in each state, by column. Each counts under its worst."""
        return {
            column: Counter(row.state(column) for row in self.counted) for column in self.columns
        }

    @cached_property
    def pir_progress(self) -> dict[str, int]:
        """The number of operators at each stage, of those that have a legacy definition."""
        legacy = (row for row in self.counted if row.operator and row.operator.legacy)
        stages = Counter(row.pir_stage for row in legacy)
        return {stage: stages[stage] for stage in PIR_STAGES}

    @cached_property
    def set_apart(self) -> dict[str, int]:
        groups = Counter[str](each.group for each in self.results.inventory.values())
        groups.update(row.group for row in self.rows if row.operator is None)
        counted = {"dense", *(row.group for row in self.rows if row.group == "sparse")}
        return {group: count for group, count in sorted(groups.items()) if group not in counted}

    @property
    def without_a_case(self) -> list[str]:
        """The operators that have no case, and could have one."""
        return [row.name for row in self.counted if not row.records and row.name not in WHY_NO_CASE]

    @property
    def without_a_symbolic_rule(self) -> list[str]:
        """PIR may know an operator by another name, so a check that has passed overrules."""
        rows = (row for row in self.counted if "symbolic" not in row.passed_checks)
        return [row.name for row in rows if row.operator and row.operator.symbolic_rule is False]

    @cached_property
    def cannot_have_a_case(self) -> dict[str, list[str]]:
        """The operators that cannot have a case, by reason. They count all the same."""
        names = (row.name for row in self.counted if not row.records and row.name in WHY_NO_CASE)
        return grouped(names, lambda name: WHY_NO_CASE[name])

    @cached_property
    def dtype_pairs(self) -> tuple[int, int]:
        """How many registered dtypes were compared, and of how many, where there is a case."""
        rows = [(row, row.operator.dtypes) for row in self.counted if row.records and row.operator]
        compared = sum(len(row.compared_dtypes.intersection(dtypes)) for row, dtypes in rows)
        return compared, sum(len(dtypes) for _, dtypes in rows)

    @cached_property
    def arguments(self) -> list[Argument]:
        return arguments_among(self.results.records)

    @property
    def unvaried(self) -> list[Argument]:
        return [each for each in self.arguments if each.gap]

    @cached_property
    def functions(self) -> dict[str, dict[str, bool]]:
        """Whether each public function is covered. One that calls one operator is, if that is."""
        passed = {row.name for row in self.rows if "output" in row.passed_checks}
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
        """The worst result of each fusion pass. The predictor's other passes only tidy."""
        names = (name for shard in self.results.shards for name in shard.run.passes)
        matched: dict[str, list[Record]] = {name: [] for name in names if _FUSES.search(name)}
        for record in self.results.records:
            for name in matched.keys() & record.passes:
                matched[name].append(record)
        return {name: worst(records) or NEVER_MATCHED for name, records in matched.items()}

    def headlines(self) -> list[str]:
        what = "selected operators" if self.only_selected else "operators"
        lines = [
            f"{label.capitalize()}: {done} of {total} {what} ({done / max(total, 1):.0%})"
            for label, (done, total) in self.totals.items()
        ]
        if any(row.group == "sparse" for row in self.rows):
            sparse = (f"{done} of {of} {way}" for way, (done, of) in self.sparse_totals.items())
            lines.append(f"Sparse kernels: {', '.join(sparse)}")
        lines.append("PIR: " + ", ".join(f"{n} {stage}" for stage, n in self.pir_progress.items()))
        compared, registered = self.dtype_pairs
        lines.append(f"Dtypes: {compared:,} of the {registered:,} that their kernels register")
        if total := len(self.arguments):
            varied, idle = total - len(self.unvaried), sum(bool(a.reason) for a in self.unvaried)
            lines.append(f"Arguments: {varied:,} of {total:,} are varied, and {idle} need not be")
        if compared := len(self.covered("symbolic")):
            lacking = len(self.without_a_symbolic_rule)
            lines.append(f"Symbolic shapes: {compared} {what}, and {lacking} that have no rule")
        if self.only_selected:
            return [*lines, self.results.partial_note]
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
