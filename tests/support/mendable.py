"""Planted faults that `BROKEN = False` mends, their cases, and the kind of problem of each."""

FUNCTIONS = """
import os
import numpy as np
import paddle

BROKEN = {broken}


def constant(tensor):
    copy = paddle.assign(tensor)
    copy.stop_gradient = True
    return copy


def with_slope(value, x, slope):
    return constant(value) + (x - constant(x)) * slope


def values(x):
    return paddle.tanh(x) * (1.001 if BROKEN else 1)


def gradient(x):
    return with_slope(paddle.exp(x), x, constant(paddle.exp(x)) * (0.9 if BROKEN else 1))


def kink(x):
    at_zero = (x == 0).astype(x.dtype) * (3.0 if BROKEN else 0.25)
    return with_slope(paddle.nn.functional.relu(x), x, (x > 0).astype(x.dtype) + at_zero)


def tie(x):
    is_top = (x == x.max()).astype(x.dtype)
    shares = constant(is_top / (1 if BROKEN else is_top.sum()))
    return constant(x.max()) + ((x - constant(x)) * shares).sum()


def shape(x):
    return x.sum(keepdim=BROKEN)


def dtype(x):
    return x.astype("float32" if BROKEN else "float64")


def raises(x):
    if BROKEN:
        raise ValueError("the kernel has no answer to this")
    return x * 2


def dies(x):
    if BROKEN and paddle.in_dynamic_mode():
        os.abort()
    return x * 2


def exits(x):
    if BROKEN and paddle.in_dynamic_mode():
        os._exit(0)
    return x * 2


def mutates(x):
    result = x * 2
    if BROKEN and paddle.in_dynamic_mode():
        x.scale_(3.0)
    return result


def views(x):
    return x * (3 if BROKEN and paddle.in_dynamic_mode() and not x.is_contiguous() else 2)


BUFFER = []


def second_call(x):
    if not (BROKEN and paddle.in_dynamic_mode()):
        return x * 2
    BUFFER[:] = BUFFER or [x * 2]
    BUFFER[0].set_value(x * 2)
    return BUFFER[0]


def into_out(x, out=None):
    return x * 2 if BROKEN or out is None else paddle.assign(x * 2, out)


def unknown_sizes(x):
    return x * (3 if BROKEN and -1 in x.shape else 2)


def in_training(x):
    return x * 2 + (1 if BROKEN and not x.stop_gradient else 0)


def nothing(x):
    return None if BROKEN else x * 2


def too_few(x):
    return [x * 2] if BROKEN else [x * 2, x * 3]


def half_scalar(x):
    return paddle.assign(x[int(BROKEN), 0])


def half(x):
    return paddle.concat([x[1:], x[:1]]) if BROKEN else paddle.assign(x)
"""
CASES = """
import ml_dtypes
import numpy as np
import functions
from optest import OpTest

X = np.random.default_rng(0).normal(size=(2, 3))
KINKED, TIED = np.array([[0.0, 1, 0], [-1, 0, 2]]), np.array([[2.0, 2, 0], [1, 2, -1]])
LARGE = np.random.default_rng(0).normal(size=(100, 50))
HALF = X.astype(ml_dtypes.bfloat16)
PIR = not functions.paddle.__version__.startswith("2.")  # there these two raise in PIR


class Base(OpTest):
    x, has_gradient, in_pir = X, False, True

    def test(self):
        self.inputs, self.outputs = {"x": self.x}, {self.output: self.reference(self.x)}
        self.check_output(check_prim=False, check_pir=self.in_pir)
        if self.has_gradient:
            self.check_grad(["x"], self.output, check_prim=False, check_pir=self.in_pir)

    output, reference, __test__ = "out", staticmethod(lambda x: 2 * x), False


def case(name, function=None, **attributes):
    attributes = {k: staticmethod(v) if callable(v) else v for k, v in attributes.items()}
    api = getattr(functions, function or name)
    attributes |= {"python_api": api, "__test__": True}
    globals()[f"Test_{name}"] = type(name, (Base,), attributes)


case("values", reference=np.tanh)
case("large", "values", reference=np.tanh, x=LARGE)
case("text", "values", reference=np.tanh, output='"); raise SystemExit(7) #\\n\\\\ {x}')
case("gradient", reference=np.exp, has_gradient=True)
case("float32", "gradient", reference=np.exp, has_gradient=True, x=X.astype("float32"))
case("kink", reference=lambda x: np.maximum(x, 0), has_gradient=True, x=KINKED, in_pir=PIR)
case("tie", reference=np.max, has_gradient=True, x=TIED, in_pir=PIR)
case("shape", reference=np.sum)
case("dtype", reference=np.copy)
case("half", reference=np.copy, x=HALF)
case("half_scalar", reference=lambda x: x[0, 0, ...], x=HALF, in_pir=False)
case("in_training", has_gradient=True)
for name in ("raises", "dies", "mutates", "views", "second_call", "unknown_sizes", "nothing"):
    case(name)
case("exits")
case("into_out")
case("odd.name", "values", reference=np.tanh)
globals()["Test_odd.name"].python_api = staticmethod(lambda x: functions.values(x))


class Test_closure(OpTest):
    def test(self):
        factor = 2
        self.python_api = lambda x: functions.values(x) * factor
        self.inputs, self.outputs = {"x": X}, {"out": np.tanh(X) * 2}
        self.check_output(check_prim=False, check_pir=False)


class Test_too_few(OpTest):
    python_api = functions.too_few

    def test(self):
        self.inputs, self.outputs = {"x": X}, {"double": 2 * X, "triple": 3 * X}
        self.check_output(check_prim=False)


class Test_checker(OpTest):
    python_api = functions.values

    def test(self):
        self.inputs, self.outputs = {"x": X}, {"out": X}
        self.check_output_customized(lambda outs: np.allclose(outs[0], np.tanh(X)), check_pir=False)
"""
KINDS = {
    "values": "values",
    "large": "values",
    "text": "values",
    "gradient": "values",
    "float32": "values",
    "kink": "values",
    "tie": "tie",
    "shape": "shape",
    "dtype": "dtype",
    "half": "values",
    "half_scalar": "values",
    "in_training": "values",
    "raises": "raised",
    "dies": None,
    "exits": None,
    "odd.name": "values",
    "mutates": "mutated input",
    "views": "values",
    "second_call": "values",
    "into_out": "values",
    "unknown_sizes": "values",
    "closure": "values",
    "checker": "checker",
    "nothing": "no outputs",
    "too_few": "missing output",
}
