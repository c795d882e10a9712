"""Turns a whole run's steps into transactions ahead of time, and their outcomes back into the steps'."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.failures import WRONG_CODE_VERSION
from proofforge.harnesses.move.sui.observations import with_probe
from proofforge.harnesses.move.sui.stage import Play, Stage
from proofforge.harnesses.protocol import Call, Deploy, Outcome, Step, Upgrade

Player: TypeAlias = Callable[[Stage, Sequence[Play], Sequence[Outcome]], list[Outcome]]


def play_steps(
    stage: Stage, steps: Sequence[Step], predictions: Sequence[Outcome], player: Player
) -> list[Outcome]:
    """Which version a call reaches depends on the upgrades before it, so a wrong guess of one costs a run."""
    upgrades = [at for at, step in enumerate(steps) if isinstance(step, Upgrade)]
    failing = {at for at in upgrades if at < len(predictions) and predictions[at].failure is not None}
    while True:
        outcomes = _play(stage, steps, predictions, player, failing)
        known = (at for at in upgrades if at < len(outcomes) and outcomes[at].fault is None)
        wrong = next((at for at in known if (outcomes[at].failure is not None) != (at in failing)), None)
        if wrong is None:
            return outcomes
        failing ^= {wrong}


def _play(
    stage: Stage, steps: Sequence[Step], predictions: Sequence[Outcome], player: Player, failing: set[int]
) -> list[Outcome]:
    running: dict[str, Artifact] = {}
    plays: list[Play] = []
    hints: list[Outcome] = []
    spans: list[slice] = []
    unsent: list[Outcome] = []
    for at, step in enumerate(steps):
        if isinstance(step, Call) and running[step.to].interface.method(step.method) is None:
            unsent = [Outcome(fault=f"the version that runs has no method `{step.method}`")]
            break
        own = [stage.play(step, running)]
        if isinstance(step, Deploy | Upgrade) and at not in failing:
            if isinstance(step, Upgrade) and (probe := stage.probe(step, running[step.name])):
                own.append(probe)
            running[step.name] = step.artifact
        if at < len(predictions):
            hints += [predictions[at], Outcome(failure=WRONG_CODE_VERSION)][: len(own)]
        spans.append(slice(len(plays), len(plays) + len(own)))
        plays += own
    played, outcomes = player(stage, plays, hints), []
    for outcome, *probed in filter(None, (played[span] for span in spans)):
        outcomes.append(with_probe(outcome, probed[0]) if probed and outcome.failure is None else outcome)
    return outcomes + unsent if len(outcomes) == len(spans) else outcomes
