"""The package reads like the contract, and its routines agree with Python's integers."""

import itertools
import random
import textwrap
from pathlib import Path

from proofforge.compiler.build import pipeline
from proofforge.harnesses.protocol import Outcome
from tests.move.kit import APTOS, SUI, build, check_calls, on_both
from tests.snippets import HEADER_LINES, load

CORPUS = Path(__file__).parents[2] / "scenarios"
SHOP = """
class Shop(Contract):
    sold: Map[Address, u64]
    ticks: u64

    def tick(self) -> u64:
        self.ticks += 1
        return self.ticks

    @entry
    def buy(self, price: u64, count: u64) -> None:
        total = price * count + (price if count > 9 and price > 0 else 1)
        assert total <= 100, "TooDear"
        self.sold[caller()] += total

    @entry
    def ordered(self, parts: u64) -> None:
        self.ticks = self.ticks + self.tick() + (parts - 1) // parts
"""


def body(target, name, optimize=False):
    text = build(SHOP, target, optimize).code.decode()
    return textwrap.dedent(text.partition(f"fun run_{name}(")[2].partition("{\n")[2].partition("\n    }")[0])


def test_expressions_come_back_under_the_sources_names():
    assert body(APTOS, "buy").splitlines() == [
        "let state = borrow_global_mut<State>(@shop);",
        "let total = price * count + (if (count > 9 && price > 0) price else 1);",
        "assert!(total <= 100, E_TOO_DEAR);",
        "let sold_entry = runtime::slot(&mut state.sold, caller, 0);",
        "*sold_entry = *sold_entry + total;",
    ]


def test_parts_whose_order_matters_stay_apart():
    assert body(SUI, "ordered").splitlines() == [
        "assert!(runtime::stored_version(&state.id) == 0, E_WRONG_CODE_VERSION);",
        "let t1 = state.ticks;",
        "let t2 = t1 + tick(state);",
        "let t3 = parts - 1;",
        "assert!(parts != 0, E_DIVISION_BY_ZERO);",
        "state.ticks = t2 + t3 / parts;",
    ]


def test_only_the_routines_in_use_are_linked():
    runtime = build(SHOP, APTOS).files["sources/shop_runtime.move"].decode()
    assert [line.split()[2].partition("<")[0] for line in runtime.splitlines() if "fun " in line] == ["slot"]


def test_the_source_map_leads_from_a_check_to_its_assert():
    output = pipeline.build(load(SHOP), APTOS).output
    lines = output.files[output.primary].decode().splitlines()
    [mapping] = [each for each in output.source_map if "E_TOO_DEAR" in lines[each.position - 1]]
    assert (mapping.function, mapping.span.line) == ("buy", HEADER_LINES + 13)


def test_suis_compiler_survives_branches_that_fold_to_an_idle_copy():
    source = (CORPUS / "found" / "idle_branch.py").read_text(encoding="utf-8")
    check_calls(build(source, SUI, optimize=False), [("folded", (True, 3, 40), 43), ("same", (False, 3), 3)])
    assert "*&" not in build(SHOP, SUI, optimize=False).code.decode()


@on_both
def test_products_of_512_bits(target):
    source = """
    class Wide(Contract):
        @view
        def down(self, a: u256, b: u256, c: u256) -> u256:
            return mul_div(a, b, c)

        @view
        def up(self, a: u256, b: u256, c: u256) -> u256:
            return mul_div_up(a, b, c)

        @view
        def wrapped(self, a: u256, b: u256) -> u256:
            return wrapping_mul(a, b)
    """
    dice, top = random.Random(1), 2**256
    edges = list(itertools.product([2**128, 2**255 + 1, top - 1], repeat=3))
    cases = []
    for a, b, c in edges + [
        [dice.getrandbits(dice.randrange(130, 257)) + 1 for _ in "abc"] for _ in range(25)
    ]:
        for name, exact in (("down", a * b // c), ("up", -(-a * b // c))):
            cases.append((name, [a, b, c], exact if exact < top else Outcome(failure="Overflow")))
        cases.append(("wrapped", [a, b], a * b % top))
    check_calls(build(source, target), cases)
