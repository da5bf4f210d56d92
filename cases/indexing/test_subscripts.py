"""`x[key]` and `x[key] = value`, which mean what they do in NumPy but for one rule."""

import numpy as np
import paddle

from optest import OpSweep, Sample

SHAPE = (4, 5, 6)
MASK = np.arange(20).reshape(4, 5) % 3 == 1
# Each key as it is written, and then the arrays that it calls i and j.
KEYS = {
    "slices": ["1:, :-1, 1:100:2"],
    "integers": ["1, -2, 3"],
    "negative-steps": ["::-1, 3:0:-2, -2::-3"],
    "new-axes-and-ellipsis": ["None, ..., 2, None"],
    "array": ["i", [3, 0, -2]],
    "array-after-a-slice": ["::2, i", [[4, 0], [1, 2]]],
    "arrays-broadcast": ["i, j", [[3], [0]], [1, -1, 2]],
    "arrays-apart-come-first": ["i, 1:4, j", [3, 0], [5, 2]],
    "array-after-a-negative-step": ["::-1, i", [4, 0]],
    "mask": ["i", MASK],
    "mask-after-a-slice": ["1:3, i", MASK[0]],
    "mask-and-array": ["i, j", MASK[:, 1], [4, 2]],
}
KEYS_TO_READ = {
    "repeats": ["i", [1, 3, 1, 1]],
    "repeated-pairs": ["i, j", [1, 3, 1], [2, 0, 2]],
    "integer-and-array-apart": ["1, :, i", [5, 0]],
}


def parsed(key, i=None, j=None):
    return eval(f"np.s_[{key}]", {"np": np, "i": i, "j": j})


def split(x, key):
    """A view of x, and a key into it. Paddle applies integers before arrays, as NumPy does not."""
    key, everything = np.index_exp[key], slice(None)
    if not any(isinstance(each, np.ndarray) for each in key):
        return x, key
    basic, rest = [], []
    for each in key:
        if isinstance(each, np.ndarray):
            basic += [everything] * (each.ndim if each.dtype == bool else 1)
            rest.append(each)
        else:
            basic.append(each)
            rest += [] if type(each) is int else [... if each is ... else everything]
    return x[tuple(basic)], tuple(rest)


def assigned(x, key, value):
    places = np.arange(x.size).reshape(x.shape)
    written = np.asarray(getitem(*split(places, key)))
    if np.unique(written).size < written.size and np.size(value) > 1:
        raise NotImplementedError("any of the values for one place may win")
    view, rest = split(x, key)
    view[rest] = np.reshape(value, ()) if np.size(value) == 1 and not written.ndim else value
    return x


def of_other_dtypes(sample):
    dtypes = ("int32", "int64", "bool", "float16", "bfloat16")
    return [Sample(sample, f"in-{dtype}", dtype) for dtype in dtypes]


def samples_of(keys, with_value=False):
    for name, (key, *arrays) in keys.items():
        arrays = dict(zip("ij", map(np.array, arrays), strict=False))
        value = {"value": np.zeros(SHAPE)[parsed(key, **arrays)].shape} if with_value else {}
        key = key.replace("::", ": :")  # it gets into test ids, which pytest splits at "::"
        yield Sample({"x": SHAPE, **value, **arrays, "key": key}, name=name)


def getitem(x, index):
    return x[index]


class TestGetItem(OpSweep):
    python_api = getitem
    reference = getitem
    samples = [{"x": (3,), "index": 1}, {"x": (10, 12), "index": -2}]


def subscript(x, i=None, j=None, key=""):
    return x[parsed(key, i, j)]


class TestRead(OpSweep):
    python_api = subscript
    samples = [
        *samples_of(KEYS | KEYS_TO_READ),
        *of_other_dtypes({"x": SHAPE, "key": ":, -1"}),
    ]

    def reference(x, *arrays, key):
        return getitem(*split(x, parsed(key, *arrays)))


def written(x, key, value):
    """Static graphs have a function in the place of the statement."""
    x = paddle.assign(x)
    if not paddle.in_dynamic_mode():
        return paddle.static.setitem(x, key, value)
    x[key] = value
    return x


def setitem(x, value, i=None, j=None, key=""):
    return written(x, parsed(key, i, j), value)


class TestWriteTensor(OpSweep):
    python_api = setitem
    takes = {"x": "a b 6", "value": "max(a-1,0) max(b-1,0) 3"}
    samples = [
        *samples_of(KEYS, with_value=True),
        *of_other_dtypes({"x": SHAPE, "value": (4, 6), "key": ":, -1"}),
    ]

    def reference(x, value, *arrays, key):
        return assigned(x, parsed(key, *arrays), value)


def setitem_number(x, i=None, j=None, key="", value=1.5):
    return written(x, parsed(key, i, j), value)


class TestWriteNumber(OpSweep):
    python_api = setitem_number
    samples = [
        *samples_of(KEYS),
        *of_other_dtypes({"x": SHAPE, "key": ":, -1", "value": -100}),
    ]

    def reference(x, *arrays, key, value=1.5):
        return assigned(x, parsed(key, *arrays), value)


def static_setitem(x):
    """No copy is made here, so the input must be left alone."""
    if paddle.in_dynamic_mode():
        return written(x, 1, 1.5)
    return paddle.static.setitem(x, 1, 1.5)


class TestStaticSetItem(OpSweep):
    python_api = static_setitem
    samples = [{"x": np.array([4.0, 5, 6])}]
    no_gradient = ["x"]  # TestWriteNumber checks it

    def reference(x):
        x[1] = 1.5
        return x
