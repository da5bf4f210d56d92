"""Run the `optest` command, or a script, in a user's folder."""

import subprocess
import sys


def run_in(folder, *command, stdin=""):
    return subprocess.run(
        [sys.executable, *command], cwd=folder, input=stdin, capture_output=True, text=True
    )


def optest_in(folder, *arguments):
    return run_in(folder, "-c", "from optest.cli import main; raise SystemExit(main())", *arguments)
