"""`optest fuzz --programs`: faults that only a combination shows are found, reduced and listed."""

import re
import shlex
from collections import Counter
from pathlib import Path

import paddle
import pytest

from optest.defects import read_lists
from optest.fuzz.programs import search
from optest.fuzz.programs.drawing import draw_program
from optest.fuzz.programs.search import ProgramRound
from optest.fuzz.programs.vocabulary import Vocabulary
from optest.programs import text
from optest.programs.running import isolated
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
