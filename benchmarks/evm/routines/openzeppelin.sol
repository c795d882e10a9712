pragma solidity ^0.8.30;

// The routines that OpenZeppelin has, each in a contract of its own.

import {Arrays} from "@openzeppelin/contracts/utils/Arrays.sol";
import {Strings} from "@openzeppelin/contracts/utils/Strings.sol";
import {MerkleProof} from "@openzeppelin/contracts/utils/cryptography/MerkleProof.sol";
import {Math} from "@openzeppelin/contracts/utils/math/Math.sol";
import {answer, loaded} from "lists.sol";

contract SquareRoot {
    function square_root(uint256 x) external pure returns (uint256) {
        return Math.sqrt(x);
    }
}

contract SquareRoot128 {
    function square_root_128(uint128 x) external pure returns (uint128) {
        return uint128(Math.sqrt(x));
    }
}

contract BitLength {
    function bit_length(uint256 x) external pure returns (uint256) {
        unchecked {
            return 256 - Math.clz(x);
        }
    }
}

contract Scale {
    function scale(uint256 a, uint256 b, uint256 divisor) external pure returns (uint256) {
        return Math.mulDiv(a, b, divisor);
    }
}

contract ScaleUp {
    function scale_up(uint256 a, uint256 b, uint256 divisor) external pure returns (uint256) {
        return Math.mulDiv(a, b, divisor, Math.Rounding.Ceil);
    }
}

contract NewtonRoot {
    function newton_root(uint256 x) external pure returns (uint256) {
        return Math.sqrt(x);
    }
}

contract Log2 {
    function log2(uint256 x) external pure returns (uint256) {
        return Math.log2(x);
    }
}

contract Log10 {
    function log10(uint256 x) external pure returns (uint256) {
        return Math.log10(x);
    }
}

contract Sort {
    function sort(uint256[] calldata given) external pure returns (uint256[] memory) {
        uint256[] memory items = loaded(given);
        answer(Arrays.sort(items));
    }
}

contract Search {
    function search(uint256[] calldata given, uint256 wanted) external pure returns (uint256) {
        uint256[] memory items = loaded(given);
        uint256 at = Arrays.lowerBoundMemory(items, wanted);
        return at < items.length && items[at] == wanted ? at : items.length;
    }
}

contract VerifyProof {
    function verify_proof(bytes32[] calldata proof, bytes32 root, bytes32 leaf) external pure returns (bool) {
        return MerkleProof.verifyCalldata(proof, root, leaf);
    }
}

contract ParseDecimal {
    function parse_decimal(bytes memory text) external pure returns (uint256) {
        return Strings.parseUint(string(text));
    }
}

contract ParseHex {
    function parse_hex(bytes memory text) external pure returns (uint256) {
        return Strings.parseHexUint(string(text));
    }
}
