/// A stand-in, as in sui.move. Only a package that names it is compiled with it.
module sui::package;

public struct UpgradeCap has key, store { id: UID, package: ID }

public fun upgrade_package(cap: &UpgradeCap): ID { cap.package }

#[test_only]
public fun test_publish(package: ID, ctx: &mut TxContext): UpgradeCap {
    UpgradeCap { id: object::new(ctx), package }
}
