#![no_std]
use twins::*;

const INCREMENT: u64 = tag("global:increment");
const GET: u64 = tag("global:get");

#[repr(C, packed)]
struct Counter {
    count: u64,
}

program!(dispatch);

#[inline(always)]
fn dispatch(mut call: Call, method: u64) -> ProgramResult {
    call.arguments::<()>()?;
    match method {
        INCREMENT => {
            let counter = call.state::<Counter>()?;
            counter.count = add(counter.count, 1)?;
            Ok(())
        }
        GET => answer(call.state::<Counter>()?),
        INITIALIZE => call.initialize::<Counter>().map(drop),
        _ => Err(BAD_INPUT),
    }
}
