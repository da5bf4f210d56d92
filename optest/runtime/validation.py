"""Find the mistakes in a case that Paddle would let through, or report obscurely."""

from collections.abc import Iterable, Mapping

from optest.case import AbsentFunction, Case, Slots
from optest.errors import CaseError, hint, nearest
from optest.records import Problem
from optest.runtime import c_ops
from optest.runtime.binding import bind
from optest.runtime.capabilities import IS_NEWEST, VERSION
from optest.runtime.custom import overwritten_slots
from optest.runtime.definitions import SlotDefinition, definition, is_custom, legacy_names
from optest.runtime.kernels import kernel_name, kernel_names
from optest.versions import is_in_range


def unknown_operator(case: Case) -> str:
    """Why nothing can run, or "". A name that can only be a slip of the pen is an error."""
    if case.api and isinstance(absent := case.api.function, AbsentFunction):
        missing = f"Paddle {VERSION} has no function {absent.path}"
        if IS_NEWEST:
            raise CaseError(missing)
        return missing
    name = case.op_type
    if not name or definition(name):
        return ""
    twins = [legacy for legacy in legacy_names() if kernel_name(legacy) == name]
    if twins:
        raise CaseError(f"op_type takes the legacy name: write {min(twins)!r} for {name!r}")
    if c_ops.prototype(name) or name in kernel_names():
        return ""
    missing = f"Paddle {VERSION} has no operator {name!r}"
    match = nearest(name, [*legacy_names(), *kernel_names()], cutoff=0.8)
    if match is None:
        return missing
    if IS_NEWEST:
        raise CaseError(f"{missing}. Did you mean {match!r}?")
    return f"{missing}; the nearest is {match!r}"  # it may have been added since


def unknown_names(case: Case) -> list[Problem]:
    """The inputs, outputs and attributes that the operator does not have, and would ignore."""
    problems: list[Problem] = []
    if unknown_operator(case):
        return problems

    def look(kind: str, written: Iterable[str], valid: Iterable[str], also: Iterable[str]) -> None:
        for name in sorted(set(written) - set(valid) - set(also), key=str):
            text = f"{case.op_type} has no {kind} {name!r}. {hint(str(name), valid)}"
            problems.append(Problem(f"unknown {kind}", detail=text))

    if known := definition(case.op_type):
        look("input", case.inputs.members, known.inputs, ())
        look("output", case.outputs.members, known.outputs, ())
        look("attribute", case.attrs, known.attrs, known.accepted_attrs)
    elif case.api is None and (entry := c_ops.prototype(case.op_type)):
        look("input", case.inputs.members, [p.name for p in entry.parameters if p.is_input], ())
        look("attribute", case.attrs, [p.name for p in entry.parameters if not p.is_input], ())
    return problems


def lacked_before(case: Case, since: str) -> str:
    """What a Paddle older than `since` lacks of the case's names, or ""."""
    if not since or is_in_range(VERSION, f">={since}") or unknown_operator(case):
        return ""
    mistakes = [mistake.detail for mistake in unknown_names(case)]
    try:
        if case.api and not mistakes:
            bind(case, pir=False)
    except CaseError as misfit:
        mistakes.append(str(misfit))
    return f"before Paddle {since}, {mistakes[0].partition('. ')[0]}" if mistakes else ""


def validated(case: Case, since: str) -> Case:
    """Raises if it has a mistake. What a Paddle older than `since` lacks is none."""
    if not lacked_before(case, since):
        if mistakes := unknown_names(case):
            raise CaseError("\n".join(mistake.detail for mistake in mistakes))
        _require_well_formed(case)
    return case


def _require_well_formed(case: Case) -> None:
    if case.op_type and not (unknown_operator(case) or is_custom(case.op_type)):
        _require_fitting_formats(case)
    if known := definition(case.op_type):
        required = [name for name, slot in known.inputs.items() if not slot.optional]
        _require_single(case, "input", case.inputs, known.inputs)
        _require_single(case, "output", case.outputs, known.outputs)
        _require_one_output_for_each_overwritten_input(case)
    elif case.api is None and (entry := c_ops.prototype(case.op_type)):
        required = [each.name for each in entry.parameters if each.default is c_ops.REQUIRED]
    else:
        return
    if missing := [name for name in required if name not in {*case.inputs.members, *case.attrs}]:
        raise CaseError(f"{case.op_type} needs {', '.join(map(repr, missing))}")


def _require_fitting_formats(case: Case) -> None:
    """Paddle would read one kind of tensor as the other."""
    name, is_given = case.op_type, bool(case.formats & {"coo", "csr"})
    if is_given and not name.startswith("sparse_"):
        raise CaseError(f"{name} takes no COO or CSR tensor. Those that do are sparse_*")
    if not is_given and c_ops.is_sparse(name) and "_sparse_c" not in name:  # those make one
        raise CaseError(f"{name} needs a tensor from optest.coo or optest.csr")


def _require_one_output_for_each_overwritten_input(case: Case) -> None:
    for output, slot in overwritten_slots(case).items():
        count = len(case.inputs.names_in(slot))
        if output in case.outputs.members and len(case.outputs.names_in(output)) != count:
            raise CaseError(
                f"{case.op_type} writes {output!r} to {slot!r}, so both need {count} tensors"
            )


def _require_single(
    case: Case, kind: str, slots: Slots, defined: Mapping[str, SlotDefinition]
) -> None:
    for slot in slots.members.keys() & defined.keys():
        if not defined[slot].variadic and (count := len(slots.names_in(slot))) != 1:
            raise CaseError(f"{kind} {slot!r} of {case.op_type} takes one tensor, not {count}")
