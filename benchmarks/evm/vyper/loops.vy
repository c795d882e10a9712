SIZE: constant(uint256) = 16
MODULUS: constant(uint64) = 2_147_483_647


@external
@pure
def sum_of_squares(n: uint64) -> uint64:
    total: uint64 = 0
    for i: uint64 in range(n, bound=1000):
        total += i * i
    return total


@external
@pure
def collatz_steps(start: uint64) -> uint64:
    current: uint64 = start
    steps: uint64 = 0
    for i: uint256 in range(200):
        if current == 1:
            break
        current = current // 2 if current % 2 == 0 else current * 3 + 1
        steps += 1
    return steps


@external
@pure
def median(seed: uint64) -> uint64:
    items: uint64[SIZE] = empty(uint64[SIZE])
    current: uint64 = seed
    for i: uint256 in range(SIZE):
        current = current * 48_271 % MODULUS
        items[i] = current
    for i: uint256 in range(SIZE - 1):
        for j: uint256 in range(SIZE - 1):
            left: uint64 = items[j]
            right: uint64 = items[j + 1]
            if left > right:
                items[j] = right
                items[j + 1] = left
    return items[SIZE // 2]
