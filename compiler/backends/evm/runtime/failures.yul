// The tails that every failure shares.

function revert_with(selector) {
    mstore(0, selector)
    revert(28, 4)
}

// Panic(uint256)
function panic(code) {
    mstore(32, code)
    mstore(0, 0x4e487b71)
    revert(28, 36)
}

// Error(string), whose text is already at 96.
function revert_with_text(length) {
    mstore(64, length)
    mstore(32, 32)
    mstore(0, 0x08c379a0)
    revert(28, add(68, and(add(length, 31), not(31))))
}
