"""What `--upgrade-from` accepts and refuses."""

from textwrap import indent

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.targets.registry import BUILT_IN
from tests.snippets import load

each_target = pytest.mark.parametrize("target", [target.short_name for target in BUILT_IN])
STATE = "a: u64\nmode: Mode\nm: Map[u8, u64]\n"
OWN = 'own = Issued(name="Own", symbol="OWN", decimals=6)\n'


def version(members=STATE, modes="A = 1; B = 2", above="", keywords=", upgradeable=True"):
    return load(
        f"class Mode(Enum):\n    {modes}\n{above}\nclass C(Contract{keywords}):\n{indent(members, '    ')}"
    )


def upgrade(target, old, new):
    return pipeline.build(new, target, upgrade_from=pipeline.build(old, target).artifact).artifact


def problems(target, old, new):
    try:
        upgrade(target, old, new)
    except Refusal as refusal:
        assert all(each.code == "PF0310" and each.hint and each.span.line for each in refusal.diagnostics)
        return [each.message.partition(": ")[2] for each in refusal.diagnostics]
    return []


@each_target
@pytest.mark.parametrize(
    ("new", "problem"),
    [
        ({"members": STATE.replace("a: u64", "a: u32")}, "`a` was u64 and is u32"),
        ({"members": STATE.replace("a: u64", "a: i64")}, "`a` was u64 and is i64"),
        ({"members": STATE.replace("Map[u8", "Map[u16")}, "`m` was Map[u8, u64] and is Map[u16, u64]"),
        ({"members": STATE.replace("m:", "n:")}, "`m` is gone"),
        ({"modes": "B = 2; A = 1"}, "`mode` was Mode and is laid out anew"),
        ({"members": STATE + OWN}, "the asset `own` is new"),
        ({"keywords": ""}, "it drops `upgradeable=True`, though its deployer would keep that power"),
    ],
)
def test_what_no_chain_could_take_is_refused_once(target, new, problem):
    assert problems(target, version(), version(**new)) == [problem]


@each_target
def test_an_issued_token_stays_as_it_was_made(target):
    changed = version(STATE + OWN.replace("decimals=6", "decimals=9"))
    assert problems(target, version(STATE + OWN), changed) == ["the asset `own` is declared in another way"]


@each_target
def test_new_state_may_stand_anywhere_and_moves_nothing(target):
    new = version("first: u8\nn: Map[u8, u8]\nm: Map[u8, u64]\nmode: Mode\na: u64\n", "A = 1; B = 2; C = 3")
    before, after = (
        {entry["name"]: entry["location"] for entry in artifact.metadata["storageLayout"]}
        for artifact in (pipeline.build(version(), target).artifact, upgrade(target, version(), new))
    )
    assert before.items() < after.items()


@each_target
def test_failures_keep_their_positions_even_if_they_go(target):
    def failing(*names):
        checks = "".join(f'    assert n != {at}, "{name}"\n' for at, name in enumerate(names))
        return version(f"{STATE}@entry\ndef set(self, n: u64) -> None:\n{checks}")

    new = upgrade(target, failing("Gone", "TooBig"), failing("Zero", "TooBig"))
    assert new.interface.errors == ("Gone", "TooBig", "Zero")


@each_target
def test_an_initialiser_cannot_come_or_go_where_the_data_says_whether_it_ran(target):
    with_init = version(STATE + "def __init__(self) -> None:\n    self.a = 1")
    for old, new, word in ((version(), with_init, "new"), (with_init, version(), "gone")):
        expected = [f"`__init__` is {word}"] * (target in ("near", "aptos", "sui"))
        assert [problem.rpartition("and ")[2] for problem in problems(target, old, new)] == expected


@pytest.mark.parametrize("target", ["evm", "cosmwasm"])
def test_funds_that_no_ledger_counted_cannot_become_spendable(target):
    takes, pays = (
        "@entry(payable=True)\ndef take(self) -> None: ...\n",
        "@entry\ndef pay(self) -> None: send(caller(), 1)\n",
    )
    assert problems(target, version(), version(STATE + takes + pays)) == []
    [problem] = problems(target, version(STATE + takes), version(STATE + takes + pays))
    assert "kept no ledger" in problem
    closed = upgrade(target, version(STATE + takes), version())
    still_closed = pipeline.build(version(), target, upgrade_from=closed).artifact
    with pytest.raises(Refusal, match="kept no ledger"):
        pipeline.build(version(STATE + pays), target, upgrade_from=still_closed)
