"""The reference's own world, with each function translated to Python and probed."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, Final, TypeAlias

from proofforge.compiler.claims.placement import Placement
from proofforge.compiler.contract.failures import INSUFFICIENT_FUNDS
from proofforge.compiler.contract.values import Value
from proofforge.compiler.environment.recursion import deep_recursion
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Function, FunctionKind, Module
from proofforge.compiler.reference import tokens
from proofforge.compiler.reference.world import Deployed, Invocation, Result, Transaction, World
from proofforge.harnesses.protocol import Call, Transfer
from proofforge.testkit.fuzz.actions import Action, addressee, is_timely, perform
from proofforge.testkit.fuzz.search.conditions import ClaimProbes, checked
from proofforge.testkit.fuzz.search.probes import Probes, Site, Unit
from proofforge.testkit.fuzz.search.shortcut import Code, Shortcut, is_self_contained
from proofforge.testkit.fuzz.search.translation import translate
from proofforge.testkit.running.results import MOST_STATEMENTS
from proofforge.testkit.scenario.script import Upgrading

State: TypeAlias = tuple[Any, ...]
"""The storage and then the contracts, which are never changed in place. Equal states are the same."""

_MOST_STATEMENTS_DEPLOYING: Final = 500_000


class _TranslatedWorld(World):
    def __init__(self) -> None:
        super().__init__()
        self.code: dict[tuple[str, int], Code] = {}
        """By address and the id of the function."""
        self.latest: Invocation | None = None

    def run(self, invocation: Invocation, function: Function, args: tuple[Value, ...]) -> tuple[Value, ...]:
        self.latest = invocation
        return self.code[invocation.name, id(function)](invocation, *args)


class Engine:
    def __init__(self, modules: Mapping[str, Module], upgrades: Iterable[Upgrading] = ()) -> None:
        """`modules` are by address, and those that `upgrades` bring by their versions' keys."""
        distinct = {id(module): _with_init(module) for module in modules.values()}
        self.modules = {key: distinct[id(module)] for key, module in modules.items()}
        addresses = {key: key for key in modules} | {each.version: each.name for each in upgrades}
        self.variables = {
            (addresses[key], each.name): each.type for key in modules for each in modules[key].state
        }
        self.probes, self.world, self._watcher = Probes(), _TranslatedWorld(), ClaimProbes()
        self.statements = 0
        """In all calls so far."""
        self._has_versions = any(key != address for key, address in addresses.items())
        self._balance_site = self.probes.add(Site(""))
        self._shortcuts: dict[tuple[str, int, str], Shortcut | None] = {}
        with deep_recursion():
            for (address, _), module in {(addresses[k], id(m)): m for k, m in self.modules.items()}.items():
                self._translate(Unit(address, self.probes), module)
        self.world.watcher = self._watcher if self._watcher.checks else None
        self.empty: State = ({}, {})

    def perform(self, state: State, action: Action) -> tuple[State, Result]:
        """Gives back the same state if nothing changed. Afterwards the probes tell of this action alone."""
        world, probes = self.world, self.probes
        world.storage, world.contracts = storage, contracts = state
        probes.clear()
        if type(action) is Call and (shortcut := self._shortcut(contracts[action.to], action)):
            world.max_statements = MOST_STATEMENTS
            result = shortcut.take(action)
            probes.hits.add(((action.to, action.method), result.failure))
            self.statements += shortcut.transaction.statements
        else:
            result = self._through_the_world(action)
        if world.storage == storage and (world.contracts is contracts or world.contracts == contracts):
            return state, result
        return (world.storage, world.contracts), result

    def _through_the_world(self, action: Action) -> Result:
        world = self.world
        world.storage, world.contracts, world.latest = dict(world.storage), dict(world.contracts), None
        world.max_statements = MOST_STATEMENTS if isinstance(action, Call) else _MOST_STATEMENTS_DEPLOYING
        world.ever_written.clear()
        result = perform(world, self.modules, action)
        self.probes.hits.add((addressee(action), result.failure))
        if result.failure == INSUFFICIENT_FUNDS:
            self._show_balance(action)
        if world.latest:
            self.statements += world.latest.transaction.statements
        return result

    def _shortcut(self, deployed: Deployed, call: Call) -> Shortcut | None:
        if call.value or (self._has_versions and not is_timely(self.world, self.modules, call)):
            return None
        if (key := (call.to, id(deployed.module), call.method)) not in self._shortcuts:
            function, self._shortcuts[key] = deployed.entrypoint(call.method), None
            if function and is_self_contained(function, deployed.graph):
                place = call.to, id(function)
                code, checks = self.world.code[place], self._watcher.checks.get(place)
                self._shortcuts[key] = Shortcut(self.world, call.to, code, checks)
        return self._shortcuts[key]

    def _show_balance(self, action: Action) -> None:
        """The world compares an amount with what its payer has, and the search should see that too."""
        world, amounts = self.world, []
        if isinstance(action, Transfer):
            amounts = [(action.amount, world.balance(action.token, action.caller))]
        elif isinstance(action, Call) and (entry := world.contracts[action.to].entrypoint(action.method)):
            paid = tokens.amounts_paid(world.contracts[action.to].module, entry, action.args)
            token_of = Transaction(world).wallets.token_of
            amounts = [(n, world.balance(token_of(action.to, asset), action.caller)) for asset, n in paid]
        self.probes.comparisons.extend((self._balance_site, *each) for each in amounts)

    def _translate(self, unit: Unit, module: Module) -> None:
        placement = Placement(module, graph := CallGraph(module))
        names = {function.name: f"f{at}" for at, function in enumerate(module.functions)}
        # The others are called through the world, which counts their depth and shows them to the watcher.
        direct = {
            each.name: names[each.name]
            for each in module.functions
            if each.name not in graph.recursive and not placement.concerns(each)
        }
        for function in module.functions:
            translate(unit, function, names[function.name], direct)
            self.world.code[unit.contract, id(function)] = unit.globals[names[function.name]]
            if placement.concerns(function):
                self._watcher.checks[unit.contract, id(function)] = checked(unit, placement, function)


def _with_init(module: Module) -> Module:
    empty = Function(".init", FunctionKind.INIT, (), (), ())
    return module if module.init else replace(module, functions=(*module.functions, empty))
