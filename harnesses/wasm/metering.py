"""Rewrites a module so that it counts its own gas and stack, at a chain's prices.

wasmtime's fuel cannot serve: it has its own idea of which instructions are free. Each straight run
of instructions instead subtracts its price from a global, and traps when that goes below zero.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache

from proofforge.harnesses.wasm import binary
from proofforge.harnesses.wasm import instructions as op
from proofforge.harnesses.wasm.binary import Export, Function, Limits, Outline, sized, unsigned, vector

# No chain lets a method's name hold a NUL, so these cannot meet a contract's own exports.
GAS, STACK, MEMORY, START = "\0gas", "\0stack", "\0memory", "\0start"

_CALLS = (op.CALL, op.CALL_INDIRECT)
_ENDS_A_RUN = frozenset(
    {op.UNREACHABLE, op.LOOP, op.IF, op.ELSE, op.END, op.BR, op.BR_IF, op.BR_TABLE, op.RETURN, *_CALLS}
)
_LOCAL_GET, _LOCAL_TEE, _GLOBAL_GET, _GLOBAL_SET = b"\x20", b"\x22", b"\x23", b"\x24"
_SUBTRACT, _MULTIPLY, _WIDEN = b"\x7d", b"\x7e", b"\xad"
_TRAP_IF_NEGATIVE = b"\x42\x00\x53\x04\x40\x00\x0b"  # i64.const 0; i64.lt_s; if; unreachable; end


@dataclass(frozen=True)
class Prices:
    regular: int
    by_opcode: Mapping[int, int]
    """The instructions whose price is not the regular one."""
    function_entry: Callable[[Function], int]
    loop_turn: int = 0
    per_unit: Mapping[int, int] = field(default_factory=dict)
    """What an instruction costs on top for each byte, element or page that its last operand counts."""


@dataclass(frozen=True)
class StackLimit:
    total_bytes: int
    frame_bytes: Callable[[Function], int]


def meter(outline: Outline, prices: Prices, memory: Limits, stack: StackLimit | None = None) -> bytes:
    """The module with `memory` in place of its own, and with `GAS` (at zero) and the rest exported.

    A start function becomes the export `START`, to be called once there is gas to pay for it.
    """
    sections = dict(outline.sections)
    old_globals = binary.Reader(sections.get(binary.GLOBAL, b"\0"))
    gas_index = old_globals.unsigned()
    added = [b"\x7e\x01" + _constant(value) + b"\x0b" for value in (0, stack.total_bytes if stack else 0)]
    sections[binary.GLOBAL] = unsigned(gas_index + len(added)) + old_globals.rest() + b"".join(added)
    assert memory.maximum is not None
    sections[binary.MEMORY] = vector([b"\x01" + unsigned(memory.initial) + unsigned(memory.maximum)])

    exports = [
        *(export for export in outline.exports if not export.name.startswith("\0")),
        Export(GAS, binary.GLOBAL_KIND, gas_index),
        Export(STACK, binary.GLOBAL_KIND, gas_index + 1),
        Export(MEMORY, binary.MEMORY_KIND, 0),
    ]
    if start := sections.pop(binary.START, None):
        exports.append(Export(START, binary.FUNCTION_KIND, binary.Reader(start).unsigned()))
    sections[binary.EXPORT] = vector(
        [sized(export.name.encode()) + bytes([export.kind]) + unsigned(export.index) for export in exports]
    )
    bodies = [sized(_metered_body(function, prices, stack, gas_index)) for function in outline.functions]
    sections[binary.CODE] = vector(bodies)
    return binary.assemble(sections)


def _metered_body(function: Function, prices: Prices, stack: StackLimit | None, gas_index: int) -> bytes:
    first_free_local = len(function.signature.params) + function.local_count
    count_local, room_local = unsigned(first_free_local), unsigned(first_free_local + 1)
    runs = [*function.local_runs, (1, binary.I32), (1, binary.I64)]
    out = [vector([unsigned(count) + bytes([type_]) for count, type_ in runs])]

    # A function keeps the room left below its frame in a local, and publishes it before each call.
    # That way nothing has to be given back on the many paths out of it.
    before_call = b""
    if stack:
        room = unsigned(gas_index + 1)
        out.append(_spend(room, _constant(stack.frame_bytes(function))))
        out.append(_GLOBAL_GET + room + b"\x21" + room_local)
        before_call = _LOCAL_GET + room_local + _GLOBAL_SET + room

    gas = unsigned(gas_index)
    run: list[bytes] = []
    price = prices.function_entry(function)
    for opcode, encoded in op.split(function.instructions):
        price += prices.by_opcode.get(opcode, prices.regular)
        if opcode in _CALLS:
            run.append(before_call)
        elif opcode in prices.per_unit:
            units = _LOCAL_GET + count_local + _WIDEN + _constant(prices.per_unit[opcode]) + _MULTIPLY
            run.append(_LOCAL_TEE + count_local + _spend(gas, units))
        run.append(encoded)
        if opcode in _ENDS_A_RUN:
            if price:
                out.append(_spend(gas, _constant(price)))
            out += run
            run = []
            price = prices.loop_turn if opcode == op.LOOP else 0
    return b"".join(out)


def _spend(counter: bytes, amount: bytes) -> bytes:
    get = _GLOBAL_GET + counter
    return get + amount + _SUBTRACT + _GLOBAL_SET + counter + get + _TRAP_IF_NEGATIVE


@cache
def _constant(value: int) -> bytes:
    digits = unsigned(value)
    if digits[-1] & 0x40:  # that bit would be read as a sign
        digits = digits[:-1] + bytes([digits[-1] | 0x80, 0])
    return b"\x42" + digits
