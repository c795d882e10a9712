"""Looks for a sequence of calls from deployment that breaks a claim, by solving for all its steps at once."""

import itertools
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Final

from proofforge.compiler.claims.concrete import monitor
from proofforge.compiler.claims.concrete.walks import START, without_waiting
from proofforge.compiler.claims.decoding import Decoder
from proofforge.compiler.claims.peer_script import is_scriptable
from proofforge.compiler.claims.results import Step
from proofforge.compiler.claims.solver import solve
from proofforge.compiler.claims.subject import Obligation, Subject
from proofforge.compiler.claims.symbolic import logic, values
from proofforge.compiler.claims.symbolic.execution import Answer, Budget
from proofforge.compiler.claims.symbolic.logic import Term, Unsupported
from proofforge.compiler.claims.symbolic.repetition import Count, continued
from proofforge.compiler.claims.symbolic.symbols import Input, Symbols
from proofforge.compiler.claims.symbolic.totals import Totals
from proofforge.compiler.claims.symbolic.transactions import (
    Environment,
    Transaction,
    any_environment,
    empty_state,
)
from proofforge.compiler.claims.symbolic.values import Symbolic
from proofforge.compiler.claims.witnesses import confirmed
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Function
from proofforge.compiler.ir.nodes import EnvKey

MOST_CALLS: Final = 6
"""After the deployment."""
MOST_SERIES: Final = 4
"""Before the last call. A series is one call, made up to `MOST_REPEATS` times."""
MOST_REPEATS: Final = 1_000

_BUDGET: Final = Budget(1_500)
_SERIES_BUDGET: Final = Budget(400, cuts_short=True)
_MOST_ANSWERS_COMPARED: Final = 12
_MOST_SHORTENINGS: Final = 3
# What every chain's clock and every actor's purse can do.
_LIMITS: Final = {
    EnvKey.BLOCK_TIME: (START.time, 2**32 - 1),
    EnvKey.BLOCK_HEIGHT: (START.height, 2**31 - 1),
    EnvKey.ATTACHED_VALUE: (0, 10**20),
}

Steps = tuple[Step, ...]
State = Mapping[str, Symbolic]


def find_sequence(subject: Subject, obligation: Obligation, effort: float, in_series: bool) -> Steps | None:
    """One of the shortest, and if possible one that a scenario can replay. Its steps have run."""
    try:
        return _Search(subject, obligation, effort, in_series).run()
    except (Unsupported, RecursionError):
        return None


@dataclass(frozen=True, eq=False)
class _Stage:
    """One call, or a series of three or more. `which` says of which function."""

    which: Term
    calls: list[tuple[Transaction, ...]]
    """For each function its call, or the first, the second and the last of its series."""
    length: Term = 1


class _Search:
    def __init__(self, subject: Subject, obligation: Obligation, effort: float, in_series: bool) -> None:
        self.subject, self.obligation, self.effort, self.in_series = subject, obligation, effort, in_series
        self.symbols = Symbols()
        self.totals = Totals(self.symbols)
        is_upgrade = subject.functions[obligation.entrypoint] is subject.migration
        self.version = subject.old if subject.old and is_upgrade else subject
        """Whose calls lead up to the last."""
        self.state: State = empty_state(subject) | empty_state(self.version)
        self.stages: list[_Stage] = []
        self.formulas: list[Term] = []
        self.unscriptable: Steps | None = None

    def run(self) -> Steps | None:
        subject, last = self.subject, self.subject.functions[self.obligation.entrypoint]
        if last is subject.init:
            return self._ending_with(last, self._environment(None))[0] or self.unscriptable
        self._add_call([self.version.init], now := self._environment(None))
        deployer = now[EnvKey.CALLER]
        writers = subject.influences(self.obligation) if self.version is subject else self.version.writers
        most = (MOST_SERIES if self.in_series else MOST_CALLS - 1) if writers else 0
        while True:
            now = self._environment(now)
            by_deployer = {**now, EnvKey.CALLER: deployer}
            steps, gave_up = self._ending_with(last, now if self.version is subject else by_deployer)
            if steps or gave_up or len(self.stages) > most:
                return steps or self.unscriptable
            now = (self._add_series if self.in_series else self._add_call)(writers, now)

    def _environment(self, after: Environment | None) -> Environment:
        now = any_environment(self.symbols, payable=True, after=after)
        self.formulas += [
            logic.both(low <= now[key], now[key] <= high) for key, (low, high) in _LIMITS.items()
        ]
        self.formulas.append(now[EnvKey.CALLER] != values.SELF)
        return now

    def _call(
        self, function: Function, state: State, now: Environment, args: tuple[Input, ...] | None = None
    ) -> Transaction:
        now = now if function.payable else {**now, EnvKey.ATTACHED_VALUE: 0}
        budget = _SERIES_BUDGET if self.in_series else _BUDGET
        version = self.subject if function is self.subject.migration else self.version
        claims = [self.obligation.claim] if version is self.subject else []
        return Transaction(version, self.totals, function, state, now, budget, claims, args)

    def _add_call(self, functions: list[Function], now: Environment) -> Environment:
        self._add([(self._call(function, self.state, now),) for function in functions], 1)
        return now

    def _add_series(self, functions: list[Function], now: Environment) -> Environment:
        """The clock moves on at an even pace."""
        more, once = Count(self.symbols), self.symbols.choice("once")
        paces = {key: self.symbols.fresh(t.U32, "pace").value for key in self.subject.clocks}
        then = {**now, **{key: now[key] + pace for key, pace in paces.items()}}
        end = {**now, **{key: then[key] + pace + more.times(pace) for key, pace in paces.items()}}
        calls: list[tuple[Transaction, ...]] = []
        for function in functions:
            first = self._call(function, self.state, now)
            second = self._call(function, first.end.state, then, first.args)
            guessed = second.end.state | {
                each.name: continued(each.type, first.end.state[each.name], second.end.state[each.name], more)
                for each in self.version.module.state
            }
            calls.append((first, second, self._call(function, guessed, end, first.args)))
        self.formulas.append((length := logic.choose(once, 1, more.term + 3)) <= MOST_REPEATS)
        self._add(calls, length)
        return values.merged_names(once, now, end)

    def _add(self, calls: list[tuple[Transaction, ...]], length: Term) -> None:
        self.stages.append(_Stage(which := self.symbols.fresh(t.U16, "which").value, calls, length))
        once = logic.equal(length, 1)

        def passes(at: int) -> Term:
            first, *later = (logic.both(c.end.guard, c.keeps(self.obligation.claim)) for c in calls[at])
            return logic.both(first, logic.either(once, logic.both(*later)))

        self.formulas.append(logic.by_cases(which, len(calls), passes, False))
        for at, series in enumerate(calls):
            after = values.merged_names(once, series[0].end.state, series[-1].end.state)
            self.state = values.merged_names(which == at, after, self.state)

    def _ending_with(self, function: Function, now: Environment) -> tuple[Steps | None, bool]:
        """Steps that a scenario can replay, and whether the solver gave up."""
        last = self._call(function, self.state, now)
        formulas = [*self.formulas, logic.negated(last.keeps(self.obligation.claim))]
        reply = solve([*self.symbols.facts, *formulas], self.effort)
        if reply.model is None:
            return None, not reply.impossible
        stages = [*self.stages, _Stage(0, [(last,)])]
        formulas += [detail() for detail in self.symbols.details]

        def found(wishes: list[Term]) -> Steps | None:
            return confirmed(self.symbols, formulas + wishes, partial(self._confirm, stages), self.effort)

        wishes = list(_what_scripted_peers_can_do(stages))
        if (steps := found(wishes)) and is_scriptable(steps):
            for _ in range(
                _MOST_SHORTENINGS if self.in_series else 0
            ):  # Other arguments may get there sooner.
                fewer = [*wishes, logic.added(stage.length for stage in stages) < len(steps)]
                possible = solve([*self.symbols.facts, *formulas, *fewer], self.effort / 4).model is not None
                if not (shorter := found(fewer) if possible else None) or not is_scriptable(shorter):
                    break
                steps = shorter
            return steps, False
        self.unscriptable = self.unscriptable or steps or (found([]) if wishes else None)
        return None, False

    def _confirm(self, stages: list[_Stage], decoder: Decoder) -> Steps | None:
        chosen = [stage.calls[decoder.number(stage.which)] for stage in stages]
        lengths = [decoder.number(stage.length) for stage in stages]
        chosen = [calls if length > 1 else calls[:1] for calls, length in zip(chosen, lengths, strict=True)]
        decoder.name_peers(call for calls in chosen for call in calls)
        samples = [
            [replace(decoder.step(call), before_upgrade=call.subject is not self.subject) for call in calls]
            for calls in chosen
        ]

        def replayed(samples: list[list[Step]], lengths: list[int]) -> Steps | None:
            steps = [step for each in zip(samples, lengths, strict=True) for step in _series(*each)]
            runs = monitor.replay(self.subject, steps, self.obligation)
            return tuple(run.step for run in runs) if runs else None

        # A series whose peers always answer alike is one step of a scenario.
        alike = [[replace(step, answers=each[len(each) // 2].answers) for step in each] for each in samples]
        if alike != samples and replayed(alike, lengths):
            samples = alike
        if not (steps := replayed(samples, lengths)):
            return None
        for at in range(len(lengths)):
            too_few = 0
            while lengths[at] - too_few > 1:
                fewer = [*lengths[:at], (too_few + lengths[at]) // 2, *lengths[at + 1 :]]
                if shorter := replayed(samples, fewer):
                    steps, lengths = shorter, fewer
                else:
                    too_few = fewer[at]
        return without_waiting(self.subject, steps, self.obligation)


def _series(samples: list[Step], length: int) -> Iterator[Step]:
    """Between its first call and its last, all are like the second."""
    yield (first := samples[0])
    for at in range(1, length):
        start, second = first.message, samples[1].message
        time, height = (
            start.time + at * (second.time - start.time),
            start.height + at * (second.height - start.height),
        )
        yield replace(samples[1 + (at == length - 1)], message=replace(start, time=time, height=height))


def _what_scripted_peers_can_do(stages: list[_Stage]) -> Iterator[Term]:
    """A scenario's peers call nobody and take no payment, and their views answer by state and arguments."""
    calls = [
        (logic.equal(stage.which, at), call)
        for stage in stages
        for at, series in enumerate(stage.calls)
        for call in series
    ]
    callers = {logic.identity(each := call.environment[EnvKey.CALLER]): each for _, call in calls}.values()
    paid = [(logic.both(on, sent), to) for on, call in calls for sent, to, _ in call.execution.payments]
    for on, call in calls:
        if call.refused is not False:
            known = [logic.equal(call.refuser, each) for each in callers]
            yield logic.implies(logic.both(on, call.refused), logic.negated(logic.either(*known)))
        answers = [each for each in call.execution.answers if isinstance(each.call, n.Invoke)]
        for answer in answers:
            peer = answer.operands[0]
            known = [logic.equal(peer, each) for each in callers]
            known += [logic.both(sent, logic.equal(peer, to)) for sent, to in paid]
            yield logic.implies(logic.both(on, answer.asked), logic.negated(logic.either(*known)))
        for first, last in itertools.combinations(range(min(len(answers), _MOST_ANSWERS_COMPARED)), 2):
            yield logic.implies(on, _steady(answers[first : last + 1]))


def _steady(answers: list[Answer]) -> Term:
    """If the first and the last ask one view the same, with no entry between them, they get one answer."""
    first, *between, last = answers
    a, b = first.call, last.call
    assert isinstance(a, n.Invoke) and isinstance(b, n.Invoke)
    asked, given = [t.ADDRESS, *(arg.type for arg in a.args)], [target.type for target in a.targets]
    if not a.view or (a.method, [*asked[1:], *given]) != (b.method, [x.type for x in (*b.args, *b.targets)]):
        return True
    moved = (
        logic.both(each.asked, logic.equal(each.operands[0], first.operands[0]))
        for each in between
        if not each.call.view
    )
    same = logic.both(first.asked, last.asked, *map(values.same, asked, first.operands, last.operands))
    alike = (values.same(x.type, x.value, y.value) for x, y in zip(first.values, last.values, strict=True))
    return logic.implies(logic.both(same, logic.negated(logic.either(*moved))), logic.both(*alike))
