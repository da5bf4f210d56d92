"""A case in the style of Paddle's tree, and a way to run it."""

from optest import compat
from optest.defects import Lists
from optest.settings import Settings
from tests.support.harness import (
    normal,
    run,
)

X = normal(4, 5)


def in_tree(test, strict=False, lists=None, **attributes):
    settings = Settings(lists or Lists(), compat=True, strict=strict)
    return run(test, settings, compat.OpTest, **attributes)


PRODUCT = {"op_type": "elementwise_mul", "inputs": {"X": X, "Y": X}, "outputs": {"Out": X * X}}
