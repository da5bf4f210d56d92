"""A program as one line of data. That is the witness of a defect of a combination.

    x = input([2, 4]); w = weight([4, 3]); a = matmul(x, w); b = relu(a); return b

The calls are those of `paddle._C_ops`, and an argument that has its default may be left out.
docs/lists.md has the rest.
"""

import ast
import keyword
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from optest.defects.combinations import INPUT, WEIGHT, literal, statements
from optest.dtypes import FLOAT32, Array, DType, is_inexact
from optest.errors import NotSupported, hint, quoted
from optest.program import SETITEM, Program, Ref, Step
from optest.programs.made_up import like, made_up
from optest.records import DTYPES
from optest.runtime import c_ops
from optest.runtime.c_ops import REQUIRED, Parameter
from optest.script import listed, number, period_of

MAX_ELEMENTS = 1_000_000  # of one tensor
PERIOD = 13  # few shapes are a multiple of it
CONTROL = ("only_if", "times")
_OF_SETITEM = tuple(Parameter(name, "tensor") for name in ("x", "key", "value"))


def with_short_names(program: Program) -> Program:
    """x1, x2 and so on for the inputs, w1 for a weight, and t1 for a result."""
    fed = [name for name in program.tensors if name not in program.weights]
    weights = [name for name in program.tensors if name in program.weights]
    results = [name for step in program.steps for name in step.results]
    groups = zip("xwt", (fed, weights, results), strict=True)
    new = {name: f"{lead}{at}" for lead, its in groups for at, name in enumerate(its, start=1)}
    return Program(
        [step.renamed(new) for step in program.steps],
        {new[name]: array for name, array in program.tensors.items()},
        {f"{new[name]}.out": new[name] for name in program.outputs.values()},
        frozenset(map(new.__getitem__, weights)),
        {new[name]: shape for name, shape in program.declared.items() if name in fed},
        frozenset(map(new.__getitem__, program.wrt)),
    )


def with_shorter_values(program: Program) -> Iterator[Program]:
    """With values that a witness need not state, and then with a few of its own that repeat.

    They may not be valid, as for an index.
    """
    own = program.tensors
    made = {name: like(array, seed)[0] for seed, (name, array) in enumerate(own.items())}
    floating = {name: made[name] if is_inexact(a.dtype) else a for name, a in own.items()}
    repeated = {name: np.resize(a.flat[:PERIOD], a.shape) for name, a in own.items()}
    return (replace(program, tensors=each) for each in (made, floating, repeated))


def expressions_of(program: Program) -> dict[str, str]:
    """For each tensor that has the values which a witness need not state."""
    pairs = enumerate(program.tensors.items())
    tries = (
        (name, array, made_up(array.shape, array.dtype, is_positive, seed))
        for seed, (name, array) in pairs
        for is_positive in (False, True)
    )
    return {name: text for name, array, (made, text) in tries if np.array_equal(array, made)}


def written(program: Program) -> str:
    """Its tensors' names are identifiers."""
    expressions = expressions_of(program)
    tensors = (_tensor(program, name, expressions.get(name)) for name in program.tensors)
    returned = f"return {', '.join(program.outputs.values())}"
    return "; ".join([*tensors, *map(_statement, program.steps), returned])


def _tensor(program: Program, name: str, expression: str | None) -> str:
    array = program.tensors[name]
    words = [str(list(array.shape)), *[repr(array.dtype.name)] * (array.dtype != FLOAT32)]
    words += ["positive=True"] * ("uniform(0.1" in (expression or ""))
    if expression is None:
        words.append(f"values={listed(map(number, array.flat[: period_of(array)]))}")
    words += [f"declared={list(program.declared[name])}"] if name in program.declared else []
    words += ["grad=True"] * (name in program.wrt)
    return f"{name} = {WEIGHT if name in program.weights else INPUT}({', '.join(words)})"


def _statement(step: Step) -> str:
    words, is_by_name = [], False
    for each in _parameters(step.op):
        value = step.arguments[each.name]
        if _value(value) == _value(_default(each)):
            is_by_name = True
            continue
        is_by_name |= not each.is_input
        words.append(f"{_keyword(each.name)}=" * is_by_name + _value(value))
    words += (f"{key}={name}" for key in CONTROL if (name := getattr(step, key)))
    targets = _targets({indices: name for name, indices in step.results.items()})
    return f"{targets} = " * bool(targets) + f"{step.op}({', '.join(words)})"


def _keyword(name: str) -> str:
    return name + "_" * keyword.iskeyword(name)


def _targets(names: Mapping[tuple[int, ...], str]) -> str:
    if len(names) < 2 and {*names} <= {(), (0,)}:
        return "".join(names.values())
    count = max(indices[0] for indices in names) + 1
    parts = ({i[1:]: name for i, name in names.items() if i[0] == at} for at in range(count))
    return listed(_targets(each) or "_" for each in parts)


def _value(value: Any) -> str:
    if isinstance(value, list | tuple):
        return listed(map(_value, value))
    if isinstance(value, Ref):
        return value.name
    if isinstance(value, float) and abs(value) > np.finfo(np.float32).max:
        return repr(value).replace("inf", "1e999")
    return repr(value.name if isinstance(value, np.dtype) else value)


def read(text: str) -> Program:
    """A `ValueError` says what is wrong with the text, and `NotSupported` what Paddle lacks."""
    reader = _Reader()
    try:
        for statement in statements(text):
            reader.add(statement)
        return reader.program()
    except (TypeError, ValueError, OverflowError) as error:
        raise ValueError(f"the witness {quoted(text)} is not valid: {error}") from None


class _Reader:
    def __init__(self) -> None:
        self.steps: list[Step] = []
        self.tensors: dict[str, Array] = {}
        self.declared: dict[str, list[int]] = {}
        self.weights: set[str] = set()
        self.wrt: set[str] = set()
        self.names: set[str] = set()
        self.returned: list[str] = []

    def program(self) -> Program:
        if not self.returned or not self.tensors.keys().isdisjoint(self.returned):
            raise ValueError("it must end with `return` and results of its calls")
        outputs = {f"{name}.out": name for name in self.returned}
        weights, wrt = frozenset(self.weights), frozenset(self.wrt)
        return Program(self.steps, self.tensors, outputs, weights, self.declared, wrt)

    def add(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assign([ast.Name(name)], ast.Call(ast.Name("input" | "weight" as op)) as call):
                keywords = {str(each.arg): literal(each.value) for each in call.keywords}
                self._tensor(self._new(name), *map(literal, call.args), **keywords)
                self.weights |= {name} if op == WEIGHT else set()
            case ast.Assign([target], ast.Call(ast.Name(op)) as call):
                self._step(op, call, target)
            case ast.Expr(ast.Call(ast.Name(op)) as call):
                self._step(op, call, None)
            case ast.Return(value) if value:
                self.returned += map(self._name, getattr(value, "elts", [value]))
            case _:
                raise ValueError(f"{quoted(ast.unparse(statement))} is no call, such as y = exp(x)")

    def _tensor(
        self,
        name: str,
        /,
        shape: list[int],
        dtype: str = "float32",
        positive: bool = False,
        values: list[float] | None = None,
        declared: list[int] | None = None,
        grad: bool = False,
    ) -> None:
        if not all(type(n) is int and n >= 0 for n in shape) or math.prod(shape) > MAX_ELEMENTS:
            raise ValueError(f"{name} needs a shape of at most {MAX_ELEMENTS:,} elements")
        array = made_up(shape, _dtype(dtype), positive, len(self.tensors))[0]
        self.tensors[name] = array if values is None else np.resize(np.array(values, dtype), shape)
        self.declared |= {name: declared} if declared else {}
        self.wrt |= {name} if grad else set()

    def _step(self, op: str, call: ast.Call, target: ast.expr | None) -> None:
        parameters = {each.name: each for each in _parameters(op)}
        if len(call.args) > len(parameters):
            raise ValueError(f"{op} takes only {', '.join(parameters)}")
        given = dict(zip(parameters, call.args, strict=False))
        given |= {str(each.arg).removesuffix("_"): each.value for each in call.keywords}
        only_if, times = (self._name(given.pop(key)) if key in given else "" for key in CONTROL)
        for name in sorted(given.keys() - parameters.keys()):
            raise NotSupported(f"{op} has no argument {name!r} here. {hint(name, parameters)}")
        arguments = {
            name: self._argument(given[name]) if name in given else _default(each)
            for name, each in parameters.items()
        }
        for name, value in arguments.items():
            if value is REQUIRED:
                raise NotSupported(f"{op} needs the argument {name!r} here")
            if value and parameters[name].kind == "dtype":
                arguments[name] = _dtype(value)
        results = {self._new(name): at or (0,) for name, at in _places(target, ()) if name != "_"}
        step = Step(op, arguments, results, "its place", only_if=only_if, times=times)
        has_control = only_if or times
        if step.writes == bool(results) or (has_control and len(results) != 1):
            raise ValueError("a write has no result, a branch or a loop one, and any call some")
        self.steps.append(step)

    def _argument(self, node: ast.expr) -> Any:
        if isinstance(node, ast.List | ast.Tuple):
            return list(map(self._argument, node.elts))
        return Ref(self._name(node)) if isinstance(node, ast.Name) else literal(node)

    def _name(self, node: ast.expr) -> str:
        if (name := ast.unparse(node)) not in self.names:
            raise ValueError(f"there is no tensor {quoted(name)}. {hint(name, self.names)}")
        return name

    def _new(self, name: str) -> str:
        if name in self.names:
            raise ValueError(f"two tensors are named {name}")
        self.names.add(name)
        return name


def _places(target: ast.expr | None, at: tuple[int, ...]) -> Iterator[tuple[str, tuple[int, ...]]]:
    if isinstance(target, ast.Name):
        yield target.id, at
    for index, each in enumerate(getattr(target, "elts", ())):
        yield from _places(each, (*at, index))


def _parameters(op: str) -> tuple[Parameter, ...]:
    if op == SETITEM:
        return _OF_SETITEM
    entry = c_ops.prototype(op.removesuffix("_"))
    if entry is None or not entry.is_defined(pir=False):
        raise NotSupported(f"paddle._C_ops has no function {op}")
    return entry.parameters


def _default(parameter: Parameter) -> Any:
    is_none = parameter.kind == "dtype" and parameter.default == "undefined"
    return None if is_none else parameter.default


def _dtype(name: object) -> DType:
    if name not in DTYPES:
        raise ValueError(f"there is no dtype {name!r}. {hint(str(name), DTYPES)}")
    return np.dtype(str(name))
