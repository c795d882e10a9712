"""No call costs more than NEAR's static bound, whatever the contract."""

from random import Random

import pytest

from proofforge.compiler.backends.protocol import DEPLOYMENT
from proofforge.compiler.build import pipeline
from proofforge.compiler.targets.registry import find_target
from proofforge.harnesses.protocol import MAIN, Call, Deploy
from proofforge.testkit.fuzz.programs.schema import Flavour
from proofforge.testkit.gate.corpus import BUILT_IN_CORPUS
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings
from tests.costs.sampling import over_random_contracts
from tests.wasm.kit import build, deploy
from tests.wasm.test_routines import awkward
from tests.wasm_hosts import opened


def shares_of_the_bound(case, optimize):
    [(name, module)] = case.modules.items()
    built = pipeline.build(module, "near", case.options, optimize)
    bounds, chain = pipeline.cost_bounds(built), opened("wasm-near", "wasmtime").start([name])
    for step in case.steps:
        is_call = isinstance(step, Call)
        outcome = chain.step(step if is_call else step.of(built.artifact))
        if outcome.cost and outcome.fault is None:
            yield outcome.cost / bounds[step.method if is_call else DEPLOYMENT].fixed
        if outcome.failure and not is_call:
            return


@pytest.mark.parametrize("optimize", [False, True])
def test_no_call_of_a_random_contract_costs_more_than_its_bound(optimize):
    flavours = [Flavour.VALUE, Flavour.FULL_RUNTIME] * 6
    found = over_random_contracts(shares_of_the_bound, optimize, flavours, seed=4, count=12)
    assert len(found) > 80
    assert 0.95 < max(found) <= 1


def dearest_shares(built, calls):
    bounds, chain, dearest = pipeline.cost_bounds(built), deploy(built.artifact), {}
    for call in calls:
        outcome = chain.call(call)
        assert outcome.fault is None
        dearest[call.method] = max(dearest.get(call.method, 0), outcome.cost / bounds[call.method].total)
    return dearest


def test_powers_that_only_just_fit_and_that_only_just_overflow():
    """`twice` has the cost of a power that fits come before that of one that does not."""
    source = """
    class Powers(Contract):
        @view
        def once(self, base: u256, exponent: u64) -> bool:
            return Nat(base) ** exponent == 0

        @view
        def twice(self, base: u256, exponent: u64) -> bool:
            return Nat(base) ** exponent == Nat(65_535) ** 2047
    """
    bases = [2**bits - 1 for bits in (2, 8, 9, 11, 12, 14, 16, 21, 32, 43, 64, 85, 128, 170, 256)]
    calls = []
    for base in bases:
        fitting = 8_192 // base.bit_length()
        last_bit = 1 << fitting.bit_length() - 1
        exponents = (fitting, fitting + 1, last_bit - 1, 2 * last_bit - 1, 3 * last_bit - 1, 2**64 - 1)
        calls += [Call(method, (base, exponent)) for method in ("once", "twice") for exponent in exponents]
    shares = dearest_shares(build(source, "near"), calls)
    assert all(0.8 < share <= 1 for share in shares.values()), shares


def test_long_divisions_whose_digits_are_hard_to_estimate():
    source = """
    class Quotients(Contract):
        @view
        def long(self, a: u256, b: u256, down: u8) -> bool:
            return ((Nat(1) << 8_191) - Nat(a)) // ((Nat(b) << 4_096) - 1 >> u64(down)) == 0

        @view
        def wide(self, a: u256, b: u256, c: u256) -> bool:
            return mul_div_up(a, b, c) == 0
    """
    rng = Random(2)
    calls = [Call("long", (awkward(rng, 256), 1 << rng.randrange(256) | 1, at)) for at in range(64)]
    calls += [Call("wide", tuple(awkward(rng, 256) for _ in range(3))) for _ in range(300)]
    shares = dearest_shares(build(source, "near"), calls)
    assert all(0.6 < share <= 1 for share in shares.values()), shares


@pytest.mark.parametrize("name", ["share_vault/share_vault", "asset_rules/holding"])
def test_calls_that_move_tokens_keep_to_their_bounds(name):
    runner = ScenarioRunner(BUILT_IN_CORPUS / f"{name}.scenario.toml", Settings())
    builds = runner.build(find_target("near"), runner.recipe(), optimize=True)
    steps = runner.subject.script.steps_with({key: built.artifact for key, built in builds.items()})
    bounds, shares = pipeline.cost_bounds(builds[MAIN]), []
    for step, outcome in zip(steps, opened("wasm-near", "wasmtime").run(steps), strict=True):
        if isinstance(step, Call | Deploy):
            bound = bounds[step.method if isinstance(step, Call) else DEPLOYMENT]
            shares.append((outcome.cost - outcome.peer_cost * bound.calls_out) / bound.total)
    assert 0.6 < max(shares) <= 1
