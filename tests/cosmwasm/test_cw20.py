"""The issued token, as CW20's wallets and contracts know it. cw20-base says what they expect."""

import json

import jsonschema
import pytest

from proofforge.harnesses import tools
from proofforge.harnesses.protocol import MAIN, Clock, Deploy
from tests.cosmwasm import probes
from tests.cosmwasm.raw import answer, built, deployed, encoded, execute, query
from tests.wasm.kit import refusals
from tests.wasm_hosts import opened

TOKEN = """
class Cw20Allowance(Struct):
    tag: u8
    total: u128

class Token(Contract):
    coin = Issued(name='Caf\\u00e9 "x"', symbol="TOK", decimals=6)

    def __init__(self) -> None:
        self.coin.mint(caller(), 100)

    @entry
    def redeem(self, tag: u8, amount: Paid[Literal["coin"]]) -> Cw20Allowance:
        self.coin.burn(amount)
        result = Cw20Allowance(tag, 0)
        result.total = self.coin.supply()
        return result
"""
NOW = Clock()
LATER = Clock(NOW.time + 10, NOW.height + 10)


def actions(receipt):
    return [event.attributes[1:] for event in receipt.events if event.type == "wasm"]


def script(at):
    """Each step is a caller, a message and a clock. Without a caller it is a query."""

    def allow(verb, amount, **more):
        return "alice", {f"{verb}_allowance": {"spender": at("carol"), "amount": str(amount), **more}}, NOW

    def spend(amount, clock=NOW):
        fields = {"owner": at("alice"), "recipient": at("bob"), "amount": str(amount)}
        return "carol", {"transfer_from": fields}, clock

    allowance = None, {"allowance": {"owner": at("alice"), "spender": at("carol")}}, NOW
    for amount, to in (
        (30, at("bob")),
        (0, at("bob")),
        (5, at("alice")),
        (71, at("bob")),
        (1, ""),
        (1, "bob"),
    ):
        yield "alice", {"transfer": {"recipient": to, "amount": str(amount)}}, NOW
    yield from (spend(0), allow("decrease", 1), allowance, allow("increase", 20, expires=None), allowance)
    yield "alice", {"increase_allowance": {"spender": at("alice"), "amount": "1"}}, NOW
    for expires in (
        *({"at_height": height} for height in (NOW.height, LATER.height, 2**64 - 1, 2**64, "5000")),
        *({"at_time": str(time * 10**9)} for time in (NOW.time, LATER.time, LATER.time + 1)),
        {"never": {}},
        {"soon": {}},
    ):
        yield from (allow("increase", 2, expires=expires), allowance, spend(1), spend(1, LATER))
    yield from (allow("decrease", 1, expires={"at_height": 500}), allowance, spend(1000))
    for message in ("", "AA==", "AAA", "++//AQI=", "A", "AA===", "a b"):
        fields = {"contract": at("receiver"), "amount": "2", "msg": message}
        yield "alice", {"send": fields}, NOW
    yield "carol", {"send_from": {**fields, "owner": at("alice"), "msg": "e30="}}, NOW
    yield "alice", {"send": {**fields, "contract": at("bob"), "msg": ""}}, NOW
    yield from (allow("decrease", 1000), allowance, (None, {"token_info": {}}, NOW))
    for holder in ("alice", "bob", "receiver", "nobody"):
        yield None, {"balance": {"address": at(holder)}}, NOW


def test_it_answers_and_reports_as_cw20_base_does(executor):
    try:
        base = (tools.require(tools.tool_named("cosmwasm-sdk-contracts")) / "token.wasm").read_bytes()
    except tools.ToolMissing as missing:
        pytest.skip(str(missing))
    chain = executor.start([MAIN, "base", "receiver"])
    deployed(chain, TOKEN)
    place, alice = chain.place_of("base"), chain.actor("alice")
    first = [{"address": alice.address, "amount": "100"}]
    setting = {"name": 'Café "x"', "symbol": "TOK", "decimals": 6, "initial_balances": first}
    chain.app.upload(alice, place.code_id, base)
    chain.app.instantiate(
        alice, place, {"code_id": place.code_id, "msg": encoded(setting), "label": "b"}, NOW
    )
    chain.deploy(
        Deploy(probes.probe(f"(call $db_write <<key>> (local.get 2)) {probes.response()}"), name="receiver")
    )
    last_heard = {"wasm": {"raw": {"contract_addr": chain.address_of("receiver"), "key": encoded(b"key")}}}

    def seen(token, caller, message, clock):
        if caller is None:
            return query(chain, message, token)
        receipt = execute(chain, message, caller=caller, to=token, clock=clock)
        return (
            "fails"
            if receipt.rejection
            else (actions(receipt), receipt.data, chain.app.query(last_heard, NOW).data)
        )

    schema, results = json.loads(built(TOKEN).files["schema.json"]), []
    for caller, message, clock in script(chain.address_of):
        results.append(seen(MAIN, caller, message, clock))
        assert results[-1] == seen("base", caller, message, clock), message
        if results[-1] != "fails":
            jsonschema.validate(message, schema["execute" if caller else "query"])
        if caller is None:
            jsonschema.validate(results[-1], schema["responses"][next(iter(message))])
    assert 10 < results.count("fails") < len(results) / 2


def test_sending_it_to_its_own_contract_pays_an_entry(executor):
    chain = executor.start()
    own, alice = deployed(chain, TOKEN), chain.address_of("alice")
    fields = {"contract": own, "amount": "30", "msg": encoded({"redeem": {"tag": 7}})}
    receipt = execute(chain, {"send": fields})
    moved = (("action", "transfer"), ("from", alice), ("to", own), ("amount", "30"))
    burnt = (("action", "burn"), ("from", own), ("amount", "30"))
    assert [sorted(each) for each in actions(receipt)] == [sorted(moved + burnt)]
    [result] = (dict(event.attributes) for event in receipt.events if event.type == "wasm-proofforge.result")
    assert json.loads(result["value"]) == {"tag": 7, "total": "70"}
    assert answer(execute(chain, {"send": fields | {"amount": "71"}})) == "InsufficientFunds"
    assert answer(execute(chain, {"send": fields | {"msg": ""}})) == "BadInput"
    forged = {"receive": {"sender": alice, "amount": "30", "msg": fields["msg"]}}
    assert answer(execute(chain, forged, caller="mallory")) == "BadInput"
    execute(chain, {"increase_allowance": {"spender": chain.address_of("bob"), "amount": "30"}})
    assert execute(chain, {"send_from": fields | {"owner": alice}}, caller="bob").rejection is None
    balances = [
        query(chain, {"balance": {"address": chain.address_of(name)}}) for name in ("alice", "bob", MAIN)
    ]
    assert [each["balance"] for each in balances] == ["40", "0", "0"]


@pytest.mark.parametrize(("size", "failure"), [(65_536, None), (65_537, "BadInput")])
def test_the_longest_message_of_a_send_is_passed_on_whole(size, failure):
    chain = opened("wasm-cosmwasm", "wasmtime").start([MAIN, "receiver"])
    deployed(chain, TOKEN)
    chain.deploy(
        Deploy(probes.probe(f"(call $db_write <<key>> (local.get 2)) {probes.response()}"), name="receiver")
    )
    message, receiver = encoded(bytes(at % 251 for at in range(size))), chain.address_of("receiver")
    assert answer(execute(chain, {"send": {"contract": receiver, "amount": "1", "msg": message}})) == failure
    if failure is None:
        assert json.loads(chain.app.records(receiver)[b"key"])["receive"]["msg"] == message


def test_a_method_may_not_take_a_name_of_the_standard():
    [refusal] = refusals(TOKEN.replace("def redeem", "def send_from"), "cosmwasm")
    assert (refusal.code, "`send_from`" in refusal.message) == ("PF0309", True)
