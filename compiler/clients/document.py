"""The interface document: all that a generator learns about a contract. docs/clients.md describes it."""

from collections.abc import Iterable, Sequence
from typing import Final, assert_never

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.clients.chains import describe_chain
from proofforge.compiler.contract import failures, records
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import AssetSignature, EventField, Interface, Method
from proofforge.compiler.contract.values import Json
from proofforge.compiler.targets.registry import find_target

SCHEMA_VERSION: Final = 1


def interface_document(artifacts: Sequence[Artifact], assurance: Json) -> Json:
    """`artifacts` are builds of one contract, for at least one target."""
    interface = artifacts[0].interface
    chains = {find_target(artifact.target).short_name: describe_chain(artifact) for artifact in artifacts}
    of_solana = chains.get("solana", {}).get("failures", {}).values()
    names = dict.fromkeys([*interface.errors, *failures.BUILT_IN, *of_solana])
    return {
        "schemaVersion": SCHEMA_VERSION,
        "contract": interface.name,
        "types": [_definition(type_) for type_ in _named_types(interface)],
        "init": _method(interface.init) if interface.init else None,
        "methods": [_method(method) for method in interface.entrypoints],
        "assets": [_asset(asset) for asset in interface.assets],
        "upgradeable": interface.upgradeable,
        "events": [
            {"name": event.name, "fields": [_member(f) | {"indexed": f.indexed} for f in event.fields]}
            for event in interface.events
        ],
        "failures": [{"name": name, "builtIn": name not in interface.errors} for name in names],
        "chains": chains,
        "assurance": assurance,
    }


def _named_types(interface: Interface) -> Iterable[t.EnumType | t.StructType]:
    """Each comes after those that it holds."""
    used = [
        *(param.type for param in interface.init_params),
        *(param.type for method in interface.entrypoints for param in method.params),
        *(method.result for method in interface.entrypoints if method.result),
        *(field.type for event in interface.events for field in event.fields),
    ]
    parts = (part for type_ in used for part in t.parts(type_))
    return {part.name: part for part in parts if isinstance(part, t.EnumType | t.StructType)}.values()


def _definition(type_: t.EnumType | t.StructType) -> Json:
    if isinstance(type_, t.EnumType):
        return _type(type_) | {"members": list(type_.members)}
    return _type(type_) | {"fields": [_member(field) for field in type_.fields]}


def _method(method: Method) -> Json:
    return {
        "name": method.name,
        "params": [_member(param) for param in method.params],
        "result": _type(method.result) if method.result else None,
        "view": method.view,
        "payable": method.payable,
        "paid": {paid.param: paid.asset for paid in method.paid},
    }


def _asset(asset: AssetSignature) -> Json:
    own = asset.issued
    issued = own and {
        "name": own.name,
        "symbol": own.symbol,
        "decimals": own.decimals,
        "maxSupply": str(own.max_supply),
    }
    return {"name": asset.name, "boundBy": asset.bound_by, "issued": issued}


def _member(member: t.Member | EventField) -> Json:
    return {"name": member.name, "type": _type(member.type)}


def _type(type_: t.Type) -> Json:
    match type_ := t.portable(type_):
        case t.EnumType() | t.StructType():
            return {"kind": type_.tag, "name": type_.name}
        case t.ArrayType():
            return {"kind": type_.tag, "element": _type(type_.element), "length": type_.length}
        case t.BoundedListType():
            return {"kind": "list", "element": _type(type_.element), "capacity": type_.capacity}
        case t.OptionalType():
            return {"kind": type_.tag, "inner": _type(type_.inner)}
        case t.BoolType() | t.IntType() | t.SignedType() | t.AddressType() | t.HashType():
            return records.encode(type_)
        case t.StringType() | t.BytesType():
            return records.encode(type_)
        case _:
            assert_never(type_)
