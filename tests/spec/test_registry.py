"""The registry finds specifications, and judges calls that optest has not made up."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import paddle
import pytest

from optest import Call, NotAccepted, Registry
from optest.affected.cases import suite_cases
from optest.errors import BadFile, CaseError
from optest.runtime.kernels import spellings_of
from optest.runtime.state import preserved, static_mode
from optest.suite import case_files, files_about, shipped_root
from tests.support.harness import PADDLE_3, normal, plant_in_output

X = normal(3, 4)
REGISTRY = Registry()

RECORDING = """
import sys
from unittest import mock
import paddle
from optest import Call, Registry

calls, real = [], paddle._C_ops.conv2d

def recording(*arguments):
    calls.append(Call.of_c_ops("conv2d", *arguments))
    return real(*arguments)

x, weight = paddle.randn([2, 6, 7, 5]), paddle.randn([4, 3, 3, 2])
x.stop_gradient = weight.stop_gradient = False
with mock.patch.object(paddle._C_ops, "conv2d", recording):
    y = paddle.nn.functional.conv2d(x, weight, stride=2, padding=1, groups=2)
registry, (call,) = Registry(), calls
expected = registry.match(call).case.outputs.values["Output"].array
assert abs(expected - y.numpy()).max() < 1e-4
records = registry.judge(call)
assert not (wrong := [each for each in records if each.is_failure]), wrong
print(sorted({(r.check, r.path) for r in records if r.status == "passed" and not r.variant}))
print([name for name in sys.modules if name.startswith(("pytest", "_pytest")) or ".test_" in name])
"""


def test_a_real_eager_call_is_judged_in_a_process_without_pytest(tmp_path):
    ran = subprocess.run([sys.executable, "-c", RECORDING], cwd=tmp_path, capture_output=True)
    assert ran.returncode == 0, ran.stderr.decode()
    passed, modules = map(eval, ran.stdout.splitlines()[-2:])
    assert {(c, p) for c in ("output", "grad") for p in ("legacy", "pir", "eager")} <= {*passed}
    assert "optest_suite.cases.nn.test_convolution" in modules
    assert not [name for name in modules if "pytest" in name or ".unary." in name]


def result_of(call):
    return next(iter(REGISTRY.match(call).case.outputs.values.values())).array


@pytest.mark.parametrize("axis", [1, paddle.to_tensor(1)])
def test_an_attribute_may_come_as_a_tensor(axis):
    call = Call.of_c_ops("concat", [paddle.to_tensor(X)] * 2, axis)
    np.testing.assert_array_equal(result_of(call), np.hstack([X, X]))


def test_a_call_of_a_pir_program_is_read_with_its_constant_operands():
    with preserved(), static_mode("cpu", pir=True, flags={}):
        with paddle.pir.core.program_guard(program := paddle.pir.Program()):
            x = paddle.static.data("x", [3, 4], "float64")
            paddle._C_ops.concat([x, x], 1)
        call = Call.of_pir(program.global_block().ops[-1], lambda value: X)
    np.testing.assert_array_equal(result_of(call), np.hstack([X, X]))
    assert call.frozen == ["x"]


def test_defaults_and_modern_names_are_understood():
    np.testing.assert_allclose(result_of(Call("sum", {"x": X})), X.sum())
    np.testing.assert_allclose(result_of(Call("add_n", {"inputs": [X, X]})), 2 * X)
    np.testing.assert_allclose(
        result_of(Call("matmul", {"x": X, "y": X, "transpose_y": True})), X @ X.T
    )


@pytest.mark.parametrize("dtype", ["float32", "int64", "bool"])
def test_of_several_specifications_the_one_for_the_call_is_chosen(dtype):
    call = Call("cast", {"x": X, "dtype": np.dtype(dtype)})
    assert len(REGISTRY.find("cast")) > 3
    assert result_of(call).tobytes() == X.astype(dtype).tobytes()


def test_a_python_function_is_found_by_its_dotted_name():
    np.testing.assert_allclose(result_of(Call("paddle.linalg.pinv", {"x": X})), np.linalg.pinv(X))


@pytest.mark.parametrize(
    ("call", "why"),
    [
        (Call("no_such_thing", {}), "has no specification"),
        (Call("tanh", {"x": X, "speed": 2}), "no argument 'speed'"),
        (Call("matmul", {"x": X}), "the call has no 'y'"),
        (Call("matmul", {"x": X, "y": X}), "TestMatmul"),
        (Call("tanh", {"x": X > 0}), "does not take bool"),
        (Call("conv2d", {"input": X, "filter": X, "data_format": "HWCN"}), "data_format=HWCN"),
        (Call("eigvals", {"x": np.full((2, 2), np.inf)}), "not defined"),
    ],
)
def test_a_call_that_nothing_accepts_gets_the_reason(call, why):
    with pytest.raises(NotAccepted, match=why):
        REGISTRY.match(call)


def test_a_wrong_kernel_fails_and_a_crash_is_survived(monkeypatch):
    plant_in_output(monkeypatch, np.negative, ["eager"])
    plant_in_output(monkeypatch, lambda _: os.abort(), ["legacy"])
    records = REGISTRY.judge(Call("tanh", {"x": X}, frozen=["x"]), ["legacy", "pir", "eager"])
    plain = {r.path: r.status for r in records if (r.check, r.variant) == ("output", "")}
    assert [plain[path] for path in ("legacy", "pir", "eager")] == ["crashed", "passed", "failed"]
    assert "grad" not in {each.check for each in records}


def test_own_cases_come_first_and_may_reuse_the_shipped_ones(tmp_path):
    REGISTRY.find("conv2d")
    text = "from optest_suite.cases.nn import test_convolution as shipped\n"
    (tmp_path / "test_mine.py").write_text(text + "class TestMine(shipped.TestConv2d): ...")
    ids = [spec.id.rpartition("::")[2] for spec in Registry(tmp_path).find("conv2d")]
    assert ids[:2] == ["TestMine", "TestConv2d"]


def test_cases_that_are_missing_or_do_not_load_are_named(tmp_path):
    with pytest.raises(BadFile, match="there are no cases at"):
        Registry(tmp_path / "absent")
    (tmp_path / "test_broken.py").write_text("import no_such_module")
    with pytest.raises(BadFile, match=r"test_broken\.py does not load.*no_such_module"):
        Registry(tmp_path).find("tanh")


@pytest.mark.skipif(not PADDLE_3, reason="the index is the same on every wheel")
def test_each_name_of_each_shipped_specification_leads_to_its_file():
    files = {}
    for entry in REGISTRY.entries():
        files.setdefault(Path(entry.module.__file__), set()).update(entry.spec.names)
    assert len(files) > 0.9 * len(case_files(shipped_root() / "cases"))
    for file, names in files.items():
        assert not [name for name in names if not files_about(spellings_of([name]), [file])], file


@pytest.mark.skipif(not PADDLE_3, reason="the index is the same on every wheel")
def test_optest_affected_knows_each_function_by_the_name_that_selects_it():
    read = {case.function for case in suite_cases() if not case.op_type}
    loaded = [entry.spec for entry in REGISTRY.entries()]
    assert {name for spec in loaded if not spec.op_type for name in spec.names} <= read
    assert "on_a_copy" not in read  # it has taken the name of the function that it wraps


def test_misspelt_paths_and_frozen_inputs_are_refused():
    with pytest.raises(ValueError, match=r"no path 'egaer'.*eager"):
        REGISTRY.judge(Call("tanh", {"x": X}), ["egaer"])
    with pytest.raises(ValueError, match="frozen has 'y'"):
        Call("tanh", {"x": X}, frozen=["y"])
    passed = [r for r in REGISTRY.judge(Call("tanh", {"x": X}), "eager") if r.status == "passed"]
    assert {each.path for each in passed} == {"eager"}


@pytest.mark.parametrize(("size", "status"), [(3e38, "unchecked"), (3.0, "failed")])
def test_values_that_float32_cannot_add_are_no_fault_of_the_kernel(size, status, monkeypatch):
    plant_in_output(monkeypatch, lambda out: out + np.float32(np.inf), ["eager"])
    call = Call("sum", {"x": np.float32([size, size, -size, -size, 1])}, frozen=["x"])
    records = REGISTRY.judge(call, "eager")
    assert [
        r.status for r in records if (r.check, r.variant, r.path) == ("output", "", "eager")
    ] == [status]


@pytest.mark.parametrize(
    ("call", "why"),
    [
        (Call("multiply", {"x": X.astype("float32"), "y": X}), "no sample mixes dtypes"),
        (Call("floor_divide", {"x": np.int64([1]), "y": np.int64([0])}), "by zero"),
    ],
)
def test_a_call_whose_result_no_sample_shows_is_not_accepted(call, why):
    with pytest.raises(NotAccepted, match=why):
        REGISTRY.match(call)


def test_one_value_beyond_float32_excuses_no_other_element(monkeypatch):
    plant_in_output(monkeypatch, lambda out: out * np.float32(1.5), ["eager"])
    call = Call("sum", {"x": np.float32([[3e38, 3e38, -3e38], [1, 2, 3], [4, 5, 6]]), "axis": [1]})
    assert any(r.check == "output" and r.is_failure for r in REGISTRY.judge(call, "eager"))


def test_no_shipped_specification_stands_in_for_a_reference_with_a_bug(tmp_path):
    case = "op_type, samples, reference = 'cos', [{'X': (3,)}], lambda x: x.cosine()"
    (tmp_path / "test_mine.py").write_text(f"import optest\nclass T(optest.OpSweep): {case}")
    with pytest.raises(CaseError, match="cosine"):
        Registry(tmp_path).match(Call("cos", {"x": X}))


@pytest.mark.parametrize(
    "call",
    [
        Call("log", {"x": np.array([-0.004, 1, 2, 3])}),
        Call("divide", {"x": np.array([-0.004, 1, 2, 3]), "y": np.arange(4.0)}, frozen=["y"]),
    ],
)
def test_an_element_beside_a_pole_whose_output_is_not_finite_has_no_slope_to_judge(call):
    records = REGISTRY.judge(call, "eager")
    (record,) = (r for r in records if (r.check, r.variant, r.path) == ("grad", "", "eager"))
    assert (record.status, record.reason) == (
        "passed",
        "gradient of X could be judged at 3 of 4 elements",
    )


F32 = X.astype("float32")
IMAGE = normal(1, 2, 5, 7).astype("float32")
ONE = np.float32([1])
SQUARE = paddle.to_tensor(np.full((40, 40), 0.5, "float32"))


def resizing(**changes):
    unused = {"out_d": -1, "out_h": -1, "out_w": -1, "align_corners": False, "align_mode": 0}
    return Call("bilinear_interp", {"x": IMAGE, "interp_method": "bilinear"} | unused | changes)


def dropping(x, **changes):
    usual = {"p": 0.1, "is_test": False, "mode": "upscale_in_train", "seed": 0, "fix_seed": False}
    return Call("dropout", {"x": x} | usual | changes)


def drawing(op, **parameters):
    return Call(op, {"shape": [40, 50], "dtype": F32.dtype, "seed": 0, **parameters})


def normalising(variance):

    tensors = map(paddle.to_tensor, [IMAGE, *np.float32([[9, -9], variance, [20, 1e-9], [5, 0]])])
    return Call.of_c_ops("batch_norm", *tensors, True, 0.9, 1e-5, "NCHW", True, False)


CALLS_OF_MODELS = {
    "trained weights": normalising([1e-9, 3e4]),
    "token ids": Call("cast", {"x": np.int32([0, 150_000]), "dtype": np.dtype("int64")}),
    "narrower ids": Call("cast", {"x": np.int64([0, 150_000]), "dtype": np.dtype("int32")}),
    "a tiny base": Call("pow", {"x": np.float32([1e-10, 2]), "y": 2.0}, ["x"]),
    "a dtype that changes nothing": Call("sum", {"x": F32, "axis": [1], "dtype": F32.dtype}),
    "ends of another dtype": Call(
        "arange", {"start": np.zeros(1), "end": np.full(1, 5.0), "step": ONE, "dtype": F32.dtype}
    ),
    "counts as floats": Call("eye", {"num_rows": 3 * ONE, "num_columns": ONE, "dtype": F32.dtype}),
    "no infer_flags": Call(
        "strided_slice", {"x": F32, "axes": [1], "starts": [0], "ends": [9], "strides": [2]}
    ),
    "an overwritten tensor": Call.of_c_ops("full_", paddle.ones([1]), [2], 3.0, paddle.float32),
    "tolerances as numbers": Call.of_c_ops("isclose", *[paddle.ones([2])] * 2, 1e-5, 1e-8, False),
    "a stride as a number": Call("paddle.max_pool2d", {"x": IMAGE, "kernel_size": 2, "stride": 2}),
    "rivals for a place": Call.of_c_ops(
        "put_along_axis", *map(paddle.to_tensor, [X, [[1, 1]], X[1:2, :2]]), 1, "assign", True
    ),
    "a decay near 1": Call(
        "adam",
        {"param": F32, "grad": F32, "learning_rate": ONE, "moment1": 0 * F32, "moment2": 0 * F32}
        | {"beta1_pow": 0.9 * ONE, "beta2_pow": 0.999 * ONE, "beta1": 0.9, "beta2": 0.999},
    ),
    "a fractional scale": resizing(scale=[0.7, 1.5]),
    "sizes as tensors": resizing(size_tensor=[np.int32([4]), np.int32([9])]),
    "dropout in inference": dropping(F32, is_test=True),
    "dropout after relu": dropping(np.maximum(normal(20, 30), 0)),
    "an initialiser": drawing("uniform", min=-0.1, max=0.1),
    "another initialiser": drawing("gaussian", mean=0.0, std=0.02),
    "a truncated one": drawing(
        "truncated_gaussian_random", mean=0.0, std=0.02, **{"a": -2.0, "b": 2.0} if PADDLE_3 else {}
    ),
    "uniform in place": Call.of_c_ops("uniform_inplace_", SQUARE, -0.1, 0.1, 0, 0, 0, 1.0),
    "gaussian in place": Call.of_c_ops("gaussian_inplace_", SQUARE, 0.0, 0.02, 0),
    "exponential in place": Call.of_c_ops("exponential_", SQUARE, 2.0),
    "labels": Call.of_c_ops("randint", 0, 10, [400], paddle.int64),
    "an order": Call.of_c_ops("randperm", 10, paddle.int64),
    "a mask": Call.of_c_ops("bernoulli", SQUARE),
    "tokens": Call.of_c_ops("multinomial", SQUARE, 2, False),
}


@pytest.mark.parametrize("name", CALLS_OF_MODELS)
def test_a_call_of_an_ordinary_model_passes_and_a_wrong_result_of_it_fails(name, monkeypatch):
    def statuses():
        records = REGISTRY.judge(CALLS_OF_MODELS[name], "eager")
        first_order = (r for r in records if r.check != "grad2")  # max pooling has no second
        return {r.status for r in first_order if (r.variant, r.path) == ("", "eager")}

    assert "passed" in (found := statuses()) and not found & {"failed", "crashed"}
    plant_in_output(monkeypatch, lambda out: ~out if out.dtype == bool else 2 * out, ["eager"])
    assert "failed" in statuses()


@pytest.mark.parametrize(
    ("call", "why"),
    [
        (normalising([-1, 1]), "Variance has values outside its domain"),
        (Call("cast", {"x": np.float32([3e9]), "dtype": np.dtype("int32")}), "outside its domain"),
        (Call("sum", {"x": np.int32([1]), "dtype": np.dtype("int32")}), "no sample sets"),
        (Call("sum", {"x": X, "dtype": F32.dtype}), "no sample sets"),
        (Call("square", {"x": np.int32([50_000])}), "does not fit the dtype"),
        (Call("index_put", {"x": X, "indices": [np.array([1, 1])], "value": X[:2]}), "may win"),
        (resizing(scale=[2.0, 2.0], out_size=np.int32([3, 3])), "the ratio may be"),
    ],
)
def test_a_call_just_beyond_those_is_not_accepted(call, why):
    with pytest.raises(NotAccepted, match=why):
        REGISTRY.match(call)


def test_a_half_precision_that_the_cpu_lacks_has_a_reference_and_is_unsupported():
    call = Call("erfinv", {"x": np.float16([0.5])}, ["x"])
    assert result_of(call).tolist() == np.float16([0.476936]).tolist()
    assert "passed" not in {each.status for each in REGISTRY.judge(call, "eager")}
    assert not any(each.is_failure for each in REGISTRY.judge(call, "eager"))


def test_an_index_that_is_a_column_has_the_meaning_of_a_vector():
    call = Call("gather", {"x": X, "index": np.array([[2], [0]]), "axis": 0})
    np.testing.assert_array_equal(result_of(call), X[[2, 0]])
    with pytest.raises(NotAccepted, match="rank cannot be 2"):
        REGISTRY.match(Call("gather", {"x": X, "index": np.array([[2, 0]]), "axis": 0}))


def test_only_a_product_of_many_factors_is_not_defined():
    x = paddle.ones([2000, 2])
    assert result_of(Call.of_c_ops("prod", x, [-1], False, False)).shape == (2000,)
    with pytest.raises(NotAccepted, match="not defined"):
        REGISTRY.match(Call.of_c_ops("prod", x, [0], False, False))


def test_a_function_is_matched_with_its_defaults_but_takes_no_number_for_a_tensor():
    x = np.arange(6.0).reshape(2, 3)
    assert Registry().match(Call("paddle.log_softmax", {"x": x})).attrs == {"axis": -1}
    assert Registry().match(Call("paddle.pow", {"x": x, "y": 2})).attrs == {"y": 2}
    with pytest.raises(NotAccepted, match="every sample has a tensor for"):
        Registry().match(Call("paddle.hypot", {"x": x, "y": 2}))
