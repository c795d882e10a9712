// A stand-in for Aptos's `vector`. The order of items after each change is the same as there.

module std::vector {
    const EINDEX_OUT_OF_BOUNDS: u64 = 0x20000;
    const EINVALID_RANGE: u64 = 0x20001;
    const EINVALID_SLICE_RANGE: u64 = 0x20004;

    #[bytecode_instruction] native public fun empty<T>(): vector<T>;
    #[bytecode_instruction] native public fun length<T>(self: &vector<T>): u64;
    #[bytecode_instruction] native public fun borrow<T>(self: &vector<T>, at: u64): &T;
    #[bytecode_instruction] native public fun borrow_mut<T>(self: &mut vector<T>, at: u64): &mut T;
    #[bytecode_instruction] native public fun push_back<T>(self: &mut vector<T>, item: T);
    #[bytecode_instruction] native public fun pop_back<T>(self: &mut vector<T>): T;
    #[bytecode_instruction] native public fun destroy_empty<T>(self: vector<T>);
    #[bytecode_instruction] native public fun swap<T>(self: &mut vector<T>, one: u64, other: u64);

    public fun is_empty<T>(self: &vector<T>): bool { length(self) == 0 }

    public fun reverse<T>(self: &mut vector<T>) {
        let count = length(self);
        for (at in 0..(count / 2)) swap(self, at, count - 1 - at)
    }

    public fun append<T>(self: &mut vector<T>, more: vector<T>) {
        reverse(&mut more);
        while (!is_empty(&more)) push_back(self, pop_back(&mut more));
        destroy_empty(more)
    }

    // The core leaves out the rest of this module.

    public fun singleton<T>(item: T): vector<T> { vector[item] }

    public fun index_of<T>(self: &vector<T>, item: &T): (bool, u64) {
        for (at in 0..length(self)) if (borrow(self, at) == item) return (true, at);
        (false, 0)
    }

    public fun contains<T>(self: &vector<T>, item: &T): bool {
        let (found, _) = index_of(self, item);
        found
    }

    public fun insert<T>(self: &mut vector<T>, place: u64, item: T) {
        let last = length(self);
        assert!(place <= last, EINDEX_OUT_OF_BOUNDS);
        push_back(self, item);
        for (at in place..last) swap(self, at, last)
    }

    public fun remove<T>(self: &mut vector<T>, place: u64): T {
        let count = length(self);
        assert!(place < count, EINDEX_OUT_OF_BOUNDS);
        for (at in (place + 1)..count) swap(self, at - 1, at);
        pop_back(self)
    }

    public fun remove_value<T>(self: &mut vector<T>, item: &T): vector<T> {
        let (found, at) = index_of(self, item);
        if (found) vector[remove(self, at)] else vector[]
    }

    public fun swap_remove<T>(self: &mut vector<T>, place: u64): T {
        let count = length(self);
        assert!(count > 0, EINDEX_OUT_OF_BOUNDS);
        swap(self, place, count - 1);
        pop_back(self)
    }

    public fun rotate<T>(self: &mut vector<T>, places: u64): u64 {
        assert!(places <= length(self), EINVALID_RANGE);
        let front = vector[];
        reverse(self);
        while (length(&front) < places) push_back(&mut front, pop_back(self));
        reverse(self);
        append(self, front);
        length(self) - places
    }

    public fun slice<T: copy>(self: &vector<T>, start: u64, end: u64): vector<T> {
        assert!(start <= end && end <= length(self), EINVALID_SLICE_RANGE);
        let part = vector[];
        for (at in start..end) push_back(&mut part, *borrow(self, at));
        part
    }

    public inline fun for_each<T>(self: vector<T>, visit: |T|) {
        let rest = self;
        reverse(&mut rest);
        while (!is_empty(&rest)) visit(pop_back(&mut rest));
        destroy_empty(rest)
    }

    public inline fun for_each_ref<T>(self: &vector<T>, visit: |&T|) {
        for (at in 0..length(self)) visit(borrow(self, at))
    }

    public inline fun for_each_mut<T>(self: &mut vector<T>, visit: |&mut T|) {
        let count = length(self);
        for (at in 0..count) visit(borrow_mut(self, at))
    }

    public inline fun enumerate_ref<T>(self: &vector<T>, visit: |u64, &T|) {
        for (at in 0..length(self)) visit(at, borrow(self, at))
    }

    public inline fun fold<A, T>(self: vector<T>, first: A, step: |A, T| A): A {
        let total = first;
        for_each(self, |item| total = step(total, item));
        total
    }

    public inline fun map<T, U>(self: vector<T>, change: |T| U): vector<U> {
        let changed = vector<U>[];
        for_each(self, |item| push_back(&mut changed, change(item)));
        changed
    }

    public inline fun map_ref<T, U>(self: &vector<T>, change: |&T| U): vector<U> {
        let changed = vector<U>[];
        for_each_ref(self, |item| push_back(&mut changed, change(item)));
        changed
    }

    public inline fun filter<T: drop>(self: vector<T>, holds: |&T| bool): vector<T> {
        let kept = vector<T>[];
        for_each(self, |item| if (holds(&item)) push_back(&mut kept, item));
        kept
    }

    public inline fun find<T>(self: &vector<T>, holds: |&T| bool): (bool, u64) {
        let at = 0;
        while (at < length(self) && !holds(borrow(self, at))) at = at + 1;
        if (at < length(self)) (true, at) else (false, 0)
    }

    public inline fun any<T>(self: &vector<T>, holds: |&T| bool): bool {
        let (found, _) = find(self, |item| holds(item));
        found
    }

    public inline fun all<T>(self: &vector<T>, holds: |&T| bool): bool { !any(self, |item| !holds(item)) }
}
