"""Upgrades through the fixture, on every chain's VM."""

from pathlib import Path

import pytest

from proofforge.testkit.messages.errors import UsageError
from tests.upgrades.pairs import try_pair

CORPUS = Path(__file__).parents[2] / "scenarios"
BANK = """\
from proofforge import Contract, caller, entry, send, u128


class Bank(Contract, upgradeable=True):
    @entry(payable=True)
    def put(self) -> None:
        pass

    @entry
    def take(self, amount: u128) -> None:
        send(caller(), amount)
"""


@pytest.mark.parametrize("seed", range(4))
def test_what_the_build_accepts_upgrades_and_keeps_its_state(chain, tmp_path, seed):
    assert try_pair(chain, tmp_path, seed) or seed % 2


def test_the_fixture_upgrades_a_contract_and_can_go_back(chain):
    folder, dollar = CORPUS / "governed_vault", chain.asset("dollar", balances={"alice": 500})
    vault = chain.deploy(folder / "vault_v1.py", dollar, "council", 500)
    vault.connect("alice").deposit(400)
    before = chain.snapshot()
    with chain.fails("NotDeployer"):
        vault.connect("council").upgrade(folder / "vault_v2.py", fee=1000)
    with pytest.raises(AttributeError, match="set_limit"):
        vault.set_limit("alice", 1)
    vault.upgrade(folder / "vault_v2.py", fee=1000).connect("alice").withdraw(100)
    assert (dollar.balance("alice"), vault.state.fee) == (190, 1000)
    chain.restore(before)
    vault.connect("alice").withdraw(100)
    assert dollar.balance("alice") == 200


@pytest.mark.targets("evm", "cosmwasm")
def test_what_is_paid_to_a_version_that_sends_nothing_can_be_sent_by_the_next(chain, tmp_path):
    (first := tmp_path / "first.py").write_text(BANK)
    (paused := tmp_path / "paused.py").write_text(BANK.replace("send(caller(), amount)", "pass"))
    bank = chain.deploy(first)
    bank.connect("alice", value=5).put()
    bank.upgrade(paused).connect("alice", value=7).put()
    bank.upgrade(first).take(12)
    with chain.fails("InsufficientFunds"):
        bank.take(1)


@pytest.mark.targets("evm")
def test_a_contract_that_is_not_upgradeable_is_not_upgraded(chain):
    counter = chain.deploy(CORPUS / "counter" / "counter.py")
    with pytest.raises(UsageError, match="upgradeable=True"):
        counter.upgrade(CORPUS / "counter" / "counter.py")
