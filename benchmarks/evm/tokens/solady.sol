pragma solidity ^0.8.30;

import {ERC20} from "solady/src/tokens/ERC20.sol";

contract Token is ERC20 {
    constructor(uint256 supply) {
        _mint(msg.sender, supply);
    }

    function name() public pure override returns (string memory) {
        return "Test token";
    }

    function symbol() public pure override returns (string memory) {
        return "TEST";
    }

    // Ours grants nobody an allowance by default, so this one does not pay for that either.
    function _givePermit2InfiniteAllowance() internal pure override returns (bool) {
        return false;
    }
}
