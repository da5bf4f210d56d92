"""A rule says which calls go wrong, in words that are data."""

import numpy as np
import pytest

from optest.defects import KNOWN_FAILURES, Lists, read_lists
from optest.defects.conditions import holds
from optest.defects.known import as_listed
from optest.defects.triggers import separating
from optest.errors import BadFile
from optest.records import Problem
from optest.results.reading import read_results
from optest.settings import Settings
from tests.support.failures import call_of, doubled, failing, nans, rule, wrong
from tests.support.harness import grad_of, normal, output_of, plant_in_output, tanh_case
from tests.support.runs import check, sound

X = np.array([[0.5, -0.0, np.nan], [-80.0, 0.5, np.inf]])
INPUTS = {"X": X, "SeqLen": np.array([3, -100]), "Parts": [np.zeros((0, 2)), np.float32([0.1])]}
ATTRS = {"axis": -1, "perm": [1, 0], "mode": "same", "ignore": -100, "p": np.inf, "edge": 0.1}
RECORD = check(call=call_of(INPUTS, ATTRS, outputs={"Out": np.zeros(())}))


@pytest.mark.parametrize(
    ("true", "false"),
    [
        ("x.shape == [2, 3] == (2, 3)", "x.shape == [3, 2]"),
        ("X.ndim == 2 and x.size == 6", "x.ndim == 1"),
        ("seq_len.dtype == 'int64'", "seq_len.dtype == 'int32'"),
        ("nan in x and inf in x", "-inf in x"),
        ("not x.finite", "not seq_len.finite"),
        ("x.min == -80 and x.max == 0.5", "x.max > 1"),
        ("x.smallest == 0.5 and x.largest == 80", "parts[0].largest >= 0"),
        ("0 in x and x.negative_zero", "0 in seq_len"),
        ("x.ties", "seq_len.ties"),
        ("ignore in seq_len", "ignore in x"),
        ("edge in parts[1]", "edge in x"),
        ("inputs.empty and parts.empty and len(parts) == 2", "x.empty or out.empty"),
        ("any(t.ndim == 1 for t in inputs)", "all(t.ndim == 1 for t in inputs)"),
        ("out.ndim == 0", "outputs.size > 1"),
        ("bias is None", "x is None"),
        ("axes(x, axis) == [1] and sizes(x, perm) == [3, 2]", "0 in axes(x, axis)"),
        ("min(axis) < 0 == min(perm)", "max(axis) > 0"),
        ("mode == 'same' and p == inf", "mode != 'same'"),
        ("prod(x.shape) == 2 * 3 < 2**53", "distinct(perm) < len(perm)"),
        ("x is inputs[0]", "x is seq_len"),
    ],
)
def test_words(true, false):
    assert (holds(true, RECORD), holds(false, RECORD)) == (True, False)


@pytest.mark.parametrize(
    "condition",
    [
        "bias.ndim == 0",
        "x.shape[7] == 1",
        "1 / 0 > 0",
        "-2 not in x",
        "x != 0",
        "prod(prod([9**340, 9**340]) for a in perm) > 1",
        "9**9**9**9 > 0",
        "len(mode * 10**9) > 0",
        "len(perm * 10**9) > 0",
        "prod([perm, 10**9])",
        "len('%1000000000d' % 1) > 0",
    ],
)
def test_condition_without_a_value_does_not_hold(condition):
    assert not holds(condition, RECORD)


def test_no_condition_holds_of_results_that_do_not_describe_the_call():
    assert not holds("True", check())


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("__import__('os').getcwd()", "there is no function"),
        ("x.__class__", "there is no .__class__"),
        ("x.rank > 1", "there is no .rank"),
        ("lenn(x) > 1", "Did you mean 'len'?"),
        ("(lambda: 1)()", "there is no function"),
        ("[[a for a in perm] for b in perm]", "cannot hold another"),
        ("(y := 1)", "NamedExpr is not allowed"),
        ("axis = 1", "invalid syntax"),
        ("-" * 5000 + "1", "nested too deep"),
        ("1 + " * 5000 + "1", "over the limit"),
    ],
    ids=lambda text: text[:20],
)
def test_code_is_refused_with_its_line(tmp_path, condition, message):
    text = '[[defect]]\nreason = "why"\nop = "relu"\ncheck = "output"\nkind = "values"\nrules = [\n'
    (tmp_path / KNOWN_FAILURES).write_text(f'{text}{{ when = "p" }},\n{{ when = "{condition}" }}]')
    with pytest.raises(BadFile) as raised:
        read_lists(tmp_path)
    assert f"{KNOWN_FAILURES}:8: entry 1" in str(raised.value)
    assert message in str(raised.value)


def test_failure_just_outside_a_condition_fails_and_says_why(monkeypatch):
    plant_in_output(monkeypatch, lambda out: 2 * out, ["eager"])
    listed = rule(op="tanh", name="flat", when="x.ndim == 1 or scael", kind="values")
    settings = Settings(Lists(rules=[listed]))
    inside = output_of(settings, **tanh_case(normal(9))).select()["eager"]
    assert (inside.status, inside.defects) == ("known", ("flat",))
    outside = output_of(settings, **tanh_case(normal(3, 3)))
    assert outside.outcome == "failed"
    assert "(flat) expects this only of a call where x.ndim == 1" in outside.message
    assert "this has no scael" in outside.message


def test_frozen_input_is_seen_however_it_is_frozen():
    x, y = normal(3), normal(3, seed=1)
    case = {"op_type": "elementwise_mul", "inputs": {"X": x, "Y": y}, "outputs": {"Out": x * y}}
    records = grad_of(**case).records
    assert {each.variant for each in records if holds("y.frozen", each)} == {"only X"}
    assert holds("y.frozen and not x.frozen", check(call=call_of(case["inputs"], frozen=["Y"])))


def test_an_attribute_that_is_left_out_has_its_default():
    x = normal(3, 4)
    record = output_of(op_type="cumsum", inputs={"X": x}, outputs={"Out": x.cumsum(-1)}).records[0]
    assert holds("axis == -1 and not reverse and reverse is not None", record)


@pytest.mark.parametrize(
    "record", [wrong(nans), failing(Problem("raised", detail="raised MemoryError"))]
)
def test_stray_memory_may_show_as_anything(record):
    stray = rule(kind="stray memory")
    assert (as_listed(record, [stray]).status, stray.symptom.may_crash) == ("known", True)
    assert as_listed(record, [rule(kind="crashed")]).status == "failed"


def of_rank(rank, fails, size=3):
    fields = {"test": f"cases/test_relu.py::Test::test[{rank}-{size}]"}
    fields["call"] = call_of({"X": normal(*[size] * rank)}, outputs={"Out": normal(9)})
    return wrong(doubled, **fields) if fails else check(**fields)


def test_results_keep_each_call_once(optest):
    records = [of_rank(1, False), of_rank(1, False).replace(path="pir"), check(), of_rank(2, True)]
    path = optest.results(records)
    assert set(read_results([path]).records) == set(records)
    assert path.read_text().count('"shape":[3]') == 1
    assert '"call":' not in path.read_text()


def test_accept_writes_a_condition_that_spares_what_passes(optest):
    records = [of_rank(rank, rank > 2) for rank in range(5)]
    assert (
        optest(
            "lists", "accept", optest.results([*records, check(check="grad")]), "--reason", "why"
        )[0]
        == 0
    )
    (written,) = read_lists(optest.folder / "white_lists").rules
    assert (written.when, written.test) == ("x.ndim > 2", ())
    statuses = [as_listed(of_rank(rank, True, size=2), [written]).status for rank in (2, 3)]
    assert statuses == ["failed", "known"]


@pytest.mark.parametrize("failing_ranks", [{4}, {1, 3}])
def test_accept_names_the_tests_where_a_condition_would_be_a_guess(optest, failing_ranks):
    records = [of_rank(rank, rank in failing_ranks) for rank in range(5)]
    optest("lists", "accept", optest.results(records), "--reason", "why")
    (written,) = read_lists(optest.folder / "white_lists").rules
    assert (written.when, bool(written.test)) == (None, True)


def test_accept_lists_a_failure_that_varies_as_stray_memory(optest):
    record = wrong(doubled, varies=True)
    optest("lists", "accept", optest.results([*sound("tanh"), record]), "--reason", "why")
    assert read_lists(optest.folder / "white_lists").rules[0].symptom.is_stray_memory


def test_two_terms_are_found():
    def call(axis, x):
        return check(call=call_of({"X": x}, {"axis": axis}))

    empty, full = np.zeros((0, 2)), normal(2, 2)
    failed, passed = [call(-1, empty), call(-2, empty)], [call(-1, full), call(1, empty)]
    assert separating(failed, passed) == "x.empty and axis < 0"


LISTED = """# Mine.
[[defect]]
name = "high-rank"
reason = "It is wrong at a high rank."
check = "output"
kind = "values"
op = ["relu", "tanh"]
rules = [
  {{ when = "x.ndim > 1"{more} }},
  {{ op = "max", when = "axis < 0" }},
]
"""


@pytest.mark.parametrize(
    ("more", "failing_ranks", "said"),
    [
        ("", {2, 3}, ""),
        ("", {3}, "known_failures.toml:9: entry 1 selects cases/test_relu.py::Test::test[2-3]"),
        (", sometimes = true", {3}, ""),
        (", sometimes = true", set(), "(relu) now passes"),
    ],
)
def test_only_a_necessary_condition_may_select_a_call_that_passes(
    optest, more, failing_ranks, said
):
    optest.lists(KNOWN_FAILURES, LISTED.format(more=more))
    rules = read_lists(optest.folder / "white_lists").rules
    records = [as_listed(of_rank(rank, rank in failing_ranks), rules) for rank in range(4)]
    status, text = optest.gate([*records, check(check="grad"), *sound("tanh"), *sound("max")])
    assert (status, said in text) == (int(bool(said)), True), text


def test_prune_takes_an_operator_from_one_rule_and_keeps_the_rest(optest):
    path = optest.lists(KNOWN_FAILURES, LISTED.format(more=""))
    run = optest.results([of_rank(2, False), *sound("tanh")])
    assert optest("lists", "prune", run)[0] == 0
    assert [each.ops for each in read_lists(path.parent).rules] == [["tanh"]]
    assert path.read_text().startswith("# Mine.\n[[defect]]")


def test_name_that_no_call_has_fails_the_gate(optest):
    optest.lists(KNOWN_FAILURES, LISTED.format(more="").replace("x.ndim > 1", "rnak != 1"))
    rules = read_lists(optest.folder / "white_lists").rules
    status, text = optest.gate([as_listed(of_rank(1, True), rules), *sound("tanh")])
    assert (status, "has 'rnak' in its `when`" in text) == (1, True), text


def test_fixed_gradient_of_a_loss_is_noticed(optest):
    optest.lists(KNOWN_FAILURES, LISTED.format(more=', op = "relu", check = "grad"'))
    call = call_of({"X": normal(10, 12)}, outputs={"Out": normal()})
    assert "(relu) now passes" in optest.gate(sound(call=call))[1]


def test_second_accept_does_not_take_the_name_of_the_first(optest):
    for rank in (1, 2):
        optest("lists", "accept", optest.results([of_rank(rank, True)]), "--reason", f"bug {rank}")
    defects = read_lists(optest.folder / "white_lists").defects
    assert [each.reason for each in defects] == ["bug 1", "bug 2"]


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        (['witness = "TestRelu(X=(2,))"'] * 2, "has that name and a witness too"),
        (['witness = "TestRelu(X=(2,,3))"'], "is no valid call"),
        (['reach = "convention"'], "never a convention"),
    ],
)
def test_record_that_cannot_work_is_refused(optest, keys, said):
    start = (
        '[[defect]]\nname = "a"\nreason = "b"\nop = "c"\ncheck = "grad"\nkind = "stray memory"\n'
    )
    optest.lists(KNOWN_FAILURES, "".join(f"{start}{each}\n" for each in keys))
    status, text = optest("lists", "check")
    assert (status, said in text) == (2, True), text


@pytest.mark.parametrize(("status", "is_selected"), [("known", True), ("failed", False)])
def test_older_results_keep_what_their_run_has_excused(status, is_selected):
    record = wrong(doubled).replace(status=status)
    assert rule(when="x.ndim > 1", kind="values").is_for(record) == is_selected
