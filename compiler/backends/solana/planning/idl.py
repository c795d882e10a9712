"""Writes a plan as an Anchor IDL."""

import hashlib
import re
from collections.abc import Iterable
from typing import assert_never

from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.backends.solana.planning import errors, layout
from proofforge.compiler.backends.solana.planning.idl_accounts import AccountLists
from proofforge.compiler.backends.solana.planning.names import Namespace, pascal_case
from proofforge.compiler.backends.solana.planning.plan import (
    InstructionPlan,
    ProgramPlan,
)
from proofforge.compiler.contract import base58
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import walk


def make_idl(plan: ProgramPlan, context: BuildContext) -> Json:
    module = context.source
    address = _program_id(plan, context)
    types = _Types([*(type_.name for type_ in walk.named_types(module)), *module.events_by_name()])
    names = Namespace(name for name in plan.state if "." not in name)
    bump, lists = names.claim("bump"), AccountLists(plan, address, names)
    instructions = [_instruction(each, lists.of(each), types) for each in plan.instructions]
    for event in module.events:
        types.define(event.name, [(field.name, types.sent(field.type)) for field in event.fields])
    state = [(bump, "u8"), *((name, "pubkey") for record in lists.records.values() for name in record)]
    for field in plan.state.values():
        if field.offset >= layout.STATE_HEADER_BYTES + layout.ASSET_BYTES * len(plan.assets):
            # Anchor's clients take a dot for a path.
            name = names.claim(field.name.strip(".").replace(".", "_")) if "." in field.name else field.name
            state.append((name, types.stored(field.type)))
    accounts = {types.invent("ContractState", state): layout.STATE_TAG}
    for entries in plan.maps.values():
        keys = ["key"] if len(entries.keys) == 1 else [f"key{at}" for at in range(1, len(entries.keys) + 1)]
        fields = zip((*keys, "value"), map(types.stored, (*entries.keys, entries.value)), strict=True)
        accounts[types.invent(f"{pascal_case(entries.name)}Entry", fields)] = entries.discriminator
    return {
        "address": base58.encode(address),
        "metadata": {
            "name": plan.name,
            "version": "0.1.0",
            "spec": "0.1.0",
            "allocator": _allocator(context),
        },
        "instructions": instructions,
        "accounts": [{"name": name, "discriminator": list(tag)} for name, tag in accounts.items()],
        "events": [
            {"name": event.name, "discriminator": list(layout.tag("event", event.name))}
            for event in module.events
        ],
        "errors": _errors(plan),
        "types": list(types.definitions.values()),
    }


def _program_id(plan: ProgramPlan, context: BuildContext) -> bytes:
    """The code works under any id, so without the option this is only a placeholder."""
    written = str(context.options["solana.program_id"])
    key = base58.decode_key(written) if written else hashlib.sha256(f"program:{plan.name}".encode()).digest()
    if key is None:
        raise UsageError(f"option `solana.program_id` must be a public key in base58, not `{written[:60]}`")
    return key


def _allocator(context: BuildContext) -> Json:
    binding = context.allocator
    assert binding.region
    return {
        "id": binding.id,
        "strategy": binding.strategy.value,
        "heapStart": hex(binding.region.base),
        "heapBytes": binding.region.size,
        "release": binding.release.value,
    }


def _errors(plan: ProgramPlan) -> Json:
    """`msg` is the failure's exact name, and `name` an identifier made from it."""
    listed = []
    taken: set[str] = set()
    codes = [*plan.error_codes.items(), *errors.TRANSACTION_CODES.items()]
    for text, code in sorted(codes, key=lambda item: item[1]):
        name = (
            text
            if text.isidentifier() and text.isascii()
            else pascal_case(re.sub(r"[^0-9A-Za-z]", " ", text))
        )
        if not name[:1].isalpha() or pascal_case(name) in taken:
            name = f"Error{code}{name}"
        taken.add(pascal_case(name))
        listed.append({"code": code, "name": name, "msg": text})
    return listed


def _instruction(instruction: InstructionPlan, accounts: list[Json], types: "_Types") -> Json:
    return {
        "name": instruction.name,
        "discriminator": list(instruction.discriminator),
        "accounts": accounts,
        "args": [{"name": param.name, "type": types.sent(param.type)} for param in instruction.params],
        **({"returns": types.sent(instruction.result)} if instruction.result else {}),
    }


class _Types:
    """Spells types, and collects the definitions that the spellings refer to."""

    def __init__(self, taken: list[str]) -> None:
        self.names = Namespace(taken)
        self.definitions: dict[str, Json] = {}
        self.padded: dict[t.Type, Json] = {}

    def define(self, name: str, fields: Iterable[tuple[str, Json]]) -> str:
        members = [{"name": field, "type": type_} for field, type_ in fields]
        self.definitions[name] = {"name": name, "type": {"kind": "struct", "fields": members}}
        return name

    def invent(self, wanted: str, fields: Iterable[tuple[str, Json]]) -> str:
        return self.define(self.names.claim(wanted), fields)

    def sent(self, type_: t.Type) -> Json:
        match kind := t.portable(type_):
            case t.BoolType() | t.IntType() | t.SignedType():
                return str(kind)
            case t.AddressType():
                return "pubkey"
            case t.HashType():
                return {"array": ["u8", 32]}
            case t.StringType() | t.BytesType():
                return kind.tag
            case t.ArrayType():
                return {"array": [self.sent(kind.element), kind.length]}
            case t.BoundedListType():
                return {"vec": self.sent(kind.element)}
            case t.OptionalType():
                return {"option": self.sent(kind.inner)}
            case t.EnumType(name, members):
                variants = [{"name": member} for member in members]
                self.definitions[name] = {"name": name, "type": {"kind": "enum", "variants": variants}}
                return {"defined": {"name": name}}
            case t.StructType(name, fields):
                if name not in self.definitions:
                    self.define(name, [(field.name, self.sent(field.type)) for field in fields])
                return {"defined": {"name": name}}
            case _:
                assert_never(kind)

    def stored(self, type_: t.Type) -> Json:
        """In an account, a value takes the most room that its type can need."""
        if type_ in self.padded:
            return self.padded[type_]
        name = pascal_case(re.sub(r"\W", " ", str(type_).replace("| None", "Option")))
        match kind := t.portable(type_):
            case t.BoolType() | t.IntType() | t.SignedType() | t.AddressType() | t.HashType() | t.EnumType():
                return self.sent(kind)
            case t.StructType() if not layout.varies(kind):
                return self.sent(kind)
            case t.ArrayType():
                return {"array": [self.stored(kind.element), kind.length]}
            case t.StructType():
                name, fields = kind.name, [(field.name, self.stored(field.type)) for field in kind.fields]
            case t.StringType() | t.BytesType():
                fields = [("length", "u32"), ("data", {"array": ["u8", kind.capacity]})]
            case t.BoundedListType():
                fields = [("length", "u32"), ("items", {"array": [self.stored(kind.element), kind.capacity]})]
            case t.OptionalType():
                fields = [("present", "bool"), ("value", self.stored(kind.inner))]
            case _:
                assert_never(kind)
        self.padded[kind] = {"defined": {"name": self.invent(f"Stored{name}", fields)}}
        return self.padded[kind]
