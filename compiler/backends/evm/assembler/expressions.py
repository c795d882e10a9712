"""Evaluate Yul expressions on the stack, using up each variable in place at its last read."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping

from proofforge.compiler.backends.evm.assembler.instructions import Jump, Label, Op, Push, PushLabel
from proofforge.compiler.backends.evm.assembler.stack import JUNK, Stack
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.backends.evm.syntax.builtins import BUILTINS, MIRRORED, only_reads

_SIZE_ARGUMENT = {
    "keccak256": 1,
    **{f"log{topics}": 1 for topics in range(5)},
    "extcodecopy": 3,
} | dict.fromkeys(("mcopy", "calldatacopy", "codecopy", "returndatacopy"), 2)


def as_jump_condition(expr: y.Expr, wanted: bool) -> y.Expr:
    """The cheapest expression that is not zero exactly when the truth of `expr` is `wanted`."""
    while isinstance(expr, y.Call) and expr.name == "iszero":
        expr, wanted = expr.args[0], not wanted
    if isinstance(expr, y.Call) and expr.name == "lt" and expr.args[0] == 0:
        return as_jump_condition(expr.args[1], wanted)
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
        for name in y.variables(expr):
            self.reads_left[name] = self.reads_left.get(name, 0) + 1
        self._expr(expr, 0)

    def _is_last_read(self, name: str) -> bool:
        return self.reads_left[name] == 1 and name not in self.kept

    def _expr(self, expr: y.Expr, in_flight: int) -> None:
        if isinstance(expr, str):
            self._variable(expr, in_flight)
        elif isinstance(expr, int):
            self.stack.push(Push(expr))
        elif isinstance(expr, y.ObjectRef):
            self.stack.push(expr)
        elif expr.name in BUILTINS:
            self._builtin(expr, in_flight)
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

    def _arguments(self, args: tuple[y.Expr, ...], in_flight: int) -> None:
        for done, arg in enumerate(reversed(args)):
            self._expr(arg, in_flight + done)

    def _builtin(self, call: y.Call, in_flight: int) -> None:
        name, args = call.name, call.args
        if len(args) == 2 and self._better_reversed(call, in_flight):
            self._arguments(args[::-1], in_flight)
            if name not in MIRRORED:
                self.stack.swap(1)
            name = MIRRORED.get(name, name)
        else:
            self._arguments(args, in_flight)
        if name in MIRRORED and self.stack.code and self.stack.code[-1] == Op("swap1"):
            self.stack.code.pop()
            name = MIRRORED[name]
        size = args[_SIZE_ARGUMENT[name]] if name in _SIZE_ARGUMENT else None
        extent = size if isinstance(size, int) else call.extent
        self.stack.apply(Op(name, extent, call.gas, call.span), len(args), BUILTINS[name].results)

    def _better_reversed(self, call: y.Call, in_flight: int) -> bool:
        """Yul evaluates from the right. Starting from the left pays if that uses up a variable in place."""
        if in_flight:
            return False
        left, right = (self._eagerness(arg) for arg in call.args)
        return (
            left > right
            and (left == 2 or call.name in MIRRORED)
            and all(only_reads(name) for arg in call.args for name in y.callees(arg))
        )

    def _eagerness(self, expr: y.Expr) -> int:
        """2 if evaluation can start by using up the top slot, 1 if by using up a deeper one."""
        if isinstance(expr, str):
            return (2 if self.stack.slots[-1] == expr else 1) if self._is_last_read(expr) else 0
        if isinstance(expr, y.Call) and expr.args and expr.name in BUILTINS:
            return max(map(self._eagerness, expr.args if len(expr.args) == 2 else expr.args[-1:]))
        return 0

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
