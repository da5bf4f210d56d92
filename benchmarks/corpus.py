"""Run the OpTest tests of a Paddle checkout under Paddle's harness and under optest.

    python benchmarks/corpus.py PADDLE_CHECKOUT OUT_DIR [paddle] [files] [together] [profile]

paddle    Paddle's harness, one process per file, two at a time
files     optest, one process per file, two at a time
together  optest, one `pytest -n 2` run
profile   that run again, sampled by py-spy; only on request

Each run replaces its own folder in OUT_DIR; corpus_report.py compares them.
"""

import argparse
import ast
import os
import random
import re
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

CORES = 2
FILE_TIMEOUT_SECONDS = 900
RUNS = ("paddle", "files", "together")
PROFILER = ["py-spy", "record", "--subprocesses", "--nonblocking", "--rate=10", "--format=raw"]


def op_test_files(folder: Path) -> list[Path]:
    """The files that define a class derived, by name, from OpTest."""
    classes = [
        (path, node.name, {ast.unparse(base).rpartition(".")[2] for base in node.bases})
        for path in {*folder.glob("test_*.py"), *folder.with_name("legacy_test").glob("test_*.py")}
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.ClassDef)
    ]
    derived = {"OpTest"}
    while more := {name for _, name, bases in classes if bases & derived} - derived:
        derived |= more
    found = {path for path, _, bases in classes if bases & derived and path.parent == folder}
    uses_harness = re.compile(rb"op_test|from test_\w+ import")
    return sorted(path for path in found if uses_harness.search(path.read_bytes()))


class Corpus:
    def __init__(self, checkout: Path, out: Path, folder: str, paths: str) -> None:
        self.checkout = checkout
        self.out = out
        self.folder = checkout / "test" / folder
        self.paths = paths
        self.files = op_test_files(self.folder)

    def pytest(self, name: str, arguments: list[str], env: dict[str, str], timeout: int) -> None:
        search_path = [Path(__file__).resolve().parent, self.folder.parent, self.folder]
        search_path.append(self.folder.with_name("legacy_test"))
        search_path += filter(None, [os.environ.get("PYTHONPATH")])
        command = [sys.executable, "-m", "pytest", "-q", "--tb=short", f"--rootdir={self.folder}"]
        command += ["-p", "corpus_probe", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
        command += [f"--probe-out={self.out / name}.probe", *arguments]
        if self.out.name == "profile":
            command = [*PROFILER, f"--output={self.out / 'stacks.txt'}", "--", *command]
        env = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, search_path)), **env}
        with (self.out / f"{name}.log").open("w") as log:
            try:
                subprocess.run(
                    command, cwd=self.folder, env=env, stdout=log, stderr=log, timeout=timeout
                )
            except subprocess.TimeoutExpired:
                print(f"{name}: stopped after {timeout} s")

    def listed(self, module: str, list_path: str) -> bool:
        return module in re.findall(r"\w+", (self.checkout / list_path).read_text())

    def paddle_file(self, path: Path) -> None:
        module = path.stem
        # WITH_COVERAGE is Paddle's switch that keeps its harness from launching distributed jobs.
        env = {"WITH_COVERAGE": "ON"}
        white, relaxed, unchecked = (
            self.listed(module, f"test/white_list/pir_op_test_{name}_list")
            for name in ("white", "precision_white", "no_check")
        )
        # Paddle's CI applies the list to that folder alone. Its relaxed comparison raises.
        if white and self.folder.name == "legacy_test" and not relaxed:
            env |= {"FLAGS_PIR_OPTEST": "True", "FLAGS_PIR_OPTEST_WHITE_LIST": "True"}
        if unchecked:
            env["FLAGS_PIR_NO_CHECK"] = "True"
        arguments = ["-p", "no:optest.plugin", path.name]
        if self.listed(module, "tools/static_mode_white_list.py"):
            arguments.append("--probe-static")
        self.pytest(module, arguments, env, FILE_TIMEOUT_SECONDS)

    def optest(self, name: str, arguments: list[str], timeout: int) -> None:
        options = [
            "--optest-compat",
            f"--optest-lists={self.checkout / 'test' / 'white_list'}",
            f"--optest-results={self.out / name}.jsonl",
            *[f"--optest-paths={self.paths}"] * bool(self.paths),
        ]
        self.pytest(name, options + arguments, {}, timeout)

    def optest_file(self, path: Path) -> None:
        self.optest(path.stem, [path.name], FILE_TIMEOUT_SECONDS)

    def run(self, kind: str) -> None:
        if kind in ("together", "profile"):
            arguments = ["-n", str(CORES), "--continue-on-collection-errors"]
            arguments += ["--max-worker-restart=1000", *(path.name for path in self.files)]
            self.optest("all", arguments, 4 * FILE_TIMEOUT_SECONDS)
            return
        with ThreadPoolExecutor(CORES) as pool:
            list(pool.map(self.paddle_file if kind == "paddle" else self.optest_file, self.files))


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("runs", nargs="*", default=RUNS)
    parser.add_argument("--folder", default="legacy_test", help="in the checkout's test/")
    parser.add_argument("--paths", default="", help="as --optest-paths")
    parser.add_argument("--sample", type=int, help="only so many files, drawn at random")
    args = parser.parse_args()
    if unknown := set(args.runs) - {*RUNS, "profile"}:
        parser.error(f"no such run: {', '.join(unknown)}")
    for kind in args.runs:
        out = args.out.resolve() / kind
        shutil.rmtree(out, ignore_errors=True)
        out.mkdir(parents=True)
        corpus = Corpus(args.checkout.resolve(), out, args.folder, args.paths)
        if args.sample:
            corpus.files = sorted(random.Random(0).sample(corpus.files, args.sample))
        start = time.perf_counter()
        corpus.run(kind)
        seconds = time.perf_counter() - start
        (out / "wall_seconds").write_text(f"{seconds:.1f}\n")
        print(f"{kind}: {len(corpus.files)} files in {seconds:.0f} s", flush=True)


if __name__ == "__main__":
    main()
