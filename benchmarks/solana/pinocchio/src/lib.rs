//! What the Pinocchio twins share. They take ProofForge's instructions and accounts, and make its checks.
//! They leave out what no measured call needs: calls from other contracts, and accounts in another order.
#![no_std]
#![feature(asm_experimental_arch)]
// The syscalls for one sysvar are cheaper than `sol_get_sysvar`.
#![allow(deprecated)]

mod accounts;
pub mod wide;

pub use accounts::{Call, Entry};
use pinocchio::syscalls::{sol_get_clock_sysvar, sol_log_data, sol_set_return_data};
pub use pinocchio::{AccountView, Address, ProgramResult, error::ProgramError};

pub type Result<T> = core::result::Result<T, ProgramError>;

pub const OVERFLOW: ProgramError = ProgramError::Custom(6001);
pub const DIVISION_BY_ZERO: ProgramError = ProgramError::Custom(6002);
pub const LOOP_BOUND: ProgramError = ProgramError::Custom(6004);
pub const BAD_INPUT: ProgramError = ProgramError::Custom(6006);

pub const INITIALIZE: u64 = tag("global:initialize");

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

/// Pinocchio's lazy entrypoint, which is its cheapest, for `fn(Call, u64) -> ProgramResult`.
#[macro_export]
macro_rules! program {
    ($dispatch:ident) => {
        #[unsafe(no_mangle)]
        unsafe extern "C" fn entrypoint(input: *mut u8, data: *const u8) -> u64 {
            let call = unsafe { $crate::Call::new(input, data) };
            match $dispatch(call, unsafe { data.cast::<u64>().read_unaligned() }) {
                Ok(()) => 0,
                Err(error) => error.into(),
            }
        }
    };
}

/// An Anchor discriminator.
pub const fn tag(name: &str) -> u64 {
    let hash = sha2_const_stable::Sha256::new()
        .update(name.as_bytes())
        .finalize();
    u64::from_le_bytes(*hash.first_chunk().unwrap())
}

#[inline(always)]
pub fn require(holds: bool, error: ProgramError) -> ProgramResult {
    if holds {
        return Ok(());
    }
    core::hint::cold_path();
    Err(error)
}

#[inline(always)]
pub fn add(a: u64, b: u64) -> Result<u64> {
    require(a.wrapping_add(b) >= b, OVERFLOW)?;
    Ok(a.wrapping_add(b))
}

/// `checked_mul` needs a 128-bit product, which upstream LLVM cannot compile for BPF.
#[inline(always)]
pub fn multiply(a: u64, b: u64) -> Result<u64> {
    require(
        (a | b) >> 32 == 0 || b == 0 || a <= opaque(u64::MAX / b),
        OVERFLOW,
    )?;
    Ok(a.wrapping_mul(b))
}

/// Costs nothing, and keeps LLVM from seeing a 128-bit product in the arithmetic around it.
#[inline(always)]
pub fn opaque(mut word: u64) -> u64 {
    unsafe { core::arch::asm!("/* {0} */", inout(reg) word, options(pure, nomem, nostack)) };
    word
}

#[inline(always)]
pub fn same(a: &Address, b: &Address) -> bool {
    let word = |key: &Address, at| unsafe {
        key.as_array()
            .as_ptr()
            .cast::<u64>()
            .add(at)
            .read_unaligned()
    };
    word(a, 0) == word(b, 0)
        && word(a, 1) == word(b, 1)
        && word(a, 2) == word(b, 2)
        && word(a, 3) == word(b, 3)
}

#[inline(always)]
pub fn bytes<T>(value: &T) -> &[u8] {
    unsafe { core::slice::from_raw_parts(core::ptr::from_ref(value).cast(), size_of::<T>()) }
}

#[inline(always)]
pub fn answer_bytes(data: &[u8]) -> ProgramResult {
    unsafe { sol_set_return_data(data.as_ptr(), data.len() as u64) };
    Ok(())
}

#[inline(always)]
pub fn answer<T>(value: &T) -> ProgramResult {
    answer_bytes(bytes(value))
}

#[inline(always)]
pub fn emit<T>(event: &T) {
    let parts = [bytes(event)];
    unsafe { sol_log_data(parts.as_ptr().cast(), 1) };
}

#[inline(always)]
pub fn block_time() -> u64 {
    let mut clock = core::mem::MaybeUninit::<[u64; 5]>::uninit();
    unsafe {
        sol_get_clock_sysvar(clock.as_mut_ptr().cast());
        clock.assume_init_ref()[4]
    }
}
