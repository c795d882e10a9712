"""An entry made of the loops that the optimiser reasons about: counters, cursors, searches, tables and lists.

Its numbers are small and its guards are often off by one, so a check that is wrongly removed is soon missed.
"""

from random import Random

from proofforge.testkit.fuzz.programs.statements import suite

_CURSORS = ("i", "j", "k")
_OPENING = """items: List[u64, Literal[6]] = given.copy()
table: Array[u64, Literal[4]] = Array[u64, Literal[4]](3, 0, 2, 1)
text: Bytes[Literal[8]] = b.to_bytes(8, "little")[: a % 9]
n: u64 = a % 7
tally: u64 = 0
signed: i8 = i8(b % 50) - 25
wide: u256 = u256(a % 4) << 126 | u256(b % 5)"""
_STATE = """rounds: u64

def note_round(self, amount: u64) -> u64:
    if amount == 3:
        return 0
    self.rounds = (self.rounds + amount) % 5
    return self.rounds"""
_EXTRAS = "tally ^= u64(wide % 1000003) ^ u64(i64(signed) + 128) << 48 ^ self.rounds << 56"
_RESULT = "return tally ^ i << 8 ^ j << 16 ^ k << 24 ^ u64(small) << 32 ^ u64(len(items)) << 40"


def random_loops(rng: Random) -> str:
    writer = _Writer(rng)
    starts = ("0", "0", "1", "n", "b % 4", "len(items)", "len(items) // 2", "min(n, len(items))")
    lines = [_OPENING, *(f"{name}: u64 = {rng.choice(starts)}" for name in _CURSORS)]
    lines.append(f"small: u8 = {rng.choice(('0', '240', '250', 'u8(b % 256)'))}")
    lines += [writer.scan() if rng.random() < 0.3 else writer.loop(1) for _ in range(rng.randint(1, 2))]
    lines += [
        writer.branch(0) if rng.random() < 0.4 else writer.statement(0),
        suite("for item in items", "tally = wrapping_mul(tally, 31) ^ item"),
        _EXTRAS,
        _RESULT,
    ]
    head = "def walk(self, given: List[u64, Literal[6]], a: u64, b: u64) -> u64"
    return f"{_STATE}\n\n@entry\n" + suite(head, "\n".join(lines))


class _Writer:
    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.indexes: list[str] = []
        self.count = 0

    def number(self) -> str:
        rng = self.rng
        one, other = (rng.choice((*_CURSORS, *self.indexes * 3, "n")) for _ in range(2))
        forms = (f"{one} + 1", f"{one} - 1", f"({one} + {other}) // 2", f"{one} - {other}", f"2 * {one}")
        rare = (
            "len(items) - 1",
            f"len(items) - 1 - {one}",
            f"min({one}, {other})",
            f"max({one}, 1)",
            "n // 2",
            "self.rounds",
        )
        return rng.choice((*[one] * 14, *forms, *rare))

    def condition(self) -> str:
        rng = self.rng
        if rng.random() < 0.25:
            return f"({self.condition()} {rng.choice(('and', 'or'))} {self.condition()})"
        right = rng.choice((self.number(), "len(items)", "len(items)", str(rng.randrange(5))))
        return f"{self.number()} {rng.choice(('<', '<', '<=', '>', '>=', '==', '!='))} {right}"

    def access(self) -> str:
        rng, at = self.rng, self.number()
        name, size = rng.choice((("items", "len(items)"), ("items", "len(items)"), ("table", "4")))
        line = rng.choice((f"tally ^= {name}[{at}]", f"tally ^= {name}[{at}]", f"{name}[{at}] = tally % 5"))
        if rng.random() < 0.3:
            name, size = rng.choice(
                (("given", "len(given)"), ("text", "len(text)"), ('b"\\x01\\x00\\x04"', "3"))
            )
            line = f"tally ^= u64({name}[{at}])"
        guards = (f"{at} < {size}", f"{at} < {size}", f"{at} <= {size}", f"{self.number()} < {size}")
        return suite(f"if {rng.choice(guards)}", line) if rng.random() < 0.85 else line

    def beside_cursors(self) -> str:
        """Signed and wide arithmetic, state, and a call that changes it."""
        rng, number, sign = self.rng, self.number(), self.rng.choice("+-")
        return rng.choice(
            (
                f"signed {sign}= {rng.choice(('1', '40', f'i8({number} % 9)'))}",
                f"signed = {rng.choice(('min', 'max'))}(signed * -2, i8({number} % 9) - 4)",
                f"signed = signed {rng.choice(('//', '%'))} (i8({number} % 5) - 3)",
                f"wide = wrapping_{rng.choice(('add', 'sub'))}(wide, {rng.choice((1, 3, 2**255))})",
                f"wide {sign}= {rng.choice((1, 2))}",
                f"wide = (wide * wide + {rng.choice((1, 2**129))}) >> 127",
                f"wide = mul_div(wide, wide + 1, u256({number}) + 1 << 126)",
                f"small += u8(table[{number} % 4])",
                f"tally ^= self.note_round({number})",
                f"self.rounds = {number} % 5",
                "tally ^= self.rounds",
            )
        )

    def statement(self, depth: int) -> str:
        rng, cursor, step = self.rng, self.rng.choice(_CURSORS), self.rng.choice((1, 1, 1, 2))
        exits = ("break", "break", "continue", "return tally") if self.indexes else ("return tally",)
        options = [
            (6, self.access),
            (4, self.beside_cursors),
            (3, lambda: f"{cursor} += {step}"),
            (1, lambda: f"{cursor} -= {step}"),
            (1, lambda: suite(f"if {cursor} > 0", f"{cursor} -= {step}")),
            (2, lambda: f"{cursor} = {self.number()}"),
            (1, lambda: f"{cursor} = {self.number()} if {self.condition()} else {self.number()}"),
            (1.5, lambda: f"small += {rng.choice(('1', '2', '3', f'u8({self.number()})'))}"),
            (1, lambda: f"tally ^= {rng.choice(('b // n', 'b % 9 * a', 'b - a', f'b // {cursor}'))}"),
            (1, lambda: suite(f"if len(items) < {rng.choice((6, 6, 7))}", f"items.append({self.number()})")),
            (0.7, lambda: suite("if len(items) > 0", "tally ^= items.pop()")),
            (0.3, lambda: "items = given.copy()"),
            (0.4, lambda: f'assert {self.condition()} or b % 4 != 0, "Refused"'),
            (3, lambda: suite(f"if {self.condition()}", rng.choice(exits))),
            (5 * (depth > 0), lambda: self.branch(depth - 1)),
            (1.5 * (depth > 0), lambda: self.loop(depth - 1)),
            (1 * (depth > 0), self.scan),
        ]
        [(_, make)] = rng.choices(options, [weight for weight, _ in options])
        return make()

    def block(self, depth: int) -> str:
        return "\n".join(self.statement(depth) for _ in range(self.rng.randint(1, 4 if depth else 3)))

    def branch(self, depth: int) -> str:
        test = self.condition()
        for _ in range(self.rng.choice((0, 1, 1, 2))):
            # What may fail has to be skipped by a jump.
            test += f" {self.rng.choice(('and', 'or', 'and not'))} table[{self.number()} % 5] > 1"
        then = suite(f"if {test}", self.block(depth))
        return f"{then}\n{suite('else', self.block(depth))}" if self.rng.random() < 0.5 else then

    def scan(self) -> str:
        """Every index is in bounds, so the loop can count by address. Its exit still wants the numbers."""
        rng, name = self.rng, self.rng.choice(("items", "given"))
        self.count += 1
        at, (cursor, other) = f"at{self.count}", rng.sample(_CURSORS, 2)
        source, index = rng.choice(
            (
                (f"range(len({name}))", at),
                (f"reversed(range(len({name})))", at),
                (f"range(1, len({name}))", f"{at} - 1"),
                (f"range(0, len({name}), 2)", at),
                (f"range(len({name}))", f"len({name}) - 1 - {at}"),
            )
        )
        leaving = rng.choice(("break", f"{other} = {at}\nbreak", f"{cursor} += 3\nbreak", f"return {cursor}"))
        lines = [
            suite(f"if {name}[{index}] % 4 == b % 5", leaving),
            rng.choice((f"{cursor} += {rng.randint(1, 3)}", "wide = wrapping_sub(wide, 2)")),
            rng.choice((f"tally ^= {name}[{at}]", f"items[{at}] = n" if name == "items" else "pass")),
        ]
        rng.shuffle(lines)
        return suite(f"for {at} in {source}", "\n".join(lines))

    def loop(self, depth: int) -> str:
        rng = self.rng
        self.count += 1
        constant = (f"range({rng.choice((1, 2, 4, 5, 6, 36))})", "reversed(range(4))", "(2, 0, 3)")
        measured = (
            "range(len(items))",
            "range(1, len(items))",
            "range(len(text))",
            "reversed(range(len(items)))",
        )
        source = rng.choice((*constant, *measured, "bounded(n, 6)", f"bounded({self.number()}, 6)"))
        self.indexes.append(name := f"at{self.count}")
        if rng.random() < 0.3:
            self.indexes[-1] = rng.choice(_CURSORS)  # The body has no use for the index.
        body = self.block(depth)
        if rng.random() < 0.3:
            body += f"\n{rng.choice(_CURSORS)} {rng.choice('++-')}= {rng.choice((1, 1, 2))}"
        self.indexes.pop()
        return suite(f"for {name} in {source}", body)
