"""Simulates, signs, sends and follows the transactions of a deployment to a CosmWasm chain."""

import hashlib
import re
from collections.abc import Sequence
from typing import Final

from cosmpy.aerial.tx import SigningCfg, Transaction, TxFee
from cosmpy.aerial.wallet import LocalWallet

from proofforge.compiler.contract.values import Json
from proofforge.harnesses.nodes.cosmwasm import fees
from proofforge.harnesses.nodes.cosmwasm.client import Rest
from proofforge.harnesses.nodes.courier import Courier
from proofforge.harnesses.nodes.errors import NodeError, Refusal
from proofforge.harnesses.nodes.journal import Journal, Signed
from proofforge.harnesses.protocol import Outcome

_LIFE_BLOCKS: Final = 100
_FEE_GAS: Final = 30_000
"""For paying the fee, which a simulation leaves out."""
_FAILED_MESSAGE: Final = "failed to execute message; message index: 0: "
_FAILED_CALL: Final = re.compile(
    f"{_FAILED_MESSAGE}(?:dispatch: reply: )?(.*): (?:instantiate|migrate|execute) wasm contract failed",
    re.DOTALL,
)
_MADE: Final = {"store_code": "code_id", "instantiate": "_contract_address", "migrate": "_contract_address"}
"""The attribute, by its event, that names what a transaction has made."""


class CosmosCourier(Courier):
    def __init__(
        self, journal: Journal, rest: Rest, wallet: LocalWallet, price: fees.GasPrice | None
    ) -> None:
        super().__init__(journal)
        self._rest = rest
        self._wallet = wallet
        self._address = str(wallet.address())
        self._price = price
        self._message: object = None

    def deliver_message(self, step: str, message: object) -> Outcome:
        self._message = message
        return self.deliver(step, self._prepare)

    def renew(self, signed: Signed) -> Signed | None:
        """One that a node refused for its fee would otherwise stay open until it expired."""
        gas = signed.facts["gas"]
        if self._price and self._price.fee(gas) and self._fee(gas) != signed.facts["fee"]:
            return self._sign(signed.facts["sequence"], gas)
        return None

    def _prepare(self) -> Signed | Outcome:
        _, sequence = self._rest.account(self._address)
        # Unsigned, so that the node cannot send what it was only shown.
        draft = self._seal(sequence, TxFee(gas_limit=0), None).complete().tx
        draft.signatures.append(b"")
        try:
            used = self._rest.simulate(draft.SerializeToString())
        except Refusal as refusal:
            if _FAILED_MESSAGE not in str(refusal):
                raise
            return _explain(str(refusal))
        gas = used * 13 // 10 + _FEE_GAS
        return self._sign(sequence, min(gas, self._rest.block_gas_limit() or gas))

    def _sign(self, sequence: int, gas: int) -> Signed:
        if (price := self._price) and price.fee(gas) > (
            held := self._rest.balance(self._address, price.denom)
        ):
            raise NodeError(f"{self._address} has {held:,} {price.denom}, and the fee is {price.fee(gas):,}")
        (number, _), expiry, fee = (
            self._rest.account(self._address),
            self._height() + _LIFE_BLOCKS,
            self._fee(gas),
        )
        transaction = self._seal(sequence, TxFee(fee, gas), expiry)
        transaction.sign(self._wallet.signer(), self.journal.contents.network, number)
        raw: bytes = transaction.complete().tx.SerializeToString()
        facts = {"sequence": sequence, "expiry": expiry, "gas": gas, "fee": fee}
        return Signed(hash=hashlib.sha256(raw).hexdigest().upper(), raw=raw.hex(), facts=facts)

    def _seal(self, sequence: int, fee: TxFee, expiry: int | None) -> Transaction:
        signer = SigningCfg.direct(self._wallet.public_key(), sequence)
        return Transaction().add_message(self._message).seal(signer, fee, timeout_height=expiry)

    def _fee(self, gas: int) -> str | None:
        return f"{fee}{self._price.denom}" if self._price and (fee := self._price.fee(gas)) else None

    def send(self, signed: Signed) -> None:
        try:
            self._rest.broadcast(bytes.fromhex(signed.raw))
        except Refusal as refusal:
            hint = f"; set {fees.VARIABLE}" if "insufficient fee" in str(refusal) else ""
            raise Refusal(f"{refusal}{hint}") from None

    def look(self, waiting: Sequence[Signed]) -> None:
        for signed in waiting:
            # Read in this order, so that one which lands meanwhile is not taken for lost.
            expired, sequence = self._height() > signed.facts["expiry"] + 1, signed.facts["sequence"]
            used = self._rest.account(self._address)[1] > sequence
            if found := self._rest.get(f"tx/v1beta1/txs/{signed.hash}"):
                _settle(signed, found["tx_response"])
            elif used:
                # A node lists a transaction some time after it has run, or never.
                if set(self._rest.hashes_with_sequence(self._address, sequence)) - {signed.hash}:
                    signed.state = "void"
            elif expired:
                signed.state = "void"

    def _height(self) -> int:
        return int(self._rest.latest_header()["height"])


def _settle(signed: Signed, result: Json) -> None:
    if result["code"]:
        signed.settle(_explain(result["raw_log"]), stands=False)
        return
    made = (
        attribute["value"]
        for event in result["events"]
        for attribute in event["attributes"]
        if attribute["key"] == _MADE.get(event["type"])
    )
    if (name := next(made, None)) is None:
        raise NodeError(f"it does not say what the transaction {signed.hash} has made")
    signed.facts["made"] = name
    signed.settle(Outcome(), stands=True)


def _explain(log: str) -> Outcome:
    if found := _FAILED_CALL.search(log):
        return Outcome(failure=found[1])
    return Outcome(fault=f"the chain refuses the transaction: {log}")
