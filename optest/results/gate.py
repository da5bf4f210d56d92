"""Whether a run may ship."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from optest.defects import WAIVERS, Lists
from optest.defects.details import without_numbers
from optest.defects.known import why_unexcused
from optest.defects.waivers import unwaived
from optest.devices import OPERATORS
from optest.grouping import grouped
from optest.records import Record
from optest.results import rules
from optest.results.attribution import doubt_about_losses, split_by_origin
from optest.results.baseline import Baseline, narrowed
from optest.results.causes import by_cause
from optest.results.diff import changed_failures, failures_as_before, lost_passes
from optest.results.diff_text import describe_changed_failures, describe_changes
from optest.results.lines import Tested
from optest.results.results import Results
from optest.results.stale import idle_no_check_lines, stale_entries
from optest.results.text import first_line, some

MAX_DAYS_APART = 3
MAX_TESTS_NAMED = 100  # for each reason


@dataclass
class Verdict:
    reasons: list[str] = field(default_factory=list)  # the gate passes if there is none
    warnings: list[str] = field(default_factory=list)
    as_before: list[str] = field(default_factory=list)  # no reasons, as the baseline has them too
    checks: dict[str, Sequence[Record]] = field(default_factory=dict)  # that some lines are about

    def add(self, lines: Iterable[str], fails: bool) -> None:
        (self.reasons if fails else self.warnings).extend(lines)

    def about(self, lines: Mapping[str, Sequence[Record]], lead: str = "") -> list[str]:
        """Note the checks behind these lines, for the links of a report, and return the lines."""
        self.checks |= {lead + line: records for line, records in lines.items()}
        return [lead + line for line in lines]


def judge(
    results: Results,
    lists: Lists,
    baseline: Baseline | None = None,
    whole: bool = False,
    run_id: str | None = None,
) -> Verdict:
    """Give the gate's verdict. `whole` asks that no test of the suite was left out."""
    old = baseline.results if baseline else Results([])
    if baseline and baseline.partial:
        old = narrowed(old, results)
    tolerated, tolerated_faults = Results([]), []
    if baseline and baseline.only_new:
        tolerated, tolerated_faults = old, _faults_of_lists(old, baseline.lists)

    verdict = Verdict()
    _judge_failures(verdict, results, tolerated)
    verdict.reasons += [*_why_no_proof(results), *_unlisted(results, lists)]
    unspent = Counter(identity for identity, _ in tolerated_faults)
    for identity, text in _faults_of_lists(results, lists):
        (verdict.as_before if unspent[identity] > 0 else verdict.reasons).append(text)
        unspent[identity] -= 1  # an old fault accounts for one present fault
    verdict.reasons += _of_other_runs(results, run_id)
    verdict.warnings += [*idle_no_check_lines(lists, results), *_overlaps(results)]
    verdict.add([*_not_judged(results), *_much_older(results)], fails=whole)
    verdict.warnings += _skipped(results)
    _judge_device(verdict, results, lists)
    if _is_lenient(results):
        verdict.warnings += unwaived(lists.waivers or (), rules.exemptions(results.records))
    if baseline:
        for why in _why_no_proof(baseline.results):
            verdict.reasons.append(f"the baseline is no measure: {why}")
        _judge_losses(verdict, old, results)
        changed = _changed_under_their_entries(old, results)
        lines = verdict.about(changed, "fails in another way than in the baseline: ")
        verdict.add(lines, fails=baseline.only_new)
    return verdict


def failed_tests(tests: Iterable[Tested]) -> list[str]:
    """A line for each way in which these tests have failed outside their checks."""

    def how(each: Tested) -> str:
        what = each.outcome if each.has_failed else "it is expected to fail, but no check did"
        return f"{what}: {first_line(each.reason)}"

    return [f"{_named(group)}: {way}" for way, group in grouped(tests, how).items()]


def _named(tests: Iterable[Tested]) -> str:
    return some([each.test for each in tests], MAX_TESTS_NAMED)


def _judge_failures(verdict: Verdict, results: Results, tolerated: Results) -> None:
    """Add the failed checks and tests. Those that `tolerated` has too are no reasons."""

    def manner(each: Tested) -> Hashable:  # outside its checks, only a message is known
        return each.test, each.outcome, each.raised, without_numbers(each.reason)

    old_checks = failures_as_before(tolerated, results)
    old_tests = {manner(each) for each in tolerated.tests if each.has_failed or each.raised}
    for lines, is_old in ((verdict.reasons, False), (verdict.as_before, True)):
        checks = (each for each in results.findings if (each in old_checks) == is_old)
        tests = (t for t in results.failures_outside_checks() if (manner(t) in old_tests) == is_old)
        lines += [*verdict.about(dict(_failed_checks(checks, results))), *failed_tests(tests)]


def _judge_device(verdict: Verdict, results: Results, lists: Lists) -> None:
    """Add the faults of the device's helper kernels."""
    here = (rule for rule in lists.rules if rule.place and rule.is_for_place(results.run.place))
    listed = {op for rule in here if not rule.defect.is_limitation for op in rule.ops}
    for fault in dict.fromkeys(f for shard in results.shards for f in shard.run.device.faults):
        if fault.is_fatal:
            verdict.reasons.append(str(fault))
        elif results.run.shipped and listed.isdisjoint(ops := OPERATORS[fault.helper]):
            # Its own case may not meet the fault, and a kernel that is wrong must not ship.
            advice = f"It needs a known failure of {ops[0]} that names this place."
            verdict.reasons.append(f"{fault} {advice}")
        else:
            verdict.warnings.append(str(fault))


def _judge_losses(verdict: Verdict, old: Results, results: Results) -> None:
    lost, not_paddles = split_by_origin(lost_passes(old, results), old, results)
    lead = "passed in the baseline, and no longer does: "
    verdict.reasons += verdict.about(describe_changes(lost), lead)
    for origin, changes in not_paddles.items():
        verdict.warnings += verdict.about(describe_changes(changes), f"{origin}: ")
    if lost:
        verdict.warnings += doubt_about_losses(old, results)


def _faults_of_lists(results: Results, lists: Lists) -> list[tuple[Hashable, str]]:
    """Stale entries and broken rules. Each has an identity that survives an edit of the lists."""
    if results.run.command:
        return []  # a user's calls are no test of the lists
    faults: list[tuple[Hashable, str]] = [
        ((each.origin.file, each.key, each.value or each.message), str(each))
        for each in stale_entries(results, lists)
    ]
    if results.run.shipped:
        return faults  # the rules are about how cases are written, and these are not the user's
    faults += ((line, line) for line in _gradient_rules(results, lists))
    if not _is_lenient(results):
        exemptions = rules.exemptions(results.records)
        by_op_and_rule = grouped(exemptions, lambda need: (need.record.op, need.rule))
        for key, needs in sorted(by_op_and_rule.items()):
            faults += ((key, line) for line in unwaived(lists.waivers or (), needs))
    return faults


def _is_lenient(results: Results) -> bool:
    return results.run.compat and not results.run.strict


def _changed_under_their_entries(old: Results, results: Results) -> dict[str, list[Record]]:
    changed = changed_failures(old, results)
    listed = (each for each in changed if each.record.gating and each.record.fails_as_listed)
    return describe_changed_failures(each for each in listed if each.is_worse)


def _failed_checks(
    failed: Iterable[Record], results: Results
) -> Iterator[tuple[str, list[Record]]]:
    """A reason for each likely cause, with its checks."""
    for cause in by_cause(failed, results.records):
        first = cause.records[0]
        if len(cause.tests) == 1:
            what = f"{first.op_label} {first.check} {first.status} on {', '.join(cause.paths)}"
            lines = [f"{first.test}: {what}: {cause.example}"]
        else:
            lines = [f"{cause.extent}: {cause.name}", f"  For example: {cause.example}"]
        lines += [f"  Known defect: {', '.join(first.defects)}"] * bool(first.defects)
        yield "\n".join([*lines, f"  Rerun: {results.rerun_command(first)}"]), cause.records


def _of_other_runs(results: Results, run_id: str | None) -> Iterator[str]:
    """The files of another run. With no id to demand, the newest file says which run this is."""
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
    for reason, tests in grouped(results.skipped, lambda each: each.reason).items():
        yield f"skipped ({reason or 'no reason'}): {_named(tests)}"


def _why_no_proof(results: Results) -> Iterator[str]:
    yield from results.why_incomplete()
    for shard in results.shards:
        if tests := shard.never_reported():
            yield f"{shard.path}: collected, and never reported: {some(tests)}"
    if not (results.findings or any(r.status in ("passed", "failed") for r in results.records)):
        yield "the run compared nothing"


def _unlisted(results: Results, lists: Lists) -> Iterator[str]:
    """The failures that the run excused and these lists do not, as it may have had others."""
    missed = {}
    for shard in (each for each in results.shards if not each.run.command):  # those excuse none
        for record in (each for each in shard.records if each.fails_as_listed):
            if not (selecting := lists.rules_selecting(record, shard.run.platform)):
                missed[record] = ""
            elif why := why_unexcused(record, selecting):
                missed[record] = f": {why}"
    for cause in by_cause(missed, results.records):
        what = f"a failure of {some(cause.ops)} that these lists do not{missed[cause.records[0]]}"
        yield f"{some(cause.tests, 1)}: the run excused {what}"


def _overlaps(results: Results) -> Iterator[str]:
    files = Counter(test for shard in results.shards for test in set(shard.selection.tests))
    if repeated := [test for test, count in files.items() if count > 1]:
        yield f"in more than one results file, of which one may be old: {some(repeated, 2)}"


def _gradient_rules(results: Results, lists: Lists) -> Iterator[str]:
    """The operators whose gradient is checked too weakly, and that have no waiver for that."""

    def unwaived_gaps(as_written: bool) -> dict[tuple[str, ...], tuple[str, str]]:
        return {
            tuple(sorted({record.op for record in records})): (rule, records[0].op_label)
            for rule, records in rules.gradient_gaps(results, as_written)
            if not any(w.covers(rule, record) for w in lists.waivers or () for record in records)
        }

    # It would be no help to ask for a check that exists, and that a known failure turns off.
    even_as_written = unwaived_gaps(as_written=True)
    for ops, (rule, name) in unwaived_gaps(as_written=False).items():
        if ops in even_as_written and results.has_paths() and all(map(results.covers_op, ops)):
            yield f"{name} {rules.BROKEN[rule]}: add one, or a {rule} waiver to {WAIVERS}"


def _not_judged(results: Results) -> Iterator[str]:
    if results.left_out:
        yield (
            "the lists and rules were judged only where the run covered them. "
            f"It left out tests of {some(sorted(results.left_out))}"
        )
    if not (results.has_paths() or results.run.command):
        yield "the rules, and entries for the paths that did not run, were not judged"
