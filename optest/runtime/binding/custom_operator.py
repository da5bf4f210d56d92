"""Call a custom C++ operator. It has no kernel signature: its definition gives the order."""

import inspect

from optest.case import Case
from optest.runtime.binding.call import Call, deferred, given_arguments
from optest.runtime.c_ops import custom_entry
from optest.runtime.definitions import Definition


def bind_custom(case: Case, known: Definition) -> Call | None:
    """None if `python_api` is a function of the author's, and not the one that Paddle generates."""
    names = [*known.inputs, *known.attr_order]
    given = given_arguments(case)
    arguments = [given.get(name) for name in names]
    if case.api is None:
        return Call(
            deferred(case, custom_entry(case.op_type), arguments, {}), _returns(case, known)
        )
    if list(inspect.signature(case.api.function).parameters) != [name.lower() for name in names]:
        return None
    run = deferred(case, case.api.function, arguments, {})
    return Call(run, case.api.returns or list(known.outputs))


def _returns(case: Case, known: Definition) -> list[str]:
    """The bare entry returns one flat list."""
    stated = case.outputs.members
    return [
        n
        for slot in known.outputs
        for n in (case.outputs.names_in(slot) if slot in stated else [slot])
    ]
