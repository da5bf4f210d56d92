"""Notice a device that no longer answers, as after a failed check in a CUDA kernel."""

import os
import sys

import numpy as np

from optest.case import Value
from optest.runtime.messages import problem_of
from optest.runtime.tensors import from_dense, to_dense
from optest.sandbox import DEVICE_DIED


def leave_if_the_device_has_died(place: str, error: Exception) -> None:
    """That makes it a crash of this run. Every later test would otherwise fail in its place."""
    if place == "cpu":
        return
    try:
        from_dense(to_dense(Value(np.zeros(1, np.float32)), place))
    except Exception:
        print(f"optest: {place} is dead: {problem_of(error)}", file=sys.__stderr__, flush=True)
        os._exit(DEVICE_DIED)
