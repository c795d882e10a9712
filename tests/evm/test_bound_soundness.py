"""The gas bound's reasoning never rules out something that happens."""

from random import Random

import pytest
import z3

from proofforge.compiler.backends.evm.cost.effort import Allowance
from proofforge.compiler.backends.evm.cost.solver import Solver
from proofforge.compiler.backends.evm.cost.terms import Terms
from proofforge.compiler.backends.evm.syntax.builtins import BUILTINS
from proofforge.compiler.backends.protocol import DEPLOYMENT
from proofforge.compiler.build import pipeline
from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.machine import Transaction
from proofforge.harnesses.evm.pyevm import PyEvmMachine
from proofforge.harnesses.protocol import Call, Deploy
from proofforge.testkit.fuzz.programs.schema import Flavour
from proofforge.testkit.fuzz.trial import compile_source
from tests.costs.sampling import over_random_contracts

BINARY = ("add", "sub", "mul", "div", "mod", "and", "or", "xor", "lt", "gt", "eq", "shl", "shr", "signextend")
WORDS = (0, 1, 2, 8, 64, 128, 255, 256, 2**64 - 1, 2**128 - 1, 2**128, 2**256 - 2**128, 2**255, 2**256 - 1)


def on_py_evm(machine, code):
    """The word that the code leaves on the stack."""
    mstore_and_return = bytes.fromhex("5f5260205ff3")
    machine.state.set_code(b"\x77" * 20, code + mstore_and_return)
    return int.from_bytes(machine.transact(Transaction(b"\x11" * 20, b"\x77" * 20, b"")).output)


def push(word):
    return b"\x7f" + word.to_bytes(32)


def expression(random, terms, inputs, depth):
    """As a term of the inputs, and as bytecode that has their values."""
    if not depth or random.random() < 0.15:
        word = random.choice(WORDS)
        return random.choice([*inputs, (word, push(word))])
    name = random.choice((*BINARY, "and", "or", "xor", "shl", "shr", "iszero", "not"))
    args = [expression(random, terms, inputs, depth - 1) for _ in range(1 + (name in BINARY))]
    if name in BINARY and random.random() < 0.6:
        args[name not in ("shl", "shr")] = expression(random, terms, [], 0)
    code = b"".join(code for _, code in reversed(args)) + bytes([BUILTINS[name].opcode])
    return terms.op(name, *(term for term, _ in args)), code


def ruled_out(seed, count):
    """The expressions whose real value the solver takes for impossible, and how many it pins down."""
    random, machine, context, wrong, exact = Random(seed), PyEvmMachine(), z3.Context(), [], 0
    for _ in range(count):
        terms, inputs, given = Terms(), [], []
        for bits in (random.choice((1, 64, 128)), 256):
            unknown, value = terms.unknown(bits), random.choice((*WORDS, random.getrandbits(bits))) % 2**bits
            inputs.append((unknown, push(value)))
            given.append(terms.op("eq", unknown, value))
        term, code = expression(random, terms, inputs, 4)
        is_right = terms.op("eq", term, on_py_evm(machine, code))
        solver = Solver([*given, is_right, terms.negated(is_right)], context, Allowance(10**6))
        if not solver.may_hold([*given, is_right]):
            wrong.append(code.hex())
        exact += not solver.may_hold([*given, terms.negated(is_right)])
    return wrong, exact


def test_what_is_known_of_a_word_is_true_on_py_evm():
    wrong, exact = ruled_out(seed=1, count=300)
    assert wrong == []
    assert exact > 200


def excesses(case, optimize):
    """For each step, by how much its own cost is above its bound."""
    builds = {name: pipeline.build(module, "evm", {}, optimize) for name, module in case.modules.items()}
    bounds = {name: pipeline.cost_bounds(built) for name, built in builds.items()}
    chain = EvmChain(PyEvmMachine(), tuple(builds))
    for step in case.steps:
        is_call = isinstance(step, Call)
        outcome = chain.step(step if is_call else step.of(builds[step.name].artifact))
        bound = bounds[step.to][step.method] if is_call else bounds[step.name][DEPLOYMENT]
        yield outcome.cost - outcome.peer_cost * bound.calls_out - bound.total
        if outcome.failure and not is_call:
            return


@pytest.mark.parametrize("optimize", [False, True])
def test_no_call_of_a_random_contract_costs_more_than_its_bound(optimize):
    flavours = [Flavour.VALUE, Flavour.PEERS] * 4
    found = over_random_contracts(excesses, optimize, flavours, seed=9, count=8)
    assert len(found) > 40
    assert max(found) <= 0


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(
    "body", ["unused = self.count; self.count = 5", "self.count = wrapping_sub(self.count, amount)"]
)
def test_a_store_that_fills_a_cold_slot_is_priced_so_whatever_came_before(body, optimize):
    """The first loses its load as dead code, and the second fills the slot by subtracting."""
    source = f"""
from proofforge import Contract, entry, u256, wrapping_sub

class Filler(Contract):
    count: u256

    @entry
    def fill(self, amount: u256) -> None:
        {body}
"""
    built = pipeline.build(compile_source(source), "evm", {}, optimize)
    chain = EvmChain(PyEvmMachine())
    chain.deploy(Deploy(built.artifact, ()))
    cost = chain.call(Call("fill", (2**256 - 1,))).cost
    assert 21_000 + 2_100 + 20_000 < cost <= pipeline.cost_bounds(built)["fill"].total
