#![no_std]
use twins::{wide::U256, *};

const ADD_LIQUIDITY: u64 = tag("global:add_liquidity");
const SWAP: u64 = tag("global:swap");
const QUOTE: u64 = tag("global:quote");
const SHARES: u64 = tag("account:shares_entry");
const ADDED: u64 = tag("event:Added");
const SWAPPED: u64 = tag("event:Swapped");

const ZERO_SHARES: ProgramError = ProgramError::Custom(6100);
const SLIPPAGE: ProgramError = ProgramError::Custom(6101);

#[repr(C, packed)]
struct Pool {
    reserve_a: U256,
    reserve_b: U256,
    total_shares: U256,
}

#[repr(C)]
struct Event<const N: usize>(u64, Address, [U256; N]);

program!(dispatch);

#[inline(always)]
fn dispatch(mut call: Call, method: u64) -> ProgramResult {
    match method {
        SWAP => {
            let ([amount, least], pool, caller) = (
                call.arguments::<[U256; 2]>()?,
                call.state()?,
                call.caller()?,
            );
            let output = output_for(pool, amount)?;
            require(!output.below(least), SLIPPAGE)?;
            pool.reserve_a = { pool.reserve_a }.add(amount)?;
            pool.reserve_b = { pool.reserve_b }.subtract(&output)?;
            emit(&Event(SWAPPED, caller.address().clone(), [*amount, output]));
            answer(&output)
        }
        QUOTE => answer(&output_for(call.state()?, call.arguments()?)?),
        ADD_LIQUIDITY => {
            let ([a, b], pool, caller) = (
                call.arguments::<[U256; 2]>()?,
                call.state::<Pool>()?,
                call.caller()?,
            );
            let (mut minted, total) = (*a, pool.total_shares);
            if !total.is_zero() {
                let for_a = a.multiply(&total)?.divide(&{ pool.reserve_a })?.0;
                let for_b = b.multiply(&total)?.divide(&{ pool.reserve_b })?.0;
                minted = if for_a.below(&for_b) { for_a } else { for_b };
            }
            require(!minted.is_zero(), ZERO_SHARES)?;
            pool.reserve_a = { pool.reserve_a }.add(a)?;
            pool.reserve_b = { pool.reserve_b }.add(b)?;
            pool.total_shares = total.add(&minted)?;
            let shares: *mut U256 = call
                .entry(SHARES, [caller.address()])?
                .writable(&call, &caller)?;
            unsafe { *shares = (*shares).add(&minted)? };
            emit(&Event(ADDED, caller.address().clone(), [*a, *b, minted]));
            answer(&minted)
        }
        INITIALIZE => call
            .arguments::<()>()
            .and_then(|()| call.initialize::<Pool>().map(drop)),
        _ => Err(BAD_INPUT),
    }
}

#[inline(always)]
fn output_for(pool: &Pool, amount: &U256) -> Result<U256> {
    let after_fee = amount.times(997)?;
    let scaled = after_fee.multiply(&{ pool.reserve_b })?;
    Ok(scaled
        .divide(&{ pool.reserve_a }.times(1000)?.add(&after_fee)?)?
        .0)
}
