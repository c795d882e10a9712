"""Turns what peers answered in a call sequence into a script for contracts to follow in their place.

A scripted peer keeps a list of replies for each method. It gives the last that fits the arguments and whose
turn has come. Its turn is the number of calls of its entries so far, since a view can count nothing.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Final

from proofforge.compiler.claims.results import Step
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value, zero
from proofforge.compiler.ir import nodes as n

_MOST_REPLIES: Final = 64


class Unscriptable(Exception):
    """No scenario can give these answers. The message says why."""


@dataclass(frozen=True)
class Reply:
    step: int
    """The peer is told of it before this step."""
    turn: int
    args: tuple[Value, ...]
    """Empty unless the method's answers depend on them."""
    answer: Value


@dataclass
class PeerMethod:
    name: str
    params: tuple[t.Type, ...]
    result: t.Type | None
    view: bool
    by_args: bool = False
    replies: list[Reply] = field(default_factory=list)
    fails_from: int | None = None
    """The step from which on every call of it fails."""


Script = dict[str, dict[str, PeerMethod]]
"""By the peer's address and the method's name."""


def peer_script(steps: Sequence[Step], with_failure: bool = False) -> Script:
    """Of steps that have run. Raises `Unscriptable`.

    A peer's failure ends the last call, and is scripted only if asked for: most claims break before it.
    """
    script: Script = {step.refuser: {} for step in steps if step.refuser}
    heard, last = list(_heard(steps, script)), steps[-1]
    if with_failure and last.answers and last.answers[-1] is None:
        failed = last.questions[-1]
        assert isinstance(failed.call, n.Invoke)
        script[failed.address][failed.call.method].fails_from = len(steps) - 1
    answers: defaultdict[Hashable, dict[tuple[Value, ...], Value]] = defaultdict(dict)
    for method, reply in heard:
        alongside = answers[id(method), reply.step, reply.turn]
        if alongside.setdefault(reply.args, reply.answer) != reply.answer:
            raise Unscriptable(f"the view `{method.name}` would have to change its answer for no cause")
        method.by_args |= any(each != reply.answer for each in alongside.values())
    if clash := sorted(script.keys() & {step.message.caller for step in steps}):
        raise Unscriptable(f"`{clash[0]}` would have to be a peer and a caller at once")
    for method, reply in heard:
        args = reply.args if method.by_args else ()
        if [each.answer for each in method.replies if each.args == args][-1:] != [reply.answer]:
            method.replies.append(Reply(reply.step, reply.turn, args, reply.answer))
        if len(method.replies) > _MOST_REPLIES:
            raise Unscriptable(f"`{method.name}` would have to give more than {_MOST_REPLIES} answers")
    return script


def is_scriptable(steps: Sequence[Step]) -> bool:
    try:
        peer_script(steps)
    except Unscriptable:
        return False
    return True


def _heard(steps: Sequence[Step], script: Script) -> Iterator[tuple[PeerMethod, Reply]]:
    turns: Counter[str] = Counter()
    for position, step in enumerate(steps):
        for question, answer in zip(step.questions, step.answers, strict=True):
            if isinstance(call := question.call, n.CapabilityCall):
                raise Unscriptable(f"it needs the chain to answer so for `{call.capability}`")
            result = call.targets[0].type if call.targets else None
            declared = PeerMethod(call.method, tuple(arg.type for arg in call.args), result, call.view)
            method = script.setdefault(question.address, {}).setdefault(call.method, declared)
            if method != declared:
                raise Unscriptable(f"one peer would have to have two methods named `{call.method}`")
            if result:
                given = answer[0] if answer else zero(result)
                yield method, Reply(position, turns[question.address], question.args, given)
            turns[question.address] += not call.view
