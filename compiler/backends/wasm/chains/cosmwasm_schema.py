"""The JSON Schema of a contract's CosmWasm messages, in the layout that `cosmwasm-schema` writes."""

from collections.abc import Mapping, Sequence
from typing import Final, TypeAlias, assert_never

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Interface, Method
from proofforge.compiler.contract.values import Json
from proofforge.compiler.targets.cosmwasm import ADDRESS_BYTES

_DRAFT: Final = "http://json-schema.org/draft-07/schema#"
_Spellings: TypeAlias = Mapping[t.Type, str]


def message_schema(interface: Interface, spellings: _Spellings) -> Json:
    def document(title: str, body: Json) -> Json:
        return {"$schema": _DRAFT, "title": title, **body}

    def one_of(title: str, methods: list[Method], *more: Json) -> Json:
        choices = [*(_object({method.name: _members(method.params, spellings)}) for method in methods), *more]
        return document(title, {"oneOf": choices}) if choices else None

    entries = [method for method in interface.entrypoints if not method.view]
    receive = [_receive(entries)] if any(len(method.paid) == 1 for method in entries) else []
    migrate = interface.migrate
    views = [method for method in interface.entrypoints if method.view]
    return {
        "contract_name": interface.name,
        "contract_version": "0.0.0",
        "idl_version": "1.0.0",
        "instantiate": document("InstantiateMsg", _members(interface.init_params, spellings)),
        "execute": one_of("ExecuteMsg", entries, *receive),
        "query": one_of("QueryMsg", views),
        "migrate": migrate and document("MigrateMsg", _members(migrate.params, spellings)),
        "sudo": None,
        "responses": {
            view.name: document(
                f"{view.name}_response",
                _schema(view.result, spellings) if view.result else {"type": "null"},
            )
            for view in views
        },
    }


def _receive(entries: Sequence[Method]) -> Json:
    names = ", ".join(f"`{method.name}`" for method in entries if len(method.paid) == 1)
    message = _string(f"In base64, a message for {names}, without the amount that is paid")
    return _object(
        {
            "receive": _object(
                {"sender": _schema(t.ADDRESS, {}), "amount": _schema(t.U128, {}), "msg": message}
            )
        }
    )


def _of_cw20(spelling: str) -> Json:
    if spelling == "binary":
        return _string("Bytes in base64")
    forms = {
        "at_height": {"type": "integer", "format": "uint64", "minimum": 0},
        "at_time": _schema(t.U64, {}),
        "never": _object({}),
    }
    return {"title": "Expiration", "oneOf": [_object({name: form}) for name, form in forms.items()]}


def _object(properties: dict[str, Json]) -> Json:
    return {
        "type": "object",
        "required": list(properties),
        "properties": properties,
        "additionalProperties": False,
    }


def _members(members: Sequence[t.Member], spellings: _Spellings) -> Json:
    properties = {member.name: _schema(member.type, spellings) for member in members}
    required = [member.name for member in members if not isinstance(member.type, t.OptionalType)]
    return {**_object(properties), "required": required}


def _string(description: str, **rules: Json) -> Json:
    return {"type": "string", "description": description, **rules}


def _schema(type_: t.Type, spellings: _Spellings) -> Json:
    if spelling := spellings.get(type_):
        return _of_cw20(spelling)
    match type_ := t.portable(type_):
        case t.BoolType():
            return {"type": "boolean"}
        case t.IntType(bits) if bits <= 32:
            return {"type": "integer", "format": f"uint{bits}", "minimum": 0, "maximum": type_.max}
        case t.IntType():
            pattern = f"^(0|[1-9][0-9]{{0,{len(str(type_.max)) - 1}}})$"
            return _string(f"A {type_} in decimal, at most {type_.max}", pattern=pattern)
        case t.SignedType(bits) if bits <= 32:
            return {"type": "integer", "format": f"int{bits}", "minimum": type_.min, "maximum": type_.max}
        case t.SignedType():
            pattern = f"^(0|-?[1-9][0-9]{{0,{len(str(type_.max)) - 1}}})$"
            return _string(f"An {type_} in decimal, from {type_.min} to {type_.max}", pattern=pattern)
        case t.BoundedListType(element, capacity):
            return {"type": "array", "items": _schema(element, spellings), "maxItems": capacity}
        case t.OptionalType(inner):
            return {"anyOf": [_schema(inner, spellings), {"type": "null"}]}
        case t.AddressType():
            return _string("An address, or the empty string for none", maxLength=ADDRESS_BYTES)
        case t.HashType():
            return _string("32 bytes in hex", pattern="^0x[0-9a-fA-F]{64}$")
        case t.BytesType(capacity):
            return _string(
                f"At most {capacity} bytes in hex", pattern=f"^0x([0-9a-fA-F]{{2}}){{0,{capacity}}}$"
            )
        case t.StringType(capacity):
            return _string(f"At most {capacity} bytes of UTF-8", maxLength=capacity)
        case t.EnumType():
            return {"title": type_.name, "type": "string", "enum": list(type_.members)}
        case t.StructType():
            return {"title": type_.name, **_members(type_.fields, spellings)}
        case t.ArrayType(element, length):
            return {
                "type": "array",
                "items": _schema(element, spellings),
                "minItems": length,
                "maxItems": length,
            }
        case _:
            assert_never(type_)
