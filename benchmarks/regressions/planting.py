"""Plant one bug in a function of `paddle._C_ops`, on the eager path.

A bug is a function that takes the real function, and then the call's positional arguments:

    @bug("cumsum", "an exclusive sum in reverse forgets that it is exclusive", example)
    def _(real, x, axis, flatten, exclusive, reverse):
        return real(x, axis, flatten, exclusive and not reverse, reverse)

`example` takes no argument, and returns the arguments of a valid call that goes wrong.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import paddle


@dataclass(frozen=True)
class Bug:
    op: str
    what: str
    example: Callable[[], Sequence[Any]]
    wrong: Callable[..., Any]

    def plant(self) -> None:
        real = getattr(paddle._C_ops, self.op)

        def call(*arguments: Any, **keywords: Any) -> Any:
            if keywords or not paddle.in_dynamic_mode():
                return real(*arguments, **keywords)
            return self.wrong(real, *arguments)

        setattr(paddle._C_ops, self.op, call)

    def shows(self) -> bool:
        """Whether the example's outputs or gradients differ from those of the real function."""
        real = getattr(paddle._C_ops, self.op)
        right = _results(real, self.example)
        try:
            wrong = _results(lambda *arguments: self.wrong(real, *arguments), self.example)
        except Exception:  # to refuse a valid call is a bug too
            return True
        return [(a.shape, a.tobytes()) for a in right] != [(a.shape, a.tobytes()) for a in wrong]


BUGS: list[Bug] = []


def bug(op: str, what: str, example: Callable[[], Sequence[Any]]) -> Callable[[Any], None]:
    return lambda wrong: BUGS.append(Bug(op, what, example, wrong))


def with_gradient(tensor: Any, change: Callable[[Any], Any]) -> Any:
    """The same tensor. `change` gets its right gradient as a tensor, and returns a wrong one."""
    if tensor.stop_gradient:
        return tensor
    copy = tensor.clone()
    copy.register_hook(change)
    return copy


def _results(function: Callable[..., Any], example: Callable[[], Sequence[Any]]) -> list[Any]:
    paddle.seed(0), np.random.seed(0)
    arguments = example()
    leaves = [each for each in _tensors(arguments) if not each.stop_gradient]
    outputs = _tensors(function(*arguments))
    if targets := [each for each in outputs[:1] if leaves and not each.stop_gradient]:
        cotangent = np.random.default_rng(0).uniform(0.5, 1.5, targets[0].shape)
        paddle.autograd.backward(targets, [paddle.to_tensor(cotangent).astype(targets[0].dtype)])
    return [each.numpy() for each in _tensors([outputs, [leaf.grad for leaf in leaves]])]


def _tensors(values: Any) -> list[Any]:
    flat = paddle.utils.flatten(values)
    return [each for each in flat if isinstance(each, paddle.Tensor) and each._is_initialized()]
