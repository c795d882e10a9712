// Aptos's fungible assets. The contract has checked each amount against its own counts.

/// A package cannot sign for its own address, so an object holds its tokens, in primary stores.
struct Custody has store {
    holder: object::ExtendRef,
    /// What the running call has sent. It is empty between calls.
    outbox: vector<Payment>,
}

struct Payment has drop, store {
    token: address,
    to: address,
    amount: u64,
}

/// No `TransferRef` is made, so nobody can freeze or seize the issued token.
struct Issuer has store {
    mint: fungible_asset::MintRef,
    burn: fungible_asset::BurnRef,
}

fun open_custody(package: &signer): Custody {
    let created = object::create_named_object(package, b"custody");
    // Whoever owns an object's owner may withdraw from its stores, and the deployer owns the package.
    object::transfer(package, object::object_from_constructor_ref<object::ObjectCore>(&created), @0x0);
    Custody { holder: object::generate_extend_ref(&created), outbox: vector[] }
}

fun create_token(package: &signer, name: vector<u8>, symbol: vector<u8>, decimals: u8, most: u128): Issuer {
    let created = object::create_named_object(package, b"token");
    primary_fungible_store::create_primary_store_enabled_fungible_asset(
        &created,
        option::some(most),
        string::utf8(name),
        string::utf8(symbol),
        decimals,
        string::utf8(b""),
        string::utf8(b""),
    );
    Issuer {
        mint: fungible_asset::generate_mint_ref(&created),
        burn: fungible_asset::generate_burn_ref(&created),
    }
}

/// The address of the issued token's metadata.
fun issued_token(issuer: &Issuer): address {
    object::object_address(&fungible_asset::mint_ref_metadata(&issuer.mint))
}

/// The token must be another's fungible asset, and one that has primary stores.
fun bind_token(custody: &Custody, package: address, token: address) {
    assert!(token != object::create_object_address(&package, b"token"), E_BAD_INPUT);
    assert!(object::object_exists<fungible_asset::Metadata>(token), E_BAD_INPUT);
    assert!(object::object_exists<primary_fungible_store::DeriveRefPod>(token), E_BAD_INPUT);
    let holder = object::address_from_extend_ref(&custody.holder);
    primary_fungible_store::ensure_primary_store_exists(holder, metadata_at(token));
}

/// Gives what arrived, up to `amount`. An issuer's hooks may take a fee, or deliver nothing.
fun collect_token(custody: &Custody, payer: &signer, token: address, amount: u128): u128 {
    if (amount == 0) return 0;
    let (asset, from) = (metadata_at(token), signer::address_of(payer));
    let holder = object::address_from_extend_ref(&custody.holder);
    assert!(amount <= (primary_fungible_store::balance(from, asset) as u128), E_INSUFFICIENT_FUNDS);
    assert!(is_thawed(asset, from, holder), E_INSUFFICIENT_FUNDS);
    let before = primary_fungible_store::balance(holder, asset);
    primary_fungible_store::transfer(payer, asset, holder, (amount as u64));
    let after = primary_fungible_store::balance(holder, asset);
    assert!(after >= before, E_INSUFFICIENT_FUNDS);
    let arrived = ((after - before) as u128);
    if (arrived < amount) arrived else amount
}

/// It waits for `deliver`, so that no hook runs before the body has ended.
fun send_token(custody: &mut Custody, token: address, to: address, amount: u128) {
    vector::push_back(&mut custody.outbox, Payment { token, to, amount: (amount as u64) });
}

/// Makes the call's payments in order. None may cost more than the contract has written off for it.
fun deliver(custody: &mut Custody) {
    let payer = object::generate_signer_for_extending(&custody.holder);
    let holder = signer::address_of(&payer);
    vector::reverse(&mut custody.outbox);
    while (!vector::is_empty(&custody.outbox)) {
        let Payment { token, to, amount } = vector::pop_back(&mut custody.outbox);
        let asset = metadata_at(token);
        let before = primary_fungible_store::balance(holder, asset);
        assert!(amount <= before && is_thawed(asset, holder, to), E_PAYMENT_FAILED);
        primary_fungible_store::transfer(&payer, asset, to, amount);
        assert!(primary_fungible_store::balance(holder, asset) >= before - amount, E_PAYMENT_FAILED);
    }
}

fun mint_token(issuer: &Issuer, to: address, amount: u128) {
    primary_fungible_store::mint(&issuer.mint, to, (amount as u64));
}

fun burn_token(issuer: &Issuer, custody: &Custody, amount: u128) {
    primary_fungible_store::burn(&issuer.burn, object::address_from_extend_ref(&custody.holder), (amount as u64));
}

fun metadata_at(token: address): object::Object<fungible_asset::Metadata> {
    object::address_to_object(token)
}

fun is_thawed(asset: object::Object<fungible_asset::Metadata>, from: address, to: address): bool {
    !primary_fungible_store::is_frozen(from, asset) && !primary_fungible_store::is_frozen(to, asset)
}
