pragma solidity ^0.8.30;

contract Loops {
    uint256 private constant SIZE = 16;
    uint64 private constant MODULUS = 2_147_483_647;

    error LoopBound();

    function sum_of_squares(uint64 n) external pure returns (uint64 total) {
        if (n > 1000) revert LoopBound();
        for (uint64 i = 0; i < n; ++i) {
            total += i * i;
        }
    }

    function collatz_steps(uint64 start) external pure returns (uint64 steps) {
        uint64 value = start;
        for (uint256 i = 0; i < 200; ++i) {
            if (value == 1) break;
            value = value % 2 == 0 ? value / 2 : value * 3 + 1;
            steps += 1;
        }
    }

    function median(uint64 seed) external pure returns (uint64) {
        uint64[SIZE] memory items;
        uint64 value = seed;
        for (uint256 i = 0; i < SIZE; ++i) {
            value = value * 48_271 % MODULUS;
            items[i] = value;
        }
        for (uint256 round = 0; round < SIZE - 1; ++round) {
            for (uint256 j = 0; j < SIZE - 1; ++j) {
                uint64 left = items[j];
                uint64 right = items[j + 1];
                if (left > right) {
                    items[j] = right;
                    items[j + 1] = left;
                }
            }
        }
        return items[SIZE / 2];
    }
}
