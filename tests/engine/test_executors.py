"""Each path runs what its name says."""

import os
import subprocess
import sys

import paddle
import pytest

from tests.support.harness import normal, output_of

SCALE = {"op_type": "scale", "inputs": {"X": normal(3)}, "outputs": {"Out": 2 * normal(3)}}
EACH_PATH = """
import os, sys
from optest.engine import arguments
from optest.runtime.state import preserved
from tests.support.harness import runner_of, tanh_case
case = arguments.read_case(type("Case", (), tanh_case()), "cpu", 0)
for name in ("legacy", "translated", "pir", "eager"):
    print("@path", name, file=sys.stderr, flush=True)
    with preserved():
        runner_of(name).forward(case)
os._exit(0)  # with GLOG_vmodule set, Paddle 3 can abort and then hang on the way out
"""


def test_corrupting_the_translation_fails_translated_alone(monkeypatch):
    assert output_of(attrs={"scale": 2.0}, **SCALE).outcome == "passed"

    def corrupted(program, translate=paddle.pir.translate_to_pir):
        copy = type(program)(program)
        for op in map(copy.block(0).op, range(copy.block(0).op_size())):
            if op.type() == "scale":
                op._set_attr("bias", 1.0)
        return translate(copy)

    monkeypatch.setattr(paddle.pir, "translate_to_pir", corrupted)
    ran = output_of(attrs={"scale": 2.0}, **SCALE)
    assert ran.paths("failed") == ("translated",)
    assert "(against legacy)" in ran.message


@pytest.fixture(scope="module")
def native_logs(pytestconfig):
    """What Paddle's C++ code logs on each path. Every line names its source file."""
    modules = ["program_interpreter", "pir_interpreter", "program_translator", "dygraph_functions"]
    env = {**os.environ, "GLOG_vmodule": ",".join(f"{name}=10" for name in modules)}
    command = [sys.executable, "-c", EACH_PATH]
    log = subprocess.run(
        command,
        env=env,
        cwd=pytestconfig.rootpath,
        capture_output=True,
        text=True,
        check=True,
        timeout=120,
    ).stderr
    parts = (part.split(maxsplit=1) for part in log.split("@path")[1:])
    return {path: {name for name in modules if f" {name}.cc:" in text} for path, text in parts}


@pytest.mark.parametrize(
    ("path", "sources"),
    [
        ("legacy", {"program_interpreter"}),
        ("translated", {"program_translator", "pir_interpreter"}),
        ("pir", {"pir_interpreter"}),
        ("eager", {"dygraph_functions"}),
    ],
)
def test_each_path_uses_its_own_executor(native_logs, path, sources):
    assert native_logs[path] == sources
