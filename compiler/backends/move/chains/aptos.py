"""The Aptos dialect: the state is a resource at the package's address, and the caller is a signer."""

from dataclasses import replace
from typing import ClassVar, Final, assert_never

from proofforge.compiler.backends.move.backend import generate_package
from proofforge.compiler.backends.move.chains import aptos_assets as assets
from proofforge.compiler.backends.move.codegen import values as v
from proofforge.compiler.backends.move.codegen.dialect import ChainLimits, Dialect, Door, Doorway
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.backends.move.syntax.printer import Printer
from proofforge.compiler.backends.protocol import BackendOutput, BuildContext
from proofforge.compiler.contract.failures import WRONG_CODE_VERSION
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Module
from proofforge.compiler.ir.operations.assets import Operation
from proofforge.compiler.lowering.versions import VERSION

_MANIFEST: Final = """\
[package]
name = "{name}"
version = "1.0.0"

[addresses]
{name} = "_"

[dependencies.AptosFramework]
git = "https://github.com/aptos-labs/aptos-framework.git"
rev = "mainnet"
subdir = "aptos-framework"
"""
_PACKAGE_SIGNER: Final = s.Local(p.PACKAGE_SIGNER, "&signer")
_BLANK: Final = "FILL_IN"


class Aptos(Dialect):
    edition_2024 = False
    limits = ChainLimits(
        # Aptos allows 64, but the VM that proves our builds allows no more than this.
        struct_fields=30,
        structs=200,
        layout_nodes=256,
        state_bytes=1 << 20,
        argument_bytes=1 << 16,
        transaction_bytes=1 << 16,
        event_bytes=1 << 20,
        events_per_call=None,
        entries_per_call=8_000,
        written_bytes_per_call=10 << 20,
        event_bytes_per_call=10 << 20,
    )
    imports: ClassVar = {
        **{name: f"std::{name}" for name in ("bcs", "hash", "option", "signer", "string", "vector")},
        **{name: f"aptos_std::{name}" for name in ("aptos_hash", "from_bcs", "table")},
        **{name: f"aptos_framework::{name}" for name in ("block", "event", "object", "timestamp")},
        **{name: f"aptos_framework::{name}" for name in ("fungible_asset", "primary_fungible_store")},
        "Option": "std::option::Option",
        "String": "std::string::String",
        "Table": "aptos_std::table::Table",
    }
    environment_needs: ClassVar = {n.EnvKey.CALLER: (p.CALLER,)}
    asset_needs: ClassVar = assets.NEEDS
    event_abilities = "drop, store"
    event_attribute = "event"
    added_abilities = "key"
    lasting_modifiers = ("public", "entry")
    string_bytes = "string::bytes"
    runtime_rewrites = ((r"(?<![&\w])mut ", ""), (r"sui::address::from_bytes", "from_bcs::to_address"))

    def manifest(self, plan: p.Plan) -> str:
        return _MANIFEST.format(name=plan.module)

    def environment(self, plan: p.Plan, key: n.EnvKey) -> s.Expr:
        spelled: dict[n.EnvKey, s.Expr] = {
            n.EnvKey.CALLER: s.Name(p.CALLER),
            n.EnvKey.SELF_ADDRESS: _address(plan),
            n.EnvKey.BLOCK_TIME: s.apply("timestamp::now_seconds"),
            n.EnvKey.BLOCK_HEIGHT: s.apply("block::get_current_block_height"),
        }
        return spelled[key]

    def hash(self, algorithm: n.Algorithm, data: s.Expr) -> s.Expr:
        return s.apply("hash::sha2_256" if algorithm is n.Algorithm.SHA256 else "aptos_hash::keccak256", data)

    def recover(self, operands: tuple[s.Expr, ...], abort_code: s.Expr) -> s.Apply:
        return s.apply("runtime::recover_signer", *operands, abort_code)

    def new_table(self) -> s.Expr:
        return s.apply("table::new")

    def own_state(self, plan: p.Plan) -> tuple[tuple[s.Local, s.Expr], ...]:
        return assets.fields(plan)

    def move_asset(
        self, plan: p.Plan, operation: Operation, asset: p.AssetPlan, args: tuple[s.Expr, ...]
    ) -> s.Expr:
        return assets.perform(_address(plan), operation, asset, args)

    def before_return(self, function: p.FunctionPlan) -> s.Apply | None:
        return assets.DELIVER if assets.SENDS in function.needs else None

    def own_details(self, plan: p.Plan) -> dict[str, Json]:
        return assets.details(plan)

    def on_publish(
        self, plan: p.Plan, state: s.Pack | None, added: tuple[s.Pack, ...]
    ) -> tuple[s.Function, ...]:
        body = _set_up(plan, (state, *added) if state else added)
        return (s.Function("init_module", (_PACKAGE_SIGNER,), (), body),) if body else ()

    def added_state(self, added: p.AddedState, writing: bool) -> s.Expr:
        return s.Name(added.local)

    def migration(self, plan: p.Plan, function: s.Function, added: tuple[s.Pack, ...]) -> s.Function:
        holder = plan.added_with(VERSION.name)
        assert plan.upgrade and holder, "a first version stores none"
        stored = s.select(
            s.apply(f"borrow_global<{holder.name}>", _address(plan)), holder.fields[VERSION.name]
        )
        is_fresh = s.infix(_exists(plan, holder), "&&", s.infix(stored, "==", v.number(plan.upgrade.tag)))
        body = (
            s.If(operands=(is_fresh,), blocks=((s.Jump("return"),), ())),
            *(
                v.check(plan, _exists(plan, each), WRONG_CODE_VERSION)
                for each in plan.added
                if not each.is_new
            ),
            *_set_up(plan, added),
            *function.body,
        )
        return replace(function, modifier="public(friend)", body=body)

    def migration_details(self, plan: p.Plan) -> dict[str, Json]:
        return {"module": _migration_module(plan), "blank": _BLANK}

    def friends(self, plan: p.Plan, migration: s.Function) -> dict[str, list[str]]:
        """Aptos runs `init_module` of each module that an upgrade brings, in the upgrade's transaction.

        So the migration cannot be left out, be repeated or fail on its own. It also gets the package's signer
        there, to store what is new. No module may be dropped, so those of earlier upgrades stay, empty.
        """
        assert plan.upgrade
        given = [s.Let((each,), operands=(s.Literal(_BLANK),), typed=True) for each in migration.params[1:]]
        args = (s.Name(each.name) for each in (_PACKAGE_SIGNER, *migration.params[1:]))
        call = s.apply(f"{plan.module}::{plan.module}::{migration.name}", *args)
        doc = (
            f"Before you publish, write each argument of `@migrate` in place of its {_BLANK}."
            if given
            else ""
        )
        printer = Printer(self.edition_2024)
        printer.function(
            s.Function("init_module", (_PACKAGE_SIGNER,), (), (*given, s.Do(operands=(call,))), doc=doc)
        )
        earlier = (
            name for name in plan.upgrade.old_modules if name not in (plan.module, plan.runtime_module)
        )
        return {**{name: [] for name in earlier}, _migration_module(plan): printer.lines}

    def is_publisher(self, plan: p.Plan) -> s.Expr:
        return s.apply("runtime::is_publisher", s.Name(p.CALLER), _address(plan))

    def doorway(self, plan: p.Plan, function: p.FunctionPlan, door: Door) -> Doorway:
        sender = s.Name(p.SENDER)
        match door:
            case Door.TRANSACTION:
                return Doorway(
                    (s.Local(p.SENDER, "&signer"),),
                    caller=s.apply("signer::address_of", sender),
                    payer=sender,
                )
            case Door.PACKAGE:
                # Not a signer: a user hands theirs to every package that they call.
                caller = s.apply("object::address_from_extend_ref", sender)
                payer = s.borrow(s.apply("object::generate_signer_for_extending", sender))
                return Doorway((s.Local(p.SENDER, "&object::ExtendRef"),), caller=caller, payer=payer)
            case Door.MIGRATION:
                return Doorway(
                    (_PACKAGE_SIGNER,), caller=s.apply("runtime::publisher", s.Name(_PACKAGE_SIGNER.name))
                )
            case Door.VIEW:
                return Doorway(attribute="view")
            case Door.INNER:
                return Doorway()
            case _:
                assert_never(door)

    def find_state(self, plan: p.Plan, function: p.FunctionPlan) -> s.Block:
        borrow = f"borrow_global{'_mut' if function.writes else ''}"
        return tuple(
            s.Assign((local,), operands=(s.apply(f"{borrow}<{struct}>", _address(plan)),))
            for local, struct in _resources(plan, function).items()
        )

    def acquired(self, plan: p.Plan, function: p.FunctionPlan) -> tuple[str, ...]:
        return tuple(_resources(plan, function).values())

    def call_details(self, function: p.FunctionPlan) -> dict[str, Json]:
        return {}


def generate(module: Module, context: BuildContext) -> BackendOutput:
    return generate_package(module, context, Aptos())


def _address(plan: p.Plan) -> s.Literal:
    return s.Literal(f"@{plan.module}")


def _resources(plan: p.Plan, function: p.FunctionPlan) -> dict[str, str]:
    """Those that the function uses, by their locals."""
    every = {p.STATE: p.STATE_STRUCT, **{added.local: added.name for added in plan.added}}
    return {local: struct for local, struct in every.items() if local in function.needs}


def _exists(plan: p.Plan, added: p.AddedState) -> s.Expr:
    return s.apply(f"exists<{added.name}>", _address(plan))


def _set_up(plan: p.Plan, resources: tuple[s.Pack, ...]) -> s.Block:
    package = s.Name(_PACKAGE_SIGNER.name)
    calls = [s.apply("runtime::require_object", package)] if plan.reads_own_address else []
    calls += (s.apply("move_to", package, resource) for resource in resources)
    return tuple(s.Do(operands=(call,)) for call in calls)


def _migration_module(plan: p.Plan) -> str:
    """With the tag, so that another upgrade of the same version is never taken for this one."""
    assert plan.upgrade
    return f"{plan.module}_v{plan.upgrade.version}_{plan.upgrade.tag:012x}"
