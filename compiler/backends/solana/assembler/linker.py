"""Adds to a program the run-time routines that it calls, and no others."""

import re
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.resources import files
from typing import Final

from proofforge.compiler.backends.solana.planning import errors, layout, log_budget, tokens
from proofforge.compiler.backends.solana.syntax.instructions import Instruction, Program, Routine
from proofforge.compiler.backends.solana.syntax.parser import parse
from proofforge.compiler.contract import base58
from proofforge.compiler.contract.limits import MAX_RUNNING_CONTRACTS
from proofforge.compiler.ir.operations.accounts import TOKEN_PROGRAM

_PROGRAMS: Final = {
    "token_program": TOKEN_PROGRAM,
    "token_2022_program": tokens.TOKEN_2022_PROGRAM,
    "associated_token_program": tokens.ASSOCIATED_TOKEN_PROGRAM,
    "upgradeable_loader": layout.UPGRADEABLE_LOADER,
}


def link(routines: Sequence[Routine], constants: Mapping[str, bytes]) -> Program:
    library, library_constants = _library()
    linked = list(routines)
    data = dict(constants)
    seen: set[str] = set()
    for routine in linked:
        for line in routine.lines:
            if isinstance(line, Instruction) and (symbol := line.symbol) and symbol not in seen:
                seen.add(symbol)
                if symbol in library:
                    linked.append(library[symbol])
                elif symbol in library_constants:
                    data[symbol] = library_constants[symbol]
    return Program(tuple(linked), data)


def runtime_routine(name: str) -> Routine:
    return _library()[0][name]


@cache
def _library() -> tuple[dict[str, Routine], dict[str, bytes]]:
    names = _shared_names()
    routines: dict[str, Routine] = {}
    constants = {"purse_label": layout.PURSE_LABEL, "mint_label": layout.MINT_LABEL}
    constants |= {name: base58.decode_key(key) or b"" for name, key in _PROGRAMS.items()}
    for source in (files("proofforge.compiler.backends.solana") / "runtime").iterdir():
        if source.name.endswith(".s"):
            program = parse(source.read_text(encoding="utf-8"), names)
            routines |= {routine.name: routine for routine in program.routines}
            constants |= program.constants
    return routines, constants


def _shared_names() -> dict[str, int]:
    """The layout's numbers and the error codes, as the routines spell them."""
    shared = vars(layout) | vars(log_budget)
    names = {name: value for name, value in shared.items() if name.isupper() and type(value) is int}
    for failure, code in (errors.BUILT_IN_CODES | errors.TRANSACTION_CODES).items():
        names[re.sub(r"(?<=.)(?=[A-Z])", "_", failure).upper()] = code
    names["MAX_RUNNING_CONTRACTS"] = MAX_RUNNING_CONTRACTS
    names["STATE_TAG_LOW"] = int.from_bytes(layout.STATE_TAG[:4], "little", signed=True)
    names["STATE_TAG_HIGH"] = int.from_bytes(layout.STATE_TAG[4:], "little", signed=True)
    return names
