"""Clients pay in assets on the EVM and outlive an upgrade, and viem takes an issued token for an ERC-20."""

import json
from contextlib import closing

import pytest

from proofforge.cli import dispatch
from proofforge.compiler.build import pipeline
from proofforge.compiler.contract import types as t
from proofforge.harnesses.evm.codec import selector
from proofforge.harnesses.nodes.evm.anvil import AnvilExecutor
from proofforge.harnesses.protocol import MAIN, Call, CreateAsset, Deploy, ReadBalance, Unavailable, Upgrade
from tests.clients import rigs
from tests.clients.cases import SCENARIOS
from tests.clients.drivers import (
    UNNAMED,
    PythonDriver,
    TypeScriptDriver,
    _as_in_python,
    _as_in_typescript,
    compile_typescript,
    python_chain,
    start_node,
    untagged,
)
from tests.evm.kit import build, send_raw, solidity_artifact
from tests.evm.test_hostile_tokens import CONTROLS, HABITS, TOKEN
from tests.snippets import load

VAULT = (SCENARIOS / "share_vault" / "share_vault.py").read_text(encoding="utf-8")
FIRST = VAULT.replace("(Contract)", "(Contract, upgradeable=True)").replace("ShareVault", "EvmVault")
SECOND = FIRST.replace("# Solvency", "class Noted(Event):\n    shares: u128\n\n# Solvency").replace(
    "emit(Redeemed", "emit(Noted(shares))\n        emit(Redeemed"
)
SOURCES = {"plain_vault": VAULT.replace("ShareVault", "PlainVault"), "evm_vault": FIRST}
COIN = """
class Coin(Contract, upgradeable=True):
    coin = Issued(name='Café "coin"', symbol="COIN", decimals=9)

    def __init__(self, supply: u128) -> None:
        self.coin.mint(caller(), supply)
"""


@pytest.fixture(scope="module", params=["python", "typescript"])
def drivers(request, tmp_path_factory):
    language, folder = request.param, tmp_path_factory.mktemp("evm assets")
    for name, source in SOURCES.items():
        (path := folder / f"{name}.py").write_text(source, encoding="utf-8")
        assert dispatch(["generate", str(path), "--lang", language, "-t", "evm", "-o", str(folder)]) == 0
    places = {name: (folder, f"{name}_client", name.title().replace("_", ""), {}) for name in SOURCES}
    if language == "python":
        return {name: PythonDriver(*place) for name, place in places.items()}
    compile_typescript(request, folder)
    return {
        name: TypeScriptDriver(request.getfixturevalue("node_driver"), *at) for name, at in places.items()
    }


class Session:
    """Its token is like Tether's: it answers with nothing, and changes an allowance only from zero."""

    def __init__(self, drivers, name):
        self.driver, self.rig = drivers[name], rigs.Evm(pipeline.build(load(SOURCES[name]), "evm").artifact)
        self.chain, token = self.rig.chain, Deploy(solidity_artifact(TOKEN, "Token", CONTROLS), name="usd")
        self.chain.create_asset(CreateAsset("usd", (("alice", 1000),), token=token))
        self.chain.call(Call("behave", (HABITS.index("silent"),), to="usd"))
        self.chain.deploy(Deploy(self.rig.artifact, ("usd",)))
        self.rig.step, self.rig.assets = Call("", caller="alice"), (("usd", self.rig.address("usd")),)

    def send(self, method, amount):
        return self.driver.send(self.rig, method, [self.driver.value(t.U128, amount, self.rig)], 0)

    def outcome(self, event, amount):
        signature = self.rig.artifact.interface.event(event)
        events = [self.driver.event(signature, ("alice", amount, amount), self.rig)]
        return {"result": self.driver.value(t.U128, amount, self.rig), "events": events}

    def balances(self):
        return [self.chain.read_balance(ReadBalance(token, "alice")).returns for token in ("usd", MAIN)]

    def ask_token(self, signature, *words):
        data = (
            w.to_bytes(32) if isinstance(w, int) else bytes(12) + self.chain.book.address(w) for w in words
        )
        return int.from_bytes(send_raw(self.chain, selector(signature) + b"".join(data), to="usd").output)


def test_a_call_pays_in_a_held_token_or_the_issued_one(drivers):
    session = Session(drivers, "plain_vault")
    session.ask_token("approve(address,uint256)", MAIN, 7)
    assert session.send("deposit", 300) == session.outcome("Deposited", 300)
    assert session.send("redeem", 100) == session.outcome("Redeemed", 100)
    assert session.send("deposit", 801) == {"failure": "InsufficientFunds"}
    assert session.ask_token("allowance(address,address)", "alice", MAIN) == 0
    assert session.balances() == [800, 200]


def test_a_payment_in_an_unnamed_token_is_not_sent(drivers):
    session = Session(drivers, "plain_vault")
    session.rig.assets = ()
    assert "pays in `usd`" in session.send("deposit", 1)["refused"]
    assert session.send("deposit", 0) == {"failure": "ZeroShares"}


def test_an_old_client_passes_over_the_events_of_a_later_version(drivers):
    session = Session(drivers, "evm_vault")
    session.send("deposit", 300)
    second = pipeline.build(load(SECOND), "evm", upgrade_from=session.rig.artifact).artifact
    assert session.chain.upgrade(Upgrade(second)).failure is None
    assert session.send("redeem", 100) == session.outcome("Redeemed", 100)
    assert session.chain.call(Call("redeem", (1,), "alice")).events[0].name == "Noted"


def moved_in_python(session, token, to, amounts, request):
    runtime = session.driver.package.runtime
    erc20 = runtime.Erc20(token, python_chain(session.driver.package, session.rig)._transport)
    for amount in amounts:
        try:
            erc20.transfer(to, amount)
            yield erc20.balance_of(to)
        except runtime.ChainError:
            yield UNNAMED


def moved_in_typescript(session, token, to, amounts, request):
    with closing(start_node(request.getfixturevalue("node_project") / "erc20.mjs")) as node:
        message = node.request(session.driver.address | {"token": token, "to": to, "amounts": amounts})
        while "request" in message:
            reply = session.rig.transport(_as_in_python("Evm", untagged(message["request"])))
            message = node.request({"reply": _as_in_typescript("Evm", reply)})
    return untagged(message["seen"])


def test_a_client_reads_and_moves_the_issued_token(drivers, request):
    session = Session(drivers, "plain_vault")
    session.send("deposit", 300)
    token, bob = map(session.rig.address, (MAIN, "bob"))
    moved = moved_in_python if isinstance(session.driver, PythonDriver) else moved_in_typescript
    assert list(moved(session, token, bob, (120, 181), request)) == [120, UNNAMED]
    assert session.balances() == [700, 180]


def test_viem_reads_and_moves_an_issued_token_behind_its_proxy(node_project):
    executor, files = AnvilExecutor(), build(COIN).artifact.files
    node = start_node(node_project / "with_viem_token.mjs")
    try:
        code = "0x" + files["contract.bin"].decode().strip()
        setup = {"url": executor.node.url(), "abi": json.loads(files["contract.abi.json"]), "bytecode": code}
        seen = untagged(node.request(setup))
    except Unavailable as missing:
        pytest.skip(str(missing))
    finally:
        node.close()
        executor.close()
    about = ['Café "coin"', "COIN", 9, 1000]
    assert seen == {"about": about, "balances": [680, 320], "allowance": 30, "received": [300, 20]}
