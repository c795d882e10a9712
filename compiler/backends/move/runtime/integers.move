// The integer operators that Move lacks, or gives another meaning.

fun min_uN(a: uN, b: uN): uN {
    if (a < b) a else b
}

fun max_uN(a: uN, b: uN): uN {
    if (a > b) a else b
}

fun pow_uN(mut base: uN, mut exponent: u64): uN {
    let mut power: uN = 1;
    while (exponent > 0) {
        if (exponent % 2 == 1) power = power * base;
        exponent = exponent / 2;
        // A square that nothing needs could overflow where the power does not.
        if (exponent > 0) base = base * base;
    };
    power
}

/// Aborts where `<<` would drop bits.
fun shl_uN(value: uN, count: u64): uN {
    if (value == 0) return 0;
    assert!(count < N_BITS && value <= (N_MAX >> (count as u8)), E_OVERFLOW);
    value << (count as u8)
}

fun shr_uN(value: uN, count: u64): uN {
    if (count < N_BITS) value >> (count as u8) else 0
}

fun wrapping_add_uN(a: uN, b: uN): uN {
    let room = N_MAX - b;
    if (a > room) a - room - 1 else a + b
}

fun wrapping_sub_uN(a: uN, b: uN): uN {
    if (a >= b) a - b else N_MAX - (b - a) + 1
}

fun wrapping_mul_uN(a: uN, b: uN): uN {
    ((((a as u256) * (b as u256)) & N_MAX) as uN)
}

fun mul_div_uN(a: uN, b: uN, divisor: uN): uN {
    assert!(divisor != 0, E_DIVISION_BY_ZERO);
    (((a as u256) * (b as u256) / (divisor as u256)) as uN)
}

fun mul_div_up_uN(a: uN, b: uN, divisor: uN): uN {
    assert!(divisor != 0, E_DIVISION_BY_ZERO);
    let wide_divisor = (divisor as u256);
    ((((a as u256) * (b as u256) + (wide_divisor - 1)) / wide_divisor) as uN)
}

fun wrapping_mul_u256(a: u256, b: u256): u256 {
    let (_, low) = full_product(a, b);
    low
}

fun mul_div_u256(a: u256, b: u256, divisor: u256): u256 {
    let (quotient, _) = divide_product(a, b, divisor);
    quotient
}

fun mul_div_up_u256(a: u256, b: u256, divisor: u256): u256 {
    let (quotient, remainder) = divide_product(a, b, divisor);
    if (remainder == 0) quotient else quotient + 1
}

/// The high and the low half of a product of 512 bits.
fun full_product(a: u256, b: u256): (u256, u256) {
    let half: u256 = 0xffffffffffffffffffffffffffffffff;
    let lowest = (a & half) * (b & half);
    let first = (a >> 128) * (b & half) + (lowest >> 128);
    let second = (a & half) * (b >> 128) + (first & half);
    ((a >> 128) * (b >> 128) + (first >> 128) + (second >> 128), (second << 128) | (lowest & half))
}

/// The quotient and the remainder of `a * b / divisor`.
fun divide_product(a: u256, b: u256, divisor: u256): (u256, u256) {
    assert!(divisor != 0, E_DIVISION_BY_ZERO);
    let (mut remainder, mut bits) = full_product(a, b);
    if (remainder == 0) return (bits / divisor, bits % divisor);
    assert!(remainder < divisor, E_OVERFLOW);
    // Long division: the dividend leaves `bits` at the top as the quotient enters at the bottom.
    let mut rounds: u64 = 256;
    while (rounds > 0) {
        let gap = divisor - remainder - (bits >> 255);
        if (remainder >= gap) {
            remainder = remainder - gap;
            bits = (bits << 1) | 1;
        } else {
            remainder = 2 * remainder + (bits >> 255);
            bits = bits << 1;
        };
        rounds = rounds - 1;
    };
    (bits, remainder)
}
