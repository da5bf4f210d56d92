"""The specifications that programs are made of, and how often each is drawn."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from random import Random
from typing import Any

from optest.grouping import grouped
from optest.runtime.binding.layer_call import is_layer
from optest.runtime.inventory import read_the_tables
from optest.spec.registry import Entry, Registry
from optest.spec.samples import slots_with_lod
from optest.spec.specification import Specification

# What real models are made of. A name that stands several times is drawn more often.
COMMON = """
    conv2d conv2d conv2d conv2d conv2d depthwise_conv2d conv2d_transpose api.conv2d api.conv1d
    matmul matmul matmul matmul matmul api.linear api.linear add add add add add multiply multiply
    subtract divide relu relu relu sigmoid tanh gelu silu swish hardswish hardsigmoid relu6
    leaky_relu prelu clip softmax softmax log_softmax layer_norm layer_norm api.batch_norm
    api.batch_norm group_norm instance_norm pool2d pool2d pool2d concat concat concat split
    split_with_num stack sum mean mean max exp sqrt rsqrt square abs pow maximum where gather pad3d
    api.pad bilinear_interp tile assign full_like greater_than argmax add_n cumsum flip
"""
SHARES = {"common": 66, "composite": 14, "any": 20}
ASKED_SHARE = 60  # beside those, for the operators that the command names


@dataclass(frozen=True)
class Vocabulary:
    """It is small, since it goes to the sandbox. That has inherited the specifications."""

    cases: tuple[str, ...] = ()  # the user's own files and folders. They come before the suite's
    asked: tuple[str, ...] = ()

    @property
    def registry(self) -> Registry:
        return _registry(self.cases)

    @property
    def specifications(self) -> Sequence[Specification]:
        return _groups(self)["any"]

    def pick(self, random: Random) -> Specification:
        groups = {name: each for name, each in _groups(self).items() if each}
        shares = [SHARES.get(name, ASKED_SHARE) for name in groups]
        return random.choice(random.choices(list(groups.values()), shares)[0])


def can_be_a_step(spec: Specification) -> bool:
    """Its results follow from its inputs alone, and the reference states them as usual."""
    is_judged_otherwise = spec.judge_outputs or spec.check_tolerances or spec.no_check_set
    if spec.api and is_layer(spec.api.function):
        return False  # its operators are steps already, and Paddle 2 crashes while it builds some
    return not (is_judged_otherwise or spec.overwritten or slots_with_lod(spec.first))


class _Loaded(Registry):
    """It has loaded every file, so that no sandbox has to look for one. It is sent by name."""

    def __init__(self, cases: tuple[str, ...]) -> None:
        super().__init__(*cases)
        read_the_tables()
        self._cases, self._all = cases, super().entries()
        pairs = ((name, each) for each in self._all for name in each.spec.names)
        self._by_name = grouped(pairs, lambda pair: pair[0])

    def entries(self, *names: str) -> list[Entry]:
        found = [each for name in names for _, each in self._by_name.get(name, ())]
        return found if names else self._all

    def __reduce__(self) -> tuple[Any, ...]:
        return _registry, (self._cases,)


@cache
def _registry(cases: tuple[str, ...]) -> Registry:
    return _Loaded(cases)


@cache
def _groups(vocabulary: Vocabulary) -> dict[str, list[Specification]]:
    """A composite is a function of several calls, as the cases of the fusion passes are."""
    specs = [each.spec for each in vocabulary.registry.entries() if can_be_a_step(each.spec)]
    varied = [each for each in specs if each.edges]
    named = ([e for e in varied if e.operator == n or e.is_about(n)] for n in COMMON.split())
    return {
        "common": [its[0] for its in named if its],
        "composite": [each for each in specs if not (each.edges or each.op_type)],
        "any": [each for each in specs if each.edges or not each.op_type],
        "asked": [each for each in specs if not each.names.isdisjoint(vocabulary.asked)],
    }
