"""Converts between outcomes and the observations that replay.move.in makes of a transaction."""

from proofforge.compiler.contract.interface import Method
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.protocol import Outcome
from proofforge.harnesses.wire import bcs

UNFORESEEN = b""
"""Expects success, and equals no observation."""


def predict(abi: MoveAbi, method: Method | None, outcome: Outcome) -> bytes | None:
    """What the VM would observe if the outcome were right, or None for an abort."""
    if outcome.failure is not None:
        return None
    declared = abi.interface.events
    kinds = {event.name: at for at, event in enumerate(declared)}
    try:
        result = abi.encode(method.result, outcome.returns) if method and method.result else b""
        events = []
        for emitted in outcome.events:
            fields = zip(declared[kinds[emitted.name]].fields, emitted.values, strict=True)
            contents = b"".join(abi.encode(field.type, value) for field, value in fields) or b"\0"
            events.append(contents + bytes([kinds[emitted.name]]))
    except (AssertionError, KeyError, ValueError, TypeError, AttributeError, OverflowError):
        # A prediction may be wrong in any way, its types included.
        return UNFORESEEN
    if method and method.result and not method.view:
        return bcs.blobs([b"", *events, result + bytes([len(declared)])])
    return bcs.blobs([result, *events])


def interpret(abi: MoveAbi, method: Method | None, observation: bytes) -> Outcome:
    """Raises `Undecodable`."""
    reader = bcs.Reader(observation)
    result, *events = (reader.blob() for _ in range(reader.length()))
    if method is None:
        return Outcome()
    structs = [abi.details["events"][event.name]["name"] for event in abi.interface.events]
    structs.append(abi.details["resultEvent"])
    if method.view and not events:
        return Outcome(abi.decode(method.result, result) if method.result else None)
    return abi.outcome(method, [(structs[event[-1]], event[:-1]) for event in events])
