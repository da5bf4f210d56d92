"""Count the kernels that Paddle launches, to show how many of them a recorder has seen."""

import re
from collections import Counter
from typing import Any

from paddle.base import core

_MARK = "seen by optest"
_KERNEL = re.compile(r"(?:(\S+) )?(?:kernel launch|compute)")  # a legacy operator's has no name
_NOT_OF_THE_OPERATOR = re.compile(r"^(global|local)_|gradnode(compat|final)?| node_creation|_")

Launched = Counter[tuple[str, bool]]  # by the kernel's name, and whether it was seen


class Launches:
    """Paddle's profiler. It keeps each event until `take`, and only one can exist at a time."""

    def __init__(self) -> None:
        self._differentiated: set[str] = set()  # the operators whose gradient has been seen too
        self._profiler: Any = None
        self._start()

    @staticmethod
    def mark() -> Any:
        """The kernels from now until its `end()` belong to a call that was seen."""
        return core._RecordEvent(_MARK, core.TracerEventType.PythonUserDefined)

    def take(self, goes_on: bool = True) -> Launched:
        """The kernels since the last time. No other thread may be running an operator."""
        found: Launched = Counter()
        if self._profiler:
            events, self._profiler = self._profiler.stop(), None
            for root in events.get_data().values():
                self._count(root, found, is_seen=False, is_gradient=False)
            if goes_on:
                self._start()
        return found

    def _start(self) -> None:
        options = core.ProfilerOptions()
        options.trace_switch = 1  # only the host, where a device's kernels are launched too
        self._profiler = core._Profiler.create(options, [])
        if self._profiler:
            self._profiler.prepare()
            self._profiler.start()

    def _count(self, parent: Any, found: Launched, is_seen: bool, is_gradient: bool) -> None:
        for event in parent.children_node:
            name = event.name
            if kernel := _KERNEL.fullmatch(name):
                name = kernel[1] or parent.name
                sums_gradients = is_gradient and name in ("add", "add_")  # of a tensor used twice
                found[name, is_seen and not sums_gradients] += 1
            elif name.endswith(" node_creation"):
                self._differentiated.update([_operator_in(name)] * is_seen)
            elif "GradNode" in name:
                self._count(event, found, _operator_in(name) in self._differentiated, True)
            elif name == _MARK:
                self._count(event, found, is_seen=True, is_gradient=False)
            elif not name.endswith("infer_meta"):
                self._count(event, found, is_seen, is_gradient)


def _operator_in(event: str) -> str:
    return _NOT_OF_THE_OPERATOR.sub("", event.lower())
