"""Lowers `print(...)`, and lifts it out of its function, which is left as it would be without it.

Until then it is a block in the function, so that the checks of lifetimes and captures see what it reads.
"""

import ast
from collections.abc import Iterator
from dataclasses import replace

from proofforge.compiler.checks.print_rules import format_objection, objection
from proofforge.compiler.contract import types as t
from proofforge.compiler.frontend.python.bodies import coercion, narrowing, places
from proofforge.compiler.frontend.python.bodies.body import Body, finished
from proofforge.compiler.frontend.python.bodies.constants import text_of, truth_of
from proofforge.compiler.frontend.python.bodies.operands import Items, Operand, Peer, Ref
from proofforge.compiler.frontend.python.errors import Code
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.symbols import Builtin, Untyped
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import prints, rewrite, walk
from proofforge.compiler.ir.module import Function
from proofforge.compiler.ir.prints import Formatted, Print


def is_print(body: Body, call: ast.Call) -> bool:
    return isinstance(call.func, ast.Name) and places.static(body, call.func) == Builtin("print")


def lower_print(body: Body, call: ast.Call) -> None:
    between, end = _separators(body, call)
    pieces: list[Formatted] = []
    with body.aside(len(body.program.prints)) as draft:
        for position, argument in enumerate(call.args):
            pieces += [between] * bool(position)
            pieces += _argument(body, argument)
    code, span = finished(draft), body.span(call)
    for statement in walk.statements(code):
        if cause := objection(statement):
            hint = "no chain runs a `print`; print the operands, or assign this to a local on a line before"
            raise body.refuse(Code.PRINT, f"an argument of `print` {cause}", call, hint)
    body.program.prints[span] = Print(code, (*pieces, end), span=span)
    reads = n.Emit("", tuple(piece.operand for piece in pieces), span=span)
    body.emit(n.If(n.Const(True, t.BOOL), (*code, reads), span=span))


def lift_prints(program: Program) -> None:
    """Takes them out of the program's functions, and notes where each stood."""

    def is_marker(statement: n.Stmt) -> bool:
        return isinstance(statement, n.If) and statement.span in program.prints

    def without_code(statement: n.Stmt) -> n.Block:
        return (
            replace(statement, then=())
            if isinstance(statement, n.If) and is_marker(statement)
            else statement,
        )

    def without_markers(function: Function) -> Function:
        emptied = rewrite.expand(function.body, without_code)
        blocks = (block for owner, _, block in walk.all_blocks(emptied) if not (owner and is_marker(owner)))
        for number, block in enumerate(blocks):
            for at, statement in enumerate(block):
                if is_marker(statement):
                    after = len(prints.stretches(tuple(s for s in block[:at] if not is_marker(s))))
                    program.prints[statement.span] = replace(
                        program.prints[statement.span], function=function.name, block=number, after=after
                    )
        return replace(function, body=rewrite.expand(emptied, lambda s: [] if is_marker(s) else [s]))

    if program.prints:
        program.functions = {name: without_markers(each) for name, each in program.functions.items()}


def _separators(body: Body, call: ast.Call) -> tuple[Formatted, Formatted]:
    given = {"sep": " ", "end": "\n"}
    for keyword in call.keywords:
        if keyword.arg == "flush":
            truth_of(body, keyword.value)
        elif keyword.arg not in given:
            hint = "it takes `sep`, `end` and `flush`, and the test shows the text"
            raise body.refuse(Code.ARGUMENTS, "`print` does not take this", keyword, hint)
        elif not (isinstance(keyword.value, ast.Constant) and keyword.value.value is None):
            given[keyword.arg] = text_of(body, keyword.value)
    return prints.literal(given["sep"]), prints.literal(given["end"])


def _argument(body: Body, node: ast.expr) -> Iterator[Formatted]:
    if isinstance(node, ast.JoinedStr):
        for part in node.values:
            yield from _argument(body, part)
    elif isinstance(node, ast.FormattedValue):
        conversion = chr(node.conversion) if node.conversion > 0 else ""
        yield from _pieces(body, _lower(body, node.value), node.value, conversion, _spec(body, node))
    else:
        yield from _pieces(body, _lower(body, node), node, "", "")


def _lower(body: Body, node: ast.expr) -> Operand:
    """Narrowing a part of the state would be a check, and an optional value prints the same without."""
    return body.lower(
        node, narrowing.AS_DECLARED if isinstance(node, ast.Attribute | ast.Subscript) else None
    )


def _spec(body: Body, node: ast.FormattedValue) -> str:
    parts = node.format_spec.values if isinstance(node.format_spec, ast.JoinedStr) else []
    texts = [str(part.value) for part in parts if isinstance(part, ast.Constant)]
    if len(texts) < len(parts):
        hint = "write the format out, as in `{amount:>12,}`"
        raise body.refuse(Code.PRINT, "a format that is computed may fail", node, hint)
    return "".join(texts)


def _pieces(body: Body, operand: Operand, node: ast.expr, conversion: str, spec: str) -> Iterator[Formatted]:
    hint = "formats are Python's, as in `{amount:,}`; `{x!s:>8}` pads a value that is no number or text"
    if isinstance(operand, Items):
        if spec:
            raise body.refuse(Code.PRINT, "a tuple or `None` takes no format", node, hint)
        is_none = not operand.items and not isinstance(node, ast.Tuple)
        yield prints.literal("None" if is_none else "(")
        for position, (item, at) in enumerate(operand.items):
            yield from [prints.literal(", ")] * bool(position)
            yield from _pieces(body, item, at, "a" if conversion == "a" else "r", "")
        yield prints.literal("" if is_none else ",)" if len(operand.items) == 1 else ")")
        return
    piece = Formatted(_atom(body, operand, node), conversion, spec)
    if cause := format_objection(piece):
        raise body.refuse(Code.PRINT, cause, node, hint)
    yield piece


def _atom(body: Body, operand: Operand, node: ast.expr) -> n.Atom:
    if isinstance(operand, Ref):
        return coercion.copied(body, operand, node)
    if isinstance(operand, Untyped):
        return coercion.owned(body, operand, t.SignedType(256) if operand.number < 0 else t.U256, node)
    return operand.address if isinstance(operand, Peer) else coercion.owned(body, operand, None, node)
