"""The corpus as files: current, uniquely named, and well typed."""

import collections
import subprocess
import sys
from pathlib import Path

from tests.corpus import operator_suite

ROOT = Path(__file__).parents[2]


def test_operator_suite_is_current():
    on_disk = {path.name: path.read_text("utf-8") for path in operator_suite.FOLDER.glob("*.*")}
    expected = operator_suite.all_files()
    stale = sorted(name for name in on_disk | expected if on_disk.get(name) != expected.get(name))
    assert not stale, "run `python -m tests.corpus.operator_suite`"


def test_names_are_unique():
    names = collections.Counter(path.name for path in (ROOT / "scenarios").rglob("*.scenario.toml"))
    assert names
    assert [name for name, count in names.items() if count > 1] == []


def test_contracts_pass_strict_type_checking(tmp_path):
    # A run for each, because a benchmark and a corpus contract may share a file name.
    for folder in ("scenarios", "benchmarks/contracts", "tests/frontend/on_chains"):
        files = [str(path) for path in (ROOT / folder).rglob("*.py")]
        command = [sys.executable, "-m", "mypy", "--strict", "--cache-dir", str(tmp_path), *files]
        checked = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
        assert checked.returncode == 0, checked.stdout + checked.stderr
