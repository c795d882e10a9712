"""Contracts are Python that type checkers accept, and that CPython can import but not run."""

import subprocess
import sys
from pathlib import Path

import pytest

import proofforge

ROOT = Path(__file__).parents[2]


def test_the_corpus_passes_strict_mypy(tmp_path):
    contracts = sorted(ROOT.glob("scenarios/*/*.py"))
    # One run cannot hold two modules of one name.
    runs = []
    for path in contracts:
        free = next((run for run in runs if path.name not in {each.name for each in run}), None)
        if free is None:
            runs.append(free := [])
        free.append(path)
    assert len(contracts) > 20
    for run in runs:
        command = [
            sys.executable,
            "-m",
            "mypy",
            "--strict",
            "--config-file=",
            f"--cache-dir={tmp_path}",
            *run,
        ]
        checked = subprocess.run(command, capture_output=True, text=True, cwd=tmp_path, timeout=300)
        assert checked.returncode == 0, checked.stdout + checked.stderr


def test_running_a_contract_in_cpython_says_what_to_do_instead():
    class Counter(proofforge.Contract, release="reuse"):
        name: proofforge.String[int]

        @proofforge.entry(name="who")
        @proofforge.requires(lambda: True)
        def owner(self):
            return proofforge.caller()

    with pytest.raises(RuntimeError, match="`chain` fixture"):
        Counter().owner()
