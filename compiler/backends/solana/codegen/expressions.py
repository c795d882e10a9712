"""Generates assignments and conditions."""

from typing import Final, assert_never

from proofforge.compiler import capabilities
from proofforge.compiler.backends.solana.codegen import aggregates, blocks, text, wide, words
from proofforge.compiler.backends.solana.codegen.maps import Entries
from proofforge.compiler.backends.solana.codegen.scope import Scope
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.planning.aliases import environment_address
from proofforge.compiler.backends.solana.planning.layout import is_word, size_of
from proofforge.compiler.backends.solana.syntax.code import Memory
from proofforge.compiler.backends.solana.syntax.instructions import OPPOSITE
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import CompilerFault
from proofforge.compiler.ir import nodes as n

Condition = n.Var | n.Const | n.Compare | n.Not | n.Contains

_CLOCK_BYTES: Final = 40
_CLOCK_FIELDS: Final = {
    n.EnvKey.BLOCK_HEIGHT: (capabilities.HEIGHT, 0),
    n.EnvKey.BLOCK_TIME: (capabilities.BLOCK, 32),
}
_LARGEST_ZERO_IN_A_FRAME: Final = 2_048
"""A larger one that never changes lies with the constants, so that any state can be cleared."""


def assign(scope: Scope, entries: Entries, target: n.Var, value: n.Expr) -> None:
    code = scope.code
    match value := n.core_expression(value):
        case n.Var() | n.Const() if is_word(target.type):
            code.move(scope.register_for(target), scope.word(value))
        case n.Var() | n.Const():
            scope.write(scope.memory_for(target), value)
        case n.Binary():
            (words if is_word(target.type) else wide).binary(scope, target, value)
        case n.Compare() | n.Contains():
            result = code.copy(0)
            jump_if(scope, entries, value, False, done := code.label("false"))
            code.move(result, 1)
            code.place(done)
            code.move(scope.register_for(target), result)
        case n.Not():
            code.update("xor64", code.move(scope.register_for(target), scope.word(value.operand)), 1)
        case n.Convert() if layout.is_text(target.type):
            text.widen(scope, target, value.operand)
        case n.Convert():
            wide.convert(scope, target, value)
        case n.MulDiv():
            wide.mul_div(scope, target, value)
        case n.Load(place) if isinstance(place.root.type, t.MapType):
            entries.load(layout.as_stored(place, target), place)
        case n.Load(place):
            steady = isinstance(place.root, n.Var) and place.root.name in scope.aliases.steady
            scope.read(layout.as_stored(place, target), locate(scope, place), lasting=steady)
        case n.Zero() | n.Build() if isinstance(target.type, t.BoundedListType):
            _build_list(scope, target, value.items if isinstance(value, n.Build) else ())
        case n.Zero() if (
            size_of(target.type) > _LARGEST_ZERO_IN_A_FRAME and target.name in scope.aliases.steady
        ):
            scope.values[target.name] = scope.constant(bytes(size_of(target.type)))
        case n.Zero():
            aggregates.clear(code, scope.memory_for(target), target.type)
        case n.Build():
            scope.write_all(scope.memory_for(target), value.items)
        case n.Length():
            code.move(scope.register_for(target), text.length(scope, scope.block(value.operand)))
        case n.ByteAt():
            text.byte_at(scope, target, value)
        case n.Slice():
            text.slice_of(scope, target, value)
        case n.ToInt():
            text.to_integer(scope, target, value.operand)
        case n.HashOf():
            text.digest(scope, target, value)
        case n.Join():
            text.join(scope, target, value.items)
        case n.ToHash():
            scope.read(target, scope.memory(value.operand).at(layout.LENGTH_BYTES))
        case n.AddressId():
            scope.write(scope.memory_for(target), value.operand)
        case n.NativeRecover():
            text.recover(scope, target, value)
        case n.Env() if address := environment_address(value):
            scope.write(scope.memory_for(target), address)
        case n.Env() if value.key in _CLOCK_FIELDS:
            capability, offset = _CLOCK_FIELDS[value.key]
            code.call(scope.unit.syscall(capability), clock := code.slot(_CLOCK_BYTES))
            scope.read(target, clock.at(offset))
        case n.Env() | n.MakeClosure():
            raise CompilerFault(f"Solana has no {value}")
        case _:
            assert_never(value)


def _build_list(scope: Scope, target: n.Var, items: tuple[n.Atom, ...]) -> None:
    """One that never changes gets no room to grow, so that a list of any capacity can be set."""
    parts = (n.Const(len(items), t.U32), *items)
    if target.name in scope.aliases.steady:
        memory = scope.values[target.name] = scope.code.slot(sum(size_of(part.type) for part in parts))
    else:
        memory = scope.memory_for(target)
    scope.write_all(memory, parts)


def locate(scope: Scope, place: n.Place) -> Memory:
    """A place in a local or in the state account."""
    if isinstance(place.root, n.Var):
        whole = scope.memory(place.root)
    else:
        whole = scope.state_account().at(layout.DATA + scope.unit.plan.state[place.root.name].offset)
    return scope.follow(whole, place.root.type, place.path)


def jump_if(scope: Scope, entries: Entries, condition: Condition, wanted: bool, label: str) -> None:
    code = scope.code
    match condition:
        case n.Var() | n.Const():
            code.branch("jne" if wanted else "jeq", scope.word(condition), 0, label)
        case n.Not():
            jump_if(scope, entries, condition.operand, not wanted, label)
        case n.Contains():
            other = code.label("absent")
            entries.jump_if_absent(condition.place, other if wanted else label)
            _otherwise(scope, wanted, label, other)
        case n.Compare(op, left, right):
            branch = f"j{op.value}" if wanted else OPPOSITE[f"j{op.value}"]
            if is_word(left.type):
                code.branch(branch, scope.word(left), scope.word(right), label)
                return
            operands = (scope.block(left), scope.block(right), size_of(left.type))
            if branch in ("jeq", "jne"):
                other = code.label("different")
                blocks.jump_if_different(code, *operands, other if branch == "jeq" else label)
                _otherwise(scope, branch == "jeq", label, other)
            elif left.type == t.HASH:
                text.jump_if_ordered(code, branch, *operands, label)
            else:
                wide.jump_if_ordered(code, branch, *operands, label)
        case _:
            assert_never(condition)


def _otherwise(scope: Scope, inverted: bool, label: str, other: str) -> None:
    """Ends a test that can only jump on the outcome that was not wanted."""
    if inverted:
        scope.code.jump(label)
        scope.code.place(other)
