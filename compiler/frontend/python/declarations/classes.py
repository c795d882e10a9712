"""Reads a class statement: its kind, its ancestry and its members."""

import ast
from functools import cache, partial

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.limits import MAX_ENUM_MEMBERS, MAX_NESTING
from proofforge.compiler.frontend.python.bodies.constants import evaluate
from proofforge.compiler.frontend.python.declarations import annotations, assets, definitions
from proofforge.compiler.frontend.python.errors import Abandoned, Code, Refused
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.source import Located, is_filler
from proofforge.compiler.frontend.python.symbols import (
    Broken,
    Builtin,
    Class,
    ClassKind,
    Constant,
    Routine,
    Scope,
    TypeName,
    Untyped,
)

_ROOTS = {Builtin(kind.value): kind for kind in ClassKind if kind is not ClassKind.MIXIN}
_INHERITABLE = (ClassKind.MIXIN, ClassKind.CONTRACT)


class ClassReader:
    def __init__(self, program: Program) -> None:
        self._program = program
        # Empty stand-ins, so that CPython itself works out each method resolution order.
        self._stand_ins: dict[Class | Builtin, type] = {Builtin("object"): object}
        self._stand_ins |= {root: type(root.name, (), {}) for root in _ROOTS}
        self._classes: dict[type, Class] = {}

    def read(self, scope: Scope, node: ast.ClassDef) -> Class:
        bases = [self._base(scope, base, len(node.bases)) for base in node.bases]
        kinds = [
            base.kind if isinstance(base, Class) else _ROOTS.get(base, ClassKind.MIXIN) for base in bases
        ]
        kind = next((kind for kind in kinds if kind is not ClassKind.MIXIN), ClassKind.MIXIN)
        declared = Class(node, Scope(scope.source, scope), kind)
        self._order_ancestry(declared, bases)
        before = self._program.report.abandoned
        _check_header(self._program, declared)
        if kind is ClassKind.ENUM:
            declared.type = _enum_type(self._program, declared)
            return declared
        for statement in node.body:
            with self._program.report:
                if not is_filler(statement):
                    _read_member(self._program, declared, statement)
        if kind not in _INHERITABLE and self._program.report.abandoned > before:
            raise Abandoned
        if kind is ClassKind.STRUCT and not declared.fields:
            raise _refuse(declared, "a struct needs a field", node, "add one, as in `amount: u64`")
        return declared

    def _base(self, scope: Scope, node: ast.expr, count: int) -> Class | Builtin:
        match base := annotations.named(scope, node):
            case Class() if base.kind in _INHERITABLE:
                return base
            case Builtin(name) if name in ("Contract", "object") or (base in _ROOTS and count == 1):
                return base
        hint = "only contracts and mixins inherit; a Struct, Event, Enum or Interface has that one base"
        raise scope.refuse(Code.DECLARATION, "this cannot be a base class here", node, hint)

    def _order_ancestry(self, declared: Class, bases: list[Class | Builtin]) -> None:
        try:
            stand_in = type(declared.name, tuple(self._stand_ins[base] for base in bases), {})
        except TypeError:
            hint = "list each base once, and before its own bases"
            raise _refuse(declared, "the bases have no consistent order", declared.node, hint) from None
        self._stand_ins[declared], self._classes[stand_in] = stand_in, declared
        declared.ancestry = [self._classes[each] for each in stand_in.__mro__ if each in self._classes]
        if len(declared.ancestry) > MAX_NESTING:
            message = f"the class has more ancestors than the limit of {MAX_NESTING}"
            raise declared.scope.refuse(Code.LIMIT, message, declared.node, "merge some of them")


def _check_header(program: Program, declared: Class) -> None:
    for keyword in declared.node.keywords:
        match keyword:
            case ast.keyword("release", ast.Constant("reuse")) if declared.kind is ClassKind.CONTRACT:
                pass
            case ast.keyword("upgradeable", ast.Constant(bool())) if declared.kind is ClassKind.CONTRACT:
                pass
            case _:
                hint = 'a contract takes `upgradeable=True` and `release="reuse"`, and other classes nothing'
                program.report.add(_refuse(declared, "this class keyword is not supported", keyword, hint))
    for decorator in declared.node.decorator_list:
        with program.report:
            called = decorator.func if isinstance(decorator, ast.Call) else None
            match annotations.named(declared.scope, called or decorator):
                case Builtin("invariant") if called and declared.kind in _INHERITABLE:
                    pass
                case Builtin("final" | "unique") if not called:
                    pass
                case _:
                    hint = (
                        "a contract or a mixin takes `@invariant(...)`, and other classes need no decorator"
                    )
                    raise _refuse(declared, "this decorator is not supported here", decorator, hint)


def _read_member(program: Program, declared: Class, statement: ast.stmt) -> None:
    scope, is_record = declared.scope, declared.kind in (ClassKind.STRUCT, ClassKind.EVENT)
    match statement:
        case ast.FunctionDef() if declared.kind is not ClassKind.EVENT:
            if is_record and statement.name == "copy":
                raise _refuse(declared, "every struct has its `copy` already", statement, "rename this one")
            method = Routine(statement, scope, declared)
            _claim_name(declared, name := method.bound(statement.name), statement)
            scope.names[name] = method
            if declared.kind is ClassKind.INTERFACE:
                _check_stub(declared, statement)
        case ast.AnnAssign(ast.Name(name)) if is_record:
            _claim_name(declared, name, statement)
            if name == "copy":
                raise _refuse(declared, f"a field cannot be named `{name}`", statement, "rename it")
            previous = next(reversed(declared.fields.values()), None)
            if statement.value is None and previous and previous.value:
                message = "a field without a default follows one with a default"
                raise _refuse(declared, message, statement, "put the fields with defaults last")
            declared.fields[name] = statement
            if given := statement.value:
                scope.defaults[name] = cache(partial(_default, program, scope, statement.annotation, given))
        case ast.Assign() | ast.AnnAssign() if declared.kind in _INHERITABLE:
            _read_attribute(program, declared, statement)
        case _:
            hint = {
                ClassKind.STRUCT: "a struct holds annotated fields and methods; put a constant in the file",
                ClassKind.EVENT: "an event holds annotated fields",
                ClassKind.INTERFACE: "an interface holds methods",
            }.get(declared.kind, "a contract holds annotated state, `Final` constants and methods")
            raise _refuse(declared, f"this cannot be a member of `{declared.name}`", statement, hint)


def _default(program: Program, scope: Scope, annotation: ast.expr, given: ast.expr) -> Untyped | Constant:
    written = annotations.type_expression(program, scope, annotation)
    type_ = (
        written.type if isinstance(written, TypeName) else annotations.any_type(program, scope, annotation)
    )
    return evaluate(program, scope, given, type_)


def _read_attribute(program: Program, declared: Class, statement: ast.Assign | ast.AnnAssign) -> None:
    scope = declared.scope
    _claim_name(declared, name := definitions.defined_name(scope, statement).id, statement)
    if issuing := assets.as_issuing(scope, statement):
        declared.fields[name] = issuing
        return
    scope.names[name] = Broken()
    if isinstance(statement, ast.Assign):
        hint = f"write `{name}: TYPE` for state, or `{name}: Final = ...` for a constant"
        raise scope.refuse(Code.CONTRACT, f"`{name}` has no annotation", statement, hint)
    if definitions.qualifier(scope, statement.annotation)[0]:
        scope.names[name] = definitions.definition(program, scope, statement)
        return
    del scope.names[name]
    declared.fields[name] = statement
    if statement.value:
        hint = "assign it in `__init__`, or mark a constant `Final`"
        raise scope.refuse(
            Code.CONTRACT, "state starts at zero, and takes no value here", statement.value, hint
        )


def _claim_name(declared: Class, name: str, node: ast.stmt) -> None:
    if name in declared.fields or name in declared.scope.names:
        message = f"`{declared.name}` already has a `{name}`"
        raise declared.scope.refuse(Code.DUPLICATE, message, node, "rename one of the two")
    declared.scope.bound_at[name] = (node.end_lineno or 0, node.end_col_offset or 0)


def _check_stub(interface: Class, method: ast.FunctionDef) -> None:
    for statement in method.body:
        if not (is_filler(statement) or isinstance(statement, ast.Raise)):
            hint = "write `raise NotImplementedError`"
            raise _refuse(interface, "an interface's method has no body", statement, hint)


def _enum_type(program: Program, declared: Class) -> t.EnumType:
    """Members are encoded by position. CPython would merge two of equal value."""
    members: dict[object, str] = {}
    for statement in declared.node.body:
        match statement:
            case ast.Assign([ast.Name(name)], given) if not name.startswith("_"):
                constant = _member(program, declared, given, members)
                value = _plain(constant)
                if value in members or name in members.values():
                    message = f"`{name}` repeats the name or the value of an earlier member"
                    raise _refuse(declared, message, statement, "give each member its own, or use `auto()`")
                members[value] = name
                # Until the class is made, a member's name stands for its plain value.
                _claim_name(declared, name, statement)
                declared.scope.names[name] = constant
            case _ if not is_filler(statement):
                raise _refuse(declared, "an enum holds only members", statement, "write `NAME = 1`")
        if len(members) > MAX_ENUM_MEMBERS:
            message = f"the enum has more members than the limit of {MAX_ENUM_MEMBERS}"
            raise declared.scope.refuse(Code.LIMIT, message, statement, "use an integer")
    if not members:
        raise _refuse(declared, "an enum needs a member", declared.node, "its first member is its zero")
    declared.member_values = tuple(members)
    return t.EnumType(declared.name, tuple(members.values()))


def _member(
    program: Program, declared: Class, node: ast.expr, earlier: dict[object, str]
) -> Untyped | Constant:
    if isinstance(node, ast.Call) and annotations.named(declared.scope, node.func) == Builtin("auto"):
        return Untyped(max((value for value in earlier if isinstance(value, int)), default=0) + 1)
    return evaluate(program, declared.scope, node)


def _plain(constant: Untyped | Constant) -> object:
    if isinstance(constant, Untyped):
        return constant.number
    # Another enum's member is held as its position, and is no more equal to that integer than in CPython.
    return constant if isinstance(constant.type, t.EnumType) else constant.value


def _refuse(declared: Class, message: str, node: Located, hint: str) -> Refused:
    return declared.scope.refuse(Code.DECLARATION, message, node, hint)
