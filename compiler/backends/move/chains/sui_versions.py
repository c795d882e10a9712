"""Upgrades on Sui, where every old version of a package stays callable and `init` runs only for the first.

No struct may change, so the version and each upgrade's variables hang from the state as dynamic fields.
"""

from dataclasses import replace
from typing import Final

from proofforge.compiler.backends.move.codegen import values as v
from proofforge.compiler.backends.move.codegen.dialect import INITIALIZED
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.planning.names import Namespace
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.contract.failures import NOT_DEPLOYER, WRONG_CODE_VERSION

PUBLISHER: Final = s.select(s.Name(p.STATE), "publisher")
_NOBODY: Final = s.Literal("@0x0")


def version() -> s.Expr:
    return s.apply("runtime::stored_version", _owner(writing=False))


def set_version(tag: s.Expr) -> s.Expr:
    return s.apply("runtime::store_version", _owner(writing=True), tag)


def added_state(added: p.AddedState, writing: bool) -> s.Expr:
    borrow = f"sui::dynamic_field::borrow{'_mut' * writing}<vector<u8>, {added.name}>"
    return s.dereference(s.apply(borrow, _owner(writing), v.text_bytes(added.name)))


def attach(added: s.Pack) -> s.Stmt:
    name = v.text_bytes(added.struct)
    return s.Do(operands=(s.apply("sui::dynamic_field::add", _owner(writing=True), name, added),))


def markers(plan: p.Plan, attempt: int) -> list[str]:
    """The last is a struct that this version is the first to declare, so its id is this version's own."""
    first = next(added.name for added in plan.added if added.is_new)
    return [first, *(f"{first}Attempt{number}" for number in range(2, attempt + 1))]


def is_initialized(plan: p.Plan) -> s.Expr:
    """A state that `migration` has shut was initialised."""
    return s.infix(INITIALIZED, "||", s.infix(PUBLISHER, "==", _NOBODY)) if plan.upgrade else INITIALIZED


def migration(
    plan: p.Plan, function: s.Function, added: tuple[s.Pack, ...], marker: str, shuts: bool
) -> s.Function:
    """With `shuts`, it locks out old code that looks at no version.

    That code refuses every call until it is initialised, and lets only the publisher initialise it.
    """
    state, *rest = function.params
    names = {param.name for param in function.params}
    for statement in s.statements(function.body):
        names.update(statement.targets if isinstance(statement, s.Assign) else ())
    cap = s.Local(Namespace(names).claim("upgrade_cap"), "&sui::package::UpgradeCap")
    owns = s.apply(f"runtime::upgrades<{marker}>", s.Name(cap.name))
    has_run = s.apply("sui::dynamic_field::exists_", _owner(writing=False), v.text_bytes(added[0].struct))
    shutting = (s.Store(operands=(INITIALIZED, s.Literal("false"))), s.Store(operands=(PUBLISHER, _NOBODY)))
    checks: list[s.Stmt] = [
        v.check(plan, owns, NOT_DEPLOYER),
        v.check(plan, s.negate(has_run), WRONG_CODE_VERSION),
    ]
    if shuts:
        # Before the body, which may return early. A state that was never initialised must still fail there.
        checks.append(s.If(operands=(INITIALIZED,), blocks=(shutting, ())))
    body = (*checks, *map(attach, added), *function.body)
    return replace(function, modifier="entry", params=(state, cap, *rest), body=body)


def _owner(writing: bool) -> s.Expr:
    return s.borrow(s.select(s.Name(p.STATE), "id"), s.BORROW_MUT if writing else s.BORROW)
