"""No mint, token account or program that a caller chooses gets credit for what did not arrive."""

import struct

import pytest
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

from proofforge.harnesses.protocol import MAIN, Deploy, Movement
from proofforge.harnesses.solana import tokens
from proofforge.harnesses.solana.assets import ISSUER
from tests.solana.contracts import build
from tests.solana.treasuries import AUTHORITY, SPL, TOKEN_2022, Treasury, funded_treasury, swapped

ELSEWHERE = Pubkey(b"an address that is no one's PDA.")
FEE = 108, b"\x1a\0\0\0" + struct.pack("<HQ", 250, 10**6)
"""2.5%, rounded up."""
CONFIDENTIAL = 65, b"\x1b\0" + AUTHORITY + b"\1" + bytes(32)
HARMLESS = {
    "confidential transfers": [CONFIDENTIAL],
    "a default state": [(1, b"\x1c\0\1")],
    "interest": [(52, b"\x21\0" + AUTHORITY + b"\5\0")],
    "a metadata pointer": [(64, b"\x27\0" + AUTHORITY * 2)],
    "pointers to groups": [(64, b"\x28\0" + AUTHORITY * 2), (64, b"\x29\0" + AUTHORITY * 2)],
    "a scaled amount": [(56, b"\x2b\0" + AUTHORITY + struct.pack("<d", 2))],
    "a pause": [(33, b"\x2c\0" + AUTHORITY)],
}
UNSAFE = {
    "a close authority": [(32, b"\x19\1" + AUTHORITY)],
    "no transfers": [(0, b"\x20")],
    "a permanent delegate": [(32, b"\x23" + AUTHORITY)],
    "a hook": [(64, b"\x24\0" + AUTHORITY * 2)],
    "a hook that can be set later": [(64, b"\x24\0" + AUTHORITY + bytes(32))],
    "a hook after a harmless extension": [FEE, (64, b"\x24\0" + AUTHORITY * 2)],
}
on_both = pytest.mark.parametrize("program", [SPL, TOKEN_2022], ids=["spl", "token-2022"])


def test_a_fee_is_not_credited():
    bench = funded_treasury(TOKEN_2022, [FEE])
    assert (bench.held(), bench.balance(MAIN), bench.balance("alice")) == (390, 390, 600)
    assert bench.call("take", 1).returns == 0
    assert bench.call("pay", ("bob",), 391).failure == "InsufficientFunds"
    paid = bench.call("pay", ("bob",), 390)
    assert paid.movements == (Movement("dollar", "bob", 380), Movement("dollar", MAIN, -390))


@pytest.mark.parametrize("name", HARMLESS)
def test_a_harmless_extension_is_held(name):
    bench = funded_treasury(TOKEN_2022, HARMLESS[name])
    assert (bench.call("pay", ("bob",), 150).returns, bench.balance("bob")) == (250, 150)


@pytest.mark.parametrize("name", UNSAFE)
def test_an_unsafe_extension_is_refused_when_it_is_bound(name):
    bench = Treasury()
    assert bench.bind(bench.make_mint("dollar", TOKEN_2022, UNSAFE[name])).failure == "BadInput"


@pytest.mark.parametrize("kind", [28, 33, 65])
def test_an_extension_that_is_yet_to_come_is_refused(kind):
    bench = Treasury()
    data = bench.account(bench.make_mint("dollar", TOKEN_2022, [FEE])).data
    mint = bench.forge(ELSEWHERE, data + struct.pack("<HH", kind, 0), TOKEN_2022)
    assert bench.bind(mint).failure == "BadInput"


@on_both
def test_only_a_mint_of_a_token_program_is_bound(program):
    bench = Treasury()
    real = bench.account(mint := bench.make_mint("dollar", program)).data
    impostors = [
        (real, bench.program.id),
        (bytes(82), program),
        (bench.account(bench.holding("alice")).data, program),
        (real.ljust(165, b"\0") + b"\1".ljust(190, b"\0"), program),  # as long as a multisig
    ]
    for data, owner in impostors:
        assert bench.bind(bench.forge(ELSEWHERE, data, owner)).failure == "BadInput"
    assert bench.bind(bench.key("nobody")).failure == "BadInput"
    assert bench.bind(mint).failure is None


def test_a_contract_cannot_bind_the_mint_that_it_issues():
    source = """
    class Circular(Contract):
        own = Issued(name="Own", symbol="OWN", decimals=0)
        usd: Asset

        def __init__(self, usd: Asset) -> None:
            self.usd = usd
    """
    assert (
        Treasury().chain.deploy(Deploy(build(source).artifact, ("loop",), name="loop")).failure == "BadInput"
    )


@on_both
def test_other_accounts_than_the_bound_ones_are_not_used(program):
    bench = funded_treasury(program)
    mint, junk = bench.key("dollar"), bench.make_mint("junk", program, balances=[("alice", 900), (MAIN, 0)])
    vault, source = bench.holding(MAIN), bench.holding("alice")
    bench.chain.upload(Deploy(bench.artifact, name="fake"))
    bench.call("pay", ("bob",), 100)
    twin = bench.forge(ELSEWHERE, bench.account(vault).data, program)
    tricks = [
        {mint: junk},
        {mint: junk, vault: bench.holding(MAIN, "junk"), source: bench.holding("alice", "junk")},
        {vault: twin},
        {vault: source},
        {source: bench.holding("bob")},
        {source: vault},
        {program: bench.chain.program("fake").id},
        {program: SPL if program == TOKEN_2022 else TOKEN_2022},
    ]
    take = bench.instruction("take", 50)
    for trick in tricks:
        assert bench.refuses(swapped(take, trick), "MissingAccount", "alice"), trick
    assert bench.passes(take, "alice")
    assert (bench.held(), bench.balance(MAIN), bench.balance("alice")) == (350, 350, 550)


def test_a_payment_goes_only_to_the_associated_account():
    bench = funded_treasury()
    bench.call("mint", "bob", 1)
    target = bench.holding("bob", MAIN)
    other = bench.forge(ELSEWHERE, bench.account(target).data, SPL)
    assert bench.refuses(swapped(bench.instruction("mint", "bob", 5), {target: other}), "MissingAccount")


def test_an_associated_account_that_was_given_away_is_not_paid():
    bench = funded_treasury()
    accounts = [
        AccountMeta(bench.holding("alice"), False, True),
        AccountMeta(bench.key("alice"), True, False),
    ]
    assert bench.passes(Instruction(SPL, b"\6\2\1" + bytes(bench.key("mallory")), accounts), "alice")
    assert bench.call("pay", ("alice",), 10).failure == "PaymentFailed"
    assert bench.call("take", 10).failure == "InsufficientFunds"


@on_both
def test_a_recipient_without_an_account_gets_one_at_the_caller_s_expense(program):
    bench = funded_treasury(program)
    before = bench.account(bench.key("alice")).lamports
    assert bench.call("pay", ("bob",), 30).movements[0] == Movement("dollar", "bob", 30)
    rent = bench.account(bench.holding("bob")).lamports
    assert rent == (128 + len(bench.account(bench.holding("bob")).data)) * 5_080
    assert 0 < before - bench.account(bench.key("alice")).lamports - rent < 50_000  # the attempts' fees


def test_lamports_sent_in_advance_block_neither_the_mint_nor_an_account():
    bench = Treasury()
    bench.make_mint("dollar")
    for key in (bench.chain.assets.mints[MAIN], bench.holding(MAIN), bench.holding("bob")):
        bench.forge(key, b"", Pubkey.default())
    assert bench.bind(bench.key("dollar")).failure is None
    assert (bench.call("take", 9).returns, bench.call("pay", ("bob",), 4).returns) == (9, 5)


@on_both
def test_a_frozen_account_fails_the_whole_call(program):
    bench = funded_treasury(program)
    accounts = [
        AccountMeta(bench.holding("alice"), False, True),
        AccountMeta(bench.key("dollar"), False, False),
    ]
    bench.as_issuer(Instruction(program, b"\x0a", [*accounts, AccountMeta(ISSUER.pubkey(), True, False)]))
    assert bench.call("take", 1).failure == bench.call("pay", ("bob", "alice"), 1).failure == "PaymentFailed"
    assert (bench.held(), bench.balance("bob")) == (400, 0)


@pytest.mark.parametrize(
    ("extension", "switch", "failures"),
    [(8, b"\x1e\0", (None, "PaymentFailed")), (11, b"\x22\0", ("PaymentFailed", None))],
    ids=["memos", "a CPI guard"],
)
def test_a_holder_s_own_extension_fails_the_whole_call(extension, switch, failures):
    bench = funded_treasury(TOKEN_2022)
    holding = AccountMeta(bench.holding("alice"), False, True)
    holder = AccountMeta(bench.key("alice"), True, True)
    room = [holding, holder, AccountMeta(Pubkey.default(), False, False), holder]
    assert bench.passes(Instruction(TOKEN_2022, b"\x1d" + struct.pack("<H", extension), room), "alice")
    assert bench.passes(Instruction(TOKEN_2022, switch, [holding, holder]), "alice")
    assert (bench.call("take", 7).failure, bench.call("pay", ("alice",), 5).failure) == failures
    assert bench.held() == bench.balance(MAIN)


def test_only_the_contract_mints_its_token():
    bench = funded_treasury()
    bench.call("mint", "alice", 1)
    mint, holding = bench.chain.assets.mints[MAIN], bench.holding("alice", MAIN)
    for thief in ("alice", "deployer"):
        assert not bench.passes(tokens.mint_to(mint, holding, bench.key(thief), 1, SPL), thief)
    assert bench.balance("alice", MAIN) == 1


def test_a_calling_contract_can_have_tokens_sent_but_cannot_pay():
    source = """
    class Bank(Interface):
        @entry
        def take(self, amount: u128) -> u128: ...
        @entry
        def mint(self, to: Address, amount: u128) -> None: ...

    class Agent(Contract):
        @entry
        def spend(self, bank: Address, amount: u128) -> u128:
            return Bank(bank).take(amount)

        @entry
        def order(self, bank: Address, to: Address) -> None:
            Bank(bank).mint(to, 7)
    """
    bench = funded_treasury()
    bench.chain.deploy(Deploy(build(source).artifact, name="agent"))
    agent = bench.chain.program("agent")
    bench.call("pay", ("agent",), 50)

    def through(method, *args):
        return bench.chain.invoke(agent, agent.interface.method(method), args, "alice")

    assert through("spend", MAIN, 5).failure == "InsufficientFunds"
    assert through("order", MAIN, "carol").movements == (Movement(MAIN, "carol", 7),)
