"""Generate the IR's expressions, and keep track of where each local's value is."""

from __future__ import annotations

from collections.abc import Mapping
from typing import assert_never

from eth_hash.auto import keccak

from proofforge.compiler.backends.evm.codegen import arithmetic, memory
from proofforge.compiler.backends.evm.codegen.builder import Builder
from proofforge.compiler.backends.evm.codegen.memory import Frame, Ref
from proofforge.compiler.backends.evm.codegen.storage import Storage, check_index
from proofforge.compiler.backends.evm.codegen.words import Word
from proofforge.compiler.backends.evm.planning import abi, layout
from proofforge.compiler.backends.evm.planning.abi import WORD
from proofforge.compiler.backends.evm.planning.plan import Variable
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import CompilerFault
from proofforge.compiler.contract.failures import OVERFLOW
from proofforge.compiler.ir import nodes as n

_ENVIRONMENT = {
    n.EnvKey.CALLER: y.call("caller"),
    n.EnvKey.SELF_ADDRESS: y.call("address"),
    n.EnvKey.BLOCK_TIME: y.call("timestamp"),
    n.EnvKey.BLOCK_HEIGHT: y.call("number"),
    n.EnvKey.ATTACHED_VALUE: y.call("callvalue"),
}
_FIRST_V = 27
_LONGEST_TABLE = 4 * WORD


class Locals:
    """One function's values. A scalar or heap local names a word; any other has a fixed address."""

    def __init__(
        self, b: Builder, frame: Frame, state: Mapping[str, Variable], on_heap: frozenset[str]
    ) -> None:
        self.b = b
        self.frame = frame
        self.on_heap = on_heap
        self.words: dict[str, Word] = {}
        self.homes: dict[str, Ref] = {}
        self.unchanging: frozenset[str] = frozenset()
        """The locals that keep their first value, and so need no copy of what lies in the calldata."""
        self.runs_once = False
        """Whether the function starts on memory that nothing has written."""
        self.storage = Storage(b, frame, state, self.value)
        self._constants: dict[bytes, int] = {}

    def value(self, atom: n.Atom) -> Word | Ref:
        if layout.is_word(atom.type):
            return self.word(atom)
        if isinstance(atom, n.Var):
            return Ref(self.words[atom.name]) if atom.name in self.on_heap else self.homes[atom.name]
        data = _data(atom)
        if data not in self._constants:
            # A copy takes as many bytes as the type has room for, so later words may be read but not used.
            self._constants[data] = self.frame.reserve(WORD + abi.padded(len(data)))
        memory.write_bytes(self.b, self._constants[data], data)
        return Ref(self._constants[data])

    def word(self, atom: n.Atom) -> Word:
        if isinstance(atom, n.Var):
            return self.words[atom.name]
        if isinstance(atom.value, bytes):
            return int.from_bytes(atom.value)
        return int(atom.value) if isinstance(atom.value, int) else 0

    def ref(self, atom: n.Atom) -> Ref:
        return memory.ref(self.value(atom))

    def passed(self, atom: n.Atom) -> Word:
        """The word that stands for a value between functions: a scalar, or an address in memory."""
        value = self.value(atom)
        if not isinstance(value, Ref):
            return value
        return self.copied(value, atom.type) if value.in_calldata else value.address

    def copied(self, value: Ref, type_: t.Type) -> int:
        address = self.frame.reserve(layout.memory_size(type_))
        memory.write(self.b, address, value, type_)
        return address

    def home(self, var: n.Var) -> Word:
        """The address at which a whole assignment builds the variable's new value."""
        if var.name in self.on_heap:
            [self.words[var.name]] = self.b.call("allocate", layout.memory_size(var.type), results=1)
            return self.words[var.name]
        if var.name not in self.homes:
            self.homes[var.name] = Ref(self.frame.reserve(layout.memory_size(var.type)))
        return self.homes[var.name].address

    def set(self, var: n.Var, value: Word | Ref) -> None:
        if isinstance(value, Ref) and value.in_calldata and var.name in self.unchanging:
            self.homes[var.name] = value
        elif isinstance(value, Ref):
            memory.write(self.b, self.home(var), value, var.type)
        else:
            self.words[var.name] = value

    def locate(self, place: n.Place) -> Ref:
        assert isinstance(place.root, n.Var)
        ref = self.ref(place.root)
        for within, step in place.steps():
            match step:
                case n.Field(name) if isinstance(within, t.StructType):
                    ref = memory.offset(self.b, ref, layout.field_offsets(within)[within.position(name)])
                case n.Field():
                    pass  # A list starts with its length.
                case n.Index(index, checked):
                    assert isinstance(within, t.ArrayType | t.BoundedListType)
                    check_index(self.b, self.word(index), layout.room_of(within).length, checked)
                    first = memory.first_item(self.b, ref, within)
                    ref = memory.element(self.b, first, within.element, self.word(index))
                case n.Key():
                    raise CompilerFault("a local holds no map")
                case _:
                    assert_never(step)
        return ref

    def assign(self, target: n.Var, expr: n.Expr) -> None:
        self.b.hint = target.name
        if (value := self._evaluate(n.core_expression(expr), target)) is not None:
            self.set(target, value)
        self.b.hint = ""

    def _evaluate(self, expr: n.CoreExpr, target: n.Var) -> Word | Ref | None:
        """None if the value was built at the target's home."""
        b, word = self.b, self.word
        is_word, bits = layout.is_word(target.type), layout.stored_bits(target.type)
        match expr:
            case n.Const() if not is_word:
                memory.write_bytes(b, self.home(target), _data(expr))
            case n.Var() | n.Const():
                return self.value(expr)
            case n.Binary(op, left, right, checked):
                return arithmetic.binary(b, op, word(left), word(right), bits, checked)
            case n.Load(place) if isinstance(place.root, n.Var):
                return memory.read(b, self.locate(place), target.type)
            case n.Load(place) if is_word:
                return self.storage.load_word(place)
            case n.Load(place):
                self.storage.load_into(place, self.home(target))
            case n.Compare(op, left, right):
                operand = word if layout.is_word(left.type) else self._fingerprint
                return arithmetic.compare(b, op, operand(left), operand(right))
            case n.Env(key):
                return _ENVIRONMENT[key]
            case n.Not(operand_):
                return b.op("iszero", word(operand_))
            case n.Convert(source) if not is_word:
                text = self.ref(source)
                memory.write(b, self.home(target), text, source.type)
            case n.Convert(source, _, checked):
                if checked and layout.stored_bits(source.type) > bits:
                    b.fail_unless_fits(word(source), bits, OVERFLOW)
                return word(source)
            case n.MulDiv(left, right, divisor, round_up, checked):
                return arithmetic.mul_div(b, word(left), word(right), word(divisor), bits, round_up, checked)
            case n.Contains(place):
                return self.storage.contains(place)
            case n.Length(source):
                return memory.load_word(b, self.ref(source))
            case n.ByteAt(n.Const(bytes(table)), index, checked) if len(table) <= _LONGEST_TABLE:
                check_index(b, word(index), len(table), checked)
                return _looked_up(b, table, word(index))
            case n.ByteAt(source, index, checked):
                data = self.ref(source)
                check_index(b, word(index), memory.load_word(b, data), checked)
                return b.op(
                    "byte",
                    0,
                    memory.load_word(b, memory.offset(b, memory.offset(b, data, WORD), word(index))),
                )
            case n.ToInt(source):
                return self._to_integer(source)
            case n.HashOf(algorithm, items):
                return self._hash(algorithm, items)
            case n.Join(items):
                self._join(items, target)
            case n.ToHash(source):
                return memory.load_word(b, memory.offset(b, self.ref(source), WORD))
            case n.AddressId(source):
                return word(source)
            case n.NativeRecover():
                return self._recover(expr)
            case n.Zero():
                untouched = self.runs_once and not b.loop_depth and target.name not in self.homes
                address = self.home(target)
                if not untouched:
                    memory.write_zero(b, Ref(address), target.type)
            case n.Build(_, items):
                address = self.home(target)
                if isinstance(target.type, t.BoundedListType):
                    b.mstore(address, len(items))
                    address = b.op("add", address, WORD)
                for item in items:
                    memory.write(b, address, self.value(item), item.type)
                    address = b.op("add", address, layout.memory_size(item.type))
            case n.Slice(source, start, stop):
                bounds, room = (self.word(start), self.word(stop)), layout.memory_size(target.type)
                b.call("slice_bytes", self.passed(source), *bounds, self.home(target), extent=room)
            case n.MakeClosure():
                raise CompilerFault("the EVM backend was given a closure")
            case _:
                assert_never(expr)
        return None

    def _fingerprint(self, atom: n.Atom) -> Word:
        """Equal exactly when two strings or bytes are."""
        if isinstance(atom, n.Const):
            return int.from_bytes(keccak(_data(atom)))
        return self._hash(n.Algorithm.KECCAK256, (atom,))

    def _to_integer(self, source: n.Atom) -> Word:
        b = self.b
        if not isinstance(source.type, t.BytesType):
            return self.word(source)
        data = self.ref(source)
        if source.type.capacity > WORD:
            return b.call("long_bytes_to_word", data.address, results=1, extent=source.type.capacity)[0]
        unused = b.op("shl", 3, b.op("sub", WORD, memory.load_word(b, data)))
        return b.op("shr", unused, memory.load_word(b, memory.offset(b, data, WORD)))

    def _hash(self, algorithm: n.Algorithm, items: tuple[n.Atom, ...]) -> Word:
        start, size, room = self._joined(items)
        if algorithm is n.Algorithm.SHA256:
            return self.b.call("sha256_of", start, size, results=1, extent=room)[0]
        return self.b.read("keccak256", start, size, extent=room)

    def _join(self, items: tuple[n.Atom, ...], target: n.Var) -> None:
        """By way of a buffer, since storing a narrow item reaches past its end."""
        b, (start, size, room), home = self.b, self._joined(items), self.home(target)
        data = b.op("add", home, WORD)
        memory.copy(b, data, Ref(start), size, room)
        if padding := b.op("and", b.op("sub", 0, size), WORD - 1):
            memory.clear(b, b.op("add", data, size), padding, WORD)
        b.mstore(home, size)

    def _joined(self, items: tuple[n.Atom, ...]) -> tuple[Word, Word, int]:
        """Where the items' bytes lie end to end, their size, and a bound on it."""
        b = self.b
        values = [self.value(item) for item in items]
        room = sum(layout.memory_size(item.type) for item in items)
        size: Word = 0
        if len(values) == 1 and isinstance(values[0], Ref):
            start, size = b.op("add", values[0].address, WORD), memory.load_word(b, values[0])
        else:
            start = self.frame.buffer(room)
            for value, item in zip(values, items, strict=True):
                at, width = b.op("add", start, size), layout.stored_bits(item.type)
                if isinstance(value, Ref):
                    length = memory.load_word(b, value)
                    memory.copy(b, at, memory.offset(b, value, WORD), length, room)
                else:
                    length = width // 8
                    b.mstore(at, b.op("shl", 256 - width, value))
                size = b.op("add", size, length)
            if any(isinstance(value, Ref) for value in values):
                b.facts.scratch.clear()
        return start, size, room

    def _recover(self, node: n.NativeRecover) -> Word:
        b, digest = self.b, self._hash(n.Algorithm.KECCAK256, (node.message,))
        r_and_s, request = memory.offset(b, self.ref(node.compact), WORD), self.frame.buffer(4 * WORD)
        b.mstore(request, digest)
        b.mstore(request + WORD, b.op("add", self.word(node.parity), _FIRST_V))
        memory.copy(b, request + 2 * WORD, r_and_s, 2 * WORD, 2 * WORD)
        return b.call("recover_signer", request, results=1)[0]


def _looked_up(b: Builder, table: bytes, index: Word) -> Word:
    """BYTE gives zero for an index outside its word, so no memory is needed."""
    words = {
        at: int.from_bytes(table[at : at + WORD].ljust(WORD, b"\0")) for at in range(0, len(table), WORD)
    }
    return b.any_of([b.op("byte", b.op("sub", index, at), word) for at, word in words.items()])


def _data(constant: n.Const) -> bytes:
    assert isinstance(constant.value, str | bytes)
    return constant.value.encode() if isinstance(constant.value, str) else constant.value
