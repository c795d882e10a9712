"""The ports that one target runs in place of our builds, and how a run goes with them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Interface
from proofforge.compiler.contract.values import leaves
from proofforge.harnesses.protocol import (
    Call,
    CreateAsset,
    Deploy,
    Emitted,
    Inapplicable,
    Outcome,
    Payment,
    Step,
)
from proofforge.harnesses.storage.contents import Stored
from proofforge.testkit.messages.wording import to_python
from proofforge.testkit.ports import waivers
from proofforge.testkit.ports.port import Port
from proofforge.testkit.ports.waivers import Held, Occasion, Runner, Side, Steps, Waiver
from proofforge.testkit.running.execution import AddressIds, Execution
from proofforge.testkit.running.state import without_ports
from proofforge.testkit.scenario.script import Deployment, Planned, Script, token_deployment, with_artifact


@dataclass(frozen=True)
class Lineup:
    """With no ports it changes nothing."""

    ports: Mapping[str, Port] = field(default_factory=dict)
    """By address."""
    label: str | None = None
    interfaces: Mapping[str, Interface] = field(default_factory=dict)
    """The scenario's, by address."""
    inherited: Sequence[Waiver] = ()
    """The waivers of the ports that these are held against."""
    tokens: Mapping[str, Port] = field(default_factory=dict)
    """The prebuilt contracts that stand for assets, by name."""

    @property
    def waivers(self) -> list[Waiver]:
        return [*(waiver for port in self.ports.values() for waiver in port.waivers), *self.inherited]

    def run(
        self,
        execution: Execution,
        steps: Steps,
        built: Mapping[str, Artifact],
        expected: Sequence[Outcome] = (),
    ) -> list[Outcome]:
        """The trace in the scenario's names. `built` holds the other contracts. Raises `Inapplicable`."""
        if not self.ports:
            return execution.run([self.translate(step, built) for step in steps], expected)
        return self._run(execution, steps, built, expected, self._actors(steps))

    def hold(
        self,
        execution: Execution,
        steps: Steps,
        built: Mapping[str, Artifact],
        standard: Sequence[Outcome] | None,
        again: Runner,
    ) -> Held:
        """Like `run`, with the known differences taken out. `again` runs other steps on the standard."""
        trace = self.run(execution, steps, built, standard or ())
        if not standard or not self.waivers:
            unused = [waiver.unused for waiver in self.waivers]
            return Held(trace, standard and self.compared(standard), unused, {}, self.expecting)

        def on_port(kept: list[int]) -> list[Outcome]:
            expected = [theirs.trace[at] for at in kept if at < len(theirs.trace)]
            return self._run(execution, [steps[at] for at in kept], built, expected, self._actors(steps))

        def on_standard(kept: list[int]) -> Sequence[Outcome]:
            return self.compared(again([steps[at] for at in kept]))

        ours, theirs = Side(steps, trace, on_port), Side(steps, self.compared(standard), on_standard)
        held = waivers.hold(steps, ours, theirs, self.waivers, self._is_for)
        if any(use.differed for use in held.waivers):
            unread = dict.fromkeys(self.interfaces, Stored(unread="a waived difference may have changed it"))
            held = replace(held, trace=[replace(each, state=unread) for each in held.trace])
        return replace(held, without_ignored=self.expecting)

    def address_ids(self, execution: Execution, steps: Steps, built: Mapping[str, Artifact]) -> AddressIds:
        """Those that the next `run` of such steps will have."""
        sent = (self.translate(step, built) for step in steps if isinstance(step, Deployment | CreateAsset))
        return execution.address_ids([step for step in sent if isinstance(step, Deploy | CreateAsset)])

    def translate(self, step: Planned, built: Mapping[str, Artifact]) -> Step:
        if isinstance(step, CreateAsset) and (token := self.tokens.get(step.name)):
            made = token_deployment(step)
            deploy = replace(made, args=token.arguments(made)).of(token.artifact)
            return replace(step, token=deploy, kinds=step.kinds | {token.table.standard or ""})
        if not isinstance(step, Deployment | Call):
            return with_artifact(step, built)
        port = self.ports.get(_addressee(step))
        if isinstance(step, Deployment):
            if port is None:
                return step.of(built[step.name])
            if step.value and not port.takes_funds:
                raise Inapplicable(f"the port {port.record.path} cannot be sent funds as it is deployed")
            return Deploy(port.artifact, port.arguments(step), step.caller, step.name, step.clock, step.value)
        if step.binds:
            if (created := self.ports.get(step.binds.name)) is None:
                raise Inapplicable("this target cannot `bind` a contract that a step creates")
            step = replace(step, binds=replace(step.binds, artifact=created.artifact))
        if port is None:
            return step
        link = port.link(step)
        return replace(
            step, method=link.theirs.name, args=port.arguments(step), value=step.value + link.value
        )

    def compared(self, trace: Sequence[Outcome]) -> Sequence[Outcome]:
        """The trace that the run must equal, less the events that its ports ignore."""
        if not self.ports:
            return trace
        return [replace(each, events=tuple(filter(self._is_compared, each.events))) for each in trace]

    def expecting(self, script: Script) -> Script:
        """The script, less the events that the ports ignore."""
        actions = []
        for action in script.actions:
            if listed := action.expectation.events:
                kept = tuple(readings for readings in listed if any(map(self._is_compared, readings)))
                action = replace(action, expectation=replace(action.expectation, events=kept))
            actions.append(action)
        return replace(script, actions=tuple(actions))

    def narrow(self, interfaces: Mapping[str, Interface]) -> dict[str, Interface]:
        """Only the methods that the ports have, with only the arguments that they can be sent."""
        narrow = dict(interfaces)
        for name, port in self.ports.items():
            had = (method for method in narrow[name].entrypoints if method.name in port.methods)
            methods = tuple(port.methods[method.name].narrow(method) for method in had)
            narrow[name] = replace(narrow[name], entrypoints=methods)
        return narrow

    def _is_compared(self, event: Emitted) -> bool:
        port = self.ports.get(event.emitter)
        return port is None or event.name not in port.table.ignore_events

    def _is_for(self, waiver: Waiver, occasion: Occasion) -> bool:
        step = occasion.step
        if not isinstance(step, Deployment | Call):
            return False
        method = step.method if isinstance(step, Call) else waivers.DEPLOYMENT
        port = self.ports.get(_addressee(step))
        if port is None or (waiver.unused.contract, waiver.unused.method) != (_addressee(step), method):
            return False
        if waiver.condition is None:
            return True
        result = port.link(step).ours.result
        sides = (
            _in_conditions(outcome, result) for outcome in waiver.sides(occasion.actual, occasion.wanted)
        )
        last: dict[str, dict[str, object]] = {
            each.name: {} for each in self.interfaces[_addressee(step)].entrypoints
        }
        for call in (call for call in occasion.latest if call.to == _addressee(step)):
            last[call.method][call.caller] = port.scope(call)
        context = dict(zip(waivers.CONTEXT, (*sides, last), strict=True))
        return waiver.condition.holds({**context, **port.scope(step)})

    def _actors(self, steps: Steps) -> list[str]:
        """Those who send a step, and the addresses in arguments. Only set-up steps need them."""
        if not any(port.setup for port in self.ports.values()):
            return []
        names: list[str] = []
        for step in dict.fromkeys(steps):
            if isinstance(step, Deployment | Call):
                names += [step.caller, *self._addresses_in(step)]
        return [name for name in dict.fromkeys(names) if name]

    def _addresses_in(self, step: Deployment | Call) -> list[str]:
        interface = self.interfaces[_addressee(step)]
        method = interface.method(step.method) if isinstance(step, Call) else interface.init
        typed = list(zip(method.params if method else (), step.args, strict=False))
        if port := self.ports.get(_addressee(step)):
            typed += zip(port.link(step).theirs.params, port.arguments(step), strict=True)
        return [str(leaf) for p, arg in typed for of, leaf in leaves(p.type, arg) if of == t.ADDRESS]

    def _run(
        self,
        execution: Execution,
        steps: Steps,
        built: Mapping[str, Artifact],
        expected: Sequence[Outcome],
        actors: Sequence[str],
    ) -> list[Outcome]:
        sent: list[tuple[Step, str | None]] = []  # with a title if it is a set-up step
        predictions: list[Outcome] = []
        for position, step in enumerate(steps):
            sent.append((self.translate(step, built), None))
            if isinstance(step, Deployment) and step.name in self.ports:
                sent += self.ports[step.name].setup_calls(step, actors, list(self.interfaces))
            if position < len(expected):
                predictions += [
                    without_ports(expected[position], self.ports),
                    *[Outcome()] * (len(sent) - len(predictions) - 1),
                ]
        trace: list[Outcome] = []
        outcomes = execution.run([step for step, _ in sent], predictions)
        for (_, title), outcome in zip(sent, outcomes, strict=False):
            if title is None:
                wanted = expected[len(trace)] if len(trace) < len(expected) else None
                trace.append(self._read(steps[len(trace)], outcome, wanted))
            elif how := _how_setup_failed(outcome):
                return [*trace[:-1], Outcome(fault=f"{title} {how}")]
        return trace

    def _read(self, step: Planned, outcome: Outcome, wanted: Outcome | None) -> Outcome:
        if not isinstance(step, Deployment | Call):
            return outcome
        events = (
            self.ports[event.emitter].event(event) if event.emitter in self.ports else event
            for event in outcome.events
        )
        outcome = replace(outcome, events=tuple(filter(None, events)))
        called = self.ports.get(_addressee(step))
        if outcome.failure is not None:
            # A peer's failure fails the whole call, and the VM does not say whose it was.
            ports = filter(None, (called, *self.ports.values()))
            names = [name for port in ports for name in port.failure_names(outcome.failure)]
            shared = wanted.failure if wanted and wanted.failure in names else None
            return replace(outcome, failure=shared or [*names, outcome.failure][0])
        if called is None or outcome.fault is not None:
            return outcome
        link = called.link(step)
        if called.table.refunds:
            outcome = replace(outcome, payments=_less_refunds(outcome, wanted, step, step.value + link.value))
        return replace(outcome, returns=link.result(outcome.returns)) if isinstance(step, Call) else outcome


def _addressee(step: Deployment | Call) -> str:
    return step.to if isinstance(step, Call) else step.name


def _in_conditions(outcome: Outcome, result: t.Type | None) -> dict[str, object]:
    returns = None if result is None or outcome.returns is None else to_python(result, outcome.returns)
    return {"fails": outcome.failure, "returns": returns}


def _how_setup_failed(outcome: Outcome) -> str | None:
    if outcome.fault is not None:
        return f"ends in a fault: {outcome.fault}"
    if outcome.failure is not None:
        return f"fails with {outcome.failure!r}"
    return "returns false" if outcome.returns is False else None


def _less_refunds(
    outcome: Outcome, wanted: Outcome | None, step: Deployment | Call, attached: int
) -> tuple[Payment, ...]:
    """Refunds come to no more than was attached. Anything beyond that is the contract's own money."""
    due, kept = list(wanted.payments if wanted else ()), []
    for payment in outcome.payments:
        if payment in due:
            due.remove(payment)
        elif payment.to == step.caller and payment.amount <= attached:
            attached -= payment.amount
            continue
        kept.append(payment)
    return tuple(kept)
