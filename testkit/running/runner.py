"""Runs one scenario on any number of executors, and judges each run."""

import time
import traceback
from collections.abc import Collection, Iterable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.diagnostics import Refusal, UsageError
from proofforge.compiler.targets.model import Target
from proofforge.harnesses.protocol import MAIN, CreateAsset, ExecutorCrash, Inapplicable, Outcome, Unavailable
from proofforge.harnesses.registry import Role
from proofforge.testkit.assets.kinds import token_build
from proofforge.testkit.debugging.profiles import profile_of
from proofforge.testkit.messages.paths import shown
from proofforge.testkit.ports.waivers import Held, Steps
from proofforge.testkit.running.claims import has_conditions
from proofforge.testkit.running.compare import SCENARIO, Comparison, Mismatch, Trace, outcome_at
from proofforge.testkit.running.execution import Execution
from proofforge.testkit.running.port_claims import broken_by_port
from proofforge.testkit.running.ported import (
    first_lane,
    labelled,
    ports_left_out,
    waiver_results,
    why_not_ported,
)
from proofforge.testkit.running.results import (
    CLAIM,
    REFERENCE,
    Memory,
    Results,
    Run,
    ScenarioResult,
    Status,
    Unchecked,
    Variant,
    column_of,
)
from proofforge.testkit.running.selection import Lane, Settings, chain_of
from proofforge.testkit.running.state import STATE, say_state, storage_unchecked, why_unread
from proofforge.testkit.running.subject import ContractsRefused, Subject, load_contracts
from proofforge.testkit.running.variants import Recipe, has_counters, other_builds
from proofforge.testkit.running.wrong_writes import first_wrong_write
from proofforge.testkit.scenario import name_of
from proofforge.testkit.scenario.bind import chosen_targets, read_header
from proofforge.testkit.scenario.load import load_scenario
from proofforge.testkit.scenario.lookalikes import lookalike_actors
from proofforge.testkit.scenario.script import Action, Deployment, Upgrading

Builds = dict[str, pipeline.Build]
"""By address."""

_HOW_IT_DIFFERS = {
    "fault": "ends in a fault",
    CLAIM: "breaks a claim",
    "budget": "is over budget",
    "allocator": "miscounts allocations",
}


class ScenarioRunner:
    """Raises `UsageError` if the scenario cannot be read or is malformed."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self.scenario = load_scenario(path)
        self.settings = settings
        self.traces: dict[str, Trace] = {}
        """Of the runs so far, by `Run.column`."""
        self.references: dict[str, Trace] = {}
        """Likewise, the reference's under the addresses of each run that has its own."""
        sources, self.rejects = read_header(self.scenario)
        self._targets = chosen_targets(self.scenario)
        self._subject: Subject | Exception
        try:
            self._subject = Subject(
                self.scenario, load_contracts(sources), settings.root, settings.time_limit
            )
        except UsageError:
            raise
        except Exception as error:  # a refusal, or a fault of ours: each run reports it
            self._subject = error

    @property
    def subject(self) -> Subject:
        """Raises `ContractsRefused` if no target would accept the contracts."""
        if isinstance(self._subject, Exception):
            raise self._subject
        return self._subject

    def lanes(self, chosen: Iterable[Lane | None]) -> list[Lane | None]:
        """Those of the scenario's own `targets`, once for each of their ports."""
        lanes: list[Lane | None] = []
        for lane in chosen:
            if lane is None or self._targets is None or lane.target.id in self._targets:
                several = lane and isinstance(self._subject, Subject) and labelled(lane, self._subject.ports)
                lanes += several or [lane]
        return [lane for at, lane in enumerate(lanes) if lane not in lanes[:at]]

    def recipe(self, settings: Settings | None = None) -> Recipe:
        """That of the deployable build."""
        options = {**self.scenario.table.options, **(settings or self.settings).options}
        return Recipe("the deployable build", options)

    def build(self, target: Target, recipe: Recipe, *, optimize: bool) -> Builds:
        """What no port replaces there, with later versions and tokens. Raises `ContractsRefused`."""
        builds, refusals = {}, []
        build = partial(
            pipeline.build,
            target=target,
            options=recipe.options,
            optimize=optimize,
            erase_releases=recipe.erase_releases,
        )
        ported = self.subject.ports.on(target.id).ports
        contracts = {name: each for name, each in self.subject.contracts.items() if name not in ported}
        for contract in {id(each): each for each in contracts.values()}.values():
            try:
                builds[contract.path] = build(contract.module)
            except Refusal as refusal:
                refusals.append((contract.path, refusal))
        if refusals:
            raise ContractsRefused(refusals)
        built = {name: builds[contract.path] for name, contract in contracts.items()}
        for step in self.subject.script.steps:
            if isinstance(step, CreateAsset) and (token := token_build(step, target)):
                built[step.name] = token
            elif isinstance(step, Upgrading):
                if step.name in ported:
                    raise Inapplicable("only ProofForge's own builds can be upgraded, and a port runs here")
                version = self.subject.versions[step.version]
                try:
                    built[step.version] = build(version.module, upgrade_from=built[step.replaces].artifact)
                except Refusal as refusal:
                    raise ContractsRefused([(version.path, refusal)]) from None
        return built

    def subject_on(self, lane: Lane, execution: Execution, builds: Builds) -> Subject:
        """For the next run there."""
        return self.subject.for_next_run(execution, lane, _artifacts(builds))

    def standard(self, lane: Lane, subject: Subject) -> tuple[str | None, Trace | None]:
        """The name and the trace of what the lane must equal: the reference, or else the first port."""
        baseline = subject.ports.baseline
        if baseline is None:
            return REFERENCE, subject.reference
        if _is_baseline(subject, lane) or subject.differs_by_chain:
            return None, None
        first = first_lane(baseline, subject.ports)
        name = column_of(first.target.short_name, first.executor.name, first.label)
        if name not in self.traces:
            self.traces[name] = self.standard_of(subject, subject.script.steps)
        return name, self.traces[name]

    def standard_of(self, subject: Subject, steps: Steps) -> Trace:
        if subject.ports.baseline is None:
            return subject.reference_of(steps)
        first = first_lane(subject.ports.baseline, subject.ports)
        execution = Execution(first.executor, self.settings.time_limit)
        execution.version()
        builds = self.build(first.target, self.recipe(), optimize=self.settings.optimize)
        return subject.ports.on(first.target.id).run(execution, steps, _artifacts(builds))

    def run(self, lane: Lane | None, settings: Settings | None = None) -> Run:
        """On the reference alone if `lane` is None. Whatever goes wrong is in the result."""
        settings = settings or self.settings
        attempt = _Attempt(self, lane, settings)
        started = time.perf_counter()
        try:
            run = attempt.carry_out()
        except ContractsRefused as refused:
            run = attempt.judge_refusal(refused)
        except Unavailable as error:
            run = attempt.end(Status.UNAVAILABLE, str(error))
        except Inapplicable as error:
            run = attempt.end(Status.INAPPLICABLE, str(error))
        except (ExecutorCrash, UsageError) as error:
            run = attempt.end(Status.FAILED, str(error))
        except Exception:
            run = attempt.end(
                Status.FAILED, f"a fault in ProofForge\n{traceback.format_exc()}", internal=True
            )
        return run.model_copy(update={"seconds": round(time.perf_counter() - started, 3)})

    def side_by_side(self, run: Run) -> Run:
        """The run, with every trace so far set beside its first difference."""
        if run.difference is None or (run.difference.aspect == STATE and run.difference.against != SCENARIO):
            return run
        position = run.difference.position
        action, aspect = self.subject.script.action_at(position), run.difference.aspect
        reference = self.references.get(run.column, self.subject.reference)

        def say(outcome: Outcome | None) -> str:
            if aspect == STATE and outcome and action.expectation.state:
                return say_state(action.contract, action.expectation.state, outcome)
            return self.subject.wording.say_outcome(action.method, outcome)

        outcomes = {
            name: say(outcome_at(trace, position))
            for name, trace in {REFERENCE: reference, **self.traces}.items()
            if trace
        }
        return run.model_copy(update={"difference": run.difference.model_copy(update={"outcomes": outcomes})})

    def results(self, runs: Iterable[Run], lanes: Iterable[Lane | None], *, coverage: bool) -> Results:
        path = shown(self.scenario.path, self.settings.root)
        seen = self._subject.inspected(self.settings) if isinstance(self._subject, Subject) else None
        return Results(
            scenarios=[
                ScenarioResult(
                    name=self.scenario.name, path=path, runs=[*map(self.side_by_side, runs)], inspection=seen
                )
            ],
            contracts=self._subject.coverage() if coverage and isinstance(self._subject, Subject) else [],
            capabilities={
                lane.target.short_name: [row.capability for row in lane.target.lowerings]
                for lane in lanes
                if lane
            },
        )


def _artifacts(builds: Builds) -> dict[str, Artifact]:
    return {name: build.artifact for name, build in builds.items()}


def _is_baseline(subject: Subject, lane: Lane) -> bool:
    """Whether it is the run that the others are held against."""
    return (
        _has_first_port(subject, lane) and lane.executor == first_lane(lane.target.id, subject.ports).executor
    )


def _has_first_port(subject: Subject, lane: Lane) -> bool:
    ports, target = subject.ports, lane.target.id
    return target == ports.baseline and ports.on(target, lane.label) is ports.on(target)


def malformed(path: Path, error: UsageError, settings: Settings) -> Results:
    result = ScenarioResult(name=name_of(path), path=shown(path, settings.root), error=str(error))
    return Results(scenarios=[result])


class _Attempt:
    """One run, with what has been learnt about it so far."""

    _subject: Subject
    """Under the addresses of the latest trace."""

    def __init__(self, runner: ScenarioRunner, lane: Lane | None, settings: Settings) -> None:
        self._runner = runner
        self._lane = lane
        self._settings = settings
        self._known: dict[str, Any] = {
            "target": lane.target.id if lane else REFERENCE,
            "chain": chain_of(lane),
            "executor": lane.executor.name if lane else "interpreter",
            "label": lane.label if lane else None,
            "optimization": int(settings.optimize),
            "cost_unit": (lane and lane.target.cost_unit) or "",
        }

    def end(self, status: Status, reason: str = "", **more: Any) -> Run:
        return Run(status=status, reason=reason, **self._known, **more)

    def judge_refusal(self, refused: ContractsRefused) -> Run:
        expected = self._runner.rejects.get(self._known["target"])
        if refused.cited == expected:
            return self.end(Status.REJECTED, _ids(expected), capabilities=sorted(expected))
        wanted = (
            f"for {_ids(refused.cited)}, not for {_ids(expected)}"
            if expected
            else "and `rejects` does not say so"
        )
        reason = f"the contract is refused {wanted}\n\n{refused}"
        return self.end(Status.FAILED, reason, capabilities=sorted(refused.cited))

    def carry_out(self) -> Run:
        subject = self._subject = self._runner.subject
        lane = self._lane
        if missing := subject.ports.unavailable.get(self._known["target"]):
            raise Unavailable(missing)
        if not subject.ports.covers(self._known["target"]):
            raise Inapplicable("a contract has no source, and no port for this target")
        builds_ours = self._settings.ports_only and self._known["target"] not in self._runner.rejects
        if builds_ours and (cause := why_not_ported(lane, subject.ports)):
            return self.end(Status.FAILED, cause)
        if lane is None:
            self._record(subject.reference)
            mismatch = subject.comparison.first_mismatch(subject.reference, None, REFERENCE)
            return self._verdict(self._or_broken_claim(mismatch))
        recipe = self._runner.recipe(self._settings)
        builds = self._runner.build(lane.target, recipe, optimize=self._settings.optimize)
        if expected := self._runner.rejects.get(lane.target.id):
            return self.end(Status.FAILED, f"the contract builds, but `rejects` says {_ids(expected)}")
        if subject.reference_timed_out:
            stopped = subject.script.action_at(len(subject.reference) - 1)
            cause = f"{stopped.title}, `{stopped.method.name}`: {subject.reference[-1].fault}"
            return self.end(Status.FAILED, f"at {cause}, so the chain was not run")
        lineup = subject.ports.on(lane.target.id, lane.label)
        self._known["ports"] = [port.record for port in (*lineup.ports.values(), *lineup.tokens.values())]
        self._known["code_bytes"] = (lineup.ports.get(MAIN) or builds[MAIN]).artifact.code_bytes
        execution = Execution(lane.executor, self._settings.time_limit)
        self._known["executor_version"] = execution.version()
        has_assets = any(module.assets for module in subject.modules.values())
        rules = execution.unchecked(upgrades=bool(subject.upgrades), assets=has_assets)
        self._known["unchecked"] = [Unchecked(subject=rule, reason=reason) for rule, reason in rules.items()]
        self._note_ports_left_out()
        subject = self._subject = self._runner.subject_on(lane, execution, builds)
        self._known["capabilities"] = _capabilities_reached(subject, builds)
        column = self.end(Status.PASSED).column
        if subject.differs_by_chain:
            self._known["own_addresses"], self._runner.references[column] = True, subject.reference
            if subject.ports.baseline and not _is_baseline(subject, lane):
                reason = "`address_id` differs by chain, and no model gives the trace under these addresses"
                self._known["unchecked"].append(Unchecked(subject="agreement between ports", reason=reason))
        name, standard = self._runner.standard(lane, subject)
        self._known["compared_with"] = name
        held = self._hold(lane, execution, builds, standard)
        trace = self._runner.traces[column] = held.trace
        self._known["waivers"] = waiver_results([held.waivers])
        self._record(trace)
        if self._settings.profile:
            self._known["profile"] = profile_of(subject, lane, _artifacts(builds), trace)
        comparison = Comparison(held.expecting(subject.script), subject.wording)
        mismatch = comparison.first_mismatch(trace, held.standard, name or SCENARIO)
        if mismatch := self._or_broken_claim(mismatch, held):
            if (mismatch.aspect, mismatch.against) == (STATE, REFERENCE) and not self._known["ports"]:
                mismatch = first_wrong_write(mismatch, subject, execution, _artifacts(builds))
            return self._verdict(mismatch)
        self._note_unread_storage(trace, lineup.ports)
        if self._settings.budgets and (mismatch := self._check_budgets(lane, trace)):
            return self._verdict(mismatch)
        # The other builds prove our allocators, which is no matter for a run with ports.
        if lineup.ports or lineup.tokens:
            self._leave_counts_unchecked(lane, "a run with ports counts no allocations", required=False)
            return self.end(Status.PASSED)
        return self._try_other_builds(lane, execution, recipe, builds, trace)

    def _or_broken_claim(self, mismatch: Mismatch | None, held: Held | None = None) -> Mismatch | None:
        """A chain that has equalled the reference so far has broken the claim with it."""
        subject = self._subject
        if subject.ports.baseline and has_conditions(each.module for each in subject.contracts.values()):
            reason = "claims are checked on the reference, which cannot run a contract that has only ports"
            self._known.setdefault("unchecked", []).append(Unchecked(subject="claims", reason=reason))
        broken = subject.broken_claim
        if held and subject.reference and not broken:
            broken = broken_by_port(
                subject.script.steps, subject.modules, held, subject.time_limit, subject.ids
            )
        return broken.or_earlier(mismatch) if broken else mismatch

    def _hold(self, lane: Lane, execution: Execution, builds: Builds, standard: Trace | None) -> Held:
        subject = self._subject
        lineup, again = (
            subject.ports.on(lane.target.id, lane.label),
            partial(self._runner.standard_of, subject),
        )
        run = partial(lineup.hold, execution, subject.script.steps, _artifacts(builds))
        if _has_first_port(subject, lane):  # Against itself, on another executor, a port has no excuse.
            return replace(run(None, again), standard=standard)
        return run(standard, again)

    def _check_budgets(self, lane: Lane, trace: Trace) -> Mismatch | None:
        if not self._settings.optimize:
            reason = "budgets are for builds at -O1"
        elif lane.executor.role is Role.NODE:
            reason = "a node adds charges of its own"
        elif lane.executor.role is not Role.DEFAULT and all(outcome.cost is None for outcome in trace):
            reason = f"`{lane.executor.name}` measures no cost"
        else:
            return self._runner.subject.comparison.over_budget(trace, lane.target)
        actions = [a for a in self._runner.subject.script.actions if lane.target.id in a.expectation.budget]
        self._leave_unchecked("budget", actions, reason, required=self._settings.optimize)
        return None

    def _note_unread_storage(self, trace: Trace, ports: Collection[str]) -> None:
        self._known["unchecked"] += storage_unchecked(trace, self._subject.contracts, ports)
        unread: dict[str, list[Action]] = {}
        for action in (each for each in self._subject.script.actions if each.expectation.state):
            if reason := why_unread(action.contract, trace[action.positions[-1]], ports):
                unread.setdefault(reason, []).append(action)
        for reason, actions in unread.items():
            self._leave_unchecked(STATE, actions, reason, required=not ports)

    def _note_ports_left_out(self) -> None:
        scenario = self._runner.scenario
        if chains := ports_left_out(scenario, self._subject.ports):
            subject = f"port{'s' * (len(chains) > 1)} on {', '.join(chains)}"
            own = scenario.origin(("targets",)).document is scenario.origin(()).document
            line = scenario.origin(("targets" if own else "include",)).line
            note = Unchecked(subject=subject, reason="left out by `targets`", lines=[line])
            self._known["unchecked"].append(note)

    def _leave_counts_unchecked(self, lane: Lane, reason: str, *, required: bool) -> None:
        if has_counters(lane.target):
            actions = [a for a in self._runner.subject.script.actions if a.expectation.allocator]
            self._leave_unchecked("allocator", actions, reason, required=required)

    def _leave_unchecked(self, key: str, actions: list[Action], reason: str, *, required: bool) -> None:
        if lines := [self._runner.scenario.origin((*action.key, key)).line for action in actions]:
            unchecked = Unchecked(subject=key, reason=reason, lines=lines, required=required)
            self._known.setdefault("unchecked", []).append(unchecked)

    def _try_other_builds(
        self, lane: Lane, execution: Execution, main: Recipe, builds: Builds, trace: Trace
    ) -> Run:
        subject = self._subject
        variants = self._known["variants"] = []
        counted = any(action.expectation.allocator for action in subject.script.actions)
        counts_checked = False
        for recipe in other_builds(lane, main.options, releases=subject.releases, expects_counts=counted):
            try:
                others = self._runner.build(lane.target, recipe, optimize=self._settings.optimize)
            except ContractsRefused as refused:
                # A binding that cannot reuse, or whose region is too small, is right to refuse.
                if all(cited.startswith("alloc.") for cited in refused.cited):
                    continue
                return self.end(Status.FAILED, f"with {recipe.name}, the contract is refused\n\n{refused}")
            same_bytes = all(
                others[name].artifact.files == build.artifact.files for name, build in builds.items()
            )
            self._subject, other, model = subject, trace, trace
            if not same_bytes:
                self._subject = self._runner.subject_on(lane, execution, others)
                other = execution.run(
                    self._subject.script.steps_with(_artifacts(others)), self._subject.reference
                )
                # A node gives each run other addresses. The first trace has been seen to be the reference's.
                model = self._subject.reference if subject.differs_by_chain else trace
            mismatch = self._subject.comparison.first_mismatch(other, model, main.name)
            if mismatch := mismatch or (
                subject.comparison.miscounted(other) if recipe.checks_counts else None
            ):
                return self._verdict(mismatch, f"with {recipe.name}, ")
            variants.append(Variant(name=recipe.name, memory=_memory(other) if recipe.counts else None))
            counts_checked |= recipe.checks_counts
        if not counts_checked:
            reason = (
                "the reusing allocator refuses the contract"
                if lane.executor.role is Role.DEFAULT
                else f"`{lane.executor.name}` reads no counters"
            )
            self._leave_counts_unchecked(lane, reason, required=True)
        return self.end(Status.PASSED)

    def _record(self, trace: Trace) -> None:
        results = self._runner.subject.step_results(trace)
        self._known["deploy"] = next((result for key, result in results if key == ("deploy",)), None)
        for step, outcome in zip(self._runner.subject.script.steps, trace, strict=False):
            if isinstance(step, Deployment) and step.name == MAIN and outcome.code_bytes is not None:
                self._known["code_bytes"] = outcome.code_bytes
        self._known["steps"] = [result for key, result in results if key[0] == "step"]

    def _verdict(self, mismatch: Mismatch | None, prefix: str = "") -> Run:
        if mismatch is None:
            return self.end(Status.PASSED)
        difference = self._subject.difference(mismatch)
        other = {SCENARIO: "the scenario", REFERENCE: "the reference"}.get(mismatch.against, mismatch.against)
        how = _HOW_IT_DIFFERS.get(mismatch.aspect, f"differs from {other} in `{mismatch.aspect}`")
        reason = f"{prefix}{difference.step}, {how}"
        if mismatch.against == SCENARIO and (names := lookalike_actors(self._runner.subject.script)):
            reason += f"\n  hint: {' and '.join(map(ascii, names))} are different actors"
        return self.end(Status.FAILED, reason, difference=difference)


def _ids(ids: Iterable[str]) -> str:
    return ", ".join(f"`{each}`" for each in sorted(ids))


def _capabilities_reached(subject: Subject, builds: Builds) -> list[str]:
    reached = {name: subject.reached(name) for name in builds}
    uses = ((name, use) for name, build in builds.items() for use in build.context.capabilities)
    return sorted({use.lowering.capability for name, use in uses if use.span in reached[name]})


def _memory(trace: Trace) -> Memory | None:
    counters = [outcome.allocator for outcome in trace if outcome.allocator]
    if not counters:
        return None
    return Memory(
        allocations=sum(each.allocations for each in counters),
        reuses=sum(each.reuses for each in counters),
        deallocations=sum(each.deallocations for each in counters),
        peak_bytes=max(each.peak_bytes for each in counters),
    )
