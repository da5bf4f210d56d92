"""`optest lists promote`, `prune` and `check`."""

import pytest

from optest.defects import KNOWN_FAILURES, NO_CHECK_LIST, WAIVERS, WHITE_LIST
from optest.records import Problem
from tests.support.runs import check, sound

KNOWN = """\
# The heading.

[[failure]]
op = ["relu", "tanh"]  # both
check = "grad"
error = "differ"
reason = "first"

[[failure]]
# Inside.
op = "max"
check = "output"
error = "differ"
reason = \"\"\"
[[failure]]
\"\"\"

# The next section.

[[failure]]
op = "relu"
check = "meta"
paths = ["legacy", "pir"]
error = "differ"
reason = "last"
"""
PRUNED = """\
# The heading.

[[failure]]
op = ["relu"]  # both
check = "grad"
error = "differ"
reason = "first"

# Inside.

# The next section.

[[failure]]
op = "relu"
check = "meta"
paths = ["pir"]
error = "differ"
reason = "last"
"""


def tried(op, status="passed", **changes):
    return check(op, path="translated", status=status, gating=False, **changes)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_promote_adds_only_what_passed(optest, newline):
    before = f"# Mine.{newline}zeta  # why"
    path = optest.lists(WHITE_LIST, before)
    path.chmod(0o600)
    records = [tried("tanh"), tried("relu"), tried("relu", "crashed"), tried("max", "known")]
    results = optest.results([*records, tried("equal", "unsupported")], pir="all")
    status, text = optest("lists", "promote", results, "--dry-run")
    assert (status, path.read_bytes().decode()) == (0, before)
    assert "+tanh" in text
    assert "not promoted: relu" in text
    for _ in range(2):
        optest("lists", "promote", results)
        assert path.read_bytes().decode() == f"{before}{newline}tanh{newline}"
    assert (path.stat().st_mode & 0o777, list(path.parent.iterdir())) == (0o600, [path])


def test_promote_vouches_only_for_tests_that_ran(optest):
    path = optest.lists(WHITE_LIST, "")
    deselected = ["cases/test_tanh.py::Other::test", "cases/test_relu.py::Test::test_b"]
    optest(
        "lists", "promote", optest.results([tried("tanh"), tried("relu")], deselected=deselected)
    )
    assert path.read_text() == "cases/test_relu.py::Test::test_a\ncases/test_tanh.py::Test\n"


def test_promote_minds_a_name_that_is_also_a_kernel(optest):
    path = optest.lists(WHITE_LIST, "")
    records = [tried("sum", kernel="add_n"), tried("reduce_sum", "failed", kernel="sum")]
    optest("lists", "promote", optest.results(records))
    assert path.read_text() == "cases/test_sum.py::Test\n"


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_prune_leaves_a_passing_gate_and_every_comment(optest, newline):
    files = {
        WHITE_LIST: ("# Mine.\ntanh\ngone\nrelu  # why\n", "# Mine.\ntanh\nrelu  # why\n"),
        KNOWN_FAILURES: (KNOWN, PRUNED),
        WAIVERS: ('# Few.\n[[waiver]]\nop = "relu"\nrule = "tolerance"\nreason = "x"', "# Few.\n"),
    }
    paths = [optest.lists(name, old.replace("\n", newline)) for name, (old, _) in files.items()]
    known = {"path": "pir", "status": "known", "problems": (Problem("raised", detail="differ"),)}
    records = [check(check="grad", **known), check(check="meta", **known)]
    records += [check(check="meta", path="legacy"), *sound(), *sound("tanh"), *sound("max")]
    results = optest.results(records)
    for flags, expected, gate in ((["--dry-run"], 0, 1), ([], 1, 0)):
        assert optest("lists", "prune", results, *flags)[0] == 0
        texts = [pair[expected].replace("\n", newline) for pair in files.values()]
        assert [path.read_bytes().decode() for path in paths] == texts
        assert optest("gate", results)[0] == gate


def test_entry_that_must_be_split_is_left_to_its_author(optest):
    text = '[[failure]]\nop = ["relu", "tanh"]\ncheck = "output"\nerror = "x"\nreason = "why"\n'
    path = optest.lists(KNOWN_FAILURES, text := text + 'paths = ["pir", "eager"]')
    known = [("relu", "pir"), ("relu", "eager"), ("tanh", "pir")]
    records = [
        check(op, path=path, status="known", problems=(Problem("raised", detail="x"),))
        for op, path in known
    ]
    status, output = optest("lists", "prune", optest.results([*records, check("tanh")]))
    assert (status, path.read_text()) == (1, text)
    assert "edit by hand: known_failures.toml:1: entry 1 (tanh) now passes on eager" in output


@pytest.mark.parametrize("action", ["promote", "prune"])
def test_incomplete_run_changes_nothing(optest, action):
    path = optest.lists(WHITE_LIST, "gone\n")
    assert optest("lists", action, optest.results([tried("tanh")], complete=None))[0] == 2
    assert path.read_text() == "gone\n"


def test_check(optest):
    assert optest("lists", "check")[0] == 2
    optest.lists(WHITE_LIST, "test_a\nrelu")
    optest.lists(NO_CHECK_LIST, "test_a.py::TestA\nrelu\ntanh")
    status, text = optest("lists", "check")
    assert (status, text.count("warning"), ":3: tanh has no effect" in text) == (0, 1, True)
    optest.lists(WAIVERS, "[[waiver]]\nop = 1")
    status, text = optest("lists", "check")
    assert (status, "waivers.toml:1: entry 1" in text) == (2, True)


def test_prune_edits_the_file_that_holds_the_entry(optest):
    entry = '[[failure]]\nop = "{}"\ncheck = "output"\nkind = "raised"\nreason = "why"\n'.format
    kept = optest.lists(KNOWN_FAILURES, entry("tanh"))
    (kept.parent / "known_failures").mkdir()
    pruned = optest.lists("known_failures/unary.toml", entry("relu") + entry("tanh"))
    known = check("tanh", status="known", problems=(Problem("raised"),))
    status, text = optest("lists", "prune", optest.results([known, *sound()]))
    assert (status, "stale: known_failures/unary.toml:1: entry 1 (relu)" in text) == (0, True)
    assert (kept.read_text(), pruned.read_text()) == (entry("tanh"), entry("tanh"))
