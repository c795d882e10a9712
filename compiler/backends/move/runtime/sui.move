// For Sui alone.

/// The Ethereum address of the key that signed the message's Keccak-256, padded on the left.
/// Where no key fits, `ecdsa_k1` aborts with 0, which stands for BadSignature.
fun ecrecover(message: vector<u8>, mut signature: vector<u8>, parity: u8): vector<u8> {
    vector::push_back(&mut signature, parity);
    let keccak256 = 0;
    let key = sui::ecdsa_k1::secp256k1_ecrecover(&signature, &message, keccak256);
    let point = slice(sui::ecdsa_k1::decompress_pubkey(&key), 1, 65);
    ethereum_address(sui::hash::keccak256(&point))
}

/// The tag of the build that last migrated the state, or 0.
fun stored_version(owner: &UID): u64 {
    let name = b".version";
    if (sui::dynamic_field::exists_(owner, name)) *sui::dynamic_field::borrow(owner, name) else 0
}

fun store_version(owner: &mut UID, tag: u64) {
    let name = b".version";
    if (!sui::dynamic_field::exists_(owner, name)) sui::dynamic_field::add(owner, name, tag);
    *sui::dynamic_field::borrow_mut(owner, name) = tag;
}

/// A cap names the latest version of its package, and a struct the version that first declared it.
fun upgrades<Marker>(cap: &sui::package::UpgradeCap): bool {
    let latest = sui::package::upgrade_package(cap);
    object::id_to_address(&latest) == std::type_name::defining_id<Marker>()
}
