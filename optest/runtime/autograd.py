"""Ask Paddle whether a function can be differentiated again, and whether it has a PyLayer."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import paddle
from paddle.autograd import PyLayer
from paddle.base import core

from optest.errors import NotSupported
from optest.runtime.capabilities import has_eager_node
from optest.runtime.definitions import is_custom
from optest.runtime.kernels import dtypes_on, has_double_gradient, registered_name


def pylayer_of(function: Any) -> Any:
    """The class, if the function is the `apply` of a PyLayer."""
    owner = getattr(function, "__self__", None)
    is_one = isinstance(owner, type) and issubclass(owner, PyLayer)
    return owner if is_one and function.__name__ == "apply" else None


@contextmanager
def without_pylayers(function: Any) -> Iterator[None]:
    """While a program is built. Only `to_static` can put a PyLayer into one."""

    def refuse(layer: type, *arguments: Any, **keywords: Any) -> NoReturn:
        raise NotSupported(f"the PyLayer {layer.__name__} runs only eagerly and under to_static")

    if layer := pylayer_of(function):
        refuse(layer)
    PyLayer.apply = classmethod(refuse)  # it hides the one of its base class
    try:
        yield
    finally:
        del PyLayer.apply


def require_gradients_in_pir(place: str) -> None:
    """Of the gradient operators in the program that is being built."""
    for op in paddle.pir.core.default_main_program().global_block().ops:
        dialect, _, name = op.name().removesuffix("_grad").partition(".")
        is_gradient = dialect == "pd_op" and op.name().endswith("_grad")
        if is_gradient and (not core.has_vjp(op) or _lacks_the_kernel(name, place)):
            raise NotSupported(f"{name}_grad has no gradient in PIR on {place}")


def nodes_behind(tensors: Iterable[Any]) -> list[str]:
    """The names of the nodes that an eager backward pass from these tensors would run."""
    names, waiting = {}, [each.grad_fn for each in tensors]
    while waiting:
        if (node := waiting.pop()) and node.node_ptr() not in names:
            names[node.node_ptr()] = node.name()
            waiting += node.next_functions
    return list(dict.fromkeys(names.values()))


def require_gradients_of(nodes: Iterable[str], place: str) -> None:
    """A node is named as `TanhGradNode`, or `meanGradNodeCompat` for a legacy operator."""
    for stem, _, ending in (node.partition("GradNode") for node in nodes):
        name = re.sub("(?<=.)(?=[A-Z])", "_", stem).lower()
        if stem.endswith("Double"):  # Paddle may compose a third order, and does not tell
            continue
        if is_custom(stem):
            has_one = has_double_gradient(stem)
        else:  # a gradient that has no kernel is made of other operators
            kernel = registered_name(f"{name.removesuffix('_with_tensor')}_grad")
            has_a_kernel = dtypes_on(place, kernel, views=True)
            has_one = not has_a_kernel or has_eager_node(f"{stem}Double")
        if stem and (ending == "Compat" or not has_one or _lacks_the_kernel(name, place)):
            raise NotSupported(f"{name}_grad has no gradient on {place}")


def _lacks_the_kernel(name: str, place: str) -> bool:
    """Many double gradients have no kernel of their own, and need none. These two do."""
    needs_one = name in ("conv2d_transpose", "depthwise_conv2d")
    return needs_one and not dtypes_on(place, f"{name}_double_grad")
