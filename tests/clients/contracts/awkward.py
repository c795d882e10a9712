"""Names that mean something in a generated client, and text that would be code there if it were pasted."""

from enum import Enum

from proofforge import Contract, Event, Struct, emit, entry, invariant, u8, view


class runtime(Enum):
    name = 0
    value = 1
    mro_ = 2


class Uint8Array(Struct):
    int: u8
    bool: u8
    _str: u8
    toString: runtime


class number(Event):
    name: u8
    _fields: u8
    größe: Uint8Array


@invariant(lambda self: self.count < 200)
class AnyEvent(Contract):
    count: u8

    @entry(name="from")
    def take(self, arguments: u8, CONTRACT: u8, _chain: u8, function: Uint8Array) -> Uint8Array:
        emit(number(arguments * 10 + CONTRACT, _chain, function.copy()))
        return function.copy()

    @view
    def then(self, _runtime: runtime) -> runtime:
        return _runtime

    @view
    def initialize(self, eval: u8) -> u8:
        assert eval != 1, '"""\'; raise SystemExit # \\'
        assert eval != 2, "*/ ${process.exit(9)} `\n\u2028 {{ 7*7 }}"
        assert eval != 3, "__proto__"
        assert eval != 4, "class"
        assert eval != 5, "not found"
        assert eval != 6, "NotFound"
        assert eval != 7, "404: 没有 🙂"
        assert eval != 8, "?"
        return eval
