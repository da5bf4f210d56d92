"""What went wrong, by cause, and the summary that a user reads."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from optest.defects import Lists
from optest.defects.known import Defect
from optest.engine.paths import in_table_order
from optest.grouping import grouped
from optest.records import WRONG, Record
from optest.results.causes import by_cause
from optest.results.lines import Tested
from optest.results.text import counted, first_line, some

COMPARED = ("passed", *WRONG)
UNSUPPORTED = "unsupported"  # how the reason starts, for a call that the place cannot run
REASONS_SHOWN = 20


@dataclass(frozen=True)
class Finding:
    name: str  # of a known defect, or else the symptom in a few words
    records: Sequence[Record]  # the first is the example
    defect: Defect | None = None


def findings_among(
    records: Sequence[Record], lists: Lists, follows: Mapping[tuple[str, ...], Record]
) -> list[Finding]:
    """The failures that no list knows come first. `follows` has the cause of some, by their id."""
    own = (each for each in records if each.is_failure and each.check_id not in follows)
    later = [each for each in records if each.check_id in follows]
    new = [
        Finding(
            each.name, [*each.records, *(r for r in later if follows[r.check_id] in each.records)]
        )
        for each in by_cause(own, records)
    ]
    known = [each for each in records if each.status == "known"]
    return new + _by_defect(known, lists)


def _by_defect(records: Sequence[Record], lists: Lists) -> list[Finding]:
    """A record that meets two defects belongs to both. An old entry has only a reason."""
    defects = {each.label: each for each in lists.defects}
    ordered = sorted(records, key=lambda each: (len(each.defects), each.test, each.path != "eager"))
    pairs = [(n, r) for r in ordered for n in r.defects or [r.reason.partition("\n")[0]]]
    return [
        Finding(name, [record for _, record in its], defects.get(name))
        for name, its in sorted(grouped(pairs, lambda pair: pair[0]).items())
    ]


def describe(finding: Finding, tests: Mapping[str, Tested], notes: Sequence[str]) -> Iterator[str]:
    records, defect, example = finding.records, finding.defect, finding.records[0]
    its = [tests[test] for test in dict.fromkeys(each.test for each in records)]
    ops = some(sorted({each.op for each in records}))
    checks = " and ".join(sorted({each.check for each in records}))
    paths = ", ".join(in_table_order(each.path for each in records))
    yield f"{'Known defect' if example.status == 'known' else 'Failure'}: {finding.name}"
    yield f"  In: {ops}, {checks} on {paths}{_extent(its)}"
    yield f"  At: {_places(its)}"
    yield from [f"  Reason: {defect.reason.strip()}"] if defect else []
    yield f"  For example: {example.test.partition('::')[2]}"
    yield from [f"    checked at smaller sizes: {its[0].smaller}"] * bool(its[0].smaller)
    seen = str(example.problems[0]) if example.problems else example.reason.rpartition("\n")[2]
    yield f"    {first_line(seen)}"
    yield from [f"  Workaround: {defect.workaround}"] if defect and defect.workaround else []
    yield from (f"  {each}" for each in notes)


def describe_the_rest(
    records: Sequence[Record], tests: Mapping[str, Tested], lists: Lists
) -> Iterator[str]:
    """The limitations and conventions that were met, and all that was not judged."""
    for each in _by_defect([each for each in records if each.limitation], lists):
        its = [tests[test] for test in dict.fromkeys(record.test for record in each.records)]
        reason = f": {first_line(each.defect.reason)}" if each.defect else ""
        yield f"No finding, but a limitation or a convention: {each.name}{reason}"
        yield f"  At: {_places(its)}"
    gaps = [(each.reason, each) for each in tests.values() if each.outcome == "skipped"]
    for test, made in grouped(records, lambda each: each.test).items():
        gaps += ((why, tests[test]) for why in _parts_left_out(made) if is_compared(made))
    by_reason = grouped(gaps, lambda gap: (gap[1].op, first_line(gap[0])))
    yield from ["Not judged, and so not known to be right:"] * bool(gaps)
    for (op, reason), group in sorted(by_reason.items(), key=_most_first)[:REASONS_SHOWN]:
        its = [test for _, test in group]
        yield f"  {op}{_extent(its)}: {reason}"
        yield f"    At: {_places(its)}"
    if more := max(0, len(by_reason) - REASONS_SHOWN):
        yield f"  And {counted(more, 'more reason')}. The results file has them all."


def _parts_left_out(records: Sequence[Record]) -> Iterator[str]:
    """Of a call that was judged. A path that cannot run it, while another can, is no gap."""
    plain = (each for each in records if each.check in ("output", "grad") and not each.variant)
    for check, its in grouped(plain, lambda each: each.check).items():
        open_ones = [each for each in its if not (each.blocked or each.limitation)]
        statuses = ("off", "unchecked") if is_compared(its) else ("off", "unchecked", UNSUPPORTED)
        left_out = (each for each in open_ones if each.status in statuses)
        for why, alike in grouped(left_out, lambda each: why_not_compared([each])).items():
            yield f"{check} on {', '.join(each.path for each in alike)}: {why}"


def totals(tests: Sequence[Tested], findings: int) -> str:
    outcomes = Counter(each.outcome for each in tests)
    judged, smaller = len(tests) - outcomes["skipped"], sum(bool(each.smaller) for each in tests)
    at_smaller_sizes = f", {smaller:,} of them at smaller sizes" * bool(smaller)
    return (
        f"{judged:,} of {counted(len(tests), 'distinct call')} judged{at_smaller_sizes}: "
        f"{outcomes['passed']:,} right, {judged - outcomes['passed']:,} wrong. "
        f"{counted(findings, 'finding')}."
    )


def is_compared(records: Sequence[Record]) -> bool:
    return any(each.status in COMPARED for each in records)


def why_not_compared(records: Sequence[Record]) -> str:
    telling = [each for each in records if not each.blocked] or records
    first = min(telling, key=lambda each: each.status == "unsupported")
    if first.limitation:
        return f"it meets {', '.join(first.defects) or 'a limitation'}"
    return f"{first.status}: {first_line(first.reason)}"


def _most_first(pair: tuple[tuple[str, str], Sequence[object]]) -> tuple[int, tuple[str, str]]:
    return -len(pair[1]), pair[0]


def _extent(tests: Sequence[Tested]) -> str:
    """A source's own check, such as that of a whole model, is no call and is made no times."""
    calls, times = sum(each.times > 0 for each in tests), sum(each.times for each in tests)
    return f", {counted(calls, 'distinct call')}" * bool(calls) + f", made {times:,} times" * (
        times > calls
    )


def _places(tests: Sequence[Tested]) -> str:
    return some(list(dict.fromkeys(place for each in tests for place in each.places)), 8)
