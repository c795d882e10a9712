#![no_std]
use twins::*;

const MINT: u64 = tag("global:mint");
const TRANSFER: u64 = tag("global:transfer");
const APPROVE: u64 = tag("global:approve");
const TRANSFER_FROM: u64 = tag("global:transfer_from");
const BALANCE_OF: u64 = tag("global:balance_of");
const BALANCES: u64 = tag("account:balances_entry");
const ALLOWANCES: u64 = tag("account:allowances_entry");
const TRANSFERRED: u64 = tag("event:Transfer");
const APPROVED: u64 = tag("event:Approval");

const INSUFFICIENT: ProgramError = ProgramError::Custom(6100);
const NOT_OWNER: ProgramError = ProgramError::Custom(6101);
const NOT_ALLOWED: ProgramError = ProgramError::Custom(6102);

#[repr(C, packed)]
struct Token {
    owner: Address,
    supply: u64,
}

#[repr(C)]
struct To(Address, u64);

#[repr(C)]
struct Between(Address, To);

#[repr(C)]
struct Event(u64, Address, Address, u64);

program!(dispatch);

#[inline(always)]
fn dispatch(mut call: Call, method: u64) -> ProgramResult {
    match method {
        TRANSFER => {
            let (to, _, caller) = (call.arguments()?, call.state::<Token>()?, call.caller()?);
            transfer(&mut call, &caller, caller.address(), to, |_| Ok(()))
        }
        TRANSFER_FROM => {
            let (Between(src, to), _, caller) =
                (call.arguments()?, call.state::<Token>()?, call.caller()?);
            let allowance = call.entry(ALLOWANCES, [src, caller.address()])?;
            transfer(&mut call, &caller, src, to, |call| {
                take(allowance.writable(call, &caller)?, to.1, NOT_ALLOWED)
            })
        }
        MINT => {
            let (To(to, amount), token, caller) =
                (call.arguments()?, call.state::<Token>()?, call.caller()?);
            require(same(caller.address(), &token.owner), NOT_OWNER)?;
            token.supply = add(token.supply, *amount)?;
            give(
                call.entry(BALANCES, [to])?.writable(&call, &caller)?,
                *amount,
            )?;
            emit(&Event(TRANSFERRED, Address::default(), to.clone(), *amount));
            Ok(())
        }
        APPROVE => {
            let (To(spender, amount), _, caller) =
                (call.arguments()?, call.state::<Token>()?, call.caller()?);
            let allowance = call
                .entry(ALLOWANCES, [caller.address(), spender])?
                .writable(&call, &caller)?;
            unsafe { *allowance = *amount };
            emit(&Event(
                APPROVED,
                caller.address().clone(),
                spender.clone(),
                *amount,
            ));
            Ok(())
        }
        BALANCE_OF => {
            let (who, _) = (call.arguments()?, call.state::<Token>()?);
            answer::<u64>(&call.entry(BALANCES, [who])?.get(&call)?)
        }
        INITIALIZE => {
            let ((), (token, caller)) = (call.arguments()?, call.initialize::<Token>()?);
            token.owner = caller.address().clone();
            Ok(())
        }
        _ => Err(BAD_INPUT),
    }
}

/// `first` runs once every account has been taken.
#[inline(always)]
fn transfer(
    call: &mut Call,
    payer: &AccountView,
    src: &Address,
    To(dst, amount): &To,
    first: impl FnOnce(&Call) -> ProgramResult,
) -> ProgramResult {
    let (source, target) = (call.entry(BALANCES, [src])?, call.entry(BALANCES, [dst])?);
    first(call)?;
    take(source.writable(call, payer)?, *amount, INSUFFICIENT)?;
    give(target.writable(call, payer)?, *amount)?;
    emit(&Event(TRANSFERRED, src.clone(), dst.clone(), *amount));
    Ok(())
}

#[inline(always)]
fn take(held: *mut u64, amount: u64, error: ProgramError) -> ProgramResult {
    unsafe { require(*held >= amount, error).map(|()| *held -= amount) }
}

#[inline(always)]
fn give(held: *mut u64, amount: u64) -> ProgramResult {
    unsafe { add(*held, amount).map(|sum| *held = sum) }
}
