"""The gate passes a sound backend from another package, and each of its checks can fail."""

import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from proofforge.compiler.backends.protocol import CostBound
from proofforge.compiler.backends.wasm.chains import near as near_backend
from proofforge.compiler.build import pipeline, support
from proofforge.compiler.checks.needs import needs
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.targets.registry import find_target
from proofforge.testkit.gate import artifacts, costs, memory, tables
from proofforge.testkit.gate.corpus import BUILT_IN_CORPUS, Corpus, absent
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings
from proofforge.testkit.scenario.load import find_scenarios
from tests.kit import rollup
from tests.kit.samples import CHURN_STEPS, STEPS

ENTRY_POINTS = """
[proofforge.targets]
rollup = tests.kit.rollup:TARGET
[proofforge.executors]
rollup = tests.kit.rollup:EXECUTOR
"""
NEAR = find_target("near")


def test_another_packages_backend_faces_the_same_gate(project):
    (package := project / "site/rollup-1.0.dist-info").mkdir(parents=True)
    (package / "METADATA").write_text("Metadata-Version: 2.1\nName: rollup\nVersion: 1.0\n")
    (package / "entry_points.txt").write_text(ENTRY_POINTS)
    path = os.pathsep.join([str(package.parent), str(BUILT_IN_CORPUS.parent)])
    corpus = [f"--corpus={file}" for file in _small_corpus({*absent(rollup.TARGET)})]
    passing = ("vault", "allocator_loop", "merkle_claim", "bridge_inbox")
    corpus += [f"--corpus={BUILT_IN_CORPUS / name}" for name in (*passing, "upgrade_rules")]
    done = subprocess.run(
        [sys.executable, "-m", "proofforge", "gate", "rollup", "--examples", "2", *corpus],
        env={**os.environ, "PYTHONPATH": path},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    lines = done.stdout.splitlines()
    assert lines[-1] == "`evm-rollup` may ship"
    assert "ok    refusals: 13 of 13 absent ids tried" in lines
    assert "ok    lowering table: 9 of 9 rows and features exercised" in lines


def test_a_target_that_makes_no_upgrades_still_checks_the_layout():
    counter = pipeline.load_contract(BUILT_IN_CORPUS / "counter" / "counter.py")
    old = pipeline.build(counter, rollup.TARGET).artifact
    assert pipeline.build(counter, rollup.TARGET, upgrade_from=old).artifact == old
    with pytest.raises(Refusal, match="PF0310"):
        pipeline.build(
            pipeline.load_contract(BUILT_IN_CORPUS / "token" / "token.py"), rollup.TARGET, upgrade_from=old
        )


def _small_corpus(wanted):
    """Scenarios that between them need every wanted id."""
    for file in sorted(find_scenarios([BUILT_IN_CORPUS]), key=lambda file: file.stat().st_size):
        if not wanted:
            return
        if file.parent.name == "operators":
            continue
        runner = ScenarioRunner(file, Settings())
        if runner.scenario.table.targets:
            continue
        contracts = runner.subject.contracts.values()
        if found := wanted & {need.id for contract in contracts for need in needs(contract.module)}:
            wanted -= found
            yield file


def test_a_thin_or_failing_corpus_fails_the_gate(cli, monkeypatch):
    monkeypatch.setattr("proofforge.testkit.fuzz.gate.fuzz_target", lambda *_: ["a planted finding"])
    Path("wrong.scenario.toml").write_text(STEPS.replace("= 70", "= 71"))
    answer = cli("gate", "solana", "--corpus", ".")
    assert (answer.status, "may not ship" in answer.err) == (1, True)
    for said in (
        "at -O0: 1 passed, 1 failed",
        "FAIL  corpus with solana.sbpf=v0",
        "no passing scenario exercises `asset.hold`",
        "no contract in the corpus needs `value.native`",
        "no passing scenario ran with releases erased",
        "a planted finding",
    ):
        assert said in answer.out


@pytest.fixture
def corpus_for(project):
    """The sample scenarios, run at both levels on a variation of the NEAR target."""
    Path("churn.scenario.toml").write_text(CHURN_STEPS)

    def run(failing=0, **changes):
        corpus = Corpus(replace(NEAR, **changes), [project], Settings(), lambda _: None)
        for optimize in (True, False):
            corpus.trials += corpus.run_all(corpus.lane, replace(corpus.settings, optimize=optimize))
        assert len(corpus.passed()) == len(corpus.trials) - failing
        return corpus

    return run


def with_process_id(module, context):
    output = near_backend.generate(module, context)
    return replace(output, files={**output.files, "contract.wat": str(os.getpid()).encode()})


def with_false_layout(module, context):
    output = near_backend.generate(module, context)
    return replace(output, storage_layout=output.storage_layout[context.optimize :])


def too_hopeful(module, context):
    return {"move": CostBound(1000), "balance": CostBound(10**18)}


def test_bytes_that_depend_on_the_process(corpus_for):
    corpus = corpus_for(backend=f"{__name__}:with_process_id")
    problems = artifacts.check_reproducible(corpus, artifacts.build_corpus(corpus)).problems
    assert any("contract.wat" in problem and "came out differently" in problem for problem in problems)


def test_metadata_that_does_not_fit(corpus_for):
    # A run shows the false layout by itself, and only what has passed is built again.
    lying, corpus = corpus_for(failing=1, backend=f"{__name__}:with_false_layout"), corpus_for()
    corpus.target = lying.target
    assert artifacts.check_metadata(corpus, artifacts.build_corpus(corpus)).problems == [
        "bank.py: `storageLayout` leaves out moves",
        "bank.py: the storage layout or the interface differs between -O0 and -O1",
    ]


def test_a_cost_above_its_budget_or_its_bound(corpus_for):
    Path("bank.scenario.toml").write_text(STEPS + "budget = { near = 1000 }")
    corpus = corpus_for(cost_model=f"{__name__}:too_hopeful")
    [over] = costs.check_budgets(corpus).problems
    assert "step 3" in over
    problems = "\n".join(costs.check_bounds(corpus).problems)
    assert "above its bound of 1,000" in problems
    assert "`churn` is not in the cost model's answer" in problems
    assert "`balance`" not in problems


def test_a_region_that_is_not_guarded(project, monkeypatch):
    monkeypatch.setattr(support, "check_allocator", lambda *_: ())
    corpus = Corpus(find_target("solana"), [project], Settings(), lambda _: None)
    overrun, unrefused, reuse = memory.check_region_safety(corpus).problems
    assert "ends in a fault" in overrun
    assert "more than 32,768 bytes is not refused" in unrefused
    assert "yet reuse is granted" in reuse


def test_a_capability_that_is_absent_and_not_refused(project, monkeypatch):
    Path("clock.scenario.toml").write_text("contract = 'clock.py'")
    corpus = Corpus(find_target("sui"), [project], Settings(), lambda _: None)
    assert not any("env.height" in problem for problem in tables.check_refusals(corpus).problems)
    monkeypatch.setattr(pipeline, "build", lambda *_: None)
    assert (
        "clock.py: it needs `env.height`, and is not refused for it" in tables.check_refusals(corpus).problems
    )
