"""Keeps the totals of maps up to date, so that a check costs what a call wrote and not what is stored."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from proofforge.compiler.claims.concrete.evaluation import Moment, Storage, StoredMap, TooLarge, Undefined
from proofforge.compiler.contract.values import Value
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.claim_terms import subterms
from proofforge.compiler.reference.world import ABSENT

_Slot = tuple[Any, ...]


class Earlier(Mapping[Hashable, Any]):
    """A live storage as it was, given what has been overwritten since."""

    def __init__(self, storage: Storage) -> None:
        self._storage = storage
        self.overwritten: dict[Hashable, Any] = {}

    def __getitem__(self, slot: Hashable) -> Any:
        value = self.overwritten[slot] if slot in self.overwritten else self._storage[slot]
        if value is ABSENT:
            raise KeyError(slot)
        return value

    def __iter__(self) -> Iterator[Hashable]:
        return (slot for slot in {**self._storage, **self.overwritten} if slot in self)

    def __len__(self) -> int:
        return sum(1 for _ in self)


@dataclass
class _Sum:
    context: list[object]
    """Everything but the item that the summand read."""
    stale: set[Value]
    shares: dict[Value, int] = field(default_factory=dict)
    total: int = 0


class RunningTotals:
    """Of one storage, whose every change it must be told of."""

    def __init__(self, storage: Storage) -> None:
        self.storage = storage
        self._slots_under: defaultdict[_Slot, Counter[Value]] | None = None
        """For each map, how many slots lie under each of its keys. The first total makes it."""
        self._sums: dict[_Slot, dict[int, _Sum]] = {}
        self._writes: Counter[_Slot] = Counter()
        self._inputs: dict[int, tuple[c.Total, list[c.Term]]] = {}

    def changing(self, slot: Hashable, old: Any, new: Any) -> None:
        if self._slots_under is not None and isinstance(slot, tuple):
            self._writes[slot[:2]] += 1
            self._count(slot, (new is not ABSENT) - (old is not ABSENT))

    def __call__(self, moment: Moment, term: c.Total, entries: StoredMap) -> int:
        present, moved = self._index()[entries.slot], self._moved(entries)
        if (context := self._context(moment, term)) is not None:
            try:
                kept = self._refreshed(moment, term, entries, context)
            except (Undefined, TooLarge):
                del self._sums[entries.slot][id(term)]  # An earlier state may still have a total.
            else:
                then = (moment.share(term, entries[key]) for key in moved if present[key] + moved[key])
                return kept.total - sum(kept.shares.get(key, 0) for key in moved) + sum(then)
        keys = (key for key in {**present, **moved} if present[key] + moved[key])
        return sum(moment.share(term, entries[key]) for key in keys)

    def _index(self) -> defaultdict[_Slot, Counter[Value]]:
        if self._slots_under is None:
            self._slots_under = defaultdict(Counter)
            for slot in self.storage:
                if isinstance(slot, tuple):
                    self._count(slot, 1)
        return self._slots_under

    def _count(self, slot: _Slot, change: int) -> None:
        for depth in range(2, len(slot)):
            under, key = self._index()[slot[:depth]], slot[depth]
            under[key] += change
            if not under[key]:
                del under[key]
            for kept in self._sums.get(slot[:depth], {}).values():
                kept.stale.add(key)

    def _moved(self, entries: StoredMap) -> Counter[Value]:
        """Of an earlier state: the keys written since, each with how many more slots lay under it then."""
        moved, depth = Counter["Value"](), len(entries.slot)
        if isinstance(entries.storage, Earlier):
            for slot, old in entries.storage.overwritten.items():
                if isinstance(slot, tuple) and slot[:depth] == entries.slot:
                    moved[slot[depth]] += (old is not ABSENT) - (slot in self.storage)
        return moved

    def _context(self, moment: Moment, term: c.Total) -> list[object] | None:
        """None if a change in what the summand reads cannot be told cheaply."""
        if id(term) not in self._inputs:
            leaves = n.Var | n.Env | c.StateValue | c.ResultValue
            self._inputs[id(term)] = term, [p for p in subterms(term.summand) if isinstance(p, leaves)]
        context: list[object] = []
        for part in self._inputs[id(term)][1]:
            if isinstance(part, n.Var) and (part.name == term.item.name or part.name not in moment.names):
                continue
            if not isinstance(value := moment.value(part), StoredMap):
                context.append(value)
            elif value.storage is self.storage:
                context.append((value.slot, self._writes[value.slot[:2]]))
            else:
                return None
        return context

    def _refreshed(self, moment: Moment, term: c.Total, entries: StoredMap, context: list[object]) -> _Sum:
        sums, present = self._sums.setdefault(entries.slot, {}), self._index()[entries.slot]
        if (kept := sums.get(id(term))) is None or kept.context != context:
            kept = sums[id(term)] = _Sum(context, set(present))
        now = StoredMap(self.storage, entries.slot, entries.type)
        while kept.stale:
            key = kept.stale.pop()
            kept.total -= kept.shares.pop(key, 0)
            if key in present:
                kept.shares[key] = moment.share(term, now[key])
                kept.total += kept.shares[key]
        return kept
