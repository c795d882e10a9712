"""Lowers claims, which stand beside the functions and change nothing in them."""

import ast
from collections.abc import Collection, Iterator

from proofforge.compiler import types as t
from proofforge.compiler.capabilities import CAPABILITIES, FEATURES
from proofforge.compiler.frontend.python.declarations.signatures import signature_of
from proofforge.compiler.frontend.python.errors import Code, nearest
from proofforge.compiler.frontend.python.lowering import arguments
from proofforge.compiler.frontend.python.lowering.body import Body
from proofforge.compiler.frontend.python.lowering.closures import lambda_parameters
from proofforge.compiler.frontend.python.lowering.constants import integer_of, text_of
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.symbols import Routine, Signature
from proofforge.compiler.frontend.python.terms import Meaning, Results, StateView, Terms, Typed
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import FunctionKind


def lower_claims(program: Program, in_use: Collection[str]) -> tuple[c.Claim, ...]:
    """Every claim is checked. Those of a helper that is never called are then left out with it."""
    found: list[c.Claim] = []
    for owner in reversed(program.ancestry):
        for call in owner.node.decorator_list:
            if isinstance(call, ast.Call):
                with program.report:
                    body = Body(program, owner.scope.file)
                    found.append(
                        _condition(body, call, c.ConditionKind.INVARIANT, None, {"self": StateView()})
                    )
    for routine in program.routines:
        if isinstance(routine.signature, Signature):
            for kind, call in routine.signature.claims:
                with program.report:
                    claims = list(_function_claims(program, routine, kind, call))
                    found += claims if program.reach(routine) in in_use else []
    return tuple(found)


def _function_claims(program: Program, routine: Routine, kind: str, call: ast.Call) -> Iterator[c.Claim]:
    name, signature = program.reach(routine), signature_of(program, routine)
    body = Body(program, routine.scope.file, owner=routine.owner)
    if kind == "effects":
        nodes = arguments.positional(body, call, 0, len(call.args))
        yield c.EffectBound(name, tuple(_capability(body, node) for node in nodes), span=body.span(call))
    elif kind == "cost":
        if call.args or signature.role is FunctionKind.HELPER or not all(each.arg for each in call.keywords):
            hint = "write `@cost(evm=80_000)` on an entry, a view or `__init__`"
            raise body.refuse(Code.CLAIM, "this is not a claim of an entrypoint's cost", call, hint)
        for keyword in call.keywords:
            limit = integer_of(body, keyword.value, "write a number, in the chain's own unit")
            if program.role_of(routine) is not FunctionKind.HELPER:
                yield c.CostLimit(name, keyword.arg or "", limit, span=body.span(keyword))
    else:
        role = c.ConditionKind(kind)
        yield _condition(body, call, role, name, _offered(signature, role))


def _offered(signature: Signature, role: c.ConditionKind) -> dict[str, Meaning]:
    """The names that the claim's lambda may ask for. A parameter hides `old` or `result`."""
    offered: dict[str, Meaning] = {}
    if signature.self_name:
        offered[signature.self_name] = StateView()
    if role is c.ConditionKind.ENSURES:
        if signature.self_name:
            offered["old"] = StateView(old=True)
        results = tuple(Typed(c.ResultValue(at), type_) for at, type_ in enumerate(signature.results))
        if results:
            offered["result"] = Results(results) if signature.returns_tuple else results[0]
    return offered | {
        each.name: Typed(n.Var(each.name, each.type), each.type) for each in signature.parameters
    }


def _condition(
    body: Body, call: ast.Call, role: c.ConditionKind, function: str | None, offered: dict[str, Meaning]
) -> c.Condition:
    [node] = arguments.positional(body, call, 1)
    choices = "it can name " + (", ".join(f"`{name}`" for name in offered) or "nothing")
    if not isinstance(node, ast.Lambda):
        raise body.refuse(Code.CLAIM, f"`@{role}` takes a lambda", node, choices)
    names = lambda_parameters(body, node)
    for name in names:
        if name not in offered:
            raise body.refuse(
                Code.CLAIM, f"this claim has no `{name}`", node, nearest(name, offered, choices)
            )
    body.local_names = set(names)
    term = Terms(body, {name: offered[name] for name in names}).of_type(node.body, t.BOOL)
    return c.Condition(role, function, term, ast.unparse(node.body), span=body.span(node.body))


def _capability(body: Body, node: ast.expr) -> str:
    name = text_of(body, node)
    if name in FEATURES:
        hint = "leave it out: a feature of the runtime is no effect"
        raise body.refuse(Code.CLAIM, f"`{name}` is not a capability", node, hint)
    if name not in CAPABILITIES:
        hint = nearest(name, CAPABILITIES, "`proofforge targets` lists them")
        raise body.refuse(Code.CLAIM, f"`{name}` is not a capability", node, hint)
    return name
