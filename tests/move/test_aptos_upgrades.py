"""Upgrades on the Aptos VM, which runs the migration in the transaction that publishes the code."""

from pathlib import Path

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import read_artifact
from proofforge.harnesses.move.accounts import seed_of
from proofforge.harnesses.move.aptos.signatures import complaints
from proofforge.harnesses.move.aptos.vm import FunctionId
from proofforge.harnesses.move.packages import PackageRefused, sources_of
from proofforge.harnesses.protocol import (
    MAIN,
    Call,
    Clock,
    CreateAsset,
    Deploy,
    Emitted,
    Movement,
    Unavailable,
    Upgrade,
)
from tests.move.kit import APTOS, build, executor
from tests.snippets import load

RELEASED = Path(__file__).with_name("released") / "ledger"
FIRST = """
class Box(Contract, upgradeable=True):
    count: u64

    @entry
    def bump(self) -> u64:
        self.count += 1
        return self.count
"""
SECOND = (
    FIRST.replace("count: u64", "count: u64\n    heir: Address")
    + """
    @migrate
    def grow(self, by: u64) -> None:
        self.count += by
        self.heir = caller()

    @view
    def who(self) -> Address:
        return self.heir
"""
)


def upgrade(old, source):
    return pipeline.build(load(source), APTOS, upgrade_from=old).artifact


def run(*steps):
    return executor(APTOS).run(steps)


def test_a_released_package_gains_variables_and_keeps_its_data():
    old = read_artifact(RELEASED / APTOS)
    source = (RELEASED / "ledger.py").read_text(encoding="utf-8")
    # The new version no longer needs the routine `mul_div_u64`, which was public.
    source = source.replace(
        "mul_div(amount, self.terms.percent, 100)", "self.terms.percent + self.fees[loan]"
    )
    source = source.replace("    terms: Terms", "    fees: Map[u64, u64]\n    terms: Terms").replace(
        "u64, view", "migrate, u64, view"
    )
    source += "\n    @migrate\n    def charge(self, fee: u64) -> None:\n        self.fees[1] = fee\n"
    before = [Deploy(old, (10,)), Call("lend", (1, 500), "bob"), Upgrade(upgrade(old, source), (3,))]
    *_, debt, lent, refused = run(
        *before, Call("debt", ("bob", 1)), Call("lend", (1, 20), "bob"), Call("lend", (1, 1000))
    )
    assert (debt.returns, lent.returns, refused.failure) == (550, 550 + 20 + 10 + 3, "TooBig")
    assert lent.events == (Emitted("Lent", (20,)),)


def test_the_same_upgrade_again_does_not_migrate_again():
    second = upgrade(build(FIRST, APTOS), SECOND)
    *_, bumped = run(
        Deploy(build(FIRST, APTOS)), Upgrade(second, (10,)), Upgrade(second, (10,)), Call("bump")
    )
    assert bumped.returns == 11


def test_no_version_can_be_skipped_swapped_or_put_back():
    first = build(FIRST, APTOS)
    second, sibling = upgrade(first, SECOND), upgrade(first, SECOND.replace("+= by", "+= 2 * by"))
    third = upgrade(second, SECOND.replace("+= by", "+= 3 * by"))
    assert run(Deploy(first), Upgrade(third, (1,)))[-1].failure == "WrongCodeVersion"
    for other in (sibling, first):
        assert (
            "drops the module `box_"
            in run(Deploy(first), Upgrade(second, (1,)), Upgrade(other, (1,)))[-1].fault
        )


def test_an_upgrade_s_build_can_be_deployed_afresh_and_upgraded_in_turn():
    second = upgrade(build(FIRST, APTOS), SECOND)
    _, fresh, _, later = run(
        Deploy(second), Call("bump"), Upgrade(upgrade(second, SECOND), (5,)), Call("bump")
    )
    assert (fresh.returns, later.returns) == (1, 7)


def test_the_migration_s_caller_is_the_object_s_owner_or_the_package_s_account():
    first = build(FIRST, APTOS)
    second = upgrade(first, SECOND.replace(", by: u64", "").replace("+= by", "+= 1"))
    assert run(Deploy(first, caller="bob"), Upgrade(second, caller="bob"), Call("who"))[-1].returns == "bob"
    aptos, account = executor(APTOS), seed_of("carol")
    storage = dict(aptos.genesis)
    for artifact in (first, second):
        modules = aptos.compiler.compile(sources_of(artifact), "box", account)
        assert aptos.vm.publish(storage, Clock(), account, modules).error is None
    assert int(
        aptos.vm.view(storage, Clock(), FunctionId(account, "box", "who"), []).result, 16
    ) == int.from_bytes(account)


def test_a_package_whose_arguments_are_left_blank_does_not_compile():
    second = upgrade(build(FIRST, APTOS), SECOND)
    with pytest.raises(PackageRefused, match="FILL_IN"):
        executor(APTOS).compiler.compile(sources_of(second), "box", seed_of(MAIN))


ARGUMENTS = {
    "bool": True,
    "i16": -300,
    "u256": 2**255 + 1,
    "Mode": 1,
    "Address": "bob",
    "Hash": bytes(range(32)),
    "String[Literal[30]]": '"); abort 1 // = FILL_IN; é',
    "u8 | None": (7,),
    "Address | None": (),
    "List[String[Literal[2]], Literal[2]]": ("a", ""),
    "List[u16, Literal[2]]": (),
    "Array[u16, Literal[2]]": (1, 513),
}


def test_an_argument_of_every_type_reaches_the_migration():
    fields = "".join(f"    a{at}: {type_}\n" for at, type_ in enumerate(ARGUMENTS))
    params = ", ".join(f"a{at}: {type_}" for at, type_ in enumerate(ARGUMENTS))
    given = ", ".join(
        f"a{at}" + ".copy()" * type_.startswith(("List", "Array")) for at, type_ in enumerate(ARGUMENTS)
    )
    source = f"class Mode(Enum):\n    A = 0\n    B = 1\nclass Got(Event):\n{fields}{FIRST}"
    source += f"    @migrate\n    def take(self, {params}) -> None:\n        emit(Got({given}))\n"
    first, values = build(FIRST, APTOS), tuple(ARGUMENTS.values())
    assert run(Deploy(first), Upgrade(upgrade(first, source), values))[-1].events == (Emitted("Got", values),)


def test_more_variables_than_one_struct_holds_may_be_there_and_may_come():
    def version(count):
        return FIRST.replace("count: u64", "".join(f"v{at}: u64\n    " for at in range(count)) + "count: u64")

    first = build(version(35), APTOS)
    second = upgrade(first, version(70).replace("+= 1", "+= 1 + self.v69\n        self.v69 = 10"))
    third = upgrade(second, version(71).replace("+= 1", "+= self.v69 + self.v70"))
    outcomes = run(Deploy(first), Call("bump"), Upgrade(second), Call("bump"), Upgrade(third), Call("bump"))
    assert [each.returns for each in outcomes[1::2]] == [1, 2, 12]


def test_a_migration_may_move_assets():
    source = """
class Jar(Contract, upgradeable=True):
    usd: Asset
    own = Issued(name="Own", symbol="OWN", decimals=0)

    def __init__(self, usd: Asset) -> None:
        self.usd = usd

    @entry
    def fill(self, amount: Paid[Literal["usd"]]) -> None: ...
"""
    migration = """
    @migrate
    def refund(self, to: Address) -> None:
        self.own.mint(to, 2)
        self.usd.send(to, self.usd.held())
"""
    first = build(source, APTOS)
    steps = [CreateAsset("usd", (("deployer", 9),)), Deploy(first, ("usd",)), Call("fill", (7,))]
    moved = run(*steps, Upgrade(upgrade(first, source + migration), ("bob",)))[-1].movements
    assert moved == (Movement(MAIN, "bob", 2), Movement("usd", "bob", 7), Movement("usd", MAIN, -7))


def test_a_third_version_compiles_against_the_real_signatures():
    executor(APTOS)
    source = SECOND.replace(", by: u64", "").replace("+= by", "+= 1")
    try:
        assert list(complaints([upgrade(upgrade(build(FIRST, APTOS), source), source)])) == [None]
    except Unavailable as missing:
        pytest.skip(str(missing))
