"""Ordinary Aptos packages as ports, on the Aptos-derived VM with the stand-in framework."""

import shutil
import tomllib
from pathlib import Path

import pytest

from tests.ports.tokens import aptos as gold

PACKAGES = Path(__file__).parent / "contracts" / "aptos"
APTOS = ("-t", "aptos", "--executor", "aptos-vm")

SAVINGS = """
contract = "savings.py"

[deploy]
caller = "alice"
args = { percent = 3 }

[port.aptos]
artifact = "savings"
addresses = { admin = "$deployer" }
type_args = { Currency = "savings::pool::Dollar" }
objects = { pool = "savings::pool::Pool<savings::pool::Dollar>" }

[port.aptos.errors]
NotAdmin = "ENOT_ADMIN"
Insufficient = "EINSUFFICIENT_SAVINGS"
Zero = "EZERO_AMOUNT"
TooHigh = "ERATE_TOO_HIGH"
"""
SAVING = """
[[step]]
call = "deposit"
caller = "bob"
args = [500]

[[step]]
call = "withdraw"
caller = "bob"
args = [200]
events = [{ Withdrawn = { saver = "bob", paid = 194, fee = 6 } }]

[[step]]
call = "savings_of"
args = ["bob"]
returns = 300

[[step]]
call = "set_rate"
caller = "bob"
args = [1]
fails = "NotAdmin"

[[step]]
call = "set_rate"
caller = "alice"
args = [101]
fails = "TooHigh"
"""
TOKEN = 'contract = "@fungible"\ndeploy = { caller = "alice", args = [1000] }\n'
PAYING = """
[[step]]
call = "transfer"
caller = "alice"
args = ["bob", 300]

[[step]]
call = "transfer"
caller = "bob"
args = ["carol", 301]
fails = "Insufficient"

[[step]]
call = "balance_of"
args = ["alice"]
returns = 700

[[step]]
call = "total_supply"
returns = 1000
"""


@pytest.fixture
def project(tmp_path, monkeypatch, tool):
    tool("aptos-vm")
    folder = shutil.copytree(PACKAGES, tmp_path / "my ports é")
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def fuzz(cli):
    def run(text, examples):
        Path("case.scenario.toml").write_text(text)
        return cli("fuzz", "case.scenario.toml", "--seed", 1, "--examples", examples, "-t", "aptos")

    return run


def package(body, name="box", manifest=""):
    """Writes a package of one module, and gives its port's table."""
    Path(name, "sources").mkdir(parents=True)
    Path(name, "Move.toml").write_text(f'[package]\nname = "Box"\n[addresses]\n{name} = "_"\n{manifest}')
    Path(name, "sources/box.move").write_text(f"module {name}::box {{\n{body}\n}}")
    return f'[port.aptos]\nartifact = "{name}"\n'


def steps(*rows):
    return f"step = [{', '.join(f'{{ {row} }}' for row in rows)}]\n"


def test_a_package_agrees_with_its_model(play, fuzz):
    answer = play(SAVINGS + SAVING, *APTOS, "--json")
    assert [(run["status"], run["ports"][0]["format"]) for run in answer.runs] == [
        ("passed", "Move package, on a stand-in framework")
    ], answer.out
    answer = fuzz(SAVINGS, 10)
    assert (answer.status, ": 10 compared" in answer.out) == (0, True), answer.out


def test_a_fee_that_a_dependency_rounds_down_is_found(play, fuzz):
    source = Path("fees/sources/rate.move")
    right = "math64::ceil_div(amount * (self.percent as u64), PERCENT)"
    source.write_text(
        source.read_text().replace(right, "math64::mul_div(amount, self.percent as u64, PERCENT)")
    )
    assert play(SAVINGS + SAVING, *APTOS).status == 0  # the written steps divide evenly
    assert fuzz(SAVINGS, 20).status == 1
    [finding] = Path("findings").glob("*.toml")
    assert [step["call"] for step in tomllib.loads(finding.read_text())["step"]] == ["deposit", "withdraw"]


def test_a_fungible_asset_is_held_against_the_model(project, tool, play, fuzz):
    table = gold.port(project, tool)
    answer = play(TOKEN + table + PAYING, *APTOS)
    assert answer.status == 0, answer.out
    assert "Withdraw and a Deposit" in answer.out
    answer = fuzz(TOKEN + table, 10)
    assert answer.status == 0, answer.out
    assert fuzz(TOKEN + gold.port(project, tool, faulty=True), 10).status == 1


ISSUING = """
from proofforge import Contract, Issued, caller, u128

class Minted(Contract):
    own = Issued(name="Minted", symbol="MINT", decimals=6)

    def __init__(self, supply: u128) -> None:
        self.own.mint(caller(), supply)
"""


def test_an_issued_token_is_held_against_the_model(project, cli, play, fuzz):
    Path("minted.py").write_text(ISSUING)
    assert cli("build", "minted.py", "-taptos", "-o", "out").status == 0
    # Without its manifest it is a package like anyone's.
    Path("out/Minted/move-aptos/proof-forge-artifact.json").unlink()
    table = '[port.aptos]\nartifact = "out/Minted/move-aptos"\nstandard = "aptos-fa"\npublish = "object"\n'
    answer = play(TOKEN + table + PAYING, *APTOS)
    assert answer.status == 0, answer.out + answer.err
    answer = fuzz(TOKEN + table, 5)
    assert answer.status == 0, answer.out + answer.err


HOOK = """
    public fun withdraw<T: key>(
        store: object::Object<T>, amount: u64, transfer_ref: &fungible_asset::TransferRef
    ): fungible_asset::FungibleAsset {
        assert!(amount != 13, 13);
        fungible_asset::withdraw_with_ref(transfer_ref, store, amount)
    }

    fun init_module"""
REGISTERS = """
        let hook = aptos_framework::function_info::new_function_info(
            publisher, utf8(b"gold"), utf8(b"withdraw")
        );
        aptos_framework::dispatchable_fungible_asset::register_dispatch_functions(
            constructor_ref, option::some(hook), option::none(), option::none()
        );
        let mint_ref"""


def test_a_wallets_transfer_goes_through_the_assets_hook(project, tool, play):
    table, source = gold.port(project, tool), Path("gold/sources/gold.move")
    source.write_text(source.read_text().replace("fun init_module", HOOK).replace("let mint_ref", REGISTERS))
    answer = play(TOKEN + table + PAYING, *APTOS)
    assert answer.status == 0, answer.out
    answer = play(TOKEN + table + PAYING.replace("300", "13"), *APTOS)
    assert (answer.status, "gold::13" in answer.out) == (1, True), answer.out


TYPES = """
use std::fixed_point32::FixedPoint32;
use std::option::{Self, Option};
use std::string::String;
use aptos_std::fixed_point64::FixedPoint64;
use aptos_framework::object::{Self, Object, ObjectCore};

const EONE: u64 = 1;
const EWHOLE: u64 = 0x50009;

struct Row<T> has drop { tag: T, bytes: vector<u8> }
struct Empty has drop {}
struct Mark has key {}
#[event] struct Born has drop, store { object: Object<ObjectCore> }

fun init_module(_publisher: &signer) {
    aptos_framework::event::emit(Born { object: object::address_to_object(@box) })
}

#[view] public fun echo(a: u256, b: vector<vector<u16>>, c: Option<String>, d: vector<u8>):
    (u256, vector<vector<u16>>, Option<String>, Row<Empty>) { (a, b, c, Row { tag: Empty {}, bytes: d }) }
#[view] public fun fractions(a: FixedPoint32, b: FixedPoint64): (FixedPoint32, FixedPoint64) { (a, b) }
#[view] public fun owner(of: Object<ObjectCore>): address { object::owner(of) }
#[view] public fun name<T>(): String { aptos_std::type_info::type_name<T>() }
#[view] public fun divide(a: u8, b: u8): u8 { a / b }
#[view] public fun first(items: vector<bool>): bool { items[0] }
#[view] public fun nothing(): u8 { option::destroy_some(option::none()) }
entry fun fail(code: u64) { abort code }
spec fail { ensures exists<0x1::coin::CoinStore<u8>>(@0x1); }
entry fun mark(account: signer) { move_to(&account, Mark {}) }
entry fun unmark(at: address) acquires Mark { let Mark {} = move_from<Mark>(at); }
"""


def test_types_and_failures_without_a_model(play):
    table = package(TYPES) + 'publish = "object"\nmethods.name = "name<vector<std::string::String>>"\n'
    deploy = 'deploy = { caller = "alice", events = [{ Born = { object = "self" } }] }\n'
    big, raw = f'"{2**256 - 1}"', f'[1, "{2**128 - 1}"]'
    row = '{ tag = { dummy_field = false }, bytes = "0x00ff" }'
    scenario = steps(
        f'call = "echo", args = [{big}, [[], [258]], "é", "0x00ff"], '
        f'returns = [{big}, [[], [258]], "é", {row}]',
        f'call = "fractions", args = {raw}, returns = {raw}',
        'call = "owner", args = ["self"], returns = "alice"',
        'call = "owner", args = ["bob"], fails = "EOBJECT_DOES_NOT_EXIST"',
        'call = "name", returns = "vector<0x1::string::String>"',
        'call = "divide", args = [1, 0], fails = "ArithmeticError"',
        'call = "first", args = [[]], fails = "VectorError"',
        'call = "nothing", fails = "EOPTION_NOT_SET"',
        'call = "fail", args = [1], fails = "EONE"',
        'call = "fail", args = [0x60001], fails = "EONE"',
        'call = "fail", args = [0x50009], fails = "EWHOLE"',
        'call = "unmark", args = ["bob"], fails = "MissingResource"',
        'call = "mark", caller = "bob"',
        'call = "mark", caller = "bob", fails = "ResourceExists"',
    )
    answer = play(deploy + scenario + table, *APTOS)
    assert answer.status == 0, answer.out + answer.err
    answer = play(steps('call = "fail", args = [0x60002]') + table, *APTOS)
    assert (answer.status, "box::not_found(2)" in answer.out) == (1, True), answer.out


TIPS = """
use aptos_framework::aptos_coin::AptosCoin;
use aptos_framework::aptos_account;
use aptos_framework::coin;
use aptos_framework::object;

fun init_module(publisher: &signer) { object::create_named_object(publisher, b"jar"); }

#[view] public fun jar(): address { object::create_object_address(&@box, b"jar") }
#[view] public fun held(by: address): u64 { coin::balance<AptosCoin>(by) }
entry fun tip(from: &signer, jar: address, amount: u64) { aptos_account::transfer(from, jar, amount) }
"""


def test_apt_from_the_faucet_and_an_object_from_a_view(play):
    table = """
objects = { jar = "jar" }
ignore_events = ["fungible_asset::Withdraw", "fungible_asset::Deposit"]
setup = [{ call = "0x1::aptos_coin::faucet", each = "actor", args = ["$actor", 50] }]
"""
    scenario = steps(
        'call = "tip", caller = "bob", args = [20]',
        'call = "tip", caller = "bob", args = [31], fails = "EINSUFFICIENT_BALANCE"',
        'call = "held", args = ["bob"], returns = 30',
        'call = "jar", returns = "jar"',
    )
    answer = play(scenario + package(TIPS) + table, *APTOS)
    assert answer.status == 0, answer.out + answer.err


@pytest.mark.parametrize(
    ("body", "keys", "said"),
    [
        (
            "use aptos_framework::randomness; use aptos_token_objects::token::Token;"
            "entry fun f() { randomness::u8_integer(); std::vector::trim(); 0x1::account::create_signer() }",
            "",
            "lacks: 0x1::account::create_signer, 0x1::randomness::u8_integer, 0x1::vector::trim, "
            "0x4::token::Token",
        ),
        ("public fun f() {}", 'methods.g = "f"', "`f` is neither an `entry` nor a `#[view]`"),
        ("entry fun f(a: &signer, b: &signer) {}", 'methods.g = "f"', "takes several signers"),
        (
            "entry fun f<Coin>() {}",
            'methods.g = "f"',
            "the type parameter `Coin`: give it a type in `type_args`",
        ),
        ("entry fun f<T>() {}", 'methods.g = "f<u8, u8>"', "takes 1 type arguments"),
        ("entry fun f<T>() {}", 'type_args.T = "box::box::Nope"', "declares `box::box::Nope`"),
        ("enum E { A } #[view] fun f(): E { E::A }", 'methods.g = "f"', "the enum box::box::E as a result"),
        ("#[view] fun f(): u8 { 1 }", "methods.f.unwrap = true", "gives no `Option` to unwrap"),
        (
            "#[view] fun f(): u8 { 1 }",
            'objects.o = "f"',
            "is not a view that takes nothing and gives an address",
        ),
        ("entry fun f() {}", 'addresses.bax = "bob"', "has no address `bax`"),
        ("entry fun f() {}", 'addresses.box = "bob"', "`box` is where the package is published"),
    ],
)
def test_what_cannot_run_is_refused_with_its_cause(play, body, keys, said):
    answer = play(package(body) + keys, *APTOS)
    assert (answer.status, said in " ".join(answer.err.split())) == (2, True), answer.err


def test_an_open_address_must_be_named(play):
    answer = play(SAVINGS.replace('addresses = { admin = "$deployer" }', ""), *APTOS)
    assert (answer.status, "leaves the address `admin` open" in answer.err) == (2, True)


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("public fun f() {}", "neither entry nor #[view]"),
        ("entry fun f<T>() {}", "T, with no type in type_args"),
        ("entry fun initialize<T>() {} entry fun f() {}", "T, with no type in type_args"),
    ],
)
def test_a_step_that_cannot_be_sent_is_refused_with_its_cause(play, body, said):
    answer = play(steps('call = "f"') + package(body), *APTOS)
    assert (answer.status, said in " ".join(answer.err.split())) == (2, True), answer.err


def test_an_object_stands_for_self_beside_a_peer_that_we_built(play):
    peer = '[[peer]]\nname = "other"\ncontract = "savings.py"\nargs = [1]\n'
    scenario = steps('call = "jar", returns = "self"', 'call = "collected", to = "other", returns = 0')
    answer = play(scenario + package(TIPS) + 'objects = { self = "jar" }\n' + peer, *APTOS)
    assert answer.status == 0, answer.out + answer.err
