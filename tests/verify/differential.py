"""Holds the verifier's encoding of random contracts against the reference interpreter.

`python -m tests.verify.differential SEED COUNT` runs more contracts than the tests do.
"""

import functools
import itertools
import sys
from collections import Counter

from proofforge.compiler import failures
from proofforge.compiler.claims.results import SELF
from proofforge.compiler.claims.subject import Subject
from proofforge.compiler.claims.symbolic import logic, values
from proofforge.compiler.claims.symbolic.execution import Budget
from proofforge.compiler.claims.symbolic.logic import Unsupported
from proofforge.compiler.claims.symbolic.transactions import EXACT, InductionStep
from proofforge.compiler.ir.world import _FUNDS, Message, World
from proofforge.compiler.passes.ledger import FUNDS
from proofforge.compiler.recursion import deep_recursion
from proofforge.harnesses.protocol import Call
from proofforge.testkit.fuzz.programs.schema import Flavour
from proofforge.testkit.fuzz.random_contracts import random_cases
from tests.verify import pinning
from tests.verify.pinning import lifted, possible


def check_case(case, tally):
    """Each call must be a model of its formulas, and their only model unless they summarise or ask a peer."""
    subject, world = Subject(case.modules[SELF]), World()

    @functools.cache
    def encoded(name, budget):
        return InductionStep(subject, subject.functions[name], budget)

    for step in case.steps:
        before, is_call = _state(world), isinstance(step, Call)
        message = Message(step.caller, step.clock.time, step.clock.height, step.value if is_call else 0)
        if is_call:
            result = world.call(step.to, step.method, step.args, message)
            function = world.contracts[step.to].entrypoint(step.method)
        else:
            result = world.deploy(step.name, case.modules[step.name], step.args, message)
            function = subject.init
        if (step.to if is_call else step.name) == SELF and not result.fault:
            if result.failure == failures.NOT_PAYABLE:
                continue  # The formulas take the attached value to be zero.
            for budget in (EXACT, Budget(0)):
                try:
                    encoding = encoded(function.name, budget)
                    if budget is EXACT or encoding.call.execution.summarised:
                        tally[_check(encoding, before, step.args, message, result, _state(world))] += 1
                except (Unsupported, TimeoutError):
                    tally["undecided"] += 1
        if not is_call and (result.failure or result.fault):
            return


def _state(world):
    renamed = {(SELF, *_FUNDS): (SELF, FUNDS.root.name)}
    return {renamed.get(slot, slot): value for slot, value in world.storage.items()}


def _check(encoding, before, args, message, result, after):
    call, symbols = encoding.call, encoding.symbols
    agrees = _failed(call, result.failure) if result.failure else _succeeded(symbols, call, result, after)
    formulas = [*symbols.facts, *pinning.pinned_message(call.environment, message)]
    for name, root in encoding.state.items():
        formulas += pinning.pinned(root, pinning.stored(root.type, before, (SELF, name)))
    for root, arg in zip(call.args, args, strict=True):
        formulas += pinning.pinned(root, lifted(root.type, arg))
    if call.execution.summarised or call.execution.answers:
        if not result.failure:
            assert possible([*formulas, agrees]) is not None, f"`{call.function.name}` cannot succeed so"
        return "included"
    formulas = pinning.with_true_functions(symbols, formulas)
    assert possible([*formulas, logic.negated(agrees)]) is None, (
        f"`{call.function.name}` differs from {result}"
    )
    return "failed alike" if result.failure else "succeeded alike"


def _failed(call, name):
    exits = (logic.both(e.reached, logic.negated(e.condition)) for e in call.end.exits if e.name == name)
    return logic.both(logic.negated(call.end.guard), logic.either(*exits))


def _succeeded(symbols, call, result, after):
    module, parts = call.subject.module, [call.end.guard]
    for type_, value in zip(call.function.results, call.results, strict=False):
        parts.append(values.same(type_, value, lifted(type_, result.returns)))
    for each in module.state:
        expected = pinning.stored(each.type, after, (SELF, each.name))
        parts.append(pinning.alike(symbols, each.type, call.end.state[each.name], expected))
    if call.execution.summarised or call.execution.answers:
        return logic.both(*parts)

    def is_event(ours, theirs):
        types = [field.type for field in module.events_by_name()[ours[0]].fields]
        return ours[0] == theirs[0] and logic.both(
            *map(values.same, types, ours[1], map(lifted, types, theirs[1]))
        )

    def is_payment(ours, theirs):
        return logic.both(*map(logic.equal, ours, (pinning.ADDRESSES.index(theirs[0]), theirs[1])))

    parts.append(_in_order(call.execution.events, result.events, is_event))
    return logic.both(*parts, _in_order(call.execution.payments, result.payments, is_payment))


def _in_order(guarded, expected, matches):
    count, parts = 0, []
    for guard, *ours in guarded:
        fits = logic.by_cases(count, len(expected), lambda at, ours=ours: matches(ours, expected[at]), False)
        parts.append(logic.implies(guard, fits))
        count += logic.choose(guard, 1, 0)
    return logic.both(*parts, logic.equal(count, len(expected)))


def check_random_contracts(flavours, seed, count):
    """Of each flavour."""
    tally = Counter()
    for wanted in flavours:
        cases = (case for flavour, case in random_cases([wanted] * 200, {}, seed) if flavour is wanted)
        for case in itertools.islice(cases, count):
            try:
                with deep_recursion():
                    check_case(case, tally)
            except AssertionError as error:
                raise AssertionError(f"{error}\n{case.source}") from error
    return tally


if __name__ == "__main__":
    seed, count = map(int, sys.argv[1:])
    for offset, each in enumerate(Flavour):
        print(each.name, dict(check_random_contracts([each], seed + offset, count)), flush=True)
