"""Rows that are gathered along edges, or taken in segments, and reduced."""

import numpy as np

from optest import OpSweep, OpTest

# One edge is repeated and one is a loop. Nodes 2 and 4 get no message, and node 3 sends none.
SOURCES = np.array([0, 1, 1, 2, 4, 4, 0])
TARGETS = np.array([1, 3, 3, 0, 3, 1, 0])
SEGMENTS = np.array([0, 0, 0, 1, 3, 3, 4, 4, 4, 4])  # segment 2 is empty

REDUCTIONS = {"SUM": np.sum, "MEAN": np.mean, "MAX": np.max, "MIN": np.min}
MESSAGES = {"ADD": np.add, "MUL": np.multiply}


def pooled(rows, groups, count, reduction):
    """A group without rows is documented to be zero."""
    out = np.zeros((count, *rows.shape[1:]), rows.dtype)
    for group in np.unique(groups):
        out[group] = REDUCTIONS[reduction](rows[groups == group], axis=0)
    return out


class TestSegmentPool(OpSweep):
    op_type = "segment_pool"
    samples = [
        {"X": (10, 12), "SegmentIds": SEGMENTS, "pooltype": "MAX"},
        {"X": (10, 3), "SegmentIds": SEGMENTS, "pooltype": "SUM"},
        {"X": (10, 2, 3), "SegmentIds": SEGMENTS.astype("int32"), "pooltype": "MEAN"},
        {"X": (10,), "SegmentIds": SEGMENTS, "pooltype": "MIN"},
    ]

    def reference(x, segments, pooltype):
        return pooled(x, segments, segments[-1] + 1, pooltype)


class TestSendURecv(OpSweep):
    op_type = "graph_send_recv"
    all_edges = {"Src_index": SOURCES, "Dst_index": TARGETS}
    distinct_edges = {name: nodes[2:] for name, nodes in all_edges.items()}
    samples = [
        {"X": (5, 20), **all_edges, "reduce_op": "SUM"},
        {"X": (5, 2, 3), **all_edges, "reduce_op": "MEAN"},
        {"X": (5, 30), **all_edges, "reduce_op": "MAX", "out_size": [4]},
        {"X": (5,), **distinct_edges, "reduce_op": "MIN", "out_size": [7]},
    ]

    def reference(x, sources, targets, reduce_op, out_size=None):
        messages = x[sources]
        return pooled(messages, targets, out_size[0] if out_size else len(x), reduce_op)


class TestSendUERecv(OpTest):
    op_type = "graph_send_ue_recv"

    def check(self, node_shape, edge_shape, message, reduction, count=5):
        x, y = self.rng.normal(size=(5, *node_shape)), self.rng.normal(size=(7, *edge_shape))
        self.inputs = {"X": x, "Y": y, "Src_index": SOURCES, "Dst_index": TARGETS}
        self.attrs = {"message_op": message, "reduce_op": reduction, "out_size": [count]}
        self.outputs = {"Out": pooled(MESSAGES[message](x[SOURCES], y), TARGETS, count, reduction)}
        self.check_output()
        self.check_grad(["X", "Y"], "Out")

    def test_sum_of_sums(self):
        self.check((20,), (20,), "ADD", "SUM")

    def test_mean_of_broadcast_products(self):
        self.check((2, 1), (1, 3), "MUL", "MEAN")

    def test_largest_product_with_more_nodes(self):
        self.check((3,), (1,), "MUL", "MAX", count=6)

    def test_smallest_sum(self):
        self.check((3,), (3,), "ADD", "MIN")


class TestSendUV(OpTest):
    op_type = "graph_send_uv"

    def check(self, x_shape, y_shape, message, index_dtype):
        x, y = self.rng.normal(size=(5, *x_shape)), self.rng.normal(size=(5, *y_shape))
        sources, targets = SOURCES.astype(index_dtype), TARGETS.astype(index_dtype)
        self.inputs = {"x": x, "y": y, "src_index": sources, "dst_index": targets}
        self.attrs = {"message_op": message}
        self.outputs = {"out": MESSAGES[message](x[sources], y[targets])}
        self.check_output()
        self.check_grad(["x", "y"], "out")

    def test_sums(self):
        self.check((20,), (20,), "ADD", "int64")

    def test_broadcast_products(self):
        self.check((2, 1), (1, 3), "MUL", "int32")
