"""Run the script, and turn what it sends into the stream that a session judges."""

import os
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from pathlib import Path

from optest.defects.entries import as_tuple
from optest.observed.session import Session
from optest.observed.stream import Observed, Repeated, Seen, Unjudged, seen_in
from optest.records import WRONG
from optest.results.text import counted, some
from optest.runtime.launches import Launched
from optest.runtime.recorder import BACKWARD, Sighting
from optest.sandbox import cause_of_death
from optest.settings import Settings
from optest.trace.mailbox import FOLDER, GAVE_UP, PAUSE, STEPS, Mailbox, Tally

SECONDS_TO_END = 30  # for a script that is interrupted. It may be saving a checkpoint
KERNELS_NAMED = 20
_CRASHES = (signal.SIGSEGV, signal.SIGABRT, signal.SIGFPE, signal.SIGBUS, signal.SIGILL)


class Script:
    """One run. `seconds` and `steps` cut it short, as Ctrl-C does. 0 is no limit."""

    def __init__(self, words: Sequence[str], seconds: float, steps: int) -> None:
        self._words, self._seconds, self._steps = words, seconds, steps
        self._launched: Launched = Counter()
        self._has_own_profiler = self._was_interrupted = self._was_cut_short = False
        self._repeats: dict[int, dict[str, Repeated | Unjudged]] = defaultdict(dict)
        self._last_call = self._last_line = ""
        self._suspects: dict[str, Observed] = {}  # for a crash in a backward pass, one an operator

    def judge_in(self, session: Session) -> None:
        with ExitStack() as stack:
            folder = tempfile.TemporaryDirectory(prefix="optest-", suffix=f".{os.getpid()}")
            self._mailbox = Mailbox(Path(stack.enter_context(folder)))
            self._start(folder.name, stack)
            is_running = True
            while is_running:
                time.sleep(PAUSE)
                is_running = self._process.poll() is None
                session.judge(self._stream(session.settings))
            self._was_cut_short = self._mailbox.stop_file.exists()
            position = self._mailbox.position_of(self._process.pid).readline().strip(b"\0\n")
            self._last_call, _, line = position.decode(errors="replace").partition("\t")
            self._last_line = _short(line)
        self._blame_a_crash(session)

    @property
    def has_failed(self) -> bool:
        """The script has not run as far as it was meant to, or the trace has not."""
        return self._last_call == GAVE_UP or not (
            self._process.returncode == 0 or self._was_cut_short
        )

    @property
    def _has_ended_in_a_call(self) -> bool:
        """A kernel may also exit, as LAPACK does with status 0. Other signals come from outside."""
        status = self._process.returncode
        return self._last_call not in ("", GAVE_UP) and (status >= 0 or -status in _CRASHES)

    def summary(self) -> Iterator[str]:
        yield self._ending()
        missed = Counter({name: n for (name, is_seen), n in self._launched.items() if not is_seen})
        if total := self._launched.total():
            seen = total - missed.total()
            until = ", until the script made its own profiler" * self._has_own_profiler
            share = f"{seen * 1000 // total / 10:g}%"
            yield f"The trace saw {seen:,} of {counted(total, 'launched kernel')} ({share}){until}."
        if missed:
            names = [f"{name} ({count:,})" for name, count in missed.most_common()]
            yield f"Not seen, and so not judged: {some(names, KERNELS_NAMED)}"

    def _start(self, folder: str, stack: ExitStack) -> None:
        paths = [str(Path(__file__).with_name("startup")), os.environ.get("PYTHONPATH")]
        variables = {
            "PYTHONPATH": os.pathsep.join(filter(None, paths)),
            "OPTEST_TRACE_PYTHON": sys.prefix,
            FOLDER: folder,
            STEPS: str(self._steps),
        }
        self._pid = os.getpid()
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGALRM):
            stack.callback(signal.signal, number, signal.signal(number, self._on_signal))
        stack.callback(signal.setitimer, signal.ITIMER_REAL, 0)
        self._process = subprocess.Popen([sys.executable, *self._words], env=os.environ | variables)
        stack.callback(self._process.wait)
        stack.callback(self._process.kill)
        signal.setitimer(signal.ITIMER_REAL, self._seconds)

    def _on_signal(self, number: int, _: object) -> None:
        """The first one interrupts the script, and the second one ends it."""
        if os.getpid() != self._pid:  # a worker has inherited this, and must finish its call
            return
        if self._process.poll() is not None:
            if number != signal.SIGALRM and self._was_interrupted:
                raise KeyboardInterrupt
        elif self._was_interrupted:
            self._process.kill()
        else:
            self._mailbox.stop_file.touch()
            signal.setitimer(signal.ITIMER_REAL, SECONDS_TO_END)
            if not (number == signal.SIGINT and _is_in_the_foreground()):
                self._process.send_signal(signal.SIGINT)
        self._was_interrupted = True

    def _stream(self, settings: Settings) -> Iterator[Seen]:
        for message in self._mailbox.receive():
            if isinstance(message, Tally):
                self._launched += message.launched
                self._has_own_profiler |= message.has_own_profiler
                for key, times in message.repeats.items():
                    yield from (replace(e, times=times) for e in self._repeats[key].values())
            else:
                yield from self._seen_in(message, settings)

    def _seen_in(self, each: Sighting, settings: Settings) -> Iterator[Seen]:
        each = replace(each, where=_short(each.where))
        if each.place not in (settings.place, "cpu") and not each.unreadable:
            each = replace(each, unreadable=f"it ran elsewhere. Give --place {each.place}")
        if isinstance(seen := seen_in(each), Observed):
            self._repeats[each.key][each.op] = Repeated((each.key, each.op), each.where)
            if _may_miss_a_cotangent(seen, settings):
                self._suspects[each.op] = replace(seen, checks=("check_each_input",))
            yield replace(seen, key=(each.key, each.op))
        elif seen:
            self._repeats[each.key][each.op] = seen
            yield seen

    def _blame_a_crash(self, session: Session) -> None:
        """A new call is sent before it is made, so its judging may have shown the crash already."""
        if self._has_ended_in_a_call and self._last_call == BACKWARD:
            session.judge(self._suspects.values())  # now with some of their results unused
        is_shown = any(each.status in WRONG and not each.problems for each in session.records)
        if self._has_ended_in_a_call and not is_shown:
            op, cause = self._last_call.strip("_"), cause_of_death(self._process.returncode)
            fields = {"status": "crashed", "reason": cause}
            record = session.record(f"{op}[in the script]", op, "eager", (), **fields)
            session.add([record], self._last_line)

    def _ending(self) -> str:
        status = self._process.returncode
        if self._last_call == GAVE_UP:
            return f"The trace has ended before the script: {self._last_line}"
        if self._was_cut_short and not (self._has_ended_in_a_call or -status in _CRASHES):
            return "The script was cut short. This is the verdict on its calls until then."
        ending = cause_of_death(status).replace("the process", "The script")
        if self._last_call:
            return f"{ending}, in {self._last_call.strip('_')} at {self._last_line}."
        if status and self._last_line:
            return f"{ending}, after its call at {self._last_line}."
        return f"{ending}."


def _may_miss_a_cotangent(seen: Observed, settings: Settings) -> bool:
    """Whether it has a listed crash for unused results. Python cannot see which ones are used."""
    rules = settings.lists.about({seen.call.op}).rules
    variants = (each for rule in rules for each in as_tuple(rule.variant or ()))
    return any(each.startswith("without ") for each in variants)


def _short(where: str) -> str:
    return where.removeprefix(os.path.join(os.getcwd(), ""))


def _is_in_the_foreground() -> bool:
    """A terminal sends Ctrl-C to the script as well."""
    with suppress(OSError), open(os.ctermid(), "rb") as terminal:
        return os.tcgetpgrp(terminal.fileno()) == os.getpgrp()
    return False
