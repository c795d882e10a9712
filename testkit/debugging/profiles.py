"""Where a run's cost went: by source line where the VM can tell it, and by entrypoint where it cannot."""

import pkgutil
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.protocol import MAIN, Call, ExecutorCrash, Step
from proofforge.testkit.running.compare import Trace
from proofforge.testkit.running.results import Profile, ProfileRow, SourceLine
from proofforge.testkit.running.selection import Lane
from proofforge.testkit.running.subject import Subject
from proofforge.testkit.running.worker import WorkerLost, shared_worker

_BY_LINE: Final = {"py-evm": "proofforge.harnesses.evm.profiling:profile"}
"""By executor: a function from steps and artifacts to their cost by artifact and source position."""
_SLOWDOWN = 10


def profile_of(subject: Subject, lane: Lane, artifacts: Mapping[str, Artifact], trace: Trace) -> Profile:
    """Of the calls of a run that gave `trace`."""
    if all(outcome.cost is None for outcome in trace):
        return Profile(note=f"`{lane.executor.name}` measures no cost")
    if lane.executor.name not in _BY_LINE:
        cause = f"`{lane.executor.name}` tells only the cost of a whole call"
    elif subject.ports.on(lane.target.id, lane.label).ports:
        cause = "a port has no source map"
    elif not all(each.metadata.get("sourceMap") for each in artifacts.values()):
        cause = "this build has no source map"
    else:
        return Profile(rows=_by_line(subject, _BY_LINE[lane.executor.name], artifacts))
    costs: Counter[str] = Counter()
    calls: Counter[str] = Counter()
    for step, outcome in zip(subject.script.steps, trace, strict=False):
        if isinstance(step, Call):
            name = step.method if step.to == MAIN else f"{step.to}.{step.method}"
            costs[name] += outcome.cost or 0
            calls[name] += 1
    rows = [ProfileRow(cost=cost, what=f"{name} x{calls[name]}") for name, cost in costs.most_common()]
    return Profile(rows=rows, note=f"by entrypoint, not by line: {cause}")


def _by_line(subject: Subject, profiler: str, artifacts: Mapping[str, Artifact]) -> list[ProfileRow]:
    contracts = subject.contracts | subject.versions
    ours = {key: artifact for key, artifact in artifacts.items() if key in contracts}
    steps, sources = subject.script.steps_with(artifacts), subject.inspector.sources
    try:
        [measured] = shared_worker().stream(
            _measure, profiler, steps, ours, time_limit=subject.time_limit * _SLOWDOWN
        )
    except WorkerLost as error:
        raise ExecutorCrash(f"while it was profiled, {error}") from None
    costs: Counter[SourceLine | str] = Counter()
    for (contract, position), cost in measured.items():
        if contract in contracts:
            file, line, _ = position.rsplit(":", 2)
            costs[sources.file(contracts[contract].module, file).line(int(line))] += cost
        else:
            costs[position] += cost
    return [
        ProfileRow(cost=cost, what=place) if isinstance(place, str) else ProfileRow(cost=cost, source=place)
        for place, cost in costs.most_common()
        if cost
    ]


def _measure(
    profiler: str, steps: Sequence[Step], artifacts: Mapping[str, Artifact]
) -> list[Counter[tuple[str, str]]]:
    """Runs in the worker."""
    return [pkgutil.resolve_name(profiler)(steps, artifacts)]
