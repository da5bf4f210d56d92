from functools import cache

import numpy as np

from optest import OpTest


@cache
def levenshtein(a, b):
    if not a or not b:
        return len(a) + len(b)
    replaced = levenshtein(a[1:], b[1:]) + (a[0] != b[0])
    return min(replaced, levenshtein(a[1:], b) + 1, levenshtein(a, b[1:]) + 1)


class TestAccuracy(OpTest):
    op_type = "accuracy"

    def check(self, k, dtype):
        """The label of row i is its class of rank i % 5."""
        scores = self.rng.random((12, 5)).astype(dtype)
        ranking, ranks = np.argsort(-scores), np.arange(12) % 5
        self.inputs = {
            "Out": np.take_along_axis(scores, ranking[:, :k], 1),
            "Indices": ranking[:, :k],
            "Label": ranking[range(12), ranks][:, None],
        }
        self.outputs = {
            "Accuracy": np.mean(ranks < k, dtype="float32"),
            "Correct": np.sum(ranks < k, dtype="int32"),
            "Total": np.int32(12),
        }
        self.check_output()

    def test_top_one(self):
        self.check(1, "float32")

    def test_top_three_in_float64(self):
        self.check(3, "float64")


class TestEditDistance(OpTest):
    op_type = "edit_distance"

    def check(self, pairs, normalized):
        self.inputs = {}
        for name, words in zip(("Hyps", "Refs"), zip(*pairs, strict=True), strict=True):
            self.inputs[name] = np.array([list(word.ljust(8).encode()) for word in words])
            self.inputs[f"{name}Length"] = np.array([len(word) for word in words])
        self.attrs = {"normalized": normalized}
        distances = [[levenshtein(a, b) / (len(b) if normalized else 1)] for a, b in pairs]
        self.outputs = {"SequenceNum": np.array([len(pairs)]), "Out": np.float32(distances)}
        self.check_output()

    def test_equal_empty_and_swapped_words(self):
        self.check([("same", "same"), ("", "abc"), ("ab", ""), ("form", "from")], normalized=False)

    def test_normalized(self):
        self.check([("tensor", "sensors"), ("gradient", "rain")], normalized=True)
