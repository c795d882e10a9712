pragma solidity ^0.8.30;

contract Vault {
    uint64 private constant BASIS_POINTS = 10_000;
    uint16 private constant MAX_FEE_BPS = 1_000;

    address private owner;
    uint16 private feeBps;
    uint64 private unlockAt;
    uint64 private held;
    uint64 private fees;

    event Deposited(address indexed sender, uint64 amount, uint64 fee);
    event Withdrawn(uint64 amount, uint64 remaining);

    error FeeTooHigh();
    error NotOwner();
    error ZeroAmount();
    error Locked();
    error Insufficient();

    constructor(uint16 initialFeeBps, uint64 lockSeconds) {
        if (initialFeeBps > MAX_FEE_BPS) revert FeeTooHigh();
        owner = msg.sender;
        feeBps = initialFeeBps;
        unlockAt = uint64(block.timestamp) + lockSeconds;
    }

    modifier onlyOwner() {
        if (msg.sender != owner) revert NotOwner();
        _;
    }

    function deposit(uint64 amount) external returns (uint64) {
        if (amount == 0) revert ZeroAmount();
        uint64 fee = amount * feeBps / BASIS_POINTS;
        held += amount - fee;
        fees += fee;
        emit Deposited(msg.sender, amount, fee);
        return held;
    }

    function withdraw(uint64 amount) external onlyOwner {
        if (block.timestamp < unlockAt) revert Locked();
        if (amount > held) revert Insufficient();
        held -= amount;
        emit Withdrawn(amount, held);
    }

    function set_fee(uint16 newFeeBps) external onlyOwner {
        if (newFeeBps > MAX_FEE_BPS) revert FeeTooHigh();
        feeBps = newFeeBps;
    }

    function get_held() external view returns (uint64) {
        return held;
    }

    function get_fees() external view returns (uint64) {
        return fees;
    }
}
