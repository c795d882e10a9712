"""Writes calls that tell a mutant from the original as a scenario, which passes only for the original."""

import hashlib
import tempfile
from collections.abc import Sequence
from pathlib import Path

from proofforge.compiler.build.output_folders import write_output
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Json
from proofforge.harnesses.protocol import Outcome
from proofforge.harnesses.storage.contents import Cell
from proofforge.testkit.fuzz.actions import addressee
from proofforge.testkit.fuzz.replay import Extras, replay_files, write_replay
from proofforge.testkit.fuzz.trial import Case
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.messages.wording import to_toml
from proofforge.testkit.mutation.mutants import Mutant
from proofforge.testkit.mutation.suite import Check
from proofforge.testkit.running.selection import Settings


def write_telling(
    case: Case, extras: Extras, mutant: Mutant, folder: Path, settings: Settings
) -> Path | None:
    """None where no scenario can say the difference for every chain."""
    description = (
        f"Fails if `{mutant.original}` becomes `{mutant.replacement}` at {mutant.file.name}:{mutant.line}. "
        "It expects what the contract does now: check that this is what it should do."
    )
    with tempfile.TemporaryDirectory() as scratch:
        files = replay_files(case, case.reference, description, Path(scratch), "trial", extras)
        write_output(Path(scratch), files)
        try:
            check = Check(Path(scratch, "trial.scenario.toml"), settings)
        except UsageError:
            return None
        if check.fails_unchanged() or not check.kills(mutant):
            return None
    digest = hashlib.sha256(repr((mutant.column, mutant.replacement, case.steps)).encode()).hexdigest()
    name = f"{mutant.file.stem}_line{mutant.line}_{digest[:6]}"
    return write_replay(case, case.reference, description, folder, name, extras)


def ending_of(case: Case, mutated: Outcome, cells: Sequence[Cell]) -> dict[str, Json]:
    """What the last step must expect besides its outcome: that nothing else happens, or else the state."""
    expected = case.reference[-1]
    if case.differs_by_chain:
        return {}
    if not expected.agrees_with(mutated):
        nothing: dict[str, Json] = {"events": [], "payments": [], "movements": {}}
        return {k: v for k, v in nothing.items() if getattr(mutated, k) and not getattr(expected, k)}
    state: dict[str, Json] = {}
    stored = (expected.state or {})[addressee(case.steps[-1])[0]]
    for cell in cells:
        keys, type_ = t.map_shape(stored.types[name := str(cell[0])])
        table, path = state, [name, *map(_spelt, keys, cell[1:])]
        for step in path[:-1]:
            table = table.setdefault(step, {})
        table[path[-1]] = to_toml(type_, stored.value(cell))
    return {"state": state}


def _spelt(type_: t.Type, key: Json) -> str:
    """A key of TOML is always a string."""
    return str(key).lower() if type_ == t.BOOL else str(to_toml(type_, key))
