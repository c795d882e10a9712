/// The test VM's inventory of objects. The natives are bound by this module's name.
#[test_only]
module sui::test_scenario {
    public struct Scenario has drop {}
    public struct Owners has drop { contents: vector<Owner> }
    public struct Owner has drop { object: ID, owner: address }

    /// The native makes more fields, after these.
    public struct TransactionEffects has drop {
        created: vector<ID>,
        written: vector<ID>,
        deleted: vector<ID>,
        transferred_to_account: Owners,
    }

    native fun end_transaction(): TransactionEffects;
    native fun take_shared_by_id<T: key>(scenario: &Scenario, id: ID): T;
    native fun take_from_address_by_id<T: key>(scenario: &Scenario, owner: address, id: ID): T;
    native fun most_recent_id_for_address<T: key>(owner: address): Option<ID>;

    public fun has_most_recent_for_address<T: key>(owner: address): bool {
        most_recent_id_for_address<T>(owner).is_some()
    }

    /// Ends the transaction, and takes an object that it shared.
    public fun take_newly_shared<T: key>(id: address): T {
        end_transaction();
        take_shared_by_id(&Scenario {}, object::id_from_address(id))
    }

    /// Ends the transaction, and gives the addresses that it sent objects to.
    public fun end_with_recipients(): vector<address> {
        let (mut effects, mut recipients) = (end_transaction(), vector[]);
        let sent = &mut effects.transferred_to_account.contents;
        while (sent.length() > 0) recipients.push_back(sent.pop_back().owner);
        recipients
    }

    public fun take_owned<T: key>(owner: address): T {
        take_from_address_by_id(&Scenario {}, owner, most_recent_id_for_address<T>(owner).extract())
    }
}
