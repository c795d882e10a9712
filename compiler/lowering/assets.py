"""Turns a contract's assets into one chain's tokens: operations of the core, or a standard of the prelude."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.contract.token_styles import AssetStyle
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite
from proofforge.compiler.ir.module import Asset, Function, FunctionKind, Module, StateVariable
from proofforge.compiler.ir.operations.assets import Operation, call
from proofforge.compiler.lowering import standards
from proofforge.compiler.lowering.holdings import lower_holdings
from proofforge.compiler.lowering.routines import implied_init


def lower_assets(module: Module, style: AssetStyle) -> Module:
    """The result has no `MoveAsset`, and is otherwise still in the source's types."""
    if not module.assets:
        return module
    module = lower_holdings(module)
    tokens = _Tokens(module, style)
    functions = module.functions
    if module.init is None and any(map(tokens.needs_binding, module.assets)):
        functions = (implied_init(module), *functions)
    bindings = (StateVariable(s.name, s.type, span=a.span) for a in module.assets if (s := tokens.binding(a)))
    module = replace(
        module, state=(*module.state, *bindings), functions=tuple(map(tokens.function, functions))
    )
    if not (module.issued and style.standard):
        return module
    standard = standards.standard_for(module.issued, style.standard, style.amount)
    return replace(
        module,
        state=(*module.state, *standard.state),
        events=(*module.events, *standard.events),
        functions=(*module.functions, *standard.functions),
    )


@dataclass(frozen=True)
class _Tokens:
    module: Module
    style: AssetStyle

    def is_native(self, asset: Asset) -> bool:
        """Whether the backend moves it, and not the prelude."""
        return not (asset.issued and self.style.standard)

    def needs_binding(self, asset: Asset) -> bool:
        return self.is_native(asset) and not (asset.issued and self.style.issues_on_publish)

    def binding(self, asset: Asset) -> n.State | None:
        """The hidden variable that says which token it is."""
        return (
            n.State(f".{asset.name}.token", self.style.token) if asset.bound_by and self.style.token else None
        )

    def function(self, function: Function) -> Function:
        names = rewrite.Names(function)

        def moved(move: n.Stmt) -> n.Block:
            if not isinstance(move, n.MoveAsset):
                return (move,)
            args = (move.amount,) if move.op is n.AssetOp.BURN else (move.to, move.amount)
            return self._perform(
                Operation(move.op.value), self.module.asset(move.asset), args, names, move.span
            )

        body = rewrite.expand(function.body, moved)
        if function.role is FunctionKind.INIT:
            return replace(
                function, params=tuple(self._init_params(function)), body=(*self._bind(names), *body)
            )
        return replace(function, body=(*self._collect(function, names), *body))

    def _init_params(self, init: Function) -> Iterator[n.Var]:
        for param in init.params:
            if not any(asset.bound_by == param.name for asset in self.module.assets):
                yield param
            elif self.style.token:
                yield n.Var(param.name, self.style.token)

    def _bind(self, names: rewrite.Names) -> Iterator[n.Stmt]:
        taken: list[n.Atom] = []
        for asset in filter(self.needs_binding, self.module.assets):
            span = asset.span
            if asset.bound_by and (binding := self.binding(asset)):
                token = n.Var(asset.bound_by, binding.type)
                if not taken:
                    taken.append(n.Const("", binding.type))
                    if binding.type == t.ADDRESS:
                        taken.append(own := names.fresh(t.ADDRESS))
                        yield n.Assign(own, n.Env(n.EnvKey.SELF_ADDRESS), span=span)
                for other in taken:
                    yield n.Assign(
                        differs := names.fresh(t.BOOL), n.Compare(n.CompareOp.NE, token, other), span=span
                    )
                    yield n.Assert(differs, f.BAD_INPUT, span=span)
                taken.append(token)
                yield n.Store(n.Place(binding), token, span=span)
            yield from self._perform(Operation.BIND, asset, (), names, span)

    def _collect(self, entry: Function, names: rewrite.Names) -> Iterator[n.Stmt]:
        for paid in entry.paid:
            asset, amount = self.module.asset(paid.asset), n.Var(paid.param, t.U128)
            arrived = (names.fresh(t.U128),) if self.is_native(asset) else ()
            yield from self._perform(Operation.COLLECT, asset, (amount,), names, entry.span, arrived)
            yield from (n.Assign(amount, each, span=entry.span) for each in arrived)

    def _perform(
        self,
        operation: Operation,
        asset: Asset,
        args: tuple[n.Atom, ...],
        names: rewrite.Names,
        span: Span,
        targets: tuple[n.Var, ...] = (),
    ) -> n.Block:
        if not self.is_native(asset):
            return (n.Call((), standards.helper_name(operation), args, span=span),)
        if (binding := self.binding(asset)) is None:
            return (call(operation, asset, args, span, targets),)
        token = names.fresh(binding.type)
        return n.Assign(token, n.Load(n.Place(binding)), span=span), call(
            operation, asset, (token, *args), span, targets
        )
