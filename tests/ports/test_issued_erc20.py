"""An issued token, as a port that knows only its bytecode and its ABI, passes the profile `erc20`."""

from pathlib import Path

import pytest

from tests.ports.test_evm_and_near_tokens import ALLOWANCES, START, TRANSFERS

TOKEN = """
from proofforge import Contract, Issued, caller, u128

class Coin(Contract, upgradeable={upgradeable}):
    coin = Issued(name="Coin", symbol="COIN", decimals=6, max_supply=2**128 - 1)

    def __init__(self, supply: u128) -> None:
        self.coin.mint(caller(), supply)
"""
PORT = """
[port.evm]
artifact = "build/Coin/evm/contract.bin"
abi = "build/Coin/evm/contract.abi.json"
standard = "erc20"
"""


@pytest.mark.parametrize("upgradeable", [False, True])
def test_it_passes_a_scenario_and_random_calls(play, cli, tmp_path, monkeypatch, upgradeable):
    monkeypatch.chdir(tmp_path)
    Path("coin.py").write_text(TOKEN.format(upgradeable=upgradeable))
    assert cli("build", "coin.py", "-t", "evm").status == 0
    port = PORT + 'ignore_events = ["Upgraded", "AdminChanged"]\n' * upgradeable
    answer = play(START.format(port=port) + TRANSFERS + ALLOWANCES, "-t", "evm", "--ports-only")
    assert answer.status == 0, answer.out + answer.err
    answer = cli("fuzz", "case.scenario.toml", "-t", "evm", "--ports-only", "--seed", 1, "--examples", 3)
    assert (answer.status, "3 compared" in answer.out) == (0, True), answer.out + answer.err
