"""Nested structs and arrays in state, parameters, results and events. Every copy is independent."""

from typing import Literal

from proofforge import (
    Address,
    Array,
    Contract,
    Event,
    Indexed,
    String,
    Struct,
    emit,
    entry,
    u8,
    u16,
    u64,
    u128,
    view,
)

Row = Array[u16, Literal[3]]
Grid = Array[Row, Literal[2]]
Names = Array[String[Literal[8]], Literal[2]]


class Point(Struct):
    x: u8
    y: u128


class Shape(Struct):
    closed: bool
    corners: Array[Point, Literal[2]]
    author: Address
    names: Names


class Saved(Event):
    version: Indexed[u64]
    shape: Shape
    grid: Grid


def shifted(point: Point, by: u8) -> Point:
    moved = point.copy()
    moved.x += by
    return moved


def crossed(point: Point) -> Point:
    return Point(u8(point.y), u128(point.x))


def extremes(row: Row) -> tuple[u16, u16]:
    low = row[0]
    high = row[0]
    for item in row:
        low = min(low, item)
        high = max(high, item)
    return low, high


class Aggregates(Contract):
    before: u8
    shape: Shape
    grid: Grid
    packed: Array[u8, Literal[40]]
    version: u64

    @entry
    def save(self, shape: Shape, grid: Grid) -> None:
        self.before = 255
        self.shape = shape.copy()
        self.grid = grid.copy()
        self.version += 1
        emit(Saved(self.version, shape.copy(), grid.copy()))

    @view
    def get_shape(self) -> Shape:
        return self.shape.copy()

    @entry
    def set_cell(self, row: u8, column: u128, value: u16) -> Grid:
        self.grid[row][column] = value
        return self.grid.copy()

    @entry
    def swap_corners(self, i: u64, j: u64) -> None:
        held = self.shape.corners[i].copy()
        self.shape.corners[i] = self.shape.corners[j].copy()
        self.shape.corners[j] = held.copy()

    @entry
    def snapshot_survives(self) -> Row:
        snapshot = self.grid[0].copy()
        self.grid[0][0] += 1
        snapshot[1] = 77
        return Row(snapshot[0], self.grid[0][0], self.grid[0][1])

    @entry
    def poke(self, index: u64, value: u8) -> Array[u8, Literal[40]]:
        self.packed[index] = value
        return self.packed.copy()

    @view
    def two_results(self, point: Point) -> Array[Point, Literal[3]]:
        """Two calls of one helper must not share the place for its result."""
        return Array[Point, Literal[3]](shifted(point, 1), shifted(point, 2), point.copy())

    @view
    def from_itself(self, x: u8, y: u128) -> Point:
        """A value built from the one that it replaces must read all of it first."""
        point = Point(x, y)
        point = crossed(point)
        point = Point(u8(point.y) + 1, u128(point.x))
        return shifted(shifted(point, 10), 10)

    @view
    def transposed(self, grid: Grid) -> Array[Array[u16, Literal[2]], Literal[3]]:
        result = Array[Array[u16, Literal[2]], Literal[3]]()
        for i in range(2):
            for j in range(3):
                result[j][i] = grid[i][j]
        return result

    @view
    def spread(self, grid: Grid, row: u64) -> u16:
        low, high = extremes(grid[row])
        return high - low

    @view
    def fresh_each_round(self) -> u16:
        summed: u16 = 0
        for i in range(3):
            row = Row()
            row[i] = 5
            summed += row[0] + row[1] + row[2]
        return summed
