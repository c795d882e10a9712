pragma solidity ^0.8.30;

contract Counter {
    uint64 private count;

    function increment() external {
        count += 1;
    }

    function get() external view returns (uint64) {
        return count;
    }
}
