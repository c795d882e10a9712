"""A contract that CPython can run too. Every entry takes three small numbers.

`note` appends a digit to a log, so the log shows what was evaluated, and in which order.
"""

from collections.abc import Callable
from enum import Enum, auto
from typing import Final, Literal

from proofforge import Array, Bytes, Contract, Map, Struct, bounded, entry, u8, u64, u256

Row = Array[u64, Literal[3]]
Grid = Array[Row, Literal[2]]
Long = Array[u64, Literal[20]]
SCALE: Final = 7
TYPED: Final[u64] = SCALE * 3 - (1 - 2)
SQUARES: Final = Row(0, 1, TYPED // 5)


class Colour(Enum):
    RED = auto()
    GREEN = auto()


class Step(Enum):
    LOW = 5
    WIDE = 2**100
    NEXT = auto()


def step_after(step: Step) -> Step:
    match step:
        case Step.LOW:
            return Step.WIDE
        case Step.WIDE:
            return Step.NEXT
        case Step.NEXT:
            return Step.LOW


class Pair(Struct):
    a: u64
    b: u64 = SCALE


def digits(a: u64, /, b: u64 = 4, *, c: u64 = SCALE) -> u64:
    return a * 100 + b * 10 + c


def divided(a: u64, b: u64) -> tuple[u64, u64]:
    return a // b, a % b


def adder(k: u64) -> Callable[[u64], u64]:
    return lambda x: x + k


class Root:
    log: u256
    STEP: Final = 1
    __own: u64

    def note(self, digit: u64) -> u64:
        self.log = self.log * 10 + u256(digit % 9 + 1)
        return digit

    def walk(self, x: u64) -> u64:
        self.__own += 5
        return self.note(1) + x + self.__own


class Left(Root):
    def walk(self, x: u64) -> u64:
        return self.note(2) + super().walk(x * 2)


class Right(Root):
    __own: u64

    def walk(self, x: u64) -> u64:
        self.__own += 1
        return super().walk(x + 3) * self.note(3) + self.__own


class Meanings(Left, Right, Contract):
    row: Row
    grid: Grid
    held: Map[u64, u64]
    count: u64

    def before_the_class_constant(self, x: u64 = SCALE) -> u64:
        return x

    SCALE: Final = 100

    @staticmethod
    def after_the_class_constant(x: u64 = SCALE) -> u64:
        return x

    @property
    def ticket(self) -> u64:
        self.count += 1
        return self.count

    def demand(self, x: u64) -> u64:
        assert x != 2, "Two"
        return self.note(x)

    @entry
    def evaluated(self) -> u256:
        return self.log

    @entry
    def scopes(self, a: u64, b: u64, c: u64) -> u64:
        defaults = self.before_the_class_constant() * 1000 + self.after_the_class_constant()
        return defaults + SCALE * a + self.SCALE * b + Root.STEP * c + SQUARES[a]

    @entry
    def mixins(self, a: u64, b: u64, c: u64) -> u64:
        return self.walk(a) * 100 + Right.walk(self, b) + self.ticket * self.ticket + c

    @entry
    def chained(self, a: u64, b: u64, c: u64) -> bool:
        return self.note(a) < self.note(b) <= self.demand(c) != self.note(3)

    @entry
    def short_circuits(self, a: u64, b: u64, c: u64) -> bool:
        return (self.note(a) > 1 and 6 // b > 2) or not self.note(c) > 1 or self.demand(a) == 0

    @entry
    def eager_bools(self, a: u64, b: u64, c: u64) -> bool:
        return (self.note(a) > 1) & (self.demand(b) > 0) ^ (self.note(c) in (1, self.note(3)))

    @entry
    def conditionals(self, a: u64, b: u64, c: u64) -> u64:
        low, high = (a, self.note(b)) if self.note(a) < b else (self.note(b + 1), a)
        return (self.note(4) if c > 1 else 9 // c) + low * 10 + high * 100

    @entry
    def type_from_the_right(self, a: u64, b: u64, c: u64) -> u256:
        return ((1 << self.note(a) + 70) // (1 if b > 0 else 0)) + u256(self.demand(c))

    @entry
    def keywords(self, a: u64, b: u64, c: u64) -> u64:
        pair = Pair(b=self.note(b), a=self.demand(a))
        return digits(self.note(a), c=self.note(c), b=pair.b) + digits(pair.a) * Pair(1).b

    @entry
    def value_before_target(self, a: u64, b: u64, c: u64) -> u64:
        self.grid[self.note(a)][self.demand(b)] = 6 // self.note(c)
        return self.grid[0][1] * 10 + self.grid[1][0]

    @entry
    def read_before_change(self, a: u64, b: u64, c: u64) -> u64:
        self.row[self.note(a)] += self.demand(b) + 1
        self.count += self.ticket + c
        self.held[self.ticket] += self.ticket
        return self.row[1] * 1000 + self.count * 100 + self.held[2]

    @entry
    def outer_index_fails_first(self, a: u64, b: u64, c: u64) -> u64:
        return self.grid[a][2 // b] + len(self.grid[c])

    @entry
    def swaps(self, a: u64, b: u64, c: u64) -> u64:
        row = Row(1, 2, 3)
        a, b = b, a
        c, row[c] = a, c
        a = row[a] = b = a // 2
        (a, b), _ = divided(a + 7, b), 0
        return digits(a, b, c=c) * 1000 + digits(row[0], row[1], c=row[2])

    @entry
    def copies(self, a: u64, b: u64, c: u64) -> u64:
        self.row[0] = a
        mine = self.row.copy()
        self.row[0] = b
        grid = Grid(mine.copy(), self.row.copy())
        mine[0] = c
        return digits(grid[0][0], grid[1][0], c=mine[0])

    @entry
    def equality(self, a: u64, b: u64, c: u64) -> u64:
        left, right = Long(), Long()
        left[19], right[19], right[c] = a, b, c
        colour = Colour.RED if a == c else Colour.GREEN
        flags = [Pair(a, b) == Pair(b, c), left != right, c in left, a not in Row(b, c, 3)]
        flags.append(colour is Colour.RED)
        result = 0
        for flag in flags:
            result = result * 2 + u64(flag)
        return result

    @entry
    def presence(self, a: u64, b: u64, c: u64) -> bool:
        self.held[a] = 0
        del self.held[b]
        return self.held[c] == 0 and self.note(c) in self.held

    @entry
    def loop_variables(self, a: u64, b: u64, c: u64) -> u64:
        for i in range(2, 11, 3):
            last = i + a
            if i > b * 3:
                break
        for _ in range(2):
            k = divided(19, a + 2)[0] + divided(9, 5)[1]
            break
        for k in bounded(c, 2):
            c += 1
            k += 5
        for _ in range(5, 5):
            self.note(8)
        return digits(i, last, c=k) * 10 + c

    @entry
    def loop_else(self, a: u64, b: u64, c: u64) -> u64:
        for i in reversed(range(3)):
            for j in range(2):
                if j == a:
                    break
            else:
                continue
            if i == b:
                found = self.note(i)
                break
        else:
            found = 7 + c
        return found

    @entry
    def loop_subject_is_chosen_once(self, a: u64, b: u64, c: u64) -> u64:
        grid, total = Grid(Row(1, 2, 3), Row(4, 5, 6)), c
        for position, item in enumerate(grid[a]):
            a = b
            total = total * 10 + item * position
        return total

    @entry
    def slices(self, a: u64, b: u64, c: u64) -> u64:
        data: Bytes[Literal[4]] = b"\x01\x02\x03"
        total = 0
        for byte in data[a : b + c]:
            data = data[1:]
            total = total * 10 + u64(byte)
        last: u8 = data[c]
        return total * 100 + len(data[:b]) * 10 + u64(last)

    @entry
    def lists(self, a: u64, b: u64, c: u64) -> u64:
        items = [a, b, c]
        items[a] = items.pop() + len(items)
        items[0] += items.pop() * 10
        return items[b] + items.pop() + len(items)

    @entry
    def closures(self, a: u64, b: u64, c: u64) -> u64:
        add, noted = adder(a), self.note
        both: Callable[[u64], u64] = lambda a: add(noted(a)) * b  # noqa: E731
        return both(c) + both(self.ticket)

    @entry
    def entry_from_within(self, a: u64, b: u64, c: u64) -> u64:
        return c if a == 0 else self.note(a) + self.entry_from_within(a - 1, c, b)

    @entry
    def matching(self, a: u64, b: u64, c: u64) -> u64:
        total = 0
        for i in range(3):
            match self.note(a + i):
                case 0 | self.ticket | Root.STEP:
                    a = 2
                    continue
                case 3 if self.demand(b) > 0:
                    break
                case _ if 6 // c > 2:
                    total += 10
                case 4:
                    match b > c:
                        case True:
                            total += 100
            total += 1
        return total

    @entry
    def enum_values(self, a: u64, b: u64, c: u64) -> u256:
        colour = Colour.RED if a > b else Colour.GREEN
        step = step_after(Step.LOW if c > 1 else Step.WIDE if c > 0 else Step.NEXT)
        return step.value * u256(SQUARES[colour.value] + Step.LOW.value * self.note(a))
