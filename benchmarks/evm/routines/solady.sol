pragma solidity ^0.8.30;

// The routines that solady has. Each is a contract of its own, so that it pays the least for dispatch.

import {FixedPointMathLib} from "solady/src/utils/FixedPointMathLib.sol";
import {JSONParserLib} from "solady/src/utils/JSONParserLib.sol";
import {LibBit} from "solady/src/utils/LibBit.sol";
import {LibSort} from "solady/src/utils/LibSort.sol";
import {MerkleProofLib} from "solady/src/utils/MerkleProofLib.sol";
import {answer, loaded} from "lists.sol";

contract SquareRoot {
    function square_root(uint256 x) external pure returns (uint256) {
        return FixedPointMathLib.sqrt(x);
    }
}

contract SquareRoot128 {
    function square_root_128(uint128 x) external pure returns (uint128) {
        return uint128(FixedPointMathLib.sqrt(x));
    }
}

contract BitLength {
    function bit_length(uint256 x) external pure returns (uint256) {
        unchecked {
            return 256 - LibBit.clz(x);
        }
    }
}

contract Scale {
    function scale(uint256 a, uint256 b, uint256 divisor) external pure returns (uint256) {
        return FixedPointMathLib.fullMulDiv(a, b, divisor);
    }
}

contract ScaleUp {
    function scale_up(uint256 a, uint256 b, uint256 divisor) external pure returns (uint256) {
        return FixedPointMathLib.fullMulDivUp(a, b, divisor);
    }
}

contract NewtonRoot {
    function newton_root(uint256 x) external pure returns (uint256) {
        return FixedPointMathLib.sqrt(x);
    }
}

contract CubeRoot {
    function cube_root(uint256 x) external pure returns (uint256) {
        return FixedPointMathLib.cbrt(x);
    }
}

contract Log2 {
    function log2(uint256 x) external pure returns (uint256) {
        return FixedPointMathLib.log2(x);
    }
}

contract Log10 {
    function log10(uint256 x) external pure returns (uint256) {
        return FixedPointMathLib.log10(x);
    }
}

contract Power {
    function power(uint256 base, uint64 exponent) external pure returns (uint256) {
        return FixedPointMathLib.rpow(base, exponent, 1e18);
    }
}

contract Gcd {
    function gcd(uint256 a, uint256 b) external pure returns (uint256) {
        return FixedPointMathLib.gcd(a, b);
    }
}

contract Factorial {
    function factorial(uint64 n) external pure returns (uint256) {
        return FixedPointMathLib.factorial(n);
    }
}

contract CountBits {
    function count_bits(uint256 bitmap) external pure returns (uint256) {
        return LibBit.popCount(bitmap);
    }
}

contract LowestBit {
    function lowest_bit(uint256 bitmap) external pure returns (uint256) {
        return LibBit.ffs(bitmap);
    }
}

contract Sort {
    function sort(uint256[] calldata given) external pure returns (uint256[] memory) {
        uint256[] memory items = loaded(given);
        LibSort.insertionSort(items);
        answer(items);
    }
}

contract Search {
    function search(uint256[] calldata given, uint256 wanted) external pure returns (uint256) {
        uint256[] memory items = loaded(given);
        (bool found, uint256 at) = LibSort.searchSorted(items, wanted);
        return found ? at : items.length;
    }
}

contract IsSorted {
    function is_sorted(uint256[] calldata given) external pure returns (bool) {
        uint256[] memory items = loaded(given);
        return LibSort.isSorted(items);
    }
}

contract Reverse {
    function reverse(uint256[] calldata given) external pure returns (uint256[] memory) {
        uint256[] memory items = loaded(given);
        LibSort.reverse(items);
        answer(items);
    }
}

contract Distinct {
    function distinct(uint256[] calldata given) external pure returns (uint256[] memory) {
        uint256[] memory items = loaded(given);
        LibSort.uniquifySorted(items);
        answer(items);
    }
}

contract VerifyProof {
    function verify_proof(bytes32[] calldata proof, bytes32 root, bytes32 leaf) external pure returns (bool) {
        return MerkleProofLib.verifyCalldata(proof, root, leaf);
    }
}

contract ParseDecimal {
    function parse_decimal(bytes memory text) external pure returns (uint256) {
        return JSONParserLib.parseUint(string(text));
    }
}

contract ParseHex {
    function parse_hex(bytes memory text) external pure returns (uint256) {
        return JSONParserLib.parseUintFromHex(string(text));
    }
}
