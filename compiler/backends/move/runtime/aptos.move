// For Aptos alone.

/// A package is published to its publisher's account, or to an object that the publisher owns.
fun is_publisher(caller: address, code: address): bool {
    caller == code || (
        object::is_object(code)
            && object::is_owner(object::address_to_object<object::ObjectCore>(code), caller)
    )
}

/// Who is publishing the package: the owner of its object, or else its own account.
fun publisher(package: &signer): address {
    let code = signer::address_of(package);
    if (object::is_object(code)) object::owner(object::address_to_object<object::ObjectCore>(code)) else code
}

/// At an account's address the contract could not be told from that account. Use `aptos move deploy-object`.
fun require_object(package: &signer) {
    assert!(object::is_object(signer::address_of(package)), 99);
}

/// The Ethereum address of the key that signed the message's Keccak-256, padded on the left.
fun recover_signer(message: vector<u8>, r_and_s: vector<u8>, parity: u8, bad_signature: u64): vector<u8> {
    let signature = aptos_std::secp256k1::ecdsa_signature_from_bytes(r_and_s);
    let key = aptos_std::secp256k1::ecdsa_recover(aptos_hash::keccak256(message), parity, &signature);
    assert!(option::is_some(&key), bad_signature);
    let point = aptos_std::secp256k1::ecdsa_raw_public_key_to_bytes(option::borrow(&key));
    ethereum_address(aptos_hash::keccak256(point))
}
