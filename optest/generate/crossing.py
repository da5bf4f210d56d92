"""Items that cross the features of a call, since many bugs need two of them at once.

A feature is one thing that is drawn: the dtype, an attribute, a rank, the kind of values and so on.
Each choice takes the option that has been paired least with the choices before it.
"""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from typing import Any

from optest.generate import further_checks
from optest.generate.random_items import draw_item
from optest.generate.random_samples import Drawing
from optest.records import Depth
from optest.settings import seed_of
from optest.spec.samples import show
from optest.spec.specification import BrokenReference, Item, Specification

COUNTS: dict[Depth, int] = {"standard": 16, "full": 40}
MAX_RANK = 6  # many kernels refuse more. The edge `rank` and the fuzzer try them
MAX_ELEMENTS = 1_100  # the few larger items would take as long as all the others
Choice = tuple[str, str]  # a feature, and its option


class Pairing:
    """A chooser that remembers which pairs of choices it has tried."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)
        self._tries: Counter[frozenset[Choice]] = Counter()
        self._chosen: list[Choice] = []

    def __call__(self, options: Sequence[Any], feature: str) -> int:
        if not feature:
            return self._random.randrange(len(options))
        # An option that stands several times wins more of the ties.
        order = self._random.sample(range(len(options)), len(options))
        best = min(order, key=lambda at: self._wear((feature, show(options[at]))))
        self._chosen.append((feature, show(options[best])))
        return best

    def finish_an_item(self) -> None:
        self._tries.update(frozenset([each]) for each in self._chosen)
        self._tries.update(map(frozenset, combinations(self._chosen, 2)))
        self._chosen = []

    def _wear(self, choice: Choice) -> tuple[bool, int]:
        """An option that was never taken comes first, and then the one with most new pairs."""
        pairs = (frozenset([choice, each]) for each in self._chosen)
        return frozenset([choice]) in self._tries, sum(each in self._tries for each in pairs)


class Crossing:
    """A sweep's crossed items. They are the same with every seed, and in every folder."""

    def __init__(self, spec: Specification) -> None:
        self._spec = spec
        self._pairing = Pairing(seed_of(0, spec.id.rpartition("::")[2], "crossing"))
        self._items: dict[str, Item] = {}

    def names(self, depth: Depth) -> list[str]:
        return [f"crossed-{at + 1}" for at in range(COUNTS[depth] * self._spec.has_edges_at(depth))]

    def item(self, name: str) -> Item:
        """Each depends on those before it, which are drawn first."""
        while name not in self._items and len(self._items) < COUNTS["full"]:
            item = self._drawn(len(self._items) + 1)
            self._items[item.name] = item
        return self._items[name]

    def _drawn(self, number: int) -> Item:
        drawing = Drawing(self._pairing, self._spec, max_rank=MAX_RANK, max_elements=MAX_ELEMENTS)
        try:
            item = draw_item(drawing)
        except BrokenReference as error:
            assert error.item is not None
            item = error.item  # its test will fail, and say why
        self._pairing.finish_an_item()
        item = replace(item, edge="crossed", label=str(number), on_one_path=True)
        depth: Depth = "standard" if item.name in self.names("standard") else "full"
        return replace(item, further_checks=further_checks.OF_A_CROSSING, depth=depth)
