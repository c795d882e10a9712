/// Everybody's coins, and what each transaction did to them. A token goes by its type and by a number.
///
/// The coins that a transaction leaves at an address are taken from the test VM's inventory, and joined in that
/// address's purse. What a contract holds is read from the `Balance` that hangs from its state.
#[test_only, allow(unused)]
module proofforge::proofforge__wallet;

use sui::balance::{Self, Balance};
use sui::coin::{Self, Coin};
use sui::dynamic_field as field;

/// A node would refuse to split the amount from the sender's coins.
const INSUFFICIENT_FUNDS: u64 = 1;

public struct Wallet { id: UID, movements: vector<Movement> }

public struct Purse<phantom T>(address) has copy, drop, store;

/// Names what a contract held when it was last looked at.
public struct Held<phantom T>(address) has copy, drop, store;

public struct Movement has drop { token: u64, holder: address, gained: u128, lost: u128 }

public fun new(ctx: &mut TxContext): Wallet { Wallet { id: object::new(ctx), movements: vector[] } }

public fun create<T>(wallet: &mut Wallet, mut holders: vector<address>, mut amounts: vector<u64>) {
    while (holders.length() > 0) {
        wallet.purse<T>(holders.pop_back()).join(balance::create_for_testing(amounts.pop_back()));
    }
}

public fun pay<T>(wallet: &mut Wallet, token: u64, amount: u128, ctx: &mut TxContext): Coin<T> {
    let sender = ctx.sender();
    assert!(amount <= (wallet.purse<T>(sender).value() as u128), INSUFFICIENT_FUNDS);
    wallet.note(token, sender, 0, amount as u64);
    coin::take(wallet.purse(sender), amount as u64, ctx)
}

public fun balance<T>(wallet: &mut Wallet, holder: address): u128 {
    (wallet.purse<T>(holder).value() as u128) + (*wallet.held<T>(holder) as u128)
}

/// Once the transaction has ended.
public fun collect<T>(wallet: &mut Wallet, token: u64, mut recipients: vector<address>) {
    while (recipients.length() > 0) {
        let holder = recipients.pop_back();
        while (sui::test_scenario::has_most_recent_for_address<Coin<T>>(holder)) {
            let coin = sui::test_scenario::take_owned<Coin<T>>(holder);
            wallet.note(token, holder, coin.value(), 0);
            coin::put(wallet.purse(holder), coin);
        }
    }
}

public fun look_at<T>(wallet: &mut Wallet, token: u64, state: &UID, asset: vector<u8>) {
    if (!field::exists_with_type<vector<u8>, Balance<T>>(state, asset)) return;
    let (holder, now) = (object::uid_to_address(state), field::borrow<_, Balance<T>>(state, asset).value());
    let before = *wallet.held<T>(holder);
    *wallet.held<T>(holder) = now;
    wallet.note(token, holder, now, before);
}

/// The BCS of each since the last time, by token and then by holder.
public fun take_movements(wallet: &mut Wallet): vector<u8> {
    let (mut changes, mut at) = (vector<vector<u8>>[], 0);
    while (at < wallet.movements.length()) {
        let movement = &wallet.movements[at];
        if (movement.gained != movement.lost) changes.push_back(std::bcs::to_bytes(movement));
        at = at + 1;
    };
    wallet.movements = vector[];
    if (changes.length() == 0) vector[] else std::bcs::to_bytes(&changes)
}

/// Keeps the movements sorted and netted.
fun note(wallet: &mut Wallet, token: u64, holder: address, gained: u64, lost: u64) {
    let (all, mut at, rank) = (&mut wallet.movements, 0, sui::address::to_u256(holder));
    while (at < all.length() && (all[at].token < token
        || (all[at].token == token && sui::address::to_u256(all[at].holder) < rank))) at = at + 1;
    if (at == all.length() || all[at].token != token || all[at].holder != holder) {
        all.insert(Movement { token, holder, gained: 0, lost: 0 }, at);
    };
    let (gained, lost) = (all[at].gained + (gained as u128), all[at].lost + (lost as u128));
    let both = if (gained < lost) gained else lost;
    *&mut all[at] = Movement { token, holder, gained: gained - both, lost: lost - both };
}

fun purse<T>(wallet: &mut Wallet, holder: address): &mut Balance<T> {
    let name = Purse<T>(holder);
    if (!field::exists_(&wallet.id, name)) field::add(&mut wallet.id, name, balance::zero<T>());
    field::borrow_mut(&mut wallet.id, name)
}

fun held<T>(wallet: &mut Wallet, holder: address): &mut u64 {
    let name = Held<T>(holder);
    if (!field::exists_(&wallet.id, name)) field::add(&mut wallet.id, name, 0u64);
    field::borrow_mut(&mut wallet.id, name)
}
