"""On Sui all versions stay callable, so each test calls old and new code over the one state."""

from contextlib import closing, contextmanager
from pathlib import Path

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import read_artifact
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.packages import PackageRefused
from proofforge.harnesses.move.sui import live
from proofforge.harnesses.move.sui.chain import LiveStage
from proofforge.harnesses.move.sui.stage import Stage, object_id
from proofforge.harnesses.move.sui.versions import check_upgrade
from proofforge.harnesses.protocol import MAIN, Call, Deploy, Inapplicable, Outcome, Upgrade
from proofforge.testkit.gate.corpus import BUILT_IN_CORPUS
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings, select_lanes
from tests.move.kit import SUI, build, edited, executor
from tests.snippets import load

RELEASED = Path(__file__).with_name("released")
# It is not declared upgradeable, which makes no difference to Sui.
TILL = (RELEASED / "sui_till.py").read_text(encoding="utf-8").replace("entry, u64", "entry, migrate, u64")
WITH_BONUS = (
    TILL.replace("    rate: u64\n", "    bonus: Map[Address, u64]\n    rate: u64\n").replace(
        "* amount", "* amount + self.bonus[caller()]"
    )
    + """
    @migrate
    def grant(self, upgrade_cap: u64) -> None:
        assert upgrade_cap < 100, "TooGenerous"
        self.bonus[caller()] += upgrade_cap
"""
)
WRONG, STRANGER = Outcome(failure="WrongCodeVersion"), Outcome(failure="NotDeployer")
ADD, READ = Call("add", (1,)), Call("sum_of", ("deployer",))

pausing = pytest.mark.skipif(not live.AVAILABLE, reason="the test VM is paused only on Linux")


def upgrade_of(old, source=WITH_BONUS, **options):
    return pipeline.build(
        load(source), SUI, {f"sui.{k}": v for k, v in options.items()}, upgrade_from=old
    ).artifact


@contextmanager
def published(first, *later, on="sui-test-vm", args=(10,)):
    """Gives a function that sends a step to one version's code."""
    stage = Stage([Deploy(first, args), *map(Upgrade, later)], Accounts(object_id, [MAIN]))
    with closing(LiveStage(stage, executor(SUI, on).toolchain)) as paused:
        yield lambda step, version=None: paused.play(stage.play(step, {MAIN: version}))


@pausing
@pytest.mark.parametrize("on", ["sui-test-vm", "sui-framework"])
def test_exactly_one_version_answers_at_any_time(on):
    v1 = build(TILL, SUI)
    v3 = upgrade_of(v2 := upgrade_of(v1))
    with published(v1, v2, v3, on=on) as send:

        def answers():
            return [send(READ, each) for each in (v1, v2, v3)]

        assert send(Upgrade(v2, (5,))).failure == "NotInitialized"
        assert send(Deploy(v2, (7,))) == WRONG
        assert (send(Deploy(v1, (10,))), send(ADD, v1)) == (Outcome(), Outcome(10))
        assert send(Upgrade(v2, (5,), "mallory")) == STRANGER
        assert send(Upgrade(v2, (100,))).failure == "TooGenerous"
        assert send(Upgrade(v3, (5,))) == WRONG
        assert (answers(), send(ADD, v2)) == ([Outcome(10), WRONG, WRONG], WRONG)
        assert [send(Upgrade(v2, (5,))) for _ in range(2)] == [Outcome(), WRONG]
        assert (send(ADD, v1), send(ADD, v2)) == (WRONG, Outcome(25))
        assert answers() == [WRONG, Outcome(25), WRONG]
        assert (send(Upgrade(v3, (1,))), send(Upgrade(v2, (5,)))) == (Outcome(), WRONG)
        assert (send(ADD, v3), answers()) == (Outcome(41), [WRONG, WRONG, Outcome(41)])


@pausing
def test_released_code_with_an_initialiser_is_locked_out_for_good(caplog):
    v1 = read_artifact(RELEASED / "sui-till")
    v3 = upgrade_of(v2 := upgrade_of(v1))
    assert not caplog.records
    with published(v1, v2, v3) as send:
        assert send(Upgrade(v2, (5,))).failure == "NotInitialized"
        assert (send(Deploy(v1, (10,))), send(ADD, v1), send(ADD, v2)) == (Outcome(), Outcome(10), WRONG)
        for version, total in (v2, 25), (v3, 45):
            assert (send(Upgrade(version, (5,))), send(ADD, version)) == (Outcome(), Outcome(total))
            assert [send(each, v1).failure for each in (ADD, READ)] == ["NotInitialized"] * 2
            assert send(Deploy(v1, (1,))) == STRANGER
            assert send(Deploy(version, (1,))).failure == "AlreadyInitialized"


RECEIPTS = """
from proofforge import Address, Contract, Event, Map, Struct, caller, emit, entry, u128, view

class Paid(Event):
    who: Address

class Receipt(Struct):
    who: Address
    total: u128

class Bank(Contract):
    calls: u128
    held: Map[Address, u128]

    @entry
    def pay(self, amount: u128) -> Receipt:
        self.calls += 1
        self.held[caller()] += amount
        return Receipt(caller(), 100 * self.calls + self.held[caller()])

    @view
    def held_by(self, who: Address) -> u128:
        return self.held[who]
"""


@pausing
def test_released_code_without_one_keeps_its_data_but_stays_callable_and_the_build_says_so(caplog):
    v2 = upgrade_of(v1 := read_artifact(RELEASED / SUI), RECEIPTS)
    assert "the old version of `Bank` will stay callable" in caplog.text
    with published(v1, v2, args=()) as send:
        assert (send(Call("pay", (5,)), v1).returns, send(Upgrade(v2))) == (("deployer", 5), Outcome())
        assert [send(Call("pay", (1,)), each).returns[1] for each in (v2, v1)] == [106, 7]


def test_an_upgrade_that_is_published_afresh_needs_no_migration():
    steps = [Deploy(upgrade_of(build(TILL, SUI)), (10,)), ADD]
    assert executor(SUI).run(steps, [Outcome(), Outcome(10)]) == [Outcome(), Outcome(10)]


def test_a_run_fails_if_the_old_version_still_answers():
    v1 = build(TILL, SUI)
    unguarded = edited(
        v1, "runtime::stored_version(&state.id) == 0", "runtime::stored_version(&state.id) >= 0"
    )
    outcomes = executor(SUI).run([Deploy(unguarded, (10,)), Upgrade(upgrade_of(v1), (5,))], [Outcome()] * 2)
    assert "old version's code is not locked out: a call of it succeeded" in outcomes[1].fault


def test_a_wrong_guess_of_an_upgrade_does_not_choose_the_version():
    v2 = upgrade_of(v1 := build(TILL, SUI))
    steps = [Deploy(v1, (10,)), Upgrade(v2, (100,)), ADD, Upgrade(v2, (5,)), ADD]
    truth = [Outcome(), Outcome(failure="TooGenerous"), Outcome(10), Outcome(), Outcome(25)]
    assert executor(SUI).run(steps, [Outcome(), Outcome(), Outcome(15), STRANGER]) == truth


def test_a_version_in_place_of_one_that_never_migrated_declares_a_struct_of_its_own():
    stuck = upgrade_of(v1 := build(TILL, SUI))
    mended = WITH_BONUS.replace("< 100", "< 1000")
    steps = [Deploy(v1, (10,)), Upgrade(stuck, (100,))]
    with pytest.raises(Inapplicable, match=r"higher `sui\.attempt`"):
        executor(SUI).run([*steps, Upgrade(upgrade_of(v1, mended), (100,))])
    second = upgrade_of(v1, mended, attempt=2)
    assert "upgrades<StateV2Attempt2>" in second.code.decode()
    truth = [Outcome(), Outcome(failure="TooGenerous"), Outcome(), Outcome(110)]
    assert executor(SUI).run([*steps, Upgrade(second, (100,)), ADD], truth) == truth
    check_upgrade(second, upgrade_of(second))


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("        rate: u64,", "        rate: u64, more: u8,", "the struct `State`"),
        (
            "publisher: address,\n        initialized: bool,",
            "initialized: bool, publisher: address,",
            "`State`",
        ),
        ("State has key", "State has key, store", "the struct `State`"),
        ("public fun sum_of(", "fun sum_of(", "the public function `sum_of`"),
        ("who: address)", "who: address, more: u8)", "the public function `sum_of`"),
    ],
)
def test_the_executor_refuses_what_sui_would_though_a_build_had_not(old, new, said):
    v2 = upgrade_of(v1 := build(TILL, SUI))
    check_upgrade(v1, edited(edited(v2, "who", "whom"), "entry fun add(", "entry fun plus("))
    with pytest.raises(PackageRefused, match=said):
        check_upgrade(v1, edited(v2, old, new))


def test_a_report_says_what_an_upgrade_leaves_unchecked():
    executor(SUI)
    runner = ScenarioRunner(BUILT_IN_CORPUS / "upgrade_rules" / "upgrade_rules.scenario.toml", Settings())
    run = runner.run(*select_lanes(["sui"]))
    assert any("cannot upgrade a package" in each.reason for each in run.unchecked)
