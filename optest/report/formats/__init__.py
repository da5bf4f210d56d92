"""The forms of `optest report`."""

from collections.abc import Callable

from optest.report.coverage import Coverage
from optest.report.formats import data, page, prose

FORMATS: dict[str, Callable[[Coverage], str]] = {
    "table": prose.as_table,
    "markdown": prose.as_markdown,
    "json": data.as_json,
    "csv": data.as_csv,
    "html": page.as_html,
}
