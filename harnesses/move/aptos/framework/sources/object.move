// A stand-in for Aptos's objects. Named and derived ones have the addresses that they have there.

module aptos_framework::object {
    use std::bcs;
    use std::signer::address_of;
    use aptos_framework::account::{create_signer, derive};

    // Codes with their categories, since the core has no `std::error`.
    const EOBJECT_EXISTS: u64 = 0x80001;
    const EOBJECT_DOES_NOT_EXIST: u64 = 0x60002;
    const ENO_UNGATED_TRANSFERS: u64 = 0x50003;
    const ENOT_OBJECT_OWNER: u64 = 0x50004;
    const ECANNOT_DELETE: u64 = 0x50005;
    const EMAXIMUM_NESTING: u64 = 0x20006;
    const ERESOURCE_DOES_NOT_EXIST: u64 = 0x60007;

    const MAX_NESTING: u64 = 8;

    struct ObjectCore has key { owner: address }
    struct ObjectGroup {}
    struct Object<phantom T> has copy, drop, store { inner: address }
    struct ConstructorRef has drop { self: address, can_delete: bool }
    struct DeleteRef has drop, store { self: address }
    struct DeriveRef has drop, store { self: address }
    struct ExtendRef has drop, store { self: address }
    struct TransferRef has drop, store { self: address }
    struct LinearTransferRef has drop { self: address, owner: address }

    #[event]
    struct Transfer has drop, store { object: address, from: address, to: address }

    /// Only a `TransferRef` moves an object that has this.
    struct Gated has key, drop {}
    /// Aptos derives fresh addresses from the transaction's hash. A count gives each run the same ones.
    struct Created has key { count: u64 }

    native fun exists_at<T: key>(object: address): bool;

    fun create(self: address, owner: address, can_delete: bool): ConstructorRef {
        assert!(!is_object(self), EOBJECT_EXISTS);
        move_to(&create_signer(self), ObjectCore { owner });
        ConstructorRef { self, can_delete }
    }

    public fun create_object_address(source: &address, seed: vector<u8>): address { derive(source, seed, 0xfe) }

    public fun create_named_object(creator: &signer, seed: vector<u8>): ConstructorRef {
        create(create_object_address(&address_of(creator), seed), address_of(creator), false)
    }

    public fun generate_extend_ref(self: &ConstructorRef): ExtendRef { ExtendRef { self: self.self } }

    public fun address_from_extend_ref(self: &ExtendRef): address { self.self }

    public fun is_object(object: address): bool { exists<ObjectCore>(object) }

    /// The VM makes an argument with this.
    public fun address_to_object<T: key>(object: address): Object<T> {
        assert!(is_object(object), EOBJECT_DOES_NOT_EXIST);
        assert!(exists_at<T>(object), ERESOURCE_DOES_NOT_EXIST);
        Object { inner: object }
    }

    fun owner_of(object: address): address acquires ObjectCore {
        assert!(is_object(object), EOBJECT_DOES_NOT_EXIST);
        borrow_global<ObjectCore>(object).owner
    }

    #[view]
    public fun is_owner<T: key>(object: Object<T>, owner: address): bool acquires ObjectCore {
        owner_of(object.inner) == owner
    }

    #[view]
    public fun owner<T: key>(self: Object<T>): address acquires ObjectCore { owner_of(self.inner) }

    /// Does for the harness what deploying to an object does on Aptos: the publisher owns the object.
    entry fun create_owned(object: &signer, owner: address) { move_to(object, ObjectCore { owner }) }

    // The core leaves out the rest of this module.

    fun fresh_address(): address acquires Created {
        if (!exists<Created>(@0x1)) move_to(&create_signer(@0x1), Created { count: 0 });
        let created = borrow_global_mut<Created>(@0x1);
        created.count = created.count + 1;
        derive(&@0x1, bcs::to_bytes(&created.count), 0xfb)
    }

    public fun create_user_derived_object_address(source: address, from: address): address {
        derive(&source, bcs::to_bytes(&from), 0xfc)
    }

    public fun create_object(owner: address): ConstructorRef acquires Created { create(fresh_address(), owner, true) }

    public fun create_sticky_object(owner: address): ConstructorRef acquires Created {
        create(fresh_address(), owner, false)
    }

    public fun create_object_from_account(creator: &signer): ConstructorRef acquires Created {
        create_object(address_of(creator))
    }

    public fun create_object_from_object(creator: &signer): ConstructorRef acquires Created {
        create_object(address_of(creator))
    }

    public(package) fun create_derived(owner: address, from: &DeriveRef): ConstructorRef {
        create(create_user_derived_object_address(owner, from.self), owner, false)
    }

    public(package) fun create_at(self: address): ConstructorRef { create(self, @0x1, false) }

    public fun generate_signer(self: &ConstructorRef): signer { create_signer(self.self) }

    public fun generate_signer_for_extending(self: &ExtendRef): signer { create_signer(self.self) }

    public fun generate_derive_ref(self: &ConstructorRef): DeriveRef { DeriveRef { self: self.self } }

    public fun generate_transfer_ref(self: &ConstructorRef): TransferRef { TransferRef { self: self.self } }

    public fun can_generate_delete_ref(self: &ConstructorRef): bool { self.can_delete }

    public fun generate_delete_ref(self: &ConstructorRef): DeleteRef {
        assert!(self.can_delete, ECANNOT_DELETE);
        DeleteRef { self: self.self }
    }

    public fun address_from_constructor_ref(self: &ConstructorRef): address { self.self }

    public fun address_from_delete_ref(self: &DeleteRef): address { self.self }

    public fun object_from_constructor_ref<T: key>(self: &ConstructorRef): Object<T> { address_to_object(self.self) }

    public fun object_from_delete_ref<T: key>(self: &DeleteRef): Object<T> { address_to_object(self.self) }

    public fun object_exists<T: key>(object: address): bool { is_object(object) && exists_at<T>(object) }

    public fun object_address<T: key>(self: &Object<T>): address { self.inner }

    public fun convert<T: key, U: key>(self: Object<T>): Object<U> { address_to_object(self.inner) }

    public fun delete(self: DeleteRef) acquires ObjectCore, Gated {
        let ObjectCore { owner: _ } = move_from<ObjectCore>(self.self);
        if (exists<Gated>(self.self)) { move_from<Gated>(self.self); }
    }

    #[view]
    public fun owns<T: key>(object: Object<T>, owner: address): bool acquires ObjectCore {
        let (above, depth) = (owner_of(object.inner), 1);
        while (object.inner != owner && above != owner) {
            assert!(depth < MAX_NESTING, EMAXIMUM_NESTING);
            if (!is_object(above)) return false;
            above = owner_of(above);
            depth = depth + 1;
        };
        true
    }

    public fun ungated_transfer_allowed<T: key>(self: Object<T>): bool {
        assert!(is_object(self.inner), EOBJECT_DOES_NOT_EXIST);
        !exists<Gated>(self.inner)
    }

    public fun disable_ungated_transfer(self: &TransferRef) {
        assert!(is_object(self.self), EOBJECT_DOES_NOT_EXIST);
        if (!exists<Gated>(self.self)) move_to(&create_signer(self.self), Gated {})
    }

    public fun enable_ungated_transfer(self: &TransferRef) acquires Gated {
        assert!(is_object(self.self), EOBJECT_DOES_NOT_EXIST);
        if (exists<Gated>(self.self)) { move_from<Gated>(self.self); }
    }

    fun hand_over(object: address, to: address) acquires ObjectCore {
        let core = borrow_global_mut<ObjectCore>(object);
        aptos_framework::event::emit(Transfer { object, from: core.owner, to });
        core.owner = to
    }

    public fun generate_linear_transfer_ref(self: &TransferRef): LinearTransferRef acquires ObjectCore {
        LinearTransferRef { self: self.self, owner: owner_of(self.self) }
    }

    public fun transfer_with_ref(self: LinearTransferRef, to: address) acquires ObjectCore {
        assert!(owner_of(self.self) == self.owner, ENOT_OBJECT_OWNER);
        hand_over(self.self, to)
    }

    /// The sender may own it through other objects, if none of them is gated.
    public entry fun transfer<T: key>(sender: &signer, object: Object<T>, to: address) acquires ObjectCore {
        let (held, depth) = (object.inner, 1);
        loop {
            let above = owner_of(held);
            assert!(!exists<Gated>(held), ENO_UNGATED_TRANSFERS);
            if (above == address_of(sender)) break;
            assert!(depth < MAX_NESTING, EMAXIMUM_NESTING);
            assert!(is_object(above), ENOT_OBJECT_OWNER);
            held = above;
            depth = depth + 1;
        };
        if (owner_of(object.inner) != to) hand_over(object.inner, to)
    }
}
