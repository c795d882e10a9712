"""Results as Markdown, for a pull request or a job summary."""

import re
from collections.abc import Iterable, Iterator

from proofforge.reports import fuzzing, mutation, summary
from proofforge.reports.baseline import Changes
from proofforge.reports.text import printable
from proofforge.testkit.running.results import Results, Run, Status

_MARKUP = re.compile(r"[\\`*_\[\]<>|&~$@#!]")
_MOST_LISTED = 100


def render_markdown(results: Results, changes: Changes | None = None) -> str:
    blocks = ["# Conformance report", summary.tally(results)]
    if cause := summary.why_no_verdict(results):
        blocks.append(f"**Failed, since {cause}.**")
    if changes:
        blocks += _changes(changes)
    columns = summary.columns(results)
    blocks += [
        "## Scenarios",
        _table(["scenario", *columns], ([s.path, *map(_cell, runs)] for s, runs in summary.matrix(results))),
        *_problems(results),
        *_section("Fuzzing", fuzzing.COLUMNS, fuzzing.rows(results)),
        *_section("Mutation", mutation.COLUMNS, mutation.rows(results)),
        *_section("Surviving mutants", mutation.SURVIVOR_COLUMNS, mutation.survivor_rows(results)),
        *_section("Waivers", summary.WAIVER_COLUMNS, summary.waiver_rows(results)),
        *_section("Not checked", summary.UNCHECKED_COLUMNS, summary.unchecked_rows(results)),
        *_section("Ports", summary.PORT_COLUMNS, summary.port_rows(results)),
        "## Executors",
        _table(
            ["column", "target", "version", "cost unit"],
            ([name, run.target, run.executor_version, run.cost_unit] for name, run in columns.items()),
        ),
        "## Capability coverage",
        _table(
            ["capability", *results.capabilities],
            ([name, *map(str, cells)] for name, cells in summary.capability_coverage(results).items()),
        ),
        "## Contracts",
        _table(
            ["contract", "lines run", "assurance"],
            (
                [c.path, "{} of {}".format(*summary.line_coverage(c)), summary.assurance_summary(c)]
                for c in results.contracts
            ),
        ),
    ]
    return printable("\n\n".join(blocks)) + "\n"


def _section(title: str, head: tuple[str, ...], rows: list[list[str]]) -> list[str]:
    return [f"## {title}", _table([*head], rows)] if rows else []


def _changes(changes: Changes) -> Iterator[str]:
    yield "## Since the baseline"
    if not changes.sections():
        yield "Nothing changed."
    for title, lines in changes.sections():
        yield f"### {title}"
        more = [f"and {len(lines) - _MOST_LISTED} more"] if len(lines) > _MOST_LISTED else []
        yield "\n".join(f"- {_text(line)}" for line in [*lines[:_MOST_LISTED], *more])


def _problems(results: Results) -> list[str]:
    found = [(scenario.path, scenario.error) for scenario in results.scenarios if scenario.error]
    found += [(f"{s.path} on {f.where}", str(f)) for s in results.scenarios for f in summary.failures(s)]
    found += fuzzing.problems(results)
    blocks = [block for title, text in found for block in (f"### {_text(title)}", _fenced(text))]
    return ["## Failures", *blocks] if blocks else []


def _cell(run: Run | None) -> str:
    if run is None:
        return ""
    notes = ["port"] * bool(run.ports) + summary.waiver_notes(run) + ["own addresses"] * run.own_addresses
    notes += (f"{u.subject} not checked" for u in run.unchecked if u.lines)
    status = "FAILED" if run.status is Status.FAILED else str(run.status)
    return f"{status} ({', '.join(notes)})" if notes else status


def _table(head: list[str], rows: Iterable[list[str]]) -> str:
    lines = ["| " + " | ".join(map(_text, row)) + " |" for row in (head, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(head), *lines[1:]])


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text.replace("\n", " "))


def _fenced(text: str) -> str:
    """A code block whose fence is longer than any run of backticks inside it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}text\n{text}\n{fence}"
