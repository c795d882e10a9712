"""Gives a contract's names identifiers in a generated language. Two names never become one."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable


def identifiers(names: Iterable[str], reserved: Collection[str], spell: Callable[[str], str]) -> list[str]:
    """One for each name, in order. A name that is fine as written keeps it, and others get `_` added."""
    spelled = [(name, spell(name)) for name in names]
    unclaimed = {name for name, spelling in spelled if name == spelling and name not in reserved}
    taken = {*reserved, *unclaimed}
    chosen = []
    for name, spelling in spelled:
        if name in unclaimed:
            unclaimed.remove(name)
        else:
            spelling = _free(spelling, taken)
            taken.add(spelling)
        chosen.append(spelling)
    return chosen


def _free(spelling: str, taken: Collection[str]) -> str:
    candidate, number = spelling, 0
    while candidate in taken:
        number += 1
        candidate = f"{spelling}_{number if number > 1 else ''}"
    return candidate


def identifier(text: str) -> str:
    """Python and TypeScript both accept it. Leading underscores go, which leaves such names to us."""
    normal = unicodedata.normalize("NFKC", text)
    kept = "".join(each if f"a{each}".isidentifier() else "_" for each in normal).lstrip("_")
    return kept if kept.isidentifier() else unicodedata.normalize("NFKC", f"x_{kept}")


def class_name(text: str) -> str:
    """For a failure, whose name may be a sentence."""
    words = re.findall(r"[^\W_]+", text)[:12]
    return identifier(text if text.isidentifier() else "".join(word[0].upper() + word[1:] for word in words))


def package_name(contract: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", identifier(contract)).lower() + "_client"
