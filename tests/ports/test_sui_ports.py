"""Hand-written Sui packages as ports, on Sui's real framework."""

import shutil
import tomllib
from contextlib import closing
from pathlib import Path

import pytest

from proofforge.harnesses.move.sui.embedded import EmbeddedToolchain
from proofforge.harnesses.move.sui.executor import SuiExecutor, SuiFrameworkExecutor
from proofforge.harnesses.move.sui.ports import sources
from proofforge.harnesses.move.sui.ports.loading import Choices, load
from proofforge.harnesses.protocol import Call, Deploy, Inapplicable, Outcome
from tests.ports.tokens import sui

PACKAGES = Path(__file__).parent / "contracts/sui"
SUI = ("-t", "sui")
MARKET = """
contract = "desk.py"
deploy = { caller = "alice", args = [10] }

[port.sui]
artifact = "market"
addresses = { treasurer = "alice" }
type_args = { Quote = "sui::sui::SUI" }
numbered = ["Ticket"]
deploy = "open"
methods.credits_of = "sui::rpc::balance<CREDIT>"

[port.sui.errors]
NotAdmin = "MissingObject"
NoTicket = "MissingObject"
TooHigh = "ERateTooHigh"
TooEarly = "ETooEarly"
Zero = "EZero"
Insufficient = "balance::ENotEnough"
"""
STEPS = """
step = [
  { call = "buy", caller = "bob", value = 500, returns = 500 },
  { call = "buy", caller = "bob", fails = "Zero" },
  { call = "set_fee", caller = "bob", args = [1], fails = "NotAdmin" },
  { call = "set_fee", caller = "alice", args = [101], fails = "TooHigh" },
  { call = "sell", caller = "bob", args = [200], returns = 180 },
  { call = "lock", caller = "bob", args = [100, 60, "café"] },
  { call = "lock", caller = "bob", args = [50, 0, ""] },
  { call = "lock", caller = "bob", args = [151, 0, ""], fails = "Insufficient" },
  { call = "unlock", caller = "bob", args = [0], fails = "TooEarly" },
  { call = "unlock", caller = "alice", args = [1], fails = "NoTicket" },
  { call = "unlock", caller = "bob", args = [0], time = 1800000000 },
  { call = "credits_of", args = ["bob"], returns = 250 },
  { call = "reserve", returns = 300 },
]
"""
TOKEN = """
contract = "@fungible"
deploy = { caller = "alice", args = [1000] }
step = [
  { call = "transfer", caller = "alice", args = ["bob", 10], returns = true },
  { call = "transfer", caller = "alice", args = ["bob", 5] },
  { call = "transfer", caller = "bob", args = ["alice", 16], fails = "Insufficient" },
  { call = "transfer", caller = "bob", args = ["", 1], fails = "BadReceiver" },
  { call = "balance_of", args = ["bob"], returns = 15 },
  { call = "total_supply", caller = "bob", returns = 1000 },
]
"""


@pytest.fixture
def project(tmp_path, monkeypatch, tool):
    tool("sui-vm")
    tool("sui-framework")
    shutil.copytree(PACKAGES, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def fuzz(cli):
    def run(text, examples):
        Path("case.scenario.toml").write_text(text, encoding="utf-8")
        return cli("fuzz", "case.scenario.toml", "--seed", 1, "--examples", examples, *SUI)

    return run


def edit(path, right, wrong):
    text = Path(path).read_text(encoding="utf-8")
    assert right in text
    Path(path).write_text(text.replace(right, wrong), encoding="utf-8")


def test_a_package_with_objects_coins_and_the_clock_equals_its_model(play):
    answer = play(STEPS + MARKET, *SUI)
    assert answer.status == 0, answer.out + answer.err
    assert "sui/sui-framework  passed" in answer.out


def test_an_executor_that_is_asked_for_is_not_replaced(play):
    [run] = play(STEPS + MARKET, "--executor", "sui-test-vm", "--json").runs
    assert (run["executor"], run["status"]) == ("sui-test-vm", "inapplicable")
    assert "lacks sui::bcs, sui::transfer::transfer" in run["reason"]


def test_it_survives_fuzzing(fuzz):
    answer = fuzz(MARKET, 3)
    assert answer.status == 0, answer.out + answer.err
    assert "3 compared" in answer.out


def test_a_fee_that_is_rounded_up_is_a_difference(play):
    edit("fees/sources/rates.move", "(rate.percent as u128) /", "((rate.percent + 1) as u128) /")
    answer = play(STEPS + MARKET, *SUI)
    assert answer.status == 1
    assert "returns 178" in answer.out


def test_a_coin_meets_its_profile(project, play, tool):
    answer = play(TOKEN + sui.port(project, tool), *SUI)
    assert answer.status == 0, answer.out + answer.err
    assert "1 passed" in answer.out
    assert "Sui lets a coin be sent to the address 0x0" in answer.out


def test_fuzzing_finds_a_fault_planted_in_suis_pay_module(project, fuzz, tool):
    answer = fuzz(TOKEN.partition("step")[0] + sui.port(project, tool, faulty=True), 3)
    assert answer.status == 1, answer.out + answer.err
    [finding] = Path("findings").glob("*.toml")
    assert "transfer" in [step["call"] for step in tomllib.loads(finding.read_text())["step"]]


def test_shared_objects_by_number_and_every_form_of_a_coin_without_a_model(play):
    scenario = """
    port.sui = { artifact = "jars", numbered = ["Jar"] }
    step = [
      { call = "create" },
      { call = "create" },
      { call = "tip", caller = "bob", args = [0], value = 10, payments = [{ to = "bob", amount = 7 }] },
      { call = "smash", args = [1], fails = "abort 7 in jar" },
      { call = "pour", args = [1, 20], value = 5, returns = 25 },
      { call = "smash", caller = "eve", args = [0], returns = 3, payments = [{ to = "eve", amount = 3 }] },
      { call = "smash", args = [0], fails = "MissingObject" },
      { call = "text", returns = "tips" },
    ]
    """
    answer = play(scenario, *SUI)
    assert answer.status == 0, answer.out + answer.err
    assert "1 passed" in answer.out


def test_guesses_change_the_rounds_and_no_outcome(project, monkeypatch):
    artifact = load(project / "market", Choices({"treasurer": "alice"}, {}, (), ())).artifact
    many = tuple(range(100))  # more than one test can spell
    calls = [((1, 2), (4,)), ((2**64 - 1, 1), ()), (many, ())]
    steps = [Deploy(artifact), *(Call("summary", args) for args in calls)]
    right = [
        Outcome(),
        Outcome((7, (1, 2))),
        Outcome(failure="ArithmeticError"),
        Outcome((4950, many)),
    ]
    rounds, report_on = [], EmbeddedToolchain.report_on
    monkeypatch.setattr(EmbeddedToolchain, "report_on", lambda *args: rounds.append(1) or report_on(*args))
    executor = SuiFrameworkExecutor()
    try:
        assert executor.run(steps[:3], right[:3]) == right[:3]
        assert len(rounds) == 1
        assert executor.run(steps, [Outcome(), Outcome(failure="Wrong")]) == right
    finally:
        executor.close()


def test_the_stand_in_names_what_it_lacks_and_who_has_it(project):
    artifact = load(project / "market", Choices({"treasurer": "alice"}, {}, (), ())).artifact
    message = "lacks sui::bcs, .*sui::vec_map.*`--executor sui-framework`"
    with closing(SuiExecutor()) as executor, pytest.raises(Inapplicable, match=message):
        executor.run([Deploy(artifact)])


@pytest.mark.parametrize(
    ("path", "right", "wrong", "message"),
    [
        (
            "market/sources/desk.move",
            "use sui::event;",
            "use sui::event::{Self, shout};",
            "sui::event::shout,",
        ),
        ("market/sources/desk.move", "use sui::event;", "use sui_system::pool;", "needs sui_system::pool,"),
        ("case", 'addresses = { treasurer = "alice" }', "", "the address `treasurer` is left open"),
        ("case", "{ treasurer =", "{ treasure =", "no address `treasure`"),
        ("case", 'type_args = { Quote = "sui::sui::SUI" }', "", "needs the type argument `Quote`"),
        ("case", "sui::sui::SUI", "sui::sui::SUII", "does not name one type"),
        ("case", '["Ticket"]', '["Locked"]', "is no object"),
        ("case", 'deploy = "open"', 'deploy = "borrow"', "market::desk::Receipt"),
    ],
)
def test_what_cannot_run_is_refused_with_its_cause(play, path, right, wrong, message):
    Path("case").write_text(MARKET, encoding="utf-8")
    edit(path, right, wrong)
    answer = play(STEPS + Path("case").read_text(encoding="utf-8"), *SUI)
    assert answer.status != 0
    assert message in " ".join((answer.out + answer.err).split())


def test_only_the_packages_own_tests_are_taken_out_and_lines_keep_their_numbers():
    source = """module a::b {
        #[test_only] use sui::{test_scenario, test_utils};
        const URL: vector<u8> = b"https://#[test]"; // #[test]
        #[allow(unused)] #[test_only]
        public struct S(u8) has drop;
        #[expected_failure(abort_code = 1), test] fun t() { if (true) { abort 1 } }
        #[allow(lint(self_transfer))] fun kept() {}
    }
    #[test_only] module a::c { fun f() {} }"""
    lines = [line.strip() for line in sources.published(source).split("\n")]
    kept = {
        2: 'const URL: vector<u8> = b"https://#[test]";',
        6: "#[allow(lint(self_transfer))] fun kept() {}",
    }
    assert lines == [{0: "module a::b {", 7: "}", **kept}.get(at, "") for at in range(9)]


ISSUED = """
from proofforge import Contract, Issued, caller, u128, view

class Gold(Contract):
    gold = Issued(name="Gold", symbol="GLD", decimals=6)

    def __init__(self, supply: u128) -> None:
        self.gold.mint(caller(), supply)

    @view
    def total_supply(self) -> u128:
        return self.gold.supply()
"""


def test_an_issued_coin_passes_as_any_other_currency(cli, tool):
    tool("sui-vm"), tool("sui-framework")
    assert cli("init", "tokens", "--ports").status == 0
    Path("gold.py").write_text(ISSUED)
    assert cli("build", "gold.py", "-t", "sui", "-o", "tokens").status == 0
    Path("tokens/Gold/move-sui/proof-forge-artifact.json").unlink()  # Without it, it is any Move package.
    Path("tokens/ports.toml").write_text(
        'targets = ["sui"]\n[port.sui]\nartifact = "Gold/move-sui"\nstandard = "sui-coin"\n'
        'deploy = "initialize"\nmethods.total_supply = "total_supply"\n'
    )
    answer = cli("run", "tokens", "--ports-only", "--strict", "--json")
    assert [run["status"] for run in answer.runs] == ["passed"], answer
