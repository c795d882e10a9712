"""Chooses what a loop counts with: nothing but the rounds left, or the word that its body wants most."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Mapping
from math import gcd

from proofforge.compiler.backends.evm.codegen.affine import (
    INDEX,
    Affine,
    affine_words,
    fixed,
    without_steppers,
)
from proofforge.compiler.backends.evm.codegen.words import ALL_ONES, Word, simplify
from proofforge.compiler.backends.evm.codegen.writer import Writer
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.backends.evm.syntax.builtins import HALTING


def counted_loop(b: Writer, index: str, count: Word, body: y.Block, trips: int) -> y.For:
    """The body reads `index`, which rises from 0 while it is below `count`. Declares the counter."""
    runs_once = count > 0 if isinstance(count, int) else count in b.facts.not_zero
    if count == 1 and not any(statement == y.Exit("continue") for statement in y.walk(body)):
        b.statements.append(y.Let((index,), 0))
        ending = () if body and isinstance(body[-1], y.Exit) else (y.Exit("break"),)
        return y.For(1, (), (*body, *ending), trips, runs_once)
    # The gas bound tells slots apart best by a plain index, which costs nothing beside them.
    if any(name in ("sload", "sstore") for s in y.walk(body) for name in y.callees(y.operand(s))):
        b.statements.append(y.Let((index,), 0))
        return y.For(y.call("lt", index, count), (_advance(index, 1),), body, trips, runs_once)
    body = (y.Let((index,)), *without_steppers(b, index, count, body))
    forms = affine_words(body, {index: INDEX})
    reads = list(_reads(body, forms, repeats=True, is_outermost=True))
    often = Counter(name for name, repeats in reads if repeats and forms[name].stride)
    counter = _Counter(b, b.fresh(index.rpartition("_")[0]), _leader(often, forms, count))
    values = {name: counter.value(forms[name], name in often) for name in dict(reads)}
    end = counter.form.plus(fixed(count), counter.form.stride).first(b)
    b.statements.append(y.Let((counter.name,), counter.form.first(b)))
    named = {name: values.pop(name) for name in often if isinstance(values[name], y.Call)}
    body = (*counter.multiples(), *_rewritten(body, forms, named, values))
    post = (_advance(counter.name, counter.form.stride),)
    return y.For(_call("xor", counter.name, end), post, body, trips, runs_once)


def _reads(
    block: y.Block, forms: Mapping[str, Affine], repeats: bool, is_outermost: bool
) -> Iterator[tuple[str, bool]]:
    """Each read of an affine word by other code, and whether another round may follow it."""
    match block[-1:]:
        case (y.Exit(keyword),):
            repeats &= keyword == "continue" or (keyword == "break" and not is_outermost)
        case (y.Call(name),):
            repeats &= name not in HALTING
    for statement in block:
        if not isinstance(statement, y.Let) or statement.names[0] not in forms:
            yield from ((name, repeats) for name in y.variables(y.operand(statement)) if name in forms)
        for inner in y.nested(statement):
            yield from _reads(inner, forms, repeats, is_outermost and not isinstance(statement, y.For))


def _leader(often: Counter[str], forms: Mapping[str, Affine], count: Word) -> Affine:
    """One from which the others follow without dividing. Adding is cheaper than subtracting."""
    if not often:
        return INDEX.plus(fixed(count), -1)
    unit = gcd(*(forms[name].stride for name in often))
    finest = [name for name in often if abs(forms[name].stride) == unit]
    return forms[max(finest, key=lambda name: (forms[name].stride > 0, often[name]))] if finest else INDEX


class _Counter:
    def __init__(self, b: Writer, name: str, form: Affine) -> None:
        self._b = b
        self.name = name
        self.form = form
        self._multiples: dict[int, str] = {}

    def value(self, wanted: Affine, is_shared: bool) -> y.Expr:
        b, stride = self._b, self.form.stride
        times, left = divmod(wanted.stride, stride)
        if left:
            ends = (self.name, self.form.first(b))
            rounds = _call("div", _call("sub", *(ends if stride > 0 else ends[::-1])), abs(stride))
            return _moved(wanted.first(b), _call("mul", rounds, abs(wanted.stride)), wanted.stride)
        distance = _call("mul", self.name, abs(times))
        if is_shared and isinstance(distance, y.Call):
            distance = self._multiples.setdefault(abs(times), b.fresh("_"))
        return _moved(wanted.plus(self.form, -times).first(b), distance, times)

    def multiples(self) -> Iterator[y.Let]:
        return (y.Let((name,), _call("mul", self.name, times)) for times, name in self._multiples.items())


def _moved(start: Word, distance: y.Expr, direction: int) -> y.Expr:
    if direction < 0:
        return _call("sub", start, distance)
    if isinstance(start, int) and start >> 255:
        return _call("sub", distance, -start & ALL_ONES)
    return _call("add", distance, start)


def _call(name: str, *args: y.Expr) -> y.Expr:
    simpler = simplify(name, args, {})
    return y.Call(*simpler) if isinstance(simpler, tuple) else simpler


def _advance(counter: str, stride: int) -> y.Assign:
    return y.Assign((counter,), y.call("add", counter, stride & ALL_ONES))


def _rewritten(
    block: y.Block, forms: Mapping[str, Affine], named: Mapping[str, y.Expr], inline: Mapping[str, y.Expr]
) -> y.Block:
    """Without the affine words, but for those that are `named`. The others are computed where read."""

    def expr(node: y.Expr) -> y.Expr:
        return y.substitute(node, lambda name: inline.get(name, name))

    kept: list[y.Statement] = []
    for statement in block:
        if not isinstance(statement, y.Let) or (name := statement.names[0]) not in forms:
            kept.append(y.rebuild(statement, expr, lambda inner: _rewritten(inner, forms, named, inline)))
        elif name in named:
            kept.append(y.Let((name,), named[name]))
    return tuple(kept)
