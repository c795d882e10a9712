// A stand-in for Aptos's modules of abort codes, types and text.

module std::error {
    public fun canonical(category: u64, reason: u64): u64 { (category << 16) + reason }

    public fun invalid_argument(reason: u64): u64 { canonical(1, reason) }
    public fun out_of_range(reason: u64): u64 { canonical(2, reason) }
    public fun invalid_state(reason: u64): u64 { canonical(3, reason) }
    public fun unauthenticated(reason: u64): u64 { canonical(4, reason) }
    public fun permission_denied(reason: u64): u64 { canonical(5, reason) }
    public fun not_found(reason: u64): u64 { canonical(6, reason) }
    public fun aborted(reason: u64): u64 { canonical(7, reason) }
    public fun already_exists(reason: u64): u64 { canonical(8, reason) }
    public fun resource_exhausted(reason: u64): u64 { canonical(9, reason) }
    public fun internal(reason: u64): u64 { canonical(11, reason) }
    public fun not_implemented(reason: u64): u64 { canonical(12, reason) }
    public fun unavailable(reason: u64): u64 { canonical(13, reason) }
}

module aptos_std::type_info {
    struct TypeInfo has copy, drop, store { account_address: address, module_name: vector<u8>, struct_name: vector<u8> }

    native public fun type_of<T>(): TypeInfo;
    native public fun type_name<T>(): std::string::String;

    public fun account_address(self: &TypeInfo): address { self.account_address }

    public fun module_name(self: &TypeInfo): vector<u8> { self.module_name }

    public fun struct_name(self: &TypeInfo): vector<u8> { self.struct_name }
}

module aptos_std::string_utils {
    use std::string::String;

    // The natives know these two by name.
    struct Cons<T, N> has copy, drop, store { car: T, cdr: N }
    struct NIL has copy, drop, store {}

    native fun native_format<T>(value: &T, tags: bool, long_addresses: bool, one_line: bool, widths: bool): String;
    native fun native_format_list<T>(format: &vector<u8>, values: &T): String;

    fun cons<T, N>(car: T, cdr: N): Cons<T, N> { Cons { car, cdr } }

    public fun to_string<T>(value: &T): String { native_format(value, false, false, true, false) }

    public fun format1<A: drop>(format: &vector<u8>, a: A): String { native_format_list(format, &cons(a, NIL {})) }

    public fun format2<A: drop, B: drop>(format: &vector<u8>, a: A, b: B): String {
        native_format_list(format, &cons(a, cons(b, NIL {})))
    }

    public fun format3<A: drop, B: drop, C: drop>(format: &vector<u8>, a: A, b: B, c: C): String {
        native_format_list(format, &cons(a, cons(b, cons(c, NIL {}))))
    }
}

module aptos_std::comparator {
    use std::bcs::to_bytes;

    struct Result has drop { smaller: bool, greater: bool }

    public fun compare<T>(left: &T, right: &T): Result { compare_u8_vector(to_bytes(left), to_bytes(right)) }

    public fun compare_u8_vector(left: vector<u8>, right: vector<u8>): Result {
        for (at in 0..aptos_std::math64::min(left.length(), right.length())) {
            if (left[at] != right[at]) return Result { smaller: left[at] < right[at], greater: left[at] > right[at] }
        };
        Result { smaller: left.length() < right.length(), greater: left.length() > right.length() }
    }

    public fun is_equal(self: &Result): bool { !self.smaller && !self.greater }

    public fun is_smaller_than(self: &Result): bool { self.smaller }

    public fun is_greater_than(self: &Result): bool { self.greater }
}
