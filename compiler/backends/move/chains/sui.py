"""The Sui dialect: the state is a shared object, and the caller and the time are passed in."""

import logging
from collections.abc import Collection
from dataclasses import replace
from typing import ClassVar, Final, assert_never

from proofforge.compiler.backends.move.backend import generate_package
from proofforge.compiler.backends.move.chains import sui_coins as coins
from proofforge.compiler.backends.move.chains import sui_versions as versions
from proofforge.compiler.backends.move.codegen.dialect import ChainLimits, Dialect, Door, Doorway, state_type
from proofforge.compiler.backends.move.codegen.round_trips import hide_round_trips
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.planning.names import Namespace
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.backends.protocol import BackendOutput, BuildContext
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Module
from proofforge.compiler.ir.operations.assets import Operation

_MANIFEST: Final = """\
[package]
name = "{name}"
edition = "2024"

[addresses]
{name} = "0x0"
"""
_CONTEXT: Final = s.Name(p.CONTEXT)
_SENDER: Final = s.apply("tx_context::sender", _CONTEXT)
_CHECKS_VERSION: Final = "checksVersion"
"""A key of `details`, which the builds of ProofForge 0.1.0 lack."""

_log = logging.getLogger(__name__)


class Sui(Dialect):
    edition_2024 = True
    limits = ChainLimits(
        struct_fields=32,
        structs=200,
        layout_nodes=256,
        state_bytes=250 * 1024 - 512,
        argument_bytes=16 * 1024 - 1,
        transaction_bytes=128 * 1024,
        event_bytes=250 * 1024 - 512,
        events_per_call=1_024,
        entries_per_call=1_000,
        written_bytes_per_call=5_000_000,
        event_bytes_per_call=65_536_000,
        payments_per_call=2_000,
        bound_assets=15,
    )
    imports: ClassVar = {
        **{name: f"std::{name}" for name in ("bcs", "string")},
        **{name: f"sui::{name}" for name in ("clock", "event", "table")},
        "Clock": "sui::clock::Clock",
        "String": "std::string::String",
        "Table": "sui::table::Table",
    }
    environment_needs: ClassVar = {
        n.EnvKey.CALLER: (p.CALLER,),
        n.EnvKey.SELF_ADDRESS: (p.STATE,),
        n.EnvKey.BLOCK_TIME: (p.CLOCK,),
    }
    asset_needs: ClassVar = coins.NEEDS
    event_abilities = "copy, drop"
    event_attribute = ""
    added_abilities = "store"
    lasting_modifiers = ("public",)
    string_bytes = "string::as_bytes"
    runtime_rewrites = ()
    recovery_abort = "0x2::ecdsa_k1::0"
    keeps_version_apart = True

    def __init__(self, attempt: int, follows_unguarded: bool) -> None:
        self._attempt, self._follows_unguarded = attempt, follows_unguarded

    def manifest(self, plan: p.Plan) -> str:
        return _MANIFEST.format(name=plan.module)

    def environment(self, plan: p.Plan, key: n.EnvKey) -> s.Expr:
        # A package cannot name its own address, and nothing can be sent to one. The object has both.
        own_id = s.borrow(s.select(s.Name(p.STATE), "id"))
        spelled: dict[n.EnvKey, s.Expr] = {
            n.EnvKey.CALLER: s.Name(p.CALLER),
            n.EnvKey.SELF_ADDRESS: s.apply("object::uid_to_address", own_id),
            n.EnvKey.BLOCK_TIME: s.infix(
                s.apply("clock::timestamp_ms", s.Name(p.CLOCK)), "/", s.Literal("1000")
            ),
        }
        return spelled[key]

    def hash(self, algorithm: n.Algorithm, data: s.Expr) -> s.Expr:
        if algorithm is n.Algorithm.SHA256:
            return s.apply("std::hash::sha2_256", data)
        return s.apply("sui::hash::keccak256", s.borrow(data))

    def recover(self, operands: tuple[s.Expr, ...], abort_code: s.Expr) -> s.Apply:
        return s.apply("runtime::ecrecover", *operands)

    def new_table(self) -> s.Expr:
        return s.apply("table::new", _CONTEXT)

    def own_state(self, plan: p.Plan) -> tuple[tuple[s.Local, s.Expr], ...]:
        identity = (s.Local("id", "UID"), s.apply("object::new", _CONTEXT))
        return (identity, (s.Local("publisher", "address"), _SENDER)) if plan.has_initializer else (identity,)

    def on_publish(
        self, plan: p.Plan, state: s.Pack | None, added: tuple[s.Pack, ...]
    ) -> tuple[s.Function, ...]:
        assert state, "the state holds at least its id"
        params = (s.Local(p.CONTEXT, "&mut TxContext"),)
        witness: tuple[s.Expr, ...] = ()
        init_params: tuple[s.Local, ...] = params
        steps = list(map(versions.attach, added))
        if plan.upgrade:
            # A package that is published afresh has nothing to migrate.
            steps.append(s.Do(operands=(versions.set_version(s.Literal(str(plan.upgrade.tag))),)))
        if own := plan.issued:
            witness, init_params = (s.Pack(own.type, ()),), (s.Local(coins.WITNESS, own.type), *params)
            steps.append(coins.create_currency(own))
        made = s.Let((s.Local(p.STATE, p.STATE_STRUCT, mutable=True),), operands=(state,))
        body = (made, *steps, _share(s.Name(p.STATE))) if steps else (_share(state),)
        init = s.Function("init", init_params, (), body)
        forward = s.Do(operands=(s.apply("init", *witness, _CONTEXT),))
        return (
            init,
            s.Function("init_for_testing", params, (), (forward,), "public", "test_only"),
        )

    def added_state(self, added: p.AddedState, writing: bool) -> s.Expr:
        return versions.added_state(added, writing)

    def version(self, plan: p.Plan) -> s.Expr:
        return versions.version()

    def set_version(self, plan: p.Plan, tag: s.Expr) -> s.Expr:
        return versions.set_version(tag)

    def migration(self, plan: p.Plan, function: s.Function, added: tuple[s.Pack, ...]) -> s.Function:
        marker = versions.markers(plan, self._attempt)[-1]
        return versions.migration(
            plan, function, added, marker, self._follows_unguarded and plan.has_initializer
        )

    def migration_details(self, plan: p.Plan) -> dict[str, Json]:
        return {"marker": versions.markers(plan, self._attempt)[-1]}

    def is_initialized(self, plan: p.Plan) -> s.Expr:
        return versions.is_initialized(plan)

    def is_publisher(self, plan: p.Plan) -> s.Expr:
        return s.infix(s.Name(p.CALLER), "==", versions.PUBLISHER)

    def doorway(self, plan: p.Plan, function: p.FunctionPlan, door: Door) -> Doorway:
        state, clock = s.Local(p.STATE, state_type(function.writes)), s.Local(p.CLOCK, "&Clock")
        needed_clock = (clock,) if p.CLOCK in function.needs else ()
        makes_objects = p.CONTEXT in function.needs
        creating = s.Local(p.CONTEXT, "&mut TxContext")
        context = creating if makes_objects else s.Local(p.CONTEXT, "&TxContext")
        spare = ["unused_type_parameter"] * bool(self.generics(plan, plan.assets.keys() - function.assets))
        match door:
            case Door.TRANSACTION:
                return Doorway((state,), (*needed_clock, context), _SENDER, _allowing(*spare))
            case Door.PACKAGE:
                # Many objects lend `&UID` to anyone. `&mut UID` is what Sui itself takes for acting as one.
                before = (s.Local(p.STATE, state_type(writes=True)), s.Local(p.SENDER, "&mut UID"))
                caller = s.apply("object::uid_to_address", s.Name(p.SENDER))
                after = (clock, creating) if plan.assets else (clock,)
                return Doorway(before, after, caller, _allowing("unused_mut_parameter", *spare))
            case Door.MIGRATION:
                return Doorway(
                    (state,), (*needed_clock, creating), _SENDER, _allowing("unused_mut_parameter", *spare)
                )
            case Door.VIEW | Door.INNER:
                return Doorway((state,), (*needed_clock, context) if makes_objects else needed_clock)
            case _:
                assert_never(door)

    def move_asset(
        self, plan: p.Plan, operation: Operation, asset: p.AssetPlan, args: tuple[s.Expr, ...]
    ) -> s.Expr:
        return coins.perform(plan, operation, asset, args)

    def admit_payment(self, name: str, asset: p.AssetPlan, names: Namespace) -> tuple[s.Local, s.Block]:
        return coins.admit(name, asset, names)

    def generics(self, plan: p.Plan, assets: Collection[str]) -> str:
        types = [each.type for each in plan.assets.values() if each.name in assets and not each.issued]
        return f"<{', '.join(types)}>" if types else ""

    def own_structs(self, plan: p.Plan) -> tuple[s.Struct, ...]:
        later = versions.markers(plan, self._attempt)[1:] if plan.upgrade else ()
        doc = "It tells this attempt at the version from those whose migration never succeeded."
        markers = tuple(s.Struct(name, "drop", (), doc=doc) for name in later)
        return (coins.witness(plan.issued), *markers) if plan.issued else markers

    def own_entries(self, plan: p.Plan) -> int:
        """The version is one."""
        return 1 + len(plan.added) + coins.fields(plan)

    def call_details(self, function: p.FunctionPlan) -> dict[str, Json]:
        return {"mutatesState": function.writes, "takesClock": p.CLOCK in function.needs}

    def finish(self, function: s.Function) -> s.Function:
        return hide_round_trips(function)


def generate(module: Module, context: BuildContext) -> BackendOutput:
    old = context.predecessor
    follows_unguarded = old is not None and not old.details.get(_CHECKS_VERSION)
    output = generate_package(module, context, Sui(int(context.options["sui.attempt"]), follows_unguarded))
    if follows_unguarded and not module.init:
        _log.warning(
            "on Sui the old version of `%s` will stay callable and can still change its variables: "
            "it checks no version, and has no `__init__` whose flag could lock it out",
            module.name,
        )
    assert isinstance(output.plan, p.Plan)
    issued = {"issuedCoin": output.plan.issued.type} if output.plan.issued else {}
    return replace(output, details={**output.details, _CHECKS_VERSION: True, **issued})


def _share(state: s.Expr) -> s.Stmt:
    return s.Do(operands=(s.apply("transfer::share_object", state),))


def _allowing(*warnings: str) -> str:
    return f"allow({', '.join(warnings)})" if warnings else ""
