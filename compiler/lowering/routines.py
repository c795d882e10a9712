"""Compiles the prelude's routines for a width, and writes them out in place.

The prelude is ordinary contract code, but for three things. It may fail with a built-in name. Its state
is hidden, under names that start with a dot. And what it calls in `unchecked.py` loses its checks.
"""

import functools
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import CompilerFault, Refusal, Span
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite, walk
from proofforge.compiler.ir.module import Function, FunctionKind, Module

PRELUDE: Final = Path(__file__).parent / "prelude"


@functools.cache
def routine(
    file: str, name: str, word: t.Type, other: t.Type | None = None, data: t.BytesType | None = None
) -> Function:
    """The function `name` of `prelude/<file>.py` for these types, with all that it calls written out.

    `prelude/width.py` says what they are called there. A signed type stands for its unsigned one.
    """
    # Most contracts need no routine, and one that arrives as IR needs no other part of this front end.
    from proofforge.compiler.frontend.python.assembly import assemble_routine

    own, second = t.lowered(word), t.lowered(other or word)
    assert isinstance(own, t.IntType) and isinstance(second, t.IntType)
    capacity = data.capacity if data else 1
    width = (
        f"from typing import Literal\nfrom proofforge import Bytes, {own} as Word, {second} as Other\n"
        f"BITS = {own.bits}\nOTHER_BITS = {second.bits}\n"
        f"CAPACITY = {capacity}\nData = Bytes[Literal[{capacity}]]"
    )
    try:
        functions = assemble_routine(PRELUDE / f"{file}.py", name, {"width.py": width.encode()})
    except Refusal as refusal:
        raise CompilerFault(f"the prelude does not compile for {word}:\n{refusal}") from None

    def flat(function: Function) -> Function:
        names = rewrite.Names(function)

        def replacement(statement: n.Stmt) -> n.Block:
            if isinstance(statement, n.Call):
                callee = flat(functions[statement.function])
                return expanded(callee, statement.args, statement.targets, names, statement.span)
            statement = _with_hidden_state(statement)
            return (without_checks(statement) if function.span.file == "unchecked.py" else statement,)

        return replace(function, body=rewrite.expand(function.body, replacement))

    # The source's own helpers are numbered from 1.
    parts = (name, word, other, data and data.capacity)
    return replace(flat(functions[name]), name="_".join(str(p) for p in parts if p is not None) + ".0")


def expanded(
    function: Function, args: tuple[n.Atom, ...], targets: tuple[n.Var, ...], names: rewrite.Names, span: Span
) -> n.Block:
    """The function's body, as if written at `span`. It may return only in its last statement."""
    last = function.body[-1]
    body, results = (function.body[:-1], last.values) if isinstance(last, n.Return) else (function.body, ())
    statements = list(walk.statements(body))
    if any(isinstance(statement, n.Return) for statement in statements):
        raise CompilerFault(f"`{function.name}` returns early, so it cannot be written out in place")
    assigned = dict.fromkeys(var for statement in statements for var in walk.targets(statement))
    passed: dict[n.Atom, n.Atom] = dict(zip(function.params, args, strict=True))
    # A result is computed straight into its target, unless an argument would then change under the body.
    direct = {result: var for result, var in zip(results, targets, strict=True) if var not in args}
    own: dict[n.Atom, n.Var] = {var: direct.get(var) or names.fresh(var.type) for var in assigned}
    renamed = passed | own

    def rename(atom: n.Atom) -> n.Atom:
        return renamed.get(atom, atom)

    def copy(statement: n.Stmt) -> n.Block:
        return (replace(rewrite.with_targets(rewrite.with_operands(statement, rename), rename), span=span),)

    before = [n.Assign(own[param], arg, span=span) for param, arg in passed.items() if param in own]
    pairs = zip(targets, map(rename, results), strict=True)
    after = [n.Assign(var, result, span=span) for var, result in pairs if var != result]
    return (*before, *rewrite.expand(body, copy), *after)


def with_state(function: Function, names: Mapping[str, str]) -> Function:
    """The function, with the state variables that `names` lists renamed."""

    def renamed(statement: n.Stmt) -> n.Block:
        place = walk.place_of(statement)
        if place is None or not isinstance(place.root, n.State) or place.root.name not in names:
            return (statement,)
        return (
            rewrite.with_place(
                statement, replace(place, root=replace(place.root, name=names[place.root.name]))
            ),
        )

    return replace(function, body=rewrite.expand(function.body, renamed))


def _with_hidden_state(statement: n.Stmt) -> n.Stmt:
    place = walk.place_of(statement)
    if place is None or not isinstance(place.root, n.State):
        return statement
    return rewrite.with_place(statement, replace(place, root=replace(place.root, name=f".{place.root.name}")))


def without_checks(statement: n.Stmt) -> n.Stmt:
    if isinstance(statement, n.Assign) and isinstance(statement.value, n.Binary | n.Convert):
        return replace(statement, value=replace(statement.value, checked=False))
    return replace(statement, checked=False) if isinstance(statement, n.Send) else statement


def implied_init(module: Module) -> Function:
    """An empty one, for a lowering that has work to do at deployment."""
    return Function("init.0", FunctionKind.INIT, (), (), (), span=module.span)
