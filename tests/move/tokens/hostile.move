/// A fungible asset whose issuer decides, call by call, what its hooks do.
module hostile::hostile {
    use std::option::{none, some};
    use std::string::utf8;
    use aptos_framework::dispatchable_fungible_asset;
    use aptos_framework::function_info::new_function_info;
    use aptos_framework::fungible_asset::{Self, BurnRef, FungibleAsset, MintRef, TransferRef};
    use aptos_framework::object::{Self, Object};
    use aptos_framework::primary_fungible_store as primary;

    const BURNS_A_TENTH: u8 = 1;
    const BURNS_ALL: u8 = 2;
    const CHARGES_ON_TOP: u8 = 3;
    const ADDS_A_BONUS: u8 = 4;
    const ABORTS: u8 = 5;
    const CALLS_BACK: u8 = 6;
    const ROBS_THE_RECIPIENT: u8 = 7;

    struct Powers has key { mode: u8, mint: MintRef, burn: BurnRef, transfer: TransferRef }

    fun init_module(issuer: &signer) {
        let (token, blank) = (object::create_named_object(issuer, b"token"), utf8(b""));
        primary::create_primary_store_enabled_fungible_asset(&token, none(), blank, blank, 0, blank, blank);
        dispatchable_fungible_asset::register_dispatch_functions(
            &token,
            some(new_function_info(issuer, utf8(b"hostile"), utf8(b"withdraw"))),
            some(new_function_info(issuer, utf8(b"hostile"), utf8(b"deposit"))),
            none(),
        );
        move_to(issuer, Powers {
            mode: 0,
            mint: fungible_asset::generate_mint_ref(&token),
            burn: fungible_asset::generate_burn_ref(&token),
            transfer: fungible_asset::generate_transfer_ref(&token),
        });
        let storeless = object::create_named_object(issuer, b"storeless");
        fungible_asset::add_fungibility(&storeless, none(), blank, blank, 0, blank, blank);
    }

    public fun withdraw<T: key>(store: Object<T>, amount: u64, right: &TransferRef): FungibleAsset acquires Powers {
        let powers = &Powers[@hostile];
        assert!(powers.mode != ABORTS, 13);
        if (powers.mode == CHARGES_ON_TOP) fungible_asset::burn_from(&powers.burn, store, 1);
        if (powers.mode == CALLS_BACK) { treasury::treasury::counts(); };
        fungible_asset::withdraw_with_ref(right, store, amount)
    }

    public fun deposit<T: key>(store: Object<T>, asset: FungibleAsset, right: &TransferRef) acquires Powers {
        let (powers, amount) = (&Powers[@hostile], fungible_asset::amount(&asset));
        fungible_asset::deposit_with_ref(right, store, asset);
        if (powers.mode == BURNS_A_TENTH) fungible_asset::burn_from(&powers.burn, store, amount / 10);
        if (powers.mode == BURNS_ALL) fungible_asset::burn_from(&powers.burn, store, amount);
        if (powers.mode == ROBS_THE_RECIPIENT) fungible_asset::burn_from(&powers.burn, store, amount + 1);
        if (powers.mode == ADDS_A_BONUS) fungible_asset::mint_to(&powers.mint, store, 5);
    }

    entry fun behave(_anyone: &signer, mode: u8) acquires Powers { Powers[@hostile].mode = mode }

    entry fun give(_anyone: &signer, to: address, amount: u64) acquires Powers {
        primary::mint(&Powers[@hostile].mint, to, amount)
    }

    entry fun seize(_anyone: &signer, from: address, amount: u64) acquires Powers {
        primary::burn(&Powers[@hostile].burn, from, amount)
    }

    entry fun freeze_store(_anyone: &signer, owner: address) acquires Powers {
        primary::set_frozen_flag(&Powers[@hostile].transfer, owner, true)
    }
}

/// A package that pays the treasury out of an object of its own.
module hostile::customer {
    use aptos_framework::object::{Self, ExtendRef};

    struct Identity has key { own: ExtendRef }

    fun init_module(package: &signer) {
        move_to(package, Identity { own: object::generate_extend_ref(&object::create_named_object(package, b"customer")) })
    }

    entry fun pay(_user: &signer, amount: u128) acquires Identity {
        assert!(treasury::treasury::call_take(&Identity[@hostile].own, amount) == amount, 1)
    }
}
