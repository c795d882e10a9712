"""What the passes make of loops: the checks that must go, and the look-alikes that must stay."""

import itertools
from random import Random
from textwrap import dedent, indent

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.checks.verifier import verify
from proofforge.compiler.ir import effects, walk
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.lowering.stage import lower
from proofforge.compiler.passes import manager
from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.pyevm import PyEvmMachine
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Clock, Deploy
from proofforge.testkit.fuzz.programs.loops import random_loops
from proofforge.testkit.running.reference import ReferenceChain
from proofforge.testkit.scenario.script import Deployment
from tests.core.sources import module_of

EXTRAS = [each.name for each in manager.PASSES if each.extra]
HEAD = "x: u64\n@entry\ndef walk(self, given: List[u64, Literal[6]], a: u64, b: u64) -> u64:\n"
LISTS = [(), (4,), (2, 1), (1, 3, 5), (5, 4, 3, 2, 1, 0)]
CALLS = [Call("walk", args) for args in itertools.product(LISTS, (0, 3, 6, 7), (0, 2))]


def contract(body):
    return module_of(HEAD + indent(dedent(body).strip(), "    "))


def optimised(module, extras=EXTRAS):
    core = manager.optimize(lower(module), extras=extras)
    assert verify(core, after_passes=True) == []
    return core


def statements(body, extras=EXTRAS):
    return list(walk.statements(optimised(contract(body), extras).functions_by_name()["walk"].body))


def results(module, calls):
    trace = ReferenceChain().run([Deployment(MAIN, (), DEPLOYER, Clock()), *calls], {MAIN: module})
    return [(each.returns, each.failure, each.fault) for each in trace[1:]]


def assert_same_meaning(module, calls=CALLS):
    """The reference faults where a check that was removed would have failed. Returns the failures met."""
    expected = results(module, calls)
    assert results(optimised(module), calls) == expected
    chain = EvmChain(PyEvmMachine())
    chain.deploy(Deploy(pipeline.build(module, "evm").artifact))
    # One call for each result is enough for the chain, which is the slowest.
    for result, call in dict(zip(expected, calls, strict=True)).items():
        outcome = chain.call(call)
        assert (outcome.returns, outcome.failure, outcome.fault) == result, call
    return {failure for _, failure, _ in expected} - {None}


INSERTION = """
items = given.copy()
for i in range(1, len(items)):
    key = items[i]
    j = i
    for _ in bounded(i, 6):
        if items[j - 1] <= key:
            break
        items[j] = items[j - 1]
        j -= 1
    items[j] = key
return items[a] if a < len(items) else 0
"""
SEARCH = """
low = 0
high = len(given)
for _ in range(37):
    if low >= high:
        break
    middle = (low + high) // 2
    if given[middle] < a:
        low = middle + 1
    else:
        high = middle
return low
"""
FILTER = """
kept: List[u64, Literal[6]] = []
for item in given:
    if item == a:
        continue
    kept.append(item)
return len(kept)
"""
BEST = """
if len(given) == 0:
    return 0
best = 0
for i in range(len(given)):
    if given[i] > given[best]:
        best = i
return given[best]
"""
MIRROR = """
total = 0
for i in range(len(given)):
    total ^= given[len(given) - 1 - i]
return total
"""
SHRINKING = """
items = given.copy()
total = 0
for i in range(len(items)):
    total ^= items[i]
    items[i] = a
return total
"""
COUNTER = """
small: u8 = 249
for _ in bounded(a % 7, 6):
    small += 1
return u64(small)
"""
NESTED = """
small: u8 = 219
for _ in bounded(a % 7, 6):
    for _k in bounded(a % 7, 6):
        small += 1
return u64(small)
"""
CURSOR = """
j = len(given)
for item in given:
    j -= 1
    if item == a:
        break
return j + 1
"""
TABLE = """
table = Array[u8, Literal[3]](7, 250, 0)
total = 0
for i in bounded(a % 7, 6):
    total ^= u64(table[i % 3] + 5) ^ u64(b"\\x02\\xf0\\x01"[i % 3] + 15)
return total
"""
SQUARE = """
small = u8(a % 8) + 8
return u64(small * small + 30)
"""
SAFE = [INSERTION, SEARCH, FILTER, BEST, MIRROR, SHRINKING, COUNTER, NESTED, CURSOR, TABLE, SQUARE]


@pytest.mark.parametrize("body", SAFE, ids=range(len(SAFE)))
def test_a_loop_that_cannot_fail_keeps_no_check(body):
    assert [s for s in statements(body) if effects.failures(s)] == []
    assert assert_same_meaning(contract(body)) == set()


@pytest.mark.parametrize(
    ("body", "old", "new", "failure"),
    [
        (INSERTION, "bounded(i, 6)", "bounded(i + 1, 7)", "Overflow"),
        (INSERTION, "j -= 1", "j -= 2", "Overflow"),
        (INSERTION, "            break", "            j += 2\n            break", "OutOfBounds"),
        (INSERTION, "            break", "            j += 2\n            continue", "OutOfBounds"),
        (SEARCH, "low >= high", "low > high", "OutOfBounds"),
        (SEARCH, "(low + high) // 2", "(low + high + 1) // 2", "OutOfBounds"),
        (SEARCH, "high = middle", "high = middle + 3", "OutOfBounds"),
        (FILTER, "= []", "= [9]", "OutOfBounds"),
        (FILTER, "        continue", "        kept.append(0)", "OutOfBounds"),
        (FILTER, "        continue", "        kept = given.copy()", "OutOfBounds"),
        (BEST, "best = i", "best = i + 2", "OutOfBounds"),
        (BEST, "len(given) == 0", "len(given) == 1", "OutOfBounds"),
        (MIRROR, "- 1 - i", "- i", "OutOfBounds"),
        (MIRROR, "- 1 - i", "- 1 - 2 * i", "Overflow"),
        (SHRINKING, "items[i] = a", "items.pop()", "OutOfBounds"),
        (SHRINKING, "items[i] = a", "if i == a:\n        items.clear()", "OutOfBounds"),
        (SHRINKING, "    total ^=", "    i += a\n    total ^=", "OutOfBounds"),
        (COUNTER, "249", "250", "Overflow"),
        (COUNTER, "small += 1", "small += 1\n    if b == 2:\n        small += 1", "Overflow"),
        (
            COUNTER,
            "small += 1",
            "if a == 3:\n        small += 3\n        continue\n    small += 1",
            "Overflow",
        ),
        (COUNTER, "return u64(small)", "return u64(small + 1)", "Overflow"),
        (NESTED, "219", "220", "Overflow"),
        (CURSOR, "return j + 1", "return j - 1", "Overflow"),
        (CURSOR, "        break", "        j = wrapping_sub(0, b + 1)\n        break", "Overflow"),
        (CURSOR, "        break", "        j = 0", "Overflow"),
        (TABLE, "+ 5", "+ 6", "Overflow"),
        (TABLE, "+ 15", "+ 16", "Overflow"),
        (TABLE, "[i % 3] + 15", "[i % 4] + 15", "OutOfBounds"),
        (TABLE, "return", "    table[2] = 251\nreturn", "Overflow"),
        (TABLE, "total = 0", "total = 0\ntable[b] = 251", "Overflow"),
        (SQUARE, "+ 30", "+ 31", "Overflow"),
    ],
    ids=lambda value: value if len(value) < 30 else "",
)
def test_a_look_alike_still_fails(body, old, new, failure):
    assert old in body
    assert failure in assert_same_meaning(contract(body.replace(old, new)))


def in_loops(body, extras=()):
    loops = [s for s in statements(body, extras) if isinstance(s, n.Loop)]
    return [s.value for loop in loops for s in walk.statements(loop.body) if isinstance(s, n.Assign)]


@pytest.mark.parametrize(
    ("lines", "moves"),
    [
        (["total ^= 9 // b ^ i"], True),
        (["total ^= given[1] ^ i"], False),
        (["if i == 0:", "    break", "total ^= 9 // b ^ i"], False),
        (["total ^= given[i]", "total ^= 9 // b"], False),
        (["total ^= 9 // b", "b = i"], False),
    ],
)
def test_what_may_fail_leaves_a_loop_only_from_its_start(lines, moves):
    body = "\n".join(["total = 0", "for i in bounded(a, 6):", *(f"    {x}" for x in lines), "return total"])
    works = [x for x in in_loops(body) if isinstance(x, n.Load) or getattr(x, "op", "") == "div"]
    assert (not works) == moves
    assert "LoopBound" in assert_same_meaning(contract(body))


@pytest.mark.parametrize(("write", "moves"), [("pass", True), ("self.x = i", False)])
def test_state_is_read_once_unless_the_loop_writes_it(write, moves):
    body = f"total = 0\nfor i in bounded(a, 6):\n    total += self.x\n    {write}\nreturn total"
    assert any(isinstance(each, n.Load) for each in in_loops(body)) != moves
    assert_same_meaning(contract(body))


def test_a_call_that_writes_state_ends_what_a_loop_knows_of_it():
    # The return in its loop keeps it from being inlined.
    helper = """
def bump(self, count: u64) -> None:
    for i in bounded(count, 7):
        self.x += 1
        if i == 1:
            return
"""
    body = "self.x = 0\nfor _ in given:\n    b ^= given[self.x]\n    self.bump(a)\nreturn b"
    assert assert_same_meaning(module_of(HEAD + indent(body, "    ") + helper)) == {"OutOfBounds"}


def test_a_hash_stays_behind_the_exit_that_may_spare_it():
    body = "for item in given:\n    if item == b:\n        break\n    "
    body += "assert keccak256(a) != keccak256(item), 'Same'"
    assert sum(isinstance(each, n.HashOf) for each in in_loops(f"{body}\nreturn 0")) == 2


@pytest.mark.parametrize(("capacity", "inlined"), [(4, True), (64, True), (300, False)])
def test_a_helper_with_a_list_is_inlined_while_the_frame_has_room(capacity, inlined):
    helper = f"def last(a: u64) -> u64:\n    xs: List[u64, Literal[{capacity}]] = [1, a]\n    return xs[1]"
    core = optimised(module_of(f"{HEAD}    return last(a)", before=helper), extras=())
    assert (len(core.functions) == 1) == inlined


def test_a_short_constant_loop_folds_away():
    [only] = statements("total = 0\nfor step in (3, 5, 9):\n    total += step * step\nreturn total")
    assert only == n.Return((n.Const(115, only.values[0].type),))


@pytest.mark.parametrize(("count", "left"), [(5, [1]), (60, [10]), (61, [61])])
def test_a_loop_that_breaks_runs_several_rounds_a_turn(count, left):
    body = f"for _ in range({count}):\n    if b == 0:\n        break\n    b //= 2\n    a += 1\nreturn a"
    assert [s.limit for s in statements(body) if isinstance(s, n.Loop)] == left
    assert_same_meaning(contract(body))


def test_unrolling_keeps_the_order_of_failures():
    body = "for i in range(4):\n    if i == a:\n        continue\n    b = b // (3 - i) + given[i]\nreturn b"
    assert not any(isinstance(s, n.Loop) for s in statements(body))
    assert assert_same_meaning(contract(body)) == {"OutOfBounds", "DivisionByZero"}


def test_a_chained_comparison_needs_no_flag():
    body = 'assert 1 <= a <= 6, "Refused"\nreturn a - 1'
    assert [type(s) for s in statements(body)] == [n.Assign, n.Assert, n.Assign, n.Assert, n.Assign, n.Return]
    assert assert_same_meaning(contract(body)) == {"Refused"}


@pytest.mark.parametrize("seed", range(8))
def test_random_loops_keep_their_meaning(seed):
    assert_same_meaning(module_of(random_loops(Random(seed))), Random(seed).sample(CALLS, 20))
