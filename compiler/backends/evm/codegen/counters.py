"""Chooses what a loop counts with: nothing but the rounds left, or the address that its body wants."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from proofforge.compiler.backends.evm.codegen.words import ALL_ONES, Word
from proofforge.compiler.backends.evm.codegen.writer import Writer
from proofforge.compiler.backends.evm.syntax import nodes as y

_LARGEST_STRIDE = 2**64
"""A count is below this too, so a counter cannot wrap round to its end early."""


@dataclass(frozen=True)
class _Affine:
    """`stride` times the index, plus multiples of words that the loop leaves alone. 1 is such a word."""

    stride: int
    rest: dict[Word, int]

    def plus(self, other: _Affine, times: int) -> _Affine:
        words = dict.fromkeys((*self.rest, *other.rest))
        rest = {word: self.rest.get(word, 0) + times * other.rest.get(word, 0) for word in words}
        return _Affine(self.stride + times * other.stride, {w: f for w, f in rest.items() if f & ALL_ONES})


_ZERO = _Affine(0, {})


def counted_loop(b: Writer, index: str, count: Word, body: y.Block, trips: int) -> y.For:
    """The body reads `index`, which rises from 0 while it is below `count`. Declares the counter."""
    runs_once = isinstance(count, int) and count > 0
    if count == 1 and not any(statement == y.Exit("continue") for statement in y.walk(body)):
        b.statements.append(y.Let((index,), 0))
        ending = () if body and isinstance(body[-1], y.Exit) else (y.Exit("break"),)
        return y.For(1, (), (*body, *ending), trips, runs_once)
    forms, uses = _affine_words(index, body)
    strides = {abs(forms[name].stride) for name in uses}
    # The gas bound tells slots apart best by a plain index, which costs nothing beside them.
    stores = any(name in ("sload", "sstore") for s in y.walk(body) for name in y.callees(y.operand(s)))
    if stores or index in uses or len(strides) > 1 or max(strides, default=0) >= _LARGEST_STRIDE:
        b.statements.append(y.Let((index,), 0))
        return y.For(y.call("lt", index, count), (_advance(index, 1),), body, trips, runs_once)
    if not uses:
        b.statements.append(y.Let((index,), b.op("sub", 0, count)))
        return y.For(index, (_advance(index, 1),), _rewritten(body, forms, {}), trips, runs_once)
    # Adding is cheaper than subtracting, which needs its operands in order.
    leader = forms[max(uses, key=lambda name: (forms[name].stride > 0, uses[name]))]
    values = {name: _from_counter(b, index, leader, forms[name]) for name in uses}
    start = _word(b, leader)
    end = b.op("add" if leader.stride > 0 else "sub", start, b.op("mul", count, abs(leader.stride)))
    b.statements.append(y.Let((index,), start))
    post = (_advance(index, leader.stride),)
    return y.For(y.call("xor", index, end), post, _rewritten(body, forms, values), trips, runs_once)


def _advance(counter: str, stride: int) -> y.Assign:
    return y.Assign((counter,), y.call("add" if stride > 0 else "sub", counter, abs(stride)))


def _affine_words(index: str, body: y.Block) -> tuple[dict[str, _Affine], Counter[str]]:
    """The words that are affine in the index, and how often other code reads those that move with it."""
    statements = list(y.walk(body))
    local = {name for s in statements if isinstance(s, y.Let | y.Assign) for name in s.names}
    assigned = {name for s in statements if isinstance(s, y.Assign) for name in s.names}
    forms = {index: _Affine(1, {})}
    uses: Counter[str] = Counter()

    def form_of(word: Word) -> _Affine | None:
        if isinstance(word, int):
            return _Affine(0, {1: word})
        if isinstance(word, str):
            return forms.get(word) or (None if word in local else _Affine(0, {word: 1}))
        return None

    def computed(value: Word | None) -> _Affine | None:
        match value:
            case y.Call("add" | "sub" as name, (left, right)):
                first, second = form_of(left), form_of(right)
                return first and second and first.plus(second, 1 if name == "add" else -1)
            case y.Call("mul", (word, int(factor))) if form := form_of(word):
                return _ZERO.plus(form, factor)
            case y.Call("shl", (int(shift), word)) if shift < 256 and (form := form_of(word)):
                return _ZERO.plus(form, 1 << shift)
        return None

    for statement in statements:
        is_named = isinstance(statement, y.Let) and statement.names[0] not in assigned
        if isinstance(statement, y.Let) and is_named and (form := computed(statement.value)):
            forms[statement.names[0]] = form
        else:
            uses.update(name for name in y.variables(y.operand(statement)) if name in forms)
    if any(not forms[name].stride for name in uses):
        # These stay as they are, so what they are made from must too.
        for statement in reversed(statements):
            if isinstance(statement, y.Let) and uses[name := statement.names[0]] and not forms[name].stride:
                uses.update(name for name in y.variables(statement.value) if name in forms)
                del uses[name], forms[name]
    return forms, uses


def _word(b: Writer, form: _Affine) -> Word:
    """Its value when the index is 0."""
    total: Word = form.rest.get(1, 0) & ALL_ONES
    for word, factor in form.rest.items():
        if word != 1:
            total = b.op("add" if factor > 0 else "sub", total, b.op("mul", word, abs(factor) & ALL_ONES))
    return total


def _from_counter(b: Writer, counter: str, leader: _Affine, form: _Affine) -> y.Expr:
    if form.stride != leader.stride:
        return y.call("sub", _word(b, form.plus(leader, 1)), counter)
    distance = _word(b, form.plus(leader, -1))
    if isinstance(distance, int) and distance >> 255:
        return y.call("sub", counter, -distance & ALL_ONES)
    return y.call("add", counter, distance) if distance else counter


def _rewritten(body: y.Block, forms: dict[str, _Affine], values: dict[str, y.Expr]) -> y.Block:
    """With `values` for the affine words that are still wanted, and without the others."""
    copies = {name: value for name, value in values.items() if isinstance(value, str)}

    def block(statements: y.Block) -> y.Block:
        kept: list[y.Statement] = []
        for statement in statements:
            if not isinstance(statement, y.Let) or (name := statement.names[0]) not in forms:
                kept.append(y.rebuild(statement, lambda expr: expr, block))
            elif name in values and name not in copies:
                kept.append(y.Let((name,), values[name]))
        return tuple(kept)

    return y.renamed(block(body), copies)
