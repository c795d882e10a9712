"""Faults in the Move core, which Aptos and Sui must each catch."""

from tests.faults.seeding import Fault

LOWERING, TREES, INTEGERS = (
    "move/codegen/statements.py",
    "move/codegen/trees.py",
    "move/runtime/integers.move",
)
BOUNDARY, VECTORS = "move/codegen/boundary.py", "move/runtime/vectors.move"

FAULTS = [
    Fault(
        "no check for a zero divisor", LOWERING, "node.checked and not (", "False and not (", "failure_order"
    ),
    Fault("<= is written <", LOWERING, '"le": "<="', '"le": "<"', "staking"),
    Fault(
        "a loop may pass its limit by one",
        LOWERING,
        "v.number(loop.limit)",
        "v.number(loop.limit + 1)",
        "control_flow",
    ),
    Fault(
        "an index check that is too strict",
        LOWERING,
        '"<", v.number(within.length)',
        '"<", v.number(within.length - 1)',
        "ring_buffer",
    ),
    Fault(
        "swapped operands",
        LOWERING,
        "s.Infix(_DIVISIONS[node.op], operands=operands)",
        "s.Infix(_DIVISIONS[node.op], operands=operands[::-1])",
        "vault",
    ),
    Fault(
        "a lost event",
        LOWERING,
        "self._emit(v.pack(self._plan.events[event], self._atoms(args)))",
        "pass",
        "whole_values",
    ),
    Fault(
        "a nested map ignores its first key",
        LOWERING,
        "place.root.name], keys)",
        "place.root.name], keys[1:2] + keys[1:])",
        "token",
    ),
    Fault(
        "a write through a helper is moved past a read",
        LOWERING,
        "_state_locals(self._plan) * callee.writes",
        "()",
        "evaluation_order",
    ),
    Fault(
        "two failures trade places",
        TREES,
        "len(self.failures | other.failures) > 1",
        "False",
        "failure_order",
    ),
    Fault("a read is moved past a write", TREES, " or other.changes & self.reads", "", "evaluation_order"),
    Fault(
        "a shift drops bits unchecked", INTEGERS, " && value <= (N_MAX >> (count as u8))", "", "constants_u8"
    ),
    Fault("a power squares once too often", INTEGERS, "if (exponent > 0) base =", "base =", "mixed_widths"),
    Fault("a wide product loses a carry", INTEGERS, " + (second >> 128),", ",", "pool"),
    Fault(
        "del leaves the entry",
        "move/runtime/tables.move",
        "table::remove(map, key);",
        "table::borrow(map, key);",
        "map_entries",
    ),
    Fault(
        "integers are hashed little-endian",
        VECTORS,
        "reversed(bcs::to_bytes(&value))",
        "bcs::to_bytes(&value)",
        "hashes",
    ),
    Fault("a bool of 2 is let in", "move/runtime/bcs.move", "byte <= 1", "byte <= 2", "boundary"),
    Fault("trailing bytes are let in", "move/runtime/bcs.move", "(&input) == 0", "(&input) >= 0", "boundary"),
    Fault(
        "an enum out of range is let in",
        BOUNDARY,
        "len(members) - 1",
        "len(members)",
        "boundary",
    ),
    Fault("a list never shrinks", VECTORS, "(items) > length", "(items) > length + 64", "bounded_lists"),
    Fault(
        "None is present",
        "move/codegen/values.py",
        '"option::is_some", s.borrow(optional))',
        '"option::is_some", s.borrow(s.apply("option::some", optional)))',
        "optionals",
    ),
    Fault("a signer's padding is short", VECTORS, "at < 12", "at < 11", "signatures"),
    Fault(
        "every other item of a list is not checked",
        BOUNDARY,
        's.infix(at, "+", v.number(1))',
        's.infix(at, "+", v.number(2))',
        "boundary",
    ),
    Fault(
        "an overlong list is read",
        BOUNDARY,
        "v.number(type_.capacity)",
        "v.number(type_.capacity + 1)",
        "boundary",
    ),
    Fault("an optional value is not checked", BOUNDARY, "if held else ()", "if False else ()", "boundary"),
    Fault(
        "anyone may initialise",
        "move/codegen/functions.py",
        "dialect.is_publisher(plan)",
        's.Literal("true")',
        "boundary",
    ),
    Fault(
        "it can be initialised twice",
        "move/codegen/functions.py",
        "s.negate(dialect.is_initialized(plan))",
        's.Literal("true")',
        "boundary",
    ),
    Fault(
        "a constant that no view reads is not stored",
        "move/codegen/statements.py",
        "return s.Store(operands=(self._place(place, writing=True), value))",
        "lost = isinstance(place.root, n.State) and isinstance(value, s.Literal)\n"
        "        stored = v.zero(self._plan, place.type) if lost else value\n"
        "        return s.Store(operands=(self._place(place, writing=True), stored))",
        "unread_state",
    ),
    Fault(
        "a read leaves a stray entry",
        "move/codegen/statements.py",
        "keys, type_ = t.map_shape(place.root.type)\n"
        "        if not keys:\n"
        "            return self._root(place, writing)",
        "keys, type_ = t.map_shape(place.root.type)\n"
        "        writing = True\n"
        "        if not keys:\n"
        "            return self._root(place, writing)",
        "unread_state",
    ),
]
