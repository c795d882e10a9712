"""Puts the module together: reads the declarations, lowers what they reach, and keeps what is used."""

import ast
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from proofforge.compiler.checks.ownership import check_lives
from proofforge.compiler.contract import types as t
from proofforge.compiler.frontend.partial_module import RefusalWithRemainder
from proofforge.compiler.frontend.python import claims
from proofforge.compiler.frontend.python.bindings import bind_assets
from proofforge.compiler.frontend.python.bodies import expressions
from proofforge.compiler.frontend.python.bodies.aliasing import broken_holds
from proofforge.compiler.frontend.python.bodies.constants import evaluate
from proofforge.compiler.frontend.python.bodies.functions import lower_function, split_off_body
from proofforge.compiler.frontend.python.bodies.printing import lift_prints
from proofforge.compiler.frontend.python.declarations import annotations, contract
from proofforge.compiler.frontend.python.declarations.events import event_of
from proofforge.compiler.frontend.python.declarations.files import FileReader
from proofforge.compiler.frontend.python.declarations.signatures import signature_of
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.symbols import Class, ClassKind, Routine, Scope
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Declaration, Function, FunctionKind, Module, StateVariable


def assemble(name: str, data: bytes, folder: Path | None, given: Mapping[str, bytes] = {}) -> Module:
    program = Program(expressions.lower)
    with program.report:
        module = _module(program, FileReader(program, folder, given).read(name, data))
        if not program.report.abandoned:
            return module
        raise RefusalWithRemainder(program.report.refusal().diagnostics, module)
    raise program.report.refusal()


def assemble_routine(path: Path, name: str, given: Mapping[str, bytes]) -> dict[str, Function]:
    """One function or method of a file of the prelude, and all that it calls. `given` replaces neighbours."""
    program = Program(expressions.lower, is_prelude=True)
    with program.report:
        scope = FileReader(program, path.parent, given).read(path.name, path.read_bytes())
        if name not in scope.names:
            owner = contract.find_contract(program, scope)
            program.ancestry, scope = owner.ancestry, owner.scope
            contract.gather_state(program)
        routine = scope.names[name]
        assert isinstance(routine, Routine)
        program.reach(routine)
        _lower_functions(program)
        if not program.report.abandoned:
            return program.functions
    raise program.report.refusal()


def assemble_prelude(path: Path, given: Mapping[str, bytes], helpers: Iterable[str]) -> Module:
    """A whole contract of the prelude. It keeps these `helpers`, even if it does not call them itself."""
    program = Program(expressions.lower, is_prelude=True)
    with program.report:
        module = _module(
            program, FileReader(program, path.parent, given).read(path.name, path.read_bytes()), helpers
        )
        if not program.report.abandoned:
            return module
    raise program.report.refusal()


def _module(program: Program, file: Scope, kept: Iterable[str] = ()) -> Module:
    for declared in contract.own_classes(file):
        with program.report:
            _check_class(program, declared)
    built = contract.find_contract(program, file)
    program.ancestry = built.ancestry
    contract.gather_state(program)
    methods = contract.gather_methods(program)
    program.methods = set(methods)
    # Every function of the contract's own file is checked, even if nothing calls it.
    structs = (each.scope for each in contract.own_classes(file) if each.kind is ClassKind.STRUCT)
    helpers = (each for scope in (file, *structs) for each in scope.names.values())
    for routine in (*methods, *helpers):
        if isinstance(routine, Routine) and (routine in program.methods or routine.scope.file is file):
            program.reach(routine)
    _lower_functions(program)
    assets = bind_assets(program)
    lift_prints(program)  # last, since it notes positions
    functions, emitted = _in_use(program, kept)
    own = (each for name, each in program.state.items() if name not in program.assets)
    counters = (StateVariable(c.name, c.type, span=asset.span) for asset in assets for c in asset.counters)
    return Module(
        built.name,
        tuple(variable for variable in (*own, *counters) if isinstance(variable, StateVariable)),
        tuple(event for each, event in program.events.items() if each in emitted),
        tuple(functions.values()),
        demands_reuse=contract.class_keyword(built, "release") == "reuse",
        claims=claims.lower_claims(program, functions.keys()),
        declarations=tuple(_declarations((*program.named_types.values(), *program.emitted.values()))),
        prints=tuple(each for each in program.prints.values() if each.function in functions),
        assets=assets,
        upgradeable=contract.class_keyword(built, "upgradeable") is True,
        span=file.source.span(built.node),
    )


def _declarations(classes: Iterable[Class]) -> Iterator[Declaration]:
    for each in classes:
        span = each.scope.source.span
        yield Declaration(each.name, span=span(each.node))
        for statement in each.node.body:
            match statement:
                case ast.AnnAssign(ast.Name() as member) | ast.Assign([ast.Name() as member]):
                    yield Declaration(each.name, member.id, span=span(member))


def _check_class(program: Program, declared: Class) -> None:
    """Finds the mistakes of a class even if nothing uses it."""
    if declared.kind is ClassKind.INTERFACE:
        for method in declared.scope.names.values():
            if isinstance(method, Routine):
                with program.report:
                    signature_of(program, method)
    elif declared.kind in (ClassKind.STRUCT, ClassKind.EVENT):
        if declared.kind is ClassKind.EVENT:
            types = tuple(field.type for field in event_of(program, declared).fields)
        else:
            types = t.children(annotations.class_type(program, declared))
        for field, type_ in zip(declared.fields.values(), types, strict=True):
            if field.value:
                evaluate(program, declared.scope, field.value, type_)


def _lower_functions(program: Program) -> None:
    lowered: dict[Routine, tuple[Function, int]] = {}
    for routine in program.routines:
        with program.report:
            refused_before = program.report.abandoned
            lowered[routine] = lower_function(program, routine)
            # Here, since a helper that nothing calls is left out of the module. A function that has lost a
            # statement to a refusal could be blamed wrongly.
            if program.report.abandoned == refused_before:
                program.report.extend(check_lives(lowered[routine][0]))
    lambdas, program.functions = program.functions, {}
    for routine, (function, guards) in lowered.items():
        shared = program.shared_bodies.get(routine)
        parts = split_off_body(function, guards, shared) if shared else (function,)
        program.functions |= {part.name: part for part in parts}
    program.functions |= lambdas
    for refusal in broken_holds(program.journals):
        program.report.add(refusal)


def _in_use(program: Program, kept: Iterable[str]) -> tuple[dict[str, Function], set[Class]]:
    """The functions that an entrypoint can reach, and the events that they emit.

    A helper that a mixin offers and the contract never calls must not cost it a target.
    """
    pending = [
        name for name, function in program.functions.items() if function.role is not FunctionKind.HELPER
    ]
    pending += kept
    reached, emitted = set(pending), set()
    while pending:
        function = program.functions.get(pending.pop())
        for statement in walk.statements(function.body if function else ()):
            use = statement.value if isinstance(statement, n.Assign) else statement
            if isinstance(use, n.Emit):
                emitted.add(program.emitted[use.event])
            elif isinstance(use, n.Call | n.MakeClosure) and use.function not in reached:
                reached.add(use.function)
                pending.append(use.function)
    return {name: function for name, function in program.functions.items() if name in reached}, emitted
