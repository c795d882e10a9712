use near_sdk::json_types::U64;
use near_sdk::{near, require};
use near_sdk_peers::checked;

const SIZE: usize = 16;
const MODULUS: u64 = 2_147_483_647;

#[near(contract_state)]
#[derive(Default)]
pub struct Loops {}

// Without `self`, near-sdk does not load the state, which these methods do not need.
#[near]
impl Loops {
    pub fn sum_of_squares(n: U64) -> U64 {
        require!(n.0 <= 1000, "LoopBound");
        U64((0..n.0).map(|i| i * i).sum())
    }

    pub fn collatz_steps(start: U64) -> U64 {
        let mut value = start.0;
        let mut steps = 0;
        while steps < 200 && value != 1 {
            value = if value.is_multiple_of(2) {
                value / 2
            } else {
                checked(checked(value.checked_mul(3)).checked_add(1))
            };
            steps += 1;
        }
        U64(steps)
    }

    pub fn median(seed: U64) -> U64 {
        let mut items = [0; SIZE];
        let mut value = seed.0;
        for item in &mut items {
            value = checked(value.checked_mul(48_271)) % MODULUS;
            *item = value;
        }
        for _ in 0..SIZE - 1 {
            for j in 0..SIZE - 1 {
                if items[j] > items[j + 1] {
                    items.swap(j, j + 1);
                }
            }
        }
        U64(items[SIZE / 2])
    }
}
