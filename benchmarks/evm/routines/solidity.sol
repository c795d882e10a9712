pragma solidity ^0.8.30;

// The routines that neither library has with the same results, as an expert would write them.

contract Exponential {
    function exponential(int256 x) external pure returns (int256) {
        int256 ln2 = 693147180559945309;
        int256 shifted = x + ln2 / 2;
        unchecked {
            int256 doublings = shifted / ln2 - (shifted % ln2 < 0 ? int256(1) : int256(0));
            int256 rest = x - doublings * ln2;
            int256 term = 1e18;
            int256 total = 1e18;
            for (int256 divisor = 1e18; divisor < 13e18; divisor += 1e18) {
                int256 product = term * rest;
                term = product < 0 ? ~(~product / divisor) : product / divisor;
                total += term;
            }
            if (doublings < 0) return total >> uint256(-doublings);
            require(total <= type(int256).max >> uint256(doublings));
            return total << uint256(doublings);
        }
    }
}

contract PriceAtTick {
    function price_at_tick(uint64 tick) external pure returns (uint256 ratio) {
        require(tick < 2 ** 16);
        unchecked {
            ratio = tick & 1 != 0 ? 0xfffcb933bd6fad37aa2d162d1a594001 : 1 << 128;
            if (tick & 2 != 0) ratio = (ratio * 0xfff97272373d413259a46990580e2139) >> 128;
            if (tick & 4 != 0) ratio = (ratio * 0xfff2e50f5f656932ef12357cf3c7fdcb) >> 128;
            if (tick & 8 != 0) ratio = (ratio * 0xffe5caca7e10e4e61c3624eaa0941ccf) >> 128;
            if (tick & 16 != 0) ratio = (ratio * 0xffcb9843d60f6159c9db58835c926643) >> 128;
            if (tick & 32 != 0) ratio = (ratio * 0xff973b41fa98c081472e6896dfb254bf) >> 128;
            if (tick & 64 != 0) ratio = (ratio * 0xff2ea16466c96a3843ec78b326b52860) >> 128;
            if (tick & 128 != 0) ratio = (ratio * 0xfe5dee046a99a2a811c461f1969c3052) >> 128;
            if (tick & 256 != 0) ratio = (ratio * 0xfcbe86c7900a88aedcffc83b479aa3a3) >> 128;
            if (tick & 512 != 0) ratio = (ratio * 0xf987a7253ac413176f2b074cf7815e53) >> 128;
            if (tick & 1024 != 0) ratio = (ratio * 0xf3392b0822b70005940c7a398e4b70f2) >> 128;
            if (tick & 2048 != 0) ratio = (ratio * 0xe7159475a2c29b7443b29c7fa6e889d8) >> 128;
            if (tick & 4096 != 0) ratio = (ratio * 0xd097f3bdfd2022b8845ad8f792aa5825) >> 128;
            if (tick & 8192 != 0) ratio = (ratio * 0xa9f746462d870fdf8a65dc1f90e061e4) >> 128;
            if (tick & 16384 != 0) ratio = (ratio * 0x70d869a156d2a1b890bb3df62baf32f6) >> 128;
            if (tick & 32768 != 0) ratio = (ratio * 0x31be135f97d08fd981231505542fcfa5) >> 128;
        }
    }
}
