"""A custom operator is tested like any other: `pytest examples/custom_op`."""

from pathlib import Path

import numpy as np
import paddle
from paddle.utils.cpp_extension import load

from optest import OpSweep

SOURCE = Path(__file__).with_name("from_polar.cc")
BUILD = SOURCE.parent / "build" / paddle.__version__
BUILD.mkdir(parents=True, exist_ok=True)
extension = load("polar_ops", [str(SOURCE)], build_directory=str(BUILD))


class TestFromPolar(OpSweep):
    op_type = "from_polar"
    python_api = extension.from_polar
    samples = [{"Radius": (10, 12), "Angle": (10, 12), "offset": 0.25}]

    def reference(radius, angle, offset):
        if radius.shape != angle.shape:
            raise ValueError("the operator does not broadcast")
        return radius * np.cos(angle + offset), radius * np.sin(angle + offset)
