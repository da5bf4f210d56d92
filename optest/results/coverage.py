"""Coverage: operator by check by path by dtype, against the registry of the Paddle that ran."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import product

from optest.defects.combinations import MODEL, PROGRAM
from optest.engine.checks import CHECKS, check_names
from optest.engine.paths import PATHS, in_table_order, translating_paths
from optest.grouping import grouped
from optest.inventory import Operator, counted_under
from optest.records import WORST_FIRST, Record, Status
from optest.renamed import RENAMED
from optest.results.arguments import Argument, arguments_among
from optest.results.gaps import WHY_NO_CASE
from optest.results.lines import Tested
from optest.results.results import Results
from optest.results.rules import INEXACT
from optest.results.text import counted, first_line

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
    unchecked: Sequence[Tested] = ()  # its tests that were skipped, or failed outside any check
    is_observed: bool = False  # its calls are a user's, who needs no other dtype

    @property
    def modern_name(self) -> str:
        """A few kernels, such as `determinant`, have kept their legacy name."""
        has_kept_it = self.operator and self.operator.legacy == (self.name,)
        return RENAMED.get(self.name, self.name) if has_kept_it else self.name

    @property
    def has_a_case(self) -> bool:
        return bool(self.records or self.unchecked)

    @property
    def why_no_result(self) -> str:
        if self.records:
            return ""
        for each in self.unchecked:
            what = "fail before any check" if each.has_failed or each.raised else "were skipped"
            return f"its tests {what}: {first_line(each.reason) or 'no reason'}"
        return WHY_NO_CASE.get(self.name, "no case of this run is about the operator")

    @cached_property
    def by_column(self) -> dict[Column, list[Record]]:
        return grouped(self.records, lambda record: (record.check, record.path))

    @cached_property
    def passed_checks(self) -> set[str]:
        return {record.check for record in self.records if record.status == "passed"}

    @property
    def is_differentiable(self) -> bool:
        return bool(self.operator and self.operator.gradient) or "grad" in self.passed_checks

    @property
    def counts_backward(self) -> bool:
        """Of the sparse kernels, only those with a gradient kernel do."""
        if self.operator and self.group == "sparse":
            return self.operator.gradient == "kernel"
        return self.is_differentiable

    @property
    def lacks_a_symbolic_rule(self) -> bool:
        """PIR may know an operator by another name, so a check that has passed overrules."""
        is_asked = self.group == "dense" and not (
            self.is_observed or "symbolic" in self.passed_checks
        )
        return is_asked and self.operator is not None and self.operator.symbolic_rule is False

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
        if self.operator is None or self.is_observed:
            return set()
        if check in ("grad", "grad2", "grad3"):
            return INEXACT.intersection(self.operator.gradient_dtypes or self.operator.dtypes)
        return set(self.operator.dtypes)

    def untried(self, column: Column) -> str:
        """The state where no check was made. The registry may say that none could be."""
        return "unsupported" if self._lack(column) else NEVER_TESTED

    def why_untried(self, column: Column) -> str:
        return self._lack(column) or self.why_no_result or "no test of this run does that"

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
            own = check.applies_if or "gradient" * (check.follows == "grad")
            traits = own, path.needs.get("any"), path.needs.get(check.needs)
            return sorted(filter(None, traits))
    return []


def worst(records: Iterable[Record]) -> str:
    """The worst status among the records. Empty if there is none."""
    return min({record.status for record in records}, key=WORST_FIRST.index, default="")


class Coverage:
    """A row for each operator, and their totals."""

    def __init__(self, results: Results, only_selected: bool = False) -> None:
        # With `only_selected`, all that no test of the run is about is left out.
        self.results, self.only_selected = results, only_selected
        self.is_observed = only_selected and bool(results.run.command)
        self._names, self._place = counted_under(results.inventory), results.run.place
        by_row = grouped(results.records, self.row_name)
        unchecked = grouped(
            [*results.failures_outside_checks(), *results.skipped], self.row_of_test
        )
        groups = {name: _why_uncounted(records[0], results) for name, records in by_row.items()}
        groups |= {name: operator.group for name, operator in results.inventory.items()}
        groups |= dict.fromkeys(results.run.cpu_only, CPU_ONLY)
        # Of the kernels that are set apart, only those with a case get a row.
        always = (
            set()
            if only_selected
            else {"dense", CPU_ONLY, *{"sparse"} & {*map(groups.get, by_row)}}
        )
        self.rows = [
            Row(
                name,
                results.inventory.get(name),
                group,
                by_row.get(name, ()),
                unchecked.get(name, ()),
                self.is_observed,
            )
            for name, group in sorted(groups.items())
            if name in by_row or name in unchecked or group in always
        ]
        self.counted = [row for row in self.rows if row.group == "dense"]
        self.sparse = [row for row in self.rows if row.group == "sparse"]

    def row_name(self, record: Record) -> str:
        name = self._names.get(record.kernel) or record.kernel or record.op
        # The test may have named a place of its own.
        return name if record.place == self._place else f"{name} on {record.place}"

    def row_of_test(self, tested: Tested) -> str:
        """Empty if it is not known. A user's call that was not judged has no row."""
        if records := self.results.by_test.get(tested.test):
            return self.row_name(records[-1])
        return "" if self.results.run.command else self._rows_by_op_type.get(tested.op, "")

    @cached_property
    def _rows_by_op_type(self) -> dict[str, str]:
        legacy = {op: name for name, each in self.results.inventory.items() for op in each.legacy}
        return self._names | legacy

    @cached_property
    def columns(self) -> list[Column]:
        """The checks and paths to show: the usual ones, and any other that has a record."""
        found = {column for row in self.rows for column in row.by_column}
        if self.only_selected:
            taken = {path for shard in self.results.shards for path in shard.paths_taken}
            found = {(check, path) for check, path in found if path in taken}
        else:
            usual = (check for check in CHECKS if check.by_default)
            found |= {(each.name, p.name) for each in usual for p in each.paths() if p.by_default}
        paths = in_table_order(sorted(path for _, path in found))
        checks = dict.fromkeys([*check_names(), *sorted(check for check, _ in found)])
        return [(check, path) for check in checks for path in paths if (check, path) in found]

    @property
    def speaks_of_pir(self) -> bool:
        """A user's calls say nothing about the white list."""
        has_translated = any(path in translating_paths() for _, path in self.columns)
        return has_translated and not self.is_observed

    def covered(self, check: str) -> set[str]:
        """The operators on which the check has passed."""
        return {row.name for row in self.counted if check in row.passed_checks}

    @cached_property
    def totals(self) -> dict[str, tuple[int, int]]:
        return _totals(self.counted)

    @cached_property
    def sparse_totals(self) -> dict[str, tuple[int, int]]:
        return _totals(self.sparse)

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
        return {stage: stages[stage] for stage in PIR_STAGES} if self.speaks_of_pir else {}

    @cached_property
    def set_apart(self) -> dict[str, int]:
        groups = Counter(row.group for row in self.rows)
        if not self.only_selected:
            groups |= Counter[str](each.group for each in self.results.inventory.values())
        in_totals = {"dense", *(row.group for row in self.sparse)}
        return {group: count for group, count in sorted(groups.items()) if group not in in_totals}

    @property
    def without_a_case(self) -> list[Row]:
        """The operators that have no case, and could have one."""
        return [row for row in self.counted if not (row.has_a_case or row.name in WHY_NO_CASE)]

    @property
    def without_a_check(self) -> list[Row]:
        """The operators that have a case, of which no test has reached a check."""
        return [row for row in self.counted if row.unchecked and not row.records]

    @property
    def without_a_symbolic_rule(self) -> list[Row]:
        return [row for row in self.counted if row.lacks_a_symbolic_rule]

    @cached_property
    def cannot_have_a_case(self) -> dict[str, list[str]]:
        """The operators that cannot have a case, by reason. They count all the same."""
        names = (row.name for row in self.counted if not row.has_a_case and row.name in WHY_NO_CASE)
        return grouped(names, lambda name: WHY_NO_CASE[name])

    @property
    def cpu_only(self) -> list[str]:
        return [row.name for row in self.rows if row.group == CPU_ONLY]

    @cached_property
    def dtype_pairs(self) -> tuple[int, int]:
        """How many registered dtypes were compared, and of how many, where there is a case."""
        rows = [(row, row.registered_dtypes("output")) for row in self.counted if row.records]
        compared = sum(len(row.compared_dtypes & dtypes) for row, dtypes in rows)
        return compared, sum(len(dtypes) for _, dtypes in rows)

    @cached_property
    def arguments(self) -> list[Argument]:
        return [] if self.is_observed else arguments_among(self.results.records)

    @property
    def unvaried(self) -> list[Argument]:
        return [each for each in self.arguments if each.gap]

    @cached_property
    def rows_of_functions(self) -> dict[str, list[Row]]:
        """For each public function, its own row and that of the one operator that it calls."""
        rows = {row.name: row for row in self.rows}
        return {
            name: [rows[each] for each in (f"api.{name}", self._names.get(op, op)) if each in rows]
            for name, op in self.results.run.functions.items()
        }

    @cached_property
    def functions(self) -> dict[str, dict[str, bool]]:
        """Whether each public function is covered. One that calls one operator is, if that is."""
        found: dict[str, dict[str, bool]] = {"composed": {}, "direct": {}}
        for name, rows in self.rows_of_functions.items():
            if not self.is_observed and (rows or not self.only_selected):
                kind = "direct" if self.results.run.functions[name] else "composed"
                found[kind][name] = any("output" in row.passed_checks for row in rows)
        return found

    @cached_property
    def fusion_passes(self) -> dict[str, str]:
        """The worst result of each fusion pass. The predictor's other passes only tidy."""
        names = (name for shard in self.results.shards for name in shard.run.passes)
        matched: dict[str, list[Record]] = {name: [] for name in names if _FUSES.search(name)}
        for record in self.results.records:
            for name in matched.keys() & record.passes:
                matched[name].append(record)
        its = (pair for pair in matched.items() if pair[1] or not self.only_selected)
        return {name: worst(records) or NEVER_MATCHED for name, records in its}

    def headlines(self) -> list[str]:
        if self.is_observed:
            return []
        what = "selected operators" if self.only_selected else "operators"
        lines = [
            f"{label.capitalize()}: {done} of {total} {what} ({done / max(total, 1):.0%})"
            for label, (done, total) in self.totals.items()
        ]
        if self.sparse:
            sparse = (f"{done} of {of} {way}" for way, (done, of) in self.sparse_totals.items())
            lines.append(f"Sparse kernels: {', '.join(sparse)}")
        if stages := self.pir_progress:
            lines.append("PIR: " + ", ".join(f"{n} {stage}" for stage, n in stages.items()))
        compared, registered = self.dtype_pairs
        lines.append(f"Dtypes: {compared:,} of the {registered:,} that their kernels register")
        if total := len(self.arguments):
            varied, idle = total - len(self.unvaried), sum(bool(a.reason) for a in self.unvaried)
            lines.append(f"Arguments: {varied:,} of {total:,} are varied, and {idle} need not be")
        if compared := len(self.covered("symbolic")):
            lacking = len(self.without_a_symbolic_rule)
            lines.append(f"Symbolic shapes: {compared} {what}, and {lacking} that have no rule")
        if unchecked := len(self.without_a_check):
            lines.append(f"Skipped or failed before any check: {counted(unchecked, 'operator')}")
        if self.only_selected:
            return lines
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


def _totals(rows: Sequence[Row]) -> dict[str, tuple[int, int]]:
    """How many of the operators are covered, and how many could be."""
    backward = [row for row in rows if row.counts_backward]
    return {
        "forward": (sum("output" in row.passed_checks for row in rows), len(rows)),
        "backward": (sum("grad" in row.passed_checks for row in backward), len(backward)),
    }


def _why_uncounted(record: Record, results: Results) -> str:
    if record.place != results.run.place:
        return "on another place"
    if record.op in (MODEL, PROGRAM):
        return "whole program"
    return "not in the registry" if record.kernel else "Python API"
