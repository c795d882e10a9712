"""Random functions with far more live variables than the stack can reach, judged by CPython."""

import random
import textwrap

import pytest

from proofforge.compiler.backends.evm.assembler import assemble
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.harnesses.evm.machine import Transaction
from proofforge.harnesses.evm.revm import RevmMachine
from proofforge.harnesses.protocol import Call
from tests.evm.kit import deployed

MODULUS = 1_000_003


class Writer:
    def __init__(self, seed):
        self.rng = random.Random(seed)
        self.helpers = []
        self.loops = 0

    def expression(self, names, depth):
        if depth == 0 or self.rng.random() < 0.25:
            return self.rng.choice(names)
        left, right = self.expression(names, depth - 1), self.expression(names, depth - 1)
        shape = self.rng.choice(
            (
                "({} + {}) % M",
                "{} * {} % M",
                "({} + M - {}) % M",
                "{} // ({} % 7 + 1)",
                "min({}, {})",
                "({0} if {0} % 3 == 1 else {1})",
            )
        )
        return "(" + shape.format(left, right) + ")"

    def condition(self, names):
        left, right = self.rng.choices(names, k=2)
        if self.rng.random() < 0.3:
            # The division could fail, so it has to be skipped by a jump.
            guarded = (
                f"({left} % 3 {self.rng.choice(('!= 0 and', '== 0 or'))} {right} // ({left} % 3) % 2 == 0)"
            )
            parts = self.rng.sample((guarded, self.condition(names)), self.rng.randint(1, 2))
            return f" {self.rng.choice(('and', 'or', 'and not'))} ".join(parts)
        return f"{left} % 5 {self.rng.choice(('<', '>=', '==', '!='))} {right} % 4"

    def block(self, names, readable, results, depth, in_loop):
        lines = []
        for _ in range(self.rng.randint(1, 4)):
            lines.append(self.statement(names, readable, results, depth, in_loop))
        return textwrap.indent("\n".join(lines), "    ")

    def statement(self, names, readable, results, depth, in_loop):
        rng, kind = self.rng, self.rng.randrange(9 if depth else 4)
        inner = (results, depth - 1)
        if kind == 1:
            targets = rng.sample(names, min(3, len(names)))
            return f"{', '.join(targets)} = {', '.join(rng.choice(readable) for _ in targets)}"
        if kind == 2 and (fitting := [helper for helper in self.helpers if helper[2] <= len(names)]):
            name, params, count = rng.choice(fitting)
            arguments = ", ".join(rng.choices(readable, k=params))
            return f"{', '.join(rng.sample(names, count))} = {name}({arguments})"
        if kind == 4:
            ways = ("break", "continue") * in_loop + (
                f"return {', '.join(rng.choices(readable, k=results))}",
            )
            before = self.block(names, readable, results, 0, in_loop) + "\n" if rng.random() < 0.5 else ""
            return f"if {self.condition(readable)}:\n{before}    {rng.choice(ways)}"
        if kind in (5, 6):
            otherwise = f"\nelse:\n{self.block(names, readable, *inner, in_loop)}" if kind == 6 else ""
            return (
                f"if {self.condition(readable)}:\n{self.block(names, readable, *inner, in_loop)}{otherwise}"
            )
        if kind >= 7:
            self.loops += 1
            index = f"i{self.loops}"
            turns = "range(3)" if kind == 7 else f"bounded({rng.choice(readable)} % 4, 3)"
            return f"for {index} in {turns}:\n{self.block(names, [*readable, index], *inner, True)}"
        return f"{rng.choice(names)} = {self.expression(readable, rng.randint(1, 3))}"

    def function(self, name, depth):
        params, results = self.rng.randint(1, 10), self.rng.randint(1, 6)
        names = [f"v{number}" for number in range(params + self.rng.choice((0, 3, 7, 16)))]
        returns = "u64" if results == 1 else f"tuple[{', '.join(['u64'] * results)}]"
        lines = [f"def {name}({', '.join(f'{param}: u64' for param in names[:params])}) -> {returns}:"]
        lines += [f"    {names[at]} = ({names[at - 1]} * 31 + {at}) % M" for at in range(params, len(names))]
        lines += [self.block(names, names, results, depth, False) for _ in range(2)]
        sums = (" + ".join(names[start % len(names) :: results]) for start in range(results))
        lines.append("    return " + ", ".join(f"({total}) % M" for total in sums))
        self.helpers.append((name, params, results))
        return "\n".join(lines)

    def program(self):
        functions = [self.function(f"f{number}", depth) for number, depth in enumerate((1, 2, 3))]
        name, params, results = self.helpers[-1]
        outputs = [f"r{number}" for number in range(results)]
        arguments = ", ".join(f"(seed * {at + 2} + {at}) % M" for at in range(params))
        digest = " + ".join(f"{output} * {at + 1}" for at, output in enumerate(outputs))
        call = f"{', '.join(outputs)} = {name}({arguments})"
        main = f"def main(seed: u64) -> u64:\n    {call}\n    return {digest}"
        return "\n\n".join([f"M = {MODULUS}", *functions, main])


CONTRACT = """

class Crowded(Contract):
    @view
    def run(self, seed: u64) -> u64:
        return main(seed)
"""


def check(seed, **options):
    program = Writer(seed).program()
    python = {"u64": int, "bounded": lambda count, _: range(count)}
    exec(program, python)
    chain = deployed(program + CONTRACT, machine=RevmMachine, **options)
    inputs = range(seed, seed + 600, 100)
    assert [chain.call(Call("run", (x,))).returns for x in inputs] == list(map(python["main"], inputs))


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize("seed", range(8))
def test_the_built_in_assembler_computes_what_cpython_does(seed, optimize):
    check(seed, optimize=optimize)


@pytest.mark.parametrize("seed", range(3))
def test_solc_accepts_the_same_yul(seed):
    check(seed, assembler="solc")


def test_dead_variables_never_overflow_the_stack():
    body = []
    for number in range(1100):
        # The last read is in a branch, so the variable is dead but still there when the paths meet.
        name = f"x{number}"
        body += [y.Let((name,), number), y.If(y.call("address"), (y.call("mstore", 0, name),))]
    code = assemble(y.Object("junk", (*body, y.call("return", 0, 32)), ())).code
    receipt = RevmMachine().transact(Transaction(b"a" * 20, b"b" * 20, code, creates=True))
    assert (receipt.halt, receipt.output) == (None, (1099).to_bytes(32))
