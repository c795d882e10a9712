"""Evaluate Yul expressions on the stack, using up each variable in place at its last read."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from itertools import islice
from typing import TypeAlias

from proofforge.compiler.backends.evm.assembler.instructions import Jump, Label, Op, Push, PushLabel
from proofforge.compiler.backends.evm.assembler.stack import JUNK, REACH, Stack
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.backends.evm.syntax.builtins import BUILTINS, MIRRORED, only_reads

_SIZE_ARGUMENT = {
    "keccak256": 1,
    **{f"log{topics}": 1 for topics in range(5)},
    "extcodecopy": 3,
} | dict.fromkeys(("mcopy", "calldatacopy", "codecopy", "returndatacopy"), 2)
_MOST_ORDERS = 8
_SHUFFLE_GAS, _POP_GAS = 3, 2
_LONGEST_MASK = 64

Order: TypeAlias = tuple[bool, ...]
"""For each call on the way down to the operand that comes first, whether it starts from the left."""


def _orders(expr: y.Expr, dying: set[str]) -> Iterator[Order]:
    """Yul's own, from the right, comes first."""
    if not isinstance(expr, y.Call) or expr.name not in BUILTINS or dying.isdisjoint(y.variables(expr)):
        yield ()
        return
    yield from ((False, *rest) for rest in _orders(expr.args[-1], dying))
    if len(expr.args) == 2 and all(only_reads(name) for arg in expr.args for name in y.callees(arg)):
        yield from ((True, *rest) for rest in _orders(expr.args[0], dying))


def as_jump_condition(expr: y.Expr, wanted: bool) -> y.Expr:
    """The cheapest expression that is not zero exactly when the truth of `expr` is `wanted`."""
    while isinstance(expr, y.Call) and expr.name == "iszero":
        expr, wanted = expr.args[0], not wanted
    if isinstance(expr, y.Call) and expr.name == "lt" and expr.args[0] == 0:
        return as_jump_condition(expr.args[1], wanted)
    match expr:
        case y.Call("and", (y.Call("shr", (int(bit), value)), 1)) if bit < _LONGEST_MASK:
            expr = y.call("and", value, 1 << bit)
    if wanted:
        return expr
    match expr:
        case y.Call("eq", args):
            return y.Call("xor", args)
        case y.Call("xor", args):
            return y.Call("eq", args)
        case y.Call("lt", (value, int(bound))) | y.Call("gt", (int(bound), value)) if bound > 0:
            return value if bound == 1 else y.call("gt", value, bound - 1)
        case y.Call("gt", (value, int(bound))) | y.Call("lt", (int(bound), value)) if bound < 2**256 - 1:
            return y.call("lt", value, bound + 1)
    return y.call("iszero", expr)


class Evaluation:
    """One statement's operand. Operands in flight lie on top of the variables, as unnamed slots."""

    def __init__(
        self,
        stack: Stack,
        kept: Collection[str],
        result_counts: Mapping[str, int | None],
        new_label: Callable[[], str],
    ) -> None:
        """`result_counts` has each function's number of results, or None if it never returns."""
        self.stack = stack
        self.kept = kept
        self.result_counts = result_counts
        self.new_label = new_label
        self.reads_left: dict[str, int] = {}

    def run(self, expr: y.Expr) -> None:
        """Tries each operand that could come first, since only that one can be used up wherever it lies."""
        dying = {name for name in y.variables(expr) if name not in self.kept}
        orders = list(islice(_orders(expr, dying), _MOST_ORDERS)) if dying else [()]
        self._follow(expr, min(orders, key=lambda order: self._price(expr, order)) if orders[1:] else ())

    def _price(self, expr: y.Expr, order: Order) -> int:
        stack = Stack([], self.stack.slots[-REACH - 1 :])
        Evaluation(stack, self.kept, self.result_counts, str)._follow(expr, order)
        left = sum(name not in self.kept for name in stack.slots if name)
        return _SHUFFLE_GAS * len(stack.code) + _POP_GAS * left

    def _follow(self, expr: y.Expr, order: Order) -> None:
        for name in y.variables(expr):
            self.reads_left[name] = self.reads_left.get(name, 0) + 1
        self._expr(expr, 0, order)

    def _is_last_read(self, name: str) -> bool:
        return self.reads_left[name] == 1 and name not in self.kept

    def _expr(self, expr: y.Expr, in_flight: int, order: Order = ()) -> None:
        if isinstance(expr, str):
            self._variable(expr, in_flight)
        elif isinstance(expr, int):
            self.stack.push(Push(expr))
        elif isinstance(expr, y.ObjectRef):
            self.stack.push(expr)
        elif expr.name in BUILTINS:
            self._builtin(expr, in_flight, order)
        else:
            self._function(expr, in_flight)

    def _variable(self, name: str, in_flight: int) -> None:
        depth = self.stack.depth(name)
        if self._is_last_read(name) and (in_flight == 0 or depth == in_flight == 1):
            self.stack.swap(depth)
            self.stack.slots[-1] = JUNK
        else:
            self.stack.dup(depth)
        self.reads_left[name] -= 1

    def _arguments(self, args: tuple[y.Expr, ...], in_flight: int, order: Order = ()) -> None:
        for done, arg in enumerate(reversed(args)):
            self._expr(arg, in_flight + done, () if done else order)

    def _builtin(self, call: y.Call, in_flight: int, order: Order) -> None:
        name, args = call.name, call.args
        if order and order[0]:
            self._arguments(args[::-1], in_flight, order[1:])
            if name not in MIRRORED:
                self.stack.swap(1)
            name = MIRRORED.get(name, name)
        else:
            self._arguments(args, in_flight, order[1:])
        if name in MIRRORED and self.stack.code and self.stack.code[-1] == Op("swap1"):
            self.stack.code.pop()
            name = MIRRORED[name]
        size = args[_SIZE_ARGUMENT[name]] if name in _SIZE_ARGUMENT else None
        extent = size if isinstance(size, int) else call.extent
        self.stack.apply(Op(name, extent, call.gas, call.span), len(args), BUILTINS[name].results)

    def _function(self, call: y.Call, in_flight: int) -> None:
        results = self.result_counts[call.name]
        if results is None:
            self._arguments(call.args, in_flight)
            self.stack.apply(Jump(call.name, extent=call.extent, span=call.span), len(call.args))
            return
        back = self.new_label()
        self.stack.push(PushLabel(back))
        self._arguments(call.args, in_flight + 1)
        self.stack.apply(
            Jump(call.name, returns=True, extent=call.extent, span=call.span), len(call.args) + 1, results
        )
        self.stack.code.append(Label(back))
