// A stand-in for Aptos's primary stores. They have the addresses that they have there.

module aptos_framework::primary_fungible_store {
    use std::option::Option;
    use std::signer::address_of;
    use std::string::String;
    use aptos_framework::dispatchable_fungible_asset as hooked;
    use aptos_framework::fungible_asset::{Self, BurnRef, FungibleAsset, FungibleStore, Metadata, MintRef, TransferRef};
    use aptos_framework::object::{Self, ConstructorRef, DeriveRef, Object};

    struct DeriveRefPod has key { derive: DeriveRef }

    public fun create_primary_store_enabled_fungible_asset(
        created: &ConstructorRef,
        maximum: Option<u128>,
        name: String,
        symbol: String,
        decimals: u8,
        icon_uri: String,
        project_uri: String,
    ) {
        fungible_asset::add_fungibility(created, maximum, name, symbol, decimals, icon_uri, project_uri);
        move_to(&created.generate_signer(), DeriveRefPod { derive: created.generate_derive_ref() })
    }

    /// Makes a scenario's token at the sender's address, and gives each holder their amount.
    entry fun create_for_harness(token: &signer, decimals: u8, holders: vector<address>, amounts: vector<u64>) acquires DeriveRefPod {
        let (created, none) = (object::create_at(address_of(token)), std::string::utf8(b""));
        create_primary_store_enabled_fungible_asset(&created, std::option::none(), none, none, decimals, none, none);
        let minter = fungible_asset::generate_mint_ref(&created);
        while (!holders.is_empty()) mint(&minter, holders.pop_back(), amounts.pop_back())
    }

    public fun create_primary_store<T: key>(owner: address, metadata: Object<T>): Object<FungibleStore> acquires DeriveRefPod {
        let asset: Object<Metadata> = metadata.convert();
        let created = object::create_derived(owner, &DeriveRefPod[asset.object_address()].derive);
        created.generate_transfer_ref().disable_ungated_transfer();
        fungible_asset::create_store(&created, asset)
    }

    public fun ensure_primary_store_exists<T: key>(owner: address, metadata: Object<T>): Object<FungibleStore> acquires DeriveRefPod {
        if (primary_store_exists(owner, metadata)) primary_store(owner, metadata) else create_primary_store(owner, metadata)
    }

    #[view]
    public fun primary_store_address<T: key>(owner: address, metadata: Object<T>): address {
        object::create_user_derived_object_address(owner, metadata.object_address())
    }

    #[view]
    public fun primary_store<T: key>(owner: address, metadata: Object<T>): Object<FungibleStore> {
        object::address_to_object(primary_store_address(owner, metadata))
    }

    // A hook cannot call back into this module, so it uses these.
    public inline fun primary_store_address_inlined<T: key>(owner: address, metadata: Object<T>): address {
        object::create_user_derived_object_address(owner, object::object_address(&metadata))
    }

    public inline fun primary_store_inlined<T: key>(owner: address, metadata: Object<T>): Object<FungibleStore> {
        object::address_to_object(primary_store_address_inlined(owner, metadata))
    }

    #[view]
    public fun primary_store_exists<T: key>(account: address, metadata: Object<T>): bool {
        fungible_asset::store_exists(primary_store_address(account, metadata))
    }

    #[view]
    public fun balance<T: key>(account: address, metadata: Object<T>): u64 {
        if (primary_store_exists(account, metadata)) hooked::derived_balance(primary_store(account, metadata)) else 0
    }

    #[view]
    public fun is_balance_at_least<T: key>(account: address, metadata: Object<T>, amount: u64): bool {
        balance(account, metadata) >= amount
    }

    #[view]
    public fun is_frozen<T: key>(account: address, metadata: Object<T>): bool {
        primary_store_exists(account, metadata) && fungible_asset::is_frozen(primary_store(account, metadata))
    }

    public fun withdraw<T: key>(owner: &signer, metadata: Object<T>, amount: u64): FungibleAsset acquires DeriveRefPod {
        hooked::withdraw(owner, ensure_primary_store_exists(address_of(owner), metadata), amount)
    }

    public fun deposit(owner: address, asset: FungibleAsset) acquires DeriveRefPod {
        let store = ensure_primary_store_exists(owner, asset.asset_metadata());
        hooked::deposit(store, asset)
    }

    public entry fun transfer<T: key>(sender: &signer, metadata: Object<T>, recipient: address, amount: u64) acquires DeriveRefPod {
        let from = ensure_primary_store_exists(address_of(sender), metadata);
        hooked::transfer(sender, from, ensure_primary_store_exists(recipient, metadata), amount)
    }

    public fun mint(held: &MintRef, owner: address, amount: u64) acquires DeriveRefPod {
        held.mint_to(ensure_primary_store_exists(owner, held.mint_ref_metadata()), amount)
    }

    public fun burn(held: &BurnRef, owner: address, amount: u64) {
        held.burn_from(primary_store(owner, held.burn_ref_metadata()), amount)
    }

    public fun set_frozen_flag(held: &TransferRef, owner: address, frozen: bool) acquires DeriveRefPod {
        held.set_frozen_flag(ensure_primary_store_exists(owner, held.transfer_ref_metadata()), frozen)
    }

    public fun withdraw_with_ref(held: &TransferRef, owner: address, amount: u64): FungibleAsset {
        held.withdraw_with_ref(primary_store(owner, held.transfer_ref_metadata()), amount)
    }

    public fun deposit_with_ref(held: &TransferRef, owner: address, asset: FungibleAsset) acquires DeriveRefPod {
        held.deposit_with_ref(ensure_primary_store_exists(owner, held.transfer_ref_metadata()), asset)
    }

    public fun transfer_with_ref(held: &TransferRef, from: address, to: address, amount: u64) acquires DeriveRefPod {
        deposit_with_ref(held, to, withdraw_with_ref(held, from, amount))
    }
}
