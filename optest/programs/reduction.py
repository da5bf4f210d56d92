"""Reduce a failing program to the fewest steps that still fail in the same way."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from optest.program import Arrays, Program, Step
from optest.programs.running import ROUNDS, Trial

MAX_TRIALS = 400


@dataclass
class Reducer:
    """It keeps the smallest failing program. A step that it drops leaves its right results."""

    best: Trial
    fails: Callable[[Trial], bool]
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
        taken, given = program.boundary(steps)
        computed = self.best.bench.values(program, {*taken, *given} - program.tensors.keys())
        values = {**program.tensors, **computed}
        return bool(computed) and self._accepts(self._trial(program.cut(steps, values), values))

    def _trial(self, program: Program, values: Arrays) -> Trial:
        right = {name: values[name] for name in program.outputs.values()}
        return Trial(self.best.bench, program, right, ROUNDS[:2])

    def _accepts(self, trial: Trial) -> bool:
        self.trials += 1
        if has_failed := self.trials <= MAX_TRIALS and self.fails(trial):
            self.best = trial
        return has_failed
