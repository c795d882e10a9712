"""Works out which parameter of `__init__` binds each asset, and takes those assignments out of the code.

Sui fixes a token by a type argument, and a CosmWasm denomination is no address. So an asset is never a value:
a parameter may only be assigned to its variable, or passed on to the `__init__` of a base.
"""

from dataclasses import replace

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.frontend.python.errors import Code, Refused
from proofforge.compiler.frontend.python.program import Program
from proofforge.compiler.frontend.python.symbols import Signature
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Asset, Function, FunctionKind

_UNSET = n.Const("", t.ADDRESS)
_USES = "an asset has `held()` and `send(to, amount)`, and an issued one `mint`, `burn` and `supply` too"


def bind_assets(program: Program) -> tuple[Asset, ...]:
    """Changes `program.functions`."""
    bindings = _Bindings(program)
    if init := next((f for f in program.functions.values() if f.role is FunctionKind.INIT), None):
        bindings.follow(init, {param: param.name for param in bindings.tokens[init.name]})
    is_whole = not program.report.abandoned
    for function in program.functions.values():
        bindings.refuse_other_uses(function)
    if is_whole and not program.report.abandoned:
        bindings.refuse_unbound(init)
    return tuple(replace(each, bound_by=bindings.bound.get(name)) for name, each in program.assets.items())


class _Bindings:
    def __init__(self, program: Program) -> None:
        self._program = program
        self.bound: dict[str, str] = {}
        self._followed: set[str] = set()
        self.tokens: dict[str, list[n.Var]] = {}
        """Each function's parameters of the type `Asset`."""
        for routine, name in program.function_names.items():
            if isinstance(routine.signature, Signature) and name in program.functions:
                pairs = zip(routine.signature.parameters, program.functions[name].params, strict=True)
                self.tokens[name] = [var for parameter, var in pairs if parameter.is_asset]

    def follow(self, function: Function, sources: dict[n.Atom, str]) -> None:
        """Through the statements that run whenever the function returns."""
        self._followed.add(function.name)
        body: list[n.Stmt] = []
        is_sure = True
        for statement in function.body:
            is_sure &= not any(isinstance(each, n.Return) for each in walk.statements((statement,)))
            if is_sure and isinstance(statement, n.Store) and self._binds(statement, sources):
                continue
            body.append(self._passed_on(statement, sources) if is_sure else statement)
        self._program.functions[function.name] = replace(function, body=tuple(body))

    def _binds(self, store: n.Store, sources: dict[n.Atom, str]) -> bool:
        asset = self._asset_at(store)
        if not asset or asset.issued or store.value not in sources:
            return False
        if asset.name in self.bound or sources[store.value] in self.bound.values():
            self._refuse(
                "this binds an asset or a token a second time",
                store.span,
                "give each asset a parameter of its own",
            )
        self.bound[asset.name] = sources[store.value]
        return True

    def _passed_on(self, call: n.Stmt, sources: dict[n.Atom, str]) -> n.Stmt:
        if not isinstance(call, n.Call) or not self.tokens.get(call.function):
            return call
        callee = self._program.functions[call.function]
        given = dict(zip(callee.params, call.args, strict=True))
        tokens = self.tokens[callee.name]
        if callee.name in self._followed or not all(given[each] in sources for each in tokens):
            return call
        self.follow(callee, {each: sources[given[each]] for each in tokens})
        return replace(call, args=tuple(_UNSET if param in tokens else arg for param, arg in given.items()))

    def refuse_other_uses(self, function: Function) -> None:
        tokens = self.tokens.get(function.name, [])
        if tokens and function.name not in self._followed:
            return  # An overridden `__init__`. A call of it is refused where it stands.
        for statement in walk.statements(function.body):
            asset = self._asset_at(statement)
            if asset and isinstance(statement, n.Store):
                hint = "assign it a parameter in `__init__`, outside any block and before any `return`"
                self._refuse(
                    f"`{asset.name}` cannot be bound here", statement.span, _USES if asset.issued else hint
                )
            elif asset:
                self._refuse(f"the asset `{asset.name}` is not a value", statement.span, _USES)
            elif self._misuses_token(statement, tokens):
                hint = "assign it to its variable, or pass it to the `__init__` of a base, outside any block"
                self._refuse("a parameter that is an `Asset` is not a value", statement.span, hint)

    def _misuses_token(self, statement: n.Stmt, tokens: list[n.Var]) -> bool:
        if isinstance(statement, n.Call) and (wanted := self.tokens.get(statement.function)):
            given = zip(self._program.functions[statement.function].params, statement.args, strict=True)
            if statement.function not in self._followed or any(p in wanted and a != _UNSET for p, a in given):
                return True
        return any(atom in tokens for atom in (*walk.operands(statement), *walk.targets(statement)))

    def refuse_unbound(self, init: Function | None) -> None:
        for name, asset in self._program.assets.items():
            if not asset.issued and name not in self.bound:
                hint = f"in `__init__`, take `{name}: Asset` and write `self.{name} = {name}`"
                self._refuse(f"nothing binds the asset `{name}`", asset.span, hint)
        for token in self.tokens[init.name] if init and not self._program.report.abandoned else ():
            if init and token.name not in self.bound.values():
                hint = f"declare `{token.name}: Asset` in the contract, and assign it here"
                self._refuse(f"`{token.name}` is bound to no variable", init.span, hint)

    def _asset_at(self, statement: n.Stmt) -> Asset | None:
        place = walk.place_of(statement)
        return (
            self._program.assets.get(place.root.name) if place and isinstance(place.root, n.State) else None
        )

    def _refuse(self, message: str, span: Span, hint: str) -> None:
        self._program.report.add(Refused(Code.ASSET, message, span, hint))
