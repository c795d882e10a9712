"""Both clients bind, pay in and move fungible assets on Aptos, and outlast an upgrade."""

import dataclasses
from contextlib import closing

import pytest

from proofforge.compiler.build import pipeline
from proofforge.harnesses.move.aptos.port_values import from_hex, type_tag
from proofforge.harnesses.move.aptos.vm import FunctionId
from proofforge.harnesses.move.source.parser import parse_type
from proofforge.harnesses.protocol import MAIN, Call, CreateAsset, Deploy, Upgrade
from tests.clients import rigs
from tests.clients import test_near_assets as near
from tests.clients.drivers import PythonDriver, driver_of_source, start_node, tagged, untagged
from tests.move.kit import APTOS, build, executor
from tests.snippets import load

SOURCE = near.SOURCE.replace("Kiosk", "Stall")


class Aptos(rigs.Aptos):
    """Alice has 100 dollars, and signs everything."""

    send, sold, balance = near.Near.send, near.Near.sold, near.Near.balance

    def __init__(self, driver):
        super().__init__(build(SOURCE, APTOS))
        self.driver, self.step = driver, Call("", caller="alice")
        self.chain.create_asset(CreateAsset("dollar", (("alice", 100),)))
        self.upload(Deploy(self.artifact, caller="alice"))
        assert "result" in driver.send(self, "__init__", [self.address("dollar")], 0)

    def to_framework(self, request):
        named = request.get("type_arguments") or request["typeArguments"]
        tags = tuple(type_tag(parse_type(each, {}), from_hex) for each in named)
        function = FunctionId(from_hex(request["package"]), request["module"], request["function"], tags)
        vm, where = self.executor.vm, (self.chain._storage, self.step.clock)
        if request["mode"] == "view":
            return {"output": vm.view(*where, function, request["arguments"]).result}
        error = vm.transact(*where, from_hex(self.address("alice")), function, request["arguments"]).error
        return {"error": error} if error else {}


@pytest.fixture(scope="module", params=["python", "typescript"])
def driver(request, tmp_path_factory):
    executor(APTOS)
    return driver_of_source(SOURCE, "Stall", "aptos", request, tmp_path_factory.mktemp("stall"))


@pytest.fixture
def stall(driver):
    return Aptos(driver)


def test_payments_move_tokens_and_fail_by_name(stall):
    assert stall.send("buy", 50, 30) == stall.sold(30, 30)
    assert stall.send("sell", 10, "bob") == {"result": None, "events": []}
    assert stall.send("buy", 5, 6) == {"failure": "TooMuch"}
    assert stall.send("buy", 500, 71) == stall.send("sell", 21, "bob") == {"failure": "InsufficientFunds"}
    assert [stall.balance(*each) for each in (("dollar", "alice"), ("dollar", "bob"), (MAIN, "alice"))] == [
        70,
        10,
        20,
    ]


def test_the_issued_token_is_found_and_moved(stall, request):
    driver, contract, bob = stall.driver, stall.address(MAIN), stall.address("bob")

    def in_python(amount):
        runtime = driver.package.runtime
        token = runtime.FungibleAsset(
            runtime.FungibleAsset.issued_by(contract, driver.package.INTERFACE),
            lambda sent: runtime.MoveReply(**stall.to_framework(dataclasses.asdict(sent))),
        )
        try:
            token.transfer(bob, amount)
        except runtime.ChainError:
            return None
        return token.balance_of(bob)

    def in_typescript(amount):
        program = request.getfixturevalue("node_project") / "with_fungible_asset.mjs"
        with closing(start_node(program, driver.address["folder"])) as node:
            said = node.request({"contract": contract, "to": bob, "amount": amount})
            while "request" in said:
                said = node.request({"reply": tagged(stall.to_framework(untagged(said["request"])))})
        return untagged(said)["result"]

    give = in_python if isinstance(driver, PythonDriver) else in_typescript
    stall.send("buy", 50, 30)
    assert (give(4), give(27), stall.balance(MAIN, "bob")) == (4, None, 4)


def test_an_old_client_passes_over_what_a_later_version_adds(stall):
    later = pipeline.build(load(near.NEXT), APTOS, upgrade_from=stall.artifact).artifact
    assert stall.chain.upgrade(Upgrade(later, caller="alice")).fault is None
    assert stall.chain.call(Call("buy", (1, 1), "alice")).events[0].name == "Added"
    assert stall.send("buy", 50, 30) == stall.sold(30, 31)
