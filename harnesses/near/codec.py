"""Turns calls into NEAR's JSON, and results and logs back into values. It knows no VM.

An artifact whose `details` name an `eventStandard` is ours, and every log of it must be an event of
its interface. Any other contract may log what it likes: what the interface does not list is passed
over, and an event's `data` may be a list of records, as the token standards have it. With
`foreign` in its `details`, an event that is not listed is reported by its name alone.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.capabilities import PROMISE
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.values import Json, Value
from proofforge.harnesses.protocol import Emitted
from proofforge.harnesses.wire.errors import Undecodable, brief
from proofforge.harnesses.wire.json_values import JsonValues, compact, parse

_EVENT_PREFIX = "EVENT_JSON:"
_NOTICE_STANDARD = "proofforge-assets"
_NOTICE_PREFIX = f'{_EVENT_PREFIX}{{"standard":"{_NOTICE_STANDARD}"'
_TOKEN_EVENTS = ("ft_mint", "ft_burn", "ft_transfer")


def notices(logs: Iterable[str], event: str) -> list[Json]:
    """The data of what our contracts log about others' tokens: a paid entry's `result`, or what is `owed`."""
    found = (parse(log.removeprefix(_EVENT_PREFIX)) for log in logs if log.startswith(_NOTICE_PREFIX))
    return [notice["data"] for notice in found if notice["event"] == event]


class NearCodec:
    def __init__(self, artifact: Artifact, address_of: Callable[[str], str], name_of: Callable[[str], str]):
        self.artifact, self.address_of, self.name_of = artifact, address_of, name_of
        self.interface = artifact.interface
        self.least_storage_deposit = int(artifact.details.get("leastStorageDeposit", 0))
        self.init_method: str | None = artifact.details.get("init", "new" if self.interface.init else None)
        self.demands: Mapping[str, Json] | None = artifact.details.get("deposits")
        self.may_call_out = PROMISE in artifact.metadata.get("capabilities", (PROMISE,))
        self._standard: str | None = artifact.details.get("eventStandard")
        self._foreign: bool = artifact.details.get("foreign", False)
        self._values = JsonValues(address_of, name_of, artifact.details.get("numberBits", 32), self._foreign)

    def init_input(self, args: Sequence[Value]) -> bytes:
        return compact(self._values.write_members(self.interface.init_params, args))

    def input(self, method: Method, args: Sequence[Value]) -> bytes:
        return compact(self._values.write_members(method.params, args))

    def migration_input(self, args: Sequence[Value]) -> bytes:
        return self.input(self.interface.migrate or Method("", ()), args)

    def message(self, method: Method, args: Sequence[Value], paid: str) -> str:
        """The `msg` with which a token calls the method, and supplies the parameter `paid`."""
        members = self._values.write_members(method.params, args)
        return compact({method.name: {name: each for name, each in members.items() if name != paid}}).decode()

    def result(self, method: Method, returned: bytes) -> Value | None:
        if self._foreign and not returned and method.result == t.BOOL and not method.view:
            return None  # The type is the model's, and a port may say that it succeeded by saying nothing.
        if method.result is not None:
            return self._values.read(method.result, parse(returned))
        if returned and self._standard is not None:
            raise Undecodable(f"`{method.name}` has no result, yet returned {brief(returned)}")
        # Any other result that the interface does not know is passed over, but this one may mean "failed".
        return False if returned.strip() == b"false" else None

    def events(self, logs: Iterable[str], emitter: str) -> list[Emitted]:
        read = self._foreign_events if self._standard is None else self._own_event
        return [event for log in logs for event in read(log, emitter)]

    def _own_event(self, log: str, emitter: str) -> list[Emitted]:
        match parse(log.removeprefix(_EVENT_PREFIX)) if log.startswith(_EVENT_PREFIX) else None:
            case {"standard": self._standard, "version": "1.0.0", "event": str(name), "data": data} if (
                signature := self.interface.event(name)
            ):
                return [Emitted(name, self._values.read_members(signature.fields, data), emitter)]
            case {"standard": "nep141", "event": name} if self.interface.issued and name in _TOKEN_EVENTS:
                return []
            case {"standard": standard} if self.interface.assets and standard == _NOTICE_STANDARD:
                return []
        raise Undecodable(f"the log {brief(log)} is no event of {self.interface.name}")

    def _foreign_events(self, log: str, emitter: str) -> list[Emitted]:
        match parse(log.removeprefix(_EVENT_PREFIX)) if log.startswith(_EVENT_PREFIX) else None:
            case {"event": str(name), **rest} if signature := self.interface.event(name):
                data = rest.get("data", {})
                listed = {field.name for field in signature.fields}
                records = [
                    {key: record[key] for key in record.keys() & listed}
                    if isinstance(record, dict)
                    else record
                    for record in (data if isinstance(data, list) else [data])
                ]
                return [
                    Emitted(name, self._values.read_members(signature.fields, r), emitter) for r in records
                ]
            case {"event": str(name)} if self._foreign:
                return [Emitted(name, (), emitter)]
        return []
