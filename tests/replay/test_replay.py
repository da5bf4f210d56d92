"""`optest replay` reads PaddleAPITest's lines as data, and judges their calls."""

import math
import os
from pathlib import Path

import numpy as np
import paddle
import pytest

from optest.errors import CaseError
from optest.replay.lines import Line, Tensor, Unreadable, numbered_lines, parse
from optest.results.reading import read_results
from optest.runtime.replaying import public_function
from tests.support.harness import plant_in_gradient, plant_in_output

CUMSUM = 'paddle.cumsum(Tensor([2, 57],"float32"), axis=-1, )'
F32 = np.dtype("float32")


@pytest.fixture
def replay(optest):
    def run(*lines):
        Path("calls.txt").write_text("\n".join(lines))
        return optest("replay", "calls.txt", "--no-scripts")

    return run


@pytest.mark.parametrize(
    "text",
    [CUMSUM, CUMSUM.replace("[2, 57]", "paddle.Size([2, 57])"), f"[accuracy error] {CUMSUM}"],
)
def test_each_spelling_is_read(text):
    assert parse(text) == Line("paddle.cumsum", [Tensor((2, 57), F32)], {"axis": -1})


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("list[]", []),
        ('"list[]"', "list[]"),
        ("list[1,]", [1]),
        ("list[list[],list[2,],]", [[], [2]]),
        ("tuple(0,slice(None,-1,None),Ellipsis,)", (0, slice(None, -1), ...)),
        ("-math.inf", -math.inf),
        ("complex(1.0,-2.0)", 1 - 2j),
        ("Dtype(float32)", F32),
        ("VarType(float32)", F32),
        ("type(numpy.float32)", F32),
    ],
)
def test_each_kind_of_argument_is_read(text, value):
    assert parse(f"paddle.f({text}, )").arguments == [value]


@pytest.mark.parametrize(
    "text",
    [
        "os.getcwd()",
        "paddle.abs(open('x'))",
        "paddle.abs(1).exp()",
        "paddle.abs(**dict())",
        "paddle.abs(lambda: 1)",
        "paddle.abs(9**9**9)",
        'paddle.abs(Tensor([-1],"float32"))',
        'paddle.abs(Tensor([1],"object"))',
        'paddle.abs(Tensor([1],"float32"',
        f"paddle.abs({'list[' * 5000})",
        f"paddle.abs({'1,' * 200_000})",
    ],
    ids=lambda text: text[:40],
)
def test_what_is_no_data_is_refused(text):
    with pytest.raises(Unreadable):
        parse(text)


@pytest.mark.parametrize(
    "name",
    [
        *("save", "load", "jit.save", "set_flags", "seed", "enable_static", "set_printoptions"),
        *("vision.ops.read_file", "hub.load", "Tensor.__class__", "Tensor.register_hook"),
        *("_C_ops.abs", "tensor.einsum.eval", "Tensor._share_filename", "Model", "no_such_one"),
    ],
)
def test_only_a_function_that_computes_tensors_is_called(name):
    with pytest.raises(CaseError):
        public_function(f"paddle.{name}")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_from_windows_has_the_same_lines(encoding, tmp_path):
    (file := tmp_path / "a").write_bytes(f"{CUMSUM}\r\n# no\r\n\r\n {CUMSUM} ".encode(encoding))
    assert numbered_lines(file) == [(1, CUMSUM), (4, CUMSUM)]


def test_a_missing_or_empty_file_is_an_error(optest, replay):
    assert optest("replay", "gone.txt") == (2, "optest: gone.txt: No such file or directory\n")
    assert replay("# nothing") == (2, "optest: calls.txt has no line to replay\n")
    assert replay("no call")[0] == 2


def test_lines_are_judged_with_valid_values_and_the_rest_is_counted(replay):
    status, text = replay(
        CUMSUM,
        'paddle.acosh(Tensor([5],"float64"), )',
        'paddle.linalg.cholesky(Tensor([3, 3],"float64"), )',
        'paddle.nn.functional.embedding(Tensor([8, 1024],"int64"), Tensor([9000, 512],"float32"))',
        'paddle.Tensor.__mul__(Tensor([2, 3],"float32"), 0.125, )',
        "paddle.broadcast_shape(list[1,], list[2,1,5,], )",
        'paddle.matmul(Tensor([2, 3],"float16"), Tensor([3, 2],"float16"), )',
        'paddle.matmul(Tensor([2, 3],"float32"), Tensor([2, 3],"float32"), )',
        'paddle.abs(Tensor([2],"float32"), colour=1, )',
        'paddle.save(Tensor([2],"float32"), "stolen", )',
        "cuda error",
    )
    assert "11 lines: 6 judged, 1 unsupported on cpu, 4 not" in text
    assert status == 0
    assert not Path("stolen").exists()
    tests = {each.places[0]: each for each in read_results([Path(".optest")]).tests}
    assert tests["calls.txt:4"].smaller
    assert "not written as a call" in tests["calls.txt:11"].reason


def test_a_wrong_gradient_is_found_with_its_line(replay, monkeypatch):
    plant_in_gradient(monkeypatch, lambda gradient, _: gradient[::-1], ["eager"])
    status, text = replay("", 'paddle.gather(Tensor([9],"float32"), Tensor([4],"int64"), )')
    assert (status, "At: calls.txt:2" in text) == (1, True)


def test_the_indices_of_a_subscript_differ(replay, monkeypatch):
    plant_in_output(monkeypatch, np.sort, ["eager"])
    assert replay('paddle.Tensor.__getitem__(Tensor([9],"float32"), Tensor([9],"int64"), )')[0] == 1


def test_a_function_without_an_operator_can_fail(replay, monkeypatch):
    monkeypatch.setattr(paddle.base.core, "broadcast_shape", lambda x, y: x)
    assert replay("paddle.broadcast_shape(list[1,], list[5,], )")[0] == 1


@pytest.mark.parametrize("fault", [os.abort, lambda: 1 / 0])
def test_a_function_that_fails_after_a_right_operator_is_no_pass(fault, replay, monkeypatch):
    def faulty(x):
        return paddle.tanh(x), fault()

    faulty.__module__ = "paddle.tensor.math"
    monkeypatch.setattr(paddle, "faulty", faulty, raising=False)
    _, text = replay('paddle.faulty(Tensor([3],"float32"), )', CUMSUM)
    assert "2 lines: 1 judged, 0 unsupported on cpu, 1 not" in text
