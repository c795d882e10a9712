"""The later versions that a scenario's steps upgrade its contracts to."""

from pathlib import Path

from proofforge.testkit.scenario.load import Scenario
from proofforge.testkit.scenario.positions import KeyPath


def version_key(step: KeyPath) -> str:
    return f"the version of step {int(step[1]) + 1}"


def version_sources(scenario: Scenario) -> dict[str, Path]:
    steps = ((("step", at), step.upgrade) for at, step in enumerate(scenario.table.step))
    return {version_key(key): scenario.file((*key, "upgrade"), source) for key, source in steps if source}
