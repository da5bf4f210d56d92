"""Further checks of the paths on which users deploy an operator."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from optest.case import Case
from optest.engine.checks.context import Outcome
from optest.engine.checks.plain import PlainCheck
from optest.engine.paths import ExecutionPath, translating_paths
from optest.records import UNKNOWN_BATCH, Record


def bytecode(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    return plain.repeat(replace(plain.case, variant="SOT", bytecode=True), paths)


def constant_weights(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    """Most fusion passes match only if the weights are saved with the model."""
    case = replace(plain.case, variant="constant weights", constants=_weights(plain.case))
    if not case.constants:
        return plain.record_each(paths, case.variant, Outcome.unsupported("it has no weights"))
    return plain.repeat(case, paths)


def changing_batch(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    """The model is saved with sizes of -1, and is called on another batch first."""
    case = replace(plain.case, variant="changing batch", declared_shapes=_with_batch(plain.case))
    if not case.declared_shapes:
        why = "no batch of another size is known to be valid"
        return plain.record_each(paths, case.variant, Outcome.unsupported(why))
    if off := plain.context.listed_beneath(paths[0], "meta", UNKNOWN_BATCH):
        return plain.record_each(paths, case.variant, off)
    return plain.repeat(case, paths)


def legacy_format(plain: PlainCheck, paths: Sequence[ExecutionPath]) -> list[Record]:
    """Paddle translates such a model, so the lists' word on the translated path holds here too."""
    case, context = replace(plain.case, variant="legacy format", legacy_format=True), plain.context
    if context.not_gating.intersection(translating_paths()):
        return plain.record_each(paths, case.variant, Outcome.off("not on pir_op_test_white_list"))
    for path in ("legacy", *translating_paths()):
        if context.is_listed(plain.name, "", path):
            return plain.record_each(paths, case.variant, Outcome.wrong_on(path))
    return plain.repeat(case, paths)


def _with_batch(case: Case) -> dict[str, list[int]]:
    """The shapes of the inputs that change with the batch, with -1 where they do."""
    pairs = [(n, case.inputs.values[n].array.shape, each) for n, each in case.other_batch.items()]
    if any(len(shape) != each.array.ndim for _, shape, each in pairs):
        return {}  # an input that is broadcast has gained axes
    return {
        name: np.where(np.equal(shape, each.array.shape), shape, -1).tolist()
        for name, shape, each in pairs
        if shape != each.array.shape
    }


def _weights(case: Case) -> frozenset[str]:
    """All inputs but the first, and but those that change with the batch or are written to."""
    fed = {*list(case.inputs.values)[:1], *_with_batch(case), *case.outputs.values}
    return frozenset(n for n, each in case.inputs.values.items() if n not in fed and not each.lod)
