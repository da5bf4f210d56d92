"""The source of a case's call, for a script that has Paddle and no optest."""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import paddle
from paddle.base import core

from optest.case import Case
from optest.dtypes import DType, paddle_name
from optest.errors import BadResult, class_name
from optest.runtime.binding import call_of
from optest.runtime.binding.call import AsTensor, BoundCall, InputArgument
from optest.runtime.binding.public_call import PUBLIC_MODULES, public_call
from optest.runtime.custom import overwritten_inputs, returned_names
from optest.runtime.definitions import updated_inputs
from optest.runtime.places import to_place
from optest.script import NoScript, Script, listed, mapping, number, quoted

CONVERT_DTYPE = "from paddle.base.data_feeder import convert_dtype"
CORE = "from paddle.base import core"
_HOMES = {**PUBLIC_MODULES, "paddle._C_ops": paddle._C_ops, "paddle.Tensor": paddle.Tensor}

COMPILED = """def compiled(function):
    def traced(function, arguments, keywords):
        return function(*arguments, **keywords)

    static = paddle.jit.to_static(traced, full_graph={full_graph})
    return lambda *arguments, **keywords: static(function, arguments, keywords)"""
ENTRY = """def entry(function):
    @paddle.jit.marker.unified  # it serves both modes as it is
    def call(*arguments):
        results = paddle.utils.flatten(function(*arguments))
        return [each if getattr(each, "initialized", bool)() else None for each in results]

    return call"""


@dataclass(frozen=True)
class Source:
    """Writes the lines that every path shares. The case's tensors are in variables."""

    script: Script
    case: Case
    mode: str  # "eager", "jit", "pir" or "legacy"
    wants_every_output: bool = False  # a pass may match only if the same ones are fetched

    @property
    def bound(self) -> BoundCall:
        if not self.script.public:
            return call_of(self.operator, pir=self.mode in ("pir", "jit"))
        if call := self.operator.op_type and public_call(self.operator):
            return call
        raise NoScript(f"{self.case.name} has no public function that fits")

    @property
    def operator(self) -> Case:
        return self.case.operator_alone if self.case.first_order else self.case

    @property
    def differentiable(self) -> list[str]:
        case, wanted = self.case, self.case.backward.differentiable if self.case.backward else ()
        if first := case.first_order:  # as `binding.call_function` has it
            wanted = [*wanted, *(case.inputs.inexact if self.mode == "pir" else first.wrt.values())]
        return [name for name in case.inputs.values if name in wanted]

    @property
    def wanted_outputs(self) -> list[str]:
        """Those of the operator that the script goes on with."""
        case = self.case
        if first := case.first_order:
            return list(first.cotangents.values())
        named = [each.tensor for each in self.script.problems if each.tensor in case.outputs.values]
        if case.backward:
            return list(dict.fromkeys([*case.backward.cotangents, *named]))
        if absent := self.not_returned:
            return [name for name in named if name not in absent]
        has_checker = bool(self.script.tensors_with("checker"))
        is_for_all = self.wants_every_output or has_checker or not self.script.problems
        return case.checked_outputs if is_for_all else named or case.checked_outputs[:1]

    @property
    def not_returned(self) -> list[str]:
        names = self.script.tensors_with("missing output", "no outputs")
        return [name or self.case.checked_outputs[0] for name in names]

    def output(self, name: str) -> str:
        """An output may have the name of an input."""
        return self.script.variable(f"{name}.new" if name in self.case.inputs.values else name)

    def call(self) -> tuple[list[str], list[str]]:
        """The lines, and the outputs that they put in variables."""
        call, script = self.bound, self.script
        lines = self._legacy_eager(call) if call.is_legacy else [self._function_call(call)]
        places = {name: f"results[{at}]" for name, at in self._positions(call)}
        if call.in_place and self.mode == "eager":  # it may return nothing
            for slot, output in updated_inputs(self.case.op_type).items():
                if slot in self.case.inputs.members and output in self.operator.outputs.members:
                    pairs = self.operator.outputs.names_in(output), self.case.inputs.names_in(slot)
                    places |= {new: script.variable(old) for new, old in zip(*pairs, strict=False)}
        for problem in (p for p in script.problems if p.exception == class_name(BadResult)):
            script.needs("class BadResult(ValueError): ...")
            lines.append('if not all(each is None or hasattr(each, "dtype") for each in results):')
            lines.append(f"    raise BadResult({quoted(problem.evidence)})")
        if self.not_returned:
            names = self.literal([name for name, _ in self._positions(call)])
            is_there = "each is not None"
            if self.mode == "eager":  # a kernel that writes nothing leaves a tensor with no memory
                is_there += " and (each._is_initialized() or 0 in each.shape)"
            lines.append(f"returned = [n for n, each in zip({names}, results) if {is_there}]")
        outputs = [name for name in self.wanted_outputs if name in places]
        return lines + [f"{self.output(name)} = {places[name]}" for name in outputs], outputs

    def first_order(self, grad: str, leaves: Mapping[str, str]) -> tuple[list[str], list[str]]:
        """As `call`: the operator's gradients, which stand in the place of its outputs."""
        first, variables = self.case.first_order, self.script.variables
        assert first is not None
        targets = listed(map(self.output, first.cotangents.values()))
        inputs = listed(leaves[name] for name in first.wrt.values())
        arguments = f"{targets}, {inputs}, {variables(first.cotangents)}"
        return [f"{variables(first.wrt)} = {grad.format(arguments)}"], list(first.wrt)

    def dtype(self, dtype: DType) -> str:
        return quoted(paddle_name(dtype))

    def place(self, name: str) -> str:
        kind, _, index = name.partition(":")
        built_in = {"cpu": "CPUPlace()", "gpu": f"CUDAPlace({index})", "xpu": f"XPUPlace({index})"}
        return f"paddle.{built_in.get(kind, f'CustomPlace({quoted(kind)}, {index})')}"

    def literal(self, value: Any) -> str:
        if isinstance(value, InputArgument):
            operands = list(map(self._operand, self.operator.inputs.names_in(value.slot)))
            return listed(operands) if value.as_list else operands[0]
        if isinstance(value, AsTensor):
            return self._attribute_tensor(value.value)
        if isinstance(value, list | tuple | range):
            items = ", ".join(map(self.literal, value))
            return f"({items}{',' * (len(value) == 1)})" if type(value) is tuple else f"[{items}]"
        if isinstance(value, dict):
            return mapping({name: self.literal(each) for name, each in value.items()})
        if isinstance(value, np.ndarray):
            return self.script.array(value)
        if isinstance(value, np.dtype):
            return self._dtype_argument(value)
        if isinstance(value, str):
            return quoted(value)
        if isinstance(value, np.generic | int | float | complex):
            return number(value.item() if isinstance(value, np.generic) else value)
        if value is None or value is Ellipsis or isinstance(value, slice):
            return repr(value)
        return self._paddle_object(value)

    def function(self, function: Callable[..., Any]) -> str:
        name = getattr(function, "__name__", "").lstrip("_")
        for path, home in _HOMES.items():
            for each in (name, f"_{name}"):
                if getattr(home, each, None) is function:
                    return f"{path}.{each}"
        if isinstance(function, functools.partial):
            self.script.modules.add("functools")
            arguments = self._arguments(function.args, function.keywords)
            return f"functools.partial({self.function(function.func)}, {arguments})"
        expression, before = self.script.own_function(function)
        self.script.needs(*before)
        return expression

    def _operand(self, name: str) -> str:
        """As `BoundCall.make` has it."""
        is_copied = name in overwritten_inputs(self.operator) and name in self.differentiable
        variable = self.script.variable(name)
        return f"paddle.assign({variable})" if is_copied else variable

    def _function_call(self, call: BoundCall) -> str:
        arguments = self._arguments(call.arguments, call.keywords)
        function = self.function(call.function)
        if self.mode == "jit":
            function = self._compiled(function, inspect.isbuiltin(call.function))
        return f"results = paddle.utils.flatten({function}({arguments}))"

    def _compiled(self, function: str, is_entry: bool) -> str:
        """As `jit.py` does it."""
        self.script.needs(COMPILED.format(full_graph=not self.case.bytecode))
        if self.case.bytecode:
            self.script.modules.add("os")
            self.script.needs('os.environ["MIN_GRAPH_SIZE"] = "0"  # or SOT skips a small graph')
        if is_entry:
            self.script.needs(ENTRY)
        return f"compiled({f'entry({function})' if is_entry else function})"

    def _arguments(self, arguments: Iterable[Any], keywords: Any) -> str:
        named = (f"{name}={self.literal(value)}" for name, value in keywords.items())
        return ", ".join([*map(self.literal, arguments), *named])

    def _legacy_eager(self, call: BoundCall) -> list[str]:
        op_type, counts, attrs = call.arguments
        new = "paddle.base.framework._create_tensor()"
        outputs = mapping({slot: listed([new] * count) for slot, count in counts.items()})
        arguments = self._arguments([op_type, dict(call.keywords)], {})
        return [
            f"results = {outputs}",
            "paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("
            f"{arguments}, results, {self.literal(attrs)})",
            "results = paddle.utils.flatten(list(results.values()))",
        ]

    def _positions(self, call: BoundCall) -> Iterator[tuple[str, int]]:
        """Where each output is in the flat result. A function may leave out intermediate ones."""
        position = 0
        for slot in sorted(call.returns, key=lambda slot: slot in call.intermediate):
            for name in returned_names(self.operator, slot):
                yield name, position
                position += 1

    def _dtype_argument(self, dtype: DType) -> str:
        name = self.dtype(dtype)
        if self.script.public:
            return name
        if self.mode == "pir":
            return f"paddle.pir.core.convert_np_dtype_to_dtype_({name})"
        return f"paddle.{dtype.name}"

    def _attribute_tensor(self, attribute: Any) -> str:
        array = np.asarray(attribute)
        if self.mode == "eager":
            value = self.script.array(array.reshape(()) if array.shape == (1,) else array)
            tensor = f"paddle.to_tensor({value})"
            return f"[{tensor}]" if array.shape == (1,) else tensor
        dtype = f"paddle.pir.core.convert_np_dtype_to_dtype_({self.dtype(array.dtype)})"
        rest = f"{self.literal(array.tolist())}, {dtype}, paddle.CPUPlace()"
        constant = f"full_int_array({rest})" if array.ndim else f"full([1], {rest})"
        return f"paddle.assign(paddle._C_ops.{constant})"

    def _paddle_object(self, value: Any) -> str:
        if isinstance(value, core.VarDesc.VarType | core.DataType):
            self.script.needs(CORE)
            kind = "DataType" if isinstance(value, core.DataType) else "VarDesc.VarType"
            return f"core.{kind}.{value.name}"
        if isinstance(value, core.Scalar):
            self.script.needs(CORE)
            return f"core.Scalar({self.literal(value.value())})"
        if value is to_place(self.case.place):
            return self.place(self.case.place)
        if isinstance(value, type) and issubclass(value, np.generic):
            return f"np.dtype({quoted(np.dtype(value).name)}).type"
        if callable(value):
            return self.function(value)
        raise NoScript(f"an attribute is a {type(value).__name__}, which has no source")
