"""A static bound on the NEAR gas of each entrypoint: the dearest path through the linked module.

The code carries what the walk cannot work out:

    (@times n)           at the top of a loop: it is entered at most n times
    (@at_most n value)   the value is at most n
    (@bytes n)           in a host call: at most n bytes come back
    (@once)              at the top of a branch in a loop: at most one turn takes it
    (@unusual)           compact JSON never gets here
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Final, TypeAlias

from proofforge.compiler.backends.protocol import BuildContext, CostBound
from proofforge.compiler.backends.wasm import near_prices as prices
from proofforge.compiler.backends.wasm import tree as w
from proofforge.compiler.backends.wasm import wat_text
from proofforge.compiler.backends.wasm.assembler import assemble
from proofforge.compiler.backends.wasm.json_writer import longest_object
from proofforge.compiler.backends.wasm.linker import Linked
from proofforge.compiler.backends.wasm.near import NearBridge, method_symbol
from proofforge.compiler.backends.wasm.near_promises import promises_made
from proofforge.compiler.backends.wasm.tree import Node
from proofforge.compiler.backends.wasm.worst_case import worst_totals
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Module
from proofforge.compiler.limits import MAX_RECURSION_DEPTH

_ANY: Final = 1 << 64
_ONWARDS: Final = "onwards"
_RETURN: Final = "return"
_FAILED: Final = "failed"
_ASSUMPTIONS: Final = (
    "the arguments are well-formed, compact JSON that escapes only what JSON must",
    "a transaction makes the call, and its own fees and the node's charges for the state trie come on top",
)
_PAYMENT_ASSUMPTION: Final = "no payment goes to an implicit account, which costs about 0.6 Tgas more"
_UNBOUNDED: Final = CostBound(None, ("its promises share out all the gas that is left, for peers to spend",))

Exits: TypeAlias = dict[str, int]
"""The dearest way to each exit of some code: onwards, to a label, out of the function, or into a failure."""


def bounds(module: Module, context: BuildContext) -> Mapping[str, CostBound]:
    bridge = NearBridge(module, context)
    linked, unit = bridge.link(), bridge.unit
    fixed = prices.loading(len(assemble(wat_text.render(linked.module)).binary))
    if "$bump.allocate" in linked.functions:
        fixed += prices.MOST_PAGES * prices.INSTRUCTION
    walk = _Walk(linked, {w.symbol("fn", name) for name in unit.plan.recursive})
    calls_out = worst_totals(unit.graph, lambda s: isinstance(s, n.CapabilityCall) and promises_made(s))
    found = dict.fromkeys((function.public_name or "" for function in module.entrypoints), _UNBOUNDED)
    for function in module.entrypoints:
        if not calls_out[function.name]:
            exits, _ = walk.function(method_symbol(function), (), depth=0)
            given = prices.TAKEN_BYTE * longest_object(
                unit.layout, [(p.name, p.type) for p in function.params]
            )
            pays = (_PAYMENT_ASSUMPTION,) if unit.plan.needs[function.name].pays else ()
            found[function.public_name or ""] = CostBound(
                fixed + given + max(exits.values()), _ASSUMPTIONS + pays
            )
    return found


@dataclass
class _Activation:
    depth: int
    bounds: dict[str, int]
    """Of the locals. One that grows in a loop has none."""
    loops: int = 0
    once: int = 0
    """The cost of the branches of the innermost loop that only one turn takes."""
    results: list[int] = field(default_factory=list)


class _Walk:
    def __init__(self, linked: Linked, recursive: set[str]) -> None:
        self._linked = linked
        self._recursive = recursive
        self._known: dict[tuple[str, tuple[int, ...], int], tuple[Exits, int]] = {}

    def function(self, name: str, args: tuple[int, ...], depth: int) -> tuple[Exits, int]:
        """Its exits, and a bound on its result."""
        if name.startswith("$fn:"):
            args = (_ANY,) * len(args)
        if name.removesuffix(":body") in self._recursive and name not in self._recursive:
            if depth == MAX_RECURSION_DEPTH:
                return {}, 0
            depth += 1
        key = (name, args, depth if name.startswith(("$fn:", "$apply")) else 0)
        if key not in self._known:
            heading, body = w.split_function(self._linked.functions[name])
            declared = [part for part in heading[2:] if part[0] != "result"]
            starts = {part[1]: args[at] if part[0] == "param" else 0 for at, part in enumerate(declared)}
            here = _Activation(depth, starts)
            entry = prices.entering(sum(8 if part[2] == w.I64 else 4 for part in declared))
            exits, values = self._sequence(body, here, entry)
            _merge(exits, _ONWARDS, exits.pop(_RETURN, None))
            self._known[key] = exits, max([*here.results, *values[-1:]], default=0)
        return self._known[key]

    def _sequence(
        self, parts: Iterable[object], here: _Activation, spent: int = 0
    ) -> tuple[Exits, list[int]]:
        exits: Exits = {}
        values = []
        for part in parts:
            if not isinstance(part, tuple) or part[0] in ("@times", "@bytes", "@once"):
                continue
            own, value = self._node(part, here)
            values.append(value)
            for label, cost in own.items():
                if label != _ONWARDS:
                    _merge(exits, label, spent + cost)
            if _ONWARDS not in own:
                return exits, values
            spent += own[_ONWARDS]
        return exits | {_ONWARDS: spent}, values

    def _bound(self, node: Node, here: _Activation) -> int:
        return self._node(node, here)[1]

    def _node(self, node: Node, here: _Activation) -> tuple[Exits, int]:
        head = node[0]
        if head in ("@unusual", "unreachable"):
            return {}, 0
        if head == "@at_most":
            exits, value = self._node(node[2], here)
            return exits, min(value, self._bound(node[1], here))
        if head in ("block", "@do", "then", "else"):
            exits, values = self._sequence(node[1:], here)
            if head == "block":
                _merge(exits, _ONWARDS, exits.pop(node[1], None))
            return exits, values[-1] if values else 0
        if head == "loop":
            return self._loop(node, here), 0
        exits, values = self._sequence(node[1:2] if head == "if" else node[1:], here)
        if _ONWARDS not in exits:
            return exits, 0
        spent = exits.pop(_ONWARDS) + (prices.MEMORY_GROW if head == "memory.grow" else prices.INSTRUCTION)
        own, value = self._instruction(node, values, here)
        for label, cost in own.items():
            _merge(exits, label, spent + cost)
        return exits, value

    def _instruction(self, node: Node, values: list[int], here: _Activation) -> tuple[Exits, int]:
        """What follows the operands and the instruction's own price."""
        head = node[0]
        if head == "call":
            return self._call(node, values, here)
        if head == "if":
            return self._branches(node[2:], here), _ANY
        if head in ("br", "br_if"):
            return {node[1]: 0} | ({_ONWARDS: 0} if head == "br_if" else {}), 0
        if head == "return":
            here.results += values
            return {_RETURN: 0}, 0
        if head in ("local.set", "local.tee"):
            grown = values[0] > here.bounds[node[1]]
            here.bounds[node[1]] = _ANY if grown and here.loops else max(values[0], here.bounds[node[1]])
            return {_ONWARDS: 0}, values[0]
        return {_ONWARDS: 0}, here.bounds[node[1]] if head == "local.get" else _result_bound(node, values)

    def _call(self, node: Node, values: list[int], here: _Activation) -> tuple[Exits, int]:
        host = self._linked.imports.get(node[1])
        if host is None:
            return self.function(node[1], tuple(values), here.depth)
        moved = max((self._bound(part[1], here) for part in node[2:] if part[0] == "@bytes"), default=0)
        return {_FAILED if host == "panic_utf8" else _ONWARDS: prices.host_call(host, values, moved)}, _ANY

    def _branches(self, branches: Node, here: _Activation) -> Exits:
        exits: Exits = {} if len(branches) == 2 else {_ONWARDS: 0}
        for branch in branches:
            own, _ = self._node(branch, here)
            if branch[1:2] == (("@once",),):
                here.once += max(own.values())
                own = dict.fromkeys(own, 0)
            for label, cost in own.items():
                _merge(exits, label, cost)
        return exits

    def _loop(self, node: Node, here: _Activation) -> Exits:
        times = self._bound(node[2][1], here)
        outer, here.once = here.once, 0
        here.loops += 1
        exits, _ = self._sequence(node[2:], here, prices.INSTRUCTION)
        earlier = max(times - 1, 0) * exits.pop(node[1], 0) + here.once
        here.loops -= 1
        here.once = outer
        return {label: earlier + cost for label, cost in exits.items()}


def _merge(exits: Exits, label: str, cost: int | None) -> None:
    if cost is not None:
        exits[label] = max(exits.get(label, 0), cost)


def _result_bound(node: Node, values: list[int]) -> int:
    operation = node[0].rpartition(".")[2]
    if operation == "const":
        return int(node[1]) % _ANY
    if operation in ("sub", "extend_i32_u", "wrap_i64"):
        return values[0]
    if operation == "select":
        return max(values[:2])
    if operation in ("add", "mul"):
        return min(values[0] + values[1] if operation == "add" else values[0] * values[1], _ANY)
    if operation in ("shl", "shr_u") and node[2][0].endswith(".const") and values[0] < _ANY:
        return values[0] << values[1] if operation == "shl" else values[0] >> values[1]
    return _ANY
