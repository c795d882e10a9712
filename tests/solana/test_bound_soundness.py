"""No call costs more compute units than its bound, even without the room that PDA tries leave."""

import itertools

import pytest

from benchmarks.bounds.pda_tries import FirstTryExecutor
from proofforge.compiler import pipeline
from proofforge.compiler.backends.protocol import DEPLOYMENT
from proofforge.compiler.diagnostics import Refusal
from proofforge.harnesses.protocol import Call
from proofforge.testkit.fuzz.programs.schema import Flavour
from proofforge.testkit.fuzz.random_contracts import random_cases


def shares_of_the_bound(case, optimize):
    builds = {name: pipeline.build(module, "solana", {}, optimize) for name, module in case.modules.items()}
    bounds = {name: pipeline.cost_bounds(built) for name, built in builds.items()}
    chain = FirstTryExecutor(builds.values()).start(tuple(builds))
    for step in case.steps:
        is_call = isinstance(step, Call)
        outcome = chain.step(step if is_call else step.of(builds[step.name].artifact))
        assert outcome.fault is None
        bound = bounds[step.to][step.method] if is_call else bounds[step.name][DEPLOYMENT]
        for_peers = sum(
            term.unit * term.count for term in bound.terms if not term.name.startswith(("PDA", "new"))
        )
        yield (outcome.cost - outcome.peer_cost * bound.calls_out) / (bound.fixed + for_peers)
        if outcome.failure and not is_call:
            return


@pytest.mark.parametrize("optimize", [False, True])
def test_no_call_of_a_random_contract_costs_more_than_its_bound(optimize):
    found = []
    for _, case in itertools.islice(random_cases([Flavour.PORTABLE, Flavour.PEERS], {}, seed=9), 10):
        try:
            found += shares_of_the_bound(case, optimize)
        except Refusal as refusal:
            assert all(each.subject.startswith("limit.") for each in refusal.diagnostics)
    assert len(found) > 60
    assert 0.95 < max(found) <= 1
