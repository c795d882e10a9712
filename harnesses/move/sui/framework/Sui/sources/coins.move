// A stand-in for Sui's coins, as in sui.move. Only a package that names them is compiled with it.

module sui::balance {
    public struct Balance<phantom T> has store { value: u64 }
    public struct Supply<phantom T> has store { value: u64 }

    public fun zero<T>(): Balance<T> { Balance { value: 0 } }

    public fun value<T>(balance: &Balance<T>): u64 { balance.value }

    public fun join<T>(balance: &mut Balance<T>, other: Balance<T>): u64 {
        let Balance { value } = other;
        balance.value = balance.value + value;
        balance.value
    }

    public fun split<T>(balance: &mut Balance<T>, value: u64): Balance<T> {
        assert!(value <= balance.value, 2);
        balance.value = balance.value - value;
        Balance { value }
    }

    public fun create_supply<T: drop>(_witness: T): Supply<T> { Supply { value: 0 } }

    public fun increase_supply<T>(supply: &mut Supply<T>, value: u64): Balance<T> {
        supply.value = supply.value + value;
        Balance { value }
    }

    public fun decrease_supply<T>(supply: &mut Supply<T>, burnt: Balance<T>): u64 {
        let Balance { value } = burnt;
        supply.value = supply.value - value;
        value
    }

    #[test_only]
    public fun create_for_testing<T>(value: u64): Balance<T> { Balance { value } }
}

module sui::coin {
    use sui::balance::{Self, Balance, Supply};

    public struct Coin<phantom T> has key, store { id: UID, balance: Balance<T> }
    public struct TreasuryCap<phantom T> has key, store { id: UID, total_supply: Supply<T> }
    public struct CoinMetadata<phantom T> has key, store { id: UID }

    public fun create_currency<T: drop>(
        witness: T,
        _decimals: u8,
        _symbol: vector<u8>,
        _name: vector<u8>,
        _description: vector<u8>,
        _icon_url: Option<sui::url::Url>,
        ctx: &mut TxContext,
    ): (TreasuryCap<T>, CoinMetadata<T>) {
        assert!(sui::types::is_one_time_witness(&witness), 0);
        let cap = TreasuryCap { id: object::new(ctx), total_supply: balance::create_supply(witness) };
        (cap, CoinMetadata { id: object::new(ctx) })
    }

    public fun value<T>(coin: &Coin<T>): u64 { coin.balance.value() }

    public fun take<T>(from: &mut Balance<T>, value: u64, ctx: &mut TxContext): Coin<T> {
        Coin { id: object::new(ctx), balance: from.split(value) }
    }

    public fun put<T>(into: &mut Balance<T>, coin: Coin<T>) {
        let Coin { id, balance } = coin;
        id.discard();
        into.join(balance);
    }

    public fun mint<T>(cap: &mut TreasuryCap<T>, value: u64, ctx: &mut TxContext): Coin<T> {
        Coin { id: object::new(ctx), balance: cap.total_supply.increase_supply(value) }
    }

    public fun supply_mut<T>(cap: &mut TreasuryCap<T>): &mut Supply<T> { &mut cap.total_supply }
}

module sui::types {
    public native fun is_one_time_witness<T: drop>(witness: &T): bool;
}

module sui::url {
    public struct Url has copy, drop, store { url: std::ascii::String }
}

module sui::dynamic_object_field {
    use sui::dynamic_field as field;

    public struct Wrapper<K> has copy, drop, store { name: K }

    public fun add<K: copy + drop + store, V: key + store>(parent: &mut UID, name: K, value: V) {
        field::add(parent, Wrapper { name }, value)
    }

    public fun borrow_mut<K: copy + drop + store, V: key + store>(parent: &mut UID, name: K): &mut V {
        field::borrow_mut(parent, Wrapper { name })
    }
}
