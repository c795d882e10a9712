"""Takes a scenario's steps again with the tracer on. That is done only for a failure, a print or a flag."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice

from proofforge.compiler.ir.module import Module
from proofforge.testkit.debugging.call_trees import call_tree
from proofforge.testkit.debugging.coverage import coverage_of
from proofforge.testkit.debugging.sources import Sources
from proofforge.testkit.debugging.traced_chain import TracedChain, story_of
from proofforge.testkit.running.execution import AddressIds
from proofforge.testkit.running.results import InspectedStep, Inspection, Story
from proofforge.testkit.scenario.script import Script


@dataclass
class Inspector:
    script: Script
    modules: Mapping[str, Module]
    sources: Sources
    time_limit: float
    ids: AddressIds | None
    _stories: dict[int, Story] = field(default_factory=dict)
    _inspections: dict[tuple[bool, bool], Inspection] = field(default_factory=dict)
    """Every target asks for the same."""

    def story_at(self, position: int) -> Story:
        if position not in self._stories:
            recordings = TracedChain(self.time_limit, self.ids).recordings(self.script.steps, self.modules)
            found = next(islice(recordings, position, None), None)
            self._stories[position] = story_of(found, self.sources) if found else Story()
        return self._stories[position]

    def inspect(self, *, trees: bool, counts: bool) -> Inspection:
        """Of a repeated step, the tree is that of its last run."""
        if (trees, counts) in self._inspections:
            return self._inspections[trees, counts]
        chain = TracedChain(self.time_limit, self.ids)
        if counts:
            chain.count_statements()
        recordings, steps = chain.recordings(self.script.steps, self.modules), []
        for action in sorted(self.script.actions, key=lambda each: each.positions.start):
            printed, last = [], None
            for last in islice(recordings, len(action.positions)):
                printed += last.printed
            tree = str(call_tree(last, self.sources)) if trees and last and last.calls else ""
            if tree or printed:
                steps.append(InspectedStep(title=action.title, printed="".join(printed), tree=tree))
        coverage = [] if chain.world.counts is None else coverage_of(chain.world.counts, self.sources)
        return self._inspections.setdefault((trees, counts), Inspection(steps=steps, coverage=coverage))
