"""Run a program step by step in a sandbox, and give each call with its real inputs."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from optest.observed.stream import Observed, Repeated, Seen, Unjudged, label_of
from optest.program import Arrays, Program, Step, names_in
from optest.programs.right_results import NoResult, call_of_step
from optest.programs.running import Bench
from optest.runtime.state import seed_paddle
from optest.runtime.steps import attributes_of
from optest.sandbox import Died, Move, Sandbox


@dataclass(frozen=True)
class Stuck:
    """A step that has no result, so that the program cannot go on."""

    index: int
    why: str
    has_crashed: bool = False


def right_outputs(program: Program, bench: Bench) -> Arrays | Stuck:
    def work(_: None, move: Move) -> Arrays | Stuck:
        seed_paddle(0)
        alive, index = dict(program.tensors), 0
        try:
            for index, _step in enumerate(program.walk(bench.evaluate, alive)):
                move(b"%d" % index)
        except NoResult as why:
            return Stuck(index, str(why))
        return {name: alive[name] for name in program.outputs.values()}

    with closing(Sandbox(work)) as sandbox:
        try:
            return sandbox.run(None, bench.seconds)
        except Died as death:
            return Stuck(int(death.position or 0), str(death), has_crashed=True)


def calls_of(program: Program, bench: Bench, indices: range) -> Iterator[tuple[Step, Seen]]:
    """Those of the steps with these indices. The key of a call is its label.

    The program runs only as fast as the calls are taken, so their tensors do not pile up.
    """
    stream = _seen(program, bench, indices)  # only the sandbox's copy of it ever starts
    with closing(Sandbox[None, Seen](lambda *_: next(stream))) as sandbox:
        failure = ""
        for step in map(program.steps.__getitem__, indices):
            try:
                seen = None if failure else sandbox.run(None, bench.seconds)
            except (Died, NoResult) as why:  # a kernel that reads stray memory may fail only now
                seen, failure = None, f"an earlier operator has failed in this run: {why}"
            yield step, seen or Unjudged(step.op, failure, step.where)


def _seen(program: Program, bench: Bench, indices: range) -> Iterator[Seen]:
    seed_paddle(0)
    alive, labels = dict(program.tensors), set()
    for step in islice(program.walk(bench.evaluate, alive), indices.start, indices.stop):
        if step.opaque:
            yield Unjudged(step.op, step.opaque, step.where)
            continue
        seen = _observed(program, step, step.filled_in(alive))
        label = label_of(seen)
        yield Repeated(label, step.where) if label in labels else replace(seen, key=label)
        labels.add(label)


def _observed(program: Program, step: Step, arguments: dict[str, Any]) -> Observed:
    """It also gets the further checks that make the call as the program does."""
    is_wanted = {
        "check_constant_weights": not program.weights.isdisjoint(step.operands[1:]),
        "check_tensor_attrs": any(names_in([step.arguments[n] for n in attributes_of(step)])),
    }
    checks = tuple(filter(is_wanted.get, is_wanted))
    return Observed(call_of_step(step, arguments), step.where, checks=checks)
