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
    samples = [*samples_of(KEYS | KEYS_TO_READ)]

    def reference(x, *arrays, key):
        """Paddle applies integers before arrays, as NumPy does not."""
        key = np.index_exp[parsed(key, *arrays)]
        return x[key[0]][key[1:]] if isinstance(key[0], int) else x[key]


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
    samples = [*samples_of(KEYS, with_value=True)]

    def reference(x, value, *arrays, key):
        x[parsed(key, *arrays)] = value
        return x


def setitem_number(x, i=None, j=None, key=""):
    return written(x, parsed(key, i, j), 1.5)


class TestWriteNumber(OpSweep):
    python_api = setitem_number
    samples = [*samples_of(KEYS)]

    def reference(x, *arrays, key):
        x[parsed(key, *arrays)] = 1.5
        return x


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
