"""Ask Paddle each question about a call once, for all the paths and variants of a case."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar

from optest.case import Case

Answer = TypeVar("Answer")
Options = ParamSpec("Options")

_runs: list[dict[Hashable, tuple[Case, Any]]] = []


@contextmanager
def remembering() -> Iterator[None]:
    """One run of the engine. Nothing is remembered outside it."""
    _runs.append({})
    try:
        yield
    finally:
        _runs.pop()


def once_per_run(
    question: Callable[Concatenate[Case, Options], Answer],
) -> Callable[Concatenate[Case, Options], Answer]:
    """For a question whose answer does not depend on the tensors' values, shapes or dtypes."""

    @wraps(question)
    def ask(case: Case, /, *arguments: Options.args, **keywords: Options.kwargs) -> Answer:
        # Variants share these parts. An answer is kept with its case, so no id is used again.
        parts = map(id, (case.attrs, case.inputs.members, case.outputs.members, case.api))
        call = (case.op_type, case.place, case.tensor_attr, case.in_place, *parts)
        key, answers = (question, call, arguments, *keywords.items()), _runs[-1] if _runs else {}
        if key not in answers:
            answers[key] = case, question(case, *arguments, **keywords)
        return answers[key][1]  # type: ignore[no-any-return]

    return ask
