import pytest

from optest.defects import KNOWN_FAILURES, WAIVERS, WHITE_LIST, read_lists
from optest.defects.files import MAX_BYTES
from optest.defects.waivers import unwaived
from optest.errors import BadFile
from optest.inventory import Platform
from optest.records import Problem, Record

TEST = "cases/nn/test_relu_op.py::TestRelu::test_a[x#1]"
FAILURE = '[[failure]]\nop = "relu"\ncheck = "grad"\nerror = "differ"\nreason = "why"\n'


def lists_with(folder, name, content):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_lists(folder)


def record(**changes):
    fields = {"test": TEST, "op": "relu", "kernel": "relu", "check": "grad", "path": "pir"}
    fields |= {"place": "cpu", "dtype": "float64", "variant": "", "status": "passed"}
    return Record(**fields | {"gating": True, "reason": ""} | changes)


@pytest.mark.parametrize(
    ("text", "listed"),
    [
        ("test_relu_op", True),
        ("relu", True),
        ("\ufefftest_relu_op\r\n\r\n", True),
        ("other\rtest_relu_op\r", True),
        (" \ttest_relu_op.py  # why\n", True),
        ("test_relu_op\u00a0\n", True),
        ("cases\\nn\\test_relu_op.py", True),
        ("./cases/nn/test_relu_op.py::TestRelu", True),
        (f"{TEST} # a comment", True),
        ("test_relu_op.py::TestRelu::test_a", True),
        ("# test_relu_op", False),
        ("test_relu", False),
        ("relu6", False),
        ("other/test_relu_op.py", False),
        ("test_relu_op.py::TestRel", False),
        ("", False),
    ],
)
def test_text_list(tmp_path, text, listed):
    assert lists_with(tmp_path, WHITE_LIST, text).white.has(TEST, ["relu"]) == listed


def test_toml_saved_on_windows(tmp_path):
    clean = lists_with(tmp_path, KNOWN_FAILURES, FAILURE).rules
    windows = lists_with(tmp_path, KNOWN_FAILURES, "\ufeff" + FAILURE.replace("\n", " \r\n"))
    assert windows.rules == clean
    assert clean[0].op == "relu"


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        (WHITE_LIST, "a\nb, c\n", ":2: 'b, c' is not one"),
        (WHITE_LIST, "relu".encode("utf-16"), ":1: not UTF-8"),
        (WHITE_LIST, b"#" * (MAX_BYTES + 1), "larger than the limit"),
        (f"{WHITE_LIST}.txt", "relu", "rename it"),
        (KNOWN_FAILURES, "[[failure]]\nop = relu", "line 2"),
        (
            KNOWN_FAILURES,
            FAILURE.replace("[[failure]]", "[failure]"),
            "must start with [[defect]]",
        ),
        (KNOWN_FAILURES, FAILURE + 'path = "pir"', "entry 1 (op 'relu'): unknown key 'path'"),
        (KNOWN_FAILURES, FAILURE + 'paths = ["pri"]', "paths cannot be 'pri'"),
        (KNOWN_FAILURES, FAILURE + 'paddle = "3"', "paddle must be a range"),
        (KNOWN_FAILURES, FAILURE + FAILURE.replace("why", " "), "entry 2"),
        (KNOWN_FAILURES, FAILURE.replace('"differ"', "[]"), "error must hold"),
        (WAIVERS, '[[waiver]]\nop = "relu"\nrule = "tolerance"', "missing required field `reason`"),
        (WAIVERS, '[[waiver]]\nop = "a"\nrule = "tolerence"\nreason = "b"', "mean 'tolerance'?"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "bytes",
)
def test_malformed_list_is_named(tmp_path, name, content, message):
    with pytest.raises(BadFile) as raised:
        lists_with(tmp_path, name, content)
    assert str(raised.value).startswith(str(tmp_path / name))
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("field", "selected"),
    [
        ("", True),
        ('paths = "eager"', False),
        ('dtype = ["float32", "float64"]', True),
        ('dtype = "float32"', False),
        ('variant = "views"', False),
        ('place = "gpu"', False),
        ('paddle = ">=3,<4"', True),
        ('paddle = "<3"', False),
        ('test = "test_other"', False),
    ],
)
def test_known_failure_is_narrow(tmp_path, field, selected):
    (entry,) = lists_with(tmp_path, KNOWN_FAILURES, FAILURE + field).rules
    assert entry.selects(record(), Platform("3.3.1", ())) == selected


def test_exemption_needs_its_own_waiver(tmp_path):
    text = '[[waiver]]\nop = "relu"\nrule = "tolerance"\nreason = "why"'
    waivers = lists_with(tmp_path, WAIVERS, text).waivers
    (line,) = unwaived(waivers, [("tolerance", record()), ("no_grad_set", record())])
    assert "no no_grad_set waiver for relu" in line


def test_entries_know_their_file_and_line(tmp_path):
    hiding = FAILURE.replace('"why"', "'''\n[[failure]] {\n'''  # [[ {") + 'repro = "\\"{"\n'
    (tmp_path / "known_failures").mkdir()
    (tmp_path / "known_failures" / "b.toml").write_text(f'place = "gpu"\n{hiding}\n{FAILURE}')
    inline = '{op = "a", check = "grad", kind = "raised", reason = "b"},\n'
    (tmp_path / "known_failures" / "c.toml").write_text(f"failure = [\n{inline}{inline}]")
    (tmp_path / "known_failures" / ".#b.toml").write_text("an editor's lock")
    entries = lists_with(tmp_path, KNOWN_FAILURES, FAILURE).rules
    assert [(str(each.origin), each.place) for each in entries] == [
        ("known_failures.toml:1", None),
        ("known_failures/b.toml:2", "gpu"),
        ("known_failures/b.toml:11", "gpu"),
        ("known_failures/c.toml:2", None),
        ("known_failures/c.toml:3", None),
    ]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ('kind = "value"', "kind cannot be 'value'. Did you mean 'values'?"),
        ('tensor = "Out"', "tensor needs a kind"),
        ('kind = "raised"\nmax_error = 0.1', 'it needs kind = "values"'),
        ('kind = "values"\ndetail = "x"', "detail has no effect"),
        ('kind = "values"\ngot = "NaN"', "got cannot be 'NaN'"),
        ('kind = "values"\nmax_share = 50', "max_share"),
        ('kind = "values"\nmax_error = nan', "max_error"),
        ('reach = "private"', "reach cannot be"),
        ('issue = "1234"', "issue must be a URL"),
        ('origin = "here"', "unknown key 'origin'"),
    ],
)
def test_key_that_cannot_work_is_refused(tmp_path, keys, message):
    (tmp_path / "known_failures").mkdir()
    with pytest.raises(BadFile) as raised:
        lists_with(tmp_path, "known_failures/a.toml", FAILURE + FAILURE + keys)
    assert str(raised.value).startswith(f"{tmp_path}/known_failures/a.toml:6: entry 2")
    assert message in str(raised.value)


@pytest.mark.parametrize(
    ("keys", "excused"),
    [
        ('error = "crashed"', []),
        ('error = ["crashed", "boom"]', ["raised", "shape"]),
        ('error = ["crashed", "boom"]\nkind = "raised"', ["raised"]),
    ],
)
def test_crash_in_the_form_of_earlier_releases_keeps_its_meaning(tmp_path, keys, excused):
    text = f'[[failure]]\nop = "relu"\ncheck = "grad"\nreason = "why"\nrepro = "x"\n{keys}'
    (entry,) = lists_with(tmp_path, KNOWN_FAILURES, text).rules
    problems = [
        Problem(kind, detail=said) for kind in ("raised", "shape") for said in ("boom", "no")
    ]
    assert (
        entry.symptom.may_crash,
        [each.kind for each in problems if entry.symptom.fits(each)],
    ) == (
        True,
        excused,
    )
