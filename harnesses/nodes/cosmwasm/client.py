"""A Cosmos SDK node's REST API. cosmpy's own client has no time limit, and hides why a request failed."""

import base64
import json
from typing import Final

import httpx

from proofforge.compiler.contract.values import Json
from proofforge.harnesses.nodes.backoff import make_patient
from proofforge.harnesses.nodes.errors import NodeError, Refusal
from proofforge.harnesses.nodes.network import REQUEST_SECONDS

CLIENT_ERRORS: Final = (httpx.HTTPError, json.JSONDecodeError)


class Rest:
    def __init__(self, url: str) -> None:
        self._client = httpx.Client(base_url=url, timeout=REQUEST_SECONDS)
        make_patient(self._client)

    def close(self) -> None:
        self._client.close()

    def latest_header(self) -> Json:
        match self.get("base/tendermint/v1beta1/blocks/latest"):
            case {"block": {"header": {"chain_id": str(), "height": str()} as header}}:
                return header
        raise NodeError("its answer is not that of a Cosmos node's REST API, which is often on port 1317")

    def account(self, address: str) -> tuple[int, int]:
        """Its number, and that of its next transaction."""
        if (found := self.get(f"auth/v1beta1/account_info/{address}")) is None:
            raise NodeError(f"the chain has no account {address}; send it some funds first")
        return int(found["info"]["account_number"]), int(found["info"]["sequence"])

    def balance(self, address: str, denom: str) -> int:
        return int(self.need(f"bank/v1beta1/balances/{address}/by_denom", denom=denom)["balance"]["amount"])

    def supply(self, denom: str) -> int:
        return int(self.need("bank/v1beta1/supply/by_denom", denom=denom)["amount"]["amount"])

    def contract(self, address: str) -> Json:
        """Its `code_id` and `admin`, among others."""
        try:
            found = self.get(f"wasm/v1/contract/{address}", family="cosmwasm")
        except Refusal as refusal:
            raise NodeError(f"it knows no contract {address}: {refusal}") from None
        if found is None:
            raise NodeError(f"it knows no contract {address}")
        return found["contract_info"]

    def code(self, code_id: int) -> bytes:
        return base64.b64decode(self.need(f"wasm/v1/code/{code_id}", family="cosmwasm")["data"])

    def ask(self, address: str, message: Json) -> Json:
        """A contract's answer. Raises `Refusal` if it fails."""
        question = base64.urlsafe_b64encode(json.dumps(message).encode()).decode()
        return self.need(f"wasm/v1/contract/{address}/smart/{question}", family="cosmwasm")["data"]

    def block_gas_limit(self) -> int | None:
        found = self.get("consensus/v1/params")
        return limit if found and (limit := int(found["params"]["block"]["max_gas"])) > 0 else None

    def hashes_with_sequence(self, address: str, sequence: int) -> list[str]:
        condition = f"tx.acc_seq='{address}/{sequence}'"
        # The SDK renamed the parameter in 0.50.
        found = self.need("tx/v1beta1/txs", query=condition, events=condition)
        return [each["txhash"] for each in found["tx_responses"]]

    def simulate(self, transaction: bytes) -> int:
        """The gas that it uses. Raises `Refusal` if it fails."""
        return int(self._post("tx/v1beta1/simulate", transaction)["gas_info"]["gas_used"])

    def broadcast(self, transaction: bytes) -> None:
        checked = self._post("tx/v1beta1/txs", transaction, mode="BROADCAST_MODE_SYNC")["tx_response"]
        if checked["code"]:
            raise Refusal(checked["raw_log"] or f"error {checked['code']} of `{checked['codespace']}`")

    def get(self, path: str, family: str = "cosmos", **params: str) -> Json:
        """None if the node has no such thing."""
        response = self._client.get(f"{family}/{path}", params=params or None)
        missing = response.status_code in (httpx.codes.NOT_FOUND, httpx.codes.NOT_IMPLEMENTED)
        return None if missing else _read(response)

    def need(self, path: str, family: str = "cosmos", **params: str) -> Json:
        if (found := self.get(path, family, **params)) is None:
            raise NodeError(f"it does not serve /{family}/{path}; the SDK does from version 0.47")
        return found

    def _post(self, path: str, transaction: bytes, **fields: str) -> Json:
        body = {"tx_bytes": base64.b64encode(transaction).decode(), **fields}
        return _read(self._client.post(f"cosmos/{path}", json=body))


def _read(response: httpx.Response) -> Json:
    if response.is_error and response.headers.get("content-type", "").startswith("application/json"):
        match response.json():
            case {"code": int(), "message": str(message)}:
                raise Refusal(message)
    return response.raise_for_status().json()
