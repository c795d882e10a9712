// A strict reader of BCS. `input` holds the bytes still to be read, last byte first.

fun read_u8(input: &mut vector<u8>): u8 {
    assert!(vector::length(input) > 0, E_BAD_INPUT);
    vector::pop_back(input)
}

fun read_uN(input: &mut vector<u8>): uN {
    let mut number: uN = 0;
    let mut shift: u64 = 0;
    while (shift < N_BITS) {
        number = number | ((read_u8(input) as uN) << (shift as u8));
        shift = shift + 8;
    };
    number
}

fun read_bool(input: &mut vector<u8>): bool {
    let byte = read_u8(input);
    assert!(byte <= 1, E_BAD_INPUT);
    byte == 1
}

/// Takes ULEB128 in its shortest form only. No length that we accept needs more than three bytes.
fun read_length(input: &mut vector<u8>): u64 {
    let mut length: u64 = 0;
    let mut shift: u8 = 0;
    let mut byte = read_u8(input);
    while (byte >= 0x80) {
        length = length | (((byte - 0x80) as u64) << shift);
        shift = shift + 7;
        byte = read_u8(input);
        assert!(byte != 0 && shift <= 14, E_BAD_INPUT);
    };
    length | ((byte as u64) << shift)
}

fun read_exactly(input: &mut vector<u8>, length: u64): vector<u8> {
    let mut bytes = vector[];
    while (vector::length(&bytes) < length) vector::push_back(&mut bytes, read_u8(input));
    bytes
}

fun read_bytes(input: &mut vector<u8>): vector<u8> {
    let length = read_length(input);
    read_exactly(input, length)
}

fun read_address(input: &mut vector<u8>): address {
    sui::address::from_bytes(read_exactly(input, 32))
}

fun read_string(input: &mut vector<u8>): String {
    let mut text = string::try_utf8(read_bytes(input));
    assert!(option::is_some(&text), E_BAD_INPUT);
    option::extract(&mut text)
}

fun read_end(input: vector<u8>) {
    assert!(vector::length(&input) == 0, E_BAD_INPUT);
}
