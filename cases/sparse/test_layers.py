"""sum, softmax, convolution, pooling and normalisation of sparse tensors."""

import numpy as np

from optest import OpSweep, Sample, coo, csr

from ..nn.windows import apply_filters, margins, patches
from .twins import BATCH, SHAPE, Sparse, both

VOXELS = coo((2, 3, 4, 6, 2), dense_axes=1)
STEPS = {"paddings": [0, 0, 0], "dilations": [1, 1, 1], "strides": [1, 1, 1]}


class TestSparseSum(Sparse):
    op_type = "sparse_sum"
    samples = [
        *both(axis=[-1], keepdim=True),
        *both(axis=[], keepdim=True),
        {"x": coo(BATCH), "axis": [1], "keepdim": False},
        {"x": coo(BATCH), "axis": [], "keepdim": False},
        {"x": csr(SHAPE), "axis": [-1], "keepdim": True},
    ]

    def reference(x, axis, keepdim):
        """A sparse tensor needs a sparse axis, and CSR needs two."""
        axes = [range(x.ndim)[each] for each in axis]
        is_csr = x.storage.format == "csr"
        if len(axes) > 1 or (is_csr and not (keepdim and axes in ([], [x.ndim - 1]))):
            raise NotImplementedError("Paddle sums over one axis or all, and in CSR over the last")
        dtype = np.int64 if x.dtype in (bool, np.int32) else x.dtype
        total = np.asarray(x).sum(tuple(axes) or None, dtype, keepdims=keepdim)
        return (csr if is_csr else coo)(np.atleast_1d(total))


class TestSparseSumInAnotherDtype(OpSweep):
    op_type = "sparse_sum"
    samples = both(axis=[-1], keepdim=True, dtype=np.dtype("float32"))
    returns, no_gradient, dtypes, edges = {"out": "float32"}, ["x"], ["float64"], False

    def reference(x, dtype, **attrs):
        return TestSparseSum.reference(x, **attrs)


class TestSparseSoftmax(Sparse):
    """An absent element counts as minus infinity."""

    op_type = "sparse_softmax"
    samples = [*both(axis=-1), {"x": coo(BATCH), "axis": 1}]

    def reference(x, axis):
        if x.storage.format == "csr" and axis != -1:
            raise NotImplementedError("CSR has only the last axis")
        logits = np.where(x.stored, x, -np.inf)
        powers = np.exp(logits - logits.max(axis, keepdims=True, initial=-np.inf))
        return x.like(powers / powers.sum(axis, keepdims=True, where=x.stored), x.stored)


def windows_of(x, kernel, paddings, dilations, strides):
    """Of the values and of the pattern, as [n, c, place in the kernel, *window]."""
    if not x.shape[-1]:
        raise NotImplementedError("without a channel, no element shows the pattern")
    pads = margins(x.shape[1:-1], None, strides, paddings)
    return (patches(np.moveaxis(a, -1, 1), kernel, strides, pads, dilations) for a in (x, x.stored))


class Voxels(OpSweep):
    takes = {"x": "n d h w c"}
    not_compared = dict.fromkeys(["rulebook", "counter"], "only the backward pass reads it")


class TestSparseConv3d(Voxels):
    """A site is stored if its window meets one. With `subm`, the pattern stays as it is."""

    op_type = "sparse_conv3d"
    undefined = dict.fromkeys(["nan", "inf"], "an absent element times such a weight has no value")
    takes = Voxels.takes | {"kernel": "i j k c filters"}
    first = {"x": VOXELS, "kernel": (2, 2, 3, 2, 3), **STEPS, "groups": 1, "subm": False}
    samples = [
        first,
        first | {"paddings": [1, 0, 1], "dilations": [1, 2, 1], "strides": [2, 1, 2]},
        first | {"kernel": (3, 1, 3, 2, 3), "paddings": [1, 0, 1], "subm": True},
        Sample(
            first
            | {"kernel": (3, 1, 3, 2, 3), "paddings": [1, 0, 1], "subm": True, "key": "rules"},
            "rules-are-kept",
        ),
    ]

    def reference(x, kernel, groups, subm, key="", **steps):
        sizes = np.array(kernel.shape[:3])
        is_centred = steps == STEPS | {"paddings": list(sizes // 2)} and (sizes % 2).all()
        if subm and not is_centred:
            raise NotImplementedError("the result would not have the sites of the input")
        values, stored = windows_of(x, sizes, **steps)
        out = np.moveaxis(apply_filters(values, kernel.transpose(4, 3, 0, 1, 2), groups), 1, -1)
        return x.like(out, (x.stored.any(-1) if subm else stored.any((1, 2)))[..., None])


class TestSparseMaxpool(Voxels):
    op_type = "sparse_maxpool"
    first = {"x": VOXELS, "kernel_sizes": [2, 2, 3], **STEPS}
    samples = [
        first,
        first | {"paddings": [1, 0, 1], "strides": [2, 1, 2]},
        first | {"dilations": [1, 2, 1]},
    ]

    def reference(x, kernel_sizes, **steps):
        values, stored = windows_of(x, kernel_sizes, **steps)
        largest = np.where(stored, values, -np.inf).max(2)
        return x.like(np.moveaxis(largest, 1, -1), np.moveaxis(stored.any(2), 1, -1))


STATISTICS = ["mean", "variance"]


class TestSparseBatchNorm(OpSweep):
    """The statistics are those of the stored sites."""

    op_type = "sparse_batch_norm"
    takes = Voxels.takes | dict.fromkeys([*STATISTICS, "scale", "bias"], "c")
    first = {"x": VOXELS, **dict.fromkeys([*STATISTICS, "scale", "bias"], (2,))}
    first |= {"is_test": False, "momentum": 0.75, "epsilon": 2**-6, "data_layout": "NHWC"}
    first |= {"use_global_stats": False, "trainable_statistics": False}
    samples = [
        first,
        first | {"use_global_stats": True},
        Sample(first | {"momentum": 0.5, "epsilon": 0.25}, "other-settings"),
        Sample(first | {"is_test": True}, "inference", no_gradient=["out"]),
        Sample(
            first | {"is_test": True, "trainable_statistics": True},
            "own-statistics-in-inference",
            no_gradient=["out"],
        ),
    ]
    domain, edges = {"variance": (0, np.inf)}, "full"  # it calls the dense kernel
    undefined = {"limits-negative-zero": "the order of the arithmetic decides the sign of a zero"}
    updates_inputs = {f"{name}_out": name for name in STATISTICS}
    no_gradient = [*STATISTICS, *updates_inputs]
    not_compared = dict.fromkeys(
        ["saved_mean", "saved_variance", "reserve_space"], "only the backward pass reads it"
    )

    def reference(x, mean, variance, scale, bias, momentum, epsilon, use_global_stats, **flags):
        sites = np.asarray(x)[x.stored.any(-1)]
        if not sites.size:
            raise NotImplementedError("there are no statistics")
        use_global_stats |= flags["is_test"] and not flags["trainable_statistics"]
        centre, spread = (mean, variance) if use_global_stats else (sites.mean(0), sites.var(0))
        return {
            "out": x.like((x - centre) / np.sqrt(spread + epsilon) * scale + bias, x.stored),
            "mean_out": momentum * mean + (1 - momentum) * centre,
            "variance_out": momentum * variance + (1 - momentum) * spread,
        }
