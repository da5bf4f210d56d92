"""Cut Python into its top-level parts. `ast` would take seconds for Paddle's long docstrings."""

import re
from collections.abc import Iterator

from optest.affected.parts import Part, blanked, pieces

_TEXT = re.compile(
    r'#[^\n]*|"""(?:[^"\\]+|\\.?|"(?!""))*(?:"""|\Z)|\'\'\'.*?(?:\'\'\'|\Z)'
    r'|"(?:[^"\\\n]|\\.)*"|\'(?:[^\'\\\n]|\\.)*\'',
    re.S,
)
_START = re.compile(r"^(?!else\b|elif\b|except\b|finally\b)[\w@]", re.M)
_DEFINED = re.compile(
    r"^(?:def|class|import(?: .* as)?) +(\w+)|\A(\w+)[\w.\[\] ]*(?::[^=\n]+)?\+?=", re.M
)
_IMPORT = re.compile(r"^ *from +(\.*)([\w.]*) +import +(\([^)]*\)|.*)", re.M)
_LIST_OF_NAMES = re.compile(r"\w+ *\+?= *\[[\s,]*\]\s*")
_CHAIN = re.compile(r"(\.?)\b([A-Za-z_][\w.]*)(\(|=(?!=))?")
_LOOKS_UP_AN_OPERATOR = re.compile(r"getattr\(\s*[\w.]*_C_ops\b")
_WORD_IN_QUOTES = re.compile(r"['\"](\w+)['\"]")
_BLOCK = re.compile(r"(?:if|try|for|with)\b")
_MODULES = {"F": "functional", "Tensor": "tensor"}
_NOT_PADDLE = ("np", "numpy", "math", "special", "builtins")
_ARITHMETIC = re.compile(r" (\*\*|//|[-+*/%@])=?\s")
_OPERATORS_OF_SIGN = {
    "+": "add scale",
    "-": "subtract scale",
    "*": "multiply scale",
    "/": "divide scale",
    "**": "pow elementwise_pow",
    "//": "floor_divide",
    "%": "remainder",
    "@": "matmul",
}
_SUBSCRIPT = re.compile(r"\[(?<=[\w)].)[^\[\]]*(?::[^\[\]]*,|,[^\[\]]*:|\.\.\.,)")
_INDEXING = {"slice", "strided_slice", "set_value", "set_value_with_tensor", "index_put", "nonzero"}
_INDEXING |= {"gather", "gather_nd", "masked_select", "index_elementwise_get"}
_INDEXING |= {"index_elementwise_put", "index_elementwise_put_with_tensor"}
_REGISTERED_RULE = re.compile(r"@(?:register_decomp|REGISTER_COMPOSITE)\(['\"]([\w.]+)")


def parts_of(file: str, text: str) -> list[Part]:
    """A part uses `name` of its own file, `module:name` of another, and the operator `op:name`.

    A module goes by the last part of its name. A method of a tensor is `tensor:name`.
    """
    code, parts = _TEXT.sub(lambda match: blanked(match[0]), text), []
    for line, span in _statements(code):
        statement, whole = code[span], text[span].strip()
        if statement.startswith(("if TYPE_CHECKING", "__all__")) or not statement.strip():
            continue
        if statement.startswith("from "):
            module = statement.split()[1]
            for origin, alias in _imported(file, statement):
                parts.append(Part(file, line, alias, f"{module} {origin}", {origin}))
        elif file.endswith("__init__.py") and _LIST_OF_NAMES.fullmatch(statement):
            names = _WORD_IN_QUOTES.findall(whole)  # of the functions that become methods
            parts += (Part(file, line, name, name) for name in names)
        else:
            found = not _BLOCK.match(statement) and _DEFINED.search(statement)
            name = found[1] or found[2] if found else ""
            uses = uses_of(file, statement) - {name}
            if _LOOKS_UP_AN_OPERATOR.search(statement):
                uses.update(f"op:{each}" for each in _WORD_IN_QUOTES.findall(whole))
            parts.append(Part(file, line, name, whole, uses))
    return parts


def module_of(file: str) -> str:
    return file.removesuffix(".py").removesuffix("/__init__").rpartition("/")[2]


def uses_of(file: str, code: str) -> set[str]:
    uses = {origin for origin, _ in _imported(file, code)} if "import" in code else set()
    code = " ".join(code.split())  # most of it was a docstring
    uses |= signs_of(code)
    # In Paddle's own code, most subscripts are of lists.
    if _SUBSCRIPT.search(code) or (not file.startswith("python/") and "x[" in code):
        uses |= {f"sign:{name}" for name in _INDEXING}
    for dot, chain, after in set(_CHAIN.findall(code)):
        names = [""] * bool(dot) + chain.rstrip(".").split(".")
        if names[0] in _NOT_PADDLE or (after == "=" and len(names) == 1):
            continue
        uses.add(names[0])
        if len(names) > 1:
            owner = _owner(names[-2])
            is_method = after == "(" and owner != "op" and names[0] not in ("paddle", "F", "self")
            uses.update(f"{each}:{names[-1]}" for each in [owner, *["tensor"] * is_method])
    return uses


def signs_of(code: str) -> set[str]:
    """The operators behind signs such as `*`. It is not known which operands are tensors."""
    signs = set(_ARITHMETIC.findall(code))
    return {f"sign:{name}" for sign in signs for name in _OPERATORS_OF_SIGN[sign].split()}


def decomposed_by(part: Part) -> list[str]:
    """The operators that a function is the decomposition rule of."""
    return _REGISTERED_RULE.findall(part.text)


def _owner(module: str) -> str:
    return "op" if module.endswith("_C_ops") else _MODULES.get(module, module)


def _statements(code: str) -> Iterator[tuple[int, slice]]:
    """A decorator belongs to what follows it."""
    decorated = None
    for line, span in pieces(code, _START):
        first_line, start = decorated or (line, span.start)
        decorated = (first_line, start) if code[span.start] == "@" else None
        if not decorated:
            yield first_line, slice(start, span.stop)


def _imported(file: str, code: str) -> Iterator[tuple[str, str]]:
    """Each `module:name` that is imported, and the name that it gets."""
    for dots, module, names in _IMPORT.findall(code):
        folders = ["", *file.split("/")[: -len(dots)]]
        origin = _owner(module.rpartition(".")[2] or folders[-1])
        for words in filter(None, map(str.split, names.strip("()").split(","))):
            yield f"{origin}:{words[0]}", words[-1].strip("*")
