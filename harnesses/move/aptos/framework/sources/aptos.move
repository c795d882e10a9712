// A stand-in for the parts of the Aptos framework that packages commonly use, over this VM's natives.
// Every public function has the name and the signature that it has on Aptos. What the VM or the
// harness needs beyond that is private or for friends, so a package cannot come to depend on it.

module aptos_std::from_bcs {
    native fun from_bytes<T>(bytes: vector<u8>): T;

    public fun to_address(bytes: vector<u8>): address { from_bytes<address>(bytes) }

    // The core leaves out the rest of this module.

    public fun to_u64(bytes: vector<u8>): u64 { from_bytes<u64>(bytes) }

    public fun to_u128(bytes: vector<u8>): u128 { from_bytes<u128>(bytes) }

    public fun to_u256(bytes: vector<u8>): u256 { from_bytes<u256>(bytes) }
}

module aptos_std::keccak {
    friend aptos_std::aptos_hash;

    native public(friend) fun keccak256(bytes: vector<u8>): vector<u8>;
}

module aptos_std::aptos_hash {
    public fun keccak256(bytes: vector<u8>): vector<u8> { aptos_std::keccak::keccak256(bytes) }
}

module aptos_std::secp256k1 {
    use std::option::{Self, Option};

    struct ECDSARawPublicKey has copy, drop, store { bytes: vector<u8> }
    struct ECDSASignature has copy, drop, store { bytes: vector<u8> }

    native fun recover_public_key_internal(
        recovery_id: u8,
        digest: vector<u8>,
        signature: vector<u8>,
        compressed: bool,
    ): (vector<u8>, bool);

    public fun ecdsa_signature_from_bytes(bytes: vector<u8>): ECDSASignature {
        assert!(std::vector::length(&bytes) == 64, 0x10001);
        ECDSASignature { bytes }
    }

    public fun ecdsa_raw_public_key_to_bytes(key: &ECDSARawPublicKey): vector<u8> { key.bytes }

    public fun ecdsa_recover(digest: vector<u8>, id: u8, signature: &ECDSASignature): Option<ECDSARawPublicKey> {
        let (bytes, found) = recover_public_key_internal(id, digest, signature.bytes, false);
        if (found) option::some(ECDSARawPublicKey { bytes }) else option::none()
    }
}

module aptos_std::table {
    // The natives abort with these. On Aptos their codes differ, and have no names.
    const EALREADY_EXISTS: u64 = 100;
    const ENOT_FOUND: u64 = 101;

    struct Table<phantom K: copy + drop, phantom V> has store { handle: address }
    struct Box<V> has key, drop, store { val: V }

    native fun new_table_handle<K, V>(): address;
    native fun add_box<K: copy + drop, V, B>(table: &mut Table<K, V>, key: K, boxed: Box<V>);
    native fun borrow_box<K: copy + drop, V, B>(table: &Table<K, V>, key: K): &Box<V>;
    native fun borrow_box_mut<K: copy + drop, V, B>(table: &mut Table<K, V>, key: K): &mut Box<V>;
    native fun contains_box<K: copy + drop, V, B>(table: &Table<K, V>, key: K): bool;
    native fun remove_box<K: copy + drop, V, B>(table: &mut Table<K, V>, key: K): Box<V>;

    public fun new<K: copy + drop, V: store>(): Table<K, V> { Table { handle: new_table_handle<K, V>() } }

    public fun add<K: copy + drop, V>(self: &mut Table<K, V>, key: K, val: V) {
        add_box<K, V, Box<V>>(self, key, Box { val })
    }

    public fun borrow<K: copy + drop, V>(self: &Table<K, V>, key: K): &V {
        &borrow_box<K, V, Box<V>>(self, key).val
    }

    public fun borrow_mut<K: copy + drop, V>(self: &mut Table<K, V>, key: K): &mut V {
        &mut borrow_box_mut<K, V, Box<V>>(self, key).val
    }

    public fun contains<K: copy + drop, V>(self: &Table<K, V>, key: K): bool {
        contains_box<K, V, Box<V>>(self, key)
    }

    public fun remove<K: copy + drop, V>(self: &mut Table<K, V>, key: K): V {
        let Box { val } = remove_box<K, V, Box<V>>(self, key);
        val
    }

    // The core leaves out the rest of this module.

    public fun borrow_with_default<K: copy + drop, V>(self: &Table<K, V>, key: K, default: &V): &V {
        if (contains(self, key)) borrow(self, key) else default
    }

    public fun borrow_mut_with_default<K: copy + drop, V: drop>(self: &mut Table<K, V>, key: K, default: V): &mut V {
        if (!contains(self, key)) add(self, key, default);
        borrow_mut(self, key)
    }

    public fun upsert<K: copy + drop, V: drop>(self: &mut Table<K, V>, key: K, val: V) {
        if (contains(self, key)) *borrow_mut(self, key) = val else add(self, key, val)
    }
}

module aptos_framework::event {
    native fun emit_event<T: drop>(event: &T);

    public fun emit<T: store + drop>(event: T) { emit_event(&event) }
}

module aptos_framework::block {
    friend aptos_framework::timestamp;

    native public(friend) fun get_block_info(): (u64, u64);

    #[view]
    public fun get_current_block_height(): u64 {
        let (height, _) = get_block_info();
        height
    }
}

module aptos_framework::timestamp {
    #[view]
    public fun now_seconds(): u64 {
        let (_, seconds) = aptos_framework::block::get_block_info();
        seconds
    }

    #[view]
    public fun now_microseconds(): u64 { now_seconds() * 1000000 }
}

module aptos_framework::account {
    use std::vector;

    friend aptos_framework::object;

    const ERESOURCE_ACCCOUNT_EXISTS: u64 = 15;

    struct SignerCapability has drop, store { account: address }
    struct Claimed has key {}

    native public(friend) fun create_signer(account: address): signer;

    /// The last byte keeps the kinds of derived addresses apart.
    public(friend) fun derive(source: &address, seed: vector<u8>, scheme: u8): address {
        let bytes = std::bcs::to_bytes(source);
        vector::append(&mut bytes, seed);
        vector::push_back(&mut bytes, scheme);
        aptos_std::from_bcs::to_address(std::hash::sha3_256(bytes))
    }

    // The core leaves out the rest of this module.

    public fun create_resource_address(source: &address, seed: vector<u8>): address { derive(source, seed, 0xff) }

    public fun create_resource_account(source: &signer, seed: vector<u8>): (signer, SignerCapability) {
        let account = create_resource_address(std::signer::borrow_address(source), seed);
        assert!(!exists<Claimed>(account), 0x80000 + ERESOURCE_ACCCOUNT_EXISTS);
        move_to(&create_signer(account), Claimed {});
        (create_signer(account), SignerCapability { account })
    }

    public fun create_signer_with_capability(held: &SignerCapability): signer { create_signer(held.account) }

    public fun get_signer_capability_address(held: &SignerCapability): address { held.account }
}

module aptos_framework::code {
    use std::string::String;
    use aptos_framework::object;

    /// The policy under which the VM holds an upgrade against the code that is there.
    const COMPATIBLE: u8 = 1;

    native fun request_publish(owner: address, code: vector<vector<u8>>, policy: u8);

    entry fun publish(owner: &signer, code: vector<vector<u8>>) {
        request_publish(std::signer::address_of(owner), code, COMPATIBLE)
    }

    /// As `object_code_deployment::upgrade`, with its abort code for a stranger.
    entry fun upgrade_object(sender: &signer, code: vector<vector<u8>>, at: address) {
        let package = object::address_to_object<object::ObjectCore>(at);
        assert!(object::is_owner(package, std::signer::address_of(sender)), 0x50002);
        request_publish(at, code, COMPATIBLE)
    }

    // The VM calls these two by name.
    fun init_genesis(_genesis: &signer, _modules: vector<String>, _publishers: vector<address>) {}

    fun verify_publish_request(
        _owner: &signer,
        _modules: vector<String>,
        _dependency_addresses: vector<vector<address>>,
        _dependency_names: vector<vector<String>>,
        _policy: u8,
    ) {}
}
