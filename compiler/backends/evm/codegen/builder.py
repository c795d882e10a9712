"""Write a Yul function's calls, blocks and loops, and keep what is known of storage true across them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import reduce

from proofforge.compiler.backends.evm.codegen.counters import counted_loop
from proofforge.compiler.backends.evm.codegen.slots import SlotCache
from proofforge.compiler.backends.evm.codegen.words import Word
from proofforge.compiler.backends.evm.codegen.writer import Writer
from proofforge.compiler.backends.evm.syntax import nodes as y

_MAX_UNROLLED = 2


class Builder(Writer):
    def __init__(self, failure: Callable[[str], y.Call]) -> None:
        super().__init__(failure)
        self.slots = SlotCache(self)
        self.loop_depth = 0

    def call(
        self, name: str, *args: Word, results: int = 0, extent: int | None = None, gas: int | None = None
    ) -> tuple[str, ...]:
        """A function, or a builtin that runs other code. What it does to storage is the caller's to say."""
        self.settle()
        self.facts.scratch.clear()
        names = tuple(self.fresh() for _ in range(results))
        call = y.Call(name, args, extent, gas, self.span)
        self.statements.append(y.Let(names, call) if names else call)
        return names

    def settle(self) -> None:
        self.settle_checks()
        self.slots.flush()

    def fail(self, failure: str) -> None:
        self.settle_checks()
        self.slots.forget()
        self.statements.append(self.failure(failure))

    @contextmanager
    def nested(self) -> Iterator[list[y.Statement]]:
        """Collect a block. Afterwards, only what was known before it and still holds after it is known."""
        self.settle()
        outer, facts, known = self.statements, self.facts, self.slots.known
        self.statements, self.facts, self.slots.known = [], facts.copy(), dict(known)
        yield self.statements
        self.settle()
        facts.scratch = {at: word for at, word in facts.scratch.items() if self.facts.scratch.get(at) == word}
        known = {
            slot: held
            for slot, held in known.items()
            if slot in self.slots.known and self.slots.known[slot].word == held.word and held.word is not None
        }
        self.statements, self.facts, self.slots.known = outer, facts, known

    @contextmanager
    def dead_end(self) -> Iterator[list[y.Statement]]:
        """Collect a block that never runs on into what follows it, and so changes no fact."""
        self.settle()
        scratch, known = dict(self.facts.scratch), self.slots.known
        with self.nested() as block:
            yield block
        self.facts.scratch, self.slots.known = scratch, known

    @contextmanager
    def loop(self, count: Word, trips: int, writes_storage: bool) -> Iterator[str]:
        """A loop whose counter rises from 0 while it is below `count`."""
        self.settle()
        self.facts.scratch.clear()
        if writes_storage:
            self.slots.forget()
        counter = self.fresh()
        self.loop_depth += 1
        with self.nested() as body:
            yield counter
        self.loop_depth -= 1
        loop = counted_loop(self, counter, count, tuple(body), trips)
        self.statements.append(loop)

    def fold(
        self,
        count: Word,
        start: Word,
        turn: Callable[[Word, Word], Word],
        stores: bool = False,
        most: int = 0,
    ) -> Word:
        """Run `turn(index, carried)` for each index below `count`, carrying its result to the next.

        `most` bounds a count that is not a literal.
        """
        if isinstance(count, int) and count <= _MAX_UNROLLED:
            return reduce(lambda carried, index: turn(index, carried), range(count), start)
        carried = self.let(start)
        with self.loop(count, count if isinstance(count, int) else most, stores) as index:
            result = turn(index, carried)
            self.settle()
            if result != carried:
                self.statements.append(y.Assign((carried,), result))
        return carried

    def repeat(self, count: Word, turn: Callable[[Word], None], stores: bool = False, most: int = 0) -> None:
        if isinstance(count, int) and count <= _MAX_UNROLLED:
            for number in range(count):
                turn(number)
            return
        with self.loop(count, count if isinstance(count, int) else most, stores) as index:
            turn(index)
