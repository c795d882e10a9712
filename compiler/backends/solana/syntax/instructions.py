"""sBPF instructions as data, in the subset that versions 0 and 3 share, and their text form."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Final, NamedTuple

FRAME_POINTER: Final = 10
WORD_MASK: Final = (1 << 64) - 1
SOURCE_MARK: Final = ".line"
"""In the name of a label that only ties code to its source."""

ARITHMETIC: Final = {
    "add64": 0x07, "sub64": 0x17, "mul64": 0x27, "div64": 0x37, "or64": 0x47, "and64": 0x57,
    "lsh64": 0x67, "rsh64": 0x77, "mod64": 0x97, "xor64": 0xA7, "mov64": 0xB7, "arsh64": 0xC7,
    "mov32": 0xB4,
}  # fmt: skip
BRANCHES: Final = {"jeq": 0x15, "jgt": 0x25, "jge": 0x35, "jne": 0x55, "jlt": 0xA5, "jle": 0xB5}
LOADS: Final = {"ldxb": 0x71, "ldxh": 0x69, "ldxw": 0x61, "ldxdw": 0x79}
STORES: Final = {"stxb": 0x73, "stxh": 0x6B, "stxw": 0x63, "stxdw": 0x7B}
IMMEDIATE_STORES: Final = {"stb": 0x72, "sth": 0x6A, "stw": 0x62, "stdw": 0x7A}
BYTE_SWAPS: Final = {"be16": 16, "be32": 32, "be64": 64}
WIDTH_SUFFIX: Final = {1: "b", 2: "h", 4: "w", 8: "dw"}
OPPOSITE: Final = {"jeq": "jne", "jne": "jeq", "jlt": "jge", "jge": "jlt", "jgt": "jle", "jle": "jgt"}
MIRRORED: Final = {"jeq": "jeq", "jne": "jne", "jlt": "jgt", "jgt": "jlt", "jle": "jge", "jge": "jle"}


class Instruction(NamedTuple):
    """One instruction. Without a source register, the second operand is the immediate."""

    op: str
    dst: int = 0
    src: int | None = None
    offset: int = 0
    imm: int = 0
    symbol: str = ""
    """A jump's label, a call's function, or the constant whose address `lddw` loads."""
    size: int | None = None
    """On a call, the most bytes that it works on. Only the cost bound reads this."""


class Label(NamedTuple):
    name: str
    repeats: int | str | None = None
    """On a loop's head, the most times that control comes back: a number or a formula."""


Line = Instruction | Label


@dataclass(frozen=True)
class Routine:
    name: str
    lines: tuple[Line, ...]


@dataclass(frozen=True)
class Program:
    """Routines, of which the first is the entrypoint, and read-only constants by name."""

    routines: tuple[Routine, ...]
    constants: Mapping[str, bytes]


def is_syscall(name: str) -> bool:
    return name.startswith("sol_")


def as_immediate(word: int) -> int | None:
    """The 32-bit immediate that the VM sign-extends to `word`, if there is one."""
    word &= WORD_MASK
    if word < 1 << 31:
        return word
    return word - (1 << 64) if word >= (1 << 64) - (1 << 31) else None


def load_constant(register: int, word: int) -> Instruction:
    """The shortest instruction that sets a register to `word`."""
    immediate = as_immediate(word)
    if immediate is not None:
        return Instruction("mov64", register, imm=immediate)
    if word < 1 << 32:
        return Instruction("mov32", register, imm=word - (1 << 32))
    return Instruction("lddw", register, imm=word)


def slots(lines: Iterable[Line]) -> int:
    """How many 8-byte slots the lines assemble to."""
    return sum(2 if line.op == "lddw" else 1 for line in lines if isinstance(line, Instruction))


def render(program: Program) -> str:
    text = [".globl entrypoint", ".text"]
    for routine in program.routines:
        text.append(f"\n{routine.name}:")
        text.extend(
            f"{line.name}:" if isinstance(line, Label) else f"    {_render(line)}" for line in routine.lines
        )
    if program.constants:
        text.append("\n.rodata")
    for name, data in program.constants.items():
        text.append(f"{name}:\n    .byte {', '.join(map(str, data))}")
    return "\n".join(text) + "\n"


def _render(instruction: Instruction) -> str:
    op, dst, src, offset, imm, symbol, _ = instruction
    operand = str(imm) if src is None else f"r{src}"
    if op in ARITHMETIC:
        return f"{op} r{dst}, {operand}"
    if op in LOADS:
        return f"{op} r{dst}, [r{src}{offset:+}]"
    if op in STORES or op in IMMEDIATE_STORES:
        return f"{op} [r{dst}{offset:+}], {operand}"
    if op in BRANCHES:
        return f"{op} r{dst}, {operand}, {symbol}"
    if op == "lddw":
        return f"lddw r{dst}, {symbol or hex(imm)}"
    if op in BYTE_SWAPS:
        return f"{op} r{dst}"
    return f"{op} {symbol}".rstrip()
