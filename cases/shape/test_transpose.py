"""Other orders of axes or elements: transpose and its relatives, flip, roll and rot90."""

import numpy as np
import paddle

from optest import Axis, OpSweep


class TestTranspose(OpSweep):
    op_type = "transpose2"
    samples = [
        {"X": (4, 5, 6), "axis": [2, 0, 1]},
        {"X": (2, 3, 1, 2, 3, 2, 2), "axis": [6, 0, 4, 2, 1, 5, 3]},
        {"X": (), "axis": []},
    ]

    def reference(x, axis):
        return x.transpose(axis)


class TestPermute(OpSweep):
    python_api = "paddle.permute"
    samples = [{"input": (4, 5, 6), "dims": [2, 0, 1]}]

    def reference(x, dims):
        return x.transpose(dims)


class TestMatrixTranspose(OpSweep):
    python_api = "paddle.matrix_transpose"
    takes = {"x": "*batch m n"}
    samples = [{"x": (4, 5, 6)}, {"x": (2, 3)}]
    refuses = [{"x": (3,)}]

    def reference(x):
        return x.swapaxes(-1, -2)


class TestMoveAxis(OpSweep):
    python_api = paddle.moveaxis
    takes = {"source": Axis(), "destination": Axis()}
    samples = [
        {"x": (4, 5, 6), "source": 0, "destination": -1},
        {"x": (2, 3, 4, 5), "source": [-1, 0], "destination": [1, 2]},
    ]
    reference = np.moveaxis


class TestTransferLayout(OpSweep):
    """The layout 1 is NHWC, and 2 is NCHW."""

    op_type = "transfer_layout"
    takes = {"X": "n c h w"}
    samples = [
        {"X": (2, 3, 4, 5), "src_layout": 2, "dst_layout": 1},
    ]
    no_gradient = ["X"]

    def reference(x, src_layout, dst_layout):
        return x.transpose(0, 2, 3, 1)


class TestFlip(OpSweep):
    op_type = "flip"
    samples = [{"X": (4, 5, 6), "axis": [0, -1]}, {"X": (2, 3, 4), "axis": [1]}]
    samples += [{"X": (2, 3), "axis": []}]
    reference = np.flip


class TestReverse(TestFlip):
    op_type = "reverse"
    samples, refuses = TestFlip.samples[:2], TestFlip.samples[2:]  # it demands an axis


class TestRoll(OpSweep):
    op_type = "roll"
    samples = [
        {"X": (10, 12), "shifts": [3, -14], "axis": [0, 1]},
        {"X": (3, 4), "shifts": [5], "axis": []},
        {"X": (3, 4), "shifts": [1, 2], "axis": [-1, -1]},
    ]

    def reference(x, shifts, axis):
        if max(len(axis), 1) != len(shifts):
            raise ValueError("each axis needs one shift")
        return np.roll(x, shifts, axis or None)


class TestRot90(OpSweep):
    python_api = paddle.rot90
    takes = {"k": [-5, -1, 0, 1, 2, 3, 4]}
    samples = [
        {"x": (10, 12), "k": 1, "axes": [0, 1]},
        {"x": (2, 3, 4), "k": 6, "axes": [0, 2]},
        {"x": (2, 3, 4), "k": -1, "axes": [-1, 1]},
    ]
    reference = np.rot90
