"""Which changes between two runs are not Paddle's doing."""

from collections.abc import Iterable

from optest.grouping import grouped
from optest.report.diff import Change, is_by_processor
from optest.report.results import Results

BY_PROCESSOR = "Listed for only one of the two processors"


def split_by_origin(
    found: Iterable[Change], old: Results, new: Results
) -> tuple[list[Change], dict[str, list[Change]]]:
    """The changes that may be Paddle's, and the others by what has made them."""
    groups = grouped(found, lambda each: BY_PROCESSOR if is_by_processor(each, old, new) else "")
    return groups.pop("", []), groups
