"""Run a candidate in a copy of the process, and say what came of it."""

import unittest
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Literal

from optest.checks.refusal import is_clean
from optest.engine.isolation import Copy
from optest.errors import CaseError, CheckFailed
from optest.fuzz.candidates import Candidate
from optest.fuzz.targets import Target
from optest.records import Record
from optest.report.causes import WrongOutputs
from optest.repro.capture import watch
from optest.repro.own_code import OwnCode
from optest.settings import Settings
from optest.sweep.running import ItemRun

Outcome = Literal["passed", "known", "new", "refused", "invalid", "broken"]


@dataclass(frozen=True)
class Task:
    candidate: Candidate
    settings: Settings
    wanted: tuple[Path, Record] | None = None  # a failure, and the file for its script's drafts


@dataclass(frozen=True)
class Verdict:
    records: Sequence[Record] = ()
    mistake: str = ""  # why the case cannot take the input
    unconfirmed: Sequence[Record] = ()  # these failed, but not again in a fresh copy

    @property
    def refusals(self) -> list[Record]:
        failed = (each for each in self.records if each.status == "failed" and each.gating)
        return [each for each in failed if all(map(is_clean, each.problems))]

    @property
    def news(self) -> list[Record]:
        """A wrong gradient is none where the output is wrong."""
        outputs, refusals = WrongOutputs(self.records), self.refusals
        failed = (each for each in self.records if each.is_gating_failure)
        return [each for each in failed if each not in refusals and not outputs.behind(each)]

    @property
    def outcome(self) -> Outcome:
        if self.mistake:
            return "broken"
        if self.news:
            return "new"
        if any(each.status == "known" for each in self.records):
            return "known"
        if any(each.status == "passed" for each in self.records):
            return "passed"
        return "refused" if self.refusals else "invalid"


class Runner:
    def __init__(self, target: Target, seconds: float) -> None:
        self.copy = Copy(partial(_run, target), seconds)

    def verdict(self, task: Task) -> Verdict:
        try:
            records = self.copy.run(task, lambda found: Verdict(found).news)
            return Verdict(records, unconfirmed=self.copy.unconfirmed)
        except CaseError as error:
            return Verdict(mistake=str(error))

    def close(self) -> None:
        self.copy.close()


def _run(
    target: Target,
    task: Task,
    crashes: Sequence[Record],
    announce: Callable[[Record | None], None],
) -> list[Record]:
    test, mistakes = target.cls(), []
    running = task.candidate.running(target, task.settings)
    test._running = running = replace(running, crashes=crashes, announce=announce)
    if task.wanted:
        own = OwnCode(target.module, target.name, f"test[{target.cls._first_item.name}]", test)
        watch(running, [task.wanted], own, task.settings.timeout)

    def run_the_item() -> None:
        try:
            ItemRun(test, task.candidate.item).run()
        except (CheckFailed, unittest.SkipTest):
            pass  # the records say it
        except Exception as error:
            mistakes.append(f"{type(error).__name__}: {error}")

    test.runTest = run_the_item  # type: ignore[attr-defined]
    unittest.TestSuite([test]).run(result := unittest.TestResult())  # with the class's set-up
    mistakes += (text.strip().rpartition("\n")[2] for _, text in result.errors)
    if mistakes:
        raise CaseError(mistakes[0])
    return running.records
