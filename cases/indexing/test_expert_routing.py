"""The operators that route tokens in a mixture of experts. An expert of -1 is none.

Their CPU kernels only raise, so these cases compare something on a device alone.
"""

import numpy as np

from optest import Input, OpSweep

EXPERTS = np.array([2, 0, -1, 2, 3, 2, 0])


def tokens_of_each(experts, count):
    return np.bincount(experts[experts >= 0], minlength=count)


class TestNumberCount(OpSweep):
    op_type = "number_count"
    takes = {"numbers": "tokens k", "upper_range": range(4, 20)}
    domain = (-2, 4)
    samples = [{"numbers": (6, 2), "upper_range": 4}]

    def reference(numbers, upper_range):
        return tokens_of_each(numbers, upper_range).astype(numbers.dtype)


class TestAssignPos(OpSweep):
    op_type = "assign_pos"
    samples = [{"X": EXPERTS, "cum_count": np.array([2, 2, 5, 6]), "eff_num_len": np.array([6])}]

    def reference(x, ends, count):
        return np.argsort(x)[-count.item() :]

    def judge_outputs(outputs, expected, x, ends, count):
        """The tokens of one expert may come in any order."""
        got, due = outputs["Out"], expected["Out"]
        assert np.array_equal(np.sort(got), np.sort(due)), "the tokens differ"
        assert np.array_equal(x[got], x[due]), "a token is with another expert"


class TestLimitByCapacity(OpSweep):
    op_type = "limit_by_capacity"
    takes = {"expert_count": "n_worker*experts", "capacity": "experts", "n_worker": range(1, 5)}
    domain = (-1, 10)
    samples = [{"expert_count": (8,), "capacity": (4,), "n_worker": 2}]

    def reference(counts, capacity, n_worker):
        totals = np.minimum(counts.reshape(n_worker, len(capacity)).cumsum(0), capacity)
        return np.diff(totals, axis=0, prepend=0).ravel().astype(counts.dtype)

    def judge_outputs(outputs, expected, counts, capacity, n_worker):
        """The workers may be served in any order."""
        got, due = (each["Out"].reshape(n_worker, len(capacity)) for each in (outputs, expected))
        assert np.array_equal(got.sum(0), due.sum(0)), "an expert gets another number of tokens"
        assert ((got.ravel() >= 0) & (got.ravel() <= counts)).all(), "a count is out of range"


class TestPruneGateByCapacity(OpSweep):
    op_type = "prune_gate_by_capacity"
    takes = {"GateIdx": "tokens", "ExpertCount": "4"}
    domain = (-1, 4)
    samples = [{"GateIdx": (9,), "ExpertCount": (4,), "n_expert": 2, "n_worker": 2}]

    def reference(experts, room, n_expert, n_worker):
        earlier = np.tril(experts[:, None] == experts, -1).sum(1)
        return np.where(earlier < room[experts], experts, -1)

    def judge_outputs(outputs, expected, experts, room, **_):
        """Any tokens of a full expert may be dropped."""
        got, due = outputs["NewGateIdx"], expected["NewGateIdx"]
        assert np.array_equal(np.sort(got), np.sort(due)), "an expert gets another number of tokens"
        assert ((got == experts) | (got == -1)).all(), "a token has changed its expert"


class TestRandomRouting(OpSweep):
    op_type = "random_routing"
    takes = {
        "Prob": "tokens",
        "TopK_Value": "tokens 2",
        "TopK_Idx": Input("tokens 2", dtype="int64"),
    }
    domain = {"Prob": (0, 1), "TopK_Value": (0, 0.5), "TopK_Idx": (-1, 8)}
    samples = [{"Prob": (9,), "TopK_Value": (9, 2), "TopK_Idx": (9, 2)}]
    updates_inputs = {"Out": "TopK_Idx"}

    def reference(draws, gates, experts):
        experts[2 * gates[:, 1] < draws, 1] = -1
        return experts
