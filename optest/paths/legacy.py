"""The operator appended to a legacy `Program`, run by the legacy executor."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from optest.case import Case
from optest.paths.base import Backward
from optest.paths.static import StaticPath
from optest.runtime.definitions import definition
from optest.runtime.executor import LEGACY_EXECUTOR
from optest.runtime.programs import Graph, legacy_gradients, legacy_graph
from optest.runtime.state import static_mode


class LegacyPath(StaticPath):
    def missing(self, case: Case) -> str:
        if not case.op_type:
            return "the case names only a Python API"
        return "" if definition(case.op_type) else f"{case.op_type} has no legacy definition"

    def mode(self, case: Case) -> AbstractContextManager[None]:
        return static_mode(case.place, pir=False, flags=LEGACY_EXECUTOR)

    def build(self, case: Case, differentiable: Sequence[str] = ()) -> Graph:
        return legacy_graph(case, differentiable)

    def append_backward(self, graph: Graph, backward: Backward) -> dict[str, Any]:
        return legacy_gradients(graph, backward.wrt, backward.cotangents)
