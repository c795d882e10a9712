use near_sdk::store::LookupMap;
use near_sdk::{AccountId, env, near, require};
use near_sdk_peers::checked;
use wide::U256;

/// near-sdk stops at 128 bits, so NEAR's exchanges take a wider integer from the `uint` crate.
#[allow(clippy::manual_div_ceil, clippy::assign_op_pattern)] // in the macro's expansion
mod wide {
    use near_sdk::near;
    use near_sdk::serde::{Deserialize, Deserializer, Serialize, Serializer, de};

    uint::construct_uint! {
        #[near(serializers = [borsh])]
        pub struct U256(4);
    }

    impl Serialize for U256 {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.collect_str(self)
        }
    }

    impl<'de> Deserialize<'de> for U256 {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            U256::from_dec_str(&String::deserialize(deserializer)?).map_err(de::Error::custom)
        }
    }
}

#[near(event_json(standard = "Pool"))]
pub enum Event {
    #[event_version("1.0.0")]
    #[serde(rename = "Added")]
    Added {
        provider: AccountId,
        amount_a: U256,
        amount_b: U256,
        minted: U256,
    },
    #[event_version("1.0.0")]
    #[serde(rename = "Swapped")]
    Swapped {
        trader: AccountId,
        amount_in: U256,
        amount_out: U256,
    },
}

#[near(contract_state)]
pub struct Pool {
    reserve_a: U256,
    reserve_b: U256,
    total_shares: U256,
    shares: LookupMap<AccountId, U256>,
}

impl Default for Pool {
    fn default() -> Self {
        Self {
            reserve_a: U256::zero(),
            reserve_b: U256::zero(),
            total_shares: U256::zero(),
            shares: LookupMap::new(b"s"),
        }
    }
}

fn add(a: U256, b: U256) -> U256 {
    checked(a.checked_add(b))
}

fn mul(a: U256, b: U256) -> U256 {
    checked(a.checked_mul(b))
}

fn div(a: U256, b: U256) -> U256 {
    a.checked_div(b)
        .unwrap_or_else(|| env::panic_str("DivisionByZero"))
}

#[near]
impl Pool {
    pub fn add_liquidity(&mut self, amount_a: U256, amount_b: U256) -> U256 {
        let minted = if self.total_shares.is_zero() {
            amount_a
        } else {
            div(mul(amount_a, self.total_shares), self.reserve_a)
                .min(div(mul(amount_b, self.total_shares), self.reserve_b))
        };
        require!(!minted.is_zero(), "ZeroShares");
        self.reserve_a = add(self.reserve_a, amount_a);
        self.reserve_b = add(self.reserve_b, amount_b);
        self.total_shares = add(self.total_shares, minted);
        let provider = env::predecessor_account_id();
        let shares = self.shares.entry(provider.clone()).or_default();
        *shares = add(*shares, minted);
        Event::Added {
            provider,
            amount_a,
            amount_b,
            minted,
        }
        .emit();
        minted
    }

    pub fn swap(&mut self, amount_in: U256, min_out: U256) -> U256 {
        let amount_out = self.quote(amount_in);
        require!(amount_out >= min_out, "Slippage");
        self.reserve_a = add(self.reserve_a, amount_in);
        self.reserve_b = checked(self.reserve_b.checked_sub(amount_out));
        Event::Swapped {
            trader: env::predecessor_account_id(),
            amount_in,
            amount_out,
        }
        .emit();
        amount_out
    }

    pub fn quote(&self, amount_in: U256) -> U256 {
        let after_fee = mul(amount_in, 997.into());
        div(
            mul(after_fee, self.reserve_b),
            add(mul(self.reserve_a, 1000.into()), after_fee),
        )
    }
}
