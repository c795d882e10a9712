"""A contract on an EVM chain."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from . import abi
from .calls import AnyCall, Chain, Contract, tagged_event
from .errors import ChainError
from .evm_messages import EvmLog, EvmReply, EvmRequest
from .evm_token import TOKEN_EVENTS, Erc20, approval
from .values import Json, Plain, Type

_ERROR_STRING = bytes.fromhex("08c379a0")


class Evm(Chain[EvmRequest, EvmReply, EvmLog]):
    name = "evm"
    value_bits = 256

    def approvals(self, call: AnyCall) -> list[EvmRequest]:
        """What must be sent before a call that pays in other people's tokens. `send` sends it."""
        return [approval(token, self.address, amount) for token, amount in self._due(call)]

    def _due(self, call: AnyCall) -> list[tuple[str, int]]:
        return [(self._token_of(paid.asset), paid.amount) for paid in call.paid if not paid.is_issued]

    def _deliver(
        self, transport: Callable[[EvmRequest], EvmReply], call: AnyCall, request: EvmRequest
    ) -> EvmReply:
        """No allowance outlasts a call that fails."""
        due = [(Erc20(token, transport), amount) for token, amount in self._due(call)]
        for token, amount in due:
            token.approve(self.address, amount)
        reply = transport(request)
        for token, _ in due if reply.reverted else ():
            token.approve(self.address, 0)
        return reply

    def _request(self, call: AnyCall, section: Json, value: int) -> EvmRequest:
        method = call.method
        selector = b"" if method.mode == "init" else bytes.fromhex(section["methods"][method.name])
        if method.mode != "init":
            abi.address_bytes(self.address)
        return EvmRequest(method.mode, self.address, selector + abi.encode(method.params, call.args), value)

    def _failure(self, contract: Contract[Any], section: Json, reply: EvmReply) -> str | None:
        if any(log.removed for log in reply.logs):
            raise ChainError("a reorganisation of the chain has undone the transaction")
        if not reply.reverted:
            return None
        data = bytes(reply.output)
        if data.startswith(_ERROR_STRING):
            return str(abi.decode([Type("string")], data[4:])[0])
        for each in (section, *self._peers.values()):
            if data.hex() in each["failures"]:
                return str(each["failures"][data.hex()])
        raise ChainError(f"the call reverted with 0x{data.hex()}, which is no failure that the client knows")

    def _result(self, type_: Type, call: AnyCall, section: Json, reply: EvmReply) -> Plain:
        return abi.decode([type_], bytes(reply.output))[0]

    def _logs(self, reply: EvmReply) -> Iterable[EvmLog]:
        return reply.logs

    def _events(
        self, contract: Contract[Any], section: Json, logs: Iterable[EvmLog]
    ) -> Iterator[tuple[Type, Plain]]:
        indexed = {
            e["name"]: [field["indexed"] for field in e["fields"]] for e in contract.document["events"]
        }
        for log in logs:
            if not log.removed and log.address.lower() == self.address.lower():
                tag = bytes(log.topics[0]).hex()
                if tag not in section["events"].values() and _may_log(contract.document, tag):
                    continue
                event = tagged_event(contract, section["events"], tag)
                fields = list(zip(event.parts, indexed[event.name], strict=True))
                topics = abi.decode([part for part, topic in fields if topic], b"".join(log.topics[1:]))
                data = abi.decode([part for part, topic in fields if not topic], bytes(log.data))
                yield event, [(topics if topic else data).pop(0) for _, topic in fields]


def _may_log(document: Json, tag: str) -> bool:
    """Beyond its own events: a token's, a proxy's, or those of a later version."""
    issues = any(asset["issued"] for asset in document["assets"])
    return document["upgradeable"] or (issues and tag in TOKEN_EVENTS)
