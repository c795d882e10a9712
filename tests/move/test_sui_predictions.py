"""Predictions save the Sui executor work, and never decide an outcome."""

import random
import sys
from contextlib import closing
from dataclasses import replace

import pytest

from proofforge.harnesses.move.sui import live, settlement
from proofforge.harnesses.move.sui.executor import SuiExecutor
from proofforge.harnesses.protocol import Call, Deploy, Emitted, ExecutorCrash, Outcome
from tests.move.kit import BANK, SUI, build, edited, executor

BIG = 2**127 + 2**63 + 1


def paid(amount, total):
    events = (Emitted("Noted", ("before",)), Emitted("Paid", ("alice", amount)), Emitted("Noted", ("after",)))
    return Outcome(total, events)


STORY = [
    (Call("pay", (BIG,), "alice"), paid(BIG, BIG)),
    (Call("pay", (13,), "alice"), Outcome(failure="Unlucky")),
    (Call("pay", (BIG,), "alice"), Outcome(failure="Overflow")),
    (Call("share", ("alice", 0)), Outcome(failure="DivisionByZero")),
    (Call("pay", (1,), "alice"), paid(1, BIG + 1)),
    (Call("share", ("alice", 2)), Outcome((BIG + 1) // 2)),
]
TRUTH = [Outcome(), *(outcome for _, outcome in STORY)]


def steps():
    return [Deploy(build(BANK, SUI)), *(call for call, _ in STORY)]


@pytest.fixture
def rounds(monkeypatch):
    toolchain, made = executor(SUI).toolchain, []
    test = toolchain.test
    monkeypatch.setattr(toolchain, "test", lambda *args: made.append(test(*args)) or made[-1])
    return made


def test_right_predictions_take_one_round_with_a_test_for_each_failure(rounds):
    assert executor(SUI).run(steps(), TRUTH) == TRUTH
    assert [len(verdicts) for verdicts in rounds] == [1 + 3]


WRONG = {
    "a result": (1, paid(BIG, BIG + 1)),
    "an event's field": (5, paid(2, BIG + 1)),
    "the order of events": (1, replace(TRUTH[1], events=TRUTH[1].events[::-1])),
    "a missing event": (1, replace(TRUTH[1], events=TRUTH[1].events[:2])),
    "a failure's name": (2, Outcome(failure="Overflow")),
    "failure for success": (1, Outcome(failure="Unlucky")),
    "success for failure": (2, paid(13, BIG + 13)),
    "a view's failure": (6, Outcome(failure="Overflow")),
    "a view's success": (4, Outcome(0)),
    "a value of another type": (6, Outcome("much", (Emitted("Unknown", ()),))),
    "a failed deployment": (0, Outcome(failure="Unlucky")),
}


@pytest.mark.parametrize(("at", "wrong"), WRONG.values(), ids=WRONG)
def test_a_wrong_prediction_yields_the_vms_own_outcome(at, wrong):
    assert executor(SUI).run(steps(), [*TRUTH[:at], wrong, *TRUTH[at + 1 :]]) == TRUTH


@pytest.mark.parametrize("seed", range(4))
def test_any_predictions_give_the_same_trace_however_small_the_rounds(monkeypatch, seed):
    monkeypatch.setattr(live, "AVAILABLE", False)
    monkeypatch.setattr(settlement, "WINDOW", 2)
    monkeypatch.setattr(settlement, "MAX_TESTS", 16 if seed else 2)
    dice = random.Random(seed)
    predictions = [dice.choice([truth, dice.choice(TRUTH)]) for truth in TRUTH[: dice.randrange(3, 8)]]
    assert executor(SUI).run(steps(), predictions if seed else TRUTH) == TRUTH


def test_where_the_vm_cannot_pause_stepping_replays_the_history(monkeypatch):
    monkeypatch.setattr(live, "AVAILABLE", False)
    chain = executor(SUI).start()
    assert [chain.step(step) for step in steps()[:3]] == TRUTH[:3]


pausing = pytest.mark.skipif(not live.AVAILABLE, reason="the test VM is paused only on Linux")


@pausing
def test_a_paused_vm_steps_without_a_round_and_each_chain_is_fresh(rounds):
    with closing(executor(SUI).start()) as one, closing(executor(SUI).start()) as other:
        assert [(one.step(step), other.step(step)) for step in steps()] == [(each, each) for each in TRUTH]
    assert rounds == []


@pausing
def test_a_paused_vm_goes_back_and_forward_to_snapshots():
    with closing(executor(SUI).start()) as chain:
        chain.step(steps()[0])
        chain.step(Call("pay", (5,), "alice"))
        early = chain.snapshot()
        chain.step(Call("pay", (6,), "alice"))
        late = chain.snapshot()
        for snapshot, total in (early, 5), (early, 5), (late, 11), (early, 5):
            chain.restore(snapshot)
            assert chain.step(Call("pay", (1,), "alice")) == paid(1, total + 1)


@pausing
def test_a_run_with_many_failures_replays_nothing(rounds):
    calls = [Call("pay", (amount,), "alice") for _ in range(110) for amount in (1, 13)]
    expected = [each for total in range(1, 111) for each in (paid(1, total), Outcome(failure="Unlucky"))]
    wrong = [Outcome(), paid(1, 99), *expected[1:]]
    assert executor(SUI).run([steps()[0], *calls], wrong) == [Outcome(), *expected]
    assert rounds == []


ECHO = """
from typing import Literal
from proofforge import Bytes, Contract, view

class Echo(Contract):
    @view
    def echo(self, data: Bytes[Literal[2100]]) -> Bytes[Literal[2100]]:
        return data
"""


@pausing
def test_messages_of_every_length_around_a_piece_of_the_mailbox():
    with closing(executor(SUI).start()) as chain:
        chain.step(Deploy(build(ECHO, SUI)))
        for length in (*range(960, 970), *range(1017, 1022), 2100):
            data = random.Random(length).randbytes(length)
            assert chain.step(Call("echo", (data,))) == Outcome(data)


def test_a_run_longer_than_a_page_of_every_table():
    calls = [Call("pay", (amount,), "alice") for amount in range(14, 314)]
    expected = [Outcome(), *(paid(amount, sum(range(14, amount + 1))) for amount in range(14, 314))]
    assert executor(SUI).run([steps()[0], *calls], expected) == expected


@pytest.mark.parametrize("predictions", [[], [Outcome(), paid(1, 1)]], ids=["paused", "in a round"])
def test_a_run_that_never_ends_is_stopped_and_the_next_is_served(monkeypatch, predictions):
    endless = edited(build(BANK, SUI), "        event::emit(Paid", "while (amount > 0) {}; event::emit(Paid")
    with monkeypatch.context() as patch, pytest.raises(ExecutorCrash, match="within 1 s"):
        patch.setattr(executor(SUI).toolchain, "time_limit", 1)
        executor(SUI).run([Deploy(endless), Call("pay", (1,))], predictions)
    assert executor(SUI).run(steps(), TRUTH) == TRUTH


IMPOSTOR = """
import sys, tomllib
from pathlib import Path
if sys.argv[1:] == ["--version"]:
    sys.exit(print("sui 0.0.0-impostor"))
from proofforge.harnesses.move.packages import read_package
from proofforge.harnesses.move.sui.embedded import EmbeddedToolchain
from proofforge.harnesses.move.sui.frameworks import StandIn
assert sys.argv[1:3] in (["move", "test"], ["move", "build"])
folder = Path(sys.argv[sys.argv.index("--path") + 1])
files = read_package(folder)
manifest = tomllib.loads(files.pop("Move.toml"))
assert all((folder / each["local"] / "Move.toml").is_file() for each in manifest["dependencies"].values())
if sys.argv[2] == "build":
    (built := folder / "build" / "package" / "bytecode_modules").mkdir(parents=True)
    for at, module in enumerate(EmbeddedToolchain(StandIn()).bytecode(files, manifest["package"]["name"])):
        (built / f"{at}.mv").write_bytes(module)
    sys.exit(0)
print(EmbeddedToolchain(StandIn()).report(files, manifest["package"]["name"]))
sys.exit(1)
"""


@pytest.mark.parametrize(
    ("script", "version"),
    [(IMPOSTOR, "sui 0.0.0-impostor (the official CLI)"), ("print('unknown option')", "was set aside")],
    ids=["works", "does not"],
)
def test_a_sui_command_on_path_is_used_if_it_works(tmp_path, monkeypatch, script, version):
    """The script stands in for the CLI, and hands the package on disk to the Wasm build."""
    executor(SUI)
    (command := tmp_path / "sui").write_text(f"#!{sys.executable}\n{script}")
    command.chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path), prepend=":")
    with closing(SuiExecutor()) as fresh:
        assert version in fresh.version()
        assert fresh.run(steps(), TRUTH) == TRUTH
