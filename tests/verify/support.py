"""Small contracts from text, and their grades."""

import textwrap
from pathlib import Path

from proofforge.compiler.build.verification import verify
from proofforge.compiler.claims.assurance import heading
from proofforge.compiler.claims.prover import Effort
from proofforge.testkit.fuzz.trial import compile_source

CORPUS = Path(__file__).parents[2] / "scenarios"
SOLVER_ALONE = Effort(calls=0)

PRELUDE = """\
import math
from collections.abc import Callable
from enum import Enum
from typing import Literal

from proofforge import (
    Address, Array, Bytes, Contract, Hash, Interface, Map, Nat, String, Struct, attached_value, block_time,
    bounded, caller, cost, effects, ensures, entry, invariant, keccak256, mul_div, requires, send, to_u256,
    total, u8, u64, u128, u256, view, wrapping_add, List, i8, i64, succeeds, held_value,
)
"""


def source_of(text):
    return PRELUDE + textwrap.dedent(text)


def verified(text, effort=SOLVER_ALONE):
    return verify(compile_source(source_of(text)), effort)


def grades(module, verification):
    """By the claim's subject and text."""
    return {heading(module, each.claim)[1:]: each.grade for each in verification.verdicts}


def counterexample(verdict):
    return next(each.counterexample for each in verdict.findings if each.counterexample)


def endings(answer):
    """Of each run of a command with `--json`: what it differed in, or else its status."""
    return [(run.get("difference") or {}).get("aspect", run["status"]) for run in answer.runs]
