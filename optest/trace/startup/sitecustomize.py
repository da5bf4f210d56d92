"""Python runs this as it starts. It starts the trace once the script has imported Paddle.

Nothing is imported earlier, because a script may first set variables such as OMP_NUM_THREADS.
"""

import os
import sys
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType


class _AfterPaddle:
    def find_spec(self, name: str, *_: object) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "paddle" else None
        if spec and spec.loader:
            execute = spec.loader.exec_module

            def execute_and_trace(module: ModuleType) -> None:
                execute(module)
                sys.meta_path.remove(self)
                from optest.trace import inside

                inside.start()

            spec.loader.exec_module = execute_and_trace  # type: ignore[method-assign]
        return spec


sys.path.remove(os.path.dirname(__file__))
if os.environ.get("OPTEST_TRACE_PYTHON") == sys.prefix:  # the script may start another Python
    sys.meta_path.insert(0, _AfterPaddle())

# This file has hidden the environment's own one, if there is one.
_this = sys.modules.pop("sitecustomize")
with suppress(ModuleNotFoundError):
    __import__("sitecustomize")
sys.modules.setdefault("sitecustomize", _this)
