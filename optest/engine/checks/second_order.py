"""`grad2` and `grad3`: the gradient check again, with the gradient in the operator's place."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from optest.case import Case, FirstOrder, Slots, Value, Values
from optest.dtypes import as_dtype
from optest.engine.checks.context import Outcome
from optest.engine.checks.gradient import check_gradient
from optest.engine.checks.plain import PlainCheck, compared_values
from optest.engine.checks.requests import GradientRequest
from optest.engine.paths import PATHS, ExecutionPath
from optest.engine.paths.runner import Result
from optest.records import Record, gradient_label


def check(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    return _records(plain, paths, _next_order(plain, paths))


def third(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    made = _next_order(replace(plain, context=plain.context.for_check("grad2")), paths)
    if isinstance(made, PlainCheck):
        context = made.context.for_check("grad3")
        others = {name: each for name, each in made.outcomes.items() if each.status != "passed"}
        blocked = dict.fromkeys(filter(made.has_failed, others), Outcome.blocked_by("grad2"))
        unproven = {name: replace(each, case=None) for name, each in others.items()} | blocked
        plain = replace(made, context=context.turning_off(unproven))
        made = _next_order(plain, paths)
    return _records(plain, paths, made)


def _records(
    plain: PlainCheck, paths: Sequence[ExecutionPath], made: PlainCheck | Outcome
) -> list[Record]:
    if isinstance(made, Outcome):
        return plain.record_each(paths, "", made)
    return replace(made, exemptions={}, elements=0).records(paths)


def _next_order(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> PlainCheck | Outcome:
    """The check of the gradients that `plain` has verified, or why there is none."""
    first = plain.request
    assert isinstance(first, GradientRequest)
    others = {path.name: Outcome.off("no second order") for path in PATHS if path not in paths}
    context = plain.where_it_did_not_fail().turning_off(others)
    results = [plain.results[path.name] for path in context.paths_on()]
    if results and not context.operator.has_double_gradient:
        return Outcome.unsupported(f"{plain.case.name} has no double gradient")
    right = next((each for each in results if isinstance(each, Result)), None)
    if right is None:
        return Outcome("unsupported", note="no gradient was verified", blocked=not results)
    case = _with_gradients_as_outputs(plain.case, compared_values(right))
    # Where the first order is infinite, there is no second one to be wrong about.
    is_finite = all(np.isfinite(each.array).all() for each in right.gradients.values())
    tolerance = replace(first.tolerance, has_long_sums=case.is_composed)
    request = GradientRequest(
        wrt=[*first.wrt, *map(_cotangent_label, first.outputs)],
        outputs=list(case.outputs.values),
        frozen=[name for name in plain.case.inputs.values if name not in first.wrt],
        tolerance=tolerance if is_finite else replace(tolerance, judges_kinks=False),
        numeric_place=first.numeric_place,
        exhaustive=first.exhaustive,
        is_round=first.is_round,
    )
    return check_gradient(case, request, context)


def _with_gradients_as_outputs(case: Case, gradients: Values) -> Case:
    """The cotangents become inputs, beside the operator's own."""
    assert case.backward is not None
    wrt = {gradient_label(name): name for name in case.backward.wrt}
    outputs = {_cotangent_label(name): name for name in case.backward.cotangents}
    cotangents = {
        _cotangent_label(name): Value(
            as_dtype(value.array, case.outputs.values[name].array.dtype), value.lod
        )
        for name, value in case.backward.cotangents.items()
    }
    members = {**case.inputs.members, **{name: name for name in cotangents}}
    return replace(
        case,
        inputs=Slots(members, {**case.inputs.values, **cotangents}),
        outputs=Slots({name: name for name in wrt}, gradients),
        unchecked=frozenset(),
        first_order=FirstOrder(wrt, outputs, case.outputs, case.first_order),
    )


def _cotangent_label(name: str) -> str:
    return f"cotangent of {name}"
