"""Lowers a call, according to what is called."""

import ast

from proofforge.compiler.contract import types as t
from proofforge.compiler.frontend.python.bodies import (
    arguments,
    assets,
    builtins,
    coercion,
    constructors,
    conversions,
    lists,
    places,
    reductions,
)
from proofforge.compiler.frontend.python.bodies.aliasing import ANY_CLOSURE
from proofforge.compiler.frontend.python.bodies.body import Body
from proofforge.compiler.frontend.python.bodies.operands import (
    NOTHING,
    Given,
    Operand,
    Peer,
    Ref,
    described,
    type_of,
)
from proofforge.compiler.frontend.python.declarations import annotations
from proofforge.compiler.frontend.python.declarations.signatures import signature_of
from proofforge.compiler.frontend.python.errors import Code
from proofforge.compiler.frontend.python.extensions import Intrinsic
from proofforge.compiler.frontend.python.symbols import (
    Builtin,
    Class,
    ClassKind,
    Routine,
    Symbol,
    TypeName,
    inherited,
)
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import FunctionKind

_INSTEAD = {
    **dict.fromkeys(
        ("range", "bounded", "enumerate", "reversed", "zip"), "it can only be what a `for` loops over"
    ),
    "total": "it belongs in a claim; keep a running total in a state variable",
    "held_value": "it belongs in a claim; keep what the contract holds in a state variable",
    "int": "convert to a width, as in `u64(x)`",
    "super": "call a method on it, as in `super().__init__()`",
    "Array": "give its type in full, as in `Array[u8, Literal[2]](1, 2)`",
    **dict.fromkeys(
        ("List", "list"), "write a list, as in `items: List[u64, Literal[8]] = []`, or `items.copy()`"
    ),
    "str": "numbers never become text; put the number in an event, or use `to_bytes`",
    "print": "it is a statement, on a line of its own",
    "float": "there are no fractions; scale an integer",
    **dict.fromkeys(("dict", "set"), "use a `Map` in the contract's state"),
    "Issued": "declare it in the class, as in `share = Issued(...)`",
    "Asset": "an asset is bound by a parameter of `__init__`",
    "Map": "a map is state, and starts empty",
}


def lower_call(body: Body, call: ast.Call, expected: t.Type | None) -> Operand:
    callee = call.func
    if isinstance(callee, ast.Attribute) and _is_super(body, callee.value):
        return _call_next_in_line(body, call, callee)
    if isinstance(callee, ast.Attribute) and (asset := assets.receiver(body, callee)):
        return assets.call_method(body, asset, call, callee)
    if symbol := places.static(body, callee):
        return _call_symbol(body, symbol, call, expected)
    if isinstance(callee, ast.Attribute) and not body.is_self(callee.value):
        return _call_method(body, body.lower(callee.value), call, callee)
    closure = body.lower(callee)
    if not (isinstance(closure, n.Var) and isinstance(closure.type, t.ClosureType)):
        raise body.refuse(Code.EXPRESSION, f"{described(closure)} cannot be called", callee, "drop the call")
    loans, nodes = coercion.Loans(body), arguments.positional(body, call, len(closure.type.params))
    atoms = tuple(loans.argument(*each) for each in zip(nodes, closure.type.params, strict=True))
    targets = tuple(map(body.temporary, closure.type.results))
    body.emit(n.CallClosure(targets, closure, atoms, span=body.span(call)))
    body.journal.entries.append(ANY_CLOSURE)
    loans.end()
    return arguments.results_of(targets, call)


def call_routine(body: Body, routine: Routine, call: ast.Call, struct: Given | None = None) -> Operand:
    """`call` holds the arguments that follow `self`. A struct, unlike the contract, is passed as `self`."""
    signature, loans = signature_of(body.program, routine), coercion.Loans(body)
    name = callable_name(body, routine, call)
    first: tuple[n.Atom, ...] = ()
    if struct and signature.takes_struct:
        first = (coercion.owned(body, loans.borrow(*struct), None, struct[1]),)
    elif struct and isinstance(struct[0], Ref):
        coercion.within_bounds(body, struct[0], struct[1])
    atoms = first + arguments.bind(
        body, call, signature.parameters[len(first) :], routine.scope, loans.argument
    )
    targets = tuple(map(body.temporary, signature.results))
    body.emit(n.Call(targets, name, atoms, span=body.span(call)))
    body.journal.entries.append(body.program.reach(routine))
    loans.end()
    return arguments.results_of(targets, call, signature.returns_tuple)


def struct_method(body: Body, receiver: Operand, name: str) -> Routine | None:
    type_ = type_of(receiver)
    found = (
        inherited([body.program.named_types[type_.name]], name) if isinstance(type_, t.StructType) else None
    )
    return found if isinstance(found, Routine) else None


def callable_name(body: Body, routine: Routine, node: ast.expr) -> str:
    """The helper that holds the routine's body."""
    program = body.program
    if body.name is None:
        hint = "a constant is made of literals, other constants, operators and built-in functions"
        raise body.refuse(Code.NOT_CONSTANT, "a constant cannot use a helper", node, hint)
    name = program.reach(routine)
    if program.role_of(routine) is FunctionKind.HELPER:
        return name
    if routine not in program.shared_bodies:
        program.shared_bodies[routine] = program.unique_name(routine.node.name, derived=True)
    return program.shared_bodies[routine]


def _call_symbol(body: Body, symbol: Symbol, call: ast.Call, expected: t.Type | None) -> Operand:
    hint = "call a helper, a type or a function of the vocabulary"
    match symbol:
        case Routine():
            return call_routine(body, symbol, _without_self(body, symbol, call))
        case Builtin(name) if reductions.applies(name, call):
            return reductions.lower_reduction(body, name, call, expected)
        case Builtin(name) if name in builtins.FUNCTIONS:
            return builtins.FUNCTIONS[name](body, call)
        case Builtin("Array") if expected and isinstance(wanted := coercion.required(expected), t.ArrayType):
            return constructors.construct(body, wanted, call)
        case TypeName(type_, indexed=False):
            return constructors.construct(body, type_, call)
        case Class(kind=ClassKind.STRUCT | ClassKind.ENUM):
            return constructors.construct(body, annotations.class_type(body.program, symbol), call)
        case Class(kind=ClassKind.INTERFACE):
            [address] = arguments.positional(body, call, 1)
            return Peer(symbol, coercion.value(body, address, t.ADDRESS))
        case Intrinsic():
            return symbol.lower(body, call)
        case Class(kind=ClassKind.EVENT):
            hint = f"an event is only built to be emitted, as in `emit({symbol.name}(...))`"
        case Class():
            hint = "records are `Struct` subclasses, and other contracts are reached through an `Interface`"
        case Builtin(name):
            hint = _INSTEAD.get(name, hint)
    raise body.refuse(Code.EXPRESSION, "this cannot be called here", call.func, hint)


def _without_self(body: Body, routine: Routine, call: ast.Call) -> ast.Call:
    """`Base.method(self, ...)` passes `self` by hand."""
    signature = signature_of(body.program, routine)
    if signature.is_property:
        raise body.refuse(Code.EXPRESSION, "a property cannot be called", call, "drop the parentheses")
    if not signature.self_name or (isinstance(call.func, ast.Attribute) and body.is_self(call.func.value)):
        return call
    if not (routine.owner in body.program.ancestry and call.args and body.is_self(call.args[0])):
        hint = f"write `self.{routine.node.name}(...)`, in a class that inherits it"
        raise body.refuse(Code.ARGUMENTS, "a method needs the contract's `self`", call, hint)
    return ast.copy_location(ast.Call(call.func, call.args[1:], call.keywords), call)


def _is_super(body: Body, node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and places.static(body, node.func) == Builtin("super")


def _call_next_in_line(body: Body, call: ast.Call, callee: ast.Attribute) -> Operand:
    assert isinstance(callee.value, ast.Call)
    arguments.positional(body, callee.value, 0)
    if not (body.self_name and body.owner in body.program.ancestry) or body.is_lambda:
        raise body.refuse(Code.EXPRESSION, "`super()` only works in a method", callee, "call it on `self`")
    later = body.program.ancestry[body.program.ancestry.index(body.owner) + 1 :]
    method = inherited(later, callee.attr)
    if isinstance(method, Routine) and not signature_of(body.program, method).is_property:
        return call_routine(body, method, call)
    if callee.attr != "__init__":
        raise places.no_member(
            body, "`super()`", callee, [name for base in later for name in base.scope.names]
        )
    arguments.positional(body, call, 0)
    return NOTHING


def _call_method(body: Body, receiver: Operand, call: ast.Call, callee: ast.Attribute) -> Operand:
    if isinstance(receiver, Peer):
        return _invoke(body, receiver, call, callee)
    ref = places.as_ref(receiver)
    if ref and isinstance(ref.type, t.MapType):
        hint = "a map has `m[k]`, which reads zero for an absent key, `k in m` and `del m[k]`; no iteration"
        raise body.refuse(Code.MAP, f"a map has no method `{callee.attr}`", callee, hint)
    if ref and callee.attr == "copy":
        arguments.positional(body, call, 0)
        return receiver if isinstance(receiver, n.Var) else coercion.copied(body, ref, call)
    if ref and isinstance(ref.type, t.BoundedListType | t.ListType) and callee.attr in lists.METHODS:
        return lists.call_method(body, ref, call, callee)
    if method := struct_method(body, receiver, callee.attr):
        return call_routine(body, method, _without_self(body, method, call), (receiver, callee.value))
    if conversion := conversions.method(receiver, callee.attr):
        return conversion(body, receiver, call)
    raise places.no_member(body, described(receiver), callee, [], coercion.advice(receiver))


def _invoke(body: Body, peer: Peer, call: ast.Call, callee: ast.Attribute) -> Operand:
    method = inherited(peer.interface.ancestry, callee.attr)
    if not isinstance(method, Routine):
        raise places.no_member(body, f"`{peer.interface.name}`", callee, list(peer.interface.scope.names))
    signature, loans = signature_of(body.program, method), coercion.Loans(body)
    atoms = arguments.bind(body, call, signature.parameters, method.scope, loans.argument)
    loans.end()
    targets, is_view = tuple(map(body.temporary, signature.results)), signature.role is FunctionKind.VIEW
    name = signature.public_name or callee.attr
    body.emit(n.Invoke(targets, peer.address, name, atoms, is_view, span=body.span(call)))
    return arguments.results_of(targets, call)
