"""Another's NEP-141 token in a contract: what pays it, what does not, and transfers that fail later."""

import json

import pytest

from proofforge.harnesses.near.parameters import NEAR, STAKE_PER_BYTE, TERAGAS
from proofforge.harnesses.near.runtime import Account
from proofforge.harnesses.near.vm import Aborted, Panic
from proofforge.testkit.gate.corpus import BUILT_IN_CORPUS
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings, select_lanes
from tests.near.market import Market, token_code
from tests.near.probes import module
from tests.wasm.kit import build, refusals

SAFE = """
class Safe(Contract):
    usd: Asset
    eur: Asset
    kept: Map[Address, u128]

    def __init__(self, usd: Asset, eur: Asset) -> None:
        self.usd = usd
        self.eur = eur

    @entry
    def put(self, amount: Paid[Literal["usd"]], accept: bool) -> u128:
        self.kept[caller()] += amount
        assert accept, "Refused"
        return self.kept[caller()]

    @entry
    def tip(self, amount: Paid[Literal["eur"]]) -> None:
        pass

    @entry
    def take(self, to: Address, amount: u128) -> None:
        self.kept[caller()] -= amount
        self.usd.send(to, amount)

    @view
    def held(self) -> u128:
        return self.usd.held() + self.eur.held()
"""
SAFE_AT, USD, EUR = "safe.alice", "usd.alice", "eur.alice"
PUT = '{"put":{"accept":true}}'
OWED_STAKE = (40 + 4 + 1 + 64 + 64 + 16) * STAKE_PER_BYTE
"""A record, its prefix, the token's length, the two longest names and an amount."""


class Safe(Market):
    def __init__(self, executor, token):
        super().__init__(executor)
        self.deploy_token(USD, token)
        self.deploy_token(EUR, token)
        self.deploy(SAFE_AT, build(SAFE, "near").artifact.code, usd=USD, eur=EUR)

    def pay(self, amount, message=PUT, token=USD):
        """What the token says was used."""
        paid = {"receiver_id": SAFE_AT, "amount": str(amount), "msg": message}
        return int(self.send("alice", token, "ft_transfer_call", 1, **paid))

    def open_balance(self):
        self.send("alice", SAFE_AT, "storage_deposit", NEAR)

    def take(self, to, amount, **how):
        return self.send("alice", SAFE_AT, "take", OWED_STAKE, **how, text=_taking(to, amount))

    def held(self):
        return int(self.view(SAFE_AT, "held"))

    def owed(self, holder):
        return int(self.view(SAFE_AT, "owed_balance_of", token_id=USD, account_id=holder))

    def claim(self, holder, signer=None):
        return self.send(signer or holder, SAFE_AT, "claim_owed", 1, token_id=USD, account_id=holder)


def _taking(to, amount):
    return json.dumps({"to": to, "amount": str(amount)}).encode()


def _holding_300(executor, token):
    safe = Safe(executor, token)
    safe.open_balance()
    assert safe.pay(300) == 300
    return safe


@pytest.fixture
def safe(any_token):
    return _holding_300(*any_token)


@pytest.fixture
def plain(ours):
    """For tests in which the token's own code plays no part."""
    return _holding_300(ours, token_code("ours"))


def test_a_payment_arrives_and_its_result_is_logged(safe):
    assert safe.pay(50, ' { "put" : {"\\u0061ccept": true} } ') == 50
    assert (safe.held(), safe.balances(USD, "alice", SAFE_AT)) == (350, [650, 350])
    result = '{"standard":"proofforge-assets","version":"1.0.0","event":"result","data":"350"}'
    assert f"EVENT_JSON:{result}" in safe.logs()
    assert safe.view(SAFE_AT, "asset_tokens") == {"usd": USD, "eur": EUR}


@pytest.mark.parametrize(
    ("token", "message", "failure"),
    [
        (USD, '{"put":{"accept":false}}', "Refused"),
        (EUR, PUT, "WrongToken"),
        (USD, '{"tip":{}}', "WrongToken"),
        (USD, "", "BadInput"),
        (USD, '{"take":{"to":"alice","amount":"1"}}', "BadInput"),
        (USD, '{"put":{"accept":true,"amount":"999"}}', "BadInput"),
        (USD, '{"put":{"accept":true},"tip":{}}', "BadInput"),
        (USD, PUT + "\0", "BadInput"),
        (USD, PUT + " " * 2000, "BadInput"),
    ],
)
def test_a_call_that_fails_hands_the_tokens_back(safe, token, message, failure):
    assert (safe.pay(50, message, token), safe.failure_at(SAFE_AT)) == (0, Panic(failure))
    assert (safe.held(), safe.balances(USD, "alice"), safe.balances(EUR, "alice")) == (300, [700], [1000])


@pytest.mark.parametrize("amount", ["500", "0"])
@pytest.mark.parametrize("forger", ["mallory", "usd.alic", "usd.alice.x", EUR, SAFE_AT])
def test_a_forged_notice_credits_nothing(plain, forger, amount):
    plain.runtime.accounts.setdefault(forger, Account(NEAR))
    forged = plain.send(forger, SAFE_AT, "ft_on_transfer", sender_id="alice", amount=amount, msg=PUT)
    assert (forged, plain.held()) == (Panic("WrongToken"), 300)


def test_a_token_cannot_speak_for_the_contract_or_for_nobody(plain):
    for sender in (SAFE_AT, ""):
        told = plain.send(USD, SAFE_AT, "ft_on_transfer", sender_id=sender, amount="5", msg=PUT)
        assert told == Panic("BadInput")


def test_a_straight_call_brings_no_tokens(plain):
    assert plain.send("alice", SAFE_AT, "put", 1, amount="1", accept=True) == Panic("InsufficientFunds")
    assert plain.send("alice", SAFE_AT, "put", 1, amount="0", accept=True) == "300"


def test_a_gift_is_not_held(safe):
    safe.send("alice", USD, "ft_transfer", 1, receiver_id=SAFE_AT, amount="5")
    assert (safe.held(), safe.balances(USD, SAFE_AT)) == (300, [305])


def test_the_sender_pays_for_what_a_payment_stores(any_token):
    safe, entry = Safe(*any_token), (40 + 1 + 1 + len("alice") + 16) * STAKE_PER_BYTE
    before = safe.unstaked(SAFE_AT)
    assert (safe.pay(300), safe.asked_by(SAFE_AT), safe.unstaked(SAFE_AT)) == (0, entry, before)
    safe.open_balance()
    available = int(safe.view(SAFE_AT, "storage_balance_of", account_id="alice")["available"])
    assert safe.pay(300) == 300
    assert int(safe.view(SAFE_AT, "storage_balance_of", account_id="alice")["available"]) == available - entry


def test_a_delivered_transfer_gives_its_stake_back(safe):
    safe.send("alice", SAFE_AT, "storage_unregister", 1, force=True)
    before = safe.funds("alice")
    assert (
        safe.send("alice", SAFE_AT, "take", 1, text=_taking("alice", 100))
        and safe.asked_by(SAFE_AT) == OWED_STAKE
    )
    assert safe.take("alice", 100) is None
    assert (safe.balances(USD, "alice"), safe.owed("alice"), safe.funds("alice")) == ([800], 0, before)


def test_what_an_unregistered_recipient_did_not_get_stays_owed(safe):
    assert [safe.take("bob", 100), safe.take("bob", 20)] == [None, None]
    notice = {"token_id": USD, "account_id": "bob", "amount": "20"}
    assert json.loads(safe.logs()[-1].removeprefix("EVENT_JSON:"))["data"] == notice
    assert (safe.held(), safe.owed("bob"), safe.balances(USD, SAFE_AT)) == (180, 120, [300])
    assert (safe.claim("bob"), safe.owed("bob")) == (False, 120)
    safe.register(USD, "bob")
    assert (safe.claim("bob", signer="mallory"), safe.owed("bob")) == (True, 0)
    assert safe.balances(USD, "bob", "mallory", SAFE_AT) == [120, 0, 180]
    assert safe.claim("bob") == Panic("NothingOwed")


def test_strangers_cannot_drain_the_stake_with_transfers_that_fail(plain):
    plain.send("alice", SAFE_AT, "storage_unregister", 1, force=True)
    before, names = plain.unstaked(SAFE_AT), [f"{number:064x}" for number in range(3)]
    for name in names * 2:
        plain.take(name, 1)
        plain.claim(name, signer="mallory")
    assert [plain.owed(name) for name in names] == [2, 2, 2]
    assert plain.unstaked(SAFE_AT) >= before


@pytest.mark.parametrize(
    "body",
    ["(loop (br 0))", "(call $value_return 'false')", "(call $panic_utf8 'paused')", "unreachable"],
    ids=["burns all its gas", "says false", "panics", "traps"],
)
def test_what_a_hostile_token_does_not_deliver_stays_owed(plain, body):
    honest = plain.runtime.accounts[USD].code
    plain.install(USD, module(ft_transfer=body))
    assert (plain.take("alice", 100, gas=30 * TERAGAS), plain.owed("alice")) == (None, 100)
    plain.install(USD, honest)
    assert (plain.claim("alice"), plain.balances(USD, "alice", SAFE_AT)) == (True, [800, 200])


@pytest.mark.parametrize("signer", ["alice", "ab" * 32], ids=["named", "implicit"])
def test_no_amount_of_gas_loses_a_transfer(executor, signer):
    """An implicit account's refund is far dearer."""
    plain = _holding_300(executor, token_code("ours"))
    plain.runtime.accounts.setdefault(signer, Account(NEAR))
    plain.register(USD, signer)
    plain.send("alice", USD, "ft_transfer", 1, receiver_id=signer, amount="100")
    plain.send(signer, SAFE_AT, "storage_deposit", NEAR // 2)
    plain.send(signer, USD, "ft_transfer_call", 1, receiver_id=SAFE_AT, amount="100", msg=PUT)
    plain.send(signer, SAFE_AT, "storage_unregister", 1, force=True)
    tried = [
        plain.send(signer, SAFE_AT, "take", OWED_STAKE, gas=tgas * TERAGAS, text=_taking("bob", 1))
        for tgas in range(16, 46)
    ]
    assert isinstance(tried[0], Aborted) and tried[-1] is None
    assert plain.owed("bob") == 400 - plain.held() == tried.count(None)


def test_a_token_cannot_have_one_debt_paid_twice(plain):
    """It claims again while the first claim is under way, and then says that it has delivered."""
    plain.take("bob", 100)
    again = json.dumps({"token_id": USD, "account_id": "bob"})
    plain.install(
        USD,
        module(
            ft_transfer=f"(drop (call $promise_create '{SAFE_AT}' 'claim_owed' '{again}' @1 #{50 * TERAGAS}))"
        ),
    )
    assert (plain.claim("bob"), plain.failure_at(SAFE_AT), plain.owed("bob")) == (
        True,
        Panic("NothingOwed"),
        0,
    )


def test_only_the_contracts_own_promise_records_a_debt(plain):
    debt = {"token_id": USD, "account_id": "mallory", "amount": "5", "payer_id": "mallory"}
    chained = f"""(drop (call $promise_then (call $promise_create 'nobody' 'fail' '' @0 #{TERAGAS})
        '{SAFE_AT}' 'resolve_send' '{json.dumps(debt)}' @0 #{50 * TERAGAS}))"""
    plain.install("mallory", module(attack=chained))
    assert plain.send("mallory", SAFE_AT, "resolve_send", **debt) == Panic("NotCallback")
    plain.send("mallory", "mallory", "attack")
    assert (plain.failure_at(SAFE_AT), plain.owed("mallory")) == (Panic("NotCallback"), 0)


@pytest.mark.parametrize(
    ("old", "new", "limit", "reason"),
    [
        ("accept: bool", 'more: Paid[Literal["eur"]], accept: bool', "limit.paid", "one"),
        ("@entry\n    def tip", "@entry(payable=True)\n    def tip", "limit.paid", "brings no NEAR"),
        ("def tip", "def claim_owed", "limit.names", "a contract with an `Asset`"),
    ],
)
def test_what_near_cannot_do_is_refused(old, new, limit, reason):
    [refusal] = refusals(SAFE.replace(old, new), "near")
    assert (refusal.subject, reason in refusal.message) == (limit, True)


@pytest.mark.parametrize(("name", "says"), [("share_vault", True), ("counter", False)])
def test_a_report_says_that_the_executor_registers_and_claims(name, says):
    runner = ScenarioRunner(BUILT_IN_CORPUS / name / f"{name}.scenario.toml", Settings())
    run = runner.run(*select_lanes(["near"]))
    assert any("claims what a `send` left owed" in each.reason for each in run.unchecked) == says
