pragma solidity ^0.8.30;

// solc moves a list in and out one item at a time, which would cost more than most routines do.

function loaded(uint256[] calldata given) pure returns (uint256[] memory items) {
    assembly ("memory-safe") {
        items := mload(0x40)
        let size := shl(5, add(given.length, 1))
        calldatacopy(items, sub(given.offset, 0x20), size)
        mstore(0x40, add(items, size))
    }
}

function answer(uint256[] memory items) pure {
    assembly {
        let start := sub(items, 0x20)
        mstore(start, 0x20)
        return(start, shl(5, add(mload(items), 2)))
    }
}
