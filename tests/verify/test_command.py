"""`proofforge verify`, `build --verify` and `report --verify`, and the assurance document that they share."""

import json
from pathlib import Path

import pytest

from proofforge.harnesses import tools
from tests.verify.support import CORPUS, endings, source_of

CAPPED = """
    @invariant(lambda self: self.count <= 10)
    class Capped(Contract):
        count: u64

        def bump(self, by: u64) -> None:
            self.count += by

        @entry
        @requires(lambda by: by > 0)
        @ensures(lambda self, old: self.count > old.count)
        @effects("storage.scalar")
        @cost(evm=60_000, solana=5_000, near=10**12)
        def add(self, by: u64) -> None:
            self.bump(by)
            assert self.count <= 10, "Full"
"""


def write(text=CAPPED, **changes):
    for old, new in changes.values():
        assert text.count(old) == 1
        text = text.replace(old, new)
    Path("capped.py").write_text(source_of(text), encoding="utf-8")
    return "capped.py"


def claims(answer):
    return json.loads(answer.out)["claims"]


def documents(folder="build"):
    return [path.read_bytes() for path in Path(folder).glob("*/*/assurance.json")]


def test_json_lists_each_claim_and_an_entrypoint_s_requires_as_an_assumption(cli):
    answer = cli("verify", write(), "--json", "--require", "proved")
    document = json.loads(answer.out)
    assert (answer.status, document["schemaVersion"], document["score"]) == (0, 1, 1)
    assert [(each["kind"], each["subject"], each["grade"]) for each in document["claims"]] == [
        ("invariant", "Capped", "proved"),
        *((kind, "add", "proved") for kind in ("ensures", "effects", "cost", "cost", "cost")),
    ]
    assert document["claims"][1]["assumptions"] == ["requires by > 0"]
    assert [each["text"] for each in document["assumptions"]] == ["by > 0"]
    assert document["effects"] == {"add": ["storage.scalar"], "bump": ["storage.scalar"]}
    assert not Path("counterexamples").exists()


def test_a_refutation_shows_values_a_hint_and_a_scenario_file(cli):
    answer = cli("verify", write(guard=("count <= 10, ", "count <= 11, ")), "--runs", "0", "-o", "my finds")
    assert answer.status == 1
    for expected in ("call:   ", "add(by=11)", "self.count = 11", "a guard is missing in `add`", "score 83%"):
        assert expected in answer.out
    assert endings(cli("run", "my finds", "-t", "reference", "--json")) == ["claim"]
    write()
    assert endings(cli("run", "my finds", "-t", "evm", "--json")) == ["passed"]


def test_a_counterexample_names_the_targets_that_refuse_the_contract(cli):
    text = """
        class Jar(Contract):
            @entry(payable=True)
            @ensures(lambda: attached_value() != 12_345)
            def tip(self) -> None:
                pass
    """
    assert cli("verify", write(text)).status == 1
    answer = cli("run", "counterexamples", "-t", "evm", "-t", "solana", "--json")
    assert endings(answer) == ["claim", "rejected"]


def test_a_deployment_can_be_the_counterexample(cli):
    init = "def __init__(self, count: u64) -> None:\n            self.count = count\n\n        def bump"
    answer = cli("verify", write(init=("def bump", init)))
    assert (answer.status, "a guard is missing in `__init__`" in answer.out) == (1, True)
    assert endings(cli("run", "counterexamples", "-t", "reference", "--json")) == ["claim"]
    write(init=("def bump", init.replace("self.count = count", "assert count <= 10")))
    assert endings(cli("run", "counterexamples", "-t", "evm", "-t", "near", "--json")) == ["passed"] * 2


def test_require_fails_on_a_weaker_grade_that_alone_would_pass(cli):
    path = write(vacuous=("by > 0", "by > 10"))
    assert cli("verify", path).status == 0
    answer = cli("verify", path, "--require", "proved")
    assert (answer.status, "1 of 6 claims are weaker" in answer.err) == (1, True)
    assert "it holds only vacuously: `add` can never succeed when its `requires` hold" in answer.out


def test_an_effect_through_a_helper_is_refuted_at_its_line(cli):
    [found] = (
        c
        for c in claims(cli("verify", write(clock=("+= by", "+= by + block_time()")), "--json"))
        if "inferred" in c
    )
    assert (found["grade"], found["inferred"]) == ("refuted", ["storage.scalar", "env.block"])
    line = Path("capped.py").read_text().splitlines().index("        self.count += by + block_time()") + 1
    assert f"`env.block` at capped.py:{line}:" in found["note"]


@pytest.mark.parametrize(("target", "declared"), [("evm", "60_000"), ("solana", "5_000"), ("near", "10**12")])
def test_a_declared_cost_is_held_against_the_bound_to_the_unit(cli, target, declared):
    bound = json.loads(cli("verify", write(), "--json").out)["costs"][target]["add"]["bound"]
    for limit, status in ((bound, 0), (bound - 1, 1)):
        assert cli("verify", write(cost=(f"{target}={declared}", f"{target}={limit}"))).status == status


def test_a_cost_without_a_bound_is_unknown_and_an_unknown_target_is_refused(cli):
    found = claims(cli("verify", write(cost=("near=", "sui=")), "--json"))[-1]
    assert (found["grade"], found["note"]) == ("unknown", "`sui` has no cost model")
    answer = cli("verify", write(cost=("near=", "naer=")))
    assert (answer.status, "PF0114" in answer.err, "`near`" in answer.err) == (1, True, True)


def test_a_bound_past_a_transaction_s_limit_is_a_warning(cli):
    text = """
        class Hoarder(Contract):
            cells: Array[u256, Literal[8]]

            @entry
            def fill(self, n: u64) -> None:
                for i in bounded(n, 1_000_000):
                    self.cells[i % 8] += 1
    """
    answer = cli("verify", write(text), "--inferred")
    assert (answer.status, "Hoarder makes no claims" in answer.out) == (0, True)
    assert "gas on evm, which allows a transaction 16,777,216" in answer.out
    assert "CU on solana, which allows a transaction 1,400,000" in answer.out


def test_every_target_gets_the_same_document_checked_or_not(cli):
    assert cli("build", write()).status == 0
    [unchecked] = map(json.loads, set(documents()))
    assert (len(documents()), unchecked["status"]) == (6, "unchecked")
    assert {each["grade"] for each in unchecked["claims"]} == {"unchecked"}

    assert cli("build", "capped.py", "--verify").status == 0
    assert cli("build", "capped.py", "--verify", "-t", "sui", "-o", "alone").status == 0
    [checked] = map(json.loads, {*documents(), *documents("alone")})
    assert checked == json.loads(cli("verify", "capped.py", "--json").out)
    assert [c["fingerprint"] for c in checked["claims"]] == [c["fingerprint"] for c in unchecked["claims"]]
    manifest = json.loads(Path("build/Capped/evm/proof-forge-artifact.json").read_text())
    assert checked["irHash"] == manifest["irHash"]


def test_a_refuted_claim_stops_a_verified_build(cli):
    answer = cli("build", write(guard=("count <= 10, ", "count <= 11, ")), "--verify", "-t", "evm")
    assert (answer.status, documents()) == (1, [])


def test_a_fingerprint_follows_the_claim_and_the_code_but_not_the_layout(cli):
    def fingerprint(**changes):
        return claims(cli("verify", write(**changes), "--json", "--runs", "0"))[0]["fingerprint"]

    assert fingerprint(moved=("    @invariant", "    # A cap.\n    @invariant")) == fingerprint()
    changed = fingerprint(claim=("<= 10)", "<= 12)")), fingerprint(code=('"Full"', '"Over"'))
    assert len({fingerprint(), *changed}) == 3


def test_the_report_shows_the_grades(cli):
    write()
    Path("capped.scenario.toml").write_text('contract = "capped.py"\n[[step]]\ncall = "add"\nargs = [1]\n')
    for options, cell in (((), ">unchecked</td>"), (("--verify",), ">proved</td>")):
        assert cli("report", "capped.scenario.toml", "-t", "near", "-o", "out", *options).status == 0
        page = next(Path("out").glob("*.html")).read_text()
        assert (page.count(cell), "self.count &lt;= 10" in page) == (6, True)
    write(guard=("count <= 10, ", "count <= 11, "))
    assert cli("report", "capped.scenario.toml", "-t", "near", "-o", "out", "--verify").status == 1


def test_lean_s_kernel_checks_the_token_s_conservation(cli):
    if not tools.is_installed(tools.tool_named("lean")):
        pytest.skip("Lean is missing: run `proofforge tools install lean`")
    found = claims(cli("verify", CORPUS / "token" / "token.py", "--kernel", "lean", "--json"))
    assert {each["grade"] for each in found if each["kind"] in ("invariant", "ensures")} == {"kernel-checked"}
    assert set(found[0]["axioms"]) <= {"propext", "Classical.choice", "Quot.sound"}


def test_bad_usage_is_status_2(cli):
    Path("taken").write_text("")
    refuted = write(guard=("count <= 10, ", "count <= 11, "))
    for arguments in (["missing.py"], [refuted, "--effort", "nan"], [refuted, "-o", "taken"]):
        assert cli("verify", *arguments).status == 2


UNCLAIMED = """
    class Plain(Contract):
        @entry
        @requires(lambda by: by > 0)
        def add(self, by: u64) -> None: ...
"""


@pytest.mark.parametrize(
    "command",
    [
        "verify",
        "verify --json",
        "verify --require proved",
        "verify --inferred --require tested",
        "build --verify",
    ],
)
def test_a_verdict_on_no_claims_fails(cli, command):
    answer = cli(*command.split(), write(UNCLAIMED))
    assert (answer.status, "nothing was verified" in answer.err) == (1, True)
    assert not Path("build").exists()


def test_an_override_inherits_a_cost_claim(cli):
    text = """
        class Base(Contract):
            count: u64
            GAS: Final = 23_000

            @entry
            @cost(evm=GAS)
            def add(self) -> None: ...

        class Child(Base):
            @entry
            def add(self) -> None:
                self.count += 1
    """
    [claim] = claims(cli("verify", write("\n        from typing import Final" + text), "--json"))
    assert (claim["subject"], claim["text"], claim["grade"]) == ("add", "evm <= 23000", "refuted")


def test_a_counterexample_replaces_only_one_that_is_as_verify_left_it(cli):
    def scenarios():
        assert cli("verify", write(guard=("count <= 10, ", "count <= 11, ")), "--runs", "0").status == 1
        return {path.name: path.read_text() for path in Path("counterexamples").glob("*.toml")}

    first, second, third = (f"capped_claim1_add{ending}.scenario.toml" for ending in ("", "-2", "-3"))
    Path("counterexamples").mkdir()
    Path("counterexamples", first).write_text("# mine")
    found = scenarios()
    assert (found.keys(), found[first]) == ({first, second}, "# mine")
    assert scenarios() == found
    Path("counterexamples", second).write_text("# edited")
    assert scenarios() == {first: "# mine", second: "# edited", third: found[second]}
