"""Checks a scenario against its contracts' interfaces and the targets, and makes its script."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Interface, Method
from proofforge.compiler.contract.suggestions import nearest
from proofforge.compiler.contract.values import BadValue, Value, from_json, from_named
from proofforge.compiler.targets import registry
from proofforge.harnesses.protocol import (
    MAIN,
    Call,
    Clock,
    Created,
    Emitted,
    Movement,
    Payment,
    ReadBalance,
    net_movements,
)
from proofforge.testkit.assets.names import BALANCE, CREATE, TRANSFER, TokenNames
from proofforge.testkit.messages.wording import constructor, migration, read_arguments
from proofforge.testkit.ports.standards import MODELS
from proofforge.testkit.scenario import schema
from proofforge.testkit.scenario.byte_values import ByteValues
from proofforge.testkit.scenario.checker import Checker
from proofforge.testkit.scenario.load import (
    BAD_SHAPE,
    BAD_VALUE,
    CONTRADICTION,
    OVER_LIMIT,
    PATH_HINT,
    UNKNOWN_NAME,
    Scenario,
)
from proofforge.testkit.scenario.positions import KeyPath
from proofforge.testkit.scenario.script import Action, Deployment, Expectation, Planned, Script, Upgrading
from proofforge.testkit.scenario.spellings import Spellings
from proofforge.testkit.scenario.state import read_state
from proofforge.testkit.scenario.versions import version_key

_OF_CALLS = ("value", "advance", "repeat", "returns", "allocator", "bind")
_NOT_WITH = {"call": (), "upgrade": _OF_CALLS, "transfer": (*_OF_CALLS, "to", "args")}


def contract_tables(
    table: schema.ScenarioTable,
) -> Iterator[tuple[KeyPath, str, schema.PeerTable | schema.ScenarioTable]]:
    """The place, the address and the table of each contract, peers first."""
    yield from ((("peer", n), peer.name, peer) for n, peer in enumerate(table.peer))
    yield (), MAIN, table


def chosen_targets(scenario: Scenario) -> frozenset[str] | None:
    """The ids of the only targets that it is for, or None if it is for all. Raises `ScenarioError`."""
    checker, chosen = Checker(scenario.origin), set()
    for at, name in enumerate(scenario.table.targets or ()):
        with checker.reading(("targets", at), "in `targets`"):
            chosen.add(registry.find_target(name).id)
    checker.finish()
    return frozenset(chosen) or None


def read_header(scenario: Scenario) -> tuple[dict[str, Path], dict[str, frozenset[str]]]:
    """Each contract's source by its address, peers first, and `rejects` by target id."""
    checker, table = Checker(scenario.origin), scenario.table
    sources: dict[str, Path] = {}
    names = {MAIN}
    for key, name, written in contract_tables(table):
        if key and name in names:
            checker.complain(CONTRADICTION, (*key, "name"), f"another contract is already named `{name}`")
        names.add(name)
        if (source := written.contract) is None:
            if not written.port:
                checker.complain(BAD_SHAPE, key, "the key `contract` is missing")
            continue
        sources[name] = MODELS.get(source) or scenario.file((*key, "contract"), source)
        if not _is_file(sources[name]):
            hint = nearest(source, MODELS) if source.startswith("@") else PATH_HINT
            checker.complain(UNKNOWN_NAME, (*key, "contract"), f"there is no file `{source}`", hint)
    for at, step in enumerate(table.step):
        _check_kind(checker, ("step", at), step)
        if step.upgrade and not _is_file(scenario.file(key := ("step", at, "upgrade"), step.upgrade)):
            checker.complain(UNKNOWN_NAME, key, f"there is no file `{step.upgrade}`", PATH_HINT)
        if step.bind and step.bind.name in names:
            message = f"another contract is already named `{step.bind.name}`"
            checker.complain(CONTRADICTION, ("step", at, "bind", "name"), message)
        names |= {step.bind.name} if step.bind else set()
    if table.deploy.value and not table.port:
        message = "only a port's constructor takes funds, and this contract has no port"
        checker.complain(CONTRADICTION, ("deploy", "value"), message)
    with checker.reading(("targets",), "in `targets`"):
        chosen_targets(scenario)
    for option, value in table.options.items():
        with checker.reading(_option_key(scenario, option), "in `options`"):
            registry.resolve_options(registry.BUILT_IN[0], {option: value})
    rejects = checker.by_target(("rejects",), table.rejects)
    checker.finish()
    return sources, {target: frozenset(ids) for target, ids in rejects.items()}


def _check_kind(checker: Checker, key: KeyPath, step: schema.StepTable) -> None:
    kinds = [kind for kind in ("call", "transfer", "upgrade") if getattr(step, kind)]
    if not kinds:
        checker.complain(
            BAD_SHAPE, key, "the key `call` is missing", "a step has `call`, `transfer` or `upgrade`"
        )
        return
    for other in sorted(step.model_fields_set & {*kinds[1:], *_NOT_WITH[kinds[0]]}):
        checker.complain(CONTRADICTION, (*key, other), f"a step with `{kinds[0]}` cannot have `{other}`")


def _is_file(path: Path) -> bool:
    try:
        return path.is_file()
    except OSError:  # a name that is too long
        return False


def _option_key(scenario: Scenario, option: str) -> KeyPath:
    quoted = ("options", option)
    positions = scenario.origin(quoted).document.positions
    is_quoted = positions.of(quoted) != positions.of(quoted[:1])
    return quoted if is_quoted else ("options", *option.split("."))


def bind(
    scenario: Scenario,
    interfaces: Mapping[str, Interface],
    address_id: Callable[[str], bytes],
    variables: Mapping[str, Mapping[str, t.Type]],
    versions: Mapping[str, Interface] = {},
) -> Script:
    """`interfaces` holds each contract's by its address, and `variables` the state of those with a source.

    `versions` and `variables` hold those that steps upgrade to, by `version_key`. Raises `ScenarioError`.
    """
    script = _Binder(scenario, interfaces, spellings := Spellings(), address_id, variables, versions).script(
        scenario.table
    )
    if spellings.any_spelled_out:
        # Now that all actors are known, an actor's name wins even where its address is written first.
        return _Binder(
            scenario, interfaces, Spellings(spellings.actors), address_id, variables, versions
        ).script(scenario.table)
    return script


class _Binder(Checker):
    def __init__(
        self,
        scenario: Scenario,
        interfaces: Mapping[str, Interface],
        spellings: Spellings,
        address_id: Callable[[str], bytes],
        variables: Mapping[str, Mapping[str, t.Type]],
        versions: Mapping[str, Interface],
    ) -> None:
        super().__init__(scenario.origin)
        self._variables = dict(variables)
        self._interfaces = dict(interfaces)
        self._versions = versions
        self._running: dict[str, str] = {}
        """The key of each deployed contract's version, by its address."""
        self._tokens = TokenNames(self._interfaces, spellings, self._running.__contains__)
        self._spellings = spellings
        self._address_id = address_id
        self._bytes = ByteValues(self._id_of)
        self._holds_ids = False
        self._may_fail = scenario.table.may_fail
        self._unbound: set[str] = set()
        self._clock = Clock()
        self._steps: list[Planned] = []
        self._actions: list[Action] = []

    def script(self, table: schema.ScenarioTable) -> Script:
        for number, asset in enumerate(table.asset):
            self._create(("asset", number), asset)
        for name, caller in (*((peer.name, peer.caller) for peer in table.peer), (MAIN, table.deploy.caller)):
            self._spellings.add_contract(name, self._spellings.name(caller))
        self._unbound = {step.bind.name for step in table.step if step.bind}
        for number, peer in enumerate(table.peer):
            written = schema.DeployTable(caller=peer.caller, args=peer.args)
            self._deploy(("peer", number), f"the deployment of {peer.name}", peer.name, written)
        self._deploy(("deploy",), "the deployment", MAIN, table.deploy)
        if table.deploy.fails is not None and table.deploy.balances:
            self.complain(CONTRADICTION, ("deploy", "balances"), "a run ends with a deployment that fails")
        self._ask_balances(("deploy",), "after the deployment", table.deploy)
        if table.deploy.fails is not None and table.step:
            self.complain(CONTRADICTION, ("step", 0), "no step can follow a deployment that fails")
        for number, step in enumerate(table.step):
            if len(self._steps) + step.repeat > schema.MAX_CALLS:
                message = f"the scenario makes more than the limit of {schema.MAX_CALLS:,} calls"
                self.complain(OVER_LIMIT, ("step", number, "repeat"), message)
                break
            take = self._transfer if step.transfer else self._upgrade if step.upgrade else self._step
            take(("step", number), f"step {number + 1}", step)
            self._ask_balances(("step", number), f"after step {number + 1}", step)
        self.finish()
        return Script(tuple(self._steps), tuple(self._actions), self._holds_ids)

    def _id_of(self, written: str) -> bytes:
        self._holds_ids = True
        return self._address_id(self._spellings.name(written))

    def _deploy(self, key: KeyPath, title: str, name: str, written: schema.DeployTable) -> None:
        method = constructor(self._interfaces[name])
        args = self._begin(key, method, written, self._interfaces[name])
        self._running[name] = name
        if written.state and written.fails is not None:
            self.complain(CONTRADICTION, (*key, "state"), "a deployment that fails leaves no state")
        self._actions.append(
            Action(key, title, name, method, self._expectation(key, name, written), self._next(1))
        )
        with self.reading((*key, "value"), "`value`"):
            from_json(t.U128, written.value)
        caller = self._spellings.name(written.caller)
        self._steps.append(Deployment(name, args, caller, self._clock, written.value))

    def _step(self, key: KeyPath, title: str, written: schema.StepTable) -> None:
        caller, to = self._spellings.name(written.caller), self._spellings.name(written.to)
        method = self._method(key, written)
        if method is None:
            return
        args = self._begin(key, method, written)
        with self.reading((*key, "value"), "`value`"):
            from_json(t.U128, written.value)
        if written.advance and self._clock.time + written.advance * written.repeat > schema.MAX_TIME:
            self.complain(OVER_LIMIT, (*key, "advance"), f"the time passes the limit of {schema.MAX_TIME:,}")
        expectation = replace(
            self._expectation(key, to, written),
            returns=self._returns(key, method, written),
            allocator=written.allocator.model_dump(exclude_none=True) if written.allocator else {},
        )
        self._actions.append(Action(key, title, to, method, expectation, self._next(written.repeat)))
        call = Call(
            method.name, args, caller, to, written.value, self._clock, self._created(key, method, written)
        )
        for _ in range(written.repeat):
            if written.advance:
                self._clock = Clock(self._clock.time + written.advance, self._clock.height)
                call = replace(call, clock=self._clock)
            self._steps.append(call)

    def _create(self, key: KeyPath, written: schema.AssetTable) -> None:
        with self.reading(key, "the asset"):
            step = self._tokens.create(
                written.name, written.balances, written.decimals, written.kind or (), self._clock
            )
            self._add(step, key, f"the asset {step.name}", step.name, CREATE, Expectation())

    def _transfer(self, key: KeyPath, title: str, written: schema.StepTable) -> None:
        assert written.transfer
        self._begin(key, Method(TRANSFER.name, ()), written)
        caller, table = self._spellings.name(written.caller), written.transfer
        with self.reading((*key, "transfer"), "the transfer"):
            step = self._tokens.transfer(table.asset, caller, table.to, table.amount, self._clock)
            self._add(step, key, title, MAIN, TRANSFER, self._expectation(key, MAIN, written))

    def _ask_balances(self, key: KeyPath, title: str, written: schema.ActionTable) -> None:
        for token, holders in written.balances.items():
            with self.reading((*key, "balances", token), "in `balances`"):
                for holder, amount in holders.items():
                    step = ReadBalance(self._tokens.token(token), self._tokens.holder(holder), self._clock)
                    expectation = Expectation(returns=from_json(t.U128, amount, (holder,)))
                    self._add(step, (*key, "balances", token, holder), title, MAIN, BALANCE, expectation)

    def _upgrade(self, key: KeyPath, title: str, written: schema.StepTable) -> None:
        name, version = self._spellings.name(written.to), version_key(key)
        if name not in self._variables or name not in self._running:
            message = f"no contract with a source is named `{written.to}`"
            self.complain(UNKNOWN_NAME, (*key, "to"), message, nearest(written.to, self._running))
            return
        if not self._interfaces[name].upgradeable:
            old = self._interfaces[name].name
            hint = f"declare it as `class {old}(Contract, upgradeable=True)`"
            self.complain(CONTRADICTION, (*key, "upgrade"), f"not every chain can upgrade `{old}`", hint)
        method = migration(self._versions[version])
        args, caller = self._begin(key, method, written), self._spellings.name(written.caller)
        step = Upgrading(name, version, self._running[name], args, caller, self._clock)
        if written.fails is None:
            self._running[name], self._interfaces[name] = version, self._versions[version]
            self._variables[name] = self._variables[version]
        self._add(step, key, title, name, method, self._expectation(key, name, written))

    def _add(
        self, step: Planned, key: KeyPath, title: str, contract: str, method: Method, expectation: Expectation
    ) -> None:
        self._actions.append(Action(key, title, contract, method, expectation, self._next(1)))
        self._steps.append(step)

    def _movements(self, key: KeyPath, written: Mapping[str, Mapping[str, int]]) -> tuple[Movement, ...]:
        changes: list[tuple[str, str, int]] = []
        for token, holders in written.items():
            with self.reading((*key, token), "in `movements`"):
                changes += [
                    (self._tokens.token(token), self._tokens.holder(h), n) for h, n in holders.items()
                ]
        return net_movements(changes)

    def _created(self, key: KeyPath, method: Method, written: schema.StepTable) -> Created | None:
        """Its artifact is the port's to give, on each target."""
        if written.to in self._unbound:
            self.complain(CONTRADICTION, (*key, "to"), f"`{written.to}` is bound only by a later step")
        if written.bind is None:
            return None
        self._unbound.discard(name := written.bind.name)
        if method.result != t.ADDRESS:
            self.complain(CONTRADICTION, (*key, "bind"), f"`{method.name}` returns no address to bind")
        elif written.fails is not None or written.repeat > 1:
            self.complain(CONTRADICTION, (*key, "bind"), "a step that binds must succeed, and run once")
        return Created(name, Artifact("", self._interfaces[name], {}, "", {}))

    def _next(self, count: int) -> range:
        return range(len(self._steps), len(self._steps) + count)

    def _method(self, key: KeyPath, written: schema.StepTable) -> Method | None:
        interface = self._interfaces.get(self._spellings.name(written.to))
        if interface is None:
            hint = nearest(written.to, self._interfaces)
            self.complain(UNKNOWN_NAME, (*key, "to"), f"no peer is named `{written.to}`", hint)
            return None
        method = interface.method(written.call)
        if method is None:
            hint = nearest(written.call, (each.name for each in interface.entrypoints))
            message = f"`{interface.name}` has no entry or view `{written.call}`"
            self.complain(UNKNOWN_NAME, (*key, "call"), message, hint)
        return method

    def _begin(
        self, key: KeyPath, method: Method, written: schema.ActionTable, deploys: Interface | None = None
    ) -> tuple[Value, ...]:
        """Checks the caller, sets the clock and reads the arguments."""
        if (caller := self._spellings.name(written.caller)) in ("", *self._interfaces, *self._tokens.created):
            what = "a contract" if caller else "the unset address"
            message = f"`{written.caller}` is {what}, and only an actor can send a transaction"
            self.complain(CONTRADICTION, (*key, "caller"), message)
        self._clock = Clock(
            self._moved((*key, "time"), self._clock.time, written.time, schema.MAX_TIME),
            self._moved((*key, "height"), self._clock.height, written.height, schema.MAX_HEIGHT),
        )
        with self.reading((*key, "args"), f"the arguments of `{method.name}`"):
            args = self._bytes.within_members(method.params, written.args)
            values = self._spellings.values(method.params, read_arguments(method, args))
            self._tokens.check_arguments(method, values, deploys)
            return values
        return ()

    def _moved(self, key: KeyPath, now: int, wanted: int | None, limit: int) -> int:
        if wanted is None:
            return now
        if wanted > limit:
            self.complain(OVER_LIMIT, key, f"`{key[-1]}` is over the limit of {limit:,}")
            return now
        if wanted < now:
            self.complain(CONTRADICTION, key, f"`{key[-1]}` never goes back, and is already {now:,}")
        return max(now, wanted)

    def _returns(self, key: KeyPath, method: Method, written: schema.StepTable) -> Value | None:
        if written.returns is None:
            return None
        if written.fails is not None:
            self.complain(CONTRADICTION, (*key, "returns"), "a step that fails returns nothing")
        elif method.result is None:
            self.complain(CONTRADICTION, (*key, "returns"), f"`{method.name}` returns nothing")
        else:
            with self.reading((*key, "returns"), f"the result of `{method.name}`"):
                return self._value(method.result, written.returns)
        return None

    def _value(self, type_: t.Type, written: Any) -> Value:
        return self._spellings.value(type_, from_json(type_, self._bytes.within(type_, written)))

    def _expectation(self, key: KeyPath, contract: str, written: schema.ActionTable) -> Expectation:
        for name, listed in (
            ("events", written.events),
            ("payments", written.payments),
            ("movements", written.movements),
        ):
            if listed and written.fails is not None:
                self.complain(CONTRADICTION, (*key, name), f"a step that fails leaves no {name}")
        events = tuple(self._event((*key, "events", n), e) for n, e in enumerate(written.events or ()))
        payments = tuple(
            Payment(self._spellings.name(each.to), each.amount) for each in written.payments or ()
        )
        return Expectation(
            fails=written.fails,
            may_fail=self._may_fail and written.fails is None,
            events=None if written.events is None else events,
            payments=None if written.payments is None else payments,
            movements=None
            if written.movements is None
            else self._movements((*key, "movements"), written.movements),
            budget=self.by_target((*key, "budget"), written.budget),
            state=read_state(
                self, (*key, "state"), written.state, self._variables.get(contract), self._value
            ),
        )

    def _event(self, key: KeyPath, written: Mapping[str, Mapping[str, Any]]) -> tuple[Emitted, ...]:
        if len(written) != 1:
            self.complain(BAD_VALUE, key, "each event is a table of one key: { Name = { field = value } }")
            return ()
        [(name, fields)] = written.items()
        readings, errors = [], []
        for emitter, interface in self._interfaces.items():
            if event := interface.event(name):
                members = tuple(t.Member(field.name, field.type) for field in event.fields)
                try:
                    values = from_named(members, self._bytes.within_members(members, fields))
                    readings.append(Emitted(name, self._spellings.values(members, values), emitter))
                except BadValue as error:
                    errors.append(error)
        if errors and not readings:
            self.complain(BAD_VALUE, (*key, name, *errors[-1].path), f"the event `{name}`: {errors[-1]}")
        elif not readings:
            known = {event.name: None for each in self._interfaces.values() for event in each.events}
            self.complain(UNKNOWN_NAME, (*key, name), f"there is no event `{name}`", nearest(name, known))
        return tuple(readings)
