"""embedding, its older and sharded forms, and the function embedding."""

from functools import wraps

import numpy as np
from paddle.nn.functional import embedding

from optest import Input, OpSweep, Sample

TABLE = {"W": "rows width", "padding_idx": lambda rows: range(-1, rows)}
REPEATED = np.array([[3, 0, 3], [11, 5, 3]], np.int64)


def look_up(ids, table, padding_idx=-1):
    if (ids < 0).any():
        raise IndexError("an id does not count from the end")
    return np.where((ids == padding_idx)[..., None], np.zeros((), table.dtype), table[ids, :])


class TestEmbedding(OpSweep):
    op_type = "lookup_table_v2"
    reference = look_up
    takes = {"Ids": Input("*ids", below="rows"), **TABLE}
    samples = [
        {"Ids": (2, 3), "W": (12, 10)},
        {"Ids": REPEATED, "W": (12, 10), "padding_idx": 5},
        {"Ids": np.array([2, 0, 2, 1], np.int32), "W": (3, 4), "padding_idx": 0},
        {"Ids": np.array(2, np.int64), "W": (3, 4)},
    ]


class TestLookupTable(OpSweep):
    op_type = "lookup_table"
    takes = {"Ids": Input("n *ids 1", below="rows"), **TABLE}
    samples = [
        {"Ids": (2, 3, 1), "W": (12, 10)},
        {"Ids": REPEATED.reshape(6, 1), "W": (12, 10), "padding_idx": 5},
    ]
    refuses = [Sample({"Ids": REPEATED, "W": (12, 10)}, name="last-size-is-not-1")]

    def reference(ids, table, padding_idx=-1):
        return look_up(ids.squeeze(-1), table, padding_idx)


class TestLookupTableDequant(OpSweep):
    """A row holds the two ends of its range, and then four levels in the bytes of each number."""

    op_type = "lookup_table_dequant"
    takes = {"Ids": Input("n *ids 1", below="rows"), **TABLE, "width": range(3, 64)}
    samples = [
        {"Ids": (2, 3, 1), "W": (12, 5)},
        {"Ids": REPEATED.reshape(6, 1), "W": (12, 3), "padding_idx": 5},
    ]
    no_gradient = ["W"]

    def reference(ids, table, padding_idx=-1):
        low, high = table[:, :1], table[:, 1:2]
        levels = table[:, 2:].astype(np.float32).view(np.uint8)
        return look_up(ids.squeeze(-1), low + (high - low) / 256 * levels, padding_idx)


class TestCEmbedding(OpSweep):
    """The table is one shard. An id of another shard gives zeros."""

    op_type = "c_embedding"
    takes = {"Ids": Input("n *ids", below="rows"), "W": "rows width", "start_index": range(20)}
    samples = [
        {"Ids": (2, 3), "W": (12, 10), "start_index": 0},
        {"Ids": REPEATED, "W": (4, 3), "start_index": 3, "vocab_size": 12},
        {"Ids": np.array([2, 0, 2, 7], np.int32), "W": (3, 4), "start_index": 1},
    ]

    def reference(ids, table, start_index, vocab_size=-1):
        rows = ids - start_index
        with_zeros = np.pad(table, [(0, 1), (0, 0)])
        return with_zeros[np.where((rows >= 0) & (rows < len(table)), rows, -1)]


class TestFunctionalEmbedding(OpSweep):
    python_api = "paddle.nn.functional.embedding"
    takes = {
        "x": Input("*ids", below="rows"),
        "weight": "rows width",
        "padding_idx": lambda rows: range(-rows, rows),
    }
    samples = [
        {"x": (2, 3), "weight": (12, 10)},
        {"x": REPEATED, "weight": (12, 10), "padding_idx": 3},
        {"x": REPEATED, "weight": (12, 10), "padding_idx": -1},
    ]
    refuses = [{"x": REPEATED, "weight": (12, 10), "padding_idx": n} for n in (12, -13)]

    def reference(ids, table, padding_idx=None):
        return look_up(ids, table, -1 if padding_idx is None else range(len(table))[padding_idx])


class TestEmbeddingScaledByFrequency(OpSweep):
    """A row gets the mean of its cotangents, and not their sum."""

    python_api, since = "paddle.nn.functional.embedding", "3.0"
    samples = [{"x": REPEATED, "weight": (12, 10), "scale_grad_by_freq": True}]
    dtypes, edges = ["float64"], False

    def reference(ids, table, scale_grad_by_freq):
        return table[ids]

    def reference_gradient(cotangents, outputs, ids, table, scale_grad_by_freq):
        np.add.at(sums := np.zeros_like(table), ids, cotangents["Out"])
        return {"weight": sums / np.bincount(ids.ravel(), minlength=len(table)).clip(1)[:, None]}


@wraps(embedding)
def on_a_copy(x, weight, **attrs):
    """With `max_norm`, the function shortens the rows of the table itself."""
    return embedding(x, weight.clone(), **attrs)


class TestEmbeddingWithMaxNorm(OpSweep):
    python_api = on_a_copy
    since = "3.0"
    samples = [
        {"x": REPEATED, "weight": (12, 10), "max_norm": 3.0},
        {"x": REPEATED, "weight": (12, 10), "max_norm": 8.0, "norm_type": 1.0},
    ]
    no_gradient = ["weight"]  # the shortening is left out of the gradient
    edges = False

    def reference(ids, table, max_norm, norm_type=2.0):
        norms = np.linalg.norm(table[ids], norm_type, axis=-1, keepdims=True)
        return table[ids] * np.where(norms > max_norm, max_norm / (norms + 1e-7), 1)
