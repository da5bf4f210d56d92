import numpy as np
import paddle

from cases.shape.chosen import FEW_DTYPES, ChosenInputs
from optest import OpSweep


class TestTranspose(OpSweep):
    op_type = "transpose2"
    samples = [
        {"X": (4, 5, 6), "axis": [2, 0, 1]},
        {"X": (2, 3, 1, 2, 3, 2, 2), "axis": [6, 0, 4, 2, 1, 5, 3]},
    ]

    def reference(x, axis):
        return x.transpose(axis)


class TestConcat(OpSweep):
    op_type = "concat"
    samples = [
        {"X": [(10, 12), (10, 3)], "axis": 1},
        {"X": [(1, 3, 2), (4, 3, 2), (2, 3, 2)], "axis": 0},
    ]
    reference = np.concatenate


class TestFlip(ChosenInputs):
    op_type = "flip"
    reference = np.flip

    def test_two_axes(self):
        self.check({"X": self.normal(4, 5, 6)}, axis=[0, -1])

    def test_middle_axis_of_booleans(self):
        self.check({"X": self.normal(2, 3, 4) > 0}, axis=[1])


class TestReverse(TestFlip):
    op_type = "reverse"


class TestRoll(OpSweep):
    op_type = "roll"
    dtypes = FEW_DTYPES
    samples = [
        {"X": (10, 12), "shifts": [3, -14], "axis": [0, 1]},
        {"X": (3, 4), "shifts": [5], "axis": []},
        {"X": (3, 4), "shifts": [1, 2], "axis": [-1, -1]},
    ]

    def reference(x, shifts, axis):
        return np.roll(x, shifts, axis or None)


class TestMoveAxis(ChosenInputs):
    python_api = paddle.moveaxis
    reference = np.moveaxis

    def test_one_axis(self):
        self.check({"x": self.normal(4, 5, 6)}, source=0, destination=-1)

    def test_several_axes(self):
        self.check({"x": self.normal(2, 3, 4, 5)}, source=[-1, 0], destination=[1, 2])


class TestRot90(ChosenInputs):
    python_api = paddle.rot90
    reference = np.rot90

    def test_quarter_turn(self):
        self.check({"x": self.normal(10, 12)}, k=1, axes=[0, 1])

    def test_half_turn(self):
        self.check({"x": self.normal(2, 3, 4)}, k=6, axes=[0, 2])

    def test_backwards(self):
        self.check({"x": self.normal(2, 3, 4)}, k=-1, axes=[-1, 1])
