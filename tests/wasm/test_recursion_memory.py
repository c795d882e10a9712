"""Recursion either has the memory that it needs, or is refused. It never runs out."""

import pytest

from proofforge.harnesses.protocol import Deploy
from tests.wasm.kit import BOTH, build, deploy, refusals, run
from tests.wasm_hosts import opened

LEVELS = pytest.mark.parametrize("optimize", [False, True])
ALLOCATORS = pytest.mark.parametrize(
    ("target", "options"),
    [("cosmwasm", {}), *(("near", {"near.allocator": name}) for name in ("free_list", "bump", "host"))],
)
# A tree of depth 12 has 8,191 calls. At 32 KiB each, they would take twice all of NEAR's memory.
DEPTH = 12
BLOCK = "Array[u64, Literal[4096]]"


def walked(helpers, target, options, optimize):
    source = f"""{helpers}
    class Tree(Contract):
        @view
        def count(self, depth: u64) -> u64:
            return walk(depth)
    """
    return run(deploy(build(source, target, options, optimize).artifact), "count", DEPTH)


@LEVELS
@ALLOCATORS
def test_heap_locals_that_branching_recursion_never_releases(target, options, optimize):
    helpers = f"""
    def one(at: u64) -> u64:
        scratch = {BLOCK}()
        scratch[at] += 1
        return scratch[at]

    def walk(depth: u64) -> u64:
        mine = {BLOCK}()
        mine[depth] += one(depth)
        for _ in range(2):
            if depth > 0:
                mine[depth] += walk(depth - 1)
        return mine[depth]
    """
    assert walked(helpers, target, options, optimize) == 2 ** (DEPTH + 1) - 1


@LEVELS
@ALLOCATORS
def test_closures_that_branching_recursion_makes(target, options, optimize):
    """Each closure is called only after those of the calls below it have come and gone."""
    helpers = f"""
    def adder(amount: u64) -> Callable[[u64], u64]:
        block = {BLOCK}()
        block[4095] = amount
        return lambda x: x + block[4095]

    def walk(depth: u64) -> u64:
        add = adder(depth + 1)
        return add(walk(depth - 1) + walk(depth - 1) if depth > 0 else 0)
    """
    expected = sum((depth + 1) << DEPTH - depth for depth in range(DEPTH + 1))
    assert walked(helpers, target, options, optimize) == expected


@LEVELS
@BOTH
def test_closures_that_recursion_returns_stay_whole_at_its_greatest_depth(target, optimize):
    source = """
    def chain(depth: u64) -> Callable[[u64], u64]:
        if depth == 0:
            return lambda x: x + depth
        inner = chain(depth - 1)
        return lambda x: inner(x) + depth

    class Chains(Contract):
        @view
        def both(self, depth: u64) -> u64:
            first = chain(depth)
            second = chain(depth - 1)
            return first(0) + second(0)
    """
    built = build(source, target, optimize=optimize)
    # Two chains of 64 records, each a number and a closure of 4 bytes, and a u64.
    assert built.output.plan.closure_bytes == 2 * 64 * 16
    chain = deploy(built.artifact)
    assert [run(chain, "both", depth) for depth in (1, 63, 64)] == [1, 63 * 63, "CallDepth"]


@BOTH
def test_a_tree_of_closures_is_refused(target):
    source = """
    def tree(depth: u64) -> Callable[[u64], u64]:
        if depth == 0:
            return lambda x: x + 1
        left = tree(depth - 1)
        right = tree(depth - 1)
        return lambda x: left(right(x))

    class Trees(Contract):
        @view
        def leaves(self, depth: u64) -> u64:
            whole = tree(depth)
            return whole(0)
    """
    [refusal] = refusals(source, target)
    assert refusal.subject == "limit.memory"
    assert "`leaves` can make any number of bytes of closures" in refusal.message


@BOTH
@pytest.mark.parametrize("first", ["ping", "pong"])
def test_mutual_recursion_counts_the_blocks_of_every_function_in_it(target, first):
    """32 levels of `pong` take 32 times 16 blocks of 512 KiB."""
    source = f"""
    def ping(depth: u64) -> u64:
        return pong(depth - 1) if depth > 0 else 0

    def pong(depth: u64) -> u64:
        total = 0
        for i in range(16):
            block = Array[u64, Literal[65_536]]()
            total += block[i]
        return total + ping(depth)

    class Rally(Contract):
        @view
        def play(self, depth: u64) -> u64:
            return {first}(depth)
    """
    assert [each.code for each in refusals(source, target)] == ["PF0305"]


def crowded(helpers):
    """Recursion through a closure, and then a chain of helpers, all with 63 parameters and 80 locals."""
    params = ", ".join(f"p{at}: u64" for at in range(62))
    args = ", ".join(f"p{at}" for at in range(62))
    before = "; ".join(f"v{at} = p0 ^ {at + 1}" for at in range(80))
    after = "; ".join(f"result ^= v{at}" for at in range(80))
    calls = [f"again(depth - 1, {args}) if depth > 0 else step1(depth, {args})"]
    calls += [f"step{at + 2}(depth, {args})" for at in range(helpers - 1)] + ["depth"]
    steps = "".join(
        f"""
    def step{at}(depth: u64, {params}) -> u64:
        {before}{"; again = step0" * (at == 0)}
        result = {call}
        {after}
        return result
    """
        for at, call in enumerate(calls)
    )
    return f"""{steps}
    class Crowded(Contract):
        @view
        def descend(self, depth: u64) -> u64:
            return step0(depth, {", ".join(["0"] * 62)})
    """


def test_recursion_that_could_fill_the_stack_of_nears_vm_is_refused():
    assert [each.subject for each in refusals(crowded(20), "near")] == ["limit.stack"]


def test_recursion_that_nearly_fills_that_stack_runs():
    """Only nearcore's own VM counts operands too. 1 ^ 2 ^ ... ^ 80 is 80, and 69 calls apply it."""
    chain = opened("wasm-near", "near-vm-runner").start()
    chain.deploy(Deploy(build(crowded(5), "near", optimize=False).artifact, ()))
    assert run(chain, "descend", 63) == 80
