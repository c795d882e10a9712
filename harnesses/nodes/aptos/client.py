"""Aptos's REST API and faucet as blocking calls."""

import asyncio
import json
from collections.abc import Sequence
from typing import Final

import httpx
from aptos_sdk.account import Account
from aptos_sdk.account_address import AccountAddress
from aptos_sdk.async_client import ApiError, ClientConfig, FaucetClient, RestClient
from aptos_sdk.bcs import Serializer
from aptos_sdk.package_publisher import PackagePublisher
from aptos_sdk.transactions import EntryFunction, TransactionArgument, TransactionPayload

from proofforge.compiler.values import Json
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.network import wait_for

CLIENT_ERRORS: Final = (ApiError, httpx.HTTPError, json.JSONDecodeError)
MAX_GAS: Final = 2_000_000


class Rest:
    def __init__(self, url: str) -> None:
        self._loop = asyncio.Runner()
        self._run = self._loop.run
        self._config = ClientConfig(max_gas_amount=MAX_GAS, http2=False)
        self._client = RestClient(f"{url.rstrip('/').removesuffix('/v1')}/v1", self._config)
        self.sent: list[str] = []
        """The hash of each transaction."""

    def close(self) -> None:
        self._run(self._client.close())  # type: ignore[no-untyped-call]
        self._loop.close()

    def info(self) -> dict[str, str]:
        info = self._run(self._client.info())
        if not isinstance(info, dict) or "chain_id" not in info:
            raise NodeError("its answer is not an Aptos node's")
        return info

    def faucet_is_up(self, url: str) -> bool:
        return self._run(FaucetClient(url, self._client).healthy())

    def fund(self, faucet_url: str, account: Account, octas: int) -> None:
        faucet = FaucetClient(faucet_url, self._client)
        self._committed(self._run(faucet.fund_account(account.address(), octas, wait_for_transaction=False)))

    def sequence_number(self, account: Account) -> int:
        return self._run(self._client.account_sequence_number(account.address()))

    def spend_within_means(self, account: Account) -> None:
        """A node takes no transaction whose sender could not pay for all the gas that it allows."""
        balance = self._run(self._client.account_balance(account.address()))
        self._config.max_gas_amount = min(MAX_GAS, balance // self._config.gas_unit_price)

    def transact(self, sender: Account, module: str, function: str, args: Sequence[bytes]) -> Json:
        """The committed transaction, whether it succeeded or not. `args` are in BCS."""
        payload = TransactionPayload(EntryFunction.natural(module, function, [], _as_they_are(args)))
        signed = self._run(self._client.create_bcs_signed_transaction(sender, payload))
        self.sent.append(self._run(self._client.submit_bcs_transaction(signed)))
        return self._committed(self.sent[-1])

    def view(self, module: str, function: str, args: Sequence[bytes]) -> list[Json] | str:
        """The results, or what the VM had against the call."""
        try:
            return list(self._run(self._client.view_bcs_payload(module, function, [], _as_they_are(args))))
        except ApiError as error:
            if error.status_code != httpx.codes.BAD_REQUEST:
                raise
            return str(json.loads(str(error))["message"])

    def _committed(self, sent: str) -> Json:
        # The library's own wait looks once a second, and takes an abort for a fault.
        wait_for(f"the transaction {sent}", lambda: not self._run(self._client.transaction_pending(sent)))
        return self._run(self._client.transaction_by_hash(sent))


def object_address(publisher: Account, sequence_number: int) -> bytes:
    """Of the object to which the publisher's transaction of that number would deploy a package."""
    made: AccountAddress = PackagePublisher.create_object_deployment_address(
        publisher.address(), sequence_number + 1
    )
    return made.address


def _as_they_are(args: Sequence[bytes]) -> list[TransactionArgument]:
    return [TransactionArgument(encoded, Serializer.fixed_bytes) for encoded in args]
