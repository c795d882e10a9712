// A stand-in for Aptos's modules of arithmetic.

module aptos_std::math64 {
    public fun max(a: u64, b: u64): u64 { if (a > b) a else b }

    public fun min(a: u64, b: u64): u64 { if (a < b) a else b }

    public fun average(a: u64, b: u64): u64 { min(a, b) + (max(a, b) - min(a, b)) / 2 }

    public fun clamp(x: u64, lower: u64, upper: u64): u64 { min(upper, max(lower, x)) }

    public fun pow(base: u64, exponent: u64): u64 {
        if (exponent == 0) return 1;
        let half = pow(base, exponent / 2);
        half * half * (if (exponent % 2 == 1) base else 1)
    }

    public fun sqrt(x: u64): u64 {
        let (root, bit) = (0, 1 << 31);
        while (bit > 0) {
            if ((root + bit) * (root + bit) <= x) root = root + bit;
            bit = bit >> 1;
        };
        root
    }

    public inline fun mul_div(a: u64, b: u64, divisor: u64): u64 {
        assert!(divisor != 0, std::error::invalid_argument(4));
        (((a as u128) * (b as u128) / (divisor as u128)) as u64)
    }

    public inline fun ceil_div(x: u64, divisor: u64): u64 {
        assert!(x != 0 || divisor != 0, std::error::invalid_argument(4));
        if (x == 0) 0 else (x - 1) / divisor + 1
    }
}

module aptos_std::math128 {
    public fun max(a: u128, b: u128): u128 { if (a > b) a else b }

    public fun min(a: u128, b: u128): u128 { if (a < b) a else b }

    public fun average(a: u128, b: u128): u128 { min(a, b) + (max(a, b) - min(a, b)) / 2 }

    public fun clamp(x: u128, lower: u128, upper: u128): u128 { min(upper, max(lower, x)) }

    public fun pow(base: u128, exponent: u128): u128 {
        if (exponent == 0) return 1;
        let half = pow(base, exponent / 2);
        half * half * (if (exponent % 2 == 1) base else 1)
    }

    public fun sqrt(x: u128): u128 {
        let (root, bit) = (0, 1 << 63);
        while (bit > 0) {
            if ((root + bit) * (root + bit) <= x) root = root + bit;
            bit = bit >> 1;
        };
        root
    }

    public inline fun mul_div(a: u128, b: u128, divisor: u128): u128 {
        assert!(divisor != 0, std::error::invalid_argument(4));
        (((a as u256) * (b as u256) / (divisor as u256)) as u128)
    }

    public inline fun ceil_div(x: u128, divisor: u128): u128 {
        assert!(x != 0 || divisor != 0, std::error::invalid_argument(4));
        if (x == 0) 0 else (x - 1) / divisor + 1
    }
}

module std::fixed_point32 {
    const EMULTIPLICATION: u64 = 0x20003;

    struct FixedPoint32 has copy, drop, store { value: u64 }

    /// The VM makes an argument with this.
    public fun create_from_raw_value(value: u64): FixedPoint32 { FixedPoint32 { value } }

    public fun get_raw_value(self: FixedPoint32): u64 { self.value }

    public fun multiply_u64(number: u64, factor: FixedPoint32): u64 {
        let product = ((number as u128) * (factor.value as u128)) >> 32;
        assert!(product >> 64 == 0, EMULTIPLICATION);
        (product as u64)
    }
}

module aptos_std::fixed_point64 {
    const EMULTIPLICATION: u64 = 0x20003;

    struct FixedPoint64 has copy, drop, store { value: u128 }

    /// The VM makes an argument with this.
    public fun create_from_raw_value(value: u128): FixedPoint64 { FixedPoint64 { value } }

    public fun get_raw_value(self: FixedPoint64): u128 { self.value }

    public fun multiply_u128(number: u128, factor: FixedPoint64): u128 {
        let product = ((number as u256) * (factor.value as u256)) >> 64;
        assert!(product >> 128 == 0, EMULTIPLICATION);
        (product as u128)
    }
}
