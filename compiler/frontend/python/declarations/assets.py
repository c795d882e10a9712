"""Reads what declares an asset: `Asset`, `Issued(...)` and `Paid[...]`."""

import ast

from proofforge.compiler.checks.assets import objection_to
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Issuance
from proofforge.compiler.frontend.python.bodies.body import Body
from proofforge.compiler.frontend.python.bodies.constants import integer_of, text_of
from proofforge.compiler.frontend.python.declarations import annotations, definitions
from proofforge.compiler.frontend.python.errors import Code
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.symbols import Builtin, Scope
from proofforge.compiler.ir.module import Asset

_REQUIRED = {"name", "symbol", "decimals"}


def is_asset(scope: Scope, annotation: ast.expr) -> bool:
    return annotations.named(scope, annotations.unquoted(scope, annotation)) == Builtin("Asset")


def as_issuing(scope: Scope, statement: ast.Assign | ast.AnnAssign) -> ast.AnnAssign | None:
    """`name = Issued(...)` as the declaration of a field."""
    if not (isinstance(call := statement.value, ast.Call) and _issues(scope, call)):
        return None
    return ast.copy_location(
        ast.AnnAssign(definitions.defined_name(scope, statement), call.func, call, 1), statement
    )


def declared(program: Program, scope: Scope, name: str, field: ast.AnnAssign) -> Asset | None:
    span = scope.source.span(field)
    if not (isinstance(call := field.value, ast.Call) and _issues(scope, call)):
        return Asset(name, span=span) if is_asset(scope, field.annotation) else None
    if other := next((each for each in program.assets.values() if each.issued and each.name != name), None):
        hint = "on some chains the contract is its token; deploy a contract for each"
        raise scope.refuse(Code.ASSET, f"the contract already issues `{other.name}`", field, hint)
    return Asset(name, issued=_issuance(Body(program, scope), call), span=span)


def paid_in(scope: Scope, annotation: ast.expr) -> str | None:
    """The asset that `Paid[Literal["name"]]` names."""
    node = annotations.unquoted(scope, annotation)
    if annotations.named(scope, node.value if isinstance(node, ast.Subscript) else node) != Builtin("Paid"):
        return None
    match node:
        case ast.Subscript(_, ast.Subscript(literal, ast.Constant(str(name)))) if annotations.named(
            scope, literal
        ) == Builtin("Literal"):
            return name
    raise scope.refuse(Code.ANNOTATION, "this names no asset", node, 'write it as in `Paid[Literal["usd"]]`')


def _issues(scope: Scope, call: ast.Call) -> bool:
    return annotations.named(scope, call.func) == Builtin("Issued")


def _issuance(body: Body, call: ast.Call) -> Issuance:
    given = {keyword.arg: keyword.value for keyword in call.keywords}
    if call.args or given.keys() - {"max_supply"} != _REQUIRED:
        hint = "it takes the keywords `name`, `symbol` and `decimals`, and may take `max_supply`"
        raise body.refuse(Code.ARGUMENTS, "these are not the arguments that `Issued` takes", call, hint)
    issuance = Issuance(
        text_of(body, given["name"]),
        text_of(body, given["symbol"]),
        integer_of(body, given["decimals"], "write a number"),
        integer_of(body, given["max_supply"], "write a number") if "max_supply" in given else t.U64.max,
    )
    if objection := objection_to(issuance):
        raise body.refuse(Code.ASSET, objection, call, "that is what the standards of all chains take")
    return issuance
