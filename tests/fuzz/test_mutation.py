"""`mutate` tells caught faults from missed ones, and proves only those equivalent that are."""

import ast
import json
import re
import tomllib
from pathlib import Path

import pytest

from proofforge.cli import dispatch
from proofforge.compiler.build.pipeline import load_contract
from proofforge.testkit.fuzz.programs.contracts import with_imports
from proofforge.testkit.fuzz.trial import compile_source
from proofforge.testkit.mutation.equivalence import Original, Version
from proofforge.testkit.mutation.faults import edited, faults_in
from proofforge.testkit.mutation.mutants import Seeder
from proofforge.testkit.mutation.suite import checks_for
from proofforge.testkit.running.selection import Settings

SCENARIOS = Path(__file__).parents[2] / "scenarios"

METER = """\
from proofforge import Contract, Event, emit, entry, u8, view


class Full(Event):
    level: u8


class Meter(Contract):
    level: u8
    peak: u8

    @entry
    def add(self, amount: u8) -> None:
        assert amount < 77, "TooMuch"
        self.level += amount
        if amount > self.peak:
            self.peak = amount
        if self.level == 200:
            emit(Full(self.level))

    @view
    def read(self) -> u8:
        return self.level
"""

ONE_CALL = """\
contract = "meter.py"
step = [{ call = "add", args = [5] }, { call = "read", returns = 5 }]
"""


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("meter.py").write_text(METER)
    Path("meter.scenario.toml").write_text(ONE_CALL)


def mutate(capsys, *arguments):
    assert dispatch(["mutate", "--json", *arguments]) == 0
    result = json.loads(capsys.readouterr().out)
    return result, {(each["line"], each["replacement"]): each for each in result["mutants"]}


def test_each_mutant_gets_its_verdict_and_a_survivors_scenario_kills_it(capsys):
    result, mutants = mutate(capsys, "meter.py")
    killed = {(15, "pass"), (15, "self.level -= amount")}
    assert {key for key, each in mutants.items() if each["status"] == "killed"} == killed
    assert [key for key, each in mutants.items() if each["status"] == "equivalent"] == [
        (16, "amount >= self.peak")
    ]
    assert len(mutants) == 14 and result["score"] == 2 / 13

    def last_step(*key):
        return tomllib.loads(Path(mutants[key]["scenario"]).read_text())["step"][-1]

    assert last_step(14, "amount <= 77") == {"call": "add", "args": {"amount": 77}, "fails": "TooMuch"}
    assert last_step(18, "True")["events"] == []
    assert last_step(19, "pass")["events"] == [{"Full": {"level": 200}}]
    assert last_step(17, "pass")["state"] == {"peak": last_step(17, "pass")["args"]["amount"]}
    assert dispatch(["run", "-q", mutants[17, "pass"]["scenario"], "-t", "evm"]) == 0
    capsys.readouterr()
    assert mutate(capsys, "meter.py", "--effort", "0")[0]["score"] == 2 / 14
    adopted = mutate(capsys, "meter.py", "meter.scenario.toml", "mutants")[0]
    assert adopted["score"] == 1


def test_a_claim_kills_what_no_scenario_reaches_unless_the_original_breaks_it(capsys):
    claim = "    @ensures(lambda self, old, amount: self.level == old.level + amount)\n"
    source = METER.replace("entry, u8", "ensures, entry, u8").replace("    def add", f"{claim}    def add")
    Path("meter.py").write_text(source)
    replaced = mutate(capsys, "meter.py", "--effort", "0.2")[1][16, "self.level = amount"]
    assert (replaced["status"], replaced["killedBy"], len(replaced["calls"])) == ("killed", "claim", 3)
    Path("meter.py").write_text(source.replace("old.level + amount", "amount"))
    result, mutants = mutate(capsys, "meter.py", "--effort", "0.2")
    assert mutants[15, "pass"]["status"] == "survived"
    assert "the contract itself breaks the ensures `self.level == amount`" in result["warnings"][0]


CLAIMED = """\
from proofforge import Contract, Map, ensures, entry, requires, u8


@requires(lambda x: x == 4)
def even(x: u8) -> bool:
    return x % 2 == 0 or x == 5


class Claimed(Contract):
    seen: Map[u8, u8]

    @entry
    @ensures(lambda self, key: key in self.seen)
    def touch(self, key: u8) -> bool:
        self.seen[key] = 0
        return even(4)
"""


def test_a_mutant_that_only_a_claim_can_tell_is_killed_and_not_equivalent(capsys):
    Path("claimed.py").write_text(CLAIMED)
    mutants = mutate(capsys, "claimed.py", "--effort", "0.3")[1]
    assert mutants[15, "pass"]["killedBy"] == mutants[16, "even(5)"]["killedBy"] == "claim"
    assert mutants[6, "x == 6"]["status"] == "equivalent"


def test_a_fault_in_an_imported_file_reaches_every_version(capsys):
    folder = SCENARIOS / "governed_vault"
    mutants = mutate(capsys, str(folder / "vault_v2.py"), "--effort", "0")[0]["mutants"]
    assert {Path(each["path"]).name for each in mutants} == {"vault_v1.py", "vault_v2.py"}
    assert sum(each["status"] == "killed" for each in mutants) > 25


def test_the_score_is_in_the_report(capsys):
    Path("mutation.json").write_text(json.dumps(mutate(capsys, "meter.py", "--effort", "0")[0]))
    assert dispatch(["report", "-t", "reference", "-o", "plain"]) == 0
    assert dispatch(["report", "--merge", "plain", "mutation.json", "-o", "joined"]) == 0
    assert "mutation score 14%" in capsys.readouterr().out
    assert dispatch(["report", "-t", "reference", "--mutate", "-o", "whole"]) == 0
    assert "| meter.py | 15% | 2 | 0 | 11 | 1 |" in Path("whole/report.md").read_text()
    page = Path("whole/index.html").read_text()
    assert "mutation score 15%" in page and "amount &lt;= 77" in page


@pytest.mark.parametrize(
    ("arguments", "status", "said"),
    [
        (["meter.py", "meter.scenario.toml", "--effort", "0", "--min-score", "15"], 1, "the score is 14%"),
        (["meter.py", "wrong.toml"], 1, "fails before any fault is seeded: wrong.toml, step 2"),
        (["meter.py", "broken.toml"], 2, "broken.toml"),
        (["meter.py", "--effort", "nan"], 2, "--effort"),
        (["other.py", "meter.scenario.toml"], 2, "meter.scenario.toml does not run other.py"),
        (["other.py", "--effort", "0"], 0, "no scenario runs other.py"),
        (["refused.py"], 1, "error[PF"),
        (["meter.lean"], 2, "Python source"),
        (["absent.py"], 2, "no such file"),
    ],
)
def test_it_says_why_there_is_no_good_score(capsys, arguments, status, said):
    Path("wrong.toml").write_text(ONE_CALL.replace("returns = 5", "returns = 6"))
    Path("broken.toml").write_text("[")
    Path("other.py").write_text(METER)
    Path("refused.py").write_text(METER.replace("< 77", "< 777 + self"))
    assert dispatch(["mutate", *arguments]) == status
    assert said in capsys.readouterr().err


def test_edits_keep_their_place_after_wide_characters_and_leave_claims_alone():
    text = "@claim(1 < 2)\ndef f(é: A[3] = 4):\n    print(5)\n    assert 'é' and (é\n        < 6), 'é' * 7\n"
    found = [edited(text, fault.node, fault.replacements[0]) for fault in faults_in(ast.parse(text))]
    assert {each.partition("    ass")[0].partition("    pass")[0] for each in found} == {text[:47]}
    assert {ast.unparse(ast.parse(each).body[0].body[-1]).removesuffix(", 'é' * 7") for each in found} == {
        *("pass", "assert 'é'", "assert é < 6", "assert 'é' and é <= 6", "assert 'é' and é < 7")
    }


PAIR = """\
class Other(Interface):
    @entry
    def ask(self, x: u8) -> u8: ...

class Seen(Event):
    x: u8

@invariant(lambda self: self.low <= 9)
@invariant(lambda self: self.wish <= 9)
class Pair(Contract):
    low: u8
    wish: u8
    plain: Map[u8, u8]
    tested: Map[u8, u8]
    row: Array[u8, Literal[2000]]
    coin = Issued(name="Coin", symbol="C", decimals=0)

    @entry
    def put(self, x: u8) -> bool:
        self.low, self.wish = x % 10, x
        return x in self.tested

    @entry(payable=True)
    def act(self, x: u8, peer: Address) -> u8:
        BODY
        return 0"""

LONG = "for _ in range(20000):\n            emit(Seen({}))"
EITHER = """if {}:
            emit(Seen(x))
            Other(peer).ask(x)
        else:
            Other(peer).ask(x)
            emit(Seen(x))"""


@pytest.mark.parametrize(
    ("ours", "theirs", "is_proved"),
    [
        ("assert self.low < 10, 'A'", "pass", True),
        ("assert self.wish < 10, 'A'", "pass", False),
        ("assert x < 255, 'A'\n        x += 1", "x += 1", False),
        ("del self.plain[x]", "self.plain[x] = 0", True),
        ("del self.tested[x]", "self.tested[x] = 0", False),
        ("self.row[x] = min(x, 7)", "self.row[x] = 7 if x > 7 else x", True),
        ("self.row[x] = min(x, 7)", "self.row[x] = 7 if x > 8 else x", False),
        ("self.coin.mint(caller(), u128(x) * 2)", "self.coin.mint(caller(), u128(x) + u128(x))", True),
        ("self.coin.mint(caller(), 1)", "self.coin.mint(caller(), 1)\n        emit(Seen(0))", False),
        (
            "x = Other(peer).ask(x & 255)\n        self.wish = x",
            "x = Other(peer).ask(x)\n        self.wish = x",
            True,
        ),
        (
            "Other(peer).ask(x)\n        assert False, 'A'",
            "Other(peer).ask(1)\n        assert False, 'A'",
            False,
        ),
        (EITHER.format("x >= 0"), EITHER.format("x < 0"), False),
        (LONG.format(1), LONG.format(2), False),
    ],
)
def test_what_is_proved_equivalent(ours, theirs, is_proved):
    def compiled(body):
        source = PAIR.replace("BODY", body)
        return compile_source(with_imports(re.sub(r"(False, 'A')\n +return 0", r"\1", source)))

    assert Original(compiled(ours), 1).is_equivalent(Version(compiled(theirs))) is is_proved


def test_an_upgradeable_contract_may_have_any_state():
    source = "class A(Contract{}):\n    n: u8\n    @view\n    def f(self) -> u8:\n        return {}"
    for keyword, is_proved in (("", True), (", upgradeable=True", False)):
        ours, theirs = (compile_source(with_imports(source.format(keyword, each))) for each in ("self.n", 0))
        assert Original(ours, 1).is_equivalent(Version(theirs)) is is_proved


@pytest.mark.parametrize("name", ["escrow", "share_vault"])
def test_nothing_that_a_scenario_kills_is_proved_equivalent(name):
    path = SCENARIOS / name / f"{name}.py"
    checks, _ = checks_for(path, path.parent.glob("*.scenario.toml"), (), Settings())
    original = Original(module := load_contract(path), 1)
    killed = [each for each in Seeder(path, module) if each and any(check.kills(each) for check in checks)]
    assert len(killed) > 15
    assert [each.replacement for each in killed if original.is_equivalent(Version(each.of(path)))] == []
