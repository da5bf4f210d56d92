"""Put a failure's script together, in each of the ways in which it might be shown."""

import platform
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from textwrap import TextWrapper

import numpy as np

from optest import __version__
from optest.case import Case
from optest.dtypes import as_dtype
from optest.engine.checks.context import Failure
from optest.engine.paths.runner import Result, Runner
from optest.records import INTEGERS, Problem
from optest.repro.comparison import Comparison
from optest.repro.own_code import OwnCode
from optest.repro.slopes import by_bounds, by_differences, differences_for, starting_point
from optest.repro.trial import CRASH_SIGN, WRONG_SIGN, Draft
from optest.results.text import first_line, printable
from optest.runtime.capabilities import COMMIT, VERSION
from optest.runtime.definitions import is_custom
from optest.script import NoScript, Script, indented, mapping, quoted

PROBLEMS_IN_THE_HEADER = 3
SIGN_WORDS = 8  # of an exception's message, by which it is known again
DEFAULT_TIMEOUT = 120
IN_A_CHILD = """if sys.argv[1:] != ["child"]:  # this process watches another one, which may die
    try:
        status = subprocess.run([sys.executable, __file__, "child"], timeout={timeout:g}).returncode
    except subprocess.TimeoutExpired:
        status = "none after {timeout:g} s"
    print("got the exit status", status, "expected 80")
    verdicts = {{80: "The defect is gone.", 81: {other}}}
    print(verdicts.get(status, {sign}))
    sys.exit(0 if status == 80 else 1)"""
# A kernel may end the process with 0 or 1, so the child has exit statuses of its own.
AS_THE_CHILD = """paddle.disable_signal_handler()  # it hangs on a corrupt heap
try:
    run(inputs)
except Exception as error:
    print(f"got {{type(error).__name__}}: {{error}}")
    sys.exit({on_error})
sys.exit({on_result})"""
EXPECTING_A_RESULT = f"""try:
    run(inputs)
except Exception as error:
    print(f"got {{type(error).__name__}}: {{error}}")
    print("expected a result\\n{WRONG_SIGN}")
    sys.exit(1)
print("got a result, as expected\\nThe defect is gone.")"""
EXPECTING_AN_ERROR = f"""try:
    found = run(inputs)
except Exception as error:
    print(f"got {{type(error).__name__}}, as expected\\nThe defect is gone.")
    sys.exit(0)
print("got results of the shapes", [each.shape for each in found.values()])
print("expected an error\\n{WRONG_SIGN}")
sys.exit(1)"""
# Python would read an encoding from the first two lines, so they hold no user's text.
FIRST_LINE = "# This script exits with 1 while the defect is there, and with 0 once it is fixed."
RAISES = "The call raises. The defect is there."
# Whether a kernel survives an access beyond its memory is a matter of chance.
ACCEPTS = "The call returns a result, and should raise an error, so the defect is there."
CRASHES_OR_ACCEPTS = "so the defect is there."  # how both that and `CRASH_SIGN` end


def drafts(failure: Failure, own: OwnCode, timeout: float) -> list[Draft]:
    """The scripts to try, the simplest first. The last makes the very call that optest made."""
    case, found = failure.case, []
    if case.op_type and not is_custom(case.op_type):
        for public in (True, False) if case.api else (True,):
            with suppress(NoScript):
                found.append(Writer(failure, own, public, keeps_api=False).draft(timeout))
    return [*found, Writer(failure, own).draft(timeout)]


class Writer:
    """Writes one draft. Without `keeps_api`, it calls the operator and not the test's function."""

    def __init__(
        self, failure: Failure, own: OwnCode, public: bool = False, keeps_api: bool = True
    ) -> None:
        self.failure, self.problems, self.keeps_api = failure, failure.problems, keeps_api
        self.script = Script(own.source_of, self.problems, public)
        if is_custom(failure.case.op_type):  # the test's module builds it
            self.script.needs(own.module_import)
        self._functions: list[str] = []
        self._define("run", failure.case, failure.runner, self.problems)
        self._data = list(self._arrays())

    def text(self, ending: str = "", watcher: str = "") -> str:
        """The script, which defines `run` and `inputs`. `watcher` comes before Paddle's import."""
        blocks = self.script.preamble
        imports = sorted(block for block in blocks if block.startswith("from paddle"))
        parts = [
            self._header(),
            "\n".join(f"import {module}" for module in sorted(self.script.modules)),
            watcher,
            "\n".join(["import numpy as np", "import paddle", *imports]),
            *(f"\n{b}\n" if b.startswith("def ") else b for b in blocks if b not in imports),
            *self._functions,
            "\n".join(self._data),
            ending,
        ]
        return re.sub("\n{4,}", "\n" * 3, "\n\n".join(filter(None, parts))) + "\n"

    def draft(self, timeout: float) -> Draft:
        if not self.problems:
            return self._of_a_crash(timeout or DEFAULT_TIMEOUT)
        if raised := next((each for each in self.problems if each.kind == "raised"), None):
            return self._of_an_exception(raised)
        is_accepted = self.problems[0].kind == "accepted"
        ending = EXPECTING_AN_ERROR if is_accepted else "\n".join(self._comparisons())
        return Draft(self.text(ending), self.script.saved, [WRONG_SIGN], prints_values=True)

    def _of_a_crash(self, timeout: float) -> Draft:
        self.script.modules.add("subprocess")
        must_raise = self.failure.record.check == "refusal"
        may_raise = must_raise or self.failure.case.variant == INTEGERS
        statuses = {"on_error": 80 if may_raise else 81, "on_result": 81 if must_raise else 80}
        other = quoted(ACCEPTS if must_raise else RAISES)
        watcher = IN_A_CHILD.format(timeout=timeout, sign=quoted(CRASH_SIGN), other=other)
        text = self.text(AS_THE_CHILD.format(**statuses), watcher)
        return Draft(text, self.script.saved, [CRASHES_OR_ACCEPTS], prints_values=False)

    def _of_an_exception(self, raised: Problem) -> Draft:
        if self.failure.result is not None:
            raise NoScript(f"the operator itself has returned: {raised}")
        # The first word is the kind of error, which Paddle spells in two ways.
        # Words with digits may name a variable of this very program.
        words = [w for w in raised.evidence.split()[1:SIGN_WORDS] if not re.search(r"\d", w)]
        signs = [f"got {re.split('[:.]', raised.exception)[-1]}", *words, WRONG_SIGN]
        # An exception's text holds the script's own lines, so only the signs count.
        return Draft(self.text(EXPECTING_A_RESULT), self.script.saved, signs, prints_values=False)

    def _define(self, name: str, case: Case, runner: Runner, problems: tuple[Problem, ...]) -> None:
        """Add a function of `inputs` that runs the case, and returns what shows the problems."""
        if not self.keeps_api:
            case = replace(case, api=None, prim_api=None)
            if missing := runner.missing(case):
                raise NoScript(missing)
        self.script.problems = problems
        body = indented([f"paddle.seed({case.seed})", *runner.source(case, self.script)])
        self._functions.append("\n".join(["", f"def {name}(inputs):", *body, ""]))

    def _arrays(self) -> Iterator[str]:
        case, array = self.failure.runner.as_run(self.failure.case), self.script.array
        yield f"inputs = {mapping({n: array(v.array) for n, v in case.inputs.values.items()})}"
        if case.backward:
            outputs = {**case.outputs.values, **getattr(self.failure.result, "outputs", {})}
            cotangents = {
                name: array(as_dtype(value.array, outputs[name].array.dtype))
                for name, value in case.backward.cotangents.items()
            }
            yield f"cotangents = {mapping(cotangents)}"

    def _comparisons(self) -> Iterator[str]:
        yield "found = run(inputs)\nis_wrong = False"
        has_other = has_forward = False
        for problem in self.problems:
            comparison = Comparison(self.script, self.failure, problem)
            yield ""
            other = getattr(problem.evidence, "source", None)
            if isinstance(other, Result) and other.origin and not has_other:
                self._define("run_for_comparison", *other.origin, self.problems)
                yield f"other = run_for_comparison(inputs)  # {printable(problem.against)}"
                has_other = True
            if differences := differences_for(comparison):
                if not has_forward:
                    forward, has_forward = differences.forward, True
                    self._define("forward", forward.case, forward.path.runner(), ())
                    yield from starting_point(self.failure.case, forward.case)
                yield from by_differences(comparison, differences)
            elif getattr(problem.evidence, "slopes", None):
                yield from by_bounds(comparison)
            else:
                yield from comparison.lines()
        yield f'\nprint({quoted(WRONG_SIGN)} if is_wrong else "The defect is gone.")'
        yield "sys.exit(1 if is_wrong else 0)"

    def _header(self) -> str:
        record = self.failure.record
        verb = "fails" if self.problems else "crashes"
        lines = [
            f"{record.op}: the {record.check} check{record.variant_suffix} {verb} "
            f"on the {record.path} path, in {record.dtype} on {record.place}.",
            *(first_line(str(problem)) for problem in self.problems[:PROBLEMS_IN_THE_HEADER]),
            f"Test: {record.test}",
            f"Seen with Paddle {VERSION} ({COMMIT[:10]}), NumPy {np.__version__}, "
            f"Python {platform.python_version()} and optest {__version__}.",
        ]
        comment = TextWrapper(100, "# ", "#   ", break_long_words=False, break_on_hyphens=False)
        return "\n".join([FIRST_LINE, "#", *(comment.fill(printable(line)) for line in lines)])
