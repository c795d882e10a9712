"""Seeded random call sequences from deployment, which test every claim at once."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from random import Random
from typing import Final, assert_never

from proofforge.compiler.claims.concrete import monitor
from proofforge.compiler.claims.concrete.evaluation import Storage
from proofforge.compiler.claims.concrete.signers import signature
from proofforge.compiler.claims.results import ACTORS, PEER, SELF, Step
from proofforge.compiler.claims.subject import Obligation, Subject
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Function
from proofforge.compiler.reference.world import Message, World

START: Final = Message(ACTORS[0], time=1_700_000_000, height=100)
"""Scenarios start here, and their clocks never go back."""

_LENGTH: Final = 16
_STATEMENTS_PER_CALL: Final = 100
"""On average. Contracts with long loops get fewer calls, and no more time."""
_DRILLS: Final = 4
"""Of each entry that writes."""
_DRILL_LENGTH: Final = 128
_DRILL_STATEMENTS: Final = 50_000
_SMALL: Final = (0, 1, 1, 2, 3, 5, 10, 50, 100, 1_000)
_WAITS: Final = (0, 0, 0, 0, 1, 60, 3_600, 40 * 86_400)


@dataclass
class Walks:
    checks: Counter[Obligation] = field(default_factory=Counter)
    """How many calls put each obligation to the test."""
    breaches: dict[Obligation, tuple[Step, ...]] = field(default_factory=dict)
    succeeded: set[str] = field(default_factory=set)


def random_walks(subject: Subject, calls: int, seed: int) -> Walks:
    found, dice, budget = Walks(), Dice(subject, Random(seed)), calls * _STATEMENTS_PER_CALL
    while calls > 0 and budget > 0:
        state: Storage = {}
        steps: list[Step] = []
        already: set[int] = set()
        for version, function in _route(subject, dice.random):
            if function is version.init:
                step = dice.deployment(function)
            else:
                step = dice.step(function, steps[-1].message)
            if function is subject.migration:
                step = replace(step, message=replace(step.message, caller=START.caller))
            step = replace(step, before_upgrade=version is not subject)
            run = monitor.run(subject, state, step, dice.answer)
            calls, budget = calls - 1, budget - run.statements
            found.checks.update(Obligation(claim, function.name) for claim in run.checked - already)
            for claim in run.broken.keys() - already:
                found.breaches.setdefault(Obligation(claim, function.name), (*steps, run.step))
            if run.succeeded:
                found.succeeded.update([function.name] if version is subject else [])
                already |= run.broken.keys() & subject.invariants
                state = run.after
                steps.append(run.step)
            if budget <= 0 or (not run.succeeded and version.is_beginning(function.name)):
                break
    return found


def _route(subject: Subject, random: Random) -> Iterator[tuple[Subject, Function]]:
    """The functions of one walk. Where there is an old version, half of the walks begin in that."""

    def calls(version: Subject, count: int) -> Iterator[tuple[Subject, Function]]:
        weighted = [*version.entries * 3, *version.module.entrypoints]
        return ((version, random.choice(weighted)) for _ in range(count if weighted else 0))

    if subject.old and subject.migration and random.choice((False, True)):
        yield subject.old, subject.old.init
        yield from calls(subject.old, random.randrange(_LENGTH))
        yield subject, subject.migration
    else:
        yield subject, subject.init
    yield from calls(subject, _LENGTH - 1)


def drilled(subject: Subject, obligation: Obligation, last: Step, seed: int) -> tuple[Step, ...] | None:
    """Repeats one call over and over, and tries `last` after each, which breaks the claim in some state."""
    dice, budget = Dice(subject, Random(seed)), _DRILL_STATEMENTS
    for function in subject.influences(obligation) * _DRILLS:
        runs = [monitor.run(subject, {}, dice.deployment(subject.init), dice.answer)]
        step = dice.step(function, START)
        wait, blocks = step.message.time - START.time, step.message.height - START.height
        while runs[-1].succeeded and len(runs) <= _DRILL_LENGTH and budget > 0:
            state, clock = runs[-1].after, runs[-1].step.message
            now = replace(
                step.message, caller=START.caller, time=clock.time + wait, height=clock.height + blocks
            )
            again = monitor.run(subject, state, replace(step, message=now), None if runs[1:] else dice.answer)
            ending = monitor.run(
                subject, state, replace(last, message=replace(now, value=last.message.value))
            )
            step, budget = again.step, budget - again.statements - ending.statements
            for run in (again, ending):
                if obligation.claim in run.broken and run.step.function == obligation.entrypoint:
                    steps = (*(each.step for each in runs), run.step)
                    if monitor.replay(subject, steps, obligation):
                        return without_waiting(subject, steps, obligation)
            if again.after == state:
                break
            runs.append(again)
    return None


def shortened(subject: Subject, steps: tuple[Step, ...], obligation: Obligation) -> tuple[Step, ...]:
    """Without the calls, the large payments and the waiting that the breach does not need."""
    steps = _paying_less(subject, steps, obligation)
    for at in reversed(range(1, len(steps) - 1)):
        if not steps[at].before_upgrade and subject.is_beginning(steps[at].function):
            continue
        if runs := monitor.replay(subject, steps[:at] + steps[at + 1 :], obligation):
            steps = tuple(run.step for run in runs)
    return without_waiting(subject, steps, obligation)


def _paying_less(subject: Subject, steps: tuple[Step, ...], obligation: Obligation) -> tuple[Step, ...]:
    """Large numbers keep only their order, since three chains' tokens count in 64 bits."""
    large = sorted({arg for step in steps for arg in step.args if isinstance(arg, int) and arg > 1_000})
    ranks: dict[Value, Value] = {arg: 1_000 * rank for rank, arg in enumerate(large, 2)}
    smaller = [replace(step, args=tuple(ranks.get(arg, arg) for arg in step.args)) for step in steps]
    runs = monitor.replay(subject, smaller, obligation) if subject.module.assets else None
    return tuple(run.step for run in runs) if runs else steps


def without_waiting(subject: Subject, steps: tuple[Step, ...], obligation: Obligation) -> tuple[Step, ...]:
    """Each clock stands still, if the breach allows it."""
    for stops_time in (False, True):
        messages = (
            replace(s.message, time=START.time) if stops_time else replace(s.message, height=START.height)
            for s in steps
        )
        still = [replace(step, message=message) for step, message in zip(steps, messages, strict=True)]
        if runs := monitor.replay(subject, still, obligation):
            steps = tuple(run.step for run in runs)
    return steps


class Dice:
    """Mostly small and repeated values, so that calls succeed and meet each other's keys."""

    def __init__(self, subject: Subject, random: Random) -> None:
        self.random = random
        statements = [each for f in subject.module.functions for each in walk.statements(f.body)]
        peers = [PEER] * 4 * any(isinstance(each, n.Invoke) for each in statements)
        self.addresses = (*ACTORS[:3] * 3, "", SELF, *peers)
        atoms = (atom for each in statements for atom in walk.operands(each) if isinstance(atom, n.Const))
        written = {atom.value for atom in atoms if isinstance(atom.value, int)}
        self.numbers = sorted(written | {START.time, START.time + 60})
        self.computes = {type(each.value) for each in statements if isinstance(each, n.Assign)}

    def deployment(self, init: Function) -> Step:
        return Step(init.name, tuple(self.value(param.type) for param in init.params), START)

    def step(self, function: Function, last: Message) -> Step:
        wait, pick = self.random.choice(_WAITS), self.random.choice
        paid = pick(_SMALL) if function.payable else 0
        message = Message(pick(ACTORS[:3]), last.time + wait, last.height + (wait + 11) // 12, paid)
        return Step(function.name, tuple(self.value(param.type) for param in function.params), message)

    def answer(self, targets: tuple[n.Var, ...]) -> monitor.Answer:
        return tuple(self.value(target.type) for target in targets)

    def value(self, type_: t.Type) -> Value:
        pick = self.random.choice
        match type_:
            case t.IntType() | t.SignedType():
                near = pick(self.numbers) + pick((-1, 0, 0, 1))
                rare = (
                    near,
                    near,
                    type_.max + 1,
                    self.random.getrandbits(self.random.randint(1, type_.bits)),
                )
                number = pick((*[pick(_SMALL)] * 8, *rare))
                return min(max(number * pick((1, -1)) if type_.min else number, type_.min), type_.max)
            case t.AddressType():
                return pick(self.addresses)
            case t.EnumType():
                return self.random.randrange(len(type_.members))
            case t.HashType() if n.AddressId in self.computes and pick((False, True)):
                return World().address_id(pick((*ACTORS[:3], SELF)))
            case t.HashType():
                return bytes([pick((0, 1, 255))]) * 32
            case t.StringType(capacity):
                return pick(("", "a", "b", "x" * capacity))[:capacity]
            case t.BytesType(capacity) if (
                capacity >= 65 and n.RecoverSigner in self.computes and pick((0, 1))
            ):
                return signature(pick((0, 1)), b"")  # It is somebody's, whatever the message.
            case t.BytesType(capacity) if capacity >= 32 and n.ToHash in self.computes and pick((0, 1)):
                return self.value(t.HASH)
            case t.BytesType(capacity):
                return pick((b"", b"\0", b"\1", self.random.randbytes(self.random.randint(0, capacity))))[
                    :capacity
                ]
            case t.StructType():
                return tuple(map(self.value, t.children(type_)))
            case t.ArrayType(element, length):
                return (tuple(self.value(element) for _ in range(min(length, 8))) * -(-length // 8))[:length]
            case t.BoundedListType(element, capacity):
                length = min(pick((0, 1, 1, 2, 3, capacity)), capacity)
                return self.value(t.ArrayType(element, length)) if length else ()
            case t.OptionalType(inner):
                return (self.value(inner),) if pick((False, True, True)) else ()
            case t.BoolType():
                return pick((False, True))
            case t.MapType() | t.NatType() | t.ListType() | t.ClosureType():
                raise TypeError(f"{type_} does not enter a contract")
            case _:
                assert_never(type_)
