"""The verifier's rules for `print`: it stands somewhere, reads what is there, and can always be shown."""

import re
from dataclasses import replace

from proofforge.compiler.checks.bodies import BodyChecker
from proofforge.compiler.checks.typing_rules import expect
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract import values
from proofforge.compiler.ir import effects, prints, walk
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import FunctionKind


def check_print(bodies: BodyChecker, shown: prints.Print) -> None:
    expect(shown.function in bodies.functions, f"no function is named `{shown.function}`")
    function = bodies.functions[shown.function]
    blocks = [block for _, _, block in walk.all_blocks(function.body)]
    expect(shown.block in range(len(blocks)), "a print stands in no block")
    expect(0 <= shown.after <= len(prints.stretches(blocks[shown.block])), "a print is outside its block")
    for statement in walk.statements(shown.code):
        expect(objection(statement) is None, f"a print {objection(statement)}")
    operands = tuple(piece.operand for piece in shown.pieces)
    # As a helper that is given all the function's locals, and returns what is shown.
    alone = replace(
        function,
        role=FunctionKind.HELPER,
        params=walk.locals_of(function),
        results=tuple(each.type for each in operands),
        body=(*shown.code, n.Return(operands, span=shown.span)),
    )
    bodies.check(alone)
    for piece in shown.pieces:
        expect(format_objection(piece) is None, f"in a print, {format_objection(piece)}")


def objection(statement: n.Stmt) -> str | None:
    """Why a `print` cannot run this statement, if it cannot."""
    if isinstance(statement, n.If):
        return None
    if isinstance(statement, n.Assign) and not isinstance(statement.value, n.MakeClosure):
        failures = () if _cannot_fail(statement.value) else effects.failures(statement)
    elif isinstance(statement, n.Assert):
        failures = (statement.failure,)
    elif isinstance(statement, n.Loop):
        return "loops, and may fail"
    elif isinstance(statement, n.Assign | n.Call | n.CallClosure | n.Invoke | n.CapabilityCall):
        return "calls a function, which may fail or have an effect"
    else:
        return "has an effect"
    return f"may fail with `{failures[0]}`" if failures else None


def _cannot_fail(expression: n.Expr) -> bool:
    """Of what the table of effects is too cautious about: `x // 100`, `pair[0]`, and a narrowed local."""
    if isinstance(expression, n.Binary) and expression.op in (n.BinaryOp.DIV, n.BinaryOp.MOD):
        return isinstance(expression.right, n.Const) and expression.right.value not in (0, -1)
    if not isinstance(expression, n.Load):
        return False
    for within, step in expression.place.steps():
        if isinstance(step, n.Index):
            length = within.length if isinstance(within, t.ArrayType) else 0
            if not (isinstance(step.index, n.Const) and step.index.value in range(length)):
                return False
        elif isinstance(within, t.OptionalType) and isinstance(expression.place.root, n.State):
            return False
    return True


def format_objection(piece: prints.Formatted) -> str | None:
    """Why some value of the piece's type could not be shown, if any could not."""
    type_, spec = piece.operand.type, piece.spec
    if piece.conversion not in prints.CONVERSIONS or isinstance(type_, t.ClosureType):
        return f"`{type_}` cannot be shown like this"
    if re.search(r"\d{5}", spec):
        return "a width or a precision is at most 9999"
    if spec.endswith("c") or (type_ == t.NAT and spec.endswith(tuple("eEfFgG%"))):
        return f"the format `{spec}` fails for a large number"
    try:
        piece.text(values.zero(type_))
    except (TypeError, ValueError):
        return f"`{spec}` is not a format for `{type_}`"
    return None
