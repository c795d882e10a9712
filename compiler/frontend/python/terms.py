"""Lowers the expression in a claim to a term, whose arithmetic is unbounded."""

import ast
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import pairwise

from proofforge.compiler.contract import types as t
from proofforge.compiler.frontend.python.bodies import arguments, arithmetic, assets, iteration, places
from proofforge.compiler.frontend.python.bodies.body import Body
from proofforge.compiler.frontend.python.bodies.closures import lambda_parameters
from proofforge.compiler.frontend.python.bodies.comparisons import RELATIONS
from proofforge.compiler.frontend.python.bodies.constants import evaluate
from proofforge.compiler.frontend.python.bodies.operands import is_integer
from proofforge.compiler.frontend.python.errors import Abandoned, Code, Refused
from proofforge.compiler.frontend.python.symbols import (
    Broken,
    Constant,
    TypeName,
    Untyped,
    inherited,
)
from proofforge.compiler.frontend.python.term_meanings import (
    Maybe,
    Meaning,
    Results,
    StateView,
    Typed,
    after,
    element_of,
    evaluated,
    integer,
    joined,
    maybe,
    negated,
)
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.claim_terms import FALSE, TRUE, implied, may_raise, subterms
from proofforge.compiler.ir.module import StateVariable

_ITSELF = ast.parse("lambda item: item", mode="eval").body


@dataclass(frozen=True)
class Terms:
    body: Body
    names: dict[str, Meaning]
    given: frozenset[c.Term] = frozenset()
    """The conditions that are true wherever the expression is evaluated. They narrow optional values."""
    signed: set[c.Term] = field(default_factory=set)
    """The terms of a signed type that the claim has had so far."""

    def of_type(self, node: ast.expr, type_: t.Type) -> c.Term:
        return self._fitted(self._typed(node), type_, node)

    def _fitted(self, found: Typed, type_: t.Type, node: ast.expr) -> c.Term:
        """Widths and capacities do not matter in a claim."""
        if isinstance(type_, t.StringType | t.BytesType) and isinstance(found.type, type(type_)):
            fits = isinstance(found.term, n.Const) and found.type.capacity <= type_.capacity
            return (
                n.Const(found.term.value, type_) if isinstance(found.term, n.Const) and fits else found.term
            )
        if found.type == type_ or (is_integer(found.type) and is_integer(type_)):
            return found.term
        wanted = "an integer" if is_integer(type_) else f"`{type_}`"
        hint = "nothing is converted implicitly"
        raise self.body.refuse(Code.MISMATCH, f"expected {wanted}, found `{found.type}`", node, hint)

    def _typed(self, node: ast.expr) -> Typed:
        if isinstance(value := self._value(node), Maybe):
            raise self._unnarrowed(node)
        return value

    def _value(self, node: ast.expr) -> Typed | Maybe:
        if isinstance(meaning := self._meaning(node), Typed | Maybe):
            return meaning
        raise self._refuse(
            "this is not a value", node, "name a part of it, as in `self.supply` or `result[0]`"
        )

    def _number(self, node: ast.expr) -> c.Term:
        return self.of_type(node, t.NAT)

    def _where(self, test: c.Term, outcome: bool) -> "Terms":
        return replace(self, given=self.given | implied(test, outcome))

    @contextmanager
    def _binding(self, names: dict[str, n.Var]) -> Iterator["Terms"]:
        outer, self.body.local_names = self.body.local_names, self.body.local_names | set(names)
        yield replace(self, names=self.names | {name: Typed(var, var.type) for name, var in names.items()})
        self.body.local_names = outer

    def _meaning(self, node: ast.expr) -> Meaning:
        found = self._as_written(node)
        if isinstance(found, Typed) and isinstance(found.type, t.OptionalType):
            found = maybe(found)
        value = found.value if isinstance(found, Maybe) else found
        if isinstance(value, Typed) and isinstance(value.type, t.SignedType):
            self.signed.add(value.term)
        return value if value and isinstance(found, Maybe) and found.present in self.given else found

    def _as_written(self, node: ast.expr) -> Meaning:
        match node:
            case ast.Name(name) if name in self.names:
                return self.names[name]
            case ast.Constant(None):
                return Maybe(FALSE, None)
            case ast.BinOp(left, _, right):
                op = arithmetic.operator_of(self.body, node)
                return Typed(self._arithmetic(op, self._number(left), self._number(right), node), t.NAT)
            case ast.UnaryOp(ast.USub() | ast.Invert() as sign, operand):
                start = integer(0 if isinstance(sign, ast.USub) else -1)
                return Typed(c.Arithmetic(n.BinaryOp.SUB, start, self._number(operand)), t.NAT)
            case ast.UnaryOp(ast.Not(), operand):
                return Typed(c.Negation(self.of_type(operand, t.BOOL)), t.BOOL)
            case ast.BoolOp(op_node, operands):
                every = isinstance(op_node, ast.And)
                return Typed(joined(self._tests(operands, every)[0], every), t.BOOL)
            case ast.IfExp():
                return self._choice(node)
            case ast.Compare(left, ops, rest):
                links = zip(ops, pairwise([left, *rest]), strict=True)
                return Typed(joined([self._relation(op, *pair) for op, pair in links], every=True), t.BOOL)
            case ast.Attribute() if not places.static(self.body, node):
                return self._attribute(node)
            case ast.Subscript():
                return self._item(node)
            case ast.Call() if found := self._call(node):
                return found
        if any(isinstance(part, ast.Name) and part.id in self.names for part in ast.walk(node)):
            hint = (
                "a claim has operators, state, the environment and functions such as `total`, `len` and `sum`"
            )
            raise self._refuse("a claim cannot say this", node, hint)
        return self._constant(evaluate(self.body.program, self.body.scope, node), node)

    def _tests(self, nodes: list[ast.expr], outcome: bool) -> tuple[list[c.Term], "Terms"]:
        """Each is evaluated if those before it had the outcome. Also what is known once all had it."""
        tests, inner = [], self
        for node in nodes:
            tests.append(inner.of_type(node, t.BOOL))
            inner = inner._where(tests[-1], outcome)
        return tests, inner

    def _choice(self, node: ast.IfExp) -> Typed | Maybe:
        test = self.of_type(node.test, t.BOOL)
        then, otherwise = (
            self._where(test, True)._value(node.body),
            self._where(test, False)._value(node.orelse),
        )
        a, b = maybe(then), maybe(otherwise)
        value = a.value or b.value
        if a.value and b.value:
            second = self._fitted(b.value, a.value.type, node.orelse)
            value = Typed(c.Choice(test, a.value.term, second), a.value.type)
        if value and isinstance(then, Typed) and isinstance(otherwise, Typed):
            return value
        return Maybe(c.Choice(test, a.present, b.present), value)

    def _arithmetic(self, op: n.BinaryOp, left: c.Term, right: c.Term, node: ast.expr) -> c.Term:
        a, b = (each.value if isinstance(each, n.Const) else None for each in (left, right))
        if isinstance(a, int) and isinstance(b, int):
            return integer(arithmetic.folded(self.body, op, a, b, node).number)
        return c.Arithmetic(op, left, right)

    def _constant(self, constant: Untyped | Constant, node: ast.expr) -> Typed | Maybe:
        if isinstance(constant, Untyped):
            return Typed(integer(constant.number), t.NAT)
        value, type_ = constant.value, constant.type
        if t.is_aggregate(type_):
            raise self._refuse("a claim cannot hold an aggregate constant", node, "compare the parts")
        if isinstance(value, tuple):
            return (
                self._constant(Constant(value[0], t.children(type_)[0]), node)
                if value
                else Maybe(FALSE, None)
            )
        return Typed(
            integer(value) if isinstance(value, int) and is_integer(type_) else n.Const(value, type_), type_
        )

    def _attribute(self, node: ast.Attribute) -> Typed | Maybe:
        base, program = self._meaning(node.value), self.body.program
        if isinstance(base, StateView) and node.attr in program.assets:
            raise self._refuse("an asset is not a value", node, f"write `{ast.unparse(node)}.held()`")
        if isinstance(base, StateView):
            match program.state.get(node.attr) or inherited(program.ancestry, node.attr):
                case None:
                    raise places.no_member(self.body, "the contract", node, list(program.state))
                case Broken():
                    raise Abandoned
                case Untyped() | Constant() as constant:
                    return self._constant(constant, node)
                case StateVariable(name, type_):
                    return Typed(c.StateValue(name, base.old), type_)
            raise self._refuse("a claim cannot use a helper", node, "write its expression out")
        if isinstance(base, Maybe):
            raise self._unnarrowed(node.value)
        fields = base.type.fields if isinstance(base, Typed) and isinstance(base.type, t.StructType) else ()
        for each in fields:
            if each.name == node.attr and isinstance(base, Typed):
                return Typed(c.FieldOf(base.term, each.name), each.type)
        raise places.no_member(self.body, "this value", node, [each.name for each in fields])

    def _item(self, node: ast.Subscript) -> Typed:
        base, index = self._meaning(node.value), node.slice
        if isinstance(base, Results):
            position = index.value if isinstance(index, ast.Constant) else None
            if isinstance(position, int) and position < len(base.items):
                return base.items[position]
        elif isinstance(base, Maybe):
            raise self._unnarrowed(node.value)
        elif isinstance(base, Typed) and isinstance(base.type, t.MapType):
            entry, value = self._entry(base.term, base.type, index)
            return Typed(entry, value)
        elif isinstance(base, Typed) and (element := element_of(base.type)):
            return Typed(c.ItemOf(base.term, self._number(index)), element)
        raise self._refuse(
            "this cannot be indexed so", node, "index a map, an array, a list, bytes or a tuple result"
        )

    def _entry(self, entries: c.Term, type_: t.MapType, key: ast.expr) -> tuple[c.ItemOf, t.Type]:
        """With its type. A key of several parts leads through as many maps."""
        parts = key.elts if isinstance(key, ast.Tuple) and type_.key_parts > 1 else [key]
        if len(parts) != type_.key_parts:
            raise self._refuse(f"a key of this map has {type_.key_parts} parts", key, "write `m[a, b]`")
        value: t.Type = type_
        for part in parts:
            wanted, value = t.children(value)
            entries = entry = c.ItemOf(entries, self.of_type(part, wanted))
        return entry, value

    def _relation(self, op: ast.cmpop, left: ast.expr, right: ast.expr) -> c.Term:
        if isinstance(op, ast.In | ast.NotIn):
            found = self._membership(left, right)
            return found if isinstance(op, ast.In) else c.Negation(found)
        if (relation := RELATIONS[type(op)]) not in (n.CompareOp.EQ, n.CompareOp.NE):
            return self._compared(relation, self._typed(left), self._typed(right), left, right)
        a, b = self._value(left), self._value(right)
        if isinstance(a, Typed) and isinstance(b, Typed):
            return self._compared(relation, a, b, left, right)
        equal = self._equal(maybe(a), maybe(b), left, right)
        return equal if relation is n.CompareOp.EQ else negated(equal)

    def _equal(self, a: Maybe, b: Maybe, left: ast.expr, right: ast.expr) -> c.Term:
        if FALSE in (a.present, b.present):
            return negated(b.present if a.present == FALSE else a.present)
        same = self._compared(n.CompareOp.EQ, a.value, b.value, left, right) if a.value and b.value else FALSE
        return c.Choice(a.present, after([b.present], same), negated(b.present))

    def _compared(self, relation: n.CompareOp, a: Typed, b: Typed, left: ast.expr, right: ast.expr) -> c.Term:
        is_equality = relation in (n.CompareOp.EQ, n.CompareOp.NE)
        if not (is_integer(a.type) or (is_equality and not isinstance(a.type, t.MapType | t.ClosureType))):
            raise self._refuse(
                f"a claim cannot compare `{a.type}` so", left, "integers have order, values `==`"
            )
        second = self._fitted(b, a.type, right)
        return c.Relation(relation, self._fitted(a, b.type, left), second)

    def _membership(self, item: ast.expr, container: ast.expr) -> c.Term:
        if isinstance(container, ast.Tuple | ast.List | ast.Set) and container.elts:
            found = joined([self._relation(ast.Eq(), item, each) for each in container.elts], every=False)
            # Python evaluates every option before it compares any.
            return after([evaluated(self._value(each)) for each in container.elts[1:]], found)
        base = self._typed(container)
        if element := element_of(base.type):
            index, each = self.body.temporary(t.U64, "at"), self.body.temporary(element, "item")
            sought = self._value(item)
            same = self._equal(maybe(Typed(each, element)), maybe(sought), container, item)
            return after([evaluated(sought)], c.Fold(c.FoldKind.ANY, base.term, index, each, same))
        if isinstance(base.type, t.MapType) and len(t.map_shape(base.type)[0]) == base.type.key_parts:
            entry, _ = self._entry(base.term, base.type, item)
            return c.HasKey(entry.base, entry.key)
        hint = "`in` takes an innermost map, an array, a list, or `(a, b)`"
        raise self._refuse("a claim cannot search this", container, hint)

    def _call(self, call: ast.Call) -> Typed | None:
        body = self.body
        if counted := self._counter(call):
            return counted
        if isinstance(call.func, ast.Attribute) and call.func.attr == c.NumberFunction.BIT_LENGTH:
            arguments.positional(body, call, 0)
            return Typed(c.Applied(c.NumberFunction.BIT_LENGTH, self._number(call.func.value)), t.NAT)
        if isinstance(call.func, ast.Name | ast.Attribute):
            match places.static(body, call.func):
                case TypeName(type_) if is_integer(type_):
                    return Typed(self._number(arguments.positional(body, call, 1)[0]), t.NAT)
        match name := iteration.called(body, call):
            case "min" | "max":
                terms = map(self._number, arguments.positional(body, call, 2, 8))
                return Typed(reduce(lambda a, b: c.Arithmetic(n.BinaryOp(name), a, b), terms), t.NAT)
            case "mul_div" | "mul_div_up":
                a, b, divisor = map(self._number, arguments.positional(body, call, 3))
                product = c.Arithmetic(n.BinaryOp.MUL, a, b)
                if name == "mul_div_up":
                    product = c.Arithmetic(n.BinaryOp.ADD, product, self._nearer_to_zero(divisor))
                return Typed(c.Arithmetic(n.BinaryOp.DIV, product, divisor), t.NAT)
            case "len":
                base = self._typed(arguments.positional(body, call, 1)[0])
                if isinstance(base.type, t.ArrayType) and not may_raise(base.term):
                    return Typed(integer(base.type.length), t.NAT)
                if element_of(base.type):
                    return Typed(c.LengthOf(base.term), t.NAT)
            case "abs" | "isqrt":
                operand = self._number(arguments.positional(body, call, 1)[0])
                return Typed(c.Applied(c.NumberFunction(name), operand), t.NAT)
            case "sum" | "all" | "any":
                return self._fold(c.FoldKind(name), arguments.positional(body, call, 1)[0])
            case "total":
                return Typed(self._total(call), t.NAT)
            case "held_value":
                arguments.positional(body, call, 0)
                return Typed(c.HELD_VALUE, t.U128)
            case str() if name in tuple(n.EnvKey):
                arguments.positional(body, call, 0)
                return Typed(n.Env(n.EnvKey(name), span=body.span(call)), n.ENV_TYPES[n.EnvKey(name)])
        return None

    def _counter(self, call: ast.Call) -> Typed | None:
        """An asset's `held()` or `supply()`."""
        match call.func:
            case ast.Attribute(ast.Attribute(ast.Name(owner), name)) as callee if (
                name in self.body.program.assets
            ):
                if isinstance(view := self.names.get(owner), StateView):
                    if state := assets.counter(self.body, self.body.program.assets[name], call, callee):
                        return Typed(c.StateValue(state.name, view.old), state.type)
                    raise self._refuse("a claim moves no tokens", call, "it can read `held()` and `supply()`")
        return None

    def _nearer_to_zero(self, number: c.Term) -> c.Term:
        less, more = (c.Arithmetic(op, number, integer(1)) for op in (n.BinaryOp.SUB, n.BinaryOp.ADD))
        parts = list(subterms(number))
        subtracts = any(isinstance(part, c.Arithmetic) and part.op is n.BinaryOp.SUB for part in parts)
        if not subtracts and self.signed.isdisjoint(parts):
            return less
        return c.Choice(c.Relation(n.CompareOp.GE, number, integer(0)), less, more)

    def _total(self, call: ast.Call) -> c.Term:
        hint = "write `total(self.balances)` or `total(self.positions, lambda p: p.staked)`"
        source, *rest = arguments.positional(self.body, call, 1, 2)
        base, summand = self._typed(source), rest[0] if rest else _ITSELF
        if isinstance(base.type, t.MapType) and isinstance(summand, ast.Lambda):
            rows, value = [], base.type.value
            for _ in range(base.type.key_parts - 1):
                rows.append(self.body.temporary(value, "row"))
                value = t.children(value)[-1]
            if len(names := lambda_parameters(self.body, summand)) == 1 and (rest or is_integer(value)):
                item = self.body.temporary(value, names[0])
                with self._binding({names[0]: item}) as inner:
                    term = inner._number(summand.body)
                for entries, each in zip(reversed([base.term, *rows]), reversed([*rows, item]), strict=True):
                    term = c.Total(entries, each, term)
                return term
        raise self._refuse("`total` sums integers over a map's values", call, hint)

    def _fold(self, function: c.FoldKind, source: ast.expr) -> Typed:
        type_ = t.NAT if function is c.FoldKind.SUM else t.BOOL
        if isinstance(source, ast.GeneratorExp):
            return Typed(self._rounds(function, type_, source.generators, source.elt), type_)
        item = ast.copy_location(ast.Name("item"), source)
        return Typed(self._rounds(function, type_, [ast.comprehension(item, source, [], 0)], item), type_)

    def _rounds(
        self, function: c.FoldKind, type_: t.Type, loops: list[ast.comprehension], share: ast.expr
    ) -> c.Term:
        if not loops:
            return self.of_type(share, type_)
        source, index_name, item_name = self._loop_head(loop := loops[0])
        base = self._typed(source)
        if not (element := element_of(base.type)):
            hint = "it takes an array, a list or bytes; `total` sums a map"
            raise self._refuse(f"`{function}` cannot go through a `{base.type}`", source, hint)
        index = self.body.temporary(t.U64, index_name or "at")
        item = self.body.temporary(element, item_name or "item")
        with self._binding(
            {name: var for name, var in ((index_name, index), (item_name, item)) if name}
        ) as inner:
            tests, inner = inner._tests(loop.ifs, True)
            term = inner._rounds(function, type_, loops[1:], share)
        if tests:
            neutral = {c.FoldKind.SUM: integer(0), c.FoldKind.ALL: TRUE, c.FoldKind.ANY: FALSE}[function]
            term = c.Choice(joined(tests, every=True), term, neutral)
        return c.Fold(function, base.term, index, item, term)

    def _loop_head(self, loop: ast.comprehension) -> tuple[ast.expr, str | None, str | None]:
        """What it goes through, and its names for the index and the item."""
        match loop.target, iteration.called(self.body, loop.iter), loop.iter:
            case ast.Tuple([ast.Name(index), ast.Name(item)]), "enumerate", ast.Call(_, [source], []):
                return source, index, item
            case ast.Name(index), "range", ast.Call(_, [ast.Call(_, [source], []) as count], []):
                if iteration.called(self.body, count) == "len":
                    return source, index, None
            case ast.Name(item), None, source:
                return source, None, item
        hint = "write `for x in items`, `for i, x in enumerate(items)` or `for i in range(len(items))`"
        raise self._refuse("a claim cannot loop so", loop.iter, hint)

    def _unnarrowed(self, node: ast.expr) -> Refused:
        hint = f"say what holds then, as in `{ast.unparse(node)} is None or ...`"
        return self._refuse("this may be `None`", node, hint)

    def _refuse(self, message: str, node: ast.expr, hint: str) -> Refused:
        return self.body.refuse(Code.CLAIM, message, node, hint)
