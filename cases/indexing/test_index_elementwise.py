"""index_elementwise_get and index_elementwise_put, the kernels behind subscripts with arrays."""

import numpy as np

from optest import OpSweep, Sample

OTHER_DTYPES = ["bool", "uint8", "int8", "int16", "int32", "int64", "float16", "bfloat16"]
OTHER_DTYPES += ["float32", "complex64", "complex128"]
# The shape of x, the first axis that is indexed, and an index for it and for each that follows.
KEYS = {
    "rows": ((4, 5, 6), 0, [[3, 0, -2]]),
    "pairs": ((3, 4), 0, [[2, 0, 1], [1, 3, 0]]),
    "inner-axis": ((2, 5, 3), 1, [[4, 1]]),
}


def sample(name, shape, axis, indices, dtype, stride_name, value, **attrs):
    """The operators take x as a view of the result's shape, with a stride of 0 along the index."""
    strides = [int(np.prod(shape[at + 1 :])) for at in range(len(shape))]
    end, count = axis + len(indices), len(indices[0])
    result = [*shape[:axis], count, *shape[end:]]
    index_shape = [1] * axis + [count] + [1] * (len(shape) - end)
    arguments = {
        "x": shape,
        "index": [np.reshape(each, index_shape) for each in indices],
        **({} if value is None else {"value": tuple(result) if value == "tensor" else value}),
        "input_dims": result,
        "input_strides": [*strides[:axis], 0, *strides[end:]],
        "index_dims": [*shape[axis:end], -1, *index_shape],
        stride_name: [each * np.dtype(dtype).itemsize for each in strides[axis:end]],
        "slice_offset": 0,
    }
    return Sample({**arguments, **attrs}, name=name, dtype=dtype)


def samples_of(stride_name, value=None, **attrs):
    keys = [(name, *key, "float64") for name, key in KEYS.items()]
    keys += [(dtype, *KEYS["rows"], dtype) for dtype in OTHER_DTYPES]
    return [sample(*each, stride_name, value, **attrs) for each in keys]


def key_of(index, input_strides):
    return *[slice(None)] * input_strides.index(0), *map(np.ravel, index)


def written(x, index, value, input_strides, **_):
    x[key_of(index, input_strides)] = value
    return x


class ByStrides(OpSweep):
    """One stride counts bytes, so each dtype is a sample of its own, and the shapes are fixed."""

    dtypes = ["float64"]
    takes = {"x": "4 5 6"}
    undefined = {
        "refused": "the strides say how the tensors are read, and not their shapes",
        "attribute": "the sizes and strides of a sample belong together",
    }


class TestIndexElementwiseGet(ByStrides):
    op_type = "index_elementwise_get"
    samples = [
        *samples_of("index_stride"),
        sample("repeats", (4, 3), 0, [[1, 3, 1]], "float64", "index_stride", None, accumulate=True),
    ]

    def reference(x, index, input_strides, **_):
        return x[key_of(index, input_strides)]


class TestIndexElementwisePut(ByStrides):
    op_type = "index_elementwise_put"
    samples = samples_of("index_strides", 3.0)
    reference = written


class TestIndexElementwisePutWithTensor(ByStrides):
    op_type = "index_elementwise_put_with_tensor"
    samples = samples_of("index_strides", "tensor")
    reference = written


class TestIndexElementwisePutWithFrozenTensor(ByStrides):
    op_type = "index_elementwise_put_with_tensor"
    samples = samples_of("index_strides", "tensor")[: len(KEYS)]
    no_gradient = ["value"]
    reference = written


def past_a_column(stride_name, value, **attrs):
    """`x[index, :, 1:]`, whose first element is 8 bytes into x."""
    first = sample("", *KEYS["rows"], "float64", stride_name, value).arguments
    return [Sample(first | {"input_dims": [3, 5, 5], "slice_offset": 8} | attrs, "past-a-column")]


def written_past_a_column(x, *others, **attrs):
    written(x[..., 1:], *others, **attrs)
    return x


class TestIndexElementwiseGetOfASlice(ByStrides):
    op_type, edges = "index_elementwise_get", False
    samples = past_a_column("index_stride", None, accumulate=False, is_combined=True)

    def reference(x, index, **attrs):
        return TestIndexElementwiseGet.reference(x[..., 1:], index, **attrs)


class TestIndexElementwisePutToASlice(ByStrides):
    op_type, edges = "index_elementwise_put", False
    samples = past_a_column("index_strides", -0.5)
    reference = written_past_a_column


class TestIndexElementwisePutTensorToASlice(ByStrides):
    op_type, edges = "index_elementwise_put_with_tensor", False
    samples = past_a_column("index_strides", (3, 5, 5))
    reference = written_past_a_column
