"""Ask Paddle each question once, and build each program once, for all the paths of a case."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, TypeVar, cast

from optest.case import Case

Question = TypeVar("Question", bound=Callable[..., Any])  # its first argument is a case

_runs: list[dict[Hashable, tuple[Case, Any]]] = []


@contextmanager
def remembering() -> Iterator[None]:
    """One run of the engine. Nothing is remembered outside it."""
    _runs.append({})
    try:
        yield
    finally:
        _runs.pop()


def once_per(key_of: Callable[[Case], Hashable]) -> Callable[[Question], Question]:
    """Cases that have the same key get the same answer."""

    def decorate(question: Question) -> Question:
        @wraps(question)
        def ask(case: Case, *arguments: Any, **keywords: Any) -> Any:
            key = question, key_of(case), arguments, *keywords.values()
            answers = _runs[-1] if _runs else {}
            if (known := answers.get(key)) is None:
                # The answer is kept with its case, so no id in a key is used again.
                known = answers[key] = case, question(case, *arguments, **keywords)
            return known[1]

        return cast(Question, ask)

    return decorate


def call(case: Case) -> Hashable:
    """The same for the variants of a case that call the same function with the same inputs."""
    parts = id(case.attrs), id(case.inputs), id(case.outputs), id(case.api)
    ways = case.tensor_attr, case.as_a_list, case.is_public, case.into_out, case.in_place
    return case.op_type, case.place, ways, parts
