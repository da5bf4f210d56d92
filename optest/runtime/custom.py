"""Which tensors of a case a custom operator overwrites, by its `SetInplaceMap`."""

from optest.case import Case
from optest.runtime.definitions import is_custom, updated_inputs


def overwritten_slots(case: Case) -> dict[str, str]:
    """By output slot, the input slot that it is written to. Empty for a built-in operator."""
    pairs = updated_inputs(case.op_type).items() if is_custom(case.op_type) else ()
    return {output: slot for slot, output in pairs if slot in case.inputs.members}


def overwritten_inputs(case: Case) -> list[str]:
    slots = overwritten_slots(case).values()
    return list(case.inputs.only(slots).values) if slots else []


def outputs_in_place(case: Case) -> dict[str, str]:
    """By the name of a stated output, the name of the input that it is written to."""
    return {
        new: old
        for output, slot in overwritten_slots(case).items()
        if output in case.outputs.members
        for new, old in zip(case.outputs.names_in(output), case.inputs.names_in(slot), strict=True)
    }


def returned_names(case: Case, output: str) -> tuple[str, ...]:
    """A name for each tensor that comes back for an output slot, even if it is not stated."""
    if output in case.outputs.members:
        return case.outputs.names_in(output)
    slot = overwritten_slots(case).get(output)
    return tuple(f"{output}.{name}" for name in case.inputs.names_in(slot)) if slot else (output,)
