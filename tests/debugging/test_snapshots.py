"""Snapshots on every embedded executor. Each call is also held against the restored reference."""

from contextlib import closing
from pathlib import Path

import pytest

from proofforge.compiler.targets.registry import find_target
from proofforge.harnesses.protocol import Inapplicable, Unavailable
from proofforge.harnesses.registry import BUILT_IN, Role
from proofforge.testkit.debugging import snapshots
from proofforge.testkit.fixture.chain import Chain
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.selection import Lane, Settings

CONTRACTS = Path(__file__).with_name("contracts")
EMBEDDED = [entry for entry in BUILT_IN if entry.role is not Role.NODE]
WITH_ASSETS = [entry for entry in EMBEDDED if find_target(entry.target).lowering("asset.hold")]
NODES = [entry for entry in BUILT_IN if entry.role is Role.NODE]


def open_chain(entry):
    def give_up(error):
        if isinstance(error, Unavailable):
            pytest.skip(str(error))

    return closing(Chain(entry and Lane(find_target(entry.target), entry), Settings(), [CONTRACTS], give_up))


@pytest.mark.parametrize("entry", EMBEDDED, ids=lambda entry: f"{entry.target}-{entry.name}")
def test_any_moment_can_be_restored_in_any_order(entry):
    with open_chain(entry) as chain:
        empty = chain.snapshot()
        bank = chain.deploy("bank.py", 1).connect("alice")
        bank.deposit(11)
        first, time = chain.snapshot(), chain.time
        chain.advance(60, blocks=5)
        bank.deposit(6)
        second = chain.snapshot()

        chain.restore(first)
        assert (chain.time, chain.events[0]["Paid"]["amount"]) == (time, 10)
        assert bank.deposit(3) == 12
        chain.restore(second)
        assert (chain.time, bank.balance("alice")) == (time + 60, 15)

        chain.restore(empty)
        assert chain.deploy("bank.py", 4).connect("alice").deposit(11) == 7
        chain.restore(first)
        assert bank.deposit(2) == 11
        chain.restore(first)
        assert bank.balance("alice") == 10


def test_the_executors_own_snapshot_is_used_only_for_plain_calls(monkeypatch):
    replays, replay = [], snapshots.RewindableChain.replay
    monkeypatch.setattr(snapshots.RewindableChain, "replay", lambda *args: replays.append(replay(*args)))
    with open_chain(EMBEDDED[0]) as chain:
        bank = chain.deploy("bank.py", 1)
        start = chain.snapshot()
        bank.deposit(5)
        chain.restore(start)
        assert not replays
        broker = chain.deploy("broker.py")
        chain.restore(start)
        assert len(replays) == 1 and bank.balance("deployer") == 0
        with pytest.raises(UsageError, match="deployed after the snapshot"):
            broker.forward(bank, 4)


def test_a_snapshot_belongs_to_its_chain():
    with open_chain(None) as one, open_chain(None) as other, pytest.raises(UsageError, match="this chain's"):
        other.restore(one.snapshot())


@pytest.mark.parametrize("entry", NODES, ids=lambda entry: entry.name)
def test_a_node_is_refused_before_it_starts(entry):
    with open_chain(entry) as chain, pytest.raises(Inapplicable, match="a node, which takes no snapshots"):
        chain.snapshot()


@pytest.mark.parametrize(
    "entry",
    [None, *(entry for entry in WITH_ASSETS if entry.role is Role.DEFAULT)],
    ids=lambda entry: entry.target if entry else "reference",
)
def test_tokens_and_upgrades_are_taken_back(entry):
    folder = Path(__file__).parents[2] / "scenarios" / "governed_vault"
    with open_chain(entry) as chain:
        dollar = chain.asset("dollar", balances={"alice": 1000})
        vault = chain.deploy(folder / "vault_v1.py", dollar, "council", 500)
        before = chain.snapshot()
        vault.connect("alice").deposit(400)
        vault.upgrade(folder / "vault_v2.py", 1000)
        after = chain.snapshot()

        chain.restore(before)
        for _ in range(2):  # The second version caps the sum, and would refuse this.
            vault.connect("alice").deposit(500)
        assert dollar.balance("alice") == 0
        chain.restore(after)
        assert (dollar.balance("alice"), vault.state.fee) == (600, 1000)
        with chain.fails("OverCap"):
            vault.connect("alice").deposit(200)
