"""Sweeps with a fault that none of their items reaches, for the fuzzer to find."""

import os
import time

import numpy as np
import paddle

from optest import Input, OpSweep
from tests.support.harness import with_gradient_of, wrong_if


class Planted(OpSweep):
    dtypes = ["float64"]


class AtRank4(Planted):
    """It declares nothing, as a sweep of the first release."""

    sound = staticmethod(paddle.exp)
    python_api = wrong_if(lambda x: x.ndim == 4, paddle.exp)
    samples, reference, domain = [{"x": (5, 6)}], np.exp, (-2, 2)


class AtAnInnerAxisOfRank4(Planted):
    sound = staticmethod(lambda x, axis: paddle.sum(x, axis))
    python_api = wrong_if(lambda x, axis: x.ndim == 4 and axis % 4 in (1, 2), paddle.sum)
    samples, domain = [{"x": (5, 6), "axis": 1}], (-2, 2)
    undefined = {"refused": "not the point"}

    def reference(x, axis):
        return x.sum(axis)


def affine(x, scale, shift):
    return x * scale + shift


class AtCrossedAttributes(Planted):
    sound = staticmethod(affine)
    python_api = wrong_if(lambda x, scale, shift: (scale, shift) == (2.0, 4.0), affine)
    samples = [{"x": (6,), "scale": 2.0, "shift": 1.0}, {"x": (6,), "scale": 3.0, "shift": 4.0}]
    reference, domain = affine, (-2, 2)


def product(x, y):
    return paddle.matmul(x, y)


class AtRelatedSizes(Planted):
    sound = staticmethod(product)
    python_api = wrong_if(lambda x, y: x.shape[0] == y.shape[1] == 1 and x.size > 1, product)
    takes = {"x": "m k", "y": "k n"} | dict.fromkeys("mkn", range(1, 9))
    samples, reference, domain = [{"x": (4, 5), "y": (5, 6)}], np.matmul, (-2, 2)


def biased(x, bias=None):
    return x + x if bias is None else x + x + bias


class WithoutAnInputAtRank3(Planted):
    sound = staticmethod(biased)
    python_api = wrong_if(lambda x, bias=None: bias is None and x.ndim == 3, biased)
    takes = {"x": "*rows n", "bias": Input("n", optional=True)}
    samples, reference, domain = [{"x": (4, 5), "bias": (5,)}], biased, (-2, 2)


class WithAnInputThatNoSampleGives(WithoutAnInputAtRank3):
    python_api = wrong_if(lambda x, bias=None: bias is not None, biased)
    samples = [{"x": (4, 5), "bias": None}]


def faint(x):
    return x * 1e-7 if isinstance(x, np.ndarray) else x * paddle.full([], 1e-7, x.dtype)


class InSmallResults(AtRank4):
    """Each error is as small as a near miss, but there is one for any values."""

    sound = reference = staticmethod(faint)
    python_api = wrong_if(lambda x: x.ndim == 4, faint, lambda result: result * 0)


def sine_with_a_wrong_gradient_at_rank_4(x):
    return with_gradient_of(paddle.cos, paddle.sin)(x) if x.ndim == 4 else paddle.sin(x)


class InTheGradient(AtRank4):
    sound = staticmethod(paddle.sin)
    python_api, reference = sine_with_a_wrong_gradient_at_rank_4, np.sin


class Crash(AtRank4):
    python_api = wrong_if(lambda x: x.ndim == 4, paddle.exp, lambda _: os.abort())


class Hang(AtRank4):
    python_api = wrong_if(lambda x: x.ndim == 4, paddle.exp, lambda _: time.sleep(60))


def refuse(_):
    raise ValueError("four axes are too many")


class Refusal(AtRank4):
    python_api = wrong_if(lambda x: x.ndim == 4, paddle.exp, refuse)


# With the check that fails, and the most elements that the shrunk input may have.
FAULTS = {
    AtRank4: ("output", 1),
    AtAnInnerAxisOfRank4: ("output", 1),
    AtCrossedAttributes: ("output", 1),
    AtRelatedSizes: ("output", 4),
    WithoutAnInputAtRank3: ("output", 1),
    WithAnInputThatNoSampleGives: ("output", 2),
    InSmallResults: ("output", 1),
    InTheGradient: ("grad", 1),
    Crash: ("output", 1),
}
