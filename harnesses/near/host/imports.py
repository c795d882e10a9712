"""Every function that NEAR lets a contract import, with its signature."""

from proofforge.harnesses.wasm.binary import I32, I64, Signature


def _group(params: int, results: int, names: str) -> dict[str, Signature]:
    return dict.fromkeys(names.split(), Signature(bytes([I64] * params), bytes([I64] * results)))


def _actions(params: int, names: str, results: int = 0) -> dict[str, Signature]:
    return _group(params, results, " ".join(f"promise_batch_action_{name}" for name in names.split()))


NEAR_IMPORTS: dict[str, Signature] = {
    **_group(0, 0, "panic"),
    **_group(0, 1, "block_index block_timestamp epoch_height storage_usage prepaid_gas used_gas"),
    **_group(0, 1, "promise_results_count"),
    **_group(1, 0, "input chain_id random_seed current_account_id signer_account_id signer_account_pk"),
    **_group(1, 0, "predecessor_account_id refund_to_account_id promise_return validator_total_stake"),
    **_group(1, 0, "account_balance account_locked_balance attached_deposit"),
    **_group(1, 1, "register_len current_contract_code"),
    **_group(2, 0, "read_register value_return panic_utf8 log_utf8 log_utf16"),
    **_group(2, 1, "promise_and promise_batch_create promise_result storage_has_key storage_iter_prefix"),
    **_group(2, 1, "alt_bn128_pairing_check bls12381_pairing_check"),
    **_group(3, 0, "write_register sha256 keccak256 keccak512 ripemd160 promise_set_refund_to"),
    **_group(3, 0, "validator_stake alt_bn128_g1_multiexp alt_bn128_g1_sum"),
    **_group(3, 1, "promise_batch_then storage_read storage_remove storage_iter_next"),
    **_group(3, 1, "bls12381_p1_sum bls12381_p2_sum bls12381_g1_multiexp bls12381_g2_multiexp"),
    **_group(3, 1, "bls12381_map_fp_to_g1 bls12381_map_fp2_to_g2"),
    **_group(3, 1, "bls12381_p1_decompress bls12381_p2_decompress"),
    **_group(4, 1, "storage_iter_range"),
    **_group(5, 1, "storage_write"),
    **_group(6, 0, "set_state_init_data_entry"),
    **_group(6, 1, "ed25519_verify p256_verify"),
    **_group(7, 1, "ecrecover promise_yield_create"),
    **_group(8, 1, "promise_create"),
    **_group(9, 1, "promise_then promise_yield_create_with_id"),
    **_actions(1, "create_account"),
    **_actions(2, "transfer"),
    **_actions(3, "deploy_contract delete_key delete_account"),
    **_actions(3, "deploy_global_contract deploy_global_contract_by_account_id"),
    **_actions(3, "use_global_contract use_global_contract_by_account_id"),
    **_actions(4, "stake add_key_with_full_access transfer_to_gas_key add_gas_key_with_full_access"),
    **_actions(4, "state_init state_init_by_account_id", results=1),
    **_actions(7, "function_call"),
    **_actions(8, "function_call_weight"),
    **_actions(9, "add_key_with_function_call add_gas_key_with_function_call"),
    "promise_yield_resume": Signature(bytes([I64] * 4), bytes([I32])),
    "promise_yield_resume_with_yield_id": Signature(bytes([I64] * 4), bytes([I32])),
    "abort": Signature(bytes([I32] * 4), b""),
    "gas": Signature(bytes([I32]), b""),
}

OFFLINE_IMPORTS: dict[str, Signature] = {
    "host_allocate": Signature(bytes([I32]), bytes([I32])),
    "host_release": Signature(bytes([I32, I32]), b""),
}
