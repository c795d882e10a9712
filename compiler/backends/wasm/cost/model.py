"""Puts each entrypoint's bound together, and says what it assumes."""

from collections.abc import Mapping, Sequence
from typing import Final

from proofforge.compiler.backends.protocol import DEPLOYMENT, BuildContext, CostBound, CostTerm
from proofforge.compiler.backends.wasm.assembler.encoding import assemble
from proofforge.compiler.backends.wasm.chains.near import NearBridge
from proofforge.compiler.backends.wasm.chains.near_assets import RECEIVE
from proofforge.compiler.backends.wasm.chains.near_deposits import LONGEST_STATED_VALUE
from proofforge.compiler.backends.wasm.chains.near_methods import method_symbol
from proofforge.compiler.backends.wasm.codegen.json_writer import longest_object
from proofforge.compiler.backends.wasm.cost import prices
from proofforge.compiler.backends.wasm.cost.analysis import Analysis
from proofforge.compiler.backends.wasm.cost.knowledge import Knowledge, extents_of, joined
from proofforge.compiler.backends.wasm.cost.notes import bundle, exactly
from proofforge.compiler.backends.wasm.cost.walk import ONWARDS, Exit, Walk
from proofforge.compiler.backends.wasm.planning.limits import public_functions
from proofforge.compiler.backends.wasm.syntax import text
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Function, FunctionKind, Module
from proofforge.compiler.ir.operations import promises
from proofforge.compiler.ir.operations.assets import Operation
from proofforge.compiler.ir.worst_case import worst_totals
from proofforge.compiler.lowering.standards import is_standard

_ASSUMPTIONS: Final = (
    "the arguments are well-formed, compact JSON that escapes only what JSON must",
    "no promise waits for the result; the fees of the call's own receipt, and the node's charges for "
    "the state trie, come on top",
)
_ANSWER_ASSUMPTION: Final = "the peer fails, or answers with such JSON of the declared type"
_MOST_ENDINGS: Final = 64
"""How many ways to end a call are priced with arguments of their own."""


def bounds(module: Module, context: BuildContext) -> Mapping[str, CostBound]:
    model = _Model(module, context)
    return {
        each.public_name or DEPLOYMENT: model.bound(each)
        for each in public_functions(module)
        # A token's `msg` has no limit, and neither has the code that comes with a migration.
        if not is_standard(each) and each.role is not FunctionKind.MIGRATE
    }


class _Model:
    def __init__(self, module: Module, context: BuildContext) -> None:
        bridge = NearBridge(module, context)
        self._unit = unit = bridge.unit
        unit.marks_statements = True
        linked = bridge.link()
        self._loading = prices.loading(len(assemble(text.render(linked.module)).binary))
        self._analysis = Analysis(unit)
        self._deposits, self._assets = bridge.deposits, bridge.assets
        self._exact = Walk(linked, self._analysis, takes_extras=False)
        self._any = Walk(linked, self._analysis, takes_extras=True)
        self._payments = worst_totals(unit.graph, lambda statement: isinstance(statement, n.Send))

    def bound(self, function: Function) -> CostBound:
        graph, plan = self._unit.graph, self._unit.plan
        reached = graph.reachable([function.name])
        statements = [each for name in reached for each in walk.statements(graph.functions[name].body)]
        operations = {each.operation for each in statements if isinstance(each, n.CapabilityCall)}
        allocates = any(plan.heap_locals[name] for name in reached)
        demand, refunds = self._deposits.of(function.public_name), self._deposits.refunds(function)
        exact = self._dearest_ending(function, self._exact)
        varies = refunds or demand.confirms or demand.frees
        extra = self._dearest_ending(function, self._any) - exact if varies else 0
        transfers = int(self._payments[function.name]) + 2 * refunds
        terms = (
            CostTerm("payments to implicit accounts", prices.IMPLICIT_ACCOUNT, transfers),
            CostTerm("storage balances, refunds and missing deposits", extra, int(extra > 0)),
        )
        return CostBound(
            self._loading + prices.ALL_GROWTH * allocates + exact,
            _ASSUMPTIONS + (_ANSWER_ASSUMPTION,) * (promises.RESULT in operations),
            terms=tuple(term for term in terms if term.count),
            calls_out=not operations.isdisjoint({promises.CALL, *Operation}),
        )

    def _dearest_ending(self, function: Function, paths: Walk) -> int:
        """Called straight, or by the token that pays it."""
        signature = self._unit.signature(function)
        longest = self._longest(signature.params) + LONGEST_STATED_VALUE * self._deposits.refunds(function)
        straight = self._dearest_from(function, paths, longest, is_brought=False)
        if not self._assets.paid_param(function):
            return straight
        longest = self._longest(self._assets.envelope())
        return max(straight, self._dearest_from(function, paths, longest, is_brought=True))

    def _longest(self, members: Sequence[t.Member]) -> int:
        return longest_object(self._unit.layout, [(member.name, member.type) for member in members])

    def _dearest_from(self, function: Function, paths: Walk, longest: int, *, is_brought: bool) -> int:
        """A call that gets past a check had arguments that pass it, which may be shorter to read."""
        run, layout = self._analysis.of(function.name), self._unit.layout
        returned, results = joined(run.returns)
        result = extents_of(layout, returned, zip(function.results, results, strict=False))
        unread = self._assets.paid_param(function) if is_brought else None
        read = [
            (p.type, value)
            for p, value in zip(function.params, run.arguments, strict=True)
            if p.name != unread
        ]
        chosen = [exactly(each is function) for each in self._assets.paid_entries if is_brought]

        def costs(known: Knowledge) -> dict[Exit, int]:
            arguments = extents_of(layout, known, read)
            subject = bundle([arguments, result.part(0), *chosen])
            exits = paths.method(RECEIVE if is_brought else method_symbol(function), subject)
            taken = prices.TAKEN_BYTE * (longest - arguments.spare)
            return {ending: cost + taken for ending, cost in exits.items()}

        dearest = 0
        for at, (ending, most) in enumerate(sorted(costs(Knowledge()).items(), key=lambda pair: -pair[1])):
            known = returned if ending == ONWARDS else ending
            if most > dearest and isinstance(known, Knowledge) and at < _MOST_ENDINGS:
                dearest = max(dearest, costs(known)[ending])
            else:
                dearest = max(dearest, most)
        return dearest
