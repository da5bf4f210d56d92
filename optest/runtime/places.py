"""Places, between optest's names (`cpu`, `gpu:0`, `my_npu:0`) and Paddle's objects."""

from functools import cache
from typing import Any

from paddle.base import core, framework

from optest.errors import CaseError


@cache
def available_places() -> list[str]:
    places = ["cpu"]
    if core.is_compiled_with_cuda():
        places += [f"gpu:{index}" for index in range(core.get_cuda_device_count())]
    if core.is_compiled_with_xpu():
        places += [f"xpu:{index}" for index in range(core.get_xpu_device_count())]
    for device in core.get_available_custom_device():
        places.append(device if ":" in device else f"{device}:0")
    return places


def place_name(place: Any) -> str:
    """The name of a place given as Paddle's object or as text."""
    name = str(place).removeprefix("Place(").removesuffix(")")
    for candidate in (name, f"{name}:0"):
        if candidate in available_places():
            return candidate
    raise CaseError(f"this Paddle has no place {name!r}. It has: {', '.join(available_places())}")


@cache
def to_place(name: str) -> Any:
    kind, _, index = name.partition(":")
    if kind == "cpu":
        return core.CPUPlace()
    built_in = {"gpu": core.CUDAPlace, "xpu": core.XPUPlace}
    device = int(index or 0)
    return built_in[kind](device) if kind in built_in else core.CustomPlace(kind, device)


def default_place() -> str:
    return place_name(framework._current_expected_place_())


def cpu_has_bfloat16() -> bool:
    return bool(core.supports_bfloat16())


def is_gpu_build() -> bool:
    return bool(core.is_compiled_with_cuda())


def gpu_can_run(op_type: str, is_float16: bool) -> bool:
    """As Paddle's harness asks it, of the first GPU. A GPU build that has none is an error."""
    if not (is_gpu_build() and core.op_support_gpu(op_type)):
        return False
    gpu = to_place(place_name("gpu:0"))
    return not is_float16 or bool(core.is_float16_supported(gpu))
