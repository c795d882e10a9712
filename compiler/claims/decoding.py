"""Turns a model of the solver's into real values."""

import itertools
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, assert_never

import z3

from proofforge.compiler.claims.results import ACTORS, PEER, SELF, Step
from proofforge.compiler.claims.symbolic import logic, texts, values
from proofforge.compiler.claims.symbolic.logic import Term
from proofforge.compiler.claims.symbolic.symbols import Input
from proofforge.compiler.claims.symbolic.transactions import Environment, Transaction
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value, fits, zero
from proofforge.compiler.ir.nodes import EnvKey, Invoke
from proofforge.compiler.reference.world import Message


class Decoder:
    """Reads one model. Addresses get actors' names in the order in which they are met."""

    def __init__(self, model: Any, actors: Sequence[str] = ACTORS, named: Mapping[int, str] = {}) -> None:
        self.model = model
        self._names = {0: "", values.SELF: SELF, **named}
        names = itertools.chain(actors, (f"actor{count}" for count in itertools.count(len(actors))))
        self._actors = (name for name in names if name not in self._names.values())

    def number(self, term: Term) -> int:
        if logic.known(term):
            return int(term)
        value = self.model.eval(term, model_completion=True)
        return int(z3.is_true(value) if z3.is_bool(value) else value.as_long())

    def name_peers(self, calls: Iterable[Transaction]) -> None:
        """Before any address is read. One that also calls stays an actor."""
        calls = list(calls)
        callers = {self.number(call.environment[EnvKey.CALLER]) for call in calls}
        answers = (each for call in calls for each in call.execution.answers if self.number(each.asked))
        asked = dict.fromkeys(
            self.number(each.operands[0]) for each in answers if isinstance(each.call, Invoke)
        )
        asked |= {self.number(call.refuser): None for call in calls if self.number(call.refused)}
        for count, number in enumerate((each for each in asked if each not in callers), 1):
            self._names[number] = f"{PEER}{count}" if count > 1 else PEER

    def message(self, environment: Environment) -> Message:
        time, height, value = (
            self.number(environment[key])
            for key in (EnvKey.BLOCK_TIME, EnvKey.BLOCK_HEIGHT, EnvKey.ATTACHED_VALUE)
        )
        return Message(self.address(self.number(environment[EnvKey.CALLER])), time, height, value)

    def step(self, call: Transaction) -> Step:
        message = self.message(call.environment)
        answers = tuple(
            tuple(map(self.value, answer.values)) if self.number(answer.given) else None
            for answer in call.execution.answers
            if self.number(answer.asked)
        )
        step = Step(call.function.name, tuple(map(self.value, call.args)), message, answers)
        return (
            replace(step, refuser=self.address(self.number(call.refuser)))
            if self.number(call.refused)
            else step
        )

    def value(self, root: Input) -> Value:
        return self._built(root.type, (), self._leaves(root)[0])

    def slots(self, name: str, root: Input) -> Iterator[tuple[Hashable, Value]]:
        """A state variable, as the reference stores it."""
        leaves, entries = self._leaves(root)
        for path in entries if isinstance(root.type, t.MapType) else [()]:
            type_, keys = root.type, []
            for step in path:
                assert isinstance(type_, t.MapType)
                keys.append(self._leaf(type_.key, step))
                type_ = type_.value
            if None not in keys:
                yield (SELF, name, *keys), self._built(type_, path, leaves)

    def _leaves(self, root: Input) -> tuple[dict[tuple[int, ...], int], list[tuple[int, ...]]]:
        read = [(leaf, tuple(map(self.number, leaf.path)), self.number(leaf.term)) for leaf in root.leaves]
        present = dict.fromkeys(path for leaf, path, number in read if leaf.type is None and number)
        return {path: number for leaf, path, number in read if leaf.type}, list(present)

    def _built(self, type_: t.Type, path: tuple[int, ...], leaves: dict[tuple[int, ...], int]) -> Value:
        if isinstance(type_, t.StructType | t.ArrayType):
            parts = t.children(type_) * (type_.length if isinstance(type_, t.ArrayType) else 1)
            return tuple(self._built(part, (*path, at), leaves) for at, part in enumerate(parts))
        if isinstance(type_, t.BoundedListType):
            length = min(leaves.get((*path, 0), 0), type_.capacity)
            return tuple(self._built(type_.element, (*path, 1, at), leaves) for at in range(length))
        if isinstance(type_, t.OptionalType):
            return (self._built(type_.inner, (*path, 1), leaves),) if leaves.get((*path, 0)) else ()
        value = self._leaf(type_, leaves.get(path, 0))
        return zero(type_) if value is None else value

    def _leaf(self, type_: t.Type, number: int) -> Value | None:
        value: Value
        match type_:
            case t.IntType() | t.SignedType() | t.NatType() | t.EnumType():
                value = number
            case t.BoolType():
                value = bool(number)
            case t.AddressType():
                value = self.address(number)
            case t.HashType():
                value = (number % 2**256).to_bytes(32)
            case t.BytesType():
                value = texts.decoded(number)
            case t.StringType():
                value = bytes(byte % 128 for byte in texts.decoded(number)).decode()
            case t.StructType() | t.ArrayType() | t.ListType() | t.MapType() | t.ClosureType():
                return None
            case t.BoundedListType() | t.OptionalType():
                return None
            case _:
                assert_never(type_)
        return value if fits(type_, value) else None

    def address(self, number: int) -> str:
        if number not in self._names:
            self._names[number] = next(self._actors)
        return self._names[number]
