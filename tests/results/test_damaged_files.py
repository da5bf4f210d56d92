"""Whatever is done to a file, a command gives a result or a short error that names a cause.

To search for longer: `EXAMPLES=3000 pytest tests/test_damaged_files.py`.
"""

import json
import os
import re
import shutil
from pathlib import Path

import msgspec
import pytest
import tomli_w
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from optest.defects import KNOWN_FAILURES, LIMITATIONS, WAIVERS, WHITE_LIST, read_lists
from optest.defects.toml import skeleton
from optest.errors import MAX_MESSAGE
from optest.results.formats import FORMATS
from tests.support import checkout
from tests.support.runs import check, sound, wrong_values

RELEASED = Path(__file__).parents[1].joinpath("released") / "6e6c3d4"
searching = settings(
    max_examples=int(os.environ.get("EXAMPLES", 25)), suppress_health_check=list(HealthCheck)
)

ODD_TEXT = ["", " ", "\n", "\r", "\x00", "\x1b[2J", "\u2028", "²", "é", "nan", "None", "class"]
ODD_TEXT += ["::", "/", "..", "[", "*", "-x", "=1", "9" * 5000, "a." * 3000, "x" * 30_000]
ODD_VALUES = [*ODD_TEXT, 0, -1, 2**70, 1e308, 1e-320, True, [], [""], [[]], [1], {}, {"": []}]
SYNTAX = [*"\"'\\#=,.:;[]{}()<>-&*!|@\t\ufeff", '"""', "'''", "->", "\\u0000", "\\ud800", "1e999"]
SYNTAX += ["0x" + "f" * 5000, "[" * 2000, "(" * 150, "[" * 40 + "]#]"]


@st.composite
def with_damaged_text(draw, text):
    """Words and signs are dropped, put in, or copied from elsewhere. Some bytes are no UTF-8."""
    pieces = [each.encode() for each in re.findall(r"\w+|\W", text)]
    strange = st.sampled_from([b"\xff", *(each.encode() for each in (*ODD_TEXT, *SYNTAX))])
    for _ in range(draw(st.integers(1, 3))):
        start = draw(st.sampled_from(range(len(pieces) + 1)))
        length = draw(st.sampled_from([0, 1, 1, 1, 2, 10, 1000]))
        new = st.lists(strange | st.sampled_from(pieces or [b""]), max_size=2)
        pieces[start : start + length] = draw(new)
    return b"".join(pieces)


@st.composite
def with_damaged_values(draw, document, odd=ODD_VALUES):
    """The syntax stays right, so the damage gets past the parser."""
    document = json.loads(json.dumps(document))
    for _ in range(draw(st.integers(1, 3))):
        places = list(places_in(document))
        parent, key = draw(st.sampled_from(places))
        alike = [each for each in odd if type(each) is type(parent[key])]
        alike += (other[name] for other, name in places if name == key)
        new = st.sampled_from(alike) | st.sampled_from(odd)
        if draw(st.integers(0, 9)) or parent is document:
            parent[key] = json.loads(json.dumps(draw(new)))
        else:
            del parent[key]
    return document


def places_in(value):
    keys = value if isinstance(value, dict) else range(len(value)) if type(value) is list else ()
    for key in keys:
        yield value, key
        yield from places_in(value[key])


def result_or_refusal(optest, *arguments):
    """Any exception fails the test."""
    status, text = optest(*arguments)
    assert not re.search(r"[\x00\x1b]", text) or "--format=csv" in arguments
    if status == 2:
        error = text[text.index("optest: ") :]
        assert 20 < len(error) < 2 * MAX_MESSAGE
    return status, text


def results_of_format(number, optest):
    if number == 1:
        run, *rest = map(json.loads, (RELEASED / "results.jsonl").read_text().splitlines())
        run["inventory"] = {op: run["inventory"][op] for op in ("sin", "sinh", "exp", "abs")}
        kept = list({(x["type"], x.get("status"), x.get("outcome")): x for x in rest}.values())
        end = next(line for line in kept if line["type"] == "end")
        end["lines"] = len(kept) - 2
        return [run, *kept]
    records = [check(), check(check="grad", exemptions=("tolerance",)), check(status="crashed")]
    records += [wrong_values("sin", "known"), wrong_values("tanh", "failed")]
    path = optest.results(records, deselected=["cases/test_relu.py::Test::test_b"])
    return list(map(json.loads, path.read_text().splitlines()))


def as_lines(lines):
    return "".join(json.dumps(line) + "\n" for line in lines)


@pytest.mark.parametrize("number", [1, 2])
@pytest.mark.parametrize("damage", ["text", "values"])
@searching
@given(st.data())
def test_results(optest, number, damage, data):
    shutil.copytree(RELEASED / "white_lists", "white_lists", dirs_exist_ok=True)
    lines = results_of_format(number, optest)
    Path("old.jsonl").write_text(as_lines(lines))
    if damage == "text":
        Path("new.jsonl").write_bytes(data.draw(with_damaged_text(as_lines(lines))))
    else:
        Path("new.jsonl").write_text(as_lines(data.draw(with_damaged_values(lines))))
    status, text = result_or_refusal(optest, "diff", "old.jsonl", "new.jsonl")
    if status == 2:
        assert "new.jsonl:" in text
        return
    for files in (["new.jsonl", "--baseline=old.jsonl"], ["old.jsonl", "--baseline=new.jsonl"]):
        result_or_refusal(optest, "gate", *files)
        result_or_refusal(optest, "gate", *files, "--partial", "--only-new")
    for form in FORMATS:
        assert result_or_refusal(optest, "report", "new.jsonl", f"--format={form}")[0] == 0
    for action in ("promote", "prune"):
        result_or_refusal(optest, "lists", action, "new.jsonl", "--dry-run")


def use_lists(optest, name, content):
    shutil.rmtree("white_lists", ignore_errors=True)
    optest.lists(name, "").write_bytes(content)
    status, text = result_or_refusal(optest, "lists", "check")
    if status == 2:
        assert name in text
        return
    records = [*sound("sin", test="cases.py::Unary::test_known"), wrong_values("sinh", "known")]
    results = optest.results([*records, *sound("exp", test="cases.py::Unary::test_waived")])
    assert result_or_refusal(optest, "gate", results, "--lists=white_lists")[0] != 2
    result_or_refusal(optest, "lists", "prune", results, "--lists=white_lists")
    read_lists(Path("white_lists"))  # what it leaves is still a list


@pytest.mark.parametrize("name", [KNOWN_FAILURES, LIMITATIONS, WAIVERS, WHITE_LIST])
@searching
@given(st.data())
def test_text_of_a_list(optest, name, data):
    text = (RELEASED / "white_lists" / name).read_text()
    use_lists(optest, name, data.draw(with_damaged_text(text)))


@pytest.mark.parametrize("name", [KNOWN_FAILURES, WAIVERS])
@searching
@given(st.data())
def test_values_of_a_list(optest, name, data):
    document = msgspec.toml.decode((RELEASED / "white_lists" / name).read_text())
    use_lists(optest, name, msgspec.toml.encode(data.draw(with_damaged_values(document))))


@searching
@given(
    with_damaged_text("# Names.\nNEED_TO_FIX_OP_LIST = ['sin']\nNEED_TO_FIX_OP_LIST += ('a',)\n")
)
def test_list_in_python(optest, content):
    use_lists(optest, "check_shape_white_list.py", content)


@searching
@given(st.lists(st.text("\"'\\#\n a.", max_size=8), min_size=1, max_size=3), st.booleans())
def test_limits_do_not_look_into_strings(values, multiline):
    text = tomli_w.dumps(dict(zip("abc", values, strict=False)), multiline_strings=multiline)
    assert skeleton(text).split() == [f"{key}=_" for key in "abc"[: len(values)]]
    assert skeleton(text).count("\n") == text.count("\n")


DEFINITIONS = {
    "ops": checkout.OPS,
    "backward": checkout.BACKWARD,
    "op_compat": checkout.COMPAT,
}


def use_definitions(optest, **damaged):
    folder = Path("paddle", checkout.NEW)
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in DEFINITIONS.items():
        (folder / f"{name}.yaml").write_bytes(damaged.get(name, text.encode()))
    status, text = result_or_refusal(optest, "audit", "--source=paddle", "--json")
    if status == 2:
        assert re.search(r"\.yaml:\d+: ", text)
        return
    result_or_refusal(optest, "audit", "--source=paddle", "blend", "step")
    for operator in json.loads(text)["operators"]:
        status, text = result_or_refusal(optest, "new", "--source=paddle", "--", operator["name"])
        assert status == 0
        case = re.sub(r"(?m)^(warning: .*|from optest import OpSweep)$", "", text)
        exec(case, {"OpSweep": object})


@pytest.mark.parametrize("legacy", ["", "1st", "class", "a-b"])
def test_any_legacy_name_gives_a_case_that_loads(optest, legacy):
    compat = f"- op : blend\n  inputs : {{x : {legacy}, y : Y}}\n"
    use_definitions(optest, op_compat=compat.encode())


@pytest.mark.parametrize("name", DEFINITIONS)
@searching
@given(st.data())
def test_text_of_definitions(optest, name, data):
    use_definitions(optest, **{name: data.draw(with_damaged_text(DEFINITIONS[name]))})


@pytest.mark.parametrize("key", ["op", "args", "output", "inplace", "forward"])
@searching
@given(st.data())
def test_signature(optest, key, data):
    """In quotes, so that the YAML stays valid."""
    name = "backward" if key == "forward" else "ops"
    signature = re.search(rf"\b{key} : (.*)", DEFINITIONS[name])[1]
    damaged = data.draw(with_damaged_text(signature)).decode(errors="replace")
    text = DEFINITIONS[name].replace(signature, json.dumps(damaged), 1)
    use_definitions(optest, **{name: text.encode()})


@pytest.mark.filterwarnings("ignore:invalid escape")
@searching
@given(st.data())
def test_default_value(optest, data):
    words = [
        "1",
        "0.5f",
        "1e999",
        "1e999j",
        "-",
        "{",
        "}",
        "[",
        "]",
        ",",
        ":",
        "...",
        "b'a'",
        "true",
    ]
    words += ['"a"', '"\\d"', "0x" + "f" * 5000, "DataType::", "{1:1e999}", "{{1e999}}"]
    default = "".join(data.draw(st.lists(st.sampled_from(words), min_size=1, max_size=3)))
    signature = json.dumps(f"(Tensor param, float rate = {default})")
    text = DEFINITIONS["ops"].replace("(Tensor param, float lambda)", signature)
    use_definitions(optest, ops=text.encode())
