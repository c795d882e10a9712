"""Lowers a block of statements, following which locals are assigned along each path."""

import ast
from dataclasses import replace

from proofforge.compiler.contract import failures
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.limits import MAX_FAILURE_NAME_BYTES
from proofforge.compiler.frontend.python.bodies import (
    assignments,
    coercion,
    iteration,
    narrowing,
    patterns,
    printing,
)
from proofforge.compiler.frontend.python.bodies.aliasing import Hold
from proofforge.compiler.frontend.python.bodies.body import Body, Draft
from proofforge.compiler.frontend.python.bodies.constants import text_of
from proofforge.compiler.frontend.python.bodies.operands import Items, Operand, Pending, Ref
from proofforge.compiler.frontend.python.bodies.rounds import Rounds
from proofforge.compiler.frontend.python.bodies.variables import (
    EVERYTHING,
    LOOP_VARIABLE,
    Flow,
    Local,
    OpenLoop,
    bound_names,
    joined,
)
from proofforge.compiler.frontend.python.errors import Abandoned, Code
from proofforge.compiler.frontend.python.source import is_filler
from proofforge.compiler.ir import nodes as n

_TRUE, _FALSE = n.Const(True, t.BOOL), n.Const(False, t.BOOL)
_AT_THE_TOP = "move it to the top level of the file"
_UNSUPPORTED: dict[type[ast.stmt], tuple[str, str]] = {
    ast.While: ("`while`", "every loop needs a bound; write `for _ in range(LIMIT):` and `break`"),
    ast.Raise: ("`raise`", 'write `assert condition, "Name"`, or `assert False, "Name"`'),
    ast.With: ("`with`", "a failed call is rolled back whole, so nothing needs cleaning up"),
    ast.FunctionDef: ("a nested function", _AT_THE_TOP),
    ast.ClassDef: ("a nested class", _AT_THE_TOP),
    **dict.fromkeys((ast.Try, ast.TryStar), ("`try`", "a failure ends the whole call; test beforehand")),
    **dict.fromkeys((ast.Import, ast.ImportFrom), ("an import in a function", _AT_THE_TOP)),
    **dict.fromkeys((ast.Global, ast.Nonlocal), ("a shared variable", "keep it in the contract's state")),
}


def lower_block(body: Body, statements: list[ast.stmt]) -> None:
    for position, statement in enumerate(statements):
        if body.flow is None:
            _check_unreachable(body, statements[position:])
            return
        try:
            _statement(body, statement)
        except Abandoned as error:
            body.program.report.add(error)
            body.broken_names |= bound_names([statement])
        if isinstance(statement, ast.Return | ast.Break | ast.Continue):
            body.flow = None


def _check_unreachable(body: Body, statements: list[ast.stmt]) -> None:
    """Dead code is checked, since a `yield` or a `global` there would still change the function."""
    loops = body.loops
    body.loops = [replace(loop, breaks=[], continues=[]) for loop in loops]
    for statement in statements:
        body.flow = EVERYTHING
        with body.into([]):
            lower_block(body, [statement])
    body.flow, body.loops = None, loops


def _statement(body: Body, node: ast.stmt) -> None:
    match node:
        case ast.Assign():
            assignments.lower_assign(body, node)
        case ast.AugAssign():
            assignments.lower_augmented(body, node)
        case ast.AnnAssign():
            assignments.lower_annotated(body, node)
        case ast.Delete():
            assignments.lower_delete(body, node)
        case ast.Return():
            assignments.lower_return(body, node.value, node)
        case ast.Assert():
            _assert(body, node)
        case ast.If():
            _if(body, node)
        case ast.Match():
            lower_block(body, patterns.as_conditions(body, node))
        case ast.For():
            _for(body, node)
        case ast.Break() | ast.Continue():
            _jump(body, node)
        case _ if is_filler(node):
            pass
        case ast.Expr(ast.Call() as call) if printing.is_print(body, call):
            printing.lower_print(body, call)
        case ast.Expr(value):
            _discard(body, body.lower(value), value)
        case _:
            what, hint = _UNSUPPORTED.get(type(node), ("this statement", "docs/language.md lists what is"))
            raise body.refuse(Code.STATEMENT, f"{what} is not supported", node, hint)


def _discard(body: Body, operand: Operand, node: ast.expr) -> None:
    """An unused value can still fail."""
    if isinstance(operand, Pending):
        coercion.owned(body, operand, None, node)
    elif isinstance(operand, Ref):
        coercion.within_bounds(body, operand, node)
    elif isinstance(operand, Items):
        for item, at in operand.items:
            _discard(body, item, at)


def _assert(body: Body, node: ast.Assert) -> None:
    failure, span = failures.ASSERTION_FAILED, body.span(node)
    with body.program.report:
        failure = _failure_name(body, node.msg) if node.msg else failure
    if isinstance(node.test, ast.Tuple) and node.test.elts:
        hint = 'drop the parentheses: `assert condition, "Name"`'
        raise body.refuse(Code.MISMATCH, "this asserts a tuple, which is always true", node.test, hint)
    if isinstance(node.test, ast.Constant) and node.test.value is False:
        body.emit(n.Fail(failure, span=span))
        body.flow = None
        return
    # One assertion for each side of an `and` means the same, and tells the passes more.
    is_conjunction = isinstance(node.test, ast.BoolOp) and isinstance(node.test.op, ast.And)
    for test in node.test.values if isinstance(node.test, ast.BoolOp) and is_conjunction else [node.test]:
        body.emit(n.Assert(coercion.condition(body, test), failure, span=span))
        narrowing.assume(body, test, True)


def _failure_name(body: Body, node: ast.expr) -> str:
    name = text_of(body, node)
    if name in failures.BUILT_IN and not body.program.is_prelude:
        hint = "choose another, so that a trace tells the two apart"
        raise body.refuse(Code.FAILURE_NAME, f"`{name}` is the name of a built-in failure", node, hint)
    if len(name.encode()) > MAX_FAILURE_NAME_BYTES:
        message = f"a failure's name takes at most {MAX_FAILURE_NAME_BYTES} bytes"
        raise body.refuse(Code.FAILURE_NAME, message, node, 'write a short one, such as "Insufficient"')
    return name


def _if(body: Body, node: ast.If) -> None:
    test: n.Atom = _TRUE
    with body.program.report:
        test = coercion.condition(body, node.test)
    entry = body.flow
    narrowing.assume(body, node.test, True)
    then = _nested(body, node.body, node)
    after_then, body.flow = body.flow, entry
    narrowing.assume(body, node.test, False)
    otherwise = _nested(body, node.orelse, node)
    body.flow = joined([after_then, body.flow])
    body.branch(test, then, otherwise, node.test)


def _nested(body: Body, statements: list[ast.stmt], node: ast.stmt) -> Draft:
    with body.into([], node) as draft:
        lower_block(body, statements)
    return draft


def _for(body: Body, node: ast.For) -> None:
    assert body.flow
    index, rounds = body.temporary(t.U64), None
    variables: list[Local] = []
    loop = OpenLoop(body.flow, body.clock, body.temporary(t.BOOL) if node.orelse else None)
    inner: Draft = []
    try:
        rounds, variables = _start(body, node, index, inner)
    except Abandoned as error:
        body.program.report.add(error)
        body.broken_names |= bound_names([node])
    since = body.journal.now
    body.loops.append(loop)
    try:
        with body.rounds(loop.entry, loop.started):
            inner += _nested(body, node.body, node)
    finally:
        body.loops.pop()
    for local in variables:
        local.is_expired = t.is_aggregate(local.var.type)
    if loop.on_break and loop.breaks:
        body.emit(n.Assign(loop.on_break, _TRUE, span=body.span(node.iter)))
    if rounds:
        body.journal.hold(Hold.LOOPED, rounds.held, since, body.span(node.iter))
        body.repeat(index, rounds.count, rounds.limit, inner, node.iter)
    narrowing.check_next_round(body, loop, joined([body.flow, *loop.continues]))
    skipped = None if rounds and rounds.always_runs else loop.entry
    _after_loop(body, node, loop, joined([body.flow, *loop.continues, skipped]))


def _start(body: Body, node: ast.For, index: n.Var, inner: Draft) -> tuple[Rounds, list[Local]]:
    """Evaluates what is looped over, and begins each round by assigning the loop's variables."""
    rounds, variables = iteration.rounds_of(body, node.iter), []
    with body.into(inner):
        for name, part in iteration.names_of(body, node.target, rounds.item):
            atom = part(index)
            variables.append(assignments.rebound(body, name, atom.type, LOOP_VARIABLE))
            variables[-1].origins = rounds.origins
            body.move(variables[-1].var, atom, name)
            body.mark_assigned(variables[-1])
            narrowing.assigned(body, name, is_present=False)
    return rounds, variables


def _after_loop(body: Body, node: ast.For, loop: OpenLoop, exhausted: Flow | None) -> None:
    body.flow = replace(exhausted or loop.entry, assigned_in_ir=loop.entry.assigned_in_ir)
    if not loop.breaks:
        lower_block(body, node.orelse)
        return
    if loop.on_break:
        body.branch(loop.on_break, _nested(body, node.orelse, node), [], node.iter)
    after = joined([exhausted and body.flow, *loop.breaks]) or loop.entry
    body.flow = replace(after, assigned_in_ir=loop.entry.assigned_in_ir)


def _jump(body: Body, node: ast.Break | ast.Continue) -> None:
    if not body.loops:
        raise body.refuse(
            Code.SYNTAX, "this is not inside a loop", node, "use `return` to leave the function"
        )
    loop, span = body.loops[-1], body.span(node)
    if isinstance(node, ast.Continue):
        loop.continues.append(body.flow)
        body.emit(n.Continue(span=span))
        return
    loop.breaks.append(body.flow)
    if loop.on_break:
        body.emit(n.Assign(loop.on_break, _FALSE, span=span))
    body.emit(n.Break(span=span))
