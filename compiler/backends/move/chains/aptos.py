"""The Aptos dialect: the state is a resource at the package's address, and the caller is a signer."""

from typing import ClassVar, Final, assert_never

from proofforge.compiler.backends.move.backend import generate_package
from proofforge.compiler.backends.move.codegen.dialect import ChainLimits, Dialect, Door, Doorway
from proofforge.compiler.backends.move.planning import plan as p
from proofforge.compiler.backends.move.syntax import nodes as s
from proofforge.compiler.backends.protocol import BackendOutput, BuildContext
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Module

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
        "Option": "std::option::Option",
        "String": "std::string::String",
        "Table": "aptos_std::table::Table",
    }
    environment_needs: ClassVar = {n.EnvKey.CALLER: (p.CALLER,)}
    event_abilities = "drop, store"
    event_attribute = "event"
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
        return ()

    def on_publish(self, plan: p.Plan, state: s.Pack | None) -> tuple[s.Function, ...]:
        package = s.Name("package_signer")
        calls = [s.apply("runtime::require_object", package)] if plan.reads_own_address else []
        calls += [s.apply("move_to", package, state)] if state else []
        body = tuple(s.Do(operands=(call,)) for call in calls)
        return (s.Function("init_module", (s.Local("package_signer", "&signer"),), (), body),) if body else ()

    def is_publisher(self, plan: p.Plan) -> s.Expr:
        return s.apply("runtime::is_publisher", s.Name(p.CALLER), _address(plan))

    def doorway(self, plan: p.Plan, function: p.FunctionPlan, door: Door) -> Doorway:
        sender = s.Name(p.SENDER)
        match door:
            case Door.TRANSACTION:
                return Doorway((s.Local(p.SENDER, "&signer"),), caller=s.apply("signer::address_of", sender))
            case Door.PACKAGE:
                # Not a signer: a user hands theirs to every package that they call.
                caller = s.apply("object::address_from_extend_ref", sender)
                return Doorway((s.Local(p.SENDER, "&object::ExtendRef"),), caller=caller)
            case Door.VIEW:
                return Doorway(attribute="view")
            case Door.INNER:
                return Doorway()
            case _:
                assert_never(door)

    def find_state(self, plan: p.Plan, function: p.FunctionPlan) -> s.Block:
        if p.STATE not in function.needs:
            return ()
        borrow = f"borrow_global{'_mut' if function.writes else ''}<{p.STATE_STRUCT}>"
        return (s.Assign((p.STATE,), operands=(s.apply(borrow, _address(plan)),)),)

    def call_details(self, function: p.FunctionPlan) -> dict[str, Json]:
        return {}


def generate(module: Module, context: BuildContext) -> BackendOutput:
    return generate_package(module, context, Aptos())


def _address(plan: p.Plan) -> s.Literal:
    return s.Literal(f"@{plan.module}")
