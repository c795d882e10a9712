"""A contract without `__init__`, in its first version."""

from enum import Enum

from proofforge import Contract, Map, Struct, entry, u8, u64, view


class Level(Enum):
    LOW = 0
    HIGH = 1


class Key(Struct):
    level: Level
    count: u64


class Register(Contract, upgradeable=True):
    last: u8
    keys: Map[u8, Key]

    @entry
    def put(self, slot: u8, level: Level) -> None:
        assert slot < 100, "TooBig"
        self.keys[slot] = Key(level, self.keys[slot].count + 1)
        self.last = slot

    @view
    def get(self, slot: u8) -> Key:
        return self.keys[slot].copy()
