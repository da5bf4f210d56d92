"""`optest model` on real models: the share of calls judged, the findings, time and memory.

Usage:
    python benchmarks/models.py save FOLDER [--graphnet PADDLE_SAMPLES] [--vision] [--deep]
    python benchmarks/models.py check FOLDER...

`save` writes each model into a folder of its own, with a file NAME.npy for each input. `check`
takes such folders. PADDLE_SAMPLES is that folder of a checkout of PaddlePaddle/GraphNet, and its
Python files are run.
"""

import argparse
import hashlib
import os
import re
import runpy
import subprocess
import sys
from math import prod
from pathlib import Path

import numpy as np

VISION = "alexnet densenet121 googlenet inception_v3 mobilenet_v1 mobilenet_v2 mobilenet_v3_small"
VISION += " resnet18 shufflenet_v2_x0_25 squeezenet1_1"
GRAPHS, MAX_OPERATORS, MAX_INPUTS, MAX_WEIGHTS = 50, 400, 200_000, 15_000_000


def save_layer(folder: Path, layer, shape: list[int]) -> None:
    import paddle

    layer.eval()
    spec = paddle.static.InputSpec([None, *shape[1:]], "float32", "x")
    paddle.jit.save(layer, str(folder / "model"), input_spec=[spec])
    np.save(folder / "x.npy", np.random.default_rng(0).random(shape, np.float32))


def save_vision(folder: Path) -> None:
    import paddle

    for name in VISION.split():
        size = {"alexnet": 224, "googlenet": 224, "inception_v3": 96}.get(name, 64)
        paddle.seed(0)
        save_layer(folder / name, getattr(paddle.vision.models, name)(), [1, 3, size, size])


def save_deep(folder: Path) -> None:
    import paddle

    for depth in (4, 40):
        layer = paddle.nn.TransformerEncoderLayer(64, 4, 128)
        save_layer(
            folder / f"encoder_{depth}", paddle.nn.TransformerEncoder(layer, depth), [1, 16, 64]
        )


def tensors_in(file: Path) -> list[type]:
    return [each for each in runpy.run_path(str(file)).values() if hasattr(each, "shape")]


def small_graphs(samples: Path):
    """In the order of the hash of their path, and at most two of one model."""
    paths = (each.parent.relative_to(samples) for each in samples.rglob("model.py"))
    models = []
    for path in sorted(paths, key=lambda each: hashlib.sha256(str(each).encode()).digest()):
        calls = (samples / path / "model.py").read_text().count("paddle._C_ops.")
        if calls > MAX_OPERATORS or models.count(path.parts[1]) == 2:
            continue
        inputs, weights = (tensors_in(samples / path / f"{k}_meta.py") for k in ("input", "weight"))
        sizes = [sum(prod(each.shape) for each in tensors) for tensors in (inputs, weights)]
        if sizes[0] <= MAX_INPUTS and sizes[1] <= MAX_WEIGHTS:
            models.append(path.parts[1])
            yield path, inputs, weights


def values_of(meta: type, random: np.random.Generator) -> np.ndarray:
    """GraphNet has the values of a small tensor, and only statistics of a large one."""
    if meta.data is not None:
        return np.array(meta.data, meta.dtype).reshape(meta.shape)
    is_float = meta.dtype.startswith("float")
    low, high = getattr(meta, "min_val", 0), getattr(meta, "max_val", 0.5 if is_float else 1)
    if not is_float:
        return np.array(random.integers(low, int(high) + 1, meta.shape), meta.dtype)
    if hasattr(meta, "std"):
        return np.array(
            np.clip(random.normal(meta.mean, meta.std, meta.shape), low, high), meta.dtype
        )
    return np.array(random.uniform(low, high, meta.shape), meta.dtype)


def save_graph(folder: Path, source: Path, inputs: list[type], weights: list[type]) -> None:
    import paddle
    from paddle import static

    random, tensors, scope = np.random.default_rng(0), {}, static.Scope()
    with static.program_guard(program := static.Program(), static.Program()):
        for each in weights:
            zeros = paddle.nn.initializer.Constant()
            tensors[each.name] = static.create_parameter(
                each.shape, each.dtype, each.name, default_initializer=zeros
            )
            scope.var(each.name).get_tensor().set(values_of(each, random), paddle.CPUPlace())
        tensors |= {each.name: static.data(each.name, each.shape, each.dtype) for each in inputs}
        outputs = runpy.run_path(str(source))["GraphModule"]().forward(**tensors)
        # Some graphs also return what only their backward pass needs.
        outputs = [each for each in paddle.utils.flatten(outputs) if is_a_result(each)]
    used = [each for each in inputs if not tensors[each.name].use_empty()]
    with static.scope_guard(scope):
        feeds, executor = [tensors[each.name] for each in used], static.Executor(paddle.CPUPlace())
        static.save_inference_model(
            str(folder / "model"), feeds, outputs, executor, program=program
        )
    for each in used:
        np.save(folder / f"{each.name}.npy", values_of(each, random))


def is_a_result(value) -> bool:
    source = value.get_defining_op() if hasattr(value, "get_defining_op") else None
    is_first = source and (source.name() == "builtin.split" or source.result(0).is_same(value))
    return bool(is_first and source.num_operands())


def save_graphnet(folder: Path, samples: Path) -> None:
    import paddle

    paddle.enable_static()
    left = GRAPHS
    for path, inputs, weights in small_graphs(samples):
        try:
            save_graph(
                folder / "-".join(path.parts[1:]), samples / path / "model.py", inputs, weights
            )
        except Exception as error:
            print(f"Paddle does not save {path}: {' '.join(str(error).split())[:150]}")
        else:
            if not (left := left - 1):
                return


def check(folder: Path) -> None:
    """Print one line. The command's whole output stays in the model's folder."""
    inputs = [f"--input={each.stem}={each.name}" for each in sorted(folder.glob("*.npy"))]
    code = "import sys, optest.cli; sys.exit(optest.cli.main())"
    with (folder / "output.txt").open("w+") as output:
        command = [sys.executable, "-c", code, "model", ".", "-j1", *inputs]
        process = subprocess.Popen(command, cwd=folder, stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        output.seek(0)
        text = output.read()
    judged = re.search(r"^([\d,]+) of ([\d,]+) distinct call", text, re.M)
    findings = re.findall(r"^(?:Known defect|Failure): (.{,60})", text, re.M)
    print(
        folder.name,
        f"exit {os.waitstatus_to_exitcode(status)}",
        " of ".join(judged.groups()) if judged else text.splitlines()[-1][:200],
        f"{usage.ru_utime + usage.ru_stime:.1f} s of CPU",
        f"{usage.ru_maxrss >> 10} MB",
        *re.findall(r"^The whole model: (.*)", text, re.M),
        *findings,
        sep=" | ",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("command", choices=["save", "check"])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--graphnet", type=Path)
    parser.add_argument("--vision", action="store_true")
    parser.add_argument("--deep", action="store_true")
    options = parser.parse_args()
    for each in options.folders if options.command == "check" else ():
        check(each)
    if options.vision:
        save_vision(options.folders[0])
    if options.deep:
        save_deep(options.folders[0])
    if options.graphnet:
        save_graphnet(options.folders[0], options.graphnet)
