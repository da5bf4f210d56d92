"""How a script reaches a function that is not Paddle's: it imports it, or has a copy."""

import ast
import inspect
import re
import sysconfig
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from optest.script import NoScript, quoted
from optest.suite import SHIPPED_PACKAGE, is_of_the_suite

_ATTRIBUTES = ("python_api", "public_python_api")
_ON_THE_PATH = ("stdlib", "purelib", "platlib")
_CHECKS = ("check_output_with_place", "check_output_with_place_customized", "check_grad_with_place")


@dataclass(frozen=True)
class OwnCode:
    """Where a failing test is, and so where a script finds the test's functions."""

    module: ModuleType  # the test's
    class_name: str
    method: str
    test: object

    def source_of(self, function: Callable[..., Any]) -> tuple[str, Sequence[str]]:
        """An expression for the function, and the lines that must come before it."""
        name, home = getattr(function, "__qualname__", ""), inspect.getmodule(function)
        with suppress(LookupError):  # nobody is going to mend one of the suite, so a copy serves
            return _copy_of(function)
        if home and name.isidentifier() and getattr(home, name, None) is function:
            if home.__name__.startswith("paddle."):
                return f"{home.__name__}.{name}", []
            if hasattr(home, "__file__") and _is_importable(home):
                return f"{_alias(home)}.{name}", [_importing(home)]
        for attribute in _ATTRIBUTES:
            given = getattr(self.test, attribute, None)
            if function in (given, getattr(given, "__func__", None)):
                if attribute in vars(self.test) or getattr(function, "__self__", None) is self.test:
                    return f"test.{attribute}", [self.module_import, self._setting_up()]
                return f"{self._class}.{attribute}", [self.module_import]
        raise NoScript(f"its function {name or function} cannot be imported")

    @property
    def module_import(self) -> str:
        return _importing(self.module)

    @property
    def _class(self) -> str:
        """An expression for the test's class. One that a loop has made can have any name."""
        if self.class_name.isidentifier():
            return f"{_alias(self.module)}.{self.class_name}"
        return f"getattr({_alias(self.module)}, {quoted(self.class_name)})"

    def _setting_up(self) -> str:
        return "\n".join(
            [
                "# The test makes its function while it runs. Its checks are left out.",
                f"test = {self._class}({quoted(self.method)})",
                *(f"test.{check} = lambda *arguments, **keywords: None" for check in _CHECKS),
                f"test.setUpClass(), test.setUp(), getattr(test, {quoted(self.method)})()",
                "paddle.disable_static()",
            ]
        )


def _copy_of(function: Callable[..., Any]) -> tuple[str, list[str]]:
    """A suite's function: its name, and the statements that define it. Or a `LookupError`."""
    code = getattr(function, "__code__", None)
    home = code and inspect.getmodule(code)
    if not (code and home and is_of_the_suite(home)) or code.co_freevars:
        raise LookupError(function)
    source = textwrap.dedent(inspect.getsource(code)).strip()
    source = re.sub(r"^@(staticmethod|wraps\(.*)\n", "", source)
    source = re.sub(r"\(self,? ?", "(", source, count=1) if inspect.ismethod(function) else source
    if not source.startswith(f"def {code.co_name}(") or re.search(r"\bself\b", source):
        raise LookupError(function)
    return code.co_name, list(_with_what_it_uses(home, code.co_name, source))


def _with_what_it_uses(module: ModuleType, name: str, source: str) -> Iterator[str]:
    used = (node.id for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Name))
    for other in dict.fromkeys(each for each in used if each != name and each in vars(module)):
        yield from _definitions(module, other)
    yield source


def _definitions(module: ModuleType, name: str) -> Iterator[str]:
    """The statement that defines a name, after those that it needs. Or else a `LookupError`."""
    source, value = inspect.getsource(module), vars(module)[name]
    if inspect.ismodule(value):
        if value.__name__.startswith("optest") or is_of_the_suite(value):
            raise LookupError(name)
        yield from [f"import {value.__name__} as {name}"] * (name not in ("np", "paddle"))
        return
    for statement in ast.parse(source).body:
        if isinstance(statement, ast.ImportFrom) and name in (n.name for n in statement.names):
            home = import_module(
                "." * statement.level + (statement.module or ""), module.__package__
            )
            if home.__name__.partition(".")[0] == "optest":
                break
            is_ours = is_of_the_suite(home)
            yield from (
                _definitions(home, name) if is_ours else [f"from {home.__name__} import {name}"]
            )
            return
        targets = [
            getattr(statement, "name", ""),
            *map(ast.unparse, getattr(statement, "targets", ())),
        ]
        if name in targets and not getattr(statement, "decorator_list", ()):
            text = ast.get_source_segment(source, statement) or ""
            yield from _with_what_it_uses(module, name, text)
            return
    raise LookupError(name)


def _is_importable(module: ModuleType) -> bool:
    """Whether its name leads to its file. That of a custom operator's module does not."""
    return Path(module.__file__ or "").stem in (module.__name__.rpartition(".")[2], "__init__")


def _alias(module: ModuleType) -> str:
    return re.sub(r"\W", "_", module.__name__.rpartition(".")[2]) + "_module"


def _importing(module: ModuleType) -> str:
    """The import statement. It first adds the module's folder to the path, if that is needed."""
    file = Path(module.__file__ or "").resolve()
    path = file.parent if file.stem == "__init__" else file.with_suffix("")
    parts = module.__name__.split(".")
    if parts[0] == SHIPPED_PACKAGE and SHIPPED_PACKAGE not in path.parts:  # as in a checkout
        parts = parts[1:]
    if path.parts[-len(parts) :] != tuple(parts) or not all(map(str.isidentifier, parts)):
        parts = [path.name]
    folder, name = path.parents[len(parts) - 1], ".".join(parts)
    line = f"import {name} as {_alias(module)}"
    if not parts[0].isidentifier():  # as `test-relu` is not
        line = f"{_alias(module)} = __import__({quoted(name)})"
    is_installed = folder in (Path(sysconfig.get_path(each)).resolve() for each in _ON_THE_PATH)
    return line if is_installed else f"sys.path.insert(0, {quoted(str(folder))})\n{line}"
