"""The source of a case's call, for a script that has Paddle and no optest."""

import ast
import functools
import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import paddle
from paddle.base import core

from optest.case import Case, Value
from optest.dtypes import DType, as_dtype, paddle_name
from optest.errors import BadResult, class_name
from optest.runtime import sparse_parts
from optest.runtime.autograd import pylayer_of
from optest.runtime.binding import call_of
from optest.runtime.binding.call import OUT, AsTensor, BoundCall, InputArgument, OutArgument
from optest.runtime.binding.public_call import PUBLIC_MODULES, public_call
from optest.runtime.custom import overwritten_inputs, returned_names
from optest.runtime.definitions import updated_inputs
from optest.runtime.jit import apply_pylayer
from optest.runtime.places import to_place
from optest.runtime.tensors import stored_arrays
from optest.script import NoScript, Script, label_of, listed, mapping, number, quoted

Mode = Literal["eager", "jit", "pir", "legacy"]

CORE = "from paddle.base import core"
_HOMES = {
    **PUBLIC_MODULES,
    "paddle.nn": paddle.nn,
    "paddle._C_ops": paddle._C_ops,
    "paddle.Tensor": paddle.Tensor,
}

COMPILED = """def compiled(function):
    def traced(function, arguments, keywords):
        return function(*arguments, **keywords)

    static = paddle.jit.to_static(traced, full_graph={full_graph})
    return lambda *arguments, **keywords: static(function, arguments, keywords)"""
ENTRY = """def entry(function):
    @paddle.jit.{marker}  # it serves both modes as it is
    def call(*arguments):
        results = paddle.utils.flatten(function(*arguments))
        return [each if getattr(each, "initialized", lambda: True)() else None for each in results]

    return call"""


@dataclass
class Source:
    """Writes the lines that every path shares. The case's tensors are in variables."""

    script: Script
    case: Case
    mode: Mode
    wants_every_output: bool = False  # a pass may match only if the same ones are fetched
    outputs: list[str] = field(default_factory=list)  # those that are in variables so far
    _copied: set[str] = field(default_factory=set)

    @property
    def bound(self) -> BoundCall:
        if self.case.into_out or not self.script.public:
            return call_of(self.operator, pir=self.mode in ("pir", "jit"))
        if call := self.operator.op_type and public_call(self.operator):
            return call
        raise NoScript(f"{self.case.name} has no public function that fits")

    @property
    def operator(self) -> Case:
        return self._orders[0].operator_alone if self.case.first_order else self.case

    @property
    def _orders(self) -> list[Case]:
        """The cases whose outputs are gradients, from the first order up."""
        case = self.case
        is_third = case.first_order and case.first_order.inner
        return [case.operator_alone, case] if is_third else [case]

    @property
    def differentiable(self) -> list[str]:
        case, wanted = self.case, self.case.backward.differentiable if self.case.backward else ()
        if first := case.first_order:  # as `binding.call_function` has it
            wanted = [*wanted, *(case.inputs.inexact if self.mode == "pir" else first.wrt.values())]
        return [name for name in case.inputs.values if name in wanted]

    @property
    def wanted_outputs(self) -> list[str]:
        """Those of the operator that the script goes on with."""
        case, problems = self.case, self.script.problems
        if self.script.is_whole:
            return list(case.checked_outputs)
        if first := self._orders[0].first_order:
            return list(first.cotangents.values())
        named = [name for name in case.outputs.values if any(p.tensor == name for p in problems)]
        if case.backward:
            return list(dict.fromkeys([*case.backward.cotangents, *named]))
        if absent := self.not_returned:
            return [name for name in named if name not in absent]
        is_for_all = self.wants_every_output or self.script.tensors_with("checker") or not problems
        left_out = () if self.compares or self.mode == "legacy" else self.bound.intermediate
        every = [name for name in case.checked_outputs if name not in left_out]
        return every if is_for_all else named or case.checked_outputs[:1]

    @property
    def compares(self) -> bool:
        """Whether the script looks at the results. That of an exception or a crash does not."""
        return any(each.kind not in ("raised", "accepted") for each in self.script.problems)

    @property
    def not_returned(self) -> list[str]:
        names = self.script.tensors_with("missing output", "no outputs")
        return [name or self.case.checked_outputs[0] for name in names]

    def output(self, name: str) -> str:
        """The variable of an output, which may have the name of an input."""
        return self.script.variable(f"{name}.new" if name in self.case.inputs.values else name)

    def leaf(self, name: str) -> str:
        """The variable of an input itself, where the operator may have been given a copy."""
        return self.script.variable(f"{name}.leaf" if name in self._copied else name)

    def copy(self, name: str, template: str) -> str:
        """The line after which the operator gets a copy of the input."""
        self._copied.add(name)
        variable = self.script.variable(name)
        return f"{self.leaf(name)}, {variable} = {variable}, {template.format(variable)}"

    def array(self, name: str) -> str:
        """An expression for the values of an input."""
        return self._stored(name, self.case.inputs.values[name])

    def cotangent(self, name: str) -> str:
        """An expression for the cotangent of an output."""
        assert self.case.backward is not None
        value, output = self.case.backward.cotangents[name], self.case.outputs.values[name]
        narrow = value.with_array(as_dtype(value.array, output.array.dtype))
        return self._stored(f"{name}.cotangent", narrow)

    def _stored(self, name: str, value: Value) -> str:
        if value.sparsity is None:
            return self.script.values(name, value.array)
        if dense := self.script.named.get(name):
            return f"{dense}[{', '.join(map(str, value.sparsity.indices.tolist()))}]"
        return self.script.array(stored_arrays(value)[-1])

    def indices(self, value: Value) -> list[str]:
        """Expressions for those of a sparse tensor."""
        return [self.script.array(each) for each in stored_arrays(value)[:-1]]

    def helper(self, function: Callable[..., Any]) -> str:
        """The name of a function of `sparse_parts.py`, which is copied into the script."""
        (tree,) = ast.parse(inspect.getsource(function)).body
        for node in ast.walk(tree):
            for annotation in {"annotation", "returns"}.intersection(node._fields):
                setattr(node, annotation, None)
            used = getattr(sparse_parts, node.id, None) if isinstance(node, ast.Name) else None
            if inspect.isfunction(used):
                self.helper(used)
        self.script.needs(ast.unparse(tree))
        return function.__name__

    def of_parts(self, label: str, parts: str) -> dict[str, str]:
        """By label, expressions for the values and the structure of a tensor that may be sparse."""
        structure = {f"format of {label}": f"{parts}[0]", f"pattern of {label}": f"{parts}[1]"}
        wanted = structure.keys() & set(map(label_of, self.script.problems))
        dense = f"{self.helper(sparse_parts.dense)}(*{parts})"
        return {label: dense, **{each: structure[each] for each in wanted}}

    def zeros_like(self, name: str) -> str:
        array = self.case.inputs.values[name].array
        return f"np.zeros({list(array.shape)}, {dtype_source(array.dtype)})"

    def seeding(self) -> list[str]:
        return [f"paddle.seed({self.case.seed})"] * self.script.is_seeded

    def call(self, statement: str = "results = paddle.utils.flatten({})") -> str:
        """The lines that call the operator. By default they leave a flat list in `results`."""
        call = self.bound
        if call.is_legacy:
            return self._legacy_eager(call)
        line = statement.format(self._function_call(call))
        if not self.case.bytecode:
            return line
        self.script.needs("from paddle.jit.sot.utils import min_graph_size_guard")
        return f"with min_graph_size_guard(0):  # or SOT skips a small graph\n    {line}"

    def call_for_outputs(self) -> Iterator[str]:
        """The lines that call the operator, and put the wanted outputs in variables."""
        call, script = self.bound, self.script
        # A function may leave out the intermediate outputs, so they count as the last.
        slots = sorted(call.returns, key=lambda slot: slot in call.intermediate)
        names = [name for slot in slots for name in returned_names(self.operator, slot)]
        places = {name: f"results[{at}]" for at, name in enumerate(names)}
        if call.in_place and self.mode == "eager":  # it may return nothing
            for slot, output in updated_inputs(self.case.op_type).items():
                if slot in self.case.inputs.members and output in self.operator.outputs.members:
                    pairs = self.operator.outputs.names_in(output), self.case.inputs.names_in(slot)
                    places |= {new: script.variable(old) for new, old in zip(*pairs, strict=False)}
        self.outputs = [name for name in self.wanted_outputs if name in places]
        is_bad = any(each.exception == class_name(BadResult) for each in script.problems)
        needs_all = call.is_legacy or is_bad or self.not_returned or script.tensors_with("storage")
        if len(self.outputs) == 1 and not needs_all and places[name := self.outputs[0]][-1] == "]":
            # A wrong guess must fail now, and not only once the call has ceased to raise.
            is_one = self.operator.outputs.members.get(name) == name and names[0] == name
            is_tensor = script.is_plain and is_one and (len(names) == 1 or self.compares)
            value = "{}" if is_tensor else f"paddle.utils.flatten({{}})[{names.index(name)}]"
            yield self.call(f"{self.output(name)} = {value}")
            return
        yield self.call()
        for problem in (p for p in script.problems if p.exception == class_name(BadResult)):
            script.needs("class BadResult(ValueError): ...")
            yield 'if not all(each is None or hasattr(each, "dtype") for each in results):'
            yield f"    raise BadResult({quoted(problem.evidence)})"
        if self.not_returned:
            test = "each is not None"
            if self.mode == "eager":  # a kernel that writes nothing leaves a tensor with no memory
                test += " and (each._is_initialized() or 0 in each.shape)"
            yield f"returned = [n for n, each in zip({self.literal(names)}, results) if {test}]"
        if self.outputs:
            values = ", ".join(map(places.__getitem__, self.outputs))
            yield f"{', '.join(map(self.output, self.outputs))} = {values}"

    def first_order(self, grad: str) -> str:
        """The lines that take the operator's gradients. They then stand for its outputs."""
        return "\n".join(self._gradients(case, grad) for case in self._orders)

    def _gradients(self, case: Case, grad: str) -> str:
        first, variables = case.first_order, self.script.variables
        assert first is not None
        targets = listed(map(self.output, first.cotangents.values()))
        inputs, self.outputs = listed(map(self.leaf, first.wrt.values())), list(first.wrt)
        arguments = f"{targets}, {inputs}, {variables(first.cotangents)}"
        if self.script.is_plain or not case.is_composed:
            return f"{variables(first.wrt)} = {grad.format(arguments)}"
        found = grad.format(arguments + ", allow_unused=True" * ("allow_unused" not in grad))
        pairs = f"zip({inputs}, {found})"
        return f"{variables(first.wrt)} = [h * 0 if i is None else i for h, i in {pairs}]"

    def observations(self, templates: Mapping[str, str]) -> dict[str, str]:
        """By label, an expression for each thing that is wrong and is not a result's values.

        The templates are by kind of problem. They may use the tensor's `{name}`, and its variable
        as an `{input}` or an `{output}`. That of "LoD" gives the tensor that has it.
        """
        templates = {**templates, "no outputs": "returned", "missing output": "returned"}
        lengths = f"[np.diff(level).tolist() for level in {templates['LoD']}.lod()]"
        templates |= {"LoD": lengths, "unstated LoD": lengths}
        return {
            label_of(problem): templates[problem.kind].format(
                name=quoted(name), input=self.leaf(name), output=self.output(name)
            )
            for problem in self.script.problems
            if problem.kind in templates
            for name in [problem.tensor or problem.evidence or ""]
        }

    def literal(self, value: Any) -> str:
        """An expression for an argument or an attribute."""
        if isinstance(value, InputArgument):
            operands = list(map(self._operand, self.operator.inputs.names_in(value.slot)))
            return listed(operands) if value.as_list else operands[0]
        if isinstance(value, OutArgument):
            return self.script.variable(OUT)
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
        """An expression for a function: its public name, if it has one."""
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
        """An input, or a copy of it where `BoundCall.make` takes one."""
        is_copied = name in overwritten_inputs(self.operator) and name in self.differentiable
        variable = self.script.variable(name)
        return f"paddle.assign({variable})" if is_copied else variable

    def _function_call(self, call: BoundCall) -> str:
        """The call of a function. On the jit path it is compiled, as in `runtime/jit.py`."""
        is_compiled, arguments = self.mode == "jit", call.arguments
        if maker := call.maker:
            function = f"{self._copy_of(maker.function)}({self._arguments(maker.arguments, {})})"
        elif layer := pylayer_of(call.function):
            function, arguments = self._copy_of(apply_pylayer), [layer, *arguments]
        else:
            function = self.function(call.function)
        if is_compiled and inspect.isbuiltin(call.function) and not pylayer_of(call.function):
            marker = "marker.unified" if hasattr(paddle.jit, "marker") else "not_to_static"
            self.script.needs(ENTRY.format(marker=marker))
            function = f"entry({function})"
        if is_compiled:
            self.script.needs(COMPILED.format(full_graph=not self.case.bytecode))
            function = f"compiled({function})"
        return f"{function}({self._arguments(arguments, call.keywords)})"

    def _copy_of(self, function: Callable[..., Any]) -> str:
        """One of optest's that needs only Paddle."""
        self.script.needs(inspect.getsource(function).replace("  # type: ignore", "").strip())
        return function.__name__

    def _arguments(self, arguments: Iterable[Any], keywords: Any) -> str:
        named = (f"{name}={self.literal(value)}" for name, value in keywords.items())
        return ", ".join([*map(self.literal, arguments), *named])

    def _legacy_eager(self, call: BoundCall) -> str:
        op_type, counts, attrs = call.arguments
        new = "paddle.base.framework._create_tensor()"
        outputs = mapping({slot: listed([new] * count) for slot, count in counts.items()})
        arguments = self._arguments([op_type, dict(call.keywords)], {})
        return (
            f"results = {outputs}\n"
            "paddle.base.framework._dygraph_tracer().eager_legacy_trace_op("
            f"{arguments}, results, {self.literal(attrs)})\n"
            "results = paddle.utils.flatten(list(results.values()))"
        )

    def _dtype_argument(self, dtype: DType) -> str:
        if self.script.public:
            return dtype_source(dtype)
        if self.mode == "pir":
            return f"paddle.pir.core.convert_np_dtype_to_dtype_({dtype_source(dtype)})"
        return f"paddle.{dtype.name}"

    def _attribute_tensor(self, attribute: Any) -> str:
        array = np.asarray(attribute)
        if self.mode == "eager":
            value = self.script.array(array.reshape(()) if array.shape == (1,) else array)
            tensor = f"paddle.to_tensor({value})"
            return f"[{tensor}]" if array.shape == (1,) else tensor
        dtype = f"paddle.pir.core.convert_np_dtype_to_dtype_({dtype_source(array.dtype)})"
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
            return place_source(self.case.place)
        if isinstance(value, type) and issubclass(value, np.generic):
            return f"np.dtype({quoted(np.dtype(value).name)}).type"
        if callable(value):
            return self.function(value)
        raise NoScript(f"an attribute is a {type(value).__name__}, which has no source")


def dtype_source(dtype: DType) -> str:
    return quoted(paddle_name(dtype))


def place_source(name: str) -> str:
    kind, _, index = name.partition(":")
    built_in = {"cpu": "CPUPlace()", "gpu": f"CUDAPlace({index})", "xpu": f"XPUPlace({index})"}
    return f"paddle.{built_in.get(kind, f'CustomPlace({quoted(kind)}, {index})')}"
