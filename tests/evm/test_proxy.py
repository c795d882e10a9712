"""The ERC-1967 proxy: what explorers see of it, and the upgrades that it must refuse."""

import json
from functools import cache

import pytest
from eth_abi.abi import encode

from proofforge.compiler.build import pipeline
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.harnesses.evm.chain import EvmChain, bytecode
from proofforge.harnesses.evm.codec import selector
from proofforge.harnesses.evm.machine import Transaction
from proofforge.harnesses.evm.pyevm import PyEvmMachine
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Deploy, Payment, Upgrade
from tests.evm.kit import build, deploy, deployed
from tests.snippets import load

# As ERC-1967 spells them.
IMPLEMENTATION = 0x360894A13BA1A3210667C828492DB98DCA3E2076CC3735A920A3CA505D382BBC
ADMIN = 0xB53127684A568B3173AE13B9F8A6016E243E63B6E8EE1178D6A717850B5D6103
UPGRADED = bytes.fromhex("bc7cd75a20ee27fd9adebab32041f755214dbc6bffa90cc0225b39da2e5c2d3b")
ADMIN_CHANGED = bytes.fromhex("7e644d79422f17c01e4894b5f4f588d331ebfa28653d42ae832dc59e38c9798f")

FIRST = """
class Peer(Interface):
    def poke(self, target: Address) -> None:
        raise NotImplementedError

class Box(Contract, upgradeable=True):
    count: u64

    def __init__(self, start: u64) -> None:
        self.count = start

    @entry(payable=True)
    def split(self, to: Address) -> None:
        send(to, attached_value() // 2)

    @view
    def get(self) -> u64:
        return self.count
"""
SECOND = FIRST + "\n    @migrate\n    def add(self, more: u64) -> None:\n        self.count += more\n"
THIRD = FIRST + "\n    @migrate\n    def double(self) -> None:\n        self.count *= 2\n"
ADD_FIVE = selector("migrate(uint64)") + (5).to_bytes(32)


@cache
def line(*sources, assembler="builtin"):
    """The last one's build, as an upgrade of those before it."""
    if len(sources) == 1:
        return build(sources[0], assembler=assembler).artifact
    old = line(*sources[:-1], assembler=assembler)
    return pipeline.build(load(sources[-1]), "evm", {"evm.assembler": assembler}, upgrade_from=old).artifact


def send(chain, data, to=None, caller=DEPLOYER, value=0):
    book = chain.book
    return chain.machine.transact(Transaction(book.address(caller), to or book.address(MAIN), data, value))


def upgrade_call(implementation, data):
    return selector("upgradeToAndCall(address,bytes)") + encode(["address", "bytes"], [implementation, data])


def uploaded(chain, *sources):
    return chain.upload(Upgrade(line(*sources)))[1]


def in_slot(chain, slot):
    return chain.machine.load(chain.book.address(MAIN), slot).to_bytes(32)


def is_refused(receipt, failure):
    return (receipt.reverted, receipt.output) == (True, selector(f"{failure}()"))


def count(chain):
    return chain.call(Call("get")).returns


@pytest.mark.parametrize("assembler", ["builtin", "solc"])
def test_the_slots_and_events_are_the_standard_s(assembler):
    first, second = line(FIRST, assembler=assembler), line(FIRST, SECOND, assembler=assembler)
    chain = EvmChain(PyEvmMachine())
    admin, proxy = chain.book.address(DEPLOYER), chain.book.address(MAIN)

    def code(address):
        return chain.machine.state.get_code(address).hex().encode() + b"\n"

    creation = Transaction(admin, proxy, bytecode(first) + (1).to_bytes(32), creates=True)
    logs = [(log.address, log.topics, log.data) for log in chain.machine.transact(creation).logs]
    assert logs == [
        (proxy, (UPGRADED, in_slot(chain, IMPLEMENTATION)), b""),
        (proxy, (ADMIN_CHANGED,), bytes(44) + admin),
    ]
    assert in_slot(chain, ADMIN)[12:] == admin
    assert code(proxy) == first.files["proxy.bin-runtime"]
    assert code(in_slot(chain, IMPLEMENTATION)[12:]) == first.files["contract.bin-runtime"]

    new = chain.upload(Upgrade(second))[1]
    [log] = send(chain, upgrade_call(new, ADD_FIVE)).logs
    assert (log.address, log.topics) == (proxy, (UPGRADED, bytes(12) + new))
    assert in_slot(chain, IMPLEMENTATION)[12:] == new
    assert send(chain, selector("get()")).output == (6).to_bytes(32)
    named = {each.get("name") for each in json.loads(second.files["contract.abi.json"])}
    assert {"upgradeToAndCall", "changeAdmin", "Upgraded", "AdminChanged", "NotDeployer"} < named


def test_value_and_payments_pass_through():
    assert deployed(FIRST, 1).call(Call("split", ("bob",), value=10)).payments == (Payment("bob", 5),)


def test_an_implementation_answers_nobody_but_a_proxy():
    chain = deployed(FIRST, 1)
    old, new = in_slot(chain, IMPLEMENTATION), uploaded(chain, FIRST, SECOND)
    as_the_proxy_would = selector("upgradeToAndCall(address,bytes)") + old + ADD_FIVE
    for target in (old[12:], new):
        for data in (selector("get()"), upgrade_call(new, ADD_FIVE), as_the_proxy_would, ADD_FIVE):
            assert is_refused(send(chain, data, to=target), "NotInitialized")


def test_only_an_upgrade_starts_the_migration():
    chain = deployed(FIRST, 1)
    old = in_slot(chain, IMPLEMENTATION)
    chain.upgrade(Upgrade(line(FIRST, SECOND), (5,)))
    forged = selector("upgradeToAndCall(address,bytes)") + old + ADD_FIVE
    assert is_refused(send(chain, ADD_FIVE), "BadInput")
    assert is_refused(send(chain, forged), "BadInput")
    assert is_refused(send(chain, forged, caller="mallory"), "NotDeployer")
    assert count(chain) == 6


def test_a_version_is_neither_skipped_nor_applied_twice():
    chain = deployed(FIRST, 1)
    second, third = Upgrade(line(FIRST, SECOND), (5,)), Upgrade(line(FIRST, SECOND, THIRD))
    sibling = Upgrade(line(FIRST, THIRD))
    steps = (third, second, second, sibling, third, third, second)
    wrong = "WrongCodeVersion"
    assert [chain.upgrade(step).failure for step in steps] == [wrong, None, wrong, wrong, None, wrong, wrong]
    assert count(chain) == 12


def test_the_upgrade_of_another_contract_is_refused():
    chain = deployed(FIRST.replace("count: u64", "flag: bool\n    count: u64"), 1)
    assert chain.upgrade(Upgrade(line(FIRST, SECOND), (5,))).failure == "WrongCodeVersion"


def test_what_has_no_migration_cannot_become_the_implementation():
    chain = deployed(FIRST, 1)
    deploy(chain, "plain", build(FIRST.replace(", upgradeable=True", "")).artifact, 1)
    before = in_slot(chain, IMPLEMENTATION)
    for address in (before[12:], *map(chain.book.address, ("", "alice", "plain", MAIN))):
        assert is_refused(send(chain, upgrade_call(address, b"")), "BadInput")
    assert in_slot(chain, IMPLEMENTATION) == before


def test_the_data_must_be_the_migration_s_own_call():
    chain = deployed(FIRST, 1)
    second, third = uploaded(chain, FIRST, SECOND), uploaded(chain, FIRST, SECOND, THIRD)
    other_type = selector("migrate(uint256)") + ADD_FIVE[4:]
    for data in (b"", ADD_FIVE[4:], ADD_FIVE[:-1], other_type, ADD_FIVE[:4] + (2**64).to_bytes(32)):
        assert is_refused(send(chain, upgrade_call(second, data)), "BadInput")
    assert is_refused(send(chain, upgrade_call(second, ADD_FIVE)[:-29]), "BadInput")
    assert is_refused(send(chain, upgrade_call(second, ADD_FIVE), value=1), "NotPayable")
    assert not send(chain, upgrade_call(second, ADD_FIVE)).reverted
    assert is_refused(send(chain, upgrade_call(third, ADD_FIVE)), "BadInput")
    assert not send(chain, upgrade_call(third, b"")).reverted
    assert count(chain) == 12


def test_the_admin_can_hand_the_power_on_or_give_it_up():
    chain = deployed(FIRST, 1)

    def change(to, caller):
        return send(
            chain, selector("changeAdmin(address)") + bytes(12) + chain.book.address(to), caller=caller
        )

    assert is_refused(change("mallory", "mallory"), "NotDeployer")
    assert is_refused(send(chain, selector("changeAdmin(address)")), "BadInput")
    [log] = change("council", DEPLOYER).logs
    assert log.data == encode(["address", "address"], list(map(chain.book.address, (DEPLOYER, "council"))))
    second = line(FIRST, SECOND)
    assert [chain.upgrade(Upgrade(second, (5,), who)).failure for who in (DEPLOYER, "council")] == [
        "NotDeployer",
        None,
    ]
    change("", "council")
    assert chain.upgrade(Upgrade(line(FIRST, SECOND, THIRD), caller="council")).failure == "NotDeployer"


LOOKER = """
class Box(Interface):
    @view
    def get(self) -> u64:
        raise NotImplementedError

class Looker(Contract):
    seen: u64

    @entry
    def poke(self, target: Address) -> None:
        self.seen = Box(target).get()
"""


def test_no_peer_sees_the_middle_of_a_migration():
    calling = FIRST + "\n    @migrate\n    def ask(self, peer: Address, about: Address) -> None:\n"
    artifact = line(FIRST, calling + "        Peer(peer).poke(about)\n")
    chain = deployed(FIRST, 1)
    deploy(chain, "looker", build(LOOKER).artifact)
    deploy(chain, "other", line(FIRST), 1)
    assert chain.upgrade(Upgrade(artifact, ("looker", MAIN))).failure == "Reentered"
    assert chain.upgrade(Upgrade(artifact, ("looker", "other"))).failure is None


RELAY = """
class Next(Interface):
    @view
    def ask(self, rest: List[Address, Literal[4]]) -> u8:
        raise NotImplementedError

class Relay(Contract, upgradeable=True):
    @view
    def ask(self, rest: List[Address, Literal[4]]) -> u8:
        if len(rest) == 0:
            return 0
        shorter = rest.copy()
        following = shorter.pop()
        return Next(following).ask(shorter) + 1
"""


def test_depth_and_re_entry_are_counted_through_proxies():
    chain = EvmChain(PyEvmMachine())
    for name in "abcde":
        deploy(chain, name, line(RELAY))
    outcomes = [chain.call(Call("ask", (tuple(path),), to="a")) for path in ("dcb", "edcb", "acb")]
    assert [each.failure or each.returns for each in outcomes] == [3, "CallDepth", "Reentered"]


@pytest.mark.parametrize(
    ("above", "member"),
    [
        ("", "@entry\n    def changeAdmin(self, to: Address) -> None: ..."),
        ("", "@entry\n    def upgradeToAndCall(self, to: Address, data: Bytes[Literal[9]]) -> None: ..."),
        (
            "class Upgraded(Event):\n    to: Address\n",
            "@entry\n    def tell(self) -> None:\n        emit(Upgraded(caller()))",
        ),
    ],
)
def test_the_proxy_s_selectors_and_events_cannot_be_declared(above, member):
    source = f"{above}{FIRST}\n    {member}\n"
    with pytest.raises(Refusal) as refusal:
        build(source)
    [only] = refusal.value.diagnostics
    assert (only.code, "proxy" in only.message, only.span.line > 0) == ("PF0309", True, True)
    build(source.replace(", upgradeable=True", ""))


@pytest.mark.parametrize("new", [FIRST, SECOND.replace(", upgradeable=True", "")])
def test_a_contract_without_a_proxy_gains_neither_one_nor_a_migration(new):
    with pytest.raises(Refusal, match="it has no proxy"):
        line(FIRST.replace(", upgradeable=True", ""), new)


def test_a_map_keeps_its_presence_slots_through_a_version_that_does_not_ask():
    quiet = (
        FIRST + "\n    m: Map[u8, u8]\n    @entry\n    def put(self, k: u8) -> None:\n        self.m[k] = 0\n"
    )
    asking = quiet + "    @view\n    def has(self, k: u8) -> bool:\n        return k in self.m\n"
    chain = deployed(asking, 1)
    chain.upgrade(Upgrade(line(asking, quiet)))
    chain.call(Call("put", (7,)))
    chain.upgrade(Upgrade(line(asking, quiet, asking)))
    assert [chain.call(Call("has", (key,))).returns for key in (7, 8)] == [True, False]


def test_the_bounds_cover_the_proxy():
    bounds, chain = pipeline.cost_bounds(build(FIRST)), EvmChain(PyEvmMachine())
    costs = {"__init__": chain.deploy(Deploy(line(FIRST), (2**64 - 1,))), "get": chain.call(Call("get"))}
    for name, outcome in costs.items():
        assert outcome.peer_cost == 0
        assert outcome.cost <= bounds[name].total <= outcome.cost * 1.02
