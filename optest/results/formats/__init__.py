"""The forms of `optest report`."""

from collections.abc import Callable

from optest.results.formats import data, page, prose
from optest.results.formats.report import Report

FORMATS: dict[str, Callable[[Report], str]] = {
    "table": prose.as_table,
    "markdown": prose.as_markdown,
    "json": data.as_json,
    "csv": data.as_csv,
    "html": page.as_html,
}
