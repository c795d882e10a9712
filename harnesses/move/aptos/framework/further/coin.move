// A stand-in for Aptos's coins. As there, a balance lies in the primary store of a paired fungible asset.

module aptos_framework::coin {
    use std::error;
    use std::option::{Self, Option};
    use std::signer::address_of;
    use std::string::{String, utf8};
    use aptos_std::type_info;
    use aptos_framework::fungible_asset::{Self, BurnRef, FungibleAsset, Metadata, MintRef};
    use aptos_framework::object::{Self, Object};
    use aptos_framework::primary_fungible_store;

    const ECOIN_INFO_ADDRESS_MISMATCH: u64 = 1;
    const ECOIN_INFO_ALREADY_PUBLISHED: u64 = 2;
    const ECOIN_INFO_NOT_PUBLISHED: u64 = 3;
    const EINSUFFICIENT_BALANCE: u64 = 6;
    const EDESTRUCTION_OF_NONZERO_TOKEN: u64 = 7;

    struct Coin<phantom T> has store { value: u64 }
    struct CoinInfo<phantom T> has key { mint: MintRef, burn: BurnRef, monitored: bool }
    struct BurnCapability<phantom T> has copy, store {}
    struct FreezeCapability<phantom T> has copy, store {}
    struct MintCapability<phantom T> has copy, store {}

    fun issuer<T>(): address { type_info::type_of<T>().account_address() }

    inline fun info<T>(): &CoinInfo<T> {
        assert!(is_coin_initialized<T>(), error::invalid_argument(ECOIN_INFO_NOT_PUBLISHED));
        borrow_global<CoinInfo<T>>(issuer<T>())
    }

    fun paired<T>(): Object<Metadata> acquires CoinInfo { info<T>().mint.mint_ref_metadata() }

    public fun initialize<T>(
        account: &signer,
        name: String,
        symbol: String,
        decimals: u8,
        monitored: bool,
    ): (BurnCapability<T>, FreezeCapability<T>, MintCapability<T>) {
        assert!(address_of(account) == issuer<T>(), error::invalid_argument(ECOIN_INFO_ADDRESS_MISMATCH));
        assert!(!is_coin_initialized<T>(), error::already_exists(ECOIN_INFO_ALREADY_PUBLISHED));
        let seed = *type_info::type_name<T>().bytes();
        let created = &object::create_at(if (issuer<T>() == @0x1) @0xa else object::create_object_address(&@0xa, seed));
        primary_fungible_store::create_primary_store_enabled_fungible_asset(
            created, option::none(), name, symbol, decimals, utf8(b""), utf8(b""),
        );
        let (mint, burn) = (fungible_asset::generate_mint_ref(created), fungible_asset::generate_burn_ref(created));
        move_to(account, CoinInfo<T> { mint, burn, monitored });
        (BurnCapability {}, FreezeCapability {}, MintCapability {})
    }

    public fun destroy_burn_cap<T>(held: BurnCapability<T>) { let BurnCapability {} = held; }

    public fun destroy_freeze_cap<T>(held: FreezeCapability<T>) { let FreezeCapability {} = held; }

    public fun destroy_mint_cap<T>(held: MintCapability<T>) { let MintCapability {} = held; }

    #[view]
    public fun is_coin_initialized<T>(): bool { exists<CoinInfo<T>>(issuer<T>()) }

    #[view]
    public fun name<T>(): String acquires CoinInfo { fungible_asset::name(paired<T>()) }

    #[view]
    public fun symbol<T>(): String acquires CoinInfo { fungible_asset::symbol(paired<T>()) }

    #[view]
    public fun decimals<T>(): u8 acquires CoinInfo { fungible_asset::decimals(paired<T>()) }

    #[view]
    public fun supply<T>(): Option<u128> acquires CoinInfo {
        if (info<T>().monitored) fungible_asset::supply(paired<T>()) else option::none()
    }

    #[view]
    public fun balance<T>(owner: address): u64 acquires CoinInfo {
        if (is_coin_initialized<T>()) primary_fungible_store::balance(owner, paired<T>()) else 0
    }

    #[view]
    public fun is_account_registered<T>(_account: address): bool acquires CoinInfo {
        paired<T>();
        true
    }

    public fun register<T>(_account: &signer) acquires CoinInfo { paired<T>(); }

    public fun zero<T>(): Coin<T> { Coin { value: 0 } }

    public fun value<T>(coin: &Coin<T>): u64 { coin.value }

    fun dissolve<T>(coin: Coin<T>): u64 {
        let Coin { value } = coin;
        value
    }

    public fun destroy_zero<T>(coin: Coin<T>) {
        assert!(dissolve(coin) == 0, error::invalid_argument(EDESTRUCTION_OF_NONZERO_TOKEN))
    }

    public fun merge<T>(coin: &mut Coin<T>, other: Coin<T>) { coin.value += dissolve(other) }

    public fun extract<T>(coin: &mut Coin<T>, value: u64): Coin<T> {
        assert!(value <= coin.value, error::invalid_argument(EINSUFFICIENT_BALANCE));
        coin.value -= value;
        Coin { value }
    }

    public fun extract_all<T>(coin: &mut Coin<T>): Coin<T> {
        let value = coin.value;
        extract(coin, value)
    }

    public fun coin_to_fungible_asset<T>(coin: Coin<T>): FungibleAsset acquires CoinInfo {
        fungible_asset::restore(paired<T>(), dissolve(coin))
    }

    public fun mint<T>(amount: u64, _held: &MintCapability<T>): Coin<T> acquires CoinInfo {
        Coin { value: info<T>().mint.mint(amount).dissolve() }
    }

    public fun burn<T>(coin: Coin<T>, _held: &BurnCapability<T>) acquires CoinInfo {
        let asset = coin_to_fungible_asset(coin);
        info<T>().burn.burn(asset)
    }

    public fun withdraw<T>(account: &signer, amount: u64): Coin<T> acquires CoinInfo {
        Coin { value: primary_fungible_store::withdraw(account, paired<T>(), amount).dissolve() }
    }

    public fun deposit<T>(account: address, coin: Coin<T>) acquires CoinInfo {
        primary_fungible_store::deposit(account, coin_to_fungible_asset(coin))
    }

    public entry fun transfer<T>(from: &signer, to: address, amount: u64) acquires CoinInfo {
        deposit(to, withdraw<T>(from, amount))
    }
}

module aptos_framework::aptos_coin {
    use std::string::utf8;
    use aptos_framework::coin::{Self, MintCapability};

    struct AptosCoin has key {}
    struct MintCapStore has key { mint: MintCapability<AptosCoin> }

    /// For the harness, at genesis.
    entry fun create(framework: &signer) {
        let (burn, freezing, mint) = coin::initialize<AptosCoin>(framework, utf8(b"Aptos Coin"), utf8(b"APT"), 8, true);
        coin::destroy_burn_cap(burn);
        coin::destroy_freeze_cap(freezing);
        move_to(framework, MintCapStore { mint })
    }

    /// For a port's set-up. Aptos has no such function, and no package can call it.
    entry fun faucet(to: address, amount: u64) acquires MintCapStore {
        coin::deposit(to, coin::mint(amount, &MintCapStore[@0x1].mint))
    }
}

module aptos_framework::aptos_account {
    use aptos_framework::aptos_coin::AptosCoin;
    use aptos_framework::coin::{Self, Coin};

    public entry fun transfer(source: &signer, to: address, amount: u64) { coin::transfer<AptosCoin>(source, to, amount) }

    public entry fun transfer_coins<T>(from: &signer, to: address, amount: u64) { coin::transfer<T>(from, to, amount) }

    public fun deposit_coins<T>(to: address, coins: Coin<T>) { coin::deposit(to, coins) }
}
