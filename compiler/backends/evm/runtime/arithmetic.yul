// Integer operations that take more than a few instructions.

// base ** exponent, failing if it exceeds `most`.
function checked_power(base, exponent, most) -> power {
    power := 1
    if lt(base, 2) {
        if exponent { power := base }
        leave
    }
    // A base of two or more overflows any type before its ninth squaring.
    for /* 9 */ { } exponent { } {
        if and(exponent, 1) {
            if gt(power, div(most, base)) { FAIL_Overflow() }
            power := mul(power, base)
        }
        exponent := shr(1, exponent)
        if exponent {
            if gt(base, div(most, base)) { FAIL_Overflow() }
            base := mul(base, base)
        }
    }
}

// The quotient of a 512-bit number, given its remainders by the divisor, by 2**256 - 1 and by 2**256.
function wide_divide(remainder, folded, low, divisor) -> quotient {
    let high := sub(sub(folded, low), lt(folded, low))
    if iszero(lt(high, divisor)) { FAIL_Overflow() }

    // Without the remainder the division is exact. Divide out the divisor's factors of two, and then
    // multiply by the inverse of its odd part modulo 2**256.
    high := sub(high, gt(remainder, low))
    low := sub(low, remainder)
    let twos := and(divisor, sub(0, divisor))
    divisor := div(divisor, twos)
    low := or(div(low, twos), mul(high, add(div(sub(0, twos), twos), 1)))

    // For an odd `d`, `3 * d ^ 2` is its inverse modulo 32, and each Newton step doubles the bits that are right.
    let inverse := xor(mul(divisor, 3), 2)
    inverse := mul(sub(2, mul(divisor, inverse)), inverse)
    inverse := mul(sub(2, mul(divisor, inverse)), inverse)
    inverse := mul(sub(2, mul(divisor, inverse)), inverse)
    inverse := mul(sub(2, mul(divisor, inverse)), inverse)
    inverse := mul(sub(2, mul(divisor, inverse)), inverse)
    inverse := mul(sub(2, mul(divisor, inverse)), inverse)
    quotient := mul(low, inverse)
}
