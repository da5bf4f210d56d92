"""Further checks that start from a verified gradient."""

from dataclasses import replace
from functools import partial

from optest.case import Case, FirstOrder, Slots, Variant
from optest.checks.across_paths import Run
from optest.checks.grad import GradCheck, GradRequest, gradient_label
from optest.checks.outcome import CheckResult, blocked_by, not_run
from optest.checks.routes import Routes
from optest.paths import ALL_PATHS
from optest.records import BLOCKED, WRONG, PathName
from optest.runtime.kernels import has_double_gradient
from optest.runtime.tensors import as_dtype

SECOND_ORDER_PATHS: tuple[PathName, ...] = ("legacy", "pir", "eager")
MAX_OUTPUTS_LEFT_OUT = 3


def check_forward_rule(check: GradCheck) -> list[CheckResult]:
    return [check.checked.again(Variant("decomposed forward", forward_rule=True), ["prim"])]


def check_each_input(check: GradCheck) -> list[CheckResult]:
    """A kernel takes other branches when a gradient is not wanted."""
    if len(check.differentiable) < 2:
        return []
    return [
        check.checked.again(
            Variant(f"only {name}"), list(ALL_PATHS), run_on=partial(check.run_on, alone=name)
        )
        for name in check.request.wrt
    ]


def check_missing_cotangent(check: GradCheck) -> list[CheckResult]:
    request = check.request
    if len(request.outputs) < 2 or request.stated is not None or request.cotangents is not None:
        return []
    results = []
    for left_out in request.outputs[:MAX_OUTPUTS_LEFT_OUT]:
        case = replace(check.case, variant=Variant(f"without {left_out}"))
        rest = replace(request, outputs=[name for name in request.outputs if name != left_out])
        result = GradCheck(case, _where_it_passed(check), rest).checked.result
        result.outcomes = [replace(each, variant=case.variant.name) for each in result.outcomes]
        results.append(result)
    return results


def check_second_order(check: GradCheck) -> list[CheckResult]:
    """The gradient check again, with the gradient in the operator's place."""
    routes = _where_it_passed(check)
    runs = [check.checked.runs(path) for path in SECOND_ORDER_PATHS if path not in routes.off]
    right = next((run for run in runs if isinstance(run, Run)), None)
    if not has_double_gradient(check.case.op_type) or right is None:
        unverified = f"{BLOCKED}no gradient was verified"
        why = f"{check.case.name} has no double gradient" if runs else unverified
        return [CheckResult("grad2", [not_run(p, "unsupported", why) for p in SECOND_ORDER_PATHS])]
    case, first = _first_order_case(check, right), check.request
    request = GradRequest(
        wrt=[*first.wrt, *(f"cotangent of {name}" for name in first.outputs)],
        outputs=list(case.outputs.values),
        frozen=[name for name in case.operator_alone.inputs.values if name not in first.wrt],
        tolerance=first.tolerance,
        numeric_place=first.numeric_place,
        exhaustive=first.exhaustive,
    )
    result = GradCheck(case, routes.only(*SECOND_ORDER_PATHS), request).checked.result
    return [CheckResult("grad2", [o for o in result.outcomes if o.path in SECOND_ORDER_PATHS])]


def _first_order_case(check: GradCheck, right: Run) -> Case:
    case = check.case
    wrt = {gradient_label(name): name for name in check.request.wrt}
    cotangents = {f"cotangent of {name}": name for name in check.request.outputs}
    values = {
        name: as_dtype(check.cotangents[output], case.outputs.values[output].array.dtype)
        for name, output in cotangents.items()
    }
    members = {**case.inputs.members, **{name: name for name in cotangents}}
    return replace(
        case,
        inputs=Slots(members, {**case.inputs.values, **values}),
        outputs=Slots({name: name for name in wrt}, right.values),
        unchecked=frozenset(),
        first_order=FirstOrder(wrt, cotangents, case.outputs),
    )


def _where_it_passed(check: GradCheck) -> Routes:
    failing = {
        each.path: blocked_by("grad")
        for each in check.checked.result.outcomes
        if each.status in WRONG
    }
    return replace(check.routes, off={**check.routes.off, **failing})
