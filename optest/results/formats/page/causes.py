"""All that is wrong in a run, by cause: the new failures, and the defects of the catalogue."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from optest.defects.catalogue import Listed, in_words
from optest.defects.entries import as_tuple
from optest.defects.known import Rule
from optest.engine.paths import in_table_order
from optest.errors import shortened
from optest.grouping import grouped
from optest.records import WRONG, Record
from optest.results.findings import Finding, listed_findings, notes_on
from optest.results.formats.page.grades import CRASHES, grade_of, grade_outside_checks, worst_first
from optest.results.formats.page.operators import Operators, in_two
from optest.results.formats.report import Report
from optest.results.lines import Tested
from optest.results.text import first_line

MAX_MESSAGE = 2000


class Causes:
    """Each has an id of its own, even if it shares its name."""

    def __init__(self, report: Report, operators: Operators) -> None:
        self.report, self.results, self.operators = report, report.results, operators
        limited = [record for record in self.results.records if record.limitation]
        limitations = listed_findings(limited, report.lists, self.results.run.paddle)
        findings = sorted([*report.findings, *limitations], key=self._rank)
        self._reasons: dict[Record, list[str]] = defaultdict(list)  # of the defects that it meets
        self.ids: dict[Record, str] = {}  # of the first cause of each
        self._uses: Counter[str] = Counter()
        for finding in findings:
            for record in finding.records:
                self._reasons[record] += [finding.defect.reason.strip()] if finding.defect else []
        self.all = [*self._outside_checks(), *map(self._cause, findings)]

    def _rank(self, finding: Finding) -> tuple[Any, ...]:
        """What fails the gate comes first. Known defects are in the order of the catalogue."""
        first, listed = finding.records[0], self._listed(finding)
        is_known = first.status == "known"
        stage = [first.is_gating_failure, is_known, first.is_failure, True].index(True)
        return stage, first.status != "crashed", not listed, listed.rank if listed else ()

    def _listed(self, finding: Finding) -> Listed | None:
        defect = finding.defect
        return Listed(defect, self.report.lists.rules_of(defect)) if defect else None

    def _named(self, name: str) -> dict[str, Any]:
        self._uses[name] += 1
        unique = (
            name if self._uses[name] == 1 else self._named(f"{name} ({self._uses[name]})")["id"]
        )
        return {"id": unique, "name": name}

    def _cause(self, finding: Finding) -> dict[str, Any]:
        named, listed = self._named(finding.name), self._listed(finding)
        for record in finding.records:
            self.ids.setdefault(record, named["id"])
        tests = grouped(worst_first(finding.records), lambda r: (r.test, self.operators.name_of(r)))
        return named | {
            "defect": listed and self._defect(listed, finding.records),
            "notes": notes_on(finding.records, self.report.tests),
            "failures": [self._failure(*key, self._parts(its)) for key, its in tests.items()],
        }

    def _defect(self, listed: Listed, records: Sequence[Record]) -> dict[str, Any]:
        """Its triggers are those of this Paddle, for the operators in which the run has met it."""
        defect, examples = listed.defect, {(r.op, r.kernel): r for r in records}.values()
        rules = listed.in_version(self.results.run.paddle).rules
        triggers = [self._trigger(rule, list(filter(rule.is_about, examples))) for rule in rules]
        texts = ("reason", "reach", "workaround", "issue")
        return {
            **{key: getattr(defect, key).strip() for key in texts},
            "versions": listed.versions,
            "triggers": [each for each in triggers if each["operators"]] or triggers,
            "witnesses": as_tuple(defect.witness),
            "script": listed.script(self.report.folders),
        }

    def _trigger(self, rule: Rule, met: Sequence[Record]) -> dict[str, Any]:
        """A rule's `matmul` may be a modern or a legacy name. The records know which."""
        own = msgspec.structs.replace(rule, op=tuple(each.op for each in met)) if met else rule
        return {
            "text": in_words(own),
            "effect": "" if rule.defect.is_limitation else Listed(rule.defect, [rule]).effect,
            "operators": list(map(self.operators.name_of, met)),
        }

    def _failure(self, test: str, operator: str, parts: list[dict[str, Any]]) -> dict[str, Any]:
        tested = self.report.tests.get(test) or Tested(test, "failed")
        call = {key: getattr(tested, key) for key in ("places", "times", "smaller")}
        return {"id": in_two(test), "operator": operator, "call": call, "parts": parts}

    def _parts(self, records: Sequence[Record]) -> list[dict[str, Any]]:
        """A test's checks that have failed in one way, on any paths."""
        alike = grouped(records, lambda r: (grade_of(r), r.check, r.variant, r.dtype, r.reason))
        return [self._part(its) for its in alike.values()]

    def _part(self, records: Sequence[Record]) -> dict[str, Any]:
        first, shard = records[0], self.results.shard_of(records[0])
        message = first.reason
        for reason in self._reasons.get(first, ()):  # its cause says that
            message = message.replace(reason, "", 1)
        tested = self.report.tests.get(first.test)
        has_script = first.status in WRONG and (
            not shard.run.command or (tested and tested.witness)
        )
        rerun = [] if first.limitation else shard.rerun_words(first.test, _options_to_show(first))
        return {
            "state": grade_of(first),
            **{key: getattr(first, key) for key in ("check", "variant", "dtype")},
            "paths": in_table_order(each.path for each in records),
            "message": shortened(message.strip(), MAX_MESSAGE),
            "rerun": _around(first.test, rerun),
            "results": _as_argument(str(shard.path)) if has_script else "",
        }

    def _outside_checks(self) -> Iterator[dict[str, Any]]:
        failed = self.results.failures_outside_checks()
        for reason, tests in grouped(failed, lambda each: first_line(each.reason)).items():
            named = self._named(f"outside any check: {reason}")
            yield named | {"defect": None, "notes": [], "failures": list(map(self._outside, tests))}

    def _outside(self, tested: Tested) -> dict[str, Any]:
        operator = self.operators.names.get(self.report.coverage.row_of_test(tested), "")
        rerun = self.results.shards[0].rerun_words(tested.test, ["--runxfail"])
        part: dict[str, Any] = dict.fromkeys(("check", "variant", "dtype", "results"), "")
        part |= {"state": grade_outside_checks(tested), "paths": [], "message": tested.reason}
        return self._failure(tested.test, operator, [part | {"rerun": _around(tested.test, rerun)}])


def _around(test: str, words: Sequence[str]) -> list[list[str]]:
    """Each word as its pieces around the test's id, so that many tests share one command."""
    return [word.split(test) if test else [word] for word in words]


def _options_to_show(record: Record) -> list[str]:
    """The options without which pytest would pass over a failure that is expected."""
    grade = grade_of(record)
    needed = {
        "--runxfail": not record.is_gating_failure,
        "--optest-run-crashes": grade == "known crash",
        "--optest-strict": bool(record.finding),
        "-n1": grade in CRASHES,
    }
    return [option for option, is_needed in needed.items() if is_needed]


def _as_argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path
