"""Signs an EVM transaction once its rehearsal has passed, and follows it into a block."""

from collections.abc import Callable, Sequence
from typing import Final

from eth_account.signers.local import LocalAccount
from web3 import Web3
from web3.types import Nonce
from web3.utils.address import get_create_address

from proofforge.compiler.contract.values import Json
from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.machine import Receipt, Transaction
from proofforge.harnesses.evm.proxy import IMPLEMENTATION_SLOT
from proofforge.harnesses.nodes.courier import Courier, void_the_rest
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.evm import client
from proofforge.harnesses.nodes.evm.client import NodeMachine, Rpc, unhex
from proofforge.harnesses.nodes.journal import Journal, Signed
from proofforge.harnesses.protocol import Outcome

_GAS_CAP: Final = 2**24
"""Of one transaction (EIP-7825)."""


class _Rehearsal(NodeMachine):
    """Tries a transaction on the node, and keeps its request."""

    request: dict[str, str]

    def transact(self, transaction: Transaction) -> Receipt:
        self.request = client.request_for(transaction)
        return self.objection(self.request) or Receipt()


class EvmCourier(Courier):
    def __init__(self, journal: Journal, rpc: Rpc, key: LocalAccount, tip: int | None) -> None:
        super().__init__(journal)
        self._rpc = rpc
        self._key = key
        self._tip = tip
        self.node = _Rehearsal(rpc)

    def implementation_of(self, proxy: str) -> bytes:
        return self.node.load(unhex(proxy), IMPLEMENTATION_SLOT).to_bytes(32)[12:]

    def prepare(
        self, act: Callable[[EvmChain], Outcome], implementation: str | None = None
    ) -> Signed | Outcome:
        """`act` makes one transaction: a creation, or else an upgrade to `implementation`."""
        rpc, sender, rehearsal = self._rpc, self._key.address, self.node
        outcome = act(EvmChain(rehearsal))
        if outcome.failure is not None or outcome.fault is not None:
            return outcome
        needed = int(rpc("eth_estimateGas", rehearsal.request), 16)
        cap = min(_GAS_CAP, int(rpc("eth_getBlockByNumber", "latest", False)["gasLimit"], 16))
        if needed > cap:
            raise NodeError(f"the deployment needs {needed:,} gas, and a transaction may use {cap:,}")
        nonce = int(rpc("eth_getTransactionCount", sender, "pending"), 16)
        fields = {
            "chainId": int(self.journal.contents.network),
            "nonce": nonce,
            # The margin covers a state that moves.
            "gas": min(needed * 6 // 5, cap),
            "data": rehearsal.request["data"],
        }
        if "to" in rehearsal.request:
            fields["to"] = Web3.to_checksum_address(rehearsal.request["to"])
        prices = self._prices()
        most = min(needed * 6 // 5, cap) * max(prices.values())
        if (balance := int(rpc("eth_getBalance", sender, "latest"), 16)) < most:
            raise NodeError(f"{sender} has {balance:,} wei, and the gas may cost {most:,}")
        address = implementation or get_create_address(sender, Nonce(nonce))
        return self._sign(fields, prices, address)

    def renew(self, signed: Signed) -> Signed | None:
        """A node replaces a transaction only for a tenth more, in both the price and the tip."""
        before, wanted = signed.facts["prices"], self._prices()
        tip, price = min(before.values()), max(before.values())
        if min(wanted.values()) <= tip and max(wanted.values()) <= price:
            return None
        floors = {name: tip if name == "maxPriorityFeePerGas" else price for name in wanted}
        raised = {name: max(offer, floors[name] * 9 // 8 + 1) for name, offer in wanted.items()}
        return self._sign(signed.facts["fields"], raised, signed.facts["address"])

    def send(self, signed: Signed) -> None:
        self._rpc("eth_sendRawTransaction", f"0x{signed.raw}")

    def look(self, waiting: Sequence[Signed]) -> None:
        rpc, facts = self._rpc, waiting[0].facts
        if int(rpc("eth_getTransactionCount", self._key.address, "latest"), 16) <= facts["fields"]["nonce"]:
            return
        for signed in waiting:
            if mined := rpc("eth_getTransactionReceipt", signed.hash):
                stands = client.succeeded(mined)
                fault = None if stands else "the transaction failed, though its simulation did not"
                signed.settle(Outcome(fault=fault), stands=stands)
                void_the_rest(waiting)
                return
        # With the code in its place, the node may only be late with the receipt.
        code, proxy = unhex(facts["address"]), facts["fields"].get("to")
        if not (self.implementation_of(proxy) == code if proxy else self.node.has_code(code)):
            void_the_rest(waiting)

    def _prices(self) -> dict[str, int]:
        """Every EVM chain takes a legacy transaction. The margins cover a price that moves."""
        if self._tip is not None:
            base = self._rpc("eth_getBlockByNumber", "latest", False).get("baseFeePerGas")
            if base is not None:
                return {"maxFeePerGas": 2 * int(base, 16) + self._tip, "maxPriorityFeePerGas": self._tip}
        return {"gasPrice": int(self._rpc("eth_gasPrice"), 16) * 5 // 4 + (self._tip or 0)}

    def _sign(self, fields: Json, prices: dict[str, int], address: str) -> Signed:
        signed = self._key.sign_transaction(fields | prices)
        facts = {"address": address, "prices": prices, "fields": fields}
        return Signed(hash=signed.hash.to_0x_hex(), raw=bytes(signed.raw_transaction).hex(), facts=facts)
