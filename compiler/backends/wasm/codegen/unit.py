"""What all the generators of one module share."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass, field

from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.backends.wasm.assembler.linker import Program
from proofforge.compiler.backends.wasm.planning.layout import Layout
from proofforge.compiler.backends.wasm.planning.plan import Plan
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Node
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import EventField, Method
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Event, Function, FunctionKind, Module


@dataclass
class Unit:
    module: Module
    context: BuildContext
    graph: CallGraph
    layout: Layout
    plan: Plan
    program: Program
    frame_sizes: dict[str, int] = field(default_factory=dict)
    marks_statements: bool = False
    """For the cost model. The binary stays the same."""
    spellings: dict[t.Type, str] = field(default_factory=dict)
    """Types whose JSON a standard dictates. The bridge defines `$json.NAME` and `$out.NAME` for each."""
    _shared: dict[Hashable, str] = field(default_factory=dict)

    def signature(self, function: Function) -> Method:
        """Of a public function, in the types that travel."""
        interface = self.context.interface
        if function.role is FunctionKind.MIGRATE and interface.migrate:
            return interface.migrate
        return interface.method(function.public_name or "") or Method("", interface.init_params)

    def fields(self, event: Event) -> tuple[EventField, ...]:
        """In the types that travel."""
        return self.context.source.events_by_name()[event.name].fields

    def shared(self, key: Hashable, words: tuple[str, ...], define: Callable[[str], Node]) -> str:
        """The name of a generated function, which `define` builds the first time that `key` is seen."""
        if key not in self._shared:
            name = w.symbol(*words)
            if name in self.program.definitions:
                name = w.symbol(*words, str(len(self._shared)))
            self._shared[key] = name
            self.program.definitions[name] = ()
            self.program.add(define(name))
        return self._shared[key]


Extension = Callable[[Unit, n.CapabilityCall, list[Node]], tuple[list[Node], list[Node]]]
"""How a bridge generates a capability call: from its arguments to its code and then its results."""
