"""Mistakes in the NEAR bridge, on top of those in the Wasm core."""

from tests.faults import wasm_core
from tests.faults.seeding import Fault

FAULTS = [
    *wasm_core.FAULTS,
    Fault(
        "the caller is the transaction's signer",
        file="wasm/runtime/near.wat",
        old='"predecessor_account_id"',
        new='"signer_account_id"',
        likely="near_promises",
    ),
    Fault(
        "anyone may initialise",
        file="wasm/chains/near.py",
        old=', w.call("$near.require_deployer")]',
        new="]",
        likely="boundary",
    ),
    Fault(
        "any account whose name ends the contract's may initialise",
        file="wasm/runtime/near.wat",
        old="(i32.eq (local.get $label) (local.get $extra))",
        new="(i32.ge_s (local.get $extra) (i32.const 0))",
        likely="boundary",
    ),
    Fault(
        "only the low half of a deposit is checked",
        file="wasm/runtime/near.wat",
        old="(i64.const 1))\n        (i64.load (@address $deposit.spare 8))",
        new="(i64.const 1)) (i64.const 0)",
        likely="boundary",
    ),
    Fault(
        "a lost event",
        file="wasm/chains/near_logs.py",
        old='return [w.call("$events.begin"), *json_writer.write([self._start, *data, "}"]), kept]',
        new="return []",
        likely="vault",
    ),
    Fault(
        "time in milliseconds",
        file="wasm/runtime/near.wat",
        old="(i64.const 1000000000)",
        new="(i64.const 1000000)",
        likely="clock",
    ),
    Fault(
        "the unset address has the hash of no bytes as its id",
        file="wasm/runtime/near.wat",
        old="(if (i32.load (local.get $address))",
        new="(if (i32.const 1)",
        likely="address_ids",
    ),
    Fault(
        "a failed promise counts as a success",
        file="wasm/runtime/promises.wat",
        old="(i64.eq (call $promise_result (i64.const 0) (i64.const 0)) (i64.const 1))",
        new="(i64.ne (call $promise_result (i64.const 0) (i64.const 0)) (i64.const 0))",
        likely="near_promises",
    ),
    Fault(
        "the contract's own calls pass for callbacks",
        file="wasm/runtime/promises.wat",
        old="(i64.eq (call $promise_results_count) (i64.const 1))",
        new="(i32.const 1)",
        likely="near_promises",
    ),
    Fault(
        "a transfer that failed counts as delivered",
        file="wasm/runtime/near_assets.wat",
        old="(if (call $owed.was_delivered)",
        new="(if (i32.const 1)",
        likely="peers_token",
    ),
    Fault(
        "a token is told to take back a part of what was credited",
        file="wasm/chains/near_assets.py",
        old="""b'"0"'""",
        new="""b'"1"'""",
        likely="share_vault",
    ),
    Fault(
        "anyone may upgrade",
        file="wasm/runtime/near_upgrades.wat",
        old="(i32.or (call $upgrade.is_self)",
        new="(i32.or (i32.eqz (call $upgrade.is_self))",
        likely="governed_vault",
    ),
]
