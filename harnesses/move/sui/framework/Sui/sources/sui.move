// A stand-in for the parts of the Sui framework that our packages use, over the test VM's natives.
// Every public function has the name and the signature that it has on Sui.

module sui::tx_context {
    public struct TxContext has drop {}

    native fun native_sender(): address;
    native fun fresh_id(): address;

    #[test_only]
    native fun replace(
        sender: address,
        digest: vector<u8>,
        epoch: u64,
        epoch_ms: u64,
        ids_created: u64,
        reference_gas_price: u64,
        gas_price: u64,
        gas_budget: u64,
        sponsor: vector<address>,
    );

    public fun sender(_ctx: &TxContext): address { native_sender() }

    public fun fresh_object_address(_ctx: &mut TxContext): address { fresh_id() }

    #[test_only]
    public fun new(sender: address, digest: vector<u8>, epoch: u64, epoch_ms: u64, ids: u64): TxContext {
        replace(sender, digest, epoch, epoch_ms, ids, 1, 1, 1_000_000, vector[]);
        TxContext {}
    }
}

module sui::object {
    public struct ID has copy, drop, store { bytes: address }
    public struct UID has store { id: ID }

    public fun new(ctx: &mut TxContext): UID { new_uid_from_hash(ctx.fresh_object_address()) }

    public fun uid_to_address(uid: &UID): address { uid.id.bytes }

    public fun id_from_address(bytes: address): ID { ID { bytes } }

    public fun id_to_address(id: &ID): address { id.bytes }

    /// Sui's verifier knows this name as a source of fresh ids.
    public(package) fun new_uid_from_hash(bytes: address): UID { UID { id: ID { bytes } } }

    public(package) fun discard(uid: UID) { let UID { id: _ } = uid; }
}

module sui::transfer {
    native fun share_object_impl<T: key>(object: T);
    native fun freeze_object_impl<T: key>(object: T);
    native fun transfer_impl<T: key>(object: T, recipient: address);

    public fun public_transfer<T: key + store>(object: T, recipient: address) {
        transfer_impl(object, recipient)
    }

    public fun public_freeze_object<T: key + store>(object: T) { freeze_object_impl(object) }

    public fun share_object<T: key>(object: T) { share_object_impl(object) }
}

module sui::dynamic_field {
    public struct Field<K: copy + drop + store, V: store> has key { id: UID, name: K, value: V }

    native fun hash_type_and_key<K: copy + drop + store>(parent: address, name: K): address;
    native fun add_child_object<T: key>(parent: address, child: T);
    native fun borrow_child_object<T: key>(parent: &UID, id: address): &T;
    native fun borrow_child_object_mut<T: key>(parent: &mut UID, id: address): &mut T;
    native fun remove_child_object<T: key>(parent: address, id: address): T;
    native fun has_child_object(parent: address, id: address): bool;
    native fun has_child_object_with_ty<T: key>(parent: address, id: address): bool;

    public fun add<K: copy + drop + store, V: store>(parent: &mut UID, name: K, value: V) {
        let id = hash_type_and_key(parent.uid_to_address(), name);
        assert!(!has_child_object(parent.uid_to_address(), id), 0);
        add_child_object(parent.uid_to_address(), Field { id: object::new_uid_from_hash(id), name, value })
    }

    public fun borrow<K: copy + drop + store, V: store>(parent: &UID, name: K): &V {
        &borrow_child_object<Field<K, V>>(parent, hash_type_and_key(parent.uid_to_address(), name)).value
    }

    public fun borrow_mut<K: copy + drop + store, V: store>(parent: &mut UID, name: K): &mut V {
        let id = hash_type_and_key(parent.uid_to_address(), name);
        &mut borrow_child_object_mut<Field<K, V>>(parent, id).value
    }

    public fun remove<K: copy + drop + store, V: store>(parent: &mut UID, name: K): V {
        let id = hash_type_and_key(parent.uid_to_address(), name);
        let Field<K, V> { id, name: _, value } = remove_child_object(parent.uid_to_address(), id);
        id.discard();
        value
    }

    public fun exists_<K: copy + drop + store>(parent: &UID, name: K): bool {
        has_child_object(parent.uid_to_address(), hash_type_and_key(parent.uid_to_address(), name))
    }

    public fun exists_with_type<K: copy + drop + store, V: store>(parent: &UID, name: K): bool {
        let id = hash_type_and_key(parent.uid_to_address(), name);
        has_child_object_with_ty<Field<K, V>>(parent.uid_to_address(), id)
    }
}

module sui::table {
    use sui::dynamic_field as field;

    public struct Table<phantom K: copy + drop + store, phantom V: store> has key, store {
        id: UID,
        size: u64,
    }

    public fun new<K: copy + drop + store, V: store>(ctx: &mut TxContext): Table<K, V> {
        Table { id: object::new(ctx), size: 0 }
    }

    public fun add<K: copy + drop + store, V: store>(table: &mut Table<K, V>, key: K, value: V) {
        field::add(&mut table.id, key, value);
        table.size = table.size + 1
    }

    public fun borrow<K: copy + drop + store, V: store>(table: &Table<K, V>, key: K): &V {
        field::borrow(&table.id, key)
    }

    public fun borrow_mut<K: copy + drop + store, V: store>(table: &mut Table<K, V>, key: K): &mut V {
        field::borrow_mut(&mut table.id, key)
    }

    public fun remove<K: copy + drop + store, V: store>(table: &mut Table<K, V>, key: K): V {
        table.size = table.size - 1;
        field::remove(&mut table.id, key)
    }

    public fun length<K: copy + drop + store, V: store>(table: &Table<K, V>): u64 { table.size }

    public fun contains<K: copy + drop + store, V: store>(table: &Table<K, V>, key: K): bool {
        field::exists_(&table.id, key)
    }
}

module sui::event {
    public fun emit<T: copy + drop>(event: T) { sui::journal::record(&event) }
}

module sui::clock {
    public struct Clock has key { id: UID, timestamp_ms: u64 }

    public fun timestamp_ms(clock: &Clock): u64 { clock.timestamp_ms }

    #[test_only]
    public fun create_for_testing(_ctx: &mut TxContext): Clock {
        Clock { id: object::new_uid_from_hash(@0x6), timestamp_ms: 0 }
    }

    #[test_only]
    public fun set_for_testing(clock: &mut Clock, timestamp_ms: u64) {
        assert!(timestamp_ms >= clock.timestamp_ms);
        clock.timestamp_ms = timestamp_ms
    }
}

module sui::hash {
    public native fun keccak256(bytes: &vector<u8>): vector<u8>;
}

module sui::ecdsa_k1 {
    public native fun secp256k1_ecrecover(signature: &vector<u8>, message: &vector<u8>, hash: u8): vector<u8>;
    public native fun decompress_pubkey(key: &vector<u8>): vector<u8>;
}

module sui::address {
    public native fun from_bytes(bytes: vector<u8>): address;
    public native fun to_u256(value: address): u256;
}
