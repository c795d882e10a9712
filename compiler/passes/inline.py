"""Inlines helpers that are small or called once."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.sizes import ALIGNED
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite, walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.heap import heap_locals
from proofforge.compiler.ir.module import Function, Module
from proofforge.compiler.ir.native import KeptRoutine
from proofforge.compiler.passes.dead_code import without_uncalled

_SMALL = 6
"""Statements, about the size of a call and a return."""
_SMALL_IN_A_LOOP = 24
_LARGEST_CALLER = 400
"""Statements. Frames and locals are limited, and -O1 should not refuse what -O0 builds."""
_LIGHT_BYTES, _LARGEST_FRAME = 256, 2048
"""A helper with larger locals, which a list is by its capacity, goes only where the caller has room."""
_MOST_EARLY_RETURNS = 8


def inline_freely(module: Module) -> Module:
    """For a target with no frames and no heap at -O1, where a list costs by its length wherever it lies."""
    return inline_helpers(module, has_frames=False)


def inline_helpers(module: Module, small: int = _SMALL, has_frames: bool = True) -> Module:
    graph = CallGraph(module)
    on_heap = heap_locals(module)
    sites = Counter(
        s.function for f in module.functions for s in walk.statements(f.body) if isinstance(s, n.Call)
    )
    loops = (s for f in module.functions for s in walk.statements(f.body) if isinstance(s, n.Loop))
    repeated = {s.function for loop in loops for s in walk.statements(loop.body) if isinstance(s, n.Call)}
    done: dict[str, Function] = {}
    inlinable: dict[str, tuple[Function, int]] = {}
    for name in graph.callees_first():
        function = graph.functions[name]
        own = _frame_bytes(function, on_heap[name]) if has_frames else 0
        room = 0 if name in graph.recursive else _LARGEST_FRAME - own - _bytes_of(function.params)
        done[name], taken = _with_calls_inlined(function, inlinable, room)
        function = done[name]
        once = sites[name] == 1 and name not in graph.closure_bodies
        most = _SMALL_IN_A_LOOP if name in repeated and not has_frames else small
        if not sites[name] or name in graph.recursive or isinstance(function, KeptRoutine):
            continue
        returns = sum(isinstance(s, n.Return) for s in walk.statements(function.body))
        worthwhile = (once or _size(function.body) <= most) and returns <= _MOST_EARLY_RETURNS
        if worthwhile and not (has_frames and _returns_heap_local(function, on_heap[name])):
            body = _with_returns_last(function.body)
            if body is not None:
                inlinable[name] = replace(function, body=body), own + taken
    return without_uncalled(replace(module, functions=tuple(done[f.name] for f in module.functions)))


def _size(block: n.Block) -> int:
    return sum(1 for _ in walk.statements(block))


def _returns_heap_local(function: Function, on_heap: frozenset[str]) -> bool:
    """Only the return itself frees it."""
    returns = [s for s in walk.statements(function.body) if isinstance(s, n.Return)]
    return any(isinstance(value, n.Var) and value.name in on_heap for s in returns for value in s.values)


def _frame_bytes(function: Function, on_heap: frozenset[str]) -> int:
    own = walk.locals_of(function)[len(function.params) :]
    return _bytes_of(var for var in own if var.name not in on_heap)


def _bytes_of(variables: Iterable[n.Var]) -> int:
    scalars = t.IntType | t.BoolType | t.AddressType
    return sum(ALIGNED.size(var.type) for var in variables if not isinstance(var.type, scalars))


def _has_return(block: n.Block) -> bool:
    return any(isinstance(statement, n.Return) for statement in walk.statements(block))


def _with_returns_last(block: n.Block) -> n.Block | None:
    """The same block with nothing left to skip after any return, if that needs no copy of any code."""
    for at, statement in enumerate(block):
        if isinstance(statement, n.Return) or not _has_return((statement,)):
            continue
        if not isinstance(statement, n.If):
            return None
        rest = block[at + 1 :]
        branches = (statement.then, statement.otherwise)
        if rest and all(map(walk.falls_through, branches)):
            return None
        then, otherwise = (_with_returns_last(b + rest * walk.falls_through(b)) for b in branches)
        if then is None or otherwise is None:
            return None
        return (*block[:at], replace(statement, then=then, otherwise=otherwise))
    return block


def _with_calls_inlined(
    caller: Function, inlinable: dict[str, tuple[Function, int]], room: int
) -> tuple[Function, int]:
    """Each helper comes with the bytes that it adds to a frame, and so does the result."""
    names = rewrite.Names(caller)
    size, taken = _size(caller.body), 0

    def inlined(statement: n.Stmt) -> n.Block:
        nonlocal size, taken
        if not isinstance(statement, n.Call) or statement.function not in inlinable:
            return (statement,)
        callee, weight = inlinable[statement.function]
        if size + (added := _size(callee.body)) > _LARGEST_CALLER or weight > max(_LIGHT_BYTES, room - taken):
            return (statement,)
        size, taken = size + added, taken + weight
        return _instance(callee, statement, names)

    body = rewrite.expand(caller.body, inlined)
    return replace(caller, body=body), taken


def _instance(callee: Function, call: n.Call, names: rewrite.Names) -> n.Block:
    renamed: dict[n.Atom, n.Atom] = {var: names.fresh(var.type, var.name) for var in walk.locals_of(callee)}
    copies = []
    for param, arg in zip(callee.params, call.args, strict=True):
        own = renamed[param]
        if t.is_aggregate(param.type):
            renamed[param] = arg
        elif isinstance(own, n.Var):
            copies.append(n.Assign(own, arg, span=call.span))

    def rename(atom: n.Atom) -> n.Atom:
        return renamed.get(atom, atom)

    def copy(statement: n.Stmt) -> n.Block:
        statement = rewrite.with_targets(rewrite.with_operands(statement, rename), rename)
        if not isinstance(statement, n.Return):
            return (statement,)
        pairs = zip(call.targets, statement.values, strict=True)
        return tuple(n.Assign(target, value, span=statement.span) for target, value in pairs)

    return (*copies, *rewrite.expand(callee.body, copy))
