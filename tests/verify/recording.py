"""Random calls on the reference interpreter, each recorded with its state and with what peers answered."""

from dataclasses import dataclass, field, replace
from random import Random
from unittest.mock import patch

from proofforge.compiler.claims.concrete.walks import START, Dice
from proofforge.compiler.claims.results import PEER, SELF
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir.module import Function
from proofforge.compiler.reference import world
from proofforge.harnesses.protocol import Call
from proofforge.testkit.fuzz.edges import TEXTS, clipped, integer_edges
from proofforge.testkit.scenario.script import Deployment

_MOST_STATEMENTS = 20_000


@dataclass(frozen=True)
class Recorded:
    """One call of the contract under test."""

    function: Function = field(repr=False)
    args: tuple
    message: world.Message
    before: dict
    after: dict
    result: world.Result
    questions: list
    """Of peers: each a list of the address, the arguments and, unless the peer failed, the answer."""


class EdgyDice(Dice):
    def value(self, type_):
        if isinstance(type_, t.IntType) and self.random.random() < 0.08:
            return self.random.choice(integer_edges(type_.bits))
        if isinstance(type_, t.SignedType) and self.random.random() < 0.15:
            return self.random.choice((type_.min, type_.min + 1, -1, type_.max))
        if isinstance(type_, t.StringType) and self.random.random() < 0.5:
            return clipped(self.random.choice(TEXTS), type_.capacity)
        return super().value(type_)


def recorded_calls(subject, modules, opening, count, seed):
    """The steps of `opening`, and then `count` random calls.

    Peers in `modules` really run, and may call back. Half of the random calls get random answers instead.
    """
    dice, chain = EdgyDice(subject, Random(seed)), world.World()
    chain.max_statements = _MOST_STATEMENTS
    for step in opening:
        if isinstance(step, Deployment):
            function, target = subject.init, step.name
        else:
            function, target = chain.contracts[step.to].entrypoint(step.method), step.to
        message = world.Message(step.caller, step.clock.time, step.clock.height, getattr(step, "value", 0))
        call = _run(chain, modules[target], target, function, step, message, None)
        if target == SELF and function and (function.payable or not message.value) and not call.result.fault:
            yield call
        if target not in chain.contracts:
            return
    message, methods = replace(START, time=message.time, height=message.height), modules[SELF].entrypoints
    getters = [each for each in methods if each.name.startswith("get_")]
    weighted = [*getters, *[each for each in methods if each not in getters] * 8]
    for _ in range(count if weighted else 0):
        function = dice.random.choice(weighted)
        drawn = dice.step(function, message)
        message, step = drawn.message, Call(function.public_name, drawn.args)
        oracle = dice.random.choice((None, dice.answer))
        if not (call := _run(chain, None, SELF, function, step, message, oracle)).result.fault:
            yield call


def deployments(subject, with_peer, seed):
    """The peer of a random contract is a copy of it."""
    dice, clock = EdgyDice(subject, Random(seed)), Call("", ()).clock
    if with_peer:
        return [
            Deployment(PEER, (SELF,), START.caller, clock),
            Deployment(SELF, (PEER,), START.caller, clock),
        ]
    return [Deployment(SELF, dice.deployment(subject.init).args, START.caller, clock)]


def _run(chain, module, target, function, step, message, oracle):
    questions, before = [], _storage(chain)

    class Recording(world.Invocation):
        def invoke(self, call, address, args):
            if len(self.running) > 1 or address in ("", self.name):
                return super().invoke(call, address, args)
            questions.append(question := [address, args])
            question.append(oracle(call.targets) if oracle else super().invoke(call, address, args))
            return question[-1]

    with patch.object(world, "Invocation", Recording):
        if isinstance(step, Deployment):
            result = chain.deploy(target, module, step.args, message)
        else:
            result = chain.call(target, step.method, step.args, message)
    return Recorded(function, step.args, message, before, _storage(chain), result, questions)


def _storage(chain):
    return dict(chain.storage)
