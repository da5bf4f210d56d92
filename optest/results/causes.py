"""Failed checks, grouped by their likely cause. It is a guess, and no verdict rests on it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from optest.defects.description import COARSE_ERROR
from optest.defects.details import ANY_REST, without_numbers
from optest.engine.paths import in_table_order
from optest.records import DTYPES, Problem, Record
from optest.results.text import counted, first_line, some

MAX_NAME = 100
_DTYPE = rf"\b(?:{'|'.join(DTYPES)})\b"
_DTYPES = re.compile(rf"{_DTYPE}(?:, {_DTYPE})*")


@dataclass(frozen=True)
class Cause:
    name: str  # such as "tanh grad: zeros"
    records: list[Record]  # the first is the example

    @property
    def tests(self) -> list[str]:
        return list(dict.fromkeys(record.test for record in self.records))

    @property
    def ops(self) -> list[str]:
        return sorted({record.op for record in self.records})

    @property
    def paths(self) -> list[str]:
        return in_table_order(record.path for record in self.records)

    @property
    def extent(self) -> str:
        tests = counted(len(self.tests), "test")
        return f"{tests} of {some(self.ops)} on {', '.join(self.paths)}"

    @property
    def example(self) -> str:
        return first_line(self.records[0].reason)


def by_cause(failed: Iterable[Record], run: Iterable[Record]) -> list[Cause]:
    """Group failed checks, with the cause of most tests first. `run` is all the records."""
    outputs, groups = WrongOutputs(run), defaultdict(list)
    for record in sorted(failed, key=lambda each: (each.test, bool(outputs.behind(each)))):
        groups[_name_of_cause(outputs.behind(record) or record)].append(record)
    causes = [Cause(_short(name), records) for name, records in groups.items()]
    return sorted(causes, key=lambda cause: -len(cause.tests))


class WrongOutputs:
    """Finds the wrong output that makes a gradient fail. Once it is listed, that is `off`."""

    def __init__(self, run: Iterable[Record]) -> None:
        outputs = [each for each in run if each.check == "output" and not each.variant]
        calls = Counter(map(_case, outputs))
        # Of several cases in one test, or of a checker, it is not known what the gradient used.
        self._by_case = {
            _case(record): record
            for record in outputs
            if record.is_gating_failure
            and calls[_case(record)] == 1
            and not any(problem.kind == "checker" for problem in record.problems)
        }

    def behind(self, record: Record) -> Record | None:
        return self._by_case.get(_case(record)) if record.check in ("grad", "grad2") else None


def symptom(problem: Problem) -> str:
    """A few words on how a problem looks."""
    if (wrong := problem.mismatch) is None:
        return problem.kind
    if {"nan", "inf"} & set(wrong.got_classes):
        return "NaN or infinity"
    if wrong.not_finite:
        return "finite in place of NaN or infinity"
    if wrong.got_classes == ("zero",):
        return "zeros"
    return "small errors" if wrong.relative_error <= COARSE_ERROR else "wrong values"


def _case(record: Record) -> tuple[str, ...]:
    return record.test, record.op, record.dtype, record.place, record.path


def _name_of_cause(record: Record) -> str:
    if not record.problems:
        return f"{record.op}: crash"
    problem = record.problems[0]
    if problem.kind == "raised":
        return _exception(problem, record)
    against = f" against {problem.against}" if problem.against else ""
    what = symptom(problem) if problem.kind == "values" else problem.kind
    return f"{record.op} {record.check}: {what}{against}"


def _exception(problem: Problem, record: Record) -> str:
    """The message, without the names that differ where many operators meet one obstacle."""
    own_names = "|".join(map(re.escape, filter(None, (record.op, record.kernel))))
    text = re.sub(rf"\b(?:{own_names})(?=\b|_grad\b)", "<op>", problem.detail)
    pattern = without_numbers(_DTYPES.sub("<dtype>", text))
    return pattern.removeprefix("raised ").removesuffix(ANY_REST).strip()


def _short(name: str) -> str:
    return name if len(name) <= MAX_NAME else f"{name[:MAX_NAME].rpartition(' ')[0]} ..."
