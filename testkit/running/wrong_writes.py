"""Finds the step behind storage that is wrong at the end of a run, by running shorter parts of it."""

from collections.abc import Mapping

from proofforge.compiler.build.artifact import Artifact
from proofforge.testkit.running.compare import Mismatch
from proofforge.testkit.running.execution import Execution
from proofforge.testkit.running.state import STATE, state_difference
from proofforge.testkit.running.subject import Subject


def first_wrong_write(
    mismatch: Mismatch, subject: Subject, execution: Execution, artifacts: Mapping[str, Artifact]
) -> Mismatch:
    """The mismatch at a step before which the storage was right."""
    if subject.differs_by_chain:  # A node would give each further run other addresses.
        return mismatch
    steps, right = subject.script.steps_with(artifacts), -1
    while right + 1 < mismatch.position:
        position = (right + mismatch.position) // 2
        model = subject.reference_of(subject.script.steps[: position + 1])
        if found := state_difference(model[-1], execution.run(steps[: position + 1], model)[-1]):
            mismatch = Mismatch(position, STATE, mismatch.against, *found)
        else:
            right = position
    return mismatch
