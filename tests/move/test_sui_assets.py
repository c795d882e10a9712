"""Coins on Sui: only the bound type is credited or paid out, and the issued one is an ordinary currency."""

from pathlib import Path

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.harnesses.move.packages import sources_of
from proofforge.harnesses.protocol import Call, CreateAsset, Deploy, Inapplicable, Movement, Outcome
from tests.move.kit import SUI, build, edited, executor

RULES = Path(__file__).parents[2] / "scenarios" / "asset_rules"
BAD_INPUT = 7


def built(name):
    return pipeline.build(pipeline.load_contract(RULES / f"{name}.py"), SUI).artifact


def test_hand_written_move_on_sui_s_own_coin():
    lending = "#[test_only] public fun id(state: &State): &UID { &state.id }\n    fun init("
    holder = (Path(__file__).with_name("callers") / "sui_coins.move").read_text(encoding="utf-8")
    sources = sources_of(edited(built("treasury"), "fun init(", lending)) | {"sources/holder.move": holder}
    verdicts = executor(SUI, "sui-framework").toolchain.test(sources, "treasury")
    assert len(verdicts) == holder.count("#[test]")
    assert {name: stop and (stop.module, stop.code) for name, stop in verdicts.items()} == {
        name: ("treasury_runtime", BAD_INPUT) if name.startswith("refuses") else None for name in verdicts
    }


@pytest.mark.parametrize(
    ("contract", "args"), [("two_payments", ("gold", "gold")), ("treasury", (0, "self"))]
)
def test_no_two_assets_are_one_coin(contract, args):
    expected = [Outcome(), Outcome(failure="BadInput")]
    assert executor(SUI).run([CreateAsset("gold"), Deploy(built(contract), args)], expected) == expected


def test_movements_are_those_of_the_coins_whatever_the_contract_counts():
    diverted = edited(built("treasury"), 'b"usd", payee, each,', 'b"usd", @0xbad, each - 1,')
    steps = [CreateAsset("gold", (("deployer", 9),)), Deploy(diverted, (0, "gold")), Call("take", (9,))]
    paid = executor(SUI).run([*steps, Call("pay", (("bob",), 4))])[-1]
    assert paid == Outcome(
        5, movements=(Movement("gold", f"0x{0xBAD:064x}", 3), Movement("gold", "self", -3))
    )


def test_a_supply_that_no_coin_could_have_is_not_run():
    with pytest.raises(Inapplicable, match="count in a u64"):
        executor(SUI).run([CreateAsset("gold", (("alice", 2**63), ("bob", 2**63)))])


def test_a_call_may_not_make_more_coins_than_a_transaction_can():
    source = """
    class Rain(Contract):
        drop = Issued(name="Drop", symbol="DROP", decimals=0)

        @entry
        def fall(self) -> None:
            for _ in range(%d):
                self.drop.mint(caller(), 1)
    """
    build(source % 2000, SUI)
    with pytest.raises(Refusal, match="`fall` may send or mint 2,001 times"):
        build(source % 2001, SUI)


def test_coins_and_map_entries_share_the_new_objects_of_a_transaction():
    source = """
    class Rain(Contract):
        drop = Issued(name="Drop", symbol="DROP", decimals=0)
        wet: Map[u64, bool]

        @entry
        def fall(self) -> None:
            for at in range(%d):
                self.wet[at] = True
                self.drop.mint(caller(), 1)
                self.drop.mint(caller(), 2)
    """
    build(source % 666, SUI)
    with pytest.raises(Refusal, match="`fall` may send or mint 1,400 times, and 1,300 is the most"):
        build(source % 700, SUI)


def test_a_transaction_must_be_able_to_name_every_coin():
    def basket(count):
        names = [f"coin{number}" for number in range(count)]
        lines = [
            'own = Issued(name="Own", symbol="OWN", decimals=0)',
            *(f"{name}: Asset" for name in names),
            f"def __init__(self, {', '.join(f'{name}: Asset' for name in names)}) -> None:",
            *(f"    self.{name} = {name}" for name in names),
        ]
        return "\n    ".join(["class Basket(Contract):", *lines])

    build(basket(15), SUI)
    with pytest.raises(Refusal, match="binds 16 assets, and 15 is the most"):
        build(basket(16), SUI)
