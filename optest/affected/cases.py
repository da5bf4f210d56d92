"""The suite's cases, as the last users of Paddle's Python functions."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from optest.affected.parts import Part
from optest.affected.python import uses_of
from optest.suite import assignments, case_files, last_part, shipped_root

SUITE = "cases/"


@dataclass(eq=False)
class CasePart(Part):
    """A class of the suite. It uses only what its `python_api` does."""

    op_type: str = ""
    function: str = ""  # the last part of the name of its `python_api`


def suite_cases(folder: str = SUITE) -> Iterator[CasePart]:
    for path in case_files(shipped_root() / folder):
        yield from cases_in(path.relative_to(shipped_root()).as_posix())


@cache
def cases_in(file: str) -> list[CasePart]:
    body = ast.parse((shipped_root() / file).read_bytes()).body
    cases = [case for n in body if isinstance(n, ast.ClassDef) for case in _case_of(file, n)]
    wrapped = {  # such a function takes the name of the other
        node.name: last_part(call.args[0])
        for node in body
        if isinstance(node, ast.FunctionDef)
        for call in node.decorator_list
        if isinstance(call, ast.Call) and last_part(call.func) == "wraps"
    }
    return [replace(case, function=wrapped.get(case.function, case.function)) for case in cases]


def _case_of(file: str, node: ast.ClassDef) -> Iterator[CasePart]:
    stated = {last_part(target): value for each in node.body for target, value in assignments(each)}
    methods = {each.name: each for each in node.body if isinstance(each, ast.FunctionDef)}
    case = CasePart(file, node.lineno, node.name, "")
    if isinstance(op_type := stated.get("op_type"), ast.Constant):
        case.op_type = str(op_type.value or "")
    if api := stated.get("python_api"):
        case.function = last_part(api)
        case.text = ast.unparse(methods.get("python_api", api)).strip("'")
        case.uses = uses_of(file, case.text) | {f"op:{case.function}"}  # it may be generated
    if case.op_type or case.function:
        yield case
