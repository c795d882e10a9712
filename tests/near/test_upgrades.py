"""The transactions that upgrade a contract on NEAR, and upgrades of what version 0.1.0 built."""

import json
from pathlib import Path

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import read_artifact
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.harnesses.near import vm
from proofforge.harnesses.near.parameters import NEAR
from proofforge.harnesses.near.upgrades import Change
from proofforge.harnesses.near.vm import Panic
from proofforge.harnesses.protocol import Call, Deploy, Outcome, Payment, Upgrade
from proofforge.harnesses.storage.contents import Stored
from tests.near.market import Market
from tests.snippets import load
from tests.wasm.kit import build

RELEASED = Path(__file__).with_name("released")
AT = "box.alice"
OLD = """
class Box(Contract, upgradeable=True):
    notes: Map[u8, u8]

    @entry
    def put(self, key: u8) -> None:
        self.notes[key] = 1
"""
NEW = f"""{OLD}
    size: u8

    @migrate
    def grow(self, size: u8) -> None:
        assert size != 13, "Unlucky"
        self.size += size

    @view
    def get(self) -> u8:
        return self.size
"""


def successor(source, old, options=None):
    return pipeline.build(load(source), "near", options, upgrade_from=old).artifact


class Box(Market):
    def __init__(self, executor):
        super().__init__(executor)
        self.old = build(OLD, "near").artifact
        self.new = successor(NEW, self.old)
        self.deploy(AT, self.old.code)

    def change(self, size):
        return Change(self.old, self.new, json.dumps({"size": size}).encode())

    def upgrade(self, signer, size=5):
        return self.runtime.transact(signer, AT, self.change(size).by_deployer()).result

    def runs(self):
        return self.runtime.accounts[AT].code


@pytest.fixture
def box(executor):
    return Box(executor)


def test_only_the_deployer_upgrades_and_the_migration_runs_once(box):
    assert (box.upgrade("mallory"), box.runs()) == (Panic("NotDeployer"), box.old.code)
    unstaked = box.unstaked(AT)
    assert (box.upgrade("alice"), box.view(AT, "get")) == (b"", 5)
    assert box.unstaked(AT) >= unstaked
    assert box.upgrade("alice") == box.send(AT, AT, "migrate_state", size=1) == Panic("WrongCodeVersion")
    assert box.view(AT, "get") == 5


def test_a_failed_migration_leaves_the_old_code_and_returns_the_stake(box):
    before = box.funds("alice")
    assert (box.upgrade("alice", 13), box.runs(), box.funds("alice")) == (
        Panic("Unlucky"),
        box.old.code,
        before,
    )
    assert box.send("bob", AT, "put", NEAR, key=1) is None


def test_a_sign_in_key_cannot_upgrade(box):
    refused = box.send("alice", AT, "upgrade_code", 0, text=box.change(5).by_deployer().input)
    assert (refused.message.startswith("MissingDeposit"), box.runs()) == (True, box.old.code)


@pytest.mark.parametrize(
    "text", [b"", b"\0\0\0\0", b"\2\0\0\0{}", b"\xff\xff\xff\xff{}\0asm", b'{"code":"AA=="}']
)
def test_input_without_code_is_refused(box, text):
    assert box.send("alice", AT, "upgrade_code", 1, text=text) == Panic("BadInput")


def test_nobody_becomes_the_deployer_later(box):
    assert box.send(AT, AT, "new") == Panic("AlreadyInitialized")
    box.upgrade("alice")
    assert box.send(AT, AT, "new") == vm.MethodNotFound()


def test_code_that_a_key_deploys_alone_serves_nobody_until_it_is_migrated(box):
    box.runtime.transact(AT, AT, vm.DeployContract(box.new.code))
    early = [
        box.view(AT, "get"),
        box.send("bob", AT, "put", NEAR, key=1),
        box.send("bob", AT, "storage_deposit", NEAR),
    ]
    assert early == [Panic("WrongCodeVersion")] * 3
    assert box.send("mallory", AT, "migrate_state", size=9) == Panic("NotDeployer")
    assert (box.send(AT, AT, "migrate_state", size=5), box.view(AT, "get")) == (None, 5)


def test_storage_balances_outlive_the_entries_that_needed_them(box):
    box.send("bob", AT, "storage_deposit", NEAR)
    box.new = successor(NEW.replace("self.notes[key] = 1", "pass"), box.old)
    box.upgrade("alice")
    before = box.funds("bob")
    assert box.send("bob", AT, "storage_unregister", 1) is True
    assert box.funds("bob") - before == NEAR - 1


ASKER = """
class Peer(Interface):
    @view
    def ping(self) -> u8:
        raise NotImplementedError

class Asker(Contract):
    @entry
    def ask(self, peer: Address) -> None:
        near.then(near.call(Peer(peer).ping), self.heard, 1)

    @near.callback
    def heard(self, key: u8) -> None:
        pass
"""


@pytest.mark.parametrize(("old", "new"), [("heard", "told"), ("key: u8", "key: u64"), ("key: u8", "at: u8")])
def test_a_callback_that_may_be_under_way_must_stay(old, new):
    with pytest.raises(Refusal, match="would lose a pending callback"):
        successor(ASKER.replace(old, new), build(ASKER, "near").artifact)


def test_a_callback_under_way_returns_the_stake_that_its_new_code_does_not_need(executor):
    quiet = ASKER.replace("(Contract):", "(Contract):\n    keys: Map[u8, u8]\n")
    old, market = build(quiet.replace("pass", "self.keys[key] = 1"), "near").artifact, Market(executor)
    market.install(AT, old.code)
    market.send("bob", AT, "ask", NEAR, peer="carol")
    [callback] = next(r.actions for r in market.last.receipts if (r.predecessor, r.receiver) == (AT, AT))
    market.runtime.transact(AT, AT, *Change(old, successor(quiet, old), b"{}").by_key())
    late = market.runtime.transact(AT, AT, callback, promise_results=[b"1"])
    assert (late.result, late.receipts[1].actions[0]) == (b"", vm.Transfer(callback.deposit))


ADDED = """
    title: String[Literal[8]]
    limits: Map[Address, u64]
    recent: List[u64, Literal[3]]

    @migrate
    def name_it(self, title: String[Literal[8]]) -> None:
        self.title = title
        self.recent.append(self.writes)
"""


@pytest.mark.parametrize("adds", [False, True], ids=["the same source", "more state"])
def test_a_released_build_upgrades_with_its_data_whole(executor, adds):
    old, source = read_artifact(RELEASED / "wasm-near"), (RELEASED / "register.py").read_text()
    if adds:
        source = source.replace("import Address,", "import List, migrate, Address,")
        source = source.replace("class Register(Contract):", f"class Register(Contract):{ADDED}")
    new, chain = successor(source, old, old.metadata["options"]), executor.start()
    chain.deploy(Deploy(old))
    chain.call(Call("write", ("é", 2**100), "alice", value=70))
    assert chain.upgrade(Upgrade(new, ("t",) * adds, "alice")).failure == "NotDeployer"
    assert chain.upgrade(Upgrade(new, ("t",) * adds)).agrees_with(Outcome())
    chain.call(Call("write", ("b", 7), "bob"))
    assert chain.call(Call("pay_owner", (71,))).failure == "InsufficientFunds"
    assert chain.call(Call("pay_owner", (70,))).payments == (Payment("deployer", 70),)
    assert [chain.call(Call("line_of", (who,))).returns for who in ("alice", "bob")] == [("é", 1), ("b", 1)]
    stored = chain.storage("self", new, Stored())
    state = {cell[0]: value for cell, value in stored.cells.items()}
    assert (state["owner"], state["writes"], state["history"][:3]) == ("deployer", 2, (2**100, 7, 0))
    assert (state.get("title"), state.get("recent")) == (("t", (1,)) if adds else (None, None))
    assert not stored.problems
