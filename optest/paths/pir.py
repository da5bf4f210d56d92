"""A program built natively in PIR."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from optest.case import Case
from optest.paths.base import Backward
from optest.paths.static import StaticPath
from optest.records import PathName
from optest.runtime.binding import is_in_place, missing_function
from optest.runtime.executor import executor_flags
from optest.runtime.programs import Graph, pir_gradients, pir_graph
from optest.runtime.state import static_mode


class PirPath(StaticPath):
    name: PathName = "pir"

    def missing(self, case: Case) -> str:
        return missing_function(case, pir=True)

    def may_write_to_inputs(self, case: Case) -> bool:
        return is_in_place(case, pir=True)

    def mode(self, case: Case) -> AbstractContextManager[None]:
        return static_mode(
            case.place, pir=True, flags=executor_flags(case, pir=True, reuse_buffers=True)
        )

    def build(self, case: Case, differentiable: Sequence[str] = ()) -> Graph:
        return pir_graph(case, differentiable)

    def append_backward(self, graph: Graph, backward: Backward) -> dict[str, Any]:
        return pir_gradients(graph, backward.wrt, backward.cotangents)
