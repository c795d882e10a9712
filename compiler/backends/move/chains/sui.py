"""The Sui dialect: the state is a shared object, and the caller and the time are passed in."""

from collections.abc import Collection
from dataclasses import replace
from typing import ClassVar, Final, assert_never

from proofforge.compiler.backends.move.backend import generate_package
from proofforge.compiler.backends.move.chains import sui_coins as coins
from proofforge.compiler.backends.move.codegen import values as v
from proofforge.compiler.backends.move.codegen.dialect import ChainLimits, Dialect, Door, Doorway, state_type
from proofforge.compiler.backends.move.codegen.round_trips import hide_round_trips
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.planning.names import Namespace
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.backends.protocol import BackendOutput, BuildContext
from proofforge.compiler.contract.failures import NOT_DEPLOYER, WRONG_CODE_VERSION
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Module
from proofforge.compiler.ir.operations.assets import Operation
from proofforge.compiler.lowering.versions import VERSION

_MANIFEST: Final = """\
[package]
name = "{name}"
edition = "2024"

[addresses]
{name} = "0x0"
"""
_CONTEXT: Final = s.Name(p.CONTEXT)
_SENDER: Final = s.apply("tx_context::sender", _CONTEXT)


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
        steps, init_params = list(map(_attach, added)), params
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
        borrow = f"sui::dynamic_field::borrow{'_mut' * writing}<vector<u8>, {added.name}>"
        return s.dereference(s.apply(borrow, *_field(added.name, writing)))

    def migration(self, plan: p.Plan, function: s.Function, added: tuple[s.Pack, ...]) -> s.Function:
        checks = [v.check(plan, s.negate(_has(each.struct)), WRONG_CODE_VERSION) for each in added]
        if plan.has_initializer:
            publisher = s.select(s.Name(p.STATE), "publisher")
            checks.insert(0, v.check(plan, s.infix(_SENDER, "==", publisher), NOT_DEPLOYER))
        return replace(function, modifier="entry", body=(*checks, *map(_attach, added), *function.body))

    def find_state(self, plan: p.Plan, function: p.FunctionPlan) -> s.Block:
        # A released package has no version in its state, and the check of the version must not abort.
        holder = plan.added_with(VERSION.name)
        return (v.check(plan, _has(holder.name), WRONG_CODE_VERSION),) if holder else ()

    def is_publisher(self, plan: p.Plan) -> s.Expr:
        return s.infix(s.Name(p.CALLER), "==", s.select(s.Name(p.STATE), "publisher"))

    def doorway(self, plan: p.Plan, function: p.FunctionPlan, door: Door) -> Doorway:
        state, clock = s.Local(p.STATE, state_type(function.writes)), s.Local(p.CLOCK, "&Clock")
        needed_clock = (clock,) if p.CLOCK in function.needs else ()
        makes_objects = p.CONTEXT in function.needs
        context = s.Local(p.CONTEXT, "&mut TxContext" if makes_objects else "&TxContext")
        spare = ["unused_type_parameter"] * bool(self.generics(plan, plan.assets.keys() - function.assets))
        match door:
            case Door.TRANSACTION:
                return Doorway((state,), (*needed_clock, context), _SENDER, _allowing(*spare))
            case Door.PACKAGE:
                # Many objects lend `&UID` to anyone. `&mut UID` is what Sui itself takes for acting as one.
                before = (s.Local(p.STATE, state_type(writes=True)), s.Local(p.SENDER, "&mut UID"))
                caller = s.apply("object::uid_to_address", s.Name(p.SENDER))
                after = (clock, s.Local(p.CONTEXT, "&mut TxContext")) if plan.assets else (clock,)
                return Doorway(before, after, caller, _allowing("unused_mut_parameter", *spare))
            case Door.MIGRATION:
                return Doorway((state,), (*needed_clock, s.Local("ctx", "&mut TxContext")), _SENDER)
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

    def asset_structs(self, plan: p.Plan) -> tuple[s.Struct, ...]:
        return (coins.witness(plan.issued),) if plan.issued else ()

    def own_entries(self, plan: p.Plan) -> int:
        return coins.fields(plan)

    def call_details(self, function: p.FunctionPlan) -> dict[str, Json]:
        return {"mutatesState": function.writes, "takesClock": p.CLOCK in function.needs}

    def finish(self, function: s.Function) -> s.Function:
        return hide_round_trips(function)


def generate(module: Module, context: BuildContext) -> BackendOutput:
    return generate_package(module, context, Sui())


def _share(state: s.Expr) -> s.Stmt:
    return s.Do(operands=(s.apply("transfer::share_object", state),))


def _allowing(*warnings: str) -> str:
    return f"allow({', '.join(warnings)})" if warnings else ""


def _field(struct: str, writing: bool) -> tuple[s.Expr, s.Expr]:
    """The object and the name of the dynamic field that holds what an upgrade added."""
    own_id = s.borrow(s.select(s.Name(p.STATE), "id"), s.BORROW_MUT if writing else s.BORROW)
    return own_id, s.Literal(f'b"{struct}"')


def _has(struct: str) -> s.Expr:
    return s.apply("sui::dynamic_field::exists_", *_field(struct, False))


def _attach(added: s.Pack) -> s.Stmt:
    return s.Do(operands=(s.apply("sui::dynamic_field::add", *_field(added.struct, True), added),))
