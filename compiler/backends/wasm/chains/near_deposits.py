"""Who pays for NEAR's storage: what each method can add to it, and what it asks of a call's deposit."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Final

from proofforge.compiler.backends.wasm.chains.near_methods import INIT_METHOD, MIGRATE_METHOD, method_name
from proofforge.compiler.backends.wasm.codegen import json_writer
from proofforge.compiler.backends.wasm.codegen.unit import Unit
from proofforge.compiler.backends.wasm.planning.limits import public_functions
from proofforge.compiler.backends.wasm.planning.plan import ROOT, Record, varies
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Function, FunctionKind
from proofforge.compiler.ir.operations import promises
from proofforge.compiler.ir.operations.assets import Operation, operation_of
from proofforge.compiler.ir.operations.promises import PromiseCall
from proofforge.compiler.ir.worst_case import worst_totals
from proofforge.compiler.lowering.standards import is_standard
from proofforge.compiler.targets.near import ACCOUNT_ID_BYTES

BALANCE_METHODS: Final = (
    "storage_deposit",
    "storage_withdraw",
    "storage_unregister",
    "storage_balance_bounds",
    "storage_balance_of",
)
LONGEST_STATED_VALUE: Final = len(f'"$value":"{2**128 - 1}",')

_LENGTH: Final = n.Field(t.LENGTH)
BYTE_PRICE: Final = 10**19
_RECORD_BYTES: Final = 40
_LEAST_BALANCE: Final = (_RECORD_BYTES + 4 + ACCOUNT_ID_BYTES + 32) * BYTE_PRICE
REGISTRATION: Final = 125 * BYTE_PRICE
"""With the contract's own token. It covers any entry of the ledger, and wallets take it for granted."""
OWED_BYTES: Final = _RECORD_BYTES + 4 + 1 + 2 * ACCOUNT_ID_BYTES + 16
_DEPLOYER_BYTES: Final = _RECORD_BYTES + 4 + 4 + ACCOUNT_ID_BYTES
_MOST_BYTES: Final = 33_000_000
"""No transaction has the gas to write more."""

# Together they are longer than any failure's name may be, so no contract can fail with the same text.
_LACK: Final = "MissingDeposit: this call needs "
_ADVICE: Final = (
    " yoctoNEAR beyond any payment. Attach that much and send it again. One yoctoNEAR shows that a"
    " full-access key signed. More pays for the storage that the call adds, as a balance from"
    " storage_deposit also can. A surplus is refunded."
)
_LONGEST_LACK: Final = len(f'{_LACK}"{2**128 - 1}"{_ADVICE}')


@dataclass(frozen=True)
class Demand:
    confirms: bool
    """Whether it refuses a call without a deposit."""
    most_bytes: int
    """That it can add to storage, with its callbacks."""
    frees: bool
    """Whether it can delete an entry or shorten a text or a list."""


class Deposits:
    """It follows from the module at -O0, so that both levels take the same calls."""

    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self._graph = CallGraph(unit.context.unoptimized)
        self._functions = public_functions(unit.context.unoptimized)
        self._statements = {
            function.name: [
                statement
                for name in self._graph.run_by(function.name)
                for statement in walk.statements(self._graph.functions[name].body)
            ]
            for function in self._functions
        }
        self._most, self._endless = self._most_bytes()
        entries = [function for function in self._functions if function.role is FunctionKind.ENTRY]
        old = unit.context.predecessor
        self.has_balances = (
            any(self._most[method_name(function)] for function in entries)
            or bool(unit.module.assets)
            # What users have deposited must stay within their reach.
            or bool(old and "leastStorageDeposit" in old.details)
        )
        was = old.details if old else {}
        self._prepaid = {
            name for name in was.get("callbacks", ()) if was["deposits"][name]["mostStorageBytes"]
        }
        """Callbacks that may be under way with a deposit from the old code, whatever they store now."""
        self._demands = {function.public_name: self._demand(function) for function in entries}

    def _most_bytes(self) -> tuple[Mapping[str, int], list[Function]]:
        """By method. Each round looks one callback further, so only a cycle grows in the last."""
        most: dict[str, int] = {}
        growing: list[Function] = []

        def added(statement: n.Stmt) -> int:
            if isinstance(statement, n.Store) and isinstance(statement.place.root, n.State):
                return self._entry_bytes(statement.place)
            if isinstance(statement, n.CapabilityCall) and statement.operation == promises.CALL:
                callback = PromiseCall.of(statement).callback
                return most.get(callback.method, 0) if callback else 0
            return OWED_BYTES * (operation_of(statement) is Operation.SEND)

        for _ in range(sum(map(self._is_callback, self._functions)) + 2):
            totals = worst_totals(self._graph, added)
            # The standard's own transfers go only to accounts that are registered.
            found = {
                method_name(each): 0
                if is_standard(each)
                else int(min(totals[each.name] + self._records(each), _MOST_BYTES))
                for each in self._functions
            }
            growing = [f for f in self._functions if found[method_name(f)] != most.get(method_name(f), 0)]
            most = found
            if not growing:
                break
        return most, growing

    def _entry_bytes(self, place: n.Place) -> int:
        """What a store can add to a map. A list grows by the items that are stored into it."""
        plan, layout = self._unit.plan.maps.get(place.root.name), self._unit.layout
        if not plan:
            return 0
        if any(isinstance(within, t.BoundedListType) and step != _LENGTH for within, step in place.steps()):
            return layout.size(place.type)
        items = layout.size(place.type) - layout.least_packed(place.type)
        return _RECORD_BYTES + plan.key_bytes + layout.least_packed(plan.value) + items

    def _written_records(self, function: Function) -> set[Record]:
        plan = self._unit.plan
        roots = (each.place.root for each in self._statements[function.name] if isinstance(each, n.Store))
        names = {root.name for root in roots if isinstance(root, n.State)} & plan.variables.keys()
        return {plan.records[plan.variables[name].record] for name in names}

    def _records(self, function: Function) -> int:
        """A root record of fixed size never grows once `new` has written it.

        Where it is all the state, the deployer stakes for it with the code even if there is no `new`.
        """
        plan = self._unit.plan
        is_staked = self._unit.module.init or not (plan.maps or len(plan.records) > 1)
        written = self._written_records(function)
        return sum(_stored(each) for each in written if each.trimmed or each.number != ROOT or not is_staked)

    def _is_callback(self, function: Function) -> bool:
        return any(
            isinstance(each, n.CapabilityCall) and each.operation == promises.IS_CALLBACK
            for each in function.body
        )

    def _demand(self, function: Function) -> Demand:
        statements = self._statements[function.name]
        reads_caller = any(
            isinstance(each, n.Assign) and isinstance(each.value, n.Env) and each.value.key is n.EnvKey.CALLER
            for each in statements
        )
        frees = any(
            isinstance(each, n.Delete)
            or (
                isinstance(each, n.Store) and isinstance(each.place.root, n.State) and _may_shrink(each.place)
            )
            for each in statements
        )
        spends_own = any(self._unit.module.asset(paid.asset).issued for paid in function.paid)
        return Demand(
            reads_caller and (function.confirm or spends_own) and not self._is_callback(function),
            self._most[method_name(function)],
            frees and self.has_balances,
        )

    def of(self, public_name: str | None) -> Demand:
        return self._demands.get(public_name, Demand(confirms=False, most_bytes=0, frees=False))

    def refunds(self, function: Function) -> bool:
        """Whether it takes a deposit of over one yoctoNEAR."""
        name = function.public_name
        return function.payable or self.of(name).most_bytes > 0 or name in self._prepaid

    def _pays_ahead(self, function: Function) -> bool:
        callbacks = (
            PromiseCall.of(each).callback
            for each in self._statements[function.name]
            if isinstance(each, n.CapabilityCall) and each.operation == promises.CALL
        )
        sends = any(operation_of(each) is Operation.SEND for each in self._statements[function.name])
        return sends or any(self.of(callback.method).most_bytes for callback in callbacks if callback)

    def opening(self, function: Function) -> Code:
        """Checks the deposit, and opens the input."""
        demand = self.of(function.public_name)
        if self.refunds(function):
            code = [w.call("$deposit.open", w.i32(int(function.payable)))]
        else:
            code = [w.call("$near.refuse_deposit"), w.call("$near.open_input")]
        if function.public_name is None and self._pays_ahead(function):
            code.append(w.call("$deposit.advance", w.i64(self._most[method_name(function)])))
        code += [w.call("$deposit.require_any")] if demand.confirms else []
        return code + self.measuring(function)

    def measuring(self, function: Function) -> Code:
        demand = self.of(function.public_name)
        return [w.call("$deposit.measure")] if demand.most_bytes or demand.frees else []

    def settling(self, function: Function) -> Code:
        frees = self.of(function.public_name).frees
        return [w.call("$deposit.settle", w.i32(int(frees)))] if self.measuring(function) else []

    def closing(self, function: Function) -> Code:
        return self.settling(function) + ([w.call("$deposit.refund")] if self.refunds(function) else [])

    def define(self) -> None:
        program = self._unit.program
        least = REGISTRATION if self._unit.module.issued else _LEAST_BALANCE
        bounds = f'{{"min":"{least}","max":null}}'.encode()
        unconfirmed = f'{_LACK}"1"{_ADVICE}'.encode()
        program.constants |= {
            "$LEAST_BALANCE": w.text(_LEAST_BALANCE.to_bytes(16, "little")),
            "$BALANCE_TOTAL": w.address("$balance"),
            "$BALANCE_BOUNDS": w.text(bounds),
            "$BALANCE_BOUNDS_SIZE": w.i32(len(bounds)),
            "$UNCONFIRMED": w.text(unconfirmed),
            "$UNCONFIRMED_SIZE": w.i64(len(unconfirmed)),
        }
        message = program.reserve("$deposit.message", _LONGEST_LACK)
        amount = w.call("$out.wide", w.address("$deposit.asked"), w.i32(16))
        size = w.at_most(_LONGEST_LACK, w.widen(("i32.sub", ("global.get", "$out"), message)))
        lack = [("global.set", "$out", message), *json_writer.write([_LACK, amount, _ADVICE])]
        program.add(w.function("$deposit.lack", [*lack, w.call("$fail", size, w.widen(message))]))
        if self.has_balances:
            program.exports |= {name: f"${name}" for name in BALANCE_METHODS}

    def details(self) -> dict[str, Json]:
        module, root = self._unit.module, _stored(self._unit.plan.records[ROOT])
        first = self._most[INIT_METHOD] if module.init else 0
        details: dict[str, Json] = {
            "deposits": {
                name: {"confirm": demand.confirms, "mostStorageBytes": demand.most_bytes}
                for name, demand in self._demands.items()
            },
            "initStorageBytes": first + root + _DEPLOYER_BYTES * module.upgradeable,
        }
        if module.migration:
            details["migrationStorageBytes"] = self._most[MIGRATE_METHOD] + root
        if self.has_balances:
            details["leastStorageDeposit"] = str(_LEAST_BALANCE + REGISTRATION * bool(module.issued))
        return details

    def refusals(self) -> Iterator[Diagnostic]:
        context = self._unit.context
        for function in self._functions:
            if self.has_balances and function.public_name in BALANCE_METHODS:
                message = f"`{function.public_name}` is a method of NEP-145, by which callers pay for storage"
                yield context.name_clash(message, function.span, 'give it another with `name="..."`')
        for function in filter(self._is_callback, self._endless):
            message = f"the callbacks from `{function.name}` on can add to storage without end"
            hint = (
                "a caller pays for them ahead, so let no cycle of callbacks write to a map, a text or a list"
            )
            yield context.over_limit("callback_storage", message, function.span, hint)


def _may_shrink(place: n.Place) -> bool:
    lengths = (isinstance(within, t.BoundedListType) and step == _LENGTH for within, step in place.steps())
    return varies(place.type) or any(lengths)


def _stored(record: Record) -> int:
    return _RECORD_BYTES + len(record.key) + record.size
