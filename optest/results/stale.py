"""Which entries of the lists no longer hold. Each is judged only if the run covered it."""

from collections.abc import Iterator, Sequence

from optest.defects import NO_CHECK_LIST, WHITE_LIST, Lists
from optest.defects.entries import Origin, Stale, as_tuple
from optest.defects.known import KnownFailure
from optest.defects.selectors import Selector
from optest.defects.waivers import Waiver
from optest.engine.paths import in_table_order
from optest.inventory import Platform
from optest.records import DOUBLE, Record
from optest.results import rules
from optest.results.results import Results


def stale_entries(results: Results, lists: Lists) -> list[Stale]:
    own = [entry for entry in lists.failures if not entry.origin.inherited]
    return [
        *_unmatched_lines(lists, results),
        *(part for entry in own for part in _unmatched_parts(entry, results)),
        *passing_failures(lists, results),
        *_needless_waivers(lists, results),
    ]


def passing_failures(lists: Lists, results: Results) -> list[Stale]:
    """What now passes of the user's own entries. Those of lower layers are not theirs to edit."""
    own = (entry for entry in lists.failures if not entry.origin.inherited)
    return [part for entry in own for part in passing_parts(entry, results)]


def passing_parts(entry: KnownFailure, results: Results) -> list[Stale]:
    """The entry's operators whose checks now pass. If there is none, its tests, or else paths."""
    if entry.varies or not _applies(entry, results):
        return []
    selected = _selected(entry, results)
    covered_ops = [op for op in entry.ops if _has_run(entry, op, results)]

    def if_passing(records: list[Record], name: str, key: str = "", value: str = "") -> list[Stale]:
        if any(r.is_failure or (r.fails_as_listed and entry.explains(r)) for r in records):
            return []
        paths = in_table_order(record.path for record in records if record.status == "passed")
        where = f"on {', '.join(paths)} with Paddle {results.run.paddle}"
        message = f"({name}) now passes {where}: remove it, or narrow it"
        return [Stale(entry.origin, message, key, value)] if paths else []

    ops, tests, paths, pairs = [], [], [], []
    has_all_ops = covered_ops == entry.ops
    for op in covered_ops:
        ops += if_passing(_of_op(op, selected), op, "op", op)
    for test in as_tuple(entry.test):
        if has_all_ops or results.covers_tests(Selector.parse(test)):
            tests += if_passing(_of_test(test, selected), test, "test", test)
    for path in as_tuple(entry.paths):
        on_path = [record for record in selected if record.path == path]
        if has_all_ops:
            paths += if_passing(on_path, ", ".join(entry.ops), "paths", path)
        for op in covered_ops:
            pairs += if_passing(_of_op(op, on_path), op)
    return ops or tests or paths or pairs


def idle_no_check_lines(lists: Lists, results: Results | None = None) -> Iterator[str]:
    """A warning for each entry of the no-check list that is not on the white list."""
    if (white := lists.white) is None:
        return
    for number, selector in lists.no_check.by_line.items():
        if results:
            checks = {(r.test, (r.op, r.kernel)) for r in results.records_of(selector)}
        else:  # without a run, an operator cannot be traced to a module on the white list
            checks = {(selector.as_test_id(), (selector.name, ""))}
        if checks and not any(white.has(test, ops) for test, ops in checks):
            yield f"{NO_CHECK_LIST}:{number}: {selector} has no effect: it is not on {WHITE_LIST}"


def _unmatched_lines(lists: Lists, results: Results) -> Iterator[Stale]:
    if not results.has_every_test:
        return
    for file, number, selector in lists.text_lines():
        is_tested = selector.name in results.by_op or selector.name in results.unchecked_ops
        if not (results.tests_of(selector) or (selector.may_be_op and is_tested)):
            yield Stale(Origin(file, number), f"{selector} matches no operator and no test")


def _unmatched_parts(entry: KnownFailure, results: Results) -> Iterator[Stale]:
    """The entry's operators and tests that select no check."""
    if not (results.has_every_test and _applies(entry, results)):
        return
    selected = _selected(entry, results)
    if not selected and not results.unchecked_ops.isdisjoint(entry.ops):
        return  # its tests were skipped, or ended early
    for op in entry.ops:
        if not _of_op(op, selected) and op not in results.unchecked_ops:
            yield Stale(entry.origin, f"({op}) matches no check", "op", op)
    if not selected:
        return  # its operators say it all
    for test in as_tuple(entry.test):
        if not _of_test(test, selected) and results.covers_tests(Selector.parse(test)):
            yield Stale(entry.origin, f"({test}) matches no check", "test", test)


def _needless_waivers(lists: Lists, results: Results) -> Iterator[Stale]:
    if not results.has_paths():
        return
    needs = rules.exemptions(results.records)
    for as_written in (False, True):
        for rule, records in rules.gradient_gaps(results, as_written):
            needs += (rules.Need(rule, record) for record in records)
    for waiver in lists.waivers or ():
        if waiver.origin.is_own and waiver.is_for_place(results.run.place):
            used = [record for rule, record in needs if waiver.covers(rule, record)]
            yield from _needless_parts(waiver, used, results)


def _needless_parts(waiver: Waiver, used: list[Record], results: Results) -> Iterator[Stale]:
    """The tests and operators that the waiver can do without. It has covered the `used` records."""
    for test in as_tuple(waiver.test):
        if results.has_every_test and used and not results.tests_of(Selector.parse(test)):
            yield Stale(waiver.origin, f"({test}) matches no test", "test", test)
    for op in waiver.ops:
        if op in results.unchecked_ops or _of_op(op, used):
            continue
        ran = [record for record in results.by_op.get(op, ()) if waiver.is_about(record)]
        passed = [record for record in ran if record.status == "passed"]
        if waiver.rule == "float64_grad":  # a place with no such kernel says nothing about it
            passed = [each for each in passed if each.check == "grad" and each.dtype in DOUBLE]
        if not ran and results.has_every_test:
            yield Stale(waiver.origin, f"({op}) matches no check", "op", op)
        elif passed and results.covers_op(op):
            yield Stale(waiver.origin, f"({op}) no longer needs {waiver.rule}", "op", op)


def _applies(entry: KnownFailure, results: Results) -> bool:
    """Whether every shard had the entry's place, platform, depth and paths."""
    return results.has_paths(as_tuple(entry.paths)) and all(
        entry.is_for_place(run.place)
        and entry.is_for_platform(run.platform)
        and not (entry.abilities and run.cpu is None)
        and entry.depth in ("", run.depth)
        for run in (shard.run for shard in results.shards)
    )


def _has_run(entry: KnownFailure, op: str, results: Results) -> bool:
    """Whether all the tests of the operator that the entry may select have run."""
    tests = [Selector.parse(test) for test in as_tuple(entry.test)]
    ran_all = results.covers_op(op) and op not in results.unchecked_ops
    return ran_all or (bool(tests) and all(map(results.covers_tests, tests)))


def _selected(entry: KnownFailure, results: Results) -> list[Record]:
    records = [record for op in entry.ops for record in results.by_op.get(op, ())]
    if entry.is_crash:  # where a test checks only the gradient, that alone shows the entry at work
        records += [r.replace(check="output") for r in records if r.blocked and r.check == "grad"]
    any_processor = Platform(results.run.paddle, None)
    return [record for record in records if entry.selects(record, any_processor)]


def _of_op(op: str, records: Sequence[Record]) -> list[Record]:
    return [record for record in records if op in (record.op, record.kernel)]


def _of_test(test: str, records: Sequence[Record]) -> list[Record]:
    return [record for record in records if Selector.parse(test).selects(record.test)]
