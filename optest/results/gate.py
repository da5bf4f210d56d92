"""Whether a run may ship."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain

from optest.defects import WAIVERS, Lists, stale
from optest.defects.known import how_it_misses, unexcused
from optest.defects.stale import Stale
from optest.defects.waivers import unwaived
from optest.devices import OPERATORS, DeviceFault
from optest.records import Record
from optest.results import rules
from optest.results.attribution import doubt_about_losses, split_by_origin
from optest.results.baseline import Baseline, split_checks, split_faults, split_tests
from optest.results.causes import by_cause
from optest.results.diff import changed_failures, have_the_same_data, lost_passes
from optest.results.diff_text import describe_changed_failures, describe_changes
from optest.results.lines import Run, Tested
from optest.results.results import Results
from optest.results.scope import narrowed
from optest.results.text import counted, first_line, some

MAX_DAYS_APART = 3
MAX_TESTS_NAMED = 100  # for each reason


@dataclass(frozen=True)
class Verdict:
    reasons: list[str]  # the gate passes if there is none
    warnings: list[str]
    as_before: list[str]  # they would be reasons, if the baseline did not have them too

    @property
    def headline(self) -> str:
        count = len(self.reasons)
        return f"The gate fails, for {counted(count, 'reason')}." if count else "The gate passes."


def judge(
    results: Results,
    lists: Lists,
    baseline: Baseline | None = None,
    whole: bool = False,
    run_id: str | None = None,
) -> Verdict:
    """`whole` asks that no test of the suite was left out."""
    old = baseline.results if baseline else Results([])
    if baseline and baseline.partial:
        old = narrowed(old, results)
    tolerated = replace(baseline, results=old) if baseline and baseline.only_new else None
    reasons, as_before = _failures(results, tolerated)
    reasons += [*_why_no_proof(results), *_unlisted(results, lists)]
    new_faults, old_faults = split_faults(
        _faults_of_lists(results, lists),
        _faults_of_lists(old, tolerated.lists) if tolerated else (),
    )
    reasons += [*new_faults, *_of_other_runs(results, run_id)]
    warnings = [*stale.idle_no_check_lines(lists, results.evidence), *_overlaps(results)]
    (reasons if whole else warnings).extend([*_not_judged(results), *_much_older(results)])
    warnings += _skipped(results)
    faults = (fault for shard in results.shards for fault in shard.run.device.faults)
    for fault in dict.fromkeys(faults):
        if fault.is_fatal:
            reasons.append(str(fault))
        elif results.run.shipped and not _is_listed(fault, lists, results.run):
            op = OPERATORS[fault.helper][0]
            reasons.append(f"{fault} It needs a known failure of {op} that names this place.")
        else:
            warnings.append(str(fault))
    if _is_lenient(results):
        warnings += unwaived(lists.waivers or (), rules.exemptions(results.records))
    if baseline:
        reasons += (f"the baseline is no measure: {why}" for why in _why_no_proof(baseline.results))
        lost, not_paddles = split_by_origin(lost_passes(old, results), old, results)
        reasons += (
            f"passed in the baseline, and no longer does: {x}" for x in describe_changes(lost)
        )
        warnings += (
            f"{why}: {x}" for why, its in not_paddles.items() for x in describe_changes(its)
        )
        warnings += doubt_about_losses(old, results) if lost else []
        (reasons if tolerated else warnings).extend(_changed_under_their_entries(old, results))
    return Verdict(reasons, warnings, as_before + old_faults)


def stale_entries(results: Results, lists: Lists) -> list[Stale]:
    evidence = results.evidence
    needs = rules.exemptions(results.records)
    gaps = chain(rules.gradient_gaps(results), rules.gradient_gaps(results, as_written=True))
    needs += ((rule, each) for rule, records in gaps for each in records)
    return [
        *stale.unmatched_lines(lists, evidence),
        *chain.from_iterable(
            find(entries, evidence)
            for entries in (lists.known_failures, lists.limitations)
            for find in (stale.unmatched_failures, stale.passing_failures)
        ),
        *stale.needless_waivers(lists, needs, evidence),
    ]


def outside_checks(results: Results) -> list[Tested]:
    """The tests that failed although none of their checks did."""
    with_a_failure = {record.test for record in results.records if record.is_gating_failure}
    failed = (t for t in results.tests if t.has_failed or t.raised)
    return [each for each in failed if each.test not in with_a_failure]


def failed_tests(tests: Iterable[Tested]) -> Iterator[str]:
    by_reason = defaultdict(list)
    for each in tests:
        what = each.outcome if each.has_failed else "it is expected to fail, but no check did"
        by_reason[f"{what}: {first_line(each.reason)}"].append(each.test)
    return (f"{some(names, MAX_TESTS_NAMED)}: {reason}" for reason, names in by_reason.items())


def _is_listed(fault: DeviceFault, lists: Lists, run: Run) -> bool:
    """The helper's own case may not meet the fault, and a kernel that is wrong must not ship."""
    here = (e for e in lists.known_failures if e.place and e.is_for_place(run.place))
    return any(op in entry.ops for entry in here for op in OPERATORS[fault.helper])


def _failures(results: Results, tolerated: Baseline | None) -> tuple[list[str], list[str]]:
    """The new ones, and those that the baseline has too."""
    old = tolerated.results if tolerated else Results([])
    failed = [each for each in results.records if each.is_gating_failure]
    checks = split_checks(failed, old, have_the_same_data(old, results))
    tests = split_tests(outside_checks(results), old)
    new, as_before = (
        [*_failed_checks(records, results), *failed_tests(tested)]
        for records, tested in zip(checks, tests, strict=True)
    )
    return new, as_before


def _faults_of_lists(results: Results, lists: Lists) -> list[tuple[Hashable, str]]:
    """Stale entries and broken rules. Each has an identity that survives an edit of the lists."""
    faults: list[tuple[Hashable, str]] = [
        ((each.origin.file, each.key, each.value or each.message), str(each))
        for each in stale_entries(results, lists)
    ]
    if (
        results.run.shipped
    ):  # the rules are about how cases are written, and these are not the user's
        return faults
    faults += ((line, line) for line in _gradient_rules(results, lists))
    needs = defaultdict(list)
    for rule, record in () if _is_lenient(results) else rules.exemptions(results.records):
        needs[record.op, rule].append((rule, record))
    faults += ((k, line) for k in sorted(needs) for line in unwaived(lists.waivers or (), needs[k]))
    return faults


def _is_lenient(results: Results) -> bool:
    return results.run.compat and not results.run.strict


def _changed_under_their_entries(old: Results, results: Results) -> Iterator[str]:
    changed = changed_failures(old, results)
    listed = (each for each in changed if each.record.gating and each.record.fails_as_listed)
    worse = (each for each in listed if each.is_worse)
    for text in describe_changed_failures(worse):
        yield f"fails in another way than in the baseline: {text}"


def _failed_checks(failed: Iterable[Record], results: Results) -> Iterator[str]:
    """A reason for each likely cause."""
    for cause in by_cause(failed, results.records):
        first = cause.records[0]
        if len(cause.tests) == 1:
            what = f"{first.op} {first.check} {first.status} on {', '.join(cause.paths)}"
            lines = [f"{first.test}: {what}: {cause.example}"]
        else:
            lines = [f"{cause.extent}: {cause.name}", f"  For example: {cause.example}"]
        yield "\n".join([*lines, f"  Rerun: {results.rerun_command(first)}"])


def _of_other_runs(results: Results, run_id: str | None) -> Iterator[str]:
    """With no id to demand, the newest file says which run this is."""
    newest = max(results.shards, key=lambda shard: shard.written)
    wanted = newest.run.id if run_id is None else run_id.strip()
    for shard in results.shards:
        if shard.run.id != wanted:
            yield f"{shard.path} is of the run {shard.run.id!r}, and not of {wanted!r}"


def _much_older(results: Results) -> Iterator[str]:
    newest = max(shard.written for shard in results.shards)
    for shard in results.shards:
        if (days := (newest - shard.written) / 86_400) > MAX_DAYS_APART and not shard.run.id:
            yield f"{shard.path} is {days:.0f} days older than the newest file: is it left over?"


def _skipped(results: Results) -> Iterator[str]:
    """Those that a mark or the test itself took out before any check."""
    checked, by_reason = {record.test for record in results.records}, defaultdict(list)
    for each in results.tests:
        if each.outcome in ("skipped", "xfailed") and not (each.test in checked or each.raised):
            by_reason[each.reason].append(each.test)
    for reason, tests in by_reason.items():
        yield f"skipped ({reason or 'no reason'}): {some(tests, MAX_TESTS_NAMED)}"


def _why_no_proof(results: Results) -> Iterator[str]:
    yield from results.why_incomplete()
    for shard in results.shards:
        if tests := shard.never_reported():
            yield f"{shard.path}: collected, and never reported: {some(tests)}"
    if not any(record.status in ("passed", "failed") for record in results.records):
        yield "the run compared nothing"


def _unlisted(results: Results, lists: Lists) -> Iterator[str]:
    """The run may have been made with other lists than the gate is given."""
    missed = {
        record: how
        for shard in results.shards
        for record in shard.records
        if record.fails_as_listed and (how := _not_excused(record, lists, shard.run)) is not None
    }
    for cause in by_cause(missed, results.records):
        what = f"a failure of {some(cause.ops)} that these lists do not{missed[cause.records[0]]}"
        yield f"{some(cause.tests, 1)}: the run excused {what}"


def _not_excused(record: Record, lists: Lists, run: Run) -> str | None:
    """None if the lists excuse it, and otherwise what more there is to say."""
    entries = lists.entries_selecting(record, run.platform)
    if not entries:
        return ""
    if record.problems:
        missed = unexcused(record, entries)
        return f": {how_it_misses(missed[0], entries)}" if missed else None
    return None if any(e.is_crash for e in entries) else f": {entries[0].origin} expects no crash"


def _overlaps(results: Results) -> Iterator[str]:
    files = Counter(test for shard in results.shards for test in set(shard.selection.tests))
    if repeated := [test for test, count in files.items() if count > 1]:
        yield f"in more than one results file, of which one may be old: {some(repeated, 2)}"


def _gradient_rules(results: Results, lists: Lists) -> Iterator[str]:
    """It would be no help to ask for a check that exists, and that a known failure turns off."""

    def unwaived_gaps(as_written: bool) -> dict[tuple[str, ...], str]:
        return {
            tuple(sorted({record.op for record in records})): rule
            for rule, records in rules.gradient_gaps(results, as_written)
            if not any(w.covers(rule, record) for w in lists.waivers or () for record in records)
        }

    evidence, even_as_written = results.evidence, unwaived_gaps(True)
    for ops, rule in unwaived_gaps(False).items():
        if ops in even_as_written and evidence.has_paths() and all(map(evidence.covers_op, ops)):
            yield f"{ops[0]} {rules.BROKEN[rule]}: add one, or a {rule} waiver to {WAIVERS}"


def _not_judged(results: Results) -> Iterator[str]:
    evidence = results.evidence
    if evidence.left_out:
        yield (
            "the lists and rules were judged only where the run covered them. "
            f"It left out tests of {some(sorted(evidence.left_out))}"
        )
    if not evidence.has_paths():
        yield "the rules, and entries for the paths that did not run, were not judged"
