"""Converts between outcomes and the observations that replay.move.in makes of a transaction."""

from typing import Final

from proofforge.compiler.contract import failures
from proofforge.harnesses.move.packages import PackageRefused
from proofforge.harnesses.move.sui.script import WALLET_MODULE
from proofforge.harnesses.move.sui.stage import Play, Stage
from proofforge.harnesses.move.sui.toolchain import Stop
from proofforge.harnesses.move.sui.versions import as_published
from proofforge.harnesses.protocol import Movement, Outcome, net_movements
from proofforge.harnesses.wire import bcs
from proofforge.harnesses.wire.errors import Undecodable

UNFORESEEN: Final = b""
"""Expects success, and equals no observation."""

_KIND_BYTES: Final = 2


def predict(stage: Stage, play: Play, outcome: Outcome) -> bytes | None:
    """What the VM would observe if the outcome were right, or None for an abort."""
    if outcome.failure is not None:
        return None
    try:
        result, *events = _result_and_events(stage, play, outcome)
        return bcs.blobs([result, _encode_movements(stage, outcome.movements), *events])
    except (AssertionError, KeyError, ValueError, TypeError, AttributeError, OverflowError):
        # A prediction may be wrong in any way, its types included.
        return UNFORESEEN


def _result_and_events(stage: Stage, play: Play, outcome: Outcome) -> list[bytes]:
    abi, method = play.abi, play.method
    if abi is None or method is None:
        return [bcs.integer(outcome.returns, 128) if isinstance(outcome.returns, int) else b""]
    result = abi.encode(method.result, outcome.returns) if method.result else b""
    events = []
    for emitted in outcome.events:
        struct = abi.details["events"][emitted.name]["name"]
        fields = zip(abi.events[struct].fields, emitted.values, strict=True)
        contents = b"".join(abi.encode(field.type, value) for field, value in fields) or b"\0"
        events.append(contents + stage.events.index((abi.name, struct)).to_bytes(_KIND_BYTES))
    if method.result and not method.view:
        return [b"", *events, result + len(stage.events).to_bytes(_KIND_BYTES)]
    return [result, *events]


def _encode_movements(stage: Stage, movements: tuple[Movement, ...]) -> bytes:
    rows = sorted((stage.number_of(m.token), stage.accounts.address(m.holder), m.change) for m in movements)
    encoded = [
        bcs.integer(token) + holder + bcs.integer(max(change, 0), 128) + bcs.integer(max(-change, 0), 128)
        for token, holder, change in rows
    ]
    return bcs.blobs(encoded) if encoded else b""


def parts_of(stage: Stage, observation: bytes) -> tuple[bytes, bytes, list[tuple[str | None, bytes]]]:
    """The result, the movements, and each event with its struct. One with none is an entry's result."""
    reader = bcs.Reader(observation)
    result, movements, *events = (reader.blob() for _ in range(reader.length()))
    structs = [*(struct for _, struct in stage.events), None]
    kinds = (structs[int.from_bytes(event[-_KIND_BYTES:])] for event in events)
    return (
        result,
        movements,
        [(kind, event[:-_KIND_BYTES]) for kind, event in zip(kinds, events, strict=True)],
    )


def failure_of(play: Play, stop: Stop) -> str | None:
    if stop.module == WALLET_MODULE and stop.code is not None:
        return failures.INSUFFICIENT_FUNDS
    return play.abi.failure(as_published(stop.module), stop.code) if play.abi and stop.module else None


def outcome_of(stage: Stage, play: Play, result: bytes | Stop) -> Outcome:
    if isinstance(result, Stop):
        failure = failure_of(play, result)
        return Outcome(failure=failure, fault=result.cause if failure is None else None)
    try:
        return _interpret(stage, play, result)
    except Undecodable as error:
        return Outcome(fault=str(error))


def _interpret(stage: Stage, play: Play, observation: bytes) -> Outcome:
    result, moved, events = parts_of(stage, observation)
    abi, method, movements = play.abi, play.method, _decode_movements(stage, moved)
    if abi is None or method is None:
        return Outcome(int.from_bytes(result, "little") if result else None, movements=movements)
    if method.view and not events:
        return Outcome(abi.decode(method.result, result) if method.result else None)
    seen = abi.outcome(method, [(struct or abi.details["resultEvent"], data) for struct, data in events])
    return Outcome(seen.returns, seen.events, movements=movements)


def _decode_movements(stage: Stage, data: bytes) -> tuple[Movement, ...]:
    if not data:
        return ()
    reader, tokens = bcs.Reader(data), list(stage.tokens)
    rows = (bcs.Reader(reader.blob()) for _ in range(reader.length()))
    return net_movements(
        (tokens[row.integer(64)], stage.accounts.name(row.take(32)), row.integer(128) - row.integer(128))
        for row in rows
    )


def with_probe(migrated: Outcome, probed: Outcome) -> Outcome:
    """An upgrade's outcome, given that of a call to the version that it replaced."""
    # A released package has no guard, and is shut by the flag that says whether it was initialised.
    if probed.failure in (failures.WRONG_CODE_VERSION, failures.NOT_INITIALIZED):
        return migrated
    came = probed.fault or (f"failed with {probed.failure}" if probed.failure else "succeeded")
    return Outcome(fault=f"the old version's code is not locked out: a call of it {came}")


def unpublished(refusal: PackageRefused) -> Outcome:
    return Outcome(fault=f"the package cannot be published: {refusal}")
