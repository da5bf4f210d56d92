"""The lists that Paddle's tree keeps as Python. They are parsed, and never run."""

import ast
from dataclasses import dataclass
from pathlib import Path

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


@dataclass(frozen=True)
class PaddleLists:
    waivers: list[Waiver]
    static_mode: list[str]
    # Operators and dtypes for which Paddle's harness does use the stated half-precision outputs.
    stated_half: frozenset[tuple[str, str]]


def read_paddle_lists(folder: Path) -> PaddleLists:
    """`folder` is `test/white_list` of a Paddle checkout, or a copy of it."""
    waivers = [
        Waiver(op=op, rule=rule, check=check, reason=f"On {variable} in Paddle's {file}{SUFFIX}.")
        for file, variable, rule, check in WAIVER_LISTS
        for op in _names(folder / f"{file}{SUFFIX}", variable)
    ]
    stated_half = {
        (op, dtype)
        for dtype, variable in STATED_HALF_LISTS.items()
        for op in _names(folder / "op_accuracy_white_list.py", variable)
    }
    static_mode = [
        module
        for parent in (folder, folder.resolve().parent.parent / "tools")
        for module in _names(parent / STATIC_MODE_FILE, "STATIC_MODE_TESTING_LIST")
    ]
    return PaddleLists(waivers, static_mode, frozenset(stated_half))


def _names(path: Path, variable: str) -> list[str]:
    """The strings that the file assigns, or adds with `+=`, to `variable`."""
    if not path.is_file():
        return []
    names: list[str] = []
    for statement in _parse(path).body:
        if not _changes(statement, variable):
            continue
        if isinstance(statement, ast.Assign | ast.AnnAssign):
            names = _literal(path, statement.value, statement, variable)
        else:
            adds = isinstance(statement, ast.AugAssign) and isinstance(statement.op, ast.Add)
            value = getattr(statement, "value", None) if adds else None
            names += _literal(path, value, statement, variable)
    return list(dict.fromkeys(name.strip() for name in names if name.strip()))


def _parse(path: Path) -> ast.Module:
    try:
        return ast.parse(read_text(path, max_bytes=MAX_BYTES))
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        line, cause = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
        raise BadFile(f"{path}:{line}: not valid Python: {str(cause) or 'too complex'}") from None


def _changes(statement: ast.stmt, variable: str) -> bool:
    """Whether it assigns to the variable, or uses a method of it such as `append`."""

    def is_it(node: ast.AST) -> bool:
        return isinstance(node, ast.Name) and node.id == variable

    return any(
        (is_it(node) and not isinstance(getattr(node, "ctx", None), ast.Load))
        or (isinstance(node, ast.Attribute) and is_it(node.value))
        for node in ast.walk(statement)
    )


def _literal(path: Path, value: ast.AST | None, statement: ast.stmt, variable: str) -> list[str]:
    if isinstance(value, ast.List | ast.Tuple | ast.Set):
        items = [item.value if isinstance(item, ast.Constant) else None for item in value.elts]
        if all(isinstance(item, str) for item in items):
            return list(map(str, items))
    raise BadFile(
        f"{path}:{statement.lineno}: {variable} must be written out as a list of names, "
        "since optest never runs a list"
    )
