"""Hand-written NEAR modules for testing the VMs, with no compiler in between."""

import re

import wasmtime

from proofforge.harnesses.near.host.imports import NEAR_IMPORTS
from proofforge.harnesses.near.parameters import MAX_GAS
from proofforge.harnesses.near.vm import Context, FunctionCall

_TYPES = {0x7F: "i32", 0x7E: "i64"}
SCRATCH = 20_000


def declare(name):
    signature = NEAR_IMPORTS[name]
    params, results = (" ".join(_TYPES[t] for t in types) for types in (signature.params, signature.results))
    return f'(import "env" "{name}" (func ${name} (param {params}) (result {results})))'


def module(extra="", **methods):
    """Each method is WAT in which `#5` is an i64 constant, and `'text'` a length and a pointer.

    `@5` points to an amount. Host functions are imported as they are called.
    """
    data = bytearray()

    def place(content):
        data.extend(content)
        return f"#{len(data) - len(content)}"

    text = extra + "".join(f'(func (export "{name}") {body})' for name, body in methods.items())
    text = re.sub(r"'([^']*)'", lambda m: f"#{len(m[1].encode())} {place(m[1].encode())}", text)
    text = re.sub(r"@(\d+)", lambda m: place(int(m[1]).to_bytes(16, "little")), text)
    text = re.sub(r"#(-?\d+)", r"(i64.const \1)", text)
    imports = "".join(map(declare, sorted(set(re.findall(r"\$(\w+)", text)) & NEAR_IMPORTS.keys())))
    escaped = "".join(f"\\{byte:02x}" for byte in data)
    return bytes(wasmtime.wat2wasm(f'(module {imports} (memory 1) (data (i32.const 0) "{escaped}") {text})'))


def returning(number):
    """WAT that returns an i64 as eight bytes."""
    return f"(i64.store (i32.const {SCRATCH}) {number}) (call $value_return #8 #{SCRATCH})"


def run(machine, code, *, storage=None, gas=MAX_GAS, deposit=0, **context):
    context = Context("app.near", "signer.near", "caller.near", 7, 9 * 10**9, 1000, 500, **context)
    return machine.run(code, FunctionCall("main", b"the input", deposit, gas), context, storage or {})
