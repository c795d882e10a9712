"""Over the corpus, our NEAR and CosmWasm hosts give the traces and the gas of the chains' own VMs."""

from pathlib import Path

import pytest

from proofforge.compiler import pipeline
from proofforge.testkit.scenario import name_of
from proofforge.testkit.scenario.bind import read_header
from proofforge.testkit.scenario.load import find_scenarios, load_scenario
from proofforge.testkit.subject import Subject, load_contracts
from tests.wasm_hosts import opened

ROOT = Path(__file__).parents[2]
SECOND_OPINIONS = {"wasm-near": "near-vm-runner", "wasm-cosmwasm": "wasmvm"}
CASES = [
    pytest.param(scenario, target, id=f"{name_of(scenario.path)}-{real}")
    for scenario in map(load_scenario, find_scenarios([ROOT / "scenarios"]))
    for target, real in SECOND_OPINIONS.items()
    if target not in read_header(scenario)[1]
]


@pytest.mark.parametrize(("case", "target"), CASES)
def test_traces_and_gas_are_equal(case, target):
    executors = [opened(target, name) for name in ("wasmtime", SECOND_OPINIONS[target])]
    subject = Subject(case, load_contracts(read_header(case)[0]), None)
    artifacts = {
        name: pipeline.build(contract.module, target, case.table.options).artifact
        for name, contract in subject.contracts.items()
    }
    steps = subject.script.steps_with(artifacts)
    ours, theirs = (executor.run(steps) for executor in executors)
    assert [outcome.fault for outcome in ours if outcome.fault] == []
    assert ours == theirs
