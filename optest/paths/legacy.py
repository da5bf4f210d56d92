"""The operator appended to a legacy `Program`, run by the legacy executor."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from optest.case import Case
from optest.paths.base import Backward
from optest.paths.static import StaticPath
from optest.records import PathName
from optest.runtime.definitions import definition, is_custom
from optest.runtime.executor import executor_flags, missing_legacy_in_place_pass
from optest.runtime.kernels import paddle_version
from optest.runtime.programs import Graph, legacy_gradients, legacy_graph
from optest.runtime.state import static_mode
from optest.versions import is_in_range


class LegacyPath(StaticPath):
    name: PathName = "legacy"
    translates = False

    def missing(self, case: Case) -> str:
        if not case.op_type:
            return "the case names only a Python API"
        if definition(case.op_type) is None:
            return f"{case.op_type} has no legacy definition"
        if self.translates and is_custom(case.op_type) and is_in_range(paddle_version(), "<3"):
            return "PIR of Paddle 2 has no custom operators"
        if case.variant.reuse_buffers and not self.translates:
            return missing_legacy_in_place_pass(case.op_type)
        return ""

    def mode(self, case: Case) -> AbstractContextManager[None]:
        # The legacy executor reuses no buffers, so neither may the one that is compared with it.
        flags = executor_flags(case, pir=self.translates, reuse_buffers=False)
        return static_mode(case.place, pir=False, flags=flags)

    def build(self, case: Case, differentiable: Sequence[str] = ()) -> Graph:
        return legacy_graph(case, differentiable)

    def append_backward(self, graph: Graph, backward: Backward) -> dict[str, Any]:
        return legacy_gradients(graph, backward.wrt, backward.cotangents)
