"""Keep test files apart in one process, as if each had its own, which it has in Paddle's CI.

They switch modes, set flags and import each other as they load. So each is imported from a clean
state, and what it left is put back before its tests run.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType

from optest.runtime.state import State, start_afresh, using_pir

_IMPORT_OF_PADDLE = re.compile(rb"^(?:import|from) (?:paddle|op_test)\b", re.M)
_PIR_OFF = re.compile(
    rb"""^os\.environ\[['"]FLAGS_enable_pir_api['"]\] *= *['"](?i:0|false|off|no?|f)['"]""", re.M
)


@dataclass(frozen=True)
class ProcessState:
    paddle: State
    environment: dict[str, str]
    search_path: list[str]
    test_modules: dict[str, ModuleType]

    @classmethod
    def capture(cls) -> "ProcessState":
        return cls(State.capture(), dict(os.environ), list(sys.path), _test_modules())

    def restore(self) -> None:
        self.paddle.restore()
        for name in os.environ.keys() - self.environment.keys():
            del os.environ[name]
        os.environ.update(self.environment)
        sys.path[:] = self.search_path
        for name in _test_modules():
            del sys.modules[name]
        sys.modules.update(self.test_modules)


class FileStates:
    def __init__(self) -> None:
        self._clean = ProcessState.capture()
        self._by_file: dict[Path, ProcessState] = {}
        self._current: Path | None = None

    @contextmanager
    def importing(self, file: Path, static: bool) -> Iterator[None]:
        self._clean.restore()
        start_afresh(static)
        # What Paddle's test runner puts on the path: the file's folder, and the shared ones.
        folders = [file.parent, file.parent.parent, file.parent.parent / "legacy_test"]
        sys.path[:] = [str(folders[0]), *sys.path, *map(str, folders[1:])]
        with using_pir(False) if _turns_pir_off(file) else nullcontext():
            yield
            self._by_file.setdefault(file, ProcessState.capture())
        self._current = None

    def enter(self, file: Path) -> None:
        if file != self._current:
            self._by_file.get(file, self._clean).restore()
            self._current = file


def _turns_pir_off(file: Path) -> bool:
    """Paddle reads the variable when it is first imported, which in a shared run is long past."""
    before_paddle = _IMPORT_OF_PADDLE.split(file.read_bytes(), maxsplit=1)[0]
    return bool(_PIR_OFF.search(before_paddle))


def _test_modules() -> dict[str, ModuleType]:
    return {
        name: module
        for name, module in sys.modules.items()
        if "test_" in name and name.rpartition(".")[2].startswith("test_")
    }
