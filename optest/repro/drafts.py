"""Put a failure's script together, in each of the ways in which it might be shown."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import product

from optest.case import Case
from optest.engine.checks.context import Failure
from optest.engine.paths.runner import Result, Runner
from optest.records import INTEGERS, Problem
from optest.repro.comparison import Comparison
from optest.repro.header import header
from optest.repro.own_code import OwnCode
from optest.repro.slopes import (
    Differences,
    by_bounds,
    by_differences,
    differences_for,
    joined,
    name_the_arrays,
)
from optest.repro.trial import DEATH, FAILED_COMPARISON, Draft
from optest.results.text import printable
from optest.runtime.definitions import is_custom
from optest.script import NoScript, Script, indented, mapping, quoted

SIGN_WORDS = 8  # of an exception's message, by which it is known again
DEFAULT_TIMEOUT = 120
BEFORE_A_CRASH = """paddle.disable_signal_handler()  # it hangs on a corrupt heap
faulthandler.dump_traceback_later({:g}, exit=True)  # so that a hang ends too"""


@dataclass(frozen=True)
class Style:
    """How a draft makes the call. By default it is the very call that optest made."""

    public: bool = False  # see `Script`
    keeps_api: bool = True  # otherwise it calls the operator, and not the test's function
    is_plain: bool = False
    is_seeded: bool = True


def drafts(failure: Failure, own: OwnCode, timeout: float, heading: Sequence[str]) -> list[Draft]:
    """The scripts to try, the simplest first. The last makes the very call that optest made."""
    case, calls = failure.case, [(False, True)]
    if case.op_type and not is_custom(case.op_type):
        calls = [(True, False), *[(False, False)] * bool(case.api), *calls]
    styles = [Style(*call, is_plain, False) for call, is_plain in product(calls, (True, False))]
    *simpler, last = [*styles, *(Style(*call) for call in calls)]
    differences = [differences_for(failure, each) for each in failure.problems]
    exact, found = Writer(failure, own, last, heading).draft(differences, timeout), {}
    for style in simpler:
        with suppress(NoScript):
            draft = Writer(failure, own, style, heading).draft(differences, timeout)
            found[draft.text] = draft
    return [*(each for each in found.values() if each.text != exact.text), exact]


def ending_of(raised: Problem) -> tuple[list[str], list[str]]:
    """The `endings` and the `words` of a draft that shows an exception."""
    # The first word is the kind of error, which Paddle spells in two ways.
    # Words with digits may name a variable of this very program.
    words = [w for w in raised.evidence.split()[1:SIGN_WORDS] if not re.search(r"\d", w)]
    return [re.split("[:.]", raised.exception)[-1]], words


class Writer:
    """Writes one draft."""

    def __init__(
        self, failure: Failure, own: OwnCode, style: Style, heading: Sequence[str] = ()
    ) -> None:
        self.failure, self.problems, self.style = failure, failure.problems, style
        self.heading = heading
        self.script = Script(own.source_of, (), style.public, style.is_plain, style.is_seeded)
        if is_custom(failure.case.op_type):  # the test's module builds it
            self.script.needs(own.module_import)

    def text(self, lines: Iterable[str]) -> str:
        """The script, with all that these lines need above them."""
        body, blocks = "\n".join(lines), self.script.preamble
        if self.style.is_plain and "\ndef " not in body and "predictor" not in body:
            body = body.replace("\npaddle.disable_static()", "")  # nothing runs after it
        self.script.modules |= {"sys" for block in blocks if block.startswith("sys.")}
        imports = sorted(block for block in blocks if re.match("(from|import) paddle", block))
        modules = [*sorted(self.script.modules), "numpy as np", "paddle"]
        parts = [
            header(self.failure, self.heading),
            "\n".join([*(f"import {module}" for module in modules), *imports]),
            *(block for block in blocks if block not in imports),
            body,
        ]
        return "\n\n".join(parts) + "\n"

    def run(self) -> list[str]:
        """The lines of the failing run."""
        return self._source(_as_returned(self.failure), self.failure.runner, self.problems)

    def draft(self, differences: Sequence[Differences | None], timeout: float) -> Draft:
        words: list[str] = []
        if not self.problems:
            lines, endings = self._of_a_crash(timeout or DEFAULT_TIMEOUT)
        elif raised := next((each for each in self.problems if each.kind == "raised"), None):
            if self.failure.result is not None:
                raise NoScript(f"the operator itself has returned: {raised}")
            lines, (endings, words) = self._run_and_read(), ending_of(raised)
        elif self.problems[0].kind == "accepted":
            lines, endings = self._expecting_an_error(), [FAILED_COMPARISON]
        else:
            lines, endings = list(self._comparisons(differences)), [FAILED_COMPARISON]
        return Draft(self.text(lines), self.script.saved, endings, words)

    def _of_a_crash(self, timeout: float) -> tuple[list[str], list[str]]:
        self.script.modules.add("faulthandler")
        before = BEFORE_A_CRASH.format(timeout)
        # Whether a kernel survives an access beyond its memory is a matter of chance.
        if self.failure.record.check == "refusal":
            return [before, *self._expecting_an_error()], [DEATH, FAILED_COMPARISON]
        lines = self._run_and_read()
        if self.failure.case.variant == INTEGERS:
            self.script.modules.add("contextlib")
            lines = ["with contextlib.suppress(Exception):  # it may refuse", *indented(lines)]
        return [before, *lines], [DEATH]

    def _expecting_an_error(self) -> list[str]:
        return ["with np.testing.assert_raises(Exception):", *indented(self._run_and_read())]

    def _run_and_read(self) -> list[str]:
        lines, found = self.run(), self.script.found.values()
        return [*lines, *[f"print({', '.join(found)})"] * bool(found)]

    def _source(self, case: Case, runner: Runner, problems: Sequence[Problem]) -> list[str]:
        if not self.style.keeps_api:
            case = replace(case, api=None, prim_api=None)
            if missing := runner.missing(case):
                raise NoScript(missing)
        self.script.problems = problems
        return list(runner.source(runner.as_run(case), self.script))

    def _comparisons(self, all_differences: Sequence[Differences | None]) -> Iterator[str]:
        script, measured = self.script, [each for each in all_differences if each]
        if measured:
            yield from name_the_arrays(script, _as_returned(self.failure), measured)
        yield from (run := self.run())
        found, other = script.found, dict[str, str]()
        for problem, differences in zip(self.problems, all_differences, strict=True):
            source = getattr(problem.evidence, "source", None)
            if isinstance(source, Result) and source.origin and not other:
                lines = self._source(*source.origin, self.problems)
                yield _function("for_comparison()", lines, mapping(script.found))
                yield f"other = for_comparison()  # {printable(problem.against)}"
                other = {label: f"other[{quoted(label)}]" for label in script.found}
            comparison = Comparison(script, self.failure, problem, found, other)
            if differences:
                yield from (
                    self._forward(differences, run),
                    *by_differences(comparison, differences),
                )
            elif getattr(problem.evidence, "slopes", None):
                yield from by_bounds(comparison)
            else:
                yield from comparison.lines()

    def _forward(self, differences: Differences, run: Sequence[str]) -> str:
        """A function of the moved inputs, which returns the outputs that have a cotangent."""
        script, named, forward = self.script, self.script.named, differences.forward
        assert self.failure.case.backward is not None
        outputs = self.failure.case.backward.cotangents
        script.named = {name: named[name] for name in differences.names}
        wanted = [Problem("values", name) for name in outputs]
        lines = self._source(forward.case, forward.path.runner(), wanted)
        if not script.found.keys() >= outputs.keys():
            raise NoScript("the call does not return every output that has a cotangent")
        if self.style.is_plain:  # the tensors that do not move are there already
            moved = tuple(f"{script.variable(name)} = " for name in differences.names)
            made = {
                line.replace(", stop_gradient=False", "") for line in run if "to_tensor(" in line
            }
            lines = [line for line in lines if line.startswith(moved) or line not in made]
        signature, script.named = f"forward({', '.join(script.named.values())})", named
        return _function(signature, lines, joined([script.found[name] for name in outputs]))


def _function(signature: str, lines: Sequence[str], result: str) -> str:
    return "\n".join(["", f"def {signature}:", *indented([*lines, f"return {result}"]), ""])


def _as_returned(failure: Failure) -> Case:
    """The case with only the outputs that the call returns, and in the dtypes that they have."""
    case = failure.case
    if not (failure.result and (outputs := failure.result.outputs)):
        return case
    if not case.backward:
        return replace(
            case, unchecked=case.unchecked | (case.outputs.values.keys() - outputs.keys())
        )
    returned = {name: each for name, each in outputs.items() if name in case.backward.cotangents}
    return replace(case, outputs=case.outputs.with_values(returned))
