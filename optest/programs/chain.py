"""The right results of a program that has writes, branches, loops or gradients.

Each call is evaluated alone. What lies between the calls is done here, in NumPy: what a write does
to the views of the same memory, and how gradients add up.
"""

import zlib
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial

import numpy as np

from optest.dtypes import Array, is_inexact
from optest.program import SETITEM, Arrays, Evaluate, Program, Step, subscript
from optest.programs.right_results import NoResult
from optest.records import gradient_label

# From a step, its operands, those that need a gradient and its cotangents, to those gradients.
Differentiate = Callable[[Step, Arrays, Collection[str], Arrays], Arrays]


def right_values(
    program: Program,
    evaluate: Evaluate,
    differentiate: Differentiate,
    tensors: Arrays | None = None,
    keep: Collection[str] = (),
) -> dict[str, Array]:
    """The outputs and `keep` by name, as they are at the end, and the gradients by their labels."""
    if program.is_straight and not program.wrt:
        return program.run(evaluate, tensors, keep)
    chain = _Chain(program, evaluate, differentiate)
    given = program.tensors if tensors is None else tensors
    leaves = {name: _Node(array, name in program.wrt) for name, array in given.items()}
    chain.nodes |= leaves
    for step in program.steps:
        chain.add(step)
    values = {name: chain.nodes[name].array for name in (*program.outputs.values(), *keep)}
    chain.backward(cotangents_of(program, values))
    return values | {gradient_label(name): leaves[name].total() for name in sorted(program.wrt)}


def cotangents_of(program: Program, values: Arrays) -> dict[str, Array]:
    """By the output's label. A short period keeps a script short."""
    varying = set(map(program.base_of, program.depending_on(program.wrt)))
    cotangents = {}
    for label, name in program.outputs.items():
        if program.base_of(name) in varying and is_inexact((array := values[name]).dtype):
            period = np.random.default_rng(zlib.crc32(name.encode())).permutation(_PERIOD)
            cotangents[label] = np.resize(period, array.shape).astype(array.dtype)
    return cotangents


_PERIOD = (-1.25, -0.5, 0.25, 0.5, 0.75, 1.0, 1.5)


@dataclass(eq=False)
class _Node:
    """A tensor's contents between two writes."""

    array: Array
    varies: bool
    gradient: Array | None = None

    def total(self) -> Array:
        return np.zeros_like(self.array) if self.gradient is None else self.gradient

    def receive(self, gradient: Array) -> None:
        if self.varies:
            self.gradient = np.asarray(self.total() + gradient, self.array.dtype)


@dataclass
class _Chain:
    program: Program
    evaluate: Evaluate
    differentiate: Differentiate
    nodes: dict[str, _Node] = field(default_factory=dict)
    _tape: list[Callable[[], None]] = field(default_factory=list)

    def add(self, step: Step) -> None:
        if step.writes:
            try:
                self._write(step)
            except (IndexError, ValueError) as error:
                raise NoResult(f"{step.op} does not fit its tensor: {error}") from None
        elif step.only_if or step.times:
            (result,), first = step.results, step.operands[0]
            node, plain = self.nodes[first], step.as_a_call()
            for _ in range(int(self.nodes[step.only_if or step.times].array.item())):
                node = self._call(plain, self.nodes | {first: node})[result]
            self.nodes[result] = node
        else:
            self.nodes |= self._call(step, self.nodes)

    def backward(self, cotangents: Arrays) -> None:
        for label, cotangent in cotangents.items():
            self.nodes[self.program.outputs[label]].receive(cotangent)
        for pull_back in reversed(self._tape):
            pull_back()

    def _call(self, step: Step, nodes: Mapping[str, _Node]) -> dict[str, _Node]:
        operands = {name: nodes[name] for name in step.operands}
        arrays = {name: each.array for name, each in operands.items()}
        wrt = [name for name, each in operands.items() if each.varies]
        returned = self.evaluate(step, step.filled_in(arrays))
        results = {n: _Node(a, bool(wrt) and is_inexact(a.dtype)) for n, a in returned.items()}

        def pull_back() -> None:
            if given := {n: r.gradient for n, r in results.items() if r.gradient is not None}:
                for name, gradient in self.differentiate(step, arrays, wrt, given).items():
                    operands[name].receive(gradient)

        self._tape.append(pull_back)
        return results

    def _write(self, step: Step) -> None:
        base = self.program.base_of(target := step.operands[0])
        views = dict(self._positions_in(base))
        if step.op != SETITEM:
            written, new = views[target], self._call(step.as_a_call(), self.nodes)[target]
        else:
            written, value = views[target][subscript(step.arguments["key"])], step.operands[1:]
            number = _Node(np.asarray(step.arguments["value"]), False)
            new = self.nodes[value[0]] if value else number
        # Each element now comes from its old place in the base, or from the new values.
        old = self.nodes[base]
        sources = np.arange(old.array.size)
        sources[written] = old.array.size + np.arange(new.array.size).reshape(new.array.shape)
        for name, positions in views.items():
            self.nodes[name] = self._taken([old, new], sources[positions])

    def _positions_in(self, base: str) -> Iterator[tuple[str, Array]]:
        """For it and each of its views so far, where each element lies in its memory."""
        array = self.nodes[base].array
        found = {base: np.arange(array.size).reshape(array.shape)}
        arrays = {name: each.array for name, each in self.nodes.items()}
        for step in self.program.steps:
            if step.is_a_view and step.operands[0] in found and step.results.keys() <= {*arrays}:
                found |= self.evaluate(step, step.filled_in(arrays | found))
        yield from found.items()

    def _taken(self, parts: list[_Node], positions: Array) -> _Node:
        dtype = parts[0].array.dtype
        joined = np.concatenate([each.array.ravel().astype(dtype) for each in parts])
        node = _Node(np.asarray(joined[positions]), any(each.varies for each in parts))
        self._tape.append(partial(_scatter_back, node, positions, parts))
        return node


def _scatter_back(node: _Node, positions: Array, parts: list[_Node]) -> None:
    if node.gradient is not None:
        ends = np.cumsum([each.array.size for each in parts])
        sums = np.bincount(np.ravel(positions), node.gradient.ravel(), ends[-1])
        for part, gradient in zip(parts, np.split(sums, ends[:-1]), strict=True):
            part.receive(gradient.reshape(part.array.shape))
