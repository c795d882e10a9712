// For Aptos alone.

/// A package is published to its publisher's account, or to an object that the publisher owns.
fun is_publisher(caller: address, code: address): bool {
    caller == code || (
        object::is_object(code)
            && object::is_owner(object::address_to_object<object::ObjectCore>(code), caller)
    )
}

/// At an account's address the contract could not be told from that account. Use `aptos move deploy-object`.
fun require_object(package: &signer) {
    assert!(object::is_object(signer::address_of(package)), 99);
}
