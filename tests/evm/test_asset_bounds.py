"""The static bounds hold for calls that move tokens, and for every version behind a proxy."""

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.targets.registry import find_target
from proofforge.harnesses.evm.pyevm import PyEvmExecutor
from proofforge.harnesses.protocol import MAIN, Call, Deploy, Upgrade
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings
from tests.evm.kit import SCENARIOS


@pytest.mark.parametrize(
    ("name", "optimize"),
    [
        ("share_vault/share_vault", True),
        ("asset_rules/holding", False),
        ("governed_vault/governed_vault", True),
    ],
)
def test_no_step_costs_more_than_its_bound(name, optimize):
    runner = ScenarioRunner(SCENARIOS / f"{name}.scenario.toml", Settings())
    builds = runner.build(find_target("evm"), runner.recipe(), optimize=optimize)
    steps = runner.subject.script.steps_with({key: build.artifact for key, build in builds.items()})
    bounds, shares = {}, []
    for step, outcome in zip(steps, PyEvmExecutor().run(steps), strict=True):
        if isinstance(step, Deploy | Upgrade) and outcome.failure is None:
            bounds = pipeline.cost_bounds(next(b for b in builds.values() if b.artifact is step.artifact))
        if isinstance(step, Deploy) or (isinstance(step, Call) and step.to == MAIN):
            bound = bounds[step.method if isinstance(step, Call) else "__init__"]
            assert bound.calls_out or not outcome.peer_cost, step
            shares.append((outcome.cost - outcome.peer_cost) / bound.total)
    assert 0.95 < max(shares) <= 1
