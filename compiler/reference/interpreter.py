"""The reference interpreter: what each statement and expression of the portable IR means.

It is slow and obvious on purpose, and shares no arithmetic with the passes or the backends.
operators.py has the integers, and world.py what lies around one function: contracts, peers, rollback.
Values are immutable, so a copy is the value itself and a write makes a new aggregate.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, Protocol, assert_never

from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.limits import MAX_LIST_LENGTH
from proofforge.compiler.contract.values import Value, zero
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Function
from proofforge.compiler.reference import cryptography, operators
from proofforge.compiler.reference.operators import require

Jump = n.Break | n.Continue | n.Return
Values = tuple[Value, ...]


class Surroundings(Protocol):
    """What a function asks of the call that it runs in. A slot is a state variable's name and its keys."""

    def reach(self, statement: n.Stmt) -> None: ...
    def call(self, name: str, args: Values) -> Values: ...
    def holds(self, slot: Values) -> bool: ...
    def read(self, slot: Values) -> Any: ...
    def write(self, slot: Values, value: Value) -> None: ...
    def erase(self, slot: Values) -> None: ...
    def emit(self, event: str, values: Values) -> None: ...
    def environment(self, key: n.EnvKey) -> Value: ...
    def address_id(self, address: str) -> bytes: ...
    def send(self, to: str, amount: int, checked: bool) -> None: ...
    def move(self, op: n.AssetOp, asset: str, to: str, amount: int) -> None: ...
    def invoke(self, call: n.Invoke, address: str, args: Values) -> Values: ...
    def perform(self, call: n.CapabilityCall, args: Values) -> Values: ...


class BrokenPromise(Exception):
    """A check that a pass removed would have failed."""


@dataclass(frozen=True)
class Closure:
    function: str
    captures: tuple[Value, ...]


class Frame:
    """One running function."""

    def __init__(self, invocation: Surroundings, function: Function, args: tuple[Value, ...]) -> None:
        self.invocation = invocation
        self.function = function
        self.locals: dict[str, Any] = {p.name: arg for p, arg in zip(function.params, args, strict=True)}

    def run(self) -> tuple[Value, ...]:
        jump = self.block(self.function.body)
        return self.atoms(jump.values) if isinstance(jump, n.Return) else ()

    def block(self, block: n.Block) -> Jump | None:
        for statement in block:
            self.invocation.reach(statement)
            if jump := self.statement(statement):
                return jump
        return None

    def statement(self, statement: n.Stmt) -> Jump | None:
        invocation = self.invocation
        match statement:
            case n.Assign(target, value):
                self.locals[target.name] = self.checked_expression(value)
            case n.If(condition, then, otherwise):
                return self.block(then if self.atom(condition) else otherwise)
            case n.Assert(condition, failure):
                require(self.atom(condition), failure)
            case n.Fail(failure):
                require(False, failure)
            case n.Store(place, value):
                self.store(place, self.atom(value))
            case n.Delete(place):
                invocation.erase(self.slot(place))
            case n.Return() | n.Break() | n.Continue():
                return statement
            case n.Loop():
                return self.loop(statement)
            case n.Call(targets, function, args):
                self.assign(targets, invocation.call(function, self.atoms(args)))
            case n.Emit(event, args):
                invocation.emit(event, self.atoms(args))
            case n.Release(var):
                del self.locals[var.name]
            case n.Send(to, amount):
                invocation.send(self.atom(to), self.atom(amount), statement.checked)
            case n.MoveAsset(op, asset, to, amount):
                invocation.move(op, asset, self.atom(to), self.atom(amount))
            case n.Invoke(targets, address, _, args):
                self.assign(targets, invocation.invoke(statement, self.atom(address), self.atoms(args)))
            case n.CapabilityCall(targets, _, _, args):
                self.assign(targets, invocation.perform(statement, self.atoms(args)))
            case n.CallClosure(targets, var, args):
                closure: Closure = self.atom(var)
                self.assign(targets, invocation.call(closure.function, closure.captures + self.atoms(args)))
            case n.Append(items, value):
                require(len(self.atom(items)) < MAX_LIST_LENGTH, f.OUT_OF_MEMORY)
                self.locals[items.name] += (self.atom(value),)
            case n.Pop(target, items):
                require(self.atom(items), f.OUT_OF_BOUNDS)
                self.locals[target.name] = self.atom(items)[-1]
                self.locals[items.name] = self.atom(items)[:-1]
            case n.Push(place, value):
                bounded = place.type
                assert isinstance(bounded, t.BoundedListType)
                require(len(self.load(place)) < bounded.capacity, f.OUT_OF_BOUNDS)
                self.store(place, (*self.load(place), self.atom(value)))
            case n.Take(target, place):
                require(before := self.load(place), f.OUT_OF_BOUNDS)
                self.store(place, before[:-1])
                self.locals[target.name] = before[-1]
            case _:
                assert_never(statement)
        return None

    def loop(self, loop: n.Loop) -> n.Return | None:
        count = self.atom(loop.count)
        _check(count <= loop.limit, f.LOOP_BOUND, loop.checked)
        for index in range(count):
            self.invocation.reach(loop)
            self.locals[loop.index.name] = index
            jump = self.block(loop.body)
            if isinstance(jump, n.Return):
                return jump
            if isinstance(jump, n.Break):
                break
        return None

    def checked_expression(self, expression: n.Expr) -> Any:
        try:
            return self.expression(expression)
        except operators.Failure as failure:
            _check(False, failure.name, getattr(expression, "checked", True))
            raise

    def expression(self, expression: n.Expr) -> Any:
        match expression:
            case n.Var() | n.Const():
                return self.atom(expression)
            case n.Binary(op, left, right):
                return operators.binary(op, self.atom(left), self.atom(right), left.type)
            case n.Compare(op, left, right):
                return operators.compare(op, self.atom(left), self.atom(right))
            case n.Load(place):
                return self.load(place)
            case n.Contains(place):
                return self.invocation.holds(self.slot(place))
            case n.Not(operand):
                return not self.atom(operand)
            case n.Convert(operand, t.BytesType()):
                return _as_bytes(self.atom(operand), operand.type)
            case n.Convert(operand, t.StringType()):
                return self.atom(operand)
            case n.Convert(operand, type_):
                return operators.fit(self.atom(operand), type_)
            case n.MulDiv(a, b, divisor, round_up):
                return operators.mul_div(self.atom(a), self.atom(b), self.atom(divisor), round_up, a.type)
            case n.Env(key):
                return self.invocation.environment(key)
            case n.Zero(type_):
                return zero(type_)
            case n.Build(_, items):
                return self.atoms(items)
            case n.Length(operand):
                return len(self.atom(operand))
            case n.ByteAt(operand, index):
                require(self.atom(index) < len(self.atom(operand)), f.OUT_OF_BOUNDS)
                return self.atom(operand)[self.atom(index)]
            case n.Slice(operand, start, stop):
                return self.atom(operand)[self.atom(start) : self.atom(stop)]
            case n.ToInt(operand):
                return operators.fit(int.from_bytes(self.atom(operand), "big"), t.U256)
            case n.HashOf(algorithm, items):
                return cryptography.digest(algorithm, self.joined(items))
            case n.Join(items):
                return self.joined(items)
            case n.ToHash(operand):
                require(len(self.atom(operand)) == 32, f.OUT_OF_BOUNDS)
                return self.atom(operand)
            case n.Unary(op, operand):
                return operators.unary(op, self.atom(operand))
            case n.ToBytes(operand, length, little, signed):
                return operators.to_bytes(self.atom(operand), length, little, signed)
            case n.FromBytes(operand, type_, little, signed):
                number = int.from_bytes(self.atom(operand), "little" if little else "big", signed=signed)
                return operators.fit(number, type_)
            case n.RecoverSigner(message, signature):
                return cryptography.recover_signer(self.atom(message), self.atom(signature))
            case n.NativeRecover(message, compact, parity):
                return cryptography.recover_signer(self.atom(message), self.joined((compact, parity)))
            case n.AddressId(operand):
                return self.invocation.address_id(self.atom(operand))
            case n.MakeClosure(function, captures):
                return Closure(function, self.atoms(captures))
            case _:
                assert_never(expression)

    def atom(self, atom: n.Atom) -> Any:
        return self.locals[atom.name] if isinstance(atom, n.Var) else atom.value

    def atoms(self, atoms: tuple[n.Atom, ...]) -> tuple[Value, ...]:
        return tuple(self.atom(atom) for atom in atoms)

    def joined(self, items: tuple[n.Atom, ...]) -> bytes:
        return b"".join(_as_bytes(self.atom(item), item.type) for item in items)

    def assign(self, targets: tuple[n.Var, ...], values: tuple[Value, ...]) -> None:
        self.locals.update((target.name, value) for target, value in zip(targets, values, strict=True))

    def slot(self, place: n.Place) -> tuple[Value, ...]:
        """State holds one whole value for each variable and list of keys."""
        return (place.root.name, *(self.atom(step.key) for step in place.path if isinstance(step, n.Key)))

    def whole(self, place: n.Place) -> tuple[Any, t.Type, tuple[n.Step, ...]]:
        """The local or stored value that a place lies in, its type, and the rest of the path."""
        type_, path = place.root.type, place.path
        if isinstance(place.root, n.Var):
            return self.atom(place.root), type_, path
        while isinstance(type_, t.MapType):
            type_, path = type_.value, path[1:]
        slot = self.slot(place)
        return self.invocation.read(slot) if self.invocation.holds(slot) else zero(type_), type_, path

    def position(self, container: tuple[Value, ...], type_: t.Type, step: n.Step) -> int:
        if isinstance(step, n.Index):
            index: int = self.atom(step.index)
            _check(index < len(container), f.OUT_OF_BOUNDS, step.checked)
            return index
        if isinstance(type_, t.OptionalType):
            require(container, f.OUT_OF_BOUNDS)
            return 0
        assert isinstance(type_, t.StructType) and isinstance(step, n.Field)
        return type_.position(step.name)

    def load(self, place: n.Place) -> Any:
        value, type_, path = self.whole(place)
        for step in path:
            if isinstance(type_, t.BoundedListType) and step == n.Field(t.LENGTH):
                return len(value)
            if isinstance(type_, t.OptionalType) and step == n.Field(t.PRESENT):
                return len(value) == 1
            value, type_ = value[self.position(value, type_, step)], n.step_type(type_, step)
        return value

    def store(self, place: n.Place, new: Value) -> None:
        changed = self.with_part(*self.whole(place), new)
        if isinstance(place.root, n.Var):
            self.locals[place.root.name] = changed
        else:
            self.invocation.write(self.slot(place), changed)

    def with_part(self, old: Any, type_: t.Type, path: tuple[n.Step, ...], new: Value) -> Value:
        if not path:
            return new
        if isinstance(type_, t.BoundedListType) and path[0] == n.Field(t.LENGTH):
            assert isinstance(new, int)
            _check(new <= type_.capacity, f.OUT_OF_BOUNDS, checked=False)
            return (*old[:new], *[zero(type_.element)] * (new - len(old)))
        at = self.position(old, type_, path[0])
        return (
            *old[:at],
            self.with_part(old[at], n.step_type(type_, path[0]), path[1:], new),
            *old[at + 1 :],
        )


def _check(condition: bool, failure: str, checked: bool) -> None:
    if not condition and not checked:
        raise BrokenPromise(f"a check for {failure} was removed, and would have failed")
    require(condition, failure)


def _as_bytes(value: int | str | bytes, type_: t.Type) -> bytes:
    if isinstance(value, int):
        return value.to_bytes(
            type_.bits // 8 if isinstance(type_, t.IntType | t.SignedType) else 1, "big", signed=value < 0
        )
    return value.encode() if isinstance(value, str) else value
