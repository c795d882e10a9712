"""Evaluates one expression against the facts: folds it, finds it already computed, or drops its check."""

from collections.abc import Hashable
from dataclasses import replace
from functools import reduce
from math import isqrt
from typing import assert_never

from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import effects, walk
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.nodes import BinaryOp, CompareOp
from proofforge.compiler.passes import intervals
from proofforge.compiler.passes.facts import LENGTH, Case, Facts, Numbered, Path, Sum, Test, largest
from proofforge.compiler.passes.intervals import Estimate, Interval
from proofforge.compiler.passes.linear import extent

_COMMUTATIVE = frozenset(BinaryOp) - {
    *(
        BinaryOp.SUB,
        BinaryOp.WRAPPING_SUB,
        BinaryOp.DIV,
        BinaryOp.MOD,
        BinaryOp.POW,
        BinaryOp.SHL,
        BinaryOp.SHR,
    )
}
_NEUTRAL = {
    **dict.fromkeys((BinaryOp.ADD, BinaryOp.SUB, BinaryOp.WRAPPING_ADD, BinaryOp.WRAPPING_SUB), 0),
    **dict.fromkeys((BinaryOp.OR, BinaryOp.XOR, BinaryOp.SHL, BinaryOp.SHR), 0),
    **dict.fromkeys((BinaryOp.MUL, BinaryOp.WRAPPING_MUL, BinaryOp.DIV, BinaryOp.POW), 1),
}
_AT_MOST_LEFT = (BinaryOp.SUB, BinaryOp.DIV, BinaryOp.MOD, BinaryOp.SHR, BinaryOp.AND, BinaryOp.MIN)
_AT_LEAST_BOTH = (BinaryOp.ADD, BinaryOp.OR, BinaryOp.MAX)
_Checked = n.Binary | n.Convert | n.MulDiv | n.ByteAt | n.ToInt
_MOST_TERMS = 4
_LARGEST_SHIFT = 256
_PRESENCE = "?"
"""The last step of the path of the cell that says whether a map's entry is present."""
_ANY_ITEM = "*"
"""The path of the cell whose range holds every item of a table. A write to any item forgets it."""


class CertainFailure(Exception):
    def __init__(self, failure: str) -> None:
        super().__init__(failure)
        self.failure = failure


class Evaluator:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts

    def evaluate(self, expression: n.Expr, type_: t.Type) -> tuple[n.Expr, Numbered]:
        """The expression to run instead, and its value. Learns what follows from its success."""
        if isinstance(expression, n.Var | n.Const):
            return expression, self.facts.value(expression)
        if isinstance(expression, n.Load | n.Contains):
            return self._read(expression, type_)
        atoms = walk.operands(expression)
        if t.is_aggregate(type_) or any(t.is_aggregate(atom.type) for atom in atoms):
            return expression, Numbered(type_)
        operands = tuple(map(self.facts.value, atoms))
        exact = self._exact(expression, type_, operands)
        recipe = _recipe(expression, type_, operands) if exact is None else _recipe_of_sum(exact, type_)
        value = (
            self._identity(expression, operands) or self.facts.computed(recipe) or _lone_term(exact, type_)
        )
        if value:
            # The same computation has succeeded before, or yields an operand, so it cannot fail.
            return self.facts.atom(value) or _unchecked(expression), value
        value = Numbered(type_, test=self._test(expression, operands))
        estimate = self._estimate(expression, value, operands)
        if exact is not None and not estimate.certain_failure:
            value.sum = exact
            estimate = self._tightened(estimate, exact, type_, expression)
        if estimate.certain_failure:
            raise CertainFailure(estimate.certain_failure)
        self.facts.remember(recipe, value)
        if largest(type_) is not None:
            self.facts.narrow(value, *estimate.result)
            self._learn(expression, value, operands)
        return (expression if estimate.may_fail else self.facts.atom(value) or _unchecked(expression)), value

    def locate(self, place: n.Place) -> tuple[n.Place, Path]:
        """The place without the bounds checks that cannot fail, and its cell."""
        steps: list[n.Step] = []
        path: list[str | Numbered] = []
        container = place.root.type
        for step in place.path:
            if isinstance(step, n.Field):
                path.append(LENGTH if isinstance(container, t.BoundedListType) else step.name)
            else:
                path.append(position := self.facts.value(step.key if isinstance(step, n.Key) else step.index))
                if isinstance(step, n.Index) and isinstance(container, t.ArrayType):
                    known = self.facts.range(position)
                    if known.low >= container.length:
                        raise CertainFailure(f.OUT_OF_BOUNDS)
                    room = self.facts.sum(position).scaled(-1).shifted(container.length - 1)
                    may_fail = step.checked and known.high >= container.length and not self.facts.proves(room)
                    step = n.Index(step.index, may_fail)
                    self.facts.assume_bound(room)
                    self.facts.narrow(position, 0, container.length - 1)
            steps.append(step)
            container = n.step_type(container, step)
        return n.Place(place.root, tuple(steps)), tuple(path)

    def write(self, place: n.Place, path: Path, value: n.Atom | None) -> None:
        """Learns from a store, or from a delete if there is no value."""
        keys = path[: sum(isinstance(step, n.Key) for step in place.path)]
        self.facts.forget_cells(place.root, path)
        if keys:
            self.facts.forget_cells(place.root, (*keys, _PRESENCE))
            present = self.facts.value(n.Const(value is not None, t.BOOL))
            self.facts.set_cell(place.root, (*keys, _PRESENCE), present)
        if value is not None and not t.is_aggregate(value.type):
            self.facts.set_cell(place.root, path, self.facts.value(value))

    def fill(self, target: n.Var, expression: n.Expr) -> None:
        """Learns the parts of an aggregate that was just assigned."""
        facts, whole = self.facts, target.type
        if isinstance(expression, n.Var) and t.is_aggregate(whole):
            facts.copy_cells(expression, target)
        if not isinstance(expression, n.Build | n.Zero):
            return
        items = expression.items if isinstance(expression, n.Build) else ()
        if isinstance(whole, t.ArrayType | t.BoundedListType) and not t.is_aggregate(whole.element):
            for at, item in enumerate(items):
                facts.set_cell(target, (facts.value(n.Const(at, t.U64)),), facts.value(item))
        if isinstance(whole, t.ArrayType) and isinstance(whole.element, t.IntType) and items:
            facts.set_cell(target, (_ANY_ITEM,), any_item := Numbered(whole.element))
            facts.narrow(any_item, *reduce(Interval.hull, (facts.range(facts.value(i)) for i in items)))
        if isinstance(whole, t.BoundedListType):
            facts.set_cell(target, (LENGTH,), facts.value(n.Const(len(items), t.U64)))

    def forget_write(self, place: n.Place) -> None:
        """Forgets what a store to the place may change, whatever its indexes are by then."""
        path: list[str | Numbered] = []
        for within, step in place.steps():
            if isinstance(step, n.Key):
                break
            is_length = isinstance(within, t.BoundedListType)
            path.append(Numbered(t.U64) if isinstance(step, n.Index) else LENGTH if is_length else step.name)
        self.facts.forget_cells(place.root, tuple(path))

    def _exact(self, expression: n.Expr, type_: t.Type, operands: tuple[Numbered, ...]) -> Sum | None:
        """The value as a sum, for an operation that either gives exactly that or fails with Overflow."""
        if not isinstance(type_, t.IntType) or not all(isinstance(each.type, t.IntType) for each in operands):
            return None
        if isinstance(expression, n.Convert):
            return self.facts.sum(operands[0])
        if not isinstance(expression, n.Binary):
            return None
        op, (a, b) = expression.op, map(self.facts.sum, operands)
        if op in (BinaryOp.ADD, BinaryOp.SUB):
            total = a.plus(b, 1 if op is BinaryOp.ADD else -1)
            return total if len(total.terms) <= _MOST_TERMS else None
        if op is BinaryOp.MUL and not (a.terms and b.terms):
            return a.scaled(b.constant) if a.terms else b.scaled(a.constant)
        is_doubling = op is BinaryOp.SHL and not b.terms and b.constant < type_.bits
        return a.scaled(1 << b.constant) if is_doubling else None

    def _tightened(self, estimate: Estimate, exact: Sum, type_: t.Type, expression: n.Expr) -> Estimate:
        assert isinstance(type_, t.IntType)
        by_terms = intervals.fitted(extent(exact, self.facts), type_.max)
        if by_terms.certain_failure:
            return by_terms
        low, high = (
            max(by_terms.result.low, estimate.result.low),
            min(by_terms.result.high, estimate.result.high),
        )
        falls = isinstance(expression, n.Binary) and expression.op is BinaryOp.SUB
        room = exact if falls else exact.scaled(-1).shifted(type_.max)
        may_fail = estimate.may_fail and not self.facts.proves(room)
        return Estimate(Interval(low, high) if low <= high else estimate.result, may_fail)

    def _read(self, read: n.Load | n.Contains, type_: t.Type) -> tuple[n.Expr, Numbered]:
        place, path = self.locate(read.place)
        path += (_PRESENCE,) * isinstance(read, n.Contains)
        known = None if t.is_aggregate(type_) else self.facts.cell(place.root, path)
        if known and (atom := self.facts.atom(known)):
            return atom, known
        value = known or Numbered(type_)
        if path[-1:] == (LENGTH,):
            *_, (items, _) = place.steps()
            assert isinstance(items, t.BoundedListType)
            self.facts.narrow(value, 0, items.capacity)
        elif len(path) == 1 and (any_item := self.facts.cell(place.root, (_ANY_ITEM,))):
            self.facts.narrow(value, *self.facts.range(any_item))
        self.facts.set_cell(place.root, path, value)
        return type(read)(place, span=read.span), value

    def _identity(self, expression: n.Expr, operands: tuple[Numbered, ...]) -> Numbered | None:
        if isinstance(expression, n.Convert) and expression.type == expression.operand.type:
            return operands[0]
        if not isinstance(expression, n.Binary) or (most := largest(expression.left.type)) is None:
            return None
        op = expression.op
        neutral = most if op is BinaryOp.AND else _NEUTRAL.get(op)
        for kept, other in (operands, operands[::-1])[: 1 + (op in _COMMUTATIVE)]:
            order = (kept, other) if op is BinaryOp.MIN else (other, kept)
            if op in (BinaryOp.MIN, BinaryOp.MAX) and self.facts.decide(Test(CompareOp.LE, *order)):
                return kept
            if self.facts.range(other) == (neutral, neutral):
                return kept
        return None

    def _test(self, expression: n.Expr, operands: tuple[Numbered, ...]) -> Test | None:
        if isinstance(expression, n.Not):
            inner = operands[0].test
            if inner:
                return replace(inner, negated=not inner.negated)
            return Test(CompareOp.EQ, operands[0], self.facts.value(n.Const(False, t.BOOL)))
        if not isinstance(expression, n.Compare):
            return None
        opposite = {CompareOp.NE: CompareOp.EQ, CompareOp.GE: CompareOp.LT, CompareOp.GT: CompareOp.LE}
        op = expression.op
        return Test(opposite.get(op, op), operands[0], operands[1], negated=op in opposite)

    def _estimate(self, expression: n.Expr, value: Numbered, operands: tuple[Numbered, ...]) -> Estimate:
        most = largest(value.type)
        if value.test and (answer := self.facts.decide(value.test)) is not None:
            return Estimate(Interval(answer, answer))
        if most is None or any(operand.type == t.NAT for operand in operands):
            return Estimate(Interval(0, most or 0), may_fail=True)
        match expression := n.core_expression(expression):
            case n.Binary(op):
                a, b = operands
                estimate = intervals.binary(op, self.facts.range(a), self.facts.range(b), most)
                if op in (BinaryOp.DIV, BinaryOp.MOD) and estimate.may_fail and not estimate.certain_failure:
                    return Estimate(estimate.result, not self.facts.proves(self.facts.sum(b).shifted(-1)))
                if op is BinaryOp.SUB and self.facts.decide(Test(CompareOp.LE, b, a)):
                    return Estimate(estimate.result)
                return estimate
            case n.MulDiv(round_up=round_up):
                first, second, divisor = map(self.facts.range, operands)
                return intervals.mul_div(first, second, divisor, round_up, most)
            case n.Convert():
                return intervals.fitted(self.facts.range(operands[0]), most)
            case n.Length(operand):
                if isinstance(operand, n.Const) and isinstance(operand.value, bytes):
                    return Estimate(Interval(len(operand.value), len(operand.value)))
                return Estimate(Interval(0, _most_bytes(operand.type)))
            case n.ByteAt():
                inside = self.facts.decide(self._is_inside(expression, operands[1]))
                data = expression.operand.value if isinstance(expression.operand, n.Const) else None
                known = Interval(min(data), max(data)) if data and isinstance(data, bytes) else None
                return Estimate(known or Interval(0, most), may_fail=not inside)
            case n.ToInt(operand):
                return intervals.fitted(Interval(0, 256 ** min(_most_bytes(operand.type), 33) - 1), most)
            case n.Var() | n.Const() | n.Compare() | n.Not() | n.Load() | n.Contains() | n.Env():
                return Estimate(Interval(0, most))
            case n.Zero() | n.Build() | n.Slice() | n.HashOf() | n.MakeClosure():
                return Estimate(Interval(0, most))
            case n.Join() | n.ToHash() | n.AddressId() | n.NativeRecover():
                return Estimate(Interval(0, most), may_fail=True)
            case _:
                assert_never(expression)

    def _is_inside(self, read: n.ByteAt, index: Numbered) -> Test:
        return Test(CompareOp.LT, index, self.evaluate(n.Length(read.operand), t.U64)[1])

    def _learn(self, expression: n.Expr, value: Numbered, operands: tuple[Numbered, ...]) -> None:
        if isinstance(expression, n.ByteAt):
            self.facts.assume_order(operands[1], self._is_inside(expression, operands[1]).right, strict=True)
        if isinstance(expression, n.Convert) and isinstance(expression.operand.type, t.IntType):
            self.facts.narrow(operands[0], *self.facts.range(value))
        if not isinstance(expression, n.Binary):
            return
        op, (a, b) = expression.op, operands
        if op in _AT_MOST_LEFT:
            self.facts.assume_order(value, a)
        if op in _AT_LEAST_BOTH:
            self.facts.assume_order(a, value)
            self.facts.assume_order(b, value)
        if op is BinaryOp.SUB:
            self.facts.assume_order(b, a)
        elif op in (BinaryOp.MOD, BinaryOp.AND, BinaryOp.MIN):
            self.facts.assume_order(value, b, strict=op is BinaryOp.MOD)
        elif op is BinaryOp.MUL and a is b and isinstance(a.type, t.IntType):
            self.facts.narrow(a, 0, root := isqrt(self.facts.range(value).high))
            self.facts.narrow(value, 0, root * root)
        elif op is BinaryOp.DIV:
            self.facts.narrow(b, 1, self.facts.range(b).high)
        # Last, because a proof tries the latest facts first and these say the most.
        if isinstance(value.type, t.IntType):
            self._learn_sums(op, value, a, b)

    def _learn_sums(self, op: BinaryOp, value: Numbered, a: Numbered, b: Numbered) -> None:
        result, left, right = map(self.facts.sum, (value, a, b))
        if op in (BinaryOp.MIN, BinaryOp.MAX):
            value.cases = (Case({}, []), Case({}, []))
            for case, chosen in zip(value.cases, (left, right), strict=True):
                case.equate(result, chosen)
        elif op in (BinaryOp.DIV, BinaryOp.SHR) and not right.terms:
            if op is BinaryOp.DIV or right.constant < _LARGEST_SHIFT:
                divisor = right.constant if op is BinaryOp.DIV else 1 << right.constant
                remainder = left.plus(result, -divisor)
                self.facts.assume_bound(remainder.scaled(-1).shifted(divisor - 1))
                self.facts.assume_bound(remainder)
        elif op is BinaryOp.DIV and (least := self.facts.range(a).low):
            # The divisor times one more than the quotient is above the dividend, so they are not both small.
            self.facts.assume_bound(result.plus(right).shifted(-isqrt(4 * least + 3)))


def _recipe_of_sum(exact: Sum, type_: t.Type) -> Hashable:
    return (type_, frozenset(exact.terms.items()), exact.constant)


def _lone_term(exact: Sum | None, type_: t.Type) -> Numbered | None:
    if exact is None or exact.constant or list(exact.terms.values()) != [1]:
        return None
    return next((value for value in exact.terms if value.type == type_), None)


def _recipe(expression: n.Expr, type_: t.Type, operands: tuple[Numbered, ...]) -> Hashable:
    """Equal only for two expressions that are sure to give the same value."""
    variant: Hashable = None
    match expression := n.core_expression(expression):
        case n.Binary(op) if op in _COMMUTATIVE:
            return (n.Binary, op, frozenset(operands))
        case n.Binary(how) | n.Compare(how) | n.HashOf(how) | n.Env(how) | n.MakeClosure(how):
            variant = how
        case n.MulDiv():
            variant = expression.round_up
        case n.Not() | n.Convert() | n.Length() | n.ByteAt() | n.Slice() | n.ToInt():
            pass
        case n.Join() | n.ToHash() | n.AddressId() | n.NativeRecover():
            pass
        case n.Var() | n.Const() | n.Load() | n.Contains() | n.Zero() | n.Build():
            raise TypeError("it is not computed from numbered operands alone")
        case _:
            assert_never(expression)
    return (type(expression).__name__, type_, variant, operands)


def _most_bytes(bytes_or_hash: t.Type) -> int:
    return bytes_or_hash.capacity if isinstance(bytes_or_hash, t.BytesType) else 32


def _unchecked(expression: n.Expr) -> n.Expr:
    if isinstance(expression, _Checked) and effects.expression_failures(expression):
        return replace(expression, checked=False)
    return expression
