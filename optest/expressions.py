"""Evaluate a small Python expression as data. Conditions, witnesses and shape patterns use this.

simpleeval does the work. An expression can call only the functions of its language, and takes a
time that is bounded by its length and by the size of the values that it is given.
"""

import ast
import operator
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from functools import cache, partial
from numbers import Number
from typing import Any

import simpleeval

from optest.errors import hint, quoted

MAX_LENGTH = 10_000
MAX_BITS = 1_100  # of an integer. It holds every float64
_ARITHMETIC = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
}
_SYNTAX = (
    *_ARITHMETIC,
    *(ast.BinOp, ast.UnaryOp, ast.USub, ast.UAdd, ast.Not, ast.BoolOp, ast.boolop),
    *(ast.Compare, ast.cmpop, ast.IfExp, ast.Name, ast.Constant, ast.expr_context),
    *(ast.Attribute, ast.Subscript, ast.Slice, ast.Call, ast.keyword, ast.List, ast.Tuple),
    *(ast.GeneratorExp, ast.ListComp, ast.comprehension),
)
# What an expression that is well formed can raise for some values.
_OF_PYTHON = (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError)
NO_VALUE: tuple[type[Exception], ...] = (simpleeval.InvalidExpression, *_OF_PYTHON)


class Language:
    """The functions and attributes that one kind of expression may use."""

    def __init__(
        self,
        functions: Mapping[str, Callable[..., Any]],
        attributes: Collection[str] = (),
        tuples_are_lists: bool = False,
    ) -> None:
        self._functions, self._attributes = functions, attributes
        bounded = {node: partial(_calculate, each) for node, each in _ARITHMETIC.items()}
        operators = simpleeval.DEFAULT_OPERATORS | bounded
        self._evaluator = simpleeval.EvalWithCompoundTypes(operators, dict(functions))
        if tuples_are_lists:
            self._evaluator.nodes[ast.Tuple] = self._evaluator.nodes[ast.List]
        self.parse = cache(self._parse)

    def evaluate(self, text: str, names: Mapping[str, Any]) -> Any:
        tree = self.parse(text)
        self._evaluator.names = names
        return self._evaluator.eval(text, tree)

    def names_in(self, text: str) -> list[str]:
        """Those that the expression needs a value for, in the order in which it has them."""
        nodes = list(ast.walk(self.parse(text)))
        called = [node.func for node in nodes if isinstance(node, ast.Call)]
        names = [node for node in nodes if isinstance(node, ast.Name) and node not in called]
        own = {node.id for node in names if isinstance(node.ctx, ast.Store)}
        names.sort(key=lambda node: node.col_offset)
        return list(dict.fromkeys(node.id for node in names if node.id not in own))

    def _parse(self, text: str) -> ast.expr:
        """Raises a `ValueError` that says what is wrong with the text."""
        with parsing(text):
            tree = ast.parse(" ".join(text.splitlines()).strip(), mode="eval").body
            for node in ast.walk(tree):
                self._require_allowed(node)
        return tree

    def _require_allowed(self, node: ast.AST) -> None:
        if not isinstance(node, _SYNTAX):
            raise ValueError(f"Python's {type(node).__name__} is not allowed here")
        if isinstance(node, ast.Attribute) and node.attr not in self._attributes:
            raise ValueError(f"there is no .{node.attr}. {hint(node.attr, self._attributes)}")
        if isinstance(node, ast.Call) and (name := ast.unparse(node.func)) not in self._functions:
            raise ValueError(f"there is no function {name}. {hint(name, self._functions)}")
        if isinstance(node, ast.GeneratorExp | ast.ListComp):
            loops = [each for each in ast.walk(node) if isinstance(each, ast.comprehension)]
            if len(loops) > 1:
                raise ValueError("a `for` cannot hold another one")


@contextmanager
def parsing(text: str) -> Iterator[None]:
    """Whatever keeps the text from being parsed becomes a `ValueError` that quotes it."""
    if len(text) > MAX_LENGTH:
        raise ValueError(f"{quoted(text)} is over the limit of {MAX_LENGTH:,} characters")
    try:
        yield
    except (SyntaxError, ValueError) as error:
        raise ValueError(f"in {quoted(text)}: {getattr(error, 'msg', error)}") from None
    except (RecursionError, MemoryError):
        raise ValueError(f"{quoted(text)} is nested too deep") from None


def _calculate(operation: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Text and lists have no arithmetic, and integers a limit, or a result could be of any size."""
    if not (isinstance(left, Number) and isinstance(right, Number)):
        raise TypeError("only numbers have arithmetic")
    if operation is operator.pow and abs(right) > MAX_BITS:  # type: ignore[arg-type]
        raise OverflowError("the exponent is too large")
    if isinstance(result := operation(left, right), int) and result.bit_length() > MAX_BITS:
        raise OverflowError("the number is too large")
    return result
