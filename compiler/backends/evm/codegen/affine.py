"""Finds the words of a loop's body that move by a constant amount from one round to the next."""

from __future__ import annotations

from dataclasses import dataclass

from proofforge.compiler.backends.evm.codegen.words import ALL_ONES, Word
from proofforge.compiler.backends.evm.codegen.writer import Writer
from proofforge.compiler.backends.evm.syntax import nodes as y

LARGEST_STRIDE = 2**64
"""A count is below this too, so a counter cannot wrap round to its end early."""


@dataclass(frozen=True)
class Affine:
    """`stride` times the index, plus multiples of words that the loop leaves alone. 1 is such a word."""

    stride: int
    rest: dict[Word, int]

    def plus(self, other: Affine, times: int) -> Affine:
        words = dict.fromkeys((*self.rest, *other.rest))
        rest = {word: self.rest.get(word, 0) + times * other.rest.get(word, 0) for word in words}
        return Affine(self.stride + times * other.stride, {w: f for w, f in rest.items() if f & ALL_ONES})

    def first(self, b: Writer) -> Word:
        """Its value when the index is 0."""
        total: Word = self.rest.get(1, 0) & ALL_ONES
        for word, factor in sorted(self.rest.items(), key=lambda term: term[1] < 0):
            if word != 1:
                total = b.op("add" if factor > 0 else "sub", total, b.op("mul", word, abs(factor) & ALL_ONES))
        return total


ZERO, INDEX = Affine(0, {}), Affine(1, {})


def fixed(word: Word) -> Affine:
    return ZERO.plus(Affine(0, {1: word} if isinstance(word, int) else {word: 1}), 1)


def affine_words(body: y.Block, given: dict[str, Affine]) -> dict[str, Affine]:
    """Those that are given, and what the body makes of them by sums and constant multiples."""
    statements = list(y.walk(body))
    local = {name for s in statements if isinstance(s, y.Let | y.Assign) for name in s.names}
    assigned = {name for s in statements if isinstance(s, y.Assign) for name in s.names}
    forms = dict(given)

    def form_of(word: Word | None) -> Affine | None:
        match word:
            case str() if word in forms or word in local:
                return forms.get(word)
            case int() | str():
                return fixed(word)
            case y.Call("add" | "sub" as name, (left, right)):
                first, second = form_of(left), form_of(right)
                return first and second and first.plus(second, 1 if name == "add" else -1)
            case y.Call("mul", (inner, int(factor))) if form := form_of(inner):
                return ZERO.plus(form, factor)
            case y.Call("shl", (int(shift), inner)) if shift < 256 and (form := form_of(inner)):
                return ZERO.plus(form, 1 << shift)
        return None

    for statement in statements:
        if isinstance(statement, y.Let) and (name := statement.names[0]) not in assigned:
            form = form_of(statement.value)
            if form and abs(form.stride) < LARGEST_STRIDE:
                forms[name] = form
    return forms


def without_steppers(b: Writer, index: str, count: Word, body: y.Block) -> y.Block:
    """Computes from the index each variable to which every round adds the same constant.

    Such a variable then holds from the start what a full run leaves in it, and only a `break` assigns it.
    """
    if any(statement == y.Exit("continue") for statement in y.walk(body)):
        return body
    declared = {name for s in body if isinstance(s, y.Let) for name in s.names}
    for end in () if body and isinstance(body[-1], y.Exit) else body:
        if not isinstance(end, y.Assign) or (variable := end.names[0]) in declared:
            continue
        at, start = _declaration(b, variable)
        new = affine_words(body, {variable: fixed(variable)}).get(str(end.value))
        step = 0 if end.value == start else _constant(new.plus(fixed(variable), -1)) if new else None
        if step is None:
            continue
        del b.statements[at]
        last = fixed(start).plus(fixed(count), step).first(b)
        b.statements.append(y.Let((variable,), last))
        current = b.fresh(variable.rpartition("_")[0])
        moved = y.call("add" if step > 0 else "sub", start, y.call("mul", index, abs(step)))
        rest = y.renamed(tuple(s for s in body if s != end), {variable: current})
        return without_steppers(
            b, index, count, (y.Let((current,), moved), *_set_at_breaks(rest, variable, current))
        )
    return body


def _declaration(b: Writer, variable: str) -> tuple[int, Word]:
    """Nothing reads a loop's variable between this and the loop."""
    for at in reversed(range(len(b.statements))):
        match b.statements[at]:
            case y.Let((name,), value) if name == variable and value is not None:
                return at, value
    raise AssertionError(f"{variable} is not declared beside its loop")


def _constant(form: Affine) -> int | None:
    value = (form.rest.get(1, 0) + LARGEST_STRIDE & ALL_ONES) - LARGEST_STRIDE
    return value if form.rest.keys() <= {1} and abs(value) < LARGEST_STRIDE else None


def _set_at_breaks(block: y.Block, variable: str, value: str) -> y.Block:
    block = tuple(
        s if isinstance(s, y.For) else y.rebuild(s, lambda e: e, lambda b: _set_at_breaks(b, variable, value))
        for s in block
    )
    is_set = any(isinstance(s, y.Assign) and variable in s.names for s in block)
    if is_set or block[-1:] != (y.Exit("break"),):
        return block
    return (*block[:-1], y.Assign((variable,), value), block[-1])
