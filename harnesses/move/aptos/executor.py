"""The Aptos executor: compiles the package, publishes it to an object and sends it transactions."""

import functools
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePosixPath

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract.failures import NOT_DEPLOYER
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.aptos import caps, stand_in
from proofforge.harnesses.move.aptos.compiler import MoveCompiler
from proofforge.harnesses.move.aptos.ffi import library_path
from proofforge.harnesses.move.aptos.migration import files_to_publish
from proofforge.harnesses.move.aptos.node_json import as_a_node_writes
from proofforge.harnesses.move.aptos.port import AptosPort
from proofforge.harnesses.move.aptos.port_values import from_hex
from proofforge.harnesses.move.aptos.storage import read_storage
from proofforge.harnesses.move.aptos.tokens import Tokens, named_object
from proofforge.harnesses.move.aptos.vm import (
    CREATE_OBJECT,
    FRAMEWORK_ADDRESS,
    FunctionId,
    MoveVm,
    Receipt,
    Storage,
    has_module,
    modules_at,
)
from proofforge.harnesses.move.packages import PackageRefused, refuse_value, sources_of, tool_folder
from proofforge.harnesses.move.transactions import MoveExecutor, Transaction
from proofforge.harnesses.protocol import (
    MAIN,
    Call,
    Chain,
    Clock,
    CreateAsset,
    Deploy,
    Inapplicable,
    Outcome,
    ReadBalance,
    Transfer,
    Unavailable,
    Upgrade,
)
from proofforge.harnesses.storage.contents import Stored
from proofforge.harnesses.wire.errors import Undecodable

_CREATE_APT = FunctionId(FRAMEWORK_ADDRESS, "aptos_coin", "create")
_NOT_THE_OWNER = ("code", 0x50002)
_MIGRATION = Method("migrate", ())


class AptosExecutor(MoveExecutor):
    def __init__(self) -> None:
        folder = tool_folder("aptos-vm")
        try:
            self.vm = MoveVm(library_path(folder, "movevm"))
        except OSError as error:
            raise Unavailable(f"the Aptos-derived VM does not load on this system: {error}") from None
        self.compiler = MoveCompiler(library_path(folder, "compiler"))
        self.genesis = self.vm.genesis(self.compiler.framework())

    @functools.cached_property
    def whole_genesis(self) -> Storage:
        """With the part of the stand-in that only ports and assets need."""
        storage = self.vm.genesis(self.compiler.framework(stand_in.whole()))
        receipt = self.vm.transact(storage, Clock(), FRAMEWORK_ADDRESS, _CREATE_APT, [])
        assert not receipt.error, receipt.error
        return storage

    def version(self) -> str:
        return "Aptos-derived VM (@initia/builder.js 0.2.12, Move 2.1) with a stand-in framework"

    def start(self, contracts: Sequence[str] = (MAIN,)) -> "AptosChain":
        return AptosChain(self, contracts)

    def run_raw(
        self, artifact: Artifact, transactions: Sequence[Transaction], predictions: Sequence[Outcome] = ()
    ) -> list[Outcome]:
        chain = self.start()
        if (published := chain.publish(Deploy(artifact))).fault:
            return [published]
        abi = chain.contracts[MAIN]
        return [
            chain.send(abi, each.method, each.args, each.sender, Clock(each.time))
            if each.method
            else published
            for each in transactions
        ]

    def close(self) -> None:
        self.compiler.close()


class AptosChain(Chain):
    def __init__(self, executor: AptosExecutor, contracts: Sequence[str]) -> None:
        self._executor = executor
        self._vm = executor.vm
        self._compiler = executor.compiler
        self._storage = dict(executor.genesis)
        self._accounts = Accounts(known=contracts)
        self.contracts: dict[str, MoveAbi] = {}
        self._ports: dict[str, AptosPort] = {}

    def deploy(self, step: Deploy) -> Outcome:
        before = self.snapshot()
        outcome = self._deploy_port(step) if step.artifact.details.get("foreign") else self._deploy_ours(step)
        if outcome.fault or outcome.failure is not None:
            self.restore(before)
        return outcome

    def _deploy_port(self, step: Deploy) -> Outcome:
        self._add_whole_framework()
        port = self._ports[step.name] = AptosPort(step, self._vm, self._accounts)
        published = port.publish(self._compiler, self._storage)
        if published.fault or published.failure is not None or not (init := port.interface.init):
            return published
        outcome = port.send(self._storage, init, step.args, step.caller, step.clock)
        events = () if outcome.fault or outcome.failure is not None else published.events + outcome.events
        return replace(outcome, events=events, code_bytes=published.code_bytes)

    def _add_whole_framework(self) -> None:
        if not has_module(self._storage, FRAMEWORK_ADDRESS, "fungible_asset"):
            self._storage |= self._executor.whole_genesis

    def _deploy_ours(self, step: Deploy) -> Outcome:
        outcome = published = self.publish(step)
        if not outcome.fault and (init := step.artifact.interface.init):
            abi, tokens = self.contracts[step.name], self._tokens()
            binding = {asset.bound_by for asset in abi.interface.assets}
            args = [
                tokens.address(str(value)) if param.name in binding else encoded
                for param, value, encoded in zip(
                    init.params, step.args, abi.arguments(init, step.args), strict=True
                )
            ]
            outcome = self.send(abi, init, args, step.caller, step.clock)
        return replace(outcome, code_bytes=published.code_bytes)

    def publish(self, step: Deploy) -> Outcome:
        """The first half of a deployment, which leaves the contract waiting for its initialiser."""
        abi = MoveAbi(step.artifact, self._accounts, step.name)
        if abi.interface.assets:
            self._add_whole_framework()
        try:
            modules = self._compile(step.artifact, abi, None)
        except PackageRefused as refusal:
            return Outcome(fault=f"the package cannot be published: {refusal}")
        size = sum(map(len, modules))
        if error := caps.too_large("its bytecode", modules) or self._put_in_object(step, modules):
            return Outcome(fault=f"the package cannot be published: {error}", code_bytes=size)
        self.contracts[step.name] = abi
        return Outcome(code_bytes=size)

    def upgrade(self, step: Upgrade) -> Outcome:
        if step.name in self._ports:
            raise Inapplicable("a port is not upgraded")
        before = self.snapshot()
        outcome = self._replace_code(step)
        if outcome.fault or outcome.failure is not None:
            # The VM has written nothing, but a transaction past a cap must go too.
            self.restore(before)
        return outcome

    def _replace_code(self, step: Upgrade) -> Outcome:
        """One transaction, in which the VM checks compatibility and then runs the migration."""
        abi, address = MoveAbi(step.artifact, self._accounts, step.name), self._accounts.address(step.name)
        try:
            modules = self._compile(step.artifact, abi, step.args)
        except PackageRefused as refusal:
            return Outcome(fault=f"the package cannot be published: {refusal}")
        if error := caps.too_large("its bytecode", modules):
            return Outcome(fault=f"the package cannot be published: {error}")
        # On Aptos the framework's `code` module refuses this, and not the VM.
        brought = {PurePosixPath(path).stem for path in sources_of(step.artifact)}
        if dropped := modules_at(self._storage, address) - brought:
            return Outcome(fault=f"the package cannot be published: it drops the module `{min(dropped)}`")
        sender = self._accounts.address(step.caller)
        receipt = self._vm.upgrade(self._storage, step.clock, sender, address, modules)
        if receipt.abort() == _NOT_THE_OWNER:
            return Outcome(failure=NOT_DEPLOYER, cost=receipt.gas)
        self.contracts[step.name] = abi
        outcome = self._judged(abi, _MIGRATION, receipt, modules)
        return replace(outcome, code_bytes=sum(map(len, modules)))

    def _compile(self, artifact: Artifact, abi: MoveAbi, migration: Sequence[Value] | None) -> list[bytes]:
        sources = sources_of(replace(artifact, files=files_to_publish(artifact, abi, migration)))
        framework = stand_in.whole() if abi.interface.assets else None
        return self._compiler.compile(sources, abi.module, self._accounts.address(abi.name), framework)

    def _put_in_object(self, step: Deploy, modules: Sequence[bytes]) -> str | None:
        """What went wrong, if anything."""
        address, owner = self._accounts.address(step.name), self._accounts.address(step.caller)
        if error := self._vm.transact(self._storage, step.clock, address, CREATE_OBJECT, [owner]).error:
            return error
        receipt = self._vm.publish(self._storage, step.clock, address, modules)
        return receipt.error or caps.broken_cap(receipt, modules)

    def call(self, step: Call) -> Outcome:
        refuse_value(step)
        if port := self._ports.get(step.to):
            called = port.interface.method(step.method) or port.interface.init
            assert called and called.name == step.method
            return port.send(self._storage, called, step.args, step.caller, step.clock)
        abi = self.contracts[step.to]
        method = abi.method(step.method)
        return self.send(abi, method, abi.arguments(method, step.args), step.caller, step.clock)

    def send(self, abi: MoveAbi, method: Method, args: Sequence[bytes], caller: str, clock: Clock) -> Outcome:
        """Calls a method with arguments that are already in BCS, sound or not."""
        function = FunctionId(self._accounts.address(abi.name), abi.module, abi.function(method)["name"])
        if refusal := caps.too_large("the call", args):
            return Outcome(fault=refusal)
        if method.view:
            receipt = self._vm.view(self._storage, clock, function, args)
        else:
            receipt = self._vm.transact(self._storage, clock, self._accounts.address(caller), function, args)
        return self._judged(abi, method, receipt, args)

    def _judged(self, abi: MoveAbi, method: Method, receipt: Receipt, payload: Sequence[bytes]) -> Outcome:
        package = self._accounts.address(abi.name)
        own = [
            (type_, data) for type_, data in receipt.events if from_hex(type_.partition("::")[0]) == package
        ]
        try:
            outcome = _outcome(abi, method, as_a_node_writes(abi, method, replace(receipt, events=own)))
        except Undecodable as error:
            return Outcome(fault=str(error))
        if broken := caps.broken_cap(receipt, payload, _event_sizes(abi, method, outcome)):
            receipt.undo(self._storage)
            return Outcome(fault=broken, cost=receipt.gas)
        return (
            replace(outcome, movements=self._tokens().movements(receipt)) if abi.interface.assets else outcome
        )

    def create_asset(self, step: CreateAsset) -> Outcome:
        self._add_whole_framework()
        return self._tokens().create(step)

    def transfer(self, step: Transfer) -> Outcome:
        return self._tokens().transfer(step)

    def read_balance(self, step: ReadBalance) -> Outcome:
        return self._tokens().balance(step)

    def _tokens(self) -> Tokens:
        def of_contracts(seed: str) -> dict[str, bytes]:
            seeded = ((name, abi.details.get(seed)) for name, abi in self.contracts.items())
            return {name: named_object(self._accounts.address(name), each) for name, each in seeded if each}

        return Tokens(
            self._vm, self._storage, self._accounts, of_contracts("tokenSeed"), of_contracts("custodySeed")
        )

    def storage(self, name: str, artifact: Artifact, predicted: Stored) -> Stored:
        return read_storage(self._storage, self._accounts.address(name), artifact, self._accounts)

    def address_id(self, name: str) -> bytes:
        return self._accounts.address(name)

    def snapshot(self) -> object:
        return dict(self._storage), dict(self.contracts), dict(self._ports)

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        self._storage, self.contracts, self._ports = map(dict, snapshot)


def _event_sizes(abi: MoveAbi, method: Method, outcome: Outcome) -> list[int]:
    """In BCS, as Aptos stores them. The VM gives them in JSON."""
    fields = {event.name: [field.type for field in event.fields] for event in abi.interface.events}
    sizes = [sum(map(len, map(abi.encode, fields[each.name], each.values))) for each in outcome.events]
    if method.result and not method.view and outcome.returns is not None:
        sizes.append(len(abi.encode(method.result, outcome.returns)))
    return sizes


def _outcome(abi: MoveAbi, method: Method, receipt: Receipt) -> Outcome:
    if receipt.error:
        abort = receipt.abort()
        failure = abi.failure(*abort) if abort else None
        return Outcome(failure=failure, fault=receipt.error if failure is None else None, cost=receipt.gas)
    if not method.view:
        return abi.outcome(method, receipt.events, receipt.gas)
    return Outcome(abi.decode(method.result, receipt.result) if method.result else None, cost=receipt.gas)
