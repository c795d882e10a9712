"""What wasmd makes of a contract's response. Neither VM includes wasmd, so its rules are kept here."""

import base64
import re
from dataclasses import dataclass

from proofforge.compiler.values import Json
from proofforge.harnesses.protocol import Inapplicable
from proofforge.harnesses.wasm.json_values import Undecodable, brief

_AMOUNT = re.compile(r"[0-9]{1,77}")
_DENOM = re.compile(r"[a-zA-Z][a-zA-Z0-9/:._-]{2,127}")
# What Go's `strings.TrimSpace` takes for space, which is not quite what `str.strip` does.
_SPACE = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


@dataclass(frozen=True, slots=True)
class Event:
    type: str
    """Without the `wasm-` that the chain puts in front."""
    attributes: list[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class BankSend:
    to: str
    denom: str
    amount: int


@dataclass(frozen=True, slots=True)
class Response:
    data: bytes | None
    events: list[Event]
    sends: list[BankSend]


def read_response(written: Json) -> Response:
    """Raises `Undecodable` for a response that wasmd would fail the transaction for."""
    if not isinstance(written, dict):
        raise Undecodable(f"expected a response, found {brief(written)}")
    _attributes(written)
    data = written.get("data")
    return Response(
        None if data is None else read_binary(data),
        [_event(event) for event in _list(written, "events")],
        [send for message in _list(written, "messages") for send in _sends(message)],
    )


def read_binary(written: Json) -> bytes:
    try:
        return base64.b64decode(written, validate=True)
    except (ValueError, TypeError):
        raise Undecodable(f"expected base64, found {brief(written)}") from None


def _list(holder: dict[str, Json], key: str) -> list[Json]:
    items = holder.get(key)
    if items is not None and not isinstance(items, list):
        raise Undecodable(f"expected a list of {key}, found {brief(items)}")
    return items or []


def _event(written: Json) -> Event:
    match written:
        case {"type": str(type_)} if len(type_.strip(_SPACE).encode(errors="replace")) > 2:
            return Event(type_.strip(_SPACE), _attributes(written))
    raise Undecodable(f"wasmd refuses an event whose type is missing or too short: {brief(written)}")


def _attributes(holder: dict[str, Json]) -> list[tuple[str, str]]:
    pairs = []
    for attribute in _list(holder, "attributes"):
        match attribute:
            case {"key": str(key), "value": str(value)}:
                key, value = key.strip(_SPACE), value.strip(_SPACE)
                if key and value and not key.startswith("_"):
                    pairs.append((key, value))
                    continue
        raise Undecodable(f"wasmd refuses an attribute that is empty or starts with `_`: {brief(attribute)}")
    return pairs


def _sends(message: Json) -> list[BankSend]:
    match message:
        case {"msg": {"bank": {"send": {"to_address": str(to), "amount": list(coins)}}}, "reply_on": "never"}:
            return [send for coin in coins if (send := _send(to, coin)).amount]
        case {"msg": dict(), "reply_on": "always" | "success" | "error"}:
            raise Inapplicable("the contract asks for a reply to a message; only plain bank sends are run")
        case {"msg": dict(kinds), "reply_on": "never"} if len(kinds) == 1 and "bank" not in kinds:
            raise Inapplicable(f"the contract sends a `{next(iter(kinds))}` message; only bank sends are run")
    raise Undecodable(f"expected a bank send, found {brief(message)}")


def _send(to: str, coin: Json) -> BankSend:
    match coin:
        case {"denom": str(denom), "amount": str(amount)} if _DENOM.fullmatch(denom) and _AMOUNT.fullmatch(
            amount
        ):
            return BankSend(to, denom, int(amount))
    raise Undecodable(f"wasmd refuses the coin {brief(coin)}")
