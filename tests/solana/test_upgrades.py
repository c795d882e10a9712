"""Upgrades through the real loader, with the transactions between the swap and the migration."""

from pathlib import Path

import pytest
from solders.instruction import Instruction

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import read_artifact
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Deploy, Upgrade
from proofforge.harnesses.solana import loader
from proofforge.harnesses.solana.litesvm import LiteSvmExecutor
from proofforge.harnesses.solana.upgrades import replace_code
from proofforge.harnesses.solana.workbench import Workbench, with_account
from tests.snippets import load

RELEASED = Path(__file__).with_name("released")
FIRST = """
class Tally(Contract, upgradeable=True):
    version: u8

    @entry
    def bump(self) -> None:
        self.version += 1

    @view
    def get(self) -> u8:
        return self.version
"""
MIGRATION = """
    @migrate
    def add(self, more: u8) -> None:
        self.version += more
"""
GROWN = FIRST + "    notes: Array[u8, Literal[9000]]\n" + MIGRATION
_STATE, _CALLER, _PROGRAM_DATA = 0, 1, 2


def line_of(*sources):
    builds = [None]
    for source in sources:
        builds.append(pipeline.build(load(source), "solana", upgrade_from=builds[-1]).artifact)
    return builds[1:]


class Bench(Workbench):
    def __init__(self, artifact):
        super().__init__(artifact)
        assert self.passes(self.instruction("initialize")) and self.passes(self.instruction("bump"))

    def swap(self, artifact):
        assert (
            replace_code(
                self.chain.cluster, self.program.id, artifact.code, self.chain.signer(DEPLOYER)
            ).error
            is None
        )
        self.program = self.chain.register(Upgrade(artifact), self.program.id)

    def migration(self, caller=DEPLOYER):
        return self.program.instruction(self.program.migration, (10,), self.key(caller), self.chain.book)

    def is_locked(self):
        return all(self.refuses(self.instruction(name), "WrongCodeVersion") for name in ("bump", "get"))

    def value(self):
        return self.chain.call(Call("get")).returns


def test_no_call_passes_between_the_swap_and_the_migration_which_runs_once():
    """The first upgrade grows the state, and the second leaves its size."""
    first, *upgrades = line_of(FIRST, GROWN, GROWN)
    bench = Bench(first)
    for artifact, expected in zip(upgrades, (11, 21), strict=True):
        bench.swap(artifact)
        assert bench.is_locked()
        assert bench.refuses(bench.instruction("initialize"), "AlreadyInitialized")
        assert bench.passes(bench.migration())
        assert bench.refuses(bench.migration(), "WrongCodeVersion")
        assert bench.value() == expected
    state = bench.account(bench.key(MAIN))
    assert (len(state.data), state.lamports) == (9 + 1 + 8 + 9_000, (128 + 9_018) * 5_080)


def test_only_the_upgrade_authority_migrates():
    first, second = line_of(FIRST, GROWN)
    bench = Bench(first)
    bench.swap(second)
    honest, strangers = bench.migration(), bench.migration("mallory")
    assert bench.refuses(strangers, "NotDeployer", "mallory")
    assert bench.refuses(with_account(honest, _CALLER, bench.key(DEPLOYER)), "NotDeployer", "mallory")
    assert bench.refuses(Instruction(honest.program_id, honest.data, honest.accounts[:1]), "NotDeployer")
    bench.chain.upload(Deploy(first, caller="mallory", name="other"))
    borrowed = with_account(strangers, _PROGRAM_DATA, loader.data_address(bench.chain.program("other").id))
    assert bench.refuses(borrowed, "MissingAccount", "mallory")
    copy = bench.forge(
        bench.key("copy"), bench.account(bench.key(MAIN)).data, bench.chain.program("other").id
    )
    assert bench.refuses(with_account(honest, _STATE, copy), "NotInitialized")
    data = bench.account(address := honest.accounts[_PROGRAM_DATA].pubkey).data
    bench.forge(address, data[:12] + b"\0" + data[13:], loader.UPGRADEABLE_LOADER)
    assert bench.refuses(honest, "NotDeployer")


def test_a_build_of_another_line_or_a_later_one_does_not_migrate():
    first, second, _, fourth = line_of(FIRST, *[FIRST + MIGRATION] * 3)
    bench = Bench(first)
    assert bench.chain.upgrade(Upgrade(second, (10,))).failure is None
    for artifact in (fourth, line_of(FIRST, GROWN)[1]):
        bench.swap(artifact)
        assert bench.refuses(bench.migration(), "WrongCodeVersion") and bench.is_locked()
    bench.swap(first)
    assert bench.refuses(bench.instruction("bump"), "NotInitialized")
    bench.swap(second)
    assert bench.value() == 11


def test_an_upgrade_without_an_initialiser_can_be_deployed_afresh():
    bench = Bench(line_of(FIRST, GROWN)[1])
    assert bench.value() == 1
    assert bench.refuses(bench.migration(), "WrongCodeVersion")


def test_the_state_grows_only_as_far_as_an_account_can():
    with pytest.raises(Refusal, match=r"limit\.account_bytes"):
        line_of(FIRST, GROWN.replace("9000", "10223"))
    assert Bench(line_of(FIRST, GROWN.replace("9000", "10222"))[1]).value() == 1


@pytest.mark.parametrize("added", ["", "    guests: u64\n    seen: Map[u8, bool]\n"])
def test_a_released_build_upgrades_with_its_data_whole(added):
    old = read_artifact(RELEASED / "solana-sbpf-asm")
    source = (
        (RELEASED / "club.py").read_text(encoding="utf-8").replace("    rank: u8\n", f"{added}    rank: u8\n")
    )
    new = pipeline.build(load(source), "solana", upgrade_from=old).artifact
    chain = LiteSvmExecutor().start()
    chain.deploy(Deploy(old, ("for all",)))
    chain.call(Call("pay", (2**100,), "alice"))
    assert chain.upgrade(Upgrade(new, caller="alice")).failure == "NotDeployer"
    assert chain.upgrade(Upgrade(new)).failure is None
    outcomes = [
        chain.call(Call("pay", (amount,), who)) for who, amount in (("alice", 5), ("bob", 13), ("bob", 1))
    ]
    assert [each.failure for each in outcomes] == [None, "Unlucky", None]
    stored = chain.storage(MAIN, new, None)
    assert stored.problems == ()
    assert {cell: value for cell, value in stored.cells.items() if cell != (".version",)} == {
        ("rank",): 3,
        ("founder",): DEPLOYER,
        ("motto",): "for all",
        ("members",): 2,
        ("dues", "alice"): 2**100 + 5,
        ("dues", "bob"): 1,
        **({("guests",): 0} if added else {}),
    }
