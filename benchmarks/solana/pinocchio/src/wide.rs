//! Unsigned integers of 64-bit limbs, with the algorithms of the usual crates. Those, and `u128` itself,
//! need a 128-bit product or quotient, which upstream LLVM cannot compile for BPF.

use crate::*;

#[derive(Clone, Copy, Default)]
#[repr(transparent)]
pub struct U256(pub [u64; 4]);

const DIGIT: u64 = 0xffff_ffff;

/// Low, then high.
#[inline(always)]
fn product(a: u64, b: u64) -> (u64, u64) {
    let (a0, a1, b0, b1) = (a & DIGIT, a >> 32, b & DIGIT, b >> 32);
    let t = a1 * b0 + opaque(a0 * b0 >> 32);
    let u = a0 * b1 + (t & DIGIT);
    (a.wrapping_mul(b), a1 * b1 + (t >> 32) + (u >> 32))
}

/// Of a word that is not zero.
#[inline(always)]
pub fn leading_zeros(mut word: u64) -> u32 {
    let mut zeros = 0;
    for step in [32, 16, 8, 4, 2, 1] {
        if word >> (64 - step) == 0 {
            word <<= step;
            zeros += step;
        }
    }
    zeros
}

/// Quotient and remainder of two words by one whose top bit is set, and which exceeds `high`.
#[inline(always)]
pub fn divide_words(high: u64, low: u64, divisor: u64) -> (u64, u64) {
    let digit = |rest: u64, next: u64| {
        let top = unsafe { core::num::NonZero::new_unchecked(divisor >> 32) };
        let mut guess = rest / top;
        let (needed, left) = (guess * (divisor & DIGIT), (rest % top) << 32 | next);
        if needed > left {
            guess -= if needed - left > divisor { 2 } else { 1 };
        }
        (
            guess,
            (rest << 32 | next).wrapping_sub(guess.wrapping_mul(divisor)),
        )
    };
    let (first, rest) = digit(high, low >> 32);
    let (second, rest) = digit(rest, low & DIGIT);
    (first << 32 | second, rest)
}

#[inline(always)]
fn length(limbs: &[u64]) -> usize {
    limbs
        .iter()
        .rposition(|&limb| limb != 0)
        .map_or(0, |at| at + 1)
}

#[inline(always)]
fn funnel(high: u64, low: u64, shift: u32) -> u64 {
    high << shift | low >> 1 >> (63 - shift)
}

#[inline(never)]
fn whole_product(a: &U256, b: &U256, result: &mut [u64; 8]) {
    let used = length(&b.0);
    for i in 0..4 {
        if a.0[i] != 0 {
            let mut carry = 0;
            for j in 0..used {
                let (low, high) = product(a.0[i], b.0[j]);
                let (low, one) = low.overflowing_add(carry);
                let (low, other) = low.overflowing_add(result[i + j]);
                (result[i + j], carry) = (low, high + u64::from(one) + u64::from(other));
            }
            result[i + used] = carry;
        }
    }
}

/// Knuth's algorithm D. `u` has a spare limb of zero on top, and is used up. Gives the remainder.
#[inline(never)]
fn long_division(u: &mut [u64], divisor: &U256, quotient: &mut [u64; 8], remainder: &mut U256) {
    let (m, n) = (length(u), length(&divisor.0));
    unsafe { core::hint::assert_unchecked(n > 0 && m < u.len() && u.len() <= 9 && u.len() > 4) };
    if m < n {
        remainder.0 = [u[0], u[1], u[2], u[3]];
        return;
    }
    let shift = leading_zeros(divisor.0[n - 1]);
    let mut v = divisor.0;
    for limbs in [&mut v[..n], &mut u[..=m]] {
        let mut below = 0;
        for limb in limbs {
            (*limb, below) = (funnel(*limb, below, shift), *limb);
        }
    }
    if n == 1 {
        let mut rest = u[m];
        for at in (0..m).rev() {
            (quotient[at], rest) = divide_words(rest, u[at], v[0]);
        }
        remainder.0[0] = rest >> shift;
        return;
    }
    for at in (0..=m - n).rev() {
        let window = unsafe { u.get_unchecked_mut(at..=at + n) };
        let mut guess = u64::MAX;
        if window[n] < v[n - 1] {
            guess = divide_words(window[n], window[n - 1], v[n - 1]).0;
        }
        if guess == 0 {
            continue;
        }
        let mut borrow = 0;
        for j in 0..n {
            let (low, high) = product(guess, v[j]);
            let (low, one) = low.overflowing_add(borrow);
            let (left, other) = window[j].overflowing_sub(low);
            (window[j], borrow) = (left, high + u64::from(one) + u64::from(other));
        }
        let mut top = window[n].wrapping_sub(borrow);
        while top != 0 {
            guess -= 1;
            let mut carry = false;
            for j in 0..n {
                (window[j], carry) = window[j].carrying_add(v[j], carry);
            }
            top = top.wrapping_add(carry.into());
        }
        (window[n], quotient[at & 7]) = (0, guess);
    }
    for at in 0..n {
        remainder.0[at] = u[at] >> shift | u[at + 1] << 1 << (63 - shift);
    }
}

impl U256 {
    #[inline(always)]
    pub const fn from(word: u64) -> Self {
        Self([word, 0, 0, 0])
    }

    #[inline(always)]
    pub fn bit(position: u64) -> Self {
        let mut limbs = [0; 4];
        limbs[position as usize / 64 % 4] = 1 << (position % 64);
        Self(limbs)
    }

    #[inline(always)]
    pub fn is_zero(&self) -> bool {
        self.0[0] == 0 && self.0[1] == 0 && self.0[2] == 0 && self.0[3] == 0
    }

    #[inline(always)]
    pub fn below(&self, other: &Self) -> bool {
        for at in [3, 2, 1] {
            if self.0[at] != other.0[at] {
                return self.0[at] < other.0[at];
            }
        }
        self.0[0] < other.0[0]
    }

    #[inline(always)]
    pub fn bit_length(&self) -> u64 {
        match length(&self.0) {
            0 => 0,
            used => 64 * used as u64 - u64::from(leading_zeros(self.0[used - 1])),
        }
    }

    #[inline(always)]
    pub fn half(&self) -> Self {
        let [a, b, c, d] = self.0;
        Self([a >> 1 | b << 63, b >> 1 | c << 63, c >> 1 | d << 63, d >> 1])
    }

    #[inline(always)]
    pub fn add(&self, other: &Self) -> Result<Self> {
        let (mut sum, mut carry) = (*self, false);
        for at in 0..4 {
            (sum.0[at], carry) = self.0[at].carrying_add(other.0[at], carry);
        }
        require(!carry, OVERFLOW).map(|()| sum)
    }

    #[inline(always)]
    pub fn subtract(&self, other: &Self) -> Result<Self> {
        let (mut rest, mut borrow) = (*self, false);
        for at in 0..4 {
            (rest.0[at], borrow) = self.0[at].borrowing_sub(other.0[at], borrow);
        }
        require(!borrow, OVERFLOW).map(|()| rest)
    }

    #[inline(always)]
    pub fn multiply(&self, other: &Self) -> Result<Self> {
        let mut whole = [0; 8];
        whole_product(self, other, &mut whole);
        Self::fitted(&whole)
    }

    /// By less than 2^32.
    #[inline(always)]
    pub fn times(&self, digit: u64) -> Result<Self> {
        let (mut result, mut carry) = (*self, 0);
        for limb in &mut result.0 {
            let low = opaque((*limb & DIGIT) * digit) + carry;
            let high = (*limb >> 32) * digit + (low >> 32);
            (*limb, carry) = (high << 32 | low & DIGIT, high >> 32);
        }
        require(carry == 0, OVERFLOW).map(|()| result)
    }

    /// Quotient and remainder.
    #[inline(always)]
    pub fn divide(&self, divisor: &Self) -> Result<(Self, Self)> {
        require(!divisor.is_zero(), DIVISION_BY_ZERO)?;
        let ([a, b, c, d], mut quotient, mut remainder) = (self.0, [0; 8], Self::default());
        long_division(&mut [a, b, c, d, 0], divisor, &mut quotient, &mut remainder);
        Ok((Self(*quotient.first_chunk().unwrap()), remainder))
    }

    #[inline(always)]
    pub fn mul_div(&self, factor: &Self, divisor: &Self) -> Result<Self> {
        require(!divisor.is_zero(), DIVISION_BY_ZERO)?;
        let (mut whole, mut quotient) = ([0; 9], [0; 8]);
        whole_product(self, factor, whole.first_chunk_mut().unwrap());
        long_division(&mut whole, divisor, &mut quotient, &mut Self::default());
        Self::fitted(&quotient)
    }

    #[inline(always)]
    fn fitted(&[a, b, c, d, e, f, g, h]: &[u64; 8]) -> Result<Self> {
        require(e | f | g | h == 0, OVERFLOW).map(|()| Self([a, b, c, d]))
    }
}
