"""What -O1 makes of small functions, and what it must leave."""

import itertools
import re
from pathlib import Path
from random import Random

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.checks.verifier import verify
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir.nodes import BinaryOp
from proofforge.compiler.ir.text import print_function
from proofforge.compiler.lowering.assets import lower_assets
from proofforge.compiler.lowering.stage import lower
from proofforge.compiler.passes import intervals, manager
from proofforge.compiler.passes.intervals import Interval
from proofforge.compiler.reference import operators
from proofforge.compiler.targets import evm
from proofforge.testkit.fuzz.programs.schema import Flavour
from proofforge.testkit.fuzz.random_contracts import random_cases
from proofforge.testkit.fuzz.stages import faulty_stage
from tests.core.sources import module_of

ROOT = Path(__file__).parents[2]

STATE = """
x: u64
m: Map[u64, u64]
def bump(self) -> None:
    self.x += 1
def first_over(self, a: u64) -> u64:
    for i in range(9):
        if i > a:
            self.x = i
            return i
    return 0
@entry
def f(self, a: u64, b: u64, c: u8) -> u64:
"""


def optimised(*lines):
    """The body of `f`, without the names and types of locals."""
    members = STATE + "".join(f"    {line}\n" for line in lines)
    module = manager.optimize(module_of(members, "class Pair(Struct):\n    a: u64\n    b: u64\n"))
    assert verify(module, after_passes=True) == []
    text = print_function(module.functions_by_name()["f"]).split("\n")[1:]
    return "; ".join(re.sub(r"%\w*\.\d+", "_", re.sub(r"^\s*(%\S+ \S+ = )?", "", line)) for line in text)


@pytest.mark.parametrize(
    ("lines", "after"),
    [
        (["k = 6", "return k * 7"], "return 42u64"),
        (["k: u8 = 200", "return u64(k + 100)"], 'fail "Overflow"'),
        (["return a // a"], "div %a, %a; return _"),
        (["unused = a * 8", "return 0"], "mul %a, 8u64; return 0u64"),
        (["unused = a & 8", "return 0"], "return 0u64"),
        (["return u64(c) * 3"], "convert %c; unchecked mul _, 3u64; return _"),
        (
            ["assert a >= b", "return a - b"],
            'ge %a, %b; assert _, "AssertionFailed"; unchecked sub %a, %b; return _',
        ),
        (["assert b >= a", "return a - b"], 'ge %b, %a; assert _, "AssertionFailed"; sub %a, %b; return _'),
        (["return a // 8"], "unchecked shr %a, 3u64; return _"),
        (["return self.x ^ self.x"], "load @x; xor _, _; return _"),
        (["self.x = a", "self.x = b", "return self.x"], "store @x, %b; return %b"),
        (
            ["self.m[1] = a", "self.m[2] = b", "return self.m[1]"],
            "store @m[1u64], %a; store @m[2u64], %b; return %a",
        ),
        (
            ["self.m[a] = 1", "self.m[b] = 2", "return self.m[a]"],
            "store @m[%a], 1u64; store @m[%b], 2u64; load @m[%a]; return _",
        ),
        (["self.x = 1", "self.bump()", "return self.x"], "store @x, 2u64; return 2u64"),
        (
            ["self.x = 1", "self.first_over(a)", "return self.x"],
            "store @x, 1u64; call first_over(%a); load @x; return _",
        ),
        (["p = Pair(a, b)", "p.a = 5", "return p.a & p.b"], "and 5u64, %b; return _"),
    ],
)
def test_before_and_after(lines, after):
    assert optimised(*lines) == after


def test_a_short_circuit_guards_its_branch():
    assert "unchecked sub" in optimised("if a < b and b < 7:", "    return b - a", "return 0")
    assert "unchecked sub" not in optimised("if a < b or b < 7:", "    return b - a", "return 0")


@pytest.mark.parametrize(("step", "safe"), [(2**64 // 11, True), (2**64 // 10 + 1, False)])
def test_a_running_sum_is_unchecked_only_if_every_round_fits(step, safe):
    after = optimised("s = 0", "for _ in bounded(a, 10):", f"    s += {step}", "return s")
    assert ("unchecked add" in after) == safe


@pytest.mark.parametrize("op", BinaryOp)
def test_intervals_hold_every_result_and_miss_no_failure(op):
    rng = Random(str(op))
    ends = [0, 1, 2, 3, 7, 8, 15, 16, 127, 128, 254, 255]
    for _ in range(150):
        a, b = (Interval(low, min(255, low + rng.choice((0, 0, 1, 3, 12)))) for low in rng.choices(ends, k=2))
        estimate = intervals.binary(op, a, b, 255)
        for x, y in itertools.product(range(a.low, a.high + 1), range(b.low, b.high + 1)):
            try:
                result = operators.binary(op, x, y, t.U8)
            except operators.Failure as failure:
                assert estimate.may_fail and estimate.certain_failure in (None, failure.name), (a, b)
            else:
                assert estimate.certain_failure is None, (a, b)
                assert estimate.result.low <= result <= estimate.result.high, (a, b)


def test_every_pass_keeps_the_corpus_well_formed():
    contracts = [path for path in sorted(ROOT.glob("scenarios/*/*.py")) if path.stem == path.parent.name]
    assert len(contracts) > 30
    for path in contracts:
        module = lower(lower_assets(pipeline.load_contract(path), evm.TARGET.assets))
        for each in manager.PASSES:
            module = each.run(module)
            assert verify(module, after_passes=True) == [], (path.name, each.name)


def test_every_pass_keeps_the_meaning_of_random_contracts():
    for _, case in itertools.islice(random_cases(list(Flavour), {}, seed=7), 60):
        assert faulty_stage(case.modules, case.steps, case.reference, manager.PASSES) is None, case.source
