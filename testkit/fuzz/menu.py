"""Draws actions of every kind."""

from collections.abc import Callable
from dataclasses import replace
from typing import Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Interface, Method
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Clock, CreateAsset, Transfer
from proofforge.testkit.fuzz.actions import MOST_VALUE, Action, Cast, Steps
from proofforge.testkit.fuzz.dice import ACTORS, SMALL, Dice, Draw
from proofforge.testkit.scenario.script import Deployment, Upgrading

_PURSES: Final = (10**18, 10**6, 1_000)
"""Together they fit the u64 in which some chains count a token."""


def assets_for(interface: Interface) -> tuple[CreateAsset, ...]:
    """A token for each that a contract binds, where no scenario brings any."""
    balances = tuple(zip(ACTORS, _PURSES, strict=True))
    return tuple(CreateAsset(f"{each.name}_token", balances) for each in interface.assets if each.bound_by)


class Menu:
    def __init__(self, cast: Cast, dice: Dice, stray_value: bool = False) -> None:
        """With `stray_value`, a few calls pay a method that takes nothing."""
        self.cast, self.dice, self._stray_value = cast, dice, stray_value
        self._choices: list[Callable[[Clock], Action]] = []
        for name, interface in cast.interfaces.items():
            for method in interface.entrypoints:
                weight = (1 if method.view else 4) * (3 if name == MAIN else 1)
                self._choices += [self._calls(name, method)] * weight
        calls = len(self._choices)
        for token in cast.tokens:
            self._choices += [self._transfers(token)] * (calls // 12 + 1)
        for upgrade in cast.upgrades:
            self._choices += [self._upgrades(upgrade)] * (calls // 20 + 1)
        self._views = [self._calls(MAIN, each) for each in cast.interfaces[MAIN].entrypoints if each.view]

    def __bool__(self) -> bool:
        return bool(self._choices)

    def deployment(self) -> Deployment:
        interface = self.cast.interfaces[MAIN]
        bound = (each.bound_by for each in interface.assets if each.bound_by)
        tokens = dict(zip(bound, self.cast.tokens, strict=False))
        args = (tokens.get(param.name) or self.dice.drawer(param.type)() for param in interface.init_params)
        return Deployment(MAIN, tuple(args), DEPLOYER, Clock())

    def action(self, after: Clock) -> Action:
        return self.dice.pick(self._choices)(self.dice.later(after))

    def sequence(self, length: int, clock: Clock) -> Steps:
        """`length` actions while time moves on, and then every view of the main contract."""
        actions = []
        for _ in range(length if self else 0):
            actions.append(self.action(clock))
            clock = actions[-1].clock
        return (*actions, *(view(clock) for view in self._views))

    def _calls(self, contract: str, method: Method) -> Callable[[Clock], Call]:
        stray = (0,) * 30 + (1,) * (self._stray_value and not method.view)
        amounts = (*SMALL, 1_000, MOST_VALUE) if method.payable else stray
        paid = {each.param for each in method.paid}
        draws = [self._amounts() if p.name in paid else self.dice.drawer(p.type) for p in method.params]
        pick, actors = self.dice.pick, self.dice.actors
        return lambda clock: Call(
            method.name, tuple([draw() for draw in draws]), pick(actors), contract, pick(amounts), clock
        )

    def _amounts(self) -> Draw:
        """Often a part of what some actor starts with."""
        pick, chance, usual = self.dice.pick, self.dice.random.random, self.dice.drawer(t.U64)
        purses = [amount for asset in self.cast.assets for _, amount in asset.balances]
        return lambda: pick(purses) // pick((1, 2, 3, 10, 100)) if purses and chance() < 0.3 else usual()

    def _transfers(self, token: str) -> Callable[[Clock], Transfer]:
        """One to a contract is a gift, which it must not count."""
        pick, actors, amounts = self.dice.pick, self.dice.actors, self._amounts()

        def draw(clock: Clock) -> Transfer:
            sender, amount = pick(actors), amounts()
            assert isinstance(amount, int)
            to = pick([each for each in (*actors, *self.cast.interfaces) if each != sender])
            return Transfer(token, to, max(amount, 1), sender, clock)

        return draw

    def _upgrades(self, upgrade: Upgrading) -> Callable[[Clock], Upgrading]:
        draws = [self.dice.drawer(param.type) for param in self.cast.migrations[upgrade.version].params]
        callers = (*[upgrade.caller] * 3 * len(self.dice.actors), *self.dice.actors)
        return lambda clock: replace(
            upgrade, args=tuple(draw() for draw in draws), caller=self.dice.pick(callers), clock=clock
        )
