"""Hand-written Move calls a package, as an object of its own and never as the user."""

import hashlib
from pathlib import Path
from string import Template

import pytest

from proofforge.harnesses.move.accounts import seed_of
from proofforge.harnesses.move.aptos.vm import FunctionId
from proofforge.harnesses.move.packages import PackageRefused, sources_of
from proofforge.harnesses.move.sui.stage import object_id
from proofforge.harnesses.protocol import MAIN, Clock
from proofforge.harnesses.wire import bcs
from tests.move.kit import APTOS, SUI, build, executor, on_both

BANK = """
class Paid(Event):
    who: Address

class Receipt(Struct):
    who: Address
    total: u128

class Bank(Contract):
    held: Map[Address, u128]

    @entry
    def pay(self, amount: u128) -> Receipt:
        assert amount != 13, "Unlucky"
        self.held[caller()] += amount
        emit(Paid(caller()))
        return Receipt(caller(), self.held[caller()])

    @view
    def held_by(self, who: Address) -> u128:
        return self.held[who]
"""
UNLUCKY = 100
SAVER, ALICE = (0xCAFE).to_bytes(32), (0xA11CE).to_bytes(32)


def with_caller(target, text):
    return {**sources_of(build(BANK, target)), "sources/saver.move": text}


def saver(chain):
    text = (Path(__file__).with_name("callers") / f"{chain}.move").read_text(encoding="utf-8")
    return Template(text).substitute(digest=seed_of(MAIN).hex(), state=object_id(MAIN).hex())


def test_on_aptos_the_caller_is_the_calling_package_s_object():
    aptos, bank = executor(APTOS), seed_of(MAIN)
    vm, storage = aptos.vm, dict(aptos.genesis)
    modules = aptos.compiler.compile(with_caller(APTOS, saver("aptos")), "bank", bank)
    for address in (bank, SAVER):
        own = [module for module in modules if (b"saver" in module) == (address == SAVER)]
        assert vm.publish(storage, Clock(), address, own).error is None

    def save(*numbers):
        args = [bcs.integer(number, 128) for number in numbers]
        return vm.transact(storage, Clock(), ALICE, FunctionId(SAVER, "saver", "save"), args)

    assert save(5, 5).error is None
    # Aptos's rule for the address of a named object.
    identity = hashlib.sha3_256(SAVER + b"saver" + b"\xfe").digest()
    [(event, fields)] = save(7, 12).events
    assert (event.endswith("::bank::Paid"), int(fields["who"], 16)) == (True, int.from_bytes(identity))
    assert save(13, 25).abort() == ("bank", UNLUCKY)
    held_by = FunctionId(bank, "bank", "held_by")
    assert [vm.view(storage, Clock(), held_by, [who]).result for who in (identity, ALICE)] == ["12", "0"]


def test_on_sui_the_caller_is_the_calling_package_s_object():
    verdicts = executor(SUI).toolchain.test(with_caller(SUI, saver("sui")), "bank")
    assert verdicts["adds_up"] is None
    assert (verdicts["is_refused"].module, verdicts["is_refused"].code) == ("bank", UNLUCKY)


@pytest.mark.parametrize(
    ("target", "call", "said"),
    [
        (APTOS, "f(user: &signer) { bank::pay(user, 1) }", "private"),
        (APTOS, "f() { bank::run_pay(1, @0xa11ce); }", "private"),
        (APTOS, "f(user: &signer) { bank::call_pay(user, 1); }", "ExtendRef"),
        (SUI, "f(state: &mut bank::State, ctx: &TxContext) { bank::pay(state, 1, ctx) }", "internal"),
        (SUI, "f(state: &mut bank::State) { bank::run_pay(state, 1, @0xa11ce); }", "internal"),
        (
            SUI,
            "f(state: &mut bank::State, seen: &UID, clock: &sui::clock::Clock) "
            "{ bank::call_pay(state, seen, 1, clock); }",
            "&mut",
        ),
    ],
)
def test_no_package_can_call_as_the_user_or_as_an_object_that_it_only_sees(target, call, said):
    sources = with_caller(target, f"module bank::other {{ use bank::bank; public fun {call} }}")
    with pytest.raises(PackageRefused, match=said):
        if target == APTOS:
            executor(APTOS).compiler.compile(sources, "bank", SAVER)
        else:
            executor(SUI).toolchain.bytecode(sources, "bank")


@on_both
def test_a_public_signature_does_not_depend_on_the_body(target):
    def signature(body):
        source = f"class A(Contract):\n    at: u64\n    @entry\n    def go(self) -> None:\n        {body}"
        params = build(source, target).code.decode().partition("fun call_go(")[2].partition(")")[0]
        return [param.partition(":")[2].strip() for param in params.split(",")]

    assert signature("pass") == signature("self.at = block_time() if caller() == Address() else 0")


@on_both
def test_the_contract_s_own_names_come_first(target):
    source = BANK + "\n    @view\n    def call_pay(self) -> None:\n        pass\n"
    details = build(source, target).details
    assert details["functions"]["call_pay"]["name"] == "call_pay"
    assert details["functions"]["pay"]["publicName"] == "call_pay_"
    assert details["getters"] == {"Receipt": ["receipt_who", "receipt_total"]}
