"""`optest audit --source` and `optest new --source`, on a small checkout of our own."""

import json

import pytest

from optest.defects.files import MAX_BYTES
from tests.support.checkout import BACKWARD, COMPAT, NEW, OLD, OPS


@pytest.fixture(params=[NEW, OLD])
def checkout(request, optest):
    def write(name, text):
        path = optest.folder / "paddle" / (name if "/" in name else f"{request.param}/{name}.yaml")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(text.encode())
        return path

    for name, text in {"ops": OPS, "backward": BACKWARD, "op_compat": COMPAT}.items():
        write(name, text)
    write.is_new = request.param == NEW
    return write


def audit(optest, *names):
    status, text = optest("audit", *names, "--source=paddle", "--json")
    items = [item for each in json.loads(text)["operators"] for item in each["items"]]
    assert status == any(item["verdict"] == "gap" for item in items)
    return items


def gaps(optest, *names):
    found = (item for item in audit(optest, *names) if item["verdict"] == "gap")
    return [f"{item['where'].rpartition('/')[2]} {item['text']}" for item in found]


def test_sound_definitions_by_either_name(optest, checkout):
    checkout("ops", "\ufeff" + OPS.replace("\n", "\r\n"))
    checkout("test/white_list/pir_op_test_white_list", "test_other\ntest_blend_v2_op\n")
    checkout("test/white_list/pir_op_test_no_check_list", "")
    items = audit(optest, "blend_v2")
    assert items == audit(optest, "blend")
    assert [(item["topic"], item["verdict"]) for item in items] == [
        *((topic, "ok") for topic in ("definition", "infer_meta", "backward", "op_compat")),
        ("white list", "ok"),
        ("no-check list", "note"),
    ]
    assert optest("audit", "--source=paddle") == (0, "\nAudited: 2. With gaps: 0.\n")


@pytest.mark.parametrize(
    ("file", "old", "new", "gap"),
    [
        ("ops", "  infer_meta :\n    func : BlendInferMeta\n", "", "ops.yaml:2 it has none"),
        ("ops", "optional : mask", "optional : masc", "ops.yaml:2 optional names masc"),
        ("ops", "intermediate : saved", "intermediate : x", "ops.yaml:2 intermediate names x"),
        ("ops", "(x -> out)", "(x -> result)", "ops.yaml:2 inplace names result"),
        ("backward", "op : blend_grad", "op : other", "backward.yaml blend_grad, named at"),
        ("backward", "forward : blend", "forward : mix", "forward line is that of mix"),
        ("backward", "Tensor[] y, ", "Tensor y, ", "backward.yaml:1 blend_grad: its forward line"),
        ("backward", ", DataType dtype", "", "forward line has the attributes"),
        ("backward", "Scalar weight, I", "Scalar weight = 2, I", "the default of weight"),
        ("backward", "Tensor[](parts), ", "", "forward line has the outputs"),
        ("backward", "(Tensor saved,", "(Tensor x_grad,", "Tensor x_grad is no input"),
        ("backward", "fast = true", "fast", "bool fast is no attribute"),
        ("backward", "Tensor(x_grad)", "Tensor(z_grad)", "z_grad is no input's gradient"),
        ("op_compat", "x : X", "z : X", "op_compat.yaml:1 inputs maps z"),
        ("op_compat", "x : X", "out : X", "op_compat.yaml:1 inputs maps out"),
        ("op_compat", "out : Out", "result : Out", "outputs maps result"),
        ("op_compat", "axes : dims", "axis : dims", "attrs maps axis"),
        ("op_compat", "    weight :", "    wait :", "scalar or int_array maps wait"),
        ("op_compat", "  backward : blend_grad (blend_v2_grad)\n", "", "not map the backward"),
        ("op_compat", "blend_grad (", "blend_gard (", "not map the backward"),
    ],
)
def test_each_gap_names_the_file_to_edit(optest, checkout, file, old, new, gap):
    text = {"ops": OPS, "backward": BACKWARD, "op_compat": COMPAT}[file]
    checkout(file, text.replace(old, new))
    (found,) = gaps(optest)
    assert gap in found


def test_definition_that_pir_does_not_read(optest, checkout):
    text = "- op : old\n  args : (Tensor x)\n  output : Tensor\n"
    checkout(f"{NEW}/legacy/static_ops.yaml" if checkout.is_new else "legacy_ops", text)
    assert "PIR does not read" in gaps(optest, "old")[0]
    pir = (
        f"{NEW}/inconsistent/static_"
        if checkout.is_new
        else "paddle/fluid/pir/dialect/operator/ir/"
    )
    checkout(f"{pir}ops.yaml", text)
    assert "no PIR API is generated" in gaps(optest, "old")[0]
    generator = "raise SystemExit\nPD_MANUAL_OP_LIST = {\n    'old',\n}\n"
    checkout("paddle/fluid/pir/dialect/op_generator/op_gen.py", generator)
    assert gaps(optest, "old") == []


def test_legacy_name_that_only_the_cpp_knows(optest, checkout):
    checkout("paddle/phi/ops/compat/step_sig.cc", "PD_REGISTER_BASE_KERNEL_NAME(step_v2, step_);")
    assert gaps(optest, "step_v2") == ["op_compat.yaml it needs the entry `step_ (step_v2)`"]


def test_unknown_name_gets_the_nearest(optest, checkout):
    assert "Similar names: blend" in gaps(optest, "blnd")[0]
    status, text = optest("new", "blnd", "--source=paddle")
    assert (status, "Similar names: blend" in text) == (2, True)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (OPS.replace("  optional", "\toptional"), "ops.yaml:9: not valid YAML"),
        (OPS.replace("float lambda)", "float lambda"), "ops.yaml:15: args:"),
        (OPS.replace("float lambda", "lambda"), "ops.yaml:15: args: expected a type and a name"),
        (OPS.replace("{func: StepInferMeta}", "[a]"), "ops.yaml:17: infer_meta: expected keys"),
        ("- op : a\n", "ops.yaml:1: the entry has no 'args'"),
        ("op : a\n", "ops.yaml:1: expected a list of entries"),
        ("\n\n- \x00", "ops.yaml:3: not valid YAML"),
        ("\n" + "[" * 200_000, "ops.yaml:2: "),
        ("- &a {op : a, args : ()}\n- *a", "ops.yaml:2: aliases"),
        ("- !!python/object/apply:os.mkdir [run]", "ops.yaml:1: expected a list of entries"),
        ("#" * (MAX_BYTES + 1), "ops.yaml: larger than the limit"),
    ],
    ids=range(11),
)
def test_bad_yaml_is_named_with_its_line(optest, checkout, text, message):
    checkout("ops", text)
    status, output = optest("audit", "--source=paddle")
    assert (status, message in output) == (2, True), output
    assert not (optest.folder / "run").exists()


def test_new_case_has_the_legacy_names_and_defaults(optest, checkout):
    assert optest("new", "blend", "--source=paddle", "-o", "cases/test_blend.py")[0] == 0
    text = (optest.folder / "cases" / "test_blend.py").read_text()
    exec(text.replace("from optest import OpSweep", "OpSweep = object"), names := {})
    case = names["TestBlendV2"]
    assert (case.op_type, case.output_names, case.no_gradient) == ("blend_v2", ["Out", "parts"], [])
    inputs = {"X": (10, 12), "Y": [(10, 12), (10, 12)]}
    assert case.samples == [
        {**inputs, "weight": 0.5, "dims": [0, -1], "mode": "a, b", "dtype": "float32"}
    ]
    assert optest("new", "step", "--source=paddle", "-o", "cases/test_blend.py")[0] == 2
    assert (optest.folder / "cases" / "test_blend.py").read_text() == text
    compile(optest("new", "step", "--source=paddle")[1], "step", "exec")
