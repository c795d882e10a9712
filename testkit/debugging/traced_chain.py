"""The reference chain with its tracer on, and what can be asked of it about the last step."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from proofforge.compiler.ir.module import Module
from proofforge.compiler.reference.tracing import Recording, TracedWorld
from proofforge.compiler.reference.world import Result
from proofforge.harnesses.protocol import Outcome
from proofforge.testkit.debugging.call_trees import call_tree, opening
from proofforge.testkit.debugging.sources import Sources
from proofforge.testkit.debugging.stacks import stack_of
from proofforge.testkit.running.execution import AddressIds
from proofforge.testkit.running.explain import say_story
from proofforge.testkit.running.reference import ReferenceChain
from proofforge.testkit.running.results import Story
from proofforge.testkit.scenario.script import Deployment, Planned

_MOST_PRINTS = 30


class TracedChain(ReferenceChain):
    world_class = TracedWorld
    world: TracedWorld
    last = Recording()

    def count_statements(self) -> None:
        self.world.counts = Counter()

    def recordings(self, steps: Iterable[Planned], modules: Mapping[str, Module]) -> Iterator[Recording]:
        """One for each step that `run` would take."""
        for step in steps:
            outcome = self.step(step, modules)
            yield self.last
            if outcome.fault is not None or (outcome.failure is not None and isinstance(step, Deployment)):
                return

    def _outcome(self, result: Result) -> Outcome:
        self.last = self.world.take_recording()
        return super()._outcome(result)


def story_of(recording: Recording, sources: Sources) -> Story:
    if stack := stack_of(recording, sources):
        return Story(stack=stack, printed="".join(recording.printed[-_MOST_PRINTS:]))
    return Story(tree=opening(call_tree(recording, sources)) if recording.calls else "")


def explain_last_step(
    steps: Sequence[Planned],
    modules: Mapping[str, Module],
    paths: Mapping[str, Path],
    ids: AddressIds | None = None,
) -> str:
    """Takes the steps again, and tells the last one's story.

    `paths` holds the contracts' files, by the keys of `modules`. Without one, lines have numbers and no text.
    """
    sources, chain = Sources(), TracedChain(ids=ids)
    for name, path in paths.items():
        sources.add(modules[name], path)
    chain.run(steps, modules)
    return "\n".join(say_story(story_of(chain.last, sources)))
