"""Shrinks a case while it still shows its difference: fewer steps, plainer arguments, less source."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Protocol

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.compiler.contract.values import Value, fits, items, zero
from proofforge.harnesses.protocol import DEPLOYER, MAIN
from proofforge.harnesses.wire.native import FixedBytes, Variants
from proofforge.testkit.fuzz.actions import Action, arguments
from proofforge.testkit.fuzz.reductions import reduced
from proofforge.testkit.fuzz.trial import CannotBuild, Case, Difference, Verdict, compile_source

_MOST_TRIES = 600
"""A count and not a time, so that a seed always gives the same finding."""
_MOST_EDITED_ITEMS = 8


class Checking(Protocol):
    def check(self, case: Case) -> Verdict: ...


class Shrinker:
    def __init__(self, judge: Checking, case: Case, difference: Difference) -> None:
        self.judge = judge
        self.case = case
        self.difference = difference
        self.tries = 0

    def run(self) -> tuple[Case, Difference]:
        self._keep_only_up_to_the_difference()
        before = None
        while before != (self.case.steps, self.case.source) and self.tries < _MOST_TRIES:
            before = (self.case.steps, self.case.source)
            self._drop_calls()
            self._edit_source()
            self._simplify_arguments()
        return self.case, self.difference

    def _adopt(self, case: Case) -> bool:
        if self.tries >= _MOST_TRIES or not case.is_in_order():
            return False
        self.tries += 1
        try:
            difference = self.judge.check(case).difference
        except (CannotBuild, TypeError, AttributeError, NameError, KeyError):
            return False  # The last four are CPython's way to refuse an edit that our compiler accepts.
        if difference is None or difference.aspect != self.difference.aspect:
            return False
        self.case, self.difference = case, difference
        self._keep_only_up_to_the_difference()
        return True

    def _keep_only_up_to_the_difference(self) -> None:
        kept = max(self.difference.position + 1, self.case.deployments)
        self.case = replace(self.case, steps=self.case.steps[:kept])

    def _drop_calls(self) -> None:
        first = self.case.deployments
        run = len(self.case.steps) - first - 1
        while run > 0:
            at = first
            while at + run < len(steps := self.case.steps):
                if not self._adopt(replace(self.case, steps=steps[:at] + steps[at + run :])):
                    at += run
            run //= 2

    def _simplify_arguments(self) -> None:
        at = 0
        while at < len(steps := self.case.steps):
            candidates = (
                replace(self.case, steps=(*steps[:at], s, *steps[at + 1 :])) for s in self._plainer(at)
            )
            if not any(map(self._adopt, candidates)):
                at += 1

    def _plainer(self, at: int) -> Iterator[Action]:
        step, cast = self.case.steps[at], self.case.cast
        if at and step.clock != self.case.steps[at - 1].clock:
            yield replace(step, clock=self.case.steps[at - 1].clock)
        given = cast.inputs(step)
        values, caller = [value for _, value in given], len(arguments(step))
        for position in sorted(range(len(given)), key=lambda each: each != caller):
            for value in [DEPLOYER] if position == caller else _smaller(*given[position]):
                plainer = cast.with_inputs(step, (*values[:position], value, *values[position + 1 :]))
                if plainer and plainer != step:
                    yield plainer

    def _edit_source(self) -> None:
        number = 0
        while self.case.source and self.tries < _MOST_TRIES and (source := reduced(self.case.source, number)):
            case = self._with_source(source)
            if case is None or not self._adopt(case):
                number += 1

    def _with_source(self, source: str) -> Case | None:
        try:
            module = compile_source(source)
        except Refusal:
            return None
        case = replace(self.case, modules=dict.fromkeys(self.case.modules, module), source=source)
        if case.interfaces[MAIN].assets != self.case.interfaces[MAIN].assets:
            return None
        for step in case.steps:
            method = case.method(step)
            if method is None or len(method.params) != len(arguments(step)):
                return None
            if not all(
                fits(param.type, arg) for param, arg in zip(method.params, arguments(step), strict=True)
            ):
                return None
        return case


def _plainest(type_: t.Type) -> Value:
    """The zero of a portable type is no value of a native one that is spelt with it."""
    if isinstance(type_, FixedBytes):
        return bytes(type_.capacity)
    if isinstance(type_, Variants):
        return type_.of(0, _plainest(type_.data_type(0)))
    if isinstance(type_, t.StructType):
        return tuple(_plainest(field.type) for field in type_.fields)
    if isinstance(type_, t.ArrayType):
        return (_plainest(type_.element),) * type_.length
    return zero(type_)


def _smaller(type_: t.Type, value: Value) -> Iterator[Value]:
    if isinstance(type_, Variants):
        position, data = type_.chosen(value)
        yield from (type_.of(position, plain) for plain in _smaller(type_.data_type(position), data))
        return
    if value == (plainest := _plainest(type_)):
        return
    yield plainest
    if isinstance(type_, t.IntType | t.SignedType) and isinstance(value, int):
        plainer = (1, -1, (1 if value > 0 else -1) << value.bit_length() // 2)
        yield from (
            n for n in dict.fromkeys(plainer) if fits(type_, n) and (abs(n), -n) < (abs(value), -value)
        )
    elif isinstance(value, tuple) and len(value) <= _MOST_EDITED_ITEMS:
        for at, part in enumerate(items(type_, value)):
            if isinstance(type_, t.BoundedListType):
                yield (*value[:at], *value[at + 1 :])
            yield from ((*value[:at], plain, *value[at + 1 :]) for plain in _smaller(*part))
    elif isinstance(value, tuple) and isinstance(type_, t.BoundedListType):
        yield from (value[: len(value) // 2], value[len(value) // 2 :])
