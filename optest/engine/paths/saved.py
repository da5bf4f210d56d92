"""The paths on which a model's own file runs, just as its user would run it."""

from dataclasses import replace

from optest.case import Case
from optest.engine.paths.predictor import PredictorRunner
from optest.engine.paths.runner import Result, Runner
from optest.runtime import inference
from optest.runtime.saved_models import SavedModel, execute


def runner_of_the_file(model: SavedModel, path: str) -> Runner | None:
    """None for a path that takes no such file."""
    if path in ("predictor", "onednn"):
        return _Served(model, onednn=path == "onednn")
    if path in (("legacy", "translated") if model.is_legacy else ("pir",)):
        return _Executed(model, pir=path != "legacy")
    return None


class _Executed(Runner):
    def __init__(self, model: SavedModel, pir: bool) -> None:
        self.model, self.reuses_buffers = model, pir

    def missing(self, case: Case) -> str:
        return ""

    def forward(self, case: Case) -> Result:
        return Result(execute(self.model, case, pir=self.reuses_buffers))


class _Served(PredictorRunner):
    builds_legacy = False

    def __init__(self, model: SavedModel, onednn: bool) -> None:
        super().__init__(onednn)
        self.model = model

    def missing(self, case: Case) -> str:
        return "" if case.place == "cpu" else super().missing(case)

    def _serve(self, case: Case, passes: inference.Passes) -> Result:
        outputs = list(self.model.program.outputs)
        inference.require_handles(
            replace(case, inputs=case.inputs.only(self.model.inputs)), outputs
        )
        return self._serve_file(self.model.file, case, outputs, passes)
