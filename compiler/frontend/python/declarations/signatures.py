"""Reads a function's decorators, parameters and results."""

import ast
from dataclasses import dataclass, field

from proofforge.compiler.contract import types as t
from proofforge.compiler.frontend.python.declarations import annotations, assets
from proofforge.compiler.frontend.python.errors import Abandoned, Code, Refused
from proofforge.compiler.frontend.python.extensions import Decorator, Opaque
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.source import Located
from proofforge.compiler.frontend.python.symbols import (
    Broken,
    Builtin,
    ClassKind,
    Constant,
    Parameter,
    Routine,
    Signature,
)
from proofforge.compiler.ir.module import FunctionKind

_ROLES = {"entry": FunctionKind.ENTRY, "view": FunctionKind.VIEW}
_CLAIMS = ("requires", "ensures", "succeeds", "effects", "cost")


@dataclass
class _Marks:
    """What the decorators say."""

    role: FunctionKind | None = None
    public_name: str | None = None
    payable: bool = False
    confirm: bool = True
    binding: str | None = None
    claims: list[tuple[str, ast.Call]] = field(default_factory=list)
    prologues: list[tuple[Decorator, ast.expr]] = field(default_factory=list)


def signature_of(program: Program, routine: Routine) -> Signature:
    if routine.signature is None:
        routine.signature = Broken()
        routine.signature = _read(program, routine)
    if isinstance(routine.signature, Broken):
        raise Abandoned
    return routine.signature


def _read(program: Program, routine: Routine) -> Signature:
    node, scope, owner = routine.node, routine.scope, routine.owner
    before = program.report.abandoned
    marks = _Marks()
    for decorator in node.decorator_list:
        with program.report:
            _mark(routine, decorator, marks)
    role = _role(routine, marks)
    if owner and owner.kind is ClassKind.STRUCT and (role is not FunctionKind.HELPER or marks.prologues):
        hint = "a struct is built from its fields, and has only helpers; a `@staticmethod` can build one"
        raise _refuse(routine, f"a struct cannot have this `{node.name}`", node, hint)
    declared = _declared_parameters(routine)
    self_name, parameters = None, []
    if owner and marks.binding != "staticmethod":
        if not (node.args.posonlyargs or node.args.args):
            raise _refuse(routine, "a method takes `self` first", node, "add `self`, or `@staticmethod`")
        first = declared.pop(0)[0]
        if owner.kind is ClassKind.STRUCT:
            parameters.append(
                Parameter(first.arg, routine.bound(first.arg), annotations.class_type(program, owner), first)
            )
        else:
            self_name = routine.bound(first.arg)
    takes_struct = bool(parameters)
    for argument, default in declared:
        with program.report:
            parameters.append(_parameter(program, routine, argument, default, role))
    if node.returns is None and role is not FunctionKind.INIT:
        raise _refuse(routine, f"`{node.name}` has no result type", node, "add `-> None` or `-> TYPE`")
    results, as_tuple = annotations.result_types(program, scope, node.returns or ast.Constant(None))
    if node.returns and results and role is not FunctionKind.HELPER:
        if role in (FunctionKind.INIT, FunctionKind.MIGRATE):
            raise _refuse(routine, f"`{node.name}` returns nothing", node.returns, "write `-> None`")
        if as_tuple:
            raise _refuse(routine, "only a helper can return a tuple", node.returns, "return a `Struct`")
        annotations.check_portable(scope, results[0], node.returns)
    if marks.binding == "property" and declared:
        raise _refuse(routine, "a property takes only `self`", node, "make it a plain method")
    if program.report.abandoned > before:
        raise Abandoned
    return Signature(
        tuple(parameters),
        results,
        as_tuple,
        self_name,
        takes_struct,
        role,
        (marks.public_name or node.name) if role in _ROLES.values() else None,
        marks.payable,
        marks.confirm,
        marks.binding == "property",
        tuple(marks.claims),
        tuple(marks.prologues),
    )


def _role(routine: Routine, marks: _Marks) -> FunctionKind:
    node, owner = routine.node, routine.owner
    if owner and owner.kind is ClassKind.INTERFACE:
        marks.role = marks.role or FunctionKind.ENTRY
    if marks.role and marks.binding:
        raise _refuse(routine, f"an entrypoint cannot be a {marks.binding}", node, f"drop `@{marks.binding}`")
    if not (owner and node.name.startswith("__") and node.name.endswith("__")):
        return marks.role or FunctionKind.HELPER
    if node.name != "__init__":
        raise _refuse(
            routine, f"`{node.name}` is not supported", node, "`__init__` is the only special method"
        )
    if marks.role or marks.binding:
        raise _refuse(routine, "`__init__` only runs at deployment", node, "leave it a plain method")
    return FunctionKind.INIT


def _mark(routine: Routine, decorator: ast.expr, marks: _Marks) -> None:
    call = decorator if isinstance(decorator, ast.Call) else None
    role = None
    match symbol := annotations.named(routine.scope, call.func if call else decorator):
        case Builtin("entry" | "view" as name):
            role = _ROLES[name]
            if call:
                _read_options(routine, call, name, marks)
        case Builtin("migrate") if not call and not (
            routine.owner and routine.owner.kind is ClassKind.INTERFACE
        ):
            role = FunctionKind.MIGRATE
        case Builtin(name) if call and name in _CLAIMS:
            if routine.owner and routine.owner.kind is ClassKind.INTERFACE:
                hint = "a peer may do anything; `assert` what the contract needs of its answer"
                raise routine.scope.refuse(Code.CLAIM, "nothing can be claimed of a peer", decorator, hint)
            marks.claims.append((name, call))
        case Builtin("staticmethod" | "property" as name) if routine.owner and not (call or marks.binding):
            marks.binding = name
        case Builtin("final" | "override") if not call:
            pass
        case Decorator():
            role = symbol.role
            marks.prologues.append((symbol, decorator))
        case _:
            hint = "a decorator would have to run; call a helper at the start of the body instead"
            raise _refuse(routine, "this decorator is not supported here", decorator, hint)
    if role and not routine.owner:
        raise _refuse(routine, "only a method can be an entrypoint", decorator, "move it into the contract")
    if role and marks.role:
        raise _refuse(routine, "the method is already an entrypoint", decorator, "keep one of the decorators")
    marks.role = marks.role or role


def _read_options(routine: Routine, call: ast.Call, decorator: str, marks: _Marks) -> None:
    hint = '`@entry` takes `name="..."`, `payable=True` and `confirm=False`, and `@view` takes `name="..."`'
    if call.args:
        raise _refuse(routine, f"`@{decorator}` takes only keywords", call, hint)
    for keyword in call.keywords:
        given = keyword.value if isinstance(keyword.value, ast.Constant) else None
        constant = given or annotations.named(routine.scope, keyword.value)
        match keyword.arg, constant.value if isinstance(constant, ast.Constant | Constant) else None:
            case "name", str(name) if name.isidentifier():
                marks.public_name = name
            case "name", str():
                raise _refuse(
                    routine, "this cannot be a method's name", keyword, "use letters, digits and `_`"
                )
            case "payable", bool(payable) if decorator == "entry":
                marks.payable = payable
            case "confirm", bool(confirm) if decorator == "entry":
                marks.confirm = confirm
            case _:
                raise _refuse(routine, f"`@{decorator}` cannot take this option", keyword, hint)


def _declared_parameters(routine: Routine) -> list[tuple[ast.arg, ast.expr | None]]:
    arguments = routine.node.args
    if variadic := arguments.vararg or arguments.kwarg:
        raise _refuse(routine, "`*args` and `**kwargs` are not supported", variadic, "take a `List`")
    positional = arguments.posonlyargs + arguments.args
    defaults = [*[None] * (len(positional) - len(arguments.defaults)), *arguments.defaults]
    declared = list(zip(positional + arguments.kwonlyargs, defaults + arguments.kw_defaults, strict=True))
    seen: dict[str, ast.arg] = {}
    for argument, _ in declared:
        if seen.setdefault(routine.bound(argument.arg), argument) is not argument:
            message = f"`{argument.arg}` is already a parameter"
            raise routine.scope.refuse(Code.DUPLICATE, message, argument, "rename one of the two")
    return declared


def _parameter(
    program: Program, routine: Routine, argument: ast.arg, default: ast.expr | None, role: FunctionKind
) -> Parameter:
    if argument.annotation is None:
        raise _refuse(routine, f"`{argument.arg}` has no type", argument, f"write `{argument.arg}: u64`")
    resolve = annotations.value_type if role is FunctionKind.HELPER else annotations.portable_type
    symbol = annotations.named(routine.scope, annotations.unquoted(routine.scope, argument.annotation))
    is_asset = role is FunctionKind.INIT and default is None and symbol == Builtin("Asset")
    paid_in = assets.paid_in(routine.scope, argument.annotation)
    if paid_in is not None and routine.owner and routine.owner.kind is ClassKind.INTERFACE:
        hint = "few chains let a contract hand over tokens with a call; `send` them, or let the user call"
        raise routine.scope.refuse(Code.ASSET, "a contract cannot pay a peer in an asset", argument, hint)
    is_paid = paid_in is not None and role is FunctionKind.ENTRY
    return Parameter(
        argument.arg,
        routine.bound(argument.arg),
        t.ADDRESS
        if is_asset
        else t.U128
        if is_paid
        else resolve(program, routine.scope, argument.annotation),
        argument,
        default,
        by_position=argument not in routine.node.args.kwonlyargs,
        by_keyword=argument not in routine.node.args.posonlyargs,
        opaque=symbol if isinstance(symbol, Opaque) else None,
        is_asset=is_asset,
        paid_in=paid_in,
    )


def _refuse(routine: Routine, message: str, node: Located, hint: str) -> Refused:
    return routine.scope.refuse(Code.SIGNATURE, message, node, hint)
