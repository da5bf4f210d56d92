"""A lists folder that extends another."""

import pytest

from optest.defects import (
    KNOWN_FAILURES,
    LIMITATIONS,
    NO_CHECK_LIST,
    WAIVERS,
    WHITE_LIST,
    read_lists,
)
from optest.records import Problem
from tests.support.runs import check, sound

FAILURE = '[[failure]]\nop = "relu"\ncheck = "output"\nkind = "raised"\nreason = "why"\n'
WAIVER = '[[waiver]]\nop = "relu"\nrule = "tolerance"\nreason = "why"\n'
EVERY_LIST = {
    WHITE_LIST: "relu\ngone\n",
    NO_CHECK_LIST: "gone\n",
    WAIVERS: WAIVER,
    KNOWN_FAILURES: FAILURE,
    LIMITATIONS: FAILURE.replace("[failure", "[limitation"),
}


def layer(folder, extends=None, files=None):
    folder.mkdir(exist_ok=True, parents=True)
    stated = {"layer.toml": f"extends = '{extends}'"} if extends else {}
    for name, text in (stated | (files or {})).items():
        (folder / name).write_text(text)
    return folder


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir()}


def test_every_list_comes_through_a_chain(tmp_path):
    layer(tmp_path / "base", files=EVERY_LIST)
    layer(tmp_path / "vendors" / "all", "..\\..\\base", {NO_CHECK_LIST: "sin"})
    top = layer(tmp_path / "top", "../vendors/all", {WHITE_LIST: "tanh", KNOWN_FAILURES: FAILURE})
    lists = read_lists(top)
    assert [lists.white.has("t.py", [op]) for op in ("relu", "tanh", "sin")] == [True, True, False]
    assert all(lists.no_check.has("t.py", [op]) for op in ("gone", "sin"))
    assert [str(each.origin) for each in (*lists.rules, *lists.waivers)] == [
        "known_failures.toml:1",
        "../base/known_failures.toml:1",
        "../base/limitations.toml:1",
        "../base/waivers.toml:1",
    ]


@pytest.mark.parametrize("holder", ["top", "base", None])
def test_white_list_of_one_layer_holds_for_both(tmp_path, holder):
    layer(tmp_path / "base")
    top = layer(tmp_path / "top", "../base")
    if holder is None:
        assert (read_lists(top).white, read_lists(top).waivers) == (None, None)
    else:
        layer(tmp_path / holder, files={WHITE_LIST: "relu"})
        white = read_lists(top).white
        assert (white.has("t.py", ["relu"]), white.has("t.py", ["tanh"])) == (True, False)


def test_code_can_put_a_layer_beneath(tmp_path):
    base = layer(tmp_path / "base", files=EVERY_LIST)
    for folder in (tmp_path / "absent", layer(tmp_path / "top", "../base")):
        assert [rule.origin.inherited for rule in read_lists(folder, base).rules] == [True, True]


def test_lower_entries_excuse_but_are_never_stale_or_edited(optest):
    base = layer(optest.folder / "base", files=EVERY_LIST)
    top = layer(optest.folder / "white_lists", "../base")
    known = check(status="known", problems=(Problem("raised"),), exemptions=("tolerance",))
    assert optest.gate([*sound(), known])[0] == 0
    results = optest.results([*sound(), *sound("tanh")])
    assert optest("gate", results)[0] == 0
    assert optest("gate", results, "--lists", base)[1].count("FAIL") == 5
    assert "Nothing is stale" in optest("lists", "prune", results)[1]
    optest("lists", "promote", results)
    assert ((top / WHITE_LIST).read_text(), contents(base)) == ("tanh\n", EVERY_LIST)


def test_own_entries_are_pruned_beside_a_lower_layer(optest):
    base = layer(optest.folder / "base", files=EVERY_LIST)
    top = layer(optest.folder / "white_lists", "../base", EVERY_LIST)
    assert optest("lists", "prune", optest.results(sound()))[0] == 0
    assert (contents(top)[KNOWN_FAILURES], contents(top)[WHITE_LIST]) == ("", "relu\n")
    assert contents(base) == EVERY_LIST


def test_check_shows_the_layers(optest):
    layer(optest.folder / "base", files={WAIVERS: WAIVER})
    layer(optest.folder / "white_lists", "../base", {WHITE_LIST: ""})
    lines = [f"white_lists: valid: {WHITE_LIST}", f"  extends ../base: {WAIVERS}", ""]
    assert optest("lists", "check") == (0, "\n".join(lines))


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("layer.toml", 'extends = "."', "the folders extend each other"),
        ("layer.toml", 'extends = "../circle"', "circle/layer.toml: the folders extend each other"),
        ("layer.toml", 'extends = "../gone"', "there is no folder '../gone'"),
        ("layer.toml", 'extends = "a\\u0000"', "there is no folder"),
        ("layer.toml", 'extends = ["../circle"]', "it must hold one key"),
        ("layer.toml", 'extend = "../circle"', "it must hold one key"),
        ("layer.toml", 'extends = "../bad"', "bad/waivers.toml:1: entry 1"),
        ("layers.toml", "", "only as layer.toml; rename it"),
        ("layer.toml.txt", "", "only as layer.toml; rename it"),
    ],
)
def test_bad_layer_is_named(optest, name, text, message):
    layer(optest.folder / "circle", "../white_lists")
    layer(optest.folder / "bad", files={WAIVERS: "[[waiver]]"})
    optest.lists(name, text)
    status, output = optest("lists", "check")
    assert (status, message in output) == (2, True)
