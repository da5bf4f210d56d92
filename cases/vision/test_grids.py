"""Sampling at computed places: grid_sample, affine_grid and deformable_conv."""

import numpy as np

from optest import OpSweep, Sample

from ..nn.windows import apply_filters, margins, reach_of, window_counts
from .sampling import interpolate, pixels

MODES, PADDING_MODES = ["bilinear", "nearest"], ["zeros", "border", "reflection"]


class TestGridSample(OpSweep):
    op_type = "grid_sampler"
    takes = {
        "X": "n c h w",
        "Grid": "n rows columns 2",
        "mode": MODES,
        "padding_mode": PADDING_MODES,
        "align_corners": [False, True],
    }
    images = {"X": (2, 3, 5, 4), "Grid": (2, 3, 6, 2)}
    volumes = {"X": (2, 2, 3, 5, 4), "Grid": (2, 2, 3, 2, 3)}
    samples = [
        {"X": (3, 3, 4, 4), "Grid": (3, 5, 5, 2)},
        {**images, "align_corners": False},
        {**images, "padding_mode": "border", "align_corners": False},
        {**images, "padding_mode": "reflection"},
        {**images, "padding_mode": "reflection", "align_corners": False},
        {**images, "mode": "nearest"},
        {**volumes, "padding_mode": "border"},
        Sample({**volumes, "mode": "nearest", "align_corners": False}, name="nearest-in-volumes"),
    ]
    domain = {"Grid": (-1.75, 1.75)}  # the image ends at -1 and 1
    valid = {"Grid": (-100, 100)}
    undefined = {"long": "float32 cannot tell apart the points of so wide an image"}

    def reference(x, grid, mode="bilinear", padding_mode="zeros", align_corners=True):
        if grid.shape[-1] != x.ndim - 2:
            raise ValueError("a point needs a coordinate for each spatial axis")
        if len(grid) != len(x):
            raise ValueError("each image needs a grid")
        if mode not in MODES or padding_mode not in PADDING_MODES:
            raise ValueError("there is no such mode")
        if padding_mode == "reflection":
            grid = 1 - abs((grid + 1) % 4 - 2)
        sizes = np.array(x.shape[2:])
        points = (grid[..., ::-1] * (sizes - align_corners) + sizes - 1) / 2
        if padding_mode != "zeros":
            points = points.clip(0, sizes - 1)
        out = np.empty((*x.shape[:2], *grid.shape[1:-1]))
        for n, places in enumerate(np.moveaxis(points, -1, 1)):
            out[n] = (
                pixels(x[n], places.round()) if mode == "nearest" else interpolate(x[n], places)
            )
        return out


class TestAffineGrid(OpSweep):
    op_type = "affine_grid"
    takes = {
        "Theta": "n 2 3",
        "output_shape": lambda n: [[n, 1, 1, 1], [n, 1, 1, 4], [n, 2, 8, 1], [n, 1, 3, 4]],
        "align_corners": [False, True],
    }
    samples = [
        {"Theta": (17, 2, 3), "output_shape": [17, 1, 3, 4], "align_corners": True},
        {"Theta": (2, 2, 3), "output_shape": [2, 1, 3, 4], "align_corners": False},
        {"Theta": (2, 3, 4), "output_shape": [2, 1, 2, 3, 4], "align_corners": False},
    ]
    refuses = [{"Theta": (2, 2, 2), "output_shape": [2, 1, 3, 4], "align_corners": True}]

    def reference(theta, output_shape, align_corners):
        count, _, *sizes = output_shape
        if theta.shape != (count, len(sizes), len(sizes) + 1):
            raise ValueError("each image needs a matrix with a row for each axis")
        if align_corners and 1 in sizes:
            raise NotImplementedError("one pixel cannot be at both corners")
        axes = [np.linspace(-1, 1, n) * (1 if align_corners else 1 - 1 / n) for n in sizes]
        coordinates = np.meshgrid(*axes, indexing="ij")[::-1]
        return np.einsum("nij,j...->n...i", theta, [*coordinates, np.ones(sizes)])


def deformed(x, offset, weights, mask=None, *, strides, paddings, dilations, **attrs):
    kernel, groups = weights.shape[2:], attrs.get("deformable_groups", 1)
    reach = reach_of(kernel, dilations)
    counts = window_counts(x.shape[2:], reach, strides, margins(kernel, reach, strides, paddings))
    shape = (len(x), groups, np.prod(kernel))
    starts = np.moveaxis(np.indices(counts), 0, -1) * strides - paddings
    places = np.array(list(np.ndindex(kernel))) * dilations
    regular = np.moveaxis(places[:, None, None] + starts, -1, 1)
    points = regular + offset.reshape(*shape, 2, *counts)
    images = x.reshape(*shape[:2], x.shape[1] // groups, *x.shape[2:])
    pieces = np.empty((*images.shape[:3], shape[2], *counts))
    for i in np.ndindex(shape[:2]):
        pieces[i] = interpolate(images[i], points[i].swapaxes(0, 1))
    if mask is not None:
        pieces *= mask.reshape(*shape[:2], 1, shape[2], *counts)
    pieces = pieces.reshape(*x.shape[:2], shape[2], *counts)
    return apply_filters(pieces, weights, attrs.get("groups", 1))


class Deformable(OpSweep):
    takes = {
        "Input": "n c h w",
        "Offset": "n 12 (h-1)//2+1 w-1",
        "Filter": "filters c 3 2",
        "h": range(34),  # float32 has too few digits for a place far from the corner
        "w": range(2, 34),
    }
    tensors = {"Input": (2, 3, 4, 5), "Offset": (2, 12, 2, 4), "Filter": (2, 3, 3, 2)}
    geometry = {"strides": [2, 1], "paddings": [1, 0], "dilations": [1, 1], "im2col_step": 1}
    # On a pixel the interpolation has a kink, and so no gradient.
    prepare = {"Offset": lambda drawn: np.where(drawn == 0, 0.25, drawn)}
    undefined = dict.fromkeys(["nan", "inf"], "such an offset names no place")


class TestDeformableConv(Deformable):
    op_type = "deformable_conv"
    takes = {**Deformable.takes, "Mask": "n 6 (h-1)//2+1 w-1"}
    masked = {**Deformable.tensors, "Mask": (2, 6, 2, 4), **Deformable.geometry}
    grouped = {"Input": (2, 4, 4, 4), "Offset": (2, 16, 2, 3), "Filter": (6, 2, 2, 2)}
    grouped |= {"Mask": (2, 8, 2, 3), "groups": 2, "deformable_groups": 2, "im2col_step": 1}
    samples = [
        Sample(masked, name="mask-and-padding"),
        Sample({**masked, "im2col_step": 2}, name="two-images-a-step"),
        Sample(
            {**grouped, "strides": [1, 1], "paddings": [0, 0], "dilations": [2, 1]},
            name="dilated-groups",
        ),
    ]
    reference = deformed


class TestDeformableConvWithoutMask(Deformable):
    op_type = "deformable_conv_v1"
    samples = [Sample({**Deformable.tensors, **Deformable.geometry}, name="padding")]
    grouped = TestDeformableConv.samples[2].arguments
    samples += [
        Sample({n: v for n, v in grouped.items() if n != "Mask"}, name="dilated-groups"),
        Sample({**samples[0].arguments, "im2col_step": 2}, name="two-images-a-step"),
    ]
    reference = deformed
