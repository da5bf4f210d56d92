"""A stream of a user's calls is judged, and the results serve the usual commands."""

import argparse
import os
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from optest import Call
from optest.cli import observed
from optest.errors import BadUsage
from optest.observed import judging, workers
from optest.observed.stream import Observed, Repeated, Unjudged, label_of
from optest.records import Problem
from optest.results.reading import read_results
from tests.support.harness import plant_in_gradient, plant_in_output

RESULTS = Path(".optest/results.jsonl")
DEFECT = """[[{table}]]
name = "planted"
reason = "It is twice too large."
workaround = "Halve it."
rules = [{{ op = "tanh", check = "output", {rule} }}]
"""


def normal(*shape, dtype="float32"):
    return np.random.default_rng(0).normal(size=shape).astype(dtype)


def tanh(x, where="net.py:1", **more):
    return Observed(Call("tanh", {"x": x}, frozen=["x"]), where, **more)


def doubled(out):
    return 2 * out


@dataclass
class Ran:
    status: int
    text: str
    tests: list


@pytest.fixture
def judge(optest):
    def run(stream, *arguments, paths=("eager",), own=lambda session: None):
        observed.add_options(parser := argparse.ArgumentParser())
        scripts = [] if "--scripts" in arguments else ["--no-scripts"]
        options = parser.parse_args(
            [*arguments, *scripts], argparse.Namespace(words=["trace", "a"])
        )
        with observed.open_session(options, paths) as session:
            session.judge(stream)
            own(session)
        status = observed.conclude(session)
        text = optest.captured.readouterr().out.decode()
        return Ran(status, text, read_results([options.results]).tests)

    return run


def listed(optest, rule='kind = "values"', table="defect", more=""):
    name = "known_failures.toml" if table == "defect" else "limitations.toml"
    optest.lists(name, DEFECT.format(table=table, rule=rule) + more)


def test_each_distinct_call_is_judged_once_and_the_rest_is_counted(judge, optest):
    x = normal(2, 3)
    stream = [tanh(x, key=1), Repeated(1, "net.py:2", 5), tanh(x + 1), tanh(x[0])]
    stream += [Unjudged("while", "the body of a loop", "op 7")]
    stream += [Observed(Call("tanh", {"x": x, "colour": 1}), "net.py:3")]
    stream += [Observed(Call("paddle.unheard_of", {"x": x}), "net.py:4", is_extra=True)]
    ran = judge(stream)
    assert ran.status == 0
    assert sorted((each.outcome, each.times, each.places) for each in ran.tests) == [
        ("passed", 1, ("net.py:1",)),
        ("passed", 7, ("net.py:1", "net.py:2")),
        ("skipped", 1, ("net.py:3",)),
        ("skipped", 1, ("op 7",)),
    ]
    assert "2 of 4 distinct calls judged" in ran.text
    assert "while, 1 distinct call: the body of a loop" in ran.text
    assert optest("gate", RESULTS)[0] == optest("report", RESULTS, "-o", "page.html")[0] == 0


def test_a_run_that_judges_nothing_does_not_pass(judge, optest):
    with pytest.raises(BadUsage, match="nothing was judged"):
        judge([Unjudged("while", "the body of a loop", "op 7")])
    assert optest("gate", RESULTS)[0] == 1


def test_a_decaying_rate_does_not_make_a_new_call_at_each_step(judge):
    def scaled(step):
        arguments = {"x": normal(3), "scale": 0.9**step, "bias": 0.0, "bias_after_scale": True}
        return Observed(Call("scale", arguments, ["x"]), "net.py:1")

    assert sorted(each.times for each in judge(map(scaled, range(1, 51))).tests) == [1, 1, 1, 47]


def test_a_label_has_no_values_but_tells_a_trained_weight_from_a_new_one():
    labels = [label_of(tanh(each)) for each in (normal(3), normal(3) + 1, np.ones(3, "float32"))]
    assert labels[0] == labels[1] == "tanh[x=float32(3)]" != labels[2]
    with_defaults = Call("matmul", {"x": normal(2), "y": normal(2), "transpose_x": False}, ["y"])
    assert label_of(Observed(with_defaults, "")) == "matmul[x=float32(2)+grad y=float32(2)]"


def test_wrong_calls_are_one_finding_and_diff_names_the_upgrade(judge, optest, monkeypatch):
    stream = [tanh(normal(2, 3)), tanh(normal(4), "net.py:9")]
    judge(stream, "--results", "old.jsonl")
    plant_in_output(monkeypatch, doubled, ["eager"])
    ran = judge(stream)
    assert ran.status == 1
    assert "Failure: tanh output: wrong values" in ran.text
    assert "At: net.py:1, net.py:9" in ran.text
    assert "0 right, 2 wrong. 1 finding." in ran.text
    assert optest("diff", "old.jsonl", RESULTS)[0] == 1
    assert optest("diff", RESULTS, "old.jsonl")[0] == 0


def test_a_known_defect_is_a_finding_and_fails_the_gate(judge, optest, monkeypatch):
    plant_in_output(monkeypatch, doubled, ["eager"])
    listed(optest)
    ran = judge([tanh(normal(3))])
    assert ran.status == 1
    for line in (
        "Known defect: planted",
        "Reason: It is twice too large.",
        "Workaround: Halve it.",
    ):
        assert line in ran.text
    status, text = optest("gate", RESULTS)
    assert (status, "Known defect: planted" in text, "Rerun: optest trace a" in text) == (1, 1, 1)


@pytest.mark.parametrize(
    "entry",
    [{"table": "limitation"}, {"more": 'reach = "convention"'}, {"more": "ends_program = true"}],
)
def test_what_is_no_defect_for_a_user_is_named_and_is_no_pass(entry, judge, optest, monkeypatch):
    plant_in_output(monkeypatch, lambda out: doubled(out) if out.ndim == 1 else out, ["eager"])
    listed(optest, **entry)
    ran = judge([tanh(normal(3)), tanh(normal(2, 2))])
    assert (ran.status, "planted" in ran.text) == (0, True)
    assert sorted(each.outcome for each in ran.tests) == ["passed", "skipped"]
    assert optest("gate", RESULTS)[0] == 0


@pytest.mark.parametrize(("more", "status"), [("", 1), (", sometimes = true", 0)])
def test_a_defect_that_comes_and_goes_is_a_finding_in_a_good_run(more, status, judge, optest):
    listed(optest, f'kind = "stray memory"{more}')
    assert judge([tanh(normal(3))]).status == status


@pytest.mark.parametrize(("error", "status"), [(0, 0), (1e-6, 1)])
def test_a_fraction_that_paddle_holds_in_float32_is_no_finding(error, status, judge, monkeypatch):
    plant_in_output(monkeypatch, lambda out: out * (1 + error), ["eager"])
    call = Call("softshrink", {"x": np.array([0.1001, 0.1002]), "threshold": 0.1}, ["x"])
    assert judge([Observed(call, "")]).status == status
    assert (judging.SINGLE_ATTRIBUTES in RESULTS.read_text()) == (status == 0)


@pytest.mark.parametrize(("frozen", "status"), [(["x", "y"], 0), (["y"], 1)])
def test_only_a_gradient_that_is_wanted_is_judged(frozen, status, judge, monkeypatch):
    plant_in_gradient(monkeypatch, lambda gradient, _: 2 * gradient, ["eager"])
    call = Call("multiply", {"x": normal(3), "y": normal(3)}, frozen)
    assert judge([Observed(call, "")]).status == status


@pytest.mark.parametrize(
    ("fault", "cause"), [(os.abort, "died of signal"), (lambda: time.sleep(600), "timed out")]
)
def test_the_calls_after_a_crash_or_a_hang_are_judged(fault, cause, judge, monkeypatch):
    plant_in_output(monkeypatch, lambda out: fault() if out.size == 3 else out, ["eager"])
    ran = judge([tanh(normal(3)), tanh(normal(4))], "--timeout", "60" if fault is os.abort else "5")
    assert [each.outcome for each in ran.tests] == ["crashed", "passed"]
    assert (ran.status, cause in ran.text) == (1, True)


def test_a_reference_that_dies_costs_one_call(judge, optest):
    (optest.folder / "test_mine.py").write_text(
        "import os\nimport numpy as np\nfrom optest import OpSweep\n"
        "class TestTanh(OpSweep):\n"
        "    op_type, samples, dtypes = 'tanh', [{'X': (2, 3)}], ['float32']\n"
        "    def reference(x):\n"
        "        return os.abort() if x.size == 3 else np.tanh(x)\n"
    )
    ran = judge([tanh(normal(3)), tanh(normal(4))], "--cases", "test_mine.py")
    assert [each.outcome for each in ran.tests] == ["skipped", "passed"]


def test_an_interrupted_run_keeps_its_checks_and_is_incomplete(judge, optest):
    def stream():
        yield from (tanh(normal(3)), tanh(normal(4)))
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        judge(stream(), "-j1")
    results = read_results([RESULTS])
    assert results.why_incomplete()
    assert any(each.status == "passed" for each in results.records)


def test_several_workers_write_the_same_results(judge, monkeypatch):
    monkeypatch.setattr(workers, "SECONDS_FOR_A_WORKER", 0)
    stream = [tanh(normal(size)) for size in range(1, 7)]
    judge(stream, "-j2", "--results", "two.jsonl")
    monkeypatch.setattr(workers, "SECONDS_FOR_A_WORKER", 1)
    judge(stream, "-j1")
    assert Path("two.jsonl").read_bytes() == RESULTS.read_bytes()


def test_a_source_adds_findings_of_its_own(judge, optest):
    def own(session):
        problem = Problem("raised", detail="raised ValueError: no")
        record = session.record("whole", "model", "predictor", [problem])
        session.add([record], "the model")
        session.note(record.test, "Cure: turn it off", "predictor")

    ran = judge([tanh(normal(3))], own=own)
    assert (ran.status, "  Cure: turn it off" in ran.text) == (1, True)
    assert "1 of 1 distinct call judged" in ran.text
    assert "  Cure: turn it off" in optest("report", RESULTS)[1]
    assert optest("gate", RESULTS)[0] == 1


def test_a_frozen_weight_meets_its_defect_and_the_script_has_none_of_its_values(judge, optest):
    scale = np.full(256, 1.2345678, "float32") + np.arange(256, dtype="float32")
    arguments = {"x": normal(8, 128, 256), "scale": scale, "epsilon": 1e-5, "begin_norm_axis": 2}
    ran = judge([Observed(Call("layer_norm", arguments, ["scale"]), "net.py:5")], "--scripts", "a")
    name = "layer-norm-gradient-ignores-frozen-weight"
    assert f"Known defect: {name}" in ran.text
    assert "checked at smaller sizes" in ran.text
    assert f"Script: a/{name}.py\n" in ran.text
    assert os.listdir("a") == [f"{name}.py"]
    assert "2.234567" not in Path(f"a/{name}.py").read_text() + RESULTS.read_text()
    assert optest("repro", RESULTS, "--defect", name, "-o", "b")[0] == 0


def test_a_script_gets_the_values_only_if_the_user_asks(judge, monkeypatch):
    x = np.float32([-3, 0.5, 3])
    wrong = np.tanh(x)[1]
    plant_in_output(monkeypatch, lambda out: np.where(np.isclose(out, wrong), 9, out), ["eager"])
    assert "--with-values lets the script" in judge([tanh(x)], "--scripts", "a").text
    assert not Path("a").exists()
    judge([tanh(x)], "--scripts", "a", "--with-values")
    assert "0.5" in next(Path("a").glob("*.py")).read_text()


def test_a_large_call_keeps_the_size_that_a_condition_on_its_result_needs(judge, optest):
    listed(optest, 'kind = "stray memory", when = "out.size > 70_000"')
    assert "Known defect: planted" in judge([tanh(normal(300, 300))]).text


@pytest.mark.parametrize(("is_wrong", "status"), [(lambda n: n < 90_000, 0), (lambda n: True, 1)])
def test_a_failure_at_smaller_sizes_must_show_at_the_real_ones(
    is_wrong, status, judge, monkeypatch
):
    plant_in_output(monkeypatch, lambda out: out + is_wrong(out.size), ["eager"])
    ran = judge([tanh(normal(300, 300))])
    assert (ran.status, bool(ran.tests[0].smaller)) == (status, status)


def test_a_refusal_of_smaller_sizes_that_cannot_be_confirmed_is_not_judged(judge, monkeypatch):
    monkeypatch.setattr(judging, "AFFORDABLE", 1_000)
    plant_in_output(monkeypatch, lambda out: out.reshape(4), ["eager"])
    ran = judge([tanh(normal(300, 300)), tanh(normal(4))])
    assert (ran.status, "at smaller ones it raised ValueError" in ran.text) == (0, True)


def test_a_defect_in_a_call_that_only_the_new_build_makes_is_a_regression(judge, optest):
    listed(optest, 'kind = "stray memory", when = "x.ndim == 2"')
    judge([tanh(normal(3))], "--results", "old.jsonl")
    judge([tanh(normal(3)), tanh(normal(3, 3))])
    assert optest("diff", "old.jsonl", RESULTS)[0] == 1
