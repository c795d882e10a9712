"""The JSON-RPC that anvil and every other EVM node share."""

import re
import time
from abc import ABC
from typing import Any, Final

from requests import HTTPError
from web3 import Web3
from web3.exceptions import Web3Exception
from web3.types import RPCEndpoint

from proofforge.compiler.contract.values import Json
from proofforge.harnesses.evm.codec import Log
from proofforge.harnesses.evm.machine import Machine, Receipt, Transaction
from proofforge.harnesses.nodes.backoff import Backoff
from proofforge.harnesses.nodes.errors import NodeError, Refusal
from proofforge.harnesses.nodes.network import REQUEST_SECONDS, wait_for
from proofforge.harnesses.protocol import Inapplicable

CLIENT_ERRORS: Final = (Web3Exception, OSError)

_HEX: Final = re.compile(r"0x(?:[0-9a-fA-F]{2})*")


class Refused(Refusal):
    """The node's answer was an error."""

    def __init__(self, method: str, error: Json) -> None:
        detailed = error if isinstance(error, dict) else {"message": error}
        super().__init__(f"the node refused {method}: {detailed.get('message')}")
        self.data: Json = detailed.get("data")


class Rpc:
    def __init__(self, url: str) -> None:
        # A request that is sent again could be a transaction that is paid for twice.
        self._provider = Web3.HTTPProvider(
            url, {"timeout": REQUEST_SECONDS}, exception_retry_configuration=None
        )

    def __call__(self, method: str, *params: object) -> Any:
        try:
            reply = self._request(method, params)
        except ValueError as error:
            raise NodeError(f"the answer to {method} is not JSON: {type(error).__name__}") from None
        if not isinstance(reply, dict) or not {"error", "result"} & set(reply):
            raise NodeError(f"the answer to {method} is not JSON-RPC")
        if "error" in reply:
            raise Refused(method, reply["error"])
        return reply["result"]

    def _request(self, method: str, params: tuple[object, ...]) -> object:
        backoff = Backoff()
        while True:
            try:
                return self._provider.make_request(RPCEndpoint(method), params)
            except HTTPError as error:
                if (pause := backoff.pause_after(error.response)) is None:
                    raise
                time.sleep(pause)

    def mined(self, transaction_hash: str, seconds: float = REQUEST_SECONDS) -> Json:
        return wait_for(
            f"the transaction {transaction_hash}",
            lambda: self("eth_getTransactionReceipt", transaction_hash),
            seconds,
        )


class NodeMachine(Machine, ABC):
    def __init__(self, rpc: Rpc) -> None:
        self.rpc = rpc

    def objection(self, request: dict[str, str]) -> Receipt | None:
        """Tries a transaction without sending it, and gives its receipt if it reverts."""
        receipt = self._call(request)
        return receipt if receipt.reverted else None

    def ask(self, transaction: Transaction) -> Receipt:
        return self._call(request_for(transaction))

    def _call(self, request: dict[str, str]) -> Receipt:
        try:
            return Receipt(unhex(self.rpc("eth_call", request, "latest")))
        except Refused as refusal:
            if isinstance(refusal.data, str) and _HEX.fullmatch(refusal.data):
                return Receipt(unhex(refusal.data), reverted=True)
            raise

    def has_code(self, address: bytes) -> bool:
        return bool(self.code(address))

    def code(self, address: bytes) -> bytes:
        return unhex(self.rpc("eth_getCode", f"0x{address.hex()}", "latest"))

    def load(self, address: bytes, slot: int) -> int:
        return int(self.rpc("eth_getStorageAt", f"0x{address.hex()}", hex(slot), "latest"), 16)

    def snapshot(self) -> object:
        raise Inapplicable("a node's ledger is shared, so it takes no snapshots")

    def restore(self, snapshot: object) -> None:
        self.snapshot()


def unhex(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


def request_for(transaction: Transaction) -> dict[str, str]:
    request = {"from": transaction.sender, "data": transaction.data}
    if not transaction.creates:
        request["to"] = transaction.to
    return {key: f"0x{value.hex()}" for key, value in request.items()} | {"value": hex(transaction.value)}


def succeeded(mined: Json) -> bool:
    return int(mined["status"], 16) == 1


def success(mined: Json, output: bytes = b"", transfers: tuple[tuple[bytes, int], ...] = ()) -> Receipt:
    logs = tuple(
        Log(unhex(log["address"]), tuple(map(unhex, log["topics"])), unhex(log["data"]))
        for log in mined["logs"]
    )
    created = unhex(mined["contractAddress"]) if mined.get("contractAddress") else None
    return Receipt(output, False, None, logs, transfers, int(mined["gasUsed"], 16), created)
