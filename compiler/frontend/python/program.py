"""What is known about the contract as a whole while its functions are lowered one by one."""

import ast
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Span
from proofforge.compiler.frontend.python.bodies.aliasing import Journal
from proofforge.compiler.frontend.python.bodies.operands import Operand
from proofforge.compiler.frontend.python.errors import Code, Report
from proofforge.compiler.frontend.python.symbols import Broken, Class, Routine, Signature
from proofforge.compiler.ir.module import Asset, Event, Function, FunctionKind, StateVariable
from proofforge.compiler.ir.prints import Print


@dataclass
class Program:
    lower: Callable[[Any, ast.expr, t.Type | None], Operand]
    """Lowers any expression in a `Body`. It is handed in, since the parts that it is made of call it back."""
    is_prelude: bool = False
    """The prelude alone may fail with a built-in name."""
    report: Report = field(default_factory=Report)
    named_types: dict[str, Class] = field(default_factory=dict)
    ancestry: list[Class] = field(default_factory=list)
    """The method resolution order of the contract that is being built."""
    state: dict[str, StateVariable | Broken] = field(default_factory=dict)
    assets: dict[str, Asset] = field(default_factory=dict)
    """Until the module is put together, each is also in `state`, as an address for `__init__` to store."""
    events: dict[Class, Event] = field(default_factory=dict)
    emitted: dict[str, Class] = field(default_factory=dict)
    methods: set[Routine] = field(default_factory=set)
    """The contract's methods that no other overrides."""
    routines: list[Routine] = field(default_factory=list)
    """Those to lower. The list grows as calls reach more."""
    function_names: dict[Routine, str] = field(default_factory=dict)
    shared_bodies: dict[Routine, str] = field(default_factory=dict)
    """For each entrypoint that is also called from within, the helper that holds its body."""
    functions: dict[str, Function] = field(default_factory=dict)
    journals: dict[str, Journal] = field(default_factory=dict)
    prints: dict[Span, Print] = field(default_factory=dict)
    expanded: int = 0
    """How many values aggregate constants and comparisons have been spelled out to."""
    _taken: Counter[str] = field(default_factory=Counter)

    def reach(self, routine: Routine) -> str:
        """The routine's name in the IR. Asking for it puts the routine in line to be lowered."""
        if routine not in self.function_names:
            self.function_names[routine] = self.unique_name(routine.node.name)
            self.routines.append(routine)
        return self.function_names[routine]

    def role_of(self, routine: Routine) -> FunctionKind:
        """An overridden entrypoint lives on only as a helper, for `super()` to call."""
        if routine in self.methods and isinstance(routine.signature, Signature):
            return routine.signature.role
        return FunctionKind.HELPER

    def note_emitted(self, event: Class) -> None:
        if self.emitted.setdefault(event.name, event) is not event:
            message = f"the contract emits another event named `{event.name}`"
            hint = "clients know an event by its name; rename one, or import the one from the other's file"
            raise event.scope.refuse(Code.DUPLICATE, message, event.node, hint)

    def unique_name(self, stem: str, derived: bool = False) -> str:
        number = max(self._taken[stem], derived)
        self._taken[stem] = number + 1
        return f"{stem}.{number}" if number else stem
