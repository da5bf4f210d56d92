"""Operators on sequences that are padded to one length."""

from itertools import product

import numpy as np

from optest import OpTest


class TestSequenceMask(OpTest):
    op_type = "sequence_mask"

    def mask(self, lengths, maxlen, dtype):
        self.inputs = {"X": lengths}
        self.attrs = {"maxlen": maxlen, "out_dtype": dtype}
        positions = np.arange(lengths.max() if maxlen < 0 else maxlen)
        self.outputs = {"Y": (positions < lengths[..., None]).astype(dtype)}
        self.check_output()

    def test_as_long_as_the_longest(self):
        self.mask(np.array([3, 0, 5, 1]), -1, np.int64)

    def test_longer(self):
        self.mask(np.array([[3, 0, 5], [1, 2, 2]], np.int32), 7, np.float32)

    def test_cut_short(self):
        self.mask(np.array([3, 0, 5, 1]), 2, np.bool_)

    def test_zero_dimensions(self):
        self.mask(np.array(3), 5, np.float64)


class TestAddPositionEncoding(OpTest):
    """Sines fill the first half of the features and cosines the second, at rates 1 to 1e-4."""

    op_type = "add_position_encoding"

    def encode(self, shape, dtype):
        x = self.rng.normal(size=shape).astype(dtype)
        angles = np.outer(np.arange(shape[1]), np.geomspace(1, 1e-4, shape[2] // 2))
        self.inputs = {"X": x}
        self.attrs = {"alpha": 0.75, "beta": 1.5}
        encoding = np.hstack([np.sin(angles), np.cos(angles)])
        self.outputs = {"Out": (0.75 * x + 1.5 * encoding).astype(dtype)}
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_batch(self):
        self.encode((3, 5, 8), np.float64)

    def test_float32(self):
        self.encode((2, 7, 4), np.float32)


class TestViterbiDecode(OpTest):
    """Against the best of all paths. `transitions[i, j]` is the score of tag j after tag i."""

    op_type = "viterbi_decode"
    START, STOP = -1, -2

    def setUp(self):
        self.transitions = self.rng.normal(size=(4, 4))

    def best(self, emissions, with_ends):
        paths = np.array(list(product(range(4), repeat=len(emissions))))
        scores = emissions[np.arange(len(emissions)), paths].sum(1)
        scores += self.transitions[paths[:, :-1], paths[:, 1:]].sum(1)
        if with_ends:
            scores += self.transitions[self.START, paths[:, 0]]
            scores += self.transitions[paths[:, -1], self.STOP]
        return scores.max(), paths[scores.argmax()]

    def decode(self, lengths, with_ends):
        emissions = self.rng.normal(size=(len(lengths), 5, 4))
        best = [self.best(rows[:n], with_ends) for rows, n in zip(emissions, lengths, strict=True)]
        self.inputs = {"Input": emissions, "Transition": self.transitions}
        self.inputs["Length"] = np.array(lengths)
        self.attrs = {"include_bos_eos_tag": with_ends}
        self.outputs = {
            "Scores": np.array([score for score, _ in best]),
            "Path": np.array([np.pad(path, (0, max(lengths) - len(path))) for _, path in best]),
        }
        self.check_output()

    def test_lengths_differ(self):
        self.decode([5, 1, 3], with_ends=False)

    def test_all_shorter_than_the_padding(self):
        self.decode([2, 3], with_ends=False)

    def test_start_and_stop_with_symmetric_transitions(self):
        self.transitions += self.transitions.T
        self.decode([5, 1, 3], with_ends=True)

    def test_start_and_stop(self):
        self.transitions[:, self.STOP] += 3
        self.transitions[self.STOP] -= 9  # so that leaving that tag is unlike reaching it
        self.decode([5, 1, 3], with_ends=True)
