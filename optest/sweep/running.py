"""Run one item: draw its inputs, ask the reference, and make the checks."""

from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from optest import arguments
from optest.case import Case, Slots
from optest.checks.context import Outcome
from optest.checks.requests import RefusalRequest, SurvivalRequest
from optest.dtypes import DType
from optest.errors import CaseError, CheckFailed, hint
from optest.paths import default_paths, path_names, paths_that_offer
from optest.records import INTEGERS, Record
from optest.runtime import capabilities
from optest.runtime.definitions import definition
from optest.runtime.kernels import dtypes_on, registered_name
from optest.runtime.messages import problem_of
from optest.sweep import deployment
from optest.sweep.drawing import CannotDraw, ordinary
from optest.sweep.items import Item
from optest.sweep.patterns import Misfit
from optest.sweep.reference import (
    Outputs,
    evaluate,
    keep_signs_that_follow_the_inputs,
    rounded,
    widened,
)
from optest.sweep.samples import Sample, drawn_shapes, tensors_of, with_tensors

if TYPE_CHECKING:
    from optest.sweep import OpSweep

__unittest = True

OUTPUT_TOLERANCES, GRADIENT_TOLERANCES = ("atol", "rtol"), ("max_relative_error",)


class ItemRun:
    def __init__(self, test: "OpSweep", item: Item) -> None:
        assert test._sweep is not None
        self.test, self.item, self.sweep = test, item, test._sweep
        self.running = test._running
        self.dtype = self.dtype_here()

    def run(self) -> None:
        test, item = self.test, self.item
        if test._is_nan_throughout:
            raise CaseError("the reference gives only NaN for the samples. Is `domain` right?")
        test.since = item.sample.since or test.since
        self.check_on({*default_paths(), *self.deployed.along})
        if self.running.failed:
            self.running.conclude()

    def serve(self) -> None:
        """Its values are drawn anew, so they are the same in this process and in a copy."""
        vars(self.test).pop("rng", None)
        self.running.checks_started = 0
        self.test.since = self.item.sample.since or self.test.since
        item = deployment.as_served(self.sweep, self.item)
        ItemRun(self.test, item).check_on(self.deployed.served)

    @cached_property
    def deployed(self) -> deployment.Deployment:
        return deployment.deployment_of(self.item, self.running)

    def check_on(self, paths: Collection[str]) -> None:
        test, item = self.test, self.item
        test._paths_left_out = {*path_names()} - {*paths}
        test._switch_defaults = self.switch_defaults()
        self.set_arguments(item)
        if obstacle := self.obstacle():
            test.outputs = self.placeholder_outputs()
            test._check(self.case(), obstacle, {})
            return
        if why := self.why_undefined():
            self.check_survival(f"not defined: {why}")
            return
        first = {"refusal": self.check_refusal, "integer gradient": self.check_integer_gradient}
        with suppress(CheckFailed):  # the gradient runs too, and then the test fails for both
            first.get(item.aim, self.check_output)()
        if item is test._first_item and self.running.records:
            self.record_dropped_edges(self.running.records[0])
        if item.aim == "output and gradient":
            with suppress(CheckFailed):
                self.check_gradient()

    def switch_defaults(self) -> dict[str, Collection[str]]:
        # SOT is slow, and of a bare operator it has only one call to translate.
        is_sot_wanted = hasattr(self.test, "python_api") or self.running.settings.depth == "full"
        left_out = deployment.checks_left_out(self.sweep, self.item, is_sot_wanted)
        costly = dict.fromkeys(left_out, default_paths())
        return {**costly, **dict.fromkeys(self.item.needless_checks, ())}

    def other_batch(self) -> Mapping[str, Any]:
        """It is drawn only if a check will use it."""
        serving = {*paths_that_offer("saved model")} - {*self.test._paths_left_out}
        is_needed = serving.intersection(self.running.settings.paths) and self.item.edge == "sample"
        other = deployment.with_another_batch(self.sweep, self.item) if is_needed else None
        return self.sweep.inputs_of(other) if other else {}

    def check_integer_gradient(self) -> None:
        self.test.outputs = self.expected()
        wrt = [str(slot) for slot in self.sweep.rules.data_slots(self.item.sample)]
        why = "the gradient of an integer has only to leave the process alive"
        self.test._check(self.case(), SurvivalRequest(why, wrt, INTEGERS), self.test.switches)

    def check_survival(self, why: str) -> None:
        """No answer is right, but the operator must not end the process."""
        test = self.test
        test.outputs = self.placeholder_outputs()
        if self.item.edge in ("nan", "inf"):  # LAPACK may never return from those
            self.set_arguments(replace(self.item, fill=ordinary))
        with suppress(CaseError):
            test.outputs = self.expected()
        if self.item.edge in ("nan", "inf"):
            test.inputs = self.sweep.rules.spoilt(
                test.inputs, self.item.sample, test.rng, self.item.fill
            )
        case = self.case()
        wrt = self.differentiable(case.inputs) if self.differentiable(case.outputs) else []
        with suppress(CheckFailed):
            test._check(case, SurvivalRequest(why), test.switches)
        if wrt and self.item.aim == "output and gradient":
            with suppress(CheckFailed):
                test._check(case, SurvivalRequest(why, wrt), test.switches)

    def placeholder_outputs(self) -> dict[str, Any]:
        return {self.output_names(len(self.test.output_names) or 1)[0]: np.zeros((), self.dtype)}

    def check_output(self) -> None:
        test = self.test
        switches: dict[str, Any] = {**test.switches}
        test.outputs, test._negative_zeros = self.expected(), self.item.aim == "sign of zero"
        test._other_batch = self.other_batch()
        if self.item.aim == "view":
            switches.setdefault("check_inplace_view", True)
        if judge := self.own_function("judge_outputs"):
            switches["any_shape"] = [name for name in test.any_shape if name in test.outputs]
            test.check_output_customized(lambda outputs: judge(outputs, test.outputs), **switches)
        else:
            test.check_output(equal_nan=True, **self.tolerances(OUTPUT_TOLERANCES), **switches)

    def check_gradient(self) -> None:
        test, stated = self.test, self.own_function("reference_gradient")
        case = self.case()
        wrt, outputs = self.differentiable(case.inputs), self.differentiable(case.outputs)
        if wrt and outputs and not (stated and self.item.twice):
            options = {**self.tolerances(GRADIENT_TOLERANCES), **test.switches}
            gradients = stated and (
                lambda cotangents, outputs: _in_order(wrt, stated(cotangents, outputs))
            )
            test.check_grad(wrt, outputs, user_defined_grads=gradients, **options)

    def check_refusal(self) -> None:
        """The first sample is the control: where that fails too, an error shows nothing."""
        test, wrong = self.test, (self.test.inputs, self.test.attrs)
        self.set_arguments(self.sweep.item("sample", self.sweep.first))
        test.outputs = self.expected()
        control = self.case()
        test.inputs, test.attrs = wrong
        test._check(self.case(), RefusalRequest(control=control), test.switches)

    def set_arguments(self, item: Item) -> None:
        test, rules = self.test, self.sweep.rules
        try:
            inputs = rules.draw(item.sample, test.rng, self.dtype, item.fill)
        except (CannotDraw, Misfit) as why:
            raise CaseError(f"the sample does not fit `takes`: {why}") from None
        if item.twice:
            one, other = item.twice
            drawn = Sample(inputs)
            inputs = dict(with_tensors(drawn, {other: tensors_of(drawn)[one]}).arguments)
            test._same_tensors = {str(other): str(one)}
        test.inputs, test.attrs = inputs, rules.attrs(item.sample, self.dtype)

    def expected(self) -> dict[str, Any]:
        test, reference = self.test, self.sweep.reference
        try:
            results = evaluate(reference, test.inputs, test.attrs)
        except NotImplementedError as error:
            raise CaseError(f"the reference is not written yet: {error}") from None
        except Exception as error:
            raise CaseError(problem_of(error, lead="the reference ").detail) from error
        if self.item.aim == "sign of zero":
            keep_signs_that_follow_the_inputs(results, reference, test.inputs, test.attrs)
        outputs = {}
        for name, result in self.by_name(results).items():
            outputs[name] = self.under_its_inputs_name(
                name, rounded(result, self.dtype, self.dtype_of(name))
            )
        return outputs

    def dtype_of(self, output: str) -> DType | None:
        stated = self.test.returns.get(output)
        if callable(stated) and not isinstance(stated, type):
            stated = stated(self.dtype)
        return None if stated is None else np.dtype(stated)

    def by_name(self, results: Outputs) -> Outputs:
        if all(isinstance(key, int) for key in results):
            results = dict(zip(self.output_names(len(results)), results.values(), strict=True))
        return {name: result for name, result in results.items() if result is not None}

    def under_its_inputs_name(self, output: str, result: Any) -> Any:
        """An output that is written to an input has that input's name."""
        target = self.test.updates_inputs.get(output)
        if target is None or self.test.inputs.get(target) is None:
            return result
        if isinstance(result, list):
            return [(f"{target}{at}", each) for at, each in enumerate(result)]
        return [(target, result)]

    def own_function(self, name: str) -> Callable[..., Any] | None:
        """After its own two arguments, it gets the reference's."""
        function, test = arguments.plain_function(self.test, name), self.test
        return function and (lambda *two: function(*two, *widened(test.inputs), **test.attrs))

    def tolerances(self, names: Sequence[str]) -> dict[str, float]:
        given, valid = self.test.check_tolerances, OUTPUT_TOLERANCES + GRADIENT_TOLERANCES
        for name in sorted(given.keys() - set(valid)):
            raise CaseError(f"check_tolerances has {name!r}. {hint(name, valid)}")
        return {name: given[name] for name in names if name in given}

    def case(self) -> Case:
        """Reading it must not use up a check's seed."""
        started = self.running.checks_started
        case = self.test._read_case(self.running.settings.place)
        self.running.checks_started = started
        return case

    def differentiable(self, slots: Slots) -> list[str]:
        without = {*self.test.no_gradient, *self.item.sample.no_gradient}
        return slots.only(slot for slot in slots.members if slot not in without).inexact

    def why_undefined(self) -> str:
        item, other_dtype = self.item, self.item.dtype != self.sweep.main_dtype
        for start, reason in self.test.undefined.items():
            if f"{item.name}-".startswith(f"{start}-") or (
                other_dtype and item.dtype.name == start
            ):
                return reason
        return ""

    def obstacle(self) -> Outcome | None:
        item = self.item
        is_empty = any(0 in shape for shape in drawn_shapes(item.sample).values())
        if is_empty and not capabilities.EMPTY_TENSORS:
            return Outcome.unsupported("this Paddle takes an empty tensor for an uninitialised one")
        return None

    def dtype_here(self) -> DType:
        """Few devices have float64. A Python API is tried in a dtype that the device can add."""
        place, op_type = self.running.settings.place, getattr(self.test, "op_type", "")
        if place == "cpu":
            return self.item.dtype
        here = dtypes_on(place, registered_name(op_type) or "add", views=True)
        found = (name for name in self.sweep.stand_ins(self.item) if name in here)
        return np.dtype(next(found, self.item.dtype))

    def output_names(self, count: int) -> Sequence[str]:
        known = definition(getattr(self.test, "op_type", ""))
        default = list(known.outputs) if known else ["Out", *(f"Out{i}" for i in range(1, count))]
        names = self.test.output_names or default[:count]
        if len(names) != count:
            raise CaseError(f"the reference returns {count} outputs, for the names {list(names)}")
        return names

    def record_dropped_edges(self, like: Record) -> None:
        subject = like.test, like.op, like.kernel, like.check, like.path, like.place, like.dtype
        for edge, refusal in self.test._dropped_edges.items():
            reason = f"the reference refuses this edge: {refusal}"
            self.running.add([Record(*subject, edge, "off", True, reason, dropped_edge=True)])


def _in_order(wrt: Sequence[str], gradients: Any) -> list[Any]:
    if not isinstance(gradients, Mapping) or not gradients.keys() >= set(wrt):
        raise CaseError(f"reference_gradient must return a dict with {', '.join(wrt)}")
    return [gradients[name] for name in wrt]
