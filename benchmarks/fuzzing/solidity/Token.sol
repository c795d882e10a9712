pragma solidity ^0.8.30;

/// The twin of scenarios/token/token.py.
contract Token {
    address private owner;
    uint256 public totalSupply;
    mapping(address => uint256) public balanceOf;
    mapping(address => mapping(address => uint256)) public allowance;

    event Transfer(address indexed src, address indexed dst, uint256 amount);
    event Approval(address indexed holder, address indexed spender, uint256 amount);

    error Insufficient();
    error BadReceiver();
    error BadSpender();
    error NotAllowed();
    error NotOwner();

    constructor(address first, uint256 supply) {
        owner = first;
        totalSupply = supply;
        balanceOf[first] = supply;
    }

    function debit(address holder, uint256 amount) private {
        if (balanceOf[holder] < amount) revert Insufficient();
        balanceOf[holder] -= amount;
    }

    function move(address src, address dst, uint256 amount) private {
        if (dst == address(0)) revert BadReceiver();
        debit(src, amount);
        balanceOf[dst] += amount;
        emit Transfer(src, dst, amount);
    }

    function transfer(address to, uint256 amount) external returns (bool) {
        move(msg.sender, to, amount);
        return true;
    }

    function approve(address spender, uint256 amount) external returns (bool) {
        if (spender == address(0)) revert BadSpender();
        allowance[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
        return true;
    }

    function transferFrom(address src, address to, uint256 amount) external returns (bool) {
        uint256 allowed = allowance[src][msg.sender];
        if (allowed != type(uint256).max) {
            if (allowed < amount) revert NotAllowed();
            allowance[src][msg.sender] = allowed - amount;
        }
        move(src, to, amount);
        return true;
    }

    function mint(address to, uint256 amount) external {
        if (msg.sender != owner) revert NotOwner();
        if (to == address(0)) revert BadReceiver();
        totalSupply += amount;
        balanceOf[to] += amount;
        emit Transfer(address(0), to, amount);
    }

    function burn(uint256 amount) external {
        debit(msg.sender, amount);
        totalSupply -= amount;
        emit Transfer(msg.sender, address(0), amount);
    }
}
