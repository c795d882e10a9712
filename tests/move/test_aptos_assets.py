"""Aptos's fungible assets at their worst: hooks, frozen stores, and addresses that are no token.

They run on the stand-in framework, with the VM's own dispatch to hooks. The token is tokens/hostile.move.
"""

import hashlib
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from proofforge.compiler.build import pipeline
from proofforge.harnesses.move.accounts import seed_of
from proofforge.harnesses.move.aptos.port_values import from_hex, type_tag
from proofforge.harnesses.move.aptos.signatures import complaints
from proofforge.harnesses.move.aptos.tokens import named_object
from proofforge.harnesses.move.aptos.vm import FRAMEWORK_ADDRESS, FunctionId
from proofforge.harnesses.move.packages import sources_of
from proofforge.harnesses.move.source.parser import parse_type
from proofforge.harnesses.protocol import (
    MAIN,
    Call,
    Clock,
    CreateAsset,
    Deploy,
    Movement,
    ReadBalance,
    Unavailable,
)
from proofforge.harnesses.wire import bcs
from proofforge.testkit.gate.corpus import BUILT_IN_CORPUS
from tests.move.kit import APTOS, build, executor

BURNS_A_TENTH, BURNS_ALL, CHARGES_ON_TOP, ADDS_A_BONUS, ABORTS, CALLS_BACK, ROBS_THE_RECIPIENT = range(1, 8)
ISSUER, PACKAGE = seed_of("issuer"), seed_of(MAIN)
TOKEN, CUSTODY = named_object(ISSUER, "token"), named_object(PACKAGE, "custody")
ADDRESSES = {
    "coin": TOKEN,
    "storeless": named_object(ISSUER, "storeless"),
    "customer": named_object(ISSUER, "customer"),
    "custody": CUSTODY,
    "own token": named_object(PACKAGE, "token"),
}


@cache
def treasury():
    return pipeline.build(pipeline.load_contract(BUILT_IN_CORPUS / "asset_rules/treasury.py"), APTOS).artifact


class Market:
    """The treasury, published and waiting for its token. Alice has 1,000 of the hostile one."""

    def __init__(self, artifact):
        self.aptos = executor(APTOS)
        self.chain = self.aptos.start()
        assert self.chain.publish(Deploy(artifact)).fault is None
        for name, address in ADDRESSES.items():
            self.chain._accounts.bind(name, address)
        source = {"sources/hostile.move": (Path(__file__).parent / "tokens/hostile.move").read_text()}
        built = self.aptos.compiler.compile_port(
            source, sources_of(treasury()), {"hostile": ISSUER, "treasury": PACKAGE}
        )
        modules = [built["hostile"], built["customer"]]
        assert self.aptos.vm.publish(self.chain._storage, Clock(), ISSUER, modules).error is None
        self.issuer("give", seed_of("alice"), bcs.integer(1000))

    def transact(self, sender, function, *args):
        return self.aptos.vm.transact(self.chain._storage, Clock(), seed_of(sender), function, args)

    def issuer(self, name, *args):
        assert self.transact("issuer", FunctionId(ISSUER, "hostile", name), *args).error is None

    def behave(self, mode):
        self.issuer("behave", bytes([mode]))

    def bind(self, token):
        abi = self.chain.contracts[MAIN]
        init = abi.interface.init
        return self.chain.send(abi, init, abi.arguments(init, (0, token)), "deployer", Clock())

    def call(self, method, *args):
        return self.chain.call(Call(method, args, "alice"))

    def books(self):
        """What the treasury counts, and what the token says that it has."""
        return self.call("counts").returns[0], self.chain.read_balance(ReadBalance("coin", MAIN)).returns


def funded(artifact):
    market = Market(artifact)
    assert market.bind("coin").failure is None
    assert market.call("take", 100).returns == 100
    return market


@pytest.fixture
def market():
    return funded(treasury())


@pytest.mark.parametrize(
    ("mode", "credited", "arrived"),
    [(BURNS_A_TENTH, 180, 180), (BURNS_ALL, 0, 0), (ADDS_A_BONUS, 200, 205), (CHARGES_ON_TOP, 200, 200)],
)
def test_only_what_arrived_is_credited_and_never_more_than_was_offered(market, mode, credited, arrived):
    market.behave(mode)
    assert market.call("take", 200).returns == credited
    assert market.books() == (100 + credited, 100 + arrived)


def test_a_payment_that_leaves_the_contract_poorer_fails(market):
    market.behave(ROBS_THE_RECIPIENT)
    assert market.call("take", 200).failure == "InsufficientFunds"


def test_a_fee_on_a_send_is_the_recipient_s_loss_and_never_the_other_holders(market):
    market.behave(BURNS_A_TENTH)
    assert market.call("pay", ("bob",), 50).movements == (
        Movement("coin", "bob", 45),
        Movement("coin", MAIN, -50),
    )
    market.behave(CHARGES_ON_TOP)
    assert market.call("pay", ("bob",), 10).failure == "PaymentFailed"
    assert market.books() == (50, 50)


@pytest.mark.parametrize(
    ("mode", "said"), [(ABORTS, "hostile, code=13"), (CALLS_BACK, "RUNTIME_DISPATCH_ERROR")]
)
def test_a_hook_that_aborts_or_calls_back_undoes_the_call(market, mode, said):
    market.behave(mode)
    assert said in market.call("take", 200).fault
    assert said in market.call("pay", ("bob",), 50).fault
    assert market.books() == (100, 100)


def test_no_hook_runs_before_the_body_has_ended(market):
    market.behave(ABORTS)
    assert market.call("pay", ("bob", "carol"), 60).failure == "InsufficientFunds"


@pytest.mark.parametrize(
    ("frozen", "taking", "paying"),
    [
        (seed_of("alice"), "InsufficientFunds", None),
        (CUSTODY, "InsufficientFunds", "PaymentFailed"),
        (seed_of("bob"), None, "PaymentFailed"),
    ],
    ids=["payer", "contract", "recipient"],
)
def test_a_frozen_store_fails_the_call_by_name(market, frozen, taking, paying):
    market.issuer("freeze_store", frozen)
    outcomes = market.call("take", 1), market.call("pay", ("bob",), 1)
    assert [(each.failure, each.fault) for each in outcomes] == [(taking, None), (paying, None)]


def test_what_the_issuer_has_seized_cannot_be_sent(market):
    market.issuer("seize", CUSTODY, bcs.integer(60))
    assert market.call("pay", ("bob",), 41).failure == "PaymentFailed"
    assert market.call("pay", ("bob",), 40).returns == 60


@pytest.mark.parametrize("token", ["alice", "", MAIN, "custody", "storeless", "own token"])
def test_what_is_not_another_s_token_with_primary_stores_is_not_bound(token):
    assert Market(treasury()).bind(token).failure == "BadInput"


def test_a_package_pays_from_its_own_object_and_not_from_its_user(market):
    pay = FunctionId(ISSUER, "customer", "pay")
    assert market.transact("alice", pay, bcs.integer(7, 128)).abort() == ("treasury_runtime", 11)
    market.issuer("give", ADDRESSES["customer"], bcs.integer(7))
    assert market.transact("alice", pay, bcs.integer(7, 128)).error is None
    assert market.books() == (107, 107)


def test_the_deployer_cannot_withdraw_through_owning_the_package():
    def theft(artifact):
        market = funded(artifact)
        market.issuer("give", seed_of("deployer"), bcs.integer(0))
        store = type_tag(parse_type("0x1::fungible_asset::FungibleStore", {}), from_hex)
        transfer = FunctionId(FRAMEWORK_ADDRESS, "dispatchable_fungible_asset", "transfer", (store,))
        stores = (
            hashlib.sha3_256(owner + TOKEN + b"\xfc").digest() for owner in (CUSTODY, seed_of("deployer"))
        )
        return market.transact("deployer", transfer, *stores, bcs.integer(100)).abort()

    not_the_store_s_owner = ("fungible_asset", 0x50008)
    assert theft(treasury()) == not_the_store_s_owner
    runtime = "sources/treasury_runtime.move"
    still_owned = treasury().files[runtime].replace(b"object::transfer(", b"// ")
    assert theft(replace(treasury(), files={**treasury().files, runtime: still_owned})) is None


def test_the_issued_token_has_the_source_s_metadata(market):
    metadata = type_tag(parse_type("0x1::fungible_asset::Metadata", {}), from_hex)
    views = (
        FunctionId(FRAMEWORK_ADDRESS, "fungible_asset", name, (metadata,))
        for name in ("name", "symbol", "decimals", "maximum")
    )
    told = [
        market.aptos.vm.view(market.chain._storage, Clock(), view, [ADDRESSES["own token"]]).result
        for view in views
    ]
    assert told == ['Café "token"', "OWN", 0, "1000"]


CLASHING = """
class FungibleAsset(Contract):
    custody: u128
    issuer: Asset
    own = Issued(name="Own", symbol="OWN", decimals=0)

    def __init__(self, issuer: Asset) -> None:
        self.issuer = issuer

    @entry
    def deliver(self, payer: Paid[Literal["issuer"]]) -> u128:
        self.custody += payer
        if payer == 1:
            self.issuer.send(caller(), 1)
            return 0
        self.own.mint(caller(), payer)
        return self.custody
"""


def test_the_source_may_use_the_runtime_s_names_and_return_early():
    steps = [CreateAsset("usd", (("deployer", 9),)), Deploy(build(CLASHING, APTOS), ("usd",))]
    *_, returned, kept = executor(APTOS).run([*steps, Call("deliver", (1,)), Call("deliver", (5,))])
    assert (returned.returns, returned.movements, kept.returns) == (0, (), 6)


def test_it_compiles_against_the_real_signatures():
    executor(APTOS)
    try:
        assert list(complaints([treasury()])) == [None]
    except Unavailable as missing:
        pytest.skip(str(missing))
