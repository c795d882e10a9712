pragma solidity ^0.8.30;

import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";

contract Token is ERC20("Test token", "TEST") {
    constructor(uint256 supply) {
        _mint(msg.sender, supply);
    }
}
