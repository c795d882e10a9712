"""What `proofforge.solana` refuses. The corpus runs what it accepts."""

import hashlib

import pytest
from solders.pubkey import Pubkey

from proofforge.compiler.reference.world import Message, World
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call
from tests.snippets import load
from tests.solana.contracts import refusals, started

TEMPLATE = """
class C(Contract):
    @{role}
    def run(self, a: {kind}, long: Bytes[Literal[33]]) -> None:
        {line}
"""
STATE_TAG_START = hashlib.sha256(b"account:ContractState").digest()[:1]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('b = solana.address("0OIl")', "not a public key"),
        ("b = solana.pda(a)", "must name the kind"),
        ('b = solana.pda("vault", 7)', "has no width"),
        ('b = solana.pda("vault", long)', "cannot be a seed"),
        ('c: u8 | None = u8(1) if a == caller() else None; b = solana.pda("vault", c)', "cannot be a seed"),
        (f"b = solana.pda({STATE_TAG_START!r}, a)", "the contract's own storage"),
        ("b = solana.read(a, 0, bool)", "cannot be read"),
        ("b = solana.writable(a)", "belongs in the list"),
        ("solana.invoke(a, [a])", "how the account is passed"),
        ("solana.invoke(a, a)", "must be listed"),
        ("solana.invoke(a, [], 3)", "has no width"),
    ],
)
def test_a_misuse_is_refused_on_its_line(line, cause):
    [refusal] = refusals(TEMPLATE.format(role="entry", kind="Address", line=line))
    assert cause in refusal.message
    assert refusal.span.column > 8


@pytest.mark.parametrize(
    ("kind", "line"),
    [("solana.Signer", "pass"), ("solana.Writable", "pass"), ("Address", "solana.invoke(a, [])")],
)
def test_a_view_cannot_sign_write_or_invoke(kind, line):
    source = TEMPLATE.format(role="view", kind=kind, line=f"{line}; return 0").replace("None", "u64")
    assert all(refusal.code.startswith("PF04") for refusal in refusals(source))


def test_invoke_refuses_the_contracts_own_program_and_an_account_that_is_no_program():
    chain = started(TEMPLATE.format(role="entry", kind="Address", line="solana.invoke(a, [])"))
    own = str(chain.program(MAIN).id)
    assert [chain.call(Call("run", (program, b""))).failure for program in (own, "bob")] == [
        "Reentered",
        "PeerFailed",
    ]


TYPED = """
class C(Contract):
    @entry
    def listed(self, to: solana.Writable, halves: List[i32, Literal[4]]) -> None:
        system = solana.address(solana.SYSTEM_PROGRAM)
        solana.invoke(system, [solana.writable_signer(caller()), solana.writable(to)], halves)

    @entry
    def optional(self, to: solana.Writable, a: u64 | None, b: i16 | None) -> None:
        system = solana.address(solana.SYSTEM_PROGRAM)
        solana.invoke(system, [solana.writable_signer(caller()), solana.writable(to)], u32(2), a, b, u32(0))

    @entry
    def create(self, tick: i32) -> Address:
        system = solana.address(solana.SYSTEM_PROGRAM)
        solana.invoke(
            system,
            [solana.writable_signer(caller()), solana.writable_signer(solana.pda("tick", tick))],
            u32(0),
            solana.rent_exempt_minimum(0),
            u64(0),
            system,
        )
        return solana.pda("tick", tick)

    @entry
    def decimals(self) -> i16:
        system, token = solana.address(solana.SYSTEM_PROGRAM), solana.address(solana.TOKEN_PROGRAM)
        solana.invoke(
            system,
            [solana.writable_signer(caller()), solana.writable_signer(solana.pda("mint"))],
            u32(0),
            solana.rent_exempt_minimum(82),
            u64(82),
            token,
        )
        freezer: Address | None = None
        solana.invoke(token, [solana.writable(solana.pda("mint"))], u8(20), i8(-2), caller(), freezer)
        return solana.read(solana.pda("mint"), 43, i16)
"""


def test_signed_numbers_lists_and_optional_values_are_borsh_on_the_chain_and_in_the_reference():
    chain, world, message = started(TYPED), World(), Message(DEPLOYER, 0, 0)
    world.deploy(MAIN, load(TYPED), (), message)
    tick = Pubkey.find_program_address([b"tick", b"\xfe\xff\xff\xff"], chain.program(MAIN).id)[0]
    # The System program's Transfer is a u32 of 2, which a list's length is too, and then a u64.
    for method, args, returns, paid in (
        ("listed", ("bob", (-2, 0)), None, 0xFFFF_FFFE),
        ("optional", ("bob", (), (-2,)), None, 0xFFFE_0100),
        ("create", (-2,), str(tick), 0),
        ("decimals", (), -512, 0),
    ):
        actual, modelled = chain.call(Call(method, args)), world.call(MAIN, method, args, message)
        assert (actual.failure, actual.returns) == (modelled.failure, modelled.returns) == (None, returns)
        assert (
            sum(each.amount for each in actual.payments) == sum(each[1] for each in modelled.payments) == paid
        )


SEEDS = """
class C(Contract):
    @view
    def same(self, a: String[Literal[8]], b: String[Literal[8]], n: u8, who: Address) -> bool:
        return solana.pda({}) == solana.pda({})
"""


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('"pair", a, b', '"other"'),
        ('"vault", a', '"vaults", a'),
        ('"vault", n, who', '"vault2", who'),
        ('"vault", a', '"vault", n, n'),
    ],
)
def test_seeds_that_could_be_taken_for_others_are_refused(one, other):
    assert [refusal.subject for refusal in refusals(SEEDS.format(one, other))] == ["limit.names"]


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ('"vault", who', '"vaults", who'),
        ('"vault", a, who', '"vault", "b", who'),
        ('"north", a', '"south", n, a'),
    ],
)
def test_seeds_that_cannot_be_taken_for_others_are_built(one, other):
    assert started(SEEDS.format(one, other)).call(Call("same", ("a", "b", 1, "alice"))).returns is False


@pytest.mark.parametrize(("size", "subjects"), [(30, []), (31, ["limit.names"])])
def test_seeds_that_could_spell_a_long_keys_hash_are_refused(size, subjects):
    source = f"""
    class C(Contract):
        rows: Map[Bytes[Literal[600]], u64]

        @view
        def where(self, key: Bytes[Literal[600]], rest: Bytes[Literal[{size}]]) -> Address:
            assert self.rows[key] == 0
            return solana.pda("z", rest)
    """
    if subjects:
        assert [refusal.subject for refusal in refusals(source)] == subjects
    else:
        assert started(source).call(Call("where", (b"", b""))).failure is None
