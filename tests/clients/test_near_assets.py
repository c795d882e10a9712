"""Both clients bind, pay in and move NEP-141 tokens, and outlast an upgrade."""

import dataclasses
from contextlib import closing

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.contract import types as t
from proofforge.compiler.targets.registry import find_target
from proofforge.harnesses.near.upgrades import Change
from proofforge.harnesses.protocol import MAIN, Call, CreateAsset, Deploy, ReadBalance
from proofforge.testkit.assets.kinds import token_build
from tests.clients import rigs
from tests.clients.drivers import (
    UNNAMED,
    PythonDriver,
    driver_of_source,
    start_node,
    tagged,
    untagged,
)
from tests.snippets import load

SOURCE = """
from typing import Literal
from proofforge import *
from proofforge import near

class Sold(Event):
    amount: u128

class Kiosk(Contract, upgradeable=True):
    usd: Asset
    stamp = Issued(name="Stamp", symbol="STAMP", decimals=0)

    def __init__(self, usd: Asset) -> None:
        self.usd = usd

    @entry
    def buy(self, most: u128, amount: Paid[Literal["usd"]]) -> u128:
        assert amount <= most, "TooMuch"
        self.stamp.mint(caller(), amount)
        emit(Sold(amount))
        return self.stamp.supply()

    @entry
    def sell(self, stamps: Paid[Literal["stamp"]], to: Address) -> None:
        self.stamp.burn(stamps)
        self.usd.send(to, stamps)
"""
NEXT = SOURCE.replace("class Kiosk", "class Added(Event):\n    n: u8\n\nclass Shop").replace(
    "emit(Sold", "emit(Added(1))\n        emit(Sold"
)
NOTING = """
    notes: Map[u8, u8]

    @entry
    def note(self) -> None:
        self.notes[0] = 1

class Log(Interface):
    @entry
    def note(self) -> None:
        raise NotImplementedError
"""


class Near(rigs.Near):
    """Alice has 100 dollars, and signs everything."""

    def __init__(self, driver):
        super().__init__(pipeline.build(load(SOURCE), "near").artifact)
        self.driver, self.step = driver, Call("", caller="alice")
        asset = CreateAsset("dollar", (("alice", 100),))
        token = Deploy(token_build(asset, find_target("near")).artifact, (100,), name="dollar")
        self.chain.create_asset(dataclasses.replace(asset, token=token))
        self.upload(self.step)
        self.assets = (("usd", self.address("dollar")),)
        assert "result" in driver.send(self, "__init__", [self.address("dollar")], 0)

    def send(self, method, *args, value=0):
        params = self.artifact.interface.method(method).params
        given = [self.driver.value(param.type, arg, self) for param, arg in zip(params, args, strict=True)]
        return self.driver.send(self, method, given, value)

    def sold(self, amount, supply):
        event = self.driver.event(self.artifact.interface.event("Sold"), (amount,), self)
        return {"result": self.driver.value(t.U128, supply, self), "events": [event]}

    def balance(self, token, holder):
        return self.chain.read_balance(ReadBalance(token, holder)).returns


@pytest.fixture(scope="module", params=["python", "typescript"])
def driver(request, tmp_path_factory):
    return driver_of_source(SOURCE, "Kiosk", "near", request, tmp_path_factory.mktemp("kiosk"))


@pytest.fixture
def kiosk(driver):
    return Near(driver)


@pytest.fixture
def nep141(kiosk, request):
    """Calls a method of the client's `Nep141`, named as in Python. A `ChainError` gives its message."""
    driver = kiosk.driver

    def in_python(token, method, *args):
        runtime = driver.package.runtime

        def transport(sent):
            reply = kiosk.transport(dataclasses.asdict(sent))
            return runtime.NearReply(reply.get("output", b""), panic=reply.get("panic"))

        try:
            return getattr(runtime.Nep141(kiosk.address(token), transport), method)(*args)
        except runtime.ChainError as error:
            return str(error)

    def in_typescript(token, method, *args):
        given = [{"$bigint": str(arg)} if isinstance(arg, int) else arg for arg in args]
        said = node.request(
            {"token": kiosk.address(token), "method": method.replace("_of", "Of"), "args": given}
        )
        while "request" in said:
            said = node.request({"reply": tagged(kiosk.transport(untagged(said["request"])))})
        return untagged(said)["result"]

    if isinstance(driver, PythonDriver):
        yield in_python
        return
    program = request.getfixturevalue("node_project") / "with_nep141.mjs"
    with closing(start_node(program, f"{driver.address['folder']}/runtime/index.js")) as node:
        yield in_typescript


def test_a_payment_opens_the_storage_balance_that_it_needs(kiosk):
    assert [kiosk.send("buy", 50, 30), kiosk.send("buy", 50, 5)] == [kiosk.sold(30, 30), kiosk.sold(5, 35)]
    assert kiosk.send("buy", 50, 0) == kiosk.sold(0, 35)
    assert kiosk.send("sell", 10, "alice") == {"result": None, "events": []}
    assert (kiosk.balance("dollar", "alice"), kiosk.balance(MAIN, "alice")) == (75, 25)


def test_a_payment_that_fails_has_its_name(kiosk):
    assert kiosk.send("buy", 5, 6) == {"failure": "TooMuch"}
    assert kiosk.send("buy", 500, 101) == kiosk.send("sell", 1, "alice") == {"failure": "InsufficientFunds"}
    assert "a token calls" in kiosk.send("buy", 5, 5, value=2)["refused"]
    assert kiosk.balance("dollar", "alice") == 100
    kiosk.assets = ()
    assert "name that asset's token" in kiosk.send("buy", 5, 5)["refused"]


def test_a_refund_is_no_success_for_a_transport_that_leaves_out_the_reason(kiosk):
    whole = kiosk.transport
    kiosk.transport = lambda request: {key: each for key, each in whole(request).items() if key != "panics"}
    assert kiosk.send("buy", 5, 6) == {"failure": UNNAMED}


def test_a_token_is_moved_and_what_is_owed_is_claimed(kiosk, nep141):
    contract, bob = kiosk.address(MAIN), kiosk.address("bob")
    kiosk.send("buy", 50, 30)
    assert "is not registered" in nep141(MAIN, "transfer", bob, 4)
    assert [nep141(MAIN, "register", bob), nep141(MAIN, "transfer", bob, 4, "rent")] == [None, None]
    assert nep141(MAIN, "balance_of", bob) == kiosk.balance(MAIN, "bob") == 4
    kiosk.send("sell", 7, "bob")
    assert (nep141("dollar", "claim", contract, bob), nep141("dollar", "owed", contract, bob)) == (False, 7)
    nep141("dollar", "register", bob)
    assert (nep141("dollar", "claim", contract, bob), kiosk.balance("dollar", "bob")) == (True, 7)


def test_an_old_client_passes_over_what_a_later_version_adds(kiosk):
    later = pipeline.build(load(NEXT), "near", upgrade_from=kiosk.artifact).artifact
    call = Change(kiosk.artifact, later, b"{}").by_deployer()
    assert kiosk.chain.runtime.transact(kiosk.address("alice"), kiosk.address(MAIN), call).result == b""
    assert kiosk.send("buy", 50, 30) == kiosk.sold(30, 30)


def test_a_payment_that_was_taken_is_not_made_again_for_a_later_receipt(kiosk):
    """The entry succeeds, and then a call that it makes of its own contract lacks a deposit."""
    source = SOURCE.replace("emit(Sold", "near.call(Log(self_address()).note)\n        emit(Sold") + NOTING
    kiosk.send("buy", 50, 1)
    later = pipeline.build(load(source), "near", upgrade_from=kiosk.artifact).artifact
    call = Change(kiosk.artifact, later, b"{}").by_deployer()
    assert kiosk.chain.runtime.transact(kiosk.address("alice"), kiosk.address(MAIN), call).result == b""
    assert (kiosk.send("buy", 50, 30), kiosk.balance("dollar", "alice")) == (kiosk.sold(30, 31), 69)
