"""Static programs, legacy and PIR: building one for a case."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import paddle
from paddle.autograd import ir_backward
from paddle.base import framework

from optest.case import Case, Value, Values
from optest.runtime.binding import call_function
from optest.runtime.definitions import definition, legacy_attrs
from optest.runtime.tensors import cotangent_for, legacy_dtype, pir_input


@dataclass
class Graph:
    """A program, with its variables or values by the case's names."""

    program: Any
    inputs: dict[str, Any]
    outputs: dict[str, Any]
    feeds: dict[str, Value] = field(default_factory=dict)  # beside the inputs: the cotangents

    def feed_cotangents(self, cotangents: Values) -> list[Any]:
        """Returns the outputs that they belong to, in the order of `feeds`."""
        for name, value in cotangents.items():
            self.feeds[f"{name}.cotangent"] = cotangent_for(self.outputs[name], value)
        return [self.outputs[name] for name in cotangents]


def legacy_graph(case: Case, differentiable: Sequence[str] = ()) -> Graph:
    known = definition(case.op_type)
    assert known is not None
    program = framework.Program()
    block = program.global_block()
    inputs = {
        name: _legacy_input(block, name, value, stop_gradient=name not in differentiable)
        for name, value in case.inputs.values.items()
    }
    outputs = {
        name: inputs[name]  # an output under an input's name is written in place
        if name in inputs
        else block.create_var(name=name, dtype=legacy_dtype(value.array.dtype))
        for name, value in case.outputs.values.items()
    }
    output_slots = {slot: list(case.outputs.names_in(slot)) for slot in case.outputs.members}
    for name in known.needed_outputs:
        if name not in output_slots:
            output_slots[name] = [block.create_var(name=f"{name}.unstated").name]
    block.append_op(
        type=case.op_type,
        inputs={
            slot: [inputs[n] for n in case.inputs.names_in(slot)] for slot in case.inputs.members
        },
        outputs={slot: list(map(block.var, names)) for slot, names in output_slots.items()},
        attrs=legacy_attrs(case),
    )
    return Graph(program, inputs, {name: outputs[name] for name in case.checked_outputs})


def legacy_gradients(graph: Graph, wrt: Sequence[str], cotangents: Values) -> dict[str, Any]:
    block = graph.program.global_block()
    seeds = []
    targets = graph.feed_cotangents(cotangents)
    for target, (name, value) in zip(targets, graph.feeds.items(), strict=True):
        seeds.append(_legacy_input(block, name, value, stop_gradient=True))
        seeds[-1].desc.set_shape(target.shape)  # it must match, unknown sizes too
    gradients = paddle.static.gradients(targets, [graph.inputs[name] for name in wrt], seeds)
    return {name: each for name, each in zip(wrt, gradients, strict=True) if each is not None}


def pir_graph(case: Case, differentiable: Sequence[str] = ()) -> Graph:
    program = paddle.pir.Program()
    with paddle.pir.core.program_guard(program, paddle.pir.Program()):
        inputs = {name: pir_input(name, value) for name, value in case.inputs.values.items()}
        for name, value in inputs.items():
            value.stop_gradient = name not in differentiable
        return Graph(program, inputs, call_function(case, inputs, pir=True))


def pir_gradients(graph: Graph, wrt: Sequence[str], cotangents: Values) -> dict[str, Any]:
    targets = graph.feed_cotangents(cotangents)
    with paddle.pir.core.program_guard(graph.program):
        gradients = ir_backward.grad(
            targets,
            [graph.inputs[name] for name in wrt],
            [
                pir_input(name, value, target.shape)
                for target, (name, value) in zip(targets, graph.feeds.items(), strict=True)
            ],
            allow_unused=True,
        )
    return {name: each for name, each in zip(wrt, gradients, strict=True) if each is not None}


def _legacy_input(block: Any, name: str, value: Value, *, stop_gradient: bool) -> Any:
    return block.create_var(
        name=name,
        shape=value.array.shape,
        dtype=legacy_dtype(value.array.dtype),
        lod_level=len(value.lod),
        stop_gradient=stop_gradient,
    )
