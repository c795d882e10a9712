/// Written by ProofForge: the routines that `ledger` needs and Move lacks.
module ledger::ledger_runtime {
    use aptos_framework::object;
    use aptos_std::table::{Self, Table};

    /// DivisionByZero
    const E_DIVISION_BY_ZERO: u64 = 3;

    /// A package is published to its publisher's account, or to an object that the publisher owns.
    public fun is_publisher(caller: address, code: address): bool {
        caller == code || (
            object::is_object(code)
                && object::is_owner(object::address_to_object<object::ObjectCore>(code), caller)
        )
    }

    public fun mul_div_u64(a: u64, b: u64, divisor: u64): u64 {
        assert!(divisor != 0, E_DIVISION_BY_ZERO);
        (((a as u256) * (b as u256) / (divisor as u256)) as u64)
    }

    /// An absent entry reads as `zero`, and stays absent.
    public fun read<K: copy + drop + store, V: copy + drop + store>(map: &Table<K, V>, key: K, zero: V): V {
        if (table::contains(map, key)) *table::borrow(map, key) else zero
    }

    /// An entry to write to, which begins as `zero`.
    public fun slot<K: copy + drop + store, V: drop + store>(map: &mut Table<K, V>, key: K, zero: V): &mut V {
        if (!table::contains(map, key)) table::add(map, key, zero);
        table::borrow_mut(map, key)
    }
}
