"""The records of defects that cover a run's failures, and what they cannot do."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any

from optest.defects import Lists
from optest.defects.covering import selecting_keys, split_into_rules
from optest.defects.editing import with_shared_keys
from optest.defects.entries import Table
from optest.defects.known import Rule, rules_of, unexcused, why_unexcused
from optest.defects.symptom import STRAY_MEMORY, Symptom, in_a_few_words
from optest.defects.triggers import separating
from optest.errors import BadFile
from optest.grouping import grouped
from optest.records import Problem, Record, place_kind
from optest.results import gate
from optest.results.causes import Cause, WrongOutputs, by_cause
from optest.results.relisting import beyond_entries, relisted
from optest.results.results import Results
from optest.results.text import counted, some
from optest.versions import exactly

SMALL_SHARE = 0.25  # as `max_share`
MIN_CALLS = 2  # on each side of a condition. Almost anything tells one call from the others


@dataclass(frozen=True)
class Acceptance:
    defects: list[dict[str, Any]]  # as TOML takes them
    report: list[str]
    obstacles: list[str]  # why the next run or its gate will fail all the same


def acceptance(results: Results, lists: Lists, reason: str) -> Acceptance:
    missed = list(_not_excused(results, lists))
    causes = by_cause((record for record, _ in missed), results.records)
    taken = {rule.defect.name for rule in lists.rules}
    defects = [_defect(cause, _new_name(cause, taken), results, reason) for cause in causes]
    new = [rule for each in defects for rule in rules_of(Table("defect", each))]
    total = f"Likely causes: {len(causes):,}. New rules: {len(new):,}."
    report = [
        *(f"{cause.extent}: {cause.name}" for cause in causes),
        total if new else "No failed check needs an entry.",
        *_widened({record: listed for record, listed in missed if listed}),
        *(f"note: {note}" for note in _notes(results)),
    ]
    after = replace(lists, rules=[*lists.rules, *new])
    return Acceptance(defects, report, _obstacles(results, after))


def _new_name(cause: Cause, taken: set[str]) -> str:
    stem = re.sub(r"\W+", "-", cause.name).strip("-").lower()
    names = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    taken.add(name := next(each for each in names if each not in taken))
    return name


def _defect(cause: Cause, name: str, results: Results, reason: str) -> dict[str, Any]:
    looks = _by_look(cause.records)
    parts = (records for alike in looks for records in split_into_rules(alike, results.by_test))
    about = {"name": name, "reason": reason, "paddle": exactly(results.run.paddle)}
    return with_shared_keys(about, [_rule(records, results) for records in parts])


def _rule(records: Sequence[Record], results: Results) -> dict[str, Any]:
    """A run cannot show that every such call goes wrong, so the rule does not say so."""
    keys = selecting_keys(records) | {"place": place_kind(records[0].place), "sometimes": True}
    symptom = Symptom(kind=STRAY_MEMORY) if records[0].varies else Symptom.narrowest(records)
    keys |= symptom.keys
    for_any_test = {key: each for key, each in keys.items() if key != "test"}
    if condition := _condition(for_any_test, records, results):
        return for_any_test | {"when": condition}
    return keys


def _condition(keys: dict[str, Any], failed: Sequence[Record], results: Results) -> str:
    """It must spare each check of the run that the keys select, and that has not failed so."""
    (rule,) = rules_of(Table("defect", keys | {"reason": "A draft."}))
    others = (each for op in rule.ops for each in results.by_op[op] if each.status != "off")
    selected = [each for each in others if rule.selects(each, results.run.platform)]
    calls = {each.call for each in failed}
    passing = [r for r in selected if r.status != "unsupported" and r.call not in calls]
    if min(len(calls), len({each.call for each in passing})) < MIN_CALLS:
        return ""
    if any(each.status == "passed" and each.call in calls for each in selected):
        return ""  # one call passes in one test, and fails in another
    return separating(failed, passing)


def _not_excused(results: Results, lists: Lists) -> Iterator[tuple[Record, list[Rule]]]:
    """The failures that need a rule, without their excused problems, and their rules."""
    outputs = WrongOutputs(results.records)
    for record in results.records:
        is_wrong = record.is_gating_failure or (record.gating and record.fails_as_listed)
        if not is_wrong or outputs.behind(record):
            continue
        rules = lists.rules_selecting(record, results.shard_of(record).run.platform)
        if missed := unexcused(record, rules):
            if record.has_only_text:
                raise BadFile(f"the results do not say how {record.test} failed. Run pytest again")
            yield record.with_problems(tuple(missed)), rules
        elif not record.problems and not any(rule.symptom.may_crash for rule in rules):
            yield record, rules


def _by_look(records: Sequence[Record]) -> list[list[Record]]:
    """Split the records so that unlike problems get a rule each, and excuse no other look."""
    alike = defaultdict(list)
    for record in records:
        problems = grouped(record.problems, partial(_look, record))
        for look, same in problems.items() or [((), [])]:
            key = record.place, record.depth, record.varies or look
            alike[key].append(record.replace(problems=tuple(same)))
    return list(alike.values())


def _look(record: Record, problem: Problem) -> tuple[object, ...]:
    if problem.mismatch is None:
        return ("not about values",)  # `detail` keeps those apart
    alone = record.replace(problems=(problem,))
    is_small = (Symptom.narrowest([alone]).max_share or 1) <= SMALL_SHARE
    return in_a_few_words(alone), "number" in problem.mismatch.got_classes, is_small


def _widened(listed: dict[Record, list[Rule]]) -> Iterator[str]:
    """A line for the checks that have entries already, and fail in another way than those say."""
    for entries, records in grouped(listed, lambda record: tuple(listed[record])).items():
        tests = some(list(dict.fromkeys(record.test for record in records)), 2)
        why = why_unexcused(records[0], entries)
        yield f"widened: {tests}: {why}. A new rule now excuses this failure there too."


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
