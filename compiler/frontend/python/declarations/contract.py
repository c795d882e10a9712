"""Finds the contract that a file builds, and gathers its state and methods from its ancestors."""

import ast
from collections.abc import Iterable

from proofforge.compiler.contract import types as t
from proofforge.compiler.frontend.python.declarations import annotations, assets
from proofforge.compiler.frontend.python.declarations.signatures import signature_of
from proofforge.compiler.frontend.python.errors import Abandoned, Code, Refused
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.symbols import Broken, Class, ClassKind, Routine, Scope, Signature
from proofforge.compiler.ir.module import FunctionKind, StateVariable


def own_classes(file: Scope) -> list[Class]:
    found = (symbol for symbol in file.names.values() if isinstance(symbol, Class))
    return [each for each in dict.fromkeys(found) if each.scope.file is file]


def find_contract(program: Program, file: Scope) -> Class:
    """The file's one contract that is not a base of another."""
    contracts = [each for each in own_classes(file) if each.kind is ClassKind.CONTRACT]
    bases = {base for each in contracts for base in each.ancestry[1:]}
    built = [each for each in contracts if each not in bases]
    if not built and program.report.abandoned:
        raise Abandoned
    if not built:
        hint = "declare one, as in `class Token(Contract):`"
        raise Refused(Code.CONTRACT, "the file has no `Contract` subclass", file.source.start, hint)
    for other in built[1:]:
        message = f"`{other.name}` is a second contract in the file of `{built[0].name}`"
        program.report.add(file.refuse(Code.CONTRACT, message, other.node, "give each contract its own file"))
    return built[0]


def gather_state(program: Program) -> None:
    """Bases come first, so that adding state to a contract does not move what it inherits."""
    attributes = {name for each in program.ancestry for name in each.scope.names}
    for owner in reversed(program.ancestry):
        for name, declaration in owner.fields.items():
            with program.report:
                _declare_state(program, owner.scope, name, declaration, name in attributes)
            program.state.setdefault(name, Broken())


def _declare_state(program: Program, scope: Scope, name: str, node: ast.AnnAssign, is_taken: bool) -> None:
    asset = assets.declared(program, scope, name, node)
    type_ = t.ADDRESS if asset else annotations.stored_type(program, scope, node.annotation)
    if asset and name not in program.state:
        program.assets[name] = asset
    earlier = program.state.setdefault(name, StateVariable(name, type_, span=scope.source.span(node)))
    differs = isinstance(earlier, StateVariable) and (earlier.type, program.assets.get(name)) != (
        type_,
        asset,
    )
    if is_taken or differs:
        message = f"another class of this contract gives `{name}` a different meaning"
        raise scope.refuse(Code.DUPLICATE, message, node, "rename one of the two")


def class_keyword(contract: Class, name: str) -> object:
    """As the nearest class of its ancestry that has it says."""
    keywords = (keyword for each in contract.ancestry for keyword in each.node.keywords)
    given = next((keyword.value for keyword in keywords if keyword.arg == name), None)
    return given.value if isinstance(given, ast.Constant) else None


def gather_methods(program: Program) -> list[Routine]:
    """The methods that no other overrides."""
    methods: dict[str, Routine] = {}
    for owner in reversed(program.ancestry):
        for name, symbol in owner.scope.names.items():
            overridden = methods.get(name)
            if isinstance(symbol, Routine):
                methods[name] = symbol
                with program.report:
                    _check_override(program, symbol, overridden)
            elif overridden:
                message = f"a constant of `{owner.name}` hides the method `{name}`"
                program.report.add(
                    owner.scope.refuse(Code.DUPLICATE, message, owner.node, "rename one of them")
                )
    public: dict[str, Routine] = {}
    for method in methods.values():
        with program.report:
            on_chain = signature_of(program, method).public_name
            if on_chain and public.setdefault(on_chain, method) is not method:
                message = f"`{public[on_chain].node.name}` is already called `{on_chain}` on chain"
                raise method.scope.refuse(Code.DUPLICATE, message, method.node, "change one `name=`")
    _check_migrations(program, methods.values())
    return list(methods.values())


def _check_migrations(program: Program, methods: Iterable[Routine]) -> None:
    """A version may extend the one before, whose migration has run already."""
    marked = (each for each in methods if isinstance(each.signature, Signature))
    migrations = [each for each in marked if signature_of(program, each).role is FunctionKind.MIGRATE]
    own = [each for each in migrations if each.owner is program.ancestry[0]]
    for each in migrations:
        if each not in own:
            message = f"`{program.ancestry[0].name}` inherits this `@migrate`, which may have run already"
            hint = f"override `{each.node.name}`: with `@migrate` to run it now, and without to drop it"
            program.report.add(each.scope.refuse(Code.CONTRACT, message, each.node, hint))
        elif each is not own[0]:
            message = f"`{own[0].node.name}` is already this version's `@migrate`"
            program.report.add(
                each.scope.refuse(Code.DUPLICATE, message, each.node, "make this one a helper")
            )


def _check_override(program: Program, method: Routine, overridden: Routine | None) -> None:
    """In CPython an override drops the decorator, which would silently take an entrypoint away."""
    if overridden and overridden.node.decorator_list:  # Reading its signature also finds its claims.
        was, now = signature_of(program, overridden), signature_of(program, method)
        if was.public_name and not now.public_name:
            message = f"`{method.node.name}` overrides an entrypoint, but is not marked as one"
            raise method.scope.refuse(Code.CONTRACT, message, method.node, f"repeat `@{was.role}`")
