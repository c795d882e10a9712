// A stand-in for Aptos's fungible assets.

module aptos_framework::fungible_asset {
    use std::error;
    use std::option::{Self, Option};
    use std::string::String;
    use aptos_framework::event;
    use aptos_framework::object::{Self, ConstructorRef, DeleteRef, Object};

    const ETRANSFER_REF_AND_FUNGIBLE_ASSET_MISMATCH: u64 = 2;
    const ESTORE_IS_FROZEN: u64 = 3;
    const EINSUFFICIENT_BALANCE: u64 = 4;
    const EMAX_SUPPLY_EXCEEDED: u64 = 5;
    const EFUNGIBLE_ASSET_MISMATCH: u64 = 6;
    const ENOT_STORE_OWNER: u64 = 8;
    const ETRANSFER_REF_AND_STORE_MISMATCH: u64 = 9;
    const EFUNGIBLE_ASSET_AND_STORE_MISMATCH: u64 = 11;
    const EAMOUNT_IS_NOT_ZERO: u64 = 12;
    const EBURN_REF_AND_FUNGIBLE_ASSET_MISMATCH: u64 = 13;
    const EBALANCE_IS_NOT_ZERO: u64 = 14;
    const ENAME_TOO_LONG: u64 = 15;
    const ESYMBOL_TOO_LONG: u64 = 16;
    const EDECIMALS_TOO_LARGE: u64 = 17;
    const EOBJECT_IS_DELETABLE: u64 = 18;
    const EURI_TOO_LONG: u64 = 19;
    const EFUNGIBLE_STORE_EXISTENCE: u64 = 23;
    const EINVALID_DISPATCHABLE_OPERATIONS: u64 = 28;
    const EALREADY_REGISTERED: u64 = 29;
    const EFUNGIBLE_METADATA_EXISTENCE: u64 = 30;

    const UNLIMITED: u128 = 0xffffffffffffffffffffffffffffffff;

    struct Metadata has key, copy, drop { name: String, symbol: String, decimals: u8, icon_uri: String, project_uri: String }
    struct Supply has key { current: u128, maximum: u128 }
    /// Which operations have a hook, and so must go through `dispatchable_fungible_asset`.
    struct DispatchFunctionStore has key { withdraw: bool, deposit: bool, balance: bool }
    struct FungibleStore has key { metadata: Object<Metadata>, balance: u64, frozen: bool }
    struct FungibleAsset { metadata: Object<Metadata>, amount: u64 }
    struct MintRef has drop, store { metadata: Object<Metadata> }
    struct BurnRef has drop, store { metadata: Object<Metadata> }
    struct TransferRef has drop, store { metadata: Object<Metadata> }

    #[event]
    struct Deposit has drop, store { store: address, amount: u64 }
    #[event]
    struct Withdraw has drop, store { store: address, amount: u64 }
    #[event]
    struct Frozen has drop, store { store: address, frozen: bool }
    #[event]
    struct FungibleStoreDeletion has drop, store { store: address, owner: address, metadata: address }

    public fun add_fungibility(
        created: &ConstructorRef,
        maximum: Option<u128>,
        name: String,
        symbol: String,
        decimals: u8,
        icon_uri: String,
        project_uri: String,
    ): Object<Metadata> {
        assert!(!created.can_generate_delete_ref(), error::invalid_argument(EOBJECT_IS_DELETABLE));
        assert!(name.length() <= 32, error::out_of_range(ENAME_TOO_LONG));
        assert!(symbol.length() <= 32, error::out_of_range(ESYMBOL_TOO_LONG));
        assert!(decimals <= 32, error::out_of_range(EDECIMALS_TOO_LARGE));
        assert!(icon_uri.length() <= 512 && project_uri.length() <= 512, error::out_of_range(EURI_TOO_LONG));
        move_to(&created.generate_signer(), Metadata { name, symbol, decimals, icon_uri, project_uri });
        move_to(&created.generate_signer(), Supply { current: 0, maximum: maximum.destroy_with_default(UNLIMITED) });
        created.object_from_constructor_ref()
    }

    public fun generate_mint_ref(created: &ConstructorRef): MintRef {
        MintRef { metadata: created.object_from_constructor_ref() }
    }

    public fun generate_burn_ref(created: &ConstructorRef): BurnRef {
        BurnRef { metadata: created.object_from_constructor_ref() }
    }

    public fun generate_transfer_ref(created: &ConstructorRef): TransferRef {
        TransferRef { metadata: created.object_from_constructor_ref() }
    }

    public fun mint_ref_metadata(self: &MintRef): Object<Metadata> { self.metadata }

    public fun burn_ref_metadata(self: &BurnRef): Object<Metadata> { self.metadata }

    public fun transfer_ref_metadata(self: &TransferRef): Object<Metadata> { self.metadata }

    #[view]
    public fun metadata<T: key>(metadata: Object<T>): Metadata acquires Metadata { Metadata[metadata.object_address()] }

    #[view]
    public fun name<T: key>(metadata: Object<T>): String acquires Metadata { Self::metadata(metadata).name }

    #[view]
    public fun symbol<T: key>(metadata: Object<T>): String acquires Metadata { Self::metadata(metadata).symbol }

    #[view]
    public fun decimals<T: key>(metadata: Object<T>): u8 acquires Metadata { Self::metadata(metadata).decimals }

    #[view]
    public fun icon_uri<T: key>(metadata: Object<T>): String acquires Metadata { Self::metadata(metadata).icon_uri }

    #[view]
    public fun project_uri<T: key>(metadata: Object<T>): String acquires Metadata { Self::metadata(metadata).project_uri }

    #[view]
    public fun supply<T: key>(metadata: Object<T>): Option<u128> acquires Supply {
        let at = metadata.object_address();
        if (exists<Supply>(at)) option::some(Supply[at].current) else option::none()
    }

    #[view]
    public fun maximum<T: key>(metadata: Object<T>): Option<u128> acquires Supply {
        let at = metadata.object_address();
        if (exists<Supply>(at) && Supply[at].maximum != UNLIMITED) option::some(Supply[at].maximum) else option::none()
    }

    public fun mint(self: &MintRef, amount: u64): FungibleAsset acquires Supply {
        let supply = &mut Supply[self.metadata.object_address()];
        assert!((amount as u128) <= supply.maximum - supply.current, error::out_of_range(EMAX_SUPPLY_EXCEEDED));
        supply.current += (amount as u128);
        FungibleAsset { metadata: self.metadata, amount }
    }

    public fun burn(self: &BurnRef, asset: FungibleAsset) acquires Supply {
        assert!(self.metadata == asset.metadata, error::invalid_argument(EBURN_REF_AND_FUNGIBLE_ASSET_MISMATCH));
        let supply = &mut Supply[self.metadata.object_address()];
        supply.current -= (dissolve(asset) as u128);
    }

    /// A coin carries its value as a number, so it leaves the supply alone as it turns to and from an asset.
    public(package) fun dissolve(self: FungibleAsset): u64 {
        let FungibleAsset { metadata: _, amount } = self;
        amount
    }

    public(package) fun restore(metadata: Object<Metadata>, amount: u64): FungibleAsset { FungibleAsset { metadata, amount } }

    public fun zero<T: key>(metadata: Object<T>): FungibleAsset { FungibleAsset { metadata: metadata.convert(), amount: 0 } }

    public fun amount(self: &FungibleAsset): u64 { self.amount }

    public fun asset_metadata(self: &FungibleAsset): Object<Metadata> { self.metadata }

    public fun metadata_from_asset(self: &FungibleAsset): Object<Metadata> { self.metadata }

    public fun extract(self: &mut FungibleAsset, amount: u64): FungibleAsset {
        assert!(amount <= self.amount, error::invalid_argument(EINSUFFICIENT_BALANCE));
        self.amount -= amount;
        FungibleAsset { metadata: self.metadata, amount }
    }

    public fun merge(self: &mut FungibleAsset, other: FungibleAsset) {
        assert!(self.metadata == other.metadata, error::invalid_argument(EFUNGIBLE_ASSET_MISMATCH));
        self.amount += dissolve(other)
    }

    public fun destroy_zero(self: FungibleAsset) {
        assert!(dissolve(self) == 0, error::invalid_argument(EAMOUNT_IS_NOT_ZERO))
    }

    public fun create_store<T: key>(created: &ConstructorRef, metadata: Object<T>): Object<FungibleStore> {
        move_to(&created.generate_signer(), FungibleStore { metadata: metadata.convert(), balance: 0, frozen: false });
        created.object_from_constructor_ref()
    }

    public fun remove_store(held: &DeleteRef) acquires FungibleStore {
        let (store, owner) = (held.address_from_delete_ref(), object::owner<FungibleStore>(held.object_from_delete_ref()));
        let FungibleStore { metadata, balance, frozen: _ } = move_from<FungibleStore>(store);
        assert!(balance == 0, error::permission_denied(EBALANCE_IS_NOT_ZERO));
        event::emit(FungibleStoreDeletion { store, owner, metadata: metadata.object_address() })
    }

    #[view]
    public fun store_exists(store: address): bool { exists<FungibleStore>(store) }

    inline fun contents<T: key>(store: Object<T>): &mut FungibleStore {
        assert!(store_exists(store.object_address()), error::not_found(EFUNGIBLE_STORE_EXISTENCE));
        borrow_global_mut<FungibleStore>(store.object_address())
    }

    public(package) fun note_hooks(created: &ConstructorRef, withdraw: bool, deposit: bool, balance: bool) {
        let at = created.address_from_constructor_ref();
        assert!(!exists<DispatchFunctionStore>(at), error::already_exists(EALREADY_REGISTERED));
        assert!(exists<Metadata>(at), error::not_found(EFUNGIBLE_METADATA_EXISTENCE));
        move_to(&created.generate_signer(), DispatchFunctionStore { withdraw, deposit, balance })
    }

    inline fun refuse_hook<T: key>(store: Object<T>, has_hook: |&DispatchFunctionStore| bool) {
        let at = store_metadata(store).object_address();
        let hooked = exists<DispatchFunctionStore>(at) && has_hook(borrow_global<DispatchFunctionStore>(at));
        assert!(!hooked, error::invalid_argument(EINVALID_DISPATCHABLE_OPERATIONS))
    }

    #[view]
    public fun store_metadata<T: key>(store: Object<T>): Object<Metadata> acquires FungibleStore { contents(store).metadata }

    #[view]
    public fun balance<T: key>(store: Object<T>): u64 acquires FungibleStore, DispatchFunctionStore {
        refuse_hook(store, |hooked| hooked.balance);
        contents(store).balance
    }

    #[view]
    public fun is_frozen<T: key>(store: Object<T>): bool acquires FungibleStore {
        store_exists(store.object_address()) && contents(store).frozen
    }

    public(package) fun refuse_stranger<T: key>(owner: &signer, store: Object<T>) {
        assert!(object::owns(store, std::signer::address_of(owner)), error::permission_denied(ENOT_STORE_OWNER))
    }

    public(package) fun refuse_frozen<T: key>(store: Object<T>) acquires FungibleStore {
        assert!(!contents(store).frozen, error::permission_denied(ESTORE_IS_FROZEN))
    }

    fun check_ref<T: key>(self: &TransferRef, store: Object<T>) acquires FungibleStore {
        assert!(self.metadata == store_metadata(store), error::invalid_argument(ETRANSFER_REF_AND_STORE_MISMATCH))
    }

    fun take<T: key>(store: Object<T>, amount: u64): FungibleAsset acquires FungibleStore {
        let held = contents(store);
        assert!(amount <= held.balance, error::invalid_argument(EINSUFFICIENT_BALANCE));
        held.balance -= amount;
        if (amount > 0) event::emit(Withdraw { store: store.object_address(), amount });
        FungibleAsset { metadata: held.metadata, amount }
    }

    fun put<T: key>(store: Object<T>, asset: FungibleAsset) acquires FungibleStore {
        let held = contents(store);
        assert!(asset.metadata == held.metadata, error::invalid_argument(EFUNGIBLE_ASSET_AND_STORE_MISMATCH));
        let amount = dissolve(asset);
        held.balance += amount;
        if (amount > 0) event::emit(Deposit { store: store.object_address(), amount })
    }

    public fun withdraw<T: key>(owner: &signer, store: Object<T>, amount: u64): FungibleAsset
    acquires FungibleStore, DispatchFunctionStore {
        refuse_stranger(owner, store);
        refuse_hook(store, |hooked| hooked.withdraw);
        refuse_frozen(store);
        take(store, amount)
    }

    public fun deposit<T: key>(store: Object<T>, asset: FungibleAsset) acquires FungibleStore, DispatchFunctionStore {
        refuse_hook(store, |hooked| hooked.deposit);
        refuse_frozen(store);
        put(store, asset)
    }

    public entry fun transfer<T: key>(sender: &signer, from: Object<T>, to: Object<T>, amount: u64)
    acquires FungibleStore, DispatchFunctionStore {
        deposit(to, withdraw(sender, from, amount))
    }

    public fun mint_to<T: key>(self: &MintRef, store: Object<T>, amount: u64) acquires FungibleStore, Supply {
        refuse_frozen(store);
        put(store, mint(self, amount))
    }

    public fun burn_from<T: key>(self: &BurnRef, store: Object<T>, amount: u64) acquires FungibleStore, Supply {
        burn(self, take(store, amount))
    }

    public fun set_frozen_flag<T: key>(self: &TransferRef, store: Object<T>, frozen: bool) acquires FungibleStore {
        check_ref(self, store);
        contents(store).frozen = frozen;
        event::emit(Frozen { store: store.object_address(), frozen })
    }

    public fun withdraw_with_ref<T: key>(self: &TransferRef, store: Object<T>, amount: u64): FungibleAsset acquires FungibleStore {
        check_ref(self, store);
        take(store, amount)
    }

    public fun deposit_with_ref<T: key>(self: &TransferRef, store: Object<T>, asset: FungibleAsset) acquires FungibleStore {
        assert!(self.metadata == asset.metadata, error::invalid_argument(ETRANSFER_REF_AND_FUNGIBLE_ASSET_MISMATCH));
        put(store, asset)
    }

    public fun transfer_with_ref<T: key>(self: &TransferRef, from: Object<T>, to: Object<T>, amount: u64) acquires FungibleStore {
        deposit_with_ref(self, to, withdraw_with_ref(self, from, amount))
    }
}
