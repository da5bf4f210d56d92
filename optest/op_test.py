"""`OpTest`: the class that a case derives from."""

import unittest
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from optest import arguments
from optest.case import Case, as_list
from optest.checks import output
from optest.checks.further import AFTER_GRAD, AFTER_OUTPUT, further_checks
from optest.checks.grad import GradCheck, GradRequest
from optest.checks.outcome import CheckResult, on_no_path
from optest.checks.recording import record, subject_of
from optest.checks.routes import Routes, after_output_check, choose_routes
from optest.checks.switches import Switches
from optest.errors import CaseError
from optest.runtime.places import place_name
from optest.runtime.state import preserved, seeded
from optest.runtime.validation import lacked_before, require_well_formed, unknown_names
from optest.tolerance import GradientTolerance, OutputTolerance
from optest.trial import Trial

__unittest = True  # unittest and pytest then leave this module out of tracebacks

Judge = Callable[[Case, Routes, Switches], list[CheckResult]]


class OpTest(unittest.TestCase):
    """Set `op_type`, `inputs`, `attrs` and `outputs`, then call a check. See docs/cases.md."""

    op_type: str
    inputs: Mapping[str, Any]
    attrs: Mapping[str, Any]
    outputs: Mapping[str, Any]
    python_api: Callable[..., Any] | str
    python_out_sig: Sequence[str]
    since: str = ""

    @cached_property
    def rng(self) -> np.random.Generator:
        """Random numbers that depend on the test's id and `--optest-seed` alone."""
        return np.random.default_rng(self._trial.seed_for("rng"))

    def check_output(self, *args: Any, **keywords: Any) -> None:
        """`check_output_with_place`, on the place of `--optest-place`."""
        self.check_output_with_place(self._trial.settings.place, *args, **keywords)

    def check_output_with_place(
        self,
        place: Any,
        atol: float | None = None,
        rtol: float | None = None,
        no_check_set: Any = None,
        equal_nan: bool = False,
        **switches: Any,
    ) -> None:
        """Compare every path's outputs with `self.outputs`."""
        tolerance = OutputTolerance(
            arguments.tolerance(atol, "atol"), arguments.tolerance(rtol, "rtol")
        )

        def judge(case: Case, routes: Routes, switches: Switches) -> list[CheckResult]:
            case = arguments.leave_unchecked(case, no_check_set)
            runs = output.forward_runs(case, routes)
            checked = output.check_output(case, routes, runs, tolerance, equal_nan)
            return [checked.result, *further_checks(AFTER_OUTPUT, checked, switches)]

        self._check(place, switches, judge)

    def check_output_customized(
        self, checker: Callable[[Any], object], custom_place: Any = None, **switches: Any
    ) -> None:
        """`check_output_with_place_customized`, on the place of `--optest-place`."""
        place = self._trial.settings.place if custom_place is None else custom_place
        self.check_output_with_place_customized(checker, place, **switches)

    def check_output_with_place_customized(
        self, checker: Callable[[Any], object], place: Any, **switches: Any
    ) -> None:
        """Hand every path's outputs to `checker`, which raises or returns False to object."""

        def judge(case: Case, routes: Routes, switches: Switches) -> list[CheckResult]:
            checked = output.check_output_customized(
                case,
                routes,
                lambda values: checker(arguments.NamedArrays(values, case.outputs.values)),
            )
            return [checked.result, *further_checks(AFTER_OUTPUT, checked, switches)]

        self._check(place, switches, judge)

    def check_grad(self, *args: Any, **keywords: Any) -> None:
        """`check_grad_with_place`, on the place of `--optest-place`."""
        self.check_grad_with_place(self._trial.settings.place, *args, **keywords)

    def check_grad_with_place(
        self,
        place: Any,
        inputs_to_check: Any,
        output_names: Any,
        no_grad_set: Any = None,
        numeric_grad_delta: float | None = None,
        in_place: bool = False,
        max_relative_error: float | None = None,
        user_defined_grads: Any = None,
        user_defined_grad_outputs: Any = None,
        *,
        numeric_place: Any = "cpu",
        atol: float | None = None,
        **switches: Any,
    ) -> None:
        """Compare every path's gradients with differences, or with `user_defined_grads`."""
        tolerance = GradientTolerance(
            arguments.tolerance(max_relative_error, "max_relative_error", below=1),
            arguments.tolerance(atol, "atol") or 0.0,
        )

        def judge(case: Case, routes: Routes, switches: Switches) -> list[CheckResult]:
            wrt = arguments.differentiable(case.inputs, inputs_to_check, "inputs_to_check")
            request = GradRequest(
                wrt,
                arguments.differentiable(case.outputs, output_names, "output_names"),
                arguments.frozen_inputs(case, no_grad_set, wrt),
                tolerance,
                stated=arguments.stated_gradients(case, user_defined_grads),
                cotangents=as_list(user_defined_grad_outputs) or None,
                uniform=user_defined_grads is not None and not callable(user_defined_grads),
                first_step=arguments.tolerance(numeric_grad_delta, "numeric_grad_delta"),
                numeric_place=place_name(numeric_place or "cpu"),
                exhaustive=self._trial.settings.exhaustive,
            )
            check = GradCheck(case, after_output_check(routes, self._trial.last_call), request)
            return [check.checked.result, *further_checks(AFTER_GRAD, check, switches)]

        self._check(place, {**switches, "in_place": in_place}, judge)

    def run(self, result: unittest.TestResult | None = None) -> unittest.TestResult | None:
        with self._around_test():
            self._is_running = True
            return super().run(result)

    # What follows is for the plugin and for compat, and is not part of the public surface.

    _is_running = False
    _off_by_default: Collection[str] = ()

    @cached_property
    def _trial(self) -> Trial:
        """The plugin sets this. The default serves plain unittest."""
        module = type(self).__module__.rpartition(".")[2]
        return Trial(f"{module}.py::{type(self).__name__}::{self._testMethodName}")

    def _around_class_setup(self) -> AbstractContextManager[None]:
        return seeded(self._trial.class_seed())

    @contextmanager
    def _around_test(self) -> Iterator[None]:
        with preserved(), seeded(self._trial.seed_for("test")):
            yield

    def _callTestMethod(self, method: Callable[[], None]) -> None:
        super()._callTestMethod(method)  # type: ignore[misc]
        self._conclude()

    def _conclude(self) -> None:
        self._trial.conclude()

    def _read_case(self, place: Any) -> Case:
        case = arguments.read_case(self, place, self._trial.next_check_seed())
        if lacked_before(case, self.since):
            return case
        if mistakes := unknown_names(case):
            raise CaseError("\n".join(mistake.text for mistake in mistakes))
        require_well_formed(case)
        return case

    def _check(self, place: Any, keywords: Mapping[str, Any], judge: Judge) -> None:
        switches = Switches(keywords, self._off_by_default)
        if not self._is_running:  # a script calls it, so each call stands alone
            self._trial.failures.clear()
        with preserved():
            case = self._read_case(place)
            subject = subject_of(self._trial, case)
            routes = choose_routes(self._trial, subject, switches.paths_off())
            lacked = lacked_before(case, self.since)
            results = (
                [on_no_path("unsupported", lacked)] if lacked else judge(case, routes, switches)
            )
            self._trial.announce(None, False)
            record(
                self._trial, subject, routes, [*results, switches.not_acted_on(results[0].check)]
            )
        if not self._is_running:
            self._trial.conclude()
