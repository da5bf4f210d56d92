"""one_hot, shard_index, gather_tree and hash, which turn ids into other ids."""

import struct

import numpy as np

from optest import OpSweep, Sample


class TestOneHot(OpSweep):
    op_type = "one_hot_v2"
    takes = {"X": "*shape", "depth": range(5, 20)}
    domain, valid = (-1, 5), (0, np.inf)
    samples = [{"X": (2, 3), "depth": 5}, {"X": np.int32([[1], [0]]), "depth": 3}]
    refuses = [Sample({"X": np.array([0, 3]), "depth": 3}, name="id-beyond-the-depth")]

    def reference(x, depth):
        return (np.arange(depth)[x][..., None] == np.arange(depth)).astype(float)


class TestOneHotOfIntegers(OpSweep):
    """If an id may be beyond the depth, it gives a row of zeros."""

    op_type = "one_hot_v2"
    first = {"X": np.array([2, 3, 0]), "dtype": "int64"}
    samples = [first | {"depth": 4}, first | {"depth": 3, "allow_out_of_range": True}]
    returns, dtypes, edges = {"Out": "int64"}, ["int64"], False

    def reference(x, depth, dtype, allow_out_of_range=False):
        return (x[..., None] == np.arange(depth)).astype(dtype)


class TestShardIndex(OpSweep):
    op_type = "shard_index"
    takes = {"X": "rows *more 1", "nshards": range(2, 13), "shard_id": range(3)}
    domain, valid = (-1, 12), (0, np.inf)
    shards = {"index_num": 12, "nshards": 3, "shard_id": 1}
    samples = [
        {"X": np.arange(12.0)[:, None], **shards},
        Sample(
            {"X": np.arange(11.0)[:, None], **shards}
            | {"index_num": 11, "shard_id": 2, "ignore_value": -7},
            name="last-shard-is-smaller",
        ),
    ]
    refuses = [Sample({"X": np.array([[12]]), **shards}, name="id-too-large")]

    def reference(x, index_num, nshards, shard_id, ignore_value=-1):
        if not 0 <= shard_id < nshards:
            raise ValueError("there is no such shard")
        if (x >= index_num).any():
            raise ValueError("an id is beyond the last shard")
        shard, offset = np.divmod(x, -(-index_num // nshards))
        return np.where(shard == shard_id, offset, ignore_value)


class TestGatherTree(OpSweep):
    op_type = "gather_tree"
    takes = {"Ids": "steps batch beams", "Parents": "steps batch beams"}
    samples = [{"Ids": (5, 2, 4), "Parents": (5, 2, 4)}]
    domain = {"Parents": (-1, 10)}
    prepare = {"Parents": lambda parents: parents % parents.shape[-1]}

    def reference(ids, parents):
        """Follow each beam back from the last step."""
        beams = np.indices(ids.shape[1:])[1]
        for step in reversed(range(len(ids))):
            ids[step] = np.take_along_axis(ids[step], beams, 1)
            beams = np.take_along_axis(parents[step], beams, 1)
        return ids


P1, P2, P3 = 0x9E3779B185EBCA87, 0xC2B2AE3D27D4EB4F, 0x165667B19E3779F9
P4, P5 = 0x85EBCA77C2B2AE63, 0x27D4EB2F165667C5


def rotated(word, bits):
    word %= 2**64
    return (word << bits | word >> (64 - bits)) % 2**64


def xxh64(data, seed):
    """For whole words of four bytes, and fewer than 32 bytes."""
    state = seed + P5 + len(data)
    for (word,) in struct.iter_unpack("<Q", data[: len(data) // 8 * 8]):
        state = rotated(state ^ rotated(word * P2, 31) * P1, 27) * P1 + P4
    if len(data) % 8:
        state = rotated(state ^ int.from_bytes(data[-4:], "little") * P1, 23) * P2 + P3
    for shift, factor in [(33, P2), (29, P3), (32, 1)]:
        state %= 2**64
        state = (state ^ state >> shift) * factor
    return state


class TestHash(OpSweep):
    op_type = "hash"
    takes = {"X": "rows width", "width": range(1, 4), "num_hash": range(1, 5)}
    samples = [
        {"X": (5, 3), "num_hash": 2, "mod_by": 10007},
        {"X": np.array([[1], [2**32 + 1]]), "num_hash": 3, "mod_by": 2**40},
    ]

    def reference(x, num_hash, mod_by):
        if mod_by < 1:
            raise ValueError("a modulus is positive")
        hashes = [xxh64(row.tobytes(), seed) % mod_by for row in x for seed in range(num_hash)]
        return np.array(hashes, x.dtype).reshape(len(x), num_hash, 1)
