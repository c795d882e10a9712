"""Puts a Move package together: the manifest, the contract's module and the run-time routines it uses."""

import itertools
import re
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass, replace

from proofforge.compiler.backends.move.assembler import linker
from proofforge.compiler.backends.move.codegen import declarations
from proofforge.compiler.backends.move.codegen.dialect import Dialect
from proofforge.compiler.backends.move.codegen.functions import lower_function
from proofforge.compiler.backends.move.planning import compatibility, declared, details, limits
from proofforge.compiler.backends.move.planning.heritage import Heritage, heritage_of
from proofforge.compiler.backends.move.planning.plan import Plan
from proofforge.compiler.backends.move.planning.planner import BUILT_IN_CODES, make_plan
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.backends.move.syntax.printer import INDENT, Printer
from proofforge.compiler.backends.protocol import BackendOutput, BuildContext, SourceMapping
from proofforge.compiler.contract.diagnostics import Diagnostic, Refusal
from proofforge.compiler.ir.module import FunctionKind, Module

_ORDER = (FunctionKind.INIT, FunctionKind.MIGRATE, FunctionKind.ENTRY, FunctionKind.VIEW, FunctionKind.HELPER)
_SOURCE_PER_BYTECODE = 4
"""The chains limit bytecode, which only their compilers make. Its source is two to three times as long."""
_NOT_CODE = re.compile(r'"[^"\n]*"|//.*')
_QUALIFIER_OR_TYPE = re.compile(r"(?<![:\w])(\w+(?=::)|[A-Z]\w*)")


@dataclass(frozen=True)
class _Lowered:
    plan: Plan
    state: declarations.StateDeclarations
    functions: dict[str, tuple[s.Function, ...]]
    refusals: list[Diagnostic]


def generate_package(module: Module, context: BuildContext, dialect: Dialect) -> BackendOutput:
    source, old = context.unoptimized, heritage_of(context)
    lowered = _lower(source, context, dialect, old)
    if lowered.refusals:
        raise Refusal(lowered.refusals)
    # A pass must never cost a contract its build, so code that it pushed over a limit is set aside.
    if module is not source and not (optimized := _lower(module, context, dialect, old)).refusals:
        lowered = optimized
    plan = lowered.plan
    friends = dialect.friends(plan, lowered.functions[source.migration.name][-1]) if source.migration else {}
    text, source_map, routines = _main_module(lowered, dialect, source, old, friends)
    modules = {plan.module: text}
    # What was public stays so, whether or not it is still called.
    if routines := routines | set(declared.signatures_in(old.sources.get(plan.runtime_module, ""))):
        modules[plan.runtime_module] = _runtime_module(plan, dialect, routines)
    for name, lines in friends.items():
        doc = f"Written by ProofForge: a step in the upgrades of `{plan.module}`."
        modules[name] = "\n".join(
            (*_head(f"{plan.module}::{name}", doc, lines, dialect.imports), *lines, "}\n")
        )
    if old.module and (found := compatibility.refusals(old, modules, plan, dialect, context)):
        raise Refusal(found)
    primary = f"sources/{plan.module}.move"
    sources = {f"sources/{name}.move": each for name, each in modules.items()}
    size, most = sum(map(len, sources.values())), context.target.profile.max_artifact_bytes
    if size > _SOURCE_PER_BYTECODE * most:
        message = f"the Move source takes {size:,} bytes, too many to compile to {most:,} bytes of bytecode"
        refusal = context.over_limit("artifact", message, source.span, "split the contract")
        raise Refusal([replace(refusal, code="PF0304")])
    return BackendOutput(
        files={
            path: each.encode() for path, each in {"Move.toml": dialect.manifest(plan), **sources}.items()
        },
        primary=primary,
        code_bytes=None,
        plan=plan,
        assembly=lambda: "\n".join(sources.values()),
        storage_layout=details.storage_layout(plan, context.source),
        source_map=source_map,
        details=details.describe(plan, dialect, source),
    )


def _lower(module: Module, context: BuildContext, dialect: Dialect, old: Heritage) -> _Lowered:
    plan = make_plan(module, context, dialect, old)
    ordered = sorted(module.functions, key=lambda function: _ORDER.index(function.role))
    state = declarations.state(plan, dialect, context.unoptimized)
    functions = {each.name: lower_function(plan, dialect, each, state.added_now) for each in ordered}
    stored = replace(module, state=tuple(each for each in module.state if plan.stores(each.name)))
    refusals = limits.refusals(stored, functions, dialect.limits, dialect.own_entries(plan), context)
    return _Lowered(plan, state, functions, refusals)


def _main_module(
    package: _Lowered, dialect: Dialect, source: Module, old: Heritage, friends: Mapping[str, list[str]]
) -> tuple[str, tuple[SourceMapping, ...], set[str]]:
    plan, state, lowered = package.plan, package.state, package.functions
    functions = [*state.on_publish, *itertools.chain(*lowered.values()), *declarations.getters(plan, source)]
    functions += declarations.support_functions(plan, source, functions)
    printer = Printer(dialect.edition_2024)
    for name in (name for name, lines in friends.items() if lines):
        printer.lines += (f"{INDENT}friend {plan.module}::{name};", "")
    for constant in declarations.constants(plan, functions):
        printer.constant(constant)
    structs = [*state.structs, *declarations.structs(plan, dialect, source)]
    in_use = {struct.name.partition("<")[0] for struct in structs}
    doc = "Only an earlier version used this, but no upgrade may drop a struct."
    for struct in (
        *structs,
        *(replace(each, doc=doc) for name, each in old.structs.items() if name not in in_use),
    ):
        printer.lines.append("")
        printer.struct(struct)
    origins = {forms[-1].name: name for name, forms in lowered.items()}
    places = []
    for function in functions:
        printer.lines.append("")
        printer.places.clear()
        printer.function(function)
        places += [(origins[function.name], at, span) for at, span in printer.places]
    imports = {**dialect.imports, "runtime": f"{plan.module}::{plan.runtime_module} as runtime"}
    doc = "Written by ProofForge. Change the contract that it came from, not this file."
    head = _head(f"{plan.module}::{plan.module}", doc, printer.lines, imports)
    source_map = tuple(SourceMapping(name, len(head) + at + 1, span) for name, at, span in places)
    return "\n".join((*head, *printer.lines, "}\n")), source_map, declarations.routines_called(functions)


def _runtime_module(plan: Plan, dialect: Dialect, wanted: set[str]) -> str:
    routines = textwrap.indent("\n\n".join(linker.link(wanted, dialect)), INDENT)
    printer = Printer(dialect.edition_2024)
    for constant in declarations.abort_constants(BUILT_IN_CODES):
        if constant.name in routines:
            printer.constant(constant)
    lines = [*printer.lines, "", routines]
    doc = f"Written by ProofForge: the routines that `{plan.module}` needs and Move lacks."
    return "\n".join(
        (*_head(f"{plan.module}::{plan.runtime_module}", doc, lines, dialect.imports), *lines, "}\n")
    )


def _head(name: str, doc: str, body: list[str], imports: Mapping[str, str]) -> list[str]:
    """The lines before the body, with a `use` for each name in it that needs one."""
    mentioned = set(_QUALIFIER_OR_TYPE.findall(_NOT_CODE.sub("", "\n".join(body))))
    paths = {path for alias, path in imports.items() if alias in mentioned}
    for path in tuple(paths):
        module, _, member = path.rpartition("::")
        if module in paths:
            paths = paths - {module, path} | {f"{module}::{{Self, {member}}}"}
    uses = [f"{INDENT}use {path};" for path in sorted(paths)]
    return [f"/// {doc}", f"module {name} {{", *uses, *([""] if uses and body and body[0] else [])]
