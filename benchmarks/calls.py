"""How many of the suite's own samples the registry accepts, when they come as modern calls.

Usage: python benchmarks/calls.py [OP ...]
"""

import sys
from collections import Counter
from dataclasses import replace
from functools import partial

from optest import Call, NotAccepted, Registry
from optest.engine.compare import compare
from optest.engine.tolerance import OutputTolerance
from optest.runtime.binding.operator_call import modern_call
from optest.runtime.state import eager_mode, preserved
from optest.runtime.tensors import to_eager
from optest.spec.specification import Specification
from optest.spec.specified_call import SpecifiedCall


def outcome(registry: Registry, spec: Specification, sample: object) -> str:
    item = spec.item("sample", sample)
    attrs = spec.rules.attrs(sample, item.dtype)
    case = SpecifiedCall(spec, spec.inputs_of(item), attrs, item.dtype, since=sample.since).case
    bound = modern_call(case, pir=False)
    if isinstance(bound, str) or any(each.lod for each in case.inputs.values.values()):
        return "no modern call"
    with preserved(), eager_mode("cpu"):
        tensors = {name: to_eager(each, "cpu") for name, each in case.inputs.values.items()}
        name = bound.function.__name__.lstrip("_")
        call = replace(bound, function=partial(Call.of_c_ops, name)).make(case, tensors)
    try:
        found = registry.match(call).case.outputs.values
    except NotAccepted as why:
        return f"not accepted: {why}"
    for name in found.keys() & case.outputs.values.keys():
        allowed = OutputTolerance().allowed
        if problems := compare(name, found[name], case.outputs.values[name], allowed, True):
            return f"another result: {problems[0]}"
    return "accepted"


if __name__ == "__main__":
    registry, counts = Registry(), Counter()
    for spec in (each.spec for each in registry.entries(*sys.argv[1:]) if each.spec.op_type):
        for number, sample in enumerate(spec.samples):
            found = outcome(registry, spec, sample)
            counts[found.partition(":")[0]] += 1
            if ":" in found:
                print(f"{spec.id}, sample {number}: {found}")
    print(dict(counts))
