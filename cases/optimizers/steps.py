"""What the cases of all optimiser steps share."""

import numpy as np

from optest import Sample

SHAPE, RATE = (5, 7), np.array([0.125])
EPSILON = 2**-6  # large enough to show where it is added
DECAYS, EPSILONS, FLAG = [0.0, 0.5, 0.96875], [2**-20, EPSILON], [False, True]
POSITIVE = (0, np.inf)
ONLY_MULTI_PRECISION = "it is used only with multi_precision"


def average(old, new, decay):
    return decay * old + (1 - decay) * new


def alike(*names):
    """For `takes`: these have the parameter's shape."""
    return dict.fromkeys(names, "*shape")


def in_place(*names, suffix="Out"):
    return {name + suffix: name for name in names}


def with_master(sample, param="Param", master="MasterParam", dtype="float32"):
    """`multi_precision`, with a master copy that equals the parameter.

    Only sgd and rprop have a CPU kernel in half precision. The others are tried in float32.
    """
    values = np.arange(-17, 18).reshape(SHAPE) / 8
    several = isinstance(sample[param], list)
    copies = {param: values, master: values.astype(np.float32)}
    copies = {name: [x] * len(sample[param]) if several else x for name, x in copies.items()}
    arguments = sample | copies | {"multi_precision": True}
    return Sample(arguments, name=f"multi-precision-{dtype}", dtype=dtype)


def updating_the_master(reference, param="ParamOut", master="MasterParamOut"):
    """With `multi_precision`, the last input is the master copy, and it gets the new parameter."""

    def wrapped(*inputs, multi_precision=False, **attrs):
        if not multi_precision:
            return reference(*inputs, **attrs)
        outputs = reference(*inputs[:-1], **attrs)
        if isinstance(outputs, dict):
            return outputs | {master: outputs[param]}
        return (*outputs, outputs[0])

    return wrapped


def variants(first, **changes):
    """The first sample, and a named one for each change of it."""
    named = {"step": {}} | changes
    return [Sample(first | each, name=name.replace("_", "-")) for name, each in named.items()]


def merged(steps):
    """The outputs of several steps, as those of one operator."""
    return {name: [step[name] for step in steps] for name in steps[0]}
