"""Steps on an Aptos node: the official CLI compiles a package, which is then published to an object."""

import re
from collections.abc import Callable, Sequence
from typing import Final

from aptos_sdk.account import Account

from proofforge.compiler.contract.failures import NOT_DEPLOYER
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.values import Json, Value
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.packages import refuse_value
from proofforge.harnesses.nodes.aptos.client import Rest, object_address
from proofforge.harnesses.nodes.aptos.package import DEPLOYMENT, compile_package
from proofforge.harnesses.nodes.errors import CommandFailed
from proofforge.harnesses.nodes.spec import Host
from proofforge.harnesses.protocol import Call, Chain, Deploy, Inapplicable, Outcome, Upgrade
from proofforge.harnesses.wire.errors import Undecodable

_NOT_THE_OWNER: Final = ("object_code_deployment", 0x50002)
_MIGRATION: Final = Method("migrate", ())

# A transaction's status is a sentence. A view's error is Rust's text for it, which releases have changed.
_ABORT_CODES: Final = (
    re.compile(r"Move abort in 0x\w+::\w+: (?:\w+\()?(0x[0-9a-f]+)"),
    re.compile(r"ABORTED,? (?:with sub status |sub_status: Some\()(\d+)"),
)
_ARITHMETIC: Final = re.compile(r"ARITHMETIC_ERROR|^Execution failed in ")
_MODULES: Final = (re.compile(r'Identifier\("(\w+)"\)'), re.compile(r"[0-9a-f]::(\w+)"))


class AptosNodeChain(Chain):
    """`signer` gives the account of an actor who is about to send a transaction."""

    def __init__(
        self, rest: Rest, compiler: Host, accounts: Accounts, signer: Callable[[str], Account]
    ) -> None:
        self._rest = rest
        self._compiler = compiler
        self._accounts = accounts
        self._signer = signer
        self.contracts: dict[str, MoveAbi] = {}

    def deploy(self, step: Deploy) -> Outcome:
        if step.artifact.details.get("foreign"):
            raise Inapplicable("a package that we did not build runs only on `aptos-vm`")
        if step.artifact.interface.assets:
            raise Inapplicable("this executor does not read the movements of tokens")
        abi, publisher = MoveAbi(step.artifact, self._accounts, step.name), self._signer(step.caller)
        address = object_address(publisher, self._rest.sequence_number(publisher))
        try:
            package = compile_package(self._compiler, step.artifact, abi, address)
        except CommandFailed as refusal:
            return Outcome(fault=f"the package cannot be compiled: {refusal}")
        published = self._rest.transact(publisher, DEPLOYMENT, "publish", package.arguments)
        if not published["success"]:
            return Outcome(fault=f"the package cannot be published: {published['vm_status']}")
        self._accounts.bind(step.name, address)
        self.contracts[step.name] = abi
        init = step.artifact.interface.init
        return self._send(abi, init, step.args, step.caller) if init else Outcome()

    def upgrade(self, step: Upgrade) -> Outcome:
        abi, address = MoveAbi(step.artifact, self._accounts, step.name), self._accounts.address(step.name)
        try:
            package = compile_package(self._compiler, step.artifact, abi, address, step.args)
        except CommandFailed as refusal:
            return Outcome(fault=f"the package cannot be compiled: {refusal}")
        committed = self._rest.transact(
            self._signer(step.caller), DEPLOYMENT, "upgrade", [*package.arguments, address]
        )
        if committed["success"]:
            self.contracts[step.name] = abi
        try:
            return self._outcome(abi, _MIGRATION, committed)
        except Undecodable as error:
            return Outcome(fault=str(error))

    def call(self, step: Call) -> Outcome:
        refuse_value(step)
        abi = self.contracts[step.to]
        return self._send(abi, abi.method(step.method), step.args, step.caller)

    def address_id(self, name: str) -> bytes:
        return self._accounts.address(name)

    def close(self) -> None:
        self._rest.close()

    def _send(self, abi: MoveAbi, method: Method, values: Sequence[Value], caller: str) -> Outcome:
        address = self._accounts.address(abi.name)
        target = (
            f"0x{address.hex()}::{abi.module}",
            abi.function(method)["name"],
            abi.arguments(method, values),
        )
        try:
            if method.view:
                results = self._rest.view(*target)
                if isinstance(results, str):
                    return failure_of(abi, results, None)
                return Outcome(abi.decode(method.result, results[0]) if method.result else None)
            return self._outcome(abi, method, self._rest.transact(self._signer(caller), *target))
        except Undecodable as error:
            return Outcome(fault=str(error))

    def _outcome(self, abi: MoveAbi, method: Method, committed: Json) -> Outcome:
        cost = int(committed["gas_used"])
        if not committed["success"]:
            return failure_of(abi, committed["vm_status"], cost)
        return abi.outcome(method, _events_of(self._accounts.address(abi.name), committed["events"]), cost)


def failure_of(abi: MoveAbi, status: str, cost: int | None) -> Outcome:
    code, module = _first(_ABORT_CODES, status), _first(_MODULES, status)
    failure = None
    if code and (module, int(code, 0)) == _NOT_THE_OWNER:
        failure = NOT_DEPLOYER
    elif module and (code or _ARITHMETIC.search(status)):
        failure = abi.failure(module, int(code, 0) if code else None)
    return Outcome(fault=status, cost=cost) if failure is None else Outcome(failure=failure, cost=cost)


def _first(patterns: Sequence[re.Pattern[str]], text: str) -> str | None:
    return next((found[1] for pattern in patterns if (found := pattern.search(text))), None)


def _events_of(address: bytes, events: Sequence[Json]) -> list[tuple[str, Json]]:
    """Without the framework's, such as the statement of fees. A type's address may lack its leading zeros."""
    number = int.from_bytes(address)
    return [(e["type"], e["data"]) for e in events if int(e["type"].partition("::")[0], 16) == number]
