"""The kinds of action that a sequence holds: what each may be, and how it is run and varied.

A new kind joins `Action`. The type checker then lists what needs a case for it: the functions here, and its
forms in a corpus and in a scenario. `Menu` draws it.
"""

import functools
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Final, TypeAlias, assert_never

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Interface, Method
from proofforge.compiler.contract.values import Value, fits, leaves
from proofforge.compiler.ir.module import Module
from proofforge.compiler.ir.nodes import Var
from proofforge.compiler.reference.world import Message, Result, World
from proofforge.harnesses.protocol import Call, Clock, CreateAsset, ReadBalance, Transfer
from proofforge.testkit.assets.names import CREATE, TRANSFER
from proofforge.testkit.messages.wording import constructor
from proofforge.testkit.scenario.script import Deployment, Planned, Upgrading

SetUp: TypeAlias = CreateAsset | Deployment
"""These come before all others."""
Action: TypeAlias = SetUp | Call | Transfer | Upgrading
Steps: TypeAlias = tuple[Action, ...]
Interfaces: TypeAlias = Mapping[str, Interface]

# What every chain's clock and every actor's purse can do.
LAST_CLOCK: Final = Clock(2**32 - 1, 2**31 - 1)
MOST_VALUE: Final = 10**18

_UNTIMELY: Final = Result(fault="it is for another version of the contract")


@dataclass(frozen=True)
class Cast:
    """What actions can be addressed to."""

    interfaces: Interfaces
    """By address, with the methods and events of all its versions."""
    assets: tuple[CreateAsset, ...] = ()
    upgrades: tuple[Upgrading, ...] = ()
    migrations: Mapping[str, Method] = field(default_factory=dict)
    """By version."""

    @functools.cached_property
    def tokens(self) -> tuple[str, ...]:
        issuers = (name for name, each in self.interfaces.items() if each.issued)
        return (*(asset.name for asset in self.assets), *issuers)

    def method(self, action: Action) -> Method | None:
        """Its parameters are those of `arguments`."""
        match action:
            case Call():
                named = [
                    each for each in self.interfaces[action.to].entrypoints if each.name == action.method
                ]
                if named[1:]:  # An upgrade has changed its signature.
                    named.sort(key=lambda each: not _takes(each.params, action.args))
                return named[0] if named else None
            case Deployment():
                return constructor(self.interfaces[action.name])
            case Upgrading():
                return self.migrations.get(action.version)
            case Transfer():
                return TRANSFER
            case CreateAsset():
                return CREATE
            case _:
                assert_never(action)

    def inputs(self, action: Action) -> list[tuple[t.Type, Value]]:
        """What may be varied in it, besides its clock."""
        method = self.method(action)
        assert method is not None
        given = [(param.type, arg) for param, arg in zip(method.params, arguments(action), strict=True)]
        match action:
            case Call() if method.payable or action.value:
                return [*given, (t.ADDRESS, action.caller), (t.U64, action.value)]
            case Call() | Upgrading() | Transfer() | Deployment():
                return [*given, (t.ADDRESS, action.caller)]
            case CreateAsset():
                return []
            case _:
                assert_never(action)

    def with_inputs(self, action: Action, values: Sequence[Any]) -> Action | None:
        """The inverse of `inputs`. None if not every chain could be sent that."""
        count = len(arguments(action))
        args, rest = tuple(values[:count]), values[count:]
        match action:
            case Call():
                value = rest[1] if rest[1:] else 0
                action = Call(action.method, args, rest[0], action.to, value, action.clock, action.binds)
            case Deployment() | Upgrading():
                action = replace(action, args=args, caller=rest[0])
            case Transfer():
                action = Transfer(args[0], args[1], args[2], rest[0], action.clock)
            case CreateAsset():
                pass
            case _:
                assert_never(action)
        return action if self.allows(action) else None

    def allows(self, action: Action) -> bool:
        """Whether a scenario could hold it, given that its arguments fit their types."""
        created = [asset.name for asset in self.assets]
        if isinstance(action, CreateAsset):
            return action in self.assets
        if not action.caller or action.caller in self.interfaces or action.caller in created:
            return False
        if isinstance(action, Transfer):
            return (
                action.token in self.tokens
                and action.amount > 0
                and action.to not in ("", action.caller, *created)
            )
        if isinstance(action, Call) and action.value > MOST_VALUE:
            return False
        if not self.tokens or (method := self.method(action)) is None:
            return True
        assets = self.interfaces[action.name].assets if isinstance(action, Deployment) else ()
        return all(
            arg in self.tokens
            if any(asset.bound_by == param.name for asset in assets)
            else not any(of == t.ADDRESS and leaf in created for of, leaf in leaves(param.type, arg))
            for param, arg in zip(method.params, action.args, strict=True)
        )


def arguments(action: Action) -> tuple[Value, ...]:
    match action:
        case Call() | Deployment() | Upgrading():
            return action.args
        case Transfer():
            return action.token, action.to, action.amount
        case CreateAsset():
            return (action.name,)
        case _:
            assert_never(action)


def addressee(action: Action) -> tuple[str, str]:
    """The contract or the token, and what is asked of it."""
    match action:
        case Call():
            return action.to, action.method
        case Deployment() | CreateAsset():
            return action.name, ".create"
        case Upgrading():
            return action.name, f".{action.version}"
        case Transfer():
            return action.token, ".transfer"
        case _:
            assert_never(action)


def is_timely(world: World, modules: Mapping[str, Module], action: Action) -> bool:
    """Whether it is for the version of the contract that runs now."""
    if isinstance(action, Upgrading):
        return world.contracts[action.name].module is modules[action.replaces]
    if not isinstance(action, Call):
        return True
    function = world.contracts[action.to].entrypoint(action.method)
    return function is not None and _takes(function.params, action.args)


def _takes(params: Sequence[t.Member | Var], args: Sequence[Value]) -> bool:
    return len(params) == len(args) and all(map(fits, (param.type for param in params), args))


def perform(world: World, modules: Mapping[str, Module], action: Action) -> Result:
    """`modules` are by address, and later versions by their keys."""
    if len(modules) > len(world.contracts) and not is_timely(world, modules, action):
        return _UNTIMELY
    clock = action.clock
    match action:
        case Call():
            message = Message(action.caller, clock.time, clock.height, action.value)
            return world.call(action.to, action.method, action.args, message)
        case Deployment():
            message = Message(action.caller, clock.time, clock.height)
            return world.deploy(action.name, modules[action.name], action.args, message)
        case Upgrading():
            message = Message(action.caller, clock.time, clock.height)
            return world.upgrade(action.name, modules[action.version], action.args, message)
        case Transfer():
            return world.transfer(action.token, action.caller, action.to, action.amount)
        case CreateAsset():
            world.create_token(action.name, action.balances)
            return Result()
        case _:
            assert_never(action)


def actions_in(steps: Iterable[Planned]) -> Steps:
    """A balance need not be read, since every step's movements are compared."""
    return tuple(step for step in steps if not isinstance(step, ReadBalance))


def set_up_of(steps: Sequence[Action]) -> Steps:
    return tuple(step for step in steps if isinstance(step, SetUp))


def at_clock(action: Action, clock: Clock) -> Action:
    if type(action) is Call:  # `replace` would take longer than the engine does to run it.
        return Call(action.method, action.args, action.caller, action.to, action.value, clock, action.binds)
    return replace(action, clock=clock)


def not_before(action: Action, clock: Clock) -> Action:
    own = action.clock
    if own.time >= clock.time and own.height >= clock.height:
        return action
    return at_clock(action, Clock(max(own.time, clock.time), max(own.height, clock.height)))
