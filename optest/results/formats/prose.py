"""The report for a terminal, and for a pull request."""

import textwrap
from collections.abc import Iterable, Iterator

from tabulate import tabulate

from optest.results.coverage import CPU_ONLY, NEVER_TESTED, STATES, Column, Coverage, Row
from optest.results.findings import describe, describe_the_rest
from optest.results.formats.report import Report
from optest.results.results import Results
from optest.results.text import first_line, markdown_code, printable

# GitHub takes 65,536 characters in a comment. Each of its lists may have this many.
MAX_LIST_CHARACTERS = 4_500
MAX_NAME = 300
BY_WORST = "Operators by their worst result:"


def as_table(report: Report) -> str:
    coverage, results = report.coverage, report.results
    tested = [row for row in coverage.rows if row.records and row.group != CPU_ONLY]
    lacking, no_rule = coverage.cpu_only, _names(coverage.without_a_symbolic_rule)
    checks = list(dict.fromkeys(check for check, _ in coverage.columns))
    lines = [_operator_line(row, checks, coverage.columns) for row in tested]
    parts = [
        *_findings(report),
        tabulate(lines, ["operator", *checks, "dtypes that passed"]),
        f"{BY_WORST}\n{_states_table(coverage, 'simple')}",
        _passes_table(coverage, "simple"),
        textwrap.fill(f"Only the CPU has: {', '.join(lacking)}", 100) if lacking else "",
        textwrap.fill(f"No symbolic shape rule: {', '.join(no_rule)}", 100) if no_rule else "",
        "\n".join(_without_a_check(coverage)),
        "\n".join(f"{test}: {what}" for test, what in _failures(results)),
        "\n".join(filter(None, [results.title, *report.totals, results.partial_note])),
        "\n".join(results.why_incomplete()),
    ]
    return printable("\n\n".join(filter(None, parts))) + "\n"


def as_markdown(report: Report) -> str:
    coverage, results = report.coverage, report.results
    known = [row for row in coverage.rows if any(r.status == "known" for r in row.records)]
    failures = [f"- {_code(test)}: {_code(what)}" for test, what in _failures(results)]
    parts = [
        f"### optest: {_code(results.title)}, commit {_code(results.run.paddle_commit)}",
        *_verdict(report),
        "**The run is incomplete.**" if results.why_incomplete() else "",
        _fitted(_bullet(line) for part in _findings(report) for line in part.split("\n")),
        "\n".join(f"- {line}" for line in report.totals),
        _code(results.partial_note) if results.partial_note else "",
        *_changes(report),
        f"**{len(failures):,} failures**\n\n{_fitted(failures)}" if failures else "",
        _folded(BY_WORST.rstrip(":"), _states_table(coverage, "github")),
        _folded("Fusion passes", _passes_table(coverage, "github")),
        _folded_names("operators with known defects", _names(known)),
        _folded_names("operators without a case", _names(coverage.without_a_case)),
        _folded_names("operators without a check", _without_a_check(coverage)),
        *(
            _folded_names(f"operators that cannot have a case: {reason}", names)
            for reason, names in coverage.cannot_have_a_case.items()
        ),
        _folded_names(
            "operators without a symbolic shape rule", _names(coverage.without_a_symbolic_rule)
        ),
        _folded_names("arguments that were never varied", _unvaried(report)),
        _folded_names("composed functions that are not covered", _uncovered_functions(coverage)),
        _folded_names("operators that only the CPU has", coverage.cpu_only),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _verdict(report: Report) -> list[str]:
    if report.verdict is None:
        return [_code(report.headline)]
    reasons = (f"- {_code(first_line(reason))}" for reason in report.verdict.reasons)
    return [f"**{report.headline}**", _fitted(reasons)]


def _changes(report: Report) -> Iterator[str]:
    if report.baseline and report.changes:
        yield f"#### Changes since {_code(report.baseline.shards[0].build)}"
        for each in report.changes:
            lines = _fitted(f"- {_code(line)}" for line in each.lines)
            yield f"**{each.heading}:** {each.extent}\n\n{lines}".strip()


def _findings(report: Report) -> Iterator[str]:
    """A paragraph for each finding among a user's own calls, and one on what was not judged."""
    results = report.results
    if results.run.command:
        yield from ("\n".join(describe(each, report.tests)) for each in report.findings)
        rest = describe_the_rest(results.records, report.tests, report.lists, results.run.paddle)
        yield from filter(None, ["\n".join(rest)])


def _names(rows: Iterable[Row]) -> list[str]:
    return [row.modern_name for row in rows]


def _without_a_check(coverage: Coverage) -> list[str]:
    return [f"{row.modern_name}: {row.why_no_result}" for row in coverage.without_a_check]


def _unvaried(report: Report) -> list[str]:
    gaps = (each for each in report.coverage.unvaried if not each.reason)
    return [f"{report.labels[each.op]}: {each.name}" for each in gaps]


def _uncovered_functions(coverage: Coverage) -> list[str]:
    return [name for name, is_covered in coverage.functions["composed"].items() if not is_covered]


def _operator_line(row: Row, checks: list[str], columns: list[Column]) -> list[str]:
    passed = row.output_dtypes("passed")
    states = [row.state(*(each for each in columns if each[0] == check)) for check in checks]
    return [printable(" ".join(row.modern_name.split())), *states, " ".join(sorted(passed))]


def _states_table(coverage: Coverage, style: str) -> str:
    seen = {"passed", NEVER_TESTED}.union(*coverage.states.values())
    states = [state for state in STATES if state in seen]
    rows = [[*key, *(each[state] for state in states)] for key, each in coverage.states.items()]
    return tabulate(rows, ["check", "path", *states], tablefmt=style)


def _passes_table(coverage: Coverage, style: str) -> str:
    code = _code if style == "github" else str
    rows = [(code(name), state) for name, state in coverage.fusion_passes.items()]
    return tabulate(rows, ["fusion pass", "worst result"], tablefmt=style) if rows else ""


def _failures(results: Results) -> Iterator[tuple[str, str]]:
    """Each failed test with one of its failures. Those that gate come first."""
    if results.run.command:
        return  # its findings say it all
    wrong = [record for record in results.records if record.is_failure]
    by_test: dict[str, str] = {}
    for record in sorted(wrong, key=lambda record: not record.gating):
        status = record.status + ("" if record.gating else " (not gating)")
        what = f"{record.op_label} {record.check} {status} on {record.path}"
        by_test.setdefault(record.test, f"{what}: {first_line(record.reason)}")
    for each in results.tests:
        if each.has_failed and each.test not in by_test:
            yield each.test, f"{each.outcome}: {first_line(each.reason)}"
    yield from by_test.items()


def _code(text: str) -> str:
    return markdown_code(text if len(text) <= MAX_NAME else f"{text[:MAX_NAME]}...")


def _bullet(line: str) -> str:
    """An indented line becomes an item of the one above it."""
    return f"{'  ' * line.startswith(' ')}- {_code(line)}"


def _folded_names(what: str, names: list[str]) -> str:
    return _folded(f"{len(names):,} {what}", _fitted(map(_code, names), ", "))


def _folded(summary: str, body: str) -> str:
    return f"<details><summary>{summary}</summary>\n\n{body}\n\n</details>" if body else ""


def _fitted(items: Iterable[str], separator: str = "\n") -> str:
    every, kept, room = list(items), [], MAX_LIST_CHARACTERS
    for item in every:
        if (room := room - len(item) - len(separator)) < 0:
            break
        kept.append(item)
    rest = f"\n\nand {len(every) - len(kept):,} more" if len(kept) < len(every) else ""
    return separator.join(kept) + rest
