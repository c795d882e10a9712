"""A module made ready for verification, and the obligations that its conditions give rise to."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Final, NamedTuple

from proofforge.compiler.claims.placement import Placement
from proofforge.compiler.claims.results import Step
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.claim_terms import state_named, subterms
from proofforge.compiler.ir.module import Function, FunctionKind, Module
from proofforge.compiler.lowering.holdings import lower_holdings
from proofforge.compiler.lowering.ledger import FUNDS, lower_payments, with_ledger
from proofforge.compiler.reference.world import Deployed

CLOCKS: Final = (n.EnvKey.BLOCK_TIME, n.EnvKey.BLOCK_HEIGHT)
_OF_ONE_CALL: Final = (n.EnvKey.CALLER, n.EnvKey.ATTACHED_VALUE)


class Obligation(NamedTuple):
    """A condition, by its position among the module's claims, in every call of one entrypoint."""

    claim: int
    entrypoint: str


@dataclass(frozen=True)
class Footprint:
    """What a function does, itself or through helpers."""

    functions: frozenset[str]
    touched: frozenset[str]
    """The state variables that it reads or writes."""
    written: frozenset[str]
    pays: bool
    asks: bool
    """A peer or the chain, whose answers are not the contract's to decide."""
    moves_assets: bool
    runs_tokens: bool
    """Whether it sends another's token, whose code may call back as a payee's does."""


class Subject(Placement):
    """Its module always has an initialiser, and spells out the checks of `send` and of assets.

    With `old`, the contract may also have come about as an upgrade of that version.
    """

    def __init__(self, source: Module, old: "Subject | None" = None) -> None:
        if not source.init:
            source = _with_empty(source, "__init__", FunctionKind.INIT)
        if old and not source.migration:
            source = _with_empty(source, "upgrade", FunctionKind.MIGRATE)
        self.old = old
        self.deployed = Deployed(source, CallGraph(source))
        """What the reference runs, which has checks of its own for `send`."""
        terms = {at: each.term for at, each in enumerate(source.claims) if isinstance(each, c.Condition)}
        self.named = {at: frozenset(state_named(term)) for at, term in terms.items()}
        """The state variables in each condition."""
        counts_funds = any(c.HELD_VALUE.name in names for names in self.named.values())
        self.module = module = _lowered(source, counts_funds)
        super().__init__(module, CallGraph(module))
        assert module.init
        self.init = module.init
        self.entries = tuple(f for f in module.entrypoints if f.role is FunctionKind.ENTRY)
        self.migration = module.migration if old else None
        self.beginnings = (self.init, *filter(None, [self.migration]))
        """The functions that can run first in this version, and so assume none of its invariants."""
        self.entrypoints = (*self.beginnings, *module.entrypoints)
        self.footprints = {function.name: self._footprint(function) for function in self.entrypoints}
        self.written = frozenset[str]().union(*(each.written for each in self.footprints.values()))
        # The old version may itself be an upgrade, so even what it never writes can have a value.
        self.written |= {FUNDS, *(variable.name for variable in old.module.state)} if old else set()
        self.writers = [entry for entry in self.entries if self.footprints[entry.name].written]
        self._asked = {
            at: {part.key for part in subterms(term) if isinstance(part, n.Env)} for at, term in terms.items()
        }
        code = (each for function in module.functions for each in walk.statements(function.body))
        read = {s.value.key for s in code if isinstance(s, n.Assign) and isinstance(s.value, n.Env)}
        self.clocks: list[n.EnvKey] = [key for key in CLOCKS if key in read.union(*self._asked.values())]
        """Those that the code or a condition reads."""
        self._invariants_of: defaultdict[str, set[int]] = defaultdict(set)
        for claim in self.invariants:
            for name in self.named[claim]:
                self._invariants_of[name].add(claim)

    def _footprint(self, function: Function) -> Footprint:
        statements = self.within(function.body)
        roots = (place.root for place in map(walk.place_of, statements) if place)
        return Footprint(
            frozenset(self.graph.reachable([function.name])),
            frozenset(root.name for root in roots if isinstance(root, n.State)),
            frozenset(each.name for each in self.written_by(function.body)),
            any(isinstance(each, n.Send) for each in statements),
            any(isinstance(each, n.Invoke | n.CapabilityCall) for each in statements),
            any(isinstance(each, n.MoveAsset) for each in statements),
            any(map(self.runs_token, statements)),
        )

    def runs_token(self, statement: n.Stmt) -> bool:
        return isinstance(statement, n.MoveAsset) and not self.module.asset(statement.asset).issued

    def is_beginning(self, name: str) -> bool:
        return any(each.name == name for each in self.beginnings)

    @property
    def oldest(self) -> "Subject":
        """The version that is taken to be deployed afresh."""
        return self.old.oldest if self.old else self

    def version_of(self, step: Step) -> "Subject":
        return self.old if self.old and step.before_upgrade else self

    def is_invariant(self, claim: int) -> bool:
        return self.conditions[claim].role is c.ConditionKind.INVARIANT

    def leaves_alone(self, obligation: Obligation) -> bool:
        """Whether it is about an invariant of the state alone, and an entry that cannot change its value."""
        claim, name = obligation
        return (
            self.is_invariant(claim)
            and not self.is_beginning(name)
            and self._asked[claim] <= {n.EnvKey.SELF_ADDRESS}
            and self.named[claim].isdisjoint(self.footprints[name].written)
        )

    def involved(self, entrypoint: str, claims: Iterable[int]) -> frozenset[str]:
        """The state variables that the entrypoint, the claims and their premises use."""
        read = (self.named[each] for claim in claims for each in (claim, *self._beside(claim)))
        return self.footprints[entrypoint].touched.union(*read)

    def _beside(self, claim: int) -> Iterator[int]:
        if owner := self.conditions[claim].function:
            yield from (each for body in self.bodies(owner) for each in self.requires(body))

    def neighbours(self, obligation: Obligation) -> frozenset[int]:
        """The invariants that name state which it involves. Most proofs need no others."""
        names = self.involved(obligation.entrypoint, [obligation.claim])
        return frozenset[int]().union(*(self._invariants_of[name] for name in names))

    def influences(self, obligation: Obligation) -> list[Function]:
        """The entries whose calls can make a difference to it, even by way of each other."""
        names, found = self.involved(obligation.entrypoint, [obligation.claim]), list[Function]()
        while True:
            more = [f for f in self.writers if not names.isdisjoint(self.footprints[f.name].written)]
            if len(more) == len(found):
                return found
            found = more
            names = names.union(*(self.involved(f.name, [obligation.claim]) for f in found))

    def callbacks(self, obligation: Obligation) -> list[Function]:
        """The entries by which a payee could change what the claim reads, after the entrypoint's body.

        The EVM runs a payee's code before the call returns. A helper has returned by then, and each such
        entry keeps the invariants itself, though for its own caller and value.
        """
        claim, name = obligation
        footprint, has_code = self.footprints[name], (FunctionKind.ENTRY, FunctionKind.MIGRATE)
        if self.functions[name].role not in has_code or not (footprint.pays or footprint.runs_tokens):
            return []
        is_personal = self.is_invariant(claim) and not self._asked[claim].isdisjoint(_OF_ONE_CALL)
        if not (is_personal or claim in self.ensures(name)):
            return []
        parts = subterms(self.conditions[claim].term)
        read = {part.name for part in parts if isinstance(part, c.StateValue) and not part.old}
        return [f for f in self.writers if not read.isdisjoint(self.footprints[f.name].written)]

    def obligations(self, claim: int) -> list[Obligation]:
        owner = self.conditions[claim].function
        if owner is None:
            return [Obligation(claim, function.name) for function in (*self.beginnings, *self.entries)]
        body = self.bodies(owner)[-1]
        return [Obligation(claim, name) for name, each in self.footprints.items() if body in each.functions]

    def within(self, block: n.Block) -> list[n.Stmt]:
        """The block's statements, and those of every function that it can call."""
        own = list(walk.statements(block))
        called = self.graph.reachable(name for each in own for name in self.graph.reached_by(each))
        return own + [each for name in called for each in walk.statements(self.functions[name].body)]

    def written_by(self, block: n.Block) -> list[n.State]:
        places = (s.place for s in self.within(block) if isinstance(s, n.Store | n.Delete | n.Push | n.Take))
        return list(dict.fromkeys(place.root for place in places if isinstance(place.root, n.State)))


def _lowered(source: Module, counts_funds: bool) -> Module:
    return lower_holdings(with_ledger(source) if counts_funds else lower_payments(source))


def _with_empty(module: Module, name: str, role: FunctionKind) -> Module:
    while name in module.functions_by_name():
        name += "_"
    return replace(module, functions=(Function(name, role, (), (), (), span=module.span), *module.functions))
