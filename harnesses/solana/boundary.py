"""Raw Solana transactions that a contract must refuse, or must survive. The gate runs them."""

from collections.abc import Iterator

from solders.account import Account
from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey
from solders.system_program import ID as SYSTEM_PROGRAM

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import failures
from proofforge.compiler.contract.solana_keys import STATE_SEED, derive
from proofforge.harnesses.protocol import DEPLOYER, Call, Deploy
from proofforge.harnesses.solana.loader import UPGRADEABLE_LOADER
from proofforge.harnesses.solana.workbench import Workbench, with_account, with_data

CONTRACT = """
from enum import Enum
from typing import Literal

from proofforge import Address, Array, Contract, List, Map, String, caller, entry, i8, u8, u64, view


class Mood(Enum):
    CALM = 0
    WILD = 1


class Boundary(Contract):
    count: u64
    filler: Array[u8, Literal[63]]  # The state is as long as an entry, so size cannot tell them apart.
    held: Map[Address, u64]
    staked: Map[Address, u64]

    def __init__(self) -> None:
        self.held[caller()] = 100
        self.staked[caller()] = 5_000

    @entry
    def take(self, flag: bool, mood: Mood, flags: Array[bool, Literal[2]]) -> None:
        self.count += 1

    @entry
    def say(self, note: String[Literal[4]], flag: bool) -> None:
        self.count += 1

    @entry
    def tally(self, votes: List[bool, Literal[2]], change: i8) -> None:
        self.count += 1

    @entry
    def hint(self, moods: List[Mood | None, Literal[2]]) -> None:
        self.count += 1

    @entry
    def pay(self, to: Address, amount: u64) -> None:
        self.held[caller()] -= amount
        self.held[to] += amount

    @entry
    def hand_over(self, to: Address) -> None:
        amount = self.held[caller()]
        del self.held[caller()]
        self.held[to] += amount

    @view
    def held_by(self, who: Address) -> u64:
        return self.held[who]

    @view
    def counted(self) -> u64:
        return self.count
"""

Findings = Iterator[tuple[str, bool]]

_STRANGER = Pubkey(b"a program that is not this one..")
_ELSEWHERE = Pubkey(b"an address that is no one's PDA.")
_ASKS = failures.MISSING_ACCOUNT
_STATE, _CALLER, _PROGRAM_DATA = 0, 1, 2
_SOURCE, _TARGET = 2, 3


def probe(artifact: Artifact) -> Findings:
    bench = Workbench(artifact)
    for part in (_initialization, _bad_input, _false_state, _false_entries, _awkward_but_honest):
        yield from part(bench)


def _initialization(bench: Workbench) -> Findings:
    refused, honest = bench.refuses, bench.instruction("initialize")
    yield "a view before initialisation", refused(bench.instruction("counted"), failures.NOT_INITIALIZED)
    yield (
        "an entry before initialisation",
        refused(bench.instruction("pay", "bob", 0), failures.NOT_INITIALIZED),
    )
    strangers = bench.instruction("initialize", caller="mallory")
    yield "a stranger's initialisation", refused(strangers, failures.NOT_DEPLOYER, "mallory")
    unsigned = with_account(honest, _CALLER, bench.key(DEPLOYER))
    yield (
        "initialisation without the deployer's signature",
        refused(unsigned, failures.NOT_DEPLOYER, "mallory"),
    )
    bench.chain.upload(Deploy(bench.artifact, caller="mallory", name="other"))
    other = derive((bytes(bench.chain.program("other").id),), UPGRADEABLE_LOADER)
    borrowed = with_account(strangers, _PROGRAM_DATA, other)
    yield "the authority of another program", refused(borrowed, "WrongAccount", "mallory")
    second = with_account(honest, _STATE, bench.non_canonical([STATE_SEED]))
    yield "a state account with another bump", refused(second, "WrongAccount")
    short = Instruction(honest.program_id, honest.data, honest.accounts[:2])
    yield "initialisation with too few accounts", refused(short, "WrongAccount")
    program_data = honest.accounts[_PROGRAM_DATA].pubkey
    kept = bench.account(program_data)
    bench.forge(program_data, kept.data[:12] + b"\0" + kept.data[13:], UPGRADEABLE_LOADER)
    yield "an authority that was given up", refused(honest, failures.NOT_DEPLOYER)
    bench.svm.set_account(program_data, kept)
    bench.forge(honest.accounts[_STATE].pubkey, b"", SYSTEM_PROGRAM)
    yield "a state account that was funded in advance, which must pass", bench.passes(honest)
    yield "a second initialisation", refused(honest, failures.ALREADY_INITIALIZED)


def _bad_input(bench: Workbench) -> Findings:
    take, say = bench.instruction("take", True, 1, (True, True)), bench.instruction("say", "", True)
    tally, hint = bench.instruction("tally", (True, True), -128), bench.instruction("hint", ((), (1,)))
    tag = say.data[:8]
    malformed = {
        "no data": with_data(take, b""),
        "half a discriminator": with_data(take, take.data[:4]),
        "an unknown method": with_data(take, bytes(8) + take.data[8:]),
        "short data": with_data(take, take.data[:-1]),
        "long data": with_data(take, take.data + b"\0"),
        "a bool of 2": with_data(take, take.data[:8] + b"\2\1\1\1"),
        "an enum out of range": with_data(take, take.data[:8] + b"\1\2\1\1"),
        "a bool of 2 at an array's end": with_data(take, take.data[:8] + b"\1\1\1\2"),
        "an overlong string": with_data(say, tag + b"\5\0\0\0hello\1"),
        "a length past the data": with_data(say, tag + b"\4\0\0\0hi\1"),
        "a huge length": with_data(say, tag + b"\xff\xff\xff\xffhi\1"),
        "data after a string's last argument": with_data(say, say.data + b"\0"),
        "a bool of 2 after a string": with_data(say, tag + b"\0\0\0\0\2"),
        "a surrogate": with_data(say, tag + b"\3\0\0\0\xed\xa0\x80\1"),
        "half a character": with_data(say, tag + b"\1\0\0\0\xc3\1"),
        "a list past its capacity": with_data(tally, tally.data[:8] + b"\3\0\0\0\1\1\1\0"),
        "a list past the data": with_data(tally, tally.data[:8] + b"\2\0\0\0\1"),
        "a list of a huge length": with_data(tally, tally.data[:8] + b"\1\0\0\x80\1\0"),
        "half a list's length": with_data(tally, tally.data[:8] + b"\0\0"),
        "a bool of 2 at a list's end": with_data(tally, tally.data[:8] + b"\2\0\0\0\1\2\0"),
        "a list of optional values past its capacity": with_data(hint, hint.data[:8] + b"\3\0\0\0\0\0\0"),
        "an optional value's flag of 2": with_data(hint, hint.data[:8] + b"\1\0\0\0\2\1"),
        "a flag without its value": with_data(hint, hint.data[:8] + b"\1\0\0\0\1"),
        "a value after `None`": with_data(hint, hint.data[:8] + b"\1\0\0\0\0\0"),
        "an optional enum out of range": with_data(hint, hint.data[:8] + b"\1\0\0\0\1\2"),
    }
    for what, instruction in malformed.items():
        yield what, bench.refuses(instruction, failures.BAD_INPUT)
    yield "well-formed input, which must pass", all(map(bench.passes, (take, say, tally, hint)))
    yield "an empty list, which must pass", bench.passes(bench.instruction("hint", ()))


def _false_state(bench: Workbench) -> Findings:
    view, pay = bench.instruction("counted"), bench.instruction("pay", DEPLOYER, 1)
    state = bench.account(view.accounts[_STATE].pubkey).data
    impostors = {
        "a copy of the state that another program owns": (state, _STRANGER),
        "a blank account given to this program": (bytes(len(state)), bench.program.id),
        "an entry in place of the state": (
            bench.account(pay.accounts[_SOURCE].pubkey).data,
            bench.program.id,
        ),
    }
    for what, (data, owner) in impostors.items():
        impostor = with_account(view, _STATE, bench.forge(_ELSEWHERE, data, owner))
        yield what, bench.refuses(impostor, failures.NOT_INITIALIZED)
    yield "no accounts", bench.refuses(Instruction(view.program_id, view.data, []), failures.NOT_INITIALIZED)
    unsigned = with_account(pay, _CALLER, bench.key(DEPLOYER))
    yield "a caller who did not sign", bench.refuses(unsigned, "MissingSignature", "mallory")
    alone = Instruction(pay.program_id, pay.data, pay.accounts[:1])
    yield "no caller", bench.refuses(alone, "MissingSignature")


def _false_entries(bench: Workbench) -> Findings:
    """Each is tried where the IDL puts the true entry. The program must ask for that one instead."""
    bench.chain.call(Call("pay", ("mallory", 1)))
    pay = bench.instruction("pay", DEPLOYER, 50, caller="mallory")
    own, rich = (pay.accounts[position].pubkey for position in (_SOURCE, _TARGET))
    inflated = bench.account(own).data[:40] + (1_000).to_bytes(8, "little") + bytes(32)
    foreign = with_account(pay, _SOURCE, bench.forge(_ELSEWHERE, inflated, _STRANGER))
    yield "an entry that another program owns", bench.refuses(foreign, _ASKS, "mallory")
    swapped = with_account(with_account(pay, _SOURCE, rich), _TARGET, own)
    yield "another key's entry", bench.refuses(swapped, failures.OVERFLOW, "mallory")
    view = bench.instruction("held_by", DEPLOYER)
    staked = bench.instruction("initialize").accounts[4].pubkey
    yield "another map's entry", bench.refuses(with_account(view, 1, staked), _ASKS)
    yield "an empty account to hide an entry", bench.refuses(with_account(view, 1, _STRANGER), _ASKS)
    yield "no entry at all", bench.refuses(Instruction(view.program_id, view.data, view.accounts[:1]), _ASKS)
    fresh = bench.instruction("pay", "carol", 1)
    seeds = [bench.account(own).data[:8], bytes(bench.key("carol"))]
    other_bump = with_account(fresh, _TARGET, bench.non_canonical(seeds))
    yield "a new entry with another bump", bench.refuses(other_bump, _ASKS)
    back = bench.instruction("pay", "mallory", 1)
    frozen = [*back.accounts[:_TARGET], AccountMeta(own, False, False), *back.accounts[_TARGET + 1 :]]
    yield "a read-only entry", bench.refuses(Instruction(back.program_id, back.data, frozen), _ASKS)


def _awkward_but_honest(bench: Workbench) -> Findings:
    def held(name: str) -> object:
        return bench.chain.call(Call("held_by", (name,))).returns

    to_oneself = bench.passes(bench.instruction("pay", DEPLOYER, 7))
    yield "the same entry twice, which must pass", to_oneself and held(DEPLOYER) == 99
    fresh = bench.instruction("pay", "carol", 9)
    address = bench.forge(fresh.accounts[_TARGET].pubkey, b"", SYSTEM_PROGRAM)
    yield "an entry that was funded in advance, which must pass", bench.passes(fresh) and held("carol") == 9
    rent = bench.svm.minimum_balance_for_rent_exemption(8 + 32 + 8 + 32)
    yield "a new entry holding exactly its rent", bench.account(address).lamports == rent
    hand_over = bench.instruction("hand_over", "dave", caller="carol")
    yield "`del` without the account that paid the rent", bench.refuses(hand_over, _ASKS, "carol")
    bench.chain.call(Call("hand_over", ("dave",), "carol"))
    passed = held("dave") == 9
    yield "`del` before a creation, which must pass", passed and bench.account(address) == Account.default()
    before = bench.account(bench.key("carol")).lamports
    bench.chain.call(Call("hand_over", (DEPLOYER,), "dave"))
    yield "`del` returning the rent to its payer", bench.account(bench.key("carol")).lamports == before + rent
