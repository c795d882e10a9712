"""What the `chain` fixture tells of a step: its prints at once, and its stack or tree on an exception."""

import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Concatenate, ParamSpec, Protocol, TypeVar

from proofforge.testkit.debugging.call_trees import TraceNode, call_tree, opening
from proofforge.testkit.debugging.coverage import coverage_of
from proofforge.testkit.debugging.sources import Sources
from proofforge.testkit.debugging.stacks import stack_of
from proofforge.testkit.debugging.traced_chain import TracedChain
from proofforge.testkit.running.explain import say_story
from proofforge.testkit.running.results import FileCounts, Story


class Debugger:
    def __init__(self, reference: TracedChain, root: Path | None, *, counts: bool) -> None:
        self.reference = reference
        self.sources = Sources(root)
        if counts:
            reference.count_statements()

    @property
    def trace(self) -> TraceNode:
        return call_tree(self.reference.last, self.sources)

    def coverage(self) -> list[FileCounts]:
        counts = self.reference.world.counts
        return [] if counts is None else coverage_of(counts, self.sources)

    def show_prints(self) -> None:
        if text := "".join(self.reference.last.printed):
            encoding = sys.stdout.encoding or "utf-8"
            print(end=text.encode(encoding, "backslashreplace").decode(encoding))

    def noted(self, error: Exception) -> Exception:
        """As a note, so that the message itself stays one that a test can match."""
        stack = stack_of(self.reference.last, self.sources)
        tree = opening(self.trace) if self.reference.last.calls and not stack else ""
        if lines := say_story(Story(stack=stack, tree=tree)):
            error.add_note("\n".join(lines))
        return error


class _Debugged(Protocol):
    _debugger: Debugger


Owner = TypeVar("Owner", bound=_Debugged)
Params = ParamSpec("Params")


def explained(
    judge: Callable[Concatenate[Owner, Params], None],
) -> Callable[Concatenate[Owner, Params], None]:
    """For the method that judges a step which the reference has just taken."""

    @wraps(judge)
    def judge_and_explain(owner: Owner, /, *args: Params.args, **named: Params.kwargs) -> None:
        __tracebackhide__ = True
        owner._debugger.show_prints()
        try:
            judge(owner, *args, **named)
        except Exception as error:
            owner._debugger.noted(error)
            raise

    return judge_and_explain
