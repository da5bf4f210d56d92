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
    uses_api = case.api is not None and kernel_signature(case) is not None
    return replace(case, api=replace(case.api, by_name=False) if case.api and uses_api else None)


def names_among(slots: Slots, written: Any) -> list[str]:
    """Those of the names that the case has. `set("Filter")`, a set of letters, has none."""
    names = sorted(written) if isinstance(written, set) else as_list(written)
    return [name for name in names if name in slots.members or name in slots.values]
