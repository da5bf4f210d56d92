"""Reduce a failing program to the fewest steps that still fail in the same way."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from optest.program import Arrays, Program, Step
from optest.programs.running import ROUNDS, Trial

MAX_TRIALS = 400


@dataclass
class Reducer:
    """It keeps the smallest failing program. A step that it drops leaves its right results."""

    best: Trial
    fails: Callable[[Trial], bool]
    rounds: tuple[int, ...] = ROUNDS[:2]
    trials: int = 0

    def reduce(self, suspects: Iterable[Sequence[Step]] = ()) -> Trial | None:
        """The `suspects` are tried first. None if no list of calls fails in that way."""
        callable_steps = [step for step in self.best.program.steps if not step.opaque]
        if not any(map(self._keeps_only, [*suspects, callable_steps])):
            return None
        size = len(self.best.program.steps)
        while size > 1:
            size = (min(size, len(self.best.program.steps)) + 1) // 2
            self._drop_runs_of(size)
        while self._drop_an_output() or self._drop_runs_of(1):
            pass
        return self.best

    def simplify(self) -> Trial:
        """Go on with changes after which it is no longer a part of the first program."""
        while any(self._accepts(self._trial(each)) for each in _simpler(self.best)):
            while self._drop_an_output() or self._drop_runs_of(1):
                pass
        return self.best

    def _drop_runs_of(self, size: int) -> bool:
        """From the end, where to drop steps changes no input of the others."""
        before = end = len(self.best.program.steps)
        while end > 0:
            steps, start = self.best.program.steps, max(0, end - size)
            self._keeps_only([*steps[:start], *steps[end:]])
            end = start
        return len(self.best.program.steps) < before

    def _drop_an_output(self) -> bool:
        program, right = self.best.program, self.best.right
        smaller = (program.returning(program.outputs.keys() - {each}) for each in program.outputs)
        return any(self._accepts(self._trial(each, right)) for each in smaller if each.steps)

    def _keeps_only(self, steps: Sequence[Step]) -> bool:
        if not steps or self.trials >= MAX_TRIALS:
            return False
        program = self.best.program
        (taken, given), forward = program.boundary(steps), replace(program, wrt=frozenset())
        computed = self.best.bench.values(forward, {*taken, *given} - program.tensors.keys())
        values = {**program.tensors, **computed}
        return bool(computed) and self._accepts(self._trial(program.cut(steps, values), values))

    def _trial(self, program: Program, values: Arrays | None = None) -> Trial | None:
        """The `values` of the whole serve a part only if it has no gradients and no writes."""
        if not program.outputs:
            return None
        if values is None or program.wrt or self.best.program.writes:
            return self.best.bench.trial(program, self.rounds)
        right = {name: values[name] for name in program.outputs.values()}
        return Trial(self.best.bench, program, right, self.rounds)

    def _accepts(self, trial: Trial | None) -> bool:
        self.trials += 1
        if trial is None:
            return False
        if has_failed := self.trials <= MAX_TRIALS and self.fails(trial):
            self.best = trial
        return has_failed


def _simpler(trial: Trial) -> Iterator[Program]:
    """Each has one feature less: a step in the middle, a branch, a gradient, a weight, a -1."""
    program, steps = trial.program, trial.program.steps
    every = trial.bench.trial(replace(program, wrt=frozenset()))
    forms = {name: (a.shape, a.dtype) for name, a in (every.right if every else {}).items()}
    for at, step in enumerate(steps):
        is_safe = step.is_a_view or not program.writes  # or other tensors would share memory
        if len(step.results) == 1 and len(steps) > 1 and is_safe and forms:
            # With another shape, a later call might meet a defect of its own.
            is_last = not any(min(step.results) in each.operands for each in steps)
            alike = (n for n in step.operands if is_last or forms[n] == forms[min(step.results)])
            yield from (_without(program, step, operand) for operand in alike)
        if step.only_if or step.times:
            plain = [*steps[:at], step.as_a_call(), *steps[at + 1 :]]
            yield replace(program, steps=plain).returning(program.outputs)
    yield from (replace(program, wrt=program.wrt - {name}) for name in sorted(program.wrt))
    yield from (replace(program, weights=program.weights - {n}) for n in sorted(program.weights))
    for name in sorted(program.declared.keys() & program.tensors.keys()):
        yield replace(program, declared={n: s for n, s in program.declared.items() if n != name})


def _without(program: Program, step: Step, operand: str) -> Program:
    """Those that used its result use this operand of it."""
    new = dict.fromkeys(step.results, operand)
    steps = [each.renamed(new) for each in program.steps if each is not step]
    returned = (new.get(name, name) for name in program.outputs.values())
    outputs = {f"{name}.out": name for name in returned if name not in program.tensors}
    return replace(program, steps=steps, outputs=outputs).returning(outputs)
