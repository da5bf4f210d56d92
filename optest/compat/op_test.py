"""`OpTest` with the signatures and defaults of Paddle's in-tree harness."""

import pkgutil
import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import cached_property, partial
from typing import Any
from unittest import SkipTest

import numpy as np

from optest.case import Api, Case, Values, as_list, names_among, parse_value
from optest.compat import as_paddle_checks, own_gradients
from optest.compat.as_paddle_checks import InPlaceRequest, is_loosened, only_on, read_as_paddle_does
from optest.compat.findings import all_as_findings, as_caught, as_finding
from optest.compat.own_assertions import recording_assertions
from optest.compat.places import places_of
from optest.dtypes import BFLOAT16, FLOAT32, Array, DType, as_double, paddle_name, to_bits
from optest.engine import arguments
from optest.engine.checks.context import Outcome
from optest.engine.checks.requests import GradientRequest, OutputRequest, Request
from optest.engine.compare import compare_bits
from optest.engine.paths.static import LegacyRunner
from optest.engine.plan import Plan, further_switches
from optest.engine.run import run_without_lists, with_lists
from optest.engine.tolerance import GradientTolerance, OutputTolerance
from optest.errors import CaseError, CheckFailed, NotSupported
from optest.records import Problem, Record, gradient_label
from optest.runtime.kernels import principal_dtype, registered_name
from optest.runtime.places import place_name, to_place
from optest.runtime.state import preserved
from optest.runtime.tensors import to_dense
from optest.runtime.validation import unknown_names
from optest.settings import Settings
from optest.testing import op_test

__unittest = True

NUMPY_SEED, PYTHON_SEED = 123, 124  # many of Paddle's tests pass only on the data that these give
NO_XPU_OP_TEST = (
    "optest does not support XPUOpTest, which builds its programs with the internals of Paddle's "
    "harness. Run this test with Paddle's op_test.py, or derive it from OpTest and use "
    "--optest-place xpu."
)


class OpTest(op_test.OpTest):
    dtype: Any = None
    # Tests read these, and count on the harness to have set them.
    check_prim = check_prim_pir = check_pir_onednn = is_calc_ref = False
    _switch_defaults = dict.fromkeys(("check_pir", *further_switches()), ())
    _settings_without_pytest = Settings(compat=True)

    @classmethod
    def setUpClass(cls) -> None:
        cls.outputs = dict(getattr(cls, "outputs", {}))

    def check_output(
        self, atol: float = 1e-5, rtol: float = 1e-5, *args: Any, **keywords: Any
    ) -> None:
        for place in self._get_places():
            self.check_output_with_place(place, atol, rtol, *args, **keywords)

    def check_output_with_place(
        self,
        place: Any,
        atol: float | None = 0,
        rtol: float | None = 0,
        no_check_set: Any = None,
        equal_nan: bool = False,
        check_dygraph: bool = True,
        **switches: Any,
    ) -> None:
        case = self._read_case(place)
        case = arguments.leave_unchecked(case, names_among(case.outputs, no_check_set))
        request: OutputRequest | Outcome = OutputRequest(OutputTolerance(atol, rtol), equal_nan)
        if not case.checked_outputs:
            request = Outcome.off("the test leaves no output to compare")
        self._check(case, request, {"check_dygraph": check_dygraph, **switches})

    def check_output_customized(
        self, checker: Callable[[Any], object], custom_place: Any = None, **switches: Any
    ) -> None:
        for place in [*self._get_places(), *as_list(custom_place)]:
            self.check_output_with_place_customized(checker, place, **switches)

    def check_output_with_place_customized(
        self, checker: Callable[[Any], object], place: Any, **switches: Any
    ) -> None:
        accepted: list[Values] = []

        def shortest_first(values: Values) -> None:
            if not any(_same_bits(values, earlier) for earlier in accepted):  # checkers are slow
                arrays = [to_bits(value.array).copy() for value in values.values()]
                checker(sorted(arrays, key=lambda array: array.shape[:1]))
                accepted.append(values)

        request = OutputRequest(checker=shortest_first)
        self._check(self._read_case(place), request, {"check_dygraph": False, **switches})

    def check_grad(self, *args: Any, **keywords: Any) -> None:
        for place in self._get_places():
            self.check_grad_with_place(place, *args, **keywords)

    def check_grad_with_place(
        self,
        place: Any,
        inputs_to_check: Any,
        output_names: Any,
        no_grad_set: Any = None,
        numeric_grad_delta: float | None = 0.005,
        in_place: bool = False,
        max_relative_error: float | None = 0.005,
        user_defined_grads: Any = None,
        user_defined_grad_outputs: Any = None,
        check_dygraph: bool = True,
        *,
        numeric_place: Any = None,
        atol: float | None = 1e-5,
        **switches: Any,
    ) -> None:
        case = self._read_case(place)
        request = _gradient_request(
            case, inputs_to_check, output_names, no_grad_set, user_defined_grad_outputs
        )
        stated = as_list(user_defined_grads)[: len(request.wrt)] or None
        request = replace(
            request,
            wrt=request.wrt[: len(stated or request.wrt)],
            tolerance=GradientTolerance(max_relative_error, atol or 0),
            stated=stated,
            uniform=stated is not None,
            first_step=numeric_grad_delta,
            numeric_place=place_name(numeric_place or "cpu"),
            exhaustive=self._running.settings.exhaustive,
        )
        self._check(
            case, request, switches | {"check_dygraph": check_dygraph, "in_place": in_place}
        )

    def check_inplace_output_with_place(
        self, place: Any, no_check_set: Any = None, inplace_atol: float | None = None
    ) -> None:
        case = self._read_case(place)
        case = arguments.leave_unchecked(case, names_among(case.outputs, no_check_set))
        # Paddle 3 has an in-place pass only for PIR.
        switches = {"check_inplace_pass": True, "check_pir": True, "check_prim_pir": False}
        request = InPlaceRequest(OutputTolerance(inplace_atol))
        self._check(case, request, {**switches, "check_dygraph": False})

    def infer_dtype_from_inputs_outputs(self, inputs: Any, outputs: Any) -> None:
        if (dtype := own_gradients.leading_dtype(inputs, "inputs")) is not None:
            self.dtype = dtype
        if (dtype := own_gradients.leading_dtype(outputs, "outputs")) is not None:
            self.output_dtype = dtype

    def _get_gradient(
        self,
        input_to_check: Any,
        place: Any,
        output_names: Any,
        no_grad_set: Any,
        user_defined_grad_outputs: Any = None,
        parallel: bool = False,
        check_cinn: bool = False,
    ) -> list[Array]:
        """The legacy path's gradients. Nothing is compared here."""
        case = self._read_case(place)
        if not self.is_bfloat16_op():  # `_assert_is_close` goes by the dtype
            self.infer_dtype_from_inputs_outputs(self.inputs, self.outputs)
        request = _gradient_request(
            case, input_to_check, output_names, no_grad_set, user_defined_grad_outputs
        )
        try:
            return own_gradients.legacy_gradients(case, replace(request, uniform=True))
        except NotSupported as answer:
            raise SkipTest(f"there is no gradient to compare: {answer}") from None

    def _assert_is_close(
        self,
        numeric_grads: Any,
        analytic_grads: Any,
        names: Any,
        max_relative_error: float,
        msg_prefix: str,
        atol: float = 1e-5,
    ) -> None:
        """The first gradients are the expected ones."""
        counts = len(numeric_grads), len(analytic_grads)
        if not any(np.size(each) for each in (*numeric_grads, *analytic_grads)):
            raise CaseError("there is nothing to compare: _assert_is_close got no gradients")
        self.assertEqual(*counts, f"{msg_prefix}: the numbers of gradients differ")
        labels = dict(enumerate(as_list(names)))
        for index, pair in enumerate(zip(numeric_grads, analytic_grads, strict=True)):
            expected, got = (as_double(parse_value(each, "a gradient").array) for each in pair)
            allowed = self._allowed_error(expected, max_relative_error, atol)
            if difference := own_gradients.difference(got, expected, allowed):
                self.fail(f"{msg_prefix}: the gradient of {labels.get(index, index)} {difference}")
            allowed = own_gradients.allowed_by_size(expected, max_relative_error, self._precision)
            if difference := own_gradients.difference(got, expected, allowed):
                self._add_finding(str(labels.get(index, index)), difference)

    @property
    def _precision(self) -> DType:
        if self.is_bfloat16_op():
            return BFLOAT16
        return np.dtype(self.dtype) if self.dtype in (np.float16, np.float64) else FLOAT32

    def _add_finding(self, name: str, difference: str) -> None:
        """Of a gradient that only Paddle's absolute tolerance lets through."""
        test, op_type = self._running, getattr(self, "op_type", "")
        subject = Record(
            test=test.id,
            op=op_type,
            kernel=op_type and registered_name(op_type),
            check="grad",
            path="legacy",
            place=place_name(self._get_places()[-1]),
            dtype=self._precision.name,
            variant="",
            status="failed",
            gating=test.settings.strict,
            reason="",
        )
        problem = Problem("values", gradient_label(name), f"it {difference}")
        test.add([as_finding(subject, [problem], "gradient under the tolerance")])

    def _allowed_error(self, expected: Array, rtol: float, atol: float) -> Array:
        if self.is_bfloat16_op():
            return np.asarray(atol + rtol * np.abs(expected))
        is_listed = is_loosened(getattr(self, "op_type", ""), self._running.settings.lists, "grad")
        is_strict = self.dtype == np.float64 and not is_listed
        return rtol * own_gradients.error_scale(expected, is_strict)

    def calc_output(self, place: Any) -> list[Any]:
        return self._calc_output(place)[0]

    def _calc_output(self, place: Any, **_: Any) -> tuple[list[Any], list[str]]:
        """The legacy path's output tensors, and their names."""
        with preserved():
            case = self._read_case(place)
            outputs = LegacyRunner(translates=False).forward(case).outputs
            return [to_dense(value, case.place) for value in outputs.values()], list(outputs)

    def _get_places(self) -> list[Any]:
        return list(map(to_place, places_of(self, self._running.settings)))

    def is_bfloat16_op(self) -> bool:
        return self._is_of_dtype(np.uint16, "bfloat16")

    def is_float16_op(self) -> bool:
        return self._is_of_dtype(np.float16, "float16")

    def is_mkldnn_op(self) -> bool:
        attrs = getattr(self, "attrs", None) or {}
        return any(
            getattr(self, key, False) or attrs.get(key) for key in ("use_mkldnn", "use_onednn")
        )

    is_onednn_op = is_mkldnn_op

    @staticmethod
    def np_dtype_to_base_dtype(input: Any) -> Any:
        return input

    np_dtype_to_fluid_dtype = np_dtype_to_base_dtype

    def _check_grad_helper(self) -> None:
        """Paddle's tests call this to have `dtype` worked out from the inputs."""
        if self.dtype is None:
            self.dtype = np.dtype(paddle_name(principal_dtype(self._read_case("cpu"))))

    def _is_of_dtype(self, dtype: type, name: str) -> bool:
        attrs = getattr(self, "attrs", None) or {}
        said = [self.dtype, getattr(self, "output_dtype", None)]
        said += [getattr(self, "mkldnn_data_type", None), attrs.get("mkldnn_data_type")]
        return any(each is not None and each in (dtype, name) for each in said)

    @cached_property
    def _own_assertions(self) -> set[str]:
        return set()

    @contextmanager
    def _around_class_setup(self) -> Iterator[None]:
        offset = self._running.settings.seed
        with super()._around_class_setup():
            np.random.seed((NUMPY_SEED + offset) % 2**32)
            random.seed(PYTHON_SEED + offset)
            yield

    @contextmanager
    def _around_test(self) -> Iterator[None]:
        """Paddle's mode is not put back: the rest of the file may count on what a test leaves."""
        with self._around_class_setup(), recording_assertions(self, self._own_assertions):
            yield

    def _callSetUp(self) -> None:
        if any(cls.__name__ == "XPUOpTest" for cls in type(self).__mro__):
            raise CaseError(NO_XPU_OP_TEST)
        super()._callSetUp()  # type: ignore[misc]

    def _conclude(self) -> None:
        test = self._running
        caught_by_the_test = test.failed and self._outcome.success  # type: ignore[attr-defined]
        if caught_by_the_test:
            expected = any("raises" in name.lower() for name in self._own_assertions)
            test.records[:] = [
                as_caught(record, expected, test.settings.strict) for record in test.records
            ]
            if expected or not test.settings.strict:
                test.failed.clear()
        if test.failed or not self._own_assertions:
            test.conclude()

    def _read_case(self, place: Any) -> Case:
        case = arguments.read_case(self, place, self._running.next_check_seed())
        self._mistakes = unknown_names(case)
        return read_as_paddle_does(case, arguments.plain_function(self, "public_python_api"))

    def _check(self, case: Case, request: Request | Outcome, given: Mapping[str, Any]) -> None:
        switches = dict(given)
        if getattr(self, "use_custom_device", False) or self.is_mkldnn_op():
            switches["check_dygraph"] = False
        if getattr(self, "no_need_check_inplace", False):
            switches["check_inplace_pass"] = False
        try:
            super()._check(case, request, switches)
        except CheckFailed as failure:
            raise _also_as_its_cause(failure) from None

    def _run_engine(self, case: Case, plan: Plan) -> list[Record]:
        if isinstance(plan.request, Outcome):
            return super()._run_engine(case, plan)
        compare = partial(run_without_lists, announce=self._running.announce)
        check = partial(as_paddle_checks.check, compare=compare)

        def status_undecomposed(api: Api | None) -> str:
            records = check(replace(case, api=api), only_on(plan, "legacy", "pir"))
            return next(each.status for each in records if each.path == "pir")

        records = check(case, plan)
        first, decomposed = records[0], [r for r in records if r.path == "prim" and not r.finding]
        # Undecomposed, that function is wrong where the operator alone is right.
        if (
            case.prim_api
            and any(each.status == "failed" for each in decomposed)
            and status_undecomposed(case.prim_api) == "failed"
            and status_undecomposed(None) == "passed"
        ):
            records = all_as_findings(records, ["prim"], "public_python_api is another function")
        if case.api and case.api.returns is None and getattr(self, "python_out_sig", None):
            kind = "python_out_sig names no output"
            records = all_as_findings(records, ("pir", "eager", "prim"), kind)
        records += [as_finding(first, [mistake], mistake.kind) for mistake in self._mistakes]
        if not plan.settings.strict:
            records = [each.replace(gating=False) if each.finding else each for each in records]
        return with_lists(records, plan)


def _gradient_request(
    case: Case, inputs_to_check: Any, output_names: Any, no_grad_set: Any, cotangents: Any
) -> GradientRequest:
    wrt = case.inputs.resolve(inputs_to_check, "inputs_to_check")
    frozen = case.inputs.resolve(names_among(case.inputs, no_grad_set), "no_grad_set")
    return GradientRequest(
        wrt,
        case.outputs.resolve(output_names, "output_names"),
        [name for name in frozen if name not in wrt],
        cotangents=as_list(cotangents) or None,
    )


def _same_bits(first: Values, second: Values) -> bool:
    same_names = first.keys() == second.keys()
    return same_names and not any(compare_bits(name, first[name], second[name]) for name in first)


def _also_as_its_cause(failure: CheckFailed) -> CheckFailed:
    """The failure, which `assertRaises` also takes for the operator's own exception."""
    cause = CheckFailed
    with suppress(ValueError, AttributeError, ImportError):  # none, or a class with no public name
        cause = pkgutil.resolve_name(failure.exception)
    if isinstance(failure, cause):
        return failure
    both = type("CheckFailed", (CheckFailed, cause), {"__str__": Exception.__str__})
    return both(str(failure), failure.exception)
