"""Write a reduced program as a script that needs only Paddle, and holds none of the user's data."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from optest import __version__
from optest.defects.symptom import Symptom
from optest.dtypes import Array, as_double, is_inexact
from optest.engine.checks.context import Outcome
from optest.engine.paths.runner import Runner
from optest.errors import BadFile
from optest.program import Program, Ref, Step, names_in
from optest.programs.blame import Cause, shows
from optest.programs.running import Trial
from optest.records import Problem
from optest.repro.drafts import BEFORE_A_CRASH, ending_of
from optest.repro.trial import DEATH, FAILED_COMPARISON, Draft, best_of
from optest.runtime.capabilities import VERSION
from optest.runtime.source import Source, dtype_source
from optest.runtime.steps import HERE, attributes_of, positional, returns_one_tensor
from optest.script import NoScript, Script, indented, listed, wrapped

FUNCTION = "part_of_the_model"
SIZES = ("shape", "shape64", "numel")  # their results tell nothing of the values
NEEDS_VALUES = "made-up values do not show it. --with-values lets the script have yours"
ATTRIBUTE = '''def attribute(tensors, is_list):
    """The dynamic graph takes it as numbers."""
    if not paddle.in_dynamic_mode():
        return tensors
    numbers = [n for each in paddle.utils.flatten(tensors) for n in np.ravel(each).tolist()]
    return numbers if is_list else numbers[0]'''
HEADER = """# These calls go wrong on the path {path}{cure}.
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
            draft = _Writer(trial, expressions).draft(cause, outcome, runner, name)
        except NoScript as why:
            return f"No script: {why}"
        draft, trouble = best_of([draft], varies=False)
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            draft.write(path)
        except OSError as error:
            raise BadFile(f"cannot write {path}: {error.strerror}") from None
        return f"Script: {path}" + f" (it does not show it: {trouble})" * bool(trouble)
    return f"No script: {'it did not fail again' if with_values else NEEDS_VALUES}"


def _candidates(
    trial: Trial, private: Collection[str], with_values: bool
) -> Iterator[tuple[Trial, dict[str, str]]]:
    """The program with made-up tensors and an expression for each, and then with its own."""
    program = trial.program
    secret = [name for name in program.tensors if name in private]
    for seed in range(0, 300, 100):
        made = {n: _made_up(program.tensors[n], seed + at) for at, n in enumerate(secret)}
        other = replace(program, tensors={**program.tensors, **{n: m[0] for n, m in made.items()}})
        if right := trial.bench.values(other):
            yield Trial(trial.bench, other, right), {name: each[1] for name, each in made.items()}
    yield from [(trial, {})] * with_values


def _made_up(array: Array, seed: int) -> tuple[Array, str]:
    """It tells only whether the user's tensor has a negative element, as a variance has none."""
    shape, random = list(array.shape), np.random.default_rng(seed)
    values: Array
    if is_inexact(array.dtype):
        low = -1 if np.any(array.real < 0) else 0.1
        values, call = random.uniform(low, 1, shape), f"uniform({low}, 1, {shape})"
    else:
        values, call = random.integers(0, 2, shape), f"integers(0, 2, {shape})"
    text = f"np.random.default_rng({seed}).{call}.astype({dtype_source(array.dtype)})"
    return values.astype(array.dtype), text * (array.dtype.kind != "V")


class _Code(str):
    """An argument that is written out already."""


class _Writer:
    def __init__(self, trial: Trial, expressions: dict[str, str]) -> None:
        self.trial, self.program = trial, trial.program
        self.has_one_output = len(self.program.outputs) == 1
        self.script = script = Script(self._function, is_plain=self.has_one_output, is_seeded=False)
        script.variable(FUNCTION), script.variable("attribute")  # no tensor may have these names
        arrays = []
        for name, array in self.program.tensors.items():
            script.named[name] = script.variable(f"{name}.values")
            arrays.append(f"{script.named[name]} = {expressions.get(name) or script.array(array)}")
        self.arrays = arrays

    def draft(self, cause: Cause, outcome: Outcome, runner: Runner, path: str) -> Draft:
        script, problems = self.script, outcome.problems
        script.problems = problems
        run = list(runner.source(self.trial.case_for(runner, cause.without), script))
        words: list[str] = []
        if not problems:
            script.modules.add("faulthandler")
            run, endings = [BEFORE_A_CRASH.format(self.trial.bench.seconds), *run], [DEATH]
        elif problems[0].kind == "raised":
            endings, words = ending_of(problems[0])
        else:
            run, endings = [*run, *self._comparison(outcome, path)], [FAILED_COMPARISON]
        cure = f", and not without {cause.guilty_pass}" * bool(cause.guilty_pass)
        versions = {"version": VERSION, "numpy": np.__version__, "optest": __version__}
        modules = [*sorted(script.modules), "numpy as np", "paddle"]
        parts = [
            HEADER.format(path=path, cure=cure, **versions),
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
        distrusted = self.trial.bench.evaluate.distrusted
        if path == "eager" or any(step in distrusted for step in self.program.steps):
            yield f"expected = {self.script.array(self.trial.expected[label])}"
            return
        yield from ['paddle.set_device("cpu")'] * (self.trial.bench.place != "cpu")
        tensors = f"map(paddle.to_tensor, {listed(self.script.named.values())})"
        index = "" if self.has_one_output else [list(self.program.outputs).index(label)]
        yield f"expected = {FUNCTION}(*{tensors}){index}.numpy()"

    def _function(self, _: Callable[..., object]) -> tuple[str, list[str]]:
        program, variable = self.program, self.script.variable
        lines = []
        for step in program.steps:
            arguments = map(self._literal, positional(step, self._arguments(step)))
            call = f"paddle._C_ops.{step.op}("
            if returns_one_tensor(step):
                lines.append(wrapped(f"{variable(*step.results)} = {call}", arguments, ")"))
            elif list(step.results.values()) == [(0,)]:  # it may or may not return the others
                first = f"{variable(*step.results)} = paddle.utils.flatten({call}"
                lines.append(wrapped(first, arguments, "))[0]"))
            else:
                lines.append(wrapped(f"results = {call}", arguments, ")"))
                for name, indices in step.results.items():
                    lines.append(f"{variable(name)} = results{''.join(f'[{i}]' for i in indices)}")
        lines.append(f"return {', '.join(map(variable, program.outputs.values()))}")
        head = f"def {FUNCTION}({', '.join(map(variable, program.tensors))}):"
        return FUNCTION, ["\n".join([head, *indented(lines)])]

    def _arguments(self, step: Step) -> dict[str, object]:
        arguments = dict(step.arguments)
        for name, kind in attributes_of(step).items():
            if any(names_in(arguments[name])):
                self.script.needs(ATTRIBUTE)
                is_list = kind in ("integers", "list")
                arguments[name] = _Code(f"attribute({self._literal(arguments[name])}, {is_list})")
        return arguments

    def _literal(self, value: object) -> str:
        if isinstance(value, _Code):
            return value
        if isinstance(value, Ref):
            return self.script.variable(value.name)
        if isinstance(value, list):
            return listed(map(self._literal, value))
        if value is HERE:
            return "paddle.framework._current_expected_place()"
        return Source(self.script, self.trial.case, "eager").literal(value)
