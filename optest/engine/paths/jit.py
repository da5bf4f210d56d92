"""The dynamic graph, with the operator's function under `paddle.jit.to_static`."""

from collections.abc import Iterable, Mapping
from typing import Any

from optest.case import Case
from optest.engine.paths.eager import EagerRunner
from optest.engine.paths.eager_source import eager_source
from optest.engine.paths.runner import Result
from optest.runtime import capabilities, jit
from optest.runtime.binding import call_function, call_of, missing_function
from optest.runtime.kernels import missing_kernel
from optest.runtime.state import using_pir
from optest.script import Script


class JitRunner(EagerRunner):
    formats = ()  # `to_static` declares every input as dense

    def missing(self, case: Case) -> str:
        if case.place != "cpu":
            return "optest cannot tell on which place a compiled function runs its kernels"
        if not capabilities.SAVES_PIR and (case.op_type or case.bytecode):
            return "in Paddle 2, optest compiles only a Python API, and only as a full graph"
        return missing_kernel(case, eager=False) or missing_function(case, pir=True)

    def forward(self, case: Case) -> Result:
        with using_pir(capabilities.SAVES_PIR), jit.forgetting_programs():
            return super().forward(case)

    def backward(self, case: Case) -> Result:
        with using_pir(capabilities.SAVES_PIR), jit.forgetting_programs():
            return super().backward(case)

    def folders(self) -> list[str]:
        return [jit.source_folder()]

    def writes_to_inputs(self, case: Case) -> bool:
        return call_of(case, pir=True).in_place

    def call(self, case: Case, tensors: Mapping[str, Any]) -> dict[str, Any]:
        through = jit.by_bytecode if case.bytecode else jit.as_full_graph
        return call_function(case, tensors, pir=True, through=through)

    def source(self, case: Case, script: Script) -> Iterable[str]:
        return eager_source(case, script, mode="jit")
