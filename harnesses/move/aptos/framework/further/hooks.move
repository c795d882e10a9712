// A stand-in for the hooks with which an asset's issuer replaces withdrawals, deposits and balances.

module aptos_framework::function_info {
    use std::string::{String, utf8};

    const EINVALID_IDENTIFIER: u64 = 1;

    struct FunctionInfo has copy, drop, store { module_address: address, module_name: String, function_name: String }

    native fun is_identifier(name: &vector<u8>): bool;
    native fun load_function_impl(function: &FunctionInfo);
    native fun check_dispatch_type_compatibility_impl(model: &FunctionInfo, function: &FunctionInfo): bool;

    public fun new_function_info(publisher: &signer, module_name: String, function_name: String): FunctionInfo {
        assert!(is_identifier(module_name.bytes()) && is_identifier(function_name.bytes()), EINVALID_IDENTIFIER);
        FunctionInfo { module_address: std::signer::address_of(publisher), module_name, function_name }
    }

    /// The VM dispatches only to a function that this transaction has loaded.
    public(package) fun loaded(self: &FunctionInfo): &FunctionInfo {
        load_function_impl(self);
        self
    }

    public(package) fun can_replace(self: &FunctionInfo, name: vector<u8>): bool {
        let module_name = utf8(b"dispatchable_fungible_asset");
        let model = FunctionInfo { module_address: @0x1, module_name, function_name: utf8(name) };
        check_dispatch_type_compatibility_impl(&model, loaded(self))
    }
}

module aptos_framework::dispatchable_fungible_asset {
    use std::error;
    use std::option::{Self, Option};
    use aptos_framework::function_info::FunctionInfo;
    use aptos_framework::fungible_asset::{Self, FungibleAsset, TransferRef};
    use aptos_framework::object::{ConstructorRef, Object};

    const EWITHDRAW_FUNCTION_SIGNATURE_MISMATCH: u64 = 25;
    const EDEPOSIT_FUNCTION_SIGNATURE_MISMATCH: u64 = 26;
    const EDERIVED_BALANCE_FUNCTION_SIGNATURE_MISMATCH: u64 = 27;

    const WITHDRAW: u64 = 0;
    const DEPOSIT: u64 = 1;
    const BALANCE: u64 = 2;

    struct TransferRefStore has key { held: TransferRef, hooks: vector<Option<FunctionInfo>> }

    native fun dispatchable_withdraw<T: key>(store: Object<T>, amount: u64, held: &TransferRef, hook: &FunctionInfo): FungibleAsset;
    native fun dispatchable_deposit<T: key>(store: Object<T>, asset: FungibleAsset, held: &TransferRef, hook: &FunctionInfo);
    native fun dispatchable_derived_balance<T: key>(store: Object<T>, hook: &FunctionInfo): u64;

    fun check(hook: &Option<FunctionInfo>, name: vector<u8>, mismatch: u64) {
        assert!(hook.is_none() || hook.borrow().can_replace(name), error::invalid_argument(mismatch))
    }

    public fun register_dispatch_functions(
        created: &ConstructorRef,
        withdraw: Option<FunctionInfo>,
        deposit: Option<FunctionInfo>,
        balance: Option<FunctionInfo>,
    ) {
        check(&withdraw, b"dispatchable_withdraw", EWITHDRAW_FUNCTION_SIGNATURE_MISMATCH);
        check(&deposit, b"dispatchable_deposit", EDEPOSIT_FUNCTION_SIGNATURE_MISMATCH);
        check(&balance, b"dispatchable_derived_balance", EDERIVED_BALANCE_FUNCTION_SIGNATURE_MISMATCH);
        fungible_asset::note_hooks(created, withdraw.is_some(), deposit.is_some(), balance.is_some());
        let held = fungible_asset::generate_transfer_ref(created);
        move_to(&created.generate_signer(), TransferRefStore { held, hooks: vector[withdraw, deposit, balance] })
    }

    fun asset_of<T: key>(store: Object<T>): address { fungible_asset::store_metadata(store).object_address() }

    fun hook_of<T: key>(store: Object<T>, operation: u64): Option<FunctionInfo> acquires TransferRefStore {
        let asset = asset_of(store);
        if (exists<TransferRefStore>(asset)) TransferRefStore[asset].hooks[operation] else option::none()
    }

    public fun withdraw<T: key>(owner: &signer, store: Object<T>, amount: u64): FungibleAsset acquires TransferRefStore {
        fungible_asset::refuse_stranger(owner, store);
        fungible_asset::refuse_frozen(store);
        let hook = hook_of(store, WITHDRAW);
        if (hook.is_none()) return fungible_asset::withdraw(owner, store, amount);
        dispatchable_withdraw(store, amount, &TransferRefStore[asset_of(store)].held, hook.borrow().loaded())
    }

    public fun deposit<T: key>(store: Object<T>, asset: FungibleAsset) acquires TransferRefStore {
        fungible_asset::refuse_frozen(store);
        let hook = hook_of(store, DEPOSIT);
        if (hook.is_none()) return fungible_asset::deposit(store, asset);
        dispatchable_deposit(store, asset, &TransferRefStore[asset_of(store)].held, hook.borrow().loaded())
    }

    public entry fun transfer<T: key>(sender: &signer, from: Object<T>, to: Object<T>, amount: u64) acquires TransferRefStore {
        deposit(to, withdraw(sender, from, amount))
    }

    #[view]
    public fun derived_balance<T: key>(store: Object<T>): u64 acquires TransferRefStore {
        let hook = hook_of(store, BALANCE);
        if (hook.is_none()) fungible_asset::balance(store) else dispatchable_derived_balance(store, hook.borrow().loaded())
    }
}
