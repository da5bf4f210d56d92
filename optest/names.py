"""The ways in which one name may be written."""

import re


def loose(name: str) -> str:
    """`SeqLen` and `seq_len` are one name."""
    return name.replace("_", "").lower()


def snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower()


def bare_name(name: str) -> str:
    """By which an operator is looked up: `tanh` for `paddle.tanh_`."""
    return name.rpartition(".")[2].strip("_")


def split_names(text: str) -> list[str]:
    """A user may part them with commas or with spaces."""
    return text.replace(",", " ").split()
