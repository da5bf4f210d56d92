"""Findings: failures that Paddle's harness lets through. They are reported, and do not gate."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cache

from optest.records import Problem, Record

FINDING_VARIANT = "strict"
# Kinds of problem that Paddle's harness never looks for.
IGNORED_KINDS = (
    "declared shape",
    "dtype",
    "mutated input",
    "unstated LoD",
    "declared dtype",
    "missing output",
    "symbolic data",
)


def as_finding(record: Record, problems: Sequence[Problem], kind: str) -> Record:
    return record.with_problems(tuple(problems)).replace(variant=FINDING_VARIANT, finding=kind)


def with_paddles_verdicts(
    records: Sequence[Record], retry: Callable[[], list[Record]] = list, kind: str = ""
) -> Iterator[Record]:
    """`retry` repeats the check as Paddle's harness does it, and `kind` names the difference."""
    lenient = cache(lambda: {_key(record): record for record in retry()})
    for record in records:
        verdict, *findings = _split_off_findings(record)
        if verdict.status == "failed" and (again := lenient().get(_key(record))):
            second, *_ = _split_off_findings(again)
            if second.status in ("passed", "unchecked"):
                # That differences cannot reach a random operator is no fault of the operator's.
                if problems := [each for each in verdict.problems if each.kind != "random"]:
                    findings.append(as_finding(record, problems, kind))
                verdict = second
        exemptions = tuple(rule for rule in record.exemptions if rule != "tolerance")
        yield from (each.replace(exemptions=exemptions) for each in (verdict, *findings))


def all_as_findings(records: Sequence[Record], paths: Collection[str], kind: str) -> list[Record]:
    """On these paths Paddle's harness compares nothing, so any failure is a finding."""
    return [
        as_finding(each, each.problems, kind)
        if each.path in paths and each.status == "failed" and not each.finding
        else each
        for each in records
    ]


def as_caught(record: Record, expected: bool, strict: bool) -> Record:
    """The test caught the failure: with `assertRaises` if it is expected, else with `except`."""
    if record.status != "failed" or record.finding:
        return record
    if expected:
        return record.replace(status="unchecked", reason="it fails, as the test expects")
    return record.replace(finding="failure caught by the test", gating=record.gating and strict)


def _key(record: Record) -> tuple[str, str, str]:
    return record.check, record.variant, record.path


def _split_off_findings(record: Record) -> list[Record]:
    """The record without the problems that Paddle's harness ignores, and then those, by kind."""
    by_kind: dict[str, list[Problem]] = {"": []}
    for problem in record.problems if record.status == "failed" else ():
        by_kind.setdefault(_ignored_as(problem, record), []).append(problem)
    rest = tuple(by_kind.pop(""))
    findings = [as_finding(record, problems, kind) for kind, problems in by_kind.items()]
    return [record.with_problems(rest) if findings else record, *findings]


def _ignored_as(problem: Problem, record: Record) -> str:
    if problem.against and record.check != "inplace":  # a translated program, against its source
        return "translated LoD" if problem.kind == "LoD" else ""
    return problem.kind if problem.kind in IGNORED_KINDS else ""
