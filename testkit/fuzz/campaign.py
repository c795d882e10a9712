"""One seeded fuzzing run: judges each case, and keeps the tally and the findings."""

import functools
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, replace

from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.harnesses.protocol import Call, Inapplicable, Outcome
from proofforge.testkit.debugging.traced_chain import explain_last_step
from proofforge.testkit.fuzz.actions import Action, SetUp, addressee, is_timely
from proofforge.testkit.fuzz.evidence import Evidence
from proofforge.testkit.fuzz.search.probes import Alarm
from proofforge.testkit.fuzz.shrink import Shrinker
from proofforge.testkit.fuzz.trial import CRASH, AgainstClaims, CannotBuild, Case, Difference, Judge, OnChain
from proofforge.testkit.ports.waivers import WaiverUse
from proofforge.testkit.running.claims import has_conditions
from proofforge.testkit.running.reference import ReferenceChain
from proofforge.testkit.running.results import MOST_STATEMENTS, FindingResult, Unchecked
from proofforge.testkit.running.state import reference_state
from proofforge.testkit.scenario.script import Upgrading


class ReferenceTimedOut(Exception):
    """Every further case would wait as long, so the run ends."""


def claim_judges(case: Case) -> list[AgainstClaims]:
    """Claims are checked on the reference, which runs only if every contract has a source."""
    return [AgainstClaims()] if not case.baseline and has_conditions(case.all_modules.values()) else []


def can_take(judge: Judge, steps: Sequence[Action]) -> bool:
    """Whether its ports can be sent all of the calls."""
    try:
        for step in steps:
            if isinstance(judge, OnChain) and isinstance(step, Call):
                judge.lineup.translate(step, {})
            elif (
                isinstance(judge, OnChain)
                and isinstance(step, Upgrading)
                and step.version not in judge.versions
            ):
                return False
    except Inapplicable:
        return False
    return True


def _broken(chain: ReferenceChain) -> list[Alarm]:
    return list(dict.fromkeys((b.contract, b.condition) for found in chain.breaches.values() for b in found))


@dataclass(frozen=True)
class Finding:
    judge: Judge
    case: Case
    difference: Difference

    @functools.cached_property
    def title(self) -> str:
        if isinstance(self.judge, AgainstClaims):
            return "a claim is broken"
        return f"{self.judge} differs; at fault: {self.judge.culprit(self.case)}"

    @functools.cached_property
    def result(self) -> FindingResult:
        case, difference = self.case, self.difference
        call = None if difference.aspect == CRASH else case.say(case.steps[difference.position])
        return FindingResult(title=self.title, call=call, story=self._story(), **asdict(difference))

    def _story(self) -> str:
        case = self.case
        if case.baseline or self.difference.aspect in (CRASH, "build", "refusal"):
            return ""
        # Shrinking may have edited the source, whose lines are then no longer the file's.
        paths = case.paths if case.source is None else {}
        return explain_last_step(case.steps[: self.difference.position + 1], case.all_modules, paths)

    def __str__(self) -> str:
        return str(self.result)


@dataclass
class Campaign:
    """A judge that has found something rests, since it would mostly find the same fault again."""

    on_finding: Callable[[Finding], None] = lambda _: None
    findings: list[Finding] = field(default_factory=list)
    examples: int = 0
    cases: int = 0
    """An example makes several where ports cannot be sent the same calls."""
    calls: int = 0
    succeeded: int = 0
    touched_state: int = 0
    """Of those that succeeded."""
    dropped: int = 0
    sees_state: bool = True
    """Only the reference shows what a call touches."""
    judged: Counter[str] = field(default_factory=Counter)
    refused: Counter[tuple[str, str]] = field(default_factory=Counter)
    """By judge and limit."""
    evidence: defaultdict[str, Evidence] = field(default_factory=lambda: defaultdict(Evidence))
    """By judge."""
    left_out: dict[str, list[str]] = field(default_factory=dict)
    """The methods that each judge's ports omit."""
    sent: defaultdict[str, set[str]] = field(default_factory=lambda: defaultdict(set))
    """The methods that each judge was sent."""
    withheld: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    """The calls that each judge's ports could not be sent, by method."""
    waivers: defaultdict[str, list[Sequence[WaiverUse]]] = field(default_factory=lambda: defaultdict(list))
    """By judge, what its waivers did in each case."""
    unchecked: defaultdict[str, dict[str, Unchecked]] = field(default_factory=lambda: defaultdict(dict))
    """By judge and subject, the storage that some case could not compare."""

    def at_rest(self, judge: Judge) -> bool:
        return any(str(finding.judge) == str(judge) for finding in self.findings)

    def run(self, case: Case, judges: Sequence[Judge]) -> None:
        """Raises `ReferenceTimedOut`."""
        case, broken = self._rehearse(case)
        for general in claim_judges(case):
            self.judged[str(general)] += 1
            self.evidence[str(general)].add(case, ())
        for judge in judges:
            if self.at_rest(judge):
                continue
            try:
                verdict = judge.check(case)
            except CannotBuild as limit:
                self.refused[str(judge), str(limit)] += 1
                continue
            self.judged[str(judge)] += 1
            self.evidence[str(judge)].add(case, {at for use in verdict.waivers for at in use.differed})
            self.unchecked[str(judge)] |= {each.subject: each for each in verdict.unchecked}
            if verdict.waivers:
                self.waivers[str(judge)].append(verdict.waivers)
            if difference := verdict.difference:
                self._report(judge, case, difference)
        for claim in broken:
            self.confirm(case, claim, judges)

    def confirm(self, case: Case, claim: Alarm, judges: Sequence[Judge]) -> bool:
        """Whether the reference has seen the claim broken. The judges are then given what it shrinks to."""
        if self.at_rest(judge := AgainstClaims(claim)):
            return True
        if difference := judge.check(case).difference:
            # A broken claim is shown in the user's own file, whose mending the replay must follow.
            shrunk = self._report(judge, replace(case, source=None, may_fail=True), difference)
            self.judged[str(judge)] += 1
            if takers := [each for each in judges if can_take(each, shrunk.steps)]:
                self.run(replace(case, steps=shrunk.steps), takers)
        return difference is not None

    def _report(self, judge: Judge, case: Case, difference: Difference) -> Case:
        self.findings.append(finding := Finding(judge, *Shrinker(judge, case, difference).run()))
        self.on_finding(finding)
        return finding.case

    def why_unchecked(self, judge: Judge) -> str | None:
        """Why it means nothing that this judge found no difference."""
        if self.at_rest(judge):
            return None
        if not self.judged[str(judge)]:
            limits = [limit for who, limit in self.refused if who == str(judge)]
            return f"every case was refused for {', '.join(limits)}" if limits else "no case suited it"
        evidence = self.evidence[str(judge)]
        if isinstance(judge, AgainstClaims) and evidence.failed_calls.total() < evidence.calls:
            return None  # A claim needs no call to show anything.
        return evidence.why_none(dropped=bool(self.dropped))

    def _rehearse(self, case: Case) -> tuple[Case, list[Alarm]]:
        """Counts what the reference does, drops the calls that are too long, and lists the broken claims."""
        self.cases += 1
        if case.baseline:
            self._count_on_baseline(case)
            return case, []
        chain, touched = ReferenceChain(case.time_limit, claims=True), [False]

        def observe(contract: str, statement: n.Stmt) -> None:
            chain.observe(contract, statement)
            place = walk.place_of(statement)
            touched[0] |= place is not None and isinstance(place.root, n.State)

        chain.world.observer, usual = observe, chain.world.max_statements
        steps: list[Action] = []
        trace: list[Outcome] = []
        for step in case.steps:
            touched[0] = False
            if isinstance(step, SetUp):
                chain.world.max_statements = usual
                outcome = chain.step(step, case.modules)
                if chain.timed_out:
                    raise ReferenceTimedOut(f"at a deployment, {outcome.fault}")
                if outcome.failure is not None or outcome.fault is not None:
                    trace.append(replace(outcome, state=reference_state(chain.world)))
                    return case.answered(case.steps, trace), _broken(chain)
            elif case.versions and not is_timely(chain.world, case.all_modules, step):
                continue
            else:
                chain.world.max_statements = MOST_STATEMENTS
                outcome = chain.step(step, case.all_modules)
                if chain.timed_out:
                    raise ReferenceTimedOut(f"at a call of `{addressee(step)[1]}`, {outcome.fault}")
                if outcome.fault is not None:
                    self.dropped += 1
                    continue
                self.calls += 1
                self.succeeded += outcome.failure is None
                self.touched_state += outcome.failure is None and touched[0]
            steps.append(step)
            trace.append(outcome)
        trace[-1] = replace(trace[-1], state=reference_state(chain.world))
        return case.answered(tuple(steps), trace), _broken(chain)

    def _count_on_baseline(self, case: Case) -> None:
        self.sees_state = False
        with suppress(CannotBuild):  # each judge reports it
            calls = case.reference[case.deployments :]
            self.calls += len(calls)
            self.succeeded += sum(each.failure is None and each.fault is None for each in calls)
