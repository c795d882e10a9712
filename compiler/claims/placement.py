"""Which of a module's conditions are checked in which function."""

from proofforge.compiler.claims.term_types import Scope
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.calls import CallGraph
from proofforge.compiler.ir.module import Function, FunctionKind, Module


class Placement:
    """A condition is named by its position among the module's claims."""

    def __init__(self, module: Module, graph: CallGraph) -> None:
        self.graph, self.functions = graph, graph.functions
        self.conditions = {at: each for at, each in enumerate(module.claims) if isinstance(each, c.Condition)}
        self.scopes = {at: Scope.of(module, condition) for at, condition in self.conditions.items()}
        self._attached: dict[tuple[str | None, c.ConditionKind], list[int]] = {}
        for at, condition in self.conditions.items():
            for owner in self.bodies(condition.function) if condition.function else (None,):
                self._attached.setdefault((owner, condition.role), []).append(at)
        self.invariants = self._attached.get((None, c.ConditionKind.INVARIANT), [])
        self._owners = {owner for owner, _ in self._attached}

    def bodies(self, name: str) -> tuple[str, ...]:
        """The functions in which the conditions of this one are checked.

        An entrypoint that the source also calls from within forwards to a helper, which has its place in
        the source. Its `ensures` and `succeeds` speak of those inner calls too.
        """
        function = self.functions[name]
        ending = [type(statement) for statement in function.body[-2:]]
        if function.role is not FunctionKind.HELPER and ending == [n.Call, n.Return]:
            helper = self.functions[self.graph.reached_by(function.body[-2])[0]]
            alike = (helper.params, helper.results) == (function.params, function.results)
            if alike and helper.span == function.span:
                return name, helper.name
        return (name,)

    def concerns(self, function: Function) -> bool:
        return function.name in self._owners or bool(self.kept_by(function))

    def is_demanded(self, requires: int) -> bool:
        """A helper's `requires` must hold at each call. An entrypoint's is only assumed."""
        return self.functions[self.conditions[requires].function or ""].role is FunctionKind.HELPER

    def requires(self, function: str) -> list[int]:
        return self._attached.get((function, c.ConditionKind.REQUIRES), [])

    def ensures(self, function: str) -> list[int]:
        return self._attached.get((function, c.ConditionKind.ENSURES), [])

    def succeeds(self, function: str) -> list[int]:
        return self._attached.get((function, c.ConditionKind.SUCCEEDS), [])

    def premises(self, ensures: int) -> list[int]:
        """The `requires` that it assumes. An override cannot weaken what it inherits by adding one."""
        claim = self.conditions[ensures]
        stated = self.requires(claim.function or "")
        return [each for each in stated if self.conditions[each].inherited >= claim.inherited]

    def kept_by(self, function: Function) -> list[int]:
        """The invariants that must hold after the function."""
        return [] if function.role in (FunctionKind.HELPER, FunctionKind.VIEW) else self.invariants
