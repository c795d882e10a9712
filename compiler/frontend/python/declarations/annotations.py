"""Resolves names and type expressions, and the structs, enums and events that classes declare."""

import ast

from proofforge.compiler.contract import limits
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.suggestions import nearest
from proofforge.compiler.frontend.python.declarations.libraries import library
from proofforge.compiler.frontend.python.errors import Abandoned, Code, Refused
from proofforge.compiler.frontend.python.extensions import Opaque
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.source import Located
from proofforge.compiler.frontend.python.symbols import (
    Broken,
    Builtin,
    Class,
    ClassKind,
    Namespace,
    Scope,
    Size,
    Symbol,
    TupleName,
    TypeName,
    Untyped,
)
from proofforge.compiler.frontend.python.traits import most_items, traits

_OPTIONAL = "the only union is `T | None`; for a choice of types, keep an enum beside the fields"
_INSTEAD = {
    "Union": _OPTIONAL,
    "List": "import it from `proofforge`, and give a capacity: `List[u64, Literal[8]]`",
    "sqrt": "use `math.isqrt`, which rounds down",
    **dict.fromkeys(("floor", "ceil"), "`a // b` rounds down, and `mul_div_up(a, 1, b)` up"),
    **dict.fromkeys(("log", "log2"), "`x.bit_length() - 1` is the logarithm to base 2, rounded down"),
    "Self": 'name the class in quotes, as in `-> "Position"`',
    **dict.fromkeys(("IntEnum", "StrEnum"), "use `Enum`, whose `.value` gives a member's integer"),
    "Asset": "an `Asset` is a variable of the contract, or a parameter of the `__init__` that binds it",
    "Issued": 'declare it in the contract, as in `share = Issued(name="Share", symbol="SHR", decimals=6)`',
    "NamedTuple": "use a `Struct`",
    "int": "choose a width: `u8` to `u256`, or `i8` to `i256` with a sign",
    "float": "there are no fractions; scale an integer",
    "str": "give a capacity: `String[Literal[32]]`",
    "bytes": "give a capacity: `Bytes[Literal[32]]`",
    "dict": "use `Map[K, V]` in the contract's state",
    "set": "use `Map[K, bool]` in the contract's state",
}
GENERICS = {
    "Array": "Array[u64, Literal[8]]",
    "List": "List[u64, Literal[8]]",
    "Optional": "u64 | None",
    "Map": "Map[Address, u64]",
    "String": "String[Literal[32]]",
    "Bytes": "Bytes[Literal[32]]",
    "Indexed": "Indexed[Address]",
    "Literal": "Literal[8]",
    "Callable": "Callable[[u64], u64]",
    "list": "list[u64]",
    "tuple": "tuple[u64, bool]",
}


def named(scope: Scope, node: ast.expr) -> Symbol | None:
    """What a name stands for, if the expression is one, with or without its module."""
    if isinstance(node, ast.Name):
        return scope.find(node.id, node)
    if isinstance(node, ast.Attribute) and isinstance(module := named(scope, node.value), Namespace):
        return exported(scope, module, node.attr, node)
    return None


def exported(scope: Scope, module: Namespace, name: str, node: Located) -> Symbol:
    found = module.names.get(name) or library(f"{module.name}.{name}")
    if isinstance(found, Broken):
        raise Abandoned
    if found is None:
        otherwise = "docs/language.md lists what a contract can import"
        hint = _INSTEAD.get(name) or nearest(name, module.names, otherwise)
        raise scope.refuse(Code.IMPORT, f"`{module.name}` offers contracts no `{name}`", node, hint)
    return found


def unquoted(scope: Scope, node: ast.expr) -> ast.expr:
    """The expression inside a quoted annotation, placed where the quotes are."""
    if not (isinstance(node, ast.Constant) and isinstance(node.value, str)):
        return node
    try:
        statements = scope.source.parse(node.value.strip()).body
    except (Refused, ValueError):
        statements = []
    match statements:
        case [ast.Expr(inner)]:
            for part in ast.walk(inner):
                ast.copy_location(part, node)
            return inner
    raise scope.refuse(Code.ANNOTATION, "this text is not a type", node, "write a type, such as `u64`")


def is_none(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and node.value is None


def type_expression(program: Program, scope: Scope, node: ast.expr) -> Symbol | None:
    node = unquoted(scope, node)
    if isinstance(node, ast.BinOp) and isinstance(node.op, ast.BitOr):
        inner = [side for side in (node.left, node.right) if not is_none(side)]
        return _optional(program, scope, inner[0]) if len(inner) == 1 else None
    if not isinstance(node, ast.Subscript):
        return named(scope, node)
    generic = named(scope, node.value)
    if not (isinstance(generic, Builtin) and generic.name in GENERICS):
        return None
    applied = _applied(program, scope, generic.name, node)
    if isinstance(applied, TypeName):
        _check_size(scope, applied.type, node)
    return applied


def any_type(program: Program, scope: Scope, node: ast.expr) -> t.Type:
    """The type that an annotation names, maps included."""
    symbol = type_expression(program, scope, node)
    hint = "docs/language.md lists the types"
    match symbol:
        case TypeName(type_, indexed=False) | Opaque(type_):
            return type_
        case Class(kind=ClassKind.STRUCT | ClassKind.ENUM):
            return class_type(program, symbol)
        case TypeName():
            hint = "`Indexed` marks a field of an event, and nothing else"
        case None if isinstance(node, ast.BinOp):
            hint = _OPTIONAL
        case None if isinstance(node, ast.Subscript) and named(scope, node.value) == Builtin("Paid"):
            hint = "only an entry's parameter is `Paid`; elsewhere the amount is a `u128`"
        case TupleName():
            hint = "only a helper's result and a map's key can be a tuple; use a `Struct`"
        case Class(kind=ClassKind.INTERFACE):
            hint = f"keep an `Address`, and write `{symbol.name}(address)` to call it"
        case Builtin(name) if name in GENERICS:
            hint = f"write it in full, as in `{GENERICS[name]}`"
        case Builtin(name):
            hint = _INSTEAD.get(name, hint)
    raise scope.refuse(Code.ANNOTATION, "this is not a type that a value can have", node, hint)


def value_type(program: Program, scope: Scope, node: ast.expr) -> t.Type:
    """The type of a local, or of a helper's parameter or result."""
    type_ = any_type(program, scope, node)
    if isinstance(type_, t.MapType):
        hint = "declare it as a state variable, and pass keys and values"
        raise scope.refuse(Code.MISPLACED_TYPE, "a map can only be state", node, hint)
    return type_


def portable_type(program: Program, scope: Scope, node: ast.expr) -> t.Type:
    """The type of something that is stored, that crosses the boundary or that lies inside another type."""
    return check_portable(scope, value_type(program, scope, node), node)


def stored_type(program: Program, scope: Scope, node: ast.expr) -> t.Type:
    type_ = any_type(program, scope, node)
    return type_ if isinstance(type_, t.MapType) else check_portable(scope, type_, node)


def check_portable(scope: Scope, type_: t.Type, node: ast.expr) -> t.Type:
    if not t.is_portable(type_):
        message = f"`{type_}` can only be a local, or a helper's parameter or result"
        raise scope.refuse(
            Code.MISPLACED_TYPE,
            message,
            node,
            "use a bounded type here, such as `u256` or `List[u64, Literal[8]]`",
        )
    return type_


def result_types(program: Program, scope: Scope, node: ast.expr) -> tuple[tuple[t.Type, ...], bool]:
    """The types of a function's results, and whether they come as a tuple."""
    node = unquoted(scope, node)
    if is_none(node):
        return (), False
    if isinstance(symbol := type_expression(program, scope, node), TupleName):
        return symbol.types, True
    return (value_type(program, scope, node),), False


def class_type(program: Program, struct: Class) -> t.Type:
    """An enum's type, or a struct's, which is worked out late since it may name later classes."""
    if struct.type is None:
        struct.type = Broken()
        fields = []
        for name, declaration in struct.fields.items():
            with program.report:
                _check_not_within_itself(struct, declaration.annotation)
                fields.append(t.Member(name, portable_type(program, struct.scope, declaration.annotation)))
        if len(fields) == len(struct.fields):
            struct.type = _check_size(struct.scope, t.StructType(struct.name, tuple(fields)), struct.node)
    if isinstance(struct.type, Broken):
        if not program.report.abandoned:
            raise _within_itself(struct)
        raise Abandoned
    if program.named_types.setdefault(struct.name, struct) is not struct:
        message = f"another file also declares a type named `{struct.name}`"
        hint = "clients know a type by its name; rename one, or import the one from the other's file"
        raise struct.scope.refuse(Code.DUPLICATE, message, struct.node, hint)
    return struct.type


def _check_not_within_itself(struct: Class, annotation: ast.expr) -> None:
    for part in ast.walk(unquoted(struct.scope, annotation)):
        if isinstance(part, ast.Name) and part.id == struct.name:
            raise _within_itself(struct)


def _within_itself(struct: Class) -> Refused:
    hint = "keep the records in a `Map`, and link them by key"
    return struct.scope.refuse(Code.DECLARATION, f"`{struct.name}` contains itself", struct.node, hint)


def _applied(program: Program, scope: Scope, generic: str, node: ast.Subscript) -> Symbol:
    arguments = node.slice.elts if isinstance(node.slice, ast.Tuple) else [node.slice]
    match generic, arguments:
        case "Literal", [ast.Constant(int(number))] if not isinstance(number, bool):
            return Size(number)
        case "Literal", [name] if isinstance(constant := named(scope, name), Untyped):
            return Size(constant.number)
        case "Array" | "List", [element, length]:
            kind = t.ArrayType if generic == "Array" else t.BoundedListType
            element_type = portable_type(program, scope, element)
            return TypeName(kind(element_type, _size(program, scope, length, limits.MAX_ARRAY_LENGTH)))
        case "Optional", [inner]:
            return _optional(program, scope, inner)
        case "String" | "Bytes", [capacity]:
            size = _size(program, scope, capacity, limits.MAX_BYTES_CAPACITY)
            return TypeName(t.StringType(size) if generic == "String" else t.BytesType(size))
        case "Map", [key, value]:
            keys, stored = _key_types(program, scope, key), stored_type(program, scope, value)
            for part in reversed(keys[1:]):
                stored = t.MapType(part, stored)
            return TypeName(t.MapType(keys[0], stored, len(keys)))
        case "Indexed", [inner]:
            return TypeName(portable_type(program, scope, inner), indexed=True)
        case "list", [element]:
            return TypeName(t.ListType(portable_type(program, scope, element)))
        case "tuple", [_, *_]:
            return TupleName(tuple(value_type(program, scope, item) for item in arguments))
        case "Callable", [ast.List(parameters), result]:
            results, as_tuple = result_types(program, scope, result)
            if not as_tuple or len(results) > 1:
                return TypeName(
                    t.ClosureType(tuple(value_type(program, scope, p) for p in parameters), results)
                )
    hint = f"write it as in `{GENERICS[generic]}`"
    raise scope.refuse(Code.ANNOTATION, f"`{generic}` cannot take these arguments", node, hint)


def _optional(program: Program, scope: Scope, node: ast.expr) -> TypeName:
    inner = portable_type(program, scope, node)
    optional = inner if isinstance(inner, t.OptionalType) else t.OptionalType(inner)
    return TypeName(_check_size(scope, optional, node))


def _key_types(program: Program, scope: Scope, node: ast.expr) -> tuple[t.Type, ...]:
    symbol = None if isinstance(node, ast.Tuple) else type_expression(program, scope, node)
    hint = "a key is one plain value, or several, as in `Map[tuple[Address, u64], u64]`"
    if isinstance(node, ast.Tuple) or (isinstance(symbol, TupleName) and len(symbol.types) < 2):
        raise scope.refuse(Code.MISPLACED_TYPE, "this cannot be a key", node, hint)
    keys = symbol.types if isinstance(symbol, TupleName) else (value_type(program, scope, node),)
    for key in keys:
        if not traits(check_portable(scope, key, node)).map_key:
            raise scope.refuse(Code.MISPLACED_TYPE, f"`{key}` cannot be a key", node, hint)
    return keys


def _size(program: Program, scope: Scope, node: ast.expr, limit: int) -> int:
    symbol = type_expression(program, scope, node)
    if not isinstance(symbol, Size):
        size = node.value if isinstance(node, ast.Constant) and type(node.value) is int else 8
        size = min(symbol.number if isinstance(symbol, Untyped) else size, limit)
        hint = f"write it as in `Literal[{size}]`, with `Literal` from `typing`"
        if isinstance(node, ast.Name):
            hint = f"write `Literal[{size}]`, or name the size as a type: `{node.id} = Literal[{size}]`"
        raise scope.refuse(Code.ANNOTATION, "this is not a size", node, hint)
    if not 1 <= symbol.size <= limit:
        hint = "a `Map` holds any number of entries"
        raise scope.refuse(Code.LIMIT, f"this size must be from 1 to the limit of {limit:,}", node, hint)
    return symbol.size


def _check_size(scope: Scope, type_: t.Type, node: Located) -> t.Type:
    """Stops at the limit, since a few lines can declare a type of astronomical size."""
    leaves, level = 0, [(type_, 1)]
    for _ in range(limits.MAX_TYPE_NESTING + 1):
        below: list[tuple[t.Type, int]] = []
        for part, count in level:
            each = count * (1 if isinstance(part, t.ListType) else most_items(part) or 1)
            if isinstance(part, t.MapType):
                below.append((part.value, 1))
            elif inner := t.children(part):
                leaves += count * isinstance(part, t.BoundedListType | t.OptionalType)
                below += [(child, each) for child in inner]
            else:
                leaves += count
            if leaves + len(below) > limits.MAX_VALUE_LEAVES:
                message = f"this type holds more than the limit of {limits.MAX_VALUE_LEAVES:,} values"
                raise scope.refuse(Code.LIMIT, message, node, "a `Map` holds any number of entries")
        if not (level := below):
            return type_
    message = f"this type nests deeper than the limit of {limits.MAX_TYPE_NESTING} levels"
    raise scope.refuse(Code.LIMIT, message, node, "flatten it")
