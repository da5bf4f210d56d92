"""Call the `python_api` that a case names."""

import inspect
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import paddle

from optest.case import Api, Case
from optest.errors import CaseError, hint
from optest.names import snake_case
from optest.runtime import c_ops
from optest.runtime.binding.call import BoundCall, InputArgument, given_arguments, signature_of
from optest.runtime.binding.operator_call import modern_names
from optest.runtime.capabilities import HARNESS_CONVERTS_DTYPES
from optest.runtime.definitions import Signature, definition, kernel_signature
from optest.runtime.kernels import kernel_name
from optest.runtime.tensors import is_paddle_dtype, read_dtype

# Parameters of Paddle's public functions that no kernel argument stands behind.
_NOT_FROM_THE_KERNEL = ("name", "dtype", "out", "output")


def api_call(case: Case, api: Api) -> BoundCall:
    signature = kernel_signature(case)
    parameters = signature_of(api.function).parameters
    returns = api.returns or (signature.outputs if signature else list(case.outputs.members))
    in_place = getattr(api.function, "__name__", "").endswith("_")
    if signature is None:
        arguments, named = arguments_by_name(api.function, given_arguments(case))
        return BoundCall(api.function, arguments, returns, named, in_place)
    keywords = None if api.in_tree else _by_name(case, parameters, signature)
    arguments = [] if keywords is not None else _by_position(case, parameters, signature, api)
    return BoundCall(api.function, arguments, returns, keywords or {}, in_place)


def api_twin(api: Api) -> Api | None:
    """`paddle.tanh_` for `paddle.tanh`. A function that is in place already is its own twin."""
    name = getattr(api.function, "__name__", "").lstrip("_")
    if name.endswith("_"):
        return api
    for module in (paddle, paddle.nn.functional, paddle.Tensor):
        if getattr(module, name, None) is api.function:
            twin = getattr(module, f"{name}_", None) or getattr(paddle.Tensor, f"{name}_", None)
            return replace(api, function=twin) if twin else None
    return None


def arguments_by_name(
    function: Any, written: Mapping[str, Any]
) -> tuple[list[Any], dict[str, Any]]:
    """Inputs by name if all of them match a parameter, else in order; attributes by name."""
    signature = signature_of(function)
    names = signature.parameters
    given = {
        snake_case(name) if name not in names and snake_case(name) in names else name: value
        for name, value in written.items()
    }
    inputs = [name for name, value in given.items() if isinstance(value, InputArgument)]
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
    entry = c_ops.prototype(kernel_name(case.op_type))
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
    given = _as_in_tree(case) if api.in_tree else given_arguments(case)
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
        withheld = api.in_tree and parameter.name == "dtype" and not HARNESS_CONVERTS_DTYPES
        if given.get(name) is not None and not withheld:
            arguments.append(given[name])
        elif parameter.default is not parameter.empty:
            converts = is_paddle_dtype(parameter.default) and HARNESS_CONVERTS_DTYPES
            arguments.append(read_dtype(parameter.default) if converts else parameter.default)
        elif name in case.attrs:
            arguments.append(case.attrs[name])
        elif name in defaults or name in signature.inputs:
            arguments.append(defaults.get(name))
        else:
            raise CaseError(
                f"python_api: the case gives nothing for its parameter {parameter.name!r}. "
                f"It is called with {', '.join(names)}, in that order."
            )
    return arguments


def _as_in_tree(case: Case) -> dict[str, Any]:
    """The wrappers in Paddle's tests expect their arguments in the form that its harness has."""
    given = given_arguments(case)
    for slot in case.inputs.members.keys() - case.attrs.keys():
        if len(case.inputs.names_in(slot)) == 1:
            given[slot] = InputArgument(slot, as_list=False)
    for name, value in case.attrs.items():
        if not (HARNESS_CONVERTS_DTYPES and is_paddle_dtype(value)):  # a number stays a number
            given[name] = value
    return given
