"""Transports for generated clients: each hands a request to an embedded VM as it is, and reports as a node.

Requests and replies are dicts with the fields of the Python client's classes. No harness's codec is used.
"""

from unittest import mock

from solders.instruction import AccountMeta, Instruction
from solders.pubkey import Pubkey

from proofforge.compiler.clients.document import interface_document
from proofforge.harnesses.cosmwasm.app import binary
from proofforge.harnesses.evm.chain import bytecode
from proofforge.harnesses.evm.machine import Transaction
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.aptos.node_json import as_a_node_writes
from proofforge.harnesses.move.aptos.vm import FunctionId
from proofforge.harnesses.move.sui import executor as sui_executor
from proofforge.harnesses.move.sui.script import object_id
from proofforge.harnesses.move.transactions import Transaction as MoveTransaction
from proofforge.harnesses.near import vm as near_vm
from proofforge.harnesses.near.parameters import MAX_GAS
from proofforge.harnesses.protocol import MAIN, Outcome
from proofforge.harnesses.registry import find_executor, open_executor
from proofforge.harnesses.wire import bcs


class Rig:
    """`step` is the one under way. It gives the transport its signer and its clock."""

    peers = ()
    """Each one's address and interface document."""
    assets = ()
    """Each one's name and token."""

    def __init__(self, artifact, names=(MAIN,)):
        self.artifact = artifact
        self.executor = open_executor(find_executor(artifact.target))
        self.chain = self.executor.start(names)
        self.step = None

    def upload(self, step):
        """The part of a deployment that comes before the client's initialiser."""

    def add_peer(self, step):
        self.chain.deploy(step)
        self.peers += ((self.code_address(step.name), interface_document([step.artifact], None)),)

    def code_address(self, name):
        return self.address(name)

    def connection(self):
        """The arguments of the client's chain class, up to the transport."""
        return [self.address(MAIN)]


class Evm(Rig):
    def address(self, name):
        return f"0x{self.chain.book.address(name).hex()}"

    def transport(self, request):
        creates = request["mode"] == "init"
        data = (bytecode(self.artifact) if creates else b"") + request["data"]
        sender, to = self.chain.book.address(self.step.caller), bytes.fromhex(request["to"][2:])
        sent = Transaction(sender, to, data, request["value"], self.step.clock, creates)
        receipt = self.chain.machine.transact(sent)
        assert receipt.halt is None
        logs = [{"address": f"0x{x.address.hex()}", "topics": x.topics, "data": x.data} for x in receipt.logs]
        return {"output": receipt.output, "logs": logs, "reverted": receipt.reverted}


class Solana(Rig):
    def address(self, name):
        return str(self.chain.book.key(name))

    def upload(self, step):
        assert self.chain.upload(step) is None

    def code_address(self, name):
        return str(self.chain.book.programs[name])

    def connection(self):
        return [self.code_address(MAIN), self.address(self.step.caller)]

    def transport(self, request):
        signer = self.chain.signer(self.step.caller)
        for actor in self.chain.book.actors:
            self.chain.cluster.fund(actor)
        self.chain.cluster.set_clock(self.step.clock)

        def meta(address, signer_, writable):
            """Only the caller's signature is at hand."""
            key = Pubkey.from_string(address)
            return AccountMeta(key, signer_ and key == signer.pubkey(), writable)

        instructions = [
            Instruction(
                Pubkey.from_string(each["program"]),
                each["data"],
                [meta(a["address"], a["signer"], a["writable"]) for a in each["accounts"]],
            )
            for each in request["instructions"]
        ]
        receipt = self.chain.cluster.submit(instructions, signer, commit=not request["simulate"])
        error = None if receipt.error is None else str(receipt.error)
        return {"output": receipt.return_data[1], "logs": receipt.logs, "error": error}


class Near(Rig):
    def address(self, name):
        return self.chain.address_of(name)

    def upload(self, step):
        self.chain.upload(self.chain._names.place(MAIN, step.caller), self.artifact)

    def transport(self, request):
        self.chain._set_clock(self.step.clock)
        if request["mode"] == "view":
            done = self.chain.runtime.view(request["receiver"], request["method"], request["args"])
        else:
            call = near_vm.FunctionCall(request["method"], request["args"], request["deposit"], MAX_GAS)
            done = self.chain.runtime.transact(self.address(self.step.caller), request["receiver"], call)
        if not isinstance(done.result, bytes):
            return {"panic": f"Smart contract panicked: {done.result.message}"}
        logs = [
            {"account": receipt.receiver, "text": text}
            for receipt in done.receipts
            for execution in receipt.executions
            for text in execution.logs
            if receipt.failure is None
        ]
        return {"output": done.result, "logs": logs}


class CosmWasm(Rig):
    def address(self, name):
        return self.chain.address_of(name)

    def upload(self, step):
        code_id = self.chain.place_of(MAIN).code_id
        assert (
            self.chain.app.upload(self.chain.actor(step.caller), code_id, self.artifact.code).rejection
            is None
        )

    def transport(self, request):
        app, sender, clock = self.chain.app, self.chain.actor(self.step.caller), self.step.clock
        message, funds = {"msg": binary(request["message"])}, {"funds": request["funds"]}
        addressed = {"contract_addr": request["contract"], **message}
        if request["mode"] == "view":
            return self.reply_for(app.query({"wasm": {"smart": addressed}}, clock))
        if request["mode"] == "entry":
            return self.reply_for(app.transact(sender, {"wasm": {"execute": addressed | funds}}, clock))
        place = self.chain.place_of(MAIN)
        fields = {"code_id": place.code_id, "label": MAIN, **message, **funds}
        return self.reply_for(app.instantiate(sender, place, fields, clock))

    @staticmethod
    def reply_for(receipt):
        if receipt.rejection:
            return {"error": f"failed to execute message; message index: 0: {receipt.rejection.text}"}
        # The SDK numbers the message in each of its events.
        events = [{"type": e.type, "attributes": dict(e.attributes, msg_index="0")} for e in receipt.events]
        return {"output": receipt.data, "events": events}


class Aptos(Rig):
    def address(self, name):
        return f"0x{self.chain._accounts.address(name).hex()}"

    def upload(self, step):
        assert self.chain.publish(step).fault is None

    def transport(self, request):
        vm, storage, clock = self.executor.vm, self.chain._storage, self.step.clock
        function = FunctionId(bytes.fromhex(request["package"][2:]), request["module"], request["function"])
        if request["mode"] == "view":
            receipt = vm.view(storage, clock, function, request["arguments"])
        else:
            sender = self.chain._accounts.address(self.step.caller)
            receipt = vm.transact(storage, clock, sender, function, request["arguments"])
        if receipt.error:
            return _aborted(request["package"], *receipt.abort())
        abi = self.chain.contracts[MAIN]
        receipt = as_a_node_writes(abi, _method_behind(abi, request["function"]), receipt)
        events = [{"type": type_, "payload": payload} for type_, payload in receipt.events]
        return {"output": receipt.result, "events": events}


class Sui(Rig):
    """The test VM cannot step. A run is first rehearsed to collect its requests, which go in at once."""

    PACKAGE = "0x5e11"

    def __init__(self, artifact, names=(MAIN,)):
        super().__init__(artifact, names)
        self.abi = MoveAbi(artifact, Accounts(object_id, names))
        self.rehearsed = []
        self.results = None

    def address(self, name):
        return f"0x{self.abi.accounts.address(name).hex()}"

    def connection(self):
        return [self.PACKAGE, self.address(MAIN)]

    def run_rehearsed(self, deployer, predictions):
        """Predictions only save rounds: the VM computes or checks every byte."""
        with mock.patch.object(sui_executor, "_outcome", lambda _abi, _transaction, raw: Outcome(raw)):
            seen = self.executor._play(self.artifact, self.abi, deployer, self.rehearsed, predictions)
        self.results = iter(zip(self.rehearsed, (each.returns for each in seen), strict=True))

    def transport(self, request):
        interface = self.artifact.interface
        method = _method_behind(self.abi, request["function"])
        values = [each for each in request["arguments"] if isinstance(each, bytes)]
        sent = MoveTransaction(method, values, self.step.caller, self.step.clock.time)
        if self.results is None:
            self.rehearsed.append(sent)
            return {"error": "only a rehearsal"}
        rehearsed, raw = next(self.results)
        assert sent == rehearsed
        if not isinstance(raw, bytes):
            return _aborted("0x2" if raw.module == "ecdsa_k1" else self.PACKAGE, raw.module, raw.code)
        reader = bcs.Reader(raw)
        output, *events = (reader.blob() for _ in range(reader.length()))
        details = self.artifact.details
        structs = [
            *(details["events"][e.name]["name"] for e in interface.events),
            f"{details['resultEvent']}<T>",
        ]
        prefix = f"{self.PACKAGE}::{details['module']}::"
        return {
            "output": output,
            "events": [{"type": prefix + structs[e[-1]], "payload": e[:-1]} for e in events],
        }


def _method_behind(abi, function):
    methods = (abi.interface.init, *abi.interface.entrypoints)
    return next(each for each in methods if each and abi.function(each)["name"] == function)


def _aborted(package, module, code):
    return {"error": {"package": package, "module": module, "code": code}}


RIGS = {rig.__name__.lower(): rig for rig in (Evm, Solana, Near, CosmWasm, Aptos, Sui)}
