"""Run a program on one path, in a process of its own, and compare it with its steps run alone."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any, TypeVar

import numpy as np

from optest.case import Api, Backward, Case, LegacyOperator, Value, parse_slots
from optest.engine.checks.context import Outcome
from optest.engine.compare import compare
from optest.engine.machine import blame_a_system_call
from optest.engine.paths import ExecutionPath
from optest.engine.paths.runner import Result, Runner
from optest.errors import NotSupported
from optest.program import Arrays, Program
from optest.programs.allowance import Noise, Spread, Spreads
from optest.programs.chain import cotangents_of, right_values
from optest.programs.right_results import NoResult, RightResults
from optest.programs.single_calls import legacy_operators
from optest.records import Problem, gradient_label
from optest.runtime.capabilities import SAVES_PIR
from optest.runtime.decomposition import has_forward_rule
from optest.runtime.jit import remove_the_files_of
from optest.runtime.messages import problem_of
from optest.runtime.native_output import STANDARD_ERROR, reading
from optest.runtime.state import preserved, seed_paddle
from optest.runtime.step_source import compiled
from optest.runtime.steps import as_function
from optest.sandbox import Died, Sandbox

IN_PLACE_PASS = "inplace_pass"
OVERWRITTEN = "modified by an inplace operation"  # Paddle rightly refuses such a backward pass
ROUNDS = (2, 6, 16)  # of disturbed runs. More are made only while a result is still in doubt

Made = TypeVar("Made")


def isolated(work: Callable[[], Made], seconds: float, can_fork: bool = True) -> Made:
    """In a new process, so that no run can harm another. Raises `Died` if that one does."""
    with closing(_sandbox(lambda *_: _quietly(work), can_fork)) as sandbox:
        return sandbox.run(None, seconds)  # type: ignore[no-any-return]


def _quietly(work: Callable[[], Made], *_: object) -> Made:
    with preserved(), reading(STANDARD_ERROR, lambda log: None):
        return work()


def _sandbox(serve: Callable[..., Any], can_fork: bool) -> Sandbox[Any, Any]:
    return Sandbox(serve, not can_fork, tidy_up=remove_the_files_of)


@dataclass(frozen=True)
class Bench:
    """Where programs run, and what says their right results."""

    evaluate: RightResults
    place: str = "cpu"
    seconds: float = 600  # for one run
    can_fork: bool = True  # if the device does not survive a fork, each run starts a new Python
    shared: Sandbox[Any, Any] | None = None  # see `sharing`

    @contextmanager
    def sharing(self) -> Iterator["Bench"]:
        """A bench whose runs share a process, until that dies. For small programs it is far faster.

        One run may then harm the next. So confirm a failure with this bench, and not with that.
        """
        with closing(_sandbox(_quietly, self.can_fork)) as sandbox:
            yield replace(self, shared=sandbox)

    def isolated(self, work: Callable[[], Made]) -> Made:
        if self.shared:
            return self.shared.run(work, self.seconds)  # type: ignore[no-any-return]
        return isolated(work, self.seconds, self.can_fork)

    def values(self, program: Program, keep: Collection[str] = (), seed: int = 0) -> Arrays:
        """The right outputs and gradients, and the tensors to `keep`. Empty if there are none."""
        evaluate = self.evaluate
        work = partial(right_values, program, evaluate, evaluate.gradients, keep=keep)
        return self.on_the_cpu(work, seed)

    def on_the_cpu(
        self, work: Callable[[], Mapping[Any, Made]], seed: int = 0
    ) -> Mapping[Any, Made]:
        try:
            return replace(self, can_fork=True).isolated(partial(_seeded, work, seed))
        except (NoResult, Died):
            return {}

    def trial(self, program: Program, rounds: tuple[int, ...] = ROUNDS) -> "Trial | None":
        """None if it has no results, or no gradient to compute. Its `right` has every tensor."""
        every = [*program.tensors, *(name for step in program.steps for name in step.results)]
        right = {} if program.writes_to_an_input else self.values(program, every)
        is_idle = right and program.wrt and not cotangents_of(program, right)
        return Trial(self, program, right, rounds) if right and not is_idle else None


def _seeded(work: Callable[[], Made], seed: int) -> Made:
    seed_paddle(seed)
    return work()


def _with_noisy_inputs(program: Program, noise: Noise) -> Arrays:
    fed = {name: each for name, each in program.tensors.items() if name not in program.weights}
    return {**program.tensors, **noise.on(fed)}


@dataclass
class Trial:
    """A program with its right results. It judges what a path makes of the program."""

    bench: Bench
    program: Program
    right: Arrays  # by name, and the gradients by their labels
    rounds: tuple[int, ...] = ROUNDS
    noisy_tensors: Callable[[Program, Noise], Arrays] = _with_noisy_inputs
    _spreads: dict[int, Spreads] = field(default_factory=dict, init=False)

    @cached_property
    def names(self) -> Mapping[str, str]:
        """In `right`, by the label of each output and gradient."""
        gradients = {label: label for label in map(gradient_label, sorted(self.program.wrt))}
        return {**self.program.outputs, **gradients}

    @property
    def expected(self) -> Arrays:
        return {label: self.right[name] for label, name in self.names.items()}

    @cached_property
    def operators(self) -> Sequence[LegacyOperator]:
        """The program as legacy operators. Empty if one of its steps is none."""
        evaluate, program = self.bench.evaluate, self.program
        evaluate.load_the_references(program.steps)
        found = self.bench.on_the_cpu(partial(legacy_operators, program, evaluate))
        return list(found.values())

    def can_run_on(self, path: ExecutionPath) -> bool:
        """A static graph has no writes. `to_static` promises to do as the dynamic graph does.

        Paddle 2 converts no call of `_C_ops`, and its PIR has only the beginnings of control flow.
        """
        program, is_compiled = self.program, "bytecode" in path.offers
        if program.wrt and "backward" not in path.offers:
            return False
        if "in-place twin" in path.offers:
            return True
        if not SAVES_PIR:
            return program.is_straight and not is_compiled
        return is_compiled or not program.writes

    def case_for(self, runner: Runner, without: Collection[str] = ()) -> Callable[[], Case]:
        """What makes the case, in the process that runs it."""
        operators = self.operators if runner.builds_legacy else ()
        outputs = {name: self.right[name] for name in self.program.outputs.values()}
        how = self.bench.place, runner.saves_a_model, operators, without
        return partial(_case_of, self.program, outputs, *how)

    def outcome_on(self, runner: Runner, without: Collection[str] = ()) -> Outcome:
        if runner.builds_legacy and not self.operators:
            return Outcome.unsupported("the program cannot be written as legacy operators")
        work = partial(_attempt, runner, self.case_for(runner, without), self.program.writes)
        try:
            result = self.bench.isolated(work)
        except Died as death:
            return Outcome("crashed", note=str(death))
        return (
            result if isinstance(result, Outcome) else replace(self._judge(result), result=result)
        )

    def _judge(self, result: Result) -> Outcome:
        for runs in (0, *self.rounds):
            spreads = self._spreads_after(runs)
            problems = [p for n, each in spreads.items() for p in _problems(n, result, each)]
            if not problems:
                break
        if problems and self._is_random:
            return Outcome("unchecked", note="the outputs depend on random numbers")
        if problems and self._are_only_in_doubt(problems):
            return Outcome("unchecked", note="the references do not confirm the right gradient")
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
                    label: each.widened([moved.get(self.names[label])])
                    for label, each in spreads.items()
                }
            self._spreads[runs] = spreads
        return self._spreads[runs]

    def _disturbed(self, run: int) -> Arrays:
        """It is empty if rounding can make the program fail, as by changing a size."""
        work = partial(_disturbed, self.program, self.bench.evaluate, self.noisy_tensors, run)
        return self.bench.on_the_cpu(work)

    def _are_only_in_doubt(self, problems: Sequence[Problem]) -> bool:
        """The right gradient comes from Paddle's own kernels, so it takes more to blame a path."""
        if any(each.tensor in self.program.outputs or not each.mismatch for each in problems):
            return False
        evaluate = self.bench.evaluate
        work = partial(right_values, self.program, evaluate, evaluate.verified_gradients)
        return not self.bench.on_the_cpu(work)

    @cached_property
    def _is_random(self) -> bool:
        other = self.bench.values(self.program, seed=1)
        return any(each.tobytes() != self.right[name].tobytes() for name, each in other.items())


def _disturbed(
    program: Program, right: RightResults, noisy: Callable[[Program, Noise], Arrays], run: int
) -> Arrays:
    noise = Noise(run)
    tensors = noisy(program, noise)
    return right_values(
        program, noise.after(right), noise.after_gradients(right.gradients), tensors
    )


def _case_of(
    program: Program,
    right: Arrays,
    place: str,
    is_saved: bool,
    operators: Sequence[LegacyOperator],
    without: Collection[str],
) -> Case:
    """To the runners, a program is a Python function with a tensor for each argument.

    Only a path that saves the program has weights. The others are fed them.
    """
    outputs = {label: right[name] for label, name in program.outputs.items()}
    fed, wrt = program.tensors.keys() - program.weights, sorted(program.wrt)
    cotangents = {label: Value(each) for label, each in cotangents_of(program, right).items()}
    return Case(
        "",
        parse_slots(program.tensors, "inputs"),
        parse_slots(outputs, "outputs"),
        api=Api((as_function if program.is_straight else compiled)(program), tuple(outputs)),
        operators=operators,
        place=place,
        backward=Backward(wrt, wrt, cotangents) if wrt else None,
        forward_rule=bool(wrt) and any(has_forward_rule(step.op) for step in program.steps),
        declared_shapes={n: s for n in fed if -1 in (s := program.declared.get(n, ()))},
        constants=program.weights if is_saved else frozenset(),
        without_pass=" ".join(without),
        reuse_buffers=False if IN_PLACE_PASS in without else None,
    )


def _attempt(runner: Runner, make_case: Callable[[], Case], writes: bool) -> Result | Outcome:
    case = make_case()
    try:
        if missing := runner.missing(case):
            return Outcome.unsupported(missing)
        result = runner.backward(case) if case.backward else runner.forward(case)
    except NotSupported as answer:
        return Outcome.unsupported(str(answer))
    except Exception as error:  # a model that raises has failed
        blame_a_system_call(error)
        if writes and OVERWRITTEN in str(error):
            return Outcome("unchecked", note="the backward pass needs what a write has replaced")
        return Outcome.of([problem_of(error)])
    gradients = {
        gradient_label(name): result.gradients.get(name)
        or Value(np.zeros_like(case.inputs.values[name].array))
        for name in (case.backward.wrt if case.backward else ())
    }
    return replace(result, outputs={**result.outputs, **gradients}, gradients={}, inputs={})


def _problems(label: str, result: Result, spread: Spread) -> list[Problem]:
    if label not in result.outputs:
        return [Problem("missing output", label, "it is not returned")]
    got, expected = result.outputs[label].array, spread.expected
    if spread.has_any_shape:
        return []
    if (got.shape, got.dtype) == (expected.shape, expected.dtype):
        got = np.where(spread.is_free, expected, got)
    return compare(label, Value(got), Value(expected), lambda _: spread.allowed(), equal_nan=True)
