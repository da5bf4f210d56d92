import numpy as np

from cases.shape.chosen import ChosenInputs


class TestOneHot(ChosenInputs):
    op_type = "one_hot_v2"

    def reference(x, depth):
        return np.eye(depth, dtype=np.float32)[x]

    def test_matrix(self):
        self.check({"X": np.array([[0, 4, 2], [2, 1, 4]])}, depth=5)

    def test_last_axis_of_size_one(self):
        self.check({"X": np.int32([[1], [0]])}, depth=3)

    def test_zero_dimensions(self):
        self.check({"X": np.array(2)}, depth=4)


class TestShardIndex(ChosenInputs):
    op_type = "shard_index"

    def reference(x, index_num, nshards, shard_id, ignore_value=-1):
        shard, offset = np.divmod(x, -(-index_num // nshards))
        return np.where(shard == shard_id, offset, ignore_value)

    def test_equal_shards(self):
        self.check({"X": np.arange(12)[:, None]}, index_num=12, nshards=3, shard_id=1)

    def test_last_shard_is_smaller(self):
        ids = np.arange(11, dtype=np.int32)[:, None]
        self.check({"X": ids}, index_num=11, nshards=3, shard_id=2, ignore_value=-7)


class TestGatherTree(ChosenInputs):
    op_type = "gather_tree"

    def reference(ids, parents):
        """Follow each beam back from the last step. The axes are time, batch and beam."""
        beams = np.indices(ids.shape[1:])[1]
        for step in reversed(range(len(ids))):
            ids[step] = np.take_along_axis(ids[step], beams, 1)
            beams = np.take_along_axis(parents[step], beams, 1)
        return ids

    def trace(self, shape, dtype):
        ids, parents = (self.rng.integers(high, size=shape, dtype=dtype) for high in (99, shape[2]))
        self.check({"Ids": ids, "Parents": parents})

    def test_beams(self):
        self.trace((5, 2, 4), np.int64)

    def test_one_step(self):
        self.trace((1, 2, 3), np.int32)
