"""Draw a program, one call after another. Each call is kept only if its references accept it.

A call of a specification is built in PIR, and read back as a saved model is. So a function becomes
the operators that it stands for, and a pattern of the lists fits both.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from random import Random
from typing import Any

import numpy as np

from optest.dtypes import FLOAT32, FLOAT64, Array, is_inexact
from optest.engine.machine import blame_a_system_call
from optest.engine.tolerance import typical
from optest.fuzz.programs import glue
from optest.fuzz.programs.fitting import MAX_ELEMENTS, SIZES, Fitting
from optest.fuzz.programs.vocabulary import Vocabulary, can_be_a_step
from optest.program import RESHAPING, SETITEM, Arrays, Program, Ref, Step, subscript
from optest.programs.chain import right_values
from optest.programs.right_results import RightResults
from optest.programs.single_calls import SingleCall
from optest.programs.text import with_short_names
from optest.runtime.programs import pir_graph
from optest.runtime.saved_models import read_graph
from optest.runtime.state import static_mode
from optest.runtime.steps import has_a_public_twin, parameters_of, shares_memory
from optest.spec.samples import Sample, Slot, tensors_of, with_tensors
from optest.spec.specification import Specification
from optest.spec.specified_call import SpecifiedCall

CALLS = (2, 3, 3, 4, 4, 5, 6)  # a function may stand for several steps
MAX_STEPS = 16
MAX_TRIES, TRIES_OF_AN_OPERATOR = 40, 5
RANKS = (1, 2, 2, 3, 3, 4, 4, 4, 4, 4, 5)
SMALLEST, LARGEST = (
    1e-6,
    1e3,
)  # of a value. Beyond these, the next call may saturate
# Shares of the programs, and then of the calls.
WRITES, GRADIENTS, UNKNOWN_SIZES = 0.12, 0.4, 0.25
GLUE, CONTROL = 0.25, 0.06


class Unfit(Exception):
    """The call cannot be added. Another one is drawn."""


def draw_program(vocabulary: Vocabulary, seed: str, has_views: bool = True) -> Program:
    """Paddle builds each call, so this belongs in a sandbox."""
    drawing = _Drawing(vocabulary, random := Random(seed), has_views)
    moves: list[Callable[[], None]] = [drawing.add_a_call] * random.choice(CALLS)
    if random.random() < WRITES:
        write = partial(drawing.add_a_write, is_a_twin=random.random() < 0.4)
        moves = [*moves[:2], write, *moves[:1] * random.randint(0, 1)]
    for _ in range(MAX_TRIES):
        if moves and drawing.after(moves[0]):
            moves = moves[1:]
    return with_short_names(drawing.finished())


def can_be_drawn(vocabulary: Vocabulary, name: str) -> bool:
    """Whether a program can start with a call of that operator. This too belongs in a sandbox."""
    drawing = _Drawing(vocabulary, Random(0), has_views=True)
    specs = [each for each in vocabulary.specifications if name in each.names]
    moves = (partial(drawing._add_specified, each, "") for each in specs * MAX_TRIES)
    return any(map(drawing.after, moves))


@dataclass
class _Drawing:
    vocabulary: Vocabulary
    random: Random
    has_views: bool
    steps: list[Step] = field(default_factory=list)
    tensors: dict[str, Array] = field(default_factory=dict)
    values: dict[str, Array] = field(default_factory=dict)  # of the tensors and the results
    weights: set[str] = field(default_factory=set)
    no_gradient: set[str] = field(default_factory=set)  # a call has none for these operands

    def __post_init__(self) -> None:
        self.rng = np.random.default_rng(self.random.getrandbits(32))
        self.evaluate = RightResults(self.vocabulary.registry, trusts_kernels=False)

    @property
    def program(self) -> Program:
        return Program(self.steps, self.tensors, {}, frozenset(self.weights))

    def after(self, move: Callable[[], None]) -> bool:
        """Whether the move has worked. Otherwise it leaves no trace."""
        before = [*self.steps], {**self.tensors}, {**self.values}, {*self.weights}
        try:
            move()
        except Exception as error:  # a reference or Paddle may refuse a guess in any way
            blame_a_system_call(error)
            self.steps, self.tensors, self.values, self.weights = before
            return False
        return True

    def finished(self) -> Program:
        """It returns what no call uses, and sometimes a result that one does."""
        used = {name for step in self.steps if not step.writes for name in step.operands}
        results = [name for step in self.steps for name in step.results]
        share = 0.5 if self.program.writes else 0.12
        returned = [name for name in results if name not in used or self._chance(share)]
        outputs = {f"{name}.out": name for name in returned}
        program = replace(self.program, outputs=outputs).returning(outputs)
        return replace(program, declared=self._declared(program), wrt=self._wrt(program))

    def add_a_call(self) -> None:
        start = len(self.steps)
        if self._chance(GLUE) and (x := self._operand()):
            self._add_glue(self.random.choice(glue.ALL), x)
        else:  # an operator that asks more of its input must not become rare for that
            spec = self.vocabulary.pick(self.random)
            moves = [lambda: self._add_specified(spec, self._operand())] * TRIES_OF_AN_OPERATOR
            if not any(map(self.after, moves)):
                raise Unfit
        if len(self.steps) == start + 1 and self._chance(CONTROL) and not self.program.writes:
            self._add_control()

    def add_a_write(self, is_a_twin: bool) -> None:
        """To a result, or to a view of it. The others that share its memory must follow."""
        family = [self.random.choice([n for s in self.steps if not s.is_a_view for n in s.results])]
        for _ in range(self.random.randint(0, 2) * self.has_views):
            self._add_glue(self.random.choice(glue.VIEWS), self.random.choice(family))
            family += self.steps[-1].results
        target = self.random.choice(family)
        write = self._twin(target) if is_a_twin else self._setitem(target)
        self.steps.append(write)
        self._require_a_defined_write(self.program.base_of(target))
        self.values = right_values(self.program, self.evaluate, _none, keep=list(self.values))

    def _chance(self, share: float) -> bool:
        return self.random.random() < share

    def _operand(self) -> str:
        """Mostly the latest result. Empty if the first call is to have inputs of its own."""
        if not self.steps:
            shape = self.random.choices(SIZES, k=self.random.choice(RANKS))
            if self._chance(0.3) or math.prod(shape) > MAX_ELEMENTS // 2:
                return ""
            return self._new_tensor(self.rng.normal(size=shape).astype(self._dtype()), False)
        if self.steps[-1].results and self._chance(0.7):
            return self.random.choice(list(self.steps[-1].results))
        return self.random.choice([name for name in self.values if name not in self.weights])

    def _dtype(self) -> np.dtype[Any]:
        return FLOAT64 if self._chance(0.06) else FLOAT32

    def _new_tensor(self, array: Array, is_a_weight: bool) -> str:
        if is_inexact(array.dtype) and np.any(np.abs(array) > LARGEST):
            raise Unfit  # a sample's own values may be meant to be hard
        name = f"tensor{len(self.values)}"
        self.tensors[name] = self.values[name] = array
        self.weights |= {name} if is_a_weight else set()
        return name

    def _add_glue(self, draw: Callable[[Random, Array], glue.Glue], x: str) -> None:
        op, attrs = draw(self.random, self.values[x])
        step = Step(op, {}, {f"result{len(self.values)}": (0,)})
        first = parameters_of(step)[0].name
        self._add(replace(step, arguments={first: Ref(x), **attrs}))

    def _add_specified(self, spec: Specification, x: str) -> None:
        sample, given = self._sample(spec, x)
        dtype = self.values[x].dtype if x else np.dtype(sample.dtype or self._dtype())
        # A sample that states its dtype may mean something else in another, as an offset in bytes.
        if dtype.name not in spec.dtypes or np.dtype(sample.dtype or dtype) != dtype:
            raise Unfit
        inputs = Sample(spec.rules.draw(sample, self.rng, dtype))
        inputs = with_tensors(inputs, {slot: self.values[name] for slot, name in given.items()})
        call = SpecifiedCall(spec, inputs.arguments, spec.rules.attrs(sample, dtype), dtype)
        with static_mode("cpu", pir=True, flags={}):
            part = read_graph(pir_graph(call.case))
        self._add_part(part, {str(slot): name for slot, name in given.items()})

    def _sample(self, spec: Specification, x: str) -> tuple[Sample, Mapping[Slot, str]]:
        """With the tensors of the program that it is to get. A second one makes a shortcut."""
        if not x:
            return self.random.choice(spec.samples), {}
        fitting = Fitting(lambda options, _: self.random.randrange(len(options)), spec)
        if not (found := fitting.around(self.values[x].shape)):
            raise Unfit
        (sample, first), dtype = found, self.values[x].dtype
        given = {first: x}
        for slot in (each for each in fitting.free_slots(sample) if each != first):
            form = tensors_of(sample)[slot], dtype
            alike = [name for name, each in self.values.items() if (each.shape, each.dtype) == form]
            if alike and self._chance(0.6 if alike != [x] else 0.15):
                given[slot] = self.random.choice(alike)
        return sample, given

    def _add_part(self, part: Program, given: Mapping[str, str]) -> None:
        part, names = part.returning(part.outputs), dict(given)
        if not part.steps or (not given.keys() & part.tensors.keys() and given):
            raise Unfit
        for name, array in part.tensors.items():
            if name not in names:
                is_a_weight = bool(names) and self._chance(0.7)
                names[name] = self._new_tensor(array, is_a_weight or name in part.weights)
        for step in part.steps:
            count = len(self.values)
            names |= {name: f"result{count + at}" for at, name in enumerate(step.results)}
            self._add(step.renamed(names))

    def _add(self, step: Step) -> None:
        if step.opaque or len(self.steps) >= MAX_STEPS:
            raise Unfit
        results = self.evaluate(step, step.filled_in(self.values))
        self.values |= results
        call = SingleCall.of(step, self.values, self.evaluate.registry)
        spec, attrs = call.specified.spec, step.arguments
        if not (can_be_a_step(spec) or (spec.overwritten and attrs.get("is_test"))):
            raise Unfit
        if not all(_is_ordinary(each, bool(step.operands)) for each in results.values()):
            raise Unfit
        without = {*spec.no_gradient, *call.specified.no_gradient}
        is_still = not without.isdisjoint(call.outputs)
        self.no_gradient.update(*(e for s, e in call.inputs.items() if is_still or s in without))
        self.steps.append(replace(step, where=f"step {len(self.steps) + 1}"))

    def _add_control(self) -> None:
        """The last call is made only if a fed flag is set, or as often as a fed number says."""
        step = self.steps[-1]
        if list(step.results.values()) != [(0,)] or not step.operands:
            return
        first, result = self.values[step.operands[0]], self.values[min(step.results)]
        if (first.shape, first.dtype) != (result.shape, result.dtype):
            return
        if self._chance(0.5):
            step = replace(step, only_if=self._new_tensor(np.array([self._chance(0.7)]), False))
        else:
            count = np.array([self.random.choice([0, 1, 2, 2, 3])])
            step = replace(step, times=self._new_tensor(count, False))
        self.steps[-1] = step
        self.values = right_values(self.program, self.evaluate, _none, keep=list(self.values))
        if not _is_ordinary(self.values[min(step.results)], True):
            raise Unfit

    def _setitem(self, target: str) -> Step:
        array = self.values[target]
        sizes = array.shape[: self.random.randint(1, array.ndim)]
        options = ([self.random.randrange(n), glue.bounds(self.random, n)] for n in sizes)
        key: list[Any] = list(map(self.random.choice, options))
        values = self.rng.normal(size=array[subscript(key)].shape).astype(array.dtype)
        value = 9.0 if self._chance(0.5) else Ref(self._new_tensor(values, False))
        return Step(SETITEM, {"x": Ref(target), "key": key, "value": value}, {})

    def _twin(self, target: str) -> Step:
        before, count = {**self.values}, len(self.steps)
        self._add_specified(self.vocabulary.pick(self.random), target)
        step = self.steps.pop()
        [result] = map(self.values.pop, step.results)
        bases = list(map(self.program.base_of, step.operands))
        is_alike = (result.shape, result.dtype) == (before[target].shape, before[target].dtype)
        is_first = step.operands[0] == target and bases[0] not in bases[1:]
        if not (len(self.steps) == count and is_alike and is_first and has_a_public_twin(step)):
            raise Unfit
        return replace(step, op=f"{step.op}_", results={})

    def _require_a_defined_write(self, base: str) -> None:
        """It must be clear which tensors share that memory."""
        program, strided = self.program, set[str]()
        if base in self.tensors or not is_inexact(self.values[base].dtype):
            raise Unfit
        for step in (each for each in self.steps if not each.writes):
            if base not in map(program.base_of, [*step.operands, *step.results]):
                continue
            is_a_copy = step.op in RESHAPING and step.operands[0] in strided  # or it may be one
            if step.only_if or step.times or is_a_copy or (step.is_a_view and not self.has_views):
                raise Unfit
            if shares_memory(step, self.values) != step.is_a_view:
                raise Unfit
            strided.update(step.results if step.is_a_view and step.op not in RESHAPING else ())

    def _declared(self, program: Program) -> dict[str, Sequence[int]]:
        """The batch size is unknown, and sometimes the size of an image or a sequence too."""
        fed = {
            n: a.shape for n, a in program.tensors.items() if n not in self.weights and a.ndim > 1
        }
        if not (fed and self._chance(UNKNOWN_SIZES)):
            return {}
        only_the_batch, batch = self._chance(0.6), next(iter(fed.values()))[0]
        return {
            name: [-1, shape[1], *(size if only_the_batch else -1 for size in shape[2:])]
            for name, shape in fed.items()
            if shape[0] == batch
        }

    def _wrt(self, program: Program) -> frozenset[str]:
        floating = (name for name, each in program.tensors.items() if is_inexact(each.dtype))
        free = [n for n in floating if self.no_gradient.isdisjoint(program.depending_on([n]))]
        return frozenset(n for n in free * self._chance(GRADIENTS) if self._chance(0.85))


def _is_ordinary(array: Array, is_computed: bool) -> bool:
    """Only zeros would hide a wrong input. A kernel may lose the sign of a saturated result."""
    if not 0 < array.size <= MAX_ELEMENTS or array.dtype.kind in "cV" or array.ndim > 6:
        return False
    sizes = np.abs(array.astype(float))
    is_flat = is_computed and array.size > 4 and is_inexact(array.dtype) and not np.any(array)
    is_in_range = (sizes <= LARGEST) & ((sizes == 0) | (sizes >= SMALLEST * min(typical(array), 1)))
    return bool(np.all(is_in_range)) and not is_flat


def _none(*_: object) -> Arrays:
    return {}
