"""Signs, sends and follows one account's transaction in a deployment to NEAR."""

import base64
from collections.abc import Callable, Sequence

from base58 import b58decode
from near.errors import NearError, RpcError
from near.keys import KeyPairSigner
from near.wire import AnyAction, SignedTransaction, Transaction, sign_transaction, to_wire_public_key

from proofforge.compiler.contract.values import Json
from proofforge.harnesses.near.runtime import TransactionOutcome
from proofforge.harnesses.nodes.courier import Courier, void_the_rest
from proofforge.harnesses.nodes.errors import Refusal, describe
from proofforge.harnesses.nodes.journal import Journal, Signed
from proofforge.harnesses.nodes.near import receipts
from proofforge.harnesses.nodes.near.client import Rpc
from proofforge.harnesses.protocol import Outcome


class NearCourier(Courier):
    def __init__(
        self, journal: Journal, rpc: Rpc, signer: KeyPairSigner, read: Callable[[TransactionOutcome], Outcome]
    ) -> None:
        super().__init__(journal)
        self._rpc = rpc
        self._signer = signer
        self._read = read

    def sign(self, receiver: str, batch: Sequence[AnyAction], nonce: int | None = None) -> Signed:
        transaction = Transaction(
            signer_id=self._signer.account_id,
            public_key=to_wire_public_key(self._signer.public_key),
            nonce=nonce or self._nonce("optimistic") + 1,
            receiver_id=receiver,
            block_hash=b58decode(self._rpc.client.rpc("block", {"finality": "final"})["header"]["hash"]),
            actions=list(batch),
        )
        name, raw = sign_transaction(transaction, self._signer)
        return Signed(hash=name, raw=raw.hex(), facts={"nonce": transaction.nonce})

    def renew(self, signed: Signed) -> Signed | None:
        """The block that it names may have grown too old."""
        old = SignedTransaction.from_borsh(bytes.fromhex(signed.raw)).transaction
        renewed = self.sign(old.receiver_id, old.actions, old.nonce)
        return None if renewed.hash == signed.hash else renewed

    def send(self, signed: Signed) -> None:
        encoded = base64.b64encode(bytes.fromhex(signed.raw)).decode()
        try:
            self._rpc.client.rpc("send_tx", {"signed_tx_base64": encoded, "wait_until": "FINAL"})
        except NearError as error:
            if error.code != "TIMEOUT_ERROR":
                raise Refusal(describe(error)) from None

    def look(self, waiting: Sequence[Signed]) -> None:
        if self._nonce("final") < waiting[0].facts["nonce"]:
            return
        statuses = [self._status(signed) for signed in waiting]
        for signed, status in zip(waiting, statuses, strict=True):
            if status and status["final_execution_status"] == "FINAL":
                transaction = receipts.read_transaction(status, self._rpc.height_of)
                signed.settle(self._read(transaction), stands=isinstance(transaction.result, bytes))
                void_the_rest(waiting)
        # If the node has only forgotten it, the code is there, and the deployer sees that before it signs.
        if not any(statuses):
            void_the_rest(waiting)

    def _status(self, signed: Signed) -> Json:
        query = {"tx_hash": signed.hash, "sender_account_id": self._signer.account_id, "wait_until": "NONE"}
        try:
            return self._rpc.client.rpc("EXPERIMENTAL_tx_status", query)
        except RpcError as error:
            if error.code != "UNKNOWN_TRANSACTION":
                raise
            return None

    def _nonce(self, finality: str) -> int:
        key = {"account_id": self._signer.account_id, "public_key": str(self._signer.public_key)}
        query = {"request_type": "view_access_key", "finality": finality, **key}
        answer = self._rpc.client.rpc("query", query)
        if "nonce" not in answer:
            raise Refusal(f"{key['public_key']} is not a key of {key['account_id']}")
        return int(answer["nonce"])
