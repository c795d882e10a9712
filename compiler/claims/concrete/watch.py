"""Checks the claims of every contract in a reference world, round each function that runs there."""

from collections.abc import Callable, Hashable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from proofforge.compiler.claims.concrete.evaluation import Moment, TooLarge
from proofforge.compiler.claims.concrete.totals import Earlier, RunningTotals
from proofforge.compiler.claims.concrete.wording import parts, shown
from proofforge.compiler.claims.placement import Placement
from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.contract.values import Value
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir.module import Function
from proofforge.compiler.reference.operators import Failure
from proofforge.compiler.reference.world import Deployed, Invocation, Message, World

Values = tuple[Value, ...]


@dataclass(frozen=True)
class Breach:
    """A claim that a real run broke."""

    contract: str
    """Its address."""
    claim: int
    """The position among that module's claims."""
    condition: c.Condition
    values: Mapping[str, str]
    """Of the parts of the claim, as text."""
    span: Span | None = None
    """Of the last statement that ran: the call for a `requires`, and the failure for a `succeeds`."""
    failure: str | None = None
    """What broke a `succeeds`."""

    @property
    def heading(self) -> str:
        owner = f" of `{self.condition.function}`" if self.condition.function else ""
        return f"the {self.condition.role} `{self.condition.text}`{owner}"


class ClaimWatch:
    """Attaches itself to the world. It changes no outcome, and needs nothing saved with a snapshot."""

    def __init__(self, world: World) -> None:
        self._world, world.watcher = world, self
        self._breaches: dict[tuple[str, int], Breach] = {}
        self._placements: dict[str, tuple[Deployed, Placement]] = {}
        self._totals = RunningTotals(world.storage)
        self._open: list[Earlier] = []

    def take(self) -> list[Breach]:
        """What has been broken since the last time, each claim once, and the first one first."""
        found, self._breaches = list(self._breaches.values()), {}
        return found

    def changing(self, slot: Hashable, old: Any, new: Any) -> None:
        self._current_totals().changing(slot, old, new)
        for earlier in self._open:
            earlier.overwritten.setdefault(slot, old)

    def created(self, name: str, message: Message) -> None:
        placement = self.placement(name)
        for claim in placement.invariants:
            self._check(claim, self._moment(name, claim, message), None)

    def around(
        self, call: Invocation, function: Function, args: Values, body: Callable[[], Values]
    ) -> Values:
        placement = self.placement(call.name)
        if not placement.concerns(function):
            return body()
        old = Earlier(self._world.storage)
        names = {param.name: arg for param, arg in zip(function.params, args, strict=True)}

        def moment(claim: int, results: Values = ()) -> Moment:
            return self._moment(call.name, claim, call.message, old=old, names=names, results=results)

        met = {
            claim: self._check(claim, moment(claim), call.transaction.span)
            if placement.is_demanded(claim)
            else self._holds(claim, moment(claim))
            for claim in placement.requires(function.name)
        }
        promised = [claim for claim in placement.succeeds(function.name) if self._holds(claim, moment(claim))]
        self._open.append(old)
        try:
            results = body()
        except Failure as failure:
            for claim in promised if not is_callers_refusal(call, failure) else ():
                self.judged(
                    claim, replace(moment(claim), state=old), False, call.transaction.span, failure.name
                )
            raise
        finally:
            self._open.pop()
        for claim in promised:
            self.judged(claim, moment(claim), True, call.transaction.span)
        for claim in (*placement.ensures(function.name), *placement.kept_by(function)):
            if all(met[each] for each in placement.premises(claim)):
                self._check(claim, moment(claim, results), call.transaction.span)
        return results

    def placement(self, name: str) -> Placement:
        deployed = self._world.contracts[name]
        if name not in self._placements or self._placements[name][0] is not deployed:
            self._placements[name] = deployed, Placement(deployed.module, deployed.graph)
        return self._placements[name][1]

    def judged(
        self, claim: int, moment: Moment, held: bool, span: Span | None, failure: str | None = None
    ) -> None:
        """Hears of every claim that is put to the test. The moment reads the live storage."""
        if not held and (moment.contract, claim) not in self._breaches:
            condition = self.placement(moment.contract).conditions[claim]
            values = dict(parts(condition.term, moment))
            if condition.role is c.ConditionKind.REQUIRES:  # The step does not show a helper's arguments.
                values |= {name: shown(moment.scope.names[name], arg) for name, arg in moment.names.items()}
            breach = Breach(moment.contract, claim, condition, values, span, failure)
            self._breaches[moment.contract, claim] = breach

    def _current_totals(self) -> RunningTotals:
        if self._totals.storage is not self._world.storage:  # A snapshot has been restored.
            self._totals = RunningTotals(self._world.storage)
        return self._totals

    def _moment(self, name: str, claim: int, message: Message, **more: Any) -> Moment:
        scope, totals = self.placement(name).scopes[claim], self._current_totals()
        return Moment(scope, message, self._world.storage, contract=name, total=totals, **more)

    def _holds(self, claim: int, moment: Moment) -> bool | None:
        """None if its numbers are too large to tell."""
        try:
            return moment.holds(self.placement(moment.contract).conditions[claim].term)
        except TooLarge:
            return None

    def _check(self, claim: int, moment: Moment, span: Span | None) -> bool | None:
        if (held := self._holds(claim, moment)) is not None:
            self.judged(claim, moment, held, span)
        return held


def is_callers_refusal(call: Invocation, failure: Failure) -> bool:
    """A caller that cannot take its own payment has itself to blame, so `succeeds` does not speak of it."""
    refusing = {to for to, *_ in call.queued_payments if to in call.world.contracts}
    return call.is_paying and failure.name == f.PAYMENT_FAILED and refusing == {call.message.caller}
