/// What no scenario can send to the treasury of `scenarios/asset_rules`, on Sui's own `coin`.
#[test_only]
module 0xcafe::holder;

use std::unit_test::{assert_eq, destroy};
use sui::coin::{Self, Coin, CoinMetadata, TreasuryCap};
use sui::test_scenario::{Self, Scenario};
use treasury::treasury::{Self, State, TREASURY};

public struct Dollar has drop {}
public struct Forgery has drop {}

const ALICE: address = @0xa11ce;

/// Alice has 100 of the treasury's own coin, and it holds 50 dollars.
fun opened(): (Scenario, State) {
    let mut scenario = test_scenario::begin(ALICE);
    treasury::init_for_testing(scenario.ctx());
    scenario.next_tx(ALICE);
    let mut state = scenario.take_shared<State>();
    treasury::initialize<Dollar>(&mut state, 100, scenario.ctx());
    treasury::take(&mut state, coin::mint_for_testing<Dollar>(50, scenario.ctx()), scenario.ctx());
    scenario.next_tx(ALICE);
    (scenario, state)
}

fun close(scenario: Scenario, state: State) {
    destroy(scenario);
    destroy(state);
}

fun takes<T>(amount: u64) {
    let (mut scenario, mut state) = opened();
    treasury::take(&mut state, coin::mint_for_testing<T>(amount, scenario.ctx()), scenario.ctx());
    assert_eq!(treasury::counts(&state).counts_usd(), 50 + (amount as u128));
    close(scenario, state);
}

#[test]
fun takes_the_bound_coin() { takes<Dollar>(7) }

#[test]
fun refuses_another_coin() { takes<Forgery>(7) }

#[test]
fun refuses_nothing_of_another_coin() { takes<Forgery>(0) }

#[test]
fun refuses_its_own_coin_for_the_bound_one() { takes<TREASURY>(7) }

#[test]
fun refuses_to_pay_dollars_out_in_its_own_coin() {
    let (mut scenario, mut state) = opened();
    let (own, none) = (scenario.take_from_sender(), coin::zero<Dollar>(scenario.ctx()));
    treasury::take_both(&mut state, own, true, none, scenario.ctx());
    treasury::pay<TREASURY>(&mut state, vector[ALICE], 10, scenario.ctx());
    close(scenario, state);
}

#[test]
fun takes_and_pays_for_another_package() {
    let (mut scenario, mut state) = opened();
    let (mut id, clock) = (object::new(scenario.ctx()), sui::clock::create_for_testing(scenario.ctx()));
    let paid = coin::mint_for_testing<Dollar>(5, scenario.ctx());
    assert_eq!(treasury::call_take(&mut state, &mut id, paid, &clock, scenario.ctx()), 5);
    treasury::call_pay<Dollar>(&mut state, &mut id, vector[ALICE], 55, &clock, scenario.ctx());
    scenario.next_tx(ALICE);
    assert_eq!(scenario.take_from_sender<Coin<Dollar>>().burn_for_testing(), 55);
    id.delete();
    destroy(clock);
    close(scenario, state);
}

#[test]
fun shows_wallets_its_metadata_and_nobody_its_cap() {
    let (scenario, state) = opened();
    let metadata = scenario.take_immutable<CoinMetadata<TREASURY>>();
    assert_eq!(metadata.get_name().into_bytes(), b"Caf\xc3\xa9 \"token\"");
    assert_eq!(metadata.get_symbol().into_bytes(), b"OWN");
    assert_eq!(metadata.get_decimals(), 0);
    assert!(!scenario.has_most_recent_for_sender<TreasuryCap<TREASURY>>());
    destroy(metadata);
    close(scenario, state);
}

#[test]
fun burns_from_the_supply_that_sui_counts() {
    let (mut scenario, mut state) = opened();
    let (own, none) = (scenario.take_from_sender(), coin::zero<Dollar>(scenario.ctx()));
    treasury::take_both(&mut state, own, true, none, scenario.ctx());
    treasury::burn<Dollar>(&mut state, 30, scenario.ctx());
    let cap: &TreasuryCap<TREASURY> = sui::dynamic_object_field::borrow(state.id(), b".treasury");
    assert_eq!(cap.total_supply(), 70);
    close(scenario, state);
}
