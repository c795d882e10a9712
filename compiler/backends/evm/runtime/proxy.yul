// The ERC-1967 proxy of an upgradeable contract. It answers its admin's two selectors itself, whoever calls, and
// forwards any other. The build refuses a method that has either.

function forward() {
    calldatacopy(0, 0, calldatasize())
    let succeeded := delegatecall(gas(), sload(IMPLEMENTATION_SLOT), 0, calldatasize(), 0, 0)
    returndatacopy(0, 0, returndatasize())
    if succeeded { return(0, returndatasize()) }
    revert(0, returndatasize())
}

// The address that the admin's call starts with.
function admins_choice() -> chosen {
    if xor(caller(), sload(ADMIN_SLOT)) { FAIL_NotDeployer() }
    if callvalue() { FAIL_NotPayable() }
    chosen := calldataload(4)
    if or(shr(160, chosen), lt(calldatasize(), 36)) { FAIL_BadInput() }
}

// The new code gets this same selector, which `forward` never passes on, so nobody else can start its migration.
// The old code's address and the data follow. It answers with the selector, as code of another kind would not.
function upgrade_to_and_call() {
    let implementation := admins_choice()
    if tload(LOCK) { FAIL_Reentered() }
    let size := calldataload(68)
    if or(xor(calldataload(36), 64), or(shr(32, size), gt(add(size, 100), calldatasize()))) { FAIL_BadInput() }
    mstore(0, 0x4f1ef286)
    mstore(32, sload(IMPLEMENTATION_SLOT))
    calldatacopy(64, 100, size)
    set_implementation(implementation)
    if iszero(delegatecall(gas(), implementation, 28, add(size, 36), 0, 32)) {
        returndatacopy(0, 0, returndatasize())
        revert(0, returndatasize())
    }
    if or(xor(returndatasize(), 32), xor(mload(0), 0x4f1ef286)) { FAIL_BadInput() }
    stop()
}

function change_admin() {
    set_admin(admins_choice())
    stop()
}

function set_implementation(implementation) {
    sstore(IMPLEMENTATION_SLOT, implementation)
    log2(0, 0, UPGRADED_TOPIC, implementation)
}

function set_admin(admin) {
    mstore(0, sload(ADMIN_SLOT))
    mstore(32, admin)
    sstore(ADMIN_SLOT, admin)
    log1(0, 64, ADMIN_CHANGED_TOPIC)
}
