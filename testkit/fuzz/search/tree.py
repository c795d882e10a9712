"""The sequences that a search has run, as a tree, and which of them are worth going on from."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Final

from proofforge.compiler.contract import types as t
from proofforge.harnesses.protocol import Clock
from proofforge.testkit.fuzz.actions import Action, Steps
from proofforge.testkit.fuzz.search.engine import State
from proofforge.testkit.fuzz.search.probes import Comparison

Variable = tuple[str, str]
"""A contract, and a name in its state."""

_MOST_VALUES: Final = 48
"""A variable that takes more is a quantity, and no longer tells one state from another."""
_MOST_STATES: Final = 4_000


@dataclass(slots=True, eq=False)
class Node:
    """An action, after all those above it. Only an action that changed the state has others below it."""

    parent: Node | None
    action: Action | None
    state: State
    depth: int = 0
    comparisons: Sequence[Comparison] = ()
    visits: int = 0

    @property
    def changed(self) -> bool:
        return self.parent is None or self.state is not self.parent.state

    @property
    def base(self) -> Node:
        """What a further action goes below."""
        return self if self.parent is None or self.state is not self.parent.state else self.parent

    @property
    def clock(self) -> Clock:
        return self.action.clock if self.action else Clock()

    def tail(self, most: int) -> tuple[Node, list[Action]]:
        """The last actions up to this one, and the node above them."""
        node, actions = self, list[Action]()
        while node.parent and node.action and len(actions) < most:
            actions.append(node.action)
            node = node.parent
        return node, actions[::-1]

    @property
    def steps(self) -> Steps:
        return tuple(self.tail(self.depth)[1])


@dataclass(slots=True, eq=False)
class Approach:
    """How near the search has come to the outcome that a site has never had."""

    nearest: Node
    distance: float
    latest: Node
    attempts: int = 0
    """Of the solver."""


class States:
    """Tells states apart by the variables that take few values, such as stages, flags and counts."""

    def __init__(self, variables: Mapping[Variable, t.Type]) -> None:
        self.nodes: list[Node] = []
        self._values: dict[Variable, set[tuple[Hashable, Any]]] = {each: set() for each in sorted(variables)}
        self._maps = {each for each, type_ in variables.items() if isinstance(type_, t.MapType)}
        self._positions: dict[int, int] = {}

    def add(self, node: Node, before: State) -> bool:
        """Keeps the shortest way to each state. Returns whether a variable has a value that it never had."""
        telling, storage, earlier = self._values, node.state[0], before[0]
        differs, is_new = len(storage) < len(earlier), False
        if self._maps.isdisjoint(telling):
            storage = {slot: storage[slot] for slot in telling if slot in storage}
        for slot, value in storage.items():
            if earlier.get(slot) is not value and type(slot) is tuple and (name := slot[:2]) in telling:
                differs, is_new = True, is_new or (slot, value) not in telling[name]
                telling[name].add((slot, value))
                if len(telling[name]) > _MOST_VALUES:
                    del telling[name]
        if differs or node.state[1] is not before[1]:
            told = [entry for entry in storage.items() if type(entry[0]) is tuple and entry[0][:2] in telling]
            key = hash((frozenset(told), *(id(each.module) for each in node.state[1].values())))
            if key not in self._positions and len(self.nodes) < _MOST_STATES:
                self._positions[key] = len(self.nodes)
                self.nodes.append(node)
            elif (at := self._positions.get(key)) is not None and node.depth < self.nodes[at].depth:
                self.nodes[at] = node
        return is_new

    def known(self, contract: str) -> dict[str, list[Any]]:
        """The values so far of each telling variable of the contract that is no map."""
        return {
            variable[1]: [value for _, value in entries]
            for variable, entries in self._values.items()
            if variable[0] == contract and variable not in self._maps
        }
