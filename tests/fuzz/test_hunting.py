"""The search finds what chance would not, keeps it between runs, and hands it to the chains."""

import json
import os
import subprocess
import sys
import tomllib
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from proofforge.cli import dispatch
from proofforge.compiler.ir import nodes as n
from proofforge.harnesses.protocol import Call, Clock, Transfer
from proofforge.testkit.fuzz.campaign import Campaign
from proofforge.testkit.fuzz.corpus import Corpus
from proofforge.testkit.fuzz.replay import write_replay
from proofforge.testkit.fuzz.search.engine import Engine
from proofforge.testkit.fuzz.search.hunt import Hunt
from proofforge.testkit.fuzz.sequences import contract_case, menu_for, scenario_case
from proofforge.testkit.fuzz.trial import OnChain
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings
from proofforge.testkit.scenario.script import Upgrading
from tests.fuzz.test_fuzzer import plant_in_pass

SCENARIOS = Path(__file__).parents[2] / "scenarios"

SAFE = """\
from proofforge import Contract, entry, invariant, u64, u256, view


@invariant(lambda self: self.stage < 3)
class Safe(Contract):
    stage: u64
    kept: u64

    @entry
    def first(self, a: u64) -> None:
        if self.stage == 0 and a == 0x5EED_1234_ABCD:
            self.stage = 1

    @entry
    def second(self, a: u64, b: u64) -> None:
        assert self.stage == 1 and u256(a) * 977 + u256(b) * 31 == 977 * 123_456_789 + 31 * 7_654_321, "No"
        assert a > 10**8 and b > 10**6, "No"
        self.stage, self.kept = 2, a

    @entry
    def third(self, a: u64) -> u64:
        if self.stage == 2 and a // 3 == self.kept:
            self.stage = 3
            return a + self.kept
        return 0

    @view
    def where(self) -> u64:
        return self.stage
"""

TILL = """\
from typing import Literal

from proofforge import Asset, Contract, Paid, caller, entry, invariant, u128


@invariant(lambda self: self.owed <= self.usd.held())
class Till(Contract, upgradeable=True):
    usd: Asset
    owed: u128

    def __init__(self, usd: Asset) -> None:
        self.usd = usd

    @entry
    def pay(self, amount: Paid[Literal["usd"]]) -> None:
        self.owed += amount
"""

TALL = """\
from proofforge import Contract, block_height, entry, invariant, u64


@invariant(lambda self: self.at == 0)
class Tall(Contract):
    at: u64

    @entry
    def note(self) -> None:
        self.at = block_height()
"""

SKIM = """
    @entry
    def skim(self, amount: u128) -> None:
        assert amount == 4321, "No"
        self.usd.send(caller(), amount)
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("safe.py").write_text(SAFE)


def fuzz(capsys, *arguments):
    status = dispatch(["fuzz", "--json", *map(str, arguments)])
    [result] = json.loads(capsys.readouterr().out)["fuzzing"]
    return status, result, [run["finding"] for run in result["runs"] if run["finding"]]


def steps_of(finding):
    return tomllib.loads(finding["scenario"])["step"]


def test_guarded_states_are_reached_and_the_finding_fails_until_mended(capsys):
    status, result, [finding] = fuzz(capsys, "safe.py", "-t", "evm", "--seed", 1, "--examples", 6)
    assert status == 1 and result["search"]["answers"] > 0
    first, second, third = steps = steps_of(finding)
    assert [step["call"] for step in steps] == ["first", "second", "third"]
    a, b = (int(second["args"][name]) for name in "ab")
    assert int(first["args"]["a"]) == 0x5EED_1234_ABCD and int(third["args"]["a"]) // 3 == a
    assert a * 977 + b * 31 == 977 * 123_456_789 + 31 * 7_654_321
    assert dispatch(["run", finding["replay"], "-t", "evm"]) == 1
    Path("safe.py").write_text(SAFE.replace("self.stage = 3", "self.stage = 0"))
    assert dispatch(["run", finding["replay"], "-t", "evm"]) == 0


def test_a_later_run_starts_from_the_corpus_and_gives_it_to_the_chain(capsys, monkeypatch):
    Path("safe.py").write_text(SAFE.replace("self.stage < 3", "self.stage < 4"))
    assert fuzz(capsys, "safe.py", "-t", "reference", "--seed", 1, "--examples", 6)[0] == 0

    def wrong_sum(statement):
        match statement:
            case n.Assign(_, n.Binary(n.BinaryOp.ADD, left) as sum_) if left.type.bits == 64:
                return [replace(statement, value=replace(sum_, op=n.BinaryOp.SUB))]
        return [statement]

    plant_in_pass(monkeypatch, "stores", wrong_sum)
    monkeypatch.setattr("proofforge.testkit.fuzz.search.hunt.Hunt.search", lambda *_: None)
    again = ("safe.py", "-t", "evm", "--seed", 2, "--examples", 1)
    assert fuzz(capsys, *again, "--corpus", "another")[0] == 0
    status, result, [finding] = fuzz(capsys, *again)
    assert status == 1 and result["search"]["resumed"] > 0
    assert "the pass `stores`" in finding["title"] and steps_of(finding)[-1]["call"] == "third"


def test_a_seed_repeats_its_run_in_another_process_whatever_the_corpus_has_gained():
    def run(seed, hashing):
        command = [sys.executable, "-m", "proofforge", "fuzz", "safe.py", "-t", "reference", "--json"]
        environment = {**os.environ, "PYTHONHASHSEED": hashing}
        done = subprocess.run(
            [*command, "--examples=2", f"--seed={seed}"], env=environment, capture_output=True
        )
        return {**json.loads(done.stdout)["fuzzing"][0], "seconds": 0}

    assert run(1, "1") == run(1, "2")


def test_a_corpus_outlives_damage_and_a_changed_contract(capsys):
    once = ("safe.py", "-t", "reference", "--seed", 1, "--examples", 1)
    corpus = Path(fuzz(capsys, *once)[1]["search"]["corpus"])
    odd = [3, {"call": "first", "to": "self", "value": 0, "args": {"a": -1}, "caller": "", "clock": [0, 0]}]
    with corpus.open("ab") as file:
        file.write(b"\xff{\n" + b"[" * 100_000 + b"\n" + json.dumps({"run": "", "steps": odd}).encode())
    Path("safe.py").write_text(SAFE.replace("def third(self, a: u64)", "def third(self, a: u64, b: u64)"))
    search = fuzz(capsys, *once)[1]["search"]
    assert search["resumed"] > 0 and search["warnings"] == [f"damaged lines passed over in {corpus}: 2"]
    [warning] = fuzz(capsys, *once, "--corpus", "safe.py")[1]["search"]["warnings"]
    assert warning.startswith("the corpus was not kept in safe.py")


@pytest.mark.parametrize("damage", [{"value": True}, {"clock": [True, 100]}, {"clock": [-1, 100]}])
def test_a_corpus_gives_no_call_with_a_number_that_is_none(damage):
    base = contract_case(Path("safe.py"), {})
    good = {"call": "where", "to": "self", "value": 0, "args": {}, "caller": "bob", "clock": [5, 100]}
    path = Corpus(Path(), Path("safe.py"), 1, ()).path
    path.write_text(json.dumps({"run": "", "steps": [good | damage, good]}))
    found = Corpus(Path(), Path("safe.py"), 1, ()).sequences(base.cast)
    assert list(found) == [(Call("where", (), "bob", clock=Clock(5, 100)),)]


def test_a_full_corpus_repeats_its_last_run_and_keeps_sequences_before_marks():
    cast = contract_case(Path("safe.py"), {}).cast

    def run(seed, numbers):
        corpus = Corpus(Path(), Path("safe.py"), seed, ())
        read = [call.args[0] for [call] in corpus.sequences(cast)]
        corpus.add(cast, ((Call("first", (each,)),) for each in numbers))
        return read

    run(1, range(1_000))
    assert run(2, [1_000]) == run(2, [1_000]) == list(range(1_000))
    assert run(3, []) == run(4, []) == list(range(1, 1_001))


def test_a_finding_passes_once_mended_though_a_target_refuses_the_contract(capsys):
    Path("tall.py").write_text(TALL)
    [finding] = fuzz(capsys, "tall.py", "-t", "reference", "--seed", 1, "--examples", 1)[2]
    assert tomllib.loads(finding["scenario"])["rejects"] == {"sui": ["env.height"]}
    Path("tall.py").write_text(TALL.replace("= block_height()", "= block_height() * 0"))
    assert dispatch(["run", finding["replay"], "-t", "sui", "-t", "evm"]) == 0


def test_what_earlier_runs_wrote_does_not_replace_a_folders_contracts(capsys):
    def fuzzed(*arguments):
        dispatch(["fuzz", "--json", "-t", "reference", "--seed", "1", "--examples", "1", *arguments])
        return [each["path"] for each in json.loads(capsys.readouterr().out)["fuzzing"]]

    Path("safe.py").write_text(TALL)
    assert fuzzed(".") == fuzzed(".") == ["safe.py"]
    [finding] = map(str, Path("findings").glob("*.toml"))
    assert fuzzed(".", "-o", "elsewhere") == [finding, "safe.py"]
    assert fuzzed("findings") == [finding]


def test_a_claim_that_no_call_tested_is_no_pass(capsys):
    claim = "    @ensures(lambda self: False)\n"
    never = f"\n    @entry\n{claim}    def never(self) -> None:\n        assert self.at > 0, 'No'\n"
    quiet = TALL.replace("= block_height()", "= 0").replace("entry, ", "ensures, entry, ") + never
    once = ("quiet.py", "-t", "reference", "--seed", 1, "--examples", 1)
    Path("quiet.py").write_text(quiet)
    assert fuzz(capsys, *once)[0] == 0 and fuzz(capsys, *once, "--strict")[0] == 1
    Path("quiet.py").write_text(quiet.replace("@invariant", "# "))
    status, result, _ = fuzz(capsys, *once)
    assert status == 1 and result["runs"][0]["reason"].startswith("no call put a claim to the test")


def test_a_claim_that_only_a_later_version_breaks_needs_tokens_and_an_upgrade(capsys):
    Path("till.py").write_text(TILL)
    Path("till_v2.py").write_text(TILL + SKIM)
    settings = ("till.py", "-t", "reference", "--seed", 1, "--examples", 2)
    assert fuzz(capsys, *settings)[0] == 0
    status, _, [finding] = fuzz(capsys, *settings, "--upgrade", "till_v2.py")
    steps = [step.get("call") or step["upgrade"] for step in steps_of(finding)]
    assert status == 1 and sorted(steps[:2]) == ["../till_v2.py", "pay"] and steps[2:] == ["skim"]
    assert dispatch(["run", finding["replay"], "-t", "reference"]) == 1
    assert "breaks a claim" in capsys.readouterr().out


def test_a_chain_takes_the_sequences_with_tokens_and_upgrades(capsys, monkeypatch):
    sent, check = set(), OnChain.check
    monkeypatch.setattr(
        OnChain, "check", lambda self, case: sent.update(map(type, case.steps)) or check(self, case)
    )
    status, result, _ = fuzz(capsys, SCENARIOS / "governed_vault", "-t", "evm", "--seed", 1, "--examples", 2)
    assert status == 0 and result["runs"][-1]["compared"] >= 2 and {Transfer, Upgrading} <= sent


def test_an_upgrade_needs_an_upgradeable_contract(capsys):
    status, result, _ = fuzz(capsys, "safe.py", "-t", "reference", "--upgrade", "safe.py")
    assert status == 2 and "`upgradeable=True`" in result["error"]


@pytest.mark.parametrize(
    ("folder", "kind"), [("share_vault", Transfer), ("token_bridge", Transfer), ("governed_vault", Upgrading)]
)
def test_a_drawn_sequence_is_written_as_a_scenario_that_passes(folder, kind, tmp_path):
    base = scenario_case(min((SCENARIOS / folder).glob("*.scenario.toml")), Settings())
    opening = base.steps if kind is Transfer else base.steps[: base.deployments]
    drawn = menu_for(base, Random(1), base.cast).sequence(120, opening[-1].clock)
    case, _ = Campaign()._rehearse(replace(base, steps=(*opening, *drawn)))
    outcomes = [each for step, each in zip(case.steps, case.reference, strict=True) if isinstance(step, kind)]
    assert any(each.failure is None for each in outcomes)
    run = ScenarioRunner(write_replay(case, case.reference, "", tmp_path, "drawn"), Settings()).run(None)
    assert (run.reason, len(run.steps)) == ("", len(case.steps) - base.deployments)


def test_a_scenarios_contracts_are_deployed_once():
    base = scenario_case(SCENARIOS / "asset_rules" / "peers_token.scenario.toml", Settings())
    engine, deployed = Engine(base.all_modules), []
    deploy = engine.world.deploy
    engine.world.deploy = lambda name, *rest: deployed.append(name) or deploy(name, *rest)
    Hunt(engine, menu_for(base, Random(1), base.cast), base.steps).search(3_000, 3_000, solving=False)
    assert deployed == ["bank", "self"]
