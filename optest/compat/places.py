"""Where a compat test runs: on the place that the user names, or else as in Paddle's harness."""

import os
from collections.abc import Iterable
from typing import Any

import numpy as np

from optest.runtime import capabilities, places
from optest.settings import Settings

_ALSO_ON_THE_CPU = ("gaussian_random", "lrn")


def places_of(test: Any, settings: Settings) -> list[str]:
    """Paddle's harness has no place for float16 without a GPU. Here the CPU takes it."""
    if getattr(test, "_cpu_only", False):
        return ["cpu"]
    if settings.place_is_given:
        return [places.place_name(settings.place)]
    if getattr(test, "use_custom_device", False):
        return [places.default_place()]  # loading a plug-in makes its device the default
    op_type, is_float16 = getattr(test, "op_type", ""), test.dtype in (np.float16, "float16")
    if not places.gpu_can_run(op_type, is_float16):
        return ["cpu"]
    wants_both = (
        not capabilities.HARNESS_PREFERS_THE_GPU
        or os.environ.get("FLAGS_CI_both_cpu_and_gpu", "").lower() in ("1", "true", "on")  # noqa: SIM112
        or op_type in _ALSO_ON_THE_CPU
    )
    return ["cpu", "gpu:0"] if wants_both and not is_float16 else ["gpu:0"]


def main_place(settings: Settings, classes: Iterable[Any]) -> str:
    """The place that a run's results go by. Each record also names its own."""
    if settings.place_is_given or not settings.compat:
        return settings.place
    if any(getattr(each, "use_custom_device", False) for each in classes):
        return places.default_place()
    return "gpu:0" if places.is_gpu_build() else "cpu"
