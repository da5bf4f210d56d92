"""The `grad` check: every path's vector-Jacobian product, for one cotangent."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from optest.case import Case, Value, Values, as_list, parse_value
from optest.checks.across_paths import Run, Runs, judge_paths, lazy_runs
from optest.checks.again import Checked
from optest.checks.grad_reference import Measured, Stated
from optest.checks.oracle import Oracle, find_oracle, widest_first
from optest.checks.outcome import Judgement
from optest.checks.routes import Routes
from optest.compare import compare_form
from optest.dtypes import Array, as_double, coarsest, is_inexact
from optest.errors import CaseError
from optest.numeric.loss import random_cotangent
from optest.numeric.verify import MAX_EXHAUSTIVE_ELEMENTS
from optest.paths import ALL_PATHS, Path
from optest.paths.base import Backward
from optest.records import CheckName, PathName, Problem
from optest.runtime.kernels import principal_dtype
from optest.runtime.messages import describe_error
from optest.tolerance import GradientTolerance

CHEAPEST_FIRST: tuple[PathName, ...] = ("eager", "legacy", "pir")
STANDS_FOR: dict[PathName, PathName] = {"translated": "legacy", "prim": "pir"}  # in a reference


@dataclass(frozen=True)
class GradRequest:
    wrt: Sequence[str]
    outputs: Sequence[str]
    frozen: Sequence[str] = ()
    tolerance: GradientTolerance = field(default_factory=GradientTolerance)
    stated: Sequence[object] | Callable[[Values, Values], object] | None = None  # see `stated`
    cotangents: Sequence[object] | None = None
    uniform: bool = False  # the cotangent of `mean(output)` instead of a random one
    first_step: float | None = None
    numeric_place: str = "cpu"
    exhaustive: bool = False


class GradCheck:
    def __init__(self, case: Case, routes: Routes, request: GradRequest) -> None:
        self.sizes = [case.inputs.values[name].array.size for name in request.wrt]
        if request.exhaustive and request.stated is None:
            _require_bearable(sum(self.sizes))
        if not callable(request.stated):
            unwanted = case.outputs.values.keys() - {*request.outputs}
            case = replace(case, unchecked=frozenset(unwanted))
        self.case = case
        self.routes = routes
        self.request = request
        self.name: CheckName = "grad" if case.first_order is None else "grad2"
        self.rng = np.random.default_rng(case.seed)
        inexact = {name for name, v in case.inputs.values.items() if is_inexact(v.array.dtype)}
        self.differentiable = sorted((inexact | {*request.wrt}) - {*request.frozen})
        on = {STANDS_FOR.get(name, name) for name in ALL_PATHS.keys() - routes.off}
        self.paths = [name for name in CHEAPEST_FIRST if name in on]
        self.runs = self.backward_runs(case)
        self.measured: dict[str, Measured] = {}

    @cached_property
    def checked(self) -> Checked:
        result = judge_paths(self.name, self.routes, self.runs, self.judge)
        result.elements = max(self.sizes)
        if self.request.tolerance.is_looser_than_default(coarsest([principal_dtype(self.case)])):
            result.exemptions.append("tolerance")
        if self.request.frozen:
            result.exemptions.append("no_grad_set")
        repeatable = not callable(self.request.stated)
        return Checked(
            self.case, self.routes, result, self.runs, self.run_on, self.judge, repeatable
        )

    def backward_runs(self, case: Case) -> Runs:
        return lazy_runs(case, self.routes, self.name, partial(self.run_on, case), backward=True)

    def run_on(self, case: Case, path: Path, alone: str | None = None) -> Run:
        wrt, differentiable = (
            ([alone], [alone]) if alone else (self.request.wrt, self.differentiable)
        )
        keep_outputs = callable(self.request.stated)
        gradients = path.vjp(case, Backward(wrt, differentiable, self.cotangents, keep_outputs))
        found = {name: value.array for name, value in gradients.by_input.items()}
        found |= {n: np.zeros_like(case.inputs.values[n].array) for n in wrt if n not in found}
        values = {gradient_label(name): Value(found[name]) for name in wrt}
        return Run(values, forward=gradients.outputs)

    @cached_property
    def oracle(self) -> Oracle | None:
        cases = [self.case]
        if self.request.stated is None:
            cases = widest_first(self.case, self.request.wrt, self.request.numeric_place)
        return find_oracle(cases, self.routes, self.paths, self.request.outputs)

    @cached_property
    def cotangents(self) -> Values:
        # If no forward runs, each path is left to fail on its own, with its own error.
        outputs = self.oracle.outputs if self.oracle else self.case.outputs.values
        likes = {name: outputs[name] for name in self.request.outputs}
        arrays = self.cotangent_arrays({name: value.array for name, value in likes.items()})
        return {name: Value(arrays[name], like.lod) for name, like in likes.items()}

    def cotangent_arrays(self, outputs: dict[str, Array]) -> dict[str, Array]:
        if self.request.cotangents is not None:
            given = _parse_arrays(self.request.cotangents, outputs, "user_defined_grad_outputs")
            return {name: _like(given[name], outputs[name], name) for name in outputs}
        if self.request.uniform:
            return {
                name: as_double(np.ones_like(array)) / max(1, array.size * len(outputs))
                for name, array in outputs.items()
            }
        values = [*self.case.inputs.values.values(), *self.case.outputs.values.values()]
        rounding = coarsest(value.array.dtype for value in values)
        return {name: random_cotangent(self.rng, like, rounding) for name, like in outputs.items()}

    def judge(self, run: Run) -> Judgement:
        judgements = [
            self.judge_one(name, run)
            for name in self.request.wrt
            if gradient_label(name) in run.values
        ]
        return Judgement(
            tuple(problem for each in judgements for problem in each.problems),
            "; ".join(each.note for each in judgements if each.note),
            compared=all(each.compared for each in judgements),
        )

    def judge_one(self, name: str, run: Run) -> Judgement:
        got, point = run.values[gradient_label(name)], Value(self.case.inputs.values[name].array)
        form = tuple(compare_form(gradient_label(name), got, point))
        if got.array.shape != point.array.shape:
            return Judgement(form)
        try:
            judgement = self.reference(name, run).judge(_same_kind(got.array, point.array))
        except CaseError:
            raise
        except Exception as error:  # from the operator, on an input that was moved a little
            text = (
                f"{gradient_label(name)}: working out the reference raised {describe_error(error)}"
            )
            return Judgement((*form, Problem("raised", text)), raised=error)
        return replace(judgement, problems=form + judgement.problems)

    def reference(self, name: str, run: Run) -> Measured | Stated:
        request = self.request
        dtypes = [principal_dtype(self.case), self.case.inputs.values[name].array.dtype]
        if request.stated is not None:
            return Stated(
                gradient_label(name), self.stated(run)[name], request.tolerance, coarsest(dtypes)
            )
        if (oracle := self.oracle) is None:
            raise LookupError("no path runs the forward pass")
        if name not in self.measured:
            self.measured[name] = Measured(
                gradient_label(name),
                oracle.loss(name, self.cotangents),
                lambda: self.candidates(name),
                request.tolerance,
                coarsest(dtypes + [value.array.dtype for value in oracle.outputs.values()]),
                self.rng,
                request.exhaustive,
                request.first_step,
            )
        return self.measured[name]

    def stated(self, run: Run) -> dict[str, Array]:
        """The test's own gradients: arrays, or a function of the cotangents and the outputs."""
        stated = self.request.stated
        arrays = stated(self.cotangents, run.forward) if callable(stated) else stated
        return _parse_arrays(as_list(arrays), self.request.wrt, "user_defined_grads")

    @cached_property
    def wide_runs(self) -> Runs:
        assert self.oracle is not None
        return self.runs if self.oracle.case is self.case else self.backward_runs(self.oracle.case)

    def candidates(self, name: str) -> Iterator[Array]:
        shape = self.case.inputs.values[name].array.shape
        for run in map(self.wide_runs, self.paths):
            gradient = run.values.get(gradient_label(name)) if isinstance(run, Run) else None
            if gradient is not None and gradient.array.shape == shape:
                yield gradient.array


def _require_bearable(elements: int) -> None:
    if elements > MAX_EXHAUSTIVE_ELEMENTS:
        raise CaseError(
            f"--optest-grad exhaustive takes at most {MAX_EXHAUSTIVE_ELEMENTS:,} elements, "
            f"and this check has {elements:,}. Use a smaller input, or the fast check."
        )


def _same_kind(gradient: Array, point: Array) -> Array:
    """Complex if the input is, and only then, so that a wrong dtype does not hide the values."""
    return gradient + 0j if point.dtype.kind == "c" else gradient.real


def gradient_label(name: str) -> str:
    return f"gradient of {name}"


def _parse_arrays(items: Sequence[object], names: Collection[str], what: str) -> dict[str, Array]:
    if len(items) != len(names):
        raise CaseError(f"{what} has {len(items)} arrays, but needs one each for {list(names)}")
    return {name: parse_value(item, what).array for name, item in zip(names, items, strict=True)}


def _like(cotangent: Array, output: Array, name: str) -> Array:
    if cotangent.size != output.size:
        shapes = f"{list(cotangent.shape)}, and {name} has {list(output.shape)}"
        raise CaseError(f"user_defined_grad_outputs has the shape {shapes}")
    return as_double(cotangent).astype(as_double(output).dtype).reshape(output.shape)
