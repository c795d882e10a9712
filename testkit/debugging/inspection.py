"""Takes a scenario's steps again with the tracer on. That is done only for a failure, a print or a flag."""

from __future__ import annotations

from itertools import islice
from typing import TYPE_CHECKING

from proofforge.testkit.debugging.call_trees import call_tree
from proofforge.testkit.debugging.coverage import coverage_of
from proofforge.testkit.debugging.sources import Sources
from proofforge.testkit.debugging.traced_chain import TracedChain, story_of
from proofforge.testkit.running.results import InspectedStep, Inspection, Story
from proofforge.testkit.running.selection import Settings

if TYPE_CHECKING:
    from proofforge.testkit.running.subject import Subject


def story_at(subject: Subject, position: int) -> Story:
    chain = TracedChain(subject.time_limit, subject.ids)
    for recording in islice(chain.recordings(subject.script.steps, subject.modules), position, position + 1):
        return story_of(recording, sources_of(subject))
    return Story()


def inspect(subject: Subject, settings: Settings) -> Inspection:
    """Of a repeated step, the tree is that of its last run."""
    chain, sources = TracedChain(subject.time_limit, subject.ids), sources_of(subject)
    if settings.counts:
        chain.count_statements()
    recordings, steps = chain.recordings(subject.script.steps, subject.modules), []
    for action in sorted(subject.script.actions, key=lambda each: each.positions.start):
        printed, last = [], None
        for last in islice(recordings, len(action.positions)):
            printed += last.printed
        tree = str(call_tree(last, sources)) if settings.trace and last and last.calls else ""
        if tree or printed:
            steps.append(InspectedStep(title=action.title, printed="".join(printed), tree=tree))
    counts = chain.world.counts
    return Inspection(steps=steps, coverage=[] if counts is None else coverage_of(counts, sources))


def sources_of(subject: Subject) -> Sources:
    sources = Sources(subject.root)
    for contract in (subject.contracts | subject.versions).values():
        sources.add(contract.module, contract.path)
    return sources
