"""Enums go by position, whatever values their members are given, and start at their first member."""

from enum import Enum, auto
from typing import Literal

from proofforge import Array, Contract, Event, Indexed, Map, Struct, emit, entry, u64, view


class Stage(Enum):
    DRAFT = 30
    REVIEW = 0
    LIVE = 7


class Colour(Enum):
    RED = auto()
    GREEN = auto()


class Badge(Struct):
    colour: Colour
    stage: Stage


class Advanced(Event):
    old: Indexed[Stage]
    current: Stage


def following(stage: Stage) -> Stage:
    assert stage != Stage.LIVE, "AlreadyLive"
    return Stage.REVIEW if stage == Stage.DRAFT else Stage.LIVE


class Enums(Contract):
    stage: Stage
    badges: Map[u64, Badge]

    @entry
    def advance(self) -> Stage:
        old = self.stage
        self.stage = following(old)
        emit(Advanced(old, self.stage))
        return self.stage

    @entry
    def award(self, key: u64, colour: Colour) -> None:
        self.badges[key] = Badge(colour, self.stage)

    @view
    def current(self) -> Stage:
        return self.stage

    @view
    def badge(self, key: u64) -> Badge:
        return self.badges[key].copy()

    @view
    def reverse(self, stages: Array[Stage, Literal[3]]) -> Array[Stage, Literal[4]]:
        result = Array[Stage, Literal[4]]()
        for i in range(3):
            result[2 - i] = stages[i]
        return result
