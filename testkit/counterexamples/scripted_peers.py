"""Writes a scripted peer: a contract that gives the answers that a counterexample needs."""

from collections.abc import Iterable, Iterator
from textwrap import indent

from proofforge.compiler.claims.peer_script import PeerMethod, Reply
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value
from proofforge.testkit.fuzz.programs.contracts import with_imports
from proofforge.testkit.fuzz.programs.schema import annotation

_PURPOSE = '''\
"""A scripted peer. A method gives the last reply that fits and whose turn has come.

The turn is the number of calls of the peer's entries so far. The scenario adds replies with `will_...`.
"""
'''
BREAK_DOWN = "break_down"
"""The entry after which a method fails."""


def setter(method: PeerMethod) -> str:
    return f"will_{method.name}"


def as_argument(reply: Reply) -> Value:
    return (reply.turn, *reply.args, reply.answer)


def opening_replies(methods: Iterable[PeerMethod]) -> list[tuple[PeerMethod, Reply]]:
    """Those that the contract's deployment needs. No step can come before it, so `__init__` takes them."""
    return [(method, reply) for method in methods for reply in method.replies if reply.step == 0]


def scripted_peer_source(methods: list[PeerMethod]) -> str:
    types, state, functions = _Types(), ["turn: u64"], []
    replies = {method.name: types.reply(method) for method in methods if method.result}
    if opening := [method for method, _ in opening_replies(methods)]:
        params = "".join(f", reply{at}: {replies[each.name]}" for at, each in enumerate(opening))
        calls = (f"self.{setter(each)}(reply{at})" for at, each in enumerate(opening))
        functions.append(_block(f"def __init__(self{params}) -> None", calls))
    if any(method.fails_from for method in methods):
        state.append("is_down: bool")
        functions.append("@entry\n" + _block(f"def {BREAK_DOWN}(self) -> None", ["self.is_down = True"]))
    if not methods:
        functions.append("@view\n" + _block("def takes_payments(self) -> bool", ["return False"]))
    for method in methods:
        if reply := replies.get(method.name):
            count, kept = f"{method.name}_count", f"{method.name}_replies"
            state += [f"{count}: u64", f"{kept}: Array[{reply}, Literal[{len(method.replies)}]]"]
            lines = [f"self.{kept}[self.{count}] = reply.copy()", f"self.{count} += 1"]
            functions.append(
                "@entry\n" + _block(f"def {setter(method)}(self, reply: {reply}) -> None", lines)
            )
        params = "".join(f", arg{at}: {types.name(each)}" for at, each in enumerate(method.params))
        result = types.name(method.result) if method.result else "None"
        head = f"def answer_{method.name}(self{params}) -> {result}"
        decorator = f"@{'view' if method.view else 'entry'}(name={method.name!r})\n"
        functions.append(decorator + _block(head, list(_answering(method)) or ["pass"]))
    contract = _block("class ScriptedPeer(Contract)", ["\n\n".join(["\n".join(state), *functions])])
    return f"{_PURPOSE}\n" + with_imports("\n\n\n".join([*types.declarations, contract]))


def _answering(method: PeerMethod) -> Iterator[str]:
    replies = f"self.{method.name}_replies"
    if method.fails_from is not None:
        yield (
            'assert False, "PeerIsDown"'
            if method.fails_from == 0
            else 'assert not self.is_down, "PeerIsDown"'
        )
    if method.fails_from == 0:
        return
    if method.result:
        fits = [f"{replies}[at].turn <= self.turn"]
        fits += [f"{replies}[at].arg{at} == arg{at}" for at in range(len(method.params)) if method.by_args]
        search = _block(f"if {' and '.join(fits)}", ["found = at"])
        yield "found: u64 = 0"
        yield _block(f"for at in bounded(self.{method.name}_count, {len(method.replies)})", [search])
    if not method.view:
        yield "self.turn += 1"
    if method.result:
        yield f"reply = {replies}[found].copy()"
        if isinstance(method.result, t.OptionalType):
            yield _block("if reply.answer is None", ["return None"])
        yield "return reply.answer" + ".copy()" * t.is_aggregate(method.result)


def _block(head: str, lines: Iterable[str]) -> str:
    return f"{head}:\n" + indent("\n".join(lines), "    ")


class _Types:
    """Names do not travel between contracts, so the scripted peer has its own, which cannot collide."""

    def __init__(self) -> None:
        self.declarations: list[str] = []
        self._names: dict[t.Type, str] = {}

    def reply(self, method: PeerMethod) -> str:
        assert method.result
        args = {f"arg{at}": each for at, each in enumerate(method.params) if method.by_args}
        return self._struct("Reply", {"turn": t.U64, **args, "answer": method.result})

    def name(self, type_: t.Type) -> str:
        if isinstance(type_, t.ArrayType):
            return f"Array[{self.name(type_.element)}, Literal[{type_.length}]]"
        if isinstance(type_, t.BoundedListType):
            return f"List[{self.name(type_.element)}, Literal[{type_.capacity}]]"
        if isinstance(type_, t.OptionalType):
            return f"{self.name(type_.inner)} | None"
        if isinstance(type_, t.StructType) and type_ not in self._names:
            fields = {f"field{at}": each for at, each in enumerate(t.children(type_))}
            self._names[type_] = self._struct("Record", fields)
        elif isinstance(type_, t.EnumType) and type_ not in self._names:
            members = [f"MEMBER{at} = {at}" for at in range(len(type_.members))]
            self._names[type_] = self._declare("Choice", "Enum", members)
        return self._names.get(type_) or annotation(type_)

    def _struct(self, stem: str, fields: dict[str, t.Type]) -> str:
        return self._declare(stem, "Struct", [f"{name}: {self.name(each)}" for name, each in fields.items()])

    def _declare(self, stem: str, base: str, lines: list[str]) -> str:
        name = f"{stem}{len(self.declarations) + 1}"
        self.declarations.append(_block(f"class {name}({base})", lines))
        return name
