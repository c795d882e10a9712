"""A mock of the `aptos` CLI: a localnet over the embedded VM that checks signatures, and a compiler."""

import argparse
import hashlib
import json
import zlib
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey

from proofforge.harnesses.move.aptos import stand_in
from proofforge.harnesses.move.aptos.compiler import MoveCompiler
from proofforge.harnesses.move.aptos.executor import AptosExecutor
from proofforge.harnesses.move.aptos.ffi import library_path
from proofforge.harnesses.move.aptos.vm import CREATE_OBJECT, FRAMEWORK_ADDRESS, FunctionId, Space, has_module
from proofforge.harnesses.move.packages import read_package, tool_folder
from proofforge.harnesses.move.source.parser import parse_modules, parse_type
from proofforge.harnesses.move.source.types import OPTION
from proofforge.harnesses.protocol import Clock
from proofforge.harnesses.wire import bcs
from tests.nodes.mocks.serving import listen, run_until_killed

CHAIN_ID = 4
ENTRY_FUNCTION, ED25519, OBJECT_FROM_SEED = 2, 0, 0xFE
FEE_STATEMENT = {"type": "0x1::transaction_fee::FeeStatement", "data": {"total_charge_gas_units": "3"}}


def sha3(data):
    return hashlib.sha3_256(data).digest()


def address_of(text):
    return bytes.fromhex(text.removeprefix("0x").zfill(64))


def read_call(reader):
    function = FunctionId(reader.take(32), reader.text(), reader.text())
    for _ in range(reader.length()):
        # The only type argument that comes is a struct's, without arguments of its own.
        reader.take(33), reader.text(), reader.text(), reader.take(1)
    return function, [reader.blob() for _ in range(reader.length())]


def error(status, message):
    return status, {"message": message, "error_code": "invalid_input", "vm_error_code": None}


class Package:
    """Turns the VM's JSON into a node's by the types in the source, since a node never sees our artifact."""

    def __init__(self, sources):
        parsed = (parse_modules(text, path, {"std": "0x1"}) for path, text in sources.items())
        self.modules = {module.name: module for modules in parsed for module in modules}

    def event(self, kind, written):
        return self.value(parse_type(kind, {}), written)

    def result(self, function, written):
        [type_] = self.modules[function.module].functions[function.name].results
        return self.value(type_, written)

    def value(self, type_, written):
        if type_.name == OPTION:
            return {"vec": [] if written is None else [self.value(type_.args[0], written)]}
        if isinstance(written, list):
            return [self.value(type_.args[0], item) for item in written]
        if isinstance(written, dict):
            _, module, name = type_.name.split("::")
            struct = self.modules[module].structs[name]
            given = dict(zip(struct.type_params, type_.args, strict=True))
            return {
                field: self.value(struct.fields[field].given(given), item) for field, item in written.items()
            }
        return written


class Localnet:
    def __init__(self):
        self.embedded = AptosExecutor()
        self.embedded.close()
        self.vm, self.storage = self.embedded.vm, dict(self.embedded.genesis)
        self.sequence_numbers = {}
        self.balances = {}
        self.packages = {}
        self.transactions = {}
        self.seen = set()
        self.seconds = 1_700_000_000

    def faucet(self, method, path, _headers, _body):
        if method == "GET":
            return 200, b"tap:ok"
        query = parse_qs(urlsplit(path).query)
        account = address_of(query["address"][0])
        self.balances[account] = self.balances.get(account, 0) + int(query["amount"][0])
        return 200, [self.record(path.encode(), {"success": True})]

    def api(self, _method, path, headers, body):
        match urlsplit(path).path.strip("/").split("/"), headers.get("Content-Type"):
            case ["v1"], _:
                return 200, {
                    "chain_id": CHAIN_ID,
                    "git_hash": "mock",
                    "ledger_timestamp": f"{self.seconds}000000",
                }
            case ["v1", "pass_seconds", count], _:  # for tests
                self.seconds += int(count)
                return 200, {}
            case ["v1", "estimate_gas_price"], _:
                return 200, {"gas_estimate": 100}
            case ["v1", "accounts", account, "transactions"], _:
                wanted = address_of(account).hex(), parse_qs(urlsplit(path).query)["start"][0]
                listed = self.transactions.values()
                return 200, [t for t in listed if (t.get("sender"), t.get("sequence_number")) == wanted]
            case ["v1", "accounts", account, "modules"], _:
                prefix = address_of(account) + bytes([Space.CODE])
                stored = (code for key, code in self.storage.items() if key.startswith(prefix))
                return 200, [{"bytecode": f"0x{code.hex()}"} for code in stored]
            case ["v1", "transactions", "simulate"], "application/x.aptos.signed_transaction+bcs":
                return self.submit(body, simulated=True)
            case ["v1", "transactions", "by_hash", name], _ if name not in self.transactions:
                return error(404, "transaction not found")
            case ["v1", "accounts", account], _:
                return 200, {"sequence_number": str(self.sequence_numbers.get(address_of(account), 0))}
            case ["v1", "transactions"], "application/x.aptos.signed_transaction+bcs":
                return self.submit(body)
            case ["v1", "transactions", "by_hash", name], _ if name not in self.seen:
                self.seen.add(name)
                return 200, {"type": "pending_transaction"}
            case ["v1", "transactions", "by_hash", name], _:
                return 200, self.transactions[name]
            case ["v1", "view"], "application/x.aptos.view_function+bcs":
                return self.view(*read_call(bcs.Reader(body)))
        return error(404, "not found")

    def submit(self, body, simulated=False):
        reader = bcs.Reader(body)
        sender, number = reader.take(32), reader.integer()
        assert reader.length() == ENTRY_FUNCTION
        function, args = read_call(reader)
        most_gas, price, expiry, chain_id = (reader.integer(bits) for bits in (64, 64, 64, 8))
        assert reader.length() == ED25519
        key, signature = reader.blob(), reader.blob()
        signed = body[: -(3 + len(key) + len(signature))]
        try:
            if not simulated:
                VerifyKey(key).verify(sha3(b"APTOS::RawTransaction") + signed, signature)
        except BadSignatureError:
            return error(400, "Invalid transaction: Type: Validation Code: INVALID_SIGNATURE")
        for code, wrong in {
            "INVALID_AUTH_KEY": sha3(key + bytes([ED25519])) != sender,
            "TRANSACTION_EXPIRED": expiry <= self.seconds,
            "BAD_CHAIN_ID": chain_id != CHAIN_ID,
            "SEQUENCE_NUMBER_TOO_OLD": number != self.sequence_numbers.get(sender, 0),
            "INSUFFICIENT_BALANCE_FOR_TRANSACTION_FEE": not 0
            < most_gas * price
            <= self.balances.get(sender, 0),
        }.items():
            if wrong:
                return error(400, f"Invalid transaction: Type: Validation Code: {code}")
        before = dict(self.storage)
        if function == FunctionId(FRAMEWORK_ADDRESS, "object_code_deployment", "publish"):
            receipt = self.publish(sender, number, *map(bcs.Reader, args))
        elif function == FunctionId(FRAMEWORK_ADDRESS, "object_code_deployment", "upgrade"):
            receipt = self.upgrade(sender, *args)
            function = FunctionId(args[2], "", "init_module")
        else:
            receipt = self.vm.transact(self.storage, Clock(), sender, function, args)
        events = [{"type": kind, "data": self.event(kind, data)} for kind, data in receipt.events]
        result = {
            "success": not receipt.error,
            "gas_used": str(receipt.gas),
            "events": [*events, FEE_STATEMENT],
        }
        result |= {"vm_status": explain(function, receipt), "gas_unit_price": str(price)}
        if simulated:
            self.storage = before
            return 200, [result]
        self.sequence_numbers[sender] = number + 1
        result |= {"sender": sender.hex(), "sequence_number": str(number)}
        return 202, {"hash": self.record(sha3(b"APTOS::Transaction") + b"\0" + body, result)}

    def publish(self, sender, number, metadata, code):
        seed = bcs.blob(b"aptos_framework::object_code_deployment") + bcs.integer(number + 1)
        address = sha3(sender + seed + bytes([OBJECT_FROM_SEED]))
        sources = json.loads(zlib.decompress(metadata.blob()))
        self.packages[address] = Package(sources)
        if framework_for(sources) and not has_module(self.storage, FRAMEWORK_ADDRESS, "fungible_asset"):
            self.storage |= self.embedded.whole_genesis
            self.embedded.close()
        self.vm.transact(self.storage, Clock(), address, CREATE_OBJECT, [sender])
        return self.vm.publish(self.storage, Clock(), address, [code.blob() for _ in range(code.length())])

    def upgrade(self, sender, metadata, code, address):
        code = bcs.Reader(code)
        receipt = self.vm.upgrade(
            self.storage, Clock(), sender, address, [code.blob() for _ in range(code.length())]
        )
        if not receipt.error:
            self.packages[address] = Package(json.loads(zlib.decompress(bcs.Reader(metadata).blob())))
        return receipt

    def event(self, kind, data):
        package = self.packages.get(address_of(kind.partition("::")[0]))
        return package.event(kind, data) if package else data

    def view(self, function, args):
        if function == FunctionId(FRAMEWORK_ADDRESS, "coin", "balance"):
            return 200, [str(self.balances.get(args[0], 0))]
        receipt = self.vm.view(self.storage, Clock(), function, args)
        if not receipt.error:
            return 200, [self.packages[function.address].result(function, receipt.result)]
        if not (abort := receipt.abort()):
            return error(400, receipt.error)
        module, code = abort
        how = "ARITHMETIC_ERROR, sub_status: None" if code is None else f"ABORTED, sub_status: Some({code})"
        where = f'Module(ModuleId {{ address: {function.address.hex()}, name: Identifier("{module}") }})'
        return error(400, f"Failed to execute function: VMError {{ major_status: {how}, location: {where} }}")

    def record(self, content, result):
        name = f"0x{sha3(content).hex()}"
        self.transactions[name] = {"type": "user_transaction", "hash": name, **result}
        return name


def framework_for(sources):
    return stand_in.whole() if any("fungible_asset" in text for text in sources.values()) else None


def explain(function, receipt):
    if not (abort := receipt.abort()):
        return receipt.error or "Executed successfully"
    if abort[0] == "code":
        return f"Move abort in 0x1::object_code_deployment: ENOT_CODE_OBJECT_OWNER({abort[1]:#x}): "
    module, code = f"0x{function.address.hex()}::{abort[0]}", abort[1]
    if code is None:
        return f"Execution failed in {module}::{function.name} at code offset 7"
    return f"Move abort in {module}: {code:#x}"


def run_localnet(given):
    localnet = Localnet()
    api = json.loads(Path(given.test_config_override).read_text())["api"]["address"]
    listen(int(api.rpartition(":")[2]), localnet.api)
    listen(int(given.faucet_port), localnet.faucet)
    run_until_killed()


def build_publish_payload(given):
    name, _, address = given.named_addresses.partition("=")
    files = read_package(Path.cwd())
    assert f'{name} = "_"' in files.pop("Move.toml")
    compiler = MoveCompiler(library_path(tool_folder("aptos-vm"), "compiler"))
    modules = [
        f"0x{module.hex()}"
        for module in compiler.compile(files, name, address_of(address), framework_for(files))
    ]
    compiler.close()
    metadata = zlib.compress(json.dumps(files).encode())
    args = [{"type": "hex", "value": f"0x{metadata.hex()}"}, {"type": "hex", "value": modules}]
    payload = {"function_id": "0x1::code::publish_package_txn", "type_args": [], "args": args}
    Path(given.json_output_file).write_text(json.dumps(payload))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("command", nargs=2)
    for flag in ("force-restart", "assume-yes", "no-txn-stream", "skip-fetch-latest-git-deps"):
        parser.add_argument(f"--{flag}", action="store_true")
    for option in (
        *("test-dir", "bind-to", "test-config-override", "faucet-port", "ready-server-listen-port"),
        *("named-addresses", "json-output-file", "included-artifacts"),
    ):
        parser.add_argument(f"--{option}")
    given = parser.parse_args()
    commands = {"node run-localnet": run_localnet, "move build-publish-payload": build_publish_payload}
    commands[" ".join(given.command)](given)
