"""What a name outside any function can stand for, and the scopes that hold such names."""

from __future__ import annotations

import ast
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum
from typing import TypeAlias

import proofforge
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.suggestions import nearest
from proofforge.compiler.contract.values import Value
from proofforge.compiler.frontend.python.errors import Abandoned, Code, Refused
from proofforge.compiler.frontend.python.source import Located, Source, mangled
from proofforge.compiler.ir.module import FunctionKind


@dataclass(frozen=True, slots=True)
class Builtin:
    """A name from the vocabulary, from Python or from its library that the front end knows."""

    name: str


@dataclass(frozen=True, slots=True)
class TypeName:
    type: t.Type
    indexed: bool = False


@dataclass(frozen=True, slots=True)
class TupleName:
    """`tuple[...]`, which only a helper's result or a map's key can be."""

    types: tuple[t.Type, ...]


@dataclass(frozen=True, slots=True)
class Size:
    """`Literal[N]`."""

    size: int


@dataclass(frozen=True, slots=True)
class Untyped:
    """An integer that will take the type of whatever it meets."""

    number: int


@dataclass(frozen=True, slots=True)
class Constant:
    value: Value
    type: t.Type


@dataclass(frozen=True, slots=True)
class Broken:
    """A name whose definition was refused. Its uses are not reported again."""


class Extension:
    """A word that only some chains have. `extensions` defines the kinds."""


class ClassKind(Enum):
    MIXIN = "mixin"
    CONTRACT = "Contract"
    STRUCT = "Struct"
    EVENT = "Event"
    ENUM = "Enum"
    INTERFACE = "Interface"


@dataclass(eq=False)
class Class:
    node: ast.ClassDef
    scope: Scope
    """The class's own constants and methods. Its parent is the file's scope."""
    kind: ClassKind
    ancestry: list[Class] = field(default_factory=list)
    """The method resolution order, from the class itself on."""
    fields: dict[str, ast.AnnAssign] = field(default_factory=dict)
    type: t.Type | Broken | None = None
    """A struct's or an enum's type, once something has needed it."""
    member_values: tuple[object, ...] = ()
    """What an enum's members were declared with."""

    @property
    def name(self) -> str:
        return self.node.name


@dataclass(frozen=True, slots=True)
class Parameter:
    name: str
    """As it is written, and as chains show it."""
    identifier: str
    """As the body and a call's keywords must name it, once it is mangled."""
    type: t.Type
    node: ast.arg
    default: ast.expr | None = None
    by_position: bool = True
    by_keyword: bool = True
    opaque: Extension | None = None
    is_asset: bool = False
    paid_in: str | None = None


@dataclass(frozen=True, slots=True)
class Signature:
    parameters: tuple[Parameter, ...]
    results: tuple[t.Type, ...]
    returns_tuple: bool
    self_name: str | None
    """What a method calls the contract."""
    takes_struct: bool
    """Whether the first parameter is the `self` of a struct's method."""
    role: FunctionKind
    public_name: str | None
    payable: bool
    confirm: bool
    is_property: bool
    claims: tuple[tuple[str, ast.Call], ...]
    prologues: tuple[tuple[Extension, ast.expr], ...]


@dataclass(eq=False)
class Routine:
    """A function or a method."""

    node: ast.FunctionDef
    scope: Scope
    """Where its decorators, annotations and defaults are evaluated."""
    owner: Class | None = None
    signature: Signature | Broken | None = None

    def bound(self, name: str) -> str:
        """The identifier that the routine's own name, or a parameter's, binds."""
        return mangled(name, self.owner.name) if self.owner else name


@dataclass(eq=False)
class Scope:
    """The names of a file or of a class body. Each is bound once, so it means one thing everywhere."""

    source: Source
    parent: Scope | None = None
    names: dict[str, Symbol] = field(default_factory=dict)
    bound_at: dict[str, tuple[int, int]] = field(default_factory=dict)
    """Where a class's member ends. Before that, its name still means what it does in the file."""
    defaults: dict[str, Callable[[], Symbol]] = field(default_factory=dict)
    """Of a record's fields. They are worked out late, since a field's type may name a later class."""
    starred: set[str] = field(default_factory=set)
    """Our own names that `import *` brought. The file's win, or each new one would break some contract."""

    @property
    def file(self) -> Scope:
        return self.parent or self

    def bind(self, name: str, symbol: Symbol, node: Located) -> None:
        if name in self.starred:
            self.starred.remove(name)
            del self.names[name]
        if self.names.setdefault(name, symbol) != symbol:
            raise self.refuse(Code.DUPLICATE, f"`{name}` is already defined", node, "rename one of the two")

    def find(self, name: str, node: Located, hint_for: Callable[[str], str | None] | None = None) -> Symbol:
        is_bound = self.bound_at.get(name, (0, 0)) <= (node.lineno, node.col_offset)
        if is_bound and name in self.defaults:
            return self.defaults[name]()
        found = (
            (self.names.get(name) if is_bound else None)
            or self.file.names.get(name)
            or _PYTHON_NAMES.get(name)
        )
        if isinstance(found, Broken):
            raise Abandoned
        if found is None:
            hint = (hint_for and hint_for(name)) or _INSTEAD.get(name)
            if name.startswith("_") and (private := "__" + name.partition("__")[2]) in self.file.names:
                hint = f"within a class, CPython renames `{private}` so; give it a single underscore"
            hint = hint or nearest(name, self.file.names, "define or import it first")
            raise self.refuse(Code.UNKNOWN_NAME, f"`{name}` is not defined", node, hint)
        return found

    def refuse(self, code: Code, message: str, node: Located, hint: str) -> Refused:
        return Refused(code, message, self.source.span(node), hint)


@dataclass(frozen=True, eq=False)
class Namespace:
    """An imported module."""

    name: str
    names: dict[str, Symbol]


Symbol: TypeAlias = (
    Builtin
    | TypeName
    | TupleName
    | Size
    | Untyped
    | Constant
    | Broken
    | Class
    | Routine
    | Namespace
    | Extension
)

_PYTHON_NAMES: dict[str, Symbol] = {
    "bool": TypeName(t.BOOL),
    **{
        name: Builtin(name)
        for name in (
            *("len", "min", "max", "range", "enumerate", "reversed", "super", "staticmethod", "property"),
            *("abs", "divmod", "sum", "any", "all", "zip", "print"),
            *("list", "tuple", "object", "int", "str", "bytes", "float", "dict", "set"),
        )
    },
}
_HOMES = {
    "proofforge": proofforge.__all__,
    "typing": ("Final", "Literal", "Optional"),
    "enum": ("Enum", "auto"),
    "math": ("isqrt",),
}
_INSTEAD = {
    **{name: f"add `from {home} import {name}`" for home, names in _HOMES.items() for name in names},
    **dict.fromkeys(("require", "revert"), 'write `assert condition, "Name"`'),
    **dict.fromkeys(("msg", "tx"), "use `caller()` and `attached_value()`"),
    **dict.fromkeys(("block", "now"), "use `block_time()` and `block_height()`"),
    **{word: f"write `{word.title()}`" for word in ("true", "false", "address")},
    **{f"uint{bits}": f"write `u{bits}`" for bits in t.WIDTHS},
    **{f"int{bits}": f"write `i{bits}`" for bits in t.WIDTHS},
    **dict.fromkeys(("sorted", "next", "iter"), "write a `for` loop"),
    **dict.fromkeys(("map", "filter"), "write a `for` loop, or a generator, as in `sum(f(x) for x in xs)`"),
    **dict.fromkeys(("isinstance", "type"), "a value has one type; test an optional one with `is None`"),
    "math": "add `import math`",
    "round": "`a // b` rounds down, `mul_div_up(a, 1, b)` up, and `(a + b // 2) // b` to the nearest",
    "bytearray": "join bytes with `+`, or keep a `List[u8, Literal[N]]`",
    "pow": "write `a ** b`",
    "hash": "use `keccak256` or `sha256`",
}


def inherited(ancestry: list[Class], name: str) -> Symbol | None:
    """The first method or constant of that name in a method resolution order."""
    found = next((each.scope.names[name] for each in ancestry if name in each.scope.names), None)
    if isinstance(found, Broken):
        raise Abandoned
    return found
