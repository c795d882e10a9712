"""One call of an entrypoint as formulas: when it succeeds, what it leaves, and when it breaks each claim."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Final

from proofforge.compiler.claims.subject import CLOCKS, Obligation, Subject
from proofforge.compiler.claims.symbolic import logic, values
from proofforge.compiler.claims.symbolic.conditions import Reading
from proofforge.compiler.claims.symbolic.execution import Budget, Execution
from proofforge.compiler.claims.symbolic.logic import Term, Unsupported
from proofforge.compiler.claims.symbolic.paths import Path
from proofforge.compiler.claims.symbolic.symbols import Input, Symbols
from proofforge.compiler.claims.symbolic.totals import Totals
from proofforge.compiler.claims.symbolic.values import Symbolic
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir.module import Function
from proofforge.compiler.ir.nodes import ENV_TYPES, EnvKey
from proofforge.compiler.lowering.ledger import FUNDS

COARSE: Final = Budget(200)
"""It summarises all but short loops. Most claims need no more."""
EXACT: Final = Budget(12_000)

Environment = Mapping[EnvKey, Term]


def any_environment(symbols: Symbols, payable: bool, after: Environment | None = None) -> Environment:
    """No caller is the unset address, and no clock goes back."""
    fixed = {EnvKey.SELF_ADDRESS: values.SELF} | ({} if payable else {EnvKey.ATTACHED_VALUE: 0})
    unknown = {key: symbols.fresh(ENV_TYPES[key], key) for key in EnvKey if key not in fixed}
    found = {key: each.value for key, each in unknown.items()} | fixed
    symbols.assume(found[EnvKey.CALLER] > 0)
    for clock in (EnvKey.BLOCK_TIME, EnvKey.BLOCK_HEIGHT):
        unknown[clock].is_clock = True
        symbols.assume(after is None or after[clock] <= found[clock])
    return found


def empty_state(subject: Subject) -> dict[str, Symbolic]:
    return {variable.name: values.zero(variable.type) for variable in subject.module.state}


@dataclass(frozen=True, eq=False)
class _Entry:
    function: Function
    names: Mapping[str, Symbolic]
    old: Mapping[str, Symbolic]
    earlier_exits: int
    required: dict[int, Term] = field(default_factory=dict)
    promised: dict[int, Term] = field(default_factory=dict)
    """That a run gets here, and that a `succeeds` speaks of it."""


class Transaction:
    """Raises `Unsupported` if the code has no formula. A claim without one is listed in `unsupported`."""

    def __init__(
        self,
        subject: Subject,
        totals: Totals,
        function: Function,
        state: Mapping[str, Symbolic],
        environment: Environment,
        budget: Budget,
        claims: Iterable[int],
        args: tuple[Input, ...] | None = None,
    ) -> None:
        self.subject, self.totals, self.function, self.environment = subject, totals, function, environment
        self.args = args or tuple(totals.symbols.fresh(param.type, param.name) for param in function.params)
        self.unsupported: dict[int, str] = {}
        self.refuser: Term = 0
        self.refused: Term = False
        """That a `succeeds` is broken by the payee `refuser`, which is not the caller."""
        self._claims = frozenset(claims)
        self._ordinary: Term = True
        """What `succeeds` takes for granted: no coin has 2**128 units, and a contract does not pay itself."""
        self._checks: defaultdict[int, list[tuple[Term, Term]]] = defaultdict(list)
        self.execution = Execution(subject, self, budget)
        self.end = Path(totals.symbols, environment, [], self._can_be_paid(state), {}, dict(state))
        """Its guard says that the call succeeds. A call that fails changes nothing, so it needs no state."""
        try:
            self.results = self.execution.call(self.end, function, tuple(arg.value for arg in self.args))
        except RecursionError:
            raise Unsupported("it writes too often into one array or map") from None

    def _can_be_paid(self, state: Mapping[str, Symbolic]) -> Term:
        """Of the contract's own token, a caller has at most what the contract does not hold itself."""
        own = self.subject.module.issued
        if not own or any(each.name not in state for each in own.counters):
            return True
        args = {param.name: arg.value for param, arg in zip(self.function.params, self.args, strict=True)}
        amounts = (args[each.param] for each in self.function.paid if each.asset == own.name)
        return logic.both(*(state[own.held.name] + each <= state[own.supply.name] for each in amounts))

    def applies(self, claim: int) -> Term:
        """That the call gets to where the claim is checked, with the claim's assumptions true."""
        return logic.either(*(reached for reached, _ in self._checks[claim]))

    def keeps(self, claim: int) -> Term:
        return logic.both(*(logic.implies(reached, holds) for reached, holds in self._checks[claim]))

    def keeps_in(self, claim: int, state: Mapping[str, Symbolic]) -> Term:
        """That the entrypoint's claim holds of this state, in place of the one that its body left."""
        holds = self._holds(claim, self._outermost, state, self.results)
        if holds is None:
            raise Unsupported(self.unsupported[claim])
        return logic.implies(self._assumed(claim, self._outermost), holds)

    def entered(self, function: Function, args: tuple[Symbolic, ...], path: Path) -> _Entry:
        names = {param.name: arg for param, arg in zip(function.params, args, strict=True)}
        old = dict(path.state)
        if function is self.function:
            if function.payable and FUNDS in old:  # The body begins by adding it.
                old[FUNDS] = old[FUNDS] + self.environment[EnvKey.ATTACHED_VALUE]
                self._ordinary = old[FUNDS] <= t.U128.max
            if self.subject.footprints[function.name].pays:
                self._ordinary = logic.both(self._ordinary, self.environment[EnvKey.CALLER] != values.SELF)
        entry = _Entry(function, names, old, len(path.exits))
        if function is self.function:
            self._outermost = entry
        for claim in self.subject.succeeds(function.name):
            if function is self.function and self.subject.footprints[function.name].moves_assets:
                self.unsupported[claim] = "a token may refuse to move"
            elif claim in self._claims and (holds := self._holds(claim, entry, old)) is not None:
                entry.promised[claim] = logic.both(path.guard, self._ordinary, holds)
        needed = not self._claims.isdisjoint(self.subject.ensures(function.name))
        for claim in self.subject.requires(function.name):
            if (needed or claim in self._claims) and (
                holds := self._holds(claim, entry, entry.old)
            ) is not None:
                entry.required[claim] = holds
                if self.subject.is_demanded(claim):
                    self._checks[claim].append((path.guard, holds))
        return entry

    def returned(self, entry: object, results: tuple[Symbolic, ...], path: Path) -> None:
        assert isinstance(entry, _Entry)
        for claim in (*self.subject.ensures(entry.function.name), *self.subject.kept_by(entry.function)):
            if (
                claim in self._claims
                and (holds := self._holds(claim, entry, path.state, results)) is not None
            ):
                self._checks[claim].append((logic.both(path.guard, self._assumed(claim, entry)), holds))

    def ended(self, entry: object, path: Path) -> None:
        assert isinstance(entry, _Entry)
        if not entry.promised:
            return
        # Not the guard: a summarised loop drops the runs that are in the middle of it, which do not fail.
        exits = path.exits[entry.earlier_exits :]
        passes = logic.both(*(logic.implies(each.reached, each.condition) for each in exits))
        if entry is self._outermost and self.execution.payments:
            self.refuser = self.totals.symbols.fresh(t.ADDRESS, "refuser").value
            self.refused = logic.both(
                passes,
                logic.either(*entry.promised.values()),
                self.refuser != self.environment[EnvKey.CALLER],
                logic.either(
                    *(logic.both(sent, to == self.refuser) for sent, to, _ in self.execution.payments)
                ),
            )
            passes = logic.both(passes, logic.negated(self.refused))
        for claim, promised in entry.promised.items():
            self._checks[claim].append((promised, passes))

    def skipped(self, functions: tuple[str, ...]) -> None:
        subject = self.subject
        for name in functions:
            for claim in (*subject.requires(name), *subject.ensures(name), *subject.succeeds(name)):
                self.unsupported[claim] = "it lies in a recursion that is too long to unfold"

    def _assumed(self, claim: int, entry: _Entry) -> Term:
        return logic.both(*(entry.required.get(each, True) for each in self.subject.premises(claim)))

    def _holds(
        self, claim: int, entry: _Entry, state: Mapping[str, Symbolic], results: tuple[Symbolic, ...] = ()
    ) -> Term | None:
        scope, state = self.subject.scopes[claim], dict(state)
        reading = Reading(self.totals, scope, self.environment, state, entry.old, entry.names, results)
        try:
            return reading.holds(self.subject.conditions[claim].term)
        except (Unsupported, RecursionError) as error:
            self.unsupported[claim] = str(error)
            return None


class InductionStep:
    """A call from any state, the deployment from the empty one, or the upgrade from any of the old version's.

    With `claims` it speaks of those alone, and has only the state that they and the call involve, so that
    its size does not follow the contract's. It can then prove, but it describes no whole state.
    `inherited` are the old version's invariants that an upgrade may count on.
    """

    def __init__(
        self,
        subject: Subject,
        function: Function,
        budget: Budget,
        claims: Collection[int] | None = None,
        inherited: Collection[int] = (),
    ) -> None:
        assert not budget.cuts_short
        self.symbols = symbols = Symbols()
        self.totals = Totals(symbols)
        old, variables = subject.old if function is subject.migration else None, subject.module.state
        if claims is None:
            claims = subject.conditions
        elif not old:
            involved = subject.involved(function.name, claims)
            variables = tuple(each for each in variables if each.name in involved)
        if old:  # In the old types, since an enum may have gained members.
            kept = {each.name: each for each in variables if each.name == FUNDS}
            unknown = list((kept | {each.name: each for each in old.module.state}).values())
        else:
            unknown = [v for v in variables if function is not subject.init and v.name in subject.written]
        self.state = {v.name: symbols.fresh(v.type, v.name) for v in unknown}
        """What no code has written is zero."""
        state = {v.name: values.zero(v.type) for v in variables if v.name not in self.state}
        state |= {name: each.value for name, each in self.state.items()}
        _assume_issuance(subject, symbols, state)
        self.earlier = any_environment(symbols, payable=True)
        """Of the last call that succeeded, after which the invariants held."""
        if old:
            for holds in _invariants(old, sorted(inherited), self.totals, self.earlier, state).values():
                symbols.assume(holds)
        assumed = filter(subject.is_invariant, () if subject.is_beginning(function.name) else sorted(claims))
        self.invariants = _invariants(subject, assumed, self.totals, self.earlier, state)
        now = any_environment(symbols, function.payable, self.earlier)
        self.call = Transaction(subject, self.totals, function, state, now, budget, claims)
        self.totals.bound()
        self.facts = tuple(symbols.facts)

    def given(self, invariants: Iterable[int]) -> list[Term]:
        return [*self.facts, *(self.invariants[each] for each in invariants if each in self.invariants)]

    def keeps(self, claim: int) -> Term:
        return self.call.keeps(claim)


class PayingStep(InductionStep):
    """A call whose payees call back, any number of times, before it returns.

    By induction again: the claim holds when the body ends, and each callback keeps it from any state that
    has it and the invariants. Callbacks follow one another whole, since each pays only after its own body.
    """

    def __init__(
        self, subject: Subject, obligation: Obligation, budget: Budget, inherited: Collection[int] = ()
    ) -> None:
        super().__init__(subject, subject.functions[obligation.entrypoint], budget, None, inherited)
        self.survives: dict[str, Term] = {}
        """That the claim outlasts a callback, by the entry that is called."""
        call, symbols, claim = self.call, self.symbols, obligation.claim
        if call.end.guard is False:
            return
        # A summarised loop or call hides its payments.
        payments = (*(when for when, _, _ in call.execution.payments), *call.execution.tokens_run)
        paid = call.execution.summarised or logic.either(*payments)
        written = dict.fromkeys(each for entry in subject.writers for each in subject.written_by(entry.body))
        state = call.end.state | {each.name: symbols.fresh(each.type, each.name).value for each in written}
        block = {key: call.environment[key] for key in CLOCKS}
        anyone = {**any_environment(symbols, True), **block}
        meanwhile = _invariants(subject, subject.invariants, self.totals, anyone, state)
        self.invariants = {
            at: logic.both(each, meanwhile.get(at, True)) for at, each in self.invariants.items()
        }
        reached = logic.both(call.end.guard, paid, call.keeps_in(claim, state))
        for entry in subject.callbacks(obligation):
            environment = {**any_environment(symbols, entry.payable), **block}
            end = Transaction(subject, self.totals, entry, state, environment, budget, ()).end
            kept = end.guard is False or call.keeps_in(claim, end.state)
            self.survives[entry.name] = logic.implies(logic.both(reached, end.guard), kept)
        self.totals.bound()
        self.facts = tuple(symbols.facts)

    def keeps(self, claim: int) -> Term:
        return logic.both(super().keeps(claim), *self.survives.values())


def _assume_issuance(subject: Subject, symbols: Symbols, state: Mapping[str, Symbolic]) -> None:
    """What the language itself keeps true of the contract's own token."""
    if (own := subject.module.issued) and own.issued and own.supply.name in state:
        symbols.assume(state[own.supply.name] <= own.issued.max_supply)
        if own.held.name in state:
            symbols.assume(state[own.held.name] <= state[own.supply.name])


def _invariants(
    subject: Subject,
    claims: Iterable[int],
    totals: Totals,
    environment: Environment,
    state: Mapping[str, Symbolic],
) -> dict[int, Term]:
    found = {}
    for claim in claims:
        reading = Reading(totals, subject.scopes[claim], environment, state)
        with suppress(Unsupported):  # To assume less is always sound.
            found[claim] = reading.holds(subject.conditions[claim].term)
    return found
