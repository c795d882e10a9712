"""Decides which lanes take part in the fuzzing of a file, and says why the others do not."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.targets.registry import find_target
from proofforge.harnesses.protocol import MAIN, Unavailable
from proofforge.testkit.fuzz.sequences import judge_for
from proofforge.testkit.fuzz.trial import Case, Judge, OnChain
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.execution import Execution
from proofforge.testkit.running.ported import labelled, why_not_ported
from proofforge.testkit.running.results import REFERENCE, FuzzRun, Status
from proofforge.testkit.running.selection import Lane, Settings, select_lanes
from proofforge.testkit.scenario.bind import chosen_targets

_FASTEST_EXECUTORS = {"evm": "revm"}


class NothingToFuzz(UsageError):
    """The scenario is sound, and offers no calls to compare."""

    def __init__(self, cause: str, left_out: Sequence[FuzzRun] = ()) -> None:
        """`left_out` holds the runs that go unchecked for it."""
        super().__init__(cause)
        self.left_out = left_out


def fuzzing_lanes(targets: Sequence[str], executors: Sequence[str]) -> list[Lane]:
    """Like `select_lanes`, with each target's fastest executor as its default."""
    lanes = [lane for lane in select_lanes(targets, executors) if lane]
    for at, lane in enumerate(lanes):
        if (fastest := _FASTEST_EXECUTORS.get(lane.target.id)) and lane.executor.name not in executors:
            lanes[at : at + 1] = filter(None, select_lanes([lane.target.id], [fastest]))
    return [lane for at, lane in enumerate(lanes) if lane not in lanes[:at]]


def why_unavailable(lane: Lane) -> str | None:
    try:
        Execution(lane.executor).version()
    except Unavailable as missing:
        return str(missing)
    return None


def run_of(judge: Judge, status: Status, reason: str = "", **more: Any) -> FuzzRun:
    known = {"name": str(judge), "status": status, "reason": reason, **more}
    if not isinstance(judge, OnChain):
        return FuzzRun(target=REFERENCE, chain=REFERENCE, executor="interpreter", **known)
    return FuzzRun(
        target=judge.lane.target.id,
        chain=judge.lane.target.short_name,
        executor=judge.lane.executor.name,
        label=judge.lineup.label,
        optimization=int(judge.optimize),
        ports=[port.record for port in judge.lineup.ports.values()],
        **known,
    )


@dataclass
class Entrants:
    base: Case
    judges: list[OnChain] = field(default_factory=list)
    left_out: list[FuzzRun] = field(default_factory=list)


def entrants(base: Case, lanes: Sequence[Lane], settings: Settings, *, insisted: bool) -> Entrants:
    """`insisted` says that the user named the file and the targets. Raises `UsageError` and `Refusal`."""
    if base.scenario and base.scenario.table.deploy.fails is not None:
        raise NothingToFuzz(f"the deployment in {base.scenario.path} fails, so there is nothing to call")
    found = Entrants(base)
    for lane in _meant(base, lanes):
        if missing := base.ports.unavailable.get(lane.target.id):
            found.left_out.append(run_of(OnChain(lane, settings.optimize), Status.UNAVAILABLE, missing))
            continue
        if insisted and not base.ports.covers(lane.target.id):
            raise UsageError(f"a contract has no source, and no port for `{lane.target.short_name}`")
        entrant = _enter(base, lane, settings, insisted)
        if isinstance(entrant, OnChain):
            found.judges.append(entrant)
        else:
            found.left_out.append(entrant)
    if base.ports.baseline:
        _choose_baseline(found, base.ports.baseline, settings)
    return found


def _meant(base: Case, lanes: Sequence[Lane]) -> list[Lane]:
    """Those that the scenario is for, once for each of their ports."""
    if base.scenario is None:
        return list(lanes)
    targets = chosen_targets(base.scenario) or {lane.target.id for lane in lanes}
    rejecting = {find_target(name).id for name in base.scenario.table.rejects}
    meant = (lane for lane in lanes if lane.target.id in targets and lane.target.id not in rejecting)
    ported = [each for lane in meant for each in labelled(lane, base.ports)]
    return [lane for at, lane in enumerate(ported) if lane not in ported[:at]]


def _enter(base: Case, lane: Lane, settings: Settings, insisted: bool) -> OnChain | FuzzRun:
    judge = OnChain(lane, settings.optimize, lineup=base.ports.on(lane.target.id, lane.label))
    if not base.ports.covers(lane.target.id):
        return run_of(judge, Status.INAPPLICABLE, "a contract has no source, and no port for this target")
    if settings.ports_only and (cause := why_not_ported(lane, base.ports)):
        return run_of(judge, Status.FAILED, cause)
    if cause := why_unavailable(lane):
        return run_of(judge, Status.UNAVAILABLE, cause)
    try:
        return judge_for(base, lane, settings.optimize)
    except Refusal as refusal:
        said = refusal.render(base.paths[MAIN].parent if MAIN in base.paths else None)
        if insisted:
            return run_of(judge, Status.FAILED, f"a chosen target refuses the contract\n{said}")
        return run_of(judge, Status.INAPPLICABLE, f"the target refuses the contract\n{said}")


def _choose_baseline(found: Entrants, target: str, settings: Settings) -> None:
    """Without a model, the first port answers for the reference, and the others are held against it."""
    lineup = found.base.ports.on(target)
    first = next((judge for judge in found.judges if judge.lineup is lineup), None)
    if first is None:
        lane = labelled(fuzzing_lanes([target], [])[0], found.base.ports)[0]
        if missing := why_unavailable(lane):
            raise UsageError(f"{lane.target.short_name} is unavailable: {missing}")
        first = judge_for(found.base, lane, settings.optimize)
    found.base = replace(found.base, baseline=first)
    found.judges = [judge for judge in found.judges if judge is not first]
    if not found.judges and all(run.status is Status.INAPPLICABLE for run in found.left_out):
        cause = "there is nothing to compare: fuzzing needs a `contract`, or two ports"
        alone = run_of(first, Status.INAPPLICABLE, "there is no model or other port to hold it against")
        raise NothingToFuzz(cause, [alone, *found.left_out])
