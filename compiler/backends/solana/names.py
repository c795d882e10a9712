"""Names as Anchor's clients see them. They turn every name of an IDL into camelCase."""

import re
from collections.abc import Iterable

_WORD_BREAK = re.compile(r"[_.\- ]+|(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|(?<=[0-9])(?=[^0-9])")


def pascal_case(name: str) -> str:
    return "".join(word.capitalize() for word in _WORD_BREAK.split(name))


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    """`wanted`, numbered if a client could not tell it from one of `taken`."""
    spellings = set(map(pascal_case, taken))
    name, number = wanted, 1
    while pascal_case(name) in spellings:
        number += 1
        name = f"{wanted}{number}"
    return name
