use near_sdk::json_types::U64;
use near_sdk::store::LookupMap;
use near_sdk::{AccountId, PanicOnDefault, env, near, require};
use near_sdk_peers::checked;

#[near(event_json(standard = "Token"))]
pub enum Event<'a> {
    #[event_version("1.0.0")]
    #[serde(rename = "Transfer")]
    Transfer {
        src: &'a str,
        dst: &'a str,
        amount: U64,
    },
    #[event_version("1.0.0")]
    #[serde(rename = "Approval")]
    Approval {
        holder: &'a str,
        spender: &'a str,
        amount: U64,
    },
}

#[near(contract_state)]
#[derive(PanicOnDefault)]
pub struct Token {
    owner: AccountId,
    supply: u64,
    balances: LookupMap<AccountId, u64>,
    allowances: LookupMap<(AccountId, AccountId), u64>,
}

#[near]
impl Token {
    #[init]
    pub fn new() -> Self {
        Self {
            owner: env::predecessor_account_id(),
            supply: 0,
            balances: LookupMap::new(b"b"),
            allowances: LookupMap::new(b"a"),
        }
    }

    pub fn mint(&mut self, to: AccountId, amount: U64) {
        require!(env::predecessor_account_id() == self.owner, "NotOwner");
        self.supply = checked(self.supply.checked_add(amount.0));
        self.credit("", to, amount);
    }

    pub fn transfer(&mut self, to: AccountId, amount: U64) {
        self.move_between(env::predecessor_account_id(), to, amount);
    }

    pub fn approve(&mut self, spender: AccountId, amount: U64) {
        let holder = env::predecessor_account_id();
        Event::Approval {
            holder: holder.as_str(),
            spender: spender.as_str(),
            amount,
        }
        .emit();
        self.allowances.set((holder, spender), Some(amount.0));
    }

    pub fn transfer_from(&mut self, src: AccountId, to: AccountId, amount: U64) {
        let key = (src.clone(), env::predecessor_account_id());
        let allowed = self.allowances.entry(key).or_default();
        require!(*allowed >= amount.0, "NotAllowed");
        *allowed -= amount.0;
        self.move_between(src, to, amount);
    }

    pub fn balance_of(&self, who: AccountId) -> U64 {
        U64(self.balances.get(&who).copied().unwrap_or_default())
    }

    fn move_between(&mut self, src: AccountId, dst: AccountId, amount: U64) {
        let balance = self.balances.entry(src.clone()).or_default();
        require!(*balance >= amount.0, "Insufficient");
        *balance -= amount.0;
        self.credit(src.as_str(), dst, amount);
    }

    fn credit(&mut self, src: &str, dst: AccountId, amount: U64) {
        Event::Transfer {
            src,
            dst: dst.as_str(),
            amount,
        }
        .emit();
        let balance = self.balances.entry(dst).or_default();
        *balance = checked(balance.checked_add(amount.0));
    }
}
