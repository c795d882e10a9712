"""An issued token as wallets meet it. What takes `any_token` holds for NEAR's own library too."""

import json

import pytest

from proofforge.harnesses.near.parameters import NEAR
from proofforge.harnesses.near.vm import Panic
from tests.near.market import REGISTRATION, TOKEN, Market, token_code
from tests.near.probes import module
from tests.wasm.kit import refusals

USD = "usd.alice"


def event(name, **record):
    written = {"standard": "nep141", "version": "1.0.0", "event": name, "data": [record]}
    return "EVENT_JSON:" + json.dumps(written, separators=(",", ":"), ensure_ascii=False)


def opened(executor, code):
    market = Market(executor)
    market.deploy_token(USD, code)
    assert market.logs() == [event("ft_mint", owner_id="alice", amount="1000")]
    market.register(USD, "bob")
    return market


@pytest.fixture
def market(any_token):
    return opened(*any_token)


@pytest.fixture
def own(executor):
    return opened(executor, token_code("ours"))


@pytest.mark.parametrize(
    ("more", "logged"),
    [
        ({}, {}),
        ({"memo": None}, {}),
        ({"memo": 'rent "é"\n' * 500}, {"memo": 'rent "é"\n' * 500}),
        ({"msg": "x", "ref": {"a": [1, "}"], "b": None}}, {}),
    ],
    ids=["no memo", "null", "a long memo", "unknown members"],
)
def test_a_transfer_and_its_event(market, more, logged):
    text = json.dumps({**more, "amount": "30", "receiver_id": "bob"}, ensure_ascii=False).encode()
    assert market.send("alice", USD, "ft_transfer", 1, text=text) is None
    assert market.logs() == [
        event("ft_transfer", old_owner_id="alice", new_owner_id="bob", amount="30", **logged)
    ]
    assert market.balances(USD, "alice", "bob", "carol") == [970, 30, 0]
    assert market.view(USD, "ft_total_supply") == "1000"


@pytest.mark.parametrize("method", ["ft_transfer", "ft_transfer_call"])
@pytest.mark.parametrize(
    ("deposit", "changed", "words"),
    [
        (0, {}, ""),
        (2, {}, ""),
        (1, {"receiver_id": "alice"}, "Sender and receiver should be different"),
        (1, {"amount": "0"}, "The amount should be a positive number"),
        (1, {"amount": "1001"}, "The account doesn't have enough balance"),
        (1, {"receiver_id": "carol"}, "is not registered"),
        (1, {"receiver_id": ""}, ""),
        (1, {"amount": 5}, ""),
        (1, {"amount": str(2**128)}, ""),
        (1, {"memo": 5}, ""),
    ],
)
def test_a_transfer_that_is_refused(market, method, deposit, changed, words):
    given = {"receiver_id": "bob", "amount": "5", "msg": "", **changed}
    assert words in market.send("alice", USD, method, deposit, **given).message
    assert market.balances(USD, "alice") == [1000]


@pytest.mark.parametrize(
    ("answer", "used"),
    [
        ("""(call $value_return '"0"')""", 30),
        ("""(call $value_return '"12"')""", 18),
        ("""(call $value_return ' "12"\n')""", 18),
        ("""(call $value_return '"12" 3')""", 0),
        ("""(call $value_return '"12"\0')""", 0),
        ("""(call $value_return '"12')""", 0),
        ("""(call $value_return '"31"')""", 0),
        (f"""(call $value_return '"{2**128}"')""", 0),
        ("(call $value_return '0')", 0),
        ("""(call $value_return '""')""", 0),
        ("""(call $value_return '"1x"')""", 0),
        ("", 0),
        ("(call $panic_utf8 'no')", 0),
    ],
)
def test_what_the_receiver_does_not_use_goes_back(market, answer, used):
    market.install("bob", module(ft_on_transfer=answer))
    assert market.send("alice", USD, "ft_transfer_call", 1, receiver_id="bob", amount="30", msg="") == str(
        used
    )
    assert market.balances(USD, "alice", "bob") == [1000 - used, used]
    refund = event(
        "ft_transfer", old_owner_id="bob", new_owner_id="alice", amount=str(30 - used), memo="refund"
    )
    assert market.logs()[1:] == [refund] * (used < 30)


def test_the_receiver_gets_the_message_whole(market):
    message = '{"swap": "é\\n"}' * 3000
    market.send("alice", USD, "ft_transfer_call", 1, receiver_id="bob", amount="30", msg=message, memo="m")
    [notice] = market.last.receipts[1].actions
    assert (notice.method, notice.deposit) == ("ft_on_transfer", 0)
    assert json.loads(notice.input) == {"sender_id": "alice", "amount": "30", "msg": message}


def test_no_more_goes_back_than_the_receiver_still_has(market):
    market.register(USD, "carol")
    spent = json.dumps({"receiver_id": "carol", "amount": "25"})
    spending = f"(drop (call $promise_create '{USD}' 'ft_transfer' '{spent}' @1 #{10**13}))"
    market.install("bob", module(ft_on_transfer=f"""{spending} (call $value_return '"30"')"""))
    assert market.send("alice", USD, "ft_transfer_call", 1, receiver_id="bob", amount="30", msg="") == "25"
    assert market.balances(USD, "alice", "bob", "carol") == [975, 0, 25]


def test_a_stranger_cannot_ask_for_a_refund(market):
    asked = market.send("bob", USD, "ft_resolve_transfer", sender_id="bob", receiver_id="alice", amount="5")
    assert isinstance(asked, Panic) and market.balances(USD, "bob") == [0]


def test_registration(market):
    registered = {"total": str(REGISTRATION), "available": "0"}
    assert market.view(USD, "storage_balance_bounds")["min"] == str(REGISTRATION)
    assert market.view(USD, "storage_balance_of", account_id="carol") is None
    short = market.send("carol", USD, "storage_deposit", REGISTRATION - 1)
    assert "less than the minimum storage balance" in short.message
    before = market.funds("carol")
    for _ in range(2):
        assert market.send("carol", USD, "storage_deposit", NEAR, registration_only=True) == registered
        assert before - market.funds("carol") == REGISTRATION
    assert market.view(USD, "storage_balance_of", account_id="carol") == registered
    assert market.send("carol", USD, "storage_withdraw", 1) == registered
    assert isinstance(market.send("carol", USD, "storage_withdraw", 1, amount="1"), Panic)
    assert [market.send("carol", USD, "storage_unregister", 1) for _ in range(2)] == [True, False]
    assert market.view(USD, "storage_balance_of", account_id="carol") is None
    assert isinstance(market.send("alice", USD, "storage_unregister", 1), Panic)


def test_a_holder_cannot_burn_by_leaving(own):
    """The library would. Here only the contract's code may change the supply, which its claims count on."""
    assert own.send("alice", USD, "storage_unregister", 1, force=True) == Panic(
        "The account still holds tokens"
    )


def test_a_larger_deposit_is_a_storage_balance_and_comes_back(own):
    before, unstaked = own.funds("carol"), own.unstaked(USD)
    assert own.send("carol", USD, "storage_deposit", NEAR)["total"] == str(NEAR)
    assert own.send("carol", USD, "storage_withdraw", 1)["available"] == "0"
    assert own.send("carol", USD, "storage_unregister", 1) is True
    assert before - own.funds("carol") == own.unstaked(USD) - unstaked
    assert 0 <= before - own.funds("carol") < REGISTRATION


def test_metadata(own):
    unset = dict.fromkeys(["icon", "reference", "reference_hash"])
    named = {"spec": "ft-1.0.0", "name": 'Café "dollar"', "symbol": "USD", "decimals": 6}
    assert own.view(USD, "ft_metadata") == named | unset


@pytest.mark.parametrize(
    "source",
    [
        TOKEN + "    @entry\n    def storage_deposit(self) -> None:\n        pass\n",
        TOKEN + "    @entry\n    def ft_resolve_transfer(self) -> None:\n        pass\n",
        f"class ft_mint(Event):\n    to: Address\n{TOKEN}        emit(ft_mint(owner_id))\n",
    ],
    ids=["of NEP-145", "of NEP-141", "an event"],
)
def test_the_standards_names_are_taken(source):
    assert [each.subject for each in refusals(source, "near")] == ["limit.names"]
