#![no_std]
use twins::*;

const DEPOSIT: u64 = tag("global:deposit");
const WITHDRAW: u64 = tag("global:withdraw");
const SET_FEE: u64 = tag("global:set_fee");
const GET_HELD: u64 = tag("global:get_held");
const GET_FEES: u64 = tag("global:get_fees");
const DEPOSITED: u64 = tag("event:Deposited");
const WITHDRAWN: u64 = tag("event:Withdrawn");

const FEE_TOO_HIGH: ProgramError = ProgramError::Custom(6100);
const NOT_OWNER: ProgramError = ProgramError::Custom(6101);
const ZERO_AMOUNT: ProgramError = ProgramError::Custom(6102);
const LOCKED: ProgramError = ProgramError::Custom(6103);
const INSUFFICIENT: ProgramError = ProgramError::Custom(6104);
const MAX_FEE_BPS: u16 = 1_000;

#[repr(C, packed)]
struct Vault {
    owner: Address,
    fee_bps: u16,
    unlock_at: u64,
    held: u64,
    fees: u64,
}

#[repr(C, packed)]
struct Terms(u16, u64);

#[repr(C)]
struct Deposited(u64, Address, u64, u64);

program!(dispatch);

#[inline(always)]
fn dispatch(mut call: Call, method: u64) -> ProgramResult {
    match method {
        DEPOSIT => {
            let (&amount, vault, caller) = (
                call.arguments::<u64>()?,
                call.state::<Vault>()?,
                call.caller()?,
            );
            require(amount > 0, ZERO_AMOUNT)?;
            let fee = multiply(amount, vault.fee_bps.into())? / 10_000;
            vault.held = add(vault.held, amount.checked_sub(fee).ok_or(OVERFLOW)?)?;
            vault.fees = add(vault.fees, fee)?;
            emit(&Deposited(DEPOSITED, caller.address().clone(), amount, fee));
            answer(&{ vault.held })
        }
        WITHDRAW => {
            let (&amount, vault) = (call.arguments::<u64>()?, owned(&mut call)?);
            require(block_time() >= vault.unlock_at, LOCKED)?;
            vault.held = vault.held.checked_sub(amount).ok_or(INSUFFICIENT)?;
            emit(&[WITHDRAWN, amount, vault.held]);
            Ok(())
        }
        SET_FEE => {
            let (&fee_bps, vault) = (call.arguments::<u16>()?, owned(&mut call)?);
            require(fee_bps <= MAX_FEE_BPS, FEE_TOO_HIGH)?;
            vault.fee_bps = fee_bps;
            Ok(())
        }
        GET_HELD => call
            .arguments::<()>()
            .and_then(|()| answer(&{ call.state::<Vault>()?.held })),
        GET_FEES => call
            .arguments::<()>()
            .and_then(|()| answer(&{ call.state::<Vault>()?.fees })),
        INITIALIZE => {
            let (&Terms(fee_bps, lock_seconds), (vault, caller)) =
                (call.arguments()?, call.initialize::<Vault>()?);
            require(fee_bps <= MAX_FEE_BPS, FEE_TOO_HIGH)?;
            (vault.owner, vault.fee_bps) = (caller.address().clone(), fee_bps);
            vault.unlock_at = add(block_time(), lock_seconds)?;
            Ok(())
        }
        _ => Err(BAD_INPUT),
    }
}

#[inline(always)]
fn owned(call: &mut Call) -> Result<&'static mut Vault> {
    let vault = call.state::<Vault>()?;
    require(same(call.caller()?.address(), &vault.owner), NOT_OWNER).map(|()| vault)
}
