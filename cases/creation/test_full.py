"""Constants: full and its variants, zeros, ones, their `_like` forms, and assign_value."""

from ast import literal_eval

import numpy as np
import paddle

from optest import Input, OpSweep, Sample

SHAPES = [[2, 3], [], [1], [0, 3], [2, 1, 3]]


class Constant(OpSweep):
    no_gradient = ["Out", "out"]
    check_tolerances = {"atol": 0, "rtol": 0}


class TestFull(Constant):
    op_type = "fill_constant"
    takes = {"shape": SHAPES, "value": np.number, "dtype": np.dtype}
    samples = [
        {"shape": [2, 3], "value": 3.0},
        {"shape": [0, 3], "value": 1.0},
        {"shape": [], "value": -2.5},
        Sample({"shape": [4], "value": True}, "true", "bool"),
        Sample({"shape": [4], "value": -0.375}, "fraction-in-float16", "float16"),
        Sample({"shape": [4], "value": -0.375}, "fraction-in-bfloat16", "bfloat16"),
        Sample({"shape": [4], "value": -np.inf}, "infinity", "float32"),
    ]
    refuses = [{"shape": [2, -3], "value": 1.0}]

    def reference(shape, value, dtype):
        if np.dtype(dtype).kind in "iu" and not np.isfinite(value):
            raise NotImplementedError("no integer stands for that value")
        return np.full(shape, value, dtype)


def with_text(value, name, dtype):
    arguments = {"shape": [], "value": float(value), "str_value": str(value)}
    return Sample(arguments | {"dtype": np.dtype(dtype)}, name, dtype)


class TestFullExactly(Constant):
    """The legacy attribute `value` is a float32, so `paddle.full` passes the value as text too."""

    op_type = "fill_constant"
    samples = [
        with_text(0.1, "value-that-float32-cannot-hold", "float64"),
        with_text(2**53 + 1, "integer-that-float64-cannot-hold", "int64"),
    ]
    undefined = {"attribute": "`value` and `str_value` must say the same"}

    def python_api(self, *attributes):
        return paddle.full([], literal_eval(self.attrs["str_value"]), self.attrs["dtype"].name)

    def reference(shape, value, str_value, dtype):
        return np.full(shape, literal_eval(str_value), dtype)


class TestFullWithTensor(Constant):
    op_type = "full_with_tensor"
    since = "3.0"
    takes = {"value": "1", "shape": SHAPES, "dtype": np.dtype}
    samples = [{"value": (1,), "shape": [2, 3]}, {"value": (), "shape": []}]

    def reference(value, shape, dtype):
        return np.full(shape, value.item(), dtype)


class TestFullIntArray(Constant):
    op_type = "full_int_array"
    takes = {"dtype": np.dtype}
    samples = [{"value": [3, -1, 0]}, {"value": [2**53 + 1]}, {"value": []}]

    def reference(value, dtype):
        return np.array(value, dtype)


class TestFullLike(Constant):
    op_type = "fill_any_like"
    takes = {"X": "*shape", "value": np.number, "dtype": np.dtype}
    samples = [
        {"X": (3, 4), "value": 1.0},
        {"X": (3, 4), "value": -0.25},
        Sample({"X": (3, 4), "value": 2.0, "dtype": None}, "default-dtype"),
        Sample({"X": (3, 4), "value": 7.0, "dtype": np.dtype("int64")}, "other-dtype", "float32"),
    ]

    def reference(x, value, dtype):
        kind = np.dtype(dtype or x.dtype).kind
        if (kind in "bu" and value < 0) or (kind == "b" and value > 1):
            raise NotImplementedError("the kernel checks the range, and NumPy does not")
        return np.full_like(x, value, dtype)


class TestFullBatchSizeLike(Constant):
    op_type = "fill_constant_batch_size_like"
    takes = {
        "Input": "batch n",
        "value": np.number,
        "dtype": np.dtype,
        "input_dim_idx": range(2),
        "output_dim_idx": range(3),
    }
    samples = [
        {"Input": (6, 7), "shape": [2, 3, 4], "value": 1.0},
        {
            "Input": (6, 7),
            "shape": [2, 3, 4],
            "value": 3.0,
            "input_dim_idx": 1,
            "output_dim_idx": 2,
        },
        {"Input": (2, 3, 4), "shape": [-1, 3, 4], "value": 2.0},
    ]

    def reference(x, shape, value, dtype, input_dim_idx=0, output_dim_idx=0):
        shape = list(shape)
        if np.dtype(dtype).kind == "b" and value not in (0, 1):
            raise NotImplementedError("that is no truth value")
        shape[output_dim_idx] = x.shape[input_dim_idx]
        return np.full(shape, value, dtype)


class TestFullBatchSizeLikeFromText(Constant):
    """The text overrides `value`, which is a float32."""

    op_type = "fill_constant_batch_size_like"
    takes = {"dtype": np.dtype}
    samples = [{"Input": (3, 2), "shape": [-1, 4], "value": 1.0, "str_value": "0.1"}]
    dtypes, edges = ["float64"], False

    def reference(x, shape, value, str_value, dtype):
        return np.full((len(x), *shape[1:]), float(str_value), dtype)


class TestPublicFull(Constant):
    python_api = "paddle.full"
    takes = {"shape": SHAPES, "fill_value": np.number, "dtype": np.dtype}
    samples = [{"shape": [2, 3], "fill_value": -2.5}, {"shape": [], "fill_value": 3}]
    reference = np.full


class TestPublicFullOfTensors(Constant):
    python_api = "paddle.full"
    takes = {"shape": Input("rank", "int64"), "fill_value": "", "rank": range(6), "dtype": np.dtype}
    samples = [{"shape": np.array([2, 3]), "fill_value": ()}]
    domain = {"shape": (0, 5)}
    valid = {"shape": (0, np.inf)}
    switches = {"check_unknown_sizes": False}  # the length of `shape` is the rank of the result
    reference = np.full


class OfAShape(Constant):
    takes = {"shape": SHAPES, "dtype": np.dtype}
    samples = [{"shape": [2, 3]}, {"shape": []}, Sample({"shape": [4]}, "integers", "int32")]


class TestZeros(OfAShape):
    python_api = "paddle.zeros"
    reference = np.zeros


class TestOnes(OfAShape):
    python_api = "paddle.ones"
    reference = np.ones


class LikeAnother(Constant):
    samples = [{"x": (3, 4)}, {"x": (3, 4), "dtype": "int32"}]


class TestZerosLike(LikeAnother):
    python_api = "paddle.zeros_like"
    reference = np.zeros_like


class TestOnesLike(LikeAnother):
    python_api = "paddle.ones_like"
    reference = np.ones_like


def listed(values, dtype, attribute_in_paddle_2):
    name = attribute_in_paddle_2 if paddle.__version__.startswith("2.") else "values"
    arguments = {"shape": list(np.shape(values)), name: np.ravel(values).tolist()}
    return Sample(arguments, f"values-of-{dtype}", dtype)


class TestAssignValue(Constant):
    op_type = "assign_value"
    takes = {"dtype": np.dtype}
    samples = [
        Sample({"shape": [2, 3], "values": [1.0, 0.0, 2.0, 7.0, 5.0, 3.0]}, "matrix", since="3.0"),
        listed([[0.1, -2.7], [1e-30, 3e30]], "float32", "fp32_values"),
        listed([[0.1, -2.7], [1e-30, 3e30]], "float64", "fp64_values"),
        listed([[[-(2**31), 2**31 - 1]], [[0, 2**24 + 1]]], "int32", "int32_values"),
        listed([2**53 + 1, -7], "int64", "int64_values"),
    ]

    def python_api(self, *attributes):
        return paddle.assign(type(self).reference(**self.attrs))

    def reference(shape, dtype, **by_any_name):
        (values,) = by_any_name.values()
        return np.array(values, dtype).reshape(shape)
