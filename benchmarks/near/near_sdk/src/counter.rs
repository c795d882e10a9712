use near_sdk::json_types::U64;
use near_sdk::near;
use near_sdk_peers::checked;

#[near(contract_state)]
#[derive(Default)]
pub struct Counter {
    count: u64,
}

#[near]
impl Counter {
    pub fn increment(&mut self) {
        self.count = checked(self.count.checked_add(1));
    }

    pub fn get(&self) -> U64 {
        self.count.into()
    }
}
