"""Lowers any expression, handing each kind to the module that knows it."""

import ast

from proofforge.compiler.contract import types as t
from proofforge.compiler.frontend.python.bodies import (
    arithmetic,
    byte_strings,
    calls,
    choices,
    closures,
    coercion,
    comparisons,
    constructors,
    places,
)
from proofforge.compiler.frontend.python.bodies.body import Body
from proofforge.compiler.frontend.python.bodies.operands import NOTHING, Items, Operand
from proofforge.compiler.frontend.python.declarations.signatures import signature_of
from proofforge.compiler.frontend.python.errors import Code
from proofforge.compiler.frontend.python.symbols import Constant, Routine, Symbol, Untyped
from proofforge.compiler.ir import nodes as n

_UNSUPPORTED: dict[type[ast.expr], tuple[str, str]] = {
    ast.NamedExpr: ("`:=`", "assign on a line before"),
    ast.JoinedStr: ("an f-string", "only `print` takes one; put the values in an event, or join bytes"),
    ast.Dict: ("a dict", "use a `Map` in the contract's state, or a `Struct`"),
    ast.Set: ("a set", "use `Map[K, bool]` in the contract's state"),
    ast.Starred: ("`*` unpacking", "write each item out"),
    **dict.fromkeys(
        (ast.ListComp, ast.SetComp, ast.DictComp),
        ("a comprehension", "start from `[]`, and `append` in a `for` loop"),
    ),
    ast.GeneratorExp: ("a generator here", "write it right inside `sum`, `min`, `max`, `any` or `all`"),
    **dict.fromkeys((ast.Yield, ast.YieldFrom), ("`yield`", "return a `List`")),
}


def lower(body: Body, node: ast.expr, expected: t.Type | None) -> Operand:
    match node:
        case ast.Constant():
            return _literal(body, node)
        case ast.Name() | ast.Attribute() | ast.Subscript():
            is_local = isinstance(node, ast.Name) and node.id in body.local_names
            operand = body.read(node) if isinstance(node, ast.Name) and is_local else _named(body, node)
            return operand if isinstance(expected, t.OptionalType) else places.narrowed(body, operand, node)
        case ast.BinOp(ast.List() as items, ast.Mult(), count) | ast.BinOp(
            count, ast.Mult(), ast.List() as items
        ):
            return constructors.lower_list(body, items, expected, count)
        case ast.BinOp(left, _, right):
            op = arithmetic.operator_of(body, node)
            return arithmetic.binary(body, op, (body.lower(left), left), (body.lower(right), right), node)
        case ast.Call():
            return calls.lower_call(body, node, expected)
        case ast.Compare():
            return comparisons.lower_comparison(body, node)
        case ast.BoolOp():
            return choices.lower_short_circuit(body, node)
        case ast.IfExp():
            return choices.lower_conditional(body, node, expected)
        case ast.UnaryOp():
            return _unary(body, node)
        case ast.Tuple(items):
            return Items(tuple((body.lower(item), item) for item in items))
        case ast.List():
            return constructors.lower_list(body, node, expected)
        case ast.Lambda():
            return closures.lower_lambda(body, node, expected)
    what, hint = _UNSUPPORTED.get(type(node), ("this expression", "docs/language.md lists what is"))
    raise body.refuse(Code.EXPRESSION, f"{what} is not supported", node, hint)


def _literal(body: Body, node: ast.Constant) -> Operand:
    match node.value:
        case bool(truth):
            return n.Const(truth, t.BOOL)
        case int(number):
            return arithmetic.untyped(body, number, node)
        case None:
            return NOTHING
        case bytes(data):
            return byte_strings.literal(body, data, node)
        case str(text):
            try:
                return n.Const(text, t.StringType(byte_strings.capacity(body, len(text.encode()), node)))
            except UnicodeEncodeError:
                hint = "write the character itself, or its `\\U` escape"
                raise body.refuse(Code.CONSTANT, "a surrogate is not valid UTF-8", node, hint) from None
    hint = "there are no fractions; scale an integer, as in `10**18`"
    raise body.refuse(Code.EXPRESSION, "this literal is not supported", node, hint)


def _named(body: Body, node: ast.Name | ast.Attribute | ast.Subscript) -> Operand:
    if symbol := places.static(body, node):
        return _symbol(body, symbol, node)
    if isinstance(node, ast.Name):
        hint = f"read its state, as in `{node.id}.owner`; its address is `self_address()`"
        raise body.refuse(Code.EXPRESSION, f"`{node.id}` is not a value", node, hint)
    base = None
    if isinstance(node, ast.Attribute) and not body.is_self(node.value):
        base = body.lower(node.value)
        if method := calls.struct_method(body, base, node.attr):
            if not signature_of(body.program, method).is_property:
                raise body.refuse(
                    Code.EXPRESSION, "a struct's method is not a value", node, "call it, with `()`"
                )
            call = ast.copy_location(ast.Call(node, [], []), node)
            return calls.call_routine(body, method, call, (base, node.value))
    return places.loaded(body, places.locate(body, node, base)[0], node)


def _symbol(body: Body, symbol: Symbol, node: ast.expr) -> Operand:
    match symbol:
        case Untyped():
            return symbol
        case Constant():
            return places.constant_operand(body, symbol, node)
        case Routine():
            signature = signature_of(body.program, symbol)
            on_self = isinstance(node, ast.Attribute) and body.is_self(node.value)
            if signature.is_property and on_self:
                return calls.call_routine(body, symbol, ast.copy_location(ast.Call(node, [], []), node))
            if not signature.is_property and (on_self or not signature.self_name):
                return closures.helper_as_closure(body, symbol, node)
    raise body.refuse(
        Code.EXPRESSION,
        "this is not a value",
        node,
        "call a type or a built-in function, with `(...)`, and name an enum's member",
    )


def _unary(body: Body, node: ast.UnaryOp) -> Operand:
    if isinstance(node.op, ast.Not):
        return body.compute(n.Not(coercion.condition(body, node.operand)), t.BOOL, node)
    if isinstance(node.op, ast.UAdd):
        raise body.refuse(Code.OPERATOR, "unary `+` is not supported", node, "it changes nothing; drop it")
    name = "-" if isinstance(node.op, ast.USub) else "~"
    return arithmetic.signed_unary(body, name, (body.lower(node.operand), node.operand), node)
