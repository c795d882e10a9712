"""Translates a function of the IR to Python, with probes.

Only the common statements are spelt out. The reference runs each of the others, and everything that concerns
the call's surroundings, so a new node of the IR only has to be listed among those that are handed over.
"""

from collections.abc import Callable, Iterable, Mapping
from typing import Any, Final, assert_never

from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import zero
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import walk
from proofforge.compiler.ir.module import Function, FunctionKind
from proofforge.compiler.reference import operators
from proofforge.compiler.reference.interpreter import Frame
from proofforge.compiler.reference.world import Exhausted
from proofforge.testkit.fuzz.search.probes import Unit

_RELATIONS: Final = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_CHECKED: Final = {"add": "+", "sub": "-", "mul": "*", "div": "//", "mod": "%"}
_UNCHECKED: Final = {"and": "&", "or": "|", "xor": "^", "shr": ">>"}
MESSAGE_FIELDS: Final = {
    n.EnvKey.CALLER: "caller",
    n.EnvKey.BLOCK_TIME: "time",
    n.EnvKey.BLOCK_HEIGHT: "height",
    n.EnvKey.ATTACHED_VALUE: "value",
}


def translate(unit: Unit, function: Function, name: str, helpers: Mapping[str, str]) -> None:
    """Defines `name(invocation, *args)` in the unit. `helpers` names those that it may call directly."""
    try:
        unit.define(_Writer(unit, helpers).function(function, name))
    except (SyntaxError, RecursionError, MemoryError):  # Python limits how deep blocks nest.
        unit.globals[name] = _interpreted(function)


def _interpreted(function: Function) -> Callable[..., Any]:
    return lambda invocation, *args: Frame(invocation, function, args).run()


def tuple_of(parts: Iterable[str]) -> str:
    return "(" + "".join(f"{part}, " for part in parts) + ")"


class _Writer:
    def __init__(self, unit: Unit, helpers: Mapping[str, str]) -> None:
        self._unit, self._helpers, self._constant = unit, helpers, unit.constant
        self._locals: dict[str, str] = {}
        self._lines: list[str] = []
        self._depth = 1

    def function(self, function: Function, name: str) -> str:
        self._lines.append(f"def {name}{tuple_of(['call', *map(self._atom, function.params)])}:")
        self._line("storage, transaction = call.world.storage, call.transaction")
        self._limit()
        self._block(function.body, indent=0)
        self._line("return ()")
        return "\n".join(self._lines)

    def _line(self, text: str) -> None:
        self._lines.append(" " * self._depth + text)

    def _limit(self) -> None:
        self._line(
            f"if transaction.statements > call.world.max_statements: raise {self._constant(Exhausted)}"
        )

    def _fail_if(self, condition: str, failure: str) -> None:
        raised = f"{self._constant(operators.Failure)}({self._constant(failure)})"
        self._line(f"if {condition}: hit({self._unit.site()}); raise {raised}")

    def _atom(self, atom: n.Atom) -> str:
        if isinstance(atom, n.Const):
            return self._constant(atom.value)
        return self._locals.setdefault(atom.name, f"v{len(self._locals)}")

    def _atoms(self, atoms: Iterable[n.Atom]) -> str:
        return tuple_of(map(self._atom, atoms))

    def _block(self, block: n.Block, indent: int = 1) -> None:
        self._depth += indent
        self._line(f"hit({self._unit.site()}); transaction.statements += {len(block)}")
        for statement in block:
            self._statement(statement)
        self._depth -= indent

    def _statement(self, statement: n.Stmt) -> None:
        line, atom = self._line, self._atom
        match statement:
            case n.Assign():
                self._assign(statement)
            case n.If(condition, then, otherwise):
                line(f"if {atom(condition)}:")
                self._block(then)
                line("else:")
                self._block(otherwise)
            case n.Assert(condition, failure):
                self._fail_if(f"not {atom(condition)}", failure)
                line(f"hit({self._unit.site()})")
            case n.Fail(failure):
                self._fail_if("True", failure)
            case n.Store(place, value) if not _ends_in_a_measure(place):
                self._store(place, atom(value))
            case n.Return(values):
                line(f"return {self._atoms(values)}")
            case n.Break():
                line("break")
            case n.Continue():
                line("continue")
            case n.Loop(index, count, limit, body):
                self._fail_if(f"{atom(count)} > {limit:d}", f.LOOP_BOUND)
                line(f"hit(({self._unit.site()}, min({atom(count)}, 4)))")
                line(f"for {atom(index)} in range({atom(count)}):")
                self._depth += 1
                line("transaction.statements += 1")
                self._limit()
                self._block(body, indent=0)
                self._depth -= 1
            case n.Call(targets, function, args) if function in self._helpers:
                given = tuple_of(["call", *map(atom, args)])
                line(f"{self._atoms(targets)} = {self._helpers[function]}{given}")
            case n.Emit(event, args):
                line(f"call.emit({self._constant(event)}, {self._atoms(args)})")
            case n.Release():
                pass
            case n.Store() | n.Delete() | n.Push() | n.Take() | n.Append() | n.Pop() | n.Call():
                self._hand_over(statement)
            case n.CallClosure() | n.Send() | n.MoveAsset() | n.Invoke() | n.CapabilityCall():
                self._hand_over(statement)
            case _:
                assert_never(statement)

    def _hand_over(self, statement: n.Stmt) -> None:
        """To the reference, as a function of this one statement."""
        given = tuple(dict.fromkeys(each for each in walk.operands(statement) if isinstance(each, n.Var)))
        changed = tuple(filter(None, (*walk.targets(statement), walk.changed_in_part(statement))))
        results = tuple(each.type for each in changed)
        alone = Function("", FunctionKind.HELPER, given, results, (statement, n.Return(changed)))
        run = self._constant(_interpreted(alone))
        self._line(f"{self._atoms(changed)} = {run}{tuple_of(['call', *map(self._atom, given)])}")
        self._line(f"hit({self._unit.site()}); transaction.statements -= 2")

    def _assign(self, statement: n.Assign) -> None:
        line, atom, target = self._line, self._atom, self._atom(statement.target)
        match value := statement.value:
            case n.Var() | n.Const():
                line(f"{target} = {atom(value)}")
            case n.Compare(op, left, right):
                line(f"it = {atom(left)} {_RELATIONS[op]} {atom(right)}")
                line(f"hit(feature := {self._unit.site(statement)} + it)")
                line(f"log((feature, {atom(left)}, {atom(right)})); {target} = it")
            case n.Not(operand):
                line(f"{target} = not {atom(operand)}")
            case n.Binary(op, left, right) if op in _UNCHECKED:
                line(f"{target} = {atom(left)} {_UNCHECKED[op]} {atom(right)}")
            case n.Binary(op, left, right) if op in _CHECKED and left.type != t.NAT:
                if op in (n.BinaryOp.DIV, n.BinaryOp.MOD):
                    self._fail_if(f"not {atom(right)}", f.DIVISION_BY_ZERO)
                self._fit(target, f"{atom(left)} {_CHECKED[op]} {atom(right)}", left.type)
            case n.Binary(op, left, right):
                operands = (self._constant(op), atom(left), atom(right), self._constant(left.type))
                line(f"{target} = {self._constant(operators.binary)}{tuple_of(operands)}")
            case n.Convert(operand, t.IntType() | t.SignedType()):
                self._fit(target, atom(operand), value.type)
            case n.Load(place):
                line(f"{target} = {self._descend(place)[1]}")
            case n.Contains(place):
                line(f"{target} = {self._key(place)} in storage")
            case n.Env(key) if key in MESSAGE_FIELDS:
                line(f"{target} = call.message.{MESSAGE_FIELDS[key]}")
            case n.Zero(type_):
                line(f"{target} = {self._constant(zero(type_))}")
            case n.Build(_, items):
                line(f"{target} = {self._atoms(items)}")
            case n.Convert() | n.Env() | n.MulDiv() | n.Unary() | n.MakeClosure() | n.AddressId():
                self._hand_over(statement)
            case n.Length() | n.ByteAt() | n.Slice() | n.Join() | n.ToBytes() | n.FromBytes() | n.ToInt():
                self._hand_over(statement)
            case n.HashOf() | n.ToHash() | n.RecoverSigner() | n.NativeRecover():
                self._hand_over(statement)
            case _:
                assert_never(value)

    def _fit(self, target: str, value: str, type_: t.Type) -> None:
        assert isinstance(type_, t.IntType | t.SignedType)
        self._line(f"{target} = {value}")
        self._fail_if(f"not {type_.min:d} <= {target} <= {type_.max:d}", f.OVERFLOW)

    def _key(self, place: n.Place) -> str:
        keys = (self._atom(step.key) for step in place.path if isinstance(step, n.Key))
        return tuple_of([self._constant(self._unit.contract), self._constant(place.root.name), *keys])

    def _descend(self, place: n.Place) -> tuple[list[tuple[str, str]], str]:
        """Each aggregate around a place, with the position that is taken in it, and the place's value."""
        if isinstance(place.root, n.Var):
            value = self._atom(place.root)
        else:
            value = (
                f"storage.get({self._key(place)}, {self._constant(zero(t.map_shape(place.root.type)[1]))})"
            )
        around: list[tuple[str, str]] = []
        for type_, step in place.steps():
            if isinstance(step, n.Key):
                continue
            self._line(f"{(whole := f'whole{len(around)}')} = {value}")
            if isinstance(step, n.Index):
                self._fail_if(f"{(at := self._atom(step.index))} >= len({whole})", f.OUT_OF_BOUNDS)
            elif isinstance(type_, t.StructType):
                at = str(type_.position(step.name))
            elif step.name == t.VALUE:
                self._fail_if(f"not {whole}", f.OUT_OF_BOUNDS)
                at = "0"
            else:
                return around, f"len({whole})" if step.name == t.LENGTH else f"len({whole}) == 1"
            around.append((whole, at))
            value = f"{whole}[{at}]"
        return around, value

    def _store(self, place: n.Place, value: str) -> None:
        for whole, at in reversed(self._descend(place)[0]):
            value = f"(*{whole}[:{at}], {value}, *{whole}[{at} + 1:])"
        if isinstance(place.root, n.Var):
            self._line(f"{self._atom(place.root)} = {value}")
        else:
            self._line(f"transaction.write({self._key(place)}, {value})")


def _ends_in_a_measure(place: n.Place) -> bool:
    """A list's length, or whether an optional value is present."""
    return any(
        not isinstance(type_, t.StructType) and step in (n.Field(t.LENGTH), n.Field(t.PRESENT))
        for type_, step in place.steps()
    )
