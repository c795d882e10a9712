"""Other people's clients work with our builds and no code of ours."""

import json
import re

import jsonschema
import pytest
from solders.pubkey import Pubkey

from proofforge.compiler.build import pipeline
from proofforge.compiler.contract.solana_keys import AddressBook
from proofforge.harnesses.nodes.evm.anvil import AnvilExecutor
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Deploy, Unavailable
from tests.clients import rigs
from tests.clients.cases import HUGE, LOT, case_named
from tests.clients.drivers import start_node, tagged, untagged
from tests.snippets import load

OFFER = {"title": "café", "price": HUGE, "grade": 1, "sizes": [7, 65535]}

NEP_297_EVENT = {
    "type": "object",
    "required": ["standard", "version", "event"],
    "properties": {
        "standard": {"type": "string", "minLength": 1},
        "version": {"type": "string", "pattern": r"^\d+\.\d+\.\d+$"},
        "event": {"type": "string", "minLength": 1},
        "data": {},
    },
    "additionalProperties": False,
}


@pytest.fixture(scope="module")
def with_viem(node_project, typescript_clients):
    """What viem saw alone, and then as our client's transport."""
    executor, files = AnvilExecutor(), case_named("market").artifact("evm").files
    node = start_node(node_project / "with_viem.mjs")
    try:
        setup = {
            "url": executor.node.url(),
            "abi": json.loads(files["contract.abi.json"]),
            "bytecode": "0x" + files["contract.bin"].decode().strip(),
        }
        return untagged([node.request(setup), node.request({})])
    except Unavailable as missing:
        pytest.skip(str(missing))
    finally:
        node.close()
        executor.close()


def test_viem_deploys_calls_filters_events_and_names_failures_on_anvil(with_viem):
    seen = with_viem[0]
    assert (seen["lot"], seen["stored"]) == (LOT + 1, OFFER)
    assert (seen["ofAlice"], seen["ofOwner"]) == (
        [{"seller": seen["alice"], "lot": LOT + 1, "offer": OFFER}],
        [],
    )
    assert seen["failures"] == [["Free"], ["Error", "only the owner may close"], ["Panic", 0x11]]


def test_viem_is_a_transport_for_our_client(with_viem):
    stored = OFFER | {"grade": "NEW"}
    expected = {"lot": LOT + 2, "prices": [HUGE], "stored": stored, "overflowed": True, "contract": "Market"}
    assert with_viem[1] == expected


def seen_by_anchor(program, module, *assets):
    options = {"solana.program_id": str(AddressBook([MAIN]).program(MAIN))}
    rig = rigs.Solana(pipeline.build(module, "solana", options).artifact)
    rig.upload(Deploy(rig.artifact))
    deployer, alice = rig.address(DEPLOYER), rig.address("alice")
    for asset in assets:
        rig.chain.create_asset(asset)
    mints = {asset.name: rig.address(asset.name) for asset in assets}

    def serve(request):
        if "account" in request:
            account = rig.chain.cluster.svm.get_account(Pubkey.from_string(request["account"]))
            return {"data": account.data, "owner": str(account.owner)}
        rig.step = Call("", caller=request["caller"])
        return rig.transport(request)

    node = start_node(program)
    try:
        idl = json.loads(rig.artifact.files["idl.json"])
        seen = node.request({"idl": idl, "deployer": deployer, "alice": alice, "mints": mints})
        while "request" in seen:
            seen = node.request({"reply": tagged(serve(untagged(seen["request"])))})
    finally:
        node.close()
    return seen, deployer, alice


def test_anchor_builds_instructions_and_reads_accounts_events_and_errors(node_project):
    market = case_named("market").modules[MAIN]
    seen, deployer, alice = seen_by_anchor(node_project / "with_anchor.mjs", market)
    lot, offer = str(LOT + 1), OFFER | {"price": str(HUGE), "grade": {"new": {}}}
    assert (seen["lot"], seen["viewed"]) == (lot, offer)
    assert seen["events"] == [{"name": "listed", "data": {"seller": alice, "lot": lot, "offer": offer}}]
    assert (seen["state"]["owner"], seen["state"]["lots"]) == (deployer, lot)
    padded = {"length": 5, "data": list("café".encode().ljust(32, b"\0"))}
    assert seen["entry"] == {"key": lot, "value": offer | {"title": padded}}
    assert seen["failure"] == "only the owner may close"


def test_anchor_sends_and_reads_signed_integers_lists_and_optional_values(node_project):
    source = """
    class Leg(Struct):
        size: i256
        note: String[Literal[2]] | None
        open: bool | None

    class Book(Struct):
        legs: List[Leg, Literal[3]]
        profit: i64 | None

    class Recorded(Event):
        tick: i32
        book: Book

    class Books(Contract):
        steps: List[i8, Literal[3]]
        lowest: i32 | None
        highest: i32 | None
        last: i128
        books: Map[i32, Book]

        @entry
        def record(
            self, tick: i32, legs: List[Leg, Literal[3]], profit: i64 | None, steps: List[i8, Literal[3]]
        ) -> Book:
            self.steps = steps.copy()
            self.lowest = tick
            self.last = tick
            self.books[tick] = Book(legs.copy(), profit)
            emit(Recorded(tick, self.books[tick].copy()))
            return self.books[tick].copy()
    """
    seen, _, _ = seen_by_anchor(node_project / "with_anchor_lists.mjs", load(source))
    legs = [{"size": str(-(2**255)), "note": "é", "open": True}, {"size": "-1", "note": None, "open": None}]
    assert seen["returned"] == {"legs": legs, "profit": "-5"}
    assert seen["events"] == [{"name": "recorded", "data": {"tick": -7, "book": seen["returned"]}}]
    assert {name: value for name, value in seen["state"].items() if name != "bump"} == {
        "steps": {"length": 2, "items": [-128, 127, 0]},
        "lowest": {"present": True, "value": -7},
        "highest": {"present": False, "value": 0},
        "last": "-7",
    }
    book = seen["entry"]["value"]
    assert (seen["entry"]["key"], book["profit"]) == (-7, {"present": True, "value": "-5"})
    assert book["legs"]["items"][: book["legs"]["length"]] == [
        {
            "size": "-1",
            "note": {"present": False, "value": {"length": 0, "data": [0, 0]}},
            "open": {"present": False, "value": False},
        }
    ]
    assert seen["failure"] == "BadInput"


def test_near_events_follow_nep_297():
    rig = rigs.Near(case_named("market").artifact("near"))
    rig.chain.deploy(Deploy(rig.artifact, (0,)))
    rig.step = Call("")
    offer = OFFER | {"title": '"\n\\\u2028🙂', "price": str(HUGE), "grade": "NEW"}
    logs = []
    for method, args, deposit in (("list_offer", {"offer": offer}, 10**24), ("close", {}, 1)):
        request = {"mode": "entry", "receiver": rig.address(MAIN), "method": method, "deposit": deposit}
        logs += rig.transport(request | {"args": json.dumps(args).encode()})["logs"]

    # The standard asks for the prefix, and then for exactly one JSON document, in a log of its own.
    events = [json.loads(re.fullmatch("EVENT_JSON:(.*)", log["text"])[1]) for log in logs]
    for event in events:
        jsonschema.validate(event, NEP_297_EVENT)
    assert [(event["standard"], event["event"], event["data"]) for event in events] == [
        ("Market", "Listed", {"seller": "deployer.near", "lot": "1", "offer": offer}),
        ("Market", "Closed", {}),
    ]
