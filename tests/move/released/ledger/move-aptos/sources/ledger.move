/// Written by ProofForge. Change the contract that it came from, not this file.
module ledger::ledger {
    use aptos_framework::event;
    use aptos_std::table::{Self, Table};
    use ledger::ledger_runtime as runtime;
    use std::signer;

    /// NotInitialized
    const E_NOT_INITIALIZED: u64 = 8;
    /// AlreadyInitialized
    const E_ALREADY_INITIALIZED: u64 = 9;
    /// NotDeployer
    const E_NOT_DEPLOYER: u64 = 10;
    /// TooBig
    const E_TOO_BIG: u64 = 100;

    struct State has key {
        initialized: bool,
        terms: Terms,
        debts: Table<DebtsKey, u64>,
    }

    struct DebtsKey has copy, drop, store {
        k0: address,
        k1: u64,
    }

    struct Terms has copy, drop, store {
        owner: address,
        percent: u64,
    }

    #[event]
    struct Lent has drop, store {
        amount: u64,
    }

    /// A transaction has no result, so an entry function emits its result as its last event.
    #[event]
    struct Returned<T> has drop, store {
        value: T,
    }

    fun init_module(package_signer: &signer) {
        move_to(
            package_signer,
            State { initialized: false, terms: zero_terms(), debts: table::new() },
        );
    }

    entry fun initialize(sender: &signer, percent: u64) acquires State {
        let caller = signer::address_of(sender);
        let state = borrow_global_mut<State>(@ledger);
        assert!(!state.initialized, E_ALREADY_INITIALIZED);
        assert!(runtime::is_publisher(caller, @ledger), E_NOT_DEPLOYER);
        state.initialized = true;
        state.terms = Terms { owner: caller, percent };
    }

    entry fun lend(sender: &signer, loan: u64, amount: u64) acquires State {
        let caller = signer::address_of(sender);
        let state = borrow_global_mut<State>(@ledger);
        assert!(state.initialized, E_NOT_INITIALIZED);
        assert!(amount < 1000, E_TOO_BIG);
        let t1 =
            runtime::read(&state.debts, DebtsKey { k0: caller, k1: loan }, 0) + (amount + runtime::mul_div_u64(amount, state.terms.percent, 100));
        *runtime::slot(&mut state.debts, DebtsKey { k0: caller, k1: loan }, 0) = t1;
        event::emit(Lent { amount });
        event::emit(Returned<u64> { value: t1 });
    }

    #[view]
    public fun debt(who: address, loan: u64): u64 acquires State {
        let state = borrow_global<State>(@ledger);
        assert!(state.initialized, E_NOT_INITIALIZED);
        runtime::read(&state.debts, DebtsKey { k0: who, k1: loan }, 0)
    }

    fun zero_terms(): Terms {
        Terms { owner: @0x0, percent: 0 }
    }
}
