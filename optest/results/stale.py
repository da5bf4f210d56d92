"""Which entries of the lists no longer hold. Each is judged only if the run covered it."""

from collections.abc import Iterator, Sequence

from optest.defects import NO_CHECK_LIST, WHITE_LIST, Lists
from optest.defects.conditions import holds, unknown_names
from optest.defects.entries import Origin, Stale, as_tuple
from optest.defects.known import Defect, Rule
from optest.defects.selectors import Selector
from optest.defects.waivers import Waiver
from optest.engine.paths import in_table_order
from optest.errors import quoted
from optest.grouping import grouped
from optest.inventory import Platform
from optest.records import COMPARED, DOUBLE, Record, witness_in
from optest.results.results import Results
from optest.results.rules import Need, exemptions, gradient_gaps

# A wrong kernel may get a few elements right by chance, but not one that sums up many.
TINY = "inputs.size < 8"
TINY_OUTPUT = f"outputs.size < 8 and ({TINY} or 'float' not in out.dtype)"


def stale_entries(results: Results, lists: Lists) -> list[Stale]:
    own = [rule for rule in lists.rules if not rule.origin.inherited]
    return [
        *_unmatched_lines(lists, results),
        *(part for rule in own for part in _unmatched_parts(rule, results)),
        *passing_failures(lists, results),
        *_needless_waivers(lists, results),
    ]


def passing_failures(lists: Lists, results: Results) -> list[Stale]:
    """What now passes of the user's own rules. Those of lower layers are not theirs to edit."""
    own = [rule for rule in lists.rules if not rule.origin.inherited]
    mistakes = [*_misspelt_names(own, results), *_idle_witnesses(own, results)]
    return mistakes + [part for _, part in passing(own, results)]


def _misspelt_names(rules: Sequence[Rule], results: Results) -> Iterator[Stale]:
    """An unknown name is None, so a condition with one may hold for every call."""
    for rule in (
        r for r in rules if r.when and not r.calls and all(op in results.by_op for op in r.ops)
    ):
        records = [record for op in rule.ops for record in results.by_op[op] if record.call]
        names = unknown_names(rule.when or "", records) if records else []
        if names and _applies(rule, results) and all(map(results.covers_op, rule.ops)):
            yield Stale(rule.origin, f"has {names[0]!r} in its `when`, and no call has that name")


def _idle_witnesses(rules: Sequence[Rule], results: Results) -> Iterator[Stale]:
    """Such a witness could never tell of a fix, and such a neighbour never of a regression."""
    tests = {witness_in(test): test for test in results.test_ids}
    for defect, its in grouped(rules, lambda rule: rule.defect).items():
        is_covered = results.has_every_test and any(_applies(rule, results) for rule in its)
        for witness in defect.witnesses + defect.neighbours:
            records = results.by_test.get(tests.get(witness.label, ""), [])
            if witness.label not in tests:
                why = "which is for no sweep of its operators" * is_covered
            elif witness in defect.witnesses:
                why = "which meets none of its rules" * _only_passes(records, its)
            else:
                why = "which meets it" * _only_meets(records, its)
            kind = "witness" if witness in defect.witnesses else "neighbour"
            if why:
                yield Stale(defect.origin, f"has the {kind} {quoted(witness.text)}, {why}")


def _only_passes(records: Sequence[Record], rules: Sequence[Rule]) -> bool:
    pairs = ((rule, record) for rule in rules for record in records)
    return {each.status for each in records} & {*COMPARED} == {"passed"} and not any(
        rule.is_about(record) and rule.is_met_by(record) for rule, record in pairs
    )


def _only_meets(records: Sequence[Record], rules: Sequence[Rule]) -> bool:
    """It may lie beside one rule, and meet another that is for another Paddle."""
    met = [each for each in records if rules[0].defect.name in each.defects]
    pairs = ((rule, record) for rule in rules for record in met if rule.is_about(record))
    has_passed = any(each.status == "passed" for each in records)
    return bool(met) and not has_passed and all(r.is_met_by(each) for r, each in pairs)


def passing(rules: Sequence[Rule], results: Results) -> Iterator[tuple[Defect, Stale]]:
    """What these rules say will fail, and has passed."""
    here = [rule for rule in rules if any(op in results.by_op for op in rule.ops)]
    for defect, its in grouped(here, lambda rule: rule.defect).items():
        applying = [rule for rule in its if not rule.varies and _applies(rule, results)]
        parts = [part for rule in applying for part in _passing_parts(rule, results)]
        parts += (
            _passing_witnesses(defect, applying, results) if not any(p.key for p in parts) else ()
        )
        for part in parts:
            yield defect, part


def _passing_parts(rule: Rule, results: Results) -> list[Stale]:
    """The rule's operators whose checks now pass. If there is none, its tests, paths or calls."""
    if rule.sometimes and rule.defect.witness:
        return []  # with another seed, no call but the witness may fail
    selected = _selected(rule, results)
    covered_ops = [op for op in rule.ops if _has_run(rule, op, results)]

    def if_passing(records: list[Record], name: str, key: str = "", value: str = "") -> list[Stale]:
        where = _where_it_passes([rule], records, results)
        message = f"({name}) now passes {where}: remove it, or narrow it"
        return [Stale(rule.origin, message, key, value)] if where else []

    ops, tests, paths, pairs = [], [], [], []
    has_all_ops = covered_ops == rule.ops
    for op in covered_ops:
        ops += if_passing(_of_op(op, selected), op, "op", op)
    for test in as_tuple(rule.test):
        if has_all_ops or results.covers_tests(Selector.parse(test)):
            tests += if_passing(_of_test(test, selected), test, "test", test)
    for path in as_tuple(rule.paths):
        on_path = [record for record in selected if record.path == path]
        if has_all_ops:
            paths += if_passing(on_path, ", ".join(rule.ops), "paths", path)
        for op in covered_ops:
            pairs += if_passing(_of_op(op, on_path), op)
    return ops or tests or paths or pairs or _passing_call(rule, selected, results)


def _passing_call(rule: Rule, selected: Sequence[Record], results: Results) -> list[Stale]:
    """Without `sometimes`, a rule says that every call which it selects goes wrong."""
    own = {each.label for each in rule.defect.witnesses}  # their passes have another message
    judged = (each for each in selected if not rule.sometimes and witness_in(each.test) not in own)
    calls = grouped(judged, lambda each: (each.test, each.call))
    for (test, _), records in calls.items():
        if where := _where_it_passes([rule], records, results):
            advice = "narrow its `when`, or say `sometimes = true`"
            return [Stale(rule.origin, f"selects {test}, which passes {where}: {advice}")]
    return []


def _passing_witnesses(defect: Defect, rules: Sequence[Rule], results: Results) -> Iterator[Stale]:
    ops = {op for rule in rules for op in rule.ops}
    witnessed = [r for op in ops for r in results.by_op.get(op, ()) if r.edge == "witness"]
    for label, _ in defect.witnesses:
        its = [each for each in witnessed if witness_in(each.test) == label]
        selected = [r for r in its if any(rule.selects(r, results.run.platform) for rule in rules)]
        is_met = any(each.fails_as_listed or each.varies for each in its)
        if not is_met and (where := _where_it_passes(rules, selected, results)):
            message = f"({defect.name}) has a witness that now passes {where}: {its[0].test}"
            yield Stale(defect.origin, f"{message}. If it is fixed, end its `paddle` range")


def _where_it_passes(rules: Sequence[Rule], records: Sequence[Record], results: Results) -> str:
    """Empty if one of the checks fails, or if none has passed in a way that shows anything."""
    listed = (record for record in records if record.fails_as_listed)
    is_met = any(rule.symptom.shows_in(record) for record in listed for rule in rules)
    if is_met or any(record.is_failure for record in records):
        return ""
    paths = in_table_order(each.path for each in records if _has_passed(each, rules))
    return f"on {', '.join(paths)} with Paddle {results.run.paddle}" if paths else ""


def _has_passed(record: Record, rules: Sequence[Rule]) -> bool:
    if record.edge == "witness":  # its values are fixed. One with no right answer can only survive
        has_survived = record.status == "unchecked" and all(r.symptom.may_crash for r in rules)
        return record.status == "passed" or has_survived
    is_of_values = any("values" in as_tuple(r.symptom.kind) for r in rules if not r.sometimes)
    tiny = TINY if record.check.startswith("grad") else TINY_OUTPUT
    return record.status == "passed" and not (is_of_values and holds(tiny, record))


def idle_no_check_lines(lists: Lists, results: Results | None = None) -> Iterator[str]:
    """A warning for each entry of the no-check list that is not on the white list."""
    if (white := lists.white) is None:
        return
    for number, selector in lists.no_check.by_line.items():
        if results:
            checks = {(r.test, (r.op, r.kernel)) for r in results.records_of(selector)}
        else:  # without a run, an operator cannot be traced to a module on the white list
            checks = {(selector.as_test_id(), (selector.name, ""))}
        if checks and not any(white.has(test, ops) for test, ops in checks):
            yield f"{NO_CHECK_LIST}:{number}: {selector} has no effect: it is not on {WHITE_LIST}"


def _unmatched_lines(lists: Lists, results: Results) -> Iterator[Stale]:
    if not results.has_every_test:
        return
    for file, number, selector in lists.text_lines():
        is_tested = selector.name in results.by_op or selector.name in results.unchecked_ops
        if not (results.tests_of(selector) or (selector.may_be_op and is_tested)):
            yield Stale(Origin(file, number), f"{selector} matches no operator and no test")


def _unmatched_parts(rule: Rule, results: Results) -> Iterator[Stale]:
    """The rule's operators and tests that select no check."""
    if not (results.has_every_test and _applies(rule, results)):
        return
    selected = _selected(rule, results)
    if not selected and not results.unchecked_ops.isdisjoint(rule.ops):
        return  # its tests were skipped, or ended early
    # A defect is a fact about Paddle, even where the suite makes no call that meets it.
    is_a_fact = rule.defect.witness or (rule.when and results.run.depth != "full")
    for op in rule.ops:
        is_used = op in results.by_op if is_a_fact else _of_op(op, selected)
        if not is_used and op not in results.unchecked_ops:
            yield Stale(rule.origin, f"({op}) matches no check", "op", op)
    if not selected:
        return  # its operators say it all
    for test in as_tuple(rule.test):
        if not _of_test(test, selected) and results.covers_tests(Selector.parse(test)):
            yield Stale(rule.origin, f"({test}) matches no check", "test", test)


def _needless_waivers(lists: Lists, results: Results) -> Iterator[Stale]:
    if not results.has_paths():
        return
    needs = exemptions(results.records)
    for as_written in (False, True):
        for rule, records in gradient_gaps(results, as_written):
            needs += (Need(rule, record) for record in records)
    for waiver in lists.waivers or ():
        if waiver.origin.is_own and waiver.is_for_place(results.run.place):
            used = [record for rule, record in needs if waiver.covers(rule, record)]
            yield from _needless_parts(waiver, used, results)


def _needless_parts(waiver: Waiver, used: list[Record], results: Results) -> Iterator[Stale]:
    """The tests and operators that the waiver can do without. It has covered the `used` records."""
    for test in as_tuple(waiver.test):
        if results.has_every_test and used and not results.tests_of(Selector.parse(test)):
            yield Stale(waiver.origin, f"({test}) matches no test", "test", test)
    for op in waiver.ops:
        if op in results.unchecked_ops or _of_op(op, used):
            continue
        ran = [record for record in results.by_op.get(op, ()) if waiver.is_about(record)]
        passed = [record for record in ran if record.status == "passed"]
        if waiver.rule == "float64_grad":  # a place with no such kernel says nothing about it
            passed = [each for each in passed if each.check == "grad" and each.dtype in DOUBLE]
        if not ran and results.has_every_test:
            yield Stale(waiver.origin, f"({op}) matches no check", "op", op)
        elif passed and results.covers_op(op):
            yield Stale(waiver.origin, f"({op}) no longer needs {waiver.rule}", "op", op)


def _applies(rule: Rule, results: Results) -> bool:
    """Whether every shard had the rule's place, platform, depth and paths."""
    return results.has_paths(as_tuple(rule.paths)) and all(
        rule.is_for_place(run.place)
        and rule.is_for_platform(run.platform)
        and not (rule.abilities and run.cpu is None)
        and rule.depth in ("", run.depth)
        for run in (shard.run for shard in results.shards)
    )


def _has_run(rule: Rule, op: str, results: Results) -> bool:
    """Whether all the tests of the operator that the rule may select have run."""
    tests = [Selector.parse(test) for test in as_tuple(rule.test)]
    ran_all = results.covers_op(op) and op not in results.unchecked_ops
    return ran_all or (bool(tests) and all(map(results.covers_tests, tests)))


def _selected(rule: Rule, results: Results) -> list[Record]:
    records = [record for op in rule.ops for record in results.by_op.get(op, ())]
    # Where a test checks only the gradient, that alone shows the rule at work.
    if rule.symptom.may_crash:
        records += [r.replace(check="output") for r in records if r.blocked and r.check == "grad"]
    any_processor = Platform(results.run.paddle, None)
    return [record for record in records if rule.selects(record, any_processor)]


def _of_op(op: str, records: Sequence[Record]) -> list[Record]:
    return [record for record in records if op in record.op_names]


def _of_test(test: str, records: Sequence[Record]) -> list[Record]:
    return [record for record in records if Selector.parse(test).selects(record.test)]
