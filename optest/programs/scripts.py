"""Write a reduced program as a script that needs only Paddle, and holds none of the user's data."""

import textwrap
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from optest import __version__
from optest.defects.symptom import Symptom
from optest.dtypes import as_double
from optest.engine.checks.context import Outcome
from optest.engine.paths import ExecutionPath
from optest.engine.paths.runner import Runner
from optest.observed.scripts import NEEDS_VALUES
from optest.program import Program
from optest.programs.blame import Cause, shows
from optest.programs.chain import cotangents_of
from optest.programs.made_up import like
from optest.programs.running import Trial
from optest.programs.text import expressions_of
from optest.records import FAILURES, Problem, gradient_label
from optest.repro.drafts import BEFORE_A_CRASH, ending_of
from optest.repro.rerun import keep
from optest.repro.trial import DEATH, FAILED_COMPARISON, Draft, best_of
from optest.results.text import printable
from optest.runtime.capabilities import VERSION
from optest.runtime.step_source import FUNCTION, FunctionWriter
from optest.script import WIDTH, NoScript, Script, listed, wrapped

SIZES = ("shape", "shape64", "numel")  # their results tell nothing of the values
HEADER = """{heading}# These calls go wrong on the path {path}{cure}.
# It fails with Paddle {version}, NumPy {numpy} and optest {optest}."""


def private_tensors(program: Program) -> set[str]:
    """The inputs and the weights, and all that is computed from their values."""
    return program.depending_on(program.tensors, unless=SIZES)


def write_script(
    cause: Cause, runner: Runner, name: str, private: Collection[str], with_values: bool, path: Path
) -> str:
    """`name` is that of the runner's path. Returns a line that says what has become of it."""
    assert cause.reduced is not None
    for trial, expressions in _candidates(cause.reduced, private, with_values):
        outcome = trial.outcome_on(runner, cause.without)
        if not shows(Symptom.broad(cause.failure), outcome):
            continue
        try:
            draft = Writer(trial, expressions).draft(
                outcome, runner, name, cause.guilty_pass, cause.without
            )
        except NoScript as why:
            return f"No script: {why}"
        return str(keep(*best_of([draft], varies=False), cause.failure, path))
    return f"No script: {'it did not fail again' if with_values else NEEDS_VALUES}"


def script_of(
    trial: Trial, path: ExecutionPath, guilty_pass: str, heading: str = ""
) -> tuple[Draft | None, str]:
    """Of a program that is no user's. It has been run, and the text says if it shows nothing."""
    draft = draft_of(trial, path, guilty_pass, heading)
    return (None, draft) if isinstance(draft, str) else best_of([draft], varies=False)


def draft_of(trial: Trial, path: ExecutionPath, guilty_pass: str, heading: str) -> Draft | str:
    """Or why there is none."""
    runner, writer = path.runner(), Writer(trial, expressions_of(trial.program))
    if (outcome := trial.outcome_on(runner)).status not in FAILURES:
        return "it did not fail again"
    try:
        return writer.draft(outcome, runner, path.name, guilty_pass, heading=heading)
    except NoScript as why:
        return str(why)


def _candidates(
    trial: Trial, private: Collection[str], with_values: bool
) -> Iterator[tuple[Trial, dict[str, str]]]:
    """The program with made-up tensors and an expression for each, and then with its own."""
    program = trial.program
    secret = [name for name in program.tensors if name in private]
    for seed in range(0, 300, 100):
        made = {n: like(program.tensors[n], seed + at) for at, n in enumerate(secret)}
        other = replace(program, tensors={**program.tensors, **{n: m[0] for n, m in made.items()}})
        if right := trial.bench.values(other):
            yield Trial(trial.bench, other, right), {name: each[1] for name, each in made.items()}
    yield from [(trial, {})] * with_values


class Writer:
    """`expressions` has one for each tensor whose values need not be written out."""

    def __init__(self, trial: Trial, expressions: Mapping[str, str]) -> None:
        self.trial, self.program = trial, trial.program
        self.has_one_output = len(self.program.outputs) == 1
        is_plain = self.has_one_output and not self.program.wrt
        self.script = script = Script(
            self._function, is_plain=is_plain, is_seeded=False, is_whole=True
        )
        self.function = FunctionWriter(self.program, script)
        arrays = []
        for name, array in self.program.tensors.items():
            script.named[name] = script.variable(f"{name}.values")
            arrays.append(f"{script.named[name]} = {expressions.get(name) or script.array(array)}")
        self.arrays = arrays

    def draft(
        self,
        outcome: Outcome,
        runner: Runner,
        path: str,
        guilty_pass: str = "",
        without: Collection[str] = (),
        heading: str = "",
    ) -> Draft:
        script, problems = self.script, outcome.problems
        script.problems = problems
        case = self.trial.case_for(runner, without)()
        run = list(runner.source(case, script))
        words: list[str] = []
        if not problems:
            script.modules.add("faulthandler")
            run, endings = [BEFORE_A_CRASH.format(self.trial.bench.seconds), *run], [DEATH]
        elif problems[0].kind == "raised":
            endings, words = ending_of(problems[0])
        else:
            run, endings = [*run, *self._comparison(outcome, path)], [FAILED_COMPARISON]
        cure = f", and not without {guilty_pass}" * bool(guilty_pass)
        versions = {"version": VERSION, "numpy": np.__version__, "optest": __version__}
        modules = [*sorted(script.modules), "numpy as np", "paddle"]
        comment = "".join(f"# {line}\n" for line in textwrap.wrap(printable(heading), WIDTH))
        parts = [
            HEADER.format(heading=comment, path=path, cure=cure, **versions),
            "\n".join(f"import {module}" for module in modules),
            *script.preamble,
            "\n".join(self.arrays),
            "\n".join(run),
        ]
        return Draft("\n\n".join(parts) + "\n", script.saved, endings, words)

    def _comparison(self, outcome: Outcome, path: str) -> Iterator[str]:
        problem: Problem = outcome.problems[0]
        assert outcome.result is not None
        if problem.tensor not in self.script.found:
            raise NoScript(str(problem))
        yield f"got = {self.script.found[problem.tensor]}"
        yield from self._expected(problem.tensor, path)
        if not problem.mismatch:
            yield "assert (got.shape, got.dtype) == (expected.shape, expected.dtype)"
            return
        allowed, wrong = float(np.max(problem.evidence.allowed)), problem.evidence.wrong
        got, right = (
            outcome.result.outputs[problem.tensor].array,
            self.trial.expected[problem.tensor],
        )
        at = ""
        if np.all(np.abs(as_double(got[wrong]) - as_double(right[wrong])) <= 2 * allowed):
            at, allowed = f"[{problem.mismatch.index}]", float(problem.mismatch.allowed)
        yield f"np.testing.assert_allclose(got{at}, expected{at}, rtol=0, atol={allowed:.2g})"

    def _expected(self, label: str, path: str) -> Iterator[str]:
        """The dynamic graph says it best, unless that is what is wrong."""
        program, distrusted = self.program, self.trial.bench.evaluate.distrusted
        if path == "eager" or any(step in distrusted for step in program.steps):
            yield f"expected = {self.script.array(self.trial.expected[label])}"
            return
        self.script.needs(self.function.function())  # a legacy program has not called it
        yield from ['paddle.set_device("cpu")'] * (self.trial.bench.place != "cpu")
        if label not in program.outputs:
            yield from self._expected_gradient(label)
            return
        tensors = f"map(paddle.to_tensor, {listed(self.script.named.values())})"
        index = "" if self.has_one_output else [list(program.outputs).index(label)]
        yield f"expected = {FUNCTION}(*{tensors}){index}.numpy()"

    def _expected_gradient(self, label: str) -> Iterator[str]:
        program, script = self.program, self.script
        flags = {name: ", stop_gradient=False" * (name in program.wrt) for name in program.tensors}
        tensors = (f"paddle.to_tensor({script.named[name]}{flag})" for name, flag in flags.items())
        yield wrapped("inputs = [", tensors, "]")
        yield f"results = paddle.utils.flatten({FUNCTION}(*inputs))"
        cotangents = cotangents_of(program, self.trial.right)
        results = listed(f"results[{[*program.outputs].index(each)}]" for each in cotangents)
        seeds = listed(f"paddle.to_tensor({script.array(each)})" for each in cotangents.values())
        yield wrapped("paddle.autograd.backward(", [results, seeds], ")")
        tensor = f"inputs[{list(map(gradient_label, program.tensors)).index(label)}]"
        yield f"expected = ({tensor} * 0 if {tensor}.grad is None else {tensor}.grad).numpy()"

    def _function(self, _: Callable[..., object]) -> tuple[str, list[str]]:
        return FUNCTION, [self.function.function()]
