"""Reads a chain's storage after those steps whose prediction asks for it."""

from collections.abc import Sequence
from dataclasses import replace

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.protocol import Chain, Deploy, Inapplicable, Outcome, Step, Upgrade
from proofforge.harnesses.storage.contents import Stored


def with_storage(
    chain: Chain, steps: Sequence[Step], outcomes: Sequence[Outcome], predictions: Sequence[Outcome]
) -> Outcome:
    """The last of `outcomes`, which `chain` has just given."""
    outcome, position = outcomes[-1], len(outcomes) - 1
    asked = predictions[position].state if position < len(predictions) else None
    if asked is None or outcome.fault is not None:
        return outcome
    artifacts = current_artifacts(steps, outcomes)
    state = {name: read(chain, name, artifacts[name], asked[name]) for name in asked if name in artifacts}
    return replace(outcome, state=state)


def read(chain: Chain, name: str, artifact: Artifact, predicted: Stored) -> Stored:
    try:
        return chain.storage(name, artifact, predicted)
    except Inapplicable as cause:
        return Stored(unread=str(cause))


def current_artifacts(steps: Sequence[Step], outcomes: Sequence[Outcome]) -> dict[str, Artifact]:
    """By name, what each contract runs after the steps that have an outcome."""
    return {
        step.name: step.artifact
        for step, outcome in zip(steps, outcomes, strict=False)
        if isinstance(step, Deploy | Upgrade) and outcome.failure is None
    }
