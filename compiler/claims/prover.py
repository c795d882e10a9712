"""Grades a contract's invariants, `requires`, `ensures` and `succeeds`, by induction over its calls."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import z3

from proofforge.compiler.claims import counterexamples, reach
from proofforge.compiler.claims.attempts import TOO_LONG, Attempts, Doubt, Proof
from proofforge.compiler.claims.concrete import monitor, walks
from proofforge.compiler.claims.concrete.walks import Walks
from proofforge.compiler.claims.peer_script import is_scriptable
from proofforge.compiler.claims.results import Finding, Grade, Step, Verdict
from proofforge.compiler.claims.subject import CLOCKS, Obligation, Subject
from proofforge.compiler.contract.diagnostics import CompilerFault
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.claim_terms import subterms
from proofforge.compiler.ir.module import FunctionKind

VACUOUS = "vacuous"
ONLY_IN_AN_UPGRADE = "`@migrate` runs only in an upgrade, which `verify --upgrade-from OLD_CONTRACT` checks"
OLDEST_IS_AN_UPGRADE = (
    "the oldest version given has a `@migrate`, and its invariants count as they would after a fresh "
    "deployment; if it was an upgrade, give `--upgrade-from` for each version before it too, oldest first"
)

_SOLVER = f"z3 {z3.get_version_string()}"
_UNTOUCHED = "induction, since the entry writes nothing that it reads"
_TRUE = z3.BoolVal(True)
_CLOCKS = tuple(map(n.Env, CLOCKS))


@dataclass(frozen=True)
class Effort:
    solver: float = 1.0
    """A multiple of the solver's usual budget."""
    calls: int = 1_000
    """Random ones."""
    seed: int = 0


class Prover:
    def __init__(self, subject: Subject, effort: Effort) -> None:
        self.subject, self.effort = subject, effort
        self.inherited = Prover(subject.old, effort).trusted if subject.old else frozenset()
        """The old version's invariants that are proved. An upgrade may be there because another is false."""
        self.attempts = Attempts(subject, effort.solver, self.inherited)

    @cached_property
    def walks(self) -> Walks:
        return walks.random_walks(self.subject, self.effort.calls, self.effort.seed)

    @cached_property
    def trusted(self) -> frozenset[int]:
        """The largest set of invariants that prove each other. No proof assumes any other."""
        trusted = frozenset(self.subject.invariants)
        while failing := {claim for claim in sorted(trusted) if not self._is_inductive(claim, trusted)}:
            trusted -= failing
        return trusted

    def _is_inductive(self, claim: int, invariants: frozenset[int]) -> bool:
        return all(self._proved(each, invariants) for each in self.subject.obligations(claim))

    @cached_property
    def dead(self) -> list[str]:
        """The entrypoints that can never succeed."""
        silent = (f.name for f in self.subject.entrypoints if f.name not in self.walks.succeeded)
        return [
            name for name in silent if self.attempts.never(name, lambda call: call.end.guard, self.trusted)
        ]

    def verdict(self, claim: int) -> Verdict:
        condition, obligations = self.subject.conditions[claim], self.subject.obligations(claim)
        if not obligations:
            return Verdict(condition, Grade.UNKNOWN, _SOLVER, note=ONLY_IN_AN_UPGRADE)
        findings = tuple(map(self._finding, obligations))
        assumptions = tuple(self._assumptions(claim, findings))
        if all(each.grade.is_proved for each in findings) and (why := self._vacuity(claim)):
            return Verdict(
                condition, Grade.UNKNOWN, _SOLVER, assumptions, f"it holds only vacuously: {why}", (VACUOUS,)
            )
        weakest = min(findings, key=lambda each: each.grade.strength)
        return Verdict(condition, weakest.grade, weakest.method, assumptions, weakest.note, findings=findings)

    def _finding(self, obligation: Obligation) -> Finding:
        subject, (claim, name) = self.subject, obligation
        steps = self.walks.breaches.get(obligation)
        if proved := self._proved(obligation, self.trusted):
            if steps:
                raise CompilerFault(f"`{subject.conditions[claim].text}` was proved, but {steps} breaks it")
            return proved
        if steps:
            steps = walks.shortened(subject, steps, obligation)
            if not is_scriptable(steps) and (better := self._solved(obligation)) and is_scriptable(better):
                return self._reached(obligation, better, _SOLVER)
            return self._reached(obligation, steps, "a random run")
        # A state that breaks a declared invariant is no counterexample to another claim.
        attempt = self.attempts.attempt(obligation, frozenset(subject.invariants))
        # Where the solver could not judge one call, it has no hope with hundreds.
        far = not isinstance(attempt, Doubt) or attempt is TOO_LONG
        if steps := self._solved(obligation) or (self._solved(obligation, in_series=True) if far else None):
            return self._reached(obligation, steps, _SOLVER)
        drills = self.effort.calls and not subject.is_beginning(name)
        last = attempt.step if isinstance(attempt, monitor.Run) and drills else None
        if last and (steps := walks.drilled(subject, obligation, last, self.effort.seed)):
            return self._reached(obligation, steps, "a random run")
        match attempt:
            case Proof():
                others = (
                    subject.conditions[i].text for i in subject.invariants if i not in {claim, *self.trusted}
                )
                note = f"it rests on what is not proved: {', '.join(f'`{text}`' for text in others)}"
                return Finding(name, Grade.UNKNOWN, _SOLVER, note)
            case Doubt(reason, suspect):
                if suspect or not (runs := self.walks.checks[obligation]):
                    return Finding(name, Grade.UNKNOWN, _SOLVER, reason)
                return Finding(name, Grade.TESTED, f"{runs:,} random runs", reason)
        note = "no call sequence from deployment was found that leads here, so the state may be unreachable"
        return Finding(
            name, Grade.REFUTED, _SOLVER, note, counterexamples.describe(subject, claim, attempt, ())
        )

    def _proved(self, obligation: Obligation, trusted: frozenset[int]) -> Finding | None:
        """From as few other invariants as is easy: that is quick, and a proof lists only what it needs."""
        subject, (claim, name) = self.subject, obligation
        if subject.leaves_alone(obligation):
            return Finding(name, Grade.PROVED, _UNTOUCHED, goal=_TRUE)
        own = frozenset([claim] if subject.is_invariant(claim) else [])
        trusted = frozenset() if subject.is_beginning(name) else trusted
        for given in (own, own | (subject.neighbours(obligation) & trusted)):
            if proof := self.attempts.quick_proof(obligation, given):
                break
        else:
            given = own | trusted
            if not isinstance(attempt := self.attempts.attempt(obligation, given), Proof):
                return None
            proof = attempt
        assumes = tuple(subject.conditions[each] for each in sorted(given - own))
        if subject.old and subject.functions[name] is subject.migration:
            old = (subject.old.conditions[each] for each in sorted(self.inherited))
            assumes = tuple(replace(each, text=f"{each.text}, of the old version") for each in old)
        method = f"{_SOLVER}, by induction" if own else _SOLVER
        return Finding(name, Grade.PROVED, method, goal=proof.goal, assumes=assumes)

    def _solved(self, obligation: Obligation, in_series: bool = False) -> tuple[Step, ...] | None:
        return reach.find_sequence(self.subject, obligation, self.effort.solver, in_series)

    def _reached(self, obligation: Obligation, steps: tuple[Step, ...], method: str) -> Finding:
        runs = monitor.replay(self.subject, steps, obligation)
        assert runs is not None
        ran = tuple(run.step for run in runs)
        example = counterexamples.describe(self.subject, obligation.claim, runs[-1], ran)
        return Finding(obligation.entrypoint, Grade.REFUTED, method, counterexample=example)

    def _vacuity(self, claim: int) -> str | None:
        subject, owner = self.subject, self.subject.conditions[claim].function
        if all(each.name in self.dead for each in subject.beginnings):
            return "the contract can never be deployed"
        if owner is None:
            return None
        for each in subject.obligations(claim):
            if self.walks.checks[each]:
                return None
            if not self.attempts.never(each.entrypoint, lambda call: call.applies(claim), self.trusted):
                return None
        if subject.conditions[claim].role is c.ConditionKind.SUCCEEDS:
            return f"its condition is false before every call of `{owner}`"
        if subject.functions[owner].role is FunctionKind.HELPER:
            return f"no call of `{owner}` gets that far"
        return f"`{owner}` can never succeed" + ("" if owner in self.dead else " when its `requires` hold")

    def _assumptions(self, claim: int, findings: tuple[Finding, ...]) -> Iterator[str]:
        subject, condition = self.subject, self.subject.conditions[claim]
        if condition.function and condition.role is c.ConditionKind.ENSURES:
            yield from dict.fromkeys(
                f"requires {subject.conditions[i].text}" for i in subject.premises(claim)
            )
        if condition.role is c.ConditionKind.SUCCEEDS:
            yield "the call is well-formed, and within the chain's limits, such as gas"
            if any(subject.footprints[each.entrypoint].pays for each in findings):
                yield "the caller is not the contract itself, and takes what it is paid"
            if any(subject.functions[each.entrypoint].paid for each in findings):
                yield "the tokens that the caller hands over arrive"
            called = {each.entrypoint for each in findings}
            if subject.init.name in called and any(asset.bound_by for asset in subject.module.assets):
                yield "each asset is bound to a token of its own, which the chain accepts"
            if subject.migration and subject.migration.name in called:
                yield "the deployer makes the upgrade"
        if subject.oldest.module.migration:
            which = "the oldest version given" if subject.old else "the contract"
            yield f"{which} is deployed afresh, and not as an upgrade"
        invariants = dict.fromkeys(each for finding in findings for each in finding.assumes)
        yield from (f"invariant {each.text}" for each in invariants)
        assumed = (each for each in (condition, *invariants) if each.function is None)
        if any(part in _CLOCKS for each in assumed for part in subterms(each.term)):
            yield "the chain's clock never goes back"
