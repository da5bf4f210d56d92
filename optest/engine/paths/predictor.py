"""The paths that save a program, and load it with `paddle.inference`."""

import tempfile
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

import numpy as np

from optest.case import Case, parse_slots
from optest.engine.paths.predictor_source import predictor_source
from optest.engine.paths.runner import Result, Runner
from optest.errors import BadResult
from optest.runtime import capabilities, inference
from optest.runtime.binding import missing_function
from optest.runtime.executor import missing_legacy_program
from optest.runtime.kernels import asks_for_onednn, missing_kernel, missing_onednn_kernel
from optest.runtime.native_output import STANDARD_ERROR, reading
from optest.runtime.programs import Graph, legacy_graph, pir_graph
from optest.runtime.state import eager_mode, preserved, static_mode
from optest.script import Script


class PredictorRunner(Runner):
    saves_a_model, builds_legacy = True, not capabilities.SAVES_PIR

    def __init__(self, onednn: bool) -> None:
        self.onednn = onednn

    def missing(self, case: Case) -> str:
        if case.place != "cpu":
            return "optest runs the predictor only on the CPU"
        if self.onednn and (missing := missing_onednn_kernel(case)):
            return missing
        if case.legacy_format and not capabilities.SAVES_PIR:
            return "this Paddle saves every model in the legacy format"
        if self.saves_pir(case) and not (case.constants or capabilities.SERVES_WITHOUT_WEIGHTS):
            return "the predictor of Paddle 3.0 loads no PIR model that has no weights"
        if self.saves_pir(case):
            return missing_kernel(case, eager=False) or missing_function(case, pir=True)
        return missing_kernel(case, eager=False) or missing_legacy_program(case, translates=False)

    def forward(self, case: Case) -> Result:
        return self._serve(case, {})

    def folders(self) -> list[str]:
        return [tempfile.gettempdir()]

    def passes(self, case: Case | None = None) -> dict[str, bool]:
        found: inference.Passes = {}
        silenced = reading(STANDARD_ERROR, lambda log: None)
        with preserved(), silenced, suppress(Exception):  # the failure that is being looked into
            self._serve(case or _any_case(), found)
        return found

    def suspected_passes(self, case: Case) -> list[str]:
        return inference.suspects(self.passes(case))

    def program(self, case: Case) -> Any:
        with suppress(Exception), _mode(pir=self.saves_pir(case)):  # that may be the failure
            return self._graph(case).program
        return None

    def source(self, case: Case, script: Script) -> Iterable[str]:
        return predictor_source(case, script, self.saves_pir(case), self.onednn)

    def _serve(self, case: Case, passes: inference.Passes) -> Result:
        with tempfile.TemporaryDirectory() as folder:
            with _mode(pir=self.saves_pir(case)):
                graph = self._graph(case)
                if not graph.outputs:
                    return Result({})
                inference.require_servable(graph)
                if self.onednn and not graph.is_legacy and not case.op_type:
                    inference.require_onednn_operator(graph)
                model = inference.save(graph, Path(folder))
            return self._serve_file(model, case, list(graph.outputs), passes)

    def _serve_file(
        self, model: Path, case: Case, names: list[str], passes: inference.Passes
    ) -> Result:
        # PIR makes it translate a legacy model. A server is in the dynamic mode, outside of
        # which a custom kernel crashes on `x + y`.
        with _mode(pir=capabilities.SAVES_PIR), eager_mode("cpu"):
            predictor = inference.Predictor(model, case, self.onednn, passes)
            if case.other_batch and case.declared_shapes:
                predictor.run(case.other_batch)
            values = predictor.run(case.inputs.values)
        if len(values) != len(names):
            raise BadResult(f"{len(values)} tensors came back, expected {len(names)}")
        matched = tuple(name for name, has_matched in passes.items() if has_matched)
        outputs = dict(zip(names, values, strict=True))
        return Result(outputs, passes=matched, other_way=self._other_way(case, predictor))

    def saves_pir(self, case: Case) -> bool:
        """Some of oneDNN's operators and attributes exist only in a legacy program."""
        is_old = self.onednn and case.op_type and missing_function(case, pir=True)
        return capabilities.SAVES_PIR and not (
            case.legacy_format or asks_for_onednn(case) or is_old
        )

    def _graph(self, case: Case) -> Graph:
        return pir_graph(case) if self.saves_pir(case) else legacy_graph(case)

    def _other_way(self, case: Case, predictor: inference.Predictor) -> str:
        if case.without_pass or self.onednn == bool(predictor.onednn_operators):
            return ""
        return "no oneDNN kernel has run" if self.onednn else "the case has asked for oneDNN"


def _mode(pir: bool) -> AbstractContextManager[None]:
    return static_mode("cpu", pir=pir, flags={})


def _any_case() -> Case:
    zero = np.zeros(1, np.float32)
    return Case("relu", parse_slots({"X": zero}, ""), parse_slots({"Out": zero}, ""))
