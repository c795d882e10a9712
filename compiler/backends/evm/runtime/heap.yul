// The bump allocator, and the list of payments that it holds until the entrypoint's body has ended.

function allocate(size) -> block {
    block := mload(FREE_POINTER)
    mstore(FREE_POINTER, add(block, size))
}

// A payment is three words: the next payment, the recipient and the amount. PAYMENTS holds the first, and
// the word after it the last.
function queue_payment(recipient, amount) {
    let payment := allocate(96)
    mstore(add(payment, 32), recipient)
    mstore(add(payment, 64), amount)
    let last := mload(add(PAYMENTS, 32))
    if iszero(last) { last := PAYMENTS }
    mstore(last, payment)
    mstore(add(PAYMENTS, 32), payment)
}

// All state is final by now, so a recipient that calls back finds nothing left to be paid again.
function make_payments() {
    let payment := mload(PAYMENTS)
    for /* words */ { } payment { payment := mload(payment) } {
        if iszero(call(gas(), mload(add(payment, 32)), mload(add(payment, 64)), 0, 0, 0, 0)) {
            FAIL_PaymentFailed()
        }
    }
}
