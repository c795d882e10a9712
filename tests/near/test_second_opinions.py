"""Over the corpus, our NEAR and CosmWasm hosts give the traces and the gas of the chains' own VMs."""

from pathlib import Path

import pytest

from proofforge.compiler.targets.registry import find_target
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings
from proofforge.testkit.scenario import name_of
from proofforge.testkit.scenario.bind import chosen_targets, read_header
from proofforge.testkit.scenario.load import find_scenarios, load_scenario
from tests.wasm_hosts import opened

ROOT = Path(__file__).parents[2]
SECOND_OPINIONS = {"near-vm-runner": "wasm-near", "wasmvm": "wasm-cosmwasm", "wasmd": "wasm-cosmwasm"}
CASES = [
    pytest.param(scenario, target, real, id=f"{name_of(scenario.path)}-{real}")
    for scenario in map(load_scenario, find_scenarios([ROOT / "scenarios"]))
    for real, target in SECOND_OPINIONS.items()
    if target not in read_header(scenario)[1] and target in (chosen_targets(scenario) or [target])
]


@pytest.mark.parametrize(("case", "target", "real"), CASES)
def test_traces_and_gas_are_equal(case, target, real):
    executors = [opened(target, name) for name in ("wasmtime", real)]
    runner = ScenarioRunner(case.path, Settings())
    builds = runner.build(find_target(target), runner.recipe(), optimize=True)
    steps = runner.subject.script.steps_with({name: built.artifact for name, built in builds.items()})
    ours, theirs = (executor.run(steps) for executor in executors)
    assert [outcome.fault for outcome in ours if outcome.fault] == []
    assert ours == theirs
