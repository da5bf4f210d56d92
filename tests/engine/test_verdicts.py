"""Hard inputs: a wrong operator fails on each, in every precision, and a right one passes."""

from dataclasses import replace

import numpy as np
import paddle
import pytest
from scipy.special import expit, log_softmax, logsumexp, ndtr, softmax

from optest.settings import Settings
from tests.support.harness import FOUR_PATHS, grad_of, normal, output_of, run
from tests.support.planted import PRECISIONS, Operator, check

ALL = tuple(PRECISIONS)
WIDE_RANGE = tuple(name for name in ALL if name != "float16")
FULL = ("float64", "float32", "float32 alone")


def with_values(array, index, value):
    array = array.copy()
    array[index] = value
    return array


X, Y = normal(10, 12), normal(10, 12, seed=1)
POSITIVE = 0.5 + np.abs(X)
ONE_TINY = with_values(POSITIVE, (0, 0), 1e-8)
MOSTLY_LARGE = np.where(Y > -0.5, X + 25, X)
FAR_TAIL = np.where(Y > 0, X - 40, X)
CAUSAL = np.where(np.tri(10, 12, dtype=bool), 0, -1e9)
PADDING = np.where(np.arange(12) == 0, 0 * X, -1e9)
MASKED = np.where(np.tri(10, 12, dtype=bool), X, -np.inf)
HALF_ZEROS = np.maximum(X, 0)
ONE_ZERO = with_values(X, (3, 4), 0)
TIED = np.random.default_rng(0).integers(0, 4, (10, 12)).astype(float)
ONE_TIE = with_values(X, (2, slice(3, 5)), 5)
CONSTANT_ROW = with_values(X, 4, 1.5)
ON_THE_BOUNDS = np.clip(X, -0.5, 0.5)
EQUAL_IN_PART = np.where(Y > 0, X, Y)
COMPLEX = with_values(X + 1j * Y, (1, 1), 0)


def scattered(order, cotangent):
    gradient = np.empty_like(cotangent)
    np.put_along_axis(gradient, order, cotangent, -1)
    return gradient


def is_top(x):
    return x == x.max(-1, keepdims=True)


def shared(mask, c):
    return mask * c[..., None] / mask.sum(-1, keepdims=True)


def chosen(index, c):
    return (np.arange(12) == index[:, None]) * c[:, None]


def std_slope(c, x):
    return c[:, None] * (x - x.mean(-1, keepdims=True)) / (12 * x.std(-1, keepdims=True))


def softmax_slope(c, x):
    y = softmax(x, -1)
    return y * (c - (c * y).sum(-1, keepdims=True))


def pool_windows(x):
    return np.lib.stride_tricks.sliding_window_view(x, 3, -1)


def pool_slope(c, x, weight=lambda top: top / top.sum(-1, keepdims=True)):
    shares, gradient = weight(is_top(pool_windows(x))) * c[..., None], np.zeros_like(x)
    for offset in range(3):
        gradient[:, offset : offset + 10] += shares[..., offset]
    return gradient


def with_slope_at(kink, slope, otherwise):
    return lambda c, x: c * np.where(kink(x), slope, otherwise(x))


def relu_with(slope):
    return with_slope_at(lambda x: x == 0, slope, lambda x: x > 0)


def clip_with(slope):
    return with_slope_at(lambda x: np.abs(x) == 0.5, slope, lambda x: np.abs(x) < 0.5)


def sqrt_with(slope):
    return with_slope_at(lambda x: x == 0, slope, lambda x: 0.5 / np.sqrt(x))


def maximum_with(first, second):
    return lambda c, x, y: (c * np.where(x == y, first, x > y), c * np.where(x == y, second, x < y))


LOG = Operator(np.log, lambda c, x: c / x)
EXP = Operator(np.exp, lambda c, x: c * np.exp(x))
ADD = Operator(np.add, lambda c, x, y: (c, c))
RELU = Operator(lambda x: np.maximum(x, 0), relu_with(0))
ABS = Operator(np.abs, lambda c, x: c * np.sign(x))
CLIP = Operator(lambda x: np.clip(x, -0.5, 0.5), clip_with(1))
SQRT = Operator(np.sqrt, sqrt_with(np.inf))
SORT = Operator(np.sort, lambda c, x: scattered(np.argsort(x, kind="stable"), c))
MAX = Operator(lambda x: x.max(-1), lambda c, x: shared(is_top(x), c))
POOL = Operator(lambda x: pool_windows(x).max(-1), pool_slope)
MAXIMUM = Operator(np.maximum, maximum_with(0.5, 0.5))
KTH = Operator(lambda x: np.sort(x)[:, 5], lambda c, x: chosen(np.argsort(x)[:, 5], c))
STD = Operator(lambda x: x.std(-1), lambda c, x: np.nan_to_num(std_slope(c, x)))
HYPOT = Operator(np.hypot, lambda c, *xs: tuple(np.nan_to_num(c * x / np.hypot(*xs)) for x in xs))
SOFTMAX = Operator(lambda x: softmax(x, -1), softmax_slope)
LOG_SOFTMAX = Operator(
    lambda x: log_softmax(x, -1), lambda c, x: c - softmax(x, -1) * c.sum(-1, keepdims=True)
)
LOGSUMEXP = Operator(lambda x: logsumexp(x, -1), lambda c, x: c[:, None] * softmax(x, -1))
MODULUS = Operator(np.abs, lambda c, z: np.nan_to_num(c.real * z / np.abs(z)))
MEAN = Operator(np.mean, lambda c, x: np.full_like(x, c / x.size))
TANH = Operator(np.tanh, lambda c, x: c / np.cosh(x) ** 2)
POWER = Operator(lambda x: x**1.5, lambda c, x: 1.5 * c * np.sqrt(x))
SIGN = Operator(np.sign, lambda c, x: 0 * x)


def fill(value):
    return Operator(lambda x: np.where(Y > 0.5, value, x), lambda c, x: c * (Y <= 0.5))


def backward(operator, function):
    return replace(operator, backward=function)


def scaled_where(operator, condition, factor):
    """The gradient of the first input is wrong by a factor, where the condition holds."""

    def function(c, *inputs):
        right = operator.backward(c, *inputs)
        first, *rest = right if isinstance(right, tuple) else (right,)
        return np.where(condition(*inputs), factor * first, first), *rest

    return backward(operator, function)


def forward(function):
    return Operator(function, None)


# By name: the right operator, the wrong one, the inputs, and the precisions that can show it.
FAULTS = {
    "gradients negated beside a huge one": (LOG, scaled_where(LOG, lambda x: x > 0.1, -1), [ONE_TINY], WIDE_RANGE),
    "one gradient doubled beside a huge one": (LOG, scaled_where(LOG, lambda x: x == x[5, 5], 2), [ONE_TINY], WIDE_RANGE),
    "gradients off by 1% beside a huge one": (LOG, scaled_where(LOG, lambda x: x > 0.1, 1.01), [ONE_TINY], FULL[:2]),
    "the huge gradient is wrong": (LOG, scaled_where(LOG, lambda x: x < 0.1, 0.5), [ONE_TINY], WIDE_RANGE),
    "small gradients dropped among large ones": (EXP, scaled_where(EXP, lambda x: x < 9, 0), [MOSTLY_LARGE], WIDE_RANGE),
    "gradient halved beside a mask": (ADD, scaled_where(ADD, lambda x, y: y == 0, 0.5), [X, CAUSAL], FULL[:2]),
    "zero gradient of a long mean": (MEAN, backward(MEAN, lambda c, x: 0 * x), [1 + normal(3000) / 8], ALL),
    "scores dropped beside a mask": (ADD, forward(lambda x, y: y), [X, CAUSAL], WIDE_RANGE),
    "scores negated beside padding": (ADD, forward(lambda x, y: y - x), [X, PADDING], WIDE_RANGE),
    "small results dropped among large ones": (EXP, forward(lambda x: np.exp(x) * (x > 9)), [MOSTLY_LARGE], WIDE_RANGE),
    "small results off by 1% among large ones": (EXP, forward(lambda x: np.exp(x + 0.01 * (x < 9))), [MOSTLY_LARGE], FULL),
    "the far tail flushed to zero": (EXP, forward(lambda x: np.exp(x) * (x > -17)), [FAR_TAIL / 2], FULL[:1]),
    "a whole tail flushed to zero": (EXP, forward(lambda x: np.exp(x) * (x > -20)), [X - 40], WIDE_RANGE),
    "naive log1p": (forward(np.log1p), forward(lambda x: np.log(1 + x)), [POSITIVE * 1e-13], FULL),
    "a term lost from a sum that cancels": (forward(lambda x: x.sum(-1)), forward(lambda x: x[:, 1:].sum(-1)), [X - X.mean(-1, keepdims=True)], ALL),
    "noise in the result": (forward(np.tanh), forward(lambda x: np.tanh(x) + 0.1 * np.sin(1e9 * x)), [X], ALL),
    "the last of many gets no gradient": (TANH, scaled_where(TANH, lambda x: np.arange(2000) == 1999, 0), [with_values(normal(2000), -1, 0.3)], ALL),
    "a fill of -1e30 leaks gradient": (fill(-1e30), backward(fill(-1e30), lambda c, x: c), [X], WIDE_RANGE),
    "a fill of -inf leaks gradient": (fill(-np.inf), backward(fill(-np.inf), lambda c, x: c), [X], ALL),
    "small results off by 3%": (EXP, forward(lambda x: 1.03 * np.exp(x)), [X - 20], FULL),
    "a saturated slope negated": (TANH, scaled_where(TANH, lambda x: True, -1), [X / 8 + 3.5], ALL),
    "the last kink of many is wrong": (RELU, backward(RELU, lambda c, x: c * np.where(np.arange(200) == 199, 3, x > 0)), [with_values(np.maximum(normal(200), 0), -1, 0)], ALL),
    "a power gives NaN at 0": (POWER, backward(POWER, lambda c, x: 1.5 * c * x**1.5 / x), [HALF_ZEROS], ALL),
    "pooling drops its windows of zeros": (POOL, scaled_where(POOL, lambda x: x <= 0, 0), [HALF_ZEROS], FULL),
    "relu's slope at 0 is -5": (RELU, backward(RELU, relu_with(-5)), [HALF_ZEROS], ALL),
    "relu's slope at 0 is 1.5": (RELU, backward(RELU, relu_with(1.5)), [HALF_ZEROS], ALL),
    "relu's slope at 0 is NaN": (RELU, backward(RELU, relu_with(np.nan)), [HALF_ZEROS], ALL),
    "relu's slope at 0 is infinite": (RELU, backward(RELU, relu_with(np.inf)), [HALF_ZEROS], ALL),
    "relu's slope at one 0 is -0.25": (RELU, backward(RELU, relu_with(-0.25)), [ONE_ZERO], ALL),
    "relu is wrong beside its kinks": (RELU, scaled_where(RELU, lambda x: x == x.max(), 2), [HALF_ZEROS], ALL),
    "relu's slope is -5 near 0": (RELU, backward(RELU, with_slope_at(lambda x: np.abs(x) < 0.01, -5, lambda x: x > 0)), [ONE_ZERO * (np.abs(X) > 0.1)], ALL),
    "abs is x / |x| at 0": (ABS, backward(ABS, lambda c, x: c * x / np.abs(x)), [ONE_ZERO], ALL),
    "abs has slope 2 at 0": (ABS, backward(ABS, with_slope_at(lambda x: x == 0, 2, np.sign)), [HALF_ZEROS], ALL),
    "clip has slope 2 on its bounds": (CLIP, backward(CLIP, clip_with(2)), [ON_THE_BOUNDS], ALL),
    "clip has slope -1 on its bounds": (CLIP, backward(CLIP, clip_with(-1)), [ON_THE_BOUNDS], ALL),
    "an infinite slope of the wrong sign": (SQRT, backward(SQRT, sqrt_with(-np.inf)), [HALF_ZEROS], ALL),
    "an infinite slope given as NaN": (SQRT, backward(SQRT, sqrt_with(np.nan)), [HALF_ZEROS], ALL),
    "an infinite slope given as -1": (SQRT, backward(SQRT, sqrt_with(-1)), [HALF_ZEROS], ALL),
    "sort gathers where it should scatter": (SORT, backward(SORT, lambda c, x: np.take_along_axis(c, np.argsort(x), -1)), [TIED], ALL),
    "sort passes the cotangent through": (SORT, backward(SORT, lambda c, x: c), [TIED], ALL),
    "sort loses one tie's gradient": (SORT, scaled_where(SORT, lambda x: x == 5, 0), [ONE_TIE], ALL),
    "each tied maximum gets it all": (MAX, backward(MAX, lambda c, x: is_top(x) * c[:, None]), [TIED], ALL),
    "no tied maximum gets any": (MAX, scaled_where(MAX, lambda x: x == 5, 0), [ONE_TIE], ALL),
    "tied maxima get another row's cotangent": (MAX, backward(MAX, lambda c, x: shared(is_top(x), c[::-1])), [with_values(TIED, (slice(None), slice(2)), 3)], ALL),
    "a tie shared as 3 and -2": (MAX, backward(MAX, lambda c, x: MAX.backward(c, x) * np.where(x == 5, np.where(np.arange(12) == 3, 6, -4), 1)), [ONE_TIE], ALL),
    "pooling gives each tie it all": (POOL, backward(POOL, lambda c, x: pool_slope(c, x, lambda top: top)), [TIED], ALL),
    "both arguments of maximum get it all": (MAXIMUM, backward(MAXIMUM, maximum_with(1, 1)), [X, EQUAL_IN_PART], ALL),
    "neither argument of maximum gets any": (MAXIMUM, backward(MAXIMUM, maximum_with(0, 0)), [X, EQUAL_IN_PART], ALL),
    "a middle value's gradient doubled": (KTH, scaled_where(KTH, lambda x: True, 2), [TIED], ALL),
    "std of a constant row gives NaN": (STD, backward(STD, std_slope), [CONSTANT_ROW], ALL),
    "std of a constant row gives ones": (STD, backward(STD, lambda c, x: np.nan_to_num(std_slope(c, x), nan=1)), [CONSTANT_ROW], ALL),
    "hypot(0, 0) gives NaN": (HYPOT, backward(HYPOT, lambda c, *xs: tuple(c * x / np.hypot(*xs) for x in xs)), [ONE_ZERO, 2 * ONE_ZERO], ALL),
    "a complex modulus gives NaN at 0": (MODULUS, backward(MODULUS, lambda c, z: c.real * z / np.abs(z)), [COMPLEX], FULL),
    "a jump has slope 1": (SIGN, backward(SIGN, lambda c, x: c * (x != 0)), [HALF_ZEROS], ALL),
    "masked logits get NaN": (SOFTMAX, backward(SOFTMAX, lambda c, x: softmax_slope(c, x) + 0 * x), [MASKED], ALL),
    "masked logits get a gradient": (SOFTMAX, backward(SOFTMAX, lambda c, x: softmax_slope(c, x) + c * np.isinf(x)), [MASKED], ALL),
    "a mask turns its rows into NaN": (LOGSUMEXP, backward(LOGSUMEXP, lambda c, x: LOGSUMEXP.backward(c, x) + 0 * x.sum(-1, keepdims=True)), [MASKED], ALL),
    "log_softmax is negated beside a mask": (LOG_SOFTMAX, scaled_where(LOG_SOFTMAX, np.isfinite, -1), [MASKED], ALL),
}  # fmt: skip

# Other right answers than the ones above.
SOUND = {
    "relu's slope at 0 is 1": (backward(RELU, relu_with(1)), [HALF_ZEROS], ALL),
    "relu's slope at 0 is 0.25": (backward(RELU, relu_with(0.25)), [HALF_ZEROS], ALL),
    "clip's slope on its bounds is 0": (backward(CLIP, clip_with(0)), [ON_THE_BOUNDS], ALL),
    "a steep slope that is capped": (backward(SQRT, sqrt_with(1000)), [HALF_ZEROS], ALL),
    "the first maximum wins": (backward(MAX, lambda c, x: chosen(x.argmax(-1), c)), [TIED], ALL),
    "the last maximum wins": (backward(MAX, lambda c, x: chosen(11 - x[:, ::-1].argmax(-1), c)), [TIED], ALL),
    "the first argument wins": (backward(MAXIMUM, maximum_with(1, 0)), [X, EQUAL_IN_PART], ALL),
    "an unstable sort": (backward(SORT, lambda c, x: scattered(np.lexsort((Y, x)), c)), [TIED], ALL),
    "a sort of equal values": (SORT, [0 * X + 2], ALL),
    "the largest size, of either sign": (Operator(lambda x: np.abs(x).max(-1), lambda c, x: np.sign(x) * shared(is_top(np.abs(x)), c)), [TIED - 1.5], ALL),
    "pooling after relu": (Operator(lambda x: POOL.forward(np.maximum(x, 0)), lambda c, x: pool_slope(c, x) * (x > 0)), [HALF_ZEROS], ALL),
    "jumps at every input": (Operator(np.floor, SIGN.backward), [TIED], ALL),
    "jumps closer than a step": (Operator(np.floor, SIGN.backward), [X * 3e5], FULL[:1]),
    "a mask of -inf is added": (ADD, [X, np.where(CAUSAL, -np.inf, 0)], ALL),
    "a mask hides its scores altogether": (ADD, [X, CAUSAL * 1e21], FULL),
    "inputs of every size": (LOG, [10.0 ** (4 * X)], FULL),
    "a gradient that is nothing but rounding": (Operator(lambda x: x / np.abs(x), lambda c, x: c / np.abs(x) - c * x * x / np.abs(x) ** 3), [X / 1000], FULL[:2]),
    "a mean of many squares": (Operator(lambda x: np.mean(x * x), lambda c, x: 2 * c * x / x.size), [normal(20, 100)], FULL),
    "a flat point": (Operator(lambda x: x**3, lambda c, x: 3 * c * x**2), [HALF_ZEROS], ALL),
}  # fmt: skip


def each_precision(table):
    return [(name, precision) for name, row in table.items() for precision in row[-1]]


@pytest.mark.parametrize(("name", "precision"), each_precision(FAULTS))
def test_fault_fails_and_its_sound_twin_passes(name, precision):
    right, wrong, inputs, _ = FAULTS[name]
    sound = check(right, right.forward, inputs, precision)
    assert is_right(sound, name), sound.message
    faulty = check(wrong, right.forward, inputs, precision)
    assert (faulty.outcome, "elements differ" in faulty.message) == ("failed", True)
    assert faulty.select("grad" if wrong.backward else "output")["eager"].status == "failed"


@pytest.mark.parametrize(("name", "precision"), each_precision(SOUND))
def test_other_right_answer_passes(name, precision):
    operator, inputs, _ = SOUND[name]
    ran = check(operator, operator.forward, inputs, precision)
    assert is_right(ran, name), ran.message


def single(array):
    return array.astype(np.float32)


CONFIDENT = X + 12 * np.eye(10, 12)
CENTRED = normal(10, 1000) - normal(10, 1000).mean(1, keepdims=True)
ORTHOGONAL = np.linalg.qr(normal(40, 40))[0]
F = paddle.nn.functional

# Paddle's own kernels, with the rounding that they really have: the function, its reference, inputs.
REAL = {
    "a confident softmax": (F.softmax, lambda x: softmax(x, -1), [CONFIDENT]),
    "a confident log_softmax": (F.log_softmax, lambda x: log_softmax(x, -1), [CONFIDENT]),
    "a masked softmax": (F.softmax, lambda x: softmax(x, -1), [MASKED]),
    "a saturated sigmoid": (F.sigmoid, expit, [X + 13]),
    "a sigmoid saturated at both ends": (F.sigmoid, expit, [X + 20 * np.sign(X)]),
    "a saturated tanh": (paddle.tanh, np.tanh, [X + 8 * np.sign(X)]),
    "a tall tanh": (lambda x: 100 * paddle.tanh(x), lambda x: 100 * np.tanh(x), [3 * X]),
    "a sum that cancels": (lambda x: x.sum(1), lambda x: x.sum(1), [CENTRED]),
    "a product that is the identity": (paddle.matmul, np.matmul, [ORTHOGONAL, ORTHOGONAL.T]),
    "a long product": (paddle.matmul, np.matmul, [normal(3, 4096), normal(4096, 3, seed=1)]),
    "a long cumulative sum": (lambda x: x.cumsum(0), np.cumsum, [normal(100_000)]),
    "sin(x) / x near zero": (lambda x: x.sin() / x, lambda x: np.sin(x) / x, [with_values(3 * X, 0, X[0] / 50 + 0.05)]),
    "wide logits": (lambda x: x.logsumexp(-1), LOGSUMEXP.forward, [30 * X]),
    "a zero slope at infinity": (paddle.atan, np.arctan, [MASKED]),
    "a product with its inverse": (lambda x: x @ x.inverse(), lambda x: x @ np.linalg.inv(x) + 1 - 1, [X @ X.T + 9 * np.eye(10)]),
    "relu of a product of integers": (lambda x, y: F.relu(x @ y), lambda x, y: np.maximum(x @ y, 0), [TIED - 1, TIED.T - 2]),
    "elu near zero": (F.elu, lambda x: np.where(x > 0, x, np.expm1(x)), [X**5]),
    "the tail of gelu": (F.gelu, lambda x: x * ndtr(x), [3 * X]),
    "the tail of softplus": (F.softplus, lambda x: np.logaddexp(x, 0), [5 * X]),
    "a deviation far from zero": (lambda x: x - x.mean(-1, keepdim=True), lambda x: x - x.mean(-1, keepdims=True), [X + 1000]),
    "amax of ties": (lambda x: x.amax(-1), MAX.forward, [TIED]),
    "a sort of ties": (paddle.sort, np.sort, [TIED]),
    "a middle one of ties": (lambda x: x.kthvalue(6)[0], KTH.forward, [TIED]),
}  # fmt: skip


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", REAL)
def test_real_kernel_passes_on_a_hard_input(name, dtype):
    function, reference, inputs = REAL[name]
    arrays = {f"x{number}": each.astype(dtype) for number, each in enumerate(inputs)}
    expected = reference(*(each.astype(float) for each in arrays.values())).astype(dtype)

    def test(case):
        case.check_output(check_prim=False, check_views=False)
        case.check_grad(list(arrays), "out", check_prim=False, check_views=False)

    api = lambda *tensors: function(*tensors)  # noqa: E731
    ran = run(test, python_api=api, inputs=arrays, outputs={"out": expected})
    assert ran.outcome == "passed", ran.message
    assert ran.paths("passed", "grad") == FOUR_PATHS[2:]


@pytest.mark.parametrize(
    ("function", "inputs", "outputs"),
    [
        (lambda x: x.std(-1, unbiased=False), {"x": CONSTANT_ROW}, CONSTANT_ROW.std(-1)),
        (paddle.hypot, {"x": np.array([0.0, 3]), "y": np.array([0.0, 4])}, np.array([0.0, 5])),
    ],
    ids=["std", "hypot"],
)
def test_paddles_own_nan_at_a_kink_fails(function, inputs, outputs):
    ran = grad_of(python_api=function, inputs=inputs, outputs={"out": outputs})
    assert "got nan" in ran.select()["eager"].reason


def test_stated_gradient_that_is_all_nan_is_no_pass():
    spoilt = backward(TANH, lambda c, x: np.nan * x)
    ran = check(spoilt, np.tanh, [X], "float64", user_defined_grads=[np.nan * X])
    assert ran.select("grad")["eager"].status == "unchecked"


def test_too_few_judged_elements_are_no_pass():
    overflowing = np.where(Y > -1, X + 800, X)
    record = check(EXP, np.exp, [overflowing], "float64").select("grad")["eager"]
    judged = f"could be judged at {np.sum(Y <= -1)} of 120 elements"
    assert (record.status, judged in record.reason) == ("unchecked", True)


@pytest.mark.parametrize(("factor", "outcome"), [(1.02, "passed"), (1.2, "failed")])
def test_the_callers_tolerance_holds_for_each_element(factor, outcome):
    rough = scaled_where(LOG, lambda x: x > 0.1, factor)
    assert check(rough, np.log, [ONE_TINY], "float64", max_relative_error=0.05).outcome == outcome


def test_a_mask_does_not_widen_the_half_of_a_tolerance_that_was_left_out():
    case = {"op_type": "assign", "inputs": {"X": single(CAUSAL)}}
    outputs = {"Out": single(X + CAUSAL)}
    assert output_of(arguments={"rtol": 1e-6}, outputs=outputs, **case).outcome == "failed"


def test_kernel_that_rounds_to_float32_inside_is_no_staircase():
    """The complex128 sigmoid does, and near its pole small steps then move nothing."""
    x = np.array([-0.17581023 + 3j], np.complex64)
    ran = grad_of(op_type="sigmoid", inputs={"X": x}, outputs={"Out": 1 / (1 + np.exp(-x))})
    assert ran.paths("passed") == FOUR_PATHS


@pytest.mark.parametrize("seed", range(5))
def test_median_may_share_its_gradient_with_a_row_that_never_holds_it(seed):
    def median(x):
        is_middle = (x == paddle.sort(x.flatten())[2]).astype(x.dtype)
        return (x * is_middle).sum() / is_middle.sum()

    inputs, outputs = {"x": np.array([[0.5, 0.5, 0.5], [0.5, -1, 5]])}, {"Out": np.array(0.5)}
    ran = grad_of(
        Settings(paths=("eager",), seed=seed), python_api=median, inputs=inputs, outputs=outputs
    )
    assert ran.outcome == "passed", ran.message


@pytest.mark.parametrize("seed", range(10))
def test_median_of_equal_values_passes(seed):
    """A random move of its rows often keeps the middle one, and then looks as if it were smooth."""
    ran = grad_of(
        Settings(paths=("eager",), seed=seed),
        python_api=lambda x: paddle.sort(x.flatten())[4],
        inputs={"x": np.full((3, 3), 0.5)},
        outputs={"Out": np.array(0.5)},
    )
    assert ran.outcome == "passed", ran.message


@pytest.mark.parametrize("seed", [5, 32])
def test_value_beside_a_kink_passes_in_a_large_float32_sum(seed):
    """A step that stays clear of the kink, or of a near tie, is too small to move the sum."""
    x = single(normal(12, 64, seed=seed))
    x[4, 60], x[6, 4], x[0, 0] = 0.0045829243, 0.0046047578, 0.00475375
    outputs = {"Out": single(np.abs(x).sum())}
    ran = grad_of(Settings(pir="off"), op_type="l1_norm", inputs={"X": x}, outputs=outputs)
    assert ran.outcome == "passed", ran.message


def is_right(ran, name):
    """Behind a mask or padding, too few elements of a gradient may be left to judge."""
    may_skip = "mask" in name or "padding" in name
    return ran.outcome == "passed" or (may_skip and "the rest is right" in ran.message)


def test_product_of_many_zeros_passes():
    """Moved together, they change it by 1e-230, whose square is zero."""
    ran = grad_of(
        Settings(paths=("prim",)),
        python_api=lambda x: paddle.prod(x),
        inputs={"x": np.append(np.zeros(39), [1.5, -2.0])},
        outputs={"Out": np.array(0.0)},
    )
    assert ran.outcome != "failed", ran.message
