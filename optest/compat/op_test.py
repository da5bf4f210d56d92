"""`OpTest` with the signatures and defaults of Paddle's in-tree harness."""

import random
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from optest import arguments, op_test
from optest.case import Api, Case, Values, as_list
from optest.checks import output
from optest.checks.grad import GradRequest
from optest.checks.outcome import CheckResult, not_run
from optest.checks.routes import Routes
from optest.checks.switches import CHECK_SWITCHES, Switches
from optest.compare import compare_bits
from optest.compat.cases import as_paddle_reads_it, names_among, with_public_api
from optest.compat.checks import PaddleChecks
from optest.compat.leniency import as_caught, as_finding, never_compared, soften
from optest.compat.own_comparisons import noticing
from optest.dtypes import to_bits
from optest.errors import CheckFailed
from optest.paths import ALL_PATHS
from optest.records import PathName, Status
from optest.runtime.kernels import principal_dtype
from optest.runtime.places import default_place, place_name, to_place
from optest.runtime.state import preserved, seeded
from optest.runtime.tensors import to_dense
from optest.runtime.validation import unknown_names

__unittest = True

NUMPY_SEED, PYTHON_SEED = 123, 124  # many of Paddle's tests pass only on the data that these give


class OpTest(op_test.OpTest):
    dtype: Any = None
    # Tests read these, and count on the harness to have set them.
    check_prim = check_prim_pir = check_pir_onednn = is_calc_ref = False
    _off_by_default = ("check_pir", "check_prim_pir", *CHECK_SWITCHES)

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
        def judge(case: Case, routes: Routes, given: Switches) -> list[CheckResult]:
            case = arguments.leave_unchecked(case, names_among(case.outputs, no_check_set))
            if not case.checked_outputs:
                why = "the test leaves no output to compare"
                return [CheckResult("output", [not_run(path, "off", why) for path in ALL_PATHS])]
            checks = PaddleChecks(case, routes, given, self._trial.settings.lists)
            return checks.output(atol or 0, rtol or 0, equal_nan)

        self._check(place, {"check_dygraph": check_dygraph, **switches}, judge)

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

        def judge(case: Case, routes: Routes, given: Switches) -> list[CheckResult]:
            return [soften(output.check_output_customized(case, routes, shortest_first).result)]

        self._check(place, {"check_dygraph": False, **switches}, judge)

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
        def judge(case: Case, routes: Routes, given: Switches) -> list[CheckResult]:
            wrt = case.inputs.resolve(inputs_to_check, "inputs_to_check")
            frozen = case.inputs.resolve(names_among(case.inputs, no_grad_set), "no_grad_set")
            stated = as_list(user_defined_grads)[: len(wrt)] or None
            request = GradRequest(
                wrt[: len(stated or wrt)],
                case.outputs.resolve(output_names, "output_names"),
                [name for name in frozen if name not in wrt],
                stated=stated,
                cotangents=as_list(user_defined_grad_outputs) or None,
                uniform=stated is not None,
                numeric_place=place_name(numeric_place or "cpu"),
                exhaustive=self._trial.settings.exhaustive,
            )
            checks = PaddleChecks(case, routes, given, self._trial.settings.lists)
            rtol, delta = max_relative_error or 0, numeric_grad_delta or 0
            return checks.grad(request, rtol, atol or 0, delta)

        switches |= {"check_dygraph": check_dygraph, "in_place": in_place}
        self._check(place, switches, judge)

    def calc_output(self, place: Any) -> list[Any]:
        return self._calc_output(place)[0]

    def _calc_output(self, place: Any, **_: Any) -> tuple[list[Any], list[str]]:
        """The legacy path's output tensors, and their names."""
        with preserved():
            case = self._read_case(place)
            outputs = ALL_PATHS["legacy"].forward(case).outputs
            return [to_dense(value, case.place) for value in outputs.values()], list(outputs)

    def _get_places(self) -> list[Any]:
        place = place_name(self._trial.settings.place)
        if place == "cpu" and getattr(self, "use_custom_device", False):
            place = default_place()  # loading a plug-in makes its device the default
        return [to_place("cpu" if getattr(self, "_cpu_only", False) else place)]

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
            self.dtype = to_bits(np.empty(0, principal_dtype(self._read_case("cpu")))).dtype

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
        offset = self._trial.settings.seed
        with seeded(self._trial.class_seed()):
            np.random.seed((NUMPY_SEED + offset) % 2**32)
            random.seed(PYTHON_SEED + offset)
            yield

    @contextmanager
    def _around_test(self) -> Iterator[None]:
        """Paddle's mode is not put back: the rest of the file may count on what a test leaves."""
        with self._around_class_setup(), noticing(self, self._own_assertions):
            yield

    def _conclude(self) -> None:
        trial = self._trial
        caught_by_the_test = trial.failures and self._outcome.success  # type: ignore[attr-defined]
        if caught_by_the_test:
            expected = any("raises" in name.lower() for name in self._own_assertions)
            trial.records[:] = [
                as_caught(record, expected, trial.settings.strict) for record in trial.records
            ]
            if expected or not trial.settings.strict:
                trial.failures.clear()
        if trial.failures or not self._own_assertions:
            trial.conclude()

    def _read_case(self, place: Any) -> Case:
        case = arguments.read_case(self, place, self._trial.next_check_seed())
        self._mistakes = unknown_names(case)
        return as_paddle_reads_it(case)

    def _check(self, place: Any, keywords: Mapping[str, Any], judge: op_test.Judge) -> None:
        switches = dict(keywords)
        if getattr(self, "use_custom_device", False) or self.is_mkldnn_op():
            switches["check_dygraph"] = False
        if getattr(self, "no_need_check_inplace", False):
            switches["check_inplace_pass"] = False

        def is_another_function(case: Case, routes: Routes, given: Switches) -> bool:
            """Undecomposed, it is wrong where the operator alone is right."""
            undecomposed = replace(routes, off={}).only("legacy", "pir")

            def on_pir(api: Api | None) -> list[CheckResult]:
                return judge(replace(case, api=api), undecomposed, given)[:1]

            is_wrong = _has(on_pir(case.prim_api), "pir", "failed")
            return is_wrong and _has(on_pir(None), "pir", "passed")

        def judge_with_mistakes(case: Case, routes: Routes, given: Switches) -> list[CheckResult]:
            if public := arguments.plain_function(self, "public_python_api"):
                case = with_public_api(case, public)
            results = judge(case, routes, given)
            if (
                case.prim_api
                and _has(results, "prim", "failed")
                and is_another_function(case, routes, given)
            ):
                kind = "public_python_api is another function"
                results = [never_compared(each, ["prim"], kind) for each in results]
            if case.api and case.api.returns is None and getattr(self, "python_out_sig", None):
                kind = "python_out_sig names no output"
                results[0] = never_compared(results[0], ("pir", "eager", "prim"), kind)
            results[0].outcomes += [as_finding("legacy", [m], m.kind) for m in self._mistakes]
            return results

        try:
            super()._check(place, switches, judge_with_mistakes)
        except CheckFailed as failure:
            raise failure.also_as_its_cause() from None


def _same_bits(first: Values, second: Values) -> bool:
    same_names = first.keys() == second.keys()
    return same_names and not any(compare_bits(name, first[name], second[name]) for name in first)


def _has(results: list[CheckResult], path: PathName, status: Status) -> bool:
    outcomes = (each for result in results for each in result.outcomes if not each.finding)
    return any((each.path, each.status) == (path, status) for each in outcomes)
