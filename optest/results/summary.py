"""The tables and lines at the end of a run."""

from collections import Counter
from collections.abc import Sequence

from tabulate import tabulate

from optest.defects import Lists
from optest.engine.paths import in_table_order
from optest.grouping import grouped
from optest.records import STATUSES, WRONG, Record, witness_in
from optest.results.causes import by_cause
from optest.results.results import Results
from optest.results.stale import passing
from optest.results.text import counted, first_line, some

NOT_GATING = ("failed, not gating", "crashed, not gating")
OPS_NAMED = 4
CAUSES_SHOWN = 25
GOOD_NEWS_NAMED = 100


def status_table(records: Sequence[Record]) -> str:
    counts = Counter((record.path, _column_of(record)) for record in records)
    seen = {"passed", "failed", *(status for _, status in counts)}
    columns = [status for status in (*STATUSES, *NOT_GATING) if status in seen]
    paths = in_table_order(path for path, _ in counts)
    rows = [[path, *(counts[path, status] for status in columns)] for path in paths]
    return tabulate(rows, headers=["path", *columns])


def _column_of(record: Record) -> str:
    is_tolerated = record.is_failure and not record.gating
    return f"{record.status}, not gating" if is_tolerated else record.status


def likely_causes(results: Results, in_full: bool) -> list[str]:
    """The failures by likely cause. For a single failed test, its own report is enough."""
    failed = results.gating_failures
    if len({record.test for record in failed}) < 2:
        return []
    causes, lines = by_cause(failed, results.records), []
    for cause in causes if in_full else causes[:CAUSES_SHOWN]:
        lines.append(f"{cause.extent}: {cause.name}")
        lines.append(f"  Rerun: {results.rerun_command(cause.records[0])}")
    if not in_full and (more := causes[CAUSES_SHOWN:]):
        lines.append(f"And {counted(len(more), 'more cause')}. -v or `optest gate` lists them.")
    return lines


def dropped_edges(records: Sequence[Record], in_full: bool) -> list[str]:
    dropped = [record for record in records if record.dropped_edge]
    if in_full or len(dropped) <= OPS_NAMED:
        return [
            f"{each.op_label}: no item [{each.variant}]: {first_line(each.reason)}"
            for each in dropped
        ]
    return [f"The references refuse {len(dropped):,} edges, which have no item. -v lists them."]


def findings_table(records: Sequence[Record]) -> str:
    """What only optest's stricter checks object to, by kind. Empty if there is nothing."""
    findings = (record for record in records if record.finding and record.status == "failed")
    by_kind = grouped(findings, lambda record: record.finding)
    rows = []
    for kind, found in sorted(by_kind.items()):
        ops = sorted({record.modern_op for record in found})
        named = ", ".join(ops[:OPS_NAMED]) + (", ..." if len(ops) > OPS_NAMED else "")
        rows.append([kind, len({record.test for record in found}), len(ops), named])
    return tabulate(rows, headers=["finding", "tests", "operators", ""]) if rows else ""


def defects_met(records: Sequence[Record], in_full: bool) -> list[str]:
    """The known defects that the run has met, each with its reason."""
    known = (each for each in records if each.status == "known" and each.defects)
    met = sorted(grouped(known, lambda record: record.defects[0]).items())
    if len(met) > CAUSES_SHOWN and not in_full:
        return [f"The run has met {len(met):,} known defects. -v lists them."]
    lines = [
        f"  {name} ({counted(len({r.test for r in its}), 'test')}): {first_line(its[0].reason)}"
        for name, its in met
    ]
    return ["Known defects that the run has met (see `optest defects NAME`):", *lines] * bool(met)


def quiet_witnesses(results: Results, lists: Lists) -> list[str]:
    """One pass of a defect that varies proves nothing, but it is the only sign of a fix."""
    witnesses = grouped((r for r in results.records if r.edge == "witness"), lambda r: r.test)
    labels = {each.label for rule in lists.rules if rule.varies for each in rule.defect.witnesses}
    names = [
        witness_in(test)
        for test, its in sorted(witnesses.items())
        if witness_in(test) in labels and any(each.varies for each in its)
        if not any(each.status in WRONG for each in its)
    ]
    line = f"these witnesses of defects that vary have passed: {some(names, GOOD_NEWS_NAMED)}."
    return [f"{line} If one always passes, its defect may be fixed"] * bool(names)


def good_news(results: Results, lists: Lists) -> list[str]:
    """Name the defects in the package's lists that are gone, as they may be in a newer Paddle."""
    if not results.run.shipped:
        return []
    rules = [r for r in lists.rules if r.origin.inherited and not r.defect.is_limitation]
    if results.run.place != "cpu":  # other kernels have run than those that the rule was seen with
        rules = [rule for rule in rules if rule.place]
    names = sorted({defect.label for defect, _ in passing(rules, results)})
    where = f"{counted(len(names), 'known defect')} with {results.title}"
    line = f"checks now pass that are listed for {where}: {some(names, GOOD_NEWS_NAMED)}"
    return [line] if names else []
