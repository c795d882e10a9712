"""Where each value of a function lives while the function is generated."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.backends.solana.codegen import aggregates, blocks, fusion
from proofforge.compiler.backends.solana.codegen.blocks import Block
from proofforge.compiler.backends.solana.codegen.borrowing import Reads
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.planning.aliases import CALLER, SELF, Aliases
from proofforge.compiler.backends.solana.planning.layout import is_word, size_of
from proofforge.compiler.backends.solana.planning.plan import ProgramPlan
from proofforge.compiler.backends.solana.syntax.code import Code, Memory, Register, Word
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.contract.failures import OUT_OF_BOUNDS
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Function


@dataclass
class Unit:
    """What all the functions of a program share."""

    plan: ProgramPlan
    context: BuildContext
    symbols: dict[str, str]
    """Each function's name in the assembly."""
    on_heap: dict[str, frozenset[str]]
    constants: dict[bytes, str] = field(default_factory=dict)
    source_marks: dict[str, tuple[str, Span]] = field(default_factory=dict)

    def syscall(self, capability: str, position: int = 0) -> str:
        row = self.context.target.lowering(capability)
        assert row, f"the pipeline let {capability} through"
        return row.primitives[position]


class Scope:
    def __init__(self, unit: Unit, function: Function) -> None:
        self.unit = unit
        self.function = function
        self.code = Code(unit.symbols[function.name])
        self.aliases = Aliases(function)
        self.reads = Reads(self.aliases)
        self.neighbours = fusion.neighbours(self.aliases, self.reads)
        """Indexes that are never worked out, because an offset from another's item does as well."""
        self.values: dict[str, Register | Memory] = {}
        """A word is in memory only while it is borrowed."""
        self.input: Memory | None = None
        """The program's input, in a function that is handed it. A helper uses its fixed address."""
        self.outputs: list[Memory] = []
        """Where a helper's caller wants the results. No argument lies there."""

    def fail(self, name: str) -> str:
        return self.code.failure(self.unit.plan.error_codes[name])

    def state_account(self) -> Memory:
        return (self.input or self.code.absolute(layout.INPUT)).at(layout.FIRST_ACCOUNT)

    def value(self, atom: n.Atom) -> Register | Memory | n.Const:
        atom = self.aliases.origin(atom)
        if isinstance(atom, n.Const):
            return atom
        if atom.name in self.values:
            return self.values[atom.name]
        if atom == SELF:
            return self.state_account().at(layout.KEY)
        assert atom == CALLER, f"{atom.name} is read before it is set"
        return Memory(self.code.load(self.code.absolute(layout.GLOBALS).at(layout.CALLER_KEY)).number)

    def word(self, atom: n.Atom) -> Word:
        value = self.value(atom)
        if isinstance(value, n.Const):
            assert isinstance(value.value, int)
            return int(value.value)
        return self.code.load(value, size_of(atom.type)) if isinstance(value, Memory) else value

    def block(self, atom: n.Atom) -> Block:
        value = self.value(atom)
        if isinstance(value, n.Const):
            data = layout.packed(value)
            return data if len(data) <= blocks.MAX_INLINE_BYTES else self.constant(data)
        if isinstance(value, Register):
            self.code.store(value_at := self.code.slot(8), value)
            return value_at
        return value

    def memory(self, atom: n.Atom) -> Memory:
        return self.in_memory(self.block(atom))

    def in_memory(self, block: Block) -> Memory:
        return self.constant(block) if isinstance(block, bytes) else block

    def constant(self, data: bytes) -> Memory:
        constants = self.unit.constants
        return self.code.constant(constants.setdefault(data, f"constant{len(constants)}"))

    def register_for(self, var: n.Var) -> Register:
        register = self.values.setdefault(var.name, self.code.register())
        assert isinstance(register, Register)
        return register

    def memory_for(self, var: n.Var) -> Memory:
        """Where a whole new value of the local goes. For a heap local, that is a new block."""
        if var.name in self.unit.on_heap.get(self.function.name, ()):
            memory = self.values.setdefault(var.name, Memory(self.code.register().number))
            self._allocate(Register(memory[0]), self.unit.context.target.heap_block_size(var.type))
        elif var.name not in self.values:
            self.values[var.name] = self.code.slot(size_of(var.type))
        memory = self.values[var.name]
        assert isinstance(memory, Memory)
        return memory

    def write(self, target: Memory, atom: n.Atom) -> None:
        if is_word(atom.type):
            self.code.store(target, self.word(atom), size_of(atom.type))
        elif isinstance(source := self.block(atom), bytes):
            blocks.copy(self.code, target, source, size_of(atom.type))
        else:
            aggregates.copy(self.code, target, source, atom.type)

    def write_all(self, target: Memory, atoms: Sequence[n.Atom]) -> None:
        for atom in atoms:
            self.write(target, atom)
            target = target.at(size_of(atom.type))

    def read(self, var: n.Var, source: Memory, lasting: bool = False) -> None:
        """Sets a local from memory. If that is `lasting`, a steady local needs no copy of it."""
        if is_word(var.type):
            self.code.load(source, size_of(var.type), self.register_for(var))
        elif lasting and var.name in self.aliases.steady:
            self.values[var.name] = source
        else:
            aggregates.copy(self.code, self.memory_for(var), source, var.type)

    def follow(self, memory: Memory, type_: t.Type, path: Sequence[n.Step]) -> Memory:
        """The part of an aggregate that fields and indexes lead to."""
        for step in path:
            if isinstance(step, n.Field):
                if not isinstance(type_, t.BoundedListType):  # A list starts with its length.
                    assert isinstance(type_, t.StructType)
                    memory = memory.at(layout.field_offsets(type_)[step.name])
            else:
                assert isinstance(type_, t.ArrayType | t.BoundedListType) and isinstance(step, n.Index)
                atom, beyond = self.aliases.origin(step.index), 0
                if isinstance(atom, n.Var):
                    atom, beyond = self.neighbours.get(atom.name, (atom, 0))
                index, stride = self.word(atom), size_of(type_.element)
                if step.checked:
                    assert isinstance(type_, t.ArrayType)
                    self.code.branch("jge", index, type_.length, self.fail(OUT_OF_BOUNDS))
                if isinstance(index, int):
                    index, beyond = min(max(index + beyond, 0), aggregates.most_items(type_) - 1), 0
                first = aggregates.first_item(memory, type_)
                memory = self.code.indexed(first, index, stride).at(beyond * stride)
            type_ = n.step_type(type_, step)
        return memory

    def _allocate(self, pointer: Register, size: int) -> None:
        """Bumps. The build has shown that the region cannot run out."""
        code, region = self.code, self.unit.context.allocator.region
        assert region
        used = code.absolute(layout.GLOBALS).at(layout.HEAP_USED)
        code.load(used, target=pointer)
        code.store(used, code.compute("add64", pointer, size))
        code.update("add64", pointer, region.base)
