"""Wrong coins, forged messages and hostile CW20s credit nothing that did not arrive, and lose nothing."""

import pytest

from proofforge.compiler.build import pipeline
from proofforge.harnesses.cosmwasm import addresses
from proofforge.harnesses.protocol import MAIN, Call, Clock, CreateAsset, Deploy, Payment, ReadBalance
from tests.cosmwasm import probes
from tests.cosmwasm.raw import answer, built, coins, deployed, encoded, execute, query
from tests.snippets import load
from tests.wasm.kit import refusals, run
from tests.wasm_hosts import opened

VAULT = """
class Vault(Contract):
    usd: Asset
    other: Asset

    def __init__(self, usd: Asset, other: Asset) -> None:
        self.usd = usd
        self.other = other

    @entry
    def deposit(self, before: u8, amount: Paid[Literal["usd"]], after: String[Literal[4]]) -> u128:
        assert before == 1 and after == "ok", "Garbled"
        return amount

    @entry(payable=True)
    def with_tip(self, amount: Paid[Literal["usd"]]) -> u128:
        send(caller(), attached_value())
        return 1000 * amount + attached_value()

    @entry
    def pair(self, a: Paid[Literal["usd"]], b: Paid[Literal["other"]]) -> None:
        pass

    @entry
    def pay(self, to: Address, amount: u128) -> None:
        self.usd.send(to, amount)

    @entry
    def swap(self, amount: Paid[Literal["other"]]) -> u128:
        self.other.send(caller(), amount)
        self.usd.send(caller(), amount)
        return amount

    @entry
    def receive(self, note: u8) -> u8:
        return note

    @view
    def held(self) -> u128:
        return self.usd.held()
"""
STINGY_TOKEN = """
class Balance(Struct):
    balance: u128

class Stingy(Contract):
    fee: u128
    balances: Map[Address, u128]

    def __init__(self, fee: u128) -> None:
        self.fee = fee

    @entry
    def transfer(self, recipient: Address, amount: u128) -> None:
        assert False, "Frozen"

    @entry
    def transfer_from(self, owner: Address, recipient: Address, amount: u128) -> None:
        self.balances[recipient] = self.balances[recipient] + amount - self.fee

    @view
    def balance(self, address: Address) -> Balance:
        return Balance(self.balances[address])
"""
OTHERS = {"before": 1, "after": "ok"}
HELD = {"held": {}}


def deposit(amount):
    return {"deposit": {**OTHERS, "amount": str(amount)}}


def receive(chain, amount, message=None, sender="alice"):
    inner = encoded(message or {"deposit": OTHERS})
    return {"receive": {"sender": sender and chain.address_of(sender), "amount": str(amount), "msg": inner}}


def bind(chain, usd, other="native:uother", **more):
    """Deploys the vault with tokens as the chain spells them."""
    sender, place = chain.actor("alice"), chain.place_of(MAIN)
    chain.app.upload(sender, place.code_id, built(VAULT).code)
    fields = {"code_id": place.code_id, "msg": encoded({"usd": usd, "other": other}), "label": "vault"}
    return answer(chain.app.instantiate(sender, place, fields | more, Clock()))


def telling(chain, to, message):
    fields = {"contract_addr": chain.address_of(to), "msg": encoded(message), "funds": []}
    return {"execute": fields}


def deploy_token(chain, name, on_transfer=(), on_poke=()):
    """Every balance is 0 until the token is first run, and 7 ever after. A poke is the message `{}`."""
    transferred, poked = (
        probes.response(
            messages=[{"id": 0, "msg": {"wasm": m}, "gas_limit": None, "reply_on": "never"} for m in each]
        )
        for each in (on_transfer, on_poke)
    )
    is_poke = "(i32.eq (i32.load offset=8 (local.get 2)) (i32.const 2))"
    seven, nothing = (f'<<{{"ok":"{encoded({"balance": each})}"}}>>' for each in "70")
    token = probes.probe(
        f"{probes.STORE} (select {poked} {transferred} {is_poke})",
        f"(select {seven} {nothing} (call $db_read <<key>>))",
    )
    assert chain.deploy(Deploy(token, name=name)).fault is None
    return f"cw20:{chain.address_of(name)}"


@pytest.fixture
def chain(executor):
    return executor.start([MAIN, "token", "hooked"])


@pytest.fixture
def forgeable():
    """Our keeper checks no signature, so a test can speak for a token there."""
    return opened("wasm-cosmwasm", "wasmtime").start([MAIN, "token"])


def test_only_the_stated_amount_of_the_right_coin_is_taken(chain):
    assert bind(chain, "native:uusd") is None
    for funds, failure in (
        (coins(), "InsufficientFunds"),
        (coins(uusd=4), "InsufficientFunds"),
        (coins(uusd=6), "NotPayable"),
        (coins(uusdc=5), "NotPayable"),
        (coins(uother=5), "NotPayable"),
        (coins(uusd=5, stake=1), "NotPayable"),
        (coins(uusd=5, zzz=1), "NotPayable"),
    ):
        assert answer(execute(chain, deposit(5), funds)) == failure
    assert query(chain, HELD) == "0"
    assert answer(execute(chain, deposit(5), coins(uusd=5))) == "5"
    everything = chain.app.query(
        {"bank": {"balance": {"address": chain.address_of(MAIN), "denom": "uusd"}}}, Clock()
    )
    assert (query(chain, HELD), answer(everything)["amount"]["amount"]) == ("5", "5")
    assert query(chain, {"proofforge.assets": {}}) == {"usd": "native:uusd", "other": "native:uother"}


def test_an_asset_may_be_the_coin_of_the_attached_value(chain):
    bind(chain, "native:stake")
    message = {"with_tip": {"amount": "5"}}
    assert answer(execute(chain, message, coins(stake=4))) == "InsufficientFunds"
    assert answer(execute(chain, message, coins(stake=8, uother=1))) == "NotPayable"
    assert answer(execute(chain, message, coins(stake=8))) == "5003"
    assert answer(execute(chain, deposit(5), coins(stake=8))) == "NotPayable"
    assert query(chain, HELD) == "5"


def test_a_refused_transfer_fails_the_call(chain):
    bind(chain, "native:uusd")
    execute(chain, deposit(5), coins(uusd=5))
    blocked = {"pay": {"to": addresses.of_module("distribution"), "amount": "5"}}
    assert (answer(execute(chain, blocked)), query(chain, HELD)) == ("PaymentFailed", "5")


def test_what_is_no_token_is_not_bound(forgeable):
    token = deployed(forgeable, STINGY_TOKEN, 0, name="token")
    deployed(forgeable, STINGY_TOKEN.replace("    balance: u128", "    sum: u128"), 0, name="mute")
    strangers = (f"cw20:{forgeable.address_of(name)}" for name in ("alice", "mute", MAIN))
    denoms = (
        "native:",
        "native:ab",
        "native:1abc",
        "native:a bc",
        'native:a"bc',
        "native:äbc",
        "native:" + "a" * 129,
    )
    for text in ("", "uusd", token, "cw20:", f"cw20:{token.upper()}", "native:uother", *denoms, *strangers):
        assert bind(forgeable, text) == "BadInput", text
    assert bind(forgeable, f"cw20:{token}", "native:a" + "Z9/:._-z" * 15 + "1234567") is None


def test_a_coin_and_a_cw20_that_are_spelled_alike_do_not_pay_for_each_other(forgeable):
    token = deployed(forgeable, STINGY_TOKEN, 0, name="token")
    before = forgeable.snapshot()
    bind(forgeable, f"cw20:{token}")
    for denom in (token, f"cw20:{token}"):
        assert answer(execute(forgeable, deposit(5), coins(**{denom: 5}))) == "NotPayable"
    forgeable.restore(before)
    bind(forgeable, f"native:{token}")
    assert answer(execute(forgeable, receive(forgeable, 0), caller="token")) == "BadInput"
    assert answer(execute(forgeable, deposit(5), coins(**{token: 5}))) == "5"


def test_a_receive_counts_only_from_the_bound_token(forgeable):
    chain = forgeable
    bind(chain, f"cw20:{deployed(chain, STINGY_TOKEN, 0, name='token')}")
    gift = {"owner": chain.address_of("bob"), "recipient": chain.address_of(MAIN), "amount": "9"}
    execute(chain, {"transfer_from": gift}, to="token")
    assert answer(execute(chain, receive(chain, 9), caller="mallory")) == "BadInput"
    assert answer(execute(chain, {"receive": {"note": 7}}, caller="mallory")) == 7
    for message in (
        receive(chain, 9, sender=""),
        receive(chain, 9, sender=MAIN),
        receive(chain, 9, deposit(9)),
        receive(chain, 9, {"pair": {"b": "0"}}),
        receive(chain, 9, {"pay": {"to": chain.address_of("bob")}}),
        receive(chain, 9, b'{"deposit":{"before":1,"after":"ok"}}\0'),
    ):
        assert answer(execute(chain, message, caller="token")) == "BadInput", message
    assert answer(execute(chain, receive(chain, 9), coins(stake=1), caller="token")) == "NotPayable"
    assert query(chain, HELD) == "0"
    # A token that overstates is believed only as far as its own balance goes.
    assert answer(execute(chain, receive(chain, 10), caller="token")) == "9"
    assert answer(execute(chain, receive(chain, 10), caller="token")) == "InsufficientFunds"


@pytest.mark.parametrize(
    ("fee", "credited"), [(3, "7"), (10, "InsufficientFunds"), (11, "InsufficientFunds")]
)
def test_a_pulled_token_is_credited_with_what_arrived(chain, fee, credited):
    bind(chain, f"cw20:{deployed(chain, STINGY_TOKEN, fee, name='token')}")
    gift = {"owner": chain.address_of("bob"), "recipient": chain.address_of(MAIN), "amount": "100"}
    execute(chain, {"transfer_from": gift}, to="token")
    assert answer(execute(chain, deposit(10))) == credited
    if credited == "7":
        frozen = execute(chain, {"pay": {"to": chain.address_of("bob"), "amount": "7"}})
        assert (answer(frozen), query(chain, HELD)) == ("PaymentFailed", "7")


@pytest.mark.parametrize(("calls_back", "credited"), [(False, "7"), (True, "InsufficientFunds")])
def test_a_token_that_calls_back_is_not_credited_twice(chain, calls_back, credited):
    bind(chain, deploy_token(chain, "token", [telling(chain, MAIN, receive(chain, 7))] * calls_back))
    assert answer(execute(chain, deposit(7))) == credited


def bind_overstating_and_hooked(chain, calls_back):
    """A poke makes either say that it has sent 7. `hooked` may poke the first whenever it is moved."""
    overstating = deploy_token(chain, "token", on_poke=[telling(chain, MAIN, receive(chain, 7))])
    swap = telling(chain, MAIN, receive(chain, 7, {"swap": {}}))
    bind(
        chain, overstating, deploy_token(chain, "hooked", [telling(chain, "token", {})] * calls_back, [swap])
    )


@pytest.mark.parametrize(
    ("calls_back", "failure", "held"), [(False, None, "0"), (True, "PaymentFailed", "7")]
)
def test_a_payout_that_waits_its_turn_does_not_cover_for_a_send(chain, calls_back, failure, held):
    bind_overstating_and_hooked(chain, calls_back)
    assert [answer(execute(chain, {}, to="token")) for _ in range(2)] == [None, "InsufficientFunds"]
    assert (answer(execute(chain, {}, to="hooked")), query(chain, HELD)) == (failure, held)


@pytest.mark.parametrize(("calls_back", "failure"), [(False, None), (True, "InsufficientFunds")])
def test_a_pull_that_has_arrived_does_not_cover_for_a_send(chain, calls_back, failure):
    overstating = deploy_token(chain, "token", on_poke=[telling(chain, MAIN, receive(chain, 3))])
    bind(chain, overstating, deploy_token(chain, "hooked", [telling(chain, "token", {})] * calls_back))
    assert answer(execute(chain, {"pair": {"a": "7", "b": "7"}})) == failure
    assert query(chain, HELD) == ("0" if failure else "7")


def test_a_send_is_taken_again_once_pulls_and_payouts_have_ended(chain):
    bind_overstating_and_hooked(chain, calls_back=False)
    assert answer(execute(chain, deposit(7))) == "7"
    assert answer(execute(chain, {"swap": {"amount": "7"}})) == "7"
    assert (answer(execute(chain, {}, to="token")), query(chain, HELD)) == (None, "7")


def test_not_even_the_admin_upgrades_while_a_call_waits_for_a_cw20(chain):
    """The new code would take the waiting call for one of another entry, with nothing due."""
    first = '    @entry\n    def first(self, amount: Paid[Literal["other"]]) -> None: ...\n\n'
    source = VAULT.replace("    @entry\n", first + "    @entry\n", 1)
    successor = pipeline.build(load(source), "cosmwasm", upgrade_from=built(VAULT)).artifact
    vault = chain.address_of(MAIN)
    migrate = {"migrate": {"contract_addr": vault, "new_code_id": 99, "msg": encoded({})}}
    bind(chain, deploy_token(chain, "token", [migrate], [migrate]), admin=chain.address_of("token"))
    chain.app.upload(chain.actor("alice"), 99, successor.code)
    assert answer(execute(chain, deposit(7))) == "InsufficientFunds"
    assert answer(execute(chain, {}, to="token")) is None
    assert answer(execute(chain, {"first": {"amount": "0"}})) is None


def test_a_call_that_waits_for_a_cw20_keeps_its_caller_and_its_value(chain):
    deployed(chain, STINGY_TOKEN, 0, name="token")
    chain.create_asset(CreateAsset("coin"))
    deployed(chain, VAULT, "token", "coin")
    outcome = chain.call(Call("with_tip", (5,), "bob", value=3))
    assert (outcome.returns, outcome.payments) == (5003, (Payment("bob", 3),))
    assert (run(chain, "held"), chain.read_balance(ReadBalance("token", MAIN)).returns) == (5, 5)


def test_arguments_that_could_not_wait_for_a_cw20_are_refused():
    wide = VAULT.replace("before: u8,", "before: u8, many: Array[Array[u256, Literal[64]], Literal[64]],")
    assert [each.subject for each in refusals(wide, "cosmwasm")] == ["limit.paid"]
