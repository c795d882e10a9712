pragma solidity ^0.8.30;

contract Pool {
    uint256 private reserveA;
    uint256 private reserveB;
    uint256 private totalShares;
    mapping(address => uint256) private shares;

    event Added(address indexed provider, uint256 amountA, uint256 amountB, uint256 minted);
    event Swapped(address indexed trader, uint256 amountIn, uint256 amountOut);

    error ZeroShares();
    error Slippage();

    function outputFor(uint256 amountIn) private view returns (uint256) {
        uint256 afterFee = amountIn * 997;
        return afterFee * reserveB / (reserveA * 1000 + afterFee);
    }

    function add_liquidity(uint256 amountA, uint256 amountB) external returns (uint256 minted) {
        minted = amountA;
        uint256 total = totalShares;
        if (total > 0) {
            uint256 byA = amountA * total / reserveA;
            uint256 byB = amountB * total / reserveB;
            minted = byA < byB ? byA : byB;
        }
        if (minted == 0) revert ZeroShares();
        reserveA += amountA;
        reserveB += amountB;
        totalShares = total + minted;
        shares[msg.sender] += minted;
        emit Added(msg.sender, amountA, amountB, minted);
    }

    function swap(uint256 amountIn, uint256 minOut) external returns (uint256 amountOut) {
        amountOut = outputFor(amountIn);
        if (amountOut < minOut) revert Slippage();
        reserveA += amountIn;
        reserveB -= amountOut;
        emit Swapped(msg.sender, amountIn, amountOut);
    }

    function quote(uint256 amountIn) external view returns (uint256) {
        return outputFor(amountIn);
    }
}
