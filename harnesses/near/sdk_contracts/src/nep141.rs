//! A token that leaves every decision to the library.

use crate::standards::fungible_token::events::FtMint;
use crate::standards::fungible_token::{FungibleToken, FungibleTokenCore, FungibleTokenResolver};
use crate::standards::storage_management::{
    StorageBalance, StorageBalanceBounds, StorageManagement,
};
use near_sdk::json_types::U128;
use near_sdk::{AccountId, NearToken, PanicOnDefault, PromiseOrValue, near};

#[near(contract_state)]
#[derive(PanicOnDefault)]
pub struct Token {
    ledger: FungibleToken,
}

#[near]
impl Token {
    #[init]
    pub fn new(owner_id: AccountId, total_supply: U128) -> Self {
        let mut ledger = FungibleToken::new(b"a");
        ledger.internal_register_account(&owner_id);
        ledger.internal_deposit(&owner_id, total_supply.0);
        let minted = FtMint {
            owner_id: &owner_id,
            amount: total_supply,
            memo: None,
        };
        minted.emit();
        Self { ledger }
    }

    #[payable]
    pub fn ft_transfer(&mut self, receiver_id: AccountId, amount: U128, memo: Option<String>) {
        self.ledger.ft_transfer(receiver_id, amount, memo);
    }

    #[payable]
    pub fn ft_transfer_call(
        &mut self,
        receiver_id: AccountId,
        amount: U128,
        memo: Option<String>,
        msg: String,
    ) -> PromiseOrValue<U128> {
        self.ledger.ft_transfer_call(receiver_id, amount, memo, msg)
    }

    #[private]
    pub fn ft_resolve_transfer(
        &mut self,
        sender_id: AccountId,
        receiver_id: AccountId,
        amount: U128,
    ) -> U128 {
        self.ledger
            .ft_resolve_transfer(sender_id, receiver_id, amount)
    }

    pub fn ft_balance_of(&self, account_id: AccountId) -> U128 {
        self.ledger.ft_balance_of(account_id)
    }

    pub fn ft_total_supply(&self) -> U128 {
        self.ledger.ft_total_supply()
    }

    #[payable]
    pub fn storage_deposit(
        &mut self,
        account_id: Option<AccountId>,
        registration_only: Option<bool>,
    ) -> StorageBalance {
        self.ledger.storage_deposit(account_id, registration_only)
    }

    #[payable]
    pub fn storage_withdraw(&mut self, amount: Option<NearToken>) -> StorageBalance {
        self.ledger.storage_withdraw(amount)
    }

    #[payable]
    pub fn storage_unregister(&mut self, force: Option<bool>) -> bool {
        self.ledger.storage_unregister(force)
    }

    pub fn storage_balance_bounds(&self) -> StorageBalanceBounds {
        self.ledger.storage_balance_bounds()
    }

    pub fn storage_balance_of(&self, account_id: AccountId) -> Option<StorageBalance> {
        self.ledger.storage_balance_of(account_id)
    }
}
