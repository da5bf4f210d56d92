"""Read a case as Paddle's harness does: what the operator does not have is left out."""

from dataclasses import replace
from typing import Any

from optest.case import Case, Slots, as_list
from optest.runtime.definitions import definition, kernel_signature


def as_paddle_reads_it(case: Case) -> Case:
    known = definition(case.op_type)
    if known is None:
        return case
    case = replace(
        case,
        inputs=case.inputs.only(slot for slot in case.inputs.members if slot in known.inputs),
        outputs=case.outputs.only(slot for slot in case.outputs.members if slot in known.outputs),
    )
    # With no kernel signature it has no order to call `python_api` in, and never does.
    if case.api is None or kernel_signature(case) is None:
        return replace(case, api=None)
    returns = case.api.returns if names_among(case.outputs, case.api.returns) else None
    return replace(case, api=replace(case.api, returns=returns, in_tree=True))


def with_public_api(case: Case, function: Any) -> Case:
    """Paddle's harness decomposes `public_python_api`, not `python_api`."""
    if case.api is None:
        return case
    return replace(case, prim_api=replace(case.api, function=function))


def names_among(slots: Slots, written: Any) -> list[str]:
    """Those of the names that the case has. `set("Filter")`, a set of letters, has none."""
    names = sorted(written) if isinstance(written, set) else as_list(written)
    return [name for name in names if name in slots.members or name in slots.values]
