"""A module made ready for verification, and the obligations that its conditions give rise to."""

from dataclasses import replace
from typing import Final, NamedTuple

from proofforge.compiler.claims.placement import Placement
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.claim_terms import subterms
from proofforge.compiler.ir.module import Function, FunctionKind, Module
from proofforge.compiler.lowering.ledger import lower_payments

CLOCKS: Final = (n.EnvKey.BLOCK_TIME, n.EnvKey.BLOCK_HEIGHT)
_OF_ONE_CALL: Final = (n.Env(n.EnvKey.CALLER), n.Env(n.EnvKey.ATTACHED_VALUE))


class Obligation(NamedTuple):
    """A condition, by its position among the module's claims, in every call of one entrypoint."""

    claim: int
    entrypoint: str


class Subject(Placement):
    """Its module always has an initialiser, and spells out the checks of `send`."""

    def __init__(self, source: Module) -> None:
        module = lower_payments(source)
        name = "__init__"
        while name in module.functions_by_name():
            name += "_"
        self.init = module.init or Function(name, FunctionKind.INIT, (), (), (), span=module.span)
        self.module = module if module.init else replace(module, functions=(self.init, *module.functions))
        super().__init__(source, CallGraph(self.module))
        self.entries = tuple(f for f in module.entrypoints if f.role is FunctionKind.ENTRY)
        self.entrypoints = (self.init, *module.entrypoints)
        self.writers = [entry for entry in self.entries if self.written_by(entry.body)]
        code = (each for function in module.functions for each in walk.statements(function.body))
        read: list[object] = [each.value for each in code if isinstance(each, n.Assign)]
        read += [part for each in self.conditions.values() for part in subterms(each.term)]
        self.clocks = [key for key in CLOCKS if n.Env(key) in read]
        """Those that the code or a condition reads."""

    def callbacks(self, obligation: Obligation) -> list[Function]:
        """The entries by which a payee could change what the claim reads, after the entrypoint's body.

        The EVM runs a payee's code before the call returns. A helper has returned by then, and each such
        entry keeps the invariants itself, though for its own caller and value.
        """
        claim, function = obligation.claim, self.functions[obligation.entrypoint]
        parts = list(subterms(self.conditions[claim].term))
        is_personal = claim in self.invariants and any(part in _OF_ONE_CALL for part in parts)
        if function.role is not FunctionKind.ENTRY or not (
            is_personal or claim in self.ensures(function.name)
        ):
            return []
        if not any(isinstance(each, n.Send) for each in self.within(function.body)):
            return []
        read = {part.name for part in parts if isinstance(part, c.StateValue) and not part.old}
        return [f for f in self.writers if any(each.name in read for each in self.written_by(f.body))]

    def obligations(self, claim: int) -> list[Obligation]:
        owner = self.conditions[claim].function
        if owner is None:
            return [Obligation(claim, function.name) for function in (self.init, *self.entries)]
        body = self.bodies(owner)[-1]
        return [Obligation(claim, f.name) for f in self.entrypoints if body in self.graph.reachable([f.name])]

    def within(self, block: n.Block) -> list[n.Stmt]:
        """The block's statements, and those of every function that it can call."""
        own = list(walk.statements(block))
        called = self.graph.reachable(name for each in own for name in self.graph.reached_by(each))
        return own + [each for name in called for each in walk.statements(self.functions[name].body)]

    def written_by(self, block: n.Block) -> list[n.State]:
        places = (s.place for s in self.within(block) if isinstance(s, n.Store | n.Delete | n.Push | n.Take))
        return list(dict.fromkeys(place.root for place in places if isinstance(place.root, n.State)))
