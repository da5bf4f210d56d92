"""PIR, with the operator or its backward decomposed into primitives."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from optest.case import Case
from optest.paths.base import Backward
from optest.paths.pir import PirPath
from optest.records import PathName
from optest.runtime import decomposition
from optest.runtime.programs import Graph


class PrimPath(PirPath):
    name: PathName = "prim"

    def build(self, case: Case, differentiable: Sequence[str] = ()) -> Graph:
        return decomposition.decompose_forward(
            case, super().build(_with_own_api(case), differentiable)
        )

    def build_backward(self, case: Case, backward: Backward) -> tuple[Graph, dict[str, Any]]:
        if case.variant.forward_rule:
            with decomposition.backward_rules():
                return super().build_backward(case, backward)
        case = _with_own_api(case)
        whole, _ = PirPath().build_backward(case, backward)
        with decomposition.backward_rules():
            graph, gradients = PirPath().build_backward(case, backward)
        decomposition.require_gradient_gone(case, whole, graph)
        return graph, gradients


def _with_own_api(case: Case) -> Case:
    return replace(case, api=case.prim_api) if case.prim_api else case
