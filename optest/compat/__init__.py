"""What `import op_test` gives under `--optest-compat`: Paddle's names, on optest's engine."""

from optest.compat.helpers import (
    OpTestTool,
    _set_use_system_allocator,
    check_out_dtype,
    convert_float_to_uint16,
    convert_uint16_to_float,
    copy_bits_from_float_to_uint16,
    get_device_place,
    get_numeric_gradient,
    get_places,
    is_custom_device,
    paddle_static_guard,
    randomize_probability,
    skip_check_grad_ci,
    skip_check_inplace_ci,
)
from optest.compat.op_test import OpTest

__all__ = [
    "OpTest",
    "OpTestTool",
    "_set_use_system_allocator",
    "check_out_dtype",
    "convert_float_to_uint16",
    "convert_uint16_to_float",
    "copy_bits_from_float_to_uint16",
    "get_device_place",
    "get_numeric_gradient",
    "get_places",
    "is_custom_device",
    "paddle_static_guard",
    "randomize_probability",
    "skip_check_grad_ci",
    "skip_check_inplace_ci",
]
