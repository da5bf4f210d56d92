"""Operators on rows that a LoD groups into sequences."""

import numpy as np
from scipy.special import softmax

from cases.slopes import gradients_of
from optest import OpTest

LENGTHS = [40, 1, 25, 34]


def sequences(rows):
    return np.split(rows, np.cumsum(LENGTHS)[:-1])


class TestSequencePool(OpTest):
    op_type = "sequence_pool"

    def pool(self, kind, reduce):
        x = self.rng.normal(size=(sum(LENGTHS), 3))
        self.inputs = {"X": (x, [LENGTHS])}
        self.attrs = {"pooltype": kind}
        self.outputs = {"Out": np.array([reduce(rows, axis=0) for rows in sequences(x)])}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_average(self):
        self.pool("AVERAGE", np.mean)

    def test_sum(self):
        self.pool("SUM", np.sum)

    def test_max(self):
        self.pool("MAX", np.max)

    def test_sum_over_the_root_of_the_length(self):
        self.pool("SQRT", lambda rows, axis: rows.sum(axis) / np.sqrt(len(rows)))

    def test_first(self):
        self.pool("FIRST", lambda rows, axis: rows[0])

    def test_last(self):
        self.pool("LAST", lambda rows, axis: rows[-1])

    def test_empty_sequence_is_padded(self):
        x = self.rng.normal(size=(5, 3)).astype(np.float32)
        self.inputs = {"X": (x, [[2, 0, 3]])}
        self.attrs = {"pooltype": "SUM", "pad_value": 1.5}
        self.outputs = {"Out": np.array([x[:2].sum(0), [1.5] * 3, x[2:].sum(0)], np.float32)}
        self.check_output()
        self.check_grad(["X"], "Out")


class TestSequenceSoftmax(OpTest):
    op_type = "sequence_softmax"

    def test_keeps_the_lod(self):
        x = self.rng.normal(size=(sum(LENGTHS), 1))
        self.inputs = {"X": (x, [LENGTHS])}
        self.outputs = {
            "Out": (np.concatenate([softmax(rows) for rows in sequences(x)]), [LENGTHS])
        }
        self.check_output()
        self.check_grad(["X"], "Out")


class TestSequenceExpand(OpTest):
    """Each sequence of X, or each row if it has no LoD, is repeated as often as Y's is long."""

    op_type = "sequence_expand"
    repeats = [2, 3, 0, 1]

    def expand(self, x, expected):
        self.inputs = {"X": x, "Y": (np.zeros((sum(self.repeats), 1)), [self.repeats])}
        self.attrs = {"ref_level": 0}
        self.outputs = {"Out": expected}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_rows(self):
        x = self.rng.normal(size=(4, 25))
        self.expand(x, np.repeat(x, self.repeats, axis=0))

    def test_sequences(self):
        x = self.rng.normal(size=(sum(LENGTHS), 2))
        parts = [sequences(x)[i] for i in np.repeat(range(4), self.repeats)]
        self.expand((x, [LENGTHS]), (np.concatenate(parts), [list(map(len, parts))]))


def contexts(rows, start, length, padding):
    """For each row, `length` rows from `start` after it. `padding` goes before and after."""
    before = max(0, -start)
    padded = np.concatenate([padding[:before], rows, padding[before:]])
    return padded[np.arange(len(rows))[:, None] + np.arange(length) + start + before]


class TestSequenceConv(OpTest):
    op_type = "sequence_conv"

    def convolve(self, start, length, trainable=False, dtype=np.float32):
        extra = max(0, -start) + max(0, start + length - 1)
        zeros = np.zeros((extra, 2), dtype)

        def reference(x, weights, padding=zeros):
            windows = [contexts(rows, start, length, padding) for rows in sequences(x)]
            return np.concatenate(windows).reshape(len(x), -1) @ weights

        shapes = {"X": (sum(LENGTHS), 2), "Filter": (length * 2, 3)}
        shapes |= {"PaddingData": zeros.shape} if trainable else {}
        arrays = [self.rng.normal(size=shape).astype(dtype) for shape in shapes.values()]
        self.inputs = dict(zip(shapes, arrays, strict=True)) | {"X": (arrays[0], [LENGTHS])}
        self.attrs = {"contextStart": start, "contextLength": length, "paddingTrainable": trainable}
        self.outputs = {"Out": (reference(*arrays), [LENGTHS])}
        self.check_output()
        self.check_grad(list(shapes), "Out", user_defined_grads=gradients_of(reference, arrays))

    def test_float64(self):
        self.convolve(-1, 3, dtype=np.float64)

    def test_centred(self):
        self.convolve(-1, 3)

    def test_ahead(self):
        self.convolve(0, 2)

    def test_context_that_starts_past_a_short_sequence(self):
        self.convolve(1, 2)

    def test_trained_padding(self):
        self.convolve(-2, 4, trainable=True)


class TestRowConv(OpTest):
    """Each feature looks ahead on its own. There is only a float32 kernel."""

    op_type = "row_conv"

    def convolve(self, shape, split, with_lod):
        def reference(x, weights):
            windows = [contexts(rows, 0, 4, np.zeros((3, 3))) for rows in split(x)]
            return (np.concatenate(windows) * weights).sum(1).reshape(shape)

        x, weights = (self.rng.normal(size=size).astype(np.float32) for size in (shape, (4, 3)))
        self.inputs = {"X": with_lod(x), "Filter": weights}
        self.outputs = {"Out": with_lod(reference(x, weights).astype(np.float32))}
        self.check_output()
        gradients = gradients_of(reference, [x, weights])
        self.check_grad(["X", "Filter"], "Out", user_defined_grads=gradients)

    def test_sequences(self):
        self.convolve((sum(LENGTHS), 3), sequences, lambda rows: (rows, [LENGTHS]))

    def test_batch(self):
        self.convolve((5, 7, 3), list, lambda rows: rows)
