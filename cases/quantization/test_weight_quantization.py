"""weight_quantize, which also packs the levels for the matrix units of a GPU."""

import numpy as np

from optest import OpSweep, Sample

from .levels import top_level


def bits_of(algo):
    return 4 if algo == "weight_only_int4" else 8


def row_groups(x, group_size):
    rows, columns = x.shape
    size = rows if group_size < 0 else group_size
    return x.reshape(rows // size, size, columns)


def tiled(levels, bits):
    """Pairs of rows are dealt out, and neighbouring columns alternate every 64 rows."""
    (rows, columns), ways = levels.shape, 16 // bits
    dealt = levels.reshape(rows // (8 * ways), ways, 4, 2, columns).swapaxes(1, 2)
    return dealt.reshape(rows // 64, 64, columns // ways, ways).transpose(2, 0, 3, 1)


def packed(levels, bits):
    """Unsigned, and in each word of 32 bits the even places come before the odd ones."""
    words = (levels + 2 ** (bits - 1)).reshape(-1, 16 // bits, 2).swapaxes(1, 2)
    return words.reshape(-1, 8 // bits) @ 16 ** np.arange(8 // bits)


class TestWeightQuantize(OpSweep):
    op_type = "weight_quantize"
    takes = {"x": "64*rows 32*columns", "arch": [70, 75, 80, 86]}
    samples = [
        {"x": (128, 32), "algo": "weight_only_int8", "arch": 80},
        {"x": (64, 32), "algo": "weight_only_int8", "arch": 70},
        {"x": (64, 64), "algo": "weight_only_int4", "arch": 80},
        Sample(
            {"x": (128, 32), "algo": "weight_only_int8", "arch": 80, "group_size": 64}, since="3.0"
        ),
    ]
    refuses = [{"x": (64, 32), "algo": "weight_only_int2", "arch": 80}]
    no_gradient = ["x"]
    undefined = dict.fromkeys(["nan", "inf"], "an integer has no level for it")

    def prepare(inputs, algo, group_size=-1, **attrs):
        """Steps that are powers of two, so that rounding a scale moves no level."""
        groups, top = row_groups(inputs["x"], group_size), top_level(bits_of(algo))
        steps = 2.0 ** (np.indices(groups.shape)[::2].sum(0) % 3 - 6)
        exact = groups / abs(groups).max(1, keepdims=True) * top
        levels = exact.round() + np.sign(exact - exact.round()) / 4 * (abs(exact) < top // 4)
        return {"x": (levels * steps).reshape(inputs["x"].shape)}

    def reference(x, algo, arch, group_size=-1):
        if algo not in ("weight_only_int8", "weight_only_int4", "llm.int8"):
            raise ValueError("there is no such algorithm")
        groups, bits = row_groups(x, group_size), bits_of(algo)
        steps = abs(groups).max(1) / top_level(bits)
        levels = (groups / steps[:, None]).round().reshape(x.shape).astype(int)
        if algo == "llm.int8":
            return levels.T.astype(np.int8), steps[0]
        out = packed(levels if arch == 70 else tiled(levels, bits), bits).astype(np.int8)
        return out.reshape(x.shape[1] * bits // 8, len(x)), steps[0] if group_size < 0 else steps


class TestWeightQuantizeUnpacked(TestWeightQuantize):
    takes = {"x": "64*rows 16*columns"}
    samples = [{"x": (64, 16), "algo": "llm.int8", "arch": 80}]
    refuses = []
    returns = {"scale": "float32"}
