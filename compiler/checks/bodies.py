"""The verifier's rules for statements: types, definite assignment, jumps and aliasing."""

from typing import assert_never

from proofforge.compiler import capabilities as c
from proofforge.compiler.checks import typing_rules as rules
from proofforge.compiler.checks.typing_rules import Malformed, expect, expect_types
from proofforge.compiler.contract import limits, values
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Function, FunctionKind, Module

_CHAIN_SPECIFIC = (c.PROMISE, c.ACCOUNTS, c.PDA, c.CPI)

MAX_BLOCK_DEPTH = 8 * limits.MAX_NESTING
"""Short circuits, `elif` chains and inlining nest blocks deeper than the source does."""


class BodyChecker:
    def __init__(self, module: Module, after_passes: bool) -> None:
        self.functions = module.functions_by_name()
        self.span = module.span
        """Where the checker is, for the message when a rule breaks."""
        self._after_passes = after_passes
        self._events = module.events_by_name()
        self._state = {variable.name: variable.type for variable in module.state}
        self._assets = {asset.name: asset for asset in module.assets}
        self._counters = {counter for asset in module.assets for counter in asset.counters}
        self._good_types: set[t.Type] = set()

    def check(self, function: Function) -> None:
        self._function = function
        self._types = {param.name: param.type for param in function.params}
        self._assigned = set(self._types)
        self._read_only = {param.name for param in function.params if t.is_aggregate(param.type)}
        self._block(function.body, 0, in_loop=False)
        self.span = function.span
        expect(not function.results or not walk.falls_through(function.body), "a path returns no value")

    def _block(self, block: n.Block, depth: int, in_loop: bool) -> set[str]:
        """Returns the locals that only this block is known to assign, and forgets them."""
        expect(depth <= MAX_BLOCK_DEPTH, "blocks nest too deeply")
        fresh: set[str] = set()
        for at, statement in enumerate(block):
            self.span = statement.span if statement.span.line else self.span
            expect(at == 0 or walk.falls_through(block[at - 1 : at]), "a statement cannot be reached")
            self._check_locals(statement)
            self._check_types(statement)
            self._check_marks(statement)
            expect(in_loop or not isinstance(statement, n.Break | n.Continue), "a jump is outside any loop")
            assigned = self._assignments(statement, depth, in_loop) - self._assigned
            self._assigned |= assigned
            fresh |= assigned
        self._assigned -= fresh
        return fresh

    def _assignments(self, statement: n.Stmt, depth: int, in_loop: bool) -> set[str]:
        if isinstance(statement, n.If):
            branches = (statement.then, statement.otherwise)
            assigned = [self._block(branch, depth + 1, in_loop) for branch in branches]
            reaching = [names for names, b in zip(assigned, branches, strict=True) if walk.falls_through(b)]
            return set.intersection(*reaching) if reaching else set()
        if isinstance(statement, n.Loop):
            expect(statement.index.name not in self._assigned, "a loop's index is a local of its own")
            fixed = {var.name for var in (statement.index, statement.count) if isinstance(var, n.Var)}
            fixed -= self._read_only
            self._assigned.add(statement.index.name)
            self._read_only |= fixed
            self._block(statement.body, depth + 1, in_loop=True)
            self._read_only -= fixed
            self._assigned.remove(statement.index.name)
            return set()
        return {target.name for target in walk.targets(statement)}

    def _check_locals(self, statement: n.Stmt) -> None:
        operands, targets = walk.operands(statement), walk.targets(statement)
        for atom in (*operands, *targets):
            if atom.type not in self._good_types:
                rules.check_type(atom.type, lowered=self._after_passes)
                expect(not isinstance(atom.type, t.MapType), "a map is not a value")
                self._good_types.add(atom.type)
            if isinstance(atom, n.Const):
                is_value = values.fits(atom.type, atom.value) and not t.children(atom.type)
                expect(
                    is_value and (atom.type != t.ADDRESS or atom.value == ""),
                    "a constant does not fit its type",
                )
            elif atom.name not in self._types:
                rules.expect_names([atom.name], "a local")
                self._types[atom.name] = atom.type
            elif self._types[atom.name] != atom.type:
                raise Malformed(f"`{atom.name}` has two types")
        for atom in operands:
            if isinstance(atom, n.Var) and atom.name not in self._assigned:
                raise Malformed(f"`{atom.name}` may be used before it is assigned")
        released = statement.var if isinstance(statement, n.Release) else None
        for var in (*targets, walk.changed_in_part(statement), released):
            if var and var.name in self._read_only:
                raise Malformed(f"`{var.name}` is read-only here")
        expect(len(targets) < 2 or len(set(targets)) == len(targets), "a local is assigned twice at once")
        for var in targets:
            if t.is_aggregate(var.type) and var in operands:
                raise Malformed(f"`{var.name}` is an operand of the statement that replaces it")

    def _check_types(self, statement: n.Stmt) -> None:
        match statement:
            case n.Assign(target, value):
                expect_types((target,), (rules.expression_type(value),), "the target")
                if isinstance(value, n.MakeClosure) and isinstance(value.type, t.ClosureType):
                    helper = self._helper(value.function)
                    taken = (*(capture.type for capture in value.captures), *value.type.params)
                    expect_types(helper.params, taken, "the helper's parameters")
                    expect(helper.results == value.type.results, "the helper has other results")
            case n.Store(place, value):
                expect_types((value,), (rules.place_type(place),), "the stored value")
            case n.Push(place, item) | n.Take(item, place):
                items = rules.place_type(place, may_be_whole=True)
                expect(isinstance(items, t.BoundedListType), "only a `List` grows and shrinks in place")
                expect_types((item,), t.children(items), "the item")
            case n.If(condition):
                expect_types((condition,), (t.BOOL,), "a condition")
            case n.Assert() | n.Fail():
                expect_types(
                    walk.operands(statement), (t.BOOL,) * isinstance(statement, n.Assert), "a condition"
                )
                size = len(statement.failure.encode())
                expect(size <= limits.MAX_FAILURE_NAME_BYTES, "a failure's name is too long")
            case n.Return(results):
                expect_types(results, self._function.results, "the results")
            case n.Call(targets, function, args):
                helper = self._helper(function)
                expect_types(args, tuple(param.type for param in helper.params), "the arguments")
                expect_types(targets, helper.results, "the targets")
            case n.Emit(event, args):
                expect(event in self._events, f"no event is named `{event}`")
                expect_types(args, tuple(field.type for field in self._events[event].fields), "the fields")
            case n.Delete(place):
                rules.check_entry(place)
            case n.Loop(index, count, limit):
                expect_types((index, count), (t.U64, t.U64), "a loop's index and count")
                expect(0 <= limit <= limits.MAX_LOOP_BOUND, "a loop's limit is out of range")
            case n.Release(var):
                expect(t.is_aggregate(var.type), "only an aggregate is released")
            case n.Send(to, amount):
                expect_types((to, amount), (t.ADDRESS, t.U128), "a payment")
            case n.MoveAsset(op, asset, to, amount):
                expect_types((to, amount), (t.ADDRESS, t.U128), "a movement")
                expect(asset in self._assets, f"no asset is named `{asset}`")
                is_own = self._assets[asset].issued is not None
                expect(is_own or op is n.AssetOp.SEND, "only an issued asset is minted or burnt")
            case n.Invoke(targets, address, method, args):
                expect_types((address,), (t.ADDRESS,), "a peer")
                rules.expect_public_names([method], "a peer's method")
                expect(len(targets) <= 1, "a peer gives at most one result")
                expect(all(t.is_portable(atom.type) for atom in targets + args), "a type is not portable")
            case n.CapabilityCall(_, capability):
                is_lowered = self._after_passes and capability in (c.HOLD, c.ISSUE)
                expect(
                    is_lowered or capability in _CHAIN_SPECIFIC,
                    f"`{capability}` has no operations of its own",
                )
            case n.CallClosure(targets, closure, args):
                if not isinstance(closure.type, t.ClosureType):
                    raise Malformed("only a closure is called")
                expect_types(args, closure.type.params, "the arguments")
                expect_types(targets, closure.type.results, "the targets")
            case n.Append(items, element) | n.Pop(element, items):
                expect_types((items,), (t.ListType(element.type),), "the list")
            case n.Break() | n.Continue():
                pass
            case _:
                assert_never(statement)

    def _check_marks(self, statement: n.Stmt) -> None:
        place = walk.place_of(statement)
        if place and isinstance(place.root, n.State) and self._state.get(place.root.name) != place.root.type:
            raise Malformed(f"no state variable `{place.root.name}` has the type {place.root.type}")
        node = statement.value if isinstance(statement, n.Assign) else statement
        if self._after_passes:
            expect(not isinstance(node, n.SurfaceExpr | n.SurfaceStmt), "an operation was not lowered")
            return
        marked = (node, *(place.path if place else ()))
        expect(all(getattr(part, "checked", True) for part in marked), "only a pass may remove a check")
        is_core_only = isinstance(node, n.NativeRecover) or bool(getattr(node, "declared", False))
        if isinstance(node, n.Store) and node.place.path:
            *_, (within, last) = node.place.steps()
            is_core_only = isinstance(last, n.Field) and not isinstance(within, t.StructType)
        is_core_only |= isinstance(node, n.Store) and node.place.root in self._counters
        expect(not is_core_only, "only the lowering stage may write this")

    def _helper(self, name: str) -> Function:
        function = self.functions.get(name)
        if function is None or function.role is not FunctionKind.HELPER:
            raise Malformed(f"no helper is named `{name}`")
        return function
