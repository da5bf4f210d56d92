"""Joining: concat, stack, and hstack and its relatives."""

import numpy as np

from optest import Axis, OpSweep


class TestConcat(OpSweep):
    op_type = "concat"
    takes = {"X": "*before:axis _ *after"}
    samples = [
        {"X": [(10, 12), (10, 3)], "axis": 1},
        {"X": [(1, 3, 2), (4, 3, 2), (2, 3, 2)], "axis": 0},
    ]
    reference = np.concatenate


class TestPublicConcat(OpSweep):
    python_api = "paddle.concat"
    takes = {"x": "*before:axis _ *after"}
    samples = [{"x": [(10, 12), (10, 3)], "axis": 1}]
    reference = np.concatenate


class TestStack(OpSweep):
    op_type = "stack"
    takes = {"X": "*shape", "axis": Axis(added=True)}
    samples = [{"X": [(10, 12)] * 3, "axis": 0}, {"X": [(2, 3, 4)] * 2, "axis": 2}]
    reference = np.stack


class TestPublicStack(OpSweep):
    python_api = "paddle.stack"
    takes = {"x": "*shape", "axis": Axis(added=True)}
    samples = [{"x": [(10, 12)] * 2, "axis": 1}]
    reference = np.stack


class TestHstack(OpSweep):
    python_api = "paddle.hstack"
    takes = {"x": "rows _ *rest"}
    samples = [{"x": [(10, 12), (10, 3)]}, {"x": [(3,), (), (2,)]}]
    reference = np.hstack


class TestColumnStack(OpSweep):
    python_api = "paddle.column_stack"
    takes = {"x": "rows _ *rest"}
    samples = [{"x": [(10, 12), (10, 3)]}, {"x": [(3,), (3, 2)]}, {"x": [(), ()]}]
    reference = np.column_stack


class TestVstack(OpSweep):
    python_api = "paddle.vstack"
    takes = {"x": "_ columns *rest"}
    samples = [{"x": [(10, 12), (3, 12)]}, {"x": [(3,), (2, 3)]}, {"x": [(), ()]}]
    reference = np.vstack


class TestRowStack(TestVstack):
    python_api = "paddle.row_stack"


class TestDstack(OpSweep):
    python_api = "paddle.dstack"
    takes = {"x": "rows columns _ *rest"}
    samples = [{"x": [(4, 5, 6), (4, 5, 2)]}, {"x": [(2, 3), (2, 3, 2)]}, {"x": [(3,), (3,)]}]
    reference = np.dstack
