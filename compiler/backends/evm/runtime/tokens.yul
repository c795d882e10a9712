// Other people's ERC-20 tokens. An entry that moves one holds the lock, so a token that calls back is refused.

// The contract's own balance, and whether the token told it. Some tokens pad their answers.
function ask_balance(token) -> told, amount {
    mstore(0, 0x70a08231)
    mstore(32, address())
    told := staticcall(gas(), token, 28, 36, 0, 32)
    told := and(told, gt(returndatasize(), 31))
    amount := mload(0)
}

// Whether a transfer was made. Older tokens answer with nothing, so the caller must know that there is code.
function ask_transfer(token, request, size) -> made {
    made := call(gas(), token, 0, request, size, 0, 32)
    made := and(made, or(iszero(returndatasize()), and(gt(returndatasize(), 31), eq(mload(0), 1))))
}

function bind_token(token) {
    if iszero(extcodesize(token)) { FAIL_BadInput() }
    let told, amount := ask_balance(token)
    if iszero(told) { FAIL_BadInput() }
}

// A fee makes less arrive. Whatever comes beyond the amount is a gift. `request` is room for four words.
function collect_token(token, amount, request) -> arrived {
    if amount {
        if iszero(extcodesize(token)) { FAIL_PeerFailed() }
        let told, before := ask_balance(token)
        if iszero(told) { FAIL_PeerFailed() }
        mstore(request, 0x23b872dd)
        mstore(add(request, 32), caller())
        mstore(add(request, 64), address())
        mstore(add(request, 96), amount)
        if iszero(ask_transfer(token, add(request, 28), 100)) { FAIL_InsufficientFunds() }
        told, arrived := ask_balance(token)
        if iszero(told) { FAIL_PeerFailed() }
        if lt(arrived, before) { FAIL_InsufficientFunds() }
        arrived := sub(arrived, before)
        if gt(arrived, amount) { arrived := amount }
    }
}

// A transfer is five words: the next transfer, the token, and the call of `transfer`. TRANSFERS holds the first,
// and the word after it the last.
function queue_transfer(token, recipient, amount) {
    if iszero(extcodesize(token)) { FAIL_PaymentFailed() }
    let transfer := allocate(160)
    mstore(add(transfer, 32), token)
    mstore(add(transfer, 64), 0xa9059cbb)
    mstore(add(transfer, 96), recipient)
    mstore(add(transfer, 128), amount)
    let last := mload(add(TRANSFERS, 32))
    if iszero(last) { last := TRANSFERS }
    mstore(last, transfer)
    mstore(add(TRANSFERS, 32), transfer)
}

function make_transfers() {
    let transfer := mload(TRANSFERS)
    for /* words */ { } transfer { transfer := mload(transfer) } {
        if iszero(ask_transfer(mload(add(transfer, 32)), add(transfer, 92), 68)) { FAIL_PaymentFailed() }
    }
}
