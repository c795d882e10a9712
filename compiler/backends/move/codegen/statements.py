"""Lowers the body of one function to flat Move statements, with every check but overflow spelled out.

Move's own `+`, `-`, `*` and casts stop with an arithmetic error, which stands for Overflow. Division
would stop with the same error, and a vector or a table with one of the framework's, so those never
get the chance.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import reduce
from typing import Final, assert_never

from proofforge.compiler.backends.move.codegen import values as v
from proofforge.compiler.backends.move.codegen.dialect import Dialect
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import CompilerFault
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.effects import expression_failures
from proofforge.compiler.ir.module import Function, FunctionKind
from proofforge.compiler.ir.operations.assets import Operation, asset_of
from proofforge.compiler.lowering.versions import VERSION

EVENTS: Final = "#events"
"""Stands for the list of events in `changes`. No local can have this name."""

_OPERATORS: Final = {"add": "+", "sub": "-", "mul": "*", "and": "&", "or": "|", "xor": "^"}
_DIVISIONS: Final = {"div": "/", "mod": "%"}
_SHIFTS: Final = {"shl": "<<", "shr": ">>"}
_BOOLEAN_OPERATORS: Final = {"and": "&&", "or": "||", "xor": "!="}
_COMPARISONS: Final = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_OF_ASSETS: Final = frozenset({f.BAD_INPUT, f.INSUFFICIENT_FUNDS})
_STATE: Final[s.Expr] = s.Name(p.STATE)


def handed_on(plan: p.Plan, function: p.FunctionPlan) -> tuple[str, ...]:
    """What a helper takes after its own parameters.

    The state goes last, so that the other arguments may read it before it is lent.
    """
    return tuple(
        need for need in (p.CALLER, p.CLOCK, p.CONTEXT, *_state_locals(plan)) if need in function.needs
    )


def _state_locals(plan: p.Plan) -> tuple[str, ...]:
    return (*(added.local for added in plan.added), p.STATE)


class BodyLowering:
    """A view must return something, so one without a result returns `true`."""

    def __init__(self, plan: p.Plan, dialect: Dialect, names: Mapping[str, str], function: Function) -> None:
        self._plan = plan
        self._dialect = dialect
        self._names = names
        self._role = function.role
        is_helper = function.role is FunctionKind.HELPER
        self._last_act = None if is_helper else dialect.before_return(plan.functions[function.name])
        self._out: list[s.Stmt] = []
        self._loop_steps: list[s.Stmt] = []
        self.value_types: dict[s.Expr, str] = {}
        """Of each table whose entries the body reads or writes."""

    def block(self, block: n.Block) -> s.Block:
        outer, lowered = self._out, list[s.Stmt]()
        for statement in block:
            self._out = []
            self._statement(statement)
            lowered += (replace(made, span=statement.span) for made in self._out)
        self._out = outer
        return tuple(lowered)

    def _statement(self, statement: n.Stmt) -> None:
        add = self._out.append
        match statement := n.core_statement(statement):
            case n.Assign(target) if self._names[target.name] == p.CALLER:
                pass
            case n.Assign(target, value):
                add(s.Assign((self._names[target.name],), operands=(self._expression(value),)))
            case n.Store(place, value) if self._is_kept_apart(place):
                add(s.Do(operands=(self._dialect.set_version(self._plan, self._atom(value)),)))
            case n.Store(place, value):
                add(self._store(place, self._atom(value)))
            case n.Delete(place):
                add(s.Do(operands=(s.apply("runtime::erase", *self._entry(place, s.BORROW_MUT)),)))
            case n.Call():
                self._call(statement)
            case n.CapabilityCall():
                self._move_asset(statement)
            case n.If(condition, then, otherwise):
                add(s.If(operands=(self._atom(condition),), blocks=(self.block(then), self.block(otherwise))))
            case n.Loop():
                self._loop(statement)
            case n.Break():
                add(s.Jump("break"))
            case n.Continue():
                self._out += (self._loop_steps[-1], s.Jump("continue"))
            case n.Return(()) if self._role is FunctionKind.VIEW:
                add(s.Jump("return", operands=(s.Literal("true"),)))
            case n.Return(results):
                if self._last_act:
                    failures, changes = frozenset({f.PAYMENT_FAILED}), frozenset({p.STATE, EVENTS})
                    add(s.Do(operands=(replace(self._last_act, failures=failures, changes=changes),)))
                add(s.Jump("return", operands=self._atoms(results)))
            case n.Assert(condition, failure):
                self._check(self._atom(condition), failure)
            case n.Fail(failure):
                add(s.Abort(failure, self._plan.abort_codes[failure].constant))
            case n.Emit(event, args):
                self._emit(v.pack(self._plan.events[event], self._atoms(args)))
            case n.Release():
                pass
            case n.Send() | n.Invoke() | n.CallClosure() | n.Append() | n.Pop():
                raise CompilerFault(f"{type(statement).__name__} reached the Move backend")
            case _:
                assert_never(statement)

    def _is_kept_apart(self, place: n.Place) -> bool:
        return self._dialect.keeps_version_apart and place.root == VERSION

    def _store(self, place: n.Place, value: s.Expr) -> s.Stmt:
        whole = n.Place(place.root, place.path[:-1])
        if place.path[-1:] == (n.Field(t.LENGTH),) and isinstance(whole.type, t.BoundedListType):
            items = s.borrow(self._place(whole, writing=True), s.BORROW_MUT)
            filler = v.zero(self._plan, whole.type.element)
            return s.Do(operands=(s.apply("runtime::resize", items, value, filler),))
        return s.Store(operands=(self._place(place, writing=True), value))

    def _call(self, call: n.Call) -> None:
        callee = self._plan.functions[call.function]
        changed = _state_locals(self._plan) * callee.writes + (EVENTS,) * callee.emits
        args = (*self._atoms(call.args), *map(s.Name, handed_on(self._plan, callee)))
        name = callee.name + self._dialect.generics(self._plan, callee.assets)
        value = s.Apply(name, operands=args, failures=callee.failures, changes=frozenset(changed))
        self._perform(value, call.targets)

    def _move_asset(self, call: n.CapabilityCall) -> None:
        asset, args = self._plan.assets[asset_of(call)], self._atoms(call.args)
        value = self._dialect.move_asset(self._plan, Operation(call.operation), asset, args)
        if isinstance(value, s.Apply):
            value = replace(value, failures=_OF_ASSETS, changes=frozenset({p.STATE, EVENTS}))
        self._perform(value, call.targets)

    def _perform(self, value: s.Expr, results: tuple[n.Var, ...]) -> None:
        targets = tuple(self._names[target.name] for target in results)
        self._out.append(s.Assign(targets, operands=(value,)) if targets else s.Do(operands=(value,)))

    def _loop(self, loop: n.Loop) -> None:
        index, count = s.Name(self._names[loop.index.name]), self._atom(loop.count)
        if loop.checked and not _is_below(loop.count, loop.limit + 1):
            self._check(s.infix(count, "<=", v.number(loop.limit)), f.LOOP_BOUND)
        step = s.Assign((index.name,), operands=(s.infix(index, "+", v.number(1)),))
        self._loop_steps.append(step)
        body = self.block(loop.body) + ((step,) if walk.falls_through(loop.body) else ())
        self._loop_steps.pop()
        self._out.append(s.Assign((index.name,), operands=(v.number(0),)))
        self._out.append(s.While(operands=(s.infix(index, "<", count),), blocks=(body,)))

    def _emit(self, event: s.Pack) -> None:
        self._out.append(
            s.Do(operands=(s.Apply("event::emit", operands=(event,), changes=frozenset({EVENTS})),))
        )

    def _check(self, condition: s.Expr, failure: str) -> None:
        self._out.append(v.check(self._plan, condition, failure))

    def _expression(self, node: n.Expr) -> s.Expr:
        """Adds the checks that must come first, and gives what remains."""
        operands = self._atoms(walk.operands(node))
        failures = frozenset(expression_failures(node))
        match node := n.core_expression(node):
            case n.Var() | n.Const():
                return operands[0]
            case n.Binary():
                return self._binary(node, operands, failures)
            case n.Compare(op):
                return s.Infix(_COMPARISONS[op], operands=operands)
            case n.Not():
                return s.negate(operands[0])
            case n.Convert(operand, t.IntType() as wanted) if operand.type != wanted:
                return s.Cast(str(wanted), operands=operands, failures=failures)
            case n.Convert(operand, wanted):
                return self._as_bytes(operand) if isinstance(wanted, t.BytesType) else operands[0]
            case n.MulDiv():
                routine = f"runtime::mul_div{'_up' if node.round_up else ''}_{node.a.type}"
                return s.Apply(routine, operands=operands, failures=failures)
            case n.Load(place) if self._is_kept_apart(place):
                return self._dialect.version(self._plan)
            case n.Load(place):
                return self._place(place, writing=False)
            case n.Contains(place):
                return s.apply("table::contains", *self._entry(place, s.BORROW))
            case n.Zero(type_):
                return v.zero(self._plan, type_)
            case n.Build(type_, (present, _)) if t.optional_value(type_):
                assert present == n.Const(True, t.BOOL), "no pass that runs for Move takes a struct apart"
                return s.apply("option::some", operands[1])
            case n.Build(t.StructType(name)):
                return v.pack(self._plan.structs[name], operands)
            case n.Build(type_):
                return s.Vector(self._plan.type_of(*t.children(type_)), operands=operands)
            case n.Length():
                return v.length_of(operands[0])
            case n.ByteAt():
                if node.checked:
                    self._check(s.infix(operands[1], "<", v.length_of(operands[0])), f.OUT_OF_BOUNDS)
                return s.dereference(s.apply("vector::borrow", s.borrow(operands[0]), operands[1]))
            case n.Slice():
                return s.apply("runtime::slice", *operands)
            case n.ToInt():
                return s.Apply("runtime::to_u256", operands=operands, failures=failures)
            case n.HashOf(algorithm, items):
                return self._dialect.hash(algorithm, self._joined(items))
            case n.Join(items):
                return self._joined(items)
            case n.ToHash():
                return operands[0]
            case n.AddressId():
                return s.apply("bcs::to_bytes", s.borrow(operands[0]))
            case n.NativeRecover():
                code = s.Literal(self._plan.abort_codes[f.BAD_SIGNATURE].constant)
                return replace(self._dialect.recover(operands, code), failures=failures)
            case n.Env(key):
                return self._dialect.environment(self._plan, key)
            case n.MakeClosure():
                raise CompilerFault("a closure reached the Move backend")
            case _:
                assert_never(node)

    def _binary(self, node: n.Binary, operands: tuple[s.Expr, ...], failures: frozenset[str]) -> s.Expr:
        type_, right = node.left.type, node.right
        if not isinstance(type_, t.IntType):
            return s.Infix(_BOOLEAN_OPERATORS[node.op], operands=operands)
        if node.op in _OPERATORS:
            return s.Infix(_OPERATORS[node.op], operands=operands, failures=failures)
        if node.op in _DIVISIONS:
            if node.checked and not (isinstance(right, n.Const) and right.value):
                self._check(s.infix(operands[1], "!=", v.number(0)), f.DIVISION_BY_ZERO)
            return s.Infix(_DIVISIONS[node.op], operands=operands)
        # Move's own shifts drop the bits that do not fit, and stop at a count of the width or more.
        if node.op in _SHIFTS and not failures and _is_below(right, type_.bits):
            return s.Infix(_SHIFTS[node.op], operands=operands)
        return s.Apply(f"runtime::{node.op}_{type_}", operands=operands, failures=failures)

    def _joined(self, items: tuple[n.Atom, ...]) -> s.Expr:
        pieces = tuple(map(self._as_bytes, items))
        if len(pieces) == 1:
            return pieces[0]
        return s.apply("runtime::join", s.Vector("vector<u8>", operands=pieces))

    def _as_bytes(self, atom: n.Atom) -> s.Expr:
        value = self._atom(atom)
        if isinstance(atom.type, t.StringType):
            return s.dereference(s.apply(self._dialect.string_bytes, s.borrow(value)))
        if isinstance(atom.type, t.IntType | t.BoolType):
            return s.apply(f"runtime::big_endian<{self._plan.type_of(atom.type)}>", value)
        assert isinstance(atom.type, t.BytesType | t.HashType)
        return value

    def _place(self, place: n.Place, writing: bool) -> s.Expr:
        current = self._variable_or_entry(place, writing)
        for within, step in place.steps():
            if isinstance(step, n.Field):
                current = self._field(current, within, step.name, writing)
            elif isinstance(step, n.Index):
                index = self._atom(step.index)
                if (
                    isinstance(within, t.ArrayType)
                    and step.checked
                    and not _is_below(step.index, within.length)
                ):
                    self._check(s.infix(index, "<", v.number(within.length)), f.OUT_OF_BOUNDS)
                current = _lent("vector", current, writing, index)
        return current

    def _variable_or_entry(self, place: n.Place, writing: bool) -> s.Expr:
        keys, type_ = t.map_shape(place.root.type)
        if not keys:
            return self._root(place, writing)
        self.value_types[self._root(place, writing)] = self._plan.type_of(type_)
        entry, zero = self._entry(place, s.BORROW_MUT if writing else s.BORROW), v.zero(self._plan, type_)
        if writing:
            return s.dereference(s.apply("runtime::slot", *entry, zero))
        # A loop over a list would otherwise copy all of it for each item.
        if place.path[len(keys) :] and any(isinstance(part, t.BoundedListType) for part in t.parts(type_)):
            return s.dereference(s.apply("runtime::peek", *entry, s.borrow(zero)))
        return s.apply("runtime::read", *entry, zero)

    def _field(self, whole: s.Expr, type_: t.Type, name: str, writing: bool) -> s.Expr:
        """The lowering stage has made sure that an optional value is there, and stores no flag alone."""
        if isinstance(type_, t.BoundedListType):
            return v.length_of(whole)
        if t.optional_value(type_):
            return v.is_some(whole) if name == t.PRESENT else _lent("option", whole, writing)
        assert isinstance(type_, t.StructType)
        return s.select(whole, self._plan.structs[type_.name].fields[name])

    def _entry(self, place: n.Place, lend: str) -> tuple[s.Expr, s.Expr]:
        """The table and the key of the map entry that a place leads into."""
        keys = tuple(self._atom(step.key) for step in place.path if isinstance(step, n.Key))
        key = keys[0] if len(keys) == 1 else v.pack(self._plan.keys[place.root.name], keys)
        return s.borrow(self._root(place, lend == s.BORROW_MUT), lend), key

    def _root(self, place: n.Place, writing: bool) -> s.Expr:
        if isinstance(place.root, n.State):
            added = self._plan.added_with(place.root.name)
            holder = self._dialect.added_state(added, writing) if added else _STATE
            return reduce(s.select, self._plan.state_path(place.root.name), holder)
        return self._atom(place.root)

    def _atom(self, atom: n.Atom) -> s.Expr:
        if isinstance(atom, n.Var):
            return s.Name(self._names[atom.name])
        return v.constant(self._plan, atom.type, atom.value)

    def _atoms(self, atoms: tuple[n.Atom, ...]) -> tuple[s.Expr, ...]:
        return tuple(map(self._atom, atoms))


def _lent(module: str, whole: s.Expr, writing: bool, *args: s.Expr) -> s.Expr:
    """What a vector or an option holds."""
    function, lend = ("borrow_mut", s.BORROW_MUT) if writing else ("borrow", s.BORROW)
    return s.dereference(s.apply(f"{module}::{function}", s.borrow(whole, lend), *args))


def _is_below(atom: n.Atom, bound: int) -> bool:
    return isinstance(atom, n.Const) and isinstance(atom.value, int) and atom.value < bound
