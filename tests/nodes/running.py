"""Runs scenario files on the executors of nodes, in this process."""

import functools
from pathlib import Path

import psutil

from proofforge.compiler.targets.registry import find_target
from proofforge.harnesses.protocol import CreateAsset, Deploy
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings
from proofforge.testkit.running.subject import Subject

CORPUS = Path(__file__).parents[2] / "scenarios"


@functools.cache
def _built(name, target):
    [path] = CORPUS.rglob(f"{name}.scenario.toml")
    runner = ScenarioRunner(path, Settings())
    builds = runner.build(find_target(target), runner.recipe(), optimize=True)
    return runner.subject, {key: build.artifact for key, build in builds.items()}


def prepared(name, target):
    """The subject of the corpus's scenario of that name, and its steps for the target."""
    subject, artifacts = _built(name, target)
    return subject, subject.script.steps_with(artifacts)


def assert_passes(executor, name, target):
    subject, steps = prepared(name, target)
    if subject.differs_by_chain:
        deployments = [step for step in steps if isinstance(step, Deploy | CreateAsset)]
        ids = functools.cache(lambda name: executor.address_id(name, deployments))
        subject = Subject(subject.scenario, subject.contracts, None, ids=ids)
        steps = subject.script.steps_with(_built(name, target)[1])
    reference = subject.reference
    trace = executor.run(steps)
    mismatch = subject.comparison.first_mismatch(trace, reference, "reference")
    assert mismatch is None, subject.difference(mismatch)
    assert len(trace) == len(steps)
    return trace


def is_running(pid):
    try:
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
