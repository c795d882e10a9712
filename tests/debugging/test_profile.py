"""`run --profile`, held against the EVM's published prices and the run's own costs."""

import json
import shutil
from pathlib import Path

import pytest

from proofforge.cli import dispatch

SCENARIO = """contract = "broker.py"
[[peer]]
name = "bank"
contract = "bank.py"
args = [1]
[[step]]
call = "forward"
args = ["bank", 10]
[[step]]
call = "withdraw"
to = "bank"
args = [1]
fails = "Poor"
"""


@pytest.fixture
def profiled(tmp_path, monkeypatch, capsys):
    shutil.copytree(Path(__file__).with_name("contracts"), tmp_path, dirs_exist_ok=True)
    (tmp_path / "a.scenario.toml").write_text(SCENARIO)
    monkeypatch.chdir(tmp_path)

    def run(*flags):
        assert dispatch(["run", "a.scenario.toml", "--profile", "--json", *flags]) == 0
        [only] = json.loads(capsys.readouterr().out)["scenarios"][0]["runs"]
        assert sum(row["cost"] for row in only["profile"]["rows"]) == sum(
            s["cost"] or 0 for s in only["steps"]
        )
        return only["profile"]

    return run


@pytest.mark.parametrize("level", ["-O0", "-O1"])
def test_gas_lands_on_the_lines_that_spend_it(profiled, level):
    rows = profiled("-t", "evm", level)["rows"]
    gas = {f"{row['source']['path']}:{row['source']['line']}": row["cost"] for row in rows if row["source"]}
    # A cold slot is 2,100 and filling one 20,000. A log with one topic and two words is 375 + 375 + 8 * 64.
    for place, least in {
        "bank.py:29": 22_100,
        "bank.py:27": 2_100,
        "bank.py:35": 2_100,
        "bank.py:30": 1_262,
    }.items():
        assert least <= gas[place] < least + 400, place
    assert 2_600 <= gas["broker.py:13"] < 2_600 + 1_000, "the callee's gas is not the caller's"
    assert "fees.py:5" in gas and "bank.py:39" not in gas
    [base] = [row["cost"] for row in rows if "base cost" in row["what"]]
    assert 2 * 21_000 < base <= 2 * (21_000 + 16 * 68)


def test_a_vm_that_cannot_tell_lines_says_so(profiled):
    profile = profiled("-t", "solana")
    assert [row["what"] for row in profile["rows"]] == [
        "forward x1",
        "bank.withdraw x1",
    ] and "not by line" in profile["note"]
    assert profiled("--executor", "revm") == {"rows": [], "note": "`revm` measures no cost"}
