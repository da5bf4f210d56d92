"""Results files as they arrive: cut, foreign, saved again, or from different builds."""

import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from optest.results import reading
from tests.support.runs import INVENTORY, sound


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda text: "", "run.jsonl:1: not a results file"),
        (lambda text: '{"a": 1}\n', "run.jsonl:1: not a results file"),
        (lambda text: "<testsuite/>", "run.jsonl:1: not a results file"),
        (lambda text: text.replace('"format":3', '"format":4'), "jsonl:1: the file has format 4"),
        (lambda text: text.replace("3.3.1", "dev"), "run.jsonl:1: Invalid version"),
        (lambda text: text[:-10], "run.jsonl:15: the file is cut off inside"),
        (lambda text: text.rpartition('{"type":"end"')[0], "run.jsonl:14: the file is cut off"),
        (lambda text: text.replace('"passed"', '"fine"', 1), "run.jsonl:4: Invalid enum value"),
        (lambda text: text + text, "run.jsonl:16: another run starts here"),
        (lambda text: text.replace(text.split("\n")[3], "", 1), "run.jsonl:15: lines were added"),
    ],
)
@pytest.mark.parametrize("command", ["gate", "report"])
def test_bad_file_is_named_with_its_line(optest, command, spoil, message):
    path = optest.results(sound())
    path.write_text(spoil(path.read_text()))
    status, text = optest(command, path)
    assert (status, message in text) == (2, True), text


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.floats(0, 1))
def test_no_beginning_of_a_file_passes_the_gate(optest, share):
    path = optest.results(sound())
    whole = path.read_bytes().rstrip()
    path.write_bytes(whole[: int(share * (len(whole) - 1))])
    assert optest("gate", path)[0] == 2


def test_killed_run_keeps_all_but_the_line_it_was_writing(optest):
    path = optest.results(sound(), complete=None)
    path.write_bytes(path.read_bytes() + b'{"type":"che')
    report = json.loads(optest("report", path, "--format=json")[1])
    assert (report["complete"], report["forward"]["covered"]) == (False, 1)


def test_file_that_was_saved_again(optest):
    path = optest.results(sound())
    clean = optest("report", path, "--format=csv")
    spaced = [
        json.dumps({**json.loads(line), "later": 1}) for line in path.read_text().splitlines()
    ]
    path.write_bytes("\r\n\r\n".join(spaced).encode("utf-8-sig"))
    assert optest("report", path, path, "--format=csv") == clean


@pytest.mark.parametrize(
    "other",
    [
        {"paddle": "2.6.2"},
        {"paddle_commit": "b"},
        {"place": "gpu:0"},
        {"inventory": {"relu": INVENTORY["relu"]}},
    ],
)
def test_different_builds_do_not_merge(optest, other):
    files = optest.results(sound()), optest.results(sound(), "other.jsonl", **other)
    status, text = optest("report", *files)
    assert (status, "do not merge" in text) == (2, True)


@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_LINE_BYTES"])
def test_limits(optest, monkeypatch, limit):
    monkeypatch.setattr(reading, limit, 100)
    status, text = optest.gate(sound())
    assert (status, "the limit of" in text) == (2, True)


def test_report_does_not_overwrite_its_results(optest):
    path = optest.results(sound())
    assert optest("report", path, "-o", path)[0] == 2
    assert optest("gate", path)[0] == 0
