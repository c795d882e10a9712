"""Lowers a whole function or method."""

from dataclasses import replace

from proofforge.compiler.contract.interface import Paid
from proofforge.compiler.contract.suggestions import nearest
from proofforge.compiler.frontend.python.bodies.body import Body
from proofforge.compiler.frontend.python.bodies.closures import MAX_CLOSURES
from proofforge.compiler.frontend.python.bodies.constants import evaluate
from proofforge.compiler.frontend.python.bodies.late_binding import stale_captures
from proofforge.compiler.frontend.python.bodies.statements import lower_block
from proofforge.compiler.frontend.python.bodies.variables import PARAMETER, STRUCT_SELF, bound_names
from proofforge.compiler.frontend.python.declarations.signatures import signature_of
from proofforge.compiler.frontend.python.errors import Abandoned, Code
from proofforge.compiler.frontend.python.extensions import Decorator, Opaque
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.symbols import Broken, Routine, Signature
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Function, FunctionKind


def lower_function(program: Program, routine: Routine) -> tuple[Function, int]:
    """The function, and how many of its first statements guard it as an entrypoint."""
    signature, name, node = signature_of(program, routine), program.reach(routine), routine.node
    role, refused_before = program.role_of(routine), program.report.abandoned
    body = Body(program, routine.scope.file, name, routine.owner, signature.self_name)
    body.results, body.returns_tuple = signature.results, signature.returns_tuple
    body.local_names = bound_names(node.body) - {signature.self_name}
    program.journals[name] = body.journal
    for parameter in signature.parameters:
        kind = STRUCT_SELF if signature.takes_struct and parameter is signature.parameters[0] else PARAMETER
        body.mark_assigned(body.declare(parameter.identifier, parameter.type, kind, parameter.name))
        if parameter.default:
            with program.report:
                evaluate(program, routine.scope, parameter.default, parameter.type)
    parameters = tuple(local.var for local in body.locals.values())
    if role is not FunctionKind.HELPER:
        _guard(body, signature, parameters)
    guards = len(body.block())
    lower_block(body, node.body)
    if body.flow and body.results and program.report.abandoned == refused_before:
        message = f"`{node.name}` can reach its end without returning a value"
        raise body.refuse(Code.MISSING_RETURN, message, node, 'end with `return`, or `assert False, "Name"`')
    block = body.block(after=guards)
    for refusal in stale_captures(block) if 0 < body.closures_made <= MAX_CLOSURES else ():
        program.report.add(refusal)
    function = Function(name, role, parameters, body.results, block, span=body.span(node))
    if role is not FunctionKind.HELPER:
        function = replace(
            function,
            public_name=signature.public_name,
            payable=signature.payable,
            confirm=signature.confirm,
            paid=_paid(body, signature, parameters),
        )
    return function, guards


def _paid(body: Body, signature: Signature, parameters: tuple[n.Var, ...]) -> tuple[Paid, ...]:
    paid: dict[str, Paid] = {}
    for parameter, var in zip(signature.parameters, parameters, strict=True):
        if (asset := parameter.paid_in) is None:
            continue
        if asset not in body.program.assets:
            if isinstance(body.program.state.get(asset), Broken):
                raise Abandoned
            hint = nearest(asset, body.program.assets, f"declare it in the contract, as `{asset}: Asset`")
            raise body.refuse(Code.ASSET, f"the contract has no asset `{asset}`", parameter.node, hint)
        if asset in paid:
            message = f"`{paid[asset].param}` is already paid in `{asset}`"
            raise body.refuse(
                Code.ASSET, message, parameter.node, "take one amount, and split it in the body"
            )
        paid[asset] = Paid(var.name, asset)
    return tuple(paid.values())


def split_off_body(entrypoint: Function, guards: int, name: str) -> tuple[Function, Function]:
    """The IR never calls an entrypoint from within, so both callers share a helper."""
    span, body = entrypoint.span, entrypoint.body
    helper = Function(
        name, FunctionKind.HELPER, entrypoint.params, entrypoint.results, body[guards:], span=span
    )
    results = tuple(n.Var(".0", type_) for type_ in entrypoint.results)
    forward = (n.Call(results, name, entrypoint.params, span=span), n.Return(results, span=span))
    return replace(entrypoint, body=body[:guards] + forward), helper


def _guard(body: Body, signature: Signature, parameters: tuple[n.Var, ...]) -> None:
    """Emits the checks that extensions put before an entrypoint's body."""
    for decorator, node in signature.prologues:
        assert isinstance(decorator, Decorator)
        with body.program.report:
            decorator.prologue(body, node)
    for parameter, var in zip(signature.parameters, parameters, strict=True):
        if isinstance(parameter.opaque, Opaque) and parameter.opaque.on_parameter:
            with body.program.report:
                parameter.opaque.on_parameter(body, var, parameter.node)
