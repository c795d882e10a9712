#![no_std]
use twins::*;

const SUM_OF_SQUARES: u64 = tag("global:sum_of_squares");
const COLLATZ_STEPS: u64 = tag("global:collatz_steps");
const MEDIAN: u64 = tag("global:median");

program!(dispatch);

#[inline(always)]
fn dispatch(mut call: Call, method: u64) -> ProgramResult {
    if method == INITIALIZE {
        return call
            .arguments::<()>()
            .and_then(|()| call.initialize::<()>().map(drop));
    }
    let (&argument, ()) = (call.arguments()?, call.state()?);
    answer(&match method {
        SUM_OF_SQUARES => sum_of_squares(argument)?,
        COLLATZ_STEPS => collatz_steps(argument)?,
        MEDIAN => median(argument)?,
        _ => return Err(BAD_INPUT),
    })
}

#[inline(always)]
fn sum_of_squares(n: u64) -> Result<u64> {
    require(n <= 1000, LOOP_BOUND)?;
    // LLVM would make a closed form of it, in 65 bits, which it cannot compile for BPF.
    Ok((0..n).map(|i| opaque(i * i)).sum())
}

#[inline(always)]
fn collatz_steps(mut value: u64) -> Result<u64> {
    let mut steps = 0;
    while steps < 200 && value != 1 {
        if value % 2 == 0 {
            value /= 2;
        } else {
            require(value <= (u64::MAX - 1) / 3, OVERFLOW)?;
            value = value * 3 + 1;
        }
        steps += 1;
    }
    Ok(steps)
}

#[inline(always)]
fn median(mut value: u64) -> Result<u64> {
    require(value <= u64::MAX / 48_271, OVERFLOW)?;
    let mut items: [u64; 16] = core::array::from_fn(|_| {
        value = value * 48_271 % 2_147_483_647;
        value
    });
    for _ in 0..15 {
        for j in 0..15 {
            if items[j] > items[j + 1] {
                items.swap(j, j + 1);
            }
        }
    }
    Ok(items[8])
}
