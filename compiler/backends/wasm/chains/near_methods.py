"""The names of the methods that a NEAR build adds, and the parts from which a method is put together."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Final

from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node
from proofforge.compiler.ir.module import Function, FunctionKind

INIT_METHOD: Final = "new"
MIGRATE_METHOD: Final = "migrate_state"
UPGRADE_METHOD: Final = "upgrade_code"
RECEIVE_METHOD: Final = "ft_on_transfer"


def method_name(function: Function) -> str:
    return function.public_name or (INIT_METHOD if function.role is FunctionKind.INIT else MIGRATE_METHOD)


def method_symbol(function: Function) -> str:
    return w.symbol("method", method_name(function))


@dataclass(frozen=True)
class Wire:
    """How a call reaches a function, and how its result leaves."""

    opening: Code
    """Checks the deposit, and leaves the arguments in their place."""
    answering: Callable[[Node], Node]
    """Takes the result, if the function has one."""
    closing: Code = field(default_factory=list)
    logs: bool = False
