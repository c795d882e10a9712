"""The Aptos executor: compiles the package, publishes it to an object and sends it transactions."""

from collections.abc import Sequence

from proofforge.compiler.artifact import Artifact
from proofforge.compiler.interface import Method
from proofforge.harnesses.move import bcs
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.aptos.compiler import MoveCompiler
from proofforge.harnesses.move.aptos.ffi import library_path
from proofforge.harnesses.move.aptos.vm import FRAMEWORK_ADDRESS, FunctionId, MoveVm, Receipt
from proofforge.harnesses.move.packages import PackageRefused, refuse_value, sources_of, tool_folder
from proofforge.harnesses.move.transactions import MoveExecutor, Transaction
from proofforge.harnesses.protocol import MAIN, Call, Chain, Clock, Deploy, Outcome, Unavailable

MAX_TRANSACTION_BYTES = 64 * 1024

_CREATE_OBJECT = FunctionId(FRAMEWORK_ADDRESS, "object", "create_owned")


class AptosExecutor(MoveExecutor):
    def __init__(self) -> None:
        folder = tool_folder("aptos-vm")
        try:
            self.vm = MoveVm(library_path(folder, "movevm"))
        except OSError as error:
            raise Unavailable(f"the Aptos-derived VM does not load on this system: {error}") from None
        self.compiler = MoveCompiler(library_path(folder, "compiler"))
        self.genesis = self.vm.genesis(self.compiler.framework())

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
        self._vm = executor.vm
        self._compiler = executor.compiler
        self._storage = dict(executor.genesis)
        self._accounts = Accounts(known=contracts)
        self.contracts: dict[str, MoveAbi] = {}

    def deploy(self, step: Deploy) -> Outcome:
        before = self.snapshot()
        outcome = self.publish(step)
        if not outcome.fault and (init := step.artifact.interface.init):
            abi = self.contracts[step.name]
            outcome = self.send(abi, init, abi.arguments(init, step.args), step.caller, step.clock)
        if outcome.fault or outcome.failure is not None:
            self.restore(before)
        return outcome

    def publish(self, step: Deploy) -> Outcome:
        """The first half of a deployment, which leaves the contract waiting for its initialiser."""
        abi = MoveAbi(step.artifact, self._accounts, step.name)
        address = self._accounts.address(step.name)
        try:
            modules = self._compiler.compile(sources_of(step.artifact), abi.module, address)
            _check_size("its bytecode", modules)
        except PackageRefused as refusal:
            return Outcome(fault=f"the package cannot be published: {refusal}")
        owner = self._accounts.address(step.caller)
        created = self._vm.transact(self._storage, step.clock, address, _CREATE_OBJECT, [owner])
        if error := created.error or self._vm.publish(self._storage, step.clock, address, modules).error:
            return Outcome(fault=f"the package cannot be published: {error}")
        self.contracts[step.name] = abi
        return Outcome()

    def call(self, step: Call) -> Outcome:
        refuse_value(step)
        abi = self.contracts[step.to]
        method = abi.method(step.method)
        return self.send(abi, method, abi.arguments(method, step.args), step.caller, step.clock)

    def send(self, abi: MoveAbi, method: Method, args: Sequence[bytes], caller: str, clock: Clock) -> Outcome:
        """Calls a method with arguments that are already in BCS, sound or not."""
        function = FunctionId(self._accounts.address(abi.name), abi.module, abi.function(method)["name"])
        try:
            _check_size("the call", args)
            if method.view:
                receipt = self._vm.view(self._storage, clock, function, args)
            else:
                receipt = self._vm.transact(
                    self._storage, clock, self._accounts.address(caller), function, args
                )
            return _outcome(abi, method, receipt)
        except (PackageRefused, bcs.Undecodable) as error:
            return Outcome(fault=str(error))

    def snapshot(self) -> object:
        return dict(self._storage), dict(self.contracts)

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        self._storage, self.contracts = map(dict, snapshot)


def _check_size(what: str, parts: Sequence[bytes]) -> None:
    """Aptos has this limit, and the VM that we run does not."""
    if (size := sum(map(len, parts))) > MAX_TRANSACTION_BYTES:
        raise PackageRefused(
            f"{what} takes {size:,} bytes, and a transaction holds {MAX_TRANSACTION_BYTES:,}"
        )


def _outcome(abi: MoveAbi, method: Method, receipt: Receipt) -> Outcome:
    if receipt.error:
        abort = receipt.abort()
        failure = abi.failure(*abort) if abort else None
        return Outcome(failure=failure, fault=receipt.error if failure is None else None, cost=receipt.gas)
    if not method.view:
        return abi.outcome(method, receipt.events, receipt.gas)
    return Outcome(abi.decode(method.result, receipt.result) if method.result else None, cost=receipt.gas)
