pragma solidity ^0.8.30;

contract Token {
    address private owner;
    uint64 private supply;
    mapping(address => uint64) private balances;
    mapping(address => mapping(address => uint64)) private allowances;

    event Transfer(address indexed src, address indexed dst, uint64 amount);
    event Approval(address indexed holder, address indexed spender, uint64 amount);

    error Insufficient();
    error NotOwner();
    error NotAllowed();

    constructor() {
        owner = msg.sender;
    }

    function move(address src, address dst, uint64 amount) private {
        uint64 balance = balances[src];
        if (balance < amount) revert Insufficient();
        balances[src] = balance - amount;
        balances[dst] += amount;
        emit Transfer(src, dst, amount);
    }

    function mint(address to, uint64 amount) external {
        if (msg.sender != owner) revert NotOwner();
        supply += amount;
        balances[to] += amount;
        emit Transfer(address(0), to, amount);
    }

    function transfer(address to, uint64 amount) external {
        move(msg.sender, to, amount);
    }

    function approve(address spender, uint64 amount) external {
        allowances[msg.sender][spender] = amount;
        emit Approval(msg.sender, spender, amount);
    }

    function transfer_from(address src, address to, uint64 amount) external {
        uint64 allowed = allowances[src][msg.sender];
        if (allowed < amount) revert NotAllowed();
        allowances[src][msg.sender] = allowed - amount;
        move(src, to, amount);
    }

    function balance_of(address who) external view returns (uint64) {
        return balances[who];
    }
}
