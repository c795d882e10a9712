pragma solidity ^0.8.30;

import {Token} from "./Token.sol";

contract TokenTest {
    address private constant ALICE = address(0xA11CE);
    address private constant BOB = address(0xB0B);
    address private constant CAROL = address(0xCA201);

    Token private token;

    function setUp() external {
        token = new Token(ALICE, 1000);
    }

    function targetSenders() external pure returns (address[] memory senders) {
        senders = new address[](3);
        (senders[0], senders[1], senders[2]) = (ALICE, BOB, CAROL);
    }

    /// Solidity cannot sum a mapping, so this is less than the invariant of the other token.
    function invariant_supply() external view {
        assert(token.balanceOf(ALICE) + token.balanceOf(BOB) + token.balanceOf(CAROL) <= token.totalSupply());
    }
}
