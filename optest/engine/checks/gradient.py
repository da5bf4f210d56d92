"""The `grad` check: every path's vector-Jacobian product, for one cotangent."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from optest.case import Backward, Case, Value, Values
from optest.dtypes import Array, as_double, as_dtype, coarsest
from optest.engine.checks.context import Context, Outcome
from optest.engine.checks.differences import (
    ForwardPass,
    cheapest_first,
    choose_forward_pass,
    try_run,
    widest_first,
    without_huge_outputs,
)
from optest.engine.checks.gradient_reference import Reference, Stated, Unverified, parse_arrays
from optest.engine.checks.measured_gradient import Measured
from optest.engine.checks.plain import (
    PlainCheck,
    Results,
    differences_from,
    judge_every_path,
    run_on_every_path,
)
from optest.engine.checks.requests import GradientRequest
from optest.engine.compare import compare, with_evidence
from optest.engine.numeric.loss import random_cotangent
from optest.engine.numeric.verify import MAX_EXHAUSTIVE_ELEMENTS
from optest.engine.paths import ExecutionPath
from optest.engine.paths.runner import Result
from optest.engine.tolerance import OutputTolerance
from optest.errors import CaseError
from optest.records import FINITE_DIFFERENCES, Problem, Record

MAX_OUTPUTS_LEFT_OUT = 3
REPEATS = Outcome("unchecked", note="where an index repeats, no gradient is agreed")
ROUND = (1.0, 3.0, -2.0, 0.5, 2.0, -1.5, 4.0)


def check_gradient(case: Case, request: GradientRequest, context: Context) -> PlainCheck:
    sizes = [case.inputs.values[name].stored.size for name in request.wrt]
    if request.exhaustive and request.stated is None and sum(sizes) > MAX_EXHAUSTIVE_ELEMENTS:
        raise CaseError(
            f"--optest-grad exhaustive takes at most {MAX_EXHAUSTIVE_ELEMENTS:,} elements, "
            f"and this check has {sum(sizes):,}. Use a smaller input, or the fast check."
        )
    if request.is_repeatable:  # otherwise the test's function gets every output
        case = replace(case, unchecked=frozenset(case.outputs.values.keys() - {*request.outputs}))
    rng = np.random.default_rng(case.seed)

    alone = replace(case, backward=None)
    wider = widest_first(alone, request.wrt, request.numeric_place, context)
    stated = {name: case.outputs.values[name] for name in request.outputs}
    candidates = wider if request.stated is None else [alone]
    is_needed = _has_a_gradient_to_judge(case, request, context)
    forward = choose_forward_pass(candidates, stated, context) if is_needed else None
    tensors = [*case.inputs.values.values(), *(forward.outputs.values() if forward else ())]
    if any(each.repeats for each in tensors):
        context = context.turning_off({path.name: REPEATS for path in context.paths})
    # If no forward pass runs, each path is left to fail on its own, with its own error.
    cotangents = draw_cotangents(case, request, forward.outputs if forward else stated, rng)
    case = replace(case, backward=backward_for(case, request, cotangents))
    results = run_on_every_path(case, context)
    in_training = {
        path.name: _outputs_in_training(alone, path, context, result, forward)
        for path in context.paths_on()
        if isinstance(result := results[path.name], Result) and forward
    }
    if request.is_repeatable and not any(in_training.values()):
        results = without_huge_outputs(results)
    reference = _reference(case, request, context, forward, results, rng)
    outcomes = judge_every_path(case, context, results, reference.judge)
    outcomes |= {name: outcomes[name].adding(found) for name, found in in_training.items()}
    if forward:
        forward.forget_huge_outputs()

    exemptions = {
        "tolerance": request.tolerance.is_looser_than_default(coarsest([context.operator.dtype])),
        "no_grad_set": bool(request.frozen),
    }
    return PlainCheck(
        "grad", context, case, request, reference.judge, results, outcomes, exemptions, max(sizes)
    )


def without_each_cotangent(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> Iterator[Record]:
    """A kernel takes other branches when an output has no cotangent. So does the reference."""
    request = plain.request
    assert isinstance(request, GradientRequest)
    if len(request.outputs) < 2 or request.stated is not None or request.cotangents is not None:
        return
    for left_out in request.outputs[:MAX_OUTPUTS_LEFT_OUT]:
        rest = replace(request, outputs=[name for name in request.outputs if name != left_out])
        case = replace(plain.case, variant=f"without {left_out}")
        yield from check_gradient(case, rest, plain.where_it_did_not_fail()).records(paths)


def _has_a_gradient_to_judge(case: Case, request: GradientRequest, context: Context) -> bool:
    """A device lacks most kernels. The CPU's need not run then, and must not crash in its name."""
    if case.place == "cpu":
        return True
    case = replace(case, backward=backward_for(case, request, {}))
    runners = (path.runner() for path in context.paths_on())
    return not (context.operator.absent or all(runner.missing(case) for runner in runners))


def _reference(
    case: Case,
    request: GradientRequest,
    context: Context,
    forward: ForwardPass | None,
    results: Results,
    rng: np.random.Generator,
) -> Reference:
    """Unless the test states the gradients, this is where one is verified."""
    ran = [path for path in cheapest_first(context) if isinstance(results[path.name], Result)]
    if request.stated is not None:
        return Stated(case, request, context, (case, ran[0]) if ran else None)
    if forward is None:
        return Reference(case, request, context, None)
    if not any(isinstance(each, Result) for each in results.values()):
        return Unverified(case, request, context, None)
    return Measured(case, request, context, forward, results, rng)


def _outputs_in_training(
    case: Case, path: ExecutionPath, context: Context, result: Result, forward: ForwardPass
) -> list[Problem]:
    """A kernel may take another branch when a gradient is wanted, and must give the same outputs.

    Whether those are right is for `check_output` to say, with its own tolerance.
    """

    def differences(other: Values) -> list[Problem]:
        return [
            problem.replace(against="the run that wants no gradient")
            for name in sorted(other.keys() & result.outputs.keys())
            for got in [Value(result.outputs[name].array)]
            for expected in [Value(as_dtype(other[name].array, got.array.dtype))]
            for problem in compare(name, got, expected, OutputTolerance().allowed, equal_nan=True)
        ]

    if case.first_order or not differences(forward.outputs):
        return []
    runs = [try_run(replace(case, variant=FINITE_DIFFERENCES), path, context) for _ in range(2)]
    if runs[0] is None or runs[1] is None or differences_from("itself", runs[0], runs[1]):
        return []  # it is random
    return with_evidence(differences(runs[0].outputs), source=runs[0])


def draw_cotangents(
    case: Case, request: GradientRequest, likes: Values, rng: np.random.Generator
) -> Values:
    """A cotangent for each of the request's outputs, in the form that it has in `likes`."""
    outputs = {name: likes[name].array for name in request.outputs}
    if request.cotangents is not None:
        given = parse_arrays(request.cotangents, outputs, "user_defined_grad_outputs")
        arrays = [_shaped_like(given[name], each, name) for name, each in outputs.items()]
    elif request.uniform:
        arrays = cotangents_of_the_mean(list(outputs.values()))
    elif request.is_round:
        arrays = [_round_cotangent(each, at) for at, each in enumerate(outputs.values())]
    else:
        values = [*case.inputs.values.values(), *case.outputs.values.values()]
        rounding = coarsest(value.array.dtype for value in values)
        arrays = [random_cotangent(rng, each, rounding) for each in outputs.values()]
    return {n: likes[n].with_array(np.asarray(a)) for n, a in zip(outputs, arrays, strict=True)}


def _round_cotangent(output: Array, start: int) -> Array:
    real, imaginary = (np.resize(np.roll(ROUND, -start - n), output.shape) for n in (0, 1))
    return real + 1j * imaginary if output.dtype.kind == "c" else real


def cotangents_of_the_mean(outputs: Sequence[Array]) -> list[Array]:
    """Paddle's harness differentiates the mean of the outputs' means."""
    return [as_double(np.ones_like(each)) / max(1, each.size * len(outputs)) for each in outputs]


def backward_for(case: Case, request: GradientRequest, cotangents: Values) -> Backward:
    differentiable = sorted({*case.inputs.inexact, *request.wrt} - {*request.frozen})
    return Backward(request.wrt, differentiable, cotangents)


def _shaped_like(cotangent: Array, output: Array, name: str) -> Array:
    if cotangent.size != output.size:
        shapes = f"{list(cotangent.shape)}, and {name} has {list(output.shape)}"
        raise CaseError(f"user_defined_grad_outputs has the shape {shapes}")
    return as_double(cotangent).astype(as_double(output).dtype).reshape(output.shape)
