"""The engine's checks with Paddle's tolerances, and Paddle's verdict where the two differ."""

from dataclasses import dataclass, replace
from functools import cache

from optest.case import Case, Value, Values
from optest.checks import output
from optest.checks.across_paths import Run
from optest.checks.again import Checked
from optest.checks.further import AFTER_GRAD, AFTER_OUTPUT, further_checks
from optest.checks.grad import GradCheck, GradRequest
from optest.checks.inplace import check_buffer_reuse
from optest.checks.meta import check_meta
from optest.checks.oracle import widen
from optest.checks.outcome import CheckResult
from optest.checks.routes import Routes
from optest.checks.switches import Switches
from optest.compat.leniency import PaddleGradientTolerance, soften
from optest.dtypes import FLOAT32, FLOAT64, DType, as_double, coarsest
from optest.lists import Lists
from optest.lists.tables import as_tuple
from optest.records import CheckName
from optest.runtime.kernels import principal_dtype
from optest.tolerance import GradientTolerance, OutputTolerance

# The least that Paddle's harness allows, whatever the test asks for: (atol, rtol).
OUTPUT_FLOORS = {"float16": (1e-3, 1e-3), "bfloat16": (3e-2, 1e-2)}
DEFAULT_OUTPUT_FLOOR = (0.0, 1e-5)


@dataclass(frozen=True)
class PaddleChecks:
    case: Case
    routes: Routes
    switches: Switches
    lists: Lists

    @property
    def dtype(self) -> DType:
        return coarsest([principal_dtype(self.case)])

    def output(self, atol: float, rtol: float, equal_nan: bool) -> list[CheckResult]:
        case, routes = self.case, self.routes
        stated = [case.outputs.values[name].array.dtype for name in case.checked_outputs]
        half = coarsest([self.dtype, *stated]).name
        if principal_dtype(case) == FLOAT64 and not self.is_loosened("output"):
            atol = 0  # it overrides the test's own
        least_atol, least_rtol = OUTPUT_FLOORS.get(half, DEFAULT_OUTPUT_FLOOR)
        tolerance = OutputTolerance(max(atol, least_atol), max(rtol, least_rtol))
        runs = output.forward_runs(case, routes)

        def against(expected: Values) -> Checked:
            restated = replace(case, outputs=case.outputs.with_values(expected))
            return output.check_output(restated, routes, runs, tolerance, equal_nan)

        def against_float32() -> list[CheckResult]:
            wide = output.forward_runs(widen(case, FLOAT32), routes)("legacy")
            return [against(wide.values if isinstance(wide, Run) else {}).result]

        def integers_as_floats() -> list[CheckResult]:
            return [against(_as_floats(case.outputs.values)).result]

        checked = against({})
        if half in OUTPUT_FLOORS and (case.op_type, half) not in self.lists.stated_half:
            plain = soften(checked.result, against_float32, "ignored expected values")
        else:
            plain = soften(checked.result, integers_as_floats, "inexact integers")
        return [plain, *self.after_output(checked)]

    def after_output(self, checked: Checked) -> list[CheckResult]:
        """Paddle's harness looks at declared shapes and reused buffers on the legacy path alone."""
        results = further_checks(AFTER_OUTPUT, checked, self.switches)
        legacy = replace(checked, routes=self.routes.only("legacy"))
        for switch, check in (
            ("check_meta", check_meta),
            ("check_inplace_pass", check_buffer_reuse),
        ):
            if switch not in self.switches.given:
                results += [
                    replace(each, outcomes=[o for o in each.outcomes if o.path == "legacy"])
                    for each in check(legacy)
                ]
        return list(map(soften, results))

    def grad(
        self, request: GradRequest, rtol: float, atol: float, delta: float
    ) -> list[CheckResult]:
        if self.dtype == FLOAT64 and not self.is_loosened("grad"):
            rtol, delta = 1e-7, 1e-5  # it overrides the test's own
        rtol = max(rtol, GradientTolerance().relative(self.dtype))
        theirs = PaddleGradientTolerance(rtol, small=1e-10 if rtol <= 1e-6 else 1e-3)
        if self.dtype.name == "bfloat16":
            theirs = replace(theirs, atol=max(atol, 1e-2))

        def results(request: GradRequest) -> list[CheckResult]:
            check = GradCheck(self.case, self.routes, request)
            return [check.checked.result, *further_checks(AFTER_GRAD, check, self.switches)]

        lenient = cache(
            lambda: results(replace(request, tolerance=theirs, uniform=True, first_step=delta))
        )
        has_own_values = request.stated is not None or request.cotangents is not None
        finding = "gradient under the tolerance" if has_own_values else "random cotangent"
        strict = results(replace(request, tolerance=GradientTolerance(rtol)))
        return [soften(result, lenient, finding) for result in strict]

    def is_loosened(self, check: CheckName) -> bool:
        return any(
            waiver.rule == "tolerance"
            and waiver.check in (None, check)
            and self.case.op_type in as_tuple(waiver.op)
            for waiver in self.lists.waivers or ()
        )


def _as_floats(values: Values) -> Values:
    return {name: Value(as_double(value.array), value.lod) for name, value in values.items()}
