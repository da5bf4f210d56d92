"""Which entries of the lists no longer hold. Each is judged only if the run covered it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from optest.defects import NO_CHECK_LIST, PRECISION_LIST, WHITE_LIST, Lists
from optest.defects.entries import ListEntry, Origin, as_tuple
from optest.defects.evidence import Evidence
from optest.defects.known import KnownFailure
from optest.defects.selectors import Selector, TextList
from optest.defects.waivers import Waiver
from optest.engine.paths import in_table_order
from optest.inventory import Platform
from optest.records import DOUBLE, Record


@dataclass(frozen=True)
class Stale:
    origin: Origin  # a line of a text list has no entry number
    message: str
    # What to take out of a TOML entry: a value of one key. No key: it must be split by hand.
    key: str = ""
    value: str = ""

    def __str__(self) -> str:
        entry = f"entry {self.origin.number} " if self.origin.number else ""
        return f"{self.origin}: {entry}{self.message}"


def unmatched_lines(lists: Lists, evidence: Evidence) -> Iterator[Stale]:
    files = {
        WHITE_LIST: lists.white,
        NO_CHECK_LIST: lists.no_check,
        PRECISION_LIST: lists.precision,
    }
    for file, text_list in files.items() if evidence.has_every_test else ():
        for number, selector in (text_list or TextList()).by_line.items():
            names_a_test = any(map(selector.selects, evidence.tests_in(selector.name)))
            is_tested = selector.name in evidence.by_op or selector.name in evidence.unchecked_ops
            if not (names_a_test or (selector.may_be_op and is_tested)):
                yield Stale(Origin(file, number), f"{selector} matches no operator and no test")


def unmatched_failures(entries: Sequence[KnownFailure], evidence: Evidence) -> Iterator[Stale]:
    for entry in _that_apply(entries, evidence):
        if not (evidence.has_every_test and evidence.has_paths(as_tuple(entry.paths))):
            continue
        if any(op in evidence.unchecked_ops for op in entry.ops) and not _selected(entry, evidence):
            continue  # its tests were skipped, or ended early
        for key, value, records in _parts(entry, _selected(entry, evidence)):
            ran = key == "op" or (key == "test" and evidence.covers_tests(Selector.parse(value)))
            if ran and not records and value not in evidence.unchecked_ops:
                yield Stale(entry.origin, f"({value}) matches no check", key, value)


def passing_failures(entries: Sequence[KnownFailure], evidence: Evidence) -> Iterator[Stale]:
    """The operators, tests and paths that an entry names, and whose checks now pass."""
    for entry in _that_apply(entries, evidence):
        for key, value, name, paths in _passing_parts(entry, evidence):
            where = f"on {', '.join(paths)} with Paddle {evidence.paddle}"
            message = f"({name}) now passes {where}: remove it, or narrow it"
            yield Stale(entry.origin, message, key, value)


def passing_beneath(entries: Sequence[KnownFailure], evidence: Evidence) -> list[KnownFailure]:
    """The entries of lower layers of which a part now passes. They are not the user's to edit."""
    lower = _that_apply(entries, evidence, inherited=True)
    return [entry for entry in lower if _passing_parts(entry, evidence)]


def needless_waivers(
    lists: Lists, needs: Sequence[tuple[str, Record]], evidence: Evidence
) -> Iterator[Stale]:
    """`needs` are the rules that were stepped around, each with a record that did."""
    for waiver in (each for each in lists.waivers or () if each.origin.is_own):
        if not (waiver.is_for_place(evidence.place) and evidence.has_paths()):
            continue
        used = [record for rule, record in needs if waiver.covers(rule, record)]
        for test in as_tuple(waiver.test) if evidence.has_every_test and used else ():
            selector = Selector.parse(test)
            if not any(map(selector.selects, evidence.tests_in(selector.name))):
                yield Stale(waiver.origin, f"({test}) matches no test", "test", test)
        for op in waiver.ops:
            ran = [record for record in evidence.by_op.get(op, ()) if waiver.is_about(record)]
            if op in evidence.unchecked_ops or any(op in (r.op, r.kernel) for r in used):
                continue
            if not ran and evidence.has_every_test:
                yield Stale(waiver.origin, f"({op}) matches no check", "op", op)
            elif evidence.covers_op(op) and _could_do_without(waiver, ran):
                yield Stale(waiver.origin, f"({op}) no longer needs {waiver.rule}", "op", op)


def idle_no_check_lines(lists: Lists, evidence: Evidence | None = None) -> Iterator[str]:
    """Without a run, an operator cannot be traced to a module that is on the white list."""
    if (white := lists.white) is None:
        return
    for number, selector in lists.no_check.by_line.items():
        records = evidence.records_of(selector) if evidence else []
        subjects = {(record.test, record.op, record.kernel) for record in records}
        if evidence and not subjects:
            continue
        subjects = subjects or {(selector.as_test_id(), selector.name, "")}
        if not any(white.has(test, ops) for test, *ops in subjects):
            yield f"{NO_CHECK_LIST}:{number}: {selector} has no effect: it is not on {WHITE_LIST}"


def _could_do_without(waiver: Waiver, records: Sequence[Record]) -> bool:
    """A place with no float64 kernel says nothing about that rule."""
    passed = [record for record in records if record.status == "passed"]
    if waiver.rule == "float64_grad":
        return any(each.check == "grad" and each.dtype in DOUBLE for each in passed)
    return bool(passed)


def _that_apply(
    entries: Sequence[KnownFailure], evidence: Evidence, inherited: bool = False
) -> Iterator[KnownFailure]:
    for entry in (each for each in entries if each.origin.inherited == inherited):
        is_here = entry.is_for_place(evidence.place) and all(
            entry.is_for_platform(each) and not (entry.abilities and each.cpu is None)
            for each in evidence.platforms
        )
        if is_here and (evidence.is_full_depth or not entry.depth):
            yield entry


def _selected(entry: KnownFailure, evidence: Evidence) -> list[Record]:
    records = [record for op in entry.ops for record in evidence.by_op.get(op, ())]
    if entry.is_crash:  # where a test checks only the gradient, that alone shows the entry at work
        records += [r.replace(check="output") for r in records if r.blocked and r.check == "grad"]
    return [record for record in records if entry.selects(record, Platform(evidence.paddle, None))]


def _parts(entry: KnownFailure, records: list[Record]) -> Iterator[tuple[str, str, list[Record]]]:
    for op in entry.ops:
        yield "op", op, [record for record in records if op in (record.op, record.kernel)]
    if not records:
        return  # its operators say it all
    for test in as_tuple(entry.test):
        yield "test", test, [each for each in records if Selector.parse(test).selects(each.test)]
    for path in as_tuple(entry.paths):
        yield "paths", path, [record for record in records if record.path == path]


def _passing_parts(
    entry: KnownFailure, evidence: Evidence
) -> list[tuple[str, str, str, list[str]]]:
    """Key, value, what to call it, and the paths that pass."""
    if entry.varies or not evidence.has_paths(as_tuple(entry.paths)):
        return []
    ops = [op for op in entry.ops if _is_covered(entry, op, evidence)]
    parts = list(_parts(entry, _selected(entry, evidence)))

    def is_covered(key: str, value: str) -> bool:
        by_test = key == "test" and evidence.covers_tests(Selector.parse(value))
        return by_test or (value in ops if key == "op" else len(ops) == len(entry.ops))

    for wanted in ("op", "test", "paths"):
        found = [
            (key, value, ", ".join(entry.ops) if key == "paths" else value, paths)
            for key, value, records in parts
            if key == wanted and is_covered(key, value) and (paths := _now_pass(entry, records))
        ]
        if found:
            return found
    return [
        ("", "", op, [path])
        for key, op, records in parts
        for path in as_tuple(entry.paths)
        if key == "op" and op in ops and _now_pass(entry, [r for r in records if r.path == path])
    ]


def _is_covered(entry: ListEntry, op: str, evidence: Evidence) -> bool:
    tests = [Selector.parse(test) for test in as_tuple(entry.test)]
    ran_all = evidence.covers_op(op) and op not in evidence.unchecked_ops
    return ran_all or (bool(tests) and all(map(evidence.covers_tests, tests)))


def _now_pass(entry: KnownFailure, records: Sequence[Record]) -> list[str]:
    """The paths that pass, if nothing fails as the entry says any more."""
    if any(r.is_failure or (r.fails_as_listed and entry.explains(r)) for r in records):
        return []
    return in_table_order(record.path for record in records if record.status == "passed")
