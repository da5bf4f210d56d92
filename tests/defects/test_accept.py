"""`optest lists accept`: one run, one accept, and the next run and its gate are green."""

import itertools

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from optest.defects import KNOWN_FAILURES, WAIVERS, Lists, read_lists
from optest.defects.editing import with_defects
from optest.defects.entries import Table
from optest.defects.known import as_listed, rules_of
from optest.inventory import Platform
from optest.records import Problem
from optest.results import lines
from optest.results.acceptance import acceptance
from optest.results.reading import read_results
from optest.versions import is_in_range
from tests.support.failures import doubled, failing, few, nans, wrong
from tests.support.runs import check, sound, write

TEST = "cases/test_relu.py::Test::test_b"
RAISED = Problem("raised", detail="raised ValueError: 3 is too many")
OWN = (
    f'[[failure]]\nop = "relu"\ntest = "{TEST}"\ncheck = "output"\nerror = "got nan"\nreason = "x"'
)
WRITTEN = f"""\
[[defect]]
name = "relu-output-wrong-values"
reason = "why"
paddle = "==3.3.1"
op = "relu"
test = "{TEST}"
check = "output"
variant = ""
paths = ["pir", "eager"]
dtype = "float64"
place = "npu"
sometimes = true
kind = "values"
tensor = "Out"
got = "number"
expected = "number"
"""


def accept(optest, records, *arguments, **run):
    results = optest.results([*sound(), *records], **run)
    return optest("lists", "accept", results, "--reason", "why", *arguments)


def listed(optest):
    return read_lists(optest.folder / "white_lists").rules


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_entries_follow_what_is_there_and_are_written_once(optest, newline):
    before = f'# Mine.\nplace = "gpu"\n{OWN}  # last'.replace("\n", newline)
    path = optest.lists(KNOWN_FAILURES, before)
    records = [wrong(doubled, test=TEST, path=each, place="npu:0") for each in ("eager", "pir")]
    status, text = accept(optest, records, "--dry-run")
    assert (status, path.read_bytes().decode(), '+got = "number"' in text) == (0, before, True)
    for _ in range(2):
        assert accept(optest, records)[0] == 0
        assert path.read_bytes().decode() == before + f"\n\n{WRITTEN}".replace("\n", newline)


def test_folder_is_made_only_if_there_is_something_to_write(optest):
    assert accept(optest, []) == (0, "No failed check needs an entry.\n")
    assert not (optest.folder / "white_lists").exists()
    accept(optest, [check(test=TEST, status="crashed")])
    assert [entry.symptom.may_crash for entry in listed(optest)] == [True]


def test_new_folder_extends_the_one_that_the_run_used(optest):
    ours = optest.lists(KNOWN_FAILURES, OWN)
    known = wrong(nans, test=TEST).replace(status="known")
    records = [known, wrong(doubled, test=TEST, path="pir")]
    assert accept(optest, records, "--lists", "my/npu", lists="white_lists")[0] == 0
    entries = read_lists(optest.folder / "my" / "npu").rules
    assert [(e.paths, e.origin.inherited) for e in entries] == [("pir", False), ((), True)]
    assert ours.read_text() == OWN


@pytest.mark.parametrize("single", [None, "failure = []"])
def test_split_or_inline_list_gets_a_file_of_its_own(optest, single):
    (optest.folder / "white_lists" / "known_failures").mkdir(parents=True)
    if single:
        optest.lists(KNOWN_FAILURES, single)
    accept(optest, [wrong(doubled, test=TEST)])
    assert [str(each.origin) for each in listed(optest)] == ["known_failures/accepted.toml:1"]


def test_widening_is_said_and_the_entry_stays(optest):
    path = optest.lists(KNOWN_FAILURES, OWN)
    text = accept(optest, [wrong(doubled, test=TEST)])[1]
    assert f"widened: {TEST}: known_failures.toml:1 expects only 'got nan'" in text
    assert path.read_text().startswith(OWN)


def test_one_exception_in_many_operators_is_one_entry(optest):
    accept(optest, [failing(RAISED, op=f"op{n}", dtype="int8") for n in range(30)])
    assert [len(entry.ops) for entry in listed(optest)] == [30]


@pytest.mark.parametrize(("one", "other"), [(doubled, np.zeros_like), (np.negative, few)])
def test_tensors_do_not_borrow_each_others_excuse(optest, one, other):
    def of_two(first, second):
        return failing(*wrong(first).problems, *wrong(second, tensor="Y").problems, test=TEST)

    accept(optest, [of_two(one, other)])
    assert as_listed(of_two(one, other), listed(optest)).status == "known"
    assert as_listed(of_two(other, one), listed(optest)).status == "failed"


def test_no_entry_for_what_does_not_gate_or_will_be_off(optest):
    records = [wrong(doubled, test=TEST), wrong(nans, test=TEST, check="grad")]
    text = accept(optest, [*records, wrong(nans, test=TEST, path="translated", gating=False)])[1]
    assert [(each.check, each.paths) for each in listed(optest)] == [("output", "eager")]
    assert "No entry is needed for 1 failed check that did not gate" in text


@pytest.mark.parametrize(
    ("paddle", "excused", "others"),
    [("0.0.0", "0.0.0", "3.3.1"), ("3.4.0.dev20260101", "3.4.0", "0.0.0")],
)
def test_entry_is_for_that_version(optest, paddle, excused, others):
    accept(optest, [wrong(doubled, test=TEST)], paddle=paddle)
    (entry,) = listed(optest)
    assert [is_in_range(v, entry.paddle) for v in (paddle, excused, others)] == [True, True, False]


@pytest.mark.parametrize(
    ("records", "run", "obstacle"),
    [
        ([], {"tests": [lines.Tested("t", "failed", reason="typo")]}, "outside a check: t: failed"),
        ([], {"tests": [lines.Tested(TEST, "crashed", reason="died")]}, "outside a check"),
        (sound("tanh", exemptions=("tolerance",)), {}, "still fail: waivers.toml: no tolerance"),
        (sound("tanh", elements=3), {}, "still fail: tanh has no float64 gradient check on"),
    ],
)
def test_what_cannot_be_accepted_is_said(optest, records, run, obstacle):
    status, text = accept(optest, [wrong(doubled, test=TEST), *records], **run)
    assert (status, obstacle in text, len(listed(optest))) == (1, True, 1)


def test_stale_entry_is_named_and_left(optest):
    path = optest.lists(KNOWN_FAILURES, OWN)
    status, text = accept(optest, sound(test=TEST))
    assert (status, "(relu) now passes" in text, path.read_text()) == (1, True, OWN)


@pytest.mark.parametrize("elements", [100, 3])
def test_gradient_that_a_known_output_turns_off_breaks_no_rule(optest, elements):
    if elements < 100:
        optest.lists(WAIVERS, '[[waiver]]\nop = "tanh"\nrule = "small_input"\nreason = "why"')
    double = [wrong(doubled, op="tanh"), wrong(nans, op="tanh", check="grad", elements=elements)]
    assert accept(optest, [*double, *sound("tanh", dtype="float32")])[0] == 0


@pytest.mark.parametrize(
    ("arguments", "run", "message"),
    [
        (["--reason", " "], {}, "--reason must say"),
        (["--reason", "caf\udce9"], {}, "--reason must say"),
        ([], {"complete": None}, "the run is incomplete"),
        ([], {"format": 1}, "the results do not say how"),
    ],
)
def test_refusal_writes_nothing(optest, arguments, run, message):
    status, text = accept(optest, [wrong(doubled, test=TEST)], *arguments, **run)
    assert (status, message in text, listed(optest)) == (2, True, [])


@pytest.mark.parametrize(
    "test", ["a.py::T::test[x\"'\\n#]", "a.py::T::test[\n]", "a.py::T::test it", "a#b/c.py::T::t"]
)
def test_any_test_can_be_named(optest, test):
    record = wrong(doubled, op="equal", test=test)
    assert accept(optest, [record])[0] == 0
    assert listed(optest)[0].selects(record, Platform("3.3.1", ()))


@given(st.text(st.sampled_from("a\"'\\\n\r\x00\x1b\x7f\x85\u2028#=[]é😀")), st.booleans())
def test_text_stays_text(text, crlf):
    entry = {"reason": text, "test": [text * 9, text]}
    written = with_defects("# Mine.\r\n" * crlf, [entry])
    assert msgspec.toml.decode(written) == {"defect": [entry]}


CELLS = list(
    itertools.product(
        ["a.py::T::a", "a.py::T::b"],
        [("sum", "add_n"), ("reduce_sum", "sum")],
        ["unknown sizes", "unknown batch size"],
        ["pir", "legacy"],
        ["int8", "bool"],
    )
)


@given(st.lists(st.sampled_from(["passed", "failed", "crashed"]), min_size=32, max_size=32))
def test_entries_cover_the_failures_and_spare_the_rest(tmp_path_factory, statuses):
    records = [
        check(op, "meta", path, status, kernel=kernel, test=test, variant=variant, dtype=dtype)
        for status, (test, (op, kernel), variant, path, dtype) in zip(statuses, CELLS, strict=True)
    ]
    records = [r.with_problems((RAISED,)) if r.status == "failed" else r for r in records]
    results = read_results([write(tmp_path_factory.mktemp("run") / "run.jsonl", records)])
    written = acceptance(results, Lists(), "why").defects
    entries = [rule for each in written for rule in rules_of(Table("defect", each))]
    for record in records:
        kinds = {
            entry.symptom.may_crash
            for entry in entries
            if entry.selects(record, Platform("3.3.1", ()))
        }
        if record.status != "passed":
            assert (record.status == "crashed") in kinds
        elif record.op == "sum" and record.variant == "unknown sizes":  # these have no alias
            assert not kinds


CASES = """
import ctypes
import numpy as np
import paddle
from optest import OpSweep, OpTest

class Unary(OpSweep):
    samples, dtypes, edges = [{"X": (10, 12)}], ["float64", "float32"], False

class TestRight(Unary):
    op_type, reference = "sin", np.sin

class TestWrongInDouble(Unary):
    op_type, reference = "cos", lambda x: np.cos(x) * (1 + 1e-6)

def detached(x):
    return paddle.exp(x).detach() + x

class TestWrongGradient(Unary):
    python_api, reference = detached, lambda x: np.exp(x) + x

def refusing(x):
    raise ValueError(f"cannot take {np.random.rand()}")

class TestRaises(Unary):
    python_api, reference = refusing, np.exp

class Tanh(OpTest):
    op_type = "tanh"

    def case(self, dies):
        x = self.rng.normal(size=100)

        def tanh(tensor):
            if paddle.in_dynamic_mode() and dies(tensor.numpy(), x):
                ctypes.string_at(0)
            return paddle.tanh(tensor)

        self.inputs, self.outputs, self.python_api = {"X": x}, {"Out": np.tanh(x)}, tanh

    def test_crash(self):
        self.case(lambda got, x: True)
        self.check_output()
        self.check_grad(["X"], "Out")

    def test_crash_beneath_a_gradient(self):
        self.case(lambda got, x: True)
        self.check_grad(["X"], "Out")

    def test_crash_in_finite_differences(self):
        self.case(lambda got, x: not np.array_equal(got, x))
        self.check_grad(["X"], "Out", check_grad2=False)
"""


def test_next_run_and_its_gate_are_green(project, optest):
    project.write("test_cases.py", CASES)
    first = project.pytest("-n1")
    first.stdout.fnmatch_lines(["FAILED*", "*by likely cause*", "2 tests of api.refusing*take #*"])
    crashed = {
        (r["check"], r["variant"]) for r in project.results("check") if r["status"] == "crashed"
    }
    assert crashed == {("output", ""), ("grad", "finite differences")}
    status, text = optest("lists", "accept", ".optest", "--reason", "planted")
    assert (status, "stopped at a failure, and will now go on" in text) == (0, True), text
    written = (project.path / "white_lists" / KNOWN_FAILURES).read_text()

    assert project.pytest("--optest-seed=1").ret == 0  # without -n, so nothing crashes
    status, text = optest("gate", ".optest", "--whole")
    assert status == 0, text
    assert optest("lists", "accept", ".optest", "--reason", "planted")[0] == 0
    assert (project.path / "white_lists" / KNOWN_FAILURES).read_text() == written
