"""Hypothesis strategies for a contract's types. What they draw goes straight into the `chain` fixture."""

import sys
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple, assert_never

from hypothesis import strategies as st

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.manifest import describe_interface
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Refusal, UsageError
from proofforge.compiler.contract.interface import Interface, Method
from proofforge.compiler.contract.suggestions import nearest
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Module
from proofforge.harnesses.protocol import DEPLOYER

__all__ = ["DrawnCall", "Strategies"]

_MOST_DRAWN_ITEMS = 32
"""Hypothesis gives up on an example of a few kilobytes, so a longer array repeats its first items."""
_MOST_DRAWN_BYTES = 256


class DrawnCall(NamedTuple):
    """To be sent as `contract.connect(call.caller).call(call.method, **call.arguments)`."""

    method: str
    arguments: dict[str, Any]
    caller: str


class Strategies:
    """Of the contract at `path`, relative to the file that says so. An address is one of `actors`."""

    def __init__(self, path: str | Path, actors: Sequence[str] = (DEPLOYER, "alice", "bob")) -> None:
        if isinstance(actors, str) or not actors:
            raise UsageError('`actors` is a list of one or more names, such as ["alice", "bob"]')
        beside = Path(sys._getframe(1).f_globals.get("__file__", "")).parent / path
        self._path = (beside if beside.exists() or not Path(path).exists() else Path(path)).absolute()
        self._actors = tuple(actors)

    def actors(self) -> st.SearchStrategy[str]:
        return st.sampled_from(self._actors)

    def of(self, type_name: str) -> st.SearchStrategy[Any]:
        """A type such as `"u64"`, or one that the contract uses: `"Order"`, `"List[u64, 8]"`."""
        known: list[t.Type] = [
            t.BOOL,
            t.ADDRESS,
            t.HASH,
            *map(t.IntType, t.WIDTHS),
            *map(t.SignedType, t.WIDTHS),
        ]
        known += (part for each in walk.used_types(self._module) for part in t.parts(each))
        named = {str(each): each for each in known if t.is_portable(each)}
        if type_name not in named:
            hint = nearest(str(type_name), named)
            raise UsageError(f"`{self._interface.name}` uses no type named {type_name!r}; {hint}")
        return self._values(named[type_name])

    def parameter(self, method: str, name: str) -> st.SearchStrategy[Any]:
        types = {param.name: param.type for param in self._method(method).params}
        if name not in types:
            raise UsageError(f"`{method}` has no parameter `{name}`; {nearest(name, types)}")
        return self._values(types[name])

    def arguments(
        self, method: str, /, **chosen: st.SearchStrategy[Any]
    ) -> st.SearchStrategy[dict[str, Any]]:
        """All of an entry's, a view's or `__init__`'s, by name. `chosen` replaces some strategies."""
        names = [param.name for param in self._method(method).params]
        return st.fixed_dictionaries(
            {name: self.parameter(method, name) for name in (*names, *chosen)} | chosen
        )

    def calls(self, *methods: str) -> st.SearchStrategy[DrawnCall]:
        """One call of any of these methods, or of any entry if none is named."""
        names = methods or [each.name for each in self._interface.entrypoints if not each.view]
        return st.one_of([st.builds(DrawnCall, st.just(n), self.arguments(n), self.actors()) for n in names])

    @cached_property
    def _module(self) -> Module:
        try:
            return pipeline.load_contract(self._path)
        except Refusal as refusal:
            raise UsageError(f"{self._path.name} is refused\n\n{refusal.render(self._path.parent)}") from None

    @cached_property
    def _interface(self) -> Interface:
        return describe_interface(self._module)

    def _method(self, name: str) -> Method:
        interface = self._interface
        if method := Method(name, interface.init_params) if name == "__init__" else interface.method(name):
            return method
        hint = nearest(name, (each.name for each in interface.entrypoints))
        raise UsageError(f"`{interface.name}` has no entry or view `{name}`; {hint}")

    def _values(self, type_: t.Type) -> st.SearchStrategy[Any]:
        match portable := t.portable(type_):
            case t.BoolType():
                return st.booleans()
            case t.IntType() | t.SignedType():
                # Small numbers let calls succeed, and the ends of the range find overflows.
                low, high = portable.min, portable.max
                small = st.integers(max(low, -100), 100)
                return small | st.integers(low, high) | st.sampled_from([0, low, high - 1, high])
            case t.AddressType():
                return self.actors()
            case t.EnumType(_, members):
                return st.sampled_from(members)
            case t.HashType():
                return st.binary(min_size=32, max_size=32)
            case t.StringType(capacity):
                texts = st.text(max_size=min(capacity, _MOST_DRAWN_BYTES)) | st.just("x" * capacity)
                return texts.map(lambda text: text.encode()[:capacity].decode(errors="ignore"))
            case t.BytesType(capacity):
                return st.binary(max_size=min(capacity, _MOST_DRAWN_BYTES)) | st.just(b"\xff" * capacity)
            case t.StructType(_, fields):
                return st.fixed_dictionaries({field.name: self._values(field.type) for field in fields})
            case t.ArrayType(element, length):
                return self._items(element, length)
            case t.BoundedListType(element, capacity):
                some = st.lists(self._values(element), max_size=min(capacity, _MOST_DRAWN_ITEMS))
                return some | self._items(element, capacity)
            case t.OptionalType(inner):
                return st.none() | self._values(inner)
            case _:
                assert_never(portable)

    def _items(self, element: t.Type, length: int) -> st.SearchStrategy[list[Any]]:
        drawn = min(length, max(1, _MOST_DRAWN_ITEMS // t.leaf_count(element)))
        items = st.lists(self._values(element), min_size=drawn, max_size=drawn)
        return items.map(lambda some: (some * (length // drawn + 1))[:length])
