"""A program as a plain value: a list of calls, in which later ones use the results of earlier ones.

A saved model is read into one, the fuzzer draws them, and any part that is cut out is one too.
"""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from optest.dtypes import Array, is_inexact

Arrays = Mapping[str, Array]

SETITEM = "setitem"  # the step `x[key] = value`. A key has an integer or [start, stop] for an axis
RESHAPING = ("reshape", "flatten", "squeeze", "unsqueeze")  # they copy what is not contiguous
VIEWS = (*RESHAPING, "transpose", "slice")  # in the dynamic graph, they share their input's memory


@dataclass(frozen=True)
class Ref:
    """An argument that is a tensor of the program."""

    name: str


@dataclass(frozen=True, eq=False)
class Step:
    """A call of a function of `paddle._C_ops`, or a write to a tensor."""

    op: str
    arguments: Mapping[str, Any]  # by their modern names: plain values, a `Ref`, or lists of them
    results: Mapping[str, tuple[int, ...]]  # by name: the indices of each in what the call returns
    where: str = ""  # its place in a saved model
    # Why it cannot be called alone, as a loop cannot. Its results are then among the `tensors`.
    opaque: str = ""
    # A branch and a loop. The call's one result takes the place of its first operand.
    only_if: str = ""  # it is made only if this tensor is true
    times: str = ""  # it is made as often as this tensor says

    @cached_property
    def operands(self) -> list[str]:
        return [*names_in(list(self.arguments.values())), *filter(None, [self.only_if, self.times])]

    @property
    def writes(self) -> bool:
        """To its first operand, as `x[0] = 1` and `x.tanh_()` do. It then has no results."""
        return not self.opaque and (self.op == SETITEM or self.op.endswith("_"))

    @property
    def is_a_view(self) -> bool:
        return self.op in VIEWS and not (self.only_if or self.times)

    def as_a_call(self) -> "Step":
        """Once, and out of place. The result of a twin has the name of what it writes to."""
        results = {self.operands[0]: (0,)} if self.writes else self.results
        return replace(self, op=self.op.removesuffix("_"), results=results, only_if="", times="")

    def renamed(self, names: Mapping[str, str]) -> "Step":
        """With other names for some of its operands and results."""
        new = {name: names.get(name, name) for name in (*self.operands, *self.results, "")}
        return replace(
            self,
            arguments=self.filled_in({old: Ref(name) for old, name in new.items()}),
            results={new[name]: indices for name, indices in self.results.items()},
            only_if=new[self.only_if],
            times=new[self.times],
        )

    def filled_in(self, tensors: Mapping[str, Any]) -> dict[str, Any]:
        """The arguments, with the tensor that each `Ref` names."""
        return {name: _filled_in(each, tensors) for name, each in self.arguments.items()}

    def named(self, returned: Any) -> dict[str, Any]:
        """The results by name, from what the call has returned."""
        named = {}
        for name, indices in self.results.items():
            named[name] = returned if isinstance(returned, list | tuple) else [returned]
            for index in indices:
                named[name] = named[name][index]
        return named


Evaluate = Callable[[Step, dict[str, Any]], Mapping[str, Any]]  # from arguments to named results


@dataclass(frozen=True, eq=False)
class Program:
    steps: Sequence[Step]
    tensors: Arrays  # all that no step computes: the inputs and the weights
    outputs: Mapping[str, str]  # the name of each tensor, by the label that a failure gives it
    weights: frozenset[str] = frozenset()  # these are saved with the model, and not fed
    declared: Mapping[str, Sequence[int]] = field(default_factory=dict)  # shapes; -1 is unknown
    wrt: frozenset[str] = frozenset()  # the tensors whose gradients it computes too

    @property
    def writes(self) -> bool:
        return any(step.writes for step in self.steps)

    @property
    def is_straight(self) -> bool:
        """Whether it has no write, branch or loop. Only then do `run` and `walk` serve."""
        return not any(step.writes or step.only_if or step.times for step in self.steps)

    @property
    def writes_to_an_input(self) -> bool:
        """No path has to allow that."""
        return any(self.base_of(s.operands[0]) in self.tensors for s in self.steps if s.writes)

    def base_of(self, name: str) -> str:
        """The tensor that it is a view of, or else itself."""
        for step in reversed(self.steps):
            name = step.operands[0] if step.is_a_view and name in step.results else name
        return name

    def run(
        self,
        evaluate: Evaluate,
        tensors: Mapping[str, Any] | None = None,
        keep: Collection[str] = (),
    ) -> dict[str, Any]:
        """Evaluate the steps in order, and return the outputs and `keep` by name."""
        alive = dict(self.tensors if tensors is None else tensors)
        for _ in self.walk(evaluate, alive, keep):
            pass
        return {name: alive[name] for name in (*self.outputs.values(), *keep)}

    def walk(
        self, evaluate: Evaluate, alive: dict[str, Any], keep: Collection[str] = ()
    ) -> Iterator[Step]:
        """Yield each step right before it is evaluated. `alive` then has its operands.

        A tensor is dropped after its last use, so memory does not grow with the depth.
        """
        wanted = {*self.outputs.values(), *keep}
        for step in self.steps:
            yield step
            if not step.opaque:
                alive |= evaluate(step, step.filled_in(alive))
            for name in (*step.operands, *step.results):
                if name not in wanted and self._last_uses.get(name, step) is step:
                    alive.pop(name, None)

    def boundary(self, steps: Sequence[Step]) -> tuple[list[str], list[str]]:
        """What these steps take from the rest of the program, and what they give to it."""
        inside = set(steps)
        computed = {name: None for step in steps for name in step.results}
        taken = dict.fromkeys(n for step in steps for n in step.operands if n not in computed)
        outside = {name for step in self.steps if step not in inside for name in step.operands}
        given = (outside | {*self.outputs.values()}) | (computed.keys() - self._last_uses.keys())
        return list(taken), [name for name in computed if name in given]

    def cut(self, steps: Sequence[Step], values: Arrays) -> "Program":
        """Only these steps. `values` has what they take from the others.

        It returns just what the others used. So no pass is kept from matching by a new output,
        and none matches only because a use is gone.
        """
        (taken, given), varying = self.boundary(steps), self.depending_on(self.wrt)
        return replace(
            self,
            steps=steps,
            tensors={name: values[name] for name in taken},
            outputs={f"{name}.out": name for name in given},
            weights=frozenset(taken) - self.depending_on(self.tensors.keys() - self.weights),
            wrt=frozenset(n for n in taken if n in varying and is_inexact(values[n].dtype)),
        )

    def returning(self, labels: Collection[str]) -> "Program":
        """With only these outputs, and only the steps and tensors that they need."""
        outputs = {label: name for label, name in self.outputs.items() if label in labels}
        needed, steps = {*outputs.values()}, []
        for step in reversed(self.steps):
            is_seen = step.writes and self.base_of(step.operands[0]) in map(self.base_of, needed)
            if is_seen or not needed.isdisjoint(step.results):
                needed.update(step.operands)
                steps.append(step)
        tensors = {name: each for name, each in self.tensors.items() if name in needed}
        kept = replace(self, weights=self.weights & needed, wrt=self.wrt & needed)
        return replace(kept, steps=steps[::-1], tensors=tensors, outputs=outputs)

    def depending_on(self, names: Collection[str], unless: Collection[str] = ()) -> set[str]:
        """These tensors, and all that any operator but `unless` computes from them."""
        found = set(names)
        for step in self.steps:
            if step.op not in unless and not found.isdisjoint(step.operands):
                found.update(step.operands[:1] if step.writes else step.results)
        return found

    @cached_property
    def _last_uses(self) -> dict[str, Step]:
        return {name: step for step in self.steps for name in step.operands}


def names_in(argument: Any) -> Iterator[str]:
    if isinstance(argument, Ref):
        yield argument.name
    for each in argument if isinstance(argument, list) else ():
        yield from names_in(each)


def subscript(key: Sequence[int | Sequence[int]]) -> tuple[int | slice, ...]:
    """The key of a `SETITEM`, as Python takes it."""
    return tuple(each if isinstance(each, int) else slice(*each) for each in key)


def _filled_in(argument: Any, tensors: Mapping[str, Any]) -> Any:
    if isinstance(argument, list):
        return [_filled_in(each, tensors) for each in argument]
    return tensors[argument.name] if isinstance(argument, Ref) else argument
