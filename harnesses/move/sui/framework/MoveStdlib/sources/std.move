// A stand-in for the parts of Move's standard library that our packages and their tests use.
// Every public function has the name and the signature that it has on Sui.

#[defines_primitive(vector)]
module std::vector {
    #[bytecode_instruction] public native fun length<T>(items: &vector<T>): u64;
    #[bytecode_instruction, syntax(index)] public native fun borrow<T>(items: &vector<T>, at: u64): &T;
    #[bytecode_instruction, syntax(index)]
    public native fun borrow_mut<T>(items: &mut vector<T>, at: u64): &mut T;
    #[bytecode_instruction] public native fun push_back<T>(items: &mut vector<T>, item: T);
    #[bytecode_instruction] public native fun pop_back<T>(items: &mut vector<T>): T;
    #[bytecode_instruction] public native fun swap<T>(items: &mut vector<T>, one: u64, other: u64);

    public fun insert<T>(items: &mut vector<T>, item: T, mut at: u64) {
        let last = items.length();
        items.push_back(item);
        while (at < last) {
            items.swap(at, last);
            at = at + 1;
        }
    }
}

module std::option {
    public struct Option<T> has copy, drop, store { vec: vector<T> }

    public fun none<T>(): Option<T> { Option { vec: vector[] } }

    public fun some<T>(item: T): Option<T> { Option { vec: vector[item] } }

    public fun is_some<T>(option: &Option<T>): bool { option.vec.length() == 1 }

    public fun borrow<T>(option: &Option<T>): &T { &option.vec[0] }

    public fun borrow_mut<T>(option: &mut Option<T>): &mut T { &mut option.vec[0] }

    public fun extract<T>(option: &mut Option<T>): T { option.vec.pop_back() }
}

module std::string {
    public struct String has copy, drop, store { bytes: vector<u8> }

    native fun internal_check_utf8(bytes: &vector<u8>): bool;

    public fun utf8(bytes: vector<u8>): String {
        assert!(internal_check_utf8(&bytes), 1);
        String { bytes }
    }

    public fun try_utf8(bytes: vector<u8>): Option<String> {
        if (internal_check_utf8(&bytes)) option::some(String { bytes }) else option::none()
    }

    public fun as_bytes(text: &String): &vector<u8> { &text.bytes }

    public fun length(text: &String): u64 { text.bytes.length() }
}

module std::ascii {
    public struct String has copy, drop, store { bytes: vector<u8> }
}

module std::type_name {
    public struct TypeName has copy, drop, store { name: std::ascii::String }

    public native fun with_defining_ids<T>(): TypeName;
    public native fun defining_id<T>(): address;
}

module std::bcs {
    public native fun to_bytes<T>(value: &T): vector<u8>;
}

module std::hash {
    public native fun sha2_256(bytes: vector<u8>): vector<u8>;
}

#[test_only]
module std::unit_test {
    public native fun poison();
    public native fun destroy<T>(value: T);
}
