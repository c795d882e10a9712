"""Runs transactions and queries on wasmd, the chain's own application, through the Go sidecar."""

import re
import tempfile
from base64 import b64decode
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from proofforge.compiler.contract.values import Json
from proofforge.harnesses import tools
from proofforge.harnesses.cosmwasm import addresses
from proofforge.harnesses.cosmwasm.app import (
    CHAIN_ID,
    TRANSACTION_GAS,
    Actor,
    Event,
    Place,
    Receipt,
    Rejection,
    attached_funds,
    binary,
)
from proofforge.harnesses.protocol import Clock, Inapplicable
from proofforge.harnesses.tools.jsonlines import JsonLinesProcess

_Request = dict[str, Json]


def command(*arguments: str) -> tuple[list[str | Path], dict[str, str]]:
    """With the environment that it needs. Raises `ToolMissing`."""
    folder = tools.require(tools.tool_named("wasmd"))
    libraries = dict.fromkeys(("LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"), str(folder))
    settings = ["-prefix", addresses.PREFIX, "-chain-id", CHAIN_ID, "-gas", str(TRANSACTION_GAS)]
    return [folder / "proofforge-wasmd", *settings, *arguments], libraries


class Wasmd:
    """The sidecar holds one chain, whose blocks cannot be undone. Any other is built again from genesis."""

    def __init__(self) -> None:
        self._home = tempfile.TemporaryDirectory(prefix="proofforge-wasmd-")
        try:
            arguments, environment = command("-home", self._home.name)
        except tools.ToolMissing:
            self._home.cleanup()
            raise
        self._sidecar = JsonLinesProcess("wasmd", arguments, environment=environment)
        self._applied: list[_Request] | None = None

    def request(self, history: list[_Request], request: _Request) -> Receipt:
        """Runs `request` on the chain that the transactions in `history` have made."""
        applied, self._applied = self._applied, None
        if applied is None or history[: len(applied)] != applied:
            self._sidecar.request({"reset": True})
            applied = []
        for earlier in history[len(applied) :]:
            self._sidecar.request(earlier)
        answer = self._sidecar.request(request)
        self._applied = [*history] if "query" in request else [*history, request]
        return _receipt(answer)

    def close(self) -> None:
        self._sidecar.close()
        self._home.cleanup()


class WasmdApp:
    def __init__(self, wasmd: Wasmd) -> None:
        self._wasmd = wasmd
        self._history: list[_Request] = []

    def upload(self, sender: Actor, code_id: int, code: bytes) -> Receipt:
        return self._transact({**_signer(sender), "code": binary(code), "codeId": code_id}, Clock())

    def instantiate(self, sender: Actor, place: Place, message: Mapping[str, Json], clock: Clock) -> Receipt:
        if place.address != addresses.of_instance(place.code_id, place.instance_id):
            raise Inapplicable("on wasmd, a name that was used as an actor's cannot become a contract's")
        request = _message(sender, {"wasm": {"instantiate": message}})
        return self._transact(request | {"instanceId": place.instance_id}, clock)

    def transact(self, sender: Actor, message: Json, clock: Clock, owned: Collection[str] = ()) -> Receipt:
        return self._transact(_message(sender, message, owned), clock)

    def query(self, request: Json, clock: Clock) -> Receipt:
        return self._wasmd.request(self._history, {"query": request, **_when(clock)})

    def records(self, contract: str) -> Mapping[bytes, bytes] | None:
        return None

    def snapshot(self) -> object:
        return tuple(self._history)

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        self._history = list(snapshot)

    def close(self) -> None:
        self._history = []

    def _transact(self, request: _Request, clock: Clock) -> Receipt:
        request |= _when(clock)
        receipt = self._wasmd.request(self._history, request)
        self._history.append(request)
        return receipt


def _message(sender: Actor, message: Json, owned: Collection[str] = ()) -> _Request:
    return {**_signer(sender), "message": message, "funds": attached_funds(message, owned)}


def _signer(actor: Actor) -> _Request:
    return {"sender": actor.address, "key": binary(actor.private_key)}


def _when(clock: Clock) -> _Request:
    return {"time": clock.time, "height": clock.height}


def _receipt(answer: dict[str, Any]) -> Receipt:
    events = tuple(
        Event(event["type"], tuple((pair["key"], pair.get("value", "")) for pair in event["attributes"]))
        for event in answer["events"] or ()
    )
    rejection = None
    if answer["code"]:
        text = re.sub(r"^failed to execute message; message index: 0: ", "", answer["log"])
        rejection = Rejection(answer["codespace"], answer["code"], text, _failure(text, answer["lastError"]))
    return Receipt(b64decode(answer["data"] or ""), events, rejection, answer["vmGas"], answer["sdkGas"])


def _failure(text: str, last_error: str) -> str | None:
    """The last error of any contract may have been caught, so the text must show it to be the cause."""
    ending = rf"(^|: ){re.escape(last_error)}: (instantiate|execute|migrate|query) wasm contract failed"
    return last_error if last_error and re.search(ending, text) else None
