"""What the paths that build a program and hand it to an executor have in common."""

from abc import abstractmethod
from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

from optest.case import Case, Values
from optest.errors import NotSupported
from optest.paths.base import Backward, Forward, Gradients, Path, Result
from optest.runtime.executor import Runner
from optest.runtime.kernels import dtypes_on, principal_dtype
from optest.runtime.programs import Graph
from optest.runtime.state import seed_paddle
from optest.runtime.tensors import from_dense


class StaticPath(Path):
    @abstractmethod
    def mode(self, case: Case) -> AbstractContextManager[None]: ...

    @abstractmethod
    def build(self, case: Case, differentiable: Sequence[str] = ()) -> Graph: ...

    @abstractmethod
    def append_backward(self, graph: Graph, backward: Backward) -> dict[str, Any]: ...

    def build_backward(self, case: Case, backward: Backward) -> tuple[Graph, dict[str, Any]]:
        graph = self.build(case, backward.differentiable)
        backward.require_outputs(graph.outputs)
        return graph, self.append_backward(graph, backward)

    def compile(self, case: Case) -> Forward:
        _require_copies(case)
        with self.mode(case):
            graph = self.build(case)
            declared = graph.declared()
            runner = Runner(graph, graph.outputs, case)

        def forward(inputs: Values) -> Result:
            with self.mode(case):
                seed_paddle(case.seed)
                outputs, fed = runner.run(inputs)
            return Result(outputs, lambda name: from_dense(fed[name]), declared)

        return forward

    def vjp(self, case: Case, backward: Backward) -> Gradients:
        _require_copies(case)
        with self.mode(case):
            graph, gradients = self.build_backward(case, backward)
            outputs = graph.outputs if backward.keep_outputs else {}
            fetch = {**outputs, **{f"{name}@GRAD": each for name, each in gradients.items()}}
            seed_paddle(case.seed)
            found = Runner(graph, fetch, case).run(case.inputs.values)[0]
        by_input = {name: found.pop(f"{name}@GRAD") for name in gradients}
        return Gradients(by_input, outputs=found)


def _require_copies(case: Case) -> None:
    """The in-place pass is given copies of the inputs to overwrite."""
    on_device = case.variant.reuse_buffers and case.place != "cpu"
    if on_device and principal_dtype(case).name not in dtypes_on(case.place, "assign"):
        raise NotSupported(f"{case.place} has no assign kernel to copy the inputs with")
