#![no_std]
use core::mem::MaybeUninit;

use pinocchio::syscalls::{sol_keccak256, sol_memmove_};
use twins::{wide::U256, *};

const SORT: u64 = tag("global:sort");
const SEARCH: u64 = tag("global:search");
const IS_SORTED: u64 = tag("global:is_sorted");
const REVERSE: u64 = tag("global:reverse");
const VERIFY_PROOF: u64 = tag("global:verify_proof");
const PARSE_DECIMAL: u64 = tag("global:parse_decimal");

const BAD_DIGIT: ProgramError = ProgramError::Custom(6100);
const CAPACITY: usize = 24;

/// From its fifth byte on, it is a `Vec` in Borsh.
#[repr(C)]
struct Numbers([u32; 2], [U256; CAPACITY]);

program!(dispatch);

#[inline(always)]
fn dispatch(mut call: Call, method: u64) -> ProgramResult {
    if method == INITIALIZE {
        return call
            .arguments::<()>()
            .and_then(|()| call.initialize::<()>().map(drop));
    }
    let (data, ()) = (call.data()?, call.state()?);
    match method {
        SORT => changed(data, sort),
        REVERSE => changed(data, <[U256]>::reverse),
        SEARCH => {
            let (items, wanted) = list(data, CAPACITY)?;
            answer(&search(items, wanted))
        }
        IS_SORTED => {
            let (items, ()) = list::<U256, _>(data, CAPACITY)?;
            answer(&items.windows(2).all(|pair| !pair[1].below(&pair[0])))
        }
        VERIFY_PROOF => {
            let (proof, [root, leaf]) = list::<U256, [U256; 2]>(data, 20)?;
            let node = proof
                .iter()
                .fold(*leaf, |node, sibling| parent(&node, sibling));
            answer(&(0..4).all(|at| node.0[at] == root.0[at]))
        }
        PARSE_DECIMAL => {
            let ((text, ()), mut number) = (list::<u8, _>(data, 78)?, U256::default());
            require(!text.is_empty(), BAD_DIGIT)?;
            for character in text {
                require(character.is_ascii_digit(), BAD_DIGIT)?;
                number = number
                    .times(10)?
                    .add(&U256::from((character - b'0').into()))?;
            }
            answer(&number)
        }
        _ => Err(BAD_INPUT),
    }
}

/// A list, and the other arguments after it.
#[inline(always)]
fn list<T, Rest>(data: &[u8], capacity: usize) -> Result<(&[T], &Rest)> {
    let (length, data) = data.split_first_chunk().ok_or(BAD_INPUT)?;
    let (length, items) = (
        u32::from_le_bytes(*length) as usize,
        data.as_ptr().cast::<T>(),
    );
    require(
        length <= capacity && data.len() == length * size_of::<T>() + size_of::<Rest>(),
        BAD_INPUT,
    )?;
    Ok(unsafe {
        (
            core::slice::from_raw_parts(items, length),
            &*items.add(length).cast(),
        )
    })
}

#[inline(always)]
fn changed(data: &[u8], change: impl FnOnce(&mut [U256])) -> ProgramResult {
    let length = list::<U256, ()>(data, CAPACITY)?.0.len();
    let mut copy = MaybeUninit::<Numbers>::uninit();
    unsafe {
        let start = copy.as_mut_ptr().cast::<u8>().add(4);
        sol_memmove_(start, data.as_ptr(), data.len() as u64);
        change(core::slice::from_raw_parts_mut(start.add(4).cast(), length));
        answer_bytes(core::slice::from_raw_parts(start, data.len()))
    }
}

#[inline(always)]
fn sort(items: &mut [U256]) {
    let first = items.as_mut_ptr();
    for i in 1..items.len() {
        unsafe {
            let mut hole = first.add(i);
            let key = *hole;
            while hole > first && key.below(&*hole.sub(1)) {
                *hole = *hole.sub(1);
                hole = hole.sub(1);
            }
            *hole = key;
        }
    }
}

#[inline(always)]
fn search(items: &[U256], wanted: &U256) -> u64 {
    let (mut low, mut high) = (0, items.len());
    while low < high {
        let middle = (low + high) / 2;
        let item = unsafe { items.get_unchecked(middle) };
        if item.below(wanted) {
            low = middle + 1;
        } else if wanted.below(item) {
            high = middle;
        } else {
            return middle as u64;
        }
    }
    items.len() as u64
}

/// Hashes are ordered as big-endian numbers.
#[inline(always)]
fn parent(a: &U256, b: &U256) -> U256 {
    let differing = (0..4).find(|&at| a.0[at] != b.0[at]).unwrap_or(0);
    let in_order = a.0[differing].swap_bytes() < b.0[differing].swap_bytes();
    let parts = if in_order {
        [bytes(a), bytes(b)]
    } else {
        [bytes(b), bytes(a)]
    };
    let mut hash = MaybeUninit::<U256>::uninit();
    unsafe {
        sol_keccak256(parts.as_ptr().cast(), 2, hash.as_mut_ptr().cast());
        hash.assume_init()
    }
}
