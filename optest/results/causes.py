"""Failed checks, grouped by their likely cause. It is a guess, and no verdict rests on it."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass

from optest.defects.symptom import in_a_few_words
from optest.engine.paths import in_table_order
from optest.records import Record
from optest.results.text import counted, first_line, some

MAX_NAME = 100


@dataclass(frozen=True)
class Cause:
    name: str  # such as "tanh grad: zeros"
    records: list[Record]  # the first is the example

    @property
    def tests(self) -> list[str]:
        return list(dict.fromkeys(record.test for record in self.records))

    @property
    def ops(self) -> list[str]:
        """For a message, with their modern names first."""
        return sorted({record.op_label for record in self.records})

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
        groups[in_a_few_words(outputs.behind(record) or record)].append(record)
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
        return self._by_case.get(_case(record)) if record.check.startswith("grad") else None


def _case(record: Record) -> tuple[str, ...]:
    return record.test, record.op, record.dtype, record.place, record.path


def _short(name: str) -> str:
    return name if len(name) <= MAX_NAME else f"{name[:MAX_NAME].rpartition(' ')[0]} ..."
