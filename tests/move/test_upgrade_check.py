"""What an upgrade of a Move package must keep, and that the Aptos VM agrees with each refusal."""

from dataclasses import replace
from textwrap import indent

import pytest

from proofforge.compiler.backends.move.planning import compatibility
from proofforge.compiler.build import pipeline
from proofforge.compiler.contract.diagnostics import Refusal, UsageError
from proofforge.harnesses.protocol import Call, Deploy, Emitted, Upgrade
from tests.move.kit import APTOS, build, executor, on_both
from tests.snippets import load

OLD = """
class Taken(Event):
    amount: u64

class Note(Struct):
    size: u64

class Till(Contract, upgradeable=True):
    notes: Map[u8, Note]
    owed: Map[u8, Map[u8, u64]]

    @entry
    def add(self, amount: u64) -> u64:
        assert amount < 100, "TooBig"
        self.notes[0].size += amount
        self.owed[1][2] += amount
        return self.owed[1][2]

    @entry
    def take(self, amount: u64) -> None:
        emit(Taken(amount))

    @view
    def note(self, at: u8) -> Note:
        return self.notes[at].copy()
"""


def changed(*edits):
    source = OLD
    for old, new in edits:
        assert old in source
        source = source.replace(old, new)
    return source


def upgrade(source, target, old=None):
    return pipeline.build(load(source), target, upgrade_from=old or build(OLD, target)).artifact


REFUSED = {
    "an event gains a field": (
        changed(
            ("    amount: u64\n", "    amount: u64\n    fee: u8\n"), ("Taken(amount)", "Taken(amount, 1)")
        ),
        "the event `Taken` was",
    ),
    "an event's field is renamed": (
        changed(("    amount: u64\n", "    sum: u64\n")),
        "the event `Taken` was",
    ),
    "a view gains an argument": (changed(("at: u8)", "at: u8, more: u8)")), "the method `note` was"),
    "an entry loses its result": (
        changed(("-> u64:", "-> None:"), ("        return self.owed[1][2]\n", "")),
        "the method `add` was",
    ),
    "an entry's argument narrows": (
        changed(("take(self, amount: u64", "take(self, amount: u32")),
        "the method `take` was",
    ),
    "a method is renamed": (changed(("def take", "def remove")), "the method `take` is gone"),
    "a view becomes an entry": (changed(("@view", "@entry")), "the method `note` was"),
}


@on_both
@pytest.mark.parametrize("case", REFUSED)
def test_a_changed_struct_or_signature_is_refused_once_with_its_place(target, case):
    source, problem = REFUSED[case]
    with pytest.raises(Refusal) as refusal:
        upgrade(source, target)
    [found] = refusal.value.diagnostics
    assert (found.code, problem in found.message, bool(found.hint and found.span.line)) == (
        "PF0310",
        True,
        True,
    )


@pytest.mark.parametrize("case", REFUSED)
def test_the_aptos_vm_refuses_the_same(case, monkeypatch):
    monkeypatch.setattr(compatibility, "refusals", lambda *_: [])
    _, upgraded = executor(APTOS).run([Deploy(build(OLD, APTOS)), Upgrade(upgrade(REFUSED[case][0], APTOS))])
    assert "BACKWARD_INCOMPATIBLE_MODULE_UPDATE" in upgraded.fault


# It drops an event, renames the class and a struct, and takes the names that the first version made up.
CLASHING = changed(
    ("Taken", "OwedKey"),
    ("Note", "Slip"),
    ("class Till", "class StateV2(Event):\n    x: u8\n\nclass Shop"),
    ("        assert amount < 100", '        assert amount > 0, "Zero"\n        assert amount < 100'),
) + indent(
    """
fresh: u8

@entry
def call_add(self) -> None:
    self.fresh = 1
    emit(StateV2(1))

@view
def note_size(self) -> u8:
    return self.fresh
""",
    "    ",
)


@on_both
def test_every_name_and_code_stays_whatever_comes_to_clash_with_it(target):
    old, new = build(OLD, target).details, upgrade(CLASHING, target).details
    assert (new["module"], new["structs"]["Slip"]["name"], new["getters"]["Slip"]) == (
        "till",
        "Note",
        ["note_size"],
    )
    assert new["functions"]["add"]["publicName"] == "call_add" != new["functions"]["call_add"]["name"]
    assert new["events"]["OwedKey"]["name"] == "OwedKey_"
    assert old["abortCodes"].items() < new["abortCodes"].items()
    assert (new["abortCodes"]["100"], new["abortCodes"]["101"]) == ("TooBig", "Zero")


def test_the_aptos_vm_takes_that_version_and_the_next():
    second = upgrade(CLASHING, APTOS)
    third = upgrade(CLASHING.replace("fresh: u8", "last: u8\n    fresh: u8"), APTOS, second)
    steps = [Deploy(build(OLD, APTOS)), Call("add", (5,)), Upgrade(second), Call("call_add"), Upgrade(third)]
    calls = [Call("add", (2,)), Call("note", (0,)), Call("note_size"), Call("take", (9,))]
    *_, added, note, fresh, taken = executor(APTOS).run([*steps, *calls])
    assert (added.returns, note.returns, fresh.returns) == (7, (7,), 1)
    assert taken.events == (Emitted("OwedKey", (9,)),)


@on_both
def test_a_damaged_artifact_is_named(target):
    with pytest.raises(UsageError, match="does not describe its Move package"):
        upgrade(OLD, target, replace(build(OLD, target), details={}))
