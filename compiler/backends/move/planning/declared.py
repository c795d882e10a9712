"""Reads the structs and the outward signatures back from a module that ProofForge wrote, in any release.

They are what a chain compares in an upgrade, and an artifact's source is the only record of them all.
"""

import re
from dataclasses import dataclass
from typing import Final

from proofforge.compiler.backends.move.syntax import nodes as s

_STRUCT: Final = re.compile(
    r"^(?: *#\[(?P<attribute>.*)\]\n)?(?: *///.*\n)* *(?:public )?struct (?P<name>\w+)(?P<generics><.*>)?"
    r" has (?P<abilities>[a-z, ]+) \{(?P<fields>[^}]*)\}",
    re.MULTILINE,
)
_FIELD: Final = re.compile(r"^ *(\w+): (.*),$", re.MULTILINE)
_FUNCTION: Final = re.compile(
    r"^ *(?P<modifier>public|entry)(?: entry)? fun (?P<name>\w+)(?P<generics>[^(]*)\((?P<params>[^)]*)\)"
    r"(?P<result>[^{]*?)(?: acquires [^{]*)? \{",
    re.MULTILINE,
)
_PARAMETER_NAME: Final = re.compile(r"(?:mut )?\w+: ")


@dataclass(frozen=True)
class Signature:
    modifier: str
    """`public` or `entry`."""
    types: str
    """All that follows the function's name, without the names of its parameters and type parameters."""


def structs_in(source: str) -> dict[str, s.Struct]:
    """By their names without type parameters."""
    return {
        found["name"]: s.Struct(
            found["name"] + (found["generics"] or ""),
            found["abilities"],
            tuple(s.Local(*field) for field in _FIELD.findall(found["fields"])),
            found["attribute"] or "",
        )
        for found in _STRUCT.finditer(source)
    }


def signatures_in(source: str) -> dict[str, Signature]:
    signatures = {}
    for found in _FUNCTION.finditer(source):
        params = _PARAMETER_NAME.sub("", " ".join(found["params"].split())).rstrip(",")
        types = f"{found['generics']}({params}){found['result']}"
        for at, name in enumerate(re.findall(r"(?:<|, )(\w+)", found["generics"])):
            types = re.sub(rf"(?<![:\w]){name}\b", f"#{at}", types)
        signatures[found["name"]] = Signature(found["modifier"], types)
    return signatures
