/// Written by ProofForge: the routines that `till` needs and Move lacks.
module till::till_runtime {
    use sui::table::{Self, Table};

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
