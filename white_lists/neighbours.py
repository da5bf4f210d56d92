"""Find the neighbours that the defects still lack: `neighbours.py RESULTS [OP...]`.

Each term of a condition is a border of its rule. A neighbour is a call that breaks this one term,
and passes. RESULTS, a run at the standard depth, says which borders have such a call already.
For the others, this prints a line `NAME: CALL` to add to the record, or the failure that it met.
"""

import ast
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path

import hypothesis
import numpy as np
from msgspec import structs

from optest.defects import read_lists, rules_naming
from optest.defects.conditions import holds
from optest.defects.entries import as_tuple
from optest.defects.known import Rule
from optest.engine.paths import path_names
from optest.engine.plan import Plan
from optest.engine.sandboxed import SandboxedChecks
from optest.errors import CaseError
from optest.fuzz.candidates import candidates
from optest.generate import further_checks, witness
from optest.generate.expansion import Expansion
from optest.generate.running import check_item, why_undefined
from optest.generate.shrinking import shrink
from optest.generate.witness_items import as_a_witness
from optest.inventory import Platform
from optest.records import ONLY, Record
from optest.results.reading import read_results
from optest.runtime.summarizing import summarize
from optest.settings import Settings
from optest.spec.drawing import CannotDraw
from optest.spec.patterns import Misfit
from optest.spec.registry import Entry, Registry
from optest.spec.samples import Sample, attrs_of, tensors_of, with_arguments, with_tensors
from optest.spec.specification import Item, Specification
from optest.spec.specified_call import SpecifiedCall

DRAWS = 60  # random calls around each witness
TRIES = 3  # runs for one border
SHORT = 130  # characters. A longer call is shrunk
NO_CALL = (CaseError, CannotDraw, Misfit, ValueError, IndexError, KeyError, TypeError)


@dataclass(frozen=True)
class Border:
    rule: Rule
    term: str
    wider: Rule  # without that term

    def has_beside_it(self, record: Record, platform: Platform) -> bool:
        """Whether that term alone keeps the rule from selecting the check."""
        return self.wider.selects(record, platform) and not holds(self.term, record)


def borders_of(rule: Rule) -> Iterator[Border]:
    tree = ast.parse(rule.when or "", mode="eval").body
    is_conjunction = isinstance(tree, ast.BoolOp) and isinstance(tree.op, ast.And)
    terms = [f"({ast.unparse(each)})" for each in (tree.values if is_conjunction else [tree])]
    checks = as_tuple(rule.check)
    # Beside an invalid call that crashes lies a valid one, which could crash in the same way.
    checks += ("output",) * ("refusal" in checks and rule.symptom.may_crash)
    for at, term in enumerate(terms):
        rest = " and ".join(terms[:at] + terms[at + 1 :]) or None
        yield Border(rule, term, structs.replace(rule, when=rest, check=checks))


class Search:
    """In one sweep. `like` is a record of its operator."""

    def __init__(self, entry: Entry, like: Record, settings: Settings, platform: Platform) -> None:
        self.entry, self.spec, self.like, self.platform = entry, entry.spec, like, platform
        self.settings, self.pools = settings, {}
        self.sandbox = SandboxedChecks(partial(_run, entry.spec, settings))

    def tries(self, border: Border) -> Iterator[tuple[str, list[Record]]]:
        """A few calls at the border, each with its records."""
        rules = rules_naming(self.like.op_names, self.settings.lists.rules_of(border.rule.defect))
        found = (item for item in self._calls_near(border.rule) if self._may_do(border, item))
        for item in islice(found, TRIES):
            with suppress(*NO_CALL):
                text = self._written(border, item)
                yield text, self.sandbox.run((text, rules), 10).records

    def _written(self, border: Border, item: Item) -> str:
        if len(witness.written(self.spec, item)) > SHORT:
            item = shrink(self.spec, item, partial(self._may_do, border))
        return witness.written(self.spec, item)

    def _calls_near(self, rule: Rule) -> Iterator[Item]:
        """The smallest changes of a witness come first."""
        texts = [
            w.text for w in rule.defect.witnesses if witness.sweep_in(w.text) == self.entry.name
        ]
        for text in [*texts, ""]:
            if text not in self.pools:
                self.pools[text] = []
                with suppress(*NO_CALL):
                    for item in _around(self.entry, text and witness.read(self.spec, text)):
                        self.pools[text].append(item)
            yield from self.pools[text]

    def _may_do(self, border: Border, item: Item) -> bool:
        """As far as one can tell with no run."""
        rule, is_valid = border.wider, item.aim != "refusal"
        checks = [each for each in as_tuple(rule.check) if (each != "refusal") == is_valid]
        if not checks or not (call := _summary(self.spec, item)):
            return False
        if item.aim == "output" and all(each.startswith("grad") for each in checks):
            return False
        only = [f"{ONLY}{slot}" for slot in tensors_of(item.sample)] * (
            "frozen" in border.rule.when
        )
        record = self.like.replace(
            call=call, check=checks[0], path=(*as_tuple(rule.paths), "")[0], dtype=item.dtype.name
        )
        variants = ["", *only] if rule.variant is None else as_tuple(rule.variant)
        return any(
            border.has_beside_it(each, self.platform)
            and not self.settings.lists.rules_selecting(each, self.platform)
            for each in (record.replace(variant=variant) for variant in variants)
        )


def _around(entry: Entry, start: Item | str) -> Iterator[Item]:
    """Changes of that call, or else of the sweep's samples."""
    spec = entry.spec
    if isinstance(start, Item):
        arrays = {s: a.shape for s, a in tensors_of(start.sample).items() if _is_float(a)}
        drawn = replace(with_tensors(start.sample, arrays), _is_prepared=False)
        for sample in (start.sample, drawn):
            yield from (replace(start, sample=each) for each in _with_one_change(spec, sample))
            yield from (replace(start, sample=sample, dtype=np.dtype(each)) for each in spec.dtypes)
        if start.aim == "refusal":
            return
        spec = replace(spec, samples=[drawn, *spec.samples])
    for item in Expansion(spec).to("full").values():
        if item.edge not in ("long", "limits") and item.aim not in ("integer gradient", "probe"):
            yield item
    yield from _random_items(replace(entry, spec=spec))


def _is_float(tensor: object) -> bool:
    return isinstance(tensor, np.ndarray) and tensor.dtype.kind in "fc"


def _with_one_change(spec: Specification, sample: Sample) -> Iterator[Sample]:
    """Only values that a sample has, since nothing says that Paddle takes others."""
    yield sample
    for other in spec.samples:
        for name, value in attrs_of(other).items():
            yield with_arguments(sample, {name: value})
    for name in attrs_of(sample):
        if any(name not in each.arguments for each in spec.samples):
            yield replace(
                sample, arguments={n: v for n, v in sample.arguments.items() if n != name}
            )


def _random_items(entry: Entry) -> list[Item]:
    items = []

    @hypothesis.settings(
        max_examples=DRAWS,
        derandomize=True,
        deadline=None,
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(candidates(entry))
    def draw(candidate):
        items.append(replace(candidate.item, further_checks=further_checks.ALL))

    if entry.spec.edges:
        draw()
    return items


_summaries: dict[int, tuple[Item, str]] = {}  # the item is kept, so that its id stays its own


def _summary(spec: Specification, item: Item) -> str:
    """Empty if the item is no call that can be judged."""
    if id(item) not in _summaries:
        _summaries[id(item)] = item, ""
        with suppress(*NO_CALL):
            is_valid, attrs = item.aim != "refusal", spec.rules.attrs(item.sample, item.dtype)
            call = SpecifiedCall(spec, spec.inputs_of(item), attrs, item.dtype)
            if not why_undefined(spec, item) and (is_valid or _is_refused(spec, item)):
                case = call.case if is_valid else call.case_stating()
                _summaries[id(item)] = item, summarize(case, (), is_valid).as_text()
    return _summaries[id(item)][1]


def _is_refused(spec: Specification, item: Item) -> bool:
    return getattr(spec.try_reference(item), "is_invalid", False)


def _run(spec, settings, task, crashes, announce) -> list[Record]:
    text, rules = task
    item = as_a_witness(witness.read(spec, text), "neighbour", rules)
    plan = Plan(settings=settings, test=f"{spec.id}::test[{item.name}]", crashes=crashes)
    return list(check_item(spec, item, plan, announce))


def has_passed(border: Border, records: Sequence[Record], platform: Platform) -> bool:
    return any(r.status == "passed" and border.has_beside_it(r, platform) for r in records)


def _print_a_neighbour(search: Search, border: Border) -> list[Record]:
    for text, records in search.tries(border):
        has_a_twin = sum(each.name == search.entry.name for each in Registry().entries()) > 1
        module = f"{search.entry.module.__name__.rpartition('.')[2]}." * has_a_twin
        line = f"{border.rule.defect.name}: {module}{text}"
        if failure := next((each for each in records if each.is_failure), None):
            print(f"{line} FAILS {failure.check} on {failure.path}: {failure.reason!r:.200}")
        elif has_passed(border, records, search.platform):
            print(line, flush=True)
            return records
    return []


def main(path: str, *ops: str) -> None:
    results, registry = read_results([Path(path)]), Registry()
    platform, lists = results.run.platform, read_lists(Path(__file__).parent)
    settings = Settings(lists=lists, paths=path_names(), pir="all")
    rules = [r for r in lists.rules if r.when and r.is_for_platform(platform)]
    total = lacking = 0
    for op in ops or sorted({r.op for r in results.records}):
        records = [each for each in results.by_op[op] if each.depth == "standard"]
        its = (rule for rule in rules if not records[0].op_names.isdisjoint(rule.ops))
        borders = [b for rule in its if not rule.defect.is_limitation for b in borders_of(rule)]
        total += len(borders)
        for entry in (each for each in registry.entries(op) if each.spec.operator == op):
            search = Search(entry, records[0], settings, platform)
            with closing(search.sandbox):
                for border in (b for b in borders if not has_passed(b, records, platform)):
                    records += _print_a_neighbour(search, border)
        _summaries.clear()
        lacking += sum(not has_passed(border, records, platform) for border in borders)
    print(f"{total - lacking} of {total} borders have a neighbour.")


if __name__ == "__main__":
    main(*sys.argv[1:])
