"""`optest trace`, on small scripts."""

import json
import os
import re
import signal
import subprocess
import sys
import textwrap

import paddle
import pytest

from tests.support.commands import optest_in, run_in

TRAINING = """
    import sys
    import paddle

    paddle.seed(1)
    linear, norm = paddle.nn.Linear(6, 6), paddle.nn.LayerNorm(6)
    norm.weight.set_value(paddle.rand([6]) + 0.5)
    norm.weight.stop_gradient = sys.argv[1] == "frozen"
    optimizer = paddle.optimizer.Adam(0.1, parameters=linear.parameters())
    for step in range(int(sys.argv[2])):
        centred = paddle.nn.functional.layer_norm(linear(paddle.rand([5, 6])), 6)
        y = norm(centred)
        (y * y).backward()
        optimizer.step()
        optimizer.clear_grad()
    print(linear.weight.numpy().tobytes().hex(), paddle.rand([1]).item())
"""


def traced(folder, source, *arguments, options=()):
    (folder / "train.py").write_text(textwrap.dedent(source))
    return optest_in(folder, "trace", "--no-scripts", *options, "train.py", *arguments)


def test_a_frozen_weight_is_found_while_the_script_runs_and_ctrl_c_keeps_the_verdict(tmp_path):
    (tmp_path / "train.py").write_text(textwrap.dedent(TRAINING))
    main = "from optest.cli import main; raise SystemExit(main())"
    command = [
        sys.executable,
        "-c",
        main,
        "trace",
        "--no-scripts",
        "--seconds=300",
        "train.py",
        "frozen",
        "9" * 12,
    ]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, cwd=tmp_path, start_new_session=True, **pipes) as process:
        early = next(line for line in process.stderr if "optest: found" in line)
        os.killpg(process.pid, signal.SIGINT)
        output = process.communicate()[0]
    assert early == "optest: found layer-norm-gradient-ignores-frozen-weight at train.py:12\n"
    assert process.returncode == 1
    assert "At: train.py:12\n" in output and "cut short" in output and "1 finding." in output
    assert optest_in(tmp_path, "report", ".optest/results.jsonl").returncode == 0


def test_a_sound_script_raises_no_alarm_and_keeps_its_results(tmp_path):
    done = traced(tmp_path, TRAINING, "sound", "3")
    assert done.returncode == 0, done.stdout
    assert done.stdout.startswith(run_in(tmp_path, "train.py", "sound", "3").stdout)
    assert "Not seen, and so not judged: full (3)" in done.stdout
    lines = map(json.loads, (tmp_path / ".optest/results.jsonl").read_text().splitlines())
    passed = {(each["op"], each["check"]) for each in lines if each.get("status") == "passed"}
    assert {("layer_norm", "grad"), ("matmul_v2", "grad"), ("adam", "output")} <= passed


def test_the_script_runs_as_under_python(tmp_path):
    source = """
        import sys
        print(__name__, __file__, sys.argv, sys.path, input(), "numpy" in sys.modules)
        import paddle
        paddle.to_tensor([1.0]) + 1
        with paddle.profiler.Profiler(on_trace_ready=id):
            paddle.to_tensor([1.0]) + 1
        sys.exit(7)
    """
    (tmp_path / "train.py").write_text(textwrap.dedent(source))
    words = ["train.py", "--steps", "-j", "--", "a b"]
    main = "from optest.cli import main; raise SystemExit(main())"
    done = run_in(tmp_path, "-c", main, "trace", *words, stdin="typed\n")
    assert done.stdout.startswith(run_in(tmp_path, *words, stdin="typed\n").stdout)
    assert "exited with status 7" in done.stdout and "its own profiler" in done.stdout
    assert done.returncode == 2


def test_workers_and_threads_are_traced_and_static_code_is_not_judged(tmp_path):
    source = """
        import threading
        import paddle

        class Numbers(paddle.io.Dataset):
            def __len__(self):
                return 4

            def __getitem__(self, n):
                return paddle.to_tensor([n + 1.0]).sqrt().numpy()

        def wave(x):
            return paddle.nn.functional.normalize(paddle.sin(x) * 2)

        static = [paddle.jit.to_static(wave, full_graph=each) for each in (True, False)]
        while True:
            for x in paddle.io.DataLoader(Numbers(), batch_size=2, num_workers=1):
                thread = threading.Thread(target=lambda: x.cos())
                thread.start(), thread.join()
                x.stop_gradient = False
                (static[0](x) + static[1](x)).backward()
                print("step", flush=True)
    """
    done = traced(tmp_path, source, options=["--steps", "3"])
    assert done.returncode == 0, done.stdout + done.stderr
    assert done.stdout.count("step\n") == 3 and "Traceback" not in done.stderr
    assert "to_static, 1 distinct call, made 8 times: it runs a static program" in done.stdout
    assert "sin (" in done.stdout.partition("Not seen")[2]
    results = (tmp_path / ".optest/results.jsonl").read_text()
    assert '"train.py:10"' in results and '"train.py:18"' in results


@pytest.mark.parametrize(
    ("deed", "ending"),
    [
        ("ctypes.string_at(0)", "died of signal 11 (Segmentation fault)"),
        ("ctypes.CDLL(None)._exit(0)", "exited with status 0"),
    ],
)
def test_a_death_that_only_the_script_meets_is_blamed(tmp_path, deed, ending):
    source = f"""
        import ctypes
        import paddle

        x = paddle.to_tensor([1.0], stop_gradient=False)
        x.register_hook(lambda gradient: {deed})
        (x * 2).backward()
    """
    done = traced(tmp_path, source)
    assert f"The script {ending}, in the backward pass at train.py:7." in done.stdout
    assert done.returncode == 1


def test_a_crash_for_an_unused_result_is_named_with_the_line_of_its_call(tmp_path):
    source = """
        import paddle

        x = paddle.to_tensor([[1.0, 2.0], [3.0, 5.0]], stop_gradient=False)
        first, second = paddle.unstack(x)
        first.sum().backward()
    """
    done = traced(tmp_path, source)
    assert "found backward-reads-unused-output at train.py:5" in done.stderr
    assert "in the backward pass at train.py:6." in done.stdout and "1 finding." in done.stdout


def test_writes_to_a_given_tensor_and_to_the_strides_of_a_view_are_right(tmp_path):
    source = """
        import paddle

        paddle.assign(paddle.rand([3]), paddle.rand([3]))
        paddle.rand([4, 6])[:, :4].transpose_([1, 0])
        paddle.rand([3, 6])[:, :3].t_()
    """
    done = traced(tmp_path, source)
    assert done.returncode == 0 and "Not judged" not in done.stdout, done.stdout
    lines = map(json.loads, (tmp_path / ".optest/results.jsonl").read_text().splitlines())
    passed = {(each["op"], each["variant"]) for each in lines if each.get("status") == "passed"}
    assert {("assign", ""), ("transpose2", "on a view")} <= passed


@pytest.mark.skipif(not hasattr(paddle.nn.functional, "dropout1d"), reason="it is too new")
def test_a_mask_that_a_batch_shares_is_found(tmp_path):
    source = "import paddle\npaddle.nn.functional.dropout1d(paddle.rand([8, 11, 5]), 0.4)"
    assert "dropout1d-shares-mask-in-batch at train.py:2" in traced(tmp_path, source).stderr


def test_a_script_for_a_report_has_none_of_the_users_numbers(tmp_path):
    source = """
        import paddle

        paddle.mean(paddle.to_tensor([918273645, 827364551, 736455463]))
        x = paddle.to_tensor([[0.4242421, 7.7171717, 3.1313131]], stop_gradient=False)
        paddle.nn.functional.layer_norm(x, 3, paddle.rand([3]) + 2).sum().backward()
    """
    (tmp_path / "train.py").write_text(textwrap.dedent(source))
    assert optest_in(tmp_path, "trace", "train.py").returncode == 1
    scripts = "".join(each.read_text() for each in (tmp_path / ".optest/repro").iterdir())
    assert "import paddle" in scripts and not re.search("91827|82736|73645|42424|71717", scripts)
    assert "827364551" not in (tmp_path / ".optest/results.jsonl").read_text()


def test_a_script_without_a_call_is_stopped_and_is_no_pass(tmp_path):
    done = traced(tmp_path, "import time\ntime.sleep(500)", options=["--seconds", "0.2"])
    assert done.returncode == 2 and "nothing was judged" in done.stderr


@pytest.mark.parametrize(
    ("words", "message"),
    [([], "name the script"), (["lost.py"], "no script lost.py"), (["--steps=0", "."], "above 0")],
)
def test_bad_usage(tmp_path, words, message):
    done = optest_in(tmp_path, "trace", *words)
    assert done.returncode == 2 and message in done.stderr
