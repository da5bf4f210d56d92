"""`optest defects`: the catalogue by operator, name and version."""

import json

import pytest

from optest.defects import KNOWN_FAILURES
from optest.inventory import is_gradient
from optest.renamed import RENAMED
from optest.runtime.definitions import legacy_names
from optest.runtime.kernels import kernel_name
from tests.support.commands import run_in
from tests.support.harness import PADDLE_3

FROZEN = "layer-norm-gradient-ignores-frozen-weight"
OWN = """
[[defect]]
name = "mine-raises"
reason = "It raises."
reach = "public"
check = "output"
kind = "raised"
rules = [{ op = "mine", paddle = "<3.3" }, { op = "api.yours", paddle = ">=3.3" }]

[[defect]]
name = "mine-is-inside"
reason = "Its rule is wrong."
reach = "internal"
rules = [{ op = "mine", check = "grad", kind = "values" }]

[[defect]]
name = "mine-is-wrong"
reason = "It is wrong. \\u001b[2J"
reach = "public"
rules = [{ op = "mine", check = "output", when = "x.ndim > 2", kind = "values", paddle = ">=3" }]
"""


def names(optest, *arguments):
    optest.lists(KNOWN_FAILURES, OWN)
    status, text = optest("defects", *arguments, "--format=json")
    assert status == 0
    found = json.loads(text).items()
    return {key: [(each["name"], *each["operators"]) for each in part] for key, part in found}


def test_worst_comes_first(optest):
    found = [name for name, _ in names(optest, "mine")["defects"]]
    assert found == ["mine-is-wrong", "mine-raises", "mine-is-inside"]


def test_version_leaves_out_the_others(optest):
    found = names(optest, "mine", "--paddle", "2.6.2")["defects"]
    assert found == [("mine-raises", "mine"), ("mine-is-inside", "mine")]


def test_upgrade_is_told_by_operator(optest):
    found = names(optest, "mine", "paddle.yours", "--from=3.2.2", "--paddle=3.3.1")
    assert found == {"fixed": [("mine-raises", "mine")], "new": [("mine-raises", "yours")]}


def test_operator_is_found_by_any_name(optest):
    modern, legacy = names(optest, "paddle.prod"), names(optest, "reduce_prod")
    assert modern == legacy
    assert {op for _, *ops in modern["defects"] for op in ops} == {"prod"}


def test_name_of_both_a_legacy_and_a_modern_operator_is_shown_as_the_modern_one(optest):
    text = optest("defects", "double-gradient-lacks-conjugate")[1]
    assert "matmul" in text
    assert "legacy_matmul" not in text


def test_message_finds_its_defect(optest):
    found = names(optest, "ConvertPirAttribute2RuntimeAttribute")["defects"]
    assert any("nearest_interp" in each for each in found)


def test_text_stays_text(optest):
    optest.lists(KNOWN_FAILURES, OWN)
    text = optest("defects", "mine-is-wrong")[1]
    assert ("\x1b" in text, "every call where x.ndim > 2" in text) == (False, True)


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [(["layer_nrom"], 0, "Similar: layer_norm"), (["--from=3.2"], 2, "--from needs --paddle")],
)
def test_slip_is_named(optest, arguments, status, said):
    ended, text = optest("defects", *arguments)
    assert (ended, said in text) == (status, True), text


def test_one_defect_has_its_trigger_workaround_and_script_without_paddle(tmp_path):
    code = "import sys; sys.modules['paddle'] = None; from optest.cli import main; sys.exit(main())"
    ran = run_in(tmp_path, "-c", code, "defects", FROZEN)
    assert ran.returncode == 0, ran.stderr
    for part in ("scale.frozen", "Workaround:", "import paddle"):
        assert part in ran.stdout
    assert "None is known" not in ran.stdout


@pytest.mark.skipif(not PADDLE_3, reason="the table is that of Paddle 3.3")
def test_modern_names_are_paddles():
    names = {op: kernel_name(op) for op in legacy_names() if not is_gradient(op)}
    assert {op: name for op, name in names.items() if name != op} == RENAMED


def test_serious_defect_leads_whatever_the_spelling(optest):
    assert names(optest, "paddle.nn.LayerNorm")["defects"][0] == (FROZEN, "layer_norm")
