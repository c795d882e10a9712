"""Makes a migration run exactly once, and keeps every call away from state of another version."""

from dataclasses import dataclass, replace
from typing import Final

from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite
from proofforge.compiler.ir.module import Function, FunctionKind, Module, StateVariable
from proofforge.compiler.lowering.routines import implied_init
from proofforge.compiler.lowering.standards import finishes_transfer

VERSION: Final = n.State(".version", t.U64)
"""The tag of the build that last set the state up. Where it was never written, it reads as 0."""
IMPLIED_MIGRATION: Final = "migrate.0"
"""The name of the empty one, in an upgrade whose source has none."""


@dataclass(frozen=True)
class Version:
    tag: int = 0
    """0 for a build that upgrades none."""
    previous: int | None = None
    """The tag of the build that this one upgrades."""
    guards_calls: bool = False
    """Whether this code can meet the state of another version, so that each call must look."""
    may_add_init: bool = False
    """Whether a contract without `__init__` can be given one, to stamp the state of a fresh deployment."""


def lower_version(module: Module, version: Version) -> Module:
    """A build that upgrades another always has a migration, and no other build has one."""
    functions = tuple(each for each in module.functions if each.role is not FunctionKind.MIGRATE)
    if version.previous is not None:
        functions += (
            module.migration
            or Function(IMPLIED_MIGRATION, FunctionKind.MIGRATE, (), (), (), span=module.span),
        )
        if module.init is None and version.may_add_init:
            functions = (implied_init(module), *functions)
    elif not version.guards_calls:
        return replace(module, functions=functions)
    return replace(
        module,
        state=(*module.state, StateVariable(VERSION.name, VERSION.type, span=module.span)),
        functions=tuple(replace(each, body=_prologue(each, version) + each.body) for each in functions),
    )


def _prologue(function: Function, version: Version) -> n.Block:
    stamp = (
        (n.Store(n.Place(VERSION), n.Const(version.tag, t.U64), span=function.span),) if version.tag else ()
    )
    if function.role is FunctionKind.MIGRATE:
        return _require(function, version.previous or 0) + stamp
    if function.role is FunctionKind.INIT:
        return stamp
    if finishes_transfer(function):
        # It has one chance to make a refund, and touches only balances, which no migration can.
        return ()
    return _require(function, version.tag) if version.guards_calls and function.public_name else ()


def _require(function: Function, tag: int) -> n.Block:
    names, span = rewrite.Names(function), function.span
    stored, is_right = names.fresh(t.U64), names.fresh(t.BOOL)
    return (
        n.Assign(stored, n.Load(n.Place(VERSION)), span=span),
        n.Assign(is_right, n.Compare(n.CompareOp.EQ, stored, n.Const(tag, t.U64)), span=span),
        n.Assert(is_right, f.WRONG_CODE_VERSION, span=span),
    )
