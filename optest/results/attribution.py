"""Which changes between two runs are not Paddle's doing."""

from collections.abc import Iterable
from functools import cache

from optest.grouping import grouped
from optest.records import Record
from optest.results.diff import Change, is_by_processor
from optest.results.results import Results
from optest.versions import exactly


def split_by_origin(
    found: Iterable[Change], old: Results, new: Results
) -> tuple[list[Change], dict[str, list[Change]]]:
    """The changes that may be Paddle's, and the others by what has made them."""
    is_upgrade = bool(old.shards) and old.run.optest != new.run.optest and _is_one_paddle(old, new)

    @cache
    def tests_run_on(path: str) -> set[str]:
        shards = (shard for shard in new.shards if path in shard.paths_taken)
        return {each.test for shard in shards for each in shard.tests if not each.has_failed}

    def was_asked_for(record: Record) -> bool:
        if record.test in new.test_ids:
            return record.test in tests_run_on(record.path)
        # The suite of `optest run` is a part of the release, which may have dropped the test.
        is_whole = new.has_every_test and new.has_paths([record.path])
        return is_whole and old.run.shipped and new.run.shipped and old.run.depth == new.run.depth

    def origin(change: Change) -> str:
        if is_by_processor(change, old, new):
            return "Listed for only one of the two processors"
        if is_upgrade and was_asked_for(change.record) and _may_be_ours(change, new):
            return f"Changed from optest {old.run.optest} to {new.run.optest}, on the same Paddle"
        return ""

    groups = grouped(found, origin)
    return groups.pop("", []), groups


def doubt_about_losses(old: Results, new: Results) -> list[str]:
    """A warning if both optest and Paddle have changed: a loss counts, but may be either's."""
    if old.run.optest == new.run.optest or _is_one_paddle(old, new):
        return []
    return [
        f"optest {old.run.optest} made the old results, and {new.run.optest} the new ones. To see "
        f"which losses are Paddle's, run the old Paddle again with optest {new.run.optest}"
    ]


def _is_one_paddle(old: Results, new: Results) -> bool:
    # A plug-in or a local edit changes no commit, so the kernels must be the same too.
    then, now = (
        (each.build, {name: (op.dtypes, op.gradient_dtypes) for name, op in each.built_in.items()})
        for each in (old.shards[0], new.shards[0])
    )
    return then == now


def _may_be_ours(change: Change, run: Results) -> bool:
    """Whether a release of optest can have ended this pass, and the code under test cannot."""
    if change.statuses[0] != "passed":
        return False
    if change.new is None or change.new.status in ("unsupported", "unchecked"):
        return True
    # A stricter check may have found an old defect. But a kernel may also have been broken since,
    # unless it is a released one: not of a device, of a source build or of the user.
    operator = run.inventory.get(change.new.kernel or change.new.op)
    is_released = run.run.place == "cpu" and exactly(run.run.paddle) != "==0.0.0"
    is_listed = change.new.fails_as_listed or change.new.blocked
    return is_listed and is_released and not (operator and operator.group == "custom")
