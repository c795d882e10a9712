"""The reference chain: deployed modules, their state, payments, calls between them, and rollback."""

from __future__ import annotations

import hashlib
import pkgutil
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, field, replace
from typing import Any, Final, Protocol

from proofforge.compiler import capabilities as c
from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.contract.limits import MAX_RECURSION_DEPTH, MAX_RUNNING_CONTRACTS
from proofforge.compiler.contract.values import Value
from proofforge.compiler.environment.recursion import deep_recursion
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Function, FunctionKind, Module
from proofforge.compiler.ir.token_calls import is_token_call
from proofforge.compiler.reference import operators, peers, tokens
from proofforge.compiler.reference.interpreter import BrokenPromise, Frame, Values
from proofforge.compiler.reference.operators import Failure, require

MAX_STATEMENTS: Final = 10_000_000
"""No chain runs this many in a transaction, so a call that does is a fault, as running out of gas is."""

MODELS: Final = {
    c.PROMISE: "proofforge.compiler.reference.models.promises:perform",
    c.ACCOUNTS: "proofforge.compiler.reference.models.accounts:perform",
    c.PDA: "proofforge.compiler.reference.models.accounts:perform",
    c.CPI: "proofforge.compiler.reference.models.accounts:perform",
}
"""`perform(invocation, call, args) -> results` gives a `CapabilityCall` its meaning."""

ABSENT: Final = object()
FUNDS: Final = ".funds"
"""What a contract was paid, less what it has sent. It is stored as a variable of this name would be."""
_FUNDS: Final = (FUNDS,)


@dataclass(frozen=True)
class Message:
    caller: str
    time: int
    height: int
    value: int = 0


@dataclass(frozen=True)
class Result:
    returns: Value | None = None
    events: tuple[tuple[str, tuple[Value, ...], str], ...] = ()
    """Each with its name, its values and its emitter."""
    payments: tuple[tuple[str, int], ...] = ()
    failure: str | None = None
    fault: str | None = None
    span: Span | None = None
    """The last statement that ran."""
    movements: tuple[tuple[str, str, int], ...] = ()
    """Each token and holder whose balance changed, with the change, sorted."""


@dataclass(frozen=True)
class Deployed:
    module: Module
    graph: CallGraph
    deployer: str = ""

    def entrypoint(self, name: str) -> Function | None:
        return next((function for function in self.module.entrypoints if function.public_name == name), None)


class Watcher(Protocol):
    """Follows a world's functions and writes, as the checking of claims does. It changes nothing."""

    def around(
        self, call: Invocation, function: Function, args: Values, body: Callable[[], Values]
    ) -> Values: ...
    def changing(self, slot: Hashable, old: Any, new: Any) -> None: ...
    def created(self, name: str, message: Message) -> None:
        """A contract has been deployed or upgraded, and has no `__init__` or migration to run."""


class World:
    def __init__(self, observer: Callable[[str, n.Stmt], None] | None = None) -> None:
        """`observer` sees each statement before it runs, with the name of its contract."""
        self.observer = observer
        self.watcher: Watcher | None = None
        self.max_statements = MAX_STATEMENTS
        self.address_id: Callable[[str], bytes] = lambda name: hashlib.sha256(name.encode()).digest()
        """The id of a set address. It differs by chain, so a run that is held against one replaces this."""
        self.lends = False
        """Whether callers may hand over tokens that they lack, for a search that has no wallets."""
        self.contracts: dict[str, Deployed] = {}
        self.storage: dict[Hashable, Any] = {}
        """By `(contract, variable, *keys)`. Models keep their own immutable values under other keys.

        Only a transaction changes it in place, so that the watcher hears. Anything else replaces it.
        """
        self.ever_written: dict[Hashable, None] = {}
        """The keys of `storage`, with those that were deleted or rolled back, in order."""

    def deploy(self, name: str, module: Module, args: tuple[Value, ...], message: Message) -> Result:
        self.contracts[name] = Deployed(module, CallGraph(module), message.caller)
        result = self._transact(name, module.init, args, message) if module.init else Result()
        if result.failure is not None or result.fault is not None:
            del self.contracts[name]
        elif self.watcher and not module.init:
            self.watcher.created(name, message)
        return result

    def call(self, name: str, method: str, args: tuple[Value, ...], message: Message) -> Result:
        function = self.contracts[name].entrypoint(method)
        return self._transact(name, function, args, message) if function else Result(failure=f.BAD_INPUT)

    def run(self, invocation: Invocation, function: Function, args: Values) -> Values:
        """One function's body. The fuzzer's engine replaces this, and nothing else."""
        return Frame(invocation, function, args).run()

    def upgrade(self, name: str, module: Module, args: tuple[Value, ...], message: Message) -> Result:
        """Replaces the code and runs its migration, or does neither."""
        old = self.contracts[name]
        if message.caller != old.deployer:
            return Result(failure=f.NOT_DEPLOYER)
        self.contracts[name] = replace(old, module=module, graph=CallGraph(module))
        result = self._transact(name, module.migration, args, message) if module.migration else Result()
        if result.failure is not None or result.fault is not None:
            self.contracts[name] = old
        elif self.watcher and not module.migration:
            self.watcher.created(name, message)
        return result

    def create_token(self, name: str, balances: Iterable[tuple[str, int]]) -> None:
        self.storage = self.storage | {tokens.Balance(name, holder): amount for holder, amount in balances}

    def transfer(self, token: str, src: str, dst: str, amount: int) -> Result:
        """As a wallet does, with no contract's code."""
        transaction = Transaction(self)
        try:
            transaction.wallets.transfer(token, src, dst, amount)
        except Failure as failure:
            return Result(failure=failure.name)
        return Result(movements=tokens.movements(transaction.overwritten, self.storage))

    def balance(self, token: str, holder: str) -> int:
        return int(self.storage.get(tokens.Balance(token, holder), 0))

    def snapshot(self) -> object:
        return dict(self.contracts), dict(self.storage)

    def restore(self, snapshot: object) -> None:
        assert isinstance(snapshot, tuple)
        self.contracts, self.storage = dict(snapshot[0]), dict(snapshot[1])

    def _transact(self, name: str, function: Function, args: tuple[Value, ...], message: Message) -> Result:
        transaction = Transaction(self)
        try:
            with deep_recursion():
                returned = Invocation(transaction, name, message).enter(function, args)
        except Failure as failure:
            transaction.roll_back()
            return Result(failure=failure.name, span=transaction.span)
        except (BrokenPromise, Exhausted) as fault:
            transaction.roll_back()
            return Result(fault=str(fault), span=transaction.span)
        events, payments = tuple(transaction.events), tuple(transaction.payments)
        result = Result(returned[0] if returned else None, events, payments, span=transaction.span)
        if moved := tokens.movements(transaction.overwritten, self.storage):
            result = replace(result, movements=moved)
        for follow_up in transaction.follow_ups:
            result = follow_up(result)
        return result


class Exhausted(Exception):
    """Ends a call as a fault. An observer may raise it too."""


@dataclass
class Transaction:
    """What succeeds or fails as one."""

    world: World
    events: list[tuple[str, tuple[Value, ...], str]] = field(default_factory=list)
    payments: list[tuple[str, int]] = field(default_factory=list)
    follow_ups: list[Callable[[Result], Result]] = field(default_factory=list)
    """Asynchronous work that a model has queued. It runs after success, and amends the result."""
    overwritten: dict[Hashable, Any] = field(default_factory=dict)
    statements: int = 0
    span: Span | None = None

    @property
    def wallets(self) -> tokens.Tokens:
        return tokens.Tokens(self.world.storage, self.write, self.world.lends)

    def write(self, key: Hashable, value: Any) -> None:
        self.overwritten.setdefault(key, self.world.storage.get(key, ABSENT))
        self.world.ever_written[key] = None
        self._put(key, value)

    def roll_back(self) -> None:
        for key, value in self.overwritten.items():
            self._put(key, value)

    def _put(self, key: Hashable, value: Any) -> None:
        if self.world.watcher:
            self.world.watcher.changing(key, self.world.storage.get(key, ABSENT), value)
        if value is ABSENT:
            self.world.storage.pop(key, None)
        else:
            self.world.storage[key] = value


class Invocation:
    """One call of an entrypoint, with the helpers that it calls."""

    def __init__(self, transaction: Transaction, name: str, message: Message, callers: tuple[str, ...] = ()):
        self.transaction = transaction
        self.world = transaction.world
        self.name = name
        self.message = message
        self.running = (*callers, name)
        self.graph = self.world.contracts[name].graph
        self.recursion_depth = 0
        self.queued_payments: list[tuple[str, int, Span | None]] = []
        self.is_paying = False

    def enter(self, function: Function, args: tuple[Value, ...]) -> tuple[Value, ...]:
        require(function.payable or self.message.value == 0, f.NOT_PAYABLE)
        if self.message.value:
            self.write(_FUNDS, operators.fit(self._funds() + self.message.value, t.U128))
        if function.paid or function.role is FunctionKind.INIT:
            self._take_tokens(function, args)
        return self._watched(function, args, lambda: self._run_and_pay(function, args))

    def _watched(self, function: Function, args: Values, body: Callable[[], Values]) -> Values:
        return self.world.watcher.around(self, function, args, body) if self.world.watcher else body()

    def _run_and_pay(self, function: Function, args: Values) -> Values:
        if function.paid:
            # Only now, so that a claim's `old` is the state before the payment.
            self.transaction.wallets.credit(self.name, self.world.contracts[self.name].module, function, args)
        results = self.world.run(self, function, args)
        self.is_paying = True
        for to, amount, span in self.queued_payments:
            if to in self.world.contracts:
                # It could never spend funds that came without a call.
                self.transaction.span = span
                raise Failure(f.PAYMENT_FAILED)
            self.transaction.payments.append((to, amount))
        return results

    def call(self, name: str, args: tuple[Value, ...]) -> tuple[Value, ...]:
        recursive = name in self.graph.recursive
        self.recursion_depth += recursive
        require(self.recursion_depth <= MAX_RECURSION_DEPTH, f.CALL_DEPTH)
        function = self.graph.functions[name]
        results = self._watched(function, args, lambda: self.world.run(self, function, args))
        self.recursion_depth -= recursive
        return results

    def reach(self, statement: n.Stmt) -> None:
        self.transaction.span = statement.span
        self.transaction.statements += 1
        if self.transaction.statements > self.world.max_statements:
            raise Exhausted(f"the call ran more than {self.world.max_statements:,} statements")
        if self.world.observer:
            self.world.observer(self.name, statement)

    def holds(self, slot: tuple[Value, ...]) -> bool:
        return (self.name, *slot) in self.world.storage

    def read(self, slot: tuple[Value, ...]) -> Any:
        return self.world.storage[self.name, *slot]

    def write(self, slot: tuple[Value, ...], value: Value) -> None:
        self.transaction.write((self.name, *slot), value)

    def erase(self, slot: tuple[Value, ...]) -> None:
        self.transaction.write((self.name, *slot), ABSENT)

    def emit(self, event: str, values: tuple[Value, ...]) -> None:
        self.transaction.events.append((event, values, self.name))

    def environment(self, key: n.EnvKey) -> Value:
        known: dict[n.EnvKey, Value] = {
            n.EnvKey.CALLER: self.message.caller,
            n.EnvKey.SELF_ADDRESS: self.name,
            n.EnvKey.BLOCK_TIME: self.message.time,
            n.EnvKey.BLOCK_HEIGHT: self.message.height,
            n.EnvKey.ATTACHED_VALUE: self.message.value,
        }
        return known[key]

    def address_id(self, address: str) -> bytes:
        return self.world.address_id(address) if address else bytes(32)

    def send(self, to: str, amount: int, checked: bool) -> None:
        """Only what entries were paid can be sent: coins that arrive otherwise differ between chains."""
        if checked:
            require(to not in ("", self.name), f.BAD_INPUT)
            require(amount <= self._funds(), f.INSUFFICIENT_FUNDS)
            self.write(_FUNDS, self._funds() - amount)
        if amount:
            self.queued_payments.append((to, amount, self.transaction.span))

    def move(self, op: n.AssetOp, asset: str, to: str, amount: int) -> None:
        module = self.world.contracts[self.name].module
        self.transaction.wallets.move(self.name, op, module.asset(asset), to, amount)

    def _take_tokens(self, function: Function, args: tuple[Value, ...]) -> None:
        module = self.world.contracts[self.name].module
        if function.role is FunctionKind.INIT:
            self.transaction.wallets.bind(self.name, module, args)
        elif self.message.caller in self.world.contracts and tokens.amounts_paid(module, function, args):
            raise Exhausted("a contract cannot hand over an asset with a call; chains differ there")
        else:
            self.transaction.wallets.collect(self.name, module, function, args, self.message.caller)

    def invoke(self, call: n.Invoke, address: str, args: tuple[Value, ...]) -> tuple[Value, ...]:
        require(len(self.running) < MAX_RUNNING_CONTRACTS, f.CALL_DEPTH)
        require(address in self.world.contracts, f.PEER_FAILED)
        require(address not in self.running, f.REENTERED)
        function = self.world.contracts[address].entrypoint(call.method)
        if function is None or not peers.accepts(function.params, call.args, args):
            raise Failure(f.BAD_INPUT)
        require(function.role is FunctionKind.VIEW or not call.view, f.PEER_FAILED)
        message = replace(self.message, caller=self.name, value=0)
        results = Invocation(self.transaction, address, message, self.running).enter(function, args)
        if is_token_call(call) and not results:
            return (True,) * len(call.targets)
        require(peers.answers(call.targets, function.results, results), f.PEER_FAILED)
        return results[: len(call.targets)]

    def perform(self, call: n.CapabilityCall, args: tuple[Value, ...]) -> tuple[Value, ...]:
        results: tuple[Value, ...] = pkgutil.resolve_name(MODELS[call.capability])(self, call, args)
        return results

    def _funds(self) -> int:
        return int(self.read(_FUNDS)) if self.holds(_FUNDS) else 0
