"""Each file in refused/ marks the lines that must be refused, and no other line may be."""

import re
from pathlib import Path

import pytest

from proofforge.compiler.frontend.python.errors import Code
from tests.frontend.support import diagnostics

FILES = sorted((Path(__file__).parent / "refused").glob("*.py"))


def marked(path):
    lines = enumerate(path.read_text(encoding="utf-8").splitlines(), 1)
    return [(number, code) for number, line in lines for code in re.findall(r"# error: (PF\d{4})", line)]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.stem)
def test_one_run_reports_exactly_the_marked_lines(path):
    found = diagnostics(path)
    assert [(each.span.line, each.code) for each in found] == marked(path)
    assert all(each.hint and each.span.file == path.name for each in found)


def test_every_code_has_a_case():
    assert {code for path in FILES for _, code in marked(path)} == set(Code)
