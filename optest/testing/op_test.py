"""`OpTest`: the class that a case derives from."""

import inspect
import unittest
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, nullcontext
from contextvars import ContextVar
from dataclasses import replace
from functools import cached_property
from types import MethodType
from typing import Any

import numpy as np

from optest.case import Case, as_list
from optest.engine import arguments
from optest.engine.checks.context import Outcome
from optest.engine.checks.requests import GradientRequest, OutputRequest, RefusalRequest, Request
from optest.engine.context import Announce
from optest.engine.plan import Plan, Switches
from optest.engine.run import run_checks
from optest.engine.sandboxed import SandboxedChecks, can_use_a_sandbox
from optest.engine.tolerance import GradientTolerance, OutputTolerance
from optest.records import Record
from optest.runtime.kernels import operator_names
from optest.runtime.places import place_name
from optest.runtime.state import preserved, seeded
from optest.runtime.validation import lacked_before, validated
from optest.settings import Settings
from optest.testing.running_test import RunningTest, node_id_of

__unittest = True  # unittest and pytest then leave this module out of tracebacks

_is_seeded = ContextVar("is_seeded", default=False)


class OpTest(unittest.TestCase):
    """Set `op_type`, `inputs`, `attrs` and `outputs`, then call a check. See docs/cases.md."""

    op_type: str
    inputs: Mapping[str, Any]
    attrs: Mapping[str, Any]
    outputs: Mapping[str, Any]
    python_api: Callable[..., Any] | str
    python_out_sig: Sequence[str]
    since: str = ""
    not_compared: Mapping[str, str] = {}

    def __init_subclass__(cls, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        set_up = inspect.getattr_static(cls, "setUpClass")
        is_empty = set_up is vars(unittest.TestCase)["setUpClass"]
        if not (is_empty or isinstance(set_up, _SeededClassSetUp)):
            cls.setUpClass = _SeededClassSetUp(cls)  # type: ignore[method-assign, assignment]

    @cached_property
    def rng(self) -> np.random.Generator:
        """Random numbers that depend on the test's id and `--optest-seed` alone."""
        return np.random.default_rng(self._running.seed_for("rng"))

    def check_output(self, *args: Any, **keywords: Any) -> None:
        """`check_output_with_place`, on the place of `--optest-place`."""
        self.check_output_with_place(self._running.settings.place, *args, **keywords)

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
        case = arguments.leave_unchecked(self._read_case(place), no_check_set)
        case = arguments.accounting_for_every_output(case, self.not_compared, no_check_set)
        request = OutputRequest(tolerance, equal_nan)
        self._check(case, request, switches)

    def check_output_customized(
        self, checker: Callable[[Any], object], custom_place: Any = None, **switches: Any
    ) -> None:
        """`check_output_with_place_customized`, on the place of `--optest-place`."""
        place = self._running.settings.place if custom_place is None else custom_place
        self.check_output_with_place_customized(checker, place, **switches)

    def check_output_with_place_customized(
        self, checker: Callable[[Any], object], place: Any, **switches: Any
    ) -> None:
        """Let `checker` judge the values of every path's outputs. See docs/cases.md."""
        case = arguments.accounting_for_every_output(self._read_case(place), self.not_compared)
        free = case.outputs.resolve(switches.pop("any_shape", None), "any_shape")
        request = OutputRequest(checker=arguments.by_name(checker, case), any_shape=free)
        self._check(case, request, switches)

    def check_grad(self, *args: Any, **keywords: Any) -> None:
        """`check_grad_with_place`, on the place of `--optest-place`."""
        self.check_grad_with_place(self._running.settings.place, *args, **keywords)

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
        case = self._read_case(place)
        wrt = arguments.differentiable(case.inputs, inputs_to_check, "inputs_to_check")
        request = GradientRequest(
            wrt,
            arguments.differentiable(case.outputs, output_names, "output_names"),
            arguments.frozen_inputs(case, no_grad_set, wrt),
            tolerance,
            stated=arguments.stated_gradients(case, user_defined_grads),
            cotangents=as_list(user_defined_grad_outputs) or None,
            uniform=user_defined_grads is not None and not callable(user_defined_grads),
            first_step=arguments.tolerance(numeric_grad_delta, "numeric_grad_delta"),
            numeric_place=place_name(numeric_place or "cpu"),
            exhaustive=self._running.settings.exhaustive,
        )
        self._check(case, request, {**switches, "in_place": in_place})

    def check_refusal(self, match: str = "", **switches: Any) -> None:
        """Every path must raise an error for these arguments. It needs no `self.outputs`."""
        if not hasattr(self, "outputs"):
            self.outputs = arguments.placeholder_outputs(self)
        request = RefusalRequest(arguments.pattern(match, "match"))
        self._check(self._read_case(self._running.settings.place), request, switches)

    def run(self, result: unittest.TestResult | None = None) -> unittest.TestResult | None:
        with self._around_test():
            self._is_under_a_runner = True
            return super().run(result)

    # What follows is for the plugin and for compat, and is not part of the public surface.

    _is_under_a_runner = False
    _settings_without_pytest = Settings()
    _switch_defaults: Mapping[str, Collection[str]] = {}  # see `Switches`

    @cached_property
    def _running(self) -> RunningTest:
        """The plugin sets this. The default serves plain unittest."""
        test_id = node_id_of(type(self), self._testMethodName)
        return RunningTest(test_id, self._settings_without_pytest)

    @contextmanager
    def _around_class_setup(self) -> Iterator[None]:
        with _seeded(self._running.class_seed()):
            yield

    @contextmanager
    def _around_test(self) -> Iterator[None]:
        with preserved(), _seeded(self._running.seed_for("test")):
            yield

    def _callTestMethod(self, method: Callable[[], None]) -> None:
        super()._callTestMethod(self._protected(method))  # type: ignore[misc]
        self._conclude()

    def _protected(self, method: Callable[[], None]) -> Callable[[], None]:
        """The suite's own cases are known to bear a fork, so `optest run` needs no worker."""
        running = self._running

        def work(_: None, crashes: Sequence[Record], announce: Announce) -> list[Record]:
            self._running = replace(
                running, crashes=crashes, announce=announce, leave_a_run=lambda: None
            )
            method()
            return self._running.records

        def in_a_sandbox() -> None:
            with closing(SandboxedChecks(work)) as sandbox:
                seconds, restart = running.settings.timeout / 2, running.restart_the_clock
                running.add(sandbox.run(None, seconds, before_an_attempt=restart).records)

        return in_a_sandbox if running.settings.shipped and self._can_use_a_sandbox else method

    @property
    def _can_use_a_sandbox(self) -> bool:
        """The debugger needs the tensors at hand."""
        return not self._running.is_debugged and can_use_a_sandbox(self._running.settings)

    def _conclude(self) -> None:
        self._running.conclude()

    def _read_case(self, place: Any) -> Case:
        case = arguments.read_case(self, place, self._running.next_check_seed())
        return validated(case, self.since)

    def _check(
        self,
        case: Case,
        request: Request | Outcome,
        given: Mapping[str, Any],
    ) -> None:
        """An outcome in the place of a request says why the case cannot be run."""
        test = self._running
        switches = Switches(given, self._switch_defaults)
        if not test.wants(operator_names(case.op_type, getattr(self, "python_api", None))):
            return
        if not self._is_under_a_runner:  # a script calls it, so each call stands alone
            test.failed.clear()
        plan = Plan(switches, test.settings, test.id, test.crashes, test.observe, request)
        if lacked := lacked_before(case, self.since):
            plan = replace(plan, request=Outcome.unsupported(lacked))
        records = self._run_engine(case, plan)
        test.leave_a_run()
        test.add(records)
        if not self._is_under_a_runner:
            test.conclude()

    def _run_engine(self, case: Case, plan: Plan) -> list[Record]:
        return run_checks(case, plan, self._running.announce)


class _SeededClassSetUp:
    """A `setUpClass` that gets under unittest the seed that the plugin gives it under pytest."""

    def __init__(self, owner: type[OpTest]) -> None:
        self.owner, self.own = owner, vars(owner).get("setUpClass")

    def __get__(self, _: object, cls: type[OpTest]) -> Callable[[], None]:
        set_up = self.own.__get__(None, cls) if self.own else super(self.owner, cls).setUpClass

        def set_up_seeded(cls: type[OpTest]) -> None:
            case = object.__new__(cls)
            case._testMethodName = "setUpClass"
            with nullcontext() if _is_seeded.get() else case._around_class_setup():
                set_up()

        return MethodType(set_up_seeded, cls)


@contextmanager
def _seeded(seed: int) -> Iterator[None]:
    token = _is_seeded.set(True)
    try:
        with seeded(seed):
            yield
    finally:
        _is_seeded.reset(token)
