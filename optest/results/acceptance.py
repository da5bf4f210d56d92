"""The known-failure entries that cover a run's failures, and what they cannot do."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import msgspec

from optest.defects import Lists
from optest.defects.covering import selecting_keys, split_into_entries
from optest.defects.description import narrowest_description
from optest.defects.known import KnownFailure, unexcused, why_unexcused
from optest.errors import BadFile
from optest.grouping import grouped
from optest.records import Problem, Record, place_kind
from optest.results import gate
from optest.results.causes import WrongOutputs, by_cause, symptom
from optest.results.relisting import beyond_entries, relisted
from optest.results.results import Results
from optest.results.text import counted, some
from optest.versions import exactly

SMALL_SHARE = 0.25  # as `max_share`


@dataclass(frozen=True)
class Acceptance:
    entries: list[dict[str, Any]]
    report: list[str]
    obstacles: list[str]  # why the next run or its gate will fail all the same


def acceptance(results: Results, lists: Lists, reason: str) -> Acceptance:
    missed = list(_not_excused(results, lists))
    causes = by_cause((record for record, _ in missed), results.records)
    entries = [
        selecting_keys(records)
        | {"place": place_kind(records[0].place), "paddle": exactly(results.run.paddle)}
        | narrowest_description(records)
        | {"cause": cause.name, "reason": reason}
        for cause in causes
        for alike in _by_look(cause.records)
        for records in split_into_entries(alike, results.by_test)
    ]
    new = msgspec.convert(entries, list[KnownFailure])
    after = replace(lists, known_failures=[*lists.known_failures, *new])
    total = f"Likely causes: {len(causes):,}. New entries: {len(entries):,}."
    report = [
        *(f"{cause.extent}: {cause.name}" for cause in causes),
        total if entries else "No failed check needs an entry.",
        *_widened({record: listed for record, listed in missed if listed}),
        *(f"note: {note}" for note in _notes(results)),
    ]
    return Acceptance(entries, report, _obstacles(results, after))


def _not_excused(results: Results, lists: Lists) -> Iterator[tuple[Record, list[KnownFailure]]]:
    """The failures that need an entry, without their excused problems, and their entries."""
    outputs = WrongOutputs(results.records)
    for record in results.records:
        is_wrong = record.is_gating_failure or (record.gating and record.fails_as_listed)
        if not is_wrong or outputs.behind(record):
            continue
        entries = lists.entries_selecting(record, results.shard_of(record).run.platform)
        if missed := unexcused(record, entries):
            if record.has_only_text:
                raise BadFile(f"the results do not say how {record.test} failed. Run pytest again")
            yield record.with_problems(tuple(missed)), entries
        elif not record.problems and not any(entry.is_crash for entry in entries):
            yield record, entries


def _by_look(records: Sequence[Record]) -> list[list[Record]]:
    """Split the records so that unlike problems get an entry each, and excuse no other look."""
    alike = defaultdict(list)
    for record in records:
        problems = grouped(record.problems, partial(_look, record))
        for look, same in problems.items() or [((), [])]:
            alike[record.place, record.depth, look].append(record.replace(problems=tuple(same)))
    return list(alike.values())


def _look(record: Record, problem: Problem) -> tuple[object, ...]:
    if problem.mismatch is None:
        return ("not about values",)  # `detail` keeps those apart
    keys = narrowest_description([record.replace(problems=(problem,))])
    has_numbers = "number" in problem.mismatch.got_classes
    return problem.kind, symptom(problem), has_numbers, keys.get("max_share", 1) <= SMALL_SHARE


def _widened(listed: dict[Record, list[KnownFailure]]) -> Iterator[str]:
    """A line for the checks that have entries already, and fail in another way than those say."""
    for entries, records in grouped(listed, lambda record: tuple(listed[record])).items():
        tests = some(list(dict.fromkeys(record.test for record in records)), 2)
        why = why_unexcused(records[0], entries)
        yield f"widened: {tests}: {why}. A new entry now excuses this failure there too."


def _obstacles(results: Results, lists: Lists) -> list[str]:
    then = relisted(results, lists)
    still_broken = set(gate.failed_tests(then.failures_outside_checks()))  # or merely cut short
    others = (reason for reason in gate.judge(then, lists).reasons if reason not in still_broken)
    beyond = gate.failed_tests(beyond_entries(results))
    return [
        *(f"no entry can excuse a failure outside a check: {line}" for line in beyond),
        *(f"the gate will still fail: {reason}" for reason in others),
    ]


def _notes(results: Results) -> Iterator[str]:
    wrong = [each for each in results.records if each.is_failure]
    with_a_failure = {record.test for record in results.gating_failures}
    cut = [each.test for each in results.tests if each.cut_short and each.test in with_a_failure]
    if cut:
        yield (
            f"{counted(len(cut), 'test')} stopped at a failure, and will now go on: "
            f"{some(cut, 2)}. If a later check in one of them fails, accept that run too."
        )
    if tolerated := sum(not record.gating for record in wrong):
        yield f"No entry is needed for {counted(tolerated, 'failed check')} that did not gate."
