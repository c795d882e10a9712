"""Transports for generated clients: each hands a request to an embedded VM as it is, and reports as a node.

Requests and replies are dicts with the fields of the Python client's classes. No harness's codec is used.
"""

import pytest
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
from proofforge.harnesses.move.sui.chain import LiveChain, LiveStage
from proofforge.harnesses.move.sui.observations import parts_of
from proofforge.harnesses.move.sui.script import WALLET_MODULE
from proofforge.harnesses.move.sui.stage import Stage, object_id
from proofforge.harnesses.move.sui.versions import as_published
from proofforge.harnesses.move.transactions import Transaction as MoveTransaction
from proofforge.harnesses.near import vm as near_vm
from proofforge.harnesses.near.parameters import MAX_GAS
from proofforge.harnesses.protocol import MAIN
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
        panics = {
            receipt.receiver: f"Smart contract panicked: {receipt.failure.message}"
            for receipt in reversed(done.receipts)
            if isinstance(receipt.failure, near_vm.Panic)
        }
        return {"output": done.result, "logs": logs, "panics": panics}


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
    """`tokens` are created before the deployment, and `upgrades` are those that the test will make."""

    tokens = upgrades = ()

    def __init__(self, artifact, names=(MAIN,)):
        super().__init__(artifact, names)
        self.accounts = Accounts(object_id, names)
        self.versions = {"0x5e11": artifact}

    def address(self, name):
        is_token = name in (token.name for token in self.tokens)
        return f"0xc0::{name}::{name.upper()}" if is_token else f"0x{self.accounts.address(name).hex()}"

    def connection(self):
        first, *later = self.versions
        return [[first, *later] if later else first, self.address(MAIN)]

    def upload(self, step):
        if not isinstance(self.chain, LiveChain):
            pytest.skip("the test VM cannot be paused here")
        stage = Stage([*self.tokens, step, *self.upgrades], self.accounts)
        self.live = LiveStage(stage, self.executor.toolchain)
        self.live.running[MAIN] = step.artifact
        for token in self.tokens:
            self.live.step(token)

    def upgrade(self, step):
        assert self.live.step(step).failure is None
        self.versions[f"0x5e1{len(self.versions) + 1}"] = step.artifact

    def transport(self, request):
        package, stage = request["package"], self.live.stage
        artifact, coins = self.versions[package], stage.packages[MAIN].coins
        method = _method_behind(MoveAbi(artifact, self.accounts), request["function"])
        types = {
            asset: self.type_of(artifact.details["issuedCoin"]) if token == MAIN else self.address(token)
            for asset, token in coins.items()
        }
        bound = [types[asset] for asset, token in coins.items() if token != MAIN and not method.view]
        assert list(request.get("type_arguments", request.get("typeArguments", ()))) == bound
        given = [each for each in request["arguments"] if isinstance(each, bytes) or "amount" in each]
        paid = [each["type"] for each in given if not isinstance(each, bytes)]
        assert paid == [types[each.asset] for each in method.paid]
        values = [each if isinstance(each, bytes) else bcs.integer(each["amount"], 128) for each in given]
        sent = MoveTransaction(method, values, self.step.caller, self.step.clock.time)
        raw = self.live.send(stage.raw(MAIN, artifact, sent))
        if not isinstance(raw, bytes):
            if raw.module == WALLET_MODULE:
                return {"error": "InsufficientCoinBalance in command 0"}
            return _aborted(
                "0x2" if raw.module == "ecdsa_k1" else package, as_published(raw.module), raw.code
            )
        output, _, events = parts_of(stage, raw)
        result = artifact.details["resultEvent"]
        typed = [(self.type_of(struct or result) + "<T>" * (not struct), data) for struct, data in events]
        return {"output": output, "events": [{"type": type_, "payload": data} for type_, data in typed]}

    def type_of(self, struct):
        """It has the id of the version that first declared it."""
        first = next(id_ for id_, each in self.versions.items() if f"struct {struct}" in each.code.decode())
        return f"{first}::{self.artifact.details['module']}::{struct}"


def _method_behind(abi, function):
    methods = (abi.interface.init, *abi.interface.entrypoints)
    return next(each for each in methods if each and abi.function(each)["name"] == function)


def _aborted(package, module, code):
    return {"error": {"package": package, "module": module, "code": code}}


RIGS = {rig.__name__.lower(): rig for rig in (Evm, Solana, Near, CosmWasm, Aptos, Sui)}
