"""Call a `python_api` that is the class of a layer. Its parameters are inputs of the case."""

import inspect
from dataclasses import replace
from typing import Any

import paddle

from optest.case import Api, Case
from optest.errors import CaseError, hint
from optest.runtime.binding.api_call import arguments_by_name
from optest.runtime.binding.call import BoundCall, given_arguments
from optest.runtime.state import eager_mode


def is_layer(function: Any) -> bool:
    return isinstance(function, type) and issubclass(function, paddle.nn.Layer)


def require_the_right_form(api: Api, *, pir: bool) -> None:
    """Paddle's own errors for these two mistakes would read as faults of the operator."""
    function = api.function
    if isinstance(function, type) and issubclass(function, paddle.autograd.PyLayer):
        raise CaseError(f"python_api is the class of a PyLayer. Write {function.__name__}.apply")
    if pir and isinstance(function, paddle.nn.Layer) and function.parameters() and not api.in_tree:
        raise CaseError(
            f"python_api is a {type(function).__name__} with its own parameters, which no program "
            "can read. Name its class, and give the parameters as inputs"
        )


def layer_call(case: Case, api: Api) -> BoundCall | str:
    """Each of the case's names goes to the constructor, to a parameter, or to `forward`."""
    given, name = given_arguments(case), api.function.__name__
    training = given.pop("training", True)
    constructor = inspect.signature(api.function.__init__)
    of_a_call = inspect.signature(api.function.forward).parameters  # type: ignore[attr-defined]
    for_the_constructor = (n for n in given if n in constructor.parameters or n not in of_a_call)
    options = {n: given[n] for n in for_the_constructor if n not in case.inputs.members}
    try:
        constructor.bind(None, **options)
    except TypeError as error:
        raise CaseError(f"{name}{constructor} does not fit the case: {error}") from None
    with eager_mode(case.place):
        layer = api.function(**options)
        own = {**dict(layer.named_buffers()), **layer.state_dict()}
        parameters = list(layer.named_parameters())
    state = {n: given[n] for n in case.inputs.members if n in own}
    stated = {id(own[n]) for n in state}
    for lacking in (n for n, each in parameters if id(each) not in stated):
        advice = hint(lacking, case.inputs.members.keys() - state.keys())
        raise CaseError(f"{name} has the parameter {lacking!r}, which must be an input. {advice}")
    for each in state:
        if (shape := list(case.inputs.values[each].array.shape)) != list(own[each].shape):
            return f"{name} makes {each} with the shape {list(own[each].shape)}, and not {shape}"
    rest = {n: each for n, each in given.items() if n not in state and n not in options}
    try:
        arguments, keywords = arguments_by_name(layer.forward, rest)
    except CaseError as error:  # an input may be meant for a parameter
        has = ", ".join(own) or "none"
        raise CaseError(
            f"{error}. That is {name}.forward. Its parameters and buffers: {has}"
        ) from None
    call = BoundCall(api.function, arguments, api.returns or list(case.outputs.members), keywords)
    return replace(call, maker=BoundCall(layer_with, [api.function, options, state, training], ()))


# A script gets a copy of it, so it uses only Paddle.
def layer_with(cls, options, tensors, training):  # type: ignore
    """A new layer that has these tensors in the place of its parameters and buffers."""
    with paddle.base.framework._dygraph_guard(paddle.base.dygraph.tracer.Tracer()):
        layer = cls(**options)
        layer.train() if training else layer.eval()
        own = {**dict(layer.named_buffers()), **layer.state_dict()}
        arrays = {n: each.numpy() for n, each in layer.named_buffers() if n not in tensors}
        frozen = [n for n, each in layer.named_parameters() if each.stop_gradient and n in tensors]
    # A running statistic gets a copy to update.
    new = {id(own[n]): paddle.assign(t) if own[n].stop_gradient else t for n, t in tensors.items()}
    for name in frozen:
        new[id(own[name])].stop_gradient = True
    for name, array in {} if paddle.in_dynamic_mode() else arrays.items():
        wider = array.astype("int32") if array.dtype.kind == "u" else array  # `assign` needs it
        new[id(own[name])] = paddle.assign(wider).astype(array.dtype.name)
    for part in layer.sublayers(include_self=True):
        for holder in [vars(part), *vars(part).values()]:  # an RNN has its weights in a list too
            if isinstance(holder, dict | list):
                for key in list(holder) if isinstance(holder, dict) else range(len(holder)):
                    old = holder[key]
                    if type(old) is tuple:
                        old = tuple(new.get(id(each), each) for each in old)
                    holder[key] = new.get(id(holder[key]), old)
    return layer
