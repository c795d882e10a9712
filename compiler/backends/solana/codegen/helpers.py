"""The calling convention of helpers.

Words are passed as they are and all else by address, in r1 to r5. With more than five, r5 points at
the rest. A first result that is a word comes back in r1, and each other result through an address
that follows the arguments.
"""

from collections.abc import Sequence
from typing import Final

from proofforge.compiler.backends.solana.codegen import blocks
from proofforge.compiler.backends.solana.codegen.scope import Scope
from proofforge.compiler.backends.solana.planning.layout import is_word, size_of
from proofforge.compiler.backends.solana.syntax.code import Argument, Memory, Register, Word
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import nodes as n

_IN_REGISTERS: Final = 5


def _results_in_register(results: Sequence[t.Type]) -> int:
    return int(bool(results) and is_word(results[0]))


def call(scope: Scope, statement: n.Call) -> None:
    code, targets = scope.code, statement.targets
    arguments: list[Argument] = [
        scope.word(a) if is_word(a.type) else scope.memory(a) for a in statement.args
    ]
    direct = _results_in_register([target.type for target in targets])
    staged: list[tuple[n.Var, Memory]] = []
    for target in targets[direct:]:
        if is_word(target.type) or target in statement.args:
            staged.append((target, code.slot(size_of(target.type))))
            arguments.append(staged[-1][1])
        else:
            arguments.append(scope.memory_for(target))
    if len(arguments) > _IN_REGISTERS:
        rest = arguments[_IN_REGISTERS - 1 :]
        arguments[_IN_REGISTERS - 1 :] = [table := code.slot(8 * len(rest))]
        for position, argument in enumerate(rest):
            code.store(
                table.at(8 * position), code.address(argument) if isinstance(argument, Memory) else argument
            )
    result = scope.register_for(targets[0]) if direct else None
    code.call(scope.unit.symbols[statement.function], *arguments, result=result, may_fail=True)
    for target, slot in staged:
        scope.read(target, slot)


class Callee:
    """A helper's side of a call."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        code, function = scope.code, scope.function
        self.direct = _results_in_register(function.results)
        count = len(function.params) + len(function.results) - self.direct
        arguments: list[Register] = list(code.arrive(min(count, _IN_REGISTERS)))
        if count > _IN_REGISTERS:
            table = Memory(arguments.pop().number)
            arguments += [code.load(table.at(8 * position)) for position in range(count - len(arguments))]
        for param, argument in zip(function.params, arguments, strict=False):
            if is_word(param.type):
                scope.values[param.name] = argument
            else:
                scope.read(param, Memory(argument.number), lasting=True)
        scope.outputs = [Memory(argument.number) for argument in arguments[len(function.params) :]]

    def leave_with_word(self, word: Word) -> None:
        """For a helper whose one result is an integer of any width."""
        code = self.scope.code
        for output in self.scope.outputs:
            code.store(output, word)
            blocks.clear(code, output.at(8), size_of(self.scope.function.results[0]) - 8)
        code.leave(word if self.direct else None)

    def leave(self, values: tuple[n.Atom, ...]) -> None:
        for output, value in zip(self.scope.outputs, values[self.direct :], strict=True):
            if self.scope.value(value) != output:
                self.scope.write(output, value)
        self.scope.code.leave(self.scope.word(values[0]) if self.direct else None)
