"""The second version has no `@migrate`, and puts all that is new before what was there."""

from enum import Enum
from typing import Literal

from proofforge import Contract, Event, List, Map, Struct, emit, entry, u8, u64, view


class Level(Enum):
    LOW = 0
    HIGH = 1
    TOP = 2


class Key(Struct):
    level: Level
    count: u64


class Stored(Event):
    slot: u8


class Register(Contract, upgradeable=True):
    seen: Map[u8, bool]
    history: List[u8, Literal[4]]
    puts: u64
    last: u8
    keys: Map[u8, Key]

    @entry
    def put(self, slot: u8, level: Level) -> None:
        assert slot > 0, "TooSmall"
        assert slot < 100, "TooBig"
        self.keys[slot] = Key(level, self.keys[slot].count + 1)
        self.seen[slot] = True
        self.history.append(self.last)
        self.puts += 1
        self.last = slot
        emit(Stored(slot))

    @view
    def get(self, slot: u8) -> Key:
        return self.keys[slot].copy()
