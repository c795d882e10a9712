"""The contract's stack at a failure, with source lines, locals and the state that each line read."""

from collections.abc import Iterator

from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.reference.tracing import Called, Recording, Stop
from proofforge.testkit.debugging import notation
from proofforge.testkit.debugging.sources import Sources
from proofforge.testkit.running.results import StackFrame


def stack_of(recording: Recording, sources: Sources) -> list[StackFrame]:
    """The outermost call first. Empty if the step succeeded."""
    frames = []
    called = next((each for each in recording.calls if each.stop), None)
    while called and (stop := called.stop):
        if not notation.only_forwards(called, stop.callee):
            frame = StackFrame(
                function=notation.function_name(called),
                source=sources.line(called.module, stop.span),
                values=dict([*_locals(called, stop, sources), *_state(stop)]),
            )
            frames.append(frame)
        called = stop.callee
    return frames


def _locals(called: Called, stop: Stop, sources: Sources) -> Iterator[tuple[str, str]]:
    """A name that was given another type has several variables, of which the latest counts."""
    generators = sources.file(called.module, stop.span.file).generators
    elsewhere = [span for span in generators if not _holds(span, stop.span)]
    visible: dict[str, n.Var] = {param.name: param for param in called.function.params}
    for statement in walk.statements(called.function.body):
        for var in walk.targets(statement):
            if "." not in var.name or not any(_holds(span, statement.span) for span in elsewhere):
                visible[var.name] = var
    for name, value in stop.locals.items():
        if name in visible and notation.source_name(name):
            yield notation.source_name(name), notation.say_value(visible[name].type, value)


def _state(stop: Stop) -> Iterator[tuple[str, str]]:
    for read in stop.reads:
        if stop.span.line <= read.span.line <= stop.span.end_line and read.value is not None:
            yield notation.say_place(read), notation.say_value(read.place.type, read.value)


def _holds(outer: Span, inner: Span) -> bool:
    start, end = (outer.line, outer.column), (outer.end_line, outer.end_column)
    return start < (inner.line, inner.column) and (inner.end_line, inner.end_column) <= end
