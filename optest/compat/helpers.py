"""The functions that Paddle's tests import beside `OpTest`."""

import re
import unittest
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import paddle

from optest.case import Value, as_list, parse_slots
from optest.dtypes import BFLOAT16, FLOAT32, Array, as_double, from_bits
from optest.engine.checks.gradient import cotangents_of_the_mean
from optest.engine.numeric.element import difference
from optest.engine.numeric.loss import Loss
from optest.records import place_kind
from optest.runtime import executor, places
from optest.runtime.state import set_flags, static_mode
from optest.runtime.tensors import read_dtype

__all__ = [
    "OpTestTool",
    "_set_use_system_allocator",
    "check_cudnn_version_and_compute_capability",
    "check_out_dtype",
    "convert_float_to_uint16",
    "convert_uint16_to_float",
    "copy_bits_from_float_to_uint16",
    "get_cuda_version",
    "get_device",
    "get_device_place",
    "get_devices",
    "get_numeric_gradient",
    "get_places",
    "is_custom_device",
    "paddle_static_guard",
    "randomize_probability",
    "skip_check_grad_ci",
    "skip_check_inplace_ci",
]

Class = TypeVar("Class", bound=type)

CUDA_VERSION_OF_A_CUSTOM_DEVICE = 13000  # so high that no test is skipped for its sake


def convert_float_to_uint16(float_list: Any, data_format: str = "NCHW") -> Array:
    """bfloat16 bits, by truncation. The layout makes no difference to any element."""
    bits = np.array(float_list, np.float32).view(np.uint32)
    return np.array(bits >> 16, np.uint16, order="C")


def convert_uint16_to_float(in_list: Any) -> Array:
    return from_bits(np.asarray(in_list).astype(np.uint16)).astype(np.float32)


def copy_bits_from_float_to_uint16(f: float) -> int:
    return int(convert_float_to_uint16(f).item())


def randomize_probability(batch_size: int, class_num: int, dtype: Any = "float32") -> Array:
    """Random rows that each sum to 1."""
    weights = np.random.uniform(0.1, 1.0, (batch_size, class_num)).astype(dtype)
    return np.asarray(weights / weights.sum(axis=1, keepdims=True))


@contextmanager
def paddle_static_guard() -> Iterator[None]:
    """Static mode inside, and dynamic mode afterwards, whichever it was before."""
    paddle.enable_static()
    try:
        yield
    finally:
        paddle.disable_static()


def skip_check_grad_ci(reason: str | None = None) -> Callable[[Class], Class]:
    return _marking("no_need_check_grad", reason)


def skip_check_inplace_ci(reason: str | None = None) -> Callable[[Class], Class]:
    return _marking("no_need_check_inplace", reason)


def _marking(attribute: str, reason: object) -> Callable[[Class], Class]:
    assert isinstance(reason, str), f"{attribute} needs a reason"

    def mark(cls: Class) -> Class:
        setattr(cls, attribute, True)
        return cls

    return mark


def _set_use_system_allocator(value: bool | None = None) -> bool:
    """Returns the old setting."""
    flag = "FLAGS_use_system_allocator"
    old = bool(paddle.get_flags(flag)[flag])
    set_flags({flag: old if value is None else value})
    return old


def get_places(string_format: bool = False) -> list[Any]:
    names = list(dict.fromkeys(["cpu", _device()]))
    if string_format:
        return [place_kind(name) for name in names]
    return list(map(places.to_place, names))


def get_device_place(device_id: int = 0) -> Any:
    return places.to_place(f"{get_device()}:{device_id}")


def get_devices() -> list[str]:
    return get_places(string_format=True)


def get_device() -> str:
    """A name for `paddle.set_device`, such as "gpu"."""
    return place_kind(_device())


def _device() -> str:
    """Tests switch to the CPU, and then ask for the device in order to switch back."""
    candidates = [places.default_place(), *places.available_places()]
    return next((name for name in candidates if name != "cpu"), "cpu")


def is_custom_device() -> bool:
    return get_device() not in ("cpu", "gpu", "xpu")


def get_cuda_version() -> int:
    """11040 for CUDA 11.4, and -1 for none. Tests compare it with the least that they need."""
    if is_custom_device():
        return CUDA_VERSION_OF_A_CUSTOM_DEVICE
    release = re.match(r"(\d+)\.(\d+)", str(paddle.version.cuda()))
    return int(release[1]) * 1000 + int(release[2]) * 10 if release else -1


def check_cudnn_version_and_compute_capability(
    min_cudnn_version: int | None = None, min_device_capability: float | None = None
) -> bool:
    """Whether there is a GPU that meets both minimums, or a custom device, which need not."""
    if get_device() != "gpu":
        return is_custom_device()
    major, minor = paddle.device.cuda.get_device_capability()
    has_cudnn = (paddle.device.get_cudnn_version() or 0) >= (min_cudnn_version or 0)
    return bool(has_cudnn and major + minor / 10 >= (min_device_capability or 0))


class OpTestTool:
    skip_if = staticmethod(lambda condition, reason: unittest.skipIf(condition, reason))

    @staticmethod
    def skip_if_not_cpu() -> Any:
        return unittest.skipUnless(places.default_place() == "cpu", "only for the CPU")

    @staticmethod
    def skip_if_not_cpu_bf16() -> Any:
        able = places.default_place() == "cpu" and places.cpu_has_bfloat16()
        return unittest.skipUnless(able, "only for a CPU with bfloat16 instructions")


def check_out_dtype(
    api_fn: Callable[..., Any],
    in_specs: Sequence[Sequence[Any]],
    expect_dtypes: Sequence[str],
    target_index: int = 0,
    **configs: Any,
) -> None:
    """The output must take the dtype of one input. A spec is `(shape,)` or `(shape, dtype)`."""
    for expected in expect_dtypes:
        inputs = []
        with (
            static_mode("cpu", pir=False, flags={}),
            paddle.static.program_guard(paddle.static.Program()),
        ):
            for index, (shape, *fixed) in enumerate(in_specs):
                dtype = fixed[0] if fixed else expected if index == target_index else "float32"
                inputs.append(paddle.static.data(f"input{index}", shape, dtype))
            declared = read_dtype(api_fn(*inputs, **configs).dtype)
        if declared != read_dtype(expected):
            raise ValueError(f"{api_fn.__name__} declares {declared} for a {expected} input")


def get_numeric_gradient(
    place: Any,
    scope: Any,
    op: Any,
    inputs: Mapping[str, Any],
    input_to_check: str,
    output_names: Sequence[str],
    delta: float = 0.005,
    in_place: bool = False,
) -> Array:
    """Central differences of the outputs' mean. `op` is an operator that the test has built."""
    values, names = parse_slots(inputs, "inputs").values, as_list(output_names)
    point = values[input_to_check]

    def function(arrays: Sequence[Array]) -> list[Array]:
        moved = {**values, input_to_check: Value(arrays[0], point.lod)}
        return executor.run_bare(op, scope, places.place_name(place), moved, names)

    outputs = function([point.array])
    loss = Loss(function, [point.array], outputs, cotangents_of_the_mean(outputs))
    slopes = np.array([difference(loss, index, delta).slope for index in range(loss.x.size)])
    gradient = slopes.view(as_double(point.array).dtype).reshape(point.array.shape)
    return gradient.astype(FLOAT32 if point.array.dtype == BFLOAT16 else point.array.dtype)
