"""A candidate: one input that the fuzzer tries. hypothesis makes its choices, and shrinks them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from hypothesis import strategies as st

from optest.generate import deployment, further_checks
from optest.generate.random_items import draw_item
from optest.generate.random_samples import Drawing
from optest.spec.registry import Entry
from optest.spec.specification import Item

# One further check at a time, or none. `check_views` is the one that changes the layout.
# Those of the paths that deploy are always on, since a run has asked for such a path.
IN_TURN = tuple(each for each in further_checks.ALL if each not in deployment.SWITCHES)
FURTHER_CHECKS = (*[""] * 8, "check_views", *IN_TURN)


@dataclass(frozen=True)
class Candidate:
    item: Item

    @property
    def seed(self) -> int:
        """Of its values and its cotangents."""
        return self.item.seed

    def changed(self, **fields: Any) -> "Candidate":
        return replace(self, item=replace(self.item, **fields))


def test_id(target: Entry) -> str:
    return f"{target.spec.id}::test[fuzz]"


@st.composite
def candidates(draw: st.DrawFn, target: Entry) -> Candidate:
    def choose(options: Sequence[Any], feature: str) -> int:
        return draw(st.sampled_from(range(len(options))))

    drawing = Drawing(choose, target.spec, guesses_a_batch=True)
    item = draw_item(drawing)
    further = (drawing.choice(FURTHER_CHECKS), *deployment.SWITCHES)
    return Candidate(replace(item, further_checks=further))
