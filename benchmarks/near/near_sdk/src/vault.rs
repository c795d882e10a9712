use near_sdk::json_types::U64;
use near_sdk::{AccountId, PanicOnDefault, env, near, require};
use near_sdk_peers::checked;

const BASIS_POINTS: u64 = 10_000;
const MAX_FEE_BPS: u16 = 1_000;

#[near(event_json(standard = "Vault"))]
pub enum Event {
    #[event_version("1.0.0")]
    #[serde(rename = "Deposited")]
    Deposited {
        sender: AccountId,
        amount: U64,
        fee: U64,
    },
    #[event_version("1.0.0")]
    #[serde(rename = "Withdrawn")]
    Withdrawn { amount: U64, remaining: U64 },
}

#[near(contract_state)]
#[derive(PanicOnDefault)]
pub struct Vault {
    owner: AccountId,
    fee_bps: u16,
    unlock_at: u64,
    held: u64,
    fees: u64,
}

fn now() -> u64 {
    env::block_timestamp() / 1_000_000_000
}

#[near]
impl Vault {
    #[init]
    pub fn new(fee_bps: u16, lock_seconds: U64) -> Self {
        require!(fee_bps <= MAX_FEE_BPS, "FeeTooHigh");
        Self {
            owner: env::predecessor_account_id(),
            fee_bps,
            unlock_at: checked(now().checked_add(lock_seconds.0)),
            held: 0,
            fees: 0,
        }
    }

    pub fn deposit(&mut self, amount: U64) -> U64 {
        require!(amount.0 > 0, "ZeroAmount");
        let fee = checked(amount.0.checked_mul(self.fee_bps.into())) / BASIS_POINTS;
        self.held = checked(self.held.checked_add(amount.0 - fee));
        self.fees = checked(self.fees.checked_add(fee));
        Event::Deposited {
            sender: env::predecessor_account_id(),
            amount,
            fee: fee.into(),
        }
        .emit();
        self.held.into()
    }

    pub fn withdraw(&mut self, amount: U64) {
        self.only_owner();
        require!(now() >= self.unlock_at, "Locked");
        require!(amount.0 <= self.held, "Insufficient");
        self.held -= amount.0;
        Event::Withdrawn {
            amount,
            remaining: self.held.into(),
        }
        .emit();
    }

    pub fn set_fee(&mut self, fee_bps: u16) {
        self.only_owner();
        require!(fee_bps <= MAX_FEE_BPS, "FeeTooHigh");
        self.fee_bps = fee_bps;
    }

    pub fn get_held(&self) -> U64 {
        self.held.into()
    }

    pub fn get_fees(&self) -> U64 {
        self.fees.into()
    }

    fn only_owner(&self) {
        require!(env::predecessor_account_id() == self.owner, "NotOwner");
    }
}
