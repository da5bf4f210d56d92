"""A program as the source of one Python function: for a script, and for `to_static` to convert."""

import linecache
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import paddle

from optest.program import SETITEM, Program, Ref, Step, names_in
from optest.runtime.steps import (
    HERE,
    attributes_of,
    name_in_pir,
    only_in_pir,
    positional,
    returns_one_tensor,
)
from optest.script import NoScript, Script, indented, listed, number, quoted, wrapped

FUNCTION = "part_of_the_model"
ATTRIBUTE = '''def attribute(tensors, is_list):
    """The dynamic graph takes it as numbers."""
    if not paddle.in_dynamic_mode():
        return tensors
    numbers = [n for each in paddle.utils.flatten(tensors) for n in np.ravel(each).tolist()]
    return numbers if is_list else numbers[0]'''
REPEAT = """def repeat(times, function, x):
    if paddle.in_dynamic_mode():
        for _ in range(times.item()):
            x = function(x)
        return x
    start = [paddle.zeros([1], "int64"), paddle.assign(x)]
    loop = lambda i, x: i < times, lambda i, x: (i + 1, function(x))
    return paddle.static.nn.while_loop(*loop, start)[1]"""


def compiled(program: Program) -> Callable[..., Any]:
    """Only a function with source can have its writes converted by `to_static`."""
    script = Script(lambda _: ("", []))
    function = FunctionWriter(program, script).function()
    text, names = "\n".join([*script.preamble, function, ""]), {"paddle": paddle, "np": np}
    file = f"<program {abs(hash(text))}>"
    linecache.cache[file] = len(text), None, text.splitlines(keepends=True), file
    exec(compile(text, file, "exec"), names)
    return names[FUNCTION]  # type: ignore[no-any-return]


class _Code(str):
    """An argument that is written out already."""


class FunctionWriter:
    def __init__(self, program: Program, script: Script) -> None:
        self.program, self.script, self.variable = program, script, script.variable
        for taken in (FUNCTION, "attribute", "repeat"):  # no tensor may have these names
            script.variable(taken)

    def function(self) -> str:
        head = f"def {FUNCTION}({', '.join(map(self.variable, self.program.tensors))}):"
        lines = [line for step in self.program.steps for line in self._statements(step)]
        lines.append(f"return {', '.join(map(self.variable, self.program.outputs.values()))}")
        return "\n".join([head, *indented(lines)])

    def _statements(self, step: Step) -> Iterator[str]:
        if step.writes:
            yield self._write(step)
        elif step.only_if or step.times:
            yield from self._control(step)
        elif returns_one_tensor(step) or list(step.results.values()) == [(0,)]:
            yield self._first_result(step, f"{self.variable(*step.results)} = ")
        else:
            yield self._call(step, "results = ")
            for name, indices in step.results.items():
                yield f"{self.variable(name)} = results{''.join(f'[{i}]' for i in indices)}"

    def _write(self, step: Step) -> str:
        """As a user writes it, since `to_static` has its own ways with these."""
        target, *others = map(self._literal, step.arguments.values())
        if step.op != SETITEM:
            return f"{target}.{step.op}({', '.join(others)})"
        parts = (":".join(map(str, np.ravel(each))) for each in step.arguments["key"])
        return f"{target}[{', '.join(parts)}] = {others[-1]}"

    def _control(self, step: Step) -> Iterator[str]:
        first, result = self.variable(step.operands[0]), self.variable(*step.results)
        call, tensor = self._first_result(step, ""), self.variable(step.only_if or step.times)
        if step.only_if:
            branches = tensor, f"lambda: {call}", f"lambda: paddle.assign({first})"
            yield wrapped(f"{result} = paddle.static.nn.cond(", branches, ")")
            return
        self.script.needs(REPEAT)
        yield wrapped(f"{result} = repeat(", [tensor, f"lambda {first}: {call}", first], ")")

    def _first_result(self, step: Step, before: str) -> str:
        if returns_one_tensor(step):
            return self._call(step, before)
        return self._call(step, f"{before}paddle.utils.flatten(", ")[0]")  # it may return one

    def _call(self, step: Step, before: str, after: str = "") -> str:
        arguments = dict(step.arguments)
        for name, kind in attributes_of(step).items():
            if any(names_in(arguments[name])):
                self.script.needs(ATTRIBUTE)
                is_list = kind in ("integers", "list")
                arguments[name] = _Code(f"attribute({self._literal(arguments[name])}, {is_list})")
        literals = list(map(self._literal, positional(step, arguments)))
        if more := only_in_pir(step):
            literals.append(f"*{self._literal(more)} * (not paddle.in_dynamic_mode())")
        function = f"paddle._C_ops.{step.op}"
        if (other := name_in_pir(step)) != step.op:
            function = f"({function} if paddle.in_dynamic_mode() else paddle._C_ops.{other})"
        return wrapped(f"{before}{function}(", literals, f"){after}")

    def _literal(self, value: object) -> str:
        if isinstance(value, Ref):
            return self.variable(value.name)
        if isinstance(value, list | tuple):
            return listed(map(self._literal, value))
        if isinstance(value, str):
            return value if isinstance(value, _Code) else quoted(value)
        if isinstance(value, np.dtype):
            return f"paddle.{value.name}"
        if isinstance(value, paddle.base.core.DataType):
            return f"paddle.base.core.DataType.{value.name}"
        if value is HERE:
            return "paddle.framework._current_expected_place()"
        if value is None or isinstance(value, np.generic | int | float | complex):
            return number(value)
        raise NoScript(f"an attribute is a {type(value).__name__}, which has no source")
