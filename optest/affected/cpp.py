"""Cut C++ into its top-level parts. This is no compiler: it counts braces, and reads names."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from optest.affected.parts import Part, blanked

MAX_MACRO_DEPTH = 5

_TEXT = re.compile(
    r'//[^\n]*|/\*.*?(?:\*/|\Z)|R"(\w*)\(.*?(?:\)\1"|\Z)|"(?:[^"\\\n]|\\.)*"|\'(?:[^\'\\\n]|\\.\w*)\'',
    re.S,
)
_PLAIN_STRING = re.compile(r'"[\w.]*"')  # it may name an operator
_TOKEN = re.compile(r"[{};]|#(?:[^\n\\]|\\.)*", re.S)
_SPACE = re.compile(r"\s*")
_SCOPE = re.compile(r'(?:inline\s+)?namespace\b\s*([\w:]*)\s*\{|extern\s+"C"\s*\{')
_GOES_ON = re.compile(r"\s*[,;){.]")  # after a brace, as in `f(Dims dims = {}) {`
_CALL = re.compile(r"([A-Z](?<!\w.)(?:[A-Za-z\d]*_\w*|[A-Z]*))\s*\(")  # of a macro
_DEFINE = re.compile(r"#\s*define\s+(\w+)(?:\(([^)]*)\))?((?:[^\n\\]|\\.)*)", re.S)
_WORD = re.compile(r'(?<![\w."])(?<!->)(?<!std::)[A-Za-z_]\w*')  # but not a member
_NOISE = re.compile(
    r"\boperator\b\s*(?:\(\)|[^\w\s(]+)|\[\[.*?\]\]"
    r"|\b[A-Z][A-Z_]+\([^()]*\)(?=\s+\w+.*\()"  # as in `void LAUNCH_BOUNDS(n) Name(`
    r"|\b(?:__launch_bounds__|__attribute__|__align__|alignas|decltype)\s*\((?:[^()]|\([^()]*\))*\)",
    re.S,
)
_ANGLES = re.compile(r"<[^<>]*>")
_TYPE = re.compile(r"[^(=]*\b(?:struct|class|union|enum)\s+(?:[A-Z_]+_API\s+)?([\w:]+)[^(=]*")
_DECLARED = re.compile(r"([\w:~]+)\)?\s*(?:\((?!\*)|[=\[]|$)")
_REGISTRATION = re.compile(
    r"(?:PD_REGISTER_\w*(?:KERNEL\w*|_FN)|REGISTER_OP(?:ERATOR|_\w+)|DECLARE_INFER_SHAPE_FUNCTOR)"
    r"\s*\(\s*(\w+)\s*,?\s*(\w*)"
)
_LEGACY = re.compile(r"REGISTER_OP|DECLARE_|PD_REGISTER_(?:STRUCT|BASE|ARG)")

_KEYWORDS = {"operator", "struct", "enum", "union", "bool", "void"}

Macro = list[tuple[list[str], str]]  # the parameters and the body of each of its definitions
Macros = Mapping[str, Macro]


@dataclass(eq=False)
class CppPart(Part):
    code: str = ""  # without comments, and with its macro expanded
    namespace: str = ""
    registers: str = ""  # the name of a kernel, or of a legacy operator
    backend: str = ""  # that it is registered for

    @property
    def is_legacy(self) -> bool:
        return bool(_LEGACY.match(self.code))

    def __str__(self) -> str:
        return super().__str__() + f" registers {self.registers}" * bool(self.registers)


def parts_of(file: str, text: str, of_headers: Macros) -> list[CppPart]:
    code, macros = _without_text(text), {**of_headers, **macros_in(text)}
    pasting = [name for name in pasting_macros(macros) if name in code]
    parts, line, counted = [], 1, 0
    for begin, start, end, scopes, conditions in _statements(code):
        line, counted = line + code.count("\n", counted, start), start
        statement, namespace = code[start:end], "::".join(scopes)
        whole = "\n".join([namespace, *conditions, text[begin:end].strip()])
        for each, used in _expanded(statement, macros):
            name, registration = _name_of(each), _REGISTRATION.match(each)
            words = [*_WORD.findall(each), *used]
            if any(name in each for name in pasting):
                words += expanded_words(each, macros)
            if name in words:
                words.remove(name)  # to define a name is not to use it
            part = CppPart(file, line, name, whole, set(words), each, namespace)
            if registration:
                part.registers, part.backend = registration.groups()
            parts.append(part)
    return parts


def macros_in(text: str) -> dict[str, Macro]:
    """Those that take arguments."""
    found: dict[str, Macro] = {}
    for name, parameters, body in _DEFINE.findall(text):
        if parameters:
            names = parameters.replace("...", "__VA_ARGS__").replace("\\", "").split(",")
            code = _without_text(body.replace("\\\n", "\n"))
            found.setdefault(name, []).append(([each.strip() for each in names], code))
    return found


def pasting_macros(macros: Macros) -> list[str]:
    """Those that put a name together, as in `name##Functor`."""
    return [name for name, macro in macros.items() if any("##" in body for _, body in macro)]


def expanded_words(code: str, macros: Macros, used: tuple[str, ...] = ()) -> Iterator[str]:
    """The words that calls of macros bring into the code."""
    for call in _CALL.finditer(code):
        if call[1] in macros and call[1] not in used and len(used) < MAX_MACRO_DEPTH:
            for each in _expansions(call, macros[call[1]]):
                yield from _WORD.findall(each)
                yield from expanded_words(each, macros, (*used, call[1]))


def _without_text(text: str) -> str:
    return _TEXT.sub(lambda m: m[0] if _PLAIN_STRING.fullmatch(m[0]) else blanked(m[0]), text)


def _statements(code: str) -> Iterator[tuple[int, int, int, list[str], list[str]]]:
    """Where its comments begin, where it starts and ends, its namespaces, and its `#if` lines."""
    scopes: list[str] = []
    conditions: list[str] = []
    depths: list[int] = []  # at each open `#if`, since both of its branches may open a brace
    begin = 0
    while (start := _skip_space(code, begin)) < len(code):
        depth, end, around = 0, _end_of_bare_call(code, start), list(conditions)
        if scope := _SCOPE.match(code, start):
            scopes, begin = [*scopes, scope[1] or ""], scope.end()
            continue
        is_part = True
        for token in () if end else _TOKEN.finditer(code, start):
            mark, is_first = token[0], token.start() == start
            if mark[0] == "#":
                word = mark[1:].lstrip()
                if word.startswith("if"):
                    conditions.append(mark.strip())
                    depths.append(depth)
                elif word.startswith("el") and conditions:
                    conditions[-1] += mark.strip()
                    depth = depths[-1]
                elif word.startswith("endif") and conditions:
                    del conditions[-1], depths[-1]
                is_over, is_part = is_first, not (is_first and word.startswith(("if", "el", "end")))
            elif mark == "}" and is_first:
                scopes, is_over, is_part = scopes[:-1], True, False
            else:
                depth += (mark == "{") - (mark == "}")
                is_over = depth <= 0 and (mark == ";" or not _GOES_ON.match(code, token.end()))
            if is_over:
                end = token.end()
                break
        end = end or len(code)
        if is_part and code[start] != ";":
            yield begin, start, end, scopes, around
        rest_of_line = code.find("\n", end)  # a comment there is not about the next part
        begin = rest_of_line if code[end:rest_of_line].isspace() and rest_of_line > 0 else end


def _skip_space(code: str, position: int) -> int:
    return match.end() if (match := _SPACE.match(code, position)) else position


def _end_of_bare_call(code: str, start: int) -> int:
    """A macro's call at the top level needs no semicolon. 0 if this is no such call."""
    if not (call := _CALL.match(code, start)):
        return 0
    end = _arguments(code, call.end())[1]
    return 0 if _GOES_ON.match(code, end) else end


def _arguments(code: str, start: int) -> tuple[list[str], int]:
    """Those of the call whose bracket ends at `start`, and the end of the call."""
    found, depth = [], 0
    for mark in re.compile(r"[(),]").finditer(code, start):
        if depth == 0 and mark[0] != "(":
            found.append(code[start : mark.start()].strip())
            start = mark.end()
        if (depth := depth + (mark[0] == "(") - (mark[0] == ")")) < 0:
            return found, mark.end()
    return found, len(code)


def _expansions(call: re.Match[str], macro: Macro) -> Iterator[str]:
    given = _arguments(call.string, call.end())[0]
    for parameters, body in macro:
        last = len(parameters) - 1
        values = dict(zip(parameters, [*given[:last], ", ".join(given[last:])], strict=False))
        words = (values.get(word, word) for word in re.split(r"(\w+)", body))
        yield re.sub(r"\s*##\s*|#", "", "".join(words))


def _expanded(
    statement: str, macros: Macros, used: tuple[str, ...] = ()
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """The statements that a macro's call makes, each with the macros that have made it."""
    call = _CALL.match(statement)
    if not call or call[1] in used or len(used) == MAX_MACRO_DEPTH or call[1] not in macros:
        yield statement, used
        return
    for code in _expansions(call, macros[call[1]]):
        code += statement[_arguments(statement, call.end())[1] :]
        for _, start, end, _, _ in _statements(code):
            yield from _expanded(code[start:end], macros, (*used, call[1]))


def _name_of(statement: str) -> str:
    """What it defines or declares. A method that stands outside its class counts as the class."""
    if macro := _DEFINE.match(statement):
        return macro[1]
    if statement.startswith(("#", "using namespace", "static_assert")) or _CALL.match(statement):
        return ""
    head, count = _NOISE.sub(_without_noise, re.split(r"[{;]", statement, maxsplit=1)[0]), 1
    while count:
        head, count = _ANGLES.subn("", head)
    if not (found := _TYPE.fullmatch(head) or _DECLARED.search(head.rstrip())):
        return ""
    names = found[1].strip(":").split("::")
    name = next((each for each in names if each[:1].isupper()), names[-1])
    return "" if name in _KEYWORDS else name


def _without_noise(match: re.Match[str]) -> str:
    return "operator" if match[0].startswith("operator") else ""
