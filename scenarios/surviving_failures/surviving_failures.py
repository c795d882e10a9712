"""Expressions that tempt an optimiser to drop a check along with the work."""

from proofforge import Contract, entry, u8, u64, view


def ignore(value: u64) -> u64:
    return 7


class SurvivingFailures(Contract):
    armed: bool
    scratch: u64

    @view
    def scaled(self, x: u64) -> u64:
        return x * 8

    @view
    def ratio_to_self(self, x: u64) -> u64:
        return x // x

    @view
    def remainder_by_self(self, x: u64) -> u64:
        return x % x

    @view
    def zero_over(self, x: u64) -> u64:
        return 0 // x

    @view
    def known_sum(self) -> u8:
        first: u8 = 200
        second: u8 = 100
        return first + second

    @view
    def there_and_back(self, x: u64, y: u64) -> u64:
        return x + y - y

    @view
    def down_and_up(self, x: u64) -> u64:
        return x - 5 + 5

    @view
    def doubled_and_halved(self, x: u64) -> u64:
        return x * 2 // 2

    @view
    def times_zero(self, x: u64) -> u64:
        return (x + 1) * 0

    @view
    def unused_argument(self, x: u64) -> u64:
        return ignore(x - 1)

    @view
    def narrowed_and_widened(self, x: u64) -> u64:
        return u64(u8(x))

    @view
    def always_true(self, x: u64) -> bool:
        return x + 1 > x

    @view
    def wrong_guard(self, x: u64, y: u64) -> u64:
        if x <= y:
            return x - y
        return y - x + 1

    @view
    def guard_outlived(self, x: u64) -> u64:
        assert x < 10, "TooBig"
        step = x
        for _ in range(3):
            step = step * 4_000_000
        return step

    @entry
    def overwritten(self, x: u64) -> None:
        self.scratch = 100 // x
        self.scratch = 1

    @entry
    def require_armed(self) -> None:
        assert self.armed, "NotReady"

    @entry
    def require_armed_silently(self) -> None:
        assert self.armed

    @entry
    def arm(self) -> None:
        self.armed = True
