"""The files of a checkout, and which of their parts use which. A file is parsed only if needed."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from pathlib import Path

from optest.affected import cpp, git, python
from optest.affected.areas import CPP, HEADERS, Area, area_of
from optest.affected.cases import SUITE, cases_in
from optest.affected.cpp import CppPart
from optest.affected.parts import Part, entries
from optest.defects.files import read_bytes
from optest.grouping import grouped
from optest.suite import shipped_root

SIGNATURE = "_sig.cc"  # such a file picks the kernel of a legacy operator
JIT = "paddle/phi/kernels/funcs/jit/"

_ENTRY = {
    Area.DEFINITIONS: re.compile(r"^- *(?:(?:backward_)?op *: *)?(\w+)", re.M),
    Area.DEVICE_LIST: re.compile(r'^ *\{"(\w+)",|^ {0,2}\S', re.M),
}
_PICKED_KERNEL = re.compile(r'(?:Signature\(|[=?:])\s*"(\w+)"')
_REGISTERED = re.compile(rb"\nPD_REGISTER_(?:STRUCT_)?KERNEL(?:_FOR_\w+)?\(\s*(\w+)")
_INCLUDE = re.compile(rb'# *include *["<]([^">\n]+)[">]')
_ONLY_WORDS = bytes(c if chr(c).isalnum() or chr(c) == "_" else 32 for c in range(256))
_PACKAGE = re.compile(r"python/paddle/(?!tensor/|nn/|linalg|__init__)(\w+)|(cases)/")


def as_text(content: bytes) -> str:
    return content.decode("utf-8-sig", "replace").replace("\r\n", "\n")


class Sources:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.content, self.parts = cache(self._content), cache(self._parts)
        self.includers, self._words = cache(self._includers), cache(self._read_words)
        self._users = cache(self._users_by_name)

    def in_area(self, area: Area) -> list[str]:
        return self._by_area.get(area, [])

    def parts_in(self, file: str, content: bytes) -> Sequence[Part]:
        """Of any version of the file."""
        if area_of(file) in _ENTRY:
            return entries(file, as_text(content), _ENTRY[area_of(file)])
        if file.endswith(".py"):
            return python.parts_of(file, as_text(content))
        return cpp.parts_of(file, as_text(content), self._macros)

    def registered_kernels(self) -> set[str]:
        """Without those that a macro registers. To expand them all would take seconds."""
        contents = map(self.content, self.in_area(Area.OPERATORS))
        return {name.decode() for each in contents for name in _REGISTERED.findall(each)}

    def using(self, name: str, files: Iterable[str]) -> Iterator[Part]:
        word = name.rpartition(":")[2].encode()
        is_sign = name.startswith("sign:")  # `a * b` does not spell `multiply`
        for file in files:
            if is_sign or word in self._words(file):
                yield from self._users(file).get(name, ())

    def cpp_users(self, part: CppPart) -> Iterator[Part]:
        """Those that can see the part, or see a header that declares it."""
        if part.file.startswith(JIT):  # its functions are looked up in a table
            return self.using("jit", sorted(self.includers(f"{JIT}kernels.h")))
        homes = {part.file, *self._declaring(part)}
        files = set().union(*map(self.includers, homes))
        # A header may rely on what was included before it.
        beside = {each for file in files for each in self._includes.get(file, ())}
        files |= {file for file in beside if area_of(file) in (Area.OPERATORS, Area.RULES)}
        if area_of(part.file) is Area.RULES:  # the others only call a rule for its own operator
            files.intersection_update(self.in_area(Area.RULES))
        return self.using(part.name, sorted(files))

    def python_users(self, part: Part) -> Iterator[Part]:
        """`paddle.sparse.nn` and `paddle.nn` end alike, so a user must also name the package."""
        yield from self.using(part.name, [part.file])
        package = match[1] or match[2] if (match := _PACKAGE.match(part.file)) else ""
        is_method = part.file.startswith("python/paddle/tensor/")
        for module in dict.fromkeys([python.module_of(part.file), *["tensor"] * is_method]):
            users = self.using(f"{module}:{part.name}", self.python_files)
            yield from (user for user in users if package in user.file or package in user.text)

    @cached_property
    def signature_files(self) -> list[str]:
        return [file for file in self.in_area(Area.OPERATORS) if file.endswith(SIGNATURE)]

    @cached_property
    def python_files(self) -> list[str]:
        ours = sorted((shipped_root() / SUITE).rglob("*.py"))
        ids = [file.relative_to(shipped_root()).as_posix() for file in ours]
        return [*self.in_area(Area.FUNCTIONS), *ids]

    @cached_property
    def _by_area(self) -> dict[Area, list[str]]:
        return grouped(sorted(git.source_files(self.root)), area_of)

    @cached_property
    def _includes(self) -> dict[str, list[str]]:
        areas = (Area.OPERATORS, Area.RULES, Area.PASSES, Area.FRAMEWORK)
        files = [file for area in areas for file in self.in_area(area) if file.endswith(CPP)]
        return {file: list(self._included_by(file)) for file in files}

    @cached_property
    def _direct_includers(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for file, headers in self._includes.items():
            for header in headers:
                found[header].append(file)
        return found

    @cached_property
    def _operator_headers(self) -> list[str]:
        return [file for file in self.in_area(Area.OPERATORS) if file.endswith(HEADERS)]

    @cached_property
    def _macros(self) -> cpp.Macros:
        """Those of the operators' headers. The framework's own are left unexpanded."""
        found: dict[str, cpp.Macro] = defaultdict(list)
        for file in self._operator_headers:
            for name, macro in cpp.macros_in(as_text(self.content(file))).items():
                found[name] += macro
        return dict(found)

    @cached_property
    def _pasting(self) -> set[bytes]:
        return {name.encode() for name in cpp.pasting_macros(self._macros)}

    @cached_property
    def _headers_by_word(self) -> dict[bytes, list[str]]:
        found = defaultdict(list)
        for file in self._operator_headers:
            for word in self._words(file):
                found[word].append(file)
        return found

    def _included_by(self, file: str) -> Iterator[str]:
        for found in _INCLUDE.findall(self.content(file)):
            if (name := found.decode(errors="replace")).startswith("paddle/"):
                yield name
            elif name.endswith(CPP):
                yield posixpath.normpath(f"{file}/../{name}")

    def _includers(self, file: str) -> set[str]:
        """With those that include it through other headers, and with the file itself."""
        found, new = set(), {file}
        while new:
            found |= new
            new = {each for name in new for each in self._direct_includers.get(name, ())} - found
        return found

    def _declaring(self, part: CppPart) -> Iterator[str]:
        for header in self._headers_by_word.get(part.name.encode(), ()):
            namesakes = (each for each in self.parts(header) if each.name == part.name)
            if any(getattr(each, "namespace", "") == part.namespace for each in namesakes):
                yield header

    def _content(self, file: str) -> bytes:
        """Empty for a file that is gone."""
        path = (shipped_root() if file.startswith(SUITE) else self.root) / file
        return read_bytes(path) if path.is_file() else b""

    def _parts(self, file: str) -> Sequence[Part]:
        parts = self.parts_in(file, self.content(file))
        if not file.startswith(SUITE):
            return parts
        helpers = (part for part in parts if not part.name.startswith("Test"))
        return [*helpers, *cases_in(file)]

    def _read_words(self, file: str) -> set[bytes]:
        """A quick way to tell that a file does not use a name."""
        content = self.content(file)
        words = set(content.translate(_ONLY_WORDS).split())
        if file.endswith(CPP) and (b"##" in content or not words.isdisjoint(self._pasting)):
            macros = {**self._macros, **cpp.macros_in(text := as_text(content))}
            words.update(map(str.encode, set(cpp.expanded_words(text, macros))))
        return words

    def _users_by_name(self, file: str) -> dict[str, list[Part]]:
        found = defaultdict(list)
        for part in self.parts(file):
            for name in part.uses | _operators_named(part):
                found[name].append(part)
        return found


def _operators_named(part: Part) -> set[str]:
    """A signature picks a kernel. A rule calls `sum<T>(x)` or `x.sum()`, or has a sign."""
    if isinstance(part, CppPart) and part.file.endswith(SIGNATURE):
        return {f"kernel:{name}" for name in _PICKED_KERNEL.findall(part.code)}
    if not isinstance(part, CppPart) or area_of(part.file) is not Area.RULES:
        return set()
    called = re.findall(r"(\w+)(?=<\w+>\()|\.(\w+)\(", part.code)
    names = {function or method for function, method in called if method != "shape"}
    return {f"op:{name}" for name in names} | python.signs_of(part.code)
