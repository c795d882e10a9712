"""The `near-sandbox` executor. Each run has a sub-account of the root, with its actors beneath it."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Final

from near.testing import sandbox_signer

from proofforge.compiler.capabilities import PROMISE, VALUE
from proofforge.compiler.contract.interface import Method
from proofforge.harnesses.near import deposits, vm
from proofforge.harnesses.near.accounts import AccountNames
from proofforge.harnesses.near.codec import NearCodec
from proofforge.harnesses.near.runtime import TransactionOutcome
from proofforge.harnesses.near.token_chain import TokenChain
from proofforge.harnesses.near.wallet import UNCHECKED, Wallet
from proofforge.harnesses.nodes.errors import NodeError
from proofforge.harnesses.nodes.executor import NodeExecutor, Plan
from proofforge.harnesses.nodes.lifecycle import Node
from proofforge.harnesses.nodes.near.client import CLIENT_ERRORS, NEAR, Rpc
from proofforge.harnesses.nodes.spec import Image, Launch, NodeSpec
from proofforge.harnesses.protocol import Call, Chain, Deploy, Inapplicable, Outcome
from proofforge.harnesses.wire.json_values import compact

ROOT: Final = "sandbox"
"""Its key follows from its name as a seed, here as in the image."""

_RUN_FUNDS: Final = 100_000 * NEAR
_ACTOR_FUNDS: Final = 1_000 * NEAR
_PEER_BALANCE: Final = 10 * NEAR
_MOST_ATTACHED: Final = _ACTOR_FUNDS // 2


def _launch(address: str, ports: Sequence[int]) -> Launch:
    rpc, peers = (f"{address}:{port}" for port in ports)
    return Launch(
        ["--home", "home", "run", "--rpc-addr", rpc, "--network-addr", peers],
        setup=["--home", "home", "init", "--fast", "--account-id", ROOT, "--test-seed", ROOT],
    )


class SandboxExecutor(NodeExecutor):
    spec = NodeSpec(
        "near-sandbox",
        "near-sandbox",
        2,
        _launch,
        "install nearcore's sandbox build",
        image=Image("nearprotocol/sandbox:2.13.4", own_port=3030),
    )
    client_errors = CLIENT_ERRORS

    def unchecked_with_assets(self) -> Mapping[str, str]:
        return UNCHECKED

    def probe(self, node: Node) -> str | None:
        rpc = Rpc(node.url(), sandbox_signer(ROOT), retries=0)
        with rpc.client:
            status = rpc.status()
        ready = status["sync_info"]["latest_block_height"] > 2
        return (
            f"near-sandbox {status['version']['version']} (protocol {status['protocol_version']})"
            if ready
            else None
        )

    def open_chain(self, plan: Plan) -> Chain:
        return _SandboxChain(Rpc(self.node.url(), sandbox_signer(ROOT)), plan)


class _SandboxChain(TokenChain):
    def __init__(self, rpc: Rpc, plan: Plan) -> None:
        self._rpc = rpc
        self._root = f"r{plan.serial}.{ROOT}"
        names = AccountNames({step.name: step.caller for step in plan.deployments}, self._root)
        super().__init__(names, Wallet(self._transact, rpc.view))
        self._existing = {ROOT}
        self._funded: set[tuple[str, str]] = set()
        self._attached: dict[str, int] = {}
        self._reaches_accounts = False
        """Until a contract can send something, only those who sign need to exist."""

    def deploy(self, step: Deploy) -> Outcome:
        self._reaches_accounts |= not {PROMISE, VALUE}.isdisjoint(
            step.artifact.metadata.get("capabilities", (VALUE,))
        )
        account = self._names.place(step.name, step.caller)
        codec = NearCodec(step.artifact, self._names.address_of, self._names.name_of)
        unclaimed = 0 if codec.init_method else step.value
        batch = [
            *self._rpc.new_account(deposits.opening_balance(step.artifact) + unclaimed),
            *self._rpc.installation(step.artifact, codec, step.args, deposit=step.value),
        ]
        signer, known = self._signer(step.caller), self._known.copy()
        self._codecs[account] = codec
        self._note_deployment(step, account)
        send = partial(self._rpc.transact, signer, account, batch)
        outcome = self._read(account, signer, Method(codec.init_method or "", ()), send)
        if outcome.failure is not None or outcome.fault is not None:
            self._known = known
            del self._codecs[account]
        self._fund_balances(signer)
        return outcome

    def call(self, step: Call) -> Outcome:
        account = self._names.address_of(step.to)
        if (codec := self._codecs.get(account)) is None:
            return Outcome(fault=f"no contract is deployed as `{step.to}`")
        method = codec.interface.method(step.method) or Method(step.method, ())
        if method.paid and (brought := self._pay(step, method)):
            return brought
        arguments = codec.input(method, step.args if method.params else ())
        if method.view and not step.value:
            viewed = self._rpc.view(account, step.method, arguments)
            return replace(self._reader().outcome(codec, method, viewed), cost=None)
        self._attached[step.caller] = self._attached.get(step.caller, 0) + step.value
        if self._attached[step.caller] > _MOST_ATTACHED:
            raise Inapplicable(f"on near-sandbox an actor can attach {_MOST_ATTACHED // NEAR} NEAR in all")
        signer = self._signer(step.caller)

        def transact(written: bytes, deposit: int) -> TransactionOutcome:
            return self._rpc.transact(signer, account, [self._rpc.call(step.method, written, deposit)])

        send = partial(deposits.send, codec.demands, method, arguments, step.value, transact)
        return self._read(account, signer, method, send)

    def _transact(self, signer: str, receiver: str, call: vm.FunctionCall) -> TransactionOutcome:
        return self._rpc.transact(signer, receiver, [self._rpc.spelled(call)])

    def _send(self, signer: str, receiver: str, *actions: vm.KeylessAction) -> TransactionOutcome:
        """It waits for a final block, since the contract's own account may sign next."""
        return self._rpc.transact(signer, receiver, [*map(self._rpc.spelled, actions)], final=True)

    def _fund_balances(self, signer: str) -> None:
        """A node cannot take a step back, so each contract that calls out gets its storage balances ahead."""
        callers = [account for account, codec in self._codecs.items() if codec.may_call_out]
        for peer, codec in self._codecs.items():
            if any(demand["mostStorageBytes"] for demand in (codec.demands or {}).values()):
                for caller in callers:
                    if (caller, peer) not in self._funded:
                        call = self._rpc.call(
                            "storage_deposit", compact({"account_id": caller}), _PEER_BALANCE
                        )
                        self._rpc.transact(signer, peer, [call])
                        self._funded.add((caller, peer))

    def close(self) -> None:
        self._rpc.client.close()

    def _signer(self, actor: str) -> str:
        """Also creates the accounts that its transaction may reach."""
        signer = self._names.address_of(actor)
        self._create(self._root, _RUN_FUNDS)
        for name, account in self._names.accounts.items():
            if account == signer or (self._reaches_accounts and not self._names.is_contract(name)):
                self._create(account, _ACTOR_FUNDS)
        return signer

    def _create(self, account: str, balance: int) -> None:
        if account not in self._existing:
            parent = account.partition(".")[2]
            result = self._rpc.transact(parent, account, self._rpc.new_account(balance), final=True).result
            if not isinstance(result, bytes):
                raise NodeError(f"cannot create the account {account}: {result}")
            self._existing.add(account)
