"""Static programs, legacy and PIR: building one for a case."""

from collections.abc import Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from typing import Any

import paddle
from paddle.autograd import ir_backward
from paddle.base import core, framework

from optest.case import Backward, Case, FirstOrder, LegacyOperator, Value
from optest.dtypes import DType
from optest.errors import NotSupported
from optest.runtime import custom, sparse_parts
from optest.runtime.binding import call_function
from optest.runtime.definitions import definition, is_custom, legacy_attrs
from optest.runtime.tensors import (
    cotangent_for,
    fed_parts,
    legacy_dtype,
    pir_input,
    pir_weight,
    read_dtype,
)

_UNDECLARED = core.VarDesc.VarType.INT16  # few operators return it, and those then go unchecked
_SAME_VARIABLE = {"MeanOut": "Mean", "VarianceOut": "Variance"}  # `batch_norm` insists on it

Names = Mapping[str, Sequence[str]]  # of tensors, by slot


@dataclass
class Graph:
    """A program, with its variables or values by the case's names."""

    case: Case
    program: Any
    inputs: dict[str, Any]
    outputs: dict[str, Any]
    feeds: dict[str, Value] = field(default_factory=dict)  # beside the inputs: the cotangents
    gradients: dict[str, Any] = field(default_factory=dict)  # by input
    undeclared: Sequence[str] = ()  # the outputs whose dtype optest has set
    fetches: dict[str, list[Any]] | None = None  # by result, once they are in the program

    @property
    def is_legacy(self) -> bool:
        return isinstance(self.program, framework.Program)

    @property
    def wanted(self) -> dict[str, Any]:
        """What a run fetches: the outputs, and the gradients as `X@GRAD`."""
        return {**self.outputs, **{f"{name}@GRAD": each for name, each in self.gradients.items()}}

    def feed_cotangents(self, backward: Backward) -> list[Any]:
        """Returns the outputs that they belong to, in the order of `feeds`."""
        backward.require_outputs(self.outputs)
        for name, value in backward.cotangents.items():
            self.feeds[f"{name}.cotangent"] = cotangent_for(self.outputs[name], value)
        return [self.outputs[name] for name in backward.cotangents]

    def with_gradients(self, wrt: Sequence[str], gradients: Sequence[Any]) -> "Graph":
        pairs = zip(wrt, gradients, strict=True)
        found = {name: each for name, each in pairs if each is not None}
        keeps_outputs = self.case.backward and self.case.backward.keep_outputs
        return replace(self, outputs=self.outputs if keeps_outputs else {}, gradients=found)

    def declared(self) -> dict[str, tuple[list[int], DType | None]]:
        """What the program says of each output's shape and dtype."""
        return {
            name: (list(each.shape), None if name in self.undeclared else read_dtype(each.dtype))
            for name, each in self.outputs.items()
        }

    def op_names(self) -> list[str]:
        """Of a PIR program."""
        return [op.name() for op in self.program.global_block().ops]


def legacy_graph(case: Case) -> Graph:
    if case.first_order is not None:
        return _legacy_gradient_graph(case, case.first_order)
    return _legacy_operator_graph(case, case.backward.differentiable if case.backward else ())


def _legacy_operator_graph(case: Case, differentiable: Sequence[str]) -> Graph:
    program = framework.Program()
    block = program.global_block()
    inputs = {
        name: _legacy_input(block, name, case.inputs.values[name], shape, name in differentiable)
        for name, shape in declared_shapes(case).items()
    }
    for name in case.constants:
        inputs[name].persistable = True
    copied = inputs if case.reuse_buffers else custom.overwritten_inputs(case)
    operands = inputs | {name: _legacy_copy(block, inputs[name]) for name in copied}
    for name in custom.overwritten_inputs(case) if differentiable else ():
        operands[name].stop_gradient = False  # it is an output too, even if the input is frozen
    variables = {
        name: block.create_var(name=name, dtype=_UNDECLARED, **legacy_kind(value))
        for name, value in case.outputs.values.items()
        # An output under an input's name is written in place. In a program, another may use it.
        if name not in inputs and not case.operators
    } | operands
    for operator in legacy_operators(case):
        for name in (n for names in operator.outputs.values() for n in names if n not in variables):
            stated = legacy_dtype(operator.dtypes[name]) if name in operator.dtypes else None
            variables[name] = block.create_var(name=name, dtype=stated)
        block.append_op(
            type=operator.op_type,
            inputs={slot: [variables[n] for n in its] for slot, its in operator.inputs.items()},
            outputs={slot: [variables[n] for n in its] for slot, its in operator.outputs.items()},
            attrs=operator.attrs,
        )
    outputs = {name: variables[name] for name in case.outputs.values}
    # Behind a copy, the gradient operator works in place too. Only then can it be translated.
    for name, overwritten in custom.outputs_in_place(case).items():
        outputs[name] = _legacy_copy(block, operands[overwritten])
    # Where the operator infers no dtype, its Python layer sets one.
    undeclared = [name for name, each in outputs.items() if each.desc.dtype() == _UNDECLARED]
    for name in undeclared:
        outputs[name].desc.set_dtype(legacy_dtype(case.outputs.values[name].array.dtype))
    checked = {name: outputs[name] for name in case.checked_outputs}
    return Graph(case, program, inputs, checked, undeclared=undeclared)


def legacy_gradients(graph: Graph, backward: Backward) -> Graph:
    block = graph.program.global_block()
    targets = graph.feed_cotangents(backward)
    seeds = [
        _legacy_input(block, name, value, target.shape, differentiable=False)
        for target, (name, value) in zip(targets, graph.feeds.items(), strict=True)
    ]
    inputs = [graph.inputs[name] for name in backward.wrt]
    gradients = paddle.static.gradients(targets, inputs, seeds) or [None]  # a lone None is left out
    return graph.with_gradients(backward.wrt, gradients)


def pir_graph(case: Case) -> Graph:
    differentiable = case.backward.differentiable if case.backward else ()
    program = paddle.pir.Program()
    with paddle.pir.core.program_guard(program, paddle.pir.Program()):
        inputs = {
            name: (pir_weight if name in case.constants else pir_input)(
                name, case.inputs.values[name], shape
            )
            for name, shape in declared_shapes(case).items()
        }
        for name, value in inputs.items():
            value.stop_gradient = name not in differentiable
        operands = inputs
        if case.reuse_buffers:
            operands = {name: paddle._C_ops.assign(value) for name, value in inputs.items()}
        return Graph(case, program, inputs, call_function(case, operands, pir=True))


def pir_gradients(graph: Graph, backward: Backward) -> Graph:
    is_custom_gradient = graph.case.first_order and is_custom(graph.case.op_type)
    if is_custom_gradient and all(each.stop_gradient for each in graph.outputs.values()):
        raise NotSupported("PIR does not differentiate the gradient of a custom operator")
    targets = graph.feed_cotangents(backward)
    with paddle.pir.core.program_guard(graph.program):
        seeds = [
            pir_input(name, value, target.shape)
            for target, (name, value) in zip(targets, graph.feeds.items(), strict=True)
        ]
        inputs = [graph.inputs[name] for name in backward.wrt]
        gradients = ir_backward.grad(targets, inputs, seeds, allow_unused=True)
    return graph.with_gradients(backward.wrt, gradients)


def echo_graph(case: Case, pir: bool) -> Graph:
    """A program with no operator, which returns its inputs."""
    program = paddle.pir.Program() if pir else framework.Program()
    with paddle.pir.core.program_guard(program) if pir else nullcontext():
        inputs = {
            name: pir_input(name, value, value.array.shape, case.place)
            if pir
            else _legacy_input(program.global_block(), name, value, value.array.shape, False)
            for name, value in case.inputs.values.items()
        }
    return Graph(case, program, inputs, inputs)


def declared_shapes(case: Case) -> dict[str, Sequence[int]]:
    def usual(value: Value) -> Sequence[int]:
        shape = value.array.shape
        return [-1, *shape[1:]] if shape and value.lod else shape

    shapes = {name: usual(value) for name, value in case.inputs.values.items()}
    return {**shapes, **case.declared_shapes}


def _legacy_gradient_graph(case: Case, first: FirstOrder) -> Graph:
    graph = _legacy_operator_graph(case.operator_alone, list(first.wrt.values()))
    block = graph.program.global_block()
    targets = [graph.outputs[name] for name in first.cotangents.values()]
    seeds = {
        name: _legacy_input(
            block, name, case.inputs.values[name], target.shape, differentiable=True
        )
        for name, target in zip(first.cotangents, targets, strict=True)
    }
    inputs = [graph.inputs[name] for name in first.wrt.values()]
    gradients = paddle.static.gradients(targets, inputs, list(seeds.values()))
    outputs = dict(zip(first.wrt, gradients, strict=True))
    return Graph(case, graph.program, graph.inputs | seeds, outputs)


def legacy_operators(case: Case) -> Sequence[LegacyOperator]:
    if case.operators:
        return case.operators
    dtypes = {name: each.array.dtype for name, each in case.outputs.values.items()}
    return [LegacyOperator(case.op_type, *_legacy_slots(case), legacy_attrs(case), dtypes)]


def _legacy_slots(case: Case) -> tuple[Names, Names]:
    """The operator's inputs and outputs, with the outputs that it needs and the case leaves out."""
    known = definition(case.op_type)
    assert known is not None
    inputs, outputs = (
        {slot: slots.names_in(slot) for slot in slots.members}
        for slots in (case.inputs, case.outputs)
    )
    outputs |= {output: inputs[slot] for output, slot in custom.overwritten_slots(case).items()}
    longest = max(map(len, inputs.values()), default=1)
    for slot in (slot for slot in known.needed_outputs if slot not in outputs):
        count = longest if known.outputs[slot].variadic else 1
        fresh = tuple(f"{slot}.unstated{index}" for index in range(count))
        outputs[slot] = inputs.get(_SAME_VARIABLE.get(slot, ""), fresh)

    def as_spelt(slots: Names) -> Names:
        return {known.spellings.get(slot, slot): names for slot, names in slots.items()}

    return as_spelt(inputs), as_spelt(outputs)


def _legacy_copy(block: Any, variable: Any) -> Any:
    copy = block.create_var(name=f"{variable.name}.copy", dtype=variable.dtype)
    block.append_op(type="assign", inputs={"X": [variable]}, outputs={"Out": [copy]})
    return copy


def _legacy_input(
    block: Any, name: str, value: Value, shape: Sequence[int], differentiable: bool
) -> Any:
    if value.format == "coo":
        fed = fed_parts(name, value).items()
        indices, values = (_legacy_input(block, n, v, v.array.shape, False) for n, v in fed)
        return sparse_parts.coo_in_program(indices, values, list(shape))
    return block.create_var(
        name=name,
        shape=shape,
        dtype=legacy_dtype(value.array.dtype),
        lod_level=None if value.sparsity else len(value.lod),
        stop_gradient=not differentiable,
        **legacy_kind(value),
    )


def legacy_kind(value: Value) -> dict[str, Any]:
    """Selected rows can be neither fed nor fetched, so they stay in the scope."""
    if value.format == "selected_rows":
        return {"type": core.VarDesc.VarType.SELECTED_ROWS, "persistable": True}
    return {"type": core.VarDesc.VarType.SPARSE_COO} if value.sparsity else {}
