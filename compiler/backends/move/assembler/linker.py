"""Picks the run-time routines that a package uses out of runtime/*.move.

A routine whose name ends in `_uN` is a template for every integer type that has none of its own. In it
`uN` is the type, and `N_BITS` and `N_MAX` are its width and its greatest value.
"""

import functools
import re
from collections.abc import Iterable
from importlib.resources import files

from proofforge.compiler.backends.move.codegen.dialect import Dialect

_ROUTINE = re.compile(r"^(?:(?:///|#\[).*\n)*(?:fun|struct) (\w+)(?s:.*?)^}", re.MULTILINE)
_CALL = re.compile(r"(?<![:\w])(\w+)(?:<\w+>)?\(")
_TYPE = re.compile(r"(?<![:\w])[A-Z]\w+")
_WIDTH = re.compile(r"(\w+)_u(\d+)")


def link(wanted: Iterable[str], dialect: Dialect) -> list[str]:
    """The text of each routine and struct in use, by name. Only what is `wanted` directly is public."""
    public = set(wanted)
    found: dict[str, str] = {}
    pending = list(public)
    while pending:
        if (name := pending.pop()) not in found and (text := routine(name)):
            found[name] = text
            pending += _CALL.findall(text) + _TYPE.findall(re.sub("//.*", "", text))
    linked = []
    for name, text in sorted(found.items()):
        for pattern, replacement in dialect.runtime_rewrites:
            text = re.sub(pattern, replacement, text)
        linked.append(text.replace(f"fun {name}", f"public fun {name}", 1) if name in public else text)
    return linked


def routine(name: str) -> str | None:
    written = _written()
    if name in written:
        return written[name]
    sized = _WIDTH.fullmatch(name)
    if not sized or not (template := written.get(f"{sized[1]}_uN")):
        return None
    bits = int(sized[2])
    return (
        template.replace("N_BITS", str(bits)).replace("N_MAX", hex((1 << bits) - 1)).replace("uN", f"u{bits}")
    )


@functools.cache
def _written() -> dict[str, str]:
    sources = (
        path.read_text(encoding="utf-8")
        for path in (files("proofforge.compiler.backends.move") / "runtime").iterdir()
    )
    return {found[1]: found[0] for source in sources for found in _ROUTINE.finditer(source)}
