"""The one screen that a failed check prints."""

from collections.abc import Sequence

from optest.grouping import grouped
from optest.records import FAILURES, STATUSES, Record

MAX_PROBLEMS_SHOWN = 4
MAX_CHECKS_SHOWN = 3
AGREEMENT = (
    "All paths agree with each other but not with the reference: "
    "the reference is wrong, or the kernel that they share."
)


def describe_failure(calls: Sequence[Sequence[Record]]) -> str:
    """The message of a failed test. Its records come grouped by the call that made them."""
    return "\n\n".join(dict.fromkeys(map(_describe_call, calls)))


def _describe_call(records: Sequence[Record]) -> str:
    by_check = grouped(records, _check_name)
    failed = [name for name, group in by_check.items() if any(r.is_gating_failure for r in group)]
    parts = [_describe_check(by_check[name]) for name in failed[:MAX_CHECKS_SHOWN]]
    if any(record.paths_agree for record in by_check[failed[0]]):
        parts.insert(1, AGREEMENT)
    if more := failed[MAX_CHECKS_SHOWN:]:
        parts.append(f"Also failed, as the results file says: {', '.join(more)}")
    return "\n\n".join(parts)


def _check_name(record: Record) -> str:
    return f"{record.check} check{record.variant_suffix}"


def _describe_check(records: Sequence[Record]) -> str:
    first = records[0]
    name = first.op_label
    if first.kernel not in ("", first.op, first.modern_op):
        name += f", kernel {first.kernel}"
    worst = "crashed" if any(record.status == "crashed" for record in records) else "failed"
    lines = [f"{name}: {_check_name(first)} {worst}, {first.dtype} on {first.place}"]
    paths_by_status = {
        status: ", ".join(dict.fromkeys(each.path for each in records if each.status == status))
        for status in dict.fromkeys((*FAILURES, *STATUSES))
    }
    lines.append("; ".join(f"{s}: {paths}" for s, paths in paths_by_status.items() if paths))

    failed = (record for record in records if record.is_failure)
    for reason, group in grouped(failed, lambda record: record.reason).items():
        paths = (each.path if each.gating else f"{each.path} (not gating)" for each in group)
        problems = reason.split("\n")
        lines.append(f"  {', '.join(paths)}:")
        lines += [f"    {problem}" for problem in problems[:MAX_PROBLEMS_SHOWN]]
        if len(problems) > MAX_PROBLEMS_SHOWN:
            lines.append(f"    and {len(problems) - MAX_PROBLEMS_SHOWN} more, in the results file")
    return "\n".join(lines)
