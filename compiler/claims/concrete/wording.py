"""The values in a claim, as text."""

from collections.abc import Iterator
from typing import Any, assert_never

from proofforge.compiler.claims.concrete.evaluation import Moment, TooLarge, Undefined
from proofforge.compiler.contract import types as t
from proofforge.compiler.ir import claim_terms
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n

_MOST_ITEMS = 16


def parts(term: c.Term, moment: Moment) -> Iterator[tuple[str, str]]:
    """The values that the claim's operators work on."""
    if isinstance(
        term, c.Arithmetic | c.Applied | c.Relation | c.Negation | c.Choice | c.HasValue | c.ValueOf
    ):
        for child in claim_terms.children(term):
            yield from parts(child, moment)
        if not isinstance(term, c.Arithmetic | c.Applied):
            return
    if isinstance(term, c.Fold):
        yield from parts(term.base, moment)
    if not isinstance(term, n.Const) and not isinstance(type_ := moment.scope.type_of(term), t.MapType):
        try:
            yield claim_terms.spelled(term), shown(type_, moment.value(term))
        except Undefined as error:
            yield claim_terms.spelled(term), f"undefined: {error}"
        except TooLarge:
            return


def shown(type_: t.Type, value: Any) -> str:
    match type_:
        case t.AddressType():
            return str(value or "Address()")
        case t.EnumType(name, members):
            return f"{name}.{members[value]}"
        case t.StructType(name, fields):
            named = (
                f"{each.name}={shown(each.type, part)}" for each, part in zip(fields, value, strict=True)
            )
            return f"{name}({', '.join(named)})"
        case t.OptionalType(inner):
            return shown(inner, value[0]) if value else "None"
        case t.ArrayType(element) | t.BoundedListType(element) | t.ListType(element):
            items = [shown(element, item) for item in value[:_MOST_ITEMS]]
            return f"[{', '.join(items + ['...'] * (len(value) > _MOST_ITEMS))}]"
        case t.BytesType() | t.HashType():
            return f"0x{value.hex()}"
        case t.IntType() | t.SignedType() | t.NatType():
            return f"a number of {value.bit_length():,} bits" if value.bit_length() > 1_024 else repr(value)
        case t.BoolType() | t.StringType() | t.MapType() | t.ClosureType():
            return repr(value)
        case _:
            assert_never(type_)
