"""A call with its specification: from those two come the `Case`, and the checks to make."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from optest.case import Case, Slots, Values, parse_slots
from optest.dtypes import DType, is_inexact
from optest.engine import arguments
from optest.engine.checks.context import Outcome
from optest.engine.checks.requests import GradientRequest, OutputRequest, Request
from optest.engine.compare import outside
from optest.engine.context import Announce
from optest.engine.plan import Plan
from optest.engine.run import run_checks
from optest.engine.tolerance import GradientTolerance, OutputTolerance
from optest.errors import CaseError, hint
from optest.records import DOUBLE, Record
from optest.runtime.definitions import definition
from optest.runtime.messages import problem_of
from optest.runtime.places import place_name
from optest.runtime.validation import lacked_before, validated
from optest.spec.reference import (
    REFUSALS,
    Outputs,
    arrays_in,
    evaluate,
    keep_signs_that_follow_the_inputs,
    rounded,
    widened,
)
from optest.spec.samples import Sample
from optest.spec.specification import (
    GRADIENT_TOLERANCES,
    OUTPUT_TOLERANCES,
    BrokenReference,
    Specification,
)


class NoAnswer(CaseError):
    """The reference refuses the call, or is not written for it."""


@dataclass(frozen=True, eq=False)
class SpecifiedCall:
    """The inputs and attributes go by the specification's names, in the reference's order."""

    spec: Specification
    inputs: Mapping[str, Any]
    attrs: Mapping[str, Any]
    dtype: DType
    no_gradient: Collection[str] = ()  # beside those of the specification
    since: str = ""
    keeps_signs: bool = False  # where the reference keeps the sign of a zero, the operator must
    same_tensors: Mapping[str, str] = field(default_factory=dict)  # see `Slots.merging`
    frozen: Collection[str] = ()  # the inputs that Paddle is told to give no gradient

    @property
    def sample(self) -> Sample:
        return Sample({**self.inputs, **self.attrs})

    @cached_property
    def outputs(self) -> dict[str, Any]:
        """The right results by name, as an `OpTest` would state them."""
        reference = self.spec.reference
        try:
            results = evaluate(reference, self.inputs, self.attrs)
        except NotImplementedError as error:
            raise NoAnswer(f"the reference is not written yet: {error}") from None
        except Exception as error:
            kind = NoAnswer if isinstance(error, REFUSALS) else BrokenReference
            raise kind(problem_of(error, lead="the reference ").detail) from error
        if self.keeps_signs:
            keep_signs_that_follow_the_inputs(results, reference, self.inputs, self.attrs)
        named = self._by_name(results).items()
        return {name: None if each is None else self._stated(name, each) for name, each in named}

    @cached_property
    def case(self) -> Case:
        """The call on the CPU, with its right results."""
        return self.case_stating(self.outputs)

    def case_stating(self, outputs: Mapping[str, Any] | None = None) -> Case:
        """With no outputs it has a placeholder, which a legacy program needs."""
        spec = self.spec
        api = spec.api_of_a_call(self.inputs, self.attrs) if spec.api_of_a_call else spec.api
        if outputs is None:
            outputs = {self._output_names(len(spec.output_names) or 1)[0]: np.zeros((), self.dtype)}
        if api and not (spec.op_type or api.returns) and any(v is None for v in outputs.values()):
            api = replace(api, returns=tuple(outputs))  # or those after the gap would move up
        inputs = parse_slots(self.inputs, "inputs").merging(self.same_tensors)
        case = Case(spec.op_type, inputs, parse_slots(outputs, "outputs"), dict(self.attrs), api)
        return validated(case, self.since or spec.since)

    def check_output(self, plan: Plan, announce: Announce, other_batch: Values) -> list[Record]:
        case = arguments.leave_unchecked(self.case, self.spec.no_check_set)
        case = arguments.accounting_for_every_output(case, self.spec.not_compared)
        if judge := self._with_the_arguments(self.spec.judge_outputs):
            expected = {name: each for name, each in self.outputs.items() if each is not None}
            checker = arguments.by_name(lambda outputs: judge(outputs, expected), case)
            free = (name for name in self.spec.any_shape if name in expected)
            request = OutputRequest(checker=checker, any_shape=case.outputs.resolve(free, ""))
        else:
            tolerance = OutputTolerance(*map(self._tolerance, OUTPUT_TOLERANCES))
            request = OutputRequest(tolerance, equal_nan=True, negative_zeros=self.keeps_signs)
        return self.check(replace(case, other_batch=other_batch), request, plan, announce)

    def check_gradient(
        self, plan: Plan, announce: Announce, is_round: bool = False
    ) -> list[Record]:
        case, stated = self.case, self._with_the_arguments(self.spec.reference_gradient)
        frozen = self.frozen_in(case)
        wrt = [name for name in self.differentiable(case.inputs) if name not in frozen]
        outputs = self.differentiable(case.outputs)
        repeats = any(each.repeats for each in case.inputs.values.values())
        if not (wrt and outputs) or repeats or (stated and self.same_tensors):
            return []
        gradients = stated and (lambda *two: _in_order(wrt, stated(*two)))
        request = GradientRequest(
            wrt,
            outputs,
            frozen=frozen,
            tolerance=GradientTolerance(self._tolerance("max_relative_error", below=1)),
            stated=arguments.stated_gradients(case, gradients),
            exhaustive=plan.settings.exhaustive,
            is_round=is_round,
        )
        # The call says what is frozen. The author of the case has stepped around no rule.
        return [
            each.replace(exemptions=tuple(e for e in each.exemptions if e != "no_grad_set"))
            for each in self.check(case, request, plan, announce, number=2)
        ]

    def check(
        self,
        case: Case,
        request: Request | Outcome,
        plan: Plan,
        announce: Announce,
        number: int = 1,
    ) -> list[Record]:
        """Make one check on the plan's place. `number` tells its seed from those of the others."""
        if lacked := lacked_before(case, self.since or self.spec.since):
            request = Outcome.unsupported(lacked)
        place, seed = place_name(plan.settings.place), plan.seed_for(f"check {number}")
        case = replace(case, place=place, seed=seed)
        return run_checks(case, replace(plan, request=request), announce)

    def check_fairly(self, plan: Plan, announce: Announce) -> list[Record]:
        """The outputs and the gradients of a call that somebody else has made."""
        records = self.check_output(plan, announce, {}) + self.check_gradient(plan, announce)
        return list(map(self.fairly, records))

    def fairly(self, record: Record) -> Record:
        """Somebody else has chosen these values, and no right kernel may be able to take them."""
        wrong = [each.mismatch for each in record.problems if each.kind == "values"]
        if not wrong or len(wrong) < len(record.problems):
            return record
        beyond, are_far_beyond = self._elements_beyond_the_dtype
        count = sum(each.count for each in wrong if each)
        # A result near zero often loses its digits, and that does no harm to a gradient.
        if not (are_far_beyond if record.check.startswith("grad") else 0 < beyond >= count):
            return record
        why = f"{self.dtype.name} lacks the range or the digits for these values"
        return record.replace(status="unchecked", reason=why, problems=(), paths_agree=False)

    @cached_property
    def _elements_beyond_the_dtype(self) -> tuple[int, bool]:
        """Those of the results that the reference too gets wrong in float32.

        Also whether it misses one by more than the largest of all the results is allowed.
        """
        if self.dtype.name in DOUBLE or not is_inexact(self.dtype):
            return 0, False
        single, double = (
            [rounded(each, self.dtype) for each in arrays_in(results)]
            for in_float32 in (True, False)
            for results in [
                evaluate(self.spec.reference, self.inputs, self.attrs, "ignore", in_float32)
            ]
        )
        pairs = [
            (ours, exact, OutputTolerance().allowed(exact))
            for ours, exact in zip(single, double, strict=True)
            if is_inexact(exact.dtype) and ours.shape == exact.shape
        ]
        most = max((allowed.max(initial=0) for _, _, allowed in pairs), default=0)
        return (
            sum(int(outside(*each, equal_nan=True).sum()) for each in pairs),
            any(outside(a, b, np.full_like(c, most), equal_nan=True).any() for a, b, c in pairs),
        )

    @property
    def divides_by_zero(self) -> bool:
        """For integers, NumPy then makes up a result."""
        heard: list[str] = []
        with np.errstate(all="ignore", divide="call", call=lambda kind, _: heard.append(kind)):
            self.spec.reference(*widened(self.inputs), **self.attrs)
        return bool(heard) and not self.case.outputs.inexact

    def frozen_in(self, case: Case) -> list[str]:
        return case.inputs.only(each for each in case.inputs.members if each in self.frozen).inexact

    def differentiable(self, slots: Slots) -> list[str]:
        without = {*self.spec.no_gradient, *self.no_gradient}
        return slots.only(slot for slot in slots.members if slot not in without).inexact

    def _by_name(self, results: Outputs) -> Outputs:
        if all(isinstance(key, int) for key in results):
            return dict(zip(self._output_names(len(results)), results.values(), strict=True))
        return results

    def _output_names(self, count: int) -> Sequence[str]:
        known = definition(self.spec.op_type)
        default = list(known.outputs) if known else ["Out", *(f"Out{i}" for i in range(1, count))]
        names = self.spec.output_names or default[:count]
        if len(names) != count:
            raise CaseError(f"the reference returns {count} outputs, for the names {list(names)}")
        return names

    def _stated(self, output: str, result: Any) -> Any:
        """In the operator's dtype. An output that is written to an input has that input's name."""
        fixed, target = self.spec.returns.get(output), self.spec.updates_inputs.get(output, "")
        if callable(fixed) and not isinstance(fixed, type):
            fixed = fixed(self.dtype)
        result = rounded(result, self.dtype, None if fixed is None else np.dtype(fixed))
        if self.inputs.get(target) is None:
            return result
        if isinstance(result, list):
            return [(f"{target}{at}", each) for at, each in enumerate(result)]
        return [(target, result)]

    def _with_the_arguments(self, function: Callable[..., Any] | None) -> Callable[..., Any] | None:
        """After its own two arguments, it gets the reference's."""
        return function and (lambda *two: function(*two, *widened(self.inputs), **self.attrs))

    def _tolerance(self, name: str, below: float = np.inf) -> float | None:
        given, valid = self.spec.check_tolerances, OUTPUT_TOLERANCES + GRADIENT_TOLERANCES
        for unknown in sorted(given.keys() - set(valid)):
            raise CaseError(f"check_tolerances has {unknown!r}. {hint(unknown, valid)}")
        return arguments.tolerance(given.get(name), name, below)


def _in_order(wrt: Sequence[str], gradients: Any) -> list[Any]:
    if not isinstance(gradients, Mapping) or not gradients.keys() >= set(wrt):
        raise CaseError(f"reference_gradient must return a dict with {', '.join(wrt)}")
    return [gradients[name] for name in wrt]
