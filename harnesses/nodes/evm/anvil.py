"""The `anvil` executor. Every step is a mined transaction, whose result and payments come from its trace."""

from collections import Counter
from collections.abc import Iterator, Sequence

from web3 import Web3
from web3.types import Nonce
from web3.utils.address import get_create_address

from proofforge.compiler.contract.values import Json
from proofforge.harnesses.evm.accounts import AddressBook, hashed_address
from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.machine import Receipt, Transaction
from proofforge.harnesses.evm.rules import GAS_LIMIT
from proofforge.harnesses.nodes.evm import client
from proofforge.harnesses.nodes.evm.client import NodeMachine, Rpc, unhex
from proofforge.harnesses.nodes.executor import NodeExecutor, Plan
from proofforge.harnesses.nodes.lifecycle import Node
from proofforge.harnesses.nodes.spec import Launch, NodeSpec
from proofforge.harnesses.protocol import Chain, CreateAsset

_PLENTY = 2**200


def _launch(address: str, ports: Sequence[int]) -> Launch:
    return Launch(
        [
            *("--host", address, "--port", str(ports[0]), "--hardfork", "osaka"),
            *("--gas-limit", str(GAS_LIMIT), "--base-fee", "0", "--gas-price", "0"),
            *("--accounts", "0", "--auto-impersonate", "--prune-history"),
        ]
    )


class AnvilExecutor(NodeExecutor):
    spec = NodeSpec("anvil", "anvil", 1, _launch, "run `proofforge tools install anvil`", tool="anvil")
    client_errors = client.CLIENT_ERRORS
    sets_time = True

    def probe(self, node: Node) -> str:
        self._machine = _AnvilMachine(Rpc(node.url()))
        return f"{self._machine.rpc('web3_clientVersion')} (Osaka)"

    def open_chain(self, plan: Plan) -> Chain:
        self.node.check_alive()
        book = AddressBook(lambda name: hashed_address(f"{plan.serial} {name}"))
        nonces: Counter[str] = Counter()
        for opening in plan.opening:
            if (step := opening.token if isinstance(opening, CreateAsset) else opening) is None:
                continue
            sender = Web3.to_checksum_address(book.address(step.caller))
            book.bind(step.name, unhex(get_create_address(sender, Nonce(nonces[step.caller]))))
            # A token's deployer then gives each holder its balance.
            nonces[step.caller] += 1 + (len(opening.balances) if isinstance(opening, CreateAsset) else 0)
        return EvmChain(self._machine, book=book)


class _AnvilMachine(NodeMachine):
    def __init__(self, rpc: Rpc) -> None:
        super().__init__(rpc)
        self._time: int | None = None
        self._funded: set[bytes] = set()
        rpc("anvil_setBlockTimestampInterval", 0)

    def transact(self, transaction: Transaction) -> Receipt:
        request = client.request_for(transaction) | {"gas": hex(GAS_LIMIT), "gasPrice": "0x0"}
        if transaction.sender not in self._funded:
            self._funded.add(transaction.sender)
            self.rpc("anvil_setBalance", request["from"], hex(_PLENTY))
        if transaction.clock.time != self._time:
            # Only the first may go back, as each new run does; but it takes a large time for milliseconds.
            self.rpc("evm_setTime", 0)
            self.rpc("evm_setNextBlockTimestamp", hex(transaction.clock.time))
            self._time = transaction.clock.time
        sent = self.rpc("eth_sendTransaction", request)
        mined = self.rpc.mined(sent)
        frames = self.rpc("trace_transaction", sent)
        output, gas = unhex((frames[0].get("result") or {}).get("output", "")), int(mined["gasUsed"], 16)
        if client.succeeded(mined):
            return client.success(mined, output, tuple(_transfers(frames[1:])))
        if frames[0].get("error") != "Reverted":
            return Receipt(halt=str(frames[0].get("error")), gas=gas)
        if transaction.creates:
            # The trace of a creation does not say why it reverted, so it is tried again.
            return self.objection(request) or Receipt(reverted=True, gas=gas)
        return Receipt(output, reverted=True, gas=gas)


def _transfers(frames: Sequence[Json]) -> Iterator[tuple[bytes, int]]:
    """A frame's `traceAddress` is its path in the tree of calls, and a failure undoes all beneath it."""
    undone = [frame["traceAddress"] for frame in frames if frame.get("error")]
    for frame in frames:
        action, path = frame["action"], frame["traceAddress"]
        stands = not any(path[: len(failed)] == failed for failed in undone)
        pays = frame["type"] == "create" or action.get("callType") == "call"
        if stands and pays and (amount := int(action["value"], 16)):
            yield unhex(action.get("to") or frame["result"]["address"]), amount
