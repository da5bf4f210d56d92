"""Where in a test file's source a running frame is."""

import ast
import builtins
import linecache
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from types import FrameType

Definition = ast.ClassDef | ast.FunctionDef


@dataclass(frozen=True)
class Owner:
    """A class of tests, or one test method of it."""

    module: str
    qualified_name: str
    method: str = ""


def owner_at(frame: FrameType) -> Owner | None:
    """The innermost class around the frame's line, unless it can hold no test."""
    owner, prefix, parent = None, "", None
    for node in _definitions_around(_tree_of(frame), frame.f_lineno):
        if isinstance(node, ast.ClassDef) and (node.bases or any(map(_is_test, node.body))):
            owner = Owner(frame.f_globals["__name__"], prefix + node.name)
        elif owner and isinstance(parent, ast.ClassDef) and _is_test(node):
            owner = Owner(owner.module, owner.qualified_name, node.name)
        prefix += node.name + ("." if isinstance(node, ast.ClassDef) else ".<locals>.")
        parent = node
    return owner


def keeps_the_result(frame: FrameType) -> bool:
    """Whether the frame's line gives a value a name, as an assignment or a decorator does."""
    statements = (each for each in ast.walk(_tree_of(frame)) if isinstance(each, ast.stmt))
    around = [each for each in statements if _spans(each, frame.f_lineno)]
    return bool(around) and isinstance(around[-1], ast.Assign | ast.AnnAssign | Definition)


def unbound_names(frame: FrameType) -> set[str]:
    """Those that the frame's file reads, and that nothing in it defines."""
    read: set[str] = set()
    bound = {*frame.f_globals, *vars(builtins)}
    for node in ast.walk(_tree_of(frame)):
        if isinstance(node, ast.Name):
            (read if isinstance(node.ctx, ast.Load) else bound).add(node.id)
        elif isinstance(node, ast.arg):
            bound.add(node.arg)
        elif isinstance(node, ast.alias):
            bound.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, Definition | ast.ExceptHandler):
            bound.add(node.name or "")
    return {name for name in read - bound if not name.startswith("_")}


def _definitions_around(node: ast.AST, line: int) -> Iterator[Definition]:
    """The outermost comes first."""
    for child in ast.iter_child_nodes(node):
        if not isinstance(child, ast.stmt) or _spans(child, line):
            if isinstance(child, Definition):
                yield child
            yield from _definitions_around(child, line)


def _spans(statement: ast.stmt, line: int) -> bool:
    first = min(each.lineno for each in [statement, *getattr(statement, "decorator_list", ())])
    return first <= line <= (statement.end_lineno or first)


def _is_test(node: ast.AST) -> bool:
    return isinstance(node, ast.FunctionDef) and node.name.startswith("test")


def _tree_of(frame: FrameType) -> ast.Module:
    return _parse("".join(linecache.getlines(frame.f_code.co_filename)))


@cache
def _parse(source: str) -> ast.Module:
    return ast.parse(source)
