"""Seeded mazes of guarded states, each as a contract of ours and as its twin in Solidity.

A maze is a tree of rooms. Each door is one method under one guard, which is often about what an earlier call
stored. A wrong key fails, or throws the caller back to the first room. Entering some rooms breaks a claim.
"""

from dataclasses import dataclass
from random import Random

METHODS = ("north", "east", "south", "west")
DEPTHS = (2, 4, 6, 8, 10, 12)
"""The calls that each reachable bug needs."""

Keys = tuple[int, int, int]


@dataclass(frozen=True)
class Door:
    source: int
    target: int
    method: str
    guards: tuple[str, ...]
    """Over `a`, `b`, `c` and `kept`, the `c` that opened the door before. Alike in both languages."""
    keys: Keys
    traps: bool


@dataclass(frozen=True)
class Maze:
    doors: tuple[Door, ...]
    bugs: tuple[int, ...]
    """Their rooms. The last is behind a door that nothing opens."""

    @property
    def reachable(self) -> set[int]:
        return set(range(len(self.bugs) - 1))

    def way_to(self, bug: int) -> list[Door]:
        way, room = list[Door](), self.bugs[bug]
        while room:
            way.insert(0, next(door for door in self.doors if door.target == room))
            room = way[0].source
        return way


def generate(seed: int) -> Maze:
    random, doors = Random(seed), list[Door]()
    depths, kept, free = [0], [0], [random.sample(METHODS, 4)]

    def dig(source: int, *, sealed: bool = False) -> int:
        keys = (_number(random), _number(random), _number(random))
        guards = tuple(_guard(random, keys, kept[source]) for _ in range(random.choice((1, 1, 2))))
        guards += ("a * 2 == b * 4 + 1",) * sealed
        doors.append(Door(source, len(depths), free[source].pop(), guards, keys, random.random() < 0.3))
        depths.append(depths[source] + 1)
        kept.append(keys[2])
        free.append(random.sample(METHODS, 4))
        return len(depths) - 1

    def room_below(depth: int) -> int:
        return random.choice([room for room, at in enumerate(depths) if at < depth and free[room]])

    bugs = []
    for depth in DEPTHS:
        room = room_below(depth // 2)
        while depths[room] < depth:
            room = dig(room)
        bugs.append(room)
    for _ in range(8):
        dig(room_below(max(DEPTHS)))
    bugs.append(dig(room_below(max(DEPTHS)), sealed=True))
    return Maze(tuple(doors), tuple(bugs))


def _number(random: Random) -> int:
    return random.getrandbits(random.choice((6, 16, 32, 60)))


def _guard(random: Random, keys: Keys, kept: int) -> str:
    (x, p), (y, q) = random.sample(list(zip("abc", keys, strict=True)), 2)
    factor, modulus = random.randint(3, 999), random.randint(50, 5_000)
    return random.choice(
        (
            f"{x} == {p}",
            f"{x} == {p}",
            f"{x} + {factor} > {p}" if p < 1 << 16 else f"{x} >= {p - factor} and {x} <= {p + factor}",
            f"{x} + {y} == {p + q}",
            f"{x} * {factor} + {y} == {p * factor + q}",
            f"{x} % {modulus} == {p % modulus}",
            f"({x} ^ {factor * modulus}) == {p ^ factor * modulus}",
            f"{x} == kept + {p - kept}" if p >= kept else f"{x} + {kept - p} == kept",
        )
    )


def in_python(maze: Maze) -> str:
    lines = ["from proofforge import Contract, entry, invariant, u64, u256, view", "", ""]
    lines += [f"@invariant(lambda self: self.bug != {bug + 1})" for bug in range(len(maze.bugs))]
    lines += ["class Maze(Contract):", "    room: u256", "    kept: u256", "    bug: u256", ""]
    lines += ["    @view", "    def where(self) -> u256:", "        return self.room"]
    for method in METHODS:
        lines += ["", "    @entry", f"    def {method}(self, x: u64, y: u64, z: u64) -> None:"]
        lines += ["        a, b, c = u256(x), u256(y), u256(z)", "        kept = self.kept"]
        for door in (each for each in maze.doors if each.method == method):
            lines += [
                f"        if self.room == {door.source}:",
                f"            if {' and '.join(door.guards)}:",
            ]
            lines += [f"                self.{name} = {value}" for name, value in _effects(maze, door)]
            lines += ["                return"]
            lines += [
                "            self.room = 0",
                "            self.kept = 0",
                "            return",
            ] * door.traps
        lines += ['        assert False, "Wall"']
    return "\n".join(lines) + "\n"


def in_solidity(maze: Maze) -> str:
    lines = ["pragma solidity ^0.8.30;", "contract Maze {", "error Wall();"]
    lines += ["uint256 public room;", "uint256 kept;", "uint256 public bug;"]
    for method in METHODS:
        lines += [f"function {method}(uint64 x, uint64 y, uint64 z) external {{"]
        lines += ["(uint256 a, uint256 b, uint256 c) = (x, y, z);"]
        for door in (each for each in maze.doors if each.method == method):
            guard = " and ".join(door.guards).replace(" and ", " && ")
            effects = "".join(f"{name} = {value}; " for name, value in _effects(maze, door))
            lines += [f"if (room == {door.source}) {{", f"if ({guard}) {{ {effects}return; }}"]
            lines += [*["room = 0; kept = 0; return;"] * door.traps, "}"]
        lines += ["revert Wall();", "}"]
    return "\n".join([*lines, "}", ""])


def ways_in_solidity(maze: Maze) -> str:
    """Tests that walk to each reachable bug of the twin, which shows that it is there to be found."""
    lines = ["pragma solidity ^0.8.30;", 'import {Maze} from "./Maze.sol";', "contract WayTest {"]
    for bug in sorted(maze.reachable):
        lines += [f"function test_{bug}() external {{", "Maze maze = new Maze();"]
        lines += [f"maze.{door.method}{door.keys};" for door in maze.way_to(bug)]
        lines += [f"assert(maze.bug() == {bug + 1});", "}"]
    return "\n".join([*lines, "}", ""])


def _effects(maze: Maze, door: Door) -> list[tuple[str, object]]:
    bug = [("bug", maze.bugs.index(door.target) + 1)] if door.target in maze.bugs else []
    return [("room", door.target), ("kept", "c"), *bug]
