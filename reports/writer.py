"""Writes a report folder: the same results as JSON, JUnit XML, Markdown and HTML."""

from pathlib import Path

from proofforge.reports.baseline import Changes
from proofforge.reports.html import render_html
from proofforge.reports.junit import render_junit
from proofforge.reports.markdown import render_markdown
from proofforge.reports.merge import JSON_NAME
from proofforge.testkit.errors import UsageError
from proofforge.testkit.results import Results

PAGE_NAME = "index.html"


def write_report(
    folder: Path, results: Results, changes: Changes | None = None, *, strict: bool = False
) -> Path:
    """Returns the path of the page."""
    files = {
        JSON_NAME: results.to_json() + "\n",
        "junit.xml": render_junit(results, strict=strict),
        "report.md": render_markdown(results, changes),
        PAGE_NAME: render_html(results, changes),
    }
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in files.items():
            (folder / name).write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        raise UsageError(f"cannot write the report to {folder}: {error.strerror}") from None
    return folder / PAGE_NAME
