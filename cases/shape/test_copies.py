"""Operators that hand on their input: assign, clone, memcpy, share_data, depend and the like."""

import unittest

import numpy as np
import paddle

from optest import OpSweep, Sample


class Copies(OpSweep):
    def reference(x, *others, **attrs):
        return x


class TestAssign(Copies):
    op_type = "assign"
    samples = [{"X": (10, 12)}, Sample({"X": np.array([2**62 + 1, -3])}, "large-integers", "int64")]


class TestPublicAssign(Copies):
    python_api = "paddle.assign"
    samples = [{"x": (10, 12)}]


class TestPublicAssignToATensor(Copies):
    python_api = "paddle.assign"
    samples = [{"x": (3, 4), "output": (3, 4)}]
    updates_inputs = {"Out": "output"}
    no_gradient, dtypes, edges = ["x", "output"], ["float64"], False


class TestClone(Copies):
    python_api = "paddle.clone"
    samples = [{"x": (10, 12)}]


class WithoutGradient(Copies):
    no_gradient = ["Out", "out"]


class TestShareData(WithoutGradient):
    op_type = "share_data"
    samples = [{"X": (3, 4)}]


class TestShareBuffer(OpSweep):
    """Only a pass on legacy programs makes it."""

    op_type = "share_buffer"
    takes = {"X": "_ _"}
    samples = [{"X": [(3, 4), (2, 5)], "share_dims_and_dtype": [True, True]}]
    updates_inputs = {"XOut": "X"}
    no_gradient = ["X"]

    def reference(xs, share_dims_and_dtype):
        if len(share_dims_and_dtype) not in (0, len(xs)):
            raise ValueError("each tensor needs its flag")
        return xs, xs


@unittest.skipIf(paddle.__version__.startswith("2."), "it has no kernel in Paddle 2")
class TestDepend(WithoutGradient):
    """It only makes its output wait for the other tensors."""

    op_type = "depend"
    takes = {"X": "*shape", "Dep": "_"}
    samples = [{"X": (3, 4), "Dep": [(2,), (5,)]}]
    updates_inputs = {"Out": "X"}
    no_gradient = ["X", "Dep"]


class TestNop(WithoutGradient):
    """It writes nothing, so it has a result only where a program names its input as output."""

    op_type = "nop"
    switches = {"check_dygraph": False, "check_pir": False}  # a function cannot name its output
    samples = [{"X": [(3, 4)]}]
    updates_inputs = {"Out": "X"}


class TestNpuIdentity(WithoutGradient):
    """Only an NPU has other storage formats than -1."""

    op_type = "npu_identity"
    samples = [{"x": (3, 4), "format": -1}]


class TestMemcpy(WithoutGradient):
    """The place 0 is the CPU."""

    op_type = "memcpy"
    samples = [{"X": (3, 4), "dst_place_type": 0}]


class TestMemcpyD2h(TestMemcpy):
    op_type = "memcpy_d2h"


class TestMemcpyH2d(TestMemcpy):
    op_type = "memcpy_h2d"


class TestCoalesceTensor(OpSweep):
    """Without alignment, since the gaps that it leaves are not initialised."""

    op_type = "coalesce_tensor"
    takes = {"Input": "_ _", "dtype": np.dtype}
    samples = [
        {"Input": [(3, 4), (2, 5)], "copy_data": True, "use_align": False},
        {"Input": [(3, 4), (2,)], "set_constant": True, "constant": 1.5, "use_align": False},
    ]
    no_gradient = ["Input"]

    def reference(xs, dtype, use_align, copy_data=False, set_constant=False, constant=0.0):
        if copy_data == set_constant:
            raise NotImplementedError("the buffer is filled in one way")
        parts = [np.full_like(x, constant) for x in xs] if set_constant else xs
        return parts, np.concatenate(parts, None)


class TestCoalesceAligned(OpSweep):
    """A constant also fills the gaps."""

    op_type = "coalesce_tensor"
    takes = {"dtype": np.dtype}
    first = {"Input": [(3, 3), (2,)], "set_constant": True, "constant": 1.5, "use_align": True}
    samples = [
        Sample(first | {"align_size": 32}, "to-32-bytes"),
        Sample(first | {"align_size": 16, "user_defined_size_of_dtype": 2}, "as-if-half-precision"),
    ]
    no_gradient, dtypes, edges = ["Input"], ["float64"], False

    def reference(xs, dtype, constant, align_size, user_defined_size_of_dtype=None, **_):
        block = align_size // (user_defined_size_of_dtype or np.dtype(dtype).itemsize)
        size = sum(x.size + -x.size % block for x in xs)
        return [np.full_like(x, constant) for x in xs], np.full(size, constant)


class TestCoalesceInPlace(OpSweep):
    """The outputs keep the values that they have."""

    op_type = "coalesce_tensor"
    takes = {"dtype": np.dtype}
    samples = [{"Input": [(3, 3), (2,)], "persist_output": True, "use_align": False}]
    updates_inputs = {"Output": "Input"}
    switches = {"check_dygraph": False, "check_pir": False}  # the function makes new outputs
    no_gradient, dtypes, edges = ["Input"], ["float64"], False

    def reference(xs, **_):
        return xs, np.concatenate(xs, None)


class OfAView(OpSweep):
    """These kernels have no function of their own. The dynamic graph runs them for a view."""

    takes = {"x": "*shape"}
    samples = [{"x": (4, 5, 6)}]
    switches = {"check_pir": False}  # a static program has no views, and so runs other kernels


def reversed_axes(x):
    return x.transpose(list(range(x.ndim))[::-1])


class TestContiguous(OfAView):
    op_type = "contiguous"
    reference = np.transpose

    def python_api(x):
        return reversed_axes(x).contiguous()


class TestStridedCopy(OfAView):
    op_type = "strided_copy"
    no_gradient = ["x"]
    reference = np.transpose

    def python_api(x):
        target = paddle.empty(x.shape[::-1], x.dtype)
        paddle.assign(x, reversed_axes(target))
        return target
