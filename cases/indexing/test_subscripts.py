"""`x[key]` and `x[key] = value`, which mean what they do in NumPy but for one rule."""

import numpy as np
import paddle

from optest import OpTest

MASK = np.arange(20).reshape(4, 5) % 3 == 1


def with_arrays(key, arrays):
    """Put the inputs back in the places of the key's arrays."""
    arrays = iter(arrays)
    key = tuple(next(arrays) if isinstance(part, np.ndarray) else part for part in key)
    return key if len(key) > 1 else key[0]


class Keys:
    """Each test gives `subscript` a key for a tensor of shape (4, 5, 6)."""

    def subscript(self, *key):
        x = self.rng.normal(size=(4, 5, 6))
        arrays = {f"i{n}": part for n, part in enumerate(key) if isinstance(part, np.ndarray)}
        floating, result = self.set_up(x, key)
        self.inputs = {**floating, **arrays}
        self.outputs = {"Out": result}
        self.check_output()
        self.check_grad(list(floating), "Out")

    def test_integers(self):
        self.subscript(1, -2, 3)

    def test_slices(self):
        self.subscript(*np.s_[1:, :-1, 1:100:2])

    def test_negative_steps(self):
        self.subscript(*np.s_[::-1, 3:0:-2, -2::-3])

    def test_new_axes_and_ellipsis(self):
        self.subscript(None, ..., 2, None)

    def test_array(self):
        self.subscript(np.array([3, 0, -2]))

    def test_array_after_a_slice(self):
        self.subscript(np.s_[::2], np.array([[4, 0], [1, 2]]))

    def test_arrays_broadcast(self):
        self.subscript(np.array([[3], [0]]), np.array([1, -1, 2]))

    def test_arrays_apart_come_first(self):
        self.subscript(np.array([3, 0]), np.s_[1:4], np.array([5, 2]))

    def test_array_after_a_negative_step(self):
        self.subscript(np.s_[::-1], np.array([4, 0]))

    def test_mask(self):
        self.subscript(MASK)

    def test_mask_after_a_slice(self):
        self.subscript(np.s_[1:3], MASK[0])

    def test_mask_and_array(self):
        self.subscript(MASK[:, 1], np.array([4, 2]))


class TestRead(Keys, OpTest):
    def set_up(self, x, key):
        def subscript(x, *arrays):
            return x[with_arrays(key, arrays)]

        self.python_api = subscript
        if isinstance(key[0], int):  # Paddle applies integers before arrays, as NumPy does not
            return {"x": x}, x[key[0]][key[1:]]
        return {"x": x}, x[key]

    def test_repeats(self):
        self.subscript(np.array([1, 3, 1, 1]))

    def test_repeated_pairs(self):
        self.subscript(np.array([1, 3, 1]), np.array([2, 0, 2]))

    def test_integer_and_array_apart(self):
        self.subscript(1, np.s_[:], np.array([5, 0]))


def written(x, key, value):
    """Static graphs have a function in the place of the statement."""
    x = paddle.assign(x)
    if not paddle.in_dynamic_mode():
        return paddle.static.setitem(x, key, value)
    x[key] = value
    return x


class TestWriteTensor(Keys, OpTest):
    def set_up(self, x, key):
        def setitem(x, value, *arrays):
            return written(x, with_arrays(key, arrays), value)

        self.python_api = setitem
        value, result = self.rng.normal(size=x[key].shape), x.copy()
        result[key] = value
        return {"x": x, "value": value}, result


class TestWriteNumber(Keys, OpTest):
    def set_up(self, x, key):
        def setitem_number(x, *arrays):
            return written(x, with_arrays(key, arrays), 1.5)

        self.python_api = setitem_number
        result = x.copy()
        result[key] = 1.5
        return {"x": x}, result


class TestStaticSetItem(OpTest):
    def test_input_is_left_alone(self):
        def static_setitem(x):
            if paddle.in_dynamic_mode():
                return written(x, 1, 1.5)
            return paddle.static.setitem(x, 1, 1.5)

        self.python_api = static_setitem
        self.inputs = {"x": np.float32([4, 5, 6])}
        self.outputs = {"Out": np.float32([4, 1.5, 6])}
        self.check_output()
