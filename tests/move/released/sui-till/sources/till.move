/// Written by ProofForge. Change the contract that it came from, not this file.
module till::till {
    use sui::event;
    use sui::table::{Self, Table};
    use till::till_runtime as runtime;

    /// NotInitialized
    const E_NOT_INITIALIZED: u64 = 8;
    /// AlreadyInitialized
    const E_ALREADY_INITIALIZED: u64 = 9;
    /// NotDeployer
    const E_NOT_DEPLOYER: u64 = 10;

    public struct State has key {
        id: UID,
        publisher: address,
        initialized: bool,
        rate: u64,
        sums: Table<address, u64>,
    }

    /// A transaction has no result, so an entry function emits its result as its last event.
    public struct Returned<T> has copy, drop {
        value: T,
    }

    fun init(ctx: &mut TxContext) {
        transfer::share_object(State {
            id: object::new(ctx),
            publisher: tx_context::sender(ctx),
            initialized: false,
            rate: 0,
            sums: table::new(ctx),
        });
    }

    #[test_only]
    public fun init_for_testing(ctx: &mut TxContext) {
        init(ctx);
    }

    entry fun initialize(state: &mut State, rate: u64, ctx: &TxContext) {
        let caller = tx_context::sender(ctx);
        assert!(!state.initialized, E_ALREADY_INITIALIZED);
        assert!(caller == state.publisher, E_NOT_DEPLOYER);
        state.initialized = true;
        state.rate = rate;
    }

    entry fun add(state: &mut State, amount: u64, ctx: &TxContext) {
        let caller = tx_context::sender(ctx);
        assert!(state.initialized, E_NOT_INITIALIZED);
        let t1 = runtime::read(&state.sums, caller, 0) + state.rate * amount;
        *runtime::slot(&mut state.sums, caller, 0) = t1;
        event::emit(Returned<u64> { value: t1 });
    }

    public fun sum_of(state: &State, who: address): u64 {
        assert!(state.initialized, E_NOT_INITIALIZED);
        runtime::read(&state.sums, who, 0)
    }
}
