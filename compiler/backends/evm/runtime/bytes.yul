// Strings and bytes. In memory each is its length and then its data, padded with zeros to a whole word.

// The storage form is Solidity's: up to 31 bytes share the slot with twice their length, and longer data
// starts at the hash of the slot, which holds twice the length plus one.
function store_bytes(slot, source) {
    let length := mload(source)
    source := add(source, 32)
    if lt(length, 32) {
        sstore(slot, or(mul(mload(source), gt(length, 0)), add(length, length)))
        leave
    }
    sstore(slot, add(add(length, length), 1))
    mstore(0, slot)
    slot := keccak256(0, 32)
    let end := add(source, length)
    for /* words */ { } lt(source, end) { source := add(source, 32) } {
        sstore(slot, mload(source))
        slot := add(slot, 1)
    }
}

function load_bytes(slot, target) {
    let head := sload(slot)
    if iszero(and(head, 1)) {
        mstore(target, shr(1, and(head, 0xff)))
        if head { mstore(add(target, 32), and(head, not(0xff))) }
        leave
    }
    mstore(target, shr(1, head))
    mstore(0, slot)
    slot := keccak256(0, 32)
    target := add(target, 32)
    let end := add(target, shr(1, head))
    for /* words */ { } lt(target, end) { target := add(target, 32) } {
        mstore(target, sload(slot))
        slot := add(slot, 1)
    }
}

// The same two for a capacity of at most 31 bytes.
function store_short_bytes(slot, source) {
    let length := mload(source)
    sstore(slot, or(mul(mload(add(source, 32)), gt(length, 0)), add(length, length)))
}

function load_short_bytes(slot, target) {
    let head := sload(slot)
    mstore(target, shr(1, and(head, 0xff)))
    if head { mstore(add(target, 32), and(head, not(0xff))) }
}

// source[start:stop], with bounds that clamp. The target may be the source.
function slice_bytes(source, start, stop_at, target) {
    if gt(stop_at, mload(source)) { stop_at := mload(source) }
    if gt(start, stop_at) { start := stop_at }
    let length := sub(stop_at, start)
    mcopy(add(target, 32), add(add(source, 32), start), length)
    calldatacopy(add(add(target, 32), length), calldatasize(), and(sub(0, length), 31))
    mstore(target, length)
}

// The data as a big-endian number, failing unless all but its last 32 bytes are zero.
function long_bytes_to_word(bytes) -> word {
    let length := mload(bytes)
    if lt(length, 33) {
        word := shr(shl(3, sub(32, length)), mload(add(bytes, 32)))
        leave
    }
    let last := add(bytes, length)
    word := mload(last)
    bytes := add(bytes, 32)
    for /* words */ { } lt(bytes, last) { bytes := add(bytes, 32) } {
        let surplus := mload(bytes)
        if lt(sub(last, bytes), 32) { surplus := shr(shl(3, sub(32, sub(last, bytes))), surplus) }
        if surplus { FAIL_Overflow() }
    }
}

// Whether the data is not UTF-8: a stray or missing continuation, an overlong form, a surrogate, or a code
// point past U+10FFFF. A turn takes at least two bytes.
function malformed_utf8(text) -> malformed {
    let position := add(text, 32)
    let end := add(position, mload(text))
    for /* pairs */ { } lt(position, end) { } {
        let word := mload(position)
        let width := 32
        if and(word, mul(div(not(0), 0xff), 0x80)) {
            position := add(position, iszero(shr(255, word)))
            word := mload(position)
            width := 1
            if and(shr(255, word), lt(position, end)) {
                let lead := byte(0, word)
                width := add(2, add(gt(lead, 0xdf), gt(lead, 0xef)))
                let unused := shl(3, sub(4, width))
                let pair := shr(240, word)
                if or(
                    or(gt(add(position, width), end), shr(unused, xor(and(shr(224, word), 0xc0c0c0), 0x808080))),
                    or(
                        or(gt(sub(pair, 0xc280), 0x320f), lt(sub(pair, 0xe000), 0xa0)),
                        or(lt(sub(pair, 0xeda0), 0x60), lt(sub(pair, 0xf000), 0x90))
                    )
                ) {
                    malformed := 1
                    leave
                }
            }
        }
        position := add(position, width)
    }
}

function sha256_of(start, size) -> digest {
    // The precompile fails only when gas runs out.
    if iszero(staticcall(gas(), 2, start, size, 0, 32)) { revert(0, 0) }
    digest := mload(0)
}
