"""The table of paths: the ways in which Paddle can run a case.

Options, lists and reports read it too, and they load without Paddle. So an entry imports its runner
only when it is asked for one.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

from optest.errors import hint
from optest.names import split_names

if TYPE_CHECKING:
    from optest.engine.paths.runner import Runner

Ability = Literal[
    "forward",
    "backward",
    "second order",
    "third order",
    "declared shapes",
    "symbolic shapes",
    "tensor attributes",
    "views",
    "second call",
    "given result",
    "in-place twin",
    "in-place pass",
    "decomposed forward",
    "bytecode",
    "saved model",
    "own kernels",  # so a sweep's edges tell something new there
]


@dataclass(frozen=True)
class ExecutionPath:
    name: str
    meaning: str
    runner: Callable[[], "Runner"]
    offers: set[Ability]
    # For reports: by ability, or "any", the field of `inventory.Operator` that must be set.
    needs: Mapping[str, str] = field(default_factory=dict)
    by_default: bool = True  # otherwise it runs only if `--optest-paths` names it

    # A path that has a baseline must give the same bits as that one. The PIR lists and
    # `--optest-pir` say whether it runs, whether it gates, and how closely it is compared.
    baseline: str = ""
    # Finite differences come from the cheapest path that is on. One that has no cost of its own
    # takes them from the path that it is built on.
    cost: int | None = None
    built_on: str = ""
    # A path that deploys the operator would repeat each defect of the one that it is built on. So
    # it is off where that one is wrong: in this run, or as the lists say.
    deploys: bool = False

    # Keywords of `check_output` and `check_grad`.
    switches: tuple[str, ...] = ()  # each turns it off when it is False
    on_switch: str = ""  # turns it on when it is True, whatever the other switches say
    pir_switch: str = ""  # turns it off for a case that it would build in PIR, when it is False
    asked_by: str = ""  # is recorded as `off` when it is True, if the run does not have the path
    alone_switch: str = ""  # turns every other path off when it is True


def _legacy(translates: bool = False) -> "Runner":
    from optest.engine.paths.static import LegacyRunner

    return LegacyRunner(translates)


def _pir() -> "Runner":
    from optest.engine.paths.static import PirRunner

    return PirRunner()


def _eager() -> "Runner":
    from optest.engine.paths.eager import EagerRunner

    return EagerRunner()


def _prim() -> "Runner":
    from optest.engine.paths.static import PrimRunner

    return PrimRunner()


def _jit() -> "Runner":
    from optest.engine.paths.jit import JitRunner

    return JitRunner()


def _predictor(onednn: bool = False) -> "Runner":
    from optest.engine.paths.predictor import PredictorRunner

    return PredictorRunner(onednn)


_BASIC: set[Ability] = {"forward", "backward"}
_GRAPH: set[Ability] = {"second order", "tensor attributes", "declared shapes", "in-place pass"}
_EAGER: set[Ability] = {"second order", "third order", "tensor attributes", "views", "second call"}
_EAGER |= {"in-place twin", "given result"}

PATHS = [
    ExecutionPath(
        "legacy",
        "The operator in a legacy program, on the legacy executor.",
        _legacy,
        _BASIC | _GRAPH,
        needs={"any": "legacy"},
        cost=2,
    ),
    ExecutionPath(
        "translated",
        "The legacy program, translated to PIR.",
        lambda: _legacy(translates=True),
        {*_BASIC, "in-place pass"},
        needs={"any": "legacy"},
        baseline="legacy",
        built_on="legacy",
    ),
    ExecutionPath(
        "pir",
        "A program that is built in PIR.",
        _pir,
        {*_BASIC, *_GRAPH, "third order", "symbolic shapes"},
        cost=3,
        switches=("check_pir",),
    ),
    ExecutionPath(
        "eager",
        "The dynamic graph.",
        _eager,
        _BASIC | _EAGER,
        cost=1,
        switches=("check_dygraph", "check_eager"),
    ),
    ExecutionPath(
        "prim",
        "A PIR program in which the operator is decomposed into primitives.",
        _prim,
        {*_BASIC, "decomposed forward"},
        needs={"forward": "decomposition"},
        built_on="pir",
        switches=("check_pir", "check_prim", "check_prim_pir"),
        on_switch="check_prim_pir",
        alone_switch="only_check_prim",
    ),
    ExecutionPath(
        "jit",
        "The function under paddle.jit.to_static.",
        _jit,
        {*_BASIC, "bytecode"},
        by_default=False,
        built_on="pir",
        deploys=True,
        switches=("check_pir", "check_jit"),
        on_switch="check_jit",
    ),
    ExecutionPath(
        "predictor",
        "The program, saved and served by paddle.inference, with oneDNN off.",
        _predictor,
        {"forward", "saved model"},
        by_default=False,
        built_on="pir",
        deploys=True,
        switches=("check_pir", "check_predictor"),
        on_switch="check_predictor",
    ),
    ExecutionPath(
        "onednn",
        "The same predictor, with oneDNN on.",
        lambda: _predictor(onednn=True),
        {"forward", "saved model", "own kernels"},
        needs={"any": "onednn"},
        by_default=False,
        built_on="pir",
        deploys=True,
        switches=("check_onednn",),
        on_switch="check_onednn",
        pir_switch="check_pir",
        asked_by="check_pir_onednn",
    ),
]


def path_names() -> list[str]:
    return [path.name for path in PATHS]


def path_named(name: str) -> ExecutionPath:
    return next(path for path in PATHS if path.name == name)


def in_table_order(names: Iterable[str]) -> list[str]:
    """Results may also name a path that this process has no entry for. Such come last."""
    present = dict.fromkeys(names)
    return [name for name in dict.fromkeys([*path_names(), *present]) if name in present]


def paths_named(text: str) -> tuple[str, ...]:
    """Names with commas or spaces between them, or `all`."""
    names, valid = split_names(text), path_names()
    if names == ["all"]:
        return tuple(valid)
    for name in names or [text]:
        if name not in valid:
            raise ValueError(f"there is no path {name!r}. {hint(name, valid)}")
    return tuple(names)


def default_paths() -> tuple[str, ...]:
    return tuple(path.name for path in PATHS if path.by_default)


def paths_that_offer(ability: Ability) -> list[str]:
    return [path.name for path in PATHS if ability in path.offers]


def translating_paths() -> list[str]:
    """Those that the PIR lists are about."""
    return [path.name for path in PATHS if path.baseline]
