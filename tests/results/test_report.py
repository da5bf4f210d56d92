"""`optest report`, `diff` and `ops`."""

import csv
import io
import json
import re
import subprocess
import sys

import pytest
from markdown_it import MarkdownIt

from optest.inventory import Operator, folded_name, group_of, is_gradient
from optest.results import lines
from optest.results.arguments import Argument
from optest.summaries import CallSummary, TensorSummary
from tests.support.runs import FLOATS, INVENTORY, PATHS, check, sound

MARKUP = "`` <img src=x onerror=alert(1)> [a](b) | **c** @team\x1b[2J </details>"


def report(optest, records, form, **run):
    status, text = optest("report", optest.results(records, **run), "--format", form)
    assert status == 0
    return json.loads(text) if form == "json" else text


def test_only_a_passed_comparison_is_coverage(optest):
    statuses = ("known", "unchecked", "off", "unsupported", "failed", "crashed")
    records = [*sound(), *(check("tanh", status=status) for status in statuses)]
    records += [check("reduce_max", kernel="max_raw"), check("equal", "meta", "pir")]
    records += [check("api.take", kernel=""), check("relu_coo")]
    found = report(optest, records, "json")
    assert found["forward"] == {"covered": 2, "of": 4}
    assert found["backward"] == {"covered": 1, "of": 3}
    assert found["not_counted"] == {"Python API": 1}
    assert found["sparse"]["forward"] == {"covered": 1, "of": 1}
    assert "Sparse kernels: 1 of 1 forward" in report(optest, records, "table")
    records[-1] = check("relu_coo", status="known")
    assert report(optest, records, "json")["sparse"]["forward"] == {"covered": 0, "of": 1}


def test_dtypes_and_functions_are_counted(optest):
    records = [
        *sound(),
        check("tanh", status="known"),
        check("tanh", dtype="float32", status="off"),
    ]
    records += [check("api.take", kernel=""), check("api.cov", kernel="", status="failed")]
    functions = {"take": "", "cov": "", "relu": "relu", "tanh": "tanh"}
    found = report(optest, records, "json", functions=functions)
    assert found["dtypes"] == {"covered": 2, "of": 4}
    assert found["functions"] == {
        "composed": {"take": True, "cov": False},
        "direct": {"relu": True, "tanh": False},
    }


def test_arguments_that_no_compared_call_has_varied_are_listed(optest):
    def call(status="passed", inputs=(), outputs=("Out",), **attrs):
        tensors = {name: TensorSummary(name, [2], "float64") for name in ("X", *inputs, *outputs)}
        summary = CallSummary(
            {name: tensors[name] for name in ("X", *inputs)},
            {"use_cudnn": False, "alpha": 1.0, **attrs},
            {name: tensors[name] for name in outputs},
            absent=sorted({"Scale", "Bias", "axis"} - {*inputs, *attrs}),
            unstated=sorted({"Mask", "Norm"} - {*outputs}),
        )
        return check(status=status, call=summary.as_text())

    records = [call(), call("known", ["Scale"], ["Out", "Norm"], axis=1)]
    records += [call("unchecked", ["Bias"], ["Out", "Mask"], alpha=2.0)]
    found = report(optest, records, "json")["unvaried"]
    assert {each["name"]: (each["gap"], bool(each["reason"])) for each in found} == {
        "Bias": ("never given", False),
        "Mask": ("never compared", False),
        "alpha": ("always 1.0", False),
        "use_cudnn": ("always False", True),
    }
    text = report(optest, records, "markdown")
    assert "Arguments: 5 of 9 are varied, and 1 need not be" in text and "relu: Bias" in text
    results = optest.results(records)
    assert json.loads(optest("ops", "--format=json", "--unvaried", results)[1]) == found
    assert "4 arguments" in optest("ops", "--unvaried", results)[1]


def test_reason_for_an_argument_holds_only_for_the_operators_that_it_names():
    def has_reason(op, name):
        return bool(Argument(op, name, "never given").reason)

    assert has_reason("reduce_max", "out_dtype") and has_reason("reduce_prod", "in_dtype")
    assert not has_reason("reduce_sum", "out_dtype")
    assert has_reason("api.dropout1d", "inplace") and not has_reason("api.dropout", "inplace")


def test_kernel_that_cannot_have_a_case_is_no_gap_and_no_coverage(optest):
    inventory = INVENTORY | {"all_reduce": Operator(("float32",))}
    text = report(optest, sound(), "markdown", inventory=inventory)
    assert "Forward: 1 of 5" in text and "No case: 3, and 1 that cannot have one" in text
    assert "1 operators that cannot have a case: it exchanges data" in text


def test_states_are_kept_apart(optest):
    by_path = {"legacy": "known", "translated": "unchecked", "pir": "off", "eager": "passed"}
    records = [check(path=path, status=status) for path, status in by_path.items()]
    rows = csv.DictReader(io.StringIO(report(optest, records, "csv")))
    states = {(r["operator"], r["check"], r["path"], r["dtype"]): r["state"] for r in rows}
    assert {path: states["relu", "output", path, "float64"] for path in by_path} == by_path
    assert states["relu", "output", "eager", "float32"] == "never tested"
    assert states["tanh", "grad", "pir", "float64"] == "never tested"
    assert states["equal", "grad", "pir", "float64"] == "unsupported"


def test_pir_progress(optest):
    records = [
        check(path="translated"),
        check("tanh", path="translated", gating=False),
        check("max", path="translated", status="failed", gating=False),
        check("equal", path="translated", status="off", gating=False),
    ]
    assert "PIR: 1 listed, 1 ready to promote, 1 failing, 1 untested" in report(
        optest, records, "table"
    )


def test_unlisted_name_that_does_not_translate_is_not_ready_through_a_listed_one(optest):
    first_version = check("relu_v1", path="translated", status="known", kernel="relu", gating=False)
    table = report(optest, [check(path="translated"), first_version], "table")
    assert "PIR: 1 listed, 0 ready to promote" in table


def test_names_and_messages_stay_text(optest):
    records = [check(MARKUP, status="failed", reason=MARKUP), check("=1+1", reason="@SUM(A1)")]
    records.append(check(MARKUP, status="known"))
    markdown = report(optest, records, "markdown", paddle_commit=MARKUP)
    html = MarkdownIt().enable("table").render(markdown)
    assert "&lt;img src=x onerror=alert(1)&gt; [a](b) | **c** @team" in html
    assert not any(tag in html for tag in ("<img", "<a ", "<strong>c"))
    assert html.count("<details>") == html.count("</details>")
    assert "\x1b" not in report(optest, records, "table") + optest.gate(records)[1]
    cells = [
        cell for row in csv.reader(io.StringIO(report(optest, records, "csv"))) for cell in row
    ]
    assert {MARKUP, "'=1+1", "'@SUM(A1)"} <= set(cells)


def test_markdown_fits_a_comment(optest):
    records = [
        check(f"op{number}" * 20, status=status, reason="x" * 999)
        for number in range(1000)
        for status in ("failed", "known")
    ]
    text = report(optest, records, "markdown")
    assert len(text) < 65_536
    assert "1,000 failures" in text


def test_markdown_has_the_verdict_and_what_has_changed(optest):
    old = optest.results([*sound(), check("tanh", status="known")], "old.jsonl")
    new = optest.results([*sound()[1:], check(path="legacy", status="failed"), *sound("tanh")])
    text = optest("report", new, "--baseline", old, "--format=markdown")[1]
    assert "**The gate fails, for 2 reasons.**" in text
    assert "**Regressions:** 1 checks of 1 operators\n\n- `relu output on legacy: passed" in text
    assert "**Fixes:** 1 checks" in text
    assert "**The gate passes.**" in report(optest, sound(), "markdown")
    assert optest("report", new, "--baseline", old, "--format=csv")[0] == 2


@pytest.mark.parametrize("form", ["table", "markdown", "json", "csv"])
@pytest.mark.parametrize(
    "extent",
    [
        {"left_out": {"cases/test_tanh.py": []}, "operators": ("relu",)},
        {"command": ("trace", "a.py")},
        {"complete": False},
    ],
    ids=["selected", "traced", "stopped"],
)
def test_a_partial_run_speaks_only_of_what_it_ran(form, extent, optest):
    def text_of(**run):
        run |= {"passes": ("fc_fuse_pass", "other_fuse_pass"), "cpu_only": ("lacking",)}
        run |= {"functions": {"relu": "relu", "uncalled": ""}, "paths": (*PATHS, "predictor")}
        records = [check(), check(path="predictor", passes=("fc_fuse_pass",))]
        return optest("report", optest.results(records, **run), "--format", form)[1]

    others = "tanh|other_fuse_pass|never matched|uncalled|lacking|grad2|No case|untested"
    assert re.search(others, text_of()) and not re.search(others, text := text_of(**extent))
    assert "relu" in text or form == "markdown"
    if "operators" in extent and form in ("table", "markdown"):
        assert "Forward: 1 of 1 selected operators" in text and "1 test for relu" in text


def test_a_skipped_operator_is_not_said_to_have_no_case(optest):
    skipped = [lines.Tested("t.py::a", "skipped", "reduce_max", "it needs AVX-512")]
    for form in ("table", "markdown"):
        text = report(optest, sound(), form, tests=skipped)
        assert "max: its tests were skipped: it needs AVX-512" in text and "No case: 2," in text
    assert list(report(optest, sound(), "json", tests=skipped)["no_check"]) == ["max"]
    missing = json.loads(optest("ops", "--format=json", "--missing", "run.jsonl")[1])
    assert [each["kernel"] for each in missing] == ["equal", "tanh"]


def test_the_modern_name_comes_first(optest):
    inventory = {"add_n": Operator(FLOATS, legacy=("sum",))}
    inventory["determinant"] = Operator(FLOATS, legacy=("determinant",))
    old = optest.results([check("sum", kernel="add_n")], "old.jsonl", inventory=inventory)
    records = [check("sum", kernel="add_n", status="failed"), check("determinant")]
    new = optest.results(records, inventory=inventory)
    for command in (["gate", new], ["diff", old, new], ["report", new]):
        assert "add_n (sum) output" in optest(*command)[1]
    assert "\ndet " in optest("report", new)[1]
    assert check("sum", kernel="").op_label == "sum"  # as a trace names the function of a crash


def test_the_gate_as_json(optest):
    status, text = optest.gate([*sound(), check(status="failed", reason="bad")], "--format=json")
    found = json.loads(text)
    assert (status, found["passes"], found["checks"]) == (1, False, {"failed": 1, "passed": 10})
    assert len(found["reasons"]) == 1 and "bad" in found["reasons"][0]
    status, text = optest.gate(sound(), "--format=json")
    assert (status, json.loads(text)["passes"], json.loads(text)["reasons"]) == (0, True, [])


def test_report_needs_no_paddle(optest):
    hidden = "import sys; sys.modules['paddle'] = None\n"
    program = hidden + "from optest.cli import main; sys.exit(main())"
    results = optest.results(sound())
    subprocess.run([sys.executable, "-c", program, "report", results, "-o", "r.html"], check=True)
    assert (optest.folder / "r.html").read_text().startswith("<!doctype html>")


def test_diff(optest):
    old = [check(), check("tanh", status="known", reason="NaN"), check("max")]
    new = [check(status="failed", reason="wrong"), check("tanh"), check("equal")]
    files = optest.results(old, "old.jsonl", paddle="2.6.2"), optest.results(new)
    status, text = optest("diff", *files)
    assert status == 1
    assert [line.strip() for line in text.splitlines() if line] == [
        "From Paddle 2.6.2 on cpu to Paddle 3.3.1 on cpu",
        "Regressions: 1 checks of 1 operators",
        "relu output on eager: passed -> failed, in cases/test_relu.py::Test::test_a: wrong",
        "Fixes: 1 checks of 1 operators",
        "tanh output on eager: known -> passed, in cases/test_tanh.py::Test::test_a: NaN",
        "No longer compared: 1 checks of 1 operators",
        "max output on eager: passed -> absent, in cases/test_max.py::Test::test_a",
        "Newly compared: 1 checks of 1 operators",
        "Coverage",
        "operators: 4 -> 4",
        "forward: 2 -> 2",
        "gained: equal, tanh",
        "lost: max, relu",
        "backward: 0 -> 0",
    ]
    assert optest("diff", files[1], files[1])[0] == 0


def test_ops_of_the_installed_paddle(optest):
    ops = {each["kernel"]: each for each in json.loads(optest("ops", "--format=json")[1])}
    assert 450 < len(ops) < 750
    assert not {"max_raw", "relu_coo", "relu_grad", "det"} & ops.keys()
    assert ("fill_any" in ops["fill"]["legacy"], ops["fill"]["in_place"]) == (True, "fill_")
    assert ops["determinant"]["legacy"] == ["determinant"]
    assert [ops[name]["gradient"] for name in ("tanh", "scale", "equal")] == [
        "kernel",
        "composed",
        "",
    ]
    assert (ops["softmax"]["decomposition"], ops["svd"]["decomposition"]) == (True, False)
    status, text = optest("ops", "--place=nowhere")
    assert (status, "It has: cpu" in text) == (2, True)


def test_ops_without_a_case(optest):
    results = optest.results([check(status="failed"), check("reduce_max", kernel="max_raw")])
    listed = json.loads(optest("ops", "--format=json", "--missing", results)[1])
    assert [each["kernel"] for each in listed] == ["equal", "tanh"]


@pytest.mark.parametrize(
    ("kernel", "counted_as"),
    [
        ("max_raw", "max"),
        ("grad_add", "grad_add"),
        ("full_int_array", "full_int_array"),
        ("max_double_grad", "gradient"),
        ("add_coo_coo", "sparse"),
        ("slice_array", "tensor array"),
    ],
)
def test_counting_rule(kernel, counted_as):
    group = "gradient" if is_gradient(kernel) else group_of(kernel)
    assert (folded_name(kernel, ["max"]) if group == "dense" else group) == counted_as
