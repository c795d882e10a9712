"""Read each storage slot once, and gather the writes to its packed fields into one store."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from proofforge.compiler.backends.evm.codegen.words import ALL_ONES, Word
from proofforge.compiler.backends.evm.codegen.writer import Writer
from proofforge.compiler.contract.diagnostics import Span

_MAX_WAITING_STORES = 4


@dataclass(frozen=True, slots=True)
class Slot:
    """`base + offset`. Slots of different regions never coincide."""

    region: str
    base: Word
    offset: int = 0

    def may_be(self, other: Slot) -> bool:
        return self.region == other.region and self.base != other.base

    def plus(self, slots: int) -> Slot:
        return Slot(self.region, self.base, self.offset + slots)


@dataclass(frozen=True, slots=True)
class Bits:
    """A field of a slot of which only the low `filled` bits are ever used."""

    shift: int
    width: int
    filled: int


WHOLE = Bits(0, 256, 256)


@dataclass(frozen=True, slots=True)
class Held:
    word: Word | None = None
    fields: Mapping[Bits, Word] = field(default_factory=dict)


class SlotCache:
    def __init__(self, writer: Writer) -> None:
        self.writer = writer
        self.known: dict[Slot, Held] = {}
        """What storage holds, apart from the stores that wait."""
        self._waiting: dict[Slot, dict[Bits, Word]] = {}
        self._spans: dict[Slot, Span | None] = {}
        """A store is charged to the last line that wrote its slot, however long it has waited."""

    def address(self, slot: Slot) -> Word:
        if slot.offset < 0:
            return self.writer.op("sub", slot.base, -slot.offset)
        return self.writer.op("add", slot.base, slot.offset)

    def load(self, slot: Slot, bits: Bits) -> Word:
        if bits in self._waiting.get(slot, ()):
            return self._waiting[slot][bits]
        self._flush_overlapping(slot, bits)
        if slot in self.known and bits in self.known[slot].fields:
            return self.known[slot].fields[bits]
        value = self.writer.op("shr", bits.shift, self._word(slot))
        if bits.shift + bits.width < bits.filled:
            value = self.writer.op("and", value, (1 << bits.width) - 1)
        self.known[slot] = replace(self.known[slot], fields={**self.known[slot].fields, bits: value})
        return value

    def store(self, slot: Slot, bits: Bits, value: Word) -> None:
        self._flush_overlapping(slot, bits)
        if slot not in self._waiting and len(self._waiting) >= _MAX_WAITING_STORES:
            self.flush()
        self._waiting.setdefault(slot, {})[bits] = value
        self._spans[slot] = self.writer.span

    def flush(self) -> None:
        # The latest first, since its operands are nearest the top of the stack.
        for slot in reversed(list(self._waiting)):
            self._write(slot)

    def forget(self) -> None:
        self.known = {}
        self._waiting = {}

    def _flush_overlapping(self, slot: Slot, bits: Bits) -> None:
        for other, fields in list(self._waiting.items()):
            if slot.may_be(other) or (slot == other and (bits == WHOLE) != (WHOLE in fields)):
                self._write(other)

    def _word(self, slot: Slot) -> Word:
        held = self.known.get(slot, Held())
        if held.word is not None:
            return held.word
        word = self.writer.read("sload", self.address(slot))
        self.known[slot] = Held(word, held.fields)
        return word

    def _write(self, slot: Slot) -> None:
        self.writer.settle_checks()
        fields = self._waiting.pop(slot)
        resumed, self.writer.span = self.writer.span, self._spans[slot]
        word = self._merge(slot, fields)
        before = self.known.get(slot, Held())
        self.writer.do("sstore", self.address(slot), word)
        self.writer.facts.wrote, self.writer.span = True, resumed
        kept = (
            {} if WHOLE in fields else {bits: value for bits, value in before.fields.items() if bits != WHOLE}
        )
        for other in [other for other in self.known if slot.may_be(other)]:
            del self.known[other]
        self.known[slot] = Held(word, {**kept, **fields})

    def _merge(self, slot: Slot, fields: Mapping[Bits, Word]) -> Word:
        op = self.writer.op
        filled = next(iter(fields)).filled
        if sum(bits.width for bits in fields) == filled:
            return self.writer.any_of([op("shl", bits.shift, value) for bits, value in fields.items()])
        word = self._word(slot)
        replaced = []
        for bits, value in fields.items():
            name, amount = self._step(self.known[slot], bits, value)
            if name:
                # The field's own check keeps a carry or a borrow from reaching its neighbours.
                word = op(name, word, op("shl", bits.shift, amount))
            else:
                replaced.append(bits)
        if not replaced:
            return word
        cleared = sum((1 << bits.width) - 1 << bits.shift for bits in replaced)
        keep = ((1 << filled) - 1) ^ cleared if cleared.bit_length() == filled else ALL_ONES ^ cleared
        return self.writer.any_of([op("and", word, keep), *(op("shl", b.shift, fields[b]) for b in replaced)])

    def _step(self, held: Held, bits: Bits, value: Word) -> tuple[str, Word]:
        """`add` or `sub` and an amount, if the value is what the field holds moved by that much."""
        origin, old = self.writer.origin(value), held.fields.get(bits)
        if origin is not None and origin.name in ("add", "sub") and origin.args[0] == old:
            return origin.name, origin.args[1]
        if origin is not None and origin.name == "add" and origin.args[1] == old:
            return "add", origin.args[0]
        return "", 0
