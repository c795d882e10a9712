// A stand-in for the parts of Move's standard library that packages commonly use.
// Every public function has the name and the signature that it has on Aptos.

module std::signer {
    native public fun borrow_address(account: &signer): &address;

    public fun address_of(account: &signer): address { *borrow_address(account) }
}

module std::option {
    use std::vector;

    const EOPTION_IS_SET: u64 = 0x40000;
    const EOPTION_NOT_SET: u64 = 0x40001;
    const EOPTION_VEC_TOO_LONG: u64 = 0x40002;

    struct Option<T> has copy, drop, store { vec: vector<T> }

    public fun none<T>(): Option<T> { Option { vec: vector[] } }

    public fun some<T>(item: T): Option<T> { Option { vec: vector[item] } }

    public fun is_some<T>(self: &Option<T>): bool { vector::length(&self.vec) == 1 }

    /// The VM makes an argument with this.
    public fun from_vec<T>(vec: vector<T>): Option<T> {
        assert!(vector::length(&vec) <= 1, EOPTION_VEC_TOO_LONG);
        Option { vec }
    }

    public fun borrow<T>(self: &Option<T>): &T {
        assert!(is_some(self), EOPTION_NOT_SET);
        vector::borrow(&self.vec, 0)
    }

    public fun borrow_mut<T>(self: &mut Option<T>): &mut T {
        assert!(is_some(self), EOPTION_NOT_SET);
        vector::borrow_mut(&mut self.vec, 0)
    }

    public fun extract<T>(self: &mut Option<T>): T {
        assert!(is_some(self), EOPTION_NOT_SET);
        vector::pop_back(&mut self.vec)
    }

    // The core leaves out the rest of this module.

    public fun is_none<T>(self: &Option<T>): bool { !is_some(self) }

    public fun contains<T>(self: &Option<T>, item: &T): bool { vector::contains(&self.vec, item) }

    public fun to_vec<T>(self: Option<T>): vector<T> {
        let Option { vec } = self;
        vec
    }

    public fun fill<T>(self: &mut Option<T>, item: T) {
        assert!(is_none(self), EOPTION_IS_SET);
        vector::push_back(&mut self.vec, item)
    }

    public fun swap<T>(self: &mut Option<T>, item: T): T {
        let old = extract(self);
        fill(self, item);
        old
    }

    public fun borrow_with_default<T>(self: &Option<T>, default: &T): &T {
        if (is_some(self)) borrow(self) else default
    }

    public fun get_with_default<T: copy + drop>(self: &Option<T>, default: T): T {
        *borrow_with_default(self, &default)
    }

    public fun destroy_with_default<T: drop>(self: Option<T>, default: T): T {
        if (is_some(&self)) extract(&mut self) else default
    }

    public fun destroy_some<T>(self: Option<T>): T {
        let item = extract(&mut self);
        destroy_none(self);
        item
    }

    public fun destroy_none<T>(self: Option<T>) {
        assert!(is_none(&self), EOPTION_IS_SET);
        vector::destroy_empty(to_vec(self))
    }
}

module std::string {
    use std::option::{Self, Option};

    const EINVALID_UTF8: u64 = 1;
    const EINVALID_INDEX: u64 = 2;

    struct String has copy, drop, store { bytes: vector<u8> }

    native fun internal_check_utf8(bytes: &vector<u8>): bool;
    native fun internal_is_char_boundary(bytes: &vector<u8>, at: u64): bool;
    native fun internal_sub_string(bytes: &vector<u8>, start: u64, end: u64): vector<u8>;
    native fun internal_index_of(bytes: &vector<u8>, part: &vector<u8>): u64;

    public fun utf8(bytes: vector<u8>): String {
        assert!(internal_check_utf8(&bytes), EINVALID_UTF8);
        String { bytes }
    }

    public fun try_utf8(bytes: vector<u8>): Option<String> {
        if (internal_check_utf8(&bytes)) option::some(String { bytes }) else option::none()
    }

    public fun bytes(self: &String): &vector<u8> { &self.bytes }

    public fun length(self: &String): u64 { std::vector::length(&self.bytes) }

    // The core leaves out the rest of this module.

    public fun is_empty(self: &String): bool { length(self) == 0 }

    public fun append(self: &mut String, more: String) { std::vector::append(&mut self.bytes, more.bytes) }

    public fun append_utf8(self: &mut String, more: vector<u8>) { append(self, utf8(more)) }

    public fun index_of(self: &String, part: &String): u64 { internal_index_of(&self.bytes, &part.bytes) }

    public fun sub_string(self: &String, start: u64, end: u64): String {
        assert!(start <= end && end <= length(self), EINVALID_INDEX);
        assert!(internal_is_char_boundary(&self.bytes, start), EINVALID_INDEX);
        assert!(internal_is_char_boundary(&self.bytes, end), EINVALID_INDEX);
        String { bytes: internal_sub_string(&self.bytes, start, end) }
    }
}

module std::bcs {
    native public fun to_bytes<T>(value: &T): vector<u8>;
}

module std::hash {
    native public fun sha2_256(bytes: vector<u8>): vector<u8>;
    native public fun sha3_256(bytes: vector<u8>): vector<u8>;
}
