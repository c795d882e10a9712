// A stand-in for Aptos's collections. They hold what the real ones hold, but are laid out more simply.

module aptos_std::simple_map {
    use std::error;
    use std::option::{Self, Option};

    const EKEY_ALREADY_EXISTS: u64 = 1;
    const EKEY_NOT_FOUND: u64 = 2;

    struct SimpleMap<K, V> has copy, drop, store { data: vector<Element<K, V>> }
    struct Element<K, V> has copy, drop, store { key: K, value: V }

    fun place<K, V>(self: &SimpleMap<K, V>, key: &K): u64 {
        let (found, at) = self.data.find(|each| &each.key == key);
        assert!(found, error::invalid_argument(EKEY_NOT_FOUND));
        at
    }

    public fun new<K: store, V: store>(): SimpleMap<K, V> { SimpleMap { data: vector[] } }

    public fun create<K: store, V: store>(): SimpleMap<K, V> { new() }

    public fun length<K: store, V: store>(self: &SimpleMap<K, V>): u64 { self.data.length() }

    public fun contains_key<K: store, V: store>(self: &SimpleMap<K, V>, key: &K): bool {
        self.data.any(|each| &each.key == key)
    }

    public fun borrow<K: store, V: store>(self: &SimpleMap<K, V>, key: &K): &V {
        &self.data.borrow(place(self, key)).value
    }

    public fun borrow_mut<K: store, V: store>(self: &mut SimpleMap<K, V>, key: &K): &mut V {
        let at = place(self, key);
        &mut self.data.borrow_mut(at).value
    }

    public fun add<K: store, V: store>(self: &mut SimpleMap<K, V>, key: K, value: V) {
        assert!(!contains_key(self, &key), error::invalid_argument(EKEY_ALREADY_EXISTS));
        self.data.push_back(Element { key, value })
    }

    public fun remove<K: store, V: store>(self: &mut SimpleMap<K, V>, key: &K): (K, V) {
        let at = place(self, key);
        let Element { key, value } = self.data.swap_remove(at);
        (key, value)
    }

    public fun upsert<K: store, V: store>(self: &mut SimpleMap<K, V>, key: K, value: V): (Option<K>, Option<V>) {
        let (found, at) = self.data.find(|each| &each.key == &key);
        self.data.push_back(Element { key, value });
        if (!found) return (option::none(), option::none());
        let Element { key, value } = self.data.swap_remove(at);
        (option::some(key), option::some(value))
    }

    public fun keys<K: copy, V>(self: &SimpleMap<K, V>): vector<K> { self.data.map_ref(|each| each.key) }

    public fun values<K, V: copy>(self: &SimpleMap<K, V>): vector<V> { self.data.map_ref(|each| each.value) }

    public fun destroy_empty<K: store, V: store>(self: SimpleMap<K, V>) {
        let SimpleMap { data } = self;
        data.destroy_empty()
    }
}

/// It cannot list its keys, since their order on Aptos follows from a hash that this VM lacks.
module aptos_std::smart_table {
    use std::bcs::to_bytes;
    use std::error;
    use aptos_std::table::{Self, Table};

    const ENOT_FOUND: u64 = 1;
    const EALREADY_EXIST: u64 = 4;

    struct SmartTable<K, V> has store { entries: Table<vector<u8>, Entry<K, V>>, size: u64 }
    struct Entry<K, V> has copy, drop, store { key: K, value: V }

    fun present<K, V>(self: &SmartTable<K, V>, key: &K): vector<u8> {
        assert!(self.entries.contains(to_bytes(key)), error::invalid_argument(ENOT_FOUND));
        to_bytes(key)
    }

    public fun new<K: copy + drop + store, V: store>(): SmartTable<K, V> { SmartTable { entries: table::new(), size: 0 } }

    public fun length<K, V>(self: &SmartTable<K, V>): u64 { self.size }

    public fun contains<K: drop, V>(self: &SmartTable<K, V>, key: K): bool { self.entries.contains(to_bytes(&key)) }

    public fun add<K, V>(self: &mut SmartTable<K, V>, key: K, value: V) {
        let bytes = to_bytes(&key);
        assert!(!self.entries.contains(bytes), error::invalid_argument(EALREADY_EXIST));
        self.entries.add(bytes, Entry { key, value });
        self.size += 1
    }

    public fun borrow<K: drop, V>(self: &SmartTable<K, V>, key: K): &V { &self.entries.borrow(present(self, &key)).value }

    public fun borrow_mut<K: drop, V>(self: &mut SmartTable<K, V>, key: K): &mut V {
        let bytes = present(self, &key);
        &mut self.entries.borrow_mut(bytes).value
    }

    public fun remove<K: copy + drop, V>(self: &mut SmartTable<K, V>, key: K): V {
        let bytes = present(self, &key);
        let Entry { key: _, value } = self.entries.remove(bytes);
        self.size -= 1;
        value
    }

    public fun borrow_with_default<K: copy + drop, V>(self: &SmartTable<K, V>, key: K, default: &V): &V {
        if (contains(self, key)) borrow(self, key) else default
    }

    public fun borrow_mut_with_default<K: copy + drop, V: drop>(self: &mut SmartTable<K, V>, key: K, default: V): &mut V {
        if (!contains(self, key)) add(self, key, default);
        borrow_mut(self, key)
    }

    public fun upsert<K: copy + drop, V: drop>(self: &mut SmartTable<K, V>, key: K, value: V) {
        if (contains(self, key)) *borrow_mut(self, key) = value else add(self, key, value)
    }
}

module aptos_std::smart_vector {
    use std::error;

    const EINDEX_OUT_OF_BOUNDS: u64 = 1;
    const EVECTOR_NOT_EMPTY: u64 = 2;
    const EVECTOR_EMPTY: u64 = 3;

    struct SmartVector<T> has store { items: vector<T> }

    fun check<T>(self: &SmartVector<T>, at: u64) {
        assert!(at < length(self), error::invalid_argument(EINDEX_OUT_OF_BOUNDS))
    }

    public fun new<T: store>(): SmartVector<T> { SmartVector { items: vector[] } }

    public fun length<T>(self: &SmartVector<T>): u64 { self.items.length() }

    public fun is_empty<T>(self: &SmartVector<T>): bool { self.items.is_empty() }

    public fun contains<T>(self: &SmartVector<T>, item: &T): bool { self.items.contains(item) }

    public fun index_of<T>(self: &SmartVector<T>, item: &T): (bool, u64) { self.items.index_of(item) }

    public fun to_vector<T: copy + store>(self: &SmartVector<T>): vector<T> { self.items }

    public fun push_back<T: store>(self: &mut SmartVector<T>, item: T) { self.items.push_back(item) }

    public fun add_all<T: store>(self: &mut SmartVector<T>, items: vector<T>) { self.items.append(items) }

    public fun pop_back<T>(self: &mut SmartVector<T>): T {
        assert!(!is_empty(self), error::invalid_state(EVECTOR_EMPTY));
        self.items.pop_back()
    }

    public fun borrow<T>(self: &SmartVector<T>, at: u64): &T {
        check(self, at);
        self.items.borrow(at)
    }

    public fun borrow_mut<T>(self: &mut SmartVector<T>, at: u64): &mut T {
        check(self, at);
        self.items.borrow_mut(at)
    }

    public fun remove<T>(self: &mut SmartVector<T>, at: u64): T {
        check(self, at);
        self.items.remove(at)
    }

    public fun swap_remove<T>(self: &mut SmartVector<T>, at: u64): T {
        check(self, at);
        self.items.swap_remove(at)
    }

    public fun destroy_empty<T>(self: SmartVector<T>) {
        let SmartVector { items } = self;
        assert!(items.is_empty(), error::invalid_argument(EVECTOR_NOT_EMPTY));
        items.destroy_empty()
    }

    public inline fun for_each_ref<T>(self: &SmartVector<T>, visit: |&T|) {
        for (at in 0..length(self)) visit(borrow(self, at))
    }
}
