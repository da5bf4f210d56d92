"""The lists that Paddle keeps as Python in `test/white_list`. They are parsed, and never run."""

import ast
from pathlib import Path
from typing import TypeGuard

from optest.defects.files import read_text
from optest.defects.waivers import Waiver
from optest.errors import BadFile

MAX_BYTES = 2**20  # a syntax tree takes hundreds of times the memory of its text
STATIC_MODE_FILE = "static_mode_white_list.py"
SUFFIX = "_white_list.py"
# File, variable, and the rule and check that its operators are exempt from.
WAIVER_LISTS = [
    ("check_shape", "NEED_TO_FIX_OP_LIST", "small_input", None),
    ("compile_vs_runtime", "COMPILE_RUN_OP_WHITE_LIST", "declared_shape", None),
    ("no_check_set", "no_check_set_white_list", "no_check_set", None),
    ("no_grad_set", "NOT_CHECK_OP_LIST", "no_grad_set", None),
    ("no_grad_set", "NEED_TO_FIX_OP_LIST", "no_grad_set", None),
    ("op_accuracy", "NO_FP64_CHECK_GRAD_OP_LIST", "float64_grad", None),
    ("op_threshold", "NEED_FIX_FP64_CHECK_GRAD_THRESHOLD_OP_LIST", "tolerance", "grad"),
    ("op_threshold", "NEED_FIX_FP64_CHECK_OUTPUT_THRESHOLD_OP_LIST", "tolerance", "output"),
]
STATED_HALF_LISTS = {
    "float16": "NO_FP16_COMPARED_WITH_FP32_OP_LIST",
    "bfloat16": "NO_BF16_COMPARED_WITH_FP32_OP_LIST",
}


def waivers(folder: Path) -> list[Waiver]:
    return [
        Waiver(op=op, rule=rule, check=check, reason=f"On {variable} in Paddle's {file}{SUFFIX}.")
        for file, variable, rule, check in WAIVER_LISTS
        for op in _names(folder / f"{file}{SUFFIX}", variable)
    ]


def stated_half(folder: Path) -> set[tuple[str, str]]:
    """The operators and dtypes whose stated half-precision outputs Paddle's harness does use."""
    path = folder / f"op_accuracy{SUFFIX}"
    return {(op, dtype) for dtype, name in STATED_HALF_LISTS.items() for op in _names(path, name)}


def static_mode(folder: Path) -> list[str]:
    """The test modules that start in static mode."""
    tools = folder.resolve().parent.parent / "tools"
    files = folder / STATIC_MODE_FILE, tools / STATIC_MODE_FILE
    return [module for file in files for module in _names(file, "STATIC_MODE_TESTING_LIST")]


def _names(path: Path, variable: str) -> list[str]:
    """The strings that the file assigns, or adds with `+=`, to `variable`."""
    if not path.is_file():
        return []
    names: list[str] = []
    for statement in _parse(path).body:
        if not any(_changes(node, variable) for node in ast.walk(statement)):
            continue
        match statement:
            case ast.Assign(value=value) | ast.AnnAssign(value=value) if _is_names(value):
                names = list(map(ast.literal_eval, value.elts))
            case ast.AugAssign(op=ast.Add(), value=value) if _is_names(value):
                names += map(ast.literal_eval, value.elts)
            case _:
                raise BadFile(
                    f"{path}:{statement.lineno}: {variable} must be written out as a list of "
                    "names, since optest never runs a list"
                )
    return list(dict.fromkeys(name.strip() for name in names if name.strip()))


def _parse(path: Path) -> ast.Module:
    try:
        return ast.parse(read_text(path, max_bytes=MAX_BYTES))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise BadFile(f"{path}:{line}: not valid Python: {str(cause) or 'too complex'}") from None


def _changes(node: ast.AST, variable: str) -> bool:
    """Whether the node assigns to the variable, or is a method of it such as `append`."""
    match node:
        case ast.Name(name, ast.Store() | ast.Del()) | ast.Attribute(ast.Name(name)):
            return name == variable
    return False


def _is_names(node: ast.AST | None) -> TypeGuard[ast.List | ast.Tuple | ast.Set]:
    return isinstance(node, ast.List | ast.Tuple | ast.Set) and all(
        isinstance(item, ast.Constant) and isinstance(item.value, str) for item in node.elts
    )
