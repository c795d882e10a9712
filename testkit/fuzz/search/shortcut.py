"""Runs an entrypoint that touches nothing but its own contract's state, without a transaction of the world's.

That would cost several times what such a call does. The call works on a copy of the storage instead.
"""

from collections.abc import Callable
from functools import partial
from typing import Any, Final

from proofforge.compiler.contract.values import Value
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Function
from proofforge.compiler.reference.operators import Failure
from proofforge.compiler.reference.world import Exhausted, Invocation, Message, Result, Transaction, World
from proofforge.harnesses.protocol import Call

Code = Callable[..., tuple[Value, ...]]

_INWARD: Final = (
    *(n.Assign, n.Store, n.Delete, n.Push, n.Take, n.Append, n.Pop, n.Release, n.Emit),
    *(n.If, n.Loop, n.Break, n.Continue, n.Return, n.Assert, n.Fail, n.Call, n.CallClosure),
)
_TOO_LONG: Final = Result(fault="the call ran too long")


def is_self_contained(entrypoint: Function, graph: CallGraph) -> bool:
    bodies = (graph.functions[name].body for name in graph.reachable([entrypoint.name]))
    inward = all(isinstance(each, _INWARD) for body in bodies for each in walk.statements(body))
    return inward and not entrypoint.paid


class Shortcut(Invocation):
    """One serves every call of its entrypoint that attaches no value."""

    def __init__(self, world: World, name: str, code: Code, checked: Code | None) -> None:
        super().__init__(Transaction(world), name, Message("", 0, 0))
        self._code, self._checked = code, checked
        self._failed: dict[str, Result] = {}
        self._sent, self._open = vars(self.message), vars(self.transaction)

    def take(self, call: Call) -> Result:
        world, sent, before = self.world, self._sent, self.world.storage
        sent["caller"], sent["time"], sent["height"] = call.caller, call.clock.time, call.clock.height
        world.storage = storage = before.copy()
        events: list[Any] = []
        self._open.update(write=storage.__setitem__, events=events, statements=0)
        self.recursion_depth = 0
        try:
            if self._checked:
                results = self._checked(self, call.args, partial(self._code, self, *call.args))
            else:
                results = self._code(self, *call.args)
        except Failure as failure:
            world.storage = before
            return self._failed.get(name := failure.name) or self._failed.setdefault(
                name, Result(failure=name)
            )
        except (Exhausted, RecursionError):
            world.storage = before
            return _TOO_LONG
        return Result(results[0] if results else None, tuple(events))

    def erase(self, slot: tuple[Value, ...]) -> None:
        self.world.storage.pop((self.name, *slot), None)
