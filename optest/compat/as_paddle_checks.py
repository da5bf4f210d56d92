"""Read and check a case as Paddle's harness does, on optest's engine."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from optest.case import Case, Value, Values, names_among
from optest.compat.findings import with_paddles_verdicts
from optest.defects import Lists
from optest.defects.entries import as_tuple
from optest.dtypes import FLOAT32, FLOAT64, Array, as_double, coarsest, is_inexact
from optest.engine.checks.requests import GradientRequest, OutputRequest
from optest.engine.plan import Plan, Switches, further_switches
from optest.engine.tolerance import (
    UNMEASURABLE,
    Conditioning,
    GradientScales,
    GradientTolerance,
    OutputTolerance,
)
from optest.records import Record
from optest.runtime.definitions import definition, kernel_signature
from optest.runtime.facts import OperatorFacts
from optest.runtime.kernels import principal_dtype

Compare = Callable[[Case, Plan], list[Record]]  # `run_without_lists`

# The least that Paddle's harness allows, whatever the test asks for: (atol, rtol).
OUTPUT_FLOORS = {"float16": (1e-3, 1e-3), "bfloat16": (3e-2, 1e-2)}
DEFAULT_OUTPUT_FLOOR = (0.0, 1e-5)
# It looks at declared shapes and reused buffers after an output check, on this path alone.
ITS_STATIC_PATH = "legacy"
AFTER_OUTPUT = dict.fromkeys(("check_meta", "check_inplace_pass"), (ITS_STATIC_PATH,))
AFTER_OUTPUT["check_symbol_infer"] = ("pir",)


@dataclass(frozen=True)
class InPlaceRequest(OutputRequest):
    """The outputs with the in-place pass against those without it. Stated ones play no part."""


def read_as_paddle_does(case: Case, public_api: Callable[..., Any] | None) -> Case:
    """What the operator does not have is left out. It decomposes `public_python_api`."""
    if known := definition(case.op_type):
        case = replace(
            case,
            inputs=case.inputs.only(s for s in case.inputs.members if s in known.inputs),
            outputs=case.outputs.only(s for s in case.outputs.members if s in known.outputs),
        )
        # With no kernel signature it has no order to call `python_api` in, and never does.
        if case.api is None or kernel_signature(case) is None:
            return replace(case, api=None)
        returns = case.api.returns if names_among(case.outputs, case.api.returns) else None
        case = replace(case, api=replace(case.api, returns=returns, in_tree=True))
    if case.api and public_api:
        return replace(case, prim_api=replace(case.api, function=public_api))
    return case


def check(case: Case, plan: Plan, compare: Compare) -> list[Record]:
    """The plan has the test's own tolerances, which Paddle's harness may override."""
    if isinstance(plan.request, GradientRequest):
        return _check_gradient(case, plan, plan.request, compare)
    if not isinstance(plan.request, OutputRequest):  # a refusal, which Paddle's harness has not
        return compare(case, plan)
    if isinstance(plan.request, InPlaceRequest):
        return _check_in_place(case, plan, plan.request, compare)
    if plan.request.checker:
        return list(with_paddles_verdicts(compare(case, without_further_checks(plan))))
    return _check_output(case, plan, plan.request, compare)


def without_further_checks(plan: Plan) -> Plan:
    further = set(further_switches()) - {"check_prim_pir"}  # which is also a path's switch
    given = {name: value for name, value in plan.switches.given.items() if name not in further}
    return replace(plan, switches=replace(plan.switches, given=given))


def only_on(plan: Plan, *paths: str) -> Plan:
    """The plain check alone, whatever the test's switches say."""
    switches = Switches(defaults=dict.fromkeys(further_switches(), ()))
    return replace(plan, switches=switches, settings=replace(plan.settings, paths=paths))


def _check_in_place(
    case: Case, plan: Plan, request: OutputRequest, compare: Compare
) -> list[Record]:
    first: dict[str, Value] = {}  # the plain runs come before those with the pass

    def same_as_at_first(outputs: Values) -> None:
        for name, value in outputs.items():
            got, expected = value.array, first.setdefault(name, value).array
            if is_inexact(got.dtype):
                got, expected = as_double(got), as_double(expected)
            message = f"{name} differs from the run without the in-place pass"
            assert got.shape == expected.shape, message
            assert np.allclose(got, expected, 0, request.tolerance.atol or 0, True), message

    checked = compare(case, replace(plan, request=OutputRequest(checker=same_as_at_first)))
    records = list(with_paddles_verdicts(checked))
    # A plain run shows nothing about the pass, so it counts only if the operator cannot run at all.
    return [each for each in records if each.check == "inplace"] if first else records


def _check_output(case: Case, plan: Plan, request: OutputRequest, compare: Compare) -> list[Record]:
    dtype, own = principal_dtype(case), request.tolerance
    stated = [case.outputs.values[name].array.dtype for name in case.checked_outputs]
    half = coarsest([dtype, *stated]).name
    least_atol, least_rtol = OUTPUT_FLOORS.get(half, DEFAULT_OUTPUT_FLOOR)
    is_strict = dtype == FLOAT64 and not is_loosened(case.op_type, plan.settings.lists, "output")
    atol = 0 if is_strict else own.atol
    tolerance = OutputTolerance(max(atol or 0, least_atol), max(own.rtol or 0, least_rtol))
    plan = replace(plan, request=replace(request, tolerance=tolerance))

    def against(expected: Values) -> list[Record]:
        restated = replace(case, outputs=case.outputs.with_values(expected))
        return compare(restated, without_further_checks(plan))

    def against_float32() -> list[Record]:
        outputs: dict[str, Value] = {}
        taking = replace(plan, request=OutputRequest(checker=outputs.update))
        compare(OperatorFacts.widen(case, FLOAT32), only_on(taking, ITS_STATIC_PATH))
        return against(outputs)

    def against_floats() -> list[Record]:
        values = case.outputs.values
        return against({name: Value(as_double(v.array), v.lod) for name, v in values.items()})

    switches = replace(plan.switches, defaults={**plan.switches.defaults, **AFTER_OUTPUT})
    records = compare(case, replace(plan, switches=switches))
    if half in OUTPUT_FLOORS and (case.op_type, half) not in plan.settings.lists.stated_half:
        return list(with_paddles_verdicts(records, against_float32, "ignored expected values"))
    return list(with_paddles_verdicts(records, against_floats, "inexact integers"))


@dataclass(frozen=True)
class PaddleGradientTolerance(GradientTolerance):
    """Below `small`, Paddle's harness takes the relative tolerance as an absolute one."""

    small: float = 1e-3

    def allowed(
        self, gradient: Array, rtol: float, scales: GradientScales, measured: Conditioning
    ) -> Array:
        size = np.abs(as_double(gradient))
        theirs = self.atol + rtol * np.where(size < self.small, 1.0, size)
        return np.asarray(np.fmax(theirs, super().allowed(gradient, rtol, scales, UNMEASURABLE)))


def _check_gradient(
    case: Case, plan: Plan, request: GradientRequest, compare: Compare
) -> list[Record]:
    dtype = coarsest([principal_dtype(case)])
    rtol, step = request.tolerance.rtol or 0, request.first_step
    if dtype == FLOAT64 and not is_loosened(case.op_type, plan.settings.lists, "grad"):
        rtol, step = 1e-7, 1e-5
    rtol = max(rtol, GradientTolerance().relative(dtype))
    atol = max(request.tolerance.atol, 1e-2) if dtype.name == "bfloat16" else 0.0
    theirs = PaddleGradientTolerance(
        rtol, atol, judges_kinks=False, small=1e-10 if rtol <= 1e-6 else 1e-3
    )
    strict = replace(request, tolerance=GradientTolerance(rtol), first_step=None)
    lenient = replace(request, tolerance=theirs, uniform=True, first_step=step)
    has_own_values = request.stated is not None or request.cotangents is not None
    return list(
        with_paddles_verdicts(
            compare(case, replace(plan, request=strict)),
            lambda: compare(case, replace(plan, request=lenient)),
            "gradient under the tolerance" if has_own_values else "random cotangent",
        )
    )


def is_loosened(op_type: str, lists: Lists, check_name: str) -> bool:
    return any(
        waiver.rule == "tolerance"
        and waiver.check in (None, check_name)
        and op_type in as_tuple(waiver.op)
        for waiver in lists.waivers or ()
    )
