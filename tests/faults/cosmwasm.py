"""Mistakes in the CosmWasm bridge, on top of those in the Wasm core."""

from tests.faults import wasm_core
from tests.faults.seeding import Fault

FAULTS = [
    *wasm_core.FAULTS,
    Fault(
        "a caller carries on after its callee has failed",
        file="wasm/assembler/linker.py",
        old="pending += callers.get(name, ())",
        new="pass",
        likely="failure_order",
    ),
    Fault(
        "addresses are not validated",
        file="wasm/runtime/cosmwasm.wat",
        old="(if (i32.load (local.get $text))",
        new="(if (i32.const 0)",
        likely="boundary",
    ),
    Fault(
        "funds are kept by an entry that is not payable",
        file="wasm/runtime/cosmwasm.wat",
        old='(if (call $cosmwasm.has_funds) (then (@fail "NotPayable")))',
        new="(nop)",
        likely="boundary",
    ),
    Fault(
        "each payment overwrites the one before",
        file="wasm/runtime/cosmwasm.wat",
        old="(i32.add (@address $payments) (global.get $payments.size))",
        new="(@address $payments)",
        likely="payments",
    ),
    Fault(
        "a payment is stranded in another ProofForge contract",
        file="wasm/runtime/cosmwasm.wat",
        old="(global.set $payments.refused (i32.const 1))",
        new="(nop)",
        likely="paying_contracts",
    ),
    Fault(
        "SHA-3's padding in place of Keccak's",
        file="wasm/runtime/hashes.wat",
        old="(i32.store8 (local.get $last) (i32.const 1))",
        new="(i32.store8 (local.get $last) (i32.const 6))",
        likely="hashes",
    ),
    Fault(
        "SHA-256 leaves no room for the length",
        file="wasm/runtime/hashes.wat",
        old="(i32.add (local.get $size) (i32.const 72))",
        new="(i32.add (local.get $size) (i32.const 64))",
        likely="hashes",
    ),
    Fault(
        "a recovered key is hashed with the byte for its form",
        file="wasm/runtime/cosmwasm.wat",
        old="(i32.add (i32.load (local.get $key)) (i32.const 1))",
        new="(i32.load (local.get $key))",
        likely="signatures",
    ),
    Fault(
        "a view can be executed",
        file="wasm/chains/cosmwasm.py",
        old="if function.role is role",
        new="if function.role in (role, FunctionKind.VIEW)",
        likely="boundary",
    ),
    Fault(
        "a lost event",
        file="wasm/chains/cosmwasm.py",
        old="return write(messages.event(name, written))",
        new="return []",
        likely="vault",
    ),
    Fault(
        "coins that were never attached count as paid",
        file="wasm/runtime/cosmwasm_assets.wat",
        old='(call $assets.is_cw20 (local.get $token))) (then (@fail "InsufficientFunds")))',
        new="(call $assets.is_cw20 (local.get $token))) (then (return)))",
        likely="holding",
    ),
    Fault(
        "the body runs before a CW20 has been pulled",
        file="wasm/chains/cosmwasm_assets.py",
        old="[wait], [self._finish(entry)])",
        new='[("global.set", "$payments.size", w.i32(0)), self._finish(entry)], [self._finish(entry)])',
        likely="cw20_payments",
    ),
    Fault(
        "what a migration writes is not saved",
        file="wasm/chains/cosmwasm.py",
        old="*self.save_records(function),",
        new="*self.save_records(function) * (function.role is not FunctionKind.MIGRATE),",
        likely="governed_vault",
    ),
]
