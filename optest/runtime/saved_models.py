"""Load a saved model, read it into a `Program`, and run it on an executor."""

from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import paddle
from paddle.base import core, framework

from optest.case import Case, Values, parse_slots
from optest.dtypes import Array, DType
from optest.program import Arrays, Program, Ref, Step
from optest.runtime import c_ops, capabilities, recorded
from optest.runtime.executor import Executable, executor_flags
from optest.runtime.programs import Graph
from optest.runtime.state import static_mode, using_flags, using_pir
from optest.runtime.tensors import from_dense, is_absent, read_dtype, to_dense

LEGACY, PIR, WEIGHTS = ".pdmodel", ".json", ".pdiparams"
_FEEDS = ("pd_op.data", "pd_op.feed")
_CONSTANTS = ("pd_op.full", "pd_op.full_int_array")
_WITH_A_BODY = ("if", "while", "pylayer")
_UNPACKING = ("builtin.split", "builtin.slice")
_NO_CALLS = ("builtin.combine", "builtin.shadow_output", "builtin.set_parameter", "pd_op.fetch")


@dataclass(frozen=True)
class SavedModel:
    file: Path
    program: Program  # its tensors are only the weights, until it is given inputs
    inputs: Mapping[str, DType]

    @property
    def is_legacy(self) -> bool:
        return self.file.suffix == LEGACY


def read_model(file: Path) -> SavedModel:
    """A damaged file may crash Paddle."""
    with _loaded(file, "cpu") as (program, scope):
        reader = _Reader(program, scope)
    return SavedModel(file, reader.program(), reader.inputs)


def read_graph(graph: Graph) -> Program:
    """The steps of a PIR program that has just been built. Its inputs are the case's."""
    with paddle.pir.core.program_guard(graph.program):
        for column, each in enumerate(graph.outputs.values()):
            paddle._pir_ops.fetch(each, f"fetch{column}", column)
    program = _Reader(graph.program, None).program()
    inputs = {name: each.array for name, each in graph.case.inputs.values.items()}
    return replace(program, tensors={**inputs, **program.tensors}, declared={})


def execute(model: SavedModel, case: Case, *, pir: bool) -> Values:
    """Run the file on the legacy executor or on PIR's. The case has the inputs and the labels."""
    with _loaded(model.file, case.place) as (program, scope):
        if model.is_legacy:
            fetched = list(map(program.global_block().var, program.desc.get_fetch_target_names()))
        else:
            fetched = [op.operand_source(0) for op in _fetches(program)]
        outputs = dict(zip(model.program.outputs, fetched, strict=True))
        flags = executor_flags(
            case.place, pir=pir, reuse_buffers=pir and case.reuse_buffers is None
        )
        return _run(Graph(case, program, dict(model.inputs), outputs), scope, flags)


def opaque_results(model: SavedModel, tensors: Arrays) -> Arrays:
    """What the opaque steps give, as PIR's executor runs the file with these inputs and weights."""
    case = Case("", parse_slots(tensors, "inputs"), parse_slots({}, "outputs"))
    with _loaded(model.file, "cpu") as (program, scope):
        reader = _Reader(program, scope)
        for name in model.program.weights:
            filled = to_dense(case.inputs.values[name], "cpu")
            scope.var(name).get_tensor()._share_data_with(filled)
        with using_pir(True):
            graph = Graph(case, reader.pir, dict(model.inputs), reader.opaque)
            values = _run(graph, scope, executor_flags("cpu", pir=True, reuse_buffers=False))
    return {name: each.array for name, each in values.items()}


@contextmanager
def _loaded(file: Path, place: str) -> Iterator[tuple[Any, Any]]:
    """The program in the file's own format, and the scope that has its weights."""
    scope = core.Scope()
    with static_mode(place, pir=file.suffix == PIR, flags={}), paddle.static.scope_guard(scope):
        executor = paddle.static.Executor(framework._current_expected_place_())
        yield paddle.static.load_inference_model(str(file.with_suffix("")), executor)[0], scope


def _as_pir(program: Any) -> tuple[Any, dict[str, str]]:
    """Also the names that a legacy program has for its tensors, by the id of each value."""
    if not isinstance(program, framework.Program):
        return program, {}
    if not capabilities.TRANSLATES_WITH_NAMES:
        return paddle.pir.translate_to_pir(program.desc), {}
    translated, values = paddle.pir.translate_to_pir_with_param_map(program.desc)
    return translated, {each.id: name for name, its in values.items() for each in its}


def _fetches(program: Any) -> list[Any]:
    ops = (op for op in program.global_block().ops if op.name() == "pd_op.fetch")
    return sorted(ops, key=lambda op: op.attrs()["col"])


def _run(graph: Graph, scope: Any, flags: Mapping[str, bool]) -> Values:
    """`Executable` adds what feeds and fetches, so the model's own operators for that must go."""
    block = graph.program.global_block()
    if graph.is_legacy:
        for index in reversed(range(len(block.ops))):
            if block.ops[index].type in ("feed", "fetch"):
                block._remove_op(index, sync=False)
    else:
        for op in _fetches(graph.program):
            block.remove_op(op)
    with using_flags(flags):
        return Executable(graph, scope).run(graph.case.inputs.values)[0]


class _Opaque(Exception):
    """The operator cannot be called alone. The message says why."""


class _Reader:
    """Turns the operators of a program into steps."""

    def __init__(self, program: Any, scope: Any) -> None:
        self.inputs: dict[str, DType] = {}
        self.opaque: dict[str, Any] = {}  # the results of opaque steps, as PIR's values
        self._weights: dict[str, Array] = {}
        self._declared: dict[str, list[int]] = {}
        self._names: dict[str, str] = {}  # by the id of a value
        self._members: dict[str, list[tuple[int, Any]]] = {}  # of each list of tensors
        self._counts: Counter[str] = Counter()
        self._steps: list[Step] = []
        self._scope = scope
        self.pir, self._legacy_names = _as_pir(program)
        ops = self.pir.global_block().ops
        for op in ops:
            if op.name() in (*_FEEDS, "builtin.parameter"):
                self._read_tensor(op)
            elif op.name() in _UNPACKING:
                members = enumerate(op.results(), op.attrs().get("index", 0))
                self._members.setdefault(op.operand_source(0).id, []).extend(members)
        for number, op in enumerate(ops):
            if op.name().startswith("pd_op.assign_value"):
                self._read_literal(op)
            elif op.name() not in (*_FEEDS, *_NO_CALLS, "builtin.parameter"):
                self._read_step(op, number)
        fetched = [self._ref(op.operand_source(0)).name for op in _fetches(self.pir)]
        self._outputs = {f"output {column}": name for column, name in enumerate(fetched)}

    def program(self) -> Program:
        used = {name for step in self._steps for name in step.operands} | {*self._outputs.values()}
        # A constant that only stood for an attribute has been written into the call.
        steps = [
            step
            for step in self._steps
            if f"pd_op.{step.op}" not in _CONSTANTS or not used.isdisjoint(step.results)
        ]
        weights = {name: array for name, array in self._weights.items() if name in used}
        return Program(steps, weights, self._outputs, frozenset(weights), self._declared)

    def _read_tensor(self, op: Any) -> None:
        attrs, value = op.attrs(), op.result(0)
        name = attrs.get("parameter_name") or attrs["name"]
        if (dtype := read_dtype(value.dtype)) is None:
            raise ValueError(f"{name} has the dtype {value.dtype}, which optest does not know")
        self._names[value.id], self._declared[name] = name, list(value.shape)
        if op.name() in _FEEDS and not (self._scope and self._scope.find_var(name)):
            self.inputs[name] = dtype
            return
        array = self._weights[name] = from_dense(self._scope.find_var(name).get_tensor()).array
        if -1 not in value.shape and array.size != np.prod(value.shape):
            shapes = f"{list(array.shape)}, and the model declares {list(value.shape)}"
            raise ValueError(f"the weight {name} has the shape {shapes}")

    def _read_literal(self, op: Any) -> None:
        """A tensor that is written out in the program is a weight in all but name."""
        attrs = op.attrs()
        values = list(map(recorded.plain_attribute, attrs["values"]))
        name = self._new_name("constant", op.result(0))
        self._weights[name] = np.array(values, read_dtype(attrs["dtype"])).reshape(attrs["shape"])
        for target in op.operands_source():  # it writes in place
            self._names[target.id] = name

    def _read_step(self, op: Any, number: int) -> None:
        if op.name() in _UNPACKING and all(each.id in self._names for each in _used(op)):
            return  # it only unpacks the list that another step has returned
        name = op.name().partition(".")[2]
        try:
            function, arguments = self._call_of(op)
            found, opaque = list(self._results_of(op)), ""
        except _Opaque as why:
            function, arguments, opaque = name, self._known_operands(op), str(why)
            found = [((at,), each) for at, each in enumerate(_used(op)) if _is_dense(each)]
        results = {self._new_name(function, value): indices for indices, value in found}
        if opaque:
            self.opaque |= dict(zip(results, (value for _, value in found), strict=True))
        elif name.endswith("_") and name != "batch_norm_" and (0,) in results.values():
            self._names[op.operand_source(0).id] = next(
                iter(results)
            )  # later readers see what it wrote
        where = self._place_of(op, number, arguments)
        self._steps.append(Step(function, arguments, results, where, opaque))

    def _call_of(self, op: Any) -> tuple[str, dict[str, Any]]:
        dialect, _, name = op.name().partition(".")
        if name in _WITH_A_BODY:
            raise _Opaque("optest does not look into the body of a loop or a branch")
        entry = c_ops.prototype(name.removesuffix("_")) if dialect == "pd_op" else None
        if entry is None or entry.in_place or not entry.is_defined(pir=False):
            raise _Opaque(f"paddle._C_ops has no function that computes {name} alone")
        attrs = op.attrs()
        given = {key: recorded.plain_attribute(attrs[key]) for key in op.get_attr_names()}
        inputs = {each.name for each in entry.parameters if each.is_input}
        for key, operand in zip(op.get_input_names(), op.operands_source(), strict=True):
            given[key] = self._argument(recorded.members_of(operand), key in inputs)
        if lacking := [each.name for each in entry.parameters if each.name not in given]:
            raise _Opaque(f"the saved {name} does not state its argument {lacking[0]!r}")
        return entry.name, {each.name: given[each.name] for each in entry.parameters}

    def _results_of(self, op: Any) -> Iterator[tuple[tuple[int, ...], Any]]:
        """Those that are used, each with its indices in what the function of `_C_ops` returns."""
        is_hidden = op.get_output_intermediate_status()
        for index, value in enumerate(op.results()):
            if is_absent(value) or (index and value.use_empty()):
                continue
            if is_hidden[index]:
                raise _Opaque("the model uses a result that paddle._C_ops does not return")
            if _is_dense(value):
                yield (index,), value
            elif value.id not in self._members:
                raise _Opaque("it returns a value that is no dense tensor")
            for at, member in self._members.get(value.id, ()):
                yield ((at,) if is_hidden.count(False) == 1 else (index, at)), member

    def _argument(self, operand: Any, is_input: bool) -> Any:
        if isinstance(operand, list):
            return [self._argument(each, is_input) for each in operand]
        if is_absent(operand):
            return None
        source = operand.get_defining_op()
        if is_input or source.name() not in _CONSTANTS:
            return self._ref(operand)
        attrs = source.attrs()
        value = recorded.plain_attribute(attrs["value"])
        is_integer = (dtype := read_dtype(attrs["dtype"])) is not None and dtype.kind in "iu"
        return int(value) if is_integer and not isinstance(value, list) else value

    def _known_operands(self, op: Any) -> dict[str, Any]:
        names = (self._names.get(each.id) for each in op.operands_source())
        return {"operands": [Ref(name) for name in names if name]}

    def _ref(self, value: Any) -> Ref:
        if value.id not in self._names:
            raise _Opaque("it uses a list of tensors, or another value that is no dense tensor")
        return Ref(self._names[value.id])

    def _new_name(self, op: str, value: Any) -> str:
        while (name := f"{op}_{self._counts[op]}") in self._declared:
            self._counts[op] += 1
        self._names[value.id], self._declared[name] = name, list(value.shape)
        return name

    def _place_of(self, op: Any, number: int, arguments: Mapping[str, Any]) -> str:
        """A legacy file names each result. A PIR file may name the layer, and names the weights."""
        if result := op.num_results() and self._legacy_names.get(op.result(0).id):
            return result
        refs = (each.name for each in arguments.values() if isinstance(each, Ref))
        weight = next((name for name in refs if name in self._weights), "")
        layer = op.attrs().get("struct_name", "").strip("/")
        return f"operator {number}" + f" in {layer}" * bool(layer) + f" ({weight})" * bool(weight)


def _used(op: Any) -> list[Any]:
    return [each for each in op.results() if not is_absent(each) and not each.use_empty()]


def _is_dense(value: Any) -> bool:
    return bool(value.is_dense_tensor_type())
