"""How many calls the registry accepts when they come as modern calls, and how many it agrees with.

python benchmarks/calls.py [OP ...]                           the suite's own samples
python benchmarks/calls.py [OP ...] --recorded DIR [--aside]  what corpus_calls.py has recorded

A fifth of the recorded files is kept aside, by a hash of the name. `--aside` asks for that fifth.
"""

import argparse
import pickle
import zlib
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np

from optest import Call, NotAccepted, Registry
from optest.case import Case
from optest.dtypes import as_double, coarsest, is_inexact
from optest.runtime.binding.operator_call import modern_call
from optest.runtime.state import eager_mode, preserved
from optest.runtime.tensors import to_eager
from optest.spec.specified_call import SpecifiedCall

# Paddle's tests work out what they expect in the operator's own precision, or in a lower one.
TOLERANCES = {"bfloat16": 3e-2, "float16": 1e-2}
DEFAULT_TOLERANCE = 1e-4


def samples(registry: Registry, operators: list[str]) -> Iterator[tuple[str, Case]]:
    for spec in (each.spec for each in registry.entries(*operators) if each.spec.op_type):
        for number, sample in enumerate(spec.samples):
            item = spec.item("sample", sample)
            inputs, attrs = spec.inputs_of(item), spec.rules.attrs(sample, item.dtype)
            call = SpecifiedCall(spec, inputs, attrs, item.dtype, since=sample.since)
            yield f"{spec.id}, sample {number}", call.case


def recorded(folder: Path, operators: list[str], aside: bool) -> Iterator[tuple[str, Case]]:
    for path in sorted(folder.glob("*.pickle")):
        if (zlib.crc32(path.stem.encode()) % 5 == 0) != aside:
            continue
        seen = set()
        with path.open("rb") as file, suppress(EOFError):
            while True:
                test, case = pickle.load(file)
                shapes = [(n, v.array.shape, v.array.dtype) for n, v in case.inputs.values.items()]
                key = repr((test, case.attrs, shapes))
                if key not in seen and (not operators or case.op_type in operators):
                    seen.add(key)
                    yield f"{path.stem}::{test}", case


def as_a_call(case: Case) -> Call | None:
    """None if `_C_ops` has no function for it. No such function takes sequences of a LoD."""
    bound = modern_call(case, pir=False)
    if isinstance(bound, str) or any(each.lod for each in case.inputs.values.values()):
        return None
    with preserved(), eager_mode("cpu"):
        tensors = {name: to_eager(each, "cpu") for name, each in case.inputs.values.items()}
        name = bound.function.__name__.lstrip("_")
        return replace(bound, function=partial(Call.of_c_ops, name)).make(case, tensors)


def differences(ours: Case, theirs: Case) -> Iterator[str]:
    """By slot, since the two name the tensors differently. One number may have any shape."""
    precision = coarsest([each.array.dtype for each in theirs.inputs.values.values()]).name
    for slot in sorted(ours.outputs.members.keys() & theirs.outputs.members.keys()):
        names = zip(ours.outputs.names_in(slot), theirs.outputs.names_in(slot), strict=False)
        for own, name in (pair for pair in names if pair[1] not in theirs.unchecked):
            got, expected = ours.outputs.values[own].array, theirs.outputs.values[name].array
            if got.shape != expected.shape and (got.size, expected.size) != (1, 1):
                yield f"{slot} has the shape {got.shape}, and not {expected.shape}"
                continue
            tolerance = max(
                TOLERANCES.get(n, DEFAULT_TOLERANCE) for n in (precision, got.dtype.name)
            )
            tolerance *= is_inexact(got.dtype)
            got, expected = as_double(got).ravel(), as_double(expected).ravel()
            scale = np.abs(expected[np.isfinite(expected)]).max(initial=0)
            wrong = ~np.isclose(got, expected, tolerance, tolerance * scale, equal_nan=True)
            if wrong.any():
                first = f"{got[wrong][0]:.6g} and not {expected[wrong][0]:.6g}"
                yield f"{slot} differs in {wrong.sum()} of {wrong.size} elements, such as {first}"


def outcome(registry: Registry, case: Case) -> str:
    if not registry.find(case.op_type):
        return "no sweep"
    if (call := as_a_call(case)) is None:
        return "no modern call"
    try:
        found = registry.match(call)
    except NotAccepted as why:
        return f"not accepted: {' | '.join(str(why).splitlines())}"
    if found.spec.judge_outputs:
        return "accepted, with no unique result"
    for difference in differences(found.case, case):
        return f"another result: {difference}"
    return "agrees" if case.checked_outputs else "accepted, with nothing expected"


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("operators", nargs="*")
    parser.add_argument("--recorded", type=Path)
    parser.add_argument("--aside", action="store_true")
    args, registry, counts = parser.parse_args(), Registry(), Counter()
    cases = samples(registry, args.operators)
    if args.recorded:
        cases = recorded(args.recorded, args.operators, args.aside)
    for source, case in cases:
        found = outcome(registry, case)
        counts[found.partition(":")[0]] += 1
        if ":" in found:
            print(f"{source}: {found}")
    print(dict(counts))


if __name__ == "__main__":
    main()
