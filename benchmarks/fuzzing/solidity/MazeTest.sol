pragma solidity ^0.8.30;

import {Maze} from "./Maze.sol";

interface Cheats {
    function toString(uint256 value) external pure returns (string memory);
    function writeFile(string calldata path, string calldata data) external;
}

contract MazeTest {
    Cheats private constant VM = Cheats(address(uint160(uint256(keccak256("hevm cheat code")))));

    Maze private maze;

    function setUp() external {
        maze = new Maze();
    }

    /// It notes a bug and never fails, so that one campaign hunts them all and spends nothing on shrinking.
    function invariant_bugs() external {
        uint256 bug = maze.bug();
        if (bug != 0) VM.writeFile(string.concat("found/", VM.toString(bug - 1)), "");
    }
}
