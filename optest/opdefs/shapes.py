"""Guess the shapes of a new case's inputs from the names that the operator has."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

_PRODUCT = re.compile(r"(^|_)(matmul|b?mm|b?addb?mm|linear|fc)(_v2)?$|^mul$")
_ONE_NUMBER = re.compile(r"learning_?rate|beta\d_?pow")
_BY_CHANNEL = ("scale", "bias", "mean", "variance", "alpha")


@dataclass(frozen=True)
class Guess:
    """An input. `pattern` and `keywords` are what `takes` says of it, if anything."""

    shape: tuple[int, ...]
    pattern: str = ""
    keywords: str = ""


PLAIN = Guess((10, 12), "*shape")  # over the 100 elements that the gate asks of a gradient check


def guess_inputs(op_type: str, names: Sequence[str], attrs: Mapping[str, Any]) -> dict[str, Guess]:
    lower = [name.lower() for name in names]
    if _PRODUCT.search(op_type):
        known = _product(op_type, lower)
    elif attrs.keys() & {"data_format", "data_layout"}:
        known = _images(op_type, lower)
    elif index := next((name for name in lower[1:] if name in ("index", "ids", "indices")), ""):
        known = {lower[0]: Guess((10, 12), "n *rest"), index: Guess((4,), "k", 'below="n"')}
        known |= dict.fromkeys(("updates", "addvalue", "add_value"), Guess((4, 12), "k *rest"))
    else:
        known = dict.fromkeys(("mask", "condition"), Guess((10, 12), "*shape", 'dtype="bool"'))
    guesses = (
        known.get(key, Guess((1,)) if _ONE_NUMBER.fullmatch(key) else PLAIN) for key in lower
    )
    return {name: _without_clashes(attrs, each) for name, each in zip(names, guesses, strict=True)}


def _without_clashes(attrs: Mapping[str, Any], guess: Guess) -> Guess:
    """Rename each size that has the name of an attribute, as it would be that attribute."""

    def renamed(text: str) -> str:
        return re.sub(r"\w+", lambda word: word[0] + "_size" * (word[0] in attrs), text)

    below = renamed(guess.keywords) if guess.keywords.startswith("below") else guess.keywords
    return Guess(guess.shape, renamed(guess.pattern), below)


def _product(op_type: str, names: Sequence[str]) -> dict[str, Guess]:
    """Shapes for a product. Its factors are the last two inputs before a bias."""
    sizes, batch = {"b": 2, "m": 10, "k": 12, "n": 9}, "b " * op_type.startswith("b")
    factors = reversed([name for name in names if name != "bias"])
    patterns = dict(zip(factors, (f"{batch}k n", f"{batch}m k", f"{batch}m n"), strict=False))
    return {name: _of(pattern, sizes) for name, pattern in (patterns | {"bias": "n"}).items()}


def _images(op_type: str, names: Sequence[str]) -> dict[str, Guess]:
    sizes = {"n": 2, "c": 4, "o": 3, "d": 4, "h": 6, "w": 5, "kd": 2, "kh": 3, "kw": 2}
    space = ["d"] * ("3d" in op_type) + ["h", "w"]
    channels = "c o" if "transpose" in op_type else "o c"
    patterns = dict.fromkeys(_BY_CHANNEL, "o" if "filter" in names else "c")
    patterns["filter"] = " ".join([channels, *(f"k{axis}" for axis in space)])
    patterns |= dict.fromkeys(names[:1], " ".join(["n", "c", *space]))
    return {name: _of(pattern, sizes) for name, pattern in patterns.items()}


def _of(pattern: str, sizes: Mapping[str, int]) -> Guess:
    return Guess(tuple(sizes[name] for name in pattern.split()), pattern)
