"""The `calls` of a rule: a pattern of calls that a program must hold. See docs/lists.md.

matmul(conv2d(), weight())
y = _(); v = view(y); setitem(y); return v
"""

import ast
from collections.abc import Iterator, Mapping, Sequence, Set
from dataclasses import dataclass, field
from functools import cache
from itertools import combinations, count, product
from typing import Any

from optest.errors import quoted
from optest.expressions import parsing
from optest.summaries import CallSummary, StepSummary

MODEL = "model"  # the operator in the records of a whole saved model
PROGRAM = "program"  # what records and rules have in the place of an operator
ANY = "_"
ANY_PROGRAM = f"{ANY}()"
INPUT, WEIGHT = "input", "weight"  # they stand for the calls that make a program's own tensors
KINDS = ("view", "twin")  # of calls. A pattern may name one in the place of an operator
MAX_CALLS = 12  # of a pattern
MAX_TRIES = 20_000  # of a call against a step. Wildcards could take for ever in a large model

Bound = Mapping[str, Any]  # by variable: the name of a tensor, or the value of an attribute


@dataclass(frozen=True)
class _Call:
    ops: frozenset[str]
    result: str
    operands: Sequence[str]  # some of the step's, in their order
    sources: Sequence[str]  # it is computed from these, by any number of other steps
    stated: Mapping[str, Any]  # attributes that must have these values
    named: Mapping[str, str]  # and the variables that others get

    def bindings(self, step: StepSummary, before: Set[str], bound: Bound) -> Iterator[Bound]:
        is_a_call = step.op not in (INPUT, WEIGHT)
        if self.ops.isdisjoint([step.op, step.kind, ANY * is_a_call]):
            return
        if not all(bound[name] in before for name in self.sources):
            return
        if any(step.attrs.get(name) != value for name, value in self.stated.items()):
            return
        attrs = [(variable, step.attrs.get(name)) for name, variable in self.named.items()]
        choices = combinations(step.operands, len(self.operands))
        for operands, result in product(choices, step.results or [""]):
            more = dict(bound)
            pairs = [*zip(self.operands, operands, strict=True), (self.result, result), *attrs]
            if all(name == ANY or more.setdefault(name, each) == each for name, each in pairs):
                yield more


@dataclass
class Pattern:
    calls: list[_Call] = field(default_factory=list)
    returned: list[str] = field(default_factory=list)

    @property
    def operators(self) -> list[str]:
        return sorted({op for each in self.calls for op in each.ops} - {ANY, INPUT, WEIGHT, *KINDS})

    @property
    def attributes(self) -> set[str]:
        return {variable for each in self.calls for variable in each.named.values()}

    @property
    def variables(self) -> set[str]:
        return self.attributes | {n for each in self.calls for n in (each.result, *each.operands)}

    def matches(self, program: CallSummary) -> Iterator[CallSummary]:
        """Each as if it were one call, whose inputs and attributes are the variables."""
        tries, before = count(), _tensors_before(program.steps)

        def extended(bound: Bound, taken: list[StepSummary]) -> Iterator[Bound]:
            if len(taken) == len(self.calls):
                yield from [bound] * all(bound[name] in program.outputs for name in self.returned)
                return
            for step, its in zip(program.steps, before, strict=True):
                if next(tries) < MAX_TRIES and not any(step is each for each in taken):
                    for more in self.calls[len(taken)].bindings(step, its, bound):
                        yield from extended(more, [*taken, step])

        for bound in extended({}, []):
            attrs = {name: bound[name] for name in self.attributes}
            tensors = {n: program.inputs[t] for n, t in bound.items() if n not in attrs and t}
            yield CallSummary(tensors, attrs, program.outputs, frozen=program.frozen)

    def _add(self, node: ast.expr, result: str = "") -> str:
        """Returns the variable of the expression's value."""
        if isinstance(node, ast.Name) and not result:
            return node.id
        if not isinstance(node, ast.Call) or not all(each.arg for each in node.keywords):
            raise ValueError(f"{quoted(ast.unparse(node))} is no call, such as relu(x)")
        operands = [self._add(each) for each in node.args if not isinstance(each, ast.Starred)]
        sources = [self._add(each.value) for each in node.args if isinstance(each, ast.Starred)]
        for name in {*sources} - (self.variables - self.attributes - {ANY}):
            raise ValueError(f"*{name} must be a tensor of an earlier call")
        given = {str(each.arg): each.value for each in node.keywords}
        named = {name: each.id for name, each in given.items() if isinstance(each, ast.Name)}
        stated = {name: literal(each) for name, each in given.items() if name not in named}
        result = result or f"{len(self.calls)}"
        ops = frozenset(_names(node.func))
        self.calls.append(_Call(ops, result, operands, sources, stated, named))
        return result


@cache
def pattern(text: str) -> Pattern:
    """Raises a `ValueError` that says what is wrong with the text."""
    found = Pattern()
    for statement in statements(text):
        match statement:
            case ast.Assign([ast.Name(name)], value):
                found._add(value, name)
            case ast.Expr(value):
                found._add(value, ANY)
            case ast.Return(value) if value:
                found.returned += map(found._add, getattr(value, "elts", [value]))
            case _:
                raise ValueError(f"{quoted(ast.unparse(statement))} is no call, such as y = exp(x)")
    for name in {*found.returned} - (found.variables - found.attributes - {ANY}):
        raise ValueError(f"{quoted(text)} returns {name}, which is no tensor of its calls")
    if not 0 < len(found.calls) <= MAX_CALLS:
        raise ValueError(f"{quoted(text)} must have from 1 to {MAX_CALLS} calls")
    return found


def statements(text: str) -> list[ast.stmt]:
    """Of a pattern or of a program's witness. They are data, and are never run."""
    with parsing(text):
        return ast.parse("\n".join(map(str.strip, text.splitlines()))).body


def literal(node: ast.expr) -> Any:
    try:
        return ast.literal_eval(node)
    except (TypeError, ValueError):
        raise ValueError(f"{quoted(ast.unparse(node))} is no number, text or list") from None


def _tensors_before(steps: Sequence[StepSummary]) -> list[set[str]]:
    """For each step, all that its operands are computed from, and those themselves."""
    found, by_result = [], dict[str, set[str]]()
    for step in steps:
        found.append({*step.operands}.union(*(by_result.get(n, ()) for n in step.operands)))
        by_result |= dict.fromkeys(step.results, found[-1])
    return found


def _names(node: ast.expr) -> list[str]:
    match node:
        case ast.Name(name):
            return [name]
        case ast.BinOp(left, ast.BitOr(), right):
            return [*_names(left), *_names(right)]
    raise ValueError(f"{quoted(ast.unparse(node))} is no operator, and no choice as (relu | tanh)")
