"""Run Yul on unknown inputs, along all its paths at once, to learn what it may do to the chain's state.

Whatever is not followed exactly becomes a new unknown, so every real run is among those described.
"""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import assert_never

from proofforge.compiler.backends.evm.cost.effort import Allowance
from proofforge.compiler.backends.evm.cost.paths import Guard, Memory, Path, merged, narrowed
from proofforge.compiler.backends.evm.cost.state import DIGEST, HASH, Access, State
from proofforge.compiler.backends.evm.cost.terms import Term, Terms, mask
from proofforge.compiler.backends.evm.planning.abi import WORD
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.backends.evm.syntax.builtins import BUILTINS, MEMORY
from proofforge.compiler.backends.evm.syntax.flow import halting_names

_MOST_TERMS, _MOST_EFFECTS = 4000, 200
_STEPS_PER_STATEMENT = 4
_MOST_DEPTH = 80
"""Of blocks in blocks, through calls. Each takes several frames of Python's stack."""
_MOST_IDLE_TURNS = 8
"""A longer loop is followed turn by turn only if it reaches the state."""
_MOST_COPIED = 256 * WORD
_QUEUE_PAYMENT, _MAKE_PAYMENTS = "queue_payment", "make_payments"
_ACCESSES = frozenset({"sload", "sstore", "extcodesize", _QUEUE_PAYMENT})
_SUCCESSES = frozenset({"stop", "return"})
_MEMORY_WRITERS = frozenset(name for name, builtin in BUILTINS.items() if MEMORY in builtin.writes)


class TooLong(Exception):
    """The code has more steps than are worth following."""


class Program:
    def __init__(self, unit: y.Object) -> None:
        self.body = unit.body
        self.functions = {function.name: function for function in unit.functions}
        self.halting = halting_names(unit.functions)
        self._reached: dict[int, frozenset[str]] = {}

    def reached(self, block: y.Block) -> frozenset[str]:
        """Every builtin and function that the block may run."""
        if id(block) not in self._reached:
            names = {name for statement in y.walk(block) for name in y.callees(y.operand(statement))}
            inner = (self.reached(self.functions[name].body) for name in names if name in self.functions)
            self._reached[id(block)] = frozenset(names).union(*inner)
        return self._reached[id(block)]


@dataclass(slots=True)
class _Frame:
    extent: int | None
    exits: dict[str, list[Path]] = field(default_factory=lambda: {"leave": []})


class Execution:
    """One transaction, over the paths that enter none of the functions in `avoiding`. Raises `TooLong`."""

    def __init__(
        self, program: Program, state: State, avoiding: Collection[str], allowance: Allowance
    ) -> None:
        self.state = state
        self.successes: list[Guard] = []
        self._program = program
        self._avoiding = avoiding
        self._terms: Terms = state.terms
        self._allowance, self._requests = allowance, state.terms.requests
        self._depth, self._last_term = 0, state.terms.count + _MOST_TERMS
        self._frame = _Frame(None)
        if end := self._block(program.body, Path((), {}, Memory(state.terms))):
            self.successes.append(end.guard)

    def _block(self, block: y.Block, path: Path) -> Path | None:
        """The paths that reach the block's end. It uses up `path`."""
        for statement in block:
            self._spend()
            self._depth += 1
            after = self._statement(statement, path)
            self._depth -= 1
            if after is None or after.guard[-1:] == (0,):
                return None
            path = after
        return path

    def _spend(self) -> None:
        self._allowance.steps -= _STEPS_PER_STATEMENT + self._terms.requests - self._requests
        self._requests = self._terms.requests
        if (
            self._allowance.steps < 0
            or self._depth > _MOST_DEPTH
            or self._terms.count > self._last_term
            or len(self.state.stores) + len(self.state.queued) > _MOST_EFFECTS
        ):
            raise TooLong

    def _statement(self, statement: y.Statement, path: Path) -> Path | None:
        match statement:
            case y.Call():
                self._call(statement, path)
            case y.Let(names, value) | y.Assign(names, value):
                values = [0] * len(names) if value is None else self._values(value, path)
                path.variables.update(zip(names, values, strict=True))
            case y.If(condition, body):
                holds = self._terms.truth(self._value(condition, path))
                return self._branch(path, [(holds, body), (self._terms.negated(holds), ())])
            case y.Switch(value, cases, default):
                terms, chosen = self._terms, self._value(value, path)
                arms = [(terms.op("eq", chosen, key), body) for key, body in cases]
                return self._branch(path, [*arms, (terms.negated(terms.any_of(c for c, _ in arms)), default)])
            case y.For():
                return self._loop(statement, path)
            case y.Exit(keyword):
                self._frame.exits[keyword].append(path)
                return None
            case _:
                assert_never(statement)
        return path

    def _branch(self, path: Path, arms: list[tuple[Term, y.Block]]) -> Path | None:
        arms = [(condition, body) for condition, body in arms if condition != 0 and self._matters(body)]
        if len(arms) == 1:
            path.guard = narrowed(path.guard, arms[0][0])
            return self._block(arms[0][1], path)
        return merged([self._block(body, path.fork(condition)) for condition, body in arms])

    def _matters(self, block: y.Block) -> bool:
        """Not if it only fails, or is another entrypoint's."""
        match block:
            case (y.Call(name),) if name in self._avoiding:
                return False
            case (y.Call(name),) if name in self._program.halting:
                return not self._program.reached(block).isdisjoint(_ACCESSES | _SUCCESSES)
        return True

    def _loop(self, loop: y.For, path: Path) -> Path | None:
        exits, trips = self._frame.exits, y.turns(loop.trips, self._frame.extent or 0)
        reached = self._program.reached(loop.body) | self._program.reached(loop.post)
        outer, exits["break"] = dict(exits), []
        if reached.isdisjoint(_ACCESSES) and trips > _MOST_IDLE_TURNS:
            # One turn from any state at all finds the ways out of the function and of the call.
            for statement in y.walk((*loop.body, *loop.post)):
                if isinstance(statement, y.Assign):
                    path.variables.update((name, self._terms.unknown()) for name in statement.names)
            if not reached.isdisjoint(_MEMORY_WRITERS):
                path.memory.forget_all()
            leaves = self._terms.truth(self._terms.unknown(1))
            self._turn(loop, path.fork(leaves))
            ends = [path.fork(self._terms.negated(leaves))]
        else:
            ends, going = [], path
            for _ in range(trips):
                self._spend()
                holds = self._terms.truth(self._value(loop.condition, going))
                if holds != 1:
                    ends.append(going.fork(self._terms.negated(holds)))
                going.guard = narrowed(going.guard, holds)
                if holds == 0 or (after := self._turn(loop, going)) is None:
                    break
                going = after
            else:
                ends.append(going)
            ends += exits["break"]
        exits.update(outer)
        return merged(sorted(ends, key=lambda end: len(end.guard)))

    def _turn(self, loop: y.For, path: Path) -> Path | None:
        continued = self._frame.exits["continue"] = []
        end = self._block(loop.body, path)
        joined = merged([*continued, end])
        return joined and self._block(loop.post, joined)

    def _value(self, expr: y.Expr, path: Path) -> Term:
        if isinstance(expr, y.Call):
            return self._call(expr, path)[0]
        if isinstance(expr, y.ObjectRef):
            return self._terms.op(f"{expr.builtin} {expr.name}")
        return path.variables[expr] if isinstance(expr, str) else expr

    def _values(self, expr: y.Expr, path: Path) -> list[Term]:
        return self._call(expr, path) if isinstance(expr, y.Call) else [self._value(expr, path)]

    def _call(self, call: y.Call, path: Path) -> list[Term]:
        """If no path comes back, the guard of `path` ends in 0."""
        args = [self._value(arg, path) for arg in reversed(call.args)][::-1]
        if call.name in BUILTINS:
            return [self._builtin(call, args, path)]
        if call.name == _MAKE_PAYMENTS:
            # Nothing touches storage afterwards, so what a recipient does makes no difference.
            self.state.pay(path.guard)
            return []
        if call.name == _QUEUE_PAYMENT:
            self.state.queued.append(Access(path.guard, *args))
        function, outer = self._program.functions[call.name], self._frame
        self._frame = _Frame(call.extent)
        variables = dict.fromkeys(function.results, 0) | dict(zip(function.params, args, strict=True))
        end = self._block(function.body, Path(path.guard, variables, path.memory))
        end, self._frame = merged([*self._frame.exits["leave"], end]), outer
        if end is None:
            path.guard += (0,)
            return [0] * len(function.results)
        path.guard, path.memory = end.guard, end.memory
        return [end.variables[name] for name in function.results]

    def _builtin(self, call: y.Call, args: list[Term], path: Path) -> Term:
        terms, memory, builtin = self._terms, path.memory, BUILTINS[call.name]
        match call.name, args:
            case "sload", [slot]:
                return self.state.load(path.guard, slot)
            case "sstore", [slot, value]:
                self.state.store(path.guard, slot, value)
            case "extcodesize", [peer]:
                self.state.visit(path.guard, peer)
            case "mload", [address]:
                return memory.load(address)
            case "mstore", [address, value]:
                memory.store(address, [value])
            case "mstore8", [address, _]:
                memory.forget(address, 1)
            case "keccak256", [int(start), int(size)] if size in (WORD, 2 * WORD):
                return terms.op(HASH, *map(memory.load, range(start, start + size, WORD)))
            case "keccak256", _:
                return terms.unknown(op=DIGEST)
            case "mcopy" | "calldatacopy", [target, source, int(size)] if (
                size <= _MOST_COPIED and not size % WORD
            ):
                memory.store(target, [self._copied(call, source, at, memory) for at in range(0, size, WORD)])
            case ("call" | "staticcall", [*_, target, size]) | (_, [*_, target, _, size]) if (
                call.name in _MEMORY_WRITERS
            ):
                # No peer changes this contract's storage, but by an open transfer, which `bounds` allows for.
                memory.forget(target, mask(size) if call.extent is None else min(mask(size), call.extent))
            case "stop" | "return" | "revert", _:
                if call.name in _SUCCESSES:
                    self.successes.append(path.guard)
                path.guard += (0,)
            case _ if builtin.results and not builtin.reads:
                return terms.op(call.name, *args)
        return terms.unknown() if builtin.results else 0

    def _copied(self, call: y.Call, source: Term, distance: int, memory: Memory) -> Term:
        terms = self._terms
        if call.name == "mcopy":
            return memory.load(terms.op("add", source, distance))
        is_past_the_end = source is terms.op("calldatasize")
        return 0 if is_past_the_end else terms.op("calldataload", terms.op("add", source, distance))
