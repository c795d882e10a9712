"""Write one Yul function as flat statements, computing each pure value once and merging checks.

A failure undoes everything and EVM arithmetic never traps, so checks with the same failure can wait for each
other and share one jump. They are settled before anything that a wrong value could upset or that costs much:
another failure, a branch, a call, a computed address, a store or a log.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from proofforge.compiler.backends.evm.codegen.words import Word, is_flag, simplify
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.contract.diagnostics import Span

_MAX_WAITING_CHECKS = 8
_NOT_IN_NAMES = re.compile(r"^verbatim|^[^A-Za-z]+|\..*|[^A-Za-z0-9_]")


@dataclass(slots=True)
class Facts:
    """What holds at the current point, on every path that leads to it."""

    values: dict[tuple[str, tuple[Word, ...]], Word] = field(default_factory=dict)
    zero: set[Word] = field(default_factory=set)
    """Conditions that a check has ruled out."""
    not_zero: set[Word] = field(default_factory=set)
    scratch: dict[int, Word] = field(default_factory=dict)
    """What the words at 0 and 32 hold."""
    wrote: bool = False
    """Whether the code has done something that a STATICCALL forbids."""

    def copy(self) -> Facts:
        return Facts(dict(self.values), set(self.zero), set(self.not_zero), dict(self.scratch), self.wrote)


class Writer:
    def __init__(self, failure: Callable[[str], y.Call]) -> None:
        self.failure = failure
        self.statements: list[y.Statement] = []
        self.facts = Facts()
        self.origins: dict[str, y.Call] = {}
        self.hint = ""
        """The source name that new variables are called after."""
        self.span: Span | None = None
        """The source that new calls are written for."""
        self._count = 0
        self._waiting_failure = ""
        self._waiting_span: Span | None = None
        self._waiting: set[tuple[Word, int]] = set()
        self._gathered: dict[int, Word] = {}
        """For each width, the waiting values that must fit it, joined so that they take one slot."""

    def fresh(self, hint: str = "") -> str:
        self._count += 1
        return f"{_NOT_IN_NAMES.sub('', hint or self.hint)}_{self._count}"

    def let(self, value: y.Expr, hint: str = "") -> str:
        name = self.fresh(hint)
        self.statements.append(y.Let((name,), value))
        return name

    def op(self, name: str, *args: Word) -> Word:
        """A builtin whose result depends on its arguments alone."""
        key = simplify(name, args, self.origins)
        if not isinstance(key, tuple):
            return key
        if key not in self.facts.values:
            call = y.Call(*key, span=self.span)
            variable = self.facts.values[key] = self.let(call)
            self.origins[variable] = call
        return self.facts.values[key]

    def origin(self, word: Word) -> y.Call | None:
        return self.origins.get(word) if isinstance(word, str) else None

    def is_flag(self, word: Word) -> bool:
        return is_flag(word, self.origins)

    def negate(self, condition: Word) -> Word:
        """A word that is zero exactly when `condition` is not. It need not be 0 or 1."""
        origin = self.origin(condition)
        return origin.args[0] if origin and origin.name == "iszero" else self.op("iszero", condition)

    def read(self, name: str, *args: Word, extent: int | None = None) -> str:
        return self.let(y.Call(name, args, extent, span=self.span))

    def do(self, name: str, *args: Word, extent: int | None = None) -> None:
        self.statements.append(y.Call(name, args, extent, span=self.span))

    def mstore(self, address: Word, value: Word) -> None:
        if address in (0, 32):
            assert isinstance(address, int)
            if self.facts.scratch.get(address) == value:
                return
            self.facts.scratch[address] = value
        elif isinstance(address, int) and address < 64:
            self.facts.scratch.clear()
        self.do("mstore", address, value)

    def fail_if(self, condition: Word, failure: str) -> None:
        self.fail_unless_fits(condition, 0, failure)

    def fail_unless_fits(self, value: Word, bits: int, failure: str) -> None:
        if bits >= 256 or value in self.facts.zero or (isinstance(value, int) and not value >> bits):
            return
        if failure != self._waiting_failure or len(self._waiting) >= _MAX_WAITING_CHECKS:
            self.settle_checks()
        self._waiting_failure, self._waiting_span = failure, self.span
        if (value, bits) not in self._waiting:
            self._waiting.add((value, bits))
            earlier = self._gathered.get(bits)
            self._gathered[bits] = value if earlier is None else self.any_of([earlier, value])
        if not bits:
            self.facts.zero.add(value)

    def settle_checks(self) -> None:
        if not self._waiting:
            return
        resumed, self.span = self.span, self._waiting_span
        excess = [self.op("shr", bits, values) for bits, values in self._gathered.items()]
        self._waiting, self._gathered = set(), {}
        self.statements.append(y.If(self.any_of(excess), (self.failure(self._waiting_failure),)))
        self.span = resumed

    def any_of(self, words: Sequence[Word]) -> Word:
        match [self.origin(word) for word in words]:
            case [y.Call("lt", (x, int(low))), y.Call("lt", (int(high), same))] if x == same and low <= high:
                # Below the range, the difference wraps round to above it.
                return self.op("gt", self.op("sub", x, low), high - low)
        joined: Word = 0
        for word in words:
            joined = self.op("or", word, joined)
        return joined
