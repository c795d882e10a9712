"""Both clients bind, pay in and move CosmWasm's tokens, and outlast an upgrade."""

import json

import pytest

from proofforge.cli import dispatch
from proofforge.compiler.build import pipeline
from proofforge.compiler.contract import types as t
from proofforge.harnesses.cosmwasm.app import binary
from proofforge.harnesses.protocol import MAIN, Call, CreateAsset, Deploy, ReadBalance, Upgrade
from proofforge.testkit.assets import kinds
from tests.clients import rigs
from tests.clients.drivers import (
    PythonDriver,
    TypeScriptDriver,
    _as_in_python,
    compile_typescript,
    start_node,
    tagged,
    untagged,
)
from tests.snippets import load
from tests.wasm_hosts import opened

SOURCE = """
from typing import Literal
from proofforge import *

class Swapped(Event):
    amount: u128

class Booth(Contract, upgradeable=True):
    usd: Asset
    ticket = Issued(name="Ticket", symbol="TIX", decimals=0)

    def __init__(self, usd: Asset) -> None:
        self.usd = usd

    @entry(payable=True)
    def buy(self, amount: Paid[Literal["usd"]]) -> u128:
        self.ticket.mint(caller(), amount)
        emit(Swapped(amount))
        return amount + attached_value()

    @entry
    def use(self, tickets: Paid[Literal["ticket"]]) -> None:
        self.ticket.burn(tickets)
"""
NEXT = SOURCE.replace("class Booth", "class Added(Event):\n    n: u8\n\nclass Booth").replace(
    "emit(Swapped", "emit(Added(1))\n        emit(Swapped"
)
MOVING = """
import { ask, receive, say } from "../wire.mjs";
import { Cw20 } from "./booth_client/runtime/index.js";
const { address, to } = await receive();
const token = new Cw20(address, ask);
await token.transfer(to, 4n);
const refused = await token.transfer(to, 99n).catch((error) => error.message);
say({ balance: await token.balanceOf(to), refused });
"""


class CosmWasm(rigs.CosmWasm):
    """A wallet that has only its own coins, and sends a request's messages as one transaction."""

    def transport(self, request):
        if request["mode"] != "entry":
            return super().transport(request)
        app, sender, start = self.chain.app, self.chain.actor(self.step.caller), self.chain.snapshot()
        assert request["funds"] == sorted(request["funds"], key=lambda coin: coin["denom"])
        for each in (*request["before"], request):
            message = (
                each["message"]
                if isinstance(each["message"], bytes)
                else json.dumps(each["message"]).encode()
            )
            fields = {"contract_addr": each["contract"], "msg": binary(message), "funds": each["funds"]}
            owned = [self.chain.token_of("dollar").name]
            receipt = app.transact(sender, {"wasm": {"execute": fields}}, self.step.clock, owned)
            if receipt.rejection:
                self.chain.restore(start)
                break
        return self.reply_for(receipt)


def generated(language, folder):
    (source := folder / "booth.py").write_text(SOURCE)
    flags = ["--lang", language, "-o", str(folder), "-tcosmwasm", "--set=cosmwasm.denom=stake"]
    assert dispatch(["generate", str(source), *flags]) == 0
    [package] = (each.name for each in folder.iterdir() if each.is_dir())
    return package


@pytest.fixture(scope="module")
def python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("booth")
    return PythonDriver(folder, generated("python", folder), "Booth", {})


@pytest.fixture(scope="module")
def typescript(request, node_project, node_driver):
    (folder := node_project / ".booth").mkdir()
    package = generated("typescript", folder)
    (folder / "moving.mjs").write_text(MOVING.replace("booth_client", package))
    compile_typescript(request, folder)
    driver = TypeScriptDriver(node_driver, folder, package, "Booth", {})
    driver.moving = folder / "moving.mjs"
    return driver


def booth(driver, executor="wasmtime", kind="native"):
    rig = CosmWasm(pipeline.build(load(SOURCE), "cosmwasm").artifact)
    rig.chain = opened("wasm-cosmwasm", executor).start([MAIN, "dollar"])
    asset = CreateAsset("dollar", (("alice", 100),), kinds=frozenset([kind]))
    if token := kinds.token_build(asset, pipeline.find_target("cosmwasm")):
        asset = CreateAsset(
            "dollar", asset.balances, token=Deploy(token.artifact, (100,), "issuer", "dollar")
        )
    rig.chain.create_asset(asset)
    rig.step, rig.assets = Call("", caller="alice"), (("usd", str(rig.chain.token_of("dollar"))),)
    rig.chain.deploy(Deploy(rig.artifact, ("dollar",), "alice"))
    return rig, lambda method, amount, value=0: driver.send(
        rig, method, [driver.value(t.U128, amount, rig)], value
    )


@pytest.mark.parametrize("language", ["python", "typescript"])
@pytest.mark.parametrize("kind", ["native", "cw20"])
@pytest.mark.parametrize("executor", ["wasmtime", "wasmd"])
def test_a_client_pays_before_and_after_an_upgrade(request, language, kind, executor):
    driver = request.getfixturevalue(language)
    rig, send = booth(driver, executor, kind)

    def bought(amount, result):
        event = driver.event(rig.artifact.interface.event("Swapped"), (amount,), rig)
        return {"result": driver.value(t.U128, result, rig), "events": [event]}

    assert send("buy", 30, 2) == bought(30, 32)
    assert send("buy", 71) == send("use", 31) == {"failure": "InsufficientFunds"}
    assert send("use", 10) == {"result": None, "events": []}
    successor = pipeline.build(load(NEXT), "cosmwasm", upgrade_from=rig.artifact).artifact
    assert rig.chain.upgrade(Upgrade(successor, caller="alice")).failure is None
    assert send("buy", 5) == bought(5, 5)
    assert [rig.chain.read_balance(ReadBalance(each, "alice")).returns for each in ("dollar", MAIN)] == [
        65,
        25,
    ]


@pytest.mark.parametrize("language", ["python", "typescript"])
def test_a_client_binds_a_token_and_wants_its_kind(request, language):
    driver = request.getfixturevalue(language)
    rig = CosmWasm(pipeline.build(load(SOURCE), "cosmwasm").artifact)
    rig.step, rig.assets = Call(""), (("usd", "uusd"),)
    rig.upload(rig.step)
    assert driver.send(rig, "initialize", ["uusd"], 0) == {"failure": "BadInput"}
    assert driver.send(rig, "initialize", ["native:uusd"], 0) == {"result": None, "events": []}
    assert "native:DENOM" in driver.send(rig, "buy", [driver.value(t.U128, 1, rig)], 0)["refused"]


def test_python_moves_the_issued_token(python):
    (rig, send), runtime = booth(python), python.package.runtime
    send("buy", 30)

    def transport(request):
        reply = rig.transport(vars(request))
        return runtime.CosmWasmReply(reply.get("output", b""), error=reply.get("error"))

    token = runtime.Cw20(rig.address(MAIN), transport)
    token.transfer(rig.address("bob"), 4)
    assert token.balance_of(rig.address("bob")) == 4
    with pytest.raises(runtime.ChainError, match="InsufficientBalance"):
        token.transfer(rig.address("bob"), 99)


def test_typescript_moves_the_issued_token(typescript):
    (rig, send), node = booth(typescript), start_node(typescript.moving)
    send("buy", 30)
    message = node.request({"address": rig.address(MAIN), "to": rig.address("bob")})
    while "request" in message:
        reply = rig.transport(_as_in_python("CosmWasm", untagged(message["request"])))
        message = node.request({"reply": tagged(reply)})
    node.close()
    assert (untagged(message["balance"]), "InsufficientBalance" in message["refused"]) == (4, True)
