"""Gives each value of a local a name of its own, where no read can see more than one assignment.

Code generation does best with locals that are set once, and unrolled loops set theirs again and again.
"""

from collections import Counter
from dataclasses import replace

from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite, walk
from proofforge.compiler.ir.module import Function, Module


def split_locals(module: Module) -> Module:
    return rewrite.with_bodies(module, _split)


def _split(function: Function) -> n.Block:
    statements = tuple(walk.statements(function.body))
    writes = Counter(var for statement in statements for var in walk.targets(statement))
    scalar = t.BoolType | t.IntType | t.AddressType | t.HashType
    wanted = {var for var, count in writes.items() if count > 1 and isinstance(var.type, scalar)}
    wanted -= {*function.params, *(s.index for s in statements if isinstance(s, n.Loop))}
    if not wanted:
        return function.body
    (trial := _Renamer(function, wanted)).block(function.body, {})
    return _Renamer(function, wanted - trial.merged).block(function.body, {})


class _Renamer:
    def __init__(self, function: Function, wanted: set[n.Var]) -> None:
        self._names, self._wanted = rewrite.Names(function), wanted
        self.merged: set[n.Var] = set()
        """Those with a read that more than one assignment may reach."""

    def block(self, block: n.Block, current: dict[n.Var, n.Var]) -> n.Block:
        return tuple(self._statement(statement, current) for statement in block)

    def _statement(self, statement: n.Stmt, current: dict[n.Var, n.Var]) -> n.Stmt:
        def read(atom: n.Atom) -> n.Atom:
            if not isinstance(atom, n.Var) or atom not in self._wanted:
                return atom
            if atom not in current:
                self.merged.add(atom)
            return current.get(atom, atom)

        def written(atom: n.Atom) -> n.Atom:
            if not isinstance(atom, n.Var) or atom not in self._wanted:
                return atom
            current[atom] = self._names.fresh(atom.type, atom.name)
            return current[atom]

        statement = rewrite.with_operands(statement, read)
        if not isinstance(statement, n.If | n.Loop):
            return rewrite.with_targets(statement, written)
        before = dict(current)
        for inner in walk.statements((statement,)):
            for var in walk.targets(inner):
                current.pop(var, None)
        if isinstance(statement, n.Loop):
            return replace(statement, body=self.block(statement.body, dict(current)))
        then, otherwise = (self.block(branch, dict(before)) for branch in walk.blocks(statement))
        return replace(statement, then=then, otherwise=otherwise)
