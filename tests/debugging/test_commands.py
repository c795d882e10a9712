"""Debugging as users reach it: through `proofforge run` and pytest."""

import json
import re
import shutil
from pathlib import Path

import pytest

import proofforge.cli.run  # noqa: F401 (pytester forgets what a test imports, and typer cannot be loaded twice)
from proofforge.cli import dispatch

SCENARIO = """contract = "bank.py"
[deploy]
args = [1]
[[step]]
call = "deposit"
args = [5]
repeat = 2
[[step]]
call = "withdraw"
args = [3]
[[step]]
call = "withdraw"
args = [30]
"""
GOOD = SCENARIO + 'fails = "Poor"\n'


@pytest.fixture
def project(pytester):
    shutil.copytree(Path(__file__).with_name("contracts"), pytester.path, dirs_exist_ok=True)
    pytester.makefile(".scenario.toml", bank=GOOD)
    return pytester


@pytest.fixture
def run(project, capsys):
    def output_of(*flags):
        dispatch(["run", "bank.scenario.toml", "-t", "reference", *flags])
        return "".join(capsys.readouterr())

    return output_of


def test_run_shows_prints_and_on_request_trees(project, run):
    assert "step 1 printed:\n    net 4\n    net 4\n" in run()
    traced = run("--trace")
    assert "|- self.balances['deployer'] = 8 (was 4)" in traced and "`- fails with 'Poor'" in traced


def test_a_failed_step_shows_its_stack_everywhere(project, run):
    project.makefile(".scenario.toml", bank=SCENARIO)
    assert "bank.py:35, in withdraw" in run()
    [frame] = json.loads(run("--json"))["scenarios"][0]["runs"][0]["difference"]["story"]["stack"]
    assert frame["values"] == {"amount": "30", "self.balances['deployer']": "5"}
    result = project.runpytest_subprocess("--target", "reference", "--conformance-report", "report")
    result.stdout.fnmatch_lines(["*bank.py:35, in withdraw", "*amount = 30", "*Captured stdout*", "  net 4"])
    for page in ("index.html", "junit.xml", "report.md"):
        assert "amount = 30" in (project.path / "report" / page).read_text(), page


def section(path, name):
    sections = path.read_text().split("end_of_record\n")
    return next(each.splitlines() for each in sections if f"SF:{path.parent / name}\n" in each)


def test_lcov_counts_lines_branches_and_functions(project, run):
    assert "12 of 16 lines, 3 of 8 branches" in run("--lcov", "lcov.info")
    assert section(project.path / "lcov.info", "fees.py")[2:] == [
        *("FN:4,after_fee", "FNDA:2,after_fee", "FNF:1", "FNH:1", "BRF:0", "BRH:0"),
        *("DA:5,2", "DA:6,2", "LF:2", "LH:2"),
    ]
    assert {
        *("FNDA:2,balance", "FNDA:0,echo", "FNF:5", "FNH:4"),
        *("BRDA:35,0,0,1", "BRDA:35,0,1,1", "BRDA:36,0,0,0", "BRDA:36,0,1,1", "BRDA:48,1,0,-"),
        *("DA:28,2", "DA:35,2", "DA:37,0", "DA:39,1", "DA:47,0"),
    } <= set(section(project.path / "lcov.info", "bank.py"))


def test_lcov_never_replaces_a_source_file(project, run):
    before = (project.path / "bank.py").read_text()
    assert "will not write" in run("--lcov", "bank.py")
    assert (project.path / "bank.py").read_text() == before


def test_pytest_adds_up_coverage_from_every_worker(project):
    project.makepyfile(
        test_bank="""
        import pytest
        @pytest.mark.parametrize("amount", [0, 0, 0])
        def test_nothing(chain, amount):
            chain.deploy("bank.py", 0).withdraw(amount)
        """
    )
    result = project.runpytest_subprocess("--target", "reference", "-n2", "--conformance-lcov", "lcov.info")
    result.assert_outcomes(passed=4)
    assert {"DA:35,5", "DA:37,3", "BRDA:36,0,0,3", "BRDA:36,0,1,1"} <= set(
        section(project.path / "lcov.info", "bank.py")
    )


def test_hypothesis_examples_are_isolated_and_shrink(project):
    project.makepyfile(
        test_bank="""
        import pytest
        from hypothesis import given, settings, strategies as st
        from proofforge.strategies import Strategies

        BANK = Strategies("bank.py")
        quick = settings(max_examples=15, derandomize=True, database=None)

        @pytest.fixture
        def bank(chain):
            return chain.deploy("bank.py", 0)

        @quick
        @given(amount=BANK.parameter("deposit", "amount"), who=BANK.actors())
        def test_starts_empty(bank, amount, who):
            assert bank.connect(who).deposit(amount) == amount

        class TestInAClass:
            @pytest.mark.parametrize("x", [1])
            @given(note=BANK.of("Note"), deployment=BANK.arguments("__init__"))
            @settings(quick, max_examples=3)
            def test_deploys_anew(self, chain, x, note, deployment):
                bank = chain.deploy("bank.py", **deployment)
                assert (bank.address, bank.echo(note, x)) == ("self", note)

        @quick
        @given(call=BANK.calls("withdraw"))
        def test_fails(bank, call):
            bank.connect(call.caller).call(call.method, **call.arguments)

        @quick
        @given(st.booleans())
        def test_other_fixtures_are_not_restored(chain, tmp_path, flag):
            pass
        """
    )
    result = project.runpytest_subprocess("test_bank.py", "--target", "solana")
    result.assert_outcomes(passed=2, failed=2)
    result.stdout.fnmatch_lines(
        ["*withdraw(amount=1) by deployer failed*", "*in withdraw", "*FailedHealthCheck*"]
    )


def test_assets_and_upgrades_are_traced_and_covered(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(Path(__file__).parents[2] / "scenarios")
    flags = ["-t", "reference", "--trace", "--lcov", str(tmp_path / "lcov.info")]
    assert dispatch(["run", "share_vault", "governed_vault", *flags]) == 0
    shown = capsys.readouterr().out
    assert "deposit(amount=300) by alice, paying 300 usd -> 300" in shown
    assert "self.share.mint('alice', 300)" in shown and "self.usd.send('carol', 150)" in shown
    assert re.search(r"fails with 'OverCap' +governed_vault/vault_v2.py:\d+", shown)
    assert "vault_v2.py\nFN:" in (tmp_path / "lcov.info").read_text()
