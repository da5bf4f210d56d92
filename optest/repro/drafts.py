"""Put a failure's script together, in each of the ways in which it might be shown."""

import platform
import re
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain

import numpy as np

from optest import __version__
from optest.case import Case
from optest.dtypes import BFLOAT16, as_dtype
from optest.engine.checks.context import Failure
from optest.engine.paths.runner import Result, Runner
from optest.records import INTEGERS, Problem
from optest.repro.comparison import Comparison
from optest.repro.own_code import OwnCode
from optest.repro.slopes import Differences, by_bounds, by_differences, differences_for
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
RAISES = "The call raises. The defect is there."
# Whether a kernel survives an access beyond its memory is a matter of chance.
ACCEPTS = "The call returns a result, and should raise an error, so the defect is there."
CRASHES_OR_ACCEPTS = "so the defect is there."  # how both that and `CRASH_SIGN` end


def drafts(failure: Failure, own: OwnCode, timeout: float) -> list[Draft]:
    """The last makes the very call that optest made. Those before it need less of the case."""
    found = []
    for public, keeps_function in _ways(failure.case):
        with suppress(NoScript):
            found.append(_Writer(failure, own, timeout, public, keeps_function).draft())
    return [*found, _Writer(failure, own, timeout, public=False, keeps_function=True).draft()]


def _ways(case: Case) -> Iterator[tuple[bool, bool]]:
    if case.op_type and not is_custom(case.op_type):
        yield True, False
        if case.api:
            yield False, False


class _Writer:
    def __init__(
        self, failure: Failure, own: OwnCode, timeout: float, public: bool, keeps_function: bool
    ) -> None:
        self.failure, self.own, self.keeps_function = failure, own, keeps_function
        self.timeout, self.problems = timeout or DEFAULT_TIMEOUT, failure.problems
        self.script = Script(own.source_of, self.problems, public)
        self.functions: list[str] = []
        self.must_raise = failure.record.check == "refusal"

    def draft(self) -> Draft:
        case = self.failure.case
        if is_custom(case.op_type):  # the test's module builds it
            self.script.needs(*self.own.loading_the_module())
        self.define("run", case, self.failure.runner, self.problems)
        body = list(self.data())
        raised = next((each for each in self.problems if each.kind == "raised"), None)
        may_raise = self.must_raise or case.variant == INTEGERS
        if not self.problems:
            self.script.modules.add("subprocess")
            on_error, on_result = 80 if may_raise else 81, 81 if self.must_raise else 80
            body.append(AS_THE_CHILD.format(on_error=on_error, on_result=on_result))
            signs = [CRASHES_OR_ACCEPTS]
        elif self.problems[0].kind == "accepted":
            body += self.expecting_an_exception()
            signs = [WRONG_SIGN]
        elif raised and self.failure.result is not None:
            raise NoScript(f"the operator itself has returned: {raised}")
        elif raised:
            body += self.expecting_no_exception()
            # The first word is the kind of error, which Paddle spells in two ways.
            # Words with digits may name a variable of this very program.
            words = [w for w in raised.evidence.split()[1:SIGN_WORDS] if not re.search(r"\d", w)]
            signs = [f"got {re.split('[:.]', raised.exception)[-1]}", *words, WRONG_SIGN]
        else:
            body += self.comparisons()
            signs = [WRONG_SIGN]
        text = "\n\n".join([self.header(), *self.top(), *self.functions, "\n".join(body)])
        # An exception's text holds the script's own lines, so there only the signs count.
        return Draft(
            re.sub("\n{4,}", "\n" * 3, text) + "\n",
            self.script.saved,
            signs,
            bool(self.problems) and not raised,
        )

    def define(self, name: str, case: Case, runner: Runner, problems: tuple[Problem, ...]) -> None:
        if not self.keeps_function:
            case = replace(case, api=None, prim_api=None)
            if missing := runner.missing(case):
                raise NoScript(missing)
        self.script.problems = problems
        body = indented([f"paddle.seed({case.seed})", *runner.source(case, self.script)])
        self.functions.append("\n".join(["", f"def {name}(inputs):", *body, ""]))

    def data(self) -> Iterator[str]:
        case, array = self.failure.runner.as_run(self.failure.case), self.script.array
        yield f"inputs = {mapping({n: array(v.array) for n, v in case.inputs.values.items()})}"
        if case.backward:
            outputs = {**case.outputs.values, **getattr(self.failure.result, "outputs", {})}
            cotangents = {
                name: array(as_dtype(value.array, outputs[name].array.dtype))
                for name, value in case.backward.cotangents.items()
            }
            yield f"cotangents = {mapping(cotangents)}"
        yield ""

    def expecting_no_exception(self) -> Iterator[str]:
        yield from ("try:", "    run(inputs)", "except Exception as error:")
        yield '    print(f"got {type(error).__name__}: {error}")'
        yield f'    print("expected a result\\n{WRONG_SIGN}")'
        yield "    sys.exit(1)"
        yield 'print("got a result, as expected\\nThe defect is gone.")'

    def expecting_an_exception(self) -> Iterator[str]:
        yield from ("try:", "    found = run(inputs)", "except Exception as error:")
        yield '    print(f"got {type(error).__name__}, as expected\\nThe defect is gone.")'
        yield "    sys.exit(0)"
        yield 'print("got results of the shapes", [each.shape for each in found.values()])'
        yield f'print("expected an error\\n{WRONG_SIGN}")'
        yield "sys.exit(1)"

    def comparisons(self) -> Iterator[str]:
        yield from ("found = run(inputs)", "is_wrong = False")
        has_other = has_forward = False
        for problem in self.problems:
            it, source = Comparison(self.script, self.failure, problem), problem.evidence
            yield ""
            if isinstance(other := getattr(source, "source", None), Result) and not has_other:
                assert other.origin is not None
                self.define("run_for_comparison", *other.origin, self.problems)
                yield f"other = run_for_comparison(inputs)  # {printable(problem.against)}"
                has_other = True
            if differences := differences_for(it):
                yield from () if has_forward else self.forward_pass(differences)
                yield from by_differences(it, differences)
                has_forward = True
            else:
                yield from by_bounds(it) if getattr(source, "slopes", None) else it.lines()
        yield ""
        yield f'print({quoted(WRONG_SIGN)} if is_wrong else "The defect is gone.")'
        yield "sys.exit(1 if is_wrong else 0)"

    def forward_pass(self, differences: Differences) -> Iterator[str]:
        """Differences are taken in the widest dtype that has a kernel."""
        forward, inputs = differences.forward, self.failure.case.inputs.values
        self.define("forward", forward.case, forward.path.runner(), ())
        it = Comparison(self.script, self.failure, self.problems[0])
        wider = {
            name: f"{it.widened(f'inputs[{quoted(name)}]', narrow)}.astype({quoted(wide.name)})"
            for name, value in forward.case.inputs.values.items()
            if (wide := value.array.dtype) != (narrow := inputs[name].array.dtype)
        }
        yield f"point = {{**inputs, **{mapping(wider)}}}" if wider else "point = inputs"
        assert self.failure.case.backward is not None
        for name in self.failure.case.backward.cotangents:
            if self.failure.case.outputs.values[name].array.dtype == BFLOAT16:
                cotangent = f"cotangents[{quoted(name)}]"
                yield f"{cotangent} = {it.widened(cotangent, BFLOAT16)}"

    def header(self) -> str:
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
        wrapped = (
            textwrap.wrap(
                printable(each),
                98,
                subsequent_indent="  ",
                break_long_words=False,
                break_on_hyphens=False,
            )
            for each in lines
        )
        # Python would read an encoding from the first two lines, so they hold no user's text.
        first = [
            "This script exits with 1 while the defect is there, and with 0 once it is fixed.",
            "",
        ]
        return "\n".join(f"# {line}".rstrip() for line in chain(first, *wrapped))

    def top(self) -> Iterator[str]:
        yield "\n".join(f"import {module}" for module in sorted(self.script.modules))
        if not self.problems:
            other = quoted(ACCEPTS if self.must_raise else RAISES)
            yield IN_A_CHILD.format(timeout=self.timeout, sign=quoted(CRASH_SIGN), other=other)
        imports = [block for block in self.script.preamble if block.startswith("from paddle")]
        yield "\n".join(["import numpy as np", "import paddle", *sorted(imports)])
        for block in (block for block in self.script.preamble if block not in imports):
            yield f"\n{block}\n" if block.startswith("def ") else block
