"""References for the convolutions, and what their cases share."""

import numpy as np

from .windows import (
    apply_filters,
    either_layout,
    in_groups,
    margins,
    overlap_add,
    patches,
    reach_of,
)


def geometry(rank):
    """What the attributes of an operator with so many spatial axes may be."""
    steps = [[1] * rank, [3, 1, 2][:rank], [2] * rank]
    return {
        "groups": range(1, 4),
        "strides": steps,
        "dilations": steps,
        "paddings": [[0] * rank, [1] * rank, [0, 1, 1, 0, 2, 0][: 2 * rank]],
        "padding_algorithm": ["EXPLICIT", "SAME", "VALID"],
    }


@either_layout
def convolve(
    x, weights, strides=1, paddings=None, dilations=1, groups=1, padding_algorithm="EXPLICIT"
):
    if x.shape[1] != groups * weights.shape[1]:
        raise ValueError("the filters are for another number of channels")
    kernel = weights.shape[2:]
    strides = np.broadcast_to(strides, len(kernel))
    pads = margins(x.shape[2:], reach_of(kernel, dilations), strides, paddings, padding_algorithm)
    return apply_filters(patches(x, kernel, strides, pads, dilations), weights, groups)


@either_layout
def convolve_transposed(
    x, weights, strides=1, paddings=None, dilations=1, groups=1, output_padding=0, **attrs
):
    if x.shape[1] != len(weights):
        raise ValueError("the filters are for another number of channels")
    kernel, counts = weights.shape[2:], np.array(x.shape[2:])
    if 0 in (*kernel, *counts):
        raise ValueError("there is no window")
    strides, reach = np.broadcast_to(strides, len(kernel)), reach_of(kernel, dilations)
    if (output_padding >= np.maximum(strides, dilations)).any():
        raise ValueError("the output's padding must be less than the stride or the dilation")
    algorithm = attrs.get("padding_algorithm")
    if algorithm == "SAME" and (np.any(output_padding) or "output_size" in attrs):
        raise NotImplementedError("SAME says the output's size already")
    pads = margins(counts * strides, reach, strides, paddings, algorithm)
    if (pads < 0).any():
        raise NotImplementedError("it is not said what a negative padding does")
    least = (counts - 1) * strides + reach - pads.sum(1)
    sizes = attrs.get("output_size", least + output_padding)
    if "output_size" in attrs and ((sizes < least) | (sizes >= least + strides)).any():
        raise ValueError("no input of this size comes from such an output")
    if min(sizes) < 1:
        raise ValueError("the padding takes away the whole output")
    flat = in_groups(weights.reshape(*weights.shape[:2], np.prod(kernel)), 0, groups)
    pieces = np.einsum("ngc...,gcok->ngok...", in_groups(x, 1, groups), flat)
    pieces = pieces.reshape(len(x), groups * weights.shape[1], *pieces.shape[3:])
    return overlap_add(pieces, np.array(sizes), kernel, strides, pads, dilations)


def as_function(operator):
    """The public functions have a bias, and other names for the attributes."""

    @either_layout
    def reference(x, weight, bias=None, stride=1, padding=0, dilation=1, **attrs):
        if isinstance(padding, str):
            attrs["padding_algorithm"] = padding
        else:
            attrs["paddings"] = [padding] * (x.ndim - 2) if np.isscalar(padding) else padding
        if np.any(attrs.get("output_padding")) and "output_size" in attrs:
            raise ValueError("the output's size is given twice")
        y = operator(x, weight, strides=stride, dilations=dilation, **attrs)
        if bias is not None and bias.size == 1 < y.shape[1]:
            raise NotImplementedError("it is not said whether a bias broadcasts")
        return y if bias is None else y + bias.reshape(y.shape[1], *[1] * (x.ndim - 2))

    return reference


FUNCTION_GEOMETRY = {
    "groups": range(1, 4),
    "stride": range(1, 4),
    "dilation": range(1, 3),
    "padding": [0, 1, "SAME", "VALID"],
}
