"""Generate what ties a contract to its proxy, which runtime/proxy.yul holds.

One deployment makes both, and runs `__init__` on the proxy's storage. The implementation has no initialiser.
"""

from __future__ import annotations

from typing import Final

from proofforge.compiler.backends.evm.codegen.builder import Builder
from proofforge.compiler.backends.evm.codegen.words import Word
from proofforge.compiler.backends.evm.planning import abi, proxy
from proofforge.compiler.backends.evm.planning.abi import WORD
from proofforge.compiler.backends.evm.planning.plan import Migration
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.contract.failures import BAD_INPUT, WRONG_CODE_VERSION

CONSTANTS: Final = {
    "IMPLEMENTATION_SLOT": proxy.IMPLEMENTATION_SLOT,
    "ADMIN_SLOT": proxy.ADMIN_SLOT,
    "UPGRADED_TOPIC": abi.digest(proxy.event_signature(proxy.UPGRADED)),
    "ADMIN_CHANGED_TOPIC": abi.digest(proxy.event_signature(proxy.ADMIN_CHANGED)),
}
ADMINS_ROUTINES: Final = {"upgrade_to_and_call": proxy.UPGRADE, "change_admin": proxy.CHANGE_ADMIN}
_CASES: Final = tuple(
    (abi.selector(proxy.method_signature(method)), (y.call(name),))
    for name, method in ADMINS_ROUTINES.items()
)
BODY: Final = (y.Switch(y.call("shr", 224, y.call("calldataload", 0)), _CASES, (y.call("forward"),)),)
IS_CALLED_DIRECTLY: Final = y.call("iszero", y.call("sload", proxy.IMPLEMENTATION_SLOT))
"""Only a proxy's storage names an implementation, and the proxy has just warmed that slot."""

_DATA: Final = 4 + WORD
MIGRATION_ARGUMENTS: Final = _DATA + 4


def deploy_implementation(b: Builder, offset: y.Expr, size: Word) -> None:
    """Its code lies at `offset` in the running code. This overwrites all memory."""
    b.mstore(0, int.from_bytes(proxy.COPIER))
    b.do("codecopy", WORD, offset, size)
    initcode = (WORD - len(proxy.COPIER), b.op("add", size, len(proxy.COPIER)))
    [implementation] = b.call("create", 0, *initcode, results=1)
    # It fails only for want of gas.
    b.statements.append(y.If(y.call("iszero", implementation), (y.call("revert", 0, 0),)))
    b.call("set_implementation", implementation)
    b.call("set_admin", y.call("caller"))


def check_succession(b: Builder, migration: Migration, has_arguments: bool) -> None:
    """The old code must be the very build that this one was checked against."""
    old_code = b.read("extcodehash", y.call("calldataload", 4))
    b.fail_if(b.op("xor", old_code, migration.old_code_hash), WRONG_CODE_VERSION)
    selector = b.op("shr", 224, b.op("calldataload", _DATA))
    other_call = b.op("iszero", b.op("eq", selector, abi.selector(migration.signature)))
    has_data = 1 if has_arguments else b.op("gt", y.call("calldatasize"), _DATA)
    b.fail_if(b.op("and", other_call, has_data), BAD_INPUT)


def confirm_migration(b: Builder, migration: Migration) -> None:
    b.mstore(0, migration.entry.selector)
    b.do("return", 0, WORD)
