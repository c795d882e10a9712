"""What the chain would reject is refused at build time, and what comes just short of that runs."""

import pytest

from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.contract.limits import MAX_ARRAY_LENGTH, MAX_HELPER_DEPTH
from tests.move.kit import APTOS, SUI, build, check_calls, on_both
from tests.snippets import HEADER_LINES


def method(*body, params="x: u64", state=(), before=(), decorator="view"):
    head = [*before, "class Big(Contract):", *(f"    {line}" for line in state), f"    @{decorator}"]
    return "\n".join([*head, f"    def run(self, {params}) -> u64:", *(f"        {line}" for line in body)])


def live_locals(count):
    sums = (f"x += v{at}" for at in range(count))
    return method(*(f"v{at} = x + {at}" for at in range(count)), *sums, "return x")


def nested_loops(depth):
    loops = (f"{'    ' * at}for i{at} in range(2):" for at in range(depth))
    return method(*loops, f"{'    ' * depth}x += 1", "return x")


def checks(count):
    return method(*(f"assert x != {at + 1}" for at in range(count)), "return x")


def variables(count):
    state = [f"v{at}: u64" for at in range(count)]
    last = f"self.v{count - 1}"
    body = (f"{last} = x", f"self.m[{last}] = 5", "return self.m[x] + self.v0")
    return method(*body, state=[*state, "m: Map[u64, u64]"], decorator="entry")


def fields(count):
    struct = ["class Wide(Struct):", *(f"    f{at}: u64" for at in range(count))]
    return method("return self.wide.f0", state=["wide: Wide"], before=struct)


def repeated(statement, rounds):
    state, event = ["m: Map[u64, u64]"], ["class Tick(Event):", "    at: u64"]
    loop = (f"for at in bounded(x, {rounds}):", f"    {statement}", "return x")
    return method(*loop, state=state, before=event, decorator="entry")


def hoarding(rounds):
    loop = (f"for at in bounded(x, {rounds}):", "    self.m[at][0] = 1", "return x")
    return method(*loop, state=["m: Map[u64, Array[u256, Literal[1000]]]"], decorator="entry")


def shouting(rounds):
    loop = (f"for at in bounded(x, {rounds}):", "    emit(Loud(text))", "return x")
    event = ["class Loud(Event):", "    text: Bytes[Literal[16000]]"]
    params = "x: u64, text: Bytes[Literal[16000]]"
    return method(*loop, before=event, params=params, decorator="entry")


def listed(count):
    return method(f"return Array[u64, Literal[{count}]]({', '.join(['x'] * count)})[x]")


REFUSED = [
    (APTOS, "locals", live_locals(260)),
    (SUI, "locals", live_locals(260)),
    (APTOS, "loop_depth", nested_loops(6)),
    (SUI, "basic_blocks", checks(350)),
    (APTOS, "parameters", method("return p0", params=", ".join(f"p{at}: u64" for at in range(129)))),
    (APTOS, "stack_values", listed(1000)),
    (SUI, "struct_fields", fields(33)),
    (APTOS, "struct_fields", fields(31)),
    (APTOS, "type_nodes", variables(250)),
    (SUI, "state_bytes", method("return x", state=["a: Array[u256, Literal[8000]]"])),
    (SUI, "state_bytes", method("return x", state=["m: Map[u8, Array[u256, Literal[8000]]]"])),
    (SUI, "argument_bytes", method("return 0", params="data: Bytes[Literal[16382]]")),
    (APTOS, "transaction_bytes", method("return 0", params="a: Array[u256, Literal[2030]]")),
    (SUI, "events", repeated("emit(Tick(at))", 1024)),
    (SUI, "map_entries", repeated("self.m[at] += 1", 1000)),
    (APTOS, "map_entries", repeated("self.m[at] += 1", 8001)),
    (SUI, "written_bytes", hoarding(157)),
    (APTOS, "written_bytes", hoarding(328)),
    (APTOS, "emitted_bytes", shouting(656)),
]


@pytest.mark.parametrize("optimize", [False, True])
@pytest.mark.parametrize(
    ("target", "limit", "source"), REFUSED, ids=[f"{t}-{limit}" for t, limit, _ in REFUSED]
)
def test_past_a_limit_the_refusal_names_it_and_the_place(target, limit, source, optimize):
    with pytest.raises(Refusal) as refusal:
        build(source, target, optimize)
    [diagnostic] = refusal.value.diagnostics
    assert (diagnostic.target, diagnostic.subject) == (target, f"limit.{limit}")
    assert diagnostic.span.line > HEADER_LINES


SHORT_LIVES = method(*(f"v{at} = x + 1\n        x = v{at} + v{at} - x" for at in range(300)), "return x")


@on_both
@pytest.mark.parametrize(
    ("source", "argument", "result"),
    [
        (live_locals(235), 0, sum(range(235))),
        (SHORT_LIVES, 0, 600),
        (nested_loops(5), 0, 32),
        (variables(235), 3, 5),
        (fields(30), 0, 0),
        (listed(900), 7, 7),
        (repeated("self.m[at] += 1", 999), 999, 999),
        (repeated("self.m[x] += 1", 9000), 3, 3),
        (hoarding(150), 2, 2),
    ],
    ids=["locals", "shared slots", "loops", "variables", "fields", "items", "entries", "one entry", "bytes"],
)
def test_just_short_of_a_limit_it_runs(target, source, argument, result):
    check_calls(build(source, target, optimize=False), [("run", [argument], result)])


@on_both
def test_the_deepest_calls_and_the_longest_vector_stop_no_vm(target):
    """A node words these errors as it does an overflow, so the language's own limits must rule them out."""
    last = MAX_HELPER_DEPTH - 1
    helpers = "".join(
        f"\n    def h{at}(self, x: u64) -> u64:\n        return self.h{at + 1}(x) + 1" for at in range(last)
    )
    deepest = (
        f"\n    def h{last}(self, x: u64) -> u64:\n        items = Array[u8, Literal[{MAX_ARRAY_LENGTH}]]()"
        "\n        items[x] = 1\n        return u64(items[x])"
    )
    source = method("return self.h0(x)") + helpers + deepest
    check_calls(build(source, target, optimize=False), [("run", [MAX_ARRAY_LENGTH - 1], MAX_HELPER_DEPTH)])


def test_just_short_of_the_limit_on_basic_blocks():
    """Aptos's compiler takes seconds over so many branches, and the limit is the same."""
    check_calls(build(checks(335), SUI, optimize=False), [("run", [0], 0)])


@on_both
def test_a_local_that_the_next_round_needs_keeps_its_slot(target):
    padding = (f"v{at} = x + 1\n        x = v{at} + v{at} - x - 2" for at in range(250))
    loop = ("for i in range(3):", "    x += step", "    late = i + 100", "    x += late * late")
    source = method(*padding, "step = x + 1", *loop, "return x")
    check_calls(build(source, target, optimize=False), [("run", [4], 4 + 3 * 5 + 100**2 + 101**2 + 102**2)])
