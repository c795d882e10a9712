"""How close the static bounds of loop-free entrypoints come to the dearest calls that a search finds."""

import functools
from collections import defaultdict
from dataclasses import replace
from random import Random

import pytest

from proofforge.compiler import pipeline
from proofforge.compiler import types as t
from proofforge.compiler.claims.concrete import monitor
from proofforge.compiler.claims.concrete.walks import START
from proofforge.compiler.claims.results import Step
from proofforge.compiler.claims.subject import Subject
from proofforge.compiler.ir.nodes import Loop
from proofforge.compiler.ir.world import Message
from proofforge.harnesses.protocol import Call, Clock, Deploy
from proofforge.testkit.execution import Execution
from proofforge.testkit.selection import select_lanes
from tests.verify.support import CORPUS

WITHIN = {"evm": 1.5, "solana": 1.25, "near": 1.25}
ACTORS = [letter * 54 for letter in "abcd"]
"""NEAR charges for each byte of a name."""

# Dear calls that need a preparation which chance seldom makes: who calls what, after the deployment.
PREPARED = {
    "token": [
        (0, "__init__", (2**255,)),
        (0, "approve", (ACTORS[1], 2**255)),
        (1, "transfer_from", (ACTORS[0], ACTORS[2], 2**255 - 1)),
    ]
}

# The bounds that miss that mark. The pages of the two targets give the causes.
LOOSE = {
    ("evm", "vesting"): {"claim", "revoke"},
    ("evm", "staking"): {"stake", "unstake", "harvest"},
    ("solana", "vesting"): {"claim", "revoke", "vested_at"},
    ("solana", "pool"): {"swap"},
}


def argument(random, type_, share):
    """Integers fill a share of their width: wide ones cost more, and the widest overflow."""
    if isinstance(type_, t.IntType):
        shares = (share, share, share - 0.02, share - 0.02, share / 2, 1)
        return random.choice([0, 1, *(random.getrandbits(int(type_.bits * each)) for each in shares)])
    if isinstance(type_, t.EnumType):
        return random.randrange(len(type_.members))
    return random.choice(ACTORS) if type_ == t.ADDRESS else random.random() < 0.5


@functools.cache
def sequences(name):
    """The reference picks calls that succeed, where a few tries find one."""
    module, random, found = pipeline.load_contract(CORPUS / name / f"{name}.py"), Random(0), []
    subject = Subject(module)
    for share in (0.25, 0.47, 0.6, 0.97) * 3:
        state, steps, now = {}, [], START.time
        for function in (subject.init, *random.choices(module.entrypoints, k=14)):
            for _ in range(20 if steps else 1_000):
                args = tuple(argument(random, param.type, share) for param in function.params)
                message = Message(random.choice(ACTORS), now, START.height)
                if (run := monitor.run(subject, state, Step(function.name, args, message))).succeeded:
                    break
            state, now = run.after, now + random.choice((0, 1_000))
            steps.append(run.step)
        found.append(steps)
    if prepared := PREPARED.get(name):
        found.append([Step(call, args, replace(START, caller=ACTORS[who])) for who, call, args in prepared])
    return module, subject, found


def dearest_calls(name, lane, artifact):
    _, subject, found = sequences(name)
    dearest = defaultdict(int)
    for first, *rest in found:
        calls = [
            Call(
                subject.functions[s.function].public_name,
                s.args,
                s.message.caller,
                clock=Clock(s.message.time),
            )
            for s in rest
        ]
        trace = Execution(lane.executor).run([Deploy(artifact, first.args, first.message.caller), *calls])
        for call, outcome in zip(calls, trace[1:], strict=True):
            assert outcome.fault is None
            dearest[call.method] = max(dearest[call.method], outcome.cost)
    return dearest


@pytest.mark.parametrize("name", ["counter", "token", "roles", "vesting", "staking", "pool"])
@pytest.mark.parametrize("target", WITHIN)
def test_bounds_hold_and_are_close_to_the_dearest_call(target, name):
    (module, subject, _), [lane] = sequences(name), select_lanes([target])
    built = pipeline.build(module, lane.target)
    bounds, dearest = pipeline.cost_bounds(built), dearest_calls(name, lane, built.artifact)
    ratios = {}
    for function in module.entrypoints:
        bound, cost = bounds[function.public_name], dearest[function.public_name]
        assert 0 < cost <= bound.total
        # PDA tries are a term of their own, which tests/solana counts out of each measured call.
        if not bound.terms and not any(isinstance(each, Loop) for each in subject.within(function.body)):
            ratios[function.public_name] = bound.total / cost
    loose = {method: ratio for method, ratio in ratios.items() if ratio > WITHIN[target]}
    assert loose.keys() == LOOSE.get((target, name), set()), loose
