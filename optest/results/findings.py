"""What went wrong, by cause, and the summary that is given of a user's own calls."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

from optest.defects import Lists
from optest.defects.known import Defect
from optest.engine.paths import in_table_order
from optest.grouping import grouped
from optest.inventory import Platform
from optest.records import COMPARED, Record
from optest.results.causes import by_cause
from optest.results.lines import Tested
from optest.results.text import counted, first_line, some

UNSUPPORTED = "unsupported"  # how the reason starts, for a call that the place cannot run
PASSES_TODAY = "It has passed this time, but the defect shows only in some runs."
REASONS_SHOWN = 20


@dataclass(frozen=True)
class Finding:
    """The failures of one listed defect, or of one likely cause."""

    name: str  # of a known defect, or else the symptom in a few words
    records: Sequence[Record]  # the first is the example
    defect: Defect | None = None


def findings_among(
    records: Sequence[Record], tests: Mapping[str, Tested], lists: Lists, paddle: str
) -> list[Finding]:
    """The failures that no list knows come first."""
    known = [each for each in records if each.status == "known"]
    return new_findings(records, tests) + listed_findings(known, lists, paddle)


def new_findings(records: Sequence[Record], tests: Mapping[str, Tested]) -> list[Finding]:
    """Those that gate come first. A failure that follows from another one joins its finding."""
    failed = [each for each in records if each.is_failure]
    ids = {each.check_id for each in failed}

    def cause_of(record: Record) -> tuple[str, ...]:
        follows = dict(tests[record.test].follows) if record.test in tests else {}
        return follows[record.path] if follows.get(record.path) in ids else ()

    later = grouped(failed, cause_of)
    own = grouped(later.pop((), []), lambda each: not each.gating)
    return [
        Finding(cause.name, [*its, *(r for each in its for r in later.get(each.check_id, ()))])
        for _, group in sorted(own.items())
        for cause in by_cause(group, records)
        for its in [cause.records]
    ]


def listed_findings(records: Sequence[Record], lists: Lists, paddle: str) -> list[Finding]:
    """A record that meets two defects belongs to both. Without the lists, it has only names."""
    named = grouped(dict.fromkeys(rule.defect for rule in lists.rules), lambda each: each.name)

    def met_by(record: Record) -> list[tuple[str, Defect | None]]:
        entries = [named.get(name, []) for name in record.defects]
        if entries and all(len(each) == 1 for each in entries):
            return [(defect.name, defect) for (defect,) in entries]
        # Entries may have no name, or share one. Only their rules can tell which it was.
        rules = lists.rules_explaining(record, Platform(paddle, None))
        defects = dict.fromkeys(rule.defect for rule in rules)
        found: list[tuple[str, Defect | None]] = []
        for name in record.defects or [""]:
            its = [(each.label, each) for each in defects if name in ("", each.name)]
            found += its or [(name or first_line(record.reason) or record.op, None)]
        return found

    ordered = sorted(records, key=lambda each: (len(each.defects), each.test, each.path != "eager"))
    pairs = [(met, record) for record in ordered for met in met_by(record)]
    found = (
        Finding(name, [record for _, record in its], defect)
        for (name, defect), its in grouped(pairs, lambda pair: pair[0]).items()
    )
    return sorted(found, key=lambda each: each.name)


def notes_on(records: Sequence[Record], tests: Mapping[str, Tested]) -> list[str]:
    """What the run has found out about these failures, such as a cure. Scripts come last."""
    its = (each for each in records if each.test in tests)
    notes = (line for each in its for path, line in tests[each.test].notes if path == each.path)
    return sorted(dict.fromkeys(notes), key=lambda line: line.startswith(("Script", "No script")))


def describe(finding: Finding, tests: Mapping[str, Tested]) -> Iterator[str]:
    records, defect, example = finding.records, finding.defect, finding.records[0]
    its = _tests_of(records, tests)
    ops = some(sorted({each.op_label for each in records}))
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
    yield from (f"  {each}" for each in notes_on(records, tests))


def describe_the_rest(
    records: Sequence[Record], tests: Mapping[str, Tested], lists: Lists, paddle: str
) -> Iterator[str]:
    """The limitations and conventions that were met, and all that was not judged."""
    for each in listed_findings([each for each in records if each.limitation], lists, paddle):
        its = _tests_of(each.records, tests)
        reason = f": {first_line(each.defect.reason)}" if each.defect else ""
        yield f"No finding, but a limitation or a convention: {each.name}{reason}"
        yield f"  At: {_places(its)}"
    gaps = not_judged(records, tests)
    yield from ["Not judged, and so not known to be right:"] * bool(gaps)
    for op, reason, its in gaps[:REASONS_SHOWN]:
        yield f"  {op}{_extent(its)}: {reason}"
        yield f"    At: {_places(its)}"
    if more := max(0, len(gaps) - REASONS_SHOWN):
        yield f"  And {counted(more, 'more reason')}. `optest report` shows them all as HTML."


def not_judged(
    records: Sequence[Record], tests: Mapping[str, Tested]
) -> list[tuple[str, str, list[Tested]]]:
    """An operator, a reason, and the calls that it holds for. The most calls come first."""
    gaps = [(each.reason, each) for each in tests.values() if each.outcome == "skipped"]
    for test, made in grouped(records, lambda each: each.test).items():
        if test in tests and is_compared(made):
            gaps += ((why, tests[test]) for why in _parts_left_out(made))
    by_reason = grouped(gaps, lambda gap: (gap[1].op, first_line(gap[0])))
    ordered = sorted(by_reason.items(), key=_most_first)
    return [(op, reason, [test for _, test in group]) for (op, reason), group in ordered]


def _parts_left_out(records: Sequence[Record]) -> Iterator[str]:
    """Of a call that was judged. A path that cannot run it, while another can, is no gap."""
    plain = (each for each in records if each.check in ("output", "grad") and not each.variant)
    for check, its in grouped(plain, lambda each: each.check).items():
        open_ones = [each for each in its if not (each.blocked or each.limitation)]
        statuses = ("off", "unchecked") if is_compared(its) else ("off", "unchecked", UNSUPPORTED)
        left_out = (each for each in open_ones if each.status in statuses)
        for why, alike in grouped(left_out, lambda each: why_not_compared([each])).items():
            yield f"{check} on {', '.join(each.path for each in alike)}: {why}"


def totals(every: Iterable[Tested], findings: int) -> str:
    tests = [each for each in every if each.times]  # a whole model is no call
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


def _tests_of(records: Sequence[Record], tests: Mapping[str, Tested]) -> list[Tested]:
    """A run that was killed has not written their lines."""
    names = dict.fromkeys(each.test for each in records)
    return [tests.get(test) or Tested(test, "failed") for test in names]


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
