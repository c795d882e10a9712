"""Transactions and views on a NEAR node. Their input stays bytes, so that nothing is written twice."""

import base64
from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property
from typing import Final, assert_never

from near import Near, actions
from near.errors import ContractPanicError, NearError, RpcError
from near.keys import KeyPair, KeyPairSigner
from near.units import Amount, Gas
from near.wire import AnyAction

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.values import Json, Value
from proofforge.harnesses.near import vm
from proofforge.harnesses.near.codec import NearCodec
from proofforge.harnesses.near.runtime import TransactionOutcome
from proofforge.harnesses.nodes.backoff import make_patient
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.near import receipts
from proofforge.harnesses.nodes.network import REQUEST_SECONDS

CLIENT_ERRORS: Final = (NearError,)
NEAR: Final = 10**24


class Rpc:
    """One key signs for every account."""

    def __init__(self, url: str, signer: KeyPairSigner, retries: int = 2) -> None:
        self._key: KeyPair = signer.key_pair
        self.client = Near(rpc_url=url, signer=signer, timeout=REQUEST_SECONDS, retries=retries)
        make_patient(self.client._transport._client)

    def status(self) -> Json:
        with suppress(AttributeError):  # the library takes any JSON for an object
            if isinstance(status := self.client.rpc("status", []), dict) and "chain_id" in status:
                return status
        raise NodeError("its answer to `status` is not a NEAR node's")

    @cached_property
    def runtime_config(self) -> Json:
        return self.client.rpc("EXPERIMENTAL_protocol_config", {"finality": "final"})["runtime_config"]

    def new_account(self, balance: int) -> list[AnyAction]:
        key = actions.add_full_access_key(self._key.public_key)
        return [actions.create_account(), actions.transfer(Amount.yocto(balance)), key]

    def call(self, method: str, arguments: bytes, deposit: int = 0, most_gas: int | None = None) -> AnyAction:
        limit = int(self.runtime_config["wasm_config"]["limit_config"]["max_total_prepaid_gas"])
        gas = Gas(min(limit, most_gas or limit))
        return actions.function_call(method, arguments, gas=gas, deposit=Amount.yocto(deposit))

    def spelled(self, action: vm.KeylessAction) -> AnyAction:
        match action:
            case vm.FunctionCall():
                return self.call(action.method, action.input, action.deposit, action.gas)
            case vm.Transfer():
                return actions.transfer(Amount.yocto(action.deposit))
            case vm.DeployContract():
                return actions.deploy_contract(action.code)
            case _:
                assert_never(action)

    def installation(
        self,
        artifact: Artifact,
        codec: NearCodec,
        args: Sequence[Value],
        most_gas: int | None = None,
        deposit: int = 0,
    ) -> list[AnyAction]:
        """In one transaction, so that a failed initialiser leaves no contract."""
        code = actions.deploy_contract(artifact.code)
        if codec.init_method is None:
            return [code]
        return [code, self.call(codec.init_method, codec.init_input(args), deposit, most_gas=most_gas)]

    def transact(
        self, signer: str, receiver: str, batch: Sequence[AnyAction], *, final: bool = False
    ) -> TransactionOutcome:
        """A new account can sign only after a `final` transaction: its nonce is read from a final block."""
        wait = "FINAL" if final else "EXECUTED_OPTIMISTIC"
        try:
            sent = self.client.send_transaction(
                receiver, batch, wait_until=wait, signer=KeyPairSigner(signer, self._key)
            ).transaction_hash
        except ContractPanicError as failure:
            sent = failure.data["transaction"]["hash"]
        status = self.client.rpc(
            "EXPERIMENTAL_tx_status", {"tx_hash": sent, "sender_account_id": signer, "wait_until": wait}
        )
        return receipts.read_transaction(status, self.height_of)

    def view(self, account: str, method: str, arguments: bytes) -> TransactionOutcome:
        query = {
            "request_type": "call_function",
            "finality": "optimistic",
            "account_id": account,
            "method_name": method,
            "args_base64": base64.b64encode(arguments).decode(),
        }
        try:
            answer = self.client.rpc("query", query)
        except RpcError as error:
            if error.code != "CONTRACT_EXECUTION_ERROR":
                raise
            answer = {"error": error.data["cause"]["info"]["vm_error"]}
        return receipts.read_view(account, answer)

    def height_of(self, block: str) -> int:
        return int(self.client.rpc("block", {"block_id": block})["header"]["height"])
