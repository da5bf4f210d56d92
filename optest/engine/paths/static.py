"""The paths that build a program and hand it to an executor."""

from abc import abstractmethod
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from typing import Any

from optest.case import Case, Values
from optest.engine.paths.runner import Forward, Result, Runner
from optest.engine.paths.static_source import static_source
from optest.errors import NotSupported
from optest.runtime import decomposition, memo, symbolic, tensor_attrs
from optest.runtime.binding import call_of, missing_function
from optest.runtime.capabilities import (
    PIR_LISTS_THE_KERNELS_IT_RUNS,
    SPARSE_IN_PIR,
    SYMBOLIC_SHAPES,
)
from optest.runtime.executor import (
    Executable,
    executor_flags,
    missing_legacy_program,
    watching_kernels,
)
from optest.runtime.kernels import dtypes_on, missing_kernel, principal_dtype
from optest.runtime.programs import (
    Graph,
    echo_graph,
    legacy_gradients,
    legacy_graph,
    pir_gradients,
    pir_graph,
)
from optest.runtime.state import executing, static_mode
from optest.runtime.translation import missing_piece, require_custom_operators_in_pir
from optest.script import Script


class StaticRunner(Runner):
    builds_pir: bool
    runs_pir: bool

    @abstractmethod
    def build(self, case: Case) -> Graph:
        """The program, with its backward part if the case asks for one."""

    def may_write_to_inputs(self, case: Case) -> bool:
        return False

    def forward(self, case: Case) -> Result:
        return self._run(case)

    def backward(self, case: Case) -> Result:
        return self._run(case)

    def _run(self, case: Case) -> Result:
        with self._mode(case):
            graph = self.build(case)
            declared = {} if case.backward else graph.declared()
            executable = Executable(graph)
            with watching_kernels() if case.reuse_buffers else nullcontext(()) as ran:
                found, fed = executable.run(graph.case.inputs.values)
        gradients = {name: found.pop(f"{name}@GRAD") for name in graph.gradients}
        kept = () if self.may_write_to_inputs(case) else case.inputs.values
        inputs = {name: executable.input_afterwards(name, fed) for name in kept}
        if (replaceable := executable.operators_with_a_twin()) is None:
            return Result(found, gradients, inputs, declared)
        if case.reuse_buffers and case.op_type != "assign":
            replaceable.discard("pd_op.assign")  # it only copies the inputs
        was_replaced = any(f"{name}_" in ran for name in replaceable)
        did = was_replaced if PIR_LISTS_THE_KERNELS_IT_RUNS else None
        return Result(found, gradients, inputs, declared, {}, bool(replaceable), did)

    def echo(self, case: Case) -> Values:
        with self._mode(case):
            return Executable(echo_graph(case, self.builds_pir)).run(case.inputs.values)[0]

    def compile(self, case: Case) -> Forward:
        with self._mode(case):
            executable = Executable(self.build(case))

        def forward(inputs: Values) -> Values:
            with executing(case.place, pir=self.builds_pir, flags=self._flags(case)):
                return executable.run(inputs)[0]

        return forward

    def source(self, case: Case, script: Script) -> Iterable[str]:
        return static_source(self.as_run(case), script, self.builds_pir, self.runs_pir)

    def program(self, case: Case) -> Any:
        program = None
        with suppress(Exception), self._mode(case):  # that may be the failure
            program = (graph := self.build(case)).program
            program = Executable(graph).program if self.runs_pir else program
        return program

    def _mode(self, case: Case) -> AbstractContextManager[None]:
        on_device = case.reuse_buffers and case.place != "cpu"
        if on_device and principal_dtype(case).name not in dtypes_on(case.place, "assign"):
            # The in-place pass is given copies of the inputs to overwrite.
            raise NotSupported(f"{case.place} has no assign kernel to copy the inputs with")
        return static_mode(case.place, pir=self.builds_pir, flags=self._flags(case))

    def _flags(self, case: Case) -> dict[str, bool]:
        reuses = self.reuses_buffers if case.reuse_buffers is None else case.reuse_buffers
        return executor_flags(case.place, pir=self.runs_pir, reuse_buffers=reuses)


class LegacyRunner(StaticRunner):
    """The operator in a legacy `Program`: on the legacy executor, or translated to PIR.

    The legacy executor reuses no buffers, so neither may the one that is compared with it.
    """

    builds_pir, builds_legacy = False, True

    def __init__(self, translates: bool) -> None:
        self.runs_pir = translates
        self.formats = ["selected_rows", *["coo"] * (SPARSE_IN_PIR or not translates)]

    def missing(self, case: Case) -> str:
        no_program = missing_legacy_program(case, translates=self.runs_pir)
        return missing_kernel(case, eager=False) or no_program

    def build(self, case: Case) -> Graph:
        # The legacy in-place pass rewrites the program, so that one is not shared.
        graph = _legacy_program(replace(case) if case.reuse_buffers else case)
        if self.runs_pir:
            require_custom_operators_in_pir(case.op_type, graph.program)
        return graph

    def as_run(self, case: Case) -> Case:
        return tensor_attrs.with_legacy_input(case) if case.tensor_attr else case

    def explain(self, case: Case, error: str) -> str:
        return missing_piece(case.op_type, error) if self.runs_pir else ""


class PirRunner(StaticRunner):
    """A program that is built natively in PIR."""

    builds_pir = runs_pir = reuses_buffers = True
    formats = ("coo",) * SPARSE_IN_PIR

    def missing(self, case: Case) -> str:
        if case.symbolic and not SYMBOLIC_SHAPES:
            return "this Paddle does not tell its symbolic shapes"
        if case.symbolic and case.formats:
            return "a sparse tensor has no symbolic shape"
        return missing_kernel(case, eager=False) or missing_function(case, pir=True)

    def forward(self, case: Case) -> Result:
        if not case.symbolic:
            return self._run(case)
        with self._mode(case):
            return Result({}, inferred=symbolic.infer(pir_graph(case)))

    def may_write_to_inputs(self, case: Case) -> bool:
        return call_of(case, pir=True).in_place

    def build(self, case: Case) -> Graph:
        if case.tensor_attr:
            tensor_attrs.require_pir_operand(case)
        return _pir_program(case)


class PrimRunner(PirRunner):
    """PIR, with the operator or its backward decomposed into primitives."""

    formats = ()  # no sparse operator has a rule

    def build(self, case: Case) -> Graph:
        case = replace(case, api=case.prim_api) if case.prim_api else case
        if case.backward is None:
            decomposition.operators_with_a_rule(_pir_program(case))  # most have none
            return decomposition.decompose_forward(pir_graph(case))
        if case.forward_rule:
            graph = pir_graph(case)
            with decomposition.backward_rules():
                return pir_gradients(decomposition.decompose_forward(graph), case.backward)
        targets = decomposition.gradient_operators(_pir_program(case))
        with decomposition.backward_rules():
            decomposed = pir_gradients(pir_graph(case), case.backward)
        decomposition.require_one_gone(targets, decomposed)
        return decomposed

    def source(self, case: Case, script: Script) -> Iterable[str]:
        case = replace(case, api=case.prim_api or case.api)
        return static_source(case, script, builds_pir=True, runs_pir=True, decomposes=True)


@memo.once_per(id)
def _legacy_program(case: Case) -> Graph:
    graph = legacy_graph(tensor_attrs.with_legacy_input(case) if case.tensor_attr else case)
    return legacy_gradients(graph, case.backward) if case.backward else graph


@memo.once_per(id)
def _pir_program(case: Case) -> Graph:
    return pir_gradients(pir_graph(case), case.backward) if case.backward else pir_graph(case)
