"""The engine's checks with Paddle's tolerances, and Paddle's verdict where the two differ."""

from dataclasses import dataclass, replace
from functools import partial

from optest.case import Case
from optest.checks import output
from optest.checks.across_paths import Run
from optest.checks.grad import GradRequest, check_grad
from optest.checks.oracle import widen
from optest.checks.outcome import CheckResult
from optest.checks.routes import Routes
from optest.compat.leniency import PaddleGradientTolerance, soften
from optest.dtypes import FLOAT32, DType, coarsest, precision
from optest.lists import Lists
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
    lists: Lists

    @property
    def dtype(self) -> DType:
        return coarsest([principal_dtype(self.case)])

    def output(self, atol: float, rtol: float, equal_nan: bool) -> CheckResult:
        case = self.case
        half = coarsest(
            [self.dtype, *(case.outputs.values[n].array.dtype for n in case.checked_outputs)]
        )
        least_atol, least_rtol = OUTPUT_FLOORS.get(half.name, DEFAULT_OUTPUT_FLOOR)
        tolerance = OutputTolerance(max(atol, least_atol), max(rtol, least_rtol))
        runs = output.forward_runs(case)
        check = partial(
            output.check_output,
            routes=self.routes,
            runs=runs,
            equal_nan=equal_nan,
            tolerance=tolerance,
        )

        def against_float32() -> CheckResult:
            wide = output.forward_runs(widen(case, FLOAT32))("legacy")
            outputs = wide.values if isinstance(wide, Run) else {}
            return check(replace(case, outputs=case.outputs.with_values(outputs)))

        ignores_stated = half.name in OUTPUT_FLOORS
        ignores_stated &= (case.op_type, half.name) not in self.lists.stated_half
        retry = against_float32 if ignores_stated else None
        return soften(check(case), retry, "ignored expected values")

    def grad(self, request: GradRequest, rtol: float, atol: float, delta: float) -> CheckResult:
        is_float64 = precision(self.dtype) == "float64" and self.dtype.kind == "f"
        if is_float64 and not self.is_loosened("grad"):
            rtol, delta = 1e-7, 1e-5  # it overrides the test's own
        rtol = max(rtol, GradientTolerance().relative(self.dtype))
        strict = replace(request, tolerance=GradientTolerance(rtol))
        theirs = PaddleGradientTolerance(rtol, small=1e-10 if rtol <= 1e-6 else 1e-3)
        if self.dtype.name == "bfloat16":
            theirs = replace(theirs, atol=max(atol, 1e-2))
        lenient = replace(request, tolerance=theirs, uniform=True, first_step=delta)
        has_own_values = request.stated is not None or request.cotangents is not None
        return soften(
            check_grad(self.case, self.routes, strict),
            lambda: check_grad(self.case, self.routes, lenient),
            "gradient under the tolerance" if has_own_values else "random cotangent",
        )

    def is_loosened(self, check: CheckName) -> bool:
        return any(
            (waiver.op, waiver.rule) == (self.case.op_type, "tolerance")
            and waiver.check in (None, check)
            for waiver in self.lists.waivers or ()
        )
