"""sequence_conv, fusion_seqconv_eltadd_relu, row_conv, im2sequence and match_matrix_tensor."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from optest import OpSweep, Sample

from ..slopes import gradients_of
from .rows import LENGTHS, joined, ragged, sequences

SHORT = [5, 1, 3]


def exact_gradients(reference, *names):
    """A `reference_gradient`, since differences of a float32 kernel are coarse."""

    def gradients(cotangents, outputs, *inputs, **attrs):
        def of_arrays(*arrays):
            pairs = zip(arrays, inputs, strict=True)
            out = reference(*((a, x[1]) if isinstance(x, tuple) else a for a, x in pairs), **attrs)
            return out[0] if isinstance(out, tuple) else out

        arrays = [x[0] if isinstance(x, tuple) else x for x in inputs]
        return dict(zip(names, gradients_of(of_arrays, arrays)(cotangents, outputs), strict=False))

    return gradients


def padding_rows(start, length):
    return max(0, -start) + max(0, start + length - 1)


def contexts(rows, start, length, padding=None):
    """For each row, `length` rows from `start` after it. `padding` goes before and after."""
    before = max(0, -start)
    if padding is None:
        padding = np.zeros((padding_rows(start, length), rows.shape[1]))
    padded = np.concatenate([padding[:before], rows, padding[before:]])
    return padded[np.arange(len(rows))[:, None] + np.arange(length) + start + before]


def convolve(x, weights, padding=None, *, contextStart, contextLength, paddingTrainable=False):
    if padding is None and paddingTrainable:
        raise ValueError("the trained padding is missing")
    if padding is not None and not paddingTrainable:
        raise NotImplementedError("the padding is then ignored")
    if padding is not None and len(padding) != padding_rows(contextStart, contextLength):
        raise NotImplementedError("the padding is made for another window")
    windows = [contexts(rows, contextStart, contextLength, padding) for rows in sequences(x)]
    windows, lod = joined(windows)
    return windows.reshape(len(windows), contextLength * x[0].shape[1]) @ weights, lod


def context(start, length, lengths=LENGTHS):
    tensors = {"X": ragged(lengths, 2), "Filter": (2 * length, 3)}
    return tensors | {"contextStart": start, "contextLength": length}


CONTEXTS = {"X": "rows width", "Filter": "contextLength*width features"}
CONTEXTS |= {"contextLength": range(1, 6), "contextStart": range(-3, 3)}


class TestSequenceConv(OpSweep):
    """The float64 kernel raises, so the other samples and the edges are in float32."""

    op_type = "sequence_conv"
    takes = CONTEXTS
    trained = context(-2, 4) | {"PaddingData": (3, 2), "paddingTrainable": True}
    samples = [
        Sample(context(-1, 3, SHORT), name="centred", dtype="float32"),
        Sample(context(-1, 3), name="float64"),
        Sample(context(0, 2), name="ahead", dtype="float32"),
        Sample(context(1, 2), name="starts-past-a-short-sequence", dtype="float32"),
        Sample(trained, name="trained-padding", dtype="float32"),
    ]
    reference = convolve
    reference_gradient = exact_gradients(convolve, "X", "Filter", "PaddingData")


class TestFusionSeqconvEltaddRelu(OpSweep):
    op_type = "fusion_seqconv_eltadd_relu"
    takes = CONTEXTS | {"Bias": "1 features"}
    takes |= {"contextStart": lambda contextLength: range(1 - contextLength, 1)}
    samples = [context(*each, SHORT) | {"Bias": (1, 3)} for each in [(-1, 3), (0, 2), (-2, 4)]]
    no_gradient = ["Out"]
    not_compared = {"ColMat": "it is a workspace, whose layout the kernel chooses"}

    def reference(x, weights, bias, **attrs):
        out, lod = convolve(x, weights, **attrs)
        return np.maximum(out + bias, 0), lod


class TestRowConv(OpSweep):
    """Each feature looks ahead on its own."""

    op_type = "row_conv"
    takes = {"X": "batch steps width", "Filter": "ahead width", "ahead": range(1, 9)}
    samples = [{"X": (5, 7, 3), "Filter": (4, 3)}, {"X": ragged(LENGTHS, 3), "Filter": (4, 3)}]

    def reference(x, weights):
        def ahead(rows):
            steps = range(len(rows))
            sums = [(rows[t : t + len(weights)] * weights[: len(rows) - t]).sum(0) for t in steps]
            return np.reshape(sums, rows.shape)

        if isinstance(x, tuple):
            return joined(list(map(ahead, sequences(x))))
        return np.reshape(list(map(ahead, x)), x.shape)

    reference_gradient = exact_gradients(reference, "X", "Filter")


class TestIm2Sequence(OpSweep):
    """An image becomes the sequence of its patches. `paddings` are top, left, bottom, right."""

    op_type = "im2sequence"
    takes = {"X": "batch channels height width", "height": range(2, 33), "width": range(3, 33)}
    samples = [
        {"X": (2, 3, 4, 5), "kernels": [2, 3]},
        {"X": (2, 2, 5, 6), "kernels": [3, 2], "strides": [2, 1], "paddings": [2, 0, 1, 1]},
        Sample(
            {
                "X": (2, 2, 5, 6),
                "Y": np.float32([[9, 12], [6, 5]]),
                "kernels": [2, 2],
                "out_stride": [2, 2],
            },
            name="real-sizes",
            no_gradient=["Y"],
        ),
    ]

    def reference(x, sizes=None, *, kernels, strides=(1, 1), paddings=(0, 0, 0, 0), out_stride=()):
        if min(paddings) < 0:
            raise NotImplementedError("it is not said what a negative padding does")

        def patches(image):
            padded = np.pad(image, [(0, 0), paddings[::2], paddings[1::2]])
            windows = sliding_window_view(padded, kernels, (1, 2))[:, :: strides[0], :: strides[1]]
            count = windows.shape[1] * windows.shape[2]
            return np.moveaxis(windows, 0, 2).reshape(count, len(image) * np.prod(kernels))

        if sizes is not None:
            sizes = np.ceil(sizes.real / out_stride).astype(int)
            if (sizes > x.shape[2:]).any() or any(paddings):
                raise NotImplementedError("it is not said what lies around the real image")
            x = [image[:, :h, :w] for image, (h, w) in zip(x, sizes, strict=True)]
        return joined(list(map(patches, x)))

    def reference_gradient(cotangents, outputs, x, *sizes, **attrs):
        """Each cotangent goes back to the element that was copied. The place 0 is the padding."""
        numbered = np.arange(1, x.size + 1).reshape(x.shape)
        places, _ = TestIm2Sequence.reference(numbered, *sizes, **attrs)
        gradient = np.zeros(x.size + 1, np.result_type(cotangents["Out"], np.float64))
        np.add.at(gradient, places, cotangents["Out"])
        return {"X": gradient[1:].reshape(x.shape)}


class TestMatchMatrixTensor(OpSweep):
    """For each pair of sequences, `dim_t` bilinear forms of every row of one with the other's."""

    op_type = "match_matrix_tensor"
    takes = {"X": "rows width", "Y": "others width", "W": "width dim_t width", "dim_t": range(1, 9)}
    samples = [
        {"X": ragged([1, 2, 2], 3), "Y": ragged([3, 1, 4], 3), "W": (3, 2, 3), "dim_t": 2},
        {"X": ragged([4], 6), "Y": ragged([3], 6), "W": (6, 3, 6), "dim_t": 3},
    ]
    refuses = [{"X": ragged([2, 3], 3), "Y": ragged([3, 1, 4], 3), "W": (3, 2, 3), "dim_t": 2}]
    not_compared = {"Tmp": "it is the kernel's workspace, which the backward pass reads"}

    def reference(x, y, w, dim_t):
        pairs = zip(sequences(x), sequences(y), strict=True)
        return joined([(a @ w.swapaxes(0, 1) @ b.T).reshape(-1, 1) for a, b in pairs])

    reference_gradient = exact_gradients(reference, "X", "Y", "W")
