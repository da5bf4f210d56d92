"""Run a program on one path, in a process of its own, and compare it with its steps run alone."""

from collections.abc import Callable, Collection
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import TypeVar

import numpy as np

from optest.case import Api, Case, Value, parse_slots
from optest.engine.checks.context import Outcome
from optest.engine.compare import compare
from optest.engine.machine import blame_a_system_call
from optest.engine.paths.runner import Result, Runner
from optest.errors import NotSupported
from optest.program import Arrays, Program
from optest.programs.allowance import Noise, Spread, Spreads
from optest.programs.right_results import NoResult, RightResults
from optest.records import Problem
from optest.runtime.jit import remove_the_files_of
from optest.runtime.messages import problem_of
from optest.runtime.native_output import STANDARD_ERROR, reading
from optest.runtime.state import preserved, seed_paddle
from optest.runtime.steps import as_function
from optest.sandbox import Died, Sandbox

IN_PLACE_PASS = "inplace_pass"
ROUNDS = (2, 6, 16)  # of disturbed runs. More are made only while a result is still in doubt

Made = TypeVar("Made")


def isolated(work: Callable[[], Made], seconds: float, can_fork: bool = True) -> Made:
    """In a new process, so that no run can harm another. Raises `Died` if that one does."""

    def quietly(*_: object) -> Made:
        with preserved(), reading(STANDARD_ERROR, lambda log: None):
            return work()

    with closing(
        Sandbox[None, Made](quietly, not can_fork, tidy_up=remove_the_files_of)
    ) as sandbox:
        return sandbox.run(None, seconds)


@dataclass(frozen=True)
class Bench:
    """Where programs run, and what says their right results."""

    evaluate: RightResults
    place: str = "cpu"
    seconds: float = 600  # for one run
    can_fork: bool = True  # if the device does not survive a fork, each run starts a new Python

    def isolated(self, work: Callable[[], Made]) -> Made:
        return isolated(work, self.seconds, self.can_fork)

    def values(self, program: Program, keep: Collection[str] = (), seed: int = 0) -> Arrays:
        """The right outputs, and the tensors to `keep`, by name. Empty if a step has no result."""
        return self.on_the_cpu(partial(program.run, self.evaluate, keep=keep), seed)

    def on_the_cpu(self, work: Callable[[], Arrays], seed: int = 0) -> Arrays:
        def seeded() -> Arrays:
            seed_paddle(seed)
            return work()

        try:
            return isolated(seeded, self.seconds)
        except (NoResult, Died):
            return {}


def _with_noisy_inputs(program: Program, noise: Noise) -> Arrays:
    fed = {name: each for name, each in program.tensors.items() if name not in program.weights}
    return {**program.tensors, **noise.on(fed)}


@dataclass
class Trial:
    """A program with its right outputs. It judges what a path makes of the program."""

    bench: Bench
    program: Program
    right: Arrays  # by name
    rounds: tuple[int, ...] = ROUNDS
    noisy_tensors: Callable[[Program, Noise], Arrays] = _with_noisy_inputs
    _spreads: dict[int, Spreads] = field(default_factory=dict, init=False)

    @cached_property
    def case(self) -> Case:
        """To the runners, a program is a Python function with a tensor for each argument."""
        program, outputs = self.program, self.expected
        fed = program.tensors.keys() - program.weights
        return Case(
            "",
            parse_slots(program.tensors, "inputs"),
            parse_slots(outputs, "outputs"),
            api=Api(as_function(program), tuple(outputs)),
            place=self.bench.place,
            declared_shapes={n: s for n in fed if -1 in (s := program.declared.get(n, ()))},
        )

    @property
    def expected(self) -> Arrays:
        return {label: self.right[name] for label, name in self.program.outputs.items()}

    def case_for(self, runner: Runner, without: Collection[str] = ()) -> Case:
        """Only a path that saves the program has weights. The others are fed them."""
        weights = self.program.weights if runner.saves_a_model else frozenset()
        reuses = False if IN_PLACE_PASS in without else None
        return replace(
            self.case, constants=weights, without_pass=" ".join(without), reuse_buffers=reuses
        )

    def outcome_on(self, runner: Runner, without: Collection[str] = ()) -> Outcome:
        case = self.case_for(runner, without)
        try:
            result = self.bench.isolated(partial(_attempt, runner, case))
        except Died as death:
            return Outcome("crashed", note=str(death))
        return result if isinstance(result, Outcome) else self._judge(result).about(case, result)

    def _judge(self, result: Result) -> Outcome:
        for runs in (0, *self.rounds):
            spreads = self._spreads_after(runs)
            problems = [p for n, each in spreads.items() for p in _problems(n, result, each)]
            if not problems:
                break
        if problems and self._is_random:
            return Outcome("unchecked", note="the outputs depend on random numbers")
        outcome = Outcome.of(problems)
        if loose := [label for label, each in spreads.items() if each.says_little()]:
            return outcome.in_doubt(f"on these inputs, most of {loose[0]} is NaN or mere rounding")
        return outcome.in_doubt(result.other_way) if result.other_way else outcome

    def _spreads_after(self, runs: int) -> Spreads:
        if not self._spreads:
            self._spreads[0] = {label: Spread(each) for label, each in self.expected.items()}
        if runs not in self._spreads:
            spreads = self._spreads[done := max(self._spreads)]
            for moved in map(self._disturbed, range(done, runs)):
                spreads = {
                    label: each.widened([moved.get(self.program.outputs[label])])
                    for label, each in spreads.items()
                }
            self._spreads[runs] = spreads
        return self._spreads[runs]

    def _disturbed(self, run: int) -> Arrays:
        """It is empty if rounding can make the program fail, as by changing a size."""

        def work() -> Arrays:
            noise = Noise(run)
            tensors = self.noisy_tensors(self.program, noise)
            return self.program.run(noise.after(self.bench.evaluate), tensors)

        return self.bench.on_the_cpu(work)

    @cached_property
    def _is_random(self) -> bool:
        other = self.bench.values(self.program, seed=1)
        return any(each.tobytes() != self.right[name].tobytes() for name, each in other.items())


def _attempt(runner: Runner, case: Case) -> Result | Outcome:
    try:
        if missing := runner.missing(case):
            return Outcome.unsupported(missing)
        result = runner.forward(case)
    except NotSupported as answer:
        return Outcome.unsupported(str(answer))
    except Exception as error:  # a model that raises has failed
        blame_a_system_call(error)
        return Outcome.of([problem_of(error)])
    return replace(result, inputs={})


def _problems(label: str, result: Result, spread: Spread) -> list[Problem]:
    if label not in result.outputs:
        return [Problem("missing output", label, "it is not returned")]
    got, expected = result.outputs[label].array, spread.expected
    if spread.has_any_shape:
        return []
    if (got.shape, got.dtype) == (expected.shape, expected.dtype):
        got = np.where(spread.is_free, expected, got)
    return compare(label, Value(got), Value(expected), lambda _: spread.allowed(), equal_nan=True)
