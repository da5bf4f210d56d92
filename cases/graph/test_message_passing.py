"""segment_pool, send_u_recv, send_ue_recv and send_uv: rows that are gathered and reduced."""

import numpy as np

from optest import Input, OpSweep, Sample

# One edge is repeated and one is a loop. Nodes 2 and 4 get no message, and node 3 sends none.
SOURCES = np.array([0, 1, 1, 2, 4, 4, 0])
TARGETS = np.array([1, 3, 3, 0, 3, 1, 0])
EDGES = {"Src_index": SOURCES, "Dst_index": TARGETS}
DISTINCT_EDGES = {name: np.int32(nodes[2:]) for name, nodes in EDGES.items()}
SEGMENTS = np.array([0, 0, 0, 1, 3, 3, 4, 4, 4, 4])  # segment 2 is empty
NODES = Input("edges", below="nodes")

REDUCTIONS = {"SUM": np.sum, "MEAN": np.mean, "MAX": np.max, "MIN": np.min}
MESSAGES = {"ADD": np.add, "MUL": np.multiply}


def pooled(rows, groups, count, reduction):
    """A group without rows is documented to be zero."""
    out = np.zeros((count, *rows.shape[1:]), rows.dtype)
    if reduction == "MEAN" and rows.dtype.kind == "i":
        rows = rows.astype(np.longdouble)  # it holds any int64
    for group in np.unique(groups):
        out[group] = REDUCTIONS[reduction](rows[groups == group], axis=0)
    return out


def pooled_and_counted(rows, groups, count, reduction):
    """A mean also tells how many rows each group has."""
    sizes = np.bincount(groups, minlength=count).astype("int32") if reduction == "MEAN" else None
    return pooled(rows, groups, count, reduction), sizes


def count_of(x, out_size):
    """A size that is not positive stands for none."""
    return out_size[0] if out_size and out_size[0] > 0 else len(x)


def combined(first, second, message_op):
    """One row for each edge. The rows broadcast."""
    rank = max(first.ndim, second.ndim)
    aligned = (np.expand_dims(a, tuple(range(1, 1 + rank - a.ndim))) for a in (first, second))
    return MESSAGES[message_op](*aligned)


class TestSegmentPool(OpSweep):
    op_type = "segment_pool"
    takes = {
        "X": "rows *features",
        "SegmentIds": Input("rows", dtype="int64"),
        "pooltype": list(REDUCTIONS),
    }
    domain = {"SegmentIds": (-1, 5)}
    prepare = {"SegmentIds": np.sort}
    samples = [
        {"X": (10, 12), "SegmentIds": SEGMENTS, "pooltype": "MAX"},
        {"X": (10, 3), "SegmentIds": SEGMENTS, "pooltype": "SUM"},
        {"X": (10, 2, 3), "SegmentIds": SEGMENTS.astype("int32"), "pooltype": "MEAN"},
        {"X": (10,), "SegmentIds": SEGMENTS, "pooltype": "MIN"},
    ]
    refuses = [
        Sample({"X": (3, 2), "SegmentIds": np.array([1, 0, 1]), "pooltype": "SUM"}, name="unsorted")
    ]
    not_compared = {"SummedIds": "it is a workspace of the GPU kernel"}

    def reference(x, segments, pooltype):
        return pooled(x, segments, segments.max(initial=-1) + 1, pooltype)


class TestSendURecv(OpSweep):
    op_type = "graph_send_recv"
    takes = {
        "X": "nodes *features",
        "Src_index": NODES,
        "Dst_index": NODES,
        "reduce_op": list(REDUCTIONS),
    }
    samples = [
        {"X": (5, 20), **EDGES, "reduce_op": "SUM"},
        {"X": (5, 2, 3), **EDGES, "reduce_op": "MEAN"},
        {"X": (5, 30), **EDGES, "reduce_op": "MAX", "out_size": [4]},
        {"X": (5,), **DISTINCT_EDGES, "reduce_op": "MIN", "out_size": [7]},
    ]
    not_compared = {"Dst_count": "only a mean counts its rows"}

    def reference(x, sources, targets, reduce_op, out_size=None):
        count = count_of(x, out_size)
        return pooled_and_counted(x[sources], targets, count, reduce_op)


def along_edges(x, y, message_op, reduce_op, **more):
    return {"X": x, "Y": y, **EDGES, "message_op": message_op, "reduce_op": reduce_op, **more}


class TestSendUERecv(OpSweep):
    op_type = "graph_send_ue_recv"
    takes = {
        "X": "nodes ~features",
        "Y": "edges ~features",
        "Src_index": NODES,
        "Dst_index": NODES,
        "message_op": list(MESSAGES),
        "reduce_op": list(REDUCTIONS),
    }
    samples = [
        along_edges((5, 20), (7, 20), "ADD", "SUM"),
        along_edges((5, 2, 1), (7, 1, 3), "MUL", "MEAN"),
        along_edges((5, 3), (7, 1), "MUL", "MAX", out_size=[6]),
        along_edges((5, 3), (7, 3), "ADD", "MIN", out_size=[5]),
        Sample(
            {"X": np.zeros(1), "Y": np.array([0.7, 0, 0]), "Src_index": np.zeros(3, np.int64)}
            | {"Dst_index": np.zeros(3, np.int64), "message_op": "ADD", "reduce_op": "MIN"},
            "tied-messages",
        ),
    ]
    not_compared = TestSendURecv.not_compared

    def reference(x, y, sources, targets, message_op, reduce_op, out_size=None):
        messages = combined(x[sources], y, message_op)
        return pooled_and_counted(messages, targets, count_of(x, out_size), reduce_op)


class TestSendUV(OpSweep):
    op_type = "graph_send_uv"
    takes = {
        "x": "nodes ~features",
        "y": "nodes ~features",
        "src_index": NODES,
        "dst_index": NODES,
        "message_op": list(MESSAGES),
    }
    edges_64 = {"src_index": SOURCES, "dst_index": TARGETS}
    edges_32 = {"src_index": np.int32(SOURCES), "dst_index": np.int32(TARGETS)}
    samples = [
        {"x": (5, 20), "y": (5, 20), **edges_64, "message_op": "ADD"},
        {"x": (5, 2, 1), "y": (5, 1, 3), **edges_32, "message_op": "MUL"},
    ]

    def reference(x, y, sources, targets, message_op):
        return combined(x[sources], y[targets], message_op)
