"""Sampling at computed places."""

import numpy as np

from cases.nn.examples import Examples
from cases.nn.windows import apply_filters
from cases.vision.sampling import interpolate, pixels
from optest import OpSweep


class TestGridSample(OpSweep):
    op_type = "grid_sampler"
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
        {**volumes, "mode": "nearest", "align_corners": False},
    ]
    domain = {"Grid": (-1.75, 1.75)}  # the image ends at -1 and 1

    def reference(x, grid, mode="bilinear", padding_mode="zeros", align_corners=True):
        if grid.shape[-1] != x.ndim - 2:
            raise ValueError("a point needs a coordinate for each spatial axis")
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


class TestAffineGrid(Examples):
    op_type = "affine_grid"
    output_names = ["Output"]

    def reference(theta, output_shape, align_corners):
        axes = [
            np.linspace(-1, 1, n) * (1 if align_corners else 1 - 1 / n) for n in output_shape[2:]
        ]
        coordinates = np.meshgrid(*axes, indexing="ij")[::-1]
        return np.einsum("nij,j...->n...i", theta, [*coordinates, np.ones(output_shape[2:])])

    def test_corners(self):
        self.check(Theta=(17, 2, 3), output_shape=[17, 1, 3, 4], align_corners=True)

    def test_centres_in_float32(self):
        self.check(np.float32, Theta=(2, 2, 3), output_shape=[2, 1, 3, 4], align_corners=False)

    def test_volumes(self):
        self.check(Theta=(2, 3, 4), output_shape=[2, 1, 2, 3, 4], align_corners=False)


class TestDeformableConv(Examples):
    op_type = "deformable_conv"
    output_names = ["Output"]

    def reference(x, offset, weights, mask=None, *, strides, paddings, dilations, **attrs):
        kernel, counts = weights.shape[2:], offset.shape[2:]
        shape = (len(x), attrs.get("deformable_groups", 1), np.prod(kernel))
        starts = np.moveaxis(np.indices(counts), 0, -1) * strides - paddings
        places = np.array(list(np.ndindex(kernel))) * dilations
        regular = np.moveaxis(places[:, None, None] + starts, -1, 1)
        points = regular + offset.reshape(*shape, 2, *counts)
        images = x.reshape(*shape[:2], -1, *x.shape[2:])
        pieces = np.array(
            [interpolate(images[i], points[i].swapaxes(0, 1)) for i in np.ndindex(shape[:2])]
        )
        if mask is not None:
            pieces *= mask.reshape(len(pieces), 1, -1, *counts)
        pieces = pieces.reshape(*x.shape[:2], -1, *counts)
        return apply_filters(pieces, weights, attrs.get("groups", 1))

    def convolve(self, im2col_step=1, **arguments):
        tensors = {"Input": (2, 3, 4, 5), "Offset": (2, 12, 2, 4), "Filter": (2, 3, 3, 2)}
        geometry = {"strides": [2, 1], "paddings": [1, 0], "dilations": [1, 1]}
        self.check(**tensors, **geometry, **arguments, im2col_step=im2col_step)

    def test_mask_and_padding(self):
        self.convolve(Mask=(2, 6, 2, 4))

    def test_two_images_a_step(self):
        self.convolve(Mask=(2, 6, 2, 4), im2col_step=2)

    def test_without_a_mask(self):
        self.op_type = "deformable_conv_v1"
        self.convolve()

    def test_dilated_groups(self):
        tensors = {"Input": (2, 4, 4, 4), "Offset": (2, 16, 2, 3), "Filter": (6, 2, 2, 2)}
        geometry = {"strides": [1, 1], "paddings": [0, 0], "dilations": [2, 1]}
        groups = {"groups": 2, "deformable_groups": 2}
        self.check(**tensors, Mask=(2, 8, 2, 3), **geometry, **groups, im2col_step=1)
