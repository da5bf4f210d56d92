"""`optest model`: judge each call of a saved model, and then the whole model on each path."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

from optest.defects.combinations import MODEL
from optest.engine.checks.context import Outcome
from optest.engine.paths import PATHS, ExecutionPath
from optest.engine.paths.runner import Runner
from optest.engine.paths.saved import runner_of_the_file
from optest.engine.sandboxed import can_use_a_sandbox
from optest.errors import BadUsage
from optest.observed.session import Session
from optest.observed.stream import Seen, Unjudged
from optest.program import Arrays, Program, Step
from optest.programs import blame, listing, scripts
from optest.programs.allowance import Noise
from optest.programs.recording import Stuck, calls_of, right_outputs
from optest.programs.right_results import NoResult, RightResults
from optest.programs.running import Bench, Trial, isolated
from optest.records import FAILURES, WRONG, Record
from optest.results.findings import is_compared
from optest.results.text import counted, some
from optest.runtime.capabilities import SAVES_PIR
from optest.runtime.inference import PLACEMENT
from optest.runtime.messages import problem_of
from optest.runtime.saved_models import SavedModel, opaque_results
from optest.sandbox import Died

WHOLE = "the whole model"
ONLY_PLACES = ", which picks oneDNN's kernels. The fault is in one of them, or between two."
STEPS_A_TIMEOUT = 100  # the user's limit is for one operator, and a whole model gets more
SUSPECTS = 10  # steps before one that has no result. One of them may have given it a wrong input


@dataclass
class ModelCheck:
    session: Session
    model: SavedModel
    inputs: Arrays
    made_up: Sequence[str]  # the inputs whose values are not the user's
    _distrusted: set[Step] = field(default_factory=set)
    _keys: dict[Step, object] = field(default_factory=dict)
    _reduced: list[Sequence[Step]] = field(default_factory=list)  # on earlier paths

    def run(self) -> list[Record]:
        """Returns the records of the whole model."""
        session, settings = self.session, self.session.settings
        evaluate = RightResults(session.registry, self._distrusted)
        seconds = settings.timeout * (1 + len(self.model.program.steps) / STEPS_A_TIMEOUT)
        bench = Bench(evaluate, settings.place, seconds, can_use_a_sandbox(settings))
        program = self._program(bench)
        right = self._right_outputs(program, bench)
        if self._judge(program, bench, range(len(program.steps))):
            right = self._right_outputs(program, bench)
        whole = Trial(bench, program, right, noisy_tensors=self._noisy_tensors)
        records = list(self._on_each_path(whole))
        session.add(records, WHOLE)
        return records

    def _program(self, bench: Bench) -> Program:
        program = self.model.program
        program = replace(program, tensors={**self.inputs, **program.tensors})
        if not any(step.opaque for step in program.steps):
            return program
        try:
            tensors = isolated(partial(self._with_opaque_results, program.tensors), bench.seconds)
        except (NoResult, Died) as why:
            raise self._does_not_run(str(why)) from None
        return replace(program, tensors=tensors)

    def _with_opaque_results(self, tensors: Arrays) -> Arrays:
        try:
            return {**tensors, **opaque_results(self.model, tensors)}
        except Exception as error:
            raise NoResult(f"It {problem_of(error).detail}") from None

    def _noisy_tensors(self, program: Program, noise: Noise) -> Arrays:
        """No noise can be put inside a loop. So its weights are moved too, and it runs again."""
        if not any(step.opaque for step in program.steps):
            return {**program.tensors, **noise.on(self.inputs)}
        return self._with_opaque_results(noise.on({**self.inputs, **self.model.program.tensors}))

    def _right_outputs(self, program: Program, bench: Bench) -> Arrays:
        self.session.progress("running the model step by step")
        while isinstance(stuck := right_outputs(program, bench), Stuck):
            step = program.steps[stuck.index]
            if stuck.has_crashed and step not in self._distrusted:
                self._distrusted.add(step)
                continue
            near = range(max(0, stuck.index - SUSPECTS), stuck.index)
            if not self._judge(program, bench, near, times=0):
                raise self._does_not_run(stuck.why)
        return stuck

    def _does_not_run(self, why: str) -> BadUsage:
        advice = f" It may need other sizes, or real values for {some(self.made_up)} (--input)."
        return BadUsage(
            f"the model does not run on these inputs.{advice * bool(self.made_up)} {why}"
        )

    def _judge(self, program: Program, bench: Bench, indices: range, times: int = 1) -> bool:
        """Returns whether a kernel that gave the right outputs so far has turned out wrong."""

        def stream() -> Iterator[Seen]:
            for step, seen in calls_of(program, bench, indices):
                if not isinstance(seen, Unjudged):
                    self._keys[step] = seen.key
                yield replace(seen, times=times)

        self.session.judge(stream())
        wrong = {step for step in self._keys if self._wrong_records(step, ["eager"])}
        is_new = bench.place == "cpu" and not wrong <= self._distrusted
        self._distrusted |= wrong if is_new else set()
        bench.evaluate.load_the_references(self._distrusted)
        return is_new

    def _records_of(self, step: Step) -> Sequence[Record]:
        return self.session.records_of(self._keys[step]) if step in self._keys else ()

    def _wrong_records(self, step: Step, paths: Sequence[str]) -> list[Record]:
        return [r for r in self._records_of(step) if r.status in WRONG and r.path in paths]

    def _on_each_path(self, whole: Trial) -> Iterator[Record]:
        steps = whole.program.steps
        # Where it is built anew, nobody has asked Paddle to infer shapes from open sizes.
        anew = replace(whole, program=replace(whole.program, declared={}))
        unjudged = any(not is_compared(self._records_of(step)) for step in steps)
        for path in (each for each in PATHS if each.name in self.session.settings.paths):
            self.session.progress(f"running {WHOLE} on {path.name}")
            runner = runner_of_the_file(self.model, path.name)
            trial = whole if runner else anew
            if runner is None and any(step.opaque for step in steps):
                outcome = Outcome.unsupported("the model cannot be built anew from its calls")
            elif runner is None and not (SAVES_PIR or path.name == "eager"):
                outcome = Outcome.unsupported("Paddle 2 cannot build a whole model from `_C_ops`")
            else:
                outcome = trial.outcome_on(runner := runner or path.runner())
            if unjudged:
                why = (
                    "it agrees with its operators run one by one, but not all of those were judged"
                )
                outcome = outcome.in_doubt(why)
            record = self._record(path, outcome)
            if runner and outcome.status in FAILURES:
                record = self._explained(record, trial, path, runner)
            yield record

    def _record(self, path: ExecutionPath, outcome: Outcome) -> Record:
        fields = {} if outcome.problems else {"status": outcome.status, "reason": outcome.note}
        passes = outcome.result.passes if outcome.result else ()
        return self.session.record(
            WHOLE, MODEL, path.name, outcome.problems, passes=passes, **fields
        )

    def _explained(
        self, record: Record, whole: Trial, path: ExecutionPath, runner: Runner
    ) -> Record:
        """If the faults of single calls are all that is wrong, it joins their findings."""
        self.session.progress(f"reducing {WHOLE}, which is wrong on {path.name}")
        wrong = {self._keys[s]: [s] for s in self._keys if self._wrong_records(s, _beneath(path))}
        suspects = [*list(wrong.values())[:SUSPECTS], *self._reduced]
        causes = list(blame.causes(whole, record, runner, path.runner(), suspects))
        calls = [self._call_behind(each, whole.program, path) for each in causes]
        lines = [line for each in causes for line in _describe(each, path, runner.saves_a_model)]
        without_onednn = path.name == "onednn" and runner_of_the_file(self.model, "predictor")
        if without_onednn and whole.outcome_on(without_onednn).status == "passed":
            lines.append(_cure("turn oneDNN off"))
        record = record.replace(reason="\n".join([record.reason, *lines]))
        for number, (cause, call) in enumerate(zip(causes, calls, strict=True)):
            self._reduced += [cause.reduced.program.steps] if cause.reduced else []
            if cause.reduced and not call and (folder := self.session.scripts):
                file = folder / f"model-{path.name}{f'-{number + 1}' * bool(number)}.py"
                lines.append(self._script(cause, whole.program, path, file))
        for line in lines:
            self.session.note(record.test, line, record.path)
        met = [call or self._as_listed(c, path) for c, call in zip(causes, calls, strict=True)]
        if all(each and each.defects for each in met):
            defects = dict.fromkeys(name for each in met if each for name in each.defects)
            return record.replace(status="known", defects=tuple(defects))
        if len(calls) == 1 and calls[0] and calls[0].is_failure:
            self.session.follows(record, calls[0])
        return record

    def _call_behind(
        self, cause: blame.Cause, whole: Program, path: ExecutionPath
    ) -> Record | None:
        """A call that the failure needs and that is wrong alone, or whose listed error this is."""
        steps, problems = (
            (cause.reduced.program if cause.reduced else whole).steps,
            cause.failure.problems,
        )
        found = [r for s in steps if cause.reduced for r in self._wrong_records(s, _beneath(path))]
        if not found and problems and problems[0].kind == "raised":
            alone = {r.test: r for s in steps for r in self._records_of(s) if r.path == path.name}
            listed = (self.session.as_listed(r.with_problems(problems)) for r in alone.values())
            found = [each for each in listed if each.defects]
        return found[0] if found else None

    def _as_listed(self, cause: blame.Cause, path: ExecutionPath) -> Record | None:
        """The reduced program's record, which names any defect of a combination that it meets."""
        if not (trial := cause.reduced and cause.reduced.bench.trial(cause.reduced.program)):
            return None
        subject, runner = listing.subject_of(trial, "").replace(path=path.name), path.runner()
        record = listing.record_of(subject, trial.outcome_on(runner, cause.without))
        return listing.with_lists(record, trial, runner, self.session.settings.lists, cause.without)

    def _script(self, cause: blame.Cause, whole: Program, path: ExecutionPath, file: Path) -> str:
        private, with_values = scripts.private_tensors(whole), self.session.with_values
        return scripts.write_script(cause, path.runner(), path.name, private, with_values, file)


def _beneath(path: ExecutionPath) -> list[str]:
    """A call that is wrong on one of these is taken to be wrong on the path."""
    return [path.name, path.built_on, "eager"]


def _describe(cause: blame.Cause, path: ExecutionPath, is_served: bool) -> Iterator[str]:
    lead = (
        f"On {path.name}{' without ' * bool(cause.without)}{' and '.join(cause.without)}, {WHOLE}"
    )
    if cause.reduced:
        steps = cause.reduced.program.steps
        where = some([f"{step.op} at {step.where}" for step in steps], 8)
        yield f"{lead} fails. Reduced to {counted(len(steps), 'operator')}: {where}"
    else:
        yield f"{lead} fails. It was not reduced, since only the file itself shows that."
    if cause.guilty_pass:
        yield f"Pass: {cause.guilty_pass}" + ONLY_PLACES * (cause.guilty_pass in PLACEMENT)
    if cause.is_last:
        settings = [f'config.delete_pass("{name}")' for name in (*cause.without, cause.guilty_pass)]
        yield _cure(" and ".join(settings) if is_served else "FLAGS_pir_apply_inplace_pass=0")


def _cure(setting: str) -> str:
    return f"Cure, tried on {WHOLE}: {setting}"
