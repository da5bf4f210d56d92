"""The same check with the arguments in another form."""

from dataclasses import replace

from optest.case import Case, Variant
from optest.checks.across_paths import Run
from optest.checks.again import Checked
from optest.checks.outcome import CheckResult, not_run
from optest.errors import NotSupported
from optest.paths import Path
from optest.paths.legacy import LegacyPath
from optest.paths.pir import PirPath
from optest.runtime import tensor_attrs

VIEWS = Variant("views", views=True)


def check_views(checked: Checked) -> list[CheckResult]:
    case = checked.case
    tensors = [*case.inputs.values.values()]
    if checked.result.check != "output":
        tensors += [case.outputs.values[name] for name in case.checked_outputs]  # the cotangents
    if all(value.array.size < 2 or value.lod for value in tensors):
        why = "every tensor is contiguous in any layout"
        return [
            CheckResult(checked.result.check, [not_run("eager", "unsupported", why, VIEWS.name)])
        ]
    return [checked.again(VIEWS, ["eager"])]


def check_tensor_attrs(checked: Checked) -> list[CheckResult]:
    modern_names = tensor_attrs.candidates(checked.case)

    def run_on(case: Case, path: Path) -> Run:
        attr = case.variant.tensor_attr
        varied: Case | None = case
        if isinstance(path, LegacyPath):
            varied = tensor_attrs.with_legacy_input(case, attr)
        elif isinstance(path, PirPath):
            with path.mode(case):
                graph = path.build(replace(case, variant=Variant(), api=None))
            varied = case if tensor_attrs.is_pir_operand(case, graph, modern_names[attr]) else None
        if varied is None:
            raise NotSupported(f"{case.op_type} takes no tensor for {attr} here")
        return checked.run_on(varied, path)

    return [
        checked.again(
            Variant(f"{attr} as a tensor", tensor_attr=attr),
            ["legacy", "pir", "eager"],
            run_on=run_on,
        )
        for attr in modern_names
    ]
