"""Inlines helpers that are small or called once."""

from collections import Counter
from dataclasses import replace

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.sizes import ALIGNED
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite, walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.heap import heap_locals
from proofforge.compiler.ir.module import Function, Module
from proofforge.compiler.ir.native import NativeRoutine
from proofforge.compiler.passes.dead_code import without_uncalled

_SMALL = 6
"""Statements, about the size of a call and a return."""
_SMALL_IN_A_LOOP = 24
_LARGEST_CALLER = 400
"""Statements. Frames and locals are limited, and -O1 should not refuse what -O0 builds."""
_LARGEST_LOCAL_BYTES = 256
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
    inlinable: dict[str, Function] = {}
    for name in graph.callees_first():
        done[name] = function = _with_calls_inlined(graph.functions[name], inlinable)
        once = sites[name] == 1 and name not in graph.closure_bodies
        most = _SMALL_IN_A_LOOP if name in repeated and not has_frames else small
        if not sites[name] or name in graph.recursive or isinstance(function, NativeRoutine):
            continue
        returns = sum(isinstance(s, n.Return) for s in walk.statements(function.body))
        worthwhile = (once or _size(function.body) <= most) and returns <= _MOST_EARLY_RETURNS
        if worthwhile and (not has_frames or _has_light_locals(function, on_heap[name])):
            body = _with_returns_last(function.body)
            if body is not None:
                inlinable[name] = replace(function, body=body)
    return without_uncalled(replace(module, functions=tuple(done[f.name] for f in module.functions)))


def _size(block: n.Block) -> int:
    return sum(1 for _ in walk.statements(block))


def _has_light_locals(function: Function, on_heap: frozenset[str]) -> bool:
    """A returned heap local is freed by its return, and a large local needs a frame of its own."""
    returns = [s for s in walk.statements(function.body) if isinstance(s, n.Return)]
    if any(isinstance(value, n.Var) and value.name in on_heap for s in returns for value in s.values):
        return False
    own = [var for var in walk.locals_of(function) if var not in function.params and var.name not in on_heap]
    large = (
        ALIGNED.size(v.type) for v in own if not isinstance(v.type, t.IntType | t.BoolType | t.AddressType)
    )
    return sum(large) <= _LARGEST_LOCAL_BYTES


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


def _with_calls_inlined(caller: Function, inlinable: dict[str, Function]) -> Function:
    names = rewrite.Names(caller)
    size = _size(caller.body)

    def inlined(statement: n.Stmt) -> n.Block:
        nonlocal size
        if not isinstance(statement, n.Call) or statement.function not in inlinable:
            return (statement,)
        callee = inlinable[statement.function]
        if size + (added := _size(callee.body)) > _LARGEST_CALLER:
            return (statement,)
        size += added
        return _instance(callee, statement, names)

    return replace(caller, body=rewrite.expand(caller.body, inlined))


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
