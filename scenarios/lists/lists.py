"""Local lists that grow and shrink, up to the 4,096 items that every target allows."""

from proofforge import Contract, Struct, bounded, u64, u256, view


class Bid(Struct):
    serial: u64
    amount: u256


class Lists(Contract):
    @view
    def fill(self, count: u64, index: u64) -> u64:
        squares: list[u64] = []
        for i in bounded(count, 5000):
            squares.append(i * i)
        return squares[index] + len(squares)

    @view
    def reverse_digits(self, number: u64, extra_pops: u64) -> u64:
        digits: list[u64] = []
        for _ in range(20):
            if number == 0:
                break
            digits.append(number % 10)
            number //= 10
        result = 0
        place = 1
        for _ in bounded(len(digits) + extra_pops, 25):
            result += digits.pop() * place
            place *= 10
        return result

    @view
    def interleaved(self, count: u64) -> u256:
        """Two lists grow in turn, so that each has to move past the other."""
        serials: list[u64] = []
        bids: list[Bid] = []
        for i in bounded(count, 100):
            serials.append(i)
            bids.append(Bid(i, u256(i) << 128))
        serials[0] = 1000
        summed: u256 = 0
        for i in bounded(len(bids), 100):
            summed += bids[i].amount + u256(bids[i].serial * serials[i] + serials[i])
        return summed
