"""`verify --upgrade-from`: the old invariants and `@migrate` must give the new ones."""

import json
from pathlib import Path

import pytest

from proofforge.compiler.build.verification import verify
from proofforge.compiler.claims.prover import Effort
from proofforge.testkit.fuzz.trial import compile_source
from tests.verify.support import SOLVER_ALONE, counterexample, endings, source_of

OLD = """
    @invariant(lambda self: self.count <= 10)
    class Meter(Contract, upgradeable=True):
        count: u64
        mark: u64

        def __init__(self) -> None:
            pass

        @entry
        def add(self, by: u64) -> None:
            self.count += by
            assert self.count <= 10, "Full"

        @entry
        def set_mark(self, mark: u64) -> None:
            self.mark = mark
"""
NEW = """
    from proofforge import migrate

    @invariant(lambda self: self.count + self.room == 10)
    class Meter(Contract, upgradeable=True):
        count: u64
        mark: u64
        room: u64

        def __init__(self) -> None:
            self.room = 10

        @migrate
        def measure(self) -> None:
            self.room = 10 - min(self.count, 10)

        @entry
        def add(self, by: u64) -> None:
            self.count += by
            self.room -= by

        @view
        @ensures(lambda result: result == 0)
        def get_mark(self) -> u64:
            return self.mark
"""
FORGETFUL = NEW.replace("10 - min(self.count, 10)", "10")
UNCAPPED = OLD.replace('assert self.count <= 10, "Full"', "pass")


def verdicts(old, new, effort=SOLVER_ALONE):
    earlier = [compile_source(source_of(old))] if old else []
    return verify(compile_source(source_of(new)), effort, earlier=earlier).verdicts


def test_the_old_invariant_is_assumed_and_listed():
    invariant, _ = verdicts(OLD, NEW)
    assert invariant.grade == "proved"
    assert invariant.assumptions == ("invariant self.count <= 10, of the old version",)
    assert [each.entrypoint for each in invariant.findings] == ["__init__", "measure", "add"]


@pytest.mark.parametrize("effort", [SOLVER_ALONE, Effort(solver=0)], ids=["solver", "random"])
@pytest.mark.parametrize(("old", "new"), [(OLD, FORGETFUL), (UNCAPPED, NEW)], ids=["migration", "false old"])
def test_a_refutation_calls_the_old_version_and_then_upgrades(old, new, effort):
    steps = counterexample(verdicts(old, new, effort)[0]).steps
    assert [(s.function, s.before_upgrade) for s in steps] == [
        ("__init__", True),
        ("add", True),
        ("measure", False),
    ]
    assert steps[-1].message.caller == steps[0].message.caller


def test_without_a_migration_new_variables_are_zero():
    assert verdicts(OLD, NEW.replace("@migrate\n", "\n"))[0].grade == "refuted"


def test_what_only_the_old_code_wrote_is_not_taken_to_be_zero():
    assert [verdicts(old, NEW, Effort())[1].grade for old in (None, OLD)] == ["proved", "refuted"]


def test_the_old_version_may_have_been_paid():
    paid = OLD.replace("@entry\n        def add", "@entry(payable=True)\n        def add")
    empty = OLD.replace("def add", "@ensures(lambda: held_value() == 0)\n        def add")
    empty = "\n    from proofforge import held_value\n" + empty
    assert [verdicts(old, empty, Effort())[1].grade for old in (None, paid)] == ["proved", "refuted"]


def test_an_invariant_that_an_earlier_upgrade_broke_is_not_counted_on(cli):
    def invariant(second, *earlier):
        for name, text in (("v1.py", OLD), ("v2.py", second), ("v3.py", NEW.replace("@migrate\n", "\n"))):
            Path(name).write_text(source_of(text))
        options = (f"--upgrade-from={name}" for name in earlier)
        document = json.loads(cli("verify", "v3.py", *options, "--json", "--runs", "0").out)
        claim = document["claims"][0]
        doubts = [each for each in (*claim["assumptions"], *document["warnings"]) if "oldest" in each]
        return claim["grade"], len(doubts)

    assert invariant(NEW, "v1.py", "v2.py") == ("proved", 0)
    assert invariant(FORGETFUL, "v1.py", "v2.py") == ("refuted", 0)
    assert invariant(FORGETFUL, "v2.py") == ("proved", 2)


def test_succeeds_lists_what_is_checked_before_a_deployment_or_a_migration():
    text = """
        from proofforge import Asset, migrate

        class Desk(Contract):
            usd: Asset

            @succeeds(lambda: True)
            def __init__(self, usd: Asset) -> None:
                self.usd = usd

            @migrate
            @succeeds(lambda: True)
            def go_on(self) -> None:
                pass
    """
    deployment, upgrade = (each.assumptions for each in verdicts(text.replace("@migrate", ""), text))
    assert "bound to a token of its own" in deployment[-1]
    assert upgrade[-1] == "the deployer makes the upgrade"


def test_a_fresh_proof_says_that_it_leaves_the_upgrade_out():
    claimed = NEW.replace("@migrate\n", "@migrate\n        @ensures(lambda self: self.room <= 10)\n")
    by_text = {each.claim.text: each for each in verdicts(None, claimed)}
    assert "deployed afresh" in by_text["self.count + self.room == 10"].assumptions[0]
    assert by_text["self.room <= 10"].grade == "unknown"
    assert {each.claim.text: each.grade for each in verdicts(OLD, claimed)}["self.room <= 10"] == "proved"


def test_the_written_scenario_upgrades_and_fails_until_the_migration_is_mended(cli):
    Path("old.py").write_text(source_of(OLD))
    Path("new.py").write_text(source_of(FORGETFUL))
    answer = cli("verify", "new.py", "--upgrade-from", "old.py", "--json")
    [broken] = (o for o in json.loads(answer.out)["claims"][0]["obligations"] if o["grade"] == "refuted")
    replay = ("run", broken["counterexample"]["scenario"], "-t", "reference", "-t", "near", "--json")
    assert (answer.status, endings(cli(*replay))) == (1, ["claim", "claim"])
    Path("new.py").write_text(source_of(NEW))
    assert endings(cli(*replay)) == ["passed", "passed"]


def test_what_cannot_be_the_old_version_is_refused(cli):
    Path("old.py").write_text(source_of(OLD.replace("mark: u64", "mark: u8")))
    Path("new.py").write_text(source_of(NEW))
    assert "`mark` was u8 and is u64" in cli("verify", "new.py", "--upgrade-from", "old.py").err
    assert "name the old version's source" in cli("verify", "new.py", "--upgrade-from", ".").err


def test_the_build_of_an_upgrade_records_that_its_grades_leave_the_upgrade_out(cli):
    Path("old.py").write_text(source_of(OLD))
    assert cli("build", "old.py", "-t", "near", "-o", "first").status == 0
    assert cli("build", "old.py", "--upgrade-from", "first/Meter", "--verify").status == 0
    document = json.loads(Path("build/Meter/wasm-near/assurance.json").read_text())
    assert "for a fresh deployment" in document["warnings"][-1]
