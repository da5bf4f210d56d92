"""`optest fuzz --programs`: faults that only a combination shows are found, reduced and listed."""

import re
import shlex
import signal
from collections import Counter
from dataclasses import replace
from pathlib import Path

import paddle
import pytest

from optest.defects import Lists, read_lists
from optest.errors import BadUsage
from optest.fuzz.programs import search
from optest.fuzz.programs.drawing import draw_program
from optest.fuzz.programs.repeats import symptom_of
from optest.fuzz.programs.search import ProgramRound
from optest.fuzz.programs.vocabulary import Vocabulary
from optest.fuzz.targets import collect_for_programs
from optest.programs import text
from optest.programs.running import isolated
from optest.records import Problem, Record
from optest.runtime.capabilities import VERSION
from optest.settings import Settings
from tests.support.commands import run_in

LISTS = read_lists(Path(__file__).parents[2] / "white_lists")
EAGER = Settings(LISTS, paths=("eager",), timeout=10)
PAIR = Vocabulary(asked=("exp", "tanh"))
ROUNDS = 8


def after_exp(monkeypatch, fault):
    """`tanh` is right alone. In the dynamic graph, it has the fault on a result of `exp`."""
    exp, tanh, results = paddle._C_ops.exp, paddle._C_ops.tanh, []

    def noting_exp(x):
        results[:] = [exp(x)]
        return results[0]

    def faulty_tanh(x):
        is_met = paddle.in_dynamic_mode() and any(x is each for each in results)
        return fault(tanh, x) if is_met else tanh(x)

    monkeypatch.setattr(paddle._C_ops, "exp", noting_exp)
    monkeypatch.setattr(paddle._C_ops, "tanh", faulty_tanh)


def wrong_values(tanh, x):
    return tanh(x * 1.1)


def overwrites_its_input(tanh, x):
    return paddle._C_ops.tanh_(x) if x.stop_gradient else tanh(x)


def wrong_gradient(tanh, x):
    return tanh(2 * x - x.detach())


def crashes(tanh, x):
    import ctypes

    ctypes.string_at(0)


def first_finding(found=()):
    tallies = (
        ProgramRound(PAIR, EAGER, found, seed).run(lambda _: False) for seed in range(ROUNDS)
    )
    return next(each.finding for each in tallies if each.finding)


@pytest.fixture
def no_scripts(monkeypatch):
    """A script's own Python does not have the planted fault."""
    monkeypatch.setattr(search, "script_of", lambda *_: (None, "not wanted"))


@pytest.mark.parametrize(
    ("fault", "check", "most"),
    [
        (wrong_values, "output", 2),
        (overwrites_its_input, "output", 3),
        (wrong_gradient, "grad", 2),
        (crashes, "output", 2),
    ],
)
def test_fault_of_a_pair_is_found_and_reduced(monkeypatch, no_scripts, fault, check, most):
    after_exp(monkeypatch, fault)
    finding = first_finding()
    ops = [step.op for step in text.read(finding.witness).steps]
    assert {"exp", "tanh"} <= {*ops}, finding.witness
    assert len(ops) <= most, finding.witness
    assert finding.records[0].check == check


def test_repeats_of_a_finding_are_only_counted(monkeypatch, no_scripts):
    after_exp(monkeypatch, wrong_values)
    finding = first_finding()
    again = ProgramRound(PAIR, EAGER, [finding.rule], finding.seed).run(lambda _: False)
    assert (again.finding, again.outcomes.total()) == (None, search.PROGRAMS)
    assert again.outcomes["known"] > 0
    assert again.outcomes["passed"] >= 0.7 * search.PROGRAMS


FUNCTIONS = """import paddle
from optest import OpSweep

def tripled(x):
    return x * 3.0

def only_eager(x):
    return paddle.to_tensor(x.numpy() * 2)

class TestTripled(OpSweep):
    python_api, reference, samples = tripled, lambda x: 2 * x, [{"x": (2, 3)}]

class TestOnlyEager(TestTripled):
    python_api, no_gradient = only_eager, ["x"]
"""


@pytest.mark.same_on_every_wheel
def test_a_function_of_the_user_does_not_pass_unseen(tmp_path, monkeypatch):
    def suite(name, cls):
        return collect_for_programs([f"{tmp_path}/test_own.py::{cls}"], [name], tmp_path, EAGER)

    (tmp_path / "test_own.py").write_text(FUNCTIONS)
    monkeypatch.setattr("optest.fuzz.findings.script_of", lambda *_: (None, ""))
    _, function = (made := suite("tripled", "TestTripled")).targets
    assert made.round_of(function, (), 0).run(lambda _: False).finding
    with pytest.raises(BadUsage, match="no call of only_eager can be built in PIR"):
        suite("only_eager", "TestOnlyEager")
    with pytest.raises(BadUsage, match=r"is no sweep.*TestTripled"):
        suite("tripled", "TestTriple")


@pytest.mark.same_on_every_wheel
def test_wrong_twin_is_no_near_miss(monkeypatch, no_scripts):
    for name in ("sin", "sin_"):
        real = getattr(paddle._C_ops, name)
        monkeypatch.setattr(paddle._C_ops, name, lambda x, real=real: real(real(x)))
    assert sorted_as("x = input([3]); a = scale(x, 2.0); sin_(a); return a", EAGER)[0] == "new"


@pytest.mark.same_on_every_wheel
def test_a_program_may_return_one_tensor_twice():
    witness = "x = input([3], grad=True); n = input([1], 'int64', values=[0]); a = sin(x); "
    assert sorted_as(witness + "b = cos(a, times=n); return a, b", EAGER)[0] == "passed"


def sorted_as(witness, settings):
    """How a round classifies this one program, and its finding."""
    attempt = ProgramRound(PAIR, settings, (), 0)
    with attempt.alone.sharing() as attempt.bench:
        return attempt.classify(attempt.bench.trial(text.read(witness))), attempt.tally.finding


@pytest.mark.same_on_every_wheel
@pytest.mark.parametrize(
    ("calls", "kind", "expected"),
    [
        ("tanh(exp())", "values", "known"),
        ("sin(tanh())", "values", "new"),  # the failure does not need `sin`
        ("tanh(exp())", "crashed", "new"),
    ],
)
def test_listed_pattern_hides_no_other_fault(
    monkeypatch, no_scripts, tmp_path, calls, kind, expected
):
    after_exp(monkeypatch, wrong_values)
    record = f'reason = "a"\ncalls = "{calls}"\ncheck = "output"\nkind = "{kind}"'
    (tmp_path / "known_failures.toml").write_text(f"[[defect]]\n{record}")
    witness = "x = input([2, 3]); a = exp(x); b = tanh(a); c = sin(b); return c"
    assert sorted_as(witness, replace(EAGER, lists=read_lists(tmp_path)))[0] == expected


@pytest.mark.same_on_every_wheel
def test_allowed_error_that_a_later_call_magnifies_is_no_finding(monkeypatch, no_scripts):
    exp = paddle._C_ops.exp
    monkeypatch.setattr(paddle._C_ops, "exp", lambda x: exp(x) + 1e-6)
    witness = "x = input([9], values=[-10, 0, 1, 1, 1, 1]); a = exp(x); b = rsqrt(a); return b"
    assert sorted_as(witness, EAGER) == ("near miss", None)
    monkeypatch.setattr(paddle._C_ops, "exp", lambda x: exp(x) + 1e-2)
    assert sorted_as(witness, EAGER)[1].records[0].op == "exp"


def test_call_that_only_the_dynamic_graph_has_runs_only_there():
    witness = "x = input([8]); y = input([6]); a = as_strided(x, [6], [1]); b = add(a, y); return b"
    assert sorted_as(witness, replace(EAGER, paths=("eager", "pir", "legacy"))) == ("passed", None)


@pytest.mark.same_on_every_wheel
def test_hang_is_awaited_patiently_only_once(monkeypatch, no_scripts, tmp_path):
    def hangs(tanh, x):
        with open(tmp_path / "limits", "a") as log:
            print(signal.getitimer(signal.ITIMER_REAL)[0] > EAGER.timeout, file=log)
        signal.raise_signal(signal.SIGALRM)  # as the sandbox's timer does

    after_exp(monkeypatch, hangs)
    finding = sorted_as("x = input([2]); a = exp(x); b = tanh(a); c = sin(b); return c", EAGER)[1]
    assert finding.headline.startswith("exp, tanh: output on eager: timed out")
    assert (tmp_path / "limits").read_text().count("True") == 1


@pytest.mark.skipif(not VERSION.startswith("3.3"), reason="the defects are of Paddle 3.3")
@pytest.mark.parametrize(
    ("path", "calls", "left"),
    [
        ("predictor", "a = scale(x, bias=1.0); b = flatten(x, 0, 3); return a, b", "scale"),
        (
            "onednn",
            "a = conv2d(x, w); b = relu(a); c = matmul(b, m); d = sin(c); return d",
            "conv2d, matmul",
        ),
        (
            "jit",
            "y = scale(x); v = flatten(y, 0, 3); setitem(y, [0, 0], 9.0); z = sin(v); return z",
            "scale, flatten, setitem",
        ),
    ],
)
def test_defect_of_paddle_is_a_finding_unless_it_is_listed(no_scripts, path, calls, left):
    tensors = "x = input([2, 4, 5, 6]); w = weight([4, 4, 1, 1]); m = weight([6, 2])"
    whole, settings = text.read(f"{tensors}; {calls}"), replace(EAGER, paths=(path,))
    witness = text.written(text.with_short_names(whole.returning(whole.outputs)))
    assert sorted_as(witness, settings) == ("known", None)
    assert sorted_as(witness, replace(settings, lists=Lists()))[1].records[0].op == left


@pytest.mark.same_on_every_wheel
def test_error_is_the_same_whichever_tensor_it_names():
    def raised(name):
        problem = Problem("raised", detail=f"raised KeyError: two outputs are named {name} here")
        return Record(*[""] * 8, "failed", True, "").with_problems((problem,))

    symptom = symptom_of(raised("t5"), text.read("x = input([2]); y = exp(x); return y"))
    assert symptom.shows_in(raised("x1"))
    assert "two outputs are named" in symptom.detail


def test_programs_have_every_feature_and_follow_from_their_seed():
    vocabulary = Vocabulary()
    assert len(vocabulary.specifications) > 400

    def drawn(count):
        return [draw_program(vocabulary, str(seed)) for seed in range(count)]

    programs, features = isolated(lambda: drawn(150), 600), Counter()
    for program in programs:
        steps, used = program.steps, Counter(n for s in program.steps for n in {*s.operands})
        features.update(
            weights=bool(program.weights),
            gradients=bool(program.wrt),
            unknown_sizes=bool(program.declared),
            several_outputs=len(program.outputs) > 1,
            shared_result=any(used[name] > 1 for step in steps for name in step.results),
            control_flow=any(step.only_if or step.times for step in steps),
            write_with_a_view=program.writes and any(step.is_a_view for step in steps),
            twin=any(step.op.endswith("_") for step in steps),
        )
        assert not program.writes_to_an_input
        if steps:
            witness = text.written([*text.with_shorter_values(program)][-1])
            assert text.written(text.read(witness)) == witness
    assert min(features.values()) > 0, features
    assert len({step.op for each in programs for step in each.steps}) > 50
    assert [*map(text.written, isolated(lambda: drawn(5), 600))] == [
        *map(text.written, programs[:5])
    ]


CASE = """import numpy as np
from optest import OpSweep

class TestErf(OpSweep):
    op_type, reference, samples, dtypes = "erf", np.tanh, [{"X": (2, 3)}], ["float32"]
"""


def short_round(folder, *arguments):
    shorten = "from optest.fuzz.programs import search; search.PROGRAMS = 6"
    return run_in(folder, "-c", f"{shorten}; from optest.cli import main; exit(main())", *arguments)


def line(said, name):
    return re.search(rf"^ *{name}: (.*)", said, re.M)[1]


@pytest.mark.skipif(not VERSION.startswith("3."), reason="Paddle 2 takes the same way")
def test_users_case_joins_and_its_finding_replays_and_can_be_listed(tmp_path):
    """By this reference, `erf` is wrong."""
    (tmp_path / "test_erf.py").write_text(CASE)
    options = "--programs", "erf", "--cases=test_erf.py", "--paths=eager", "-j1"
    ran = short_round(tmp_path, "fuzz", *options, "--replay=1")
    assert ran.returncode == 1, ran.stdout + ran.stderr
    assert ran.stdout.startswith("erf: output on eager")
    assert "Not equal to tolerance" in run_in(tmp_path, line(ran.stdout, "Script")).stderr

    (tmp_path / "white_lists").mkdir()
    record = 'name = "a"\nreason = "b"\ncalls = "erf()"\ncheck = ["output", "grad"]\n'
    record += 'sometimes = true\nkind = ["values", "shape", "raised"]'
    (tmp_path / "white_lists/known_failures.toml").write_text(f"[[defect]]\n{record}")
    listed = short_round(tmp_path, *shlex.split(line(ran.stdout, "Replay"))[1:])
    assert "erf: output" not in listed.stdout
    assert re.search(r" [1-9]\d* failed in a known way", listed.stdout), listed.stdout
