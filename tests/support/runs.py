"""Results files written by hand, and the `optest` command run on them."""

import socket
import subprocess
from contextlib import contextmanager

from optest.cli import main
from optest.engine.paths import default_paths
from optest.inventory import Operator
from optest.records import Mismatch, Problem, Record
from optest.results import lines
from optest.results.writing import ResultsWriter

PROD = "cases/reductions/test_reductions.py::TestProd::test[zeros]"  # it has a known failure
PATHS = default_paths()
FLOATS = ("float32", "float64")
DIFFERENTIABLE = {"dtypes": FLOATS, "gradient": "kernel", "gradient_dtypes": FLOATS}
INVENTORY = {
    "relu": Operator(legacy=("relu",), **DIFFERENTIABLE),
    "tanh": Operator(legacy=("tanh",), **DIFFERENTIABLE),
    "max": Operator(legacy=("reduce_max",), twins=("max_raw",), **DIFFERENTIABLE),
    "equal": Operator(FLOATS, legacy=("equal",)),
    "relu_coo": Operator(FLOATS, "sparse"),
}


def check(op="relu", check="output", path="eager", status="passed", **changes):
    test = f"cases/test_{op}.py::Test::test_a"
    record = Record(test, op, op, check, path, "cpu", "float64", "", status, True, "")
    return record.replace(**{"elements": 100 * (check == "grad"), **changes})


def wrong_values(op="relu", status="known", tensor="Out", record=None, **mismatch):
    """A check of which half the elements are off by a thousandth, unless `mismatch` says more."""
    fields = {"count": 50, "size": 100, "at_least": False, "not_finite": 0, "index": (0,)}
    fields |= {"error": 1e-3, "relative_error": 1e-3, "got": "1.001", "expected": "1.0"}
    fields |= {"allowed": "1e-07", "got_classes": ("number",), "expected_classes": ("number",)}
    problem = Problem("values", tensor, mismatch=Mismatch(**fields | mismatch))
    return check(op, **record or {}).with_problems((problem,)).replace(status=status)


def sound(op="relu", **changes):
    """The checks of an operator that meets the rules."""
    return [check(op, name, path, **changes) for name in ("output", "grad") for path in PATHS]


def write(path, records, *, tests=None, collected=(), deselected=(), left_out=None, **run):
    """`tests` are further lines of type "test". `complete=None` is a run that was killed."""
    complete = run.pop("complete", True)
    own = {each.test for each in tests or []} if run.get("command") else set()
    passed = (test for test in dict.fromkeys(r.test for r in records) if test not in own)
    reported = [*(lines.Tested(test, "passed") for test in passed), *(tests or [])]
    names = [*dict.fromkeys(each.test for each in reported), *collected]
    files = sorted({test.partition("::")[0] for test in [*names, *deselected]})
    fields = {"optest": "0", "python": "3", "numpy": "2", "paddle": "3.3.1", "paddle_commit": "a"}
    fields |= {"place": "cpu", "seed": 0, "pir": "listed", "paths": PATHS, "inventory": INVENTORY}
    selection = lines.Collected(names, list(deselected), files)
    writer = ResultsWriter(path, lines.Run(**fields | run), selection)
    writer.add([*records, *reported])
    if complete is not None:
        in_part = {test.partition("::")[0]: [] for test in deselected}
        writer.finish(complete, in_part | (left_out or {}))
    return path


@contextmanager
def socket_worker(python, folder):
    """The address of an xdist worker that listens on a local socket."""
    serve = "import socket, sys, execnet, execnet.script.socketserver as s\n"
    serve += "s.execmodel = execnet.gateway_base.get_execmodel('main_thread_only')\n"
    serve += "s.startserver(socket.socket(fileno=int(sys.argv[1])))"
    with socket.create_server(("127.0.0.1", 0)) as listening:
        command = [python, "-c", serve, str(listening.fileno())]
        with subprocess.Popen(command, cwd=folder, pass_fds=[listening.fileno()]) as server:
            try:
                yield f"socket=127.0.0.1:{listening.getsockname()[1]}//chdir={folder}"
            finally:
                server.kill()


class Command:
    """Runs in an empty folder, which `lists` fills."""

    def __init__(self, folder, capsysbinary):
        self.folder, self.captured = folder, capsysbinary

    def __call__(self, *arguments):
        status = main(list(map(str, arguments)))
        return status, b"".join(self.captured.readouterr()).decode()

    def lists(self, name, text):
        path = self.folder / "white_lists" / name
        path.parent.mkdir(exist_ok=True)
        path.write_bytes(text.encode())
        return path

    def results(self, records, name="run.jsonl", **keywords):
        return write(self.folder / name, records, **keywords)

    def gate(self, records, *arguments, **keywords):
        return self("gate", self.results(records, **keywords), *arguments)
