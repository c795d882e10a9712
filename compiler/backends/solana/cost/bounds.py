"""The most compute units that each instruction can take."""

from contextlib import suppress
from typing import Final

from proofforge.compiler.backends.protocol import DEPLOYMENT, BuildContext, CostBound, CostTerm
from proofforge.compiler.backends.solana.codegen.dispatcher import Handler, dispatch_cost
from proofforge.compiler.backends.solana.codegen.program import generate_program
from proofforge.compiler.backends.solana.cost import prices
from proofforge.compiler.backends.solana.cost.entries import Present, Unfollowable
from proofforge.compiler.backends.solana.cost.exploration import Exploration
from proofforge.compiler.backends.solana.cost.prices import Price
from proofforge.compiler.backends.solana.cost.tariff import Flows, Tariff, entry_try
from proofforge.compiler.backends.solana.planning import layout
from proofforge.compiler.backends.solana.planning.plan import make_plan
from proofforge.compiler.ir.module import Module

ASSUMED_RETRIES: Final = 19
"""Half of all tries succeed, so one derivation in a million needs more."""
PEERS_ACCOUNTS: Final = "accounts that its peers need"

_SECOND_REQUEST: Final = prices.INVOKE + prices.BUILT_IN_CALL + 20
_NOTHING: Final[Present] = frozenset()
_MOST_CASES: Final = 4


def bounds(module: Module, context: BuildContext) -> dict[str, CostBound]:
    analysis = _Analysis(module, context)
    initializer, *methods = analysis.handlers
    cases = analysis.cases()
    return {
        DEPLOYMENT: analysis.bound(initializer, [_NOTHING]),
        **{
            handler.instruction.name: analysis.bound(handler, cases)
            for handler in methods
            if not handler.instruction.is_for_authority
        },
    }


class _Analysis:
    def __init__(self, module: Module, context: BuildContext) -> None:
        self._plan = make_plan(context)
        generated = generate_program(module, self._plan, context)
        self.handlers, self._dispatcher = generated.handlers, generated.program.routines[0]
        self._flows = Flows(generated.program)
        region = context.allocator.region
        pages = -(-(region.size or 0) // prices.HEAP_PAGE_BYTES) if region else 1
        self._heap = prices.HEAP_PAGE * max(pages - 1, 0)
        self._explored: dict[tuple[str, Present, int], Exploration | None] = {}

    def cases(self) -> list[Present]:
        """Between calls, all the entries of one of these exist.

        They follow by induction from what the constructor leaves. Only an entry that deletes can lead to a
        case that no earlier one covers. Nothing is known of what an earlier version has left.
        """
        if self._plan.old_state_bytes is not None:
            return [_NOTHING]
        cases: list[Present] = []
        pending = self._after(self.handlers[0], _NOTHING)
        deleters = [handler for handler in self.handlers[1:] if handler.instruction.closes_entries]
        while pending:
            case = pending.pop()
            if not case or len(cases) == _MOST_CASES:
                return [_NOTHING]
            if not any(earlier <= case for earlier in cases):
                cases.append(case)
                pending += (after for handler in deleters for after in self._after(handler, case))
        return cases or [_NOTHING]

    def bound(self, handler: Handler, cases: list[Present]) -> CostBound:
        worst = handler.instruction.worst_case
        price = self._price(handler, cases)
        fixed = price.units + dispatch_cost(self._dispatcher, handler)
        fixed += self._heap and self._heap + prices.BUILT_IN_CALL
        seeds = [kind.header_bytes for kind in self._plan.maps.values()]
        seeds += [layout.HOLDING_SEED_BYTES] if handler.instruction.assets else []
        dearest_try = max(map(entry_try, seeds), default=0)
        terms = [
            CostTerm(
                "PDA tries for entries after the first",
                dearest_try,
                price.entry_derivations * ASSUMED_RETRIES,
            ),
            CostTerm("PDA tries after the first", prices.PDA_TRY, price.derivations * ASSUMED_RETRIES),
            CostTerm("new accounts whose address was funded in advance", _SECOND_REQUEST, price.creations),
        ]
        if worst.peers and (room := layout.MAX_ACCOUNTS - worst.passed_accounts) > 0:
            # The cost is convex in the number of accounts, but for rounding, so it lies below this chord.
            most = self._price(handler, cases, room).units - price.units
            terms.append(CostTerm(PEERS_ACCOUNTS, -(-most // room) + worst.inner_calls, room))
        if fixed + sum(term.unit * term.count for term in terms) > prices.DEFAULT_UNITS:
            fixed += prices.BUILT_IN_CALL
        elif worst.calls_other_programs:
            terms.append(
                CostTerm("a request for the units that other programs spend", prices.BUILT_IN_CALL, 1)
            )
        assumptions = _assumptions(handler, price, cases != [_NOTHING])
        given = tuple(term for term in terms if term.count)
        return CostBound(fixed, assumptions, given, calls_out=worst.calls_other_programs)

    def _price(self, handler: Handler, cases: list[Present], for_peers: int = 0) -> Price:
        most = Price()
        for case in cases if handler.instruction.worst_case.entries else [_NOTHING]:
            if (explored := self._explore(handler, case, for_peers)) is None:
                tariff = self._tariff(handler, for_peers)
                listing = tariff.listing() if handler.instruction.worst_case.searches_accounts else 0
                return tariff.of(handler.symbol).plus(Price(listing))
            most = most.or_else(explored.price)
        return most

    def _after(self, handler: Handler, case: Present) -> list[Present]:
        explored = self._explore(handler, case, 0)
        return [*explored.present_after] if explored else [_NOTHING]

    def _explore(self, handler: Handler, case: Present, for_peers: int) -> Exploration | None:
        if (key := (handler.symbol, case, for_peers)) not in self._explored:
            self._explored[key] = None
            with suppress(Unfollowable):
                tariff = self._tariff(handler, for_peers)
                self._explored[key] = Exploration(self._flows, self._plan, handler, tariff, case)
        return self._explored[key]

    def _tariff(self, handler: Handler, for_peers: int) -> Tariff:
        return Tariff(self._flows, handler.instruction, self._plan.state_bytes, self._heap, for_peers)


def _assumptions(handler: Handler, price: Price, knows_entries: bool) -> tuple[str, ...]:
    worst = handler.instruction.worst_case
    found = ["mainnet's prices, and a direct call that passes only the accounts that it needs"]
    if worst.entries:
        found.append("the caller's account holds no data")
    if worst.entries and knows_entries:
        found.append("only this code has written the entries, and the accounts are in the IDL's order")
    if derivations := price.derivations + price.entry_derivations:
        found.append(f"each of at most {derivations} PDAs is found within {ASSUMED_RETRIES + 1} tries")
    if worst.calls_other_programs:
        found.append(f"an account that is passed on holds at most {layout.MAX_ACCOUNT_BYTES:,} bytes")
    return tuple(found)
