"""Writes the arguments of `@migrate` into a package's source, since Aptos runs it as it publishes."""

from collections.abc import Sequence
from typing import assert_never

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract import values
from proofforge.compiler.contract.values import Value
from proofforge.compiler.targets.move import travels_natively
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.wire import bcs


def files_to_publish(
    artifact: Artifact, abi: MoveAbi, args: Sequence[Value] | None = None
) -> dict[str, bytes]:
    """Without `args` the package is deployed afresh. It then skips its migration, but must still compile."""
    migration, method = artifact.details.get("migration"), artifact.interface.migrate
    if not migration or not method:
        return dict(artifact.files)
    given = [values.zero(param.type) for param in method.params] if args is None else args
    literals = [
        _literal(param.type, bcs.Reader(encoded))
        if travels_natively(param.type)
        else _bytes(bcs.Reader(encoded))
        for param, encoded in zip(method.params, abi.arguments(method, given), strict=True)
    ]
    path = f"sources/{migration['module']}.move"
    text = artifact.files[path].decode()
    for literal in literals:
        text = text.replace(f"= {migration['blank']};", f"= {literal};", 1)
    return {**artifact.files, path: text.encode()}


def _literal(type_: t.Type, encoded: bcs.Reader) -> str:
    """The Move expression for the next value. A text is written in hex, so that it cannot end its literal."""
    match type_ := t.portable(type_):
        case t.BoolType():
            return "true" if encoded.take(1)[0] else "false"
        case t.IntType(bits) | t.SignedType(bits):
            return f"{int.from_bytes(encoded.take(bits // 8), 'little')}u{bits}"
        case t.EnumType():
            return f"{encoded.take(1)[0]}u8"
        case t.AddressType():
            return f"@0x{encoded.take(32).hex()}"
        case t.HashType() | t.BytesType():
            return _bytes(encoded)
        case t.StringType():
            return f"std::string::utf8({_bytes(encoded)})"
        case t.OptionalType(inner):
            return (
                f"std::option::some({_literal(inner, encoded)})"
                if encoded.length()
                else "std::option::none()"
            )
        case t.BoundedListType(element):
            return f"vector[{', '.join(_literal(element, encoded) for _ in range(encoded.length()))}]"
        case t.StructType() | t.ArrayType():
            raise AssertionError(f"a {type_} travels as BCS")
        case _:
            assert_never(type_)


def _bytes(encoded: bcs.Reader) -> str:
    return f'x"{encoded.take(encoded.length()).hex()}"'
