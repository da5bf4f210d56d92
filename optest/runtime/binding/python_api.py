"""Call the `python_api` that a case names."""

import inspect
from collections.abc import Mapping
from typing import Any

from optest.case import Api, Case
from optest.errors import CaseError, hint
from optest.runtime import c_ops
from optest.runtime.binding.c_ops_entry import modern_names
from optest.runtime.binding.call import Call, Input, deferred, given_arguments, snake_case
from optest.runtime.definitions import Signature, definition, kernel_signature
from optest.runtime.kernels import kernel_name

# Parameters of Paddle's public functions that no kernel argument stands behind.
_NOT_FROM_THE_KERNEL = ("name", "dtype", "out", "output")


def bind_api(case: Case, api: Api) -> Call:
    signature = kernel_signature(case)
    parameters = inspect.signature(api.function).parameters
    returns = api.returns or (signature.outputs if signature else list(case.outputs.members))
    in_place = getattr(api.function, "__name__", "").endswith("_")
    if signature is None:
        return Call(deferred(case, api.function, *_without_signature(case, api)), returns, in_place)
    keywords = _by_name(case, parameters, signature) if api.by_name else None
    arguments = [] if keywords is not None else _by_position(case, parameters, signature, api)
    return Call(deferred(case, api.function, arguments, keywords or {}), returns, in_place)


def _without_signature(case: Case, api: Api) -> tuple[list[Any], dict[str, Any]]:
    """Inputs by name if all of them match a parameter, else in order; attributes by name."""
    signature = inspect.signature(api.function)
    names = signature.parameters
    given = {
        snake_case(name) if name not in names and snake_case(name) in names else name: value
        for name, value in given_arguments(case).items()
    }
    inputs = [name for name, value in given.items() if isinstance(value, Input)]
    arguments = [] if set(inputs) <= names.keys() else [given.pop(name) for name in inputs]
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in names.values())
    for name in [] if takes_any else given.keys() - names.keys():
        raise CaseError(f"python_api has no parameter {name!r}. {hint(name, names)}")
    try:
        signature.bind(*arguments, **given)
    except TypeError as error:
        raise CaseError(f"python_api{signature} does not fit the case: {error}") from None
    return arguments, given


def _by_name(
    case: Case, parameters: Mapping[str, inspect.Parameter], signature: Signature
) -> dict[str, Any] | None:
    """None unless every argument of the kernel that the case sets has a parameter of its name."""
    entry = c_ops.entry(kernel_name(case.op_type))
    modern = {} if entry is None else modern_names(case, signature, entry)
    keywords = {}
    for name, value in given_arguments(case).items():
        spellings = (modern.get(name), name, snake_case(name))
        if spelling := next((each for each in spellings if each in parameters), None):
            keywords[spelling] = value
        elif name in signature.inputs + signature.attrs:
            return None
    for name, parameter in parameters.items():
        by_keyword = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
        required = parameter.default is parameter.empty and by_keyword
        if (name in keywords and not by_keyword) or (required and name not in keywords):
            return None
    return keywords


def _by_position(
    case: Case, parameters: Mapping[str, inspect.Parameter], signature: Signature, api: Api
) -> list[Any]:
    """The convention of Paddle's tests: the kernel's inputs, then its attributes."""
    given = given_arguments(case)
    if not api.by_name:  # there, too, a list of one tensor is passed as that tensor
        lone = [slot for slot in case.inputs.members if len(case.inputs.names_in(slot)) == 1]
        given |= {slot: Input(slot, as_list=False) for slot in lone if slot not in case.attrs}
    known = definition(case.op_type)
    defaults = known.defaults if known else {}
    names = signature.inputs + signature.attrs
    positional = [each for each in parameters.values() if each.kind <= each.POSITIONAL_OR_KEYWORD]
    if not positional:
        return [given[name] for name in names if name in given]
    arguments = []
    for index, parameter in enumerate(positional):
        own = index >= len(names) or parameter.name in _NOT_FROM_THE_KERNEL
        name = parameter.name if own else names[index]
        if given.get(name) is not None:
            arguments.append(given[name])
        elif parameter.default is not parameter.empty:
            arguments.append(parameter.default)
        elif name in defaults or name in signature.inputs:
            arguments.append(defaults.get(name))
        else:
            raise CaseError(
                f"python_api: the case gives nothing for its parameter {parameter.name!r}. "
                f"It is called with {', '.join(names)}, in that order."
            )
    return arguments
