#![no_std]
use twins::{wide::*, *};

const SQUARE_ROOT: u64 = tag("global:square_root");
const SQUARE_ROOT_128: u64 = tag("global:square_root_128");
const BIT_LENGTH: u64 = tag("global:bit_length");
const SCALE: u64 = tag("global:scale");
const NEWTON_ROOT: u64 = tag("global:newton_root");
const POWER: u64 = tag("global:power");
const GCD: u64 = tag("global:gcd");
const FACTORIAL: u64 = tag("global:factorial");

const WAD: u64 = 1_000_000_000_000_000_000;

#[repr(C)]
struct Power(U256, u64);

program!(dispatch);

#[inline(always)]
fn dispatch(mut call: Call, method: u64) -> ProgramResult {
    if method == INITIALIZE {
        return call
            .arguments::<()>()
            .and_then(|()| call.initialize::<()>().map(drop));
    }
    call.state::<()>()?;
    answer(&match method {
        SQUARE_ROOT_128 => return answer(&[square_root_128(call.arguments()?), 0]),
        SQUARE_ROOT => square_root(call.arguments()?)?,
        BIT_LENGTH => U256::from(call.arguments::<U256>()?.bit_length()),
        SCALE => {
            let [a, b, divisor] = call.arguments::<[U256; 3]>()?;
            a.mul_div(b, divisor)?
        }
        NEWTON_ROOT => newton_root(call.arguments()?)?,
        POWER => power(call.arguments()?)?,
        GCD => gcd(*call.arguments()?)?,
        FACTORIAL => factorial(*call.arguments()?)?,
        _ => return Err(BAD_INPUT),
    })
}

/// `u64::isqrt` checks a product for overflow, which upstream LLVM cannot compile for BPF.
#[inline(always)]
fn word_root(x: u64) -> u64 {
    let mut root = 1 << (64 - leading_zeros(x | 1)).div_ceil(2);
    while root != 0 && x / root < root {
        root = (root + x / root) / 2;
    }
    root
}

/// Newton's method from above, on a value that is scaled so that every divisor has its top bit set.
#[inline(always)]
fn square_root_128(&[low, high]: &[u64; 2]) -> u64 {
    if high == 0 {
        return word_root(low);
    }
    let shift = leading_zeros(high) & !1;
    let (high, low) = (high << shift | low >> 1 >> (63 - shift), low << shift);
    let mut root = word_root(high) << 32 | 0xffff_ffff;
    while high < root {
        let quotient = divide_words(high, low, root).0;
        if quotient >= root {
            break;
        }
        root = quotient + (root - quotient) / 2;
    }
    root >> (shift / 2)
}

#[inline(always)]
fn square_root(x: &U256) -> Result<U256> {
    let mut root = U256::bit(x.bit_length().div_ceil(2));
    while !root.is_zero() {
        let better = root.add(&x.divide(&root)?.0)?.half();
        if !better.below(&root) {
            break;
        }
        root = better;
    }
    Ok(root)
}

#[inline(always)]
fn newton_root(x: &U256) -> Result<U256> {
    if x.is_zero() {
        return Ok(*x);
    }
    let mut root = U256::bit(x.bit_length().div_ceil(2));
    for _ in 0..7 {
        root = root.add(&x.divide(&root)?.0)?.half();
    }
    let other = x.divide(&root)?.0;
    Ok(if other.below(&root) { other } else { root })
}

#[inline(always)]
fn power(&Power(mut base, mut exponent): &Power) -> Result<U256> {
    let (wad, half) = (U256::from(WAD), U256::from(WAD / 2));
    let mut result = if exponent % 2 == 1 { base } else { wad };
    while exponent > 1 {
        exponent /= 2;
        base = base.multiply(&base)?.add(&half)?.divide(&wad)?.0;
        if exponent % 2 == 1 {
            result = result.multiply(&base)?.add(&half)?.divide(&wad)?.0;
        }
    }
    Ok(result)
}

#[inline(always)]
fn gcd([mut a, mut b]: [U256; 2]) -> Result<U256> {
    while !b.is_zero() {
        (a, b) = (b, a.divide(&b)?.1);
    }
    Ok(a)
}

#[inline(always)]
fn factorial(n: u64) -> Result<U256> {
    require(n <= 57, LOOP_BOUND)?;
    let mut product = U256::from(1);
    for i in 0..n {
        product = product.times(i + 1)?;
    }
    Ok(product)
}
