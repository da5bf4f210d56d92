"""The short table at the end of a run."""

from collections import Counter
from collections.abc import Sequence

from tabulate import tabulate

from optest.records import PATHS, STATUSES, Record

NOT_GATING = "failed, not gating"


def status_table(records: Sequence[Record]) -> str:
    counts = Counter(
        (
            record.path,
            NOT_GATING if record.status == "failed" and not record.gating else record.status,
        )
        for record in records
    )
    seen = {"passed", "failed", *(status for _, status in counts)}
    columns = [status for status in (*STATUSES, NOT_GATING) if status in seen]
    rows = [[path, *(counts[path, status] for status in columns)] for path in PATHS]
    return tabulate([row for row in rows if any(row[1:])], headers=["path", *columns])
