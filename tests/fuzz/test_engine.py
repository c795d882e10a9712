"""The search's engine gives what the reference gives: outcomes, storage and broken claims."""

import itertools
from collections import Counter
from pathlib import Path
from random import Random

import pytest

from proofforge.compiler.claims.concrete.watch import ClaimWatch
from proofforge.compiler.reference.world import World
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Clock
from proofforge.testkit.fuzz.actions import SetUp, perform
from proofforge.testkit.fuzz.programs.contracts import with_imports
from proofforge.testkit.fuzz.programs.schema import Flavour
from proofforge.testkit.fuzz.random_contracts import random_cases
from proofforge.testkit.fuzz.search.engine import Engine
from proofforge.testkit.fuzz.sequences import menu_for, scenario_case
from proofforge.testkit.fuzz.trial import compile_source
from proofforge.testkit.running.results import MOST_STATEMENTS
from proofforge.testkit.running.selection import Settings
from proofforge.testkit.scenario.script import Deployment
from tests.verify import test_random_claims as random_claims
from tests.verify.support import source_of

SCENARIOS = Path(__file__).parents[2] / "scenarios"
FOLDERS = """
    token staking share_vault governed_vault crowdfund lending near_promises solana_vault recursion
    closures bounded_lists optionals
"""


def stored(storage):
    """Solana's model also keeps a book of names there, which is equal only to itself."""
    return {key: value for key, value in storage.items() if key != ("solana", "names")}


def hold_against_the_reference(modules, steps, upgrades=()):
    """Counts the steps that succeeded, that failed, and that broke a claim."""
    engine, world, seen = Engine(modules, upgrades), World(), Counter()
    watch, state = ClaimWatch(world), engine.empty
    world.max_statements = MOST_STATEMENTS
    for step in steps:
        expected, broken = perform(world, modules, step), watch.take()
        after, result = engine.perform(state, step)
        if expected.fault is not None:
            continue
        for aspect in ("returns", "events", "payments", "movements", "failure", "fault"):
            assert getattr(result, aspect) == getattr(expected, aspect), step
        assert stored(after[0]) == stored(world.storage), step
        state = after
        assert set(engine.probes.alarms) == {(each.contract, each.condition) for each in broken}, step
        seen.update(["succeeded" if result.failure is None else "failed"] + ["broke"] * bool(broken))
        if isinstance(step, SetUp) and result.failure is not None:
            break
    return seen


@pytest.mark.parametrize("folder", FOLDERS.split())
def test_on_the_corpus(folder):
    base = scenario_case(min((SCENARIOS / folder).glob("*.scenario.toml")), Settings())
    more = menu_for(base, Random(1), base.cast, stray_value=True).sequence(150, base.steps[-1].clock)
    seen = hold_against_the_reference(base.all_modules, (*base.steps, *more), base.upgrades)
    assert seen["succeeded"] > 10


def test_on_random_contracts():
    cases = itertools.islice(random_cases(list(Flavour), {}, 7), 30)
    seen = sum((hold_against_the_reference(case.modules, case.steps) for _, case in cases), Counter())
    assert seen["succeeded"] > 200 and seen["failed"] > 20


def test_on_random_claims():
    steps = [Deployment(MAIN, (), DEPLOYER, Clock()), *(Call("act", args) for args in random_claims.ACTS)]
    seen = Counter()
    for seed in range(40):
        text = random_claims.CONTRACT.replace("CLAIM", random_claims.condition(Random(seed), 2))
        seen += hold_against_the_reference({MAIN: compile_source(source_of(text))}, steps)
    assert 40 < seen["broke"] < seen["succeeded"] - 80


def test_a_contracts_text_never_becomes_the_engines_code():
    name = 'x"); raise SystemExit #\n'
    source = "class A(Contract):\n    @entry\n    def storage(self, call: u8, hit: u8) -> None:\n"
    module = compile_source(with_imports(f"{source}        assert call < hit, {name.strip()!r}"))
    steps = [Deployment(MAIN, (), DEPLOYER, Clock()), Call("storage", (1, 2)), Call("storage", (2, 1))]
    assert hold_against_the_reference({MAIN: module}, steps) == {"succeeded": 2, "failed": 1}


def test_a_caller_that_cannot_take_its_own_payment_breaks_no_claim():
    bank = """\
class Bank(Contract):
    @entry(payable=True)
    def fill(self) -> None:
        pass

    @entry
    @succeeds(lambda self: True)
    def take(self) -> None:
        send(caller(), 1)"""
    relay = """\
class Taken(Interface):
    @entry
    def take(self) -> None: ...

class Relay(Contract):
    @entry
    def go(self, bank: Address) -> None:
        Taken(bank).take()"""
    modules = {MAIN: compile_source(source_of(bank)), "relay": compile_source(source_of(relay))}
    steps = [Deployment(name, (), DEPLOYER, Clock()) for name in modules]
    steps += [Call("fill", (), value=1), Call("go", (MAIN,), to="relay"), Call("take", ()), Call("take", ())]
    assert hold_against_the_reference(modules, steps) == {"succeeded": 4, "failed": 2, "broke": 1}
