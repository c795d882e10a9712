// Sui's coins. `owner` is the state's id. The contract has checked each amount against its own counts.

/// Creates the currency. Nobody can change its metadata, and only this package can reach its cap.
#[allow(deprecated_usage)]
fun issue<T: drop>(
    owner: &mut UID,
    witness: T,
    asset: vector<u8>,
    symbol: vector<u8>,
    name: vector<u8>,
    decimals: u8,
    ctx: &mut TxContext,
) {
    let (cap, metadata) =
        sui::coin::create_currency(witness, decimals, symbol, name, b"", option::none(), ctx);
    transfer::public_freeze_object(metadata);
    sui::dynamic_object_field::add(owner, b".treasury", cap);
    sui::dynamic_field::add(owner, asset, sui::balance::zero<T>());
}

/// No two assets are the same coin.
fun bind_coin<T>(owner: &mut UID, asset: vector<u8>, mut others: vector<vector<u8>>) {
    while (vector::length(&others) > 0) {
        assert!(!is_bound<T>(owner, vector::pop_back(&mut others)), E_BAD_INPUT);
    };
    sui::dynamic_field::add(owner, asset, sui::balance::zero<T>());
}

fun is_bound<T>(owner: &UID, asset: vector<u8>): bool {
    sui::dynamic_field::exists_with_type<vector<u8>, sui::balance::Balance<T>>(owner, asset)
}

/// The caller chooses the type argument, so it may be any coin's.
fun holding<T>(owner: &mut UID, asset: vector<u8>): &mut sui::balance::Balance<T> {
    assert!(is_bound<T>(owner, asset), E_BAD_INPUT);
    sui::dynamic_field::borrow_mut(owner, asset)
}

fun treasury<T>(owner: &mut UID): &mut sui::coin::TreasuryCap<T> {
    sui::dynamic_object_field::borrow_mut(owner, b".treasury")
}

/// Gives the amount that arrived.
fun keep_coin<T>(owner: &mut UID, asset: vector<u8>, coin: sui::coin::Coin<T>): u128 {
    let arrived = sui::coin::value(&coin);
    sui::coin::put(holding<T>(owner, asset), coin);
    (arrived as u128)
}

fun send_coin<T>(owner: &mut UID, asset: vector<u8>, to: address, amount: u128, ctx: &mut TxContext) {
    transfer::public_transfer(sui::coin::take(holding<T>(owner, asset), (amount as u64), ctx), to);
}

fun mint_coin<T>(owner: &mut UID, to: address, amount: u128, ctx: &mut TxContext) {
    transfer::public_transfer(sui::coin::mint(treasury<T>(owner), (amount as u64), ctx), to);
}

fun burn_coin<T>(owner: &mut UID, asset: vector<u8>, amount: u128) {
    let burnt = sui::balance::split(holding<T>(owner, asset), (amount as u64));
    sui::balance::decrease_supply(sui::coin::supply_mut(treasury<T>(owner)), burnt);
}
