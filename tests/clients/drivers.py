"""Makes calls through a generated client, in either language, with values in that language's own terms."""

import dataclasses
import importlib
import json
import subprocess
import sys
from pathlib import Path

from proofforge.cli import dispatch
from proofforge.compiler.contract import types as t
from proofforge.harnesses.protocol import MAIN
from proofforge.harnesses.tools.jsonlines import JsonLinesProcess
from tests.clients.cases import case_named

PROGRAMS = Path(__file__).parent / "programs"
UNNAMED = "a ChainError"


def import_package(folder, name):
    sys.path.insert(0, str(folder))
    try:
        return importlib.import_module(name)
    finally:
        sys.path.remove(str(folder))


def python_chain(package, rig):
    """The client's chain object for the rig's current step."""
    runtime, name = package.runtime, type(rig).__name__
    family = "Move" if name in ("Aptos", "Sui") else name
    nested = {"Evm": "EvmLog", "Near": "NearLog", "CosmWasm": "CosmWasmEvent", "Move": "MoveEvent"}

    def transport(request):
        reply = rig.transport(dataclasses.asdict(request))
        for key in reply.keys() & {"logs", "events"} if family in nested else ():
            reply[key] = [getattr(runtime, nested[family])(**each) for each in reply[key]]
        if isinstance(reply.get("error"), dict):
            reply["error"] = runtime.MoveAbort(**reply["error"])
        return getattr(runtime, f"{family}Reply")(**reply)

    chain = getattr(runtime, name)(*rig.connection(), transport)
    for peer in rig.peers:
        chain.add_peer(*peer)
    for asset in rig.assets:
        chain.add_asset(*asset)
    return chain


class PythonDriver:
    """`renamed` gives the identifiers of the methods and classes that could not keep their names."""

    def __init__(self, folder, package, contract, renamed):
        self.package = import_package(folder, package)
        self.renamed = renamed
        self.client = self._find(self.package, contract)

    def _find(self, owner, name):
        return getattr(owner, self.renamed.get(name, name))

    def value(self, type_, value, rig):
        match type_:
            case t.AddressType():
                return value and rig.address(value)
            case t.EnumType():
                return list(self._find(self.package, type_.name))[value]
            case t.OptionalType():
                return self.value(type_.inner, value[0], rig) if value else None
            case t.ArrayType() | t.BoundedListType():
                return tuple(self.value(type_.element, item, rig) for item in value)
            case t.StructType():
                return self.event(type_, value, rig)
        return value

    def event(self, signature, values, rig):
        fields = (self.value(f.type, item, rig) for f, item in zip(signature.fields, values, strict=True))
        return self._find(self.package, signature.name)(*fields)

    def send(self, rig, method, args, value):
        runtime = self.package.runtime
        try:
            outcome = self._find(self.client(python_chain(self.package, rig)), method)(*args).send(value)
        except runtime.Failure as failure:
            assert type(failure) is self.package.failures.BY_NAME.get(failure.name, runtime.Failure)
            return {"failure": failure.name}
        except runtime.BadArgument as error:
            return {"refused": str(error)}
        except runtime.ChainError:
            return {"failure": UNNAMED}
        return {"result": outcome.result, "events": list(outcome.events)}


def start_node(*arguments):
    return JsonLinesProcess("node", ["node", *arguments], time_limit=120)


class TypeScriptDriver:
    def __init__(self, node, folder, package, contract, renamed):
        self.node = node
        self.renamed = renamed
        self.address = {"folder": str(folder / package), "client": renamed.get(contract, contract)}

    def value(self, type_, value, rig):
        match type_:
            case t.AddressType():
                return value and rig.address(value)
            case t.IntType(bits) | t.SignedType(bits) if bits > 32:
                return {"$bigint": str(value)}
            case t.EnumType():
                return type_.members[value]
            case t.OptionalType():
                return self.value(type_.inner, value[0], rig) if value else None
            case t.ArrayType() | t.BoundedListType():
                return [self.value(type_.element, item, rig) for item in value]
            case t.StructType():
                return self.event(type_, value, rig)["fields"]
        return tagged(value)

    def event(self, signature, values, rig):
        fields = zip(signature.fields, values, strict=True)
        return {
            "name": signature.name,
            "fields": {f.name: self.value(f.type, item, rig) for f, item in fields},
        }

    def send(self, rig, method, args, value):
        chain = type(rig).__name__
        call = {"method": self.renamed.get(method, method), "args": args, "value": {"$bigint": str(value)}}
        where = {"chain": chain, "connection": rig.connection(), "peers": rig.peers, "assets": rig.assets}
        message = self.node.request(self.address | where | call)
        while "request" in message:
            reply = rig.transport(_as_in_python(chain, untagged(message["request"])))
            message = self.node.request({"reply": tagged(_as_in_typescript(chain, reply))})
        assert "crash" not in message, message["crash"]
        return message


def driver_for(language, name, request):
    case = case_named(name)
    package = request.getfixturevalue(f"{language}_clients")[name]
    where = (package.parent, package.name, case.modules[MAIN].name)
    if language == "python":
        return PythonDriver(*where, {"__init__": "initialize"} | case.python_names)
    node = request.getfixturevalue("node_driver")
    return TypeScriptDriver(node, *where, {"__init__": "initialize"} | case.typescript_names)


def compile_typescript(request, folder):
    """Every client in the folder, strictly."""
    tsc = request.getfixturevalue("node_project") / "node_modules" / ".bin" / "tsc"
    options = {"strict": True, "target": "es2022", "module": "nodenext", "types": [], "skipLibCheck": True}
    (folder / "package.json").write_text('{"type": "module"}')
    (folder / "tsconfig.json").write_text(json.dumps({"compilerOptions": options}))
    subprocess.run([tsc], cwd=folder, check=True, timeout=300)


def driver_of_source(source, contract, chain, request, folder):
    """Generates the client in the language that is the fixture's parameter."""
    (path := folder / "contract.py").write_text(source)
    assert dispatch(["generate", str(path), f"-t{chain}", "--lang", request.param, "-o", str(folder)]) == 0
    package = f"{contract.lower()}_client"
    where = (folder, package, contract, {"__init__": "initialize"})
    if request.param == "python":
        return PythonDriver(*where)
    compile_typescript(request, folder)
    return TypeScriptDriver(request.getfixturevalue("node_driver"), *where)


def _as_in_python(chain, request):
    if chain == "Evm":
        return request | {"data": bytes.fromhex(request["data"].removeprefix("0x"))}
    if chain == "CosmWasm":
        return request | {"message": json.dumps(request["message"]).encode()}
    return request


def _as_in_typescript(chain, reply):
    if chain == "Evm":
        return json.loads(json.dumps(reply, default=lambda data: f"0x{data.hex()}"))
    for event in reply.get("events", ()) if chain == "CosmWasm" else ():
        event["attributes"] = [{"key": key, "value": value} for key, value in event["attributes"].items()]
    if isinstance(error := reply.get("error"), dict) and error["code"] is not None:
        error["code"] = {"$bigint": str(error["code"])}
    return {key: value for key, value in reply.items() if value is not None}


def tagged(value):
    """As programs/wire.mjs reads it."""
    return json.loads(json.dumps(value, default=lambda data: {"$bytes": data.hex()}))


def untagged(value):
    def revive(written):
        if "$bytes" in written:
            return bytes.fromhex(written["$bytes"])
        return int(written["$bigint"]) if "$bigint" in written else written

    return json.loads(json.dumps(value), object_hook=revive)
