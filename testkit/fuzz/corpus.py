"""Keeps the sequences that a search found, so that the next run starts where this one ended.

The file has one sequence on each line, with the name of the run that found it. It is only a head start: what
cannot be read or no longer fits the contract is passed over, and nothing in it is trusted before it has run.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Final, assert_never

from proofforge.compiler.contract.values import BadValue, Json, from_named, to_json
from proofforge.compiler.environment.recursion import default_recursion
from proofforge.compiler.ir.claims import Condition
from proofforge.compiler.ir.json_form import fingerprint
from proofforge.compiler.ir.module import Module
from proofforge.harnesses.protocol import Call, Clock, CreateAsset, Transfer
from proofforge.testkit.fuzz.actions import LAST_CLOCK, MOST_VALUE, Action, Cast, Steps, arguments
from proofforge.testkit.messages.paths import shown
from proofforge.testkit.scenario.script import Deployment, Upgrading

_MOST_SEQUENCES: Final = 1_000
_MOST_STEPS: Final = 400


class Corpus:
    def __init__(self, folder: Path, source: Path, seed: int, modules: Iterable[Module]) -> None:
        """A run is named by its seed and its contracts, since only both together repeat it."""
        code = hashlib.sha256(repr([*map(_identity, modules)]).encode()).hexdigest()[:8]
        digest = hashlib.sha256(os.fsencode(shown(source))).hexdigest()[:8]
        stem = re.sub(r"[^\w.-]", "_", source.name, flags=re.ASCII)[:80]
        self.path, self._run = folder / f"{stem}-{digest}.jsonl", f"{seed}-{code}"
        self._damaged = 0
        self._lines: list[tuple[str, list[Json]]] = []
        with suppress(OSError), self.path.open("rb") as file:
            for line in filter(bytes.strip, file):
                self._read(line)
        # Before the run and not after it, or its repetition would start from other sequences.
        if all(run != self._run for run, _ in self._lines):
            self._trim()

    def sequences(self, cast: Cast) -> Iterator[Steps]:
        """A run that is repeated gets what it got the first time."""
        for run, records in self._lines:
            if run == self._run:
                return
            if steps := tuple(filter(None, (_from_record(cast, each) for each in records))):
                yield steps

    def add(self, cast: Cast, found: Iterable[Steps]) -> list[str]:
        """Returns what the user should know."""
        # The empty line marks where this run came in, also if it found nothing.
        records = [
            [],
            *([_to_record(cast, s) for s in steps if not isinstance(s, CreateAsset)] for steps in found),
        ]
        lines = [*self._lines, *((self._run, each) for each in records)]
        texts = dict.fromkeys(json.dumps({"run": run, "steps": steps}) + "\n" for run, steps in lines)
        warnings = []
        if self._damaged:
            warnings.append(f"damaged lines passed over in {shown(self.path)}: {self._damaged:,}")
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            partial = self.path.with_suffix(f".{os.getpid()}.partial")
            partial.write_text("".join(texts), encoding="utf-8")
            partial.replace(self.path)
        except OSError as error:
            warnings.append(f"the corpus was not kept in {shown(self.path)}: {error.strerror}")
        return warnings

    def _trim(self) -> None:
        """The marks of runs go first, and then the oldest sequences."""
        ranked = sorted(range(len(self._lines)), key=lambda at: bool(self._lines[at][1]))
        self._lines = [self._lines[at] for at in sorted(ranked[-_MOST_SEQUENCES:])]

    def _read(self, line: bytes) -> None:
        try:
            with default_recursion():
                written = json.loads(line)
        except (ValueError, RecursionError):
            written = None
        match written:
            case {"run": str(run), "steps": list(steps)} if len(steps) <= _MOST_STEPS:
                self._lines.append((run, steps))
            case _:
                self._damaged += 1


def _identity(module: Module) -> tuple[str, ...]:
    return fingerprint(module), *(each.text for each in module.claims if isinstance(each, Condition))


def _to_record(cast: Cast, action: Call | Deployment | Transfer | Upgrading) -> dict[str, Json]:
    """Arguments go by name, so that the record outlives most changes to the contract."""
    method = cast.method(action)
    assert method is not None
    args = {p.name: to_json(p.type, arg) for p, arg in zip(method.params, arguments(action), strict=True)}
    common = {"args": args, "caller": action.caller, "clock": [action.clock.time, action.clock.height]}
    match action:
        case Call():
            return {"call": action.method, "to": action.to, "value": action.value, **common}
        case Deployment():
            return {"deploy": action.name, **common}
        case Upgrading():
            return {"upgrade": action.version, **common}
        case Transfer():
            return {"transfer": action.token, **common}
        case _:
            assert_never(action)


def _from_record(cast: Cast, record: Json) -> Action | None:
    """None if it is damaged, or if the contracts no longer take it."""
    match record:
        case {"args": dict(written), "caller": str(caller), "clock": [int(time), int(height)]}:
            action = _kind_of(cast, record, caller, Clock(time, height))
        case _:
            return None
    if not action or not (method := cast.method(action)):
        return None
    if not (_is_within(time, LAST_CLOCK.time) and _is_within(height, LAST_CLOCK.height)):
        return None
    try:
        args = from_named(method.params, written)
        json.dumps([caller, written], ensure_ascii=False).encode()
    except (BadValue, UnicodeEncodeError):
        return None
    if isinstance(action, Transfer):
        return cast.with_inputs(action, (*args, caller))
    action = replace(action, args=args)
    return action if cast.allows(action) else None


def _is_within(number: int, most: int) -> bool:
    """JSON's `true` matches `int` too."""
    return type(number) is int and 0 <= number <= most


def _kind_of(
    cast: Cast, record: Json, caller: str, clock: Clock
) -> Call | Deployment | Transfer | Upgrading | None:
    """Without its arguments."""
    match record:
        case {"call": str(name), "to": str(to), "value": int(value)} if to in cast.interfaces:
            return Call(name, (), caller, to, value, clock) if _is_within(value, MOST_VALUE) else None
        case {"deploy": str(name)} if name in cast.interfaces:
            return Deployment(name, (), caller, clock)
        case {"upgrade": str(version)}:
            known = (each for each in cast.upgrades if each.version == version)
            return next((replace(each, caller=caller, clock=clock) for each in known), None)
        case {"transfer": str(token)}:
            return Transfer(token, "", 0, caller, clock)
    return None
