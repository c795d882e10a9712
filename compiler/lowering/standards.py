"""Compiles a token standard of the prelude for one issued asset, as parts to add to its contract."""

import functools
from dataclasses import asdict, replace
from typing import Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import CompilerFault, Refusal
from proofforge.compiler.contract.interface import Issuance
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite, walk
from proofforge.compiler.ir.module import Asset, Function, Module
from proofforge.compiler.ir.operations.assets import Operation
from proofforge.compiler.lowering.routines import PRELUDE, expanded, with_state, without_checks

_USED_BY_THE_CONTRACT: Final = (Operation.COLLECT, Operation.SEND, Operation.MINT, Operation.BURN)


def helper_name(name: str) -> str:
    """The source's own helpers are numbered from 1."""
    return f"token_{name.replace('.', '_')}.0"


def is_standard(function: Function) -> bool:
    return function.name.startswith("token_") and function.name.endswith(".0")


def finishes_transfer(function: Function) -> bool:
    """Whether it ends a transfer that an earlier call began, perhaps under another version of the code."""
    return function.name == helper_name("ft_resolve_transfer")


def open_transfer(module: Module) -> Function | None:
    """The standard's `transfer`, if it must run in the middle of other entries: a peer may send the token.

    It changes only balances, and never lowers the contract's own, so no entry's outcome depends on it.
    """
    statements = (each for function in module.functions for each in walk.statements(function.body))
    transfer = module.functions_by_name().get(helper_name("transfer"))
    return transfer if transfer and any(isinstance(s, n.Invoke) and not s.view for s in statements) else None


def exposed_helpers(module: Module) -> list[str]:
    """Those between whose calls an open transfer can change a balance. An entry reads none elsewhere."""
    return list(map(helper_name, _USED_BY_THE_CONTRACT)) if open_transfer(module) else []


def standard_for(asset: Asset, file: str, amount: t.IntType) -> Module:
    """Its state is hidden, but for the asset's counters, and all of it stands where the asset is declared."""
    assert asset.issued
    standard, span = _compiled(file, amount, asset.issued), asset.span
    counters = {"supply": asset.supply.name, "held": asset.held.name}
    hidden = {each.name: f".{each.name}" for each in standard.state if each.name not in counters}
    unchecked = {f.name: f for f in standard.functions if f.span.file == "unchecked.py"}

    def adopted(function: Function) -> Function:
        names = rewrite.Names(function)

        def replacement(statement: n.Stmt) -> n.Block:
            if isinstance(statement, n.Call) and (callee := unchecked.get(statement.function)):
                return tuple(
                    map(without_checks, expanded(callee, statement.args, statement.targets, names, span))
                )
            if isinstance(statement, n.Call):
                statement = replace(statement, function=helper_name(statement.function))
            return (replace(statement, span=span),)

        function = with_state(function, hidden | counters)
        return replace(
            function,
            name=helper_name(function.name),
            body=rewrite.expand(function.body, replacement),
            span=span,
        )

    return replace(
        standard,
        state=tuple(
            replace(each, name=hidden[each.name], span=span) for each in standard.state if each.name in hidden
        ),
        events=tuple(replace(event, span=span) for event in standard.events),
        functions=tuple(adopted(f) for f in standard.functions if f.name not in unchecked),
    )


@functools.lru_cache(maxsize=32)
def _compiled(file: str, amount: t.IntType, issuance: Issuance) -> Module:
    # A contract that arrives as IR, and issues nothing, needs no part of this front end.
    from proofforge.compiler.frontend.python.assembly import assemble_prelude

    given = {
        "width.py": f"from proofforge import {amount} as Word",
        "issuance.py": "\n".join(f"{key.upper()} = {value!r}" for key, value in asdict(issuance).items()),
    }
    try:
        files = {name: text.encode() for name, text in given.items()}
        return assemble_prelude(PRELUDE / f"{file}.py", files, _USED_BY_THE_CONTRACT)
    except Refusal as refusal:
        raise CompilerFault(f"the prelude's `{file}` does not compile:\n{refusal}") from None
