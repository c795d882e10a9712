"""Turns calls into CosmWasm messages, and data and events back into values. It knows no VM."""

from collections.abc import Callable, Iterator, Sequence
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.values import Value
from proofforge.compiler.targets.cosmwasm import TOKEN
from proofforge.harnesses.cosmwasm.app import Event, Receipt, Rejection
from proofforge.harnesses.protocol import Emitted
from proofforge.harnesses.wire.errors import Undecodable, brief
from proofforge.harnesses.wire.json_values import JsonValues, compact, parse, unique_members

_RESULT: Final = "wasm-proofforge.result"


class CosmWasmCodec:
    def __init__(self, artifact: Artifact, address_of: Callable[[str], str], name_of: Callable[[str], str]):
        self.interface = artifact.interface
        self.denom: str = artifact.details.get("denom", "stake")
        self._values = JsonValues(address_of, name_of)

    def init_message(self, args: Sequence[Value]) -> bytes:
        """An argument that binds an asset is the token as the chain spells it."""
        bound = {asset.bound_by for asset in self.interface.assets}
        params = [t.Member(p.name, TOKEN) if p.name in bound else p for p in self.interface.init_params]
        return compact(self._values.write_members(params, args))

    def migrate_message(self, args: Sequence[Value]) -> bytes:
        migration = self.interface.migrate
        return compact(self._values.write_members(migration.params if migration else (), args))

    def message(self, method: Method, args: Sequence[Value]) -> bytes:
        return compact({method.name: self._values.write_members(method.params, args)})

    def message_to_send(self, method: Method, args: Sequence[Value]) -> bytes:
        """For a CW20 to pass on, which itself says what was paid."""
        members = self._values.write_members(method.params, args)
        del members[method.paid[0].param]
        return compact({method.name: members})

    def message_before(self, method: Method, args: Sequence[Value]) -> bytes | None:
        """One that a port is sent first, and that may fail."""
        return None

    def result(self, method: Method, data: bytes | None) -> Value | None:
        if method.result is not None:
            return self._values.read(method.result, parse(data or b""))
        if data not in (None, b"null"):
            raise Undecodable(f"`{method.name}` has no result, yet returned {brief(data)}")
        return None

    def failure(self, rejection: Rejection) -> str | None:
        return rejection.failure

    def events(self, event: Event, emitter: str) -> Iterator[Emitted]:
        if event.type not in ("wasm", _RESULT):
            yield self.event(event, emitter)

    def event(self, event: Event, emitter: str) -> Emitted:
        # The prefixes carry names past wasmd, which refuses short types and keeps some keys for itself.
        signature = self.interface.event(event.type.removeprefix("wasm-").removeprefix("event."))
        if signature is None:
            raise Undecodable(f"{self.interface.name} has no event `{event.type}`")
        own = [(key, value) for key, value in event.attributes if key != "_contract_address"]
        fields = unique_members([(key.removeprefix("field."), parse(value)) for key, value in own])
        return Emitted(signature.name, self._values.read_members(signature.fields, fields), emitter)


def sent_result(receipt: Receipt, contract: str) -> bytes:
    """The data of a call that a CW20 brought, which only an event tells."""
    told = (dict(event.attributes) for event in receipt.events if event.type == _RESULT)
    return next((each["value"].encode() for each in told if each["_contract_address"] == contract), b"")
